"""Read CSV, TSV and space-aligned text."""

import io
from dataclasses import replace
from itertools import chain
from typing import BinaryIO, TextIO

lazy import polars as pl

from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.tables import limits
from gmmstudio.files.tables.formats import decoding
from gmmstudio.files.tables.formats.separators import checked_separator, detect_separator
from gmmstudio.files.tables.formats.splitting import split_all
from gmmstudio.files.tables.layout.assembly import SPLIT_SHARE, assemble
from gmmstudio.files.tables.layout.grid import EMPTY, Grid, Progress
from gmmstudio.options.table_options import Dialect
from gmmstudio.words import on_lines

_UNDECODED = "\ufffd"


def read_text(file: BinaryIO, dialect: Dialect, progress: Progress, max_rows: int | None) -> Table:
    """The table in a text file, or its first rows. What `dialect` leaves open is detected."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if dialect.encoding:
        encoding = decoding.codec_name(dialect.encoding)
    else:
        encoding = decoding.detect_encoding(file, decoding.BLOCK_LENGTH if max_rows else size)
    notices = []
    if not (dialect.encoding or encoding.startswith("utf")):
        name = encoding.replace("cp", "Windows-")
        notices.append(f"Read the text as {name}; if letters look wrong, set --encoding.")
    dialect = replace(dialect, encoding=encoding, sheet=None)

    try:
        with io.TextIOWrapper(file, encoding, errors="replace") as text:
            grid, dialect, garbled = _read_grid(text, size, dialect, progress, max_rows)
    except UnicodeError as error:
        raise InputError(f"The file is not in {encoding}; give --encoding another.") from error
    if garbled:
        notices.append(
            f"Found bytes that are not {encoding} ({on_lines(garbled)}), "
            f"shown as {_UNDECODED}; check --encoding."
        )
    if len(runaway := _lines_with_runaway_quotes(grid, dialect)):
        notices.append(
            f"A quoted cell seems to run on over other rows ({on_lines(runaway)}); "
            "look for a stray quotation mark."
        )
    table = assemble(grid, dialect, progress)
    return replace(table, notices=(*notices, *table.notices))


def _lines_with_runaway_quotes(grid: Grid, dialect: Dialect) -> pl.Series:
    """The lines where a cell holds line breaks, and numbers between separators as a row would."""
    if grid.lines[-1] == len(grid.lines) and "\n" not in "".join(filter(None, grid.cells.row(-1))):
        return grid.lines.clear()
    separator = pl.escape_regex(dialect.separator or ",")
    number = rf"{separator}-?\d[\d.]*"
    row_like = pl.all().str.contains(rf"{number}\n|\n.*{number}{separator}")
    return grid.lines.filter(grid.cells.select(pl.any_horizontal(row_like)).to_series())


def _read_grid(
    text: TextIO, size: int, dialect: Dialect, progress: Progress, max_rows: int | None
) -> tuple[Grid, Dialect, list[int]]:
    """The cells, the dialect with its separator, and the lines that did not decode."""
    blocks = decoding.blocks(text, decoding.BLOCK_LENGTH)
    start = next(blocks, "")
    if not start.strip():
        raise InputError(EMPTY)
    decoding.check_is_text(start)
    separator = checked_separator(dialect.separator or detect_separator(start, dialect))

    grids, garbled = [], []
    for block, grid in split_all(chain([start], blocks), separator):
        grids.append(grid)
        if _UNDECODED in block:
            numbered = enumerate(block.split("\n"), grid.lines[0])
            garbled += [line for line, written in numbered if _UNDECODED in written]
        n_rows, share_read = grid.lines[-1] - 1, text.buffer.tell() / size
        if max_rows and n_rows >= max_rows:
            break
        # A file that is sure to pass a limit is refused now, not once it has filled the memory.
        expected = 0 if max_rows else int(n_rows / share_read / 1.5)  # later rows may be longer
        limits.check_shape(max(n_rows, expected), grid.cells.width)
        progress(SPLIT_SHARE * share_read)
    return Grid.stacked(grids)[:max_rows], replace(dialect, separator=separator), garbled
