"""The default answer is the groups that a person would see. Each case needs one of the rules."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_circles, make_moons

from gmmstudio import analyse
from gmmstudio.analysis.fit.model import Sizes
from gmmstudio.analysis.fit.run import as_setting, grouping_for
from gmmstudio.analysis.summaries.privacy import anonymised
from gmmstudio.analysis.summaries.profiles import profiles_of
from gmmstudio.engine.model.grouping import Grouping, Join, Tree
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.options.parsing import parse_clusters, show_clusters
from gmmstudio.resources import SAMPLE_DATA
from tests.clouds import ari, tilted, triangle

X, CLASSES = triangle()
CENTRES = np.array([[0, 0], [7, 0], [3.5, 6]])
FORMS = {
    "log-normal": lambda rng, at: np.exp(0.5 * (at + rng.normal(size=at.shape))),
    "heavy-tailed": lambda rng, at: 1.5 * at + rng.standard_t(3, at.shape),
    "flat": lambda rng, at: at + rng.uniform(-2, 2, at.shape),
    "gamma": lambda rng, at: 1.3 * at + rng.gamma(2, 0.8, at.shape),
    "ratings": lambda rng, at: np.clip(np.round(2 + (at + rng.normal(size=at.shape)) / 2), 1, 7),
    "counts": lambda rng, at: rng.poisson((2 + at / 2) ** 2),
    "beside junk": lambda rng, at: np.c_[at + rng.normal(size=at.shape), rng.random((len(at), 5))],
    "beside far zeros": lambda rng, at: np.c_[
        at + rng.normal(size=at.shape), rng.normal(50, 8, len(at)) * (rng.random(len(at)) > 0.3)
    ],
}


def columns_of(rows):
    return [f"c{j}" for j in range(rows.shape[1])]


@pytest.mark.parametrize("form", FORMS)
def test_three_groups_that_are_no_bells(fit, form):
    classes = np.arange(1200) % 3
    rows = FORMS[form](np.random.default_rng(3), CENTRES[classes])
    result = fit(rows, columns=columns_of(rows))
    assert result.verdict.headline.startswith("3 groups")
    assert ari(classes, result.scores.labels) > 0.9


@pytest.mark.parametrize("form", FORMS)
def test_one_population_has_no_groups(fit, form):
    rows = FORMS[form](np.random.default_rng(3), np.full((1200, 2), 3.0))
    assert fit(rows, columns=columns_of(rows)).verdict.headline.startswith("No groups here")


@pytest.mark.parametrize(
    "shapes",
    [
        make_moons(600, noise=0.06, random_state=0),
        make_circles(600, noise=0.04, random_state=0, factor=0.5),
    ],
    ids=["moons", "rings"],
)
def test_components_along_a_band_are_one_cluster(fit, shapes):
    result = fit(shapes[0])
    assert result.model.components.k > 4
    assert ari(shapes[1], result.scores.labels) > 0.98


def test_columns_with_heavy_tails_of_their_own_make_no_groups(fit):
    assert fit(np.random.default_rng(0).standard_t(3, (3000, 5))).model.mixture.k == 1


def test_groups_that_overlap_in_many_columns_stay_apart(fit):
    rng, classes = np.random.default_rng(0), np.arange(600) % 2
    assert (
        ari(classes, fit(rng.normal(size=(600, 10)) + 1.1 * classes[:, None]).scores.labels) > 0.75
    )


def test_a_pile_that_spans_every_group_goes_with_a_near_one(fit):
    rows, zeros = np.add(X, [0, 4]), np.arange(600) % 25 == 0
    rows[zeros, 1] = -2
    labels = fit(rows).scores.labels
    assert labels[~zeros & (CLASSES == 2)][0] not in labels[zeros]


def test_rows_that_are_zero_throughout_are_a_group(fit):
    rows = np.random.default_rng(0).normal(50 * CLASSES, 5) * (CLASSES > 0)
    assert ari(CLASSES, fit(rows[:, None]).scores.labels) == 1


@pytest.mark.parametrize(("name", "count"), [("penguins", 3), ("faithful", 2), ("wine", 3)])
def test_the_sample_data(name, count):
    result = analyse(SAMPLE_DATA / f"{name}.csv")
    assert result.verdict.headline.startswith(f"{count} groups")
    assert len(result.model.kmeans_centres) == count
    assert not result.agreements or result.agreements[0].ari > 0.9


@pytest.mark.parametrize("n", [300, 12_000])
def test_neither_the_order_of_rows_nor_the_seed_matters(fit, n):
    rows, order = tilted(n, 3, 4, seed=5)[0], np.random.default_rng(0).permutation(n)
    first, second = fit(rows), fit(rows[order], seed=7)
    assert np.array_equal(first.scores.labels[order], second.scores.labels)
    assert first.verdict.headline == second.verdict.headline


def test_long_parallel_groups_are_found(test_data):
    result = analyse(test_data / "reported/parallel-stripes.csv")
    assert (result.model.components.k, result.model.family.code) == (4, "EEE")
    assert result.criteria.bic == pytest.approx(7904.9, abs=0.05)


def test_values_clipped_at_both_limits_are_named_and_make_no_cluster(test_data):
    result = analyse(test_data / "reported/edge-pileup.csv")
    assert result.model.mixture.k == 2
    assert result.notices[0].remedy.option == "--missing marker=0,4095"


def test_a_narrow_group_in_a_wide_one_has_two_cut_offs(test_data):
    result = analyse(test_data / "reported/cut-point.csv")
    (w1, w2), (m1, m2) = result.model.mixture.weights, result.model.mixture.means[:, 0]
    v1, v2 = result.model.mixture.variances[:, 0]
    constant = m1**2 / v1 - m2**2 / v2 + np.log(v1 / v2) - 2 * np.log(w1 / w2)
    roots = np.sort(np.roots([1 / v1 - 1 / v2, 2 * (m2 / v2 - m1 / v1), constant]))
    assert [cut.value for cut in result.cut_offs] == pytest.approx(roots)
    traits = [each.traits for each in profiles_of(result).outline]
    assert traits == ["8.29 to 11.4", "below 8.29 or above 11.4"]


def test_clusters_that_cut_up_one_bell_are_not_steady(fit):
    cut_up = fit(np.random.default_rng(0).normal(size=(300, 2)), k=4, covariance="EII")
    assert cut_up.steadiness.min() < 0.75
    assert "does not settle" in cut_up.verdict.headline
    assert fit(X).steadiness.min() > 0.97


def test_the_verdict_offers_the_groups_where_k_was_given(fit):
    verdict = fit(X, k=6, covariance="tied").verdict
    assert verdict.headline.startswith("6 clusters")
    assert verdict.remedy.option == "--clusters 3"


def test_transformed_clusters_are_described_in_the_files_units(fit):
    rows = np.exp(X / 2)
    result = fit(rows)
    assert result.model.transforms == {"c0": "log", "c1": "log"}
    shares = pl.DataFrame(result.assignments()).select(pl.col("^p_.*$")).to_numpy().T
    for share, mean, covariance in zip(
        shares, result.model.mixture.means, result.model.mixture.covariances, strict=True
    ):
        assert mean == pytest.approx(np.average(rows, 0, share))
        assert covariance == pytest.approx(np.cov(rows.T, aweights=share, ddof=0))


def test_the_likelihood_of_a_transformed_fit_has_its_jacobian(fit):
    options = {"k": 3, "covariance": "full"}
    logged, plain = fit(np.exp(X), transform="log", **options), fit(X, **options)
    expected = plain.criteria.log_likelihood - X.sum()
    assert logged.criteria.log_likelihood == pytest.approx(expected)
    assert logged.assignments()["log_density"].sum() == pytest.approx(expected)


def test_a_transformed_cluster_of_few_rows_is_blurred_in_both_descriptions(fit):
    model = fit(np.exp(X / 2)).model
    hidden = anonymised(replace(model, sizes=Sizes((300, 299, 1), (300, 299, 1), (200, 200, 200))))
    for before, after in ((model.mixture, hidden.mixture), (model.components, hidden.components)):
        np.testing.assert_allclose(after.means[:2], before.means[:2])
        assert not np.allclose(after.means[2], before.means[2], rtol=0.05)


@st.composite
def trees(draw):
    k = draw(st.integers(2, 7))
    order = draw(st.permutations(range(k)))
    joins = [Join(order[draw(st.integers(0, i - 1))], order[i], 1.0) for i in range(1, k)]
    weights = np.array(draw(st.permutations(range(1, k + 1))), float)
    mixture = Mixture(weights / weights.sum(), np.zeros((k, 1)), np.ones((k, 1, 1)))
    keys = draw(st.lists(st.integers(0, 3), min_size=k, max_size=k))
    return Tree(tuple(draw(st.permutations(joins))), 1), mixture, Grouping.of(keys)


@given(trees())
def test_any_grouping_can_be_written_as_an_option_and_split(drawn):
    tree, mixture, grouping = drawn
    written = show_clusters(as_setting(grouping, tree, mixture))
    assert grouping_for(parse_clusters(written), tree, mixture) == grouping
    for cluster, members in enumerate(grouping.members):
        split = tree.split(grouping, cluster)
        assert split.n_clusters == grouping.n_clusters + (len(members) > 1)
        assert split.joined(split.clusters[k] for k in members) == grouping
