import polars as pl
import pytest

from gmmstudio import analyse


@pytest.fixture
def fit(tmp_path):
    """Analyse an array as a file whose columns are named c0, c1 and so on."""

    def fit(X, **options):
        path = tmp_path / "table.parquet"
        pl.DataFrame({f"c{j}": column.astype(float) for j, column in enumerate(X.T)}).write_parquet(
            path
        )
        return analyse(path, **options)

    return fit
