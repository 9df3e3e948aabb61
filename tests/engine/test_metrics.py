from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from gmmstudio.engine.metrics import agreement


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
