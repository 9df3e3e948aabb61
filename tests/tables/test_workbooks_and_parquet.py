import datetime
import zipfile
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from gmmstudio.errors import InputError
from gmmstudio.files.tables import preview_table, read_table, sheet_names, write_table
from gmmstudio.options.table_options import Dialect, Role

DAY = datetime.date(2024, 3, 1)
X = [1.234, 0.1234567890123, 7, 2.5]


@pytest.fixture
def workbook(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet = book.add_worksheet("Data")
        sheet.write(2, 1, "Survey")
        sheet.write_row(4, 1, ["code", "x", "y", "day"])
        for row, (x, y) in enumerate(zip(X, ["1,5", "2,25", "3,5", "4,5"], strict=True)):
            sheet.write_row(5 + row, 1, [f"00{row}", x, y, DAY + datetime.timedelta(row)])
        sheet.write_formula(8, 3, "=1/0", None, "#DIV/0!")
        sheet.write_row(9, 1, ["Total", sum(X)])
        book.add_worksheet("Empty")
    return path


def test_a_workbook_reads_like_text(workbook):
    table = read_table(workbook)
    assert table.dialect == Dialect(None, None, ".", 5, "Data")
    assert table.cells.row(2) == ("002", "7", "3,5", "2024-03-03")
    assert table.names(Role.MEASUREMENT) == ("x", "y")
    assert table.column("x").numbers.tolist() == X
    assert table.column("y").numbers[:3].tolist() == [1.5, 2.25, 3.5]
    for phrase in ("sheet “Data”", "(line 3)", "(line 10)", "“#DIV/0!” (line 9)"):
        assert phrase in " ".join(table.notices)


def test_sheets(workbook, read):
    assert sheet_names(workbook) == ("Notes", "Data", "Empty")
    assert sheet_names(read("a\n1\n").path) == ()
    with pytest.raises(InputError, match="Notes, Data, Empty"):
        read_table(workbook, Dialect(sheet="Sheet9"))
    with pytest.raises(InputError, match="empty"):
        read_table(workbook, Dialect(sheet="Empty"))


@pytest.mark.parametrize("suffix", [".xls", ".xlsb", ".ods"])
def test_other_kinds_of_workbook(suffix):
    path = Path(__file__).with_name("book").with_suffix(suffix)
    table = read_table(path)
    assert table.cells.columns == ["code", "x", "y", "kind"]
    assert table.cells.rows()[:2] == [("007", "1.5", "10", "å"), ("008", "2.25", None, "b")]
    assert table.names(Role.MEASUREMENT) == ("x", "y")
    assert table.column("x").numbers.tolist() == [1.5, 2.25, -4, 0.001]
    assert table.dialect.sheet == sheet_names(path)[-1]
    assert preview_table(path).cells.equals(table.cells)


def test_the_content_decides_the_format(workbook, read):
    assert read(workbook.read_bytes(), "renamed.csv").n_rows == 4
    assert read("PAR1\tb\n1\t2.5\n", "exported.xls").n_rows == 1


def test_a_workbook_that_unpacks_to_too_much(workbook):
    with zipfile.ZipFile(workbook, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(30_000_000))
    with pytest.raises(InputError, match="unpack to 30 MB"):
        read_table(workbook)


def test_a_cell_in_the_far_corner(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="XFD1048576"):
        read_table(tmp_path / "book.xlsx")


def test_parquet_keeps_its_types(tmp_path):
    stored = pl.DataFrame(
        {
            "x": [1.5, None],
            "price": [Decimal("1.50"), Decimal("2.25")],
            "as text": ["3.5", "4"],
            "day": [DAY, None],
            "flag": [True, False],
            "kind": pl.Series(["a", "=b"], dtype=pl.Categorical),
            "list": [[1, 2], None],
            "bytes": [b"\xff", None],
            "wait": [datetime.timedelta(1), None],
            "nothing": [None, None],
        }
    )
    stored.write_parquet(tmp_path / "in1.parquet")
    path = (tmp_path / "in1.parquet").rename(tmp_path / "in[1].parquet")
    table = read_table(path)
    assert table.column("price").numbers.tolist() == [1.5, 2.25]
    assert table.column("as text").numbers.tolist() == [3.5, 4]
    assert table.column("day").reason == "dates"
    assert preview_table(path).n_rows == 2
    for suffix in (".csv", ".xlsx", ".parquet"):
        write_table(tmp_path / f"out{suffix}", table)
        assert read_table(tmp_path / f"out{suffix}").column("price").numbers[1] == 2.25
    assert pl.read_parquet(tmp_path / "out.parquet")[:, :6].equals(stored[:, :6])
