"""A lesson's file: TOML that holds its text and its scenes, and any table that they need."""

import io
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

lazy import msgspec
lazy import tomli_w

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.document.tags import TaggedFit
from gmmstudio.analysis.teaching.lessons import OWN, Lesson, LessonData, LessonScene, Overview
from gmmstudio.data.generators import Recipe, check_row_count, generate, kind_named
from gmmstudio.data.table import Table
from gmmstudio.errors import TooLarge
from gmmstudio.files.atomic import atomic_write
from gmmstudio.files.opening import opened
from gmmstudio.files.photos import for_sharing, read_pixel_table
from gmmstudio.files.saved import records
from gmmstudio.files.saved.camera import Camera
from gmmstudio.files.saved.stored_tables import StoredTable, restore_table, store_table
from gmmstudio.files.tables import read_table
from gmmstudio.files.tables.formats.parquet import load_parquet, write_parquet
from gmmstudio.options.option import to_options
from gmmstudio.options.view import View
from gmmstudio.resources import ASSETS, PHOTOS, SAMPLES

SUFFIX = ".gmmlesson"
VERSION = 1  # of the format; raise it when older releases could not read the file
MOST_SCENES = 12  # each has a button in the lesson's card

_MOST_BYTES = 100 * 10**6  # the file is kept in memory, and within any workspace saved from it


@dataclass(frozen=True)
class DraftScene:
    """What the window showed when the teacher added a scene, with the teacher's words."""

    document: Document
    camera: Camera
    label: str = ""
    text: str = ""
    paused: bool = False  # whether to open at the camera's iteration


@dataclass(frozen=True)
class _Table:
    record: str  # a `StoredTable`, as JSON
    frames: dict[str, bytes]  # Parquet, as base64


@dataclass(frozen=True)
class _Scene:
    label: str = ""
    text: str = ""
    data: dict[str, Any] = field(default_factory=dict)  # a recipe, `sample`, `photo` or a `table`
    fit: dict[str, Any] = field(default_factory=dict)  # options of `gmmstudio fit`
    view: dict[str, Any] = field(default_factory=dict)
    names: str = "[]"  # the clusters' names and colours, as JSON
    iteration: int | None = None
    bounds: tuple[float, float, float, float] | None = None


@dataclass(frozen=True)
class _LessonFile(_Scene):
    """Each scene inherits `data`, `fit` and `view`."""

    title: str = ""
    outcome: str = ""
    pictured: int = 0
    overview: Overview = ""
    scenes: tuple[_Scene, ...] = (_Scene(),)
    tables: tuple[_Table, ...] = ()


@cache
def lessons() -> dict[str, Lesson]:
    """The built-in lessons by name, in the order of their files, such as 01-two-blobs."""
    paths = sorted((ASSETS / "lessons").glob(f"*{SUFFIX}"))
    named = {path.stem.partition("-")[2]: path for path in paths}
    return {name: _lesson(path.read_text("utf-8"), name, path.name) for name, path in named.items()}


def lesson_of(document: Document) -> Lesson | None:
    """The lesson that a document is a scene of, if any."""
    if document.view.lesson == OWN and document.lesson_file:
        return own_lesson(document.lesson_file)
    return lessons().get(document.view.lesson) if document.view.lesson else None


@lru_cache(maxsize=2)
def own_lesson(contents: str) -> Lesson:
    """The lesson in a file's contents, with its tables read. Raises InputError if it is none."""
    lesson = _lesson(contents, OWN, "That file")
    with records.refusing_damage("A table in the lesson is damaged; open another copy."):
        for scene in lesson.scenes:
            if not scene.data.table.n_rows:
                raise ValueError("an empty table")
    return lesson


def read_lesson(path: Path) -> Lesson:
    """Raises InputError for a damaged file or any other kind."""
    with opened(path) as file:
        _check_size(path.stat().st_size)
        return own_lesson(file.read().decode("utf-8-sig", "replace"))


def _check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise TooLarge(f"A lesson can be {_MOST_BYTES // 10**6} MB at most; use smaller tables.")


