"""The assignment problem. SciPy's solver takes half a second to import, which would stall a run."""

import numpy as np

from gmmstudio.arrays import Floats, Integers


def best_matching(table: Floats) -> tuple[Integers, Integers]:
    """The rows, in order, and the columns of the one-to-one matching with the greatest total."""
    tall = table.shape[0] > table.shape[1]
    owners = _owners(-(table.T if tall else table).astype(float))
    taken = np.flatnonzero(owners >= 0)
    rows, columns = (taken, owners[taken]) if tall else (owners[taken], taken)
    return np.sort(rows), columns[rows.argsort()]


def _owners(costs: Floats) -> Integers:
    """The row that gets each column, or -1. By shortest paths (Jonker and Volgenant, 1987)."""
    rows, width = np.arange(len(costs)), costs.shape[1]
    owners, discounts = np.full(width, -1), np.zeros(width)
    if len(rows):
        owners[costs.argmin(axis=1)] = rows
    for row in set(rows.tolist()).difference(owners.tolist()):
        # Find the cheapest chain of evictions that ends at a free column.
        reach, before = costs[row] - discounts, np.full(width, -1)
        unseen = np.ones(width, bool)
        while owners[column := _nearest(np.where(unseen, reach, np.inf), owners)] >= 0:
            unseen[column] = False
            onward = costs[owners[column]] - discounts
            onward += reach[column] - onward[column]
            shorter = unseen & (onward < reach)
            reach[shorter], before[shorter] = onward[shorter], column
        discounts[~unseen] += reach[~unseen] - reach[column]
        while before[column] >= 0:
            owners[column], column = owners[before[column]], before[column]
        owners[column] = row
    return owners


def _nearest(reach: Floats, owners: Integers) -> int:
    """Among equals, a free column."""
    return int(np.where(reach == reach.min(), owners, len(owners)).argmin())
