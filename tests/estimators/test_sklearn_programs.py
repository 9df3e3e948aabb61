"""What a program written for scikit-learn does with an estimator, beyond comparing numbers."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import cluster, exceptions, mixture
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks, get_tags

from gmmstudio import BayesianGaussianMixture, GaussianMixture, KMeans
from gmmstudio.engine.em.variational_starts import STARTS
from gmmstudio.errors import InputError
from tests.clouds import ari, triangle, with_gaps

X, CLASSES = triangle()
FOLDS = KFold(2, shuffle=True, random_state=0)
ORACLES = {
    GaussianMixture: mixture.GaussianMixture(n_components=3, random_state=0),
    BayesianGaussianMixture: mixture.BayesianGaussianMixture(n_components=3, random_state=0),
    KMeans: cluster.KMeans(n_clusters=3, random_state=0),
}
each_estimator = pytest.mark.parametrize("estimator", ORACLES)


@each_estimator
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_only_check_that_fails_is_that_a_1d_x_be_refused(estimator):
    results = estimator_checks.check_estimator(estimator(), on_fail=None, on_skip=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == ["check_fit1d"]


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_clustering,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
        estimator_checks.check_global_output_transform_pandas,
    ],
)
def test_kmeans_passes_the_checks_that_check_estimator_leaves_out(check):
    check("KMeans", KMeans(3))  # raises AssertionError


@each_estimator
def test_it_takes_scikit_learns_parameters_and_has_its_attributes(estimator):
    theirs = clone(ORACLES[estimator]).set_params(random_state=np.random.RandomState(0))
    ours = estimator(**theirs.get_params())
    assert ari(ours.fit_predict(X), theirs.fit_predict(X)) > 0.98
    for name in (name for name in vars(theirs) if name.endswith("_")):
        assert np.ndim(getattr(ours, name)) == np.ndim(getattr(theirs, name)), name
    assert get_tags(ours).estimator_type == get_tags(theirs).estimator_type
    assert repr(estimator(3, random_state=0)) == repr(ORACLES[estimator])


def test_a_grid_search_by_bic_finds_the_clusters():
    grid = {"n_components": [2, 3, 4], "covariance_type": ["diag", "full"]}
    search = GridSearchCV(
        GaussianMixture(random_state=0), grid, scoring=lambda model, X: -model.bic(X), cv=FOLDS
    )
    assert search.fit(X).best_params_["n_components"] == 3
    assert ari(CLASSES, search.predict(X)) > 0.98


@each_estimator
def test_cross_validation_of_a_pipeline_gives_scikit_learns_scores(estimator):
    ours, theirs = (
        cross_val_score(make_pipeline(StandardScaler(), model), X, cv=FOLDS)
        for model in (estimator(3, random_state=0), ORACLES[estimator])
    )
    assert_allclose(ours, theirs, rtol=0.01)


def test_a_weighted_score_is_that_of_repeated_rows():
    model, counts = GaussianMixture(2, random_state=0).fit(X), np.arange(len(X)) % 3
    assert model.score(X, sample_weight=counts) == pytest.approx(model.score(X.repeat(counts, 0)))


def test_a_cloned_pipeline_keeps_its_frames():
    chain = make_pipeline(StandardScaler(), KMeans(2)).set_output(transform="pandas")
    assert clone(chain).fit_transform(X).columns.tolist() == ["kmeans0", "kmeans1"]


@each_estimator
@pytest.mark.parametrize("dtype", ["Float64", "Int64", object])
def test_pandas_na_is_a_missing_cell(estimator, dtype):
    values = with_gaps((10 * X).round(), 0.1)
    frame = pd.DataFrame(values).astype("Int64").astype(dtype)
    assert frame.to_numpy()[np.isnan(values)][0] is pd.NA
    model, expected = (estimator(3, random_state=0).fit(each) for each in (frame, values))
    assert model.score(frame.to_numpy()) == pytest.approx(expected.score(values))


def test_kmeans_distances_are_over_the_cells_that_a_row_has():
    model = KMeans(3, random_state=0)
    distances = model.fit_transform(with_gaps(X, 0.1))
    assert_array_equal(distances.argmin(axis=1), model.labels_)
    assert np.square(distances.min(axis=1)).sum() == pytest.approx(model.inertia_)


def test_kmeans_takes_a_function_for_its_starts(capsys):
    def start(X, n_clusters, random_state):
        return cluster.kmeans_plusplus(X, n_clusters, random_state=random_state)[0]

    model = KMeans(3, init=start, n_init=4, random_state=0, verbose=1).fit(X[100:])
    assert ari(CLASSES, model.predict(X)) > 0.98
    assert np.diff(np.bincount(model.labels_)).max() <= 0
    assert capsys.readouterr().out.count("inertia") == 4


@pytest.mark.parametrize("init_params", STARTS)
@pytest.mark.parametrize("family", ["full", "VEV"])
def test_each_named_start_leads_to_the_clusters(init_params, family):
    model = GaussianMixture(3, family, init_params=init_params, n_init=4, random_state=0)
    assert ari(CLASSES, model.fit(with_gaps(X, 0.02)).predict(X)) > 0.98


def test_the_lower_bound_of_a_search_is_its_score(capsys):
    model = GaussianMixture(3, random_state=0, verbose=2).fit(X)
    assert model.lower_bounds_[-1] == model.lower_bound_ == pytest.approx(model.score(X))
    assert capsys.readouterr().out.endswith(f"{model.lower_bound_:.5f}: converged\n")


def test_a_warm_start_keeps_the_noise_and_the_columns():
    frame = pd.DataFrame(np.r_[X, [[1e3, 1e3]]], columns=["a", "b"])
    model = GaussianMixture(3, noise="auto", warm_start=True, random_state=0).fit(frame)
    means = model.means_
    assert model.fit(frame[["b", "a"]]).noise_weight_ > 0
    assert_allclose(model.means_, means, atol=1e-3)
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert model.set_params(noise=False).fit(X).noise_weight_ == 0
    with pytest.raises(InputError, match="warm_start needs"):
        model.set_params(covariance_type="tied").fit(X)


def test_components_can_be_reordered_by_assignment():
    model, twin = (GaussianMixture(3, random_state=0).fit(X) for _ in range(2))
    order = [1, 2, 0]
    for name in ("weights_", "means_", "covariances_", "precisions_"):
        setattr(model, name, getattr(model, name)[order])
    assert_allclose(model.predict_proba(X), twin.predict_proba(X)[:, order])
    assert_allclose(model.precisions_, twin.precisions_[order])


def test_numpys_global_seed_makes_a_program_repeatable():
    def draw(seed):
        np.random.seed(seed)  # noqa: NPY002
        return GaussianMixture().fit(X).sample(3)[0].tolist()

    assert draw(0) == draw(0) != draw(1)


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (GaussianMixture(3, init_params="random_from_data", max_iter=1, random_state=0), X),
        (BayesianGaussianMixture(3, max_iter=1), X),
        (KMeans(4), np.tile(X[:3], (2, 1))),
    ],
)
def test_a_convergence_warning_is_scikit_learns_and_names_the_callers_line(model, rows):
    with pytest.warns(exceptions.ConvergenceWarning) as caught:
        model.fit_predict(rows)
    assert caught[0].filename == __file__


def test_the_error_before_a_fit_is_scikit_learns_even_once_pickled():
    with pytest.raises(exceptions.NotFittedError) as caught:
        KMeans().transform(X)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, exceptions.NotFittedError)
    assert isinstance(copy, InputError)
    assert not hasattr(GaussianMixture(), "precisions_")


WITHOUT_SCIKIT_LEARN = """
import sys
from gmmstudio import GaussianMixture, KMeans
print(hasattr(GaussianMixture(), "covariances_"), KMeans(2).fit_transform([1, 1]).shape)
print("sklearn" in sys.modules)
"""


def test_errors_warnings_and_transforms_need_no_scikit_learn():
    command = [sys.executable, "-c", WITHOUT_SCIKIT_LEARN]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == "False (2, 2)\nFalse\n"
    assert "UserWarning: X has only 1 distinct row" in done.stderr


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: GaussianMixture(init_params="best").fit(X), "^init_params "),
        (lambda: GaussianMixture(warm_start="yes").fit(X), "^warm_start "),
        (lambda: GaussianMixture().fit(sparse.csr_array(X)), "toarray"),
        (lambda: GaussianMixture().fit([[{}, 1], [2, 3]]), "numbers"),
        (lambda: KMeans(algorithm="full").fit(X), "^algorithm "),
        (lambda: KMeans(init=lambda X, k, random_state: X[:2]).fit(X), "result of init"),
        (lambda: KMeans(4).fit(X[:3]), "only 3 distinct"),
        (lambda: KMeans().set_output(transform="arrow"), "^transform "),
    ],
)
def test_bad_input_is_named(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()
