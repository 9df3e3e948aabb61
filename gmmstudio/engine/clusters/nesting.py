"""Tells a narrow group inside a wide one, where no valley could show, from one skewed group."""

import math
from collections.abc import Sequence

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.clusters.sample import Sample
from gmmstudio.engine.model.mixture import Mixture

_LEAST_SHARE = 0.1  # of the pair's weight; a smaller wide component is only a tail
_CENTRED = 1.5  # standard deviations between two means; any closer, no valley could show
_DISTINCT = 0.1  # of the smaller's rows shared, under which many columns together tell them apart
_TIMES_WIDER = 2.5  # in some direction, for the narrow one to be a group of its own
# One side of a skewed group is wider than its mode too, so off centre it takes a greater ratio.
_OFF_CENTRE, _MANY_TIMES_WIDER = 2.2, 4.0
_CLEAR_OF = 2.5  # of the narrow one's standard deviations, beyond which it has under 1% of its rows
_LEAST_FOUND = 0.4  # of the rows expected there; a skewed group has next to none on its steep side


def is_nested(
    sample: Sample, first: Sequence[int], second: Sequence[int], separation: float
) -> bool:
    """Whether one set of components is a group within another, whose mean is so many SDs away."""
    shares = [sample.shares[:, list(side)].sum(axis=1) for side in (first, second)]
    sizes = [sample.counts @ each for each in shares]
    if separation > _OFF_CENTRE or min(sizes) < _LEAST_SHARE * sum(sizes):
        return False
    centred = separation <= _CENTRED
    if centred and sample.counts @ (shares[0] * shares[1]) < _DISTINCT * min(sizes):
        return True
    pair = sample.pair(first, second)
    ratios, directions = np.linalg.eig(np.linalg.solve(*pair.covariances))
    widest = int(np.abs(np.log(np.abs(ratios))).argmax())
    ratio = float(np.abs(ratios[widest]))
    if max(ratio, 1 / ratio) <= (_TIMES_WIDER if centred else _MANY_TIMES_WIDER) ** 2:
        return False
    counts = sample.counts * (shares[0] + shares[1])
    return _has_both_sides(sample.points, counts, pair, directions[:, widest].real)


def _has_both_sides(points: Floats, counts: Floats, pair: Mixture, direction: Floats) -> bool:
    """Whether the rows (n, d) that the wide one predicts are found on each side of the narrow."""
    means = pair.means @ direction
    spreads = np.sqrt(np.einsum("i,kij,j->k", direction, pair.covariances, direction))
    narrow, places = spreads.argmin(), np.einsum("nj,j->n", points, direction)
    sizes = counts.sum() * pair.weights / pair.weights.sum()
    for side in (-1, 1):
        edge = means[narrow] + side * _CLEAR_OF * spreads[narrow]
        tails = [math.erfc(z / math.sqrt(2)) / 2 for z in side * (edge - means) / spreads]
        if counts @ (side * (places - edge) > 0) < _LEAST_FOUND * (sizes @ tails):
            return False
    return True
