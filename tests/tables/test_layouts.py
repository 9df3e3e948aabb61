"""One table, saved in many ways, gives the same numbers and says what it left out."""

import json

import numpy as np
import pytest

from gmmstudio.files.tables import AmbiguousTable, preview_table, read_pasted, read_table
from gmmstudio.files.tables.formats import decoding
from gmmstudio.options.table_options import Dialect, Role

X = [1.5, 22.25, -3.5, 4.75, 15.5, 6.25, 7.5, 0.5]
Y = [310, 220, 135, 440, 250, 160, 370, 980]
NAMES = ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal"]


def rows(template="{name},{x},{y}\n", comma=False):
    return "".join(
        template.format(name=name, x=str(x).replace(".", "," if comma else "."), y=y, i=i)
        for i, (name, x, y) in enumerate(zip(NAMES, X, Y, strict=True), 1)
    )


def inserted(text, line, extra):
    lines = text.splitlines(keepends=True)
    return "".join([*lines[: line - 1], extra, *lines[line - 1 :]])


CLEAN = "name,x,y\n" + rows()
PAIRS = "x,y\n" + rows("{x},{y}\n")
QUIET = {
    "clean": CLEAN,
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3),
    "no last line end": CLEAN.rstrip(),
    "blank lines around": "\n\n" + CLEAN + "\n,,\n \n",
    "semicolons and commas": "name;x;y\n" + rows("{name};{x};{y}\n", comma=True),
    "commas in names": "name;x;y\n" + rows("{name}, J, K;{x};{y}\n"),
    "semicolons in names": "name,x,y\n" + rows("{name};a;b;c,{x},{y}\n"),
    "digits in names": "name,x,y\n" + rows("{name} 1234 5678 91011 a,{x},{y}\n"),
    "spaces after commas": "name, x, y\n" + rows('"{name}, J", {x}, "{y}" \n'),
    "padded commas": "name , x , y\n" + rows("{name} , {x} , {y}\n"),
    "all quoted": '"name","x","y"\n' + rows('"{name}","{x}","{y}"\n'),
    "inch marks": "name,x,y\n" + rows('{i}" {name},{x},{y}\n'),
    "unclosed quote": CLEAN.replace("cy", '"cy'),
    "half quoted": CLEAN.replace("cy", '"cy" jr'),
    "line breaks in cells": "name,x,y\n" + rows('"{name}\n\n""a"",b",{x},{y}\n'),
    "line break in the header": '"first\nname",x,y\n' + rows(),
    "trailing separators": "name,x,y,\n" + rows("{name},{x},{y},\n"),
    "leading separators": ",,name,x,y\n" + rows(",,{name},{x},{y}\n"),
    "R row names": '"x" "y"\n' + rows('"{name} {i}" {x} {y}\n'),
    "R row names, tabs": "x\ty\tname\n" + rows("{i}\t{x}\t{y}\t{name}\n"),
    "numpy": "# x y\n" + rows("{x} {y}\n"),
    "numpy, commas": "# x,y\n" + rows("{x},{y}\n"),
    "aligned": "  name      x     y\n" + rows("{name:>6} {x:>6} {y:>5}  \n"),
    "aligned, spaces in cells": "full name    x       y\n" + rows("{name} van A  {x:>6}  {y:>5}\n"),
    "aligned with tabs": "name\t\tx\ty\n" + rows("{name} \t{x}\t {y}\n"),
    "aligned, decimal commas": "name x y\n" + rows("{name} {x} {y}\n", comma=True),
    "dates with times": "when,x,y\n" + rows("2024-01-0{i} 10:00:00,{x},{y}\n"),
    "utf-16, big end": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "sparse columns": "name,x,y,a,b,c,d\n" + rows("{name},{x},{y},,,,\n"),
}
NOTICED = {
    "title": ("Survey, 2024\n\n" + CLEAN, "1 row above the data (line 1)"),
    "padded title": ("Survey,,\n,,\n" + CLEAN, "(line 1)"),
    "title on two columns": ("Survey\n" + PAIRS, "(line 1)"),
    "keys and values": ("Device,Q7\nRuns,40\nBy,Ann\n\n" + PAIRS, "(lines 1, 2, 3)"),
    "keys and values, no gap": ("Device,Q7\nRuns,40\nBy,Ann\n" + CLEAN, "(lines 1, 2, 3)"),
    "long preamble": ("".join(f"key {n}: some value\n" for n in range(90)) + CLEAN, "90 rows"),
    "numeric preamble": ("".join(f"key{n},{n}\n" for n in range(20)) + "\n" + CLEAN, "20 rows"),
    "comments with commas": ("# a, b, c\n" + CLEAN, "(line 1)"),
    "declared separator": ("sep=:\n" + CLEAN.replace(",", ":"), "(line 1)"),
    "group names": (",size,\n" + CLEAN, "(line 1)"),
    "units": (inserted(CLEAN, 2, ",cm,kg\n"), "(line 2)"),
    "units on two columns": (inserted(PAIRS, 2, "cm,[Pa]\n"), "(line 2)"),
    "no units": (inserted(PAIRS, 2, "-,-\n"), "(line 2)"),
    "descriptions": (inserted(CLEAN, 2, "Who?,How tall?,How heavy?\n"), "(line 2)"),
    "markdown": ("| name | x | y |\n|---|---:|:-:|\n" + rows("| {name} | {x} | {y} |\n"), "line 2"),
    "ruled": ("name  x     y\n----  ----  ----\n" + rows("{name}  {x}  {y}\n"), "(line 2)"),
    "empty row": (inserted(CLEAN, 4, ",,\n"), "1 empty row (line 4)"),
    "comment": (inserted(CLEAN, 4, "# lunch\n"), "1 comment line (line 4)"),
    "joined files": (inserted(CLEAN, 5, "\ufeffname,x,y\n"), "1 repeated header (line 5)"),
    "total": (CLEAN + "Total,54.75,2865\n", "(line 10)"),
    "total in any language": (CLEAN + "Yhteensä,54.75,2865\n", "(line 10)"),
    "nameless total": (CLEAN + ",54.75,2865\n", "(line 10)"),
    "statistics": (CLEAN + "\nMean,6.8,358\nSD,8,270\nSource: us, them\n", "(lines 11, 12, 13)"),
    "row count": (PAIRS + "(8 rows)\n", "(line 10)"),
    "dated footer": (CLEAN + "\nExported,2024\n", "(line 11)"),
    "after a line break": (inserted(CLEAN, 4, "\n").replace("ann", '"a\nn"'), "(line 5)"),
}


