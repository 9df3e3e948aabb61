"""Why a candidate model cannot be fitted, or is not worth its cost."""

from itertools import pairwise

from gmmstudio.engine.kernels.layout import FREE
from gmmstudio.engine.model.families import Family, family_named
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Candidate
from gmmstudio.engine.selection.model_table import ModelTable

_HEAVY_WORK = 50_000_000  # multiply-adds in one iteration; below it, everything is worth trying
_MOST_COLUMNS_FOR_AXES = 100  # finding principal axes costs d³ for each component, in each M-step
_MOST_REGULARISED_COLUMNS = 8  # likewise, where raising to the floors costs as much again
_FAR_BEHIND = 1.0  # in the criterion per row: a gap that one more component is unlikely to close
_ROWS_PER_COLUMN = 20  # for each matrix, below which factors describe many columns better
_TOO_SLOW = "not tried, as it was gaining too slowly to win"
_BEHIND_LIKE_FAMILY = "not tried, as a like family was far better"

# Every other non-diagonal family lies between these two, which are cheaper to fit.
BOUNDING_FAMILIES = (family_named("EEE"), family_named("VVV"))


def reason_it_cannot_fit(problem: Problem, k: int) -> str:
    """Why the rows cannot determine K components of the problem's family; or empty."""
    if problem.short_of_rows(k):
        return "too few rows for its parameters"
    if k > 1 and problem.unidentified(k):
        return "more parameters than there are patterns of answers"
    return ""


def reason_to_skip(problem: Problem, k: int, table: ModelTable) -> str:
    """Why not to fit K components in the problem's family, given the table so far; or empty."""
    family, rows = problem.family, (problem.whole or problem).rows
    if reason := reason_it_cannot_fit(problem, k):
        return reason
    has_bounds = set(BOUNDING_FAMILIES) <= set(table.families)
    in_between = has_bounds and not family.factored and family not in BOUNDING_FAMILIES
    most_columns = _MOST_REGULARISED_COLUMNS if problem.regularised else _MOST_COLUMNS_FOR_AXES
    if in_between and family.seeks_axes and rows.n_measured > most_columns:
        return "not tried, as it is slow with so many columns"
    if problem.iteration_work(k) <= _HEAVY_WORK:
        return ""
    if in_between and all(one.family.diagonal for one in table.ranked_at(k)[:1]):
        return "not tried, as tilting the clusters did not pay"
    return _reason_from_trend(family, k, table, _FAR_BEHIND * rows.total_weight)


def _reason_from_trend(family: Family, k: int, table: ModelTable, far: float) -> str:
    earlier = [table.get(k - back, family) for back in (3, 2, 1)]
    first, second, third = map(table.value, earlier)
    if all(earlier) and first <= second <= third:
        return "not tried, as it was getting steadily worse"
    if all(earlier[1:]) and not family.diagonal:
        lag_before = second - _best_diagonal(table, k - 2)
        lag = third - _best_diagonal(table, k - 1)
        if lag >= lag_before > far:
            return "not tried, as it was falling far behind simpler families"
    return ""


def _best_diagonal(table: ModelTable, k: int) -> float:
    return table.value(next((one for one in table.ranked_at(k) if one.family.diagonal), None))


def reason_to_drop(problem: Problem, k: int, highest: int, table: ModelTable) -> str:
    """Like `reason_to_skip`, but the stricter rules for a shortlist, whose last K is `highest`."""
    family, rows = problem.family, (problem.whole or problem).rows
    if reason := reason_it_cannot_fit(problem, k):
        return reason
    matrices = max(k, 2) if family.freedoms[2] == FREE else 1
    if (
        not (family.factored or family.tied)
        and rows.n < _ROWS_PER_COLUMN * rows.n_measured * matrices
    ):
        return "not tried, as the rows are few for so many correlations"
    earlier = [one for back in (3, 2, 1) if (one := table.get(k - back, family))]
    if not earlier:
        return ""
    last = earlier[-1]
    if last.reason in (_BEHIND_LIKE_FAMILY, _TOO_SLOW):
        return last.reason
    alike = [one for one in table.ranked_at(last.k) if _are_alike(one.family, family)]
    lag = table.value(last) - table.value(alike[0]) if alike and last.criteria else 0
    if last.k > 1 and lag > _FAR_BEHIND * rows.total_weight:
        return _BEHIND_LIKE_FAMILY
    if last.criteria and len(fitted := [one for one in earlier if one.criteria]) > 1:
        gain = max(table.value(a) - table.value(b) for a, b in pairwise(fitted))
        behind = table.value(last) - table.value(table.ranked[0])
        if behind > max(gain * (highest - last.k), _FAR_BEHIND * rows.total_weight):
            return _TOO_SLOW
    return ""


def dropped_like_families(best: Candidate, table: ModelTable) -> list[Family]:
    """The families like the best candidate's that were dropped before its K. They may win there."""
    at_k = (table.get(best.k, family) for family in table.families)
    dropped = (one.family for one in at_k if one and one.reason in (_BEHIND_LIKE_FAMILY, _TOO_SLOW))
    return [family for family in dropped if _are_alike(family, best.family)]


def _are_alike(first: Family, second: Family) -> bool:
    """Whether both are upright, both have factors, or both have full matrices."""
    return (first.diagonal, first.factored) == (second.diagonal, second.factored)
