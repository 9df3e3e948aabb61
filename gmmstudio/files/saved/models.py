"""A model as readable, versioned JSON, with no rows in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
lazy import msgspec

from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.prepare.categories import sizes_of
from gmmstudio.analysis.summaries.privacy import anonymised, too_small
from gmmstudio.data.table import Notation
from gmmstudio.engine.model.covariances import Covariances, Factored, upright_if_diagonal
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.files.atomic import write_bytes
from gmmstudio.files.opening import opened
from gmmstudio.files.saved import records, version_1
from gmmstudio.files.saved.records import read_array
from gmmstudio.options.fit_options import Distribution
from gmmstudio.options.option import to_options
from gmmstudio.options.table_options import Dialect

VERSION = 2  # of the format; raise it when older releases could not read the file


@dataclass(frozen=True)
class _Cluster:
    name: str
    weight: float
    mean: Any
    covariance: Any
    probabilities: Any = ()  # of each level of each categorical column, in order


@dataclass(frozen=True)
class _Component:
    cluster: int  # from 1
    weight: float
    mean: Any
    covariance: Any  # a matrix, or else its unique `variances` and its `loadings`
    probabilities: Any = ()


@dataclass(frozen=True)
class _ModelFile:
    columns: tuple[str, ...]
    family: str
    clusters: tuple[_Cluster, ...]
    noise: dict[str, Any] | None
    kmeans_centers: Any
    scaling: Any
    missing_codes: dict[str, tuple[float, ...]]
    settings: dict[str, Any]
    notations: dict[str, Notation] = field(default_factory=dict)
    dialect: Dialect = field(default_factory=Dialect)
    approximate: Any = None
    components: tuple[_Component, ...] | None = None  # None where they are the clusters
    transforms: dict[str, str] = field(default_factory=dict)
    dof: float | None = None  # None for Gaussians
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of categorical columns


def write_model(path: Path, model: Model) -> None:
    """Write a model, less anything in it that is one row's values."""
    model = anonymised(model)
    mixture, d = model.mixture, len(model.columns)
    parts = mixture.measured.means, mixture.measured.covariances, mixture.means[:, d:]
    approximate = ([k + 1 for k in too_small(sizes)] for sizes in model.sizes)
    box, heavy = model.components.box, model.distribution is Distribution.T
    needed = heavy or model.transforms or model.grouping.has_joins or model.components.n_factors
    stored = _ModelFile(
        model.columns,
        model.family.code,
        tuple(map(_Cluster, model.names, mixture.weights.tolist(), *parts, strict=True)),
        None if box is None else {"weight": mixture.noise_weight, "box": box},
        model.kmeans_centres,
        records.stored_scaling(model.transform.first(d)),
        model.codes,
        to_options(model.settings),
        model.notations,
        model.dialect,
        dict(zip(("clusters", "components", "kmeans_centers"), approximate, strict=True)),
        _stored_components(model) if needed else None,
        model.transforms,
        model.components.dof if heavy else None,
        dict(model.levels),
    )
    write_bytes(path, records.dumps("model", VERSION, stored))


def _stored_components(model: Model) -> tuple[_Component, ...]:
    mixture, d = model.components, len(model.columns)
    spreads: Any = mixture.measured.spreads
    if isinstance(spreads, Factored):
        pairs = zip(spreads.unique, spreads.loadings, strict=True)
        spreads = [{"variances": unique, "loadings": loadings} for unique, loadings in pairs]
    numbers = [cluster + 1 for cluster in model.grouping.clusters]
    parts = mixture.weights.tolist(), mixture.means[:, :d], spreads, mixture.means[:, d:]
    return tuple(map(_Component, numbers, *parts, strict=True))


def _read_spreads(stored: Sequence[Any], d: int) -> Covariances:
    if not isinstance(stored[0], dict):
        return upright_if_diagonal(read_array(stored, len(stored), d, d))
    k, q = len(stored), len(stored[0]["loadings"])
    unique, loadings = ([each[key] for each in stored] for key in ("variances", "loadings"))
    return Factored(read_array(unique, k, d), read_array(loadings, k, q, d))


def read_model(path: Path) -> Model:
    """A model of any version. Raises InputError for any other file."""
    refusal = f"{path.name} is damaged or cut short; save the model again."
    with opened(path) as file, records.refusing_damage(refusal):
        contents = file.read() if b"{" in file.peek(64)[:64] else b""
        document = records.loads("model", VERSION, contents, path.name)
        if document["version"] == 1:
            document["settings"] = version_1.options(document["settings"])
        return _model(msgspec.convert(document, _ModelFile))


def _model(stored: _ModelFile) -> Model:
    clusters = _mixture(stored, stored.clusters)
    components = _mixture(stored, stored.components or stored.clusters)
    components = replace(components, dof=math.inf if stored.dof is None else stored.dof)
    transform = records.read_transform(stored.scaling, stored.columns, stored.transforms)
    transform = transform.with_indicators(sum(clusters.categories))
    numbers = [each.cluster - 1 for each in stored.components or ()] or range(clusters.k)
    grouping = records.read_grouping(numbers, components.k)
    if grouping.n_clusters != clusters.k:
        raise ValueError("a cluster has no component")
    model = Model(
        stored.columns,
        stored.missing_codes,
        transform,
        family_named(stored.family),
        replace(clusters, box=None if clusters.box is None else transform.undone(clusters.box)),
        components,
        grouping,
        tuple(each.name for each in stored.clusters),
        read_array(stored.kmeans_centers, clusters.k, clusters.d),
        records.read_settings(stored.settings),
        stored.notations,
        stored.dialect,
        levels=stored.levels,
    )
    components.check()
    records.check_mixture(model.scaled_mixture)
    records.check_points(transform.to_fit(model.kmeans_centres))
    return model


def _mixture(stored: _ModelFile, parts: Sequence[_Cluster | _Component]) -> Mixture:
    k, d, noise = len(parts), len(set(stored.columns)), stored.noise
    sizes = sizes_of(stored.levels)
    if 0 in sizes or not d + len(sizes):
        raise ValueError("a column has no levels, or there is no column")
    probabilities = read_array([each.probabilities for each in parts], k, sum(sizes))
    return Mixture(
        read_array([each.weight for each in parts], k),
        read_array([each.mean for each in parts], k, len(stored.columns)),
        _read_spreads([each.covariance for each in parts], d),
        float(noise["weight"]) if noise else 0.0,
        read_array(noise["box"], 2, d + sum(sizes)) if noise else None,
    ).with_probabilities(np.split(probabilities, np.cumsum(sizes, dtype=int), axis=1)[:-1])
