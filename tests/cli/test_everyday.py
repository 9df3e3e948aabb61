"""Files as analysts have them, through the command line."""

import numpy as np
import polars as pl
import pytest
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

from tests.clouds import ari, triangle
from tests.everyday import DATA, assert_right, every_case

ONE = ("-k", 1, "--covariance", "diag", "--noise", "off")


def said(summary):
    return " ".join(summary["notices"])


@every_case
def test_everyday_file(cli, case):
    path = DATA / "everyday" / case["file"]
    summary = cli.fit(path, *ONE, *case.get("args", []), "-o", "out.csv", "--model", "m.json")
    assert_right(case, summary)
    cli.run("predict", "m.json", path, "-o", "again.csv")
    fitted, again = (
        pl.read_csv(name, infer_schema=False, separator="\0", quote_char=None)
        for name in ("out.csv", "again.csv")
    )
    assert fitted.height == summary["rows"]
    assert fitted.equals(again)


def test_subtotals_keep_their_place_and_get_no_cluster(cli):
    cli.fit(DATA / "everyday/subtotals.csv", *ONE, "-o", "out.csv")
    rows = pl.read_csv("out.csv")
    assert rows.height == 126
    assert rows["cluster"].is_null().equals(rows["site"].str.ends_with("Total"))


def test_codes_on_a_scale_of_0_to_10_are_missing(cli):
    summary = cli.fit(DATA / "reported/codes-77-88-99.csv")
    assert summary["k"] == 3
    assert "77, 88, 99" in said(summary)


def test_stray_zeros_stay_numbers_and_are_offered_as_missing(cli):
    path = DATA / "reported/zero-as-missing.csv"
    summary = cli.fit(path, *ONE)
    assert summary["means"][0][0] == pytest.approx(pl.read_csv(path)["q1"].mean())
    assert "--missing 0)" in said(summary)
    cured = cli.fit(path, "--missing", 0)
    assert cured["k"] == 2
    assert "--missing" not in said(cured)


def test_a_histogram_is_offered_its_counts(cli):
    path = DATA / "reported/histogram.csv"
    assert "--weights count)" in said(cli.fit(path, *ONE))
    summary = cli.fit(path, "--weights", "count")
    assert np.ravel(summary["means"]) == pytest.approx([40, 70], abs=0.3)
    assert summary["n"] == pl.read_csv(path)["count"].sum()


def test_a_long_table_is_pointed_out_and_its_visit_numbers_are_not_fitted(cli):
    summary = cli.fit(DATA / "reported/long-format.csv", *ONE)
    assert summary["columns"] == ["score"]
    assert "clusters are of visits" in said(summary)


def test_whole_survey_weights_do_not_inflate_n_unless_they_are_said_to_be_counts(cli):
    percent = np.random.default_rng(0).integers(60, 140, 600)
    table = pl.DataFrame(triangle()[0], ["a", "b"])
    table.with_columns(wt=percent).write_csv("whole.csv")
    table.with_columns(wt=percent / 100).write_csv("shares.csv")
    whole, shares = (cli.fit(name, "--weights", "wt") for name in ("whole.csv", "shares.csv"))
    assert (whole["k"], whole["n"]) == (3, pytest.approx(600))
    assert whole["bic"] == pytest.approx(shares["bic"])
    assert "N is 600" in said(whole)
    counts = cli.fit("whole.csv", "--weights", "wt", "--weight-type", "counts", *ONE)
    assert f"N is {percent.sum():,}" in said(counts)


@pytest.mark.parametrize(
    ("codes", "means"),
    [(["9"], [2.5, 2.5]), (["a=9"], [2.5, 3.8]), (["-8,9", "b=1,2"], [2.5, 3.5])],
)
def test_missing_codes_for_every_column_or_for_one(cli, codes, means):
    pl.DataFrame({"a": [1, 2, 3, 4, 9] * 4, "b": [2, 9, 1, 4, 3] * 4}).write_csv("t.csv")
    options = [word for each in codes for word in ("--missing", each)]
    assert cli.fit("t.csv", *ONE, *options)["means"][0] == pytest.approx(means, abs=1e-3)


def test_bad_missing_codes_are_refused(cli):
    assert "“nine”" in cli.refusal("fit", "iris.csv", "--missing", "nine")
    assert "no column “petal”" in cli.refusal("fit", "iris.csv", "--missing", "petal=9")


def test_kmeans_gets_z_scores_even_beside_an_outlier(cli):
    X = np.r_[triangle()[0], [[90, 0]]]
    pl.DataFrame(X, ["a", "b"]).write_csv("t.csv")
    cli.fit("t.csv", "-k", 3, "-o", "out.csv")
    theirs = KMeans(3, n_init=30, random_state=0).fit(StandardScaler().fit_transform(X)).labels_
    assert ari(theirs, pl.read_csv("out.csv")["kmeans_cluster"].to_numpy()) == 1


@pytest.mark.parametrize("far", [1e6, 1e30, 1e130])
def test_a_huge_outlier_does_not_cost_the_mixture_its_clusters(cli, far):
    X, classes = triangle()
    pl.DataFrame(np.r_[X, [[1.234 * far, 0]]], ["a", "b"]).write_csv("t.csv")
    cli.fit("t.csv", "-o", "out.csv")
    assert ari(classes, pl.read_csv("out.csv")["cluster"].to_numpy()[:-1]) > 0.97


def test_ratings_that_are_equal_by_chance_are_not_called_duplicates(cli):
    rng = np.random.default_rng(0)
    ratings = np.rint(rng.normal(3, 1.2, (900, 1)) + rng.normal(0, 0.45, (900, 5))).clip(1, 5)
    assert len(np.unique(ratings, axis=0)) < 400
    pl.DataFrame(ratings).write_csv("t.csv")
    assert "duplicates" not in said(cli.fit("t.csv", *ONE))


def test_a_positive_log_likelihood_is_explained(cli):
    pl.DataFrame(triangle()[0] / 1000).write_csv("small.csv")
    assert "densities exceed 1" in cli.run("fit", "small.csv", *ONE).out
    assert "densities exceed 1" not in cli.run("fit", "faithful.csv", *ONE).out


def test_a_column_that_may_be_an_identifier_is_pointed_out(cli):
    numbers = 20_000 + np.random.default_rng(0).choice(10_000, 60, replace=False)
    pl.DataFrame({"x": triangle()[0][:60, 0], "legajo": numbers}).write_csv("t.csv")
    assert "--id legajo)" in said(cli.fit("t.csv", *ONE))
    assert cli.fit("t.csv", *ONE, "--id", "legajo")["columns"] == ["x"]
