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
    table: Table
    settings: Settings = field(default_factory=Settings)
    recipe: Recipe | None = None  # what generated the table, if anything did
    overrides: Dialect = field(default_factory=Dialect)  # what the user said about its file
    view: View = field(default_factory=View)
    tagged: tuple[TaggedFit, ...] = ()  # the latest first

    def with_settings(self, **changes: Any) -> Document:
        """A change also lets go of the choices that were made under the old settings."""
        old = self.settings
        changed = {name for name, value in changes.items() if value != getattr(old, name)}
        columns = changes["data"].columns if "data" in changes else old.data.columns
        lapsed: dict[str, Any] = {"solution": 1}
        if changed & {"k", "start", "seed"} or columns != old.data.columns:
            lapsed["begin"] = None
        if "covariance" in changed:
            lapsed["variance"] = 0.0
        return replace(self, settings=replace(old, **{**lapsed, **changes}))

    def with_data(self, **changes: Any) -> Document:
        return self.with_settings(data=replace(self.settings.data, **changes))

    def with_view(self, **changes: Any) -> Document:
        return replace(self, view=replace(self.view, **changes))

    def fits_like(self, other: Document) -> bool:
        return self.table is other.table and self.settings == other.settings