def _lesson(contents: str, name: str, file_name: str) -> Lesson:
    with records.refusing_damage(f"{file_name} is not a whole lesson; open another copy."):
        entries = tomllib.loads(contents)
        records.check_format("lesson", VERSION, entries, file_name)
        stored = msgspec.convert(entries, _LessonFile)
        if not 0 <= stored.pictured < len(stored.scenes) <= MOST_SCENES:
            raise ValueError("too few scenes, or too many")
        source = cache(partial(_data, stored.tables))
        scenes = tuple(_scene(stored, scene, source) for scene in stored.scenes)
    about = stored.outcome, stored.pictured, stored.overview, contents * (name == OWN)
    return Lesson(name, stored.title, stored.text.strip(), scenes, *about)


def _scene(lesson: _Scene, scene: _Scene, source: Callable[..., LessonData]) -> LessonScene:
    tagged = msgspec.json.decode(scene.names, type=tuple[TaggedFit, ...])
    for each in tagged:
        records.check_mixture(each.transform.scaled(each.components))
    return LessonScene(
        scene.label,
        scene.text.strip(),
        source(**lesson.data | scene.data),
        records.read_settings(lesson.fit | scene.fit),
        msgspec.convert(lesson.view | scene.view, View),
        tagged,
        scene.iteration,
        Camera(scene.iteration, scene.bounds).bounds,
    )


def _data(tables: Sequence[_Table], /, **data: Any) -> LessonData:
    if "sample" in data:
        return LessonData(partial(read_table, SAMPLES[data["sample"]]))
    if "photo" in data:
        return LessonData(partial(read_pixel_table, PHOTOS[data["photo"]]))
    if "table" in data:
        return LessonData(partial(_restored, tables[data["table"]]))
    recipe = msgspec.convert(data, Recipe)
    check_row_count(kind_named(recipe.kind).n if recipe.n is None else recipe.n)
    return LessonData(partial(generate, recipe), recipe)


def _restored(table: _Table) -> Table:
    record = msgspec.json.decode(table.record, type=StoredTable)
    return restore_table(record, lambda name: load_parquet(table.frames[name]), None)


def write_lesson(path: Path, title: str, text: str, scenes: Sequence[DraftScene]) -> None:
    """Write a lesson. Generated data is written as its recipe, and any other table whole."""
    tables = list(
        {id(s.document.table): s.document.table for s in scenes if not s.document.recipe}.values()
    )
    stored = _LessonFile(
        title=title,
        text=text,
        scenes=tuple(_stored_scene(scene, tables) for scene in scenes),
        tables=tuple(map(_stored_table, tables)),
    )
    entries = {"format": "gmmstudio-lesson", "version": VERSION, **msgspec.to_builtins(stored)}
    contents = tomli_w.dumps(_without_nulls(entries), multiline_strings=True).encode(
        errors="replace"
    )
    _check_size(len(contents))
    with atomic_write(path) as file:
        file.write(contents)


def _stored_scene(scene: DraftScene, tables: Sequence[Table]) -> _Scene:
    document = scene.document
    return _Scene(
        scene.label,
        scene.text,
        asdict(document.recipe)
        if document.recipe
        else {"table": [table is document.table for table in tables].index(True)},
        to_options(document.settings),
        {k: x for k, x in asdict(document.view).items() if k not in ("lesson", "scene")},
        msgspec.json.encode(document.tagged).decode(),
        (scene.camera.iteration or 0) if scene.paused else None,
        scene.camera.bounds,
    )


def _stored_table(table: Table) -> _Table:
    record, frames = store_table(replace(table, photo=table.photo and for_sharing(table.photo)))
    files = {name: io.BytesIO() for name in frames}
    for name, frame in frames.items():
        write_parquet(files[name], frame)
    packed = {name: file.getvalue() for name, file in files.items()}
    return _Table(msgspec.json.encode(record).decode(), packed)


def _without_nulls(value: Any) -> Any:
    """TOML has no null. An entry that is left out is read as its default, which is None."""
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list | tuple) else value