def assert_same_numbers(table):
    assert table.names(Role.MEASUREMENT) == ("x", "y")
    assert table.column("x").numbers.tolist() == X
    assert table.column("y").numbers.tolist() == Y


@pytest.mark.parametrize("form", QUIET)
def test_ordinary_forms_read_without_a_notice(read, form):
    table = read(QUIET[form])
    assert_same_numbers(table)
    assert table.notices == ()
    assert_same_numbers(read_table(table.path, table.dialect))


@pytest.mark.parametrize("form", NOTICED)
def test_skipped_rows_are_counted_and_located(read, form):
    text, phrase = NOTICED[form]
    table = read(text)
    assert_same_numbers(table)
    assert len(table.notices) == 1
    assert phrase in table.notices[0]
    assert_same_numbers(read_table(table.path, table.dialect))


def test_shared_forms(test_data):
    for expected in json.loads((test_data / "csv_forms/expected.json").read_text()):
        table = read_table(test_data / "csv_forms" / expected["file"])
        means = [np.nanmean(table.column(name).numbers) for name in table.names(Role.MEASUREMENT)]
        assert table.n_rows == expected["rows"], expected["file"]
        assert means == pytest.approx(expected["means"], rel=1e-6), expected["file"]


@pytest.mark.parametrize(
    ("header", "template", "names"),
    [
        ("0,1\n", "{x},{y}\n", ("0", "1")),
        (",0,1\n", "{i},{x},{y}\n", ("0", "1")),
        ("country,2019,2020\n", "{name},{x},{y}\n", ("2019", "2020")),
        ("age,2019,2020\n", "{y},{x},{y}\n", ("age", "2019", "2020")),
        ("id,2000,2005\n", "s{i},{x},{y}\n", ("2000", "2005")),
        ("x,cD#kind,y\n", "{x},{name},{y}\n", ("x", "y")),
        ("400.5,401.0,401.5\n", "{x},{x},{x}\n", ("400.5", "401.0", "401.5")),
        ("x,x,x_2,\n", "{x},{x},{y},{y}\n", ("x", "x_3", "x_2", "column_4")),
        ("^a.*$,*\n", "{x},{y}\n", ("^a.*$_", "*_")),
        ("", "{x},{y}\n", ("column_1", "column_2")),
        ("", "{name},{x},{y}\n", ("column_2", "column_3")),
    ],
)
def test_unusual_headers(read, header, template, names):
    table = read(header + rows(template) + "\n")
    assert (table.names(Role.MEASUREMENT), table.n_rows) == (names, 8)


def test_a_first_row_unlike_the_rest_is_asked_about(read):
    text = "400,700\n" + rows("{x},{x}\n") * 3
    with pytest.raises(AmbiguousTable, match=r"Line 1.*“400”.*--header-row") as caught:
        read(text)
    assert (caught.value.field, caught.value.guess.header_row) == ("header_row", 1)
    assert read(text, header_row=1).n_rows == 24
    assert read(text, header_row=0).n_rows == 25


