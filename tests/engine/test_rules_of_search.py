"""One small case for each rule of the search, of model selection and of the diagnosis.

Each goes wrong without its rule. The rules of the search overlap, so that most data does not need
any one of them: the seeds here were picked to give data that does.
"""

from dataclasses import replace

import numpy as np
import pytest

from gmmstudio.analysis.fit.result import finish
from gmmstudio.analysis.fit.run import plan
from gmmstudio.analysis.prepare.dataset import prepare
from gmmstudio.data.table import Table
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.fit import fit
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.search.local_optima import distinct
from gmmstudio.options.fit_options import Distribution, Noise, Regularise, Spec, settings_from
from tests.clouds import ari, tilted, triangle


def parallel(seed):
    """Four long, thin clusters side by side, at an angle to every column."""
    random, classes = np.random.default_rng(seed), np.arange(300) % 4
    X = random.normal(size=(300, 3)) * [1, 40, 40] + np.outer(classes, [6, 0, 0])
    return X @ np.linalg.qr(random.normal(size=(3, 3)))[0], classes


def with_binary_columns(seed):
    X, classes = tilted(300, 2, 3, seed)
    return np.c_[X, np.random.default_rng(seed).random((300, 4)) < 0.5], classes


def grid(n, k, seed, outliers=0, reach=0):
    """Round clusters, 7 standard deviations apart. The first rows are scattered, in class -1."""
    random, classes, side = np.random.default_rng(seed), np.arange(n) % k, int(np.ceil(k**0.5))
    X = 7 * np.c_[classes % side, classes // side] + random.normal(size=(n, 2))
    X[:outliers], classes[:outliers] = random.uniform(-reach, reach, (outliers, 2)), -1
    return X, classes


def with_outliers(seed, outliers, reach):
    X, classes = tilted(300, 2, 4, seed)
    X[:outliers] = np.random.default_rng(seed).uniform(-reach, reach, (outliers, 2))
    classes[:outliers] = -1
    return X, classes


def uneven(n, d, k, seed):
    """Round clusters of unequal sizes and spreads."""
    random = np.random.default_rng(seed)
    classes = random.choice(k, n, p=random.dirichlet(np.full(k, 2)))
    X = random.normal(size=(n, d)) * random.uniform(0.3, 2, k)[classes, None]
    return X + 6 * random.normal(size=(k, d))[classes], classes


def heavy_tailed(seed):
    random, classes = np.random.default_rng(seed), np.arange(400) % 4
    return random.standard_t(3, (400, 2)) + 5 * random.normal(size=(4, 2))[classes], classes


def skewed(seed):
    random, classes = np.random.default_rng(seed), np.arange(300) % 3
    return random.lognormal(0, 0.8, (300, 2)) + 8 * random.normal(size=(3, 2))[classes], classes


def searched(X, k, noise=Noise.OFF):
    return fit(Rows(X), Spec(k=(k, k), covariance="VVV", noise=noise))


def selected(X, families=("VII", "EEE", "VVV"), k=None):
    plain = {"distribution": Distribution.GAUSSIAN, "regularize": Regularise.OFF}
    return fit(Rows(X), Spec(k=k, families=families, noise=Noise.OFF, **plain))


def ari_of(found, classes):
    return ari(classes, score_rows(found.solution.end.mixture, found.problem.rows).labels)


def best_bic(found):
    return min(one.criteria.bic for one in found.candidates if not one.reason)


def notices(X, **options):
    table = Table.of_numbers("t", {f"c{j}": x.astype(float) for j, x in enumerate(X.T)}, {})
    settings = settings_from(**options)
    result = finish(plan(prepare(table, settings.data), settings))
    return " ".join(notice.text for notice in result.notices)


# Starts


def test_starting_in_a_simpler_family_finds_parallel_clusters():
    X, classes = parallel(seed=9)
    assert ari_of(searched(X, 4), classes) > 0.95


def test_whitening_keeps_kmeans_from_cutting_across_parallel_clusters():
    X, classes = parallel(seed=6)
    assert ari_of(searched(X, 4), classes) > 0.95


def test_starts_that_ignore_binary_columns_avoid_collapsing_onto_them():
    X, classes = with_binary_columns(seed=9)
    assert ari_of(searched(X, 3), classes) > 0.8


def test_starts_that_leave_out_far_outliers_reach_a_higher_optimum():
    X, _ = with_outliers(seed=1, outliers=6, reach=1000)
    assert searched(X, 4, Noise.ON).solution.end.log_likelihood > -1137  # -1140 without


def test_starts_that_leave_out_sparse_rows_find_clusters_in_a_thick_background():
    X, classes = grid(600, 6, seed=29, outliers=200, reach=80)
    assert ari_of(searched(X, 6, Noise.ON), classes) > 0.95


def test_plain_seeds_reach_an_optimum_that_kmeans_leads_away_from():
    X, classes = uneven(400, 2, 6, seed=9)
    assert ari_of(searched(X, 6), classes) > 0.85


def test_plain_seeds_are_not_used_on_few_rows_where_they_find_spurious_optima():
    X, classes = tilted(60, 6, 3, seed=2)
    assert ari_of(searched(X, 3), classes) == 1


def test_with_many_clusters_every_start_gets_swap_moves():
    X, classes = uneven(600, 4, 12, seed=11)
    assert ari_of(searched(X, 12), classes) > 0.8


# Improving on the starts


def test_restarting_a_collapsed_component_rescues_a_good_run():
    X, classes = uneven(600, 4, 12, seed=6)
    assert ari_of(searched(X, 12), classes) > 0.92


def test_splitting_and_merging_improves_on_every_start():
    X, _ = uneven(1000, 4, 20, seed=6)
    assert searched(X, 20).solution.end.log_likelihood > -8670  # -8682 without


def test_splitting_and_merging_does_not_spend_a_component_on_heavy_tails():
    classes = np.arange(600) % 4
    X = 21 * np.c_[classes % 2, classes // 2] + np.random.default_rng(23).standard_t(2, (600, 2))
    assert ari_of(searched(X, 4), classes) > 0.93


def test_rounding_does_not_decide_which_run_stands_for_an_optimum():
    found = searched(triangle()[0], 3)
    first = replace(found.solution, reached=1)
    higher = replace(first.end, log_likelihood=first.end.log_likelihood + 1e-9)
    (kept,) = distinct([first, replace(first, end=higher)], found.problem)
    assert kept.end is first.end
    assert kept.reached == 2


# Choosing K and the family


def test_the_range_of_k_is_extended_while_the_best_is_at_its_edge():
    assert selected(grid(600, 12, seed=0)[0]).start.k == 12


def test_three_times_k_is_tried_because_a_grid_looks_like_a_few_stripes():
    assert selected(grid(1080, 36, seed=0)[0], ("EII", "EEI", "VVI")).start.k == 36


def test_a_jump_in_k_that_loses_leaves_no_gap_in_the_table():
    found = selected(grid(300, 6, seed=0)[0])
    assert {one.k for one in found.candidates} == set(range(1, 10))


def test_components_that_only_subdivide_skewed_clusters_do_not_take_k_past_nine():
    assert selected(skewed(seed=2)[0]).start.k <= 9


def test_merging_the_leader_finds_a_better_model_with_fewer_components():
    assert selected(parallel(seed=1)[0]).start.k == 4


def test_splitting_the_leader_finds_clusters_where_kmeans_went_to_outliers():
    X, classes = with_outliers(seed=3, outliers=6, reach=1000)
    assert ari_of(selected(X), classes) > 0.5


def test_contenders_are_converged_from_the_fits_of_other_families_too():
    X, classes = parallel(seed=3)
    assert ari_of(selected(X), classes) > 0.95


def test_a_close_second_can_win_after_its_full_search():
    assert best_bic(selected(skewed(seed=0)[0])) < 2388  # 2391 without


def test_a_candidate_keeps_its_own_fit_if_the_full_search_does_worse():
    X, classes = with_outliers(seed=1, outliers=6, reach=1000)
    assert ari_of(selected(X), classes) > 0.4


def test_likelihoods_from_a_subsample_are_corrected_by_the_error_of_the_leader():
    rows = tilted(120_000, 2, 3)[0]
    found = selected(rows, ("EEE", "VVV"), k=(2, 4))
    errors = [
        one.criteria.log_likelihood - score_rows(one.mixture, found.problem.rows).log_density.sum()
        for one in found.candidates
    ]
    assert abs(np.mean(errors)) < 100  # about 290 without


# Pruning


def test_costly_models_that_cannot_win_are_not_fitted():
    found = selected(triangle(3000, 80)[0], ("EII", "EEE", "VEE", "VVV"), k=(1, 4))
    reasons = {(one.k, one.family.code): one.reason for one in found.candidates}
    assert (found.start.k, found.problem.family.code) == (3, "EII")
    assert "did not pay" in reasons[3, "VEE"]
    assert "far behind" in reasons[4, "EEE"]


def test_a_costly_family_is_dropped_once_it_keeps_getting_worse():
    found = selected(np.random.default_rng(0).normal(size=(2200, 80)), ("EEE",), k=(1, 4))
    assert found.start.k == 1
    assert "steadily worse" in found.candidates[-1].reason


def test_cheap_models_are_all_fitted_since_a_criterion_can_rise_and_then_fall():
    found = selected(grid(800, 16, seed=0)[0], ("EII",), k=(1, 16))
    assert found.start.k == 16


def test_families_that_seek_principal_axes_are_not_fitted_to_over_100_columns():
    found = selected(triangle(300, 101)[0], ("EEE", "EEV", "VVV"), k=(1, 1))
    assert "slow with so many columns" in found.candidates[1].reason


def test_a_model_with_too_few_rows_for_its_parameters_is_not_fitted():
    found = selected(triangle(30, 10)[0], ("EII", "VVV"), k=(2, 2))
    assert found.candidates[1].reason == "too few rows for its parameters"


# Noise


def test_a_catch_all_component_is_replaced_by_noise():
    X, classes = with_outliers(seed=6, outliers=60, reach=25)
    assert ari_of(searched(X, 4, Noise.AUTO), classes) > 0.9


def test_a_catch_all_component_is_also_sought_beside_the_second_largest():
    X, classes = skewed(seed=6)
    assert ari_of(searched(X, 3, Noise.AUTO), classes) > 0.6


def test_noise_is_not_added_for_a_small_gain():
    assert not searched(heavy_tailed(seed=12)[0], 4, Noise.AUTO).problem.noise


# Diagnosis. More cases are in tests/analysis/test_untidy_data.py.


def test_a_high_automatic_k_comes_with_a_warning_that_the_range_has_an_end():
    assert "K above 50 was not tried" in notices(grid(900, 30, seed=0)[0], covariance="EII")


def test_a_collapse_onto_a_repeated_value_names_its_column():
    X = np.random.default_rng(0).normal(size=(300, 2))
    X[:, 1] = X[:, 1] > 0
    said = notices(X, k=2, covariance="full", start="kmeans")
    assert "collapsed onto one repeated value of “c1”" in said


def test_a_collapse_for_want_of_rows_says_so():
    assert "too few to estimate" in notices(triangle(20, 10)[0], k=3, covariance="full")


def test_a_likelier_fit_that_was_passed_over_for_collapsing_is_mentioned():
    X, _ = with_binary_columns(seed=9)
    assert "Passed over a likelier fit" in notices(X, k=3, covariance="full")


@pytest.mark.parametrize(
    ("k", "seed"), [(3, 0), (4, 1), (3, 1)], ids=["rarely found", "clearly worse", "much the same"]
)
def test_a_rival_that_does_not_matter_is_not_named(k, seed):
    X, _ = tilted(200, 2, k, seed)
    assert "fits about as well" not in notices(X, k=3, covariance="full")
