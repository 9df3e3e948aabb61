"""What an analyst would write with scikit-learn and polars.

python -m benchmarks.peers.script TASK FILE K, where TASK is fit, export, report or predict.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

_SAMPLE = 4096


def fit(X: np.ndarray, k: int, **options) -> tuple[GaussianMixture, KMeans]:
    return GaussianMixture(k, random_state=0, **options).fit(X), KMeans(k, random_state=0).fit(X)


def export(table: pl.DataFrame, mixture: GaussianMixture, kmeans: KMeans, path: Path) -> None:
    X = table.to_numpy()
    probabilities = mixture.predict_proba(X)
    table.with_columns(
        cluster=probabilities.argmax(axis=1),
        **{f"p_{k}": column for k, column in enumerate(probabilities.T)},
        uncertainty=1 - probabilities.max(axis=1),
        log_density=mixture.score_samples(X),
        kmeans_cluster=kmeans.predict(X),
    ).write_csv(path)


def report(X: np.ndarray, *models: GaussianMixture | KMeans) -> None:
    """Only the report's dearest numbers, the two silhouettes. Nothing is drawn."""
    for model in models:
        silhouette_score(X[:_SAMPLE], model.predict(X)[:_SAMPLE])


if __name__ == "__main__":
    task, file, k = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
    table = pl.read_csv(file)
    X = table.to_numpy()
    models = fit(X[:200] if task == "predict" else X, k)  # a small fit stands in for loading one
    if task in ("export", "predict"):
        export(table, *models, file.with_name("peer.csv"))
    elif task == "report":
        report(X, *models)
