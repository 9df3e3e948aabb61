"""A model as readable, versioned JSON, with no rows in it."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from gmmstudio.analysis.model import Model
from gmmstudio.analysis.privacy import too_small, without_rows
from gmmstudio.analysis.settings import Settings
from gmmstudio.data.scaling import Scaling
from gmmstudio.data.table import Dialect, Notation
from gmmstudio.engine.families import family_named
from gmmstudio.engine.mixture import Mixture
from gmmstudio.files import records
from gmmstudio.files.atomic import write_bytes
from gmmstudio.files.opening import opened
from gmmstudio.files.plausibility import check_mixture, check_points

VERSION = 2


def write_model(path: Path, model: Model) -> None:
    """Write a model, less anything in it that is one row's values."""
    model = without_rows(model)
    mixture = model.mixture
    clusters = zip(model.names, mixture.weights, mixture.means, mixture.covariances, strict=True)
    document = {
        "format": "gmmstudio-model",
        "version": VERSION,
        "columns": model.columns,
        "family": model.family.code,
        "clusters": [
            {"name": name, "weight": float(weight), "mean": mean, "covariance": covariance}
            for name, weight, mean, covariance in clusters
        ],
        "noise": None
        if mixture.box is None
        else {"weight": mixture.noise_weight, "box": mixture.box},
        "kmeans_centers": model.kmeans_centres,
        "scaling": model.scaling,
        "missing_codes": model.codes,
        "notations": model.notations,
        "dialect": model.dialect,
        "approximate": {
            key: [k + 1 for k in too_small(sizes)]
            for key, sizes in zip(("clusters", "kmeans_centers"), model.sizes, strict=True)
        },
        "settings": model.settings,
    }
    write_bytes(path, records.dumps(document))


def read_model(path: Path) -> Model:
    refusal = f"{path.name} is damaged or cut short; save the model again."
    with opened(path) as file, records.refusing_damage(refusal):
        document = json.load(file) if b"{" in file.peek(64)[:64] else None
        records.check_version(document, "model", VERSION, path.name)
        model = _model(document)
        _check(model)
        return model


def _model(document: Any) -> Model:
    columns = records.read(tuple[str, ...], document["columns"])
    clusters, noise = document["clusters"], document["noise"]
    k, d = len(clusters), len(set(columns))

    def of_clusters(key: str, *shape: int) -> np.ndarray:
        return records.read_array([cluster[key] for cluster in clusters], k, *shape)

    mixture = Mixture.of(
        of_clusters("weight"),
        of_clusters("mean", len(columns)),
        of_clusters("covariance", d, d),
        records.read(float, noise["weight"]) if noise else 0.0,
        records.read_array(noise["box"], 2, d) if noise else None,
    )
    scaling = Scaling(
        *(records.read_array(document["scaling"][key], d) for key in ("scales", "shifts"))
    )
    codes = document["missing_codes"].items()
    return Model(
        columns,
        {name: records.read(tuple[float, ...], values) for name, values in codes},
        scaling,
        family_named(document["family"]),
        mixture,
        records.read_array(document["kmeans_centers"], k, d),
        tuple(records.read(str, cluster["name"]) for cluster in clusters),
        records.read(Settings, document["settings"]),
        {
            name: records.read(Notation, each)
            for name, each in document.get("notations", {}).items()
        },
        records.read(Dialect, document.get("dialect", {})),
    )


def _check(model: Model) -> None:
    """The kernels trust what they are given, and they are given the model in its scaled units."""
    if model.scaling.scales.min() <= 0:
        raise ValueError("a scale is not positive")
    model.mixture.check()
    check_mixture(model.scaled_mixture)
    check_points(model.scaling.to_fit(model.kmeans_centres))
