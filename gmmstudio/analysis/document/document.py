"""Everything that the user has chosen. It is frozen, so undo is a stack of these."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gmmstudio.analysis.document.tags import TaggedFit
from gmmstudio.analysis.fit.gates import Gate
from gmmstudio.analysis.fit.run import Run
from gmmstudio.data.generators import Recipe
from gmmstudio.data.table import Table
from gmmstudio.options.fit_options import AFTER_EM, Settings
from gmmstudio.options.table_options import Dialect
from gmmstudio.options.view import View


@dataclass(frozen=True)
class Level:
    """One fit of a drill-down, as the user left it."""

    gate: Gate
    settings: Settings
    view: View
    tagged: tuple[TaggedFit, ...] = ()


@dataclass(frozen=True)
class Document:
    """A table, with the settings for fitting and showing it."""

    table: Table
    settings: Settings = field(default_factory=Settings)
    recipe: Recipe | None = None  # what generated the table, if anything did
    overrides: Dialect = field(default_factory=Dialect)  # what the user said about its file
    view: View = field(default_factory=View)
    tagged: tuple[TaggedFit, ...] = ()  # the latest first
    levels: tuple[Level, ...] = ()  # each fit of a drill-down, if there has been one
    lesson_file: str = ""  # the contents of the lesson on show, unless it is built in

    @property
    def gates(self) -> tuple[Gate, ...]:
        """The rows of each level."""
        return tuple(level.gate for level in self.levels)

    def with_settings(self, **changes: Any) -> Document:
        """Change some settings, and reset the choices that only made sense under the old ones."""
        old = self.settings
        changed = {name for name, value in changes.items() if value != getattr(old, name)}
        data = changes.get("data", old.data)
        units, old_units = ((x.columns, x.categorical, x.transforms) for x in (data, old.data))
        reset: dict[str, Any] = {} if changes.keys() <= AFTER_EM else {"solution": 1}
        if changed & {"k", "start", "seed"} or units != old_units:
            reset["begin"] = None
        # A list of joins is for one fit, and a count of clusters for one K.
        if changed & {"k", "begin"} or (changed - AFTER_EM and isinstance(old.clusters, tuple)):
            reset["clusters"] = None
        if changed & {"distribution"}:
            reset["dof"] = 0.0
        if "begin" in changed or "begin" in reset:
            reset["numbers"] = None
        if "covariance" in changed:
            reset["variance"] = 0.0
        if "start" in changed and not changes["start"]:
            reset["prior"] = 0.0
        settings = replace(old, **{**reset, **changes})
        # Half steps explain EM's updates, which variational Bayes does not make.
        view = replace(self.view, half_steps=False) if settings.prior else self.view
        return replace(self, settings=settings, view=view)

    def pinned_to(self, run: Run | None, floors: bool = False) -> Document:
        """Ask outright for the transforms and tails that a run chose, as a spelt-out model must.

        Its floors are kept if it rests on them, or if `floors` is set.
        """
        if not run:
            return self
        fit, settings = run.fit, self.settings
        rests = fit.solution and fit.problem.rests_on_floors(fit.solution.end.mixture)
        options = fit.component_options
        wanted = ["distribution", "dof"] * bool(options["dof"])
        wanted += ["regularize"] * bool(fit.problem.regularised and (floors or rests))
        pinned = replace(settings, **{name: options[name] for name in wanted})
        return replace(self, settings=pinned).with_transforms(run.dataset.transforms)

    def with_transforms(self, transforms: Mapping[str, str]) -> Document:
        """Give some columns these transforms, and leave the others as they are."""
        merged = tuple((dict(self.settings.data.transforms) | dict(transforms)).items())
        return (
            self if merged == self.settings.data.transforms else self.with_data(transforms=merged)
        )

    def with_data(self, **changes: Any) -> Document:
        """Change some of the settings that choose and scale the rows and columns."""
        return self.with_settings(data=replace(self.settings.data, **changes))

    def with_table(self, table: Table) -> Document:
        """With other rows, and so without the choices that name rows by their numbers."""
        cleared = self.with_data(rows="", exclude_rows="", known_rows=())
        return replace(cleared, table=table, levels=())

    def with_view(self, **changes: Any) -> Document:
        """Change how the fit is shown, which needs no new fit."""
        return replace(self, view=replace(self.view, **changes))

    def fits_like(self, other: Document) -> bool:
        """Whether both documents give the same fit, however they show it."""
        return self.table is other.table and self.settings == other.settings
