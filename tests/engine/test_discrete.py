"""Categorical columns and known classes, against EM written out in NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from gmmstudio import analyse
from gmmstudio.analysis.prepare.categories import with_indicators
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.bound import Bound
from gmmstudio.engine.em.loop import converge, em_steps
from gmmstudio.engine.fit import fit
from gmmstudio.engine.model.component import sample_from
from gmmstudio.engine.model.families import MULTIVARIATE
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.options.fit_options import Noise, Seeding, Spec, Stopping
from gmmstudio.resources import SAMPLE_DATA

LEVELS = {"a": ("0", "1"), "b": ("0", "1", "2"), "c": ("0", "1", "2", "3")}
SIZES = (2, 3, 4)


def mixed_rows(seed, d, missing=0.0, labelled=0.0, n=150):
    random = np.random.default_rng(seed)
    groups = random.integers(2, size=n)
    levels = [
        np.where(random.random(n) < 0.6, groups, random.integers(size, size=n)) for size in SIZES
    ]
    values = np.column_stack([random.normal(size=(n, d)) + 2 * groups[:, None], *levels])
    values[random.random(values.shape) < missing] = np.nan
    known = np.where(random.random(n) < labelled, groups, -1)
    known[:2] = [0, 1]
    weights = random.uniform(0.5, 2, n)
    return Rows(with_indicators(values, LEVELS), weights, SIZES, known if labelled else None)


def log_joints(mixture, rows):
    d = rows.n_measured
    logs = (
        np.log(mixture.weights) + np.nan_to_num(rows.values[:, d:]) @ np.log(mixture.means[:, d:]).T
    )
    for i, row in enumerate(rows.values[:, :d]):
        seen = np.flatnonzero(~np.isnan(row))
        for k in range(mixture.k if len(seen) else 0):
            covariance = mixture.covariances[k][np.ix_(seen, seen)]
            logs[i, k] += multivariate_normal.logpdf(row[seen], mixture.means[k, seen], covariance)
    if rows.known is not None:
        logs[(rows.known[:, None] >= 0) & (rows.known[:, None] != mixture.classes)] = -np.inf
    return logs


def one_run(rows, covariance="full", **more):
    more = {"noise": Noise.OFF, **more}
    return fit(rows, Spec(k=(2, 2), covariance=covariance, start=Seeding.KMEANS, **more))


@pytest.mark.parametrize("d", [0, 1, 3])
@pytest.mark.parametrize(("missing", "labelled"), [(0, 0), (0.15, 0), (0.15, 0.2)])
def test_a_step_of_em_is_the_textbooks(d, missing, labelled):
    rows = mixed_rows(d, d, missing, labelled)
    run = one_run(rows)
    before, after, *_ = em_steps(run.problem, run.start, Stopping(tolerance=0, max_iterations=1))
    logs = log_joints(before.mixture, rows)
    densities = logsumexp(logs, axis=1, keepdims=True)
    assert before.log_likelihood == pytest.approx(rows.weights @ densities[:, 0], abs=1e-8)
    shares = np.exp(logs - densities)
    scores = score_rows(before.mixture, rows, probabilities=True)
    np.testing.assert_allclose(scores.probabilities, shares, atol=1e-10)
    weighted = shares.T * rows.weights
    np.testing.assert_allclose(after.mixture.weights, weighted.sum(axis=1) / rows.total_weight)
    counts = np.split(weighted @ np.nan_to_num(rows.values[:, d:]), np.cumsum(SIZES)[:-1], axis=1)
    for found, count in zip(after.mixture.probabilities, counts, strict=True):
        np.testing.assert_allclose(found, count / count.sum(axis=1, keepdims=True), atol=1e-9)
    bound = Bound.at(before.mixture, rows)
    assert before.log_likelihood < bound(after.mixture) <= after.log_likelihood


@given(st.integers(0, 999), st.sampled_from(MULTIVARIATE), st.booleans(), st.booleans())
def test_the_likelihood_never_falls_with_categories(seed, family, heavy, noise):
    rows = mixed_rows(seed, 2, missing=0.1, labelled=0.1 * (seed % 2), n=90)
    run = one_run(rows, family.code, noise=Noise.ON if noise else Noise.OFF)
    problem = run.problem.with_dof(5 if heavy else np.inf)
    steps = list(em_steps(problem, run.start, Stopping(tolerance=0, max_iterations=8)))
    assert np.diff([step.log_likelihood for step in steps[1:]]).min() > -1e-7
    end = converge(problem, steps[-1].mixture, Stopping())
    end.mixture.check()
    assert end.log_likelihood >= steps[-1].log_likelihood - 1e-7


def test_samples_have_the_mixtures_probabilities():
    *_, end = one_run(mixed_rows(0, 1)).steps()
    points, labels = sample_from(end.mixture, 40_000, np.random.default_rng(0))
    for k in range(2):
        np.testing.assert_allclose(
            points[labels == k].mean(axis=0), end.mixture.means[k], atol=0.03
        )


def test_one_class_is_the_independence_model():
    answers = np.random.default_rng(0).random((200, 4)) < [0.2, 0.5, 0.7, 0.9]
    result, p = analyse(answers), answers.mean(axis=0)
    assert (result.model.mixture.k, result.criteria.n_parameters) == (1, 4)
    expected = 200 * np.sum(p * np.log(p) + (1 - p) * np.log(1 - p))
    assert result.criteria.log_likelihood == pytest.approx(expected)


def test_a_tenth_of_the_iris_labels_fit_at_least_as_well_as_in_mclust():
    known = [f"{name}={first}" for name, first in (("a", "1,11,21,31,41"), ("b", "51,61,71,81,91"))]
    known.append("c=101,111,121,131,141")
    result = analyse(SAMPLE_DATA / "iris.csv", k=3, covariance="full", known_rows=known)
    assert result.criteria.log_likelihood >= -190.921263
    names = result.assignments()["cluster_name"].to_numpy()
    assert np.sum(names != np.repeat(["a", "b", "c"], 50)) <= 13
    assert np.all(result.scores.confidence[::10] == 1)


def test_a_few_labels_among_many_rows_split_what_the_data_alone_would_join():
    random = np.random.default_rng(0)
    x = np.append(random.normal(0, 1, 15_000), random.normal(1.8, 1, 15_000))
    assert analyse(x).model.mixture.k == 1
    result = analyse(x, known_rows=["low=1-20", "high=15001-15020"])
    means = dict(zip(result.model.names, result.model.mixture.means[:, 0], strict=True))
    assert means == pytest.approx({"low": 0, "high": 1.8}, abs=0.15)


def test_a_group_that_nobody_labelled_is_still_found():
    result = analyse(SAMPLE_DATA / "faithful.csv", known_rows="short=2,4,6")
    assert result.model.names == ("Cluster 1", "short")
