"""Everything that the user has chosen. It is frozen, so undo is a stack of these."""

from dataclasses import dataclass, field, replace
from typing import Any

from gmmstudio.analysis.document.tags import TaggedFit
from gmmstudio.data.generators import Recipe
from gmmstudio.data.table import Table
from gmmstudio.options.fit_options import Settings
from gmmstudio.options.table_options import Dialect
from gmmstudio.options.view import View


@dataclass(frozen=True)
class Document:
    """A table, with the settings for fitting and showing it."""

    table: Table
    settings: Settings = field(default_factory=Settings)
    recipe: Recipe | None = None  # what generated the table, if anything did
    overrides: Dialect = field(default_factory=Dialect)  # what the user said about its file
    view: View = field(default_factory=View)
    tagged: tuple[TaggedFit, ...] = ()  # the latest first

    def with_settings(self, **changes: Any) -> Document:
        """Change some settings, and reset the choices that only made sense under the old ones."""
        old = self.settings
        changed = {name for name, value in changes.items() if value != getattr(old, name)}
        columns = changes["data"].columns if "data" in changes else old.data.columns
        reset: dict[str, Any] = {"solution": 1}
        if changed & {"k", "start", "seed"} or columns != old.data.columns:
            reset["begin"] = None
        if "covariance" in changed:
            reset["variance"] = 0.0
        return replace(self, settings=replace(old, **{**reset, **changes}))

    def with_data(self, **changes: Any) -> Document:
        """Change some of the settings that choose and scale the rows and columns."""
        return self.with_settings(data=replace(self.settings.data, **changes))

    def with_view(self, **changes: Any) -> Document:
        """Change how the fit is shown, which needs no new fit."""
        return replace(self, view=replace(self.view, **changes))

    def fits_like(self, other: Document) -> bool:
        """Whether both documents give the same fit, however they show it."""
        return self.table is other.table and self.settings == other.settings
