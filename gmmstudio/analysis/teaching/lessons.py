"""A lesson: a text about one idea, and a few scenes of data, a start and a view."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.document.tags import TaggedFit
from gmmstudio.analysis.fit.result import Result, finish
from gmmstudio.analysis.fit.run import plan
from gmmstudio.analysis.prepare.dataset import prepare
from gmmstudio.data.generators import Recipe
from gmmstudio.data.table import Table
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.options.fit_options import Settings
from gmmstudio.options.view import View

OWN = "own"  # the name of every lesson that is not built in

# What the lesson's card shows of all its scenes at once: their criteria against K, or their fits.
type Overview = Literal["", "criteria", "pictures"]


@dataclass(frozen=True, eq=False)
class LessonData:
    """A table that one or more scenes use. It is made when it is first wanted."""

    make: Callable[[], Table]
    recipe: Recipe | None = None

    @cached_property
    def table(self) -> Table:
        """The same object for every scene, so that a change of scene keeps the plot still."""
        return self.make()


@dataclass(frozen=True)
class LessonScene:
    """One example in a lesson."""

    label: str
    text: str  # shown after the lesson's own
    data: LessonData
    settings: Settings
    view: View
    tagged: tuple[TaggedFit, ...]
    iteration: int | None  # at which to open, paused; None to play the run
    bounds: tuple[float, float, float, float] | None  # of the plot; None for all the data


@dataclass(frozen=True, eq=False)
class Lesson:
    """A text about one idea, and the scenes that show it."""

    name: str
    title: str
    text: str
    scenes: tuple[LessonScene, ...]
    outcome: str  # how each scene that has been seen is summed up, with fields such as $bic
    pictured: int  # the scene in the gallery
    overview: Overview
    contents: str  # of its file, unless it is built in

    def document(self, scene: int = 0) -> Document:
        """A scene, ready to be shown."""
        own = self.scenes[scene]
        view = replace(own.view, lesson=self.name, scene=scene)
        shown = Document(own.data.table, own.settings, own.data.recipe, view=view)
        return replace(shown, tagged=own.tagged, lesson_file=self.contents)

    def result(self, scene: int, monitor: Monitor = SILENT) -> Result:
        """A scene's fit, taken to its end."""
        own = self.scenes[scene]
        dataset = prepare(own.data.table, own.settings.preparation)
        return finish(plan(dataset, own.settings, monitor))

    def holds(self, table: Table) -> bool:
        """Whether a table is one of this lesson's, unchanged."""
        return any(vars(scene.data).get("table") is table for scene in self.scenes)
