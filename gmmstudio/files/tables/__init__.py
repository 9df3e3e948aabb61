"""Read a table as it was saved, and write it back whole with results beside it."""

from gmmstudio.files.tables.formats.registry import READ_SUFFIXES
from gmmstudio.files.tables.frames import read_frame
from gmmstudio.files.tables.layout.grid import AmbiguousTable
from gmmstudio.files.tables.read import (
    preview_table,
    read_pasted,
    read_table,
    read_table_like,
    sheet_names,
)
from gmmstudio.files.tables.write import WRITE_SUFFIXES, write_sheets, write_table

__all__ = [
    "READ_SUFFIXES",
    "WRITE_SUFFIXES",
    "AmbiguousTable",
    "preview_table",
    "read_frame",
    "read_pasted",
    "read_table",
    "read_table_like",
    "sheet_names",
    "write_sheets",
    "write_table",
]
