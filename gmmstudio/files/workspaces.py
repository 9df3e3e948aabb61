"""A workspace: a zip of versioned JSON, Parquet and arrays that restores the whole window."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gmmstudio.analysis.dataset import prepare
from gmmstudio.analysis.document import Document
from gmmstudio.analysis.run import Moment, Run
from gmmstudio.analysis.settings import Settings
from gmmstudio.analysis.tags import Tag
from gmmstudio.analysis.view import View
from gmmstudio.data.generators import Recipe
from gmmstudio.data.table import Column, Dialect, Role, Table
from gmmstudio.deferred import pl
from gmmstudio.errors import InputError
from gmmstudio.files import records
from gmmstudio.files.atomic import atomic_write
from gmmstudio.files.opening import check_unpacked_size, opened
from gmmstudio.files.stored_runs import restore_run, store_run
from gmmstudio.files.tables.limits import check_shape

SUFFIX = ".gmmstudio"
VERSION = 1

_DOCUMENT = "workspace.json"
_DAMAGE = (*records.DAMAGE, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


@dataclass(frozen=True)
class Camera:
    """What the panes show, of the timeline and of the plane."""

    iteration: int = 0
    bounds: tuple[float, float, float, float] | None = None  # None for all the data


@dataclass(frozen=True, eq=False)
class Workspace:
    document: Document
    run: Run | None = None  # None where the fit is yet to be made
    moments: Sequence[Moment] = ()
    camera: Camera | None = None
    path: Path | None = None  # where it was read from


def write_workspace(path: Path, workspace: Workspace) -> None:
    document, table = workspace.document, workspace.document.table
    run, arrays = store_run(workspace.run, workspace.moments) if workspace.run else (None, {})
    numbers = {str(j): c.numbers for j, c in enumerate(table.columns) if c.numbers is not None}
    contents = {
        "format": "gmmstudio-workspace",
        "version": VERSION,
        "table": {
            "name": table.name,
            "path": table.path and str(table.path.absolute()),
            "dialect": table.dialect,
            "notices": table.notices,
            "columns": [
                {"name": c.name, "heading": c.heading, "role": c.role, "reason": c.reason}
                for c in table.columns
            ],
        },
        "recipe": document.recipe,
        "overrides": document.overrides,
        "settings": document.settings,
        "view": document.view,
        "tags": document.tags,
        "camera": workspace.camera,
        "run": run,
    }
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_DOCUMENT, records.dumps(contents))
        for name, frame in (("cells", table.cells), ("numbers", pl.DataFrame(numbers))):
            frame.write_parquet(packed := io.BytesIO())
            archive.writestr(f"{name}.parquet", packed.getbuffer())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_workspace(path: Path) -> Workspace:
    with opened(path) as file:
        try:
            with zipfile.ZipFile(file) as archive:
                check_unpacked_size(archive, "workspace", "open another copy")
                is_ours = _DOCUMENT in archive.namelist()
                contents = json.loads(archive.read(_DOCUMENT)) if is_ours else None
                records.check_version(contents, "workspace", VERSION, path.name)
                return _workspace(contents, archive, path)
        except InputError:
            raise
        except (*_DAMAGE, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise InputError(f"{path.name} is damaged or cut short; open another copy.") from error


def _workspace(contents: Any, archive: zipfile.ZipFile, path: Path) -> Workspace:
    document = Document(
        _table(contents["table"], archive),
        records.read(Settings, contents["settings"]),
        contents["recipe"] and records.read(Recipe, contents["recipe"]),
        records.read(Dialect, contents["overrides"]),
        records.read(View, contents["view"]),
        records.read(tuple[Tag, ...], contents["tags"]),
    )
    camera = contents["camera"] and records.read(Camera, contents["camera"])
    if contents["run"] is None:
        return Workspace(document, camera=camera, path=path)

    def array(name: str) -> Any:
        return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

    dataset = prepare(document.table, document.settings.data)
    run, moments = restore_run(contents["run"], array, dataset, document.settings)
    return Workspace(document, run, moments, camera, path)


def _table(stored: Any, archive: zipfile.ZipFile) -> Table:
    cells, numbers = (_frame(archive, name) for name in ("cells", "numbers"))
    columns = tuple(
        Column(
            records.read(str, column["name"]),
            Role(column["role"]),
            numbers[str(j)].cast(pl.Float64).to_numpy() if str(j) in numbers.columns else None,
            records.read(str, column["reason"]),
            column["heading"] and records.read(str, column["heading"]),
        )
        for j, column in enumerate(stored["columns"])
    )
    if [column.name for column in columns] != cells.columns or numbers.height != cells.height:
        raise ValueError("the columns do not match the cells")
    return Table(
        records.read(str, stored["name"]),
        columns,
        cells,
        records.read(tuple[str, ...], stored["notices"]),
        stored["path"] and Path(stored["path"]),
        records.read(Dialect, stored["dialect"]),
    )


def _frame(archive: zipfile.ZipFile, name: str) -> pl.DataFrame:
    lazy = pl.scan_parquet(archive.read(f"{name}.parquet"))
    check_shape(lazy.select(pl.len()).collect().item(), len(lazy.collect_schema()))
    return lazy.collect()
