"""The table of models that a choice compares: one cell for each K and family."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.results import Candidate
from gmmstudio.engine.monitor import Monitor
from gmmstudio.options.fit_options import Criterion


class ModelTable:
    """Keeps its cells ranked, and tells the monitor of each new leader."""

    def __init__(self, criterion: Criterion, monitor: Monitor) -> None:
        self._criterion, self._monitor = criterion, monitor
        self._cells: dict[tuple[int, Family], Candidate] = {}
        self.ranked: list[
            Candidate
        ] = []  # the fitted cells, best first and those with a reason last

    def get(self, k: int, family: Family) -> Candidate | None:
        return self._cells.get((k, family))

    def value(self, cell: Candidate | None) -> float:
        return cell.criteria[self._criterion] if cell and cell.criteria else np.inf

    def record(self, cells: Iterable[Candidate]) -> None:
        if not (new := {(cell.k, cell.family): cell for cell in cells}):
            return
        before = self.ranked[:1]
        self._cells |= new
        # Rounded, so that a tie goes to the simpler family, which comes first.
        self.ranked = sorted(
            (cell for cell in self._cells.values() if cell.criteria),
            key=lambda cell: (bool(cell.reason), round(self.value(cell), 4)),
        )
        self._monitor.report_candidates(tuple(self.ranked))
        if self.ranked[:1] != before:
            self._monitor.report_best(self.ranked[0].fitted.end)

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

    def ranked_at(self, k: int) -> list[Candidate]:
        return [cell for cell in self.ranked if cell.k == k]

    def leaders(self, most: int, margin: float) -> list[Candidate]:
        """The best cells, as far as they are within a margin of the very best."""
        twins = self.ranked_at(1)[1:]  # with one component, several families are one model
        best = [cell for cell in self.ranked if cell not in twins][:most]
        return [
            cell
            for cell in best
            if cell.reason == best[0].reason and self.value(cell) <= self.value(best[0]) + margin
        ]

    def in_order(self, families: Sequence[Family]) -> tuple[Candidate, ...]:
        cells = self._cells.values()
        return tuple(sorted(cells, key=lambda cell: (cell.k, families.index(cell.family))))
