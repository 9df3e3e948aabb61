"""A workspace: a zip of versioned JSON, Parquet and arrays that restores the whole window."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import ZipFile

import numpy as np

from gmmstudio.analysis.dataset import prepare
from gmmstudio.analysis.document import Document
from gmmstudio.analysis.result import Result, finish
from gmmstudio.analysis.run import Moment, Run, plan
from gmmstudio.analysis.settings import Settings
from gmmstudio.analysis.tags import TaggedFit
from gmmstudio.analysis.view import View
from gmmstudio.data.generators import Recipe
from gmmstudio.data.table import Dialect
from gmmstudio.files import records, version_1
from gmmstudio.files.atomic import Stamp, atomic_write, stamp_of
from gmmstudio.files.opening import ZIP_DAMAGE, check_unpacked_size, opened
from gmmstudio.files.plausibility import check_mixture, check_recipe, check_settings
from gmmstudio.files.stored_runs import restore_run, store_run
from gmmstudio.files.stored_tables import restore_table, store_table
from gmmstudio.files.tables.parquet import load_parquet, write_parquet
from gmmstudio.memory import require_memory

SUFFIX = ".gmmstudio"
VERSION = 2

_DOCUMENT = "workspace.json"
_MEMORY_PER_BYTE = 4
_NEAREST, _FARTHEST = 1e-100, 1e100
_DAMAGE = (*ZIP_DAMAGE, SyntaxError, TokenError)  # the last two from NumPy


@dataclass(frozen=True)
class Camera:
    """What the panes show, of the timeline and of the plane."""

    iteration: int = 0
    bounds: tuple[float, float, float, float] | None = None  # None for all the data

    def __post_init__(self) -> None:
        # Zooming too far must not keep work from being saved or opened.
        left, right, bottom, top = self.bounds or (0, 0, 0, 0)
        if not all(_NEAREST < span < _FARTHEST for span in (right - left, top - bottom)):
            object.__setattr__(self, "bounds", None)


@dataclass(frozen=True, eq=False)
class Workspace:
    document: Document
    run: Run | None = None  # None where the fit is yet to be made
    moments: Sequence[Moment] = ()
    camera: Camera | None = None
    path: Path | None = None  # where it was read from
    stamp: Stamp | None = None  # of that file, when it was read

    def result(self) -> Result:
        """The saved fit or, if the workspace was saved in mid-run, the one that it was making."""
        if self.run:
            return Result(self.run, self.moments[-1], sum(each.restarts for each in self.moments))
        settings = self.document.settings
        return finish(plan(prepare(self.document.table, settings.data), settings))


def write_workspace(path: Path, workspace: Workspace) -> None:
    document = workspace.document
    table, frames = store_table(document.table)
    run, arrays = store_run(workspace.run, workspace.moments) if workspace.run else (None, {})
    contents = {
        "format": "gmmstudio-workspace",
        "version": VERSION,
        "table": table,
        "recipe": document.recipe,
        "overrides": document.overrides,
        "settings": document.settings,
        "view": document.view,
        "tagged": document.tagged,
        "camera": workspace.camera,
        "run": run,
    }
    with atomic_write(path) as file, ZipFile(file, "w") as archive:
        archive.writestr(_DOCUMENT, records.dumps(contents))
        for name, frame in frames.items():
            with archive.open(f"{name}.parquet", "w", force_zip64=True) as member:
                write_parquet(member, frame)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_workspace(path: Path) -> Workspace:
    refusal = f"{path.name} is damaged or cut short; open another copy."
    stamp = stamp_of(path)  # first, so that a change during the read counts as later
    with opened(path) as file, records.refusing_damage(refusal, *_DAMAGE), ZipFile(file) as archive:
        unpacked = check_unpacked_size(archive, "workspace", "open another copy")
        require_memory(_MEMORY_PER_BYTE * unpacked, "open this workspace")
        is_ours = _DOCUMENT in archive.namelist()
        contents = json.loads(archive.read(_DOCUMENT)) if is_ours else None
        records.check_version(contents, "workspace", VERSION, path.name)
        return replace(_workspace(contents, archive, path), stamp=stamp)


def _workspace(contents: Any, archive: ZipFile, path: Path) -> Workspace:
    def array(name: str) -> Any:
        return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

    is_version_1 = contents["version"] == 1
    table = restore_table(
        version_1.stored_table(contents["table"]) if is_version_1 else contents["table"],
        lambda name: load_parquet(archive.read(f"{name}.parquet")),
        path.parent,
    )
    document = Document(
        table,
        records.read(Settings, contents["settings"]),
        records.read_optional(Recipe, contents["recipe"]),
        records.read(Dialect, contents["overrides"]),
        records.read(View, contents["view"]),
        records.read(tuple[TaggedFit, ...], [] if is_version_1 else contents["tagged"]),
    )
    check_settings(document.settings)
    for fit in document.tagged:
        check_mixture(fit.mixture.mixture)
    if document.recipe:
        check_recipe(document.recipe)
    if is_version_1:
        document = version_1.upgraded(document, contents)

    run, moments = None, list[Moment]()
    if contents["run"] is not None:
        run, moments = restore_run(contents["run"], array, document.table, document.settings)
    if is_version_1:
        document = version_1.with_tags(document, contents["tags"], run, moments)
    return Workspace(
        document, run, moments, records.read_optional(Camera, contents["camera"]), path
    )
