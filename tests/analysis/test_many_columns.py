"""The default fit of tables with 20 columns or more."""

import tracemalloc

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_info, threadpool_limits

from gmmstudio import BayesianGaussianMixture, GaussianMixture, analyse
from gmmstudio.engine.blas import one_blas_thread
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.factor_analysis import leading_factors
from gmmstudio.files.saved.models import read_model, write_model
from tests.clouds import under_factors


@pytest.fixture(scope="module")
def hidden():
    points, labels = under_factors(np.random.default_rng(0), 500, 40, k=3, factors=4, strength=3)
    return points, labels, analyse(points)


def test_groups_under_stronger_factors_are_found(hidden):
    points, labels, result = hidden
    assert adjusted_rand_score(labels, result.scores.labels) > 0.98
    assert adjusted_rand_score(labels, result.kmeans_labels) < 0.1
    assert result.model.family.code == "EEF4"
    # The results are in the file's columns.
    largest = points[labels == np.bincount(labels).argmax()]
    assert result.model.mixture.means[0] == pytest.approx(largest.mean(axis=0), abs=0.5, rel=0.1)


def test_the_order_of_rows_and_columns_and_their_units_do_not_matter(hidden):
    points, _, result = hidden
    rng = np.random.default_rng(1)
    rows, columns = rng.permutation(500), rng.permutation(40)
    other = analyse(points[rows][:, columns] * rng.uniform(0.01, 100, 40))
    assert adjusted_rand_score(result.scores.labels[rows], other.scores.labels) == 1


def test_the_chosen_model_can_be_spelt_out(hidden):
    points, _, result = hidden
    again = analyse(points, k=3, covariance="EEF4", regularize="on")
    assert again.criteria.bic == pytest.approx(result.criteria.bic, abs=0.01)


def test_a_saved_model_keeps_its_factors(hidden, tmp_path):
    *_, result = hidden
    write_model(tmp_path / "model.json", result.model)
    model, rows = read_model(tmp_path / "model.json"), result.dataset.rows
    assert model.components.n_factors == 4
    assert model.mixture.covariances == pytest.approx(result.model.mixture.covariances)
    before, after = (each.assign(rows, result.dataset.usable) for each in (result.model, model))
    assert after["log_density"].equals(before["log_density"])


@pytest.mark.parametrize(("n", "d", "factors"), [(300, 30, 3), (60, 300, 0), (150, 120, 5)])
def test_one_population_is_left_whole(n, d, factors):
    points, _ = under_factors(np.random.default_rng(d), n, d, k=1, factors=factors)
    assert analyse(points).model.mixture.k == 1


def test_groups_are_found_with_missing_cells_and_outliers():
    rng = np.random.default_rng(2)
    points, labels = under_factors(rng, 400, 30, k=3, factors=3)
    points[:3] *= 30
    points[rng.random(points.shape) < 0.05] = np.nan
    assert adjusted_rand_score(labels, analyse(points).scores.labels) > 0.95


def test_many_small_groups_are_kept_though_bic_would_merge_them():
    points, labels = under_factors(np.random.default_rng(3), 200, 400, k=8, factors=0, apart=14)
    assert adjusted_rand_score(labels, analyse(points).scores.labels) > 0.98


def test_full_covariances_are_chosen_where_the_rows_can_estimate_them():
    rng = np.random.default_rng(6)
    tilts = np.eye(30) + rng.normal(size=(4, 30, 30)) / 6
    points = np.vstack(
        [rng.normal(size=(3500, 30)) @ tilt + 3 * rng.normal(size=30) for tilt in tilts]
    )
    model = analyse(points).model
    assert (model.components.k, model.family.code) == (4, "VVV")


def test_groups_in_one_of_many_columns_are_found():
    rng = np.random.default_rng(4)
    points, labels = rng.normal(size=(300, 30)), rng.integers(2, size=300)
    points[:, 7] += 8 * labels
    assert adjusted_rand_score(labels, analyse(points).scores.labels) > 0.98


@pytest.mark.parametrize("factors", [0, 2, 9])
def test_the_factors_are_counted_despite_unequal_noise(factors):
    rng = np.random.default_rng(factors)
    noise = rng.normal(size=(600, 60)) * rng.uniform(0.3, 3, 60)
    points = noise + rng.normal(size=(600, factors)) @ rng.normal(size=(factors, 60))
    assert leading_factors(Rows(points)).n_clear == factors


@pytest.mark.parametrize(
    "fit",
    [
        lambda points: analyse(points).precomputed(),
        GaussianMixture(3, covariance_type="diag", random_state=0).fit,
        BayesianGaussianMixture(n_components=3, covariance_type="diag", random_state=0).fit,
    ],
)
def test_upright_families_make_no_matrix(fit):
    d = 1000
    points, _ = under_factors(np.random.default_rng(5), 40, d, k=2, factors=0, apart=40)
    fit(points[:, :25])  # so that nothing is loaded or compiled below
    tracemalloc.start()
    try:
        fit(points)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2 * 8 * d * d  # the bytes of two matrices; each fit has as many components


def test_blas_has_one_thread_until_the_last_fit_ends(monkeypatch):
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_blas_thread(50), one_blas_thread(50)
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() <= {1}
        second.__exit__(None, None, None)
        assert threads() == before