@pytest.mark.parametrize("heading", ["x", "body mass", '"a,b"'])
@pytest.mark.parametrize("comma", [False, True])
def test_one_column(read, heading, comma):
    (column,) = read(f"{heading}\n" + rows("{x}\n", comma)).columns
    assert (column.name, column.numbers.tolist()) == (heading.strip('"'), X)


@pytest.mark.parametrize("header", ["", "Height, cm\n"])
def test_one_number_or_two_is_asked_about(read, header):
    text = header + "161,4\n164,8\n177,9\n"
    with pytest.raises(AmbiguousTable, match=r"“161,4” on line \d.*--sep"):
        read(text)
    assert read(text, decimal=",").columns[0].numbers.tolist() == [161.4, 164.8, 177.9]
    assert read(text, separator=",").columns[1].numbers.tolist() == [4, 8, 9]


@pytest.mark.parametrize("line", [2, 5, 10])
@pytest.mark.parametrize("row", ["zed,NA,NA\n", "zed,,\n", "zed,1,\n", "hal,n.d.,n.d.\n"])
def test_rows_without_numbers_are_still_rows(read, row, line):
    assert read(inserted(CLEAN, line, row)).n_rows == 9


def test_a_first_row_named_like_the_others_is_no_description(read):
    assert read("id,x,y\ns0,lost,broken\n" + rows("s{i},{x},{y}\n")).n_rows == 9


def test_a_row_with_too_many_cells_keeps_its_text_but_not_its_numbers(read):
    table = read(inserted(CLEAN, 4, "zed,1,5,300\n"))
    assert table.cells.row(2) == ("zed", "1", "5", "300")
    assert table.names(Role.MEASUREMENT) == ("x", "y")
    assert np.isnan(table.column("y").numbers[2])
    assert ["(line 4)" in notice for notice in table.notices] == [True]


def test_a_gap_in_aligned_text_does_not_shift_numbers(read):
    table = read(inserted(CLEAN, 4, "zed,,300\n").replace(",", "   "))
    assert np.isnan(table.column("x").numbers[2])
    assert "(line 4)" in table.notices[0]


def test_subtotals_are_pointed_out(read):
    table = read(inserted(CLEAN, 4, "Subtotal,23.75,530\n"))
    assert "subtotals (line 4)" in table.notices[0]


def test_rows_swallowed_between_stray_quotes_are_pointed_out(read):
    table = read(CLEAN.replace("bob", '"bob').replace("flo", 'flo"'))
    assert "(line 3)" in table.notices[0]


def test_blocks_join_up(read, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_LENGTH", 100)
    body = rows('"{name}\nb",{x},{y}\n') * 10
    table = read("name,x,y\n" + body + "z,oops,1,\n" + body)
    assert table.column("y").numbers.tolist() == [*Y * 10, 1, *Y * 10]
    assert "(line 162)" in table.notices[0]


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *(
            ("cp1252", word)
            for word in ("Zürich", "São Paulo", "5 €", "µm", "½", "™", "Größe", "l’été")
        ),
        *(("utf-8", word) for word in ("é", "№", "✅👨‍🎨", "Лалу", "℃ ㎡ №", "冰恳")),
        ("utf-16", "Лалу 😀"),
    ],
)
@pytest.mark.parametrize("copies", [1, 1500])
def test_encodings_however_late_they_show(read, encoding, word, copies):
    table = read(("name,x,y\n" + rows() * copies + f"{word},1,2\n").encode(encoding))
    assert table.cells["name"][-1] == word
    assert bool(table.notices) != encoding.startswith("utf")


def test_a_chosen_encoding_is_obeyed_and_checked(read):
    content = CLEAN.replace("bob", "Лалу").encode("cp1251")
    assert read(content, encoding="windows-1251").cells["name"][1] == "Лалу"
    assert "(line 3)" in read(content, encoding="utf-8").notices[0]


def test_dialect_is_filled_in_and_names_are_not_patterns(read):
    read(PAIRS, "dáta1.csv")
    table = read("Title\n" + QUIET["semicolons and commas"], "dáta[1].csv")
    assert table.dialect == Dialect("utf-8", ";", ",", 2)
    assert table.name == "dáta[1].csv"


def test_pasted_cells():
    assert_same_numbers(read_pasted("x\ty\r\n" + rows("{x}\t{y}\r\n", comma=True)))


def test_preview_reads_only_the_start(read):
    table = read("name,x,y\n" + rows() * 200)
    preview = preview_table(table.path)
    assert 100 < preview.n_rows < 1000
    assert (preview.dialect, preview.notices) == (table.dialect, ())


def test_a_long_row_does_not_hide_a_short_one(read):
    table = read("a,b,c\n1.5,2,3\n4.5,5\n2.5,7,\n6.5,1,2,\n3.5,8,1\n")
    assert table.notices == ("Took the last cells of 1 short row as missing (line 3).",)
