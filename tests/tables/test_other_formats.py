"""Statistical packages, compressed files, and files that are not tables."""

import bz2
import io
import lzma
import zipfile
from compression import zstd

import numpy as np
import polars as pl
import pyreadstat
import pytest
import xlsxwriter
from PIL import Image

from gmmstudio.errors import InputError
from gmmstudio.files.tables import read_table, write_table
from gmmstudio.options.table_options import Role
from tests.everyday import DATA

CSV = b"a,b\n1.5,2\n3.5,4\n5.5,1\n"
RELEASED = DATA.parent / "files/released"


def zipped(contents):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", contents)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, zstd.compress, zipped])
def test_compressed_files(read, pack):
    assert read(pack(CSV)).cells.equals(read(CSV).cells)


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labels_and_declared_codes(tmp_path, suffix):
    frame = pl.DataFrame({"region": [1.0, 2, 3, 4] * 5, "q": [1.0, 2, 3, 4, 6] * 4})
    options = {
        "column_labels": ["Where", "How much"],
        "variable_value_labels": {"region": dict(enumerate(["N", "S", "E", "=W"], 1))},
    }
    if suffix == "sav":
        options["missing_ranges"] = {"q": [{"lo": 6, "hi": 9}]}
    getattr(pyreadstat, f"write_{suffix}")(frame, tmp_path / "t", **options)
    table = read_table(tmp_path / "t")
    region, q = table.columns
    assert (region.role, q.role, q.description) == (Role.CATEGORY, Role.MEASUREMENT, "How much")
    assert q.codes == ((6,) if suffix == "sav" else ())
    write_table(tmp_path / "out.csv", table)
    assert (tmp_path / "out.csv").read_text().split()[3:6] == ["E,3", "'=W,4", "N,6"]


def test_declared_roles():
    assert read_table(DATA / "everyday/orange.tab").names(Role.LABEL) == ("kind",)
    assert read_table(DATA / "everyday/weka.arff").names(Role.LABEL) == ("class",)
    assert read_table(DATA / "everyday/well.las").names(Role.MEASUREMENT) == ("GR", "RHOB")


def test_pandas_own_types_are_exported_readably():
    assert read_table(DATA / "everyday/pandas-types.parquet").cells["span"][0] == "2020-01"
    assert read_table(DATA / "everyday/zone-offset.parquet").cells[0, -1].endswith(":00+05:30")


@pytest.mark.parametrize(
    ("name", "kind"), [("survey.sav", "SPSS"), ("stata.dta", "Stata"), ("events.fcs", "FCS")]
)
def test_a_file_that_is_cut_short_is_refused_by_name(read, name, kind):
    with pytest.raises(InputError, match=f"{kind} file is damaged"):
        read((DATA / "everyday" / name).read_bytes()[:-300])


def test_sparse_arff_is_refused_by_name(read):
    with pytest.raises(InputError, match="ARFF"):
        read("@relation r\n@attribute a numeric\n@attribute b numeric\n@data\n{0 1.5}\n{1 2}\n")


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "bmp", "tiff", "webp"])
def test_a_picture_gets_advice_that_fits(read, kind):
    Image.new("RGB", (9, 9)).save(picture := io.BytesIO(), kind)
    with pytest.raises(InputError, match="is a picture"):
        read(picture.getvalue())


@pytest.mark.parametrize("name", ["untidy-1.json", "untidy-1.gmmstudio"])
def test_our_own_files_get_advice_that_fits(name):
    with pytest.raises(InputError, match="gmmstudio predict"):
        read_table(RELEASED / name)


def sheet_with(tmp_path, fill):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 1, ["site", "x", "y"])
        sheet.write_column(1, 2, [1.5, 7.25, 3.5, 9.5])
        fill(sheet)
    return read_table(tmp_path / "book.xlsx")


def test_formulas_with_placeholder_zeros_are_not_read_as_zeros(tmp_path):
    table = sheet_with(tmp_path, lambda sheet: sheet.write_column(1, 3, ["=C2*2"] * 3 + [4.5]))
    np.testing.assert_array_equal(table.column("y").numbers, [np.nan] * 3 + [4.5])
    assert "3 formulas (D2, D3, D4)" in table.notices[0]
    computed = sheet_with(tmp_path, lambda sheet: sheet.write_formula(1, 3, "=C2*2", None, 3))
    assert (computed.column("y").numbers[0], computed.notices) == (3, ())


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    def fill(sheet):
        sheet.merge_range("B2:B4", "North")
        sheet.merge_range("D4:D5", 8.5)

    table = sheet_with(tmp_path, fill)
    assert table.cells["site"].to_list() == ["North"] * 3 + [None]
    assert table.column("y").numbers[2:].tolist() == [8.5, 8.5]
    assert "merged" in table.notices[0]


def test_a_file_that_excel_holds_is_named_as_such(tmp_path, read, monkeypatch):
    def deny(*_):
        raise PermissionError(13, "Permission denied")

    table = read(CSV)
    for name in ("out.xlsx", "~$out.xlsx"):
        (tmp_path / name).write_bytes(b"\x05owner")
    monkeypatch.setattr("pathlib.Path.replace", deny)
    with pytest.raises(InputError, match=r"out\.xlsx is open in Excel"):
        write_table(tmp_path / "out.xlsx", table)
    with pytest.raises(InputError, match="open in Excel"):
        read_table(tmp_path / "~$out.xlsx")
