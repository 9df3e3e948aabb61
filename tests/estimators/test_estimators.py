import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from scipy import special, stats

from gmmstudio import GaussianMixture, KMeans, select_model
from gmmstudio.engine.model.families import MULTIVARIATE
from gmmstudio.errors import InputError
from tests.clouds import ari, log_joint, tilted, triangle, with_gaps

X, CLASSES = triangle()


@pytest.fixture(scope="module")
def fitted():
    return GaussianMixture(3, random_state=0).fit(tilted()[0])


@pytest.mark.parametrize("family", [family.code for family in MULTIVARIATE])
def test_integer_weights_equal_repeated_rows(family):
    rows, labels = tilted(150)
    rows, counts = with_gaps(rows, 0.1), np.random.default_rng(0).integers(0, 4, 150)
    copies = rows.repeat(counts, axis=0)
    options = {"covariance_type": family, "tol": 0, "max_iter": 30}
    weighted = GaussianMixture(3, labels_init=labels, **options).fit(rows, sample_weight=counts)
    repeated = GaussianMixture(3, labels_init=labels.repeat(counts), **options).fit(copies)
    assert np.allclose(weighted.covariances_, repeated.covariances_, atol=1e-6)
    assert weighted.icl(rows, counts) == pytest.approx(repeated.icl(copies))


def test_a_row_of_no_weight_has_no_say():
    weights = np.r_[np.ones(len(X)), 0]
    for noise in (False, True):
        alone = GaussianMixture(3, noise=noise, random_state=0).fit(X)
        beside = GaussianMixture(3, noise=noise, random_state=0)
        beside.fit(np.r_[X, [[1e6, 0]]], sample_weight=weights)
        assert beside.log_likelihood_ == pytest.approx(alone.log_likelihood_, abs=1e-3)


def test_incomplete_rows_are_scored_on_the_cells_they_have(fitted):
    rows = with_gaps(tilted(seed=1)[0], 0.4)
    joint = log_joint(rows, fitted.weights_, fitted.means_, fitted.covariances_)
    assert np.allclose(fitted.score_samples(rows), special.logsumexp(joint, axis=1))
    assert np.allclose(fitted.predict_proba(rows), special.softmax(joint, axis=1))


def test_a_very_distant_row_is_scored_in_log_space(fitted):
    far = np.full((1, 3), 1e8)
    assert fitted.predict_proba(far).sum() == pytest.approx(1)
    assert -np.inf < fitted.score(far) < -1e14
    assert fitted.typicality(far) == 0


def test_samples_follow_the_mixture(fitted):
    points, labels = fitted.sample(60_000)
    assert np.allclose(np.bincount(labels) / len(labels), fitted.weights_, atol=0.01)
    for k in range(3):
        assert np.allclose(points[labels == k].mean(axis=0), fitted.means_[k], atol=0.05)
        assert np.allclose(np.cov(points[labels == k].T), fitted.covariances_[k], atol=0.08)
    assert np.array_equal(fitted.sample(5)[0], fitted.sample(5)[0])


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_typicality_is_uniform_over_a_clusters_own_rows(gaps):
    model = GaussianMixture(random_state=0).fit(tilted()[0])
    typicality = model.typicality(with_gaps(model.sample(5000)[0], gaps, seed=1))
    assert stats.kstest(typicality, "uniform").pvalue > 0.01


def test_steps_end_at_the_fit(fitted):
    model = GaussianMixture(3, random_state=0)
    *_, last = model.steps(tilted()[0])
    assert last.log_likelihood == model.log_likelihood_ == fitted.log_likelihood_
    assert len(list(GaussianMixture(3, means_init=X[:3], tol=0, max_iter=7).steps(X))) == 7


def test_a_fitted_estimator_can_be_pickled(fitted):
    rows = tilted()[0]
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).predict(rows), fitted.predict(rows))


@pytest.mark.parametrize(
    "strays", [[[1e4, 1e4]], np.random.default_rng(0).uniform(-9, 16, (40, 2))]
)
def test_automatic_noise_takes_the_strays(strays):
    rows = np.r_[X, strays]
    model = GaussianMixture(3, noise="auto", random_state=0).fit(rows)
    chosen = select_model(rows, noise="auto", random_state=0).best
    for each in (model, chosen):
        assert each.noise_weight_ > 0
        assert ari(CLASSES, each.predict(X)) > 0.97


def test_kmeans_refills_an_empty_cluster():
    assert ari(CLASSES, KMeans(3, init=[[0, 0], [5, 3], [900, 900]]).fit_predict(X)) > 0.98


