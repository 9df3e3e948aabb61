"""A model as readable, versioned JSON, with no rows in it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

lazy import msgspec

from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.summaries.privacy import anonymised, too_small
from gmmstudio.data.table import Notation
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.files.atomic import write_bytes
from gmmstudio.files.opening import opened
from gmmstudio.files.saved import records, version_1
from gmmstudio.files.saved.records import read_array
from gmmstudio.options.option import to_options
from gmmstudio.options.table_options import Dialect

VERSION = 2  # of the format; raise it when older releases could not read the file


@dataclass(frozen=True)
class _Cluster:
    name: str
    weight: float
    mean: Any
    covariance: Any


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


def write_model(path: Path, model: Model) -> None:
    """Write a model, less anything in it that is one row's values."""
    model = anonymised(model)
    mixture, names, weights = model.mixture, model.grouping.names, model.mixture.weights.tolist()
    approximate = ([k + 1 for k in too_small(sizes)] for sizes in model.sizes)
    stored = _ModelFile(
        model.columns,
        model.family.code,
        tuple(map(_Cluster, names, weights, mixture.means, mixture.covariances, strict=True)),
        None if mixture.box is None else {"weight": mixture.noise_weight, "box": mixture.box},
        model.kmeans_centres,
        model.transform,
        model.codes,
        to_options(model.settings),
        model.notations,
        model.dialect,
        dict(zip(("clusters", "kmeans_centers"), approximate, strict=True)),
    )
    write_bytes(path, records.dumps("model", VERSION, stored))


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
    clusters, noise = stored.clusters, stored.noise
    k, d = len(clusters), len(set(stored.columns))
    mixture = Mixture(
        read_array([each.weight for each in clusters], k),
        read_array([each.mean for each in clusters], k, len(stored.columns)),
        read_array([each.covariance for each in clusters], k, d, d),
        float(noise["weight"]) if noise else 0.0,
        read_array(noise["box"], 2, d) if noise else None,
    )
    model = Model(
        stored.columns,
        stored.missing_codes,
        records.read_transform(stored.scaling, d),
        family_named(stored.family),
        mixture,
        read_array(stored.kmeans_centers, k, d),
        Grouping(tuple(range(1, k + 1)), tuple(each.name for each in clusters)),
        records.read_settings(stored.settings),
        stored.notations,
        stored.dialect,
    )
    mixture.check()
    records.check_mixture(model.scaled_mixture)
    records.check_points(model.transform.to_fit(model.kmeans_centres))
    return model
