"""Units, scales and thousands as people write them, and rows that sum up others."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmmstudio.files.tables import AmbiguousTable
from gmmstudio.files.tables.layout.totals import block_totals
from gmmstudio.options.table_options import Role


def table_of(read, separator=",", **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return read("".join(separator.join(map(str, row)) + "\n" for row in rows))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["68,5 kg", "70kg", "1.200,5 Kg"], [68.5, 70, 1200.5]),
        (["1 year", "2 years", "30 years"], [1, 2, 30]),
        (["-3.5 °C", "20 °C", "7"], [-3.5, 20, 7]),
        (["1 = gar nicht", "2", "4", "7 = völlig"], [1, 2, 4, 7]),
        (["Never (0)", "3", "Always (10)", "5"], [0, 3, 10, 5]),
        (["Never", "2", "3", "4", "Always"], [1, 2, 3, 4, 5]),
        (["Often", "never", "Sometimes", "Rarely"], [4, 1, 3, 2]),
        (["Strongly agree", "Disagree", "Agree", "Strongly disagree"], [4, 2, 3, 1]),
        (["Agree", "Somewhat agree", "Neutral", "Disagree"], [6, 5, 4, 2]),
        (["Très satisfait", "Neutre", "Insatisfait"], [5, 3, 2]),
        (["1.484", "987", "365", "12.001", "402"], [1484, 987, 365, 12001, 402]),
        (["12 kg", "30 lb", "14 kg"], None),
        (["Site 1", "Site 2", "Site 3"], None),
        (["1 - North", "2 - South", "3 - East", "4 - West"], None),
        (["Good", "Poor", "Good"], None),
    ],
    ids=str,
)
def test_cells_as_people_write_them(read, cells, numbers):
    table = table_of(read, "\t", a=cells * 3, n=range(len(cells) * 3))
    found = table.column("a").numbers
    assert (None if found is None else found.tolist()) == (numbers and numbers * 3)
    assert table.cells["a"].to_list() == cells * 3


def test_a_question_that_lacks_an_answer_is_numbered_like_the_others(read):
    full = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    table = table_of(read, a=full, b=[*full[:2], "Don't know", *full[3:]])
    np.testing.assert_array_equal(table.column("b").numbers, [1, 2, np.nan, 4, 5])
    assert "from 1 (strongly disagree) to 5 (strongly agree)" in table.notices[-1]


def test_answers_of_an_unknown_scale_are_pointed_out(read):
    words = ["aldrig", "sällan", "ibland", "ofta"] * 2
    assert "order is not known" in table_of(read, a=words, b=words, c=words[::-1]).notices[0]


def test_three_decimals_stay_decimals_and_a_conflict_is_asked_about(read):
    assert table_of(read, a=["1.484", "999", "2.001", "999"]).column("a").numbers[0] == 1.484
    with pytest.raises(AmbiguousTable, match="--decimal"):
        table_of(read, a=["1.484", "987", "365", "402"], b=[1.5, 2, 3, 4])


@pytest.mark.parametrize("cell", ["<0.5", "n.d.", "BDL", "< LOD"])
@pytest.mark.parametrize("at", [0, 10])
def test_rows_below_a_limit_are_rows_wherever_they_stand(read, cell, at):
    cells = [f"{n * 7 % 11}.5" for n in range(10)]
    cells[at:at] = [cell, cell]
    table = table_of(read, a=cells, b=cells)
    assert (table.cells.columns, table.n_rows) == (["a", "b"], 12)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("id,Sales,,Costs,\n,2024,2025,2024,2025\n", "Sales 2024,Sales 2025,Costs 2024,Costs 2025"),
        (",Vorher,Vorher,Nachher,Nachher\nid,x,y,x,y\n", "Vorher x,Vorher y,Nachher x,Nachher y"),
    ],
)
def test_a_header_of_two_rows(read, header, names):
    table = read(header + "".join(f"s{n},{n}.5,{n % 4}.1,{n % 3}.7,{n % 5}.2\n" for n in range(9)))
    assert (",".join(table.names(Role.MEASUREMENT)), table.n_rows) == (names, 9)


@given(st.integers(0, 999), st.integers(1, 4), st.booleans(), st.booleans())
def test_subtotals_are_found_by_their_values(seed, d, grand, on_top):
    rng, rows, totals = np.random.default_rng(seed), [], []
    blocks = [rng.uniform(20, 90, (n, d)) for n in rng.integers(3, 12, 5)]
    for block in blocks:
        rows += [*block, block.sum(axis=0)]
        totals.append(len(rows) - 1)
    if grand:
        totals.append(len(rows))
        rows.append(np.vstack(blocks).sum(axis=0))
    if on_top and not grand:
        rows, totals = rows[::-1], sorted(len(rows) - 1 - row for row in totals)
    assert block_totals(np.round(rows, 2)) == totals


@given(st.integers(0, 9999), st.integers(1, 5), st.sampled_from(["normal", "poisson", "lognormal"]))
def test_chance_makes_no_totals(seed, d, law):
    assert block_totals(getattr(np.random.default_rng(seed), law)(1, size=(60, d)).round(1)) == []


def test_statistics_are_known_by_their_values_in_any_language(read):
    values = np.random.default_rng(0).normal(50, 9, (30, 3)).round(1)
    lines = [f"p{n},{a},{b},{c}" for n, (a, b, c) in enumerate(values)]
    footers = {"Keskiarvo": values.mean(axis=0).round(2), "Suurin": values.max(axis=0)}
    lines += [",".join([name, *map(str, row)]) for name, row in footers.items()]
    assert read("\n".join(["who,a,b,c", *lines])).n_rows == 30
    assert read("\n".join(["who,a,b,c", *lines[:30], "Total,51.5,48.5,60.5"])).n_rows == 31


def test_subtotals_above_their_blocks_and_a_grand_total_below():
    blocks = np.random.default_rng(0).uniform(20, 90, (3, 6, 2)).round(1)
    rows = np.vstack([*([block.sum(axis=0), *block] for block in blocks), blocks.sum(axis=(0, 1))])
    assert block_totals(rows.round(1)) == [0, 7, 14, 21]


def test_a_last_row_that_is_only_named_like_a_summary_is_a_row(read):
    body = "who,a,b\n" + "".join(f"p{n},{n % 7 + 1},{n * 3 % 7 + 1}\n" for n in range(21))
    assert read(body + "Max,4,4\n").n_rows == 22
    table = read(body + "Total,50,60\n")
    assert table.n_rows == 22
    assert "not the sum" in table.notices[0]


def test_the_bins_of_a_histogram_are_read_as_their_midpoints(read):
    table = table_of(
        read, size=[f"{n}-{n + 2}" for n in range(20, 34, 2)], n=[1, 4, 9, 14, 8, 3, 0]
    )
    assert table.column("size").numbers.tolist() == list(range(21, 35, 2))
    assert table.names(Role.MEASUREMENT) == ("size", "n")
