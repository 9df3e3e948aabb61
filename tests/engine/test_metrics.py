from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

from gmmstudio.engine.agreement import agreement, best_matching


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=40))
def test_agreement_is_the_best_matching_and_the_adjusted_rand_index(pairs):
    for classes, clusters in (np.array(pairs).T, np.array(pairs).T[::-1]):
        best = max(
            np.mean(np.array(names)[clusters] == classes) for names in permutations(range(5))
        )
        found = agreement(classes, clusters)
        assert found.accuracy == pytest.approx(best)
        assert found.ari == pytest.approx(adjusted_rand_score(classes, clusters))


def test_unknown_classes_are_not_scored_and_noise_is_never_right():
    assert agreement(np.array([0, 0, 1, -1]), np.array([1, 1, 0, 1])).accuracy == 1
    assert agreement(np.array([0, 0, 1, 1]), np.array([0, 0, -1, -1])).accuracy == 0.5
    assert agreement(np.array([0, 1]), np.array([-1, -1])).accuracy == 0


@given(st.integers(0, 25), st.integers(0, 25), st.sampled_from([2, 10, 10**6]), st.integers(0, 99))
def test_the_matching_is_as_good_as_scipys(height, width, levels, seed):
    table = np.random.default_rng(seed).integers(-levels, levels, (height, width)) / 7
    rows, columns = best_matching(table)
    assert list(rows) == sorted(set(rows))
    assert len(rows) == len(set(columns)) == min(height, width)
    best = table[linear_sum_assignment(table, maximize=True)].sum()
    assert table[rows, columns].sum() == pytest.approx(best)
