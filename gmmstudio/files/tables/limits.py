"""How large a table may be."""

from gmmstudio.errors import TooLarge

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
