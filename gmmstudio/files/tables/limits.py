"""How large a table may be. Past these limits a file is refused before it fills the memory."""

from gmmstudio.errors import TooLarge
from gmmstudio.memory import require_memory

MAX_FILE_BYTES = 4 * 10**9  # text is held in memory whole
MAX_ROWS = 50_000_000  # 5 GB, at 100 bytes a row
MAX_COLUMNS = 20_000  # more than a spreadsheet's 16,384, and within the Int16 of Grid.sizes
MAX_CELLS = 250_000_000  # 7.5 GB, at 30 bytes a cell
MAX_LINE_LENGTH = 4_000_000  # characters; 200 for each of the most columns


def check_shape(n_rows: int, n_columns: int) -> None:
    """Raise TooLarge if a table has too many rows, columns or cells."""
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
    """Refuse a table that would leave no room for a fit. The bytes are measured peaks."""
    require_memory(100 * n_rows + 30 * n_cells + text_bytes, "open this table")


def require_room(n_rows: int, n_columns: int) -> None:
    """Refuse a table of this shape if it is past a limit, or too large for the free memory."""
    check_shape(n_rows, n_columns)
    require_memory_to_read(n_rows, n_rows * n_columns, 0)
