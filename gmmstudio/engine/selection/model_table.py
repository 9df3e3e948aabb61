"""The table that model selection fills in: one candidate for each K and family."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.results import Candidate
from gmmstudio.engine.monitor import Monitor
from gmmstudio.options.fit_options import Criterion


class ModelTable:
    """Keeps the candidates ranked, and reports each new best one to the monitor."""

    def __init__(self, families: Sequence[Family], criterion: Criterion, monitor: Monitor) -> None:
        self.families, self._criterion, self._monitor = families, criterion, monitor
        self._candidates: dict[tuple[int, Family], Candidate] = {}
        self.ranked: list[Candidate] = []  # the fitted ones, best first and ineligible ones last

    def get(self, k: int, family: Family) -> Candidate | None:
        """The candidate for this K and family, if one has been recorded."""
        return self._candidates.get((k, family))

    def value(self, candidate: Candidate | None) -> float:
        """A candidate's criterion, or infinity if it has not been fitted."""
        return candidate.criteria[self._criterion] if candidate and candidate.criteria else np.inf

    def record(self, candidates: Iterable[Candidate]) -> None:
        """Add candidates, replacing any of the same K and family, and rank them all again."""
        if not (new := {(one.k, one.family): one for one in candidates}):
            return
        before = self.ranked[:1]
        self._candidates |= new
        # Rounded, so that a tie goes to the simpler family, which comes first.
        self.ranked = sorted(
            (one for one in self._candidates.values() if one.criteria),
            key=lambda one: (bool(one.reason), round(self.value(one), 4)),
        )
        self._monitor.report_candidates(tuple(self.ranked))
        if self.ranked[:1] != before:
            self._monitor.report_best(self.ranked[0].fitted.end)

    def shift(self, by: float) -> None:
        """Add to every log-likelihood."""
        self.record(
            replace(one, criteria=replace(old, log_likelihood=old.log_likelihood + by))
            for one in self.ranked
            if (old := one.criteria)
        )

    def forget_from(self, k: int) -> None:
        """Remove the candidates with K components or more."""
        self._candidates = {key: one for key, one in self._candidates.items() if one.k < k}
        self.ranked = [one for one in self.ranked if one.k < k]

    def ranked_at(self, k: int) -> list[Candidate]:
        """The fitted candidates with K components, best first."""
        return [one for one in self.ranked if one.k == k]

    def leaders(self, most: int, margin: float) -> list[Candidate]:
        """Up to `most` of the best candidates, whose criteria are within `margin` of the best."""
        duplicates = self.ranked_at(1)[1:]  # with one component, several families are one model
        best = [one for one in self.ranked if one not in duplicates][:most]
        return [
            one
            for one in best
            if one.reason == best[0].reason and self.value(one) <= self.value(best[0]) + margin
        ]

    def in_order(self) -> tuple[Candidate, ...]:
        """All the candidates, fitted or not, by K and then by family."""
        found = self._candidates.values()
        return tuple(sorted(found, key=lambda one: (one.k, self.families.index(one.family))))
