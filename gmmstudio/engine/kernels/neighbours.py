"""Distances to the nearest rows, by comparing every pair: no tree helps with many columns."""

import math

from gmmstudio.arrays import Floats
from gmmstudio.engine.kernels.jit import floats, kernel


@kernel
def neighbour_distances(points: Floats, others: Floats, rank: int) -> Floats:
    """(n,): from each point (n, d) to its nearest but `rank` − 1 among others (m, d), if any."""
    distances, nearest = floats((len(points),)), floats((rank,))  # squares, in rising order
    for a in range(len(points)):
        for place in range(rank):
            nearest[place] = math.inf
        for b in range(len(others)):
            square = 0.0
            for j in range(points.shape[1]):
                square += (points[a, j] - others[b, j]) * (points[a, j] - others[b, j])
                if square >= nearest[-1]:
                    break
            for place in range(rank if square < nearest[-1] else 0):
                if square < nearest[place]:
                    nearest[place], square = square, nearest[place]
        distances[a] = math.sqrt(nearest[-1])
    return distances
