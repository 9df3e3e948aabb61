import math
import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmmstudio.data.cells import PATTERNS, is_number, may_be_numbers, parse_numbers
from gmmstudio.files.tables import AmbiguousTable

WITH_POINT = {
    " 1.5 ": 1.5, "+.5": 0.5, "1E-3": 0.001, "−2.5": -2.5, "−1e−2": -0.01, "2.5-": -2.5,
    "(2.5)": -2.5, "($1,234.50)": -1234.5, "$ (7)": -7, "-$5": -5, "$-5": -5, "5 €": 5,
    "EUR 12.5": 12.5, "R$ 3": 3, "12.5%": 12.5, "1,234,567.8": 1234567.8, "1'234.5": 1234.5,
    "1\u202f234.5": 1234.5, "１２.５": 12.5, "-inf": -math.inf, "-999": -999,
}  # fmt: skip


@pytest.mark.parametrize(("cell", "value"), WITH_POINT.items())
def test_numbers_as_people_write_them(cell, value):
    assert is_number(cell)
    assert parse_numbers(pl.Series([cell]), ".")[0] == value
    swapped = cell.translate(str.maketrans(".,", ",."))
    assert parse_numbers(pl.Series([swapped]), ",")[0] == value


@pytest.mark.parametrize(
    "cell",
    ["1,5", "1,23,4", "0,123", "1 2", "1-2", "2024-01-02", "1.2.3", "<5", "5 kg", "--5", "$"],
)
def test_other_things_are_not_numbers(cell):
    assert parse_numbers(pl.Series([cell]), ".")[0] is None


def test_indian_grouping():
    assert parse_numbers(pl.Series(["₹12,34,567.5"]), ".")[0] == 1234567.5


def test_a_column_is_judged_on_all_its_rows(read):
    table = read("a;b\n" + "1;1.200\n2;3\n" * 15_000 + "2,5;7\n")
    assert table.column("a").numbers[-1] == 2.5
    assert table.column("b").numbers[0] == 1200
    assert "“1.200” in column “b” (line 2) as 1200" in table.notices[0]


@pytest.mark.parametrize("text", ["a\tb\n1,614\t2\n2,500\t7\n", "a;b\n1.614;2\n2.500;7\n"])
def test_decimals_or_thousands_is_asked_about(read, text):
    with pytest.raises(AmbiguousTable, match=r"“1.614” on line 2.*--decimal") as caught:
        read(text)
    mark = caught.value.guess.decimal
    assert (caught.value.field, caught.value.guess.separator) == ("decimal", text[1])
    assert read(text, decimal=mark).column("a").numbers[0] == 1.614
    assert read(text, decimal=".,".replace(mark, "")).column("a").numbers[0] == 1614


def test_between_commas_a_comma_groups_thousands(read):
    assert read('a,b\n"1,614",2\n"2,500",7\n').column("a").numbers[0] == 1614


def test_a_column_may_have_its_own_mark(read):
    table = read("a;b;c\n1,5;2,5;0.25\n3,5;1,5;1.5\n")
    assert table.column("c").numbers.tolist() == [0.25, 1.5]
    assert "decimal point" in table.notices[0]


def test_missing_cells_are_quiet_and_others_are_counted(read):
    table = read("a,b\n1.5,1\nNA,2\n<0.1,4\ninf,3\n-999,9\n#DIV/0!,5\n2.5,5\n,7\n")
    nan = math.nan
    np.testing.assert_array_equal(
        table.column("a").numbers, [1.5, nan, nan, math.inf, -999, nan, 2.5, nan]
    )
    (notice,) = table.notices
    assert "2 cells not understood as a number, such as “<0.1” (lines 4, 7)" in notice


@pytest.mark.parametrize(("cells", "units"), [("$5\n€7\n$9", "$, €"), ("5%\n0.07\n9%", "%, bare")])
def test_mixed_units_are_pointed_out(read, cells, units):
    assert f"mixes {units}" in read(f"a\n{cells}\n").notices[0]


@given(st.lists(st.sampled_from([*"01.,-−eE( )'%$１x", "12", "345", "EUR", "kr"]), max_size=7))
def test_the_quick_checks_rule_out_no_number(parts):
    cell = "".join(parts)
    written = any(re.match(pattern, cell) for pattern in PATTERNS.values())
    assert is_number(cell) == written
    assert may_be_numbers(pl.Series([cell]))[0] or not written


def test_a_point_among_decimal_commas_and_missing_values_is_pointed_out(read):
    table = read("a;b\n" + "1,5;NA\n2,5;NA\n" * 8 + "3,5;2\n4,5;3\n5,5;1.5\n")
    assert table.column("b").numbers[-3:-1].tolist() == [2, 3]
    assert any("“1.5”" in notice for notice in table.notices)
