"""A workspace: a zip of versioned JSON, Parquet and arrays that restores the whole window."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import ZipFile

import numpy as np
lazy import msgspec

from gmmstudio.analysis.document.document import Document, Level
from gmmstudio.analysis.document.tags import TaggedFit
from gmmstudio.analysis.fit.gates import Gate
from gmmstudio.analysis.fit.result import Result, finish
from gmmstudio.analysis.fit.run import IterationState, Run, plan
from gmmstudio.analysis.prepare.dataset import prepare
from gmmstudio.data.generators import Recipe, check_row_count, generate
from gmmstudio.files.atomic import Stamp, atomic_write, stamp_of
from gmmstudio.files.opening import ZIP_DAMAGE, check_unpacked_size, opened
from gmmstudio.files.saved import records, version_1
from gmmstudio.files.saved.camera import Camera
from gmmstudio.files.saved.lessons import lesson_of
from gmmstudio.files.saved.records import check_mixture, read_settings
from gmmstudio.files.saved.stored_runs import StoredRun, restore_run, store_run
from gmmstudio.files.saved.stored_tables import StoredTable, restore_table, store_table
from gmmstudio.files.tables.formats.parquet import load_parquet, write_parquet
from gmmstudio.options.option import to_options
from gmmstudio.options.table_options import Dialect
from gmmstudio.options.view import View

SUFFIX = ".gmmstudio"
VERSION = 2  # of the format; raise it when older releases could not read the file

_DOCUMENT = "workspace.json"
_MEMORY_PER_BYTE = 4  # an estimate: members are read whole, and Parquet expands
_DAMAGE = (*ZIP_DAMAGE, SyntaxError, TokenError)  # the last two from NumPy


@dataclass(frozen=True, eq=False)
class Workspace:
    """A document with its fit, the fit's iterations and what the window showed of them."""

    document: Document
    run: Run | None = None  # None where the fit is yet to be made
    timeline: Sequence[IterationState] = ()
    camera: Camera | None = None
    path: Path | None = None  # where it was read from
    stamp: Stamp | None = None  # of that file, when it was read

    def result(self) -> Result:
        """The saved fit or, if the workspace was saved in mid-run, the one that it was making."""
        if self.run:
            return Result(self.run, self.timeline[-1], sum(each.restarts for each in self.timeline))
        settings = self.document.settings
        return finish(plan(prepare(self.document.table, settings.preparation), settings))


@dataclass(frozen=True)
class _Level:
    gate: Gate
    settings: dict[str, Any]
    view: View
    tagged: tuple[TaggedFit, ...]


@dataclass(frozen=True)
class _WorkspaceFile:
    table: StoredTable
    recipe: Recipe | None
    overrides: Dialect
    settings: dict[str, Any]
    view: View
    tagged: tuple[TaggedFit, ...]
    camera: Camera | None
    run: StoredRun | None
    levels: tuple[_Level, ...] = ()
    lesson_file: str = ""


def write_workspace(path: Path, workspace: Workspace) -> None:
    """Write a workspace at the current version."""
    document = workspace.document
    table, frames = store_table(document.table)
    run, arrays = store_run(workspace.run, workspace.timeline) if workspace.run else (None, {})
    stored = _WorkspaceFile(
        table,
        document.recipe,
        document.overrides,
        to_options(document.settings),
        document.view,
        document.tagged,
        workspace.camera,
        run,
        tuple(_Level(x.gate, to_options(x.settings), x.view, x.tagged) for x in document.levels),
        document.lesson_file if document.view.lesson else "",
    )
    with atomic_write(path) as file, ZipFile(file, "w") as archive:
        archive.writestr(_DOCUMENT, records.dumps("workspace", VERSION, stored))
        for name, frame in frames.items():
            with archive.open(f"{name}.parquet", "w", force_zip64=True) as member:
                write_parquet(member, frame)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_workspace(path: Path) -> Workspace:
    """A workspace of any version. Raises InputError for a damaged file or any other kind."""
    refusal = f"{path.name} is damaged or cut short; open another copy."
    stamp = stamp_of(path)  # first, so that a change during the read counts as later
    with opened(path) as file, records.refusing_damage(refusal, *_DAMAGE), ZipFile(file) as archive:
        check_unpacked_size(archive, "workspace", "open another copy", _MEMORY_PER_BYTE)
        text = archive.read(_DOCUMENT) if _DOCUMENT in archive.namelist() else b""
        contents = records.loads("workspace", VERSION, text, path.name)
        arrays = {
            name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
            for name in archive.namelist()
            if name.endswith(".npy")
        }
        return replace(_workspace(contents, arrays, archive, path), stamp=stamp)


def _workspace(contents: Any, arrays: dict[str, Any], archive: ZipFile, path: Path) -> Workspace:
    if is_version_1 := contents["version"] == 1:
        contents, arrays = version_1.workspace(contents), version_1.unpacked_arrays(arrays)
    stored = msgspec.convert(contents, _WorkspaceFile)
    table = restore_table(
        stored.table, lambda name: load_parquet(archive.read(f"{name}.parquet")), path.parent
    )
    settings, recipe = read_settings(stored.settings), stored.recipe
    levels = tuple(
        Level(x.gate, read_settings(x.settings), x.view, x.tagged) for x in stored.levels
    )
    document = Document(
        table,
        settings,
        recipe,
        stored.overrides,
        stored.view,
        stored.tagged,
        levels,
        stored.lesson_file,
    )
    lesson_of(document)  # a damaged lesson is refused here, and not when it is shown
    for each in (*stored.tagged, *(tags for level in levels for tags in level.tagged)):
        check_mixture(each.transform.scaled(each.components))
    if recipe:  # it must be able to generate its data again
        check_row_count(1 if recipe.n is None else recipe.n)
        generate(replace(recipe, n=1))
    if is_version_1:
        document = version_1.upgraded(document, contents)

    run, timeline = None, list[IterationState]()
    if stored.run:
        run, timeline = restore_run(stored.run, arrays, document.table, document.settings)
    if is_version_1:
        document = version_1.with_saved_tags(document, contents["tags"], run, timeline)
    return Workspace(document, run, timeline, stored.camera, path)