def test_kmeans_measures_rows_on_the_cells_they_have():
    rows = with_gaps(triangle(d=3)[0], 0.1)
    model = KMeans(3, random_state=0).fit(rows)
    distances = np.nansum(np.square(rows[:, None] - model.cluster_centers_), axis=2)
    assert np.array_equal(model.labels_, distances.argmin(axis=1))
    assert model.inertia_ == pytest.approx(distances.min(axis=1).sum())


@pytest.mark.parametrize("criterion", ["bic", "icl", "aic"])
def test_the_choice_is_the_best_of_its_table(criterion):
    chosen = select_model(X, range(1, 5), criterion=criterion, random_state=0)
    assert len(chosen.table) == 4 * 14
    best = min(entry[criterion] for entry in chosen.table if not entry["reason"])
    assert getattr(chosen.best, criterion)(X) == pytest.approx(best, abs=1e-3)


def test_one_cluster_can_be_chosen():
    assert select_model(X[CLASSES == 0], random_state=0).best.n_components == 1


def test_one_column_has_two_families():
    table = select_model(X[:, 0], random_state=0).table
    assert {entry["covariance"] for entry in table} == {"E", "V"}


def test_a_cell_that_cannot_be_fitted_says_why():
    unfitted = [entry for entry in select_model(X[:8], random_state=0).table if not entry["bic"]]
    reasons = {entry["reason"] for entry in unfitted}
    assert reasons == {"too few rows for its parameters", "only 8 distinct rows"}


@pytest.mark.parametrize(
    ("model", "rows", "words"),
    [
        (GaussianMixture(3, max_iter=1, means_init=X[:3]), X, "max_iter"),
        (GaussianMixture(3, random_state=0), np.c_[X, np.ones(600)], "variance floor"),
        (GaussianMixture(3, random_state=0), np.r_[X, [[np.inf, 0]]], "infinite"),
    ],
)
def test_warnings(model, rows, words):
    with pytest.warns(UserWarning, match=words):
        model.fit(rows)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: GaussianMixture(0).fit(X), "n_components"),
        (lambda: GaussianMixture(201).fit(X), "limit of 200"),
        (lambda: GaussianMixture(4).fit(np.tile(X[:3], (9, 1))), "4.*3 distinct"),
        (lambda: GaussianMixture(2, "round").fit(X), "not a covariance family"),
        (lambda: GaussianMixture(2, tol=-1).fit(X), "tol"),
        (lambda: GaussianMixture(2, means_init=X[:3]).fit(X), "means_init"),
        (lambda: GaussianMixture(2, weights_init=[0.5, 0.6]).fit(X), "add up to 1"),
        (lambda: GaussianMixture(2, labels_init=CLASSES).fit(X), "labels_init"),
        (lambda: GaussianMixture(1, precisions_init=[-np.eye(2)]).fit(X), "positive definite"),
        (lambda: GaussianMixture(reg_covar=0).fit(np.c_[X, np.zeros(600)]), "singular"),
        (lambda: GaussianMixture().fit([["a", "b"], ["c", "d"]]), "numbers"),
        (lambda: GaussianMixture().fit(np.empty((0, 2))), "rows and columns"),
        (lambda: GaussianMixture().fit(np.c_[X, np.full(600, np.nan)]), "no values"),
        (lambda: GaussianMixture().fit(X, sample_weight=-np.ones(600)), "negative"),
        (lambda: GaussianMixture().predict(X), "not fitted"),
        (lambda: KMeans(2).fit(X).predict(X[:, :1]), "fitted to 2"),
        (lambda: KMeans(2, init="best").fit(X), "init"),
        (lambda: select_model(X, criterion="hqc"), "criterion"),
    ],
)
def test_bad_input_is_named(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()


def test_the_library_imports_neither_qt_nor_scikit_learn():
    script = "import sys; from gmmstudio import *; KMeans(1).fit([1, 2]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numba" in modules
    assert not {"PySide6", "sklearn"} & set(modules)


@pytest.mark.parametrize("estimator", [GaussianMixture, KMeans])
def test_a_frames_columns_are_matched_by_name(estimator):
    frame = pl.DataFrame(triangle()[0], ["a", "b"])
    model = estimator(3, random_state=0).fit(frame)
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert np.array_equal(model.predict(frame.select("b", "a")), model.predict(frame.to_numpy()))
    with pytest.raises(ValueError, match="“c”"):
        model.predict(frame.rename({"b": "c"}))
    assert not hasattr(model.fit(frame.to_numpy()), "feature_names_in_")
