import gzip
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmmstudio.errors import Cancelled, InputError
from gmmstudio.files.tables import limits, read_pasted, read_table
from gmmstudio.files.tables.formats import decoding

TABLE = "a,b\n1.5,2\n3.5,4\n5.5,1\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (" \n\n", "empty"),
        (",,\n,,\n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n\n,\n", "no rows"),
        (random.Random(0).randbytes(5000), "binary"),
        (TABLE.encode("utf-16-le"), "--encoding"),
        (bytes(5000), "binary"),
        (gzip.compress(TABLE.encode())[:-9], "compressed file is damaged"),
        (gzip.compress(b""), "compressed file is empty"),
        (gzip.compress(b"1,2\n" * 10**7), "would unpack"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1\x15 cut short", "damaged"),
    ],
    ids=lambda value: value if value in ("empty", "binary") else "",
)
def test_bad_files(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, "bad")


def test_bad_paths(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("choice", "option"),
    [
        ({"encoding": "klingon"}, "--encoding"),
        ({"encoding": "hex"}, "--encoding"),
        ({"encoding": "utf-16"}, "--encoding"),
        ({"separator": "ab"}, "--sep"),
        ({"decimal": ";"}, "--decimal"),
        ({"header_row": 99}, "--header-row"),
        ({"header_row": -1}, "--header-row"),
    ],
)
def test_bad_choices(read, choice, option):
    with pytest.raises(InputError, match=option):
        read(TABLE, **choice)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read(TABLE)


def test_progress_rises_and_can_cancel(read, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_LENGTH", 10_000)
    path = read("a,b\n" + "1.5,2\n3.5,4\n" * 10_000).path
    seen = []
    read_table(path, progress=seen.append)
    assert seen == sorted(seen)
    assert (seen[0] < 0.2, seen[-1]) == (True, 1)

    def cancel(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_table(path, progress=cancel)


def test_a_table_of_text_is_returned(read):
    table = read("name,town\nAnn Lee,Oslo\nBob Ray,San Jose\n")
    assert table.cells.rows() == [("Ann Lee", "Oslo"), ("Bob Ray", "San Jose")]


PIECES = [*',,,;\t "#|\n\n\n', "1", "2.5", "1,234", "a", "NA", "inf", "Total", "-", "é", "\0"]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_any_text_is_read_or_refused(text):
    try:
        table = read_pasted(text)
    except InputError:
        return
    assert table.n_rows > 0
    assert table.cells.columns == [column.name for column in table.columns]


def test_a_failure_to_read_another_file_names_that_file(read):
    path = read(TABLE).path
    with pytest.raises(InputError, match=r"Cannot read .*absent\.toml"):
        read_table(path, progress=lambda _: path.with_name("absent.toml").read_bytes())
