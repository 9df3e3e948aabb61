"""Joined clusters, transforms and t components, through the command line and saved files."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import entropy

from tests.clouds import log_likelihood, triangle

AS_RELEASED = "--clusters components --transform none --distribution gaussian --regularize off"


@pytest.fixture
def skewed(cli):
    rows = np.exp(triangle()[0] / 2)
    pl.DataFrame({"spend": rows[:, 0], "visits": rows[:, 1]}).write_csv("skewed.csv")
    return "skewed.csv"


def test_the_summary_has_the_clusters_and_their_components(cli):
    summary = cli.fit("faithful.csv", "-o", "out.csv")
    rows, parts = pl.read_csv("out.csv"), summary["components"]
    assert (summary["k"], [part["cluster"] for part in parts].count(1)) == (2, 2)
    assert summary["weights"][0] == pytest.approx(
        sum(p["weight"] for p in parts if p["cluster"] == 1)
    )
    parameters = (np.array([p[key] for p in parts]) for key in ("weight", "mean", "covariance"))
    expected = log_likelihood(rows[:, :2].to_numpy(), *parameters)
    assert summary["log_likelihood"] == pytest.approx(expected)
    shares = rows.select(pl.col("^p_.*$")).to_numpy()
    assert summary["entropy"] == pytest.approx(1 - entropy(shares, base=2, axis=1).mean())
    charge = summary["n_parameters"] * np.log(274 / 24)
    assert summary["sabic"] == pytest.approx(charge - 2 * expected)


def test_the_old_default_comes_back(cli):
    summary = cli.fit("faithful.csv", *AS_RELEASED.split())
    assert (summary["k"], summary["covariance"]) == (3, "EEE")
    assert summary["bic"] == pytest.approx(2314.3, abs=0.05)


def test_a_model_that_is_spelt_out_is_fitted_as_it_is(cli, skewed):
    summary = cli.fit(skewed, "-k", 5, "--covariance", "full")
    assert (summary["k"], summary["transforms"], summary["distribution"]) == (5, {}, "gaussian")


@pytest.mark.parametrize(
    ("options", "clusters", "components"),
    [
        ("--clusters 2", 2, 4),
        ("--clusters 6", 6, 6),
        ("--clusters 1+4,2,3", 3, 4),
        ("-k 5 --covariance tied --clusters auto", 3, 5),
        ("-k 4 --start kmeans --clusters 2", 2, 4),
    ],
)
def test_any_number_of_clusters_can_be_asked_for(cli, options, clusters, components):
    summary = cli.fit("penguins.csv", *options.split())
    assert (summary["k"], len(summary["components"])) == (clusters, components)
    assert len(summary["kmeans"]["centers"]) == clusters


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-k 2 --clusters 3", "need 3 components"),
        ("--clusters 0", "a number from 1 up"),
        ("--clusters 1+2,3", "has 4 components"),
        ("--transform logit", "needs values between 0 and 1"),
        ("--transform cube", "not a transform"),
        ("--transform arcsinh:0", "not a transform"),
        ("--transform beak=log", "beak"),
        ("--dof 4", "needs --distribution t"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, options, cause):
    assert cause in cli.refusal("fit", "penguins.csv", *options.split())


@pytest.mark.parametrize(
    "options",
    ["", "--transform arcsinh:0.5 --transform visits=sqrt", "--distribution t --transform none"],
)
def test_a_saved_model_scores_rows_as_the_fit_did(qapp, cli, skewed, options):
    cli.fit(skewed, *options.split(), "-o", "fitted.csv", "--model", "m.json", "--report", "r.html")
    cli.run("predict", "m.json", skewed, "-o", "scored.csv")
    fitted, scored = (pl.read_csv(f"{n}.csv").drop("cluster_name") for n in ("fitted", "scored"))
    np.testing.assert_allclose(scored.to_numpy(), fitted.to_numpy(), atol=1e-9)


def test_a_sample_from_a_transformed_model_is_in_the_files_units(cli, skewed):
    summary = cli.fit(skewed, "--model", "m.json")
    cli.run("generate", "m.json", "-n", 30_000, "-o", "sample.csv")
    means = pl.read_csv("sample.csv").group_by("label").mean().sort("label").drop("label")
    np.testing.assert_allclose(means.to_numpy(), summary["means"], rtol=0.1)


def test_a_value_that_has_no_log_is_named_and_its_row_is_still_scored(cli, skewed):
    cli.fit(skewed, "--model", "m.json")
    Path("new.csv").write_text("spend,visits\n0,20.5\n1.5,1.5\n")
    notes = cli.run("predict", "m.json", "new.csv", "-o", "scored.csv").err
    assert "“spend”: 1 cell outside the model's log scale" in notes
    assert pl.read_csv("scored.csv")["cluster"].null_count() == 0
