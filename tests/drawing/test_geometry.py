import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import Delaunay, Voronoi

from gmmstudio.drawing.geometry import boundaries, ellipse
from gmmstudio.drawing.render.axes import tick_label, ticks
from gmmstudio.drawing.scene.pictures import ENCLOSED_SHARES


@pytest.mark.parametrize("share", ENCLOSED_SHARES)
@pytest.mark.parametrize("covariance", [[[1, 0], [0, 1]], [[9, -5.7], [-5.7, 4]]])
def test_an_ellipse_encloses_the_share_on_its_label(share, covariance):
    mean, covariance = np.array([3.0, -2.0]), np.array(covariance, float)
    points = np.random.default_rng(0).multivariate_normal(mean, covariance, 200_000)
    inside = Delaunay(ellipse(mean, covariance, share)).find_simplex(points) >= 0
    assert inside.mean() == pytest.approx(share, abs=0.003)


@given(st.integers(4, 12), st.integers(0, 1000))
def test_boundaries_are_the_voronoi_edges(k, seed):
    centres = np.random.default_rng(seed).normal(size=(k, 2))
    edges = boundaries(centres, 1e7)
    assert len(edges) == len(Voronoi(centres).ridge_points)
    for point in edges.mean(axis=1):
        nearest = np.sort(np.hypot(*(centres - point).T))
        assert nearest[1] == pytest.approx(nearest[0], rel=1e-9)


def test_centres_in_a_line_or_on_one_spot():
    assert len(boundaries(np.array([[0.0, 0], [1, 0], [2, 0]]), 100)) == 2
    assert len(boundaries(np.zeros((2, 2)), 100)) == len(boundaries(np.zeros((1, 2)), 100)) == 0


@given(st.sampled_from([0, -7.3, 1e3, 1e9]), st.integers(-4, 12), st.floats(1, 10))
def test_tick_labels_say_where_the_ticks_are(low, power, width):
    step, values = ticks(low, low + width * 10.0**power, 6)
    read = [float(tick_label(v, step).replace(",", "").replace("−", "-")) for v in values]
    assert 2 <= len(values) <= 7
    assert read == pytest.approx(values, rel=0, abs=step / 50)
