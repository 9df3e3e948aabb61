"""One small case for each statistical rule around EM, which goes wrong without that rule."""

from dataclasses import replace

import numpy as np
import pytest

from gmmstudio.engine.data.outliers import isolated_rows, sparse_rows
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.data.subsample import subsample
from gmmstudio.engine.em.collapse import collapsed, recovering_steps
from gmmstudio.engine.em.loop import converge
from gmmstudio.engine.em.starts import start_from_centres, start_from_labels
from gmmstudio.engine.kmeans.lloyd import kmeans_end, kmeans_plus_plus, kmeans_steps
from gmmstudio.engine.kmeans.restarts import best_kmeans
from gmmstudio.engine.model.component import Gaussian
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.monitor import SILENT
from gmmstudio.options.fit_options import Stopping


def blob(n, centre=(0, 0), spread=1.0, seed=0):
    return centre + spread * np.random.default_rng([n, seed]).normal(size=(n, len(centre)))


def partitioned(*groups, family="VVV", noise=False, weight=1.0):
    """The problem of these groups of rows, and a start with one component on each."""
    X, sizes = np.vstack(groups), list(map(len, groups))
    problem = Problem(Rows(X, np.full(len(X), weight)), Gaussian(family_named(family)), noise)
    return problem, start_from_labels(problem, np.repeat(range(len(sizes)), sizes), len(sizes))


def collapsed_groups(*groups, **options):
    problem, start = partitioned(*groups, **options)
    step = converge(problem, start, Stopping(max_iterations=1))
    return np.flatnonzero(collapsed(problem, step)).tolist()


# Collapse


def test_a_component_on_a_slanted_line_has_collapsed():
    line = blob(40, (0,)) * [1, 1]
    assert collapsed_groups(blob(200), line) == [1]


def test_a_component_on_a_few_nearby_rows_has_collapsed():
    assert collapsed_groups(blob(200), blob(4, (6, 0))) == [1]
    assert collapsed_groups(blob(200), blob(8, (6, 0))) == []


def test_large_weights_count_as_rows_and_small_ones_take_none_away():
    assert collapsed_groups(blob(200), blob(4, (6, 0)), weight=10.0) == []
    assert collapsed_groups(blob(200), blob(8, (6, 0)), weight=0.01) == []


def test_a_single_component_is_not_blamed_for_having_few_rows():
    assert collapsed_groups(blob(5, (0, 0, 0)) + np.eye(5, 3) * 9) == []


def test_a_component_on_one_value_has_collapsed_even_if_its_covariance_is_shared():
    zeros = blob(60) * [1, 0]
    assert collapsed_groups(blob(200, (0, 8)).round(), zeros, family="EEE") == [1]


@pytest.mark.parametrize(("n", "expected"), [(60, []), (10, [1])])
def test_many_rows_on_one_value_are_a_cluster_if_another_column_sets_them_apart(n, expected):
    zeros = blob(n, (7, 0)) * [1, 0]
    assert collapsed_groups(blob(200), zeros) == expected


@pytest.mark.parametrize(
    ("n", "noise", "expected"), [(2, False, [1]), (3, False, []), (4, True, [1]), (5, True, [])]
)
def test_a_few_distant_rows_are_a_cluster_unless_they_could_be_outliers(n, noise, expected):
    assert collapsed_groups(blob(200), blob(n, (50, 50)), noise=noise) == expected


def test_in_many_columns_a_few_rows_must_lie_farther_off_to_be_a_cluster():
    bulk = blob(1000, np.zeros(100))  # whose own rows lie 10 standard deviations from its mean
    assert collapsed_groups(bulk, blob(3, np.full(100, 1.1)), family="VVI") == [1]
    assert collapsed_groups(bulk, blob(3, np.full(100, 2.5)), family="VVI") == []


def test_a_collapsed_component_is_restarted_and_finds_a_cluster():
    X = np.vstack([blob(100), blob(100, (8, 0), seed=1)])
    problem, start = partitioned(X[1:], X[:1])
    assert collapsed(problem, converge(problem, start, Stopping())).any()
    *_, end = recovering_steps(problem, start, Stopping())
    assert end.mixture.weights == pytest.approx([0.5, 0.5], abs=0.01)


def test_restarts_end_on_rows_that_collapse_a_component_every_time():
    steps = list(recovering_steps(*partitioned(blob(100), np.full((40, 2), 3.0)), Stopping()))
    assert sum(step.reseeded for step in steps) == 3
    assert steps[-1].converged


