"""Opens models and workspaces of format version 1 as they were saved.

That version stored a fit but not all the rules behind it, so the rules that have since changed are
kept here: which values were codes, which weights were counts, and which cluster a name was for.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
lazy import msgspec

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.document.tags import Tag, TaggedFit
from gmmstudio.analysis.fit.run import IterationState, Run
from gmmstudio.analysis.prepare.measurements import numbers_in
from gmmstudio.arrays import Floats
from gmmstudio.data.table import Column
from gmmstudio.data.table_kinds import are_counts
from gmmstudio.engine.agreement import best_matching
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.files.saved.lessons import lessons
from gmmstudio.options.parsing import AUTO, COMPONENTS, NO_TRANSFORM, show_k
from gmmstudio.options.table_options import Role, WeightType


@dataclass(frozen=True)
class _Tag:
    name: str
    colour: str
    columns: tuple[str, ...]
    mean: tuple[float, ...]  # of its cluster, in the file's units


def options(settings: Any) -> dict[str, Any]:
    """Settings as named options. They were saved as nested fields, and every fit was plain."""
    flat = {**settings, **settings["data"], **settings["stopping"]}
    names = {"identifier": "id", "excluded": "exclude_rows"}
    names |= {"rule": "stop", "tolerance": "tol", "max_iterations": "max_iter"}
    flat |= {"k": show_k(flat["k"]), "keep_codes": not flat.pop("missing_codes")}
    flat["categorical"] = []
    if not settings["k"] or len(set(settings["k"])) > 1:
        flat["clusters"] = COMPONENTS
    if flat["covariance"] == AUTO or "clusters" in flat:  # any other model is plain by default
        flat |= {"transform": NO_TRANSFORM, "distribution": "gaussian", "regularize": "off"}
    if begin := flat.get("begin"):
        flat["begin"] = [*zip(begin["weights"], begin["means"], begin["covariances"], strict=True)]
    return {names.get(key, key): flat[key] for key in flat.keys() - {"data", "stopping"}}


def workspace(contents: Any) -> Any:
    """A workspace's JSON, under the keys of version 2."""
    table, run = contents["table"], contents["run"]
    # A Windows path splits at either kind of slash.
    table["file"] = table["path"] and PureWindowsPath(table["path"]).name
    if run:
        run |= {"transform": {key: run[key] for key in ("scales", "shifts")}}
        run |= {"candidates": run["cells"]}
        for criteria in filter(None, (each["criteria"] for each in run["cells"])):
            criteria["entropy"] = criteria["doubt"]
    return contents | {"settings": options(contents["settings"]), "tagged": []}


def unpacked_arrays(arrays: dict[str, Any]) -> dict[str, Any]:
    """A run's parameters by name. Each mixture was one array of (K + 1, d + 1, d + 1)."""
    if not arrays:
        return arrays
    steps = arrays["mixtures"]
    packed = np.concatenate([steps, arrays["rivals"].reshape(-1, *steps.shape[1:])])
    return arrays | {
        "weights": packed[:, :-1, -1, -1],
        "means": packed[:, :-1, -1, :-1],
        "covariances": packed[:, :-1, :-1, :-1],
        "noise_weight": packed[:, -1, -1, -1],
    }


def upgraded(document: Document, contents: Any) -> Document:
    """The document, with what version 1 left to its rules spelt out."""
    table, data = document.table, document.settings.data
    table = replace(table, columns=tuple(map(_upgraded_column, table.columns)))
    # The stored folder is used only on the machine that has it, and is not saved again.
    stored = Path(contents["table"]["path"] or "")
    if table.path and stored.is_absolute() and stored.is_file():
        table = replace(table, path=stored)
    if data.weights:
        counts = are_counts(numbers_in(table, data.weights))
        data = replace(data, weight_type=WeightType.COUNTS if counts else WeightType.SAMPLING)
    document = replace(document, table=table, settings=replace(document.settings, data=data))
    if lesson := lessons().get(document.view.lesson):
        alike = [  # the recipe counts for more than the settings
            (scene.settings == document.settings) + 2 * (scene.data.recipe == document.recipe)
            for scene in lesson.scenes
        ]
        document = document.with_view(scene=alike.index(max(alike)))
    return document


