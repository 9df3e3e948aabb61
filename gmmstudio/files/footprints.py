"""The memory that each large job takes, in bytes, from peaks measured on millions of rows."""

from typing import TYPE_CHECKING

from gmmstudio.data.generators import check_row_count
from gmmstudio.data.table import Table
from gmmstudio.memory import require_memory

if TYPE_CHECKING:
    from gmmstudio.analysis.model import Model


def require_memory_to_read(n_rows: float, n_cells: float, text_bytes: float) -> None:
    """With room to fit a few of the columns, since a table is opened for nothing else."""
    require_memory(100 * n_rows + 30 * n_cells + text_bytes, "open this table")


def require_memory_to_score(table: Table, model: Model) -> None:
    row_bytes = 70 + 16 * model.mixture.k + 8 * model.mixture.d
    require_memory(table.n_rows * row_bytes, f"score {table.n_rows:,} rows")


def require_memory_to_generate(n_rows: int, n_columns: int) -> None:
    check_row_count(n_rows)
    require_memory(n_rows * (40 + 24 * n_columns), f"generate {n_rows:,} rows")
