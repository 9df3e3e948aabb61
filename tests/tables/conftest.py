import pytest

from gmmstudio.files.tables import read_table
from gmmstudio.options.table_options import Dialect


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and open it."""

    def save_and_read(content, name="table.csv", **dialect):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, Dialect(**dialect))

    return save_and_read