# Variance floors


def test_a_rounded_column_gives_no_component_less_than_the_variance_of_rounding():
    problem, start = partitioned(np.zeros((50, 1)), blob(200, (4,)).round(), family="V")
    assert converge(problem, start, Stopping()).mixture.variances.min() == pytest.approx(1 / 12)


def test_floating_point_error_is_not_taken_for_the_step_of_a_column():
    tenths = np.array([0.1, 0.2, 0.3, 0.1 + 0.2, 0.4, 0.5])
    assert Rows(tenths[:, None]).floors == pytest.approx(0.1**2 / 12)


def test_the_floor_of_a_rare_flag_is_below_the_variance_that_it_has():
    flag = np.repeat([0.0, 1], [990, 10])[:, None]
    problem, start = partitioned(flag, family="V")
    assert converge(problem, start, Stopping()).mixture.variances == pytest.approx(flag.var())


def test_an_unrounded_column_has_a_floor_that_an_outlier_does_not_raise():
    X = np.vstack([blob(3000, (0,)), [[1e9]]])
    assert 1e-11 < Rows(X).floors[0] < 1e-9


def test_a_constant_column_has_a_floor_that_is_not_rounding_error():
    constants = np.tile(np.arange(1, 10) / 10, (7, 1))
    assert Rows(constants).floors == pytest.approx(1e-10)


# Outliers


def isolated(*groups, weights=None):
    return isolated_rows(Rows(np.vstack(groups), weights)).tolist()


def test_a_huge_outlier_does_not_hide_a_smaller_one():
    assert isolated([[1e6, 0], [30, 0]], blob(200)) == [0, 1]


def test_the_tail_of_a_cluster_is_not_isolated():
    assert isolated([[4.5, 0], [0, -30]], blob(200)) == [1]


def test_no_row_of_a_tiny_table_is_isolated():
    assert isolated([[0.0], [1], [1.1], [1.2], [5]]) == []


@pytest.mark.parametrize(
    ("n", "far", "expected"), [(200, 2, 2), (200, 3, 0), (4000, 4, 4), (4000, 5, 0)]
)
def test_distant_rows_with_enough_neighbours_are_not_isolated(n, far, expected):
    assert len(isolated(blob(n), blob(far, (40, 0), 0.3))) == expected


def test_neighbours_may_lie_farther_apart_in_many_columns():
    assert isolated(blob(1000, np.zeros(30)), blob(8, np.full(30, 20))) == []


def test_a_rare_flag_does_not_isolate_its_rows():
    assert isolated([[0, 1]], blob(200) * [1, 0]) == []


def test_a_row_of_no_weight_is_not_isolated():
    assert isolated([[30, 0]], blob(200), weights=np.append(0.0, np.ones(200))) == []


def test_a_stray_between_clusters_is_sparse_though_not_isolated():
    X = np.vstack([[[10, 10]], blob(100), blob(100, (20, 20))])
    assert isolated(X) == []
    assert 0 in sparse_rows(Rows(X))
    assert len(sparse_rows(Rows(X))) < 20


def test_much_repeated_rows_do_not_make_all_the_others_sparse():
    assert len(sparse_rows(Rows(np.vstack([np.zeros((300, 2)), blob(100)])))) == 0


# Subsamples


def test_a_subsample_keeps_a_small_distant_cluster_at_its_true_weight():
    X = np.vstack([blob(200_000), blob(20, (50, 50))])
    sample = subsample(Rows(X), 2, np.random.default_rng(0))
    distant = sample.values[:, 0] > 25
    assert distant.sum() >= 15  # a uniform sample of this size would expect 0.6
    assert sample.weights[distant].sum() == pytest.approx(20, rel=0.3)
    assert sample.total_weight == pytest.approx(len(X))


def test_one_huge_outlier_does_not_take_the_draws_of_a_subsample():
    X = blob(100_000)
    X[np.setdiff1d(range(len(X)), Rows(X).sample_indices)[0]] = 1e6
    assert subsample(Rows(X), 2, np.random.default_rng(0)).n > 5000


def test_a_subsample_has_rows_enough_for_each_component_of_a_large_model():
    k, d = 100, 10
    sample = subsample(Rows(blob(50_000, np.zeros(d))), k, np.random.default_rng(0))
    assert sample.n > k * 10 * d


# Starts


