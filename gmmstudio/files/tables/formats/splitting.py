"""Lines to cells. Loose text is first put in the strict form that polars reads."""

import math
import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import islice

lazy import polars as pl

from gmmstudio.files.tables.layout.grid import Grid, text_schema
from gmmstudio.files.tables.limits import check_shape

_BLOCKS_AT_ONCE = 3  # two being split, and one ready for the next free thread
_WIDE = 30  # columns; above this, merging a block's chunks is worth the copy
_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_WORD = r"[^ \t\n]+"
# Separators that stand for a run of spaces, and the unquoted cell that each allows.
ALIGNED = {" ": _WORD, "  ": f"{_WORD}(?: {_WORD})*"}


def split(block: str, separator: str, width: int = 0) -> Grid:
    """A row for every record, blank ones included, in `width` columns or more if need be."""
    if separator in ALIGNED:
        block, separator = _tabbed(block, ALIGNED[separator]), "\t"
    has_quotes = '"' in block
    if has_quotes:
        block = _requoted(block, separator)

    # Counting each row's cells is slow, and needless if none is too long or too short.
    width = width or math.ceil(_mean_size(block, separator))
    check_shape(0, width)
    cells = None
    with suppress(pl.exceptions.ComputeError, pl.exceptions.SchemaError):
        cells = _parse(block, separator, width)
    if cells is not None and (
        not cells.to_series(-1).has_nulls() or _mean_size(block, separator) == width
    ):
        grid = Grid.rectangular(cells)
    else:
        sizes = _sizes(block, separator)
        width = max(width, int(sizes.to_numpy().max()))
        check_shape(len(sizes), width)
        if cells is None or cells.width < width:
            cells = _parse(block, separator, width)
        grid = replace(Grid.rectangular(cells), sizes=sizes.cast(pl.Int16))

    if has_quotes and block.count("\n") > cells.height:  # line breaks in cells move later rows down
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)).cast(pl.Int32)
        shifts = cells.select(breaks).to_series().cum_sum().shift(fill_value=0)
        grid = replace(grid, lines=grid.lines + shifts)
    return grid


def split_all(blocks: Iterable[str], separator: str) -> Iterator[tuple[str, Grid]]:
    """Each block with its grid, whose lines count from the start of the first block."""
    lines_before, width = 0, 1
    pending = iter(blocks)
    # A few blocks are under way at once, which keeps the cores busy and the memory flat.
    with ThreadPoolExecutor(_BLOCKS_AT_ONCE - 1) as pool:
        jobs = deque((block, pool.submit(split, block, separator)) for block in islice(pending, 1))
        while jobs:
            block, job = jobs.popleft()
            grid = job.result()
            width = max(width, grid.cells.width)
            grid = replace(grid, lines=grid.lines + lines_before)
            yield block, grid
            last_row = "".join(filter(None, grid.cells.row(-1)))
            lines_before = grid.lines[-1] + last_row.count("\n")
            for block in islice(pending, _BLOCKS_AT_ONCE - len(jobs)):
                jobs.append((block, pool.submit(split, block, separator, width)))


def _parse(block: str, separator: str, width: int) -> pl.DataFrame:
    schema = text_schema(width)
    # polars takes the width from the first line, and would skip blank lines before it.
    source = f"{separator.join(schema)}\n{block}".encode()
    cells = pl.read_csv(source, separator=separator, schema=schema)
    # Later steps pay for every chunk of every column, with the GIL held.
    return cells.rechunk() if width > _WIDE else cells


def _unquoted(block: str) -> str:
    """A block without its quoted cells, in which separators and line breaks divide nothing."""
    return pl.Series([block]).str.replace_all(_QUOTED, "")[0] if '"' in block else block


def _mean_size(block: str, separator: str) -> float:
    """How many cells the records of a block have on average."""
    bare = _unquoted(block)
    return bare.count(separator) / bare.count("\n") + 1


def _sizes(block: str, separator: str) -> pl.Series:
    """How many cells each record of a block has."""
    records = pl.Series([_unquoted(block)]).str.split("\n")[0][:-1]
    sizes: pl.Series = records.str.count_matches(separator, literal=True) + 1
    return sizes


def _tabbed(block: str, bare_cell: str) -> str:
    """Space-aligned text with one tab between cells."""
    cell = rf'[ \t]*("[^"\n]*(?:""[^"\n]*)*"|{bare_cell})'
    tabbed = pl.Series([block]).str.replace_all(cell, "${1}\t").str.replace_all(r"[ \t]+\n", "\n")
    return str(tabbed[0])


def _requoted(block: str, separator: str) -> str:
    """Drop the spaces around quoted cells, and quote cells with a stray quote, as in 5" disk."""
    ends = rf"\x{ord(separator):02x}\n"
    well_formed = f'(?:(?:{_QUOTED}|[^"{ends}]*)[{ends}])'
    if pl.Series([block]).str.contains(rf"\A{well_formed}*\z")[0]:
        return block

    def repair(match: re.Match[str]) -> str:
        if match["stray"]:
            return '"' + match["stray"].replace('"', '""') + '"' + match["end"]
        return match["padded"] + match["end"] if match["padded"] else match[0]

    loose = f"(?: *(?P<padded>{_QUOTED}) *|(?P<stray>[^{ends}]+))(?P<end>[{ends}])"
    return re.sub(f"{well_formed}{{1,1000}}|{loose}", repair, block)
