"""Narrows the choice of a model for many columns, by a first fit to their leading factors.

There, groups that strong factors hide can be seen, and each component costs few parameters.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Integers
from gmmstudio.engine.clusters.joining import join_components
from gmmstudio.engine.data.outliers import isolated_rows, without
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.starts import start_from_labels
from gmmstudio.engine.model.component import Gaussian
from gmmstudio.engine.model.factor_analysis import factors_within
from gmmstudio.engine.model.families import MULTIVARIATE, Family, factor_families, family_named
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.monitor import CancelOnly, Monitor
from gmmstudio.engine.search.factor_scores import FactorScores, ScoreMixtures
from gmmstudio.engine.selection.screening import FIRST_RANGE, HIGHEST_AUTOMATIC_K, screen_models

_UPRIGHT = tuple(family for family in MULTIVARIATE if family.diagonal)
_TIED, *_FREER = map(family_named, ("EEE", "VEE", "VVV"))

_ROWS_PER_COLUMN = 10  # the fewest from which a tied matrix is estimated well enough
_SCORE_FLOOR = 0.1  # of the noise's variance, which every score has in full
_MOST_ROWS = 2000  # for the first fit
_GAP = 0.3  # of the lower peak: a valley that anyone would see in a plot
_LEAST_SHARE, _LEAST_ROWS = 0.02, 10  # of a group; less may be a few outliers
_SPARE_COMPONENTS = 2  # to try beyond the groups, where those are many


class Shortlist(NamedTuple):
    """The models that are worth fitting to all the columns, and starts for them."""

    ks: Sequence[int]
    families: tuple[Family, ...]
    starts: ScoreMixtures


def shortlist(problem: Problem, ks: Sequence[int] | None, monitor: Monitor) -> Shortlist:
    """Among these values of K or, with None, among any."""
    rows = problem.rows
    rows = without(rows, isolated_rows(rows)) if problem.noise else rows
    to_scores = FactorScores.of(rows)
    rows = _thinned(rows)
    scores = to_scores(rows)
    reduced = Problem(scores, Gaussian(_TIED, floors=(_SCORE_FLOOR,) * scores.d))
    ranked = screen_models(reduced, ks, [_TIED], CancelOnly(monitor))
    starts = ScoreMixtures(to_scores, {one.k: one.mixture for one in ranked})
    if not ranked:  # the rows are too few for any of these Ks
        return Shortlist(ks or FIRST_RANGE, _UPRIGHT, starts)
    best = ranked[0].mixture
    tied: list[Family] = [_TIED]
    # A matrix is of use only if factors leave correlations, and the rows can estimate them.
    if to_scores.leave_only_noise or problem.rows.n < _ROWS_PER_COLUMN * rows.n_measured:
        q = _count_factors(problem, rows, score_rows(best, scores).labels, best.k, scores.d)
        tied = [factor_families(q)[0]] if q else []
    families = (*_UPRIGHT, *tied, *_FREER)
    clear, possible = _count_groups(best, scores, monitor)
    highest = min(max(FIRST_RANGE[-1], possible + _SPARE_COMPONENTS), HIGHEST_AUTOMATIC_K)
    ks = ks or range(1, highest + 1)
    # BIC charges d parameters for each mean, and so would merge groups that are plain to see.
    return Shortlist(ks, families, replace(starts, fewest=min(clear, max(ks))))


def _count_factors(problem: Problem, rows: Rows, labels: Integers, k: int, most: int) -> int:
    """How many factors BIC keeps within the K groups that labels (N,) give to some of the rows."""
    means = start_from_labels(Problem(rows, Gaussian(_UPRIGHT[0])), labels, k).means
    floors = np.maximum(rows.floors, problem.component.floors)
    return factors_within(rows, labels, means, most, floors).n_by_bic


def _thinned(rows: Rows) -> Rows:
    """Evenly spaced rows, and one of each known class."""
    if rows.n <= _MOST_ROWS:
        return rows
    index = np.arange(_MOST_ROWS) * rows.n // _MOST_ROWS
    if rows.known is not None:
        index = np.union1d(index, np.unique(rows.known, return_index=True)[1])
    return rows.take(index)


def _count_groups(mixture: Mixture, scores: Rows, monitor: Monitor) -> tuple[int, int]:
    """How many sizeable groups lie across clear gaps, and how many the joins support."""
    tree = join_components(mixture, scores, monitor, bands=False)
    supported = across_gaps = tree.cut(tree.n_clusters)
    for join in tree.joins:
        if join.valley > _GAP:
            across_gaps = across_gaps.joined(
                across_gaps.clusters[k] for k in (join.first, join.second)
            )

    def count(grouping: Grouping, least_rows: float) -> int:
        sizes = np.bincount(grouping.clusters, mixture.weights) * scores.n
        return max(int(np.sum(sizes >= least_rows)), 1)

    return count(across_gaps, max(_LEAST_ROWS, _LEAST_SHARE * scores.n)), count(
        supported, _LEAST_ROWS
    )