def with_saved_tags(
    document: Document, stored: Any, run: Run | None, timeline: Sequence[IterationState]
) -> Document:
    """Give each tag to its cluster in the saved fit, and keep the others for a later fit."""
    tags = msgspec.convert(stored, tuple[_Tag, ...])
    fits, unmatched = [], set(range(len(tags)))
    if run and tags:
        columns, transform = run.dataset.columns, run.dataset.transform
        mixture = transform.unscaled(timeline[-1].em.mixture)
        matches = _match_tags(tags, columns, mixture)
        unmatched -= set(matches.values())
        found = (tags[matches[k]] if k in matches else None for k in range(mixture.k))
        shown = tuple(Tag(tag.name, tag.colour) if tag else None for tag in found)
        fits.append(TaggedFit(columns, mixture.values, shown, run.grouping))
    for columns in dict.fromkeys(tags[i].columns for i in sorted(unmatched)):
        # With only the means to go by, a tag is for the rows that are nearest to its mean.
        among = [i for i, tag in enumerate(tags) if tag.columns == columns]
        quartiles = (np.nanquantile(numbers_in(document.table, c), [0.25, 0.75]) for c in columns)
        spreads = [high - low if high > low else 1.0 for low, high in quartiles]
        means = np.array([tags[i].mean for i in among])
        spread = np.tile(np.diag(spreads) ** 2, (len(among), 1, 1))
        mixture = Mixture(np.full(len(among), 1 / len(among)), means, spread)
        kept = (Tag(tags[i].name * (i in unmatched), tags[i].colour) for i in among)
        fits.append(TaggedFit(columns, mixture.values, tuple(kept), Grouping.separate(mixture.k)))
    return replace(document, tagged=tuple(fits))


def _match_tags(tags: Sequence[_Tag], columns: Sequence[str], mixture: Mixture) -> dict[int, int]:
    """The tag of each component that has one: by its mean, within two standard deviations."""
    variances = mixture.variances
    closeness = np.zeros((len(tags), mixture.k))
    for i, tag in enumerate(tags):
        known = dict(zip(tag.columns, tag.mean, strict=True))
        if shared := [j for j, name in enumerate(columns) if name in known]:
            offsets = mixture.means[:, shared] - [known[columns[j]] for j in shared]
            distances = np.sqrt((offsets**2 / variances[:, shared]).mean(axis=1))
            closeness[i] = np.maximum(2 - distances, 0)
    pairs = zip(*best_matching(closeness), strict=True)
    return {int(k): int(i) for i, k in pairs if closeness[i, k] > 0}


def _upgraded_column(column: Column) -> Column:
    if column.numbers is not None:
        finite = column.numbers[np.isfinite(column.numbers)]
        column = replace(column, found_codes=_codes(finite))
    is_category = column.reason in ("text", "categories")
    return replace(column, role=Role.CATEGORY) if is_category else column


def _codes(values: Floats) -> tuple[float, ...]:
    """Repeated values at either end of a column, far outside its other values."""
    for sign in (1.0, -1.0) if len(values) else ():
        if codes := _codes_at_top(sign * values, sign):
            return codes + _codes(values[~np.isin(values, codes)])
    return ()


def _codes_at_top(rest: Floats, sign: float) -> tuple[float, ...]:
    """Version 1's rule for the three highest values (N,). Its thresholds must not change.

    A code lies a whole range beyond the other values if it is customary, and 50 ranges if not.
    """
    if np.count_nonzero(rest == rest.max()) < 2:
        return ()
    codes = []
    for _ in range(3):
        top = rest.max()
        codes.append(float(sign * top))
        rest = rest[rest < top]
        if len(rest) < 3 or not np.any((rest > rest.min()) & (rest < rest.max())):
            break
        span, written = rest.max() - rest[rest > rest.min()].min(), f"{sign * top:.12g}"
        customary = re.fullmatch(r"-?(9+[789]|888+|777+)(\.9+)?|-[19]", written)
        impossible = re.fullmatch(r"-99+(\.9+)?", written) and sign < 0 and rest.max() <= 0
        if impossible or top - rest.max() > span * (1 if customary else 50):
            return tuple(codes)
        if not customary:
            break
    return ()
