"""Why a cell of the table of models cannot be fitted, or is not worth its cost."""

from collections.abc import Sequence

from gmmstudio.engine.model.families import Family, family_named
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.selection.model_table import ModelTable

_HEAVY_WORK = 50_000_000  # of one iteration; below it, everything is worth trying
_WORK_FOR_A_CELL = 100  # of a covariance, in the M-step
_MOST_COLUMNS_FOR_AXES = 100
_FAR_BEHIND = 1.0  # in the criterion, for each row

# Every other tilted family lies between these two, which are cheaper to fit.
BOUNDING_FAMILIES = (family_named("EEE"), family_named("VVV"))


def reason_to_skip(problem: Problem, k: int, table: ModelTable, families: Sequence[Family]) -> str:
    """Empty if there is none. `families` are all those that the table compares."""
    family, rows = problem.family, (problem.whole or problem).rows
    if problem.short_of_rows(k):
        return "too few rows for its parameters"
    scouted = (
        not family.diagonal
        and family not in BOUNDING_FAMILIES
        and set(BOUNDING_FAMILIES) <= set(families)
    )
    if scouted and family.seeks_axes and rows.d > _MOST_COLUMNS_FOR_AXES:
        return "not tried, as it is slow with so many columns"
    if problem.work(k) + _WORK_FOR_A_CELL * k * rows.d**2 <= _HEAVY_WORK:
        return ""
    if scouted and all(cell.family.diagonal for cell in table.ranked_at(k)[:1]):
        return "not tried, as tilting the clusters did not pay"
    return _losing(family, k, table, _FAR_BEHIND * rows.total_weight)


def _losing(family: Family, k: int, table: ModelTable, far: float) -> str:
    earlier = [table.get(k - back, family) for back in (3, 2, 1)]
    first, second, third = map(table.value, earlier)
    if all(earlier) and first <= second <= third:
        return "not tried, as it was getting steadily worse"
    if all(earlier[1:]) and not family.diagonal:
        lag_before, lag = second - _best_upright(table, k - 2), third - _best_upright(table, k - 1)
        if lag >= lag_before > far:
            return "not tried, as it was falling far behind simpler families"
    return ""


def _best_upright(table: ModelTable, k: int) -> float:
    return table.value(next((cell for cell in table.ranked_at(k) if cell.family.diagonal), None))
