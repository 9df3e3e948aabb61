import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmmstudio import analyse
from gmmstudio.analysis.prepare.row_ranges import as_ranges, excluded_rows
from gmmstudio.errors import InputError


@given(st.lists(st.booleans(), max_size=40))
def test_ranges_read_back(flags):
    flags = np.array([*flags[:20], False, False, *flags[20:]])
    assert np.array_equal(excluded_rows(as_ranges(flags), len(flags)), flags)


def test_ranges_may_overlap_and_have_spaces():
    assert as_ranges(excluded_rows("9, 2-4,3 - 5", 10)) == "2-5,9"


@pytest.mark.parametrize("text", ["0", "11", "5-2", "a", "1,,2", "-3", "9" * 30, "1-9"])
def test_bad_ranges_are_refused(text):
    with pytest.raises(InputError, match="exclude"):
        excluded_rows(text, 10)


def test_excluding_rows_equals_deleting_them_but_they_keep_their_place(penguins, tmp_path):
    lines = penguins.read_text().splitlines()
    (tmp_path / "fewer.csv").write_text("\n".join([lines[0], *lines[31:]]))
    options = {"k": 3, "covariance": "full"}
    excluded = analyse(penguins, exclude_rows="1-30", **options)
    deleted = analyse(tmp_path / "fewer.csv", **options)
    assert excluded.criteria.bic == pytest.approx(deleted.criteria.bic)
    clusters = excluded.assignments()["cluster"]
    assert clusters.to_list() == [None] * 30 + deleted.assignments()["cluster"].to_list()
    assert any("excluded (rows 1, 2, 3" in notice.text for notice in excluded.notices)


def test_a_column_that_only_excluded_rows_vary_is_set_aside(tmp_path):
    columns = {"x": np.linspace(0, 1, 30) ** 2, "flat": [9.5] + [1.5] * 29}
    pl.DataFrame(columns).write_csv(tmp_path / "t.csv")
    assert analyse(tmp_path / "t.csv", k=1, exclude_rows="1").dataset.columns == ("x",)
