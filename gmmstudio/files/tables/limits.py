"""How large a table may be."""

from gmmstudio.errors import TooLarge
from gmmstudio.memory import require_memory

MAX_FILE_BYTES = 4 * 10**9
MAX_ROWS = 50_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000
MAX_LINE_LENGTH = 4_000_000


def check_shape(n_rows: int, n_columns: int) -> None:
    for count, limit, what in (
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows, MAX_ROWS, "rows"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise TooLarge(
                f"The table has more than the limit of {limit:,} {what}; open a part of it."
            )


def require_memory_to_read(n_rows: float, n_cells: float, text_bytes: float) -> None:
    """With room to fit a few of the columns. The bytes are peaks measured on millions of rows."""
    require_memory(100 * n_rows + 30 * n_cells + text_bytes, "open this table")


def require_room(n_rows: int, n_columns: int) -> None:
    """Refuse a table of this shape if it is past a limit, or too large for the free memory."""
    check_shape(n_rows, n_columns)
    require_memory_to_read(n_rows, n_rows * n_columns, 0)
