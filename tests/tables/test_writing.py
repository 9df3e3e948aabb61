import codecs
import csv
import io
import sys
import zipfile
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import atomic_write, write_bytes
from gmmstudio.files.tables import read_pasted, read_table, write_table, write_xlsx
from gmmstudio.options.table_options import Dialect
from tests.mishaps import posix_only

EXTRA = {"cluster": pl.Series([1, None]), "p_1": pl.Series([0.25, np.nan])}


def test_cells_and_header_leave_as_they_came(read, tmp_path):
    table = read(';x ;x ;cluster\n007;1,50;NA;"a;b"\n008;-0,835;2;\n')
    write_table(tmp_path / "out.csv", table, EXTRA)
    assert (tmp_path / "out.csv").read_text() == (
        ';x ;x ;cluster;cluster_2;p_1\n007;1,50;NA;"a;b";1;0,25\n008;-0,835;2;;;\n'
    )


def test_a_result_is_not_confused_with_a_padded_input_name(read, tmp_path):
    write_table(tmp_path / "out.tsv", read("x, p_1\n1.5,2\n3,4\n"), EXTRA)
    assert (tmp_path / "out.tsv").read_text().startswith("x\t p_1\tcluster\tp_1_2\n")


def test_formulas_stay_text(read, tmp_path):
    table = read("=name,x\n=1+1,-0.835\n@A1,+2\n-,-$5\n-2+3,=A1\n")
    write_table(tmp_path / "out.csv", table, {"note": pl.Series(["+a", "b", "-1", None])})
    assert (tmp_path / "out.csv").read_text() == (
        "'=name,x,note\n'=1+1,-0.835,'+a\n'@A1,+2,b\n-,-$5,-1\n'-2+3,'=A1,\n"
    )
    assert table.cells["=name"][0] == "=1+1"


def test_excel_can_tell_the_encoding(read, tmp_path):
    write_table(tmp_path / "out.csv", read("town,x\nZürich,1\n".encode("cp1252")))
    assert (tmp_path / "out.csv").read_bytes() == "town,x\nZürich,1\n".encode("utf-8-sig")


@pytest.mark.parametrize(
    ("text", "name", "marked"),
    [
        ("town\tx\nZürich\t1\n", "a", True),
        ("année\tx\n2\t1\n", "a", True),
        ("town\tx\nBern\t1\n", "Élevé", True),
        ("town\tx\nBern\t1\n", "a", False),
    ],
)
def test_pasted_accents_are_marked_for_excel(read, tmp_path, text, name, marked):
    path, extra = tmp_path / "out.csv", {"cluster_name": pl.Series([name])}
    for table, expected in ((read_pasted(text), marked), (read(text), False)):
        write_table(path, table, extra)
        assert path.read_bytes().startswith(codecs.BOM_UTF8) == expected
        assert read_table(path).cells.row(0)[-1] == name


def test_xlsx_has_numbers_as_numbers_and_the_rest_as_text(read, tmp_path):
    table = read("id,x,note\n007,1.50,=1+1\n12345678901234567890,NA,12\n")
    write_table(tmp_path / "out.xlsx", table, EXTRA)
    assert CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    ).to_python() == [
        ["id", "x", "note", "cluster", "p_1"],
        ["007", 1.5, "=1+1", 1, 0.25],
        ["12345678901234567890", "NA", "12", "", ""],
    ]
    assert b'formatCode="0.00"' in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/styles.xml")


@pytest.mark.parametrize("suffix", [".csv", ".TSV", ".txt", ".xlsx", ".parquet"])
def test_generated_tables(tmp_path, suffix):
    x = np.random.default_rng(0).normal(size=9)
    write_table(
        tmp_path / f"out{suffix}", Table.of_numbers("", {"x": x}, {"label": np.arange(9) % 3})
    )
    table = read_table(tmp_path / f"out{suffix}")
    assert table.column("x").numbers == pytest.approx(x, rel=1e-15, abs=0)
    assert table.classes("label")[0].tolist() == [0, 1, 2] * 3


def test_refusals_leave_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(write_xlsx, "MAX_ROWS", 1)
    table = Table.of_numbers("", {"x": np.ones(2)}, {})
    for name, cause in {"a.pdf": ".csv", "no/a.csv": "folder", "a.xlsx": "at most"}.items():
        with pytest.raises(InputError, match=cause):
            write_table(tmp_path / name, table)
    assert not list(tmp_path.iterdir())


RECORD = st.tuples(
    st.text("abé ,;|\t\"'\n", max_size=8).map("n{}z".format),
    st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
    st.none() | st.floats(-1e6, 1e6).map(lambda value: round(value, 4)),
)


@given(
    records=st.lists(RECORD, min_size=3, max_size=12),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    thousands=st.sampled_from(["", ","]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from(["", "Results\n\n"]),
)
def test_a_random_table_in_a_random_dialect_comes_back(
    tmp_path_factory, records, separator, decimal, thousands, line_end, quoting, encoding, title
):
    marks = str.maketrans(".,", ".," if decimal == "." else ",.")
    written = [["name", "x", "y"]] + [
        [
            name,
            f"{x:{thousands}.2f}".translate(marks),
            "NA" if y is None else f"{y:.4f}".translate(marks),
        ]
        for name, x, y in records
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(
        written
    )
    path = tmp_path_factory.mktemp("random") / "table.csv"
    path.write_bytes((title + text.getvalue()).encode(encoding))

    table = read_table(path)
    assert table.dialect == Dialect(encoding, separator, decimal, 3 if title else 1)
    assert table.column("x").numbers.tolist() == [x for _, x, _ in records]
    write_table(path, table)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file, delimiter=separator)) == written


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.json"
    path.write_text("old")
    return path


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), InputError)],
)
def test_a_failed_write_keeps_the_old_file(old, failure, seen):
    def write():
        with atomic_write(old) as file:
            file.write(b"half")
            raise failure

    with pytest.raises(seen):
        write()
    assert (old.read_text(), list(old.parent.iterdir())) == ("old", [old])


@posix_only
def test_a_link_and_the_mode_survive(old):
    old.chmod(0o640)
    mode = old.stat().st_mode
    link = old.with_name("link")
    link.symlink_to(old)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode) == (True, "new", mode)


@pytest.mark.parametrize("refusals", [2, 99])
def test_windows_is_given_time_to_release_a_file(old, monkeypatch, refusals):
    waits, replace = [], Path.replace

    def locked(draft, target):
        if len(waits) < refusals:
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr("time.sleep", waits.append)
        patch.setattr(Path, "replace", locked)
        refused = pytest.raises(InputError, match="open in Excel")
        with refused if refusals == 99 else nullcontext():
            write_bytes(old, b"new")
    assert old.read_text() == ("old" if refusals == 99 else "new")
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("name", ["CON.csv", "time 10:30.csv", "why?.csv"])
def test_names_that_windows_reserves_are_refused_there(tmp_path, monkeypatch, name):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        with pytest.raises(InputError, match="does not allow that name"):
            write_bytes(tmp_path / name, b"new")


def test_what_cannot_be_written_is_not_replaced(old):
    old.chmod(0o444)
    for path, cause in ((old, "read-only"), (old.parent, "a folder")):
        with pytest.raises(InputError, match=cause), atomic_write(path):
            pass
    assert old.read_text() == "old"
