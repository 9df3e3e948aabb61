"""Ordinary trouble, met with the default settings."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.analysis.fit.result import finish
from gmmstudio.analysis.fit.run import plan
from gmmstudio.analysis.notices import EQUAL_SIZES, KEEP_CODES, NO_NOISE
from gmmstudio.engine.model.mixture import NOISE
from tests.clouds import ari, tilted, triangle

X, CLASSES = triangle()
defaults_or_k = pytest.mark.parametrize("options", [{}, {"k": 3, "covariance": "full"}], ids=str)


def random():
    return np.random.default_rng(1)


def said(result):
    return " ".join(notice.text for notice in result.notices)


STRAYS = {
    "one moderate": [[22, 20]],
    "two together": [[500, 500], [500.5, 501]],
    "near and very far": [[1e6, 0], [40, 40], [-30, 35]],
    "a long trail": np.c_[random().uniform(100, 5000, 25), random().normal(size=25)],
    "a thin background": random().uniform(-8, 15, (30, 2)),
    "a thick background": random().uniform(-30, 40, (250, 2)),
}


@defaults_or_k
@pytest.mark.parametrize("kind", STRAYS)
def test_strays_do_not_take_a_cluster(fit, kind, options):
    result = fit(np.r_[X, STRAYS[kind]], **options)
    assert result.model.mixture.k == 3
    assert ari(CLASSES, result.scores.labels[:600]) > 0.97
    assert np.mean(result.scores.labels[600:] == NOISE) > 0.6
    assert NO_NOISE in [notice.remedy for notice in result.notices]


@defaults_or_k
def test_rows_that_break_a_correlation_are_noise(fit, options):
    rows = np.c_[X, X[:, 0] + random().normal(0, 0.15, 600)]
    result = fit(np.r_[rows, [[0, 0, 8], [7, 5, -2], [1, 2, 9]]], **options)
    assert ari(CLASSES, result.scores.labels[:600]) > 0.97
    assert list(result.scores.labels[600:]) == [NOISE] * 3


@pytest.mark.parametrize(
    ("n", "d", "away"), [(2000, 2, 60), (2000, 2, 15), (2000, 8, 12), (40_000, 2, 15)]
)
def test_a_real_cluster_of_half_a_percent_survives(fit, n, d, away):
    labels = fit(np.r_[triangle(n, d)[0], random().normal(away, 1, (n // 200, d))]).scores.labels
    assert np.array_equal(np.flatnonzero(labels == 3), n + np.arange(n // 200))


def test_a_giant_penguin_is_a_member_but_not_typical(fit, pytestconfig):
    table = pl.read_csv(pytestconfig.rootpath / "sample_data/penguins.csv", null_values="NA")
    rows = table.select(pl.col("^.*_(mm|g)$")).drop_nulls().to_numpy().astype(float)
    model = fit(rows, k=3).model
    rows[0, 3] = 100_000
    result = fit(rows, k=3)
    assert result.scores.labels[0] == NOISE
    scored = NewRows.of(model, result.dataset.table).assignments
    assert scored["uncertainty"][0] < 1e-6
    assert scored["typicality"][0] < 1e-12


@defaults_or_k
@pytest.mark.parametrize("codes", [[9999], [-1], [-99, 999], [-9999.9], [1e30]], ids=str)
def test_codes_are_missing_unless_kept(fit, codes, options):
    rows = (triangle(d=3)[0] + 20).round(2)
    rows[:30, 2] = np.resize(codes, 30)
    result = fit(rows, **options)
    assert sorted(result.model.codes["c2"]) == codes
    assert ari(CLASSES, result.scores.labels) > 0.97
    assert KEEP_CODES in [notice.remedy for notice in result.notices]
    assert not fit(rows, k=1, keep_codes=True).dataset.rows.has_missing


def test_a_repeated_zero_is_pointed_out(fit):
    rows = triangle(d=3)[0] + 20
    rows[:30, 2] = 0
    assert "“c2” is 0 in 5% of the rows" in said(fit(rows, k=3))


@defaults_or_k
@pytest.mark.parametrize("chances", [[0.5] * 3, [0.03] * 3, [0.05, 0.5, 0.95]], ids=str)
def test_a_binary_column_does_not_slice_the_clusters(fit, chances, options):
    result = fit(np.c_[X, random().random(600) < np.array(chances)[CLASSES]], **options)
    assert ari(CLASSES, result.scores.labels) > 0.9


def test_a_coarse_column_does_not_slice_the_clusters(fit):
    result = fit(np.c_[X, random().integers(0, 3, 600)])
    assert result.model.mixture.k == 3


def test_counts_are_clustered(fit):
    rows = random().poisson(np.array([[1, 20, 5], [15, 2, 6], [30, 30, 0.5]])[CLASSES])
    assert ari(CLASSES, fit(rows, k=3).scores.labels) > 0.97


def test_heavy_tails_take_no_extra_clusters(fit):
    rows = random().standard_t(3, (600, 2)) + 14 * np.array([[0, 0], [1, 0], [0, 1]])[CLASSES]
    model = fit(rows, noise="off").model
    assert (model.components.k, model.distribution) == (3, "t")
    assert ari(CLASSES, fit(rows, k=3).scores.labels) > 0.9


@pytest.mark.parametrize(("side", "options"), [(5, {}), (10, {"k": 100, "covariance": "full"})])
def test_many_evenly_spaced_clusters(fit, side, options):
    classes = np.arange(50 * side**2) % side**2
    rows = 8 * np.c_[classes % side, classes // side] + random().normal(size=(len(classes), 2))
    assert ari(classes, fit(rows, **options).scores.labels) > 0.99


def test_more_columns_than_rows(fit):
    rows = random().normal(size=(3, 110))[CLASSES[:60]] + random().normal(size=(60, 110))
    assert ari(CLASSES[:60], fit(rows).scores.labels) > 0.9


def test_one_column(fit):
    assert (
        ari(CLASSES, fit(7 * CLASSES[:, None] + random().normal(size=(600, 1))).scores.labels)
        > 0.97
    )


@defaults_or_k
@pytest.mark.parametrize("seed", range(3))
def test_units_and_the_order_of_columns_do_not_matter(fit, seed, options):
    rows = tilted(300, 4, seed=seed)[0].round(2)
    scales = np.array([1e-6, -3, 1e7, 0.1])
    before = fit(rows, **options)
    after = fit((rows * scales + [0, 1e5, -4, 273.15])[:, [2, 0, 3, 1]], **options)
    assert np.array_equal(before.scores.labels, after.scores.labels)
    assert np.array_equal(before.kmeans_labels, after.kmeans_labels)
    expected = before.criteria.log_likelihood - 300 * np.log(np.abs(scales)).sum()
    assert after.criteria.log_likelihood == pytest.approx(expected, abs=1e-3)


def test_constant_and_redundant_columns_add_no_likelihood(fit):
    result = fit(np.c_[X, np.full(600, 2.5), X[:, 0] / 2.54], k=3, columns=["c0", "c1", "c2", "c3"])
    assert "constant: “c2”" in said(result)
    assert "determine it: “c3”" in said(result)
    assert result.criteria.log_likelihood == pytest.approx(fit(X, k=3).criteria.log_likelihood)


@defaults_or_k
def test_a_column_of_counts_weighs_like_repeated_rows(fit, options):
    counts = random().integers(0, 4, 600)
    options = {"k": 3, **options}
    weighted = fit(np.c_[X, counts], weights="c2", weight_type="counts", **options)
    repeated = fit(X.repeat(counts, axis=0), **options)
    assert weighted.criteria.bic == pytest.approx(repeated.criteria.bic, abs=1e-3)
    assert np.allclose(weighted.model.mixture.means, repeated.model.mixture.means, atol=1e-4)


def test_a_cluster_spent_on_heavy_tails_gets_a_notice_whose_cure_finds_the_groups(fit):
    classes = random().integers(3, size=6000)
    rng = np.random.default_rng(2)
    offsets = rng.normal(size=(6000, 2)) / np.abs(rng.normal(size=(6000, 1)))
    rows = 10 * np.eye(3, 2)[classes] + offsets
    first = fit(rows, k=3, distribution="gaussian", regularize="off")
    assert EQUAL_SIZES in [notice.remedy for notice in first.notices]
    settings = first.run.settings
    cured = finish(plan(first.dataset, replace(settings, **EQUAL_SIZES.changes(settings))))
    assert ari(classes, first.scores.labels) < 0.5 < 0.7 < ari(classes, cured.scores.labels)


def test_a_rival_that_the_data_cannot_rule_out_is_named(fit):
    """Two components can cover three equal clusters in three ways, and three in only one."""
    verdict = fit(X, k=2, covariance="full").verdict
    assert not verdict.settled
    assert verdict.remedy.option.startswith("--solution")
    assert fit(X, k=3, covariance="full").verdict.settled


def test_few_rows_of_many_columns_do_not_buy_clusters_with_axes_of_no_spread(fit):
    classes = np.arange(120) % 3
    rows = random().normal(size=(120, 30)) + 4 * np.eye(3, 30)[classes] * 2
    assert ari(classes, fit(rows).scores.labels) == 1
