"""The lessons: each a few scenes of data and a start, and what to watch for."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from gmmstudio.analysis.document.document import Document
from gmmstudio.data.generators import Recipe, generate
from gmmstudio.options.fit_options import Settings, settings_from
from gmmstudio.options.view import View
from gmmstudio.resources import ASSETS

_DEFAULTS = {"covariance": "full", "start": "random", "noise": "off", "standardize": False}


@dataclass(frozen=True)
class LessonScene:
    """One example in a lesson: the data to generate, and how to fit it."""

    label: str
    recipe: Recipe
    options: dict[str, Any]  # those of `gmmstudio fit`


@dataclass(frozen=True)
class Lesson:
    """A text about one idea, and the scenes that show it."""

    name: str
    title: str
    text: str
    view: View
    scenes: tuple[LessonScene, ...]
    outcome: str  # how each scene that has been seen is summed up
    pictured: int  # the scene in the gallery

    def settings(self, scene: int) -> Settings:
        """How a scene is fitted."""
        return settings_from(**{**_DEFAULTS, **self.scenes[scene].options})

    def document(self, scene: int = 0) -> Document:
        """A scene, ready to be shown."""
        recipe, view = self.scenes[scene].recipe, replace(self.view, scene=scene)
        return Document(generate(recipe), self.settings(scene), recipe, view=view)


@cache
def lessons() -> dict[str, Lesson]:
    """The lessons in lessons.toml, by name. A scene inherits its lesson's data and options."""
    stored = tomllib.loads((ASSETS / "lessons.toml").read_text(encoding="utf-8"))
    return {name: _lesson(name, entry) for name, entry in stored.items()}


def _lesson(name: str, entry: dict[str, Any]) -> Lesson:
    scenes = tuple(
        LessonScene(
            scene.get("label", ""),
            Recipe(**{**entry.get("data", {}), **scene.get("data", {})}),
            {**entry.get("fit", {}), **scene.get("fit", {})},
        )
        for scene in entry.get("scenes", [{}])
    )
    text, view = " ".join(entry["text"].split()), View(lesson=name, **entry.get("view", {}))
    outcome, pictured = entry.get("outcome", ""), entry.get("pictured", 0)
    return Lesson(name, entry["title"], text, view, scenes, outcome, pictured)
