import json

import numpy as np
import polars as pl
import pytest

from tests.clouds import ari

CAUSES = {
    "constant_column.csv": "“constant”",
    "collinear_total.csv": "redundant",
    "duplicated_rows.csv": "duplicates",
    "zero_inflated.csv": "“spend”",
    "far_outlier.csv": "1 row (row ",
    "missing_code_999.csv": "-999",
    "more_columns_than_rows.csv": "diagonal or spherical",
    "nan_cells.csv": "12 rows",
    "k_exceeds_distinct.csv": "K is 5, but there are only 3",
    "single_row.csv": "one row",
    "all_rows_identical.csv": "No column varies",
}


def cases(test_data):
    for case in json.loads((test_data / "hard_cases/cases.json").read_text()):
        yield (
            case,
            [test_data / "hard_cases" / case["file"], "--columns", ",".join(case["columns"])],
        )


def agreement():
    rows = pl.read_csv("out.csv", columns=["label", "cluster"])
    return ari(rows["label"].to_numpy(), rows["cluster"].to_numpy())


@pytest.mark.parametrize("seed", range(3))
def test_every_hard_case(cli, test_data, seed):
    for case, words in cases(test_data):
        words += ["-k", case["k"], "--covariance", "full", "--seed", seed, "-o", "out.csv"]
        if case["expect"] == "refuse":
            assert CAUSES[case["file"]] in cli.refusal("fit", *words)
            continue
        summary = cli.fit(*words)
        assert np.isfinite(summary["log_likelihood"])
        assert CAUSES.get(case["file"], "") in " ".join(summary["notices"]), case["file"]
        if case["expect"] == "recover":
            assert agreement() >= case["min_ari"], case["file"]


def test_hard_cases_with_k_and_the_family_left_to_choose(cli, test_data):
    for case, words in cases(test_data):
        # Repeated rows really are evidence for more clusters, and a notice says so.
        if case["expect"] == "recover" and not case["file"].startswith("duplicate"):
            summary = cli.fit(*words, "-o", "out.csv")
            if case["file"] == "overlap_unequal.csv":  # it has no valley, and is the next reading
                assert summary["verdict"].endswith("(Split it: --clusters 2)")
                summary = cli.fit(*words, "--clusters", 2, "-o", "out.csv")
            assert summary["k"] == case["k"], case["file"]
            assert agreement() >= case["min_ari"], case["file"]


def test_every_form_of_csv(cli, test_data):
    for form in json.loads((test_data / "csv_forms/expected.json").read_text()):
        summary = cli.fit(test_data / "csv_forms" / form["file"], "-k", 1, "--covariance", "diag")
        assert summary["rows"] == form["rows"], form["file"]
        assert summary["means"][0] == pytest.approx(form["means"], rel=1e-4), form["file"]