def test_a_noise_component_starts_with_a_weight_that_can_grow():
    X = np.vstack([blob(400), np.random.default_rng(0).uniform(-20, 20, (100, 2))])
    problem = Problem(Rows(X), Gaussian(family_named("VVV")), noise=True)
    end = converge(problem, start_from_centres(problem, np.zeros((1, 2))), Stopping())
    assert end.mixture.noise_weight == pytest.approx(0.2, abs=0.03)


def test_a_partition_keeps_the_digits_of_a_cluster_far_from_the_overall_mean():
    groups = blob(100), blob(100, (1e8, 0))
    problem, _ = partitioned(*groups)
    without_floors = replace(problem, component=Gaussian(problem.family, ridge=0.0))
    start = start_from_labels(without_floors, np.repeat([0, 1], 100), 2)
    assert start.variances == pytest.approx(np.var(groups, axis=1))


def test_common_axes_start_from_those_of_the_pooled_covariance():
    d = 12
    axes = np.linalg.qr(blob(d, np.zeros(d)))[0]
    group = blob(500, np.zeros(d), 2.0 ** np.arange(d)) @ axes
    group -= group.mean(axis=0)
    problem, _ = partitioned(group, group + 1e4, family="VVE")
    start = start_from_labels(problem, np.repeat([0, 1], 500), 2, np.outer([0, 1e4], np.ones(d)))
    expected = np.linalg.eigvalsh(np.cov(group.T, bias=True))
    assert np.linalg.eigvalsh(start.covariances[0]) == pytest.approx(expected)


# K-means

GRID = Rows(np.vstack([blob(20, (6 * (i // 7), 6 * (i % 7)), seed=i) for i in range(49)]))


def best_inertia(restarts, swaps, seed):
    return best_kmeans(GRID, 49, np.random.default_rng(seed), restarts, swaps, SILENT)[1].inertia


def test_greedy_seeds_end_better_than_plain_ones():
    def mean_inertia(greedy):
        random = np.random.default_rng(0)
        seeds = [kmeans_plus_plus(GRID, 49, random, greedy=greedy) for _ in range(10)]
        return np.mean([kmeans_end(GRID, each).inertia for each in seeds])

    assert mean_inertia(greedy=True) < 0.9 * mean_inertia(greedy=False)


def test_swaps_find_every_cluster_of_a_grid_where_restarts_alone_do_not():
    groups = GRID.values.reshape(49, 20, 2)
    true_inertia = 20 * groups.var(axis=1).sum()
    assert best_inertia(restarts=1, swaps=0, seed=0) > best_inertia(restarts=4, swaps=0, seed=0)
    assert best_inertia(restarts=4, swaps=0, seed=0) > 1.05 * true_inertia
    assert all(best_inertia(4, swaps=8, seed=seed) <= 1.001 * true_inertia for seed in range(3))


@pytest.mark.parametrize("seed", range(5))
def test_a_change_of_units_does_not_change_which_start_wins(seed):
    def winner(scale):
        rows = Rows(scale * GRID.values)
        return best_kmeans(rows, 49, np.random.default_rng(seed), 2, 4, SILENT)[0] / scale

    assert winner(0.7) == pytest.approx(winner(1.0))


@pytest.mark.parametrize("seed", range(5))
def test_rounding_does_not_choose_between_equally_good_partitions(seed):
    # Three turned copies of one group: two centres can join any two of them at the same cost.
    turned = np.outer(np.exp(2j * np.pi * np.arange(3) / 3), blob(30, (9, 0)) @ [1, 1j]).ravel()
    X = np.column_stack([turned.real, turned.imag])

    def winner(scale):
        rows = Rows(scale * X)
        return best_kmeans(rows, 2, np.random.default_rng(seed), 16, 0, SILENT)[1].centres / scale

    for scale in np.arange(1, 10) / 7:
        assert winner(scale) == pytest.approx(winner(1.0))


def test_a_swap_mostly_moves_a_centre_that_is_cheap_to_merge():
    # One swap a round, so the search ends at the first that fails, as a random one mostly would.
    gains = [best_inertia(1, 1, seed) < best_inertia(1, 0, seed) for seed in range(60)]
    assert sum(gains) >= 25


def test_an_empty_cluster_moves_to_the_farthest_row_that_has_weight():
    rows = Rows(np.array([[0.0], [1], [9], [50]]), np.array([1.0, 1, 1, 0]))
    _, second, *_ = kmeans_steps(rows, np.array([[0.0], [-900]]))
    assert second.centres[1] == 9
