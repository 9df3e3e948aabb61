import numpy as np
import pytest

from gmmstudio import Recipe, analyse
from gmmstudio.data.generators import KINDS, generate


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_is_seeded_and_has_the_rows_and_clusters_asked_for(kind):
    cells = generate(Recipe(kind, 301, 4, seed=5)).cells
    assert (cells.height, sorted(cells["label"].unique())) == (301, [1, 2, 3, 4])
    assert cells.equals(generate(Recipe(kind, 301, 4, seed=5)).cells)
    assert not cells.equals(generate(Recipe(kind, 301, 4, seed=6)).cells)


@pytest.mark.parametrize("kind", ["stretched", "unequal-sizes", "unequal-spreads", "nested"])
def test_the_mixture_beats_kmeans_where_it_should(kind):
    result = analyse(Recipe(kind))
    mixture, kmeans = result.agreements
    assert mixture.accuracy > max(kmeans.accuracy, 0.85)
    assert not result.run.fit.problem.noise


def test_overlap_makes_clusters_harder_to_tell_apart():
    results = [analyse(Recipe("blobs", overlap=overlap), k=3) for overlap in (0, 0.6, 1)]
    assert (np.diff([result.agreements[0].accuracy for result in results]) < 0).all()
