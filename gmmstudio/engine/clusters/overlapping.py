"""Tells two groups that overlap with no clear valley from one group that is not Gaussian."""

import math
from collections.abc import Sequence

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.clusters.sample import Sample
from gmmstudio.engine.clusters.valley import Valley, discriminant, spreads_along
from gmmstudio.engine.model.mixture import Mixture

_DISTINCT = 0.1  # of the smaller's rows shared, as by equal Gaussians 3.3 standard deviations apart
_SIZEABLE = 0.08  # of all the rows; a smaller component that stands apart is mostly a tail
_SLIGHT_DIP = 0.95  # of the lower peak
_TAIL, _LEAST_TAIL = 2.0, 0.016  # standard deviations, and 70% of a Gaussian's share beyond them
_LEAST_SHARE = 0.1  # of the pair's weight; a smaller wide component is only a tail
_CENTRED = 1.5  # standard deviations between two means; any closer, no valley could show
_TIMES_WIDER = 2.5  # in some direction, for the narrow one to be a group of its own
# Heavy tails about the same centre, and one side of a skewed group, are wider than its mode too.
# So it takes a greater ratio where the means are this close, or between `_CENTRED` and this far.
_CONCENTRIC, _OFF_CENTRE, _MANY_TIMES_WIDER = 0.6, 2.2, 4.0
_CLEAR_OF = 2.5  # of the narrow one's standard deviations, beyond which it has under 1% of its rows
_LEAST_FOUND = 0.4  # of the rows expected there; a skewed group has next to none on its steep side


def are_two_groups(
    sample: Sample, first: Sequence[int], second: Sequence[int], valley: Valley
) -> bool:
    """Whether two sets of components, which no clear valley divides, are two groups even so."""
    shares = np.array([sample.shares[:, list(side)].sum(axis=1) for side in (first, second)])
    counts, pair = shares * sample.counts, sample.pair(first, second)
    sizes = counts.sum(axis=1)
    distinct = counts[0] @ shares[1] < _DISTINCT * sizes.min()
    sizeable = sizes.min() > _SIZEABLE * sample.counts.sum()
    if distinct and sizeable and valley.height < _SLIGHT_DIP and _tails_off(sample, counts, pair):
        return True
    if valley.separation > _OFF_CENTRE or sizes.min() < _LEAST_SHARE * sizes.sum():
        return False
    centred = valley.separation <= _CENTRED
    times = _TIMES_WIDER if centred and valley.separation > _CONCENTRIC else _MANY_TIMES_WIDER
    return bool(centred and distinct) or _is_nested(sample, counts.sum(axis=0), pair, times)


def _tails_off(sample: Sample, counts: Floats, pair: Mixture) -> bool:
    """Whether either has a tail on its far side. The two halves of a flat group have none.

    `counts` (2, n) is how much of each row each has.
    """
    direction = discriminant(pair)
    spreads = spreads_along(pair, direction)
    offsets = np.einsum("nj,j->n", sample.points, direction) - (pair.means @ direction)[:, None]
    beyond = offsets * [[-1], [1]] > _TAIL * spreads[:, None]
    return bool(np.any((counts * beyond).sum(axis=1) >= _LEAST_TAIL * counts.sum(axis=1)))


def _is_nested(sample: Sample, counts: Floats, pair: Mixture, times: float) -> bool:
    """Whether one is so many times as wide, and surrounds the other. `counts` (n,) is of both."""
    ratios, directions = np.linalg.eig(np.linalg.solve(*pair.covariances))
    widest = int(np.abs(np.log(np.abs(ratios))).argmax())
    ratio = float(np.abs(ratios[widest]))
    if max(ratio, 1 / ratio) <= times**2:
        return False
    return _has_both_sides(sample.points, counts, pair, directions[:, widest].real)


def _has_both_sides(points: Floats, counts: Floats, pair: Mixture, direction: Floats) -> bool:
    """Whether the rows (n, d) that the wide one predicts are found on each side of the narrow."""
    means = pair.means @ direction
    spreads = spreads_along(pair, direction)
    narrow, places = spreads.argmin(), np.einsum("nj,j->n", points, direction)
    sizes = counts.sum() * pair.weights / pair.weights.sum()
    for side in (-1, 1):
        edge = means[narrow] + side * _CLEAR_OF * spreads[narrow]
        tails = [math.erfc(z / math.sqrt(2)) / 2 for z in side * (edge - means) / spreads]
        if counts @ (side * (places - edge) > 0) < _LEAST_FOUND * (sizes @ tails):
            return False
    return True
