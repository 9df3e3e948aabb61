"""How well two labellings of the same rows agree."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from gmmstudio.arrays import Floats, Integers


@dataclass(frozen=True)
class Agreement:
    """Two scores of clusters against known classes. Both are 1 for a perfect match."""

    accuracy: float  # under the best one-to-one matching of clusters to classes
    ari: float  # adjusted Rand index


def contingency(first: Integers, second: Integers, shape: tuple[int, int]) -> Floats:
    """How many rows have each pair of labels, which count from 0."""
    cells = first.astype(np.intp) * shape[1] + second
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def best_matching(table: Floats) -> tuple[Integers, Integers]:
    """The rows, in order, and the columns of the one-to-one matching with the greatest total."""
    # If the rows' maxima lie in different columns, they are the answer. SciPy is slow to import.
    if table.size and len(np.unique(best_columns := table.argmax(axis=1))) == len(table):
        return np.arange(len(table)), best_columns
    return linear_sum_assignment(table, maximize=True)


def adjusted_rand(table: Floats) -> float:
    """The adjusted Rand index of a contingency table: 0 by chance, 1 for equal partitions."""

    def pairs(counts: Floats) -> float:
        return float((counts * (counts - 1)).sum() / 2)

    first, second = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    by_chance = first * second / max(pairs(table.sum(keepdims=True)), 1)
    most_above_chance = (first + second) / 2 - by_chance
    return (pairs(table) - by_chance) / most_above_chance if most_above_chance else 1.0


def agreement(classes: Integers, clusters: Integers) -> Agreement:
    """Score clusters (N,) against classes (N,). Class -1 is unknown; cluster -1 is noise."""
    shape = (int(classes.max()) + 2, int(clusters.max()) + 2)
    table = contingency(classes + 1, clusters + 1, shape)[1:]
    matchable = table[:, 1:]
    accuracy = matchable[best_matching(matchable)].sum() / table.sum()
    return Agreement(float(accuracy), adjusted_rand(table))


def greedy_matching(table: Floats) -> Integers:
    """(n,): a column for each row of a square table, taking the largest cells first."""
    table, columns = table.astype(float), np.empty(len(table), int)
    for _ in range(len(table)):
        row, column = np.unravel_index(table.argmax(), table.shape)
        columns[row], table[row], table[:, column] = column, -np.inf, -np.inf
    return columns
