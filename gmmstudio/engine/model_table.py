"""The table of models that a choice compares: one cell for each K and family."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.engine.criteria import Criteria
from gmmstudio.engine.families import Family
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.monitor import Monitor
from gmmstudio.engine.solutions import Solution
from gmmstudio.options.fit_options import Criterion


@dataclass(frozen=True, eq=False)
class Cell:
    k: int
    family: Family
    criteria: Criteria | None = None
    solution: Solution | None = None
    reason: str = ""  # why it cannot be chosen
    converged: bool = False  # after a full search; otherwise its criteria may be far too high

    @property
    def fitted(self) -> Solution:
        assert self.solution
        return self.solution

    @property
    def mixture(self) -> Mixture:
        return self.fitted.end.mixture


class ModelTable:
    """Keeps its cells ranked, and tells the monitor of each new leader."""

    def __init__(self, criterion: Criterion, monitor: Monitor) -> None:
        self._criterion, self._monitor = criterion, monitor
        self._cells: dict[tuple[int, Family], Cell] = {}
        self.ranked: list[Cell] = []  # the fitted cells, best first and those with a reason last

    def get(self, k: int, family: Family) -> Cell | None:
        return self._cells.get((k, family))

    def value(self, cell: Cell | None) -> float:
        return cell.criteria[self._criterion] if cell and cell.criteria else np.inf

    def record(self, cells: Iterable[Cell]) -> None:
        if not (new := {(cell.k, cell.family): cell for cell in cells}):
            return
        before = self.ranked[:1]
        self._cells |= new
        # Rounded, so that a tie goes to the simpler family, which comes first.
        self.ranked = sorted(
            (cell for cell in self._cells.values() if cell.criteria),
            key=lambda cell: (bool(cell.reason), round(self.value(cell), 4)),
        )
        self._monitor.tabulate(tuple(self.ranked))
        if self.ranked[:1] != before:
            self._monitor.lead(self.ranked[0].fitted.end)

    def shift(self, by: float) -> None:
        """Add to every log-likelihood."""
        self.record(
            replace(cell, criteria=replace(old, log_likelihood=old.log_likelihood + by))
            for cell in self.ranked
            if (old := cell.criteria)
        )

    def forget_from(self, k: int) -> None:
        self._cells = {key: cell for key, cell in self._cells.items() if cell.k < k}
        self.ranked = [cell for cell in self.ranked if cell.k < k]

    def ranked_at(self, k: int) -> list[Cell]:
        return [cell for cell in self.ranked if cell.k == k]

    def leaders(self, most: int, margin: float) -> list[Cell]:
        """The best cells, as far as they are within a margin of the very best."""
        twins = self.ranked_at(1)[1:]  # with one component, several families are one model
        best = [cell for cell in self.ranked if cell not in twins][:most]
        return [
            cell
            for cell in best
            if cell.reason == best[0].reason and self.value(cell) <= self.value(best[0]) + margin
        ]

    def in_order(self, families: Sequence[Family]) -> tuple[Cell, ...]:
        cells = self._cells.values()
        return tuple(sorted(cells, key=lambda cell: (cell.k, families.index(cell.family))))
