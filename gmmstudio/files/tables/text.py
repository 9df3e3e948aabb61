"""Read CSV, TSV and space-aligned text."""

import io
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import BinaryIO, TextIO

from gmmstudio.data.table import Dialect, Table
from gmmstudio.errors import InputError
from gmmstudio.files.tables import decoding, limits
from gmmstudio.files.tables.assembly import SPLIT_SHARE, assemble
from gmmstudio.files.tables.grid import Grid, Progress
from gmmstudio.files.tables.separators import checked_separator, detect_separator
from gmmstudio.files.tables.splitting import next_line, split
from gmmstudio.files.tables.wording import counted, on_lines

_UNDECODED = "\ufffd"


def read_text(file: BinaryIO, dialect: Dialect, progress: Progress, max_rows: int | None) -> Table:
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

    with io.TextIOWrapper(file, encoding, errors="replace") as text:
        grid, dialect, garbled = _split_all(
            text, dialect, lambda: file.tell() / size, progress, max_rows
        )
    if garbled:
        notices.append(
            f"Found bytes that are not {encoding} in {counted(len(garbled), 'line')} "
            f"({on_lines(garbled)}), shown as {_UNDECODED}; check --encoding."
        )
    table = assemble(grid, dialect, progress)
    return replace(table, notices=(*notices, *table.notices))


def _split_all(
    text: TextIO,
    dialect: Dialect,
    share_read: Callable[[], float],
    progress: Progress,
    max_rows: int | None,
) -> tuple[Grid, Dialect, list[int]]:
    """The cells, the dialect with its separator, and the lines that did not decode."""
    blocks = decoding.blocks(text, decoding.BLOCK_LENGTH)
    start = next(blocks, "")
    if not start.strip():
        raise InputError("The table is empty; choose one with rows of data.")
    decoding.check_is_text(start)
    separator = checked_separator(dialect.separator or detect_separator(start, dialect))

    grids, garbled = [], []
    line, width = 1, 1
    for block in chain([start], blocks):
        if _UNDECODED in block:
            garbled += [at for at, part in enumerate(block.split("\n"), line) if _UNDECODED in part]
        grids.append(split(block, separator, line, width))
        line, width = next_line(grids[-1]), max(width, grids[-1].cells.width)
        if max_rows and line > max_rows:
            break
        # A file that is sure to pass a limit is refused now, not once it has filled the memory.
        expected = 0 if max_rows else int(line / share_read() / 2)
        limits.check_shape(max(line - 2, expected), width)
        progress(SPLIT_SHARE * share_read())
    return Grid.stacked(grids)[:max_rows], replace(dialect, separator=separator), garbled
