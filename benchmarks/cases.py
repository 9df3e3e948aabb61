"""Inputs that nothing was tuned to: a new seed makes new ones."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from gmmstudio import analyse

ROWS, COLUMNS = (200, 20_000, 2_000_000), (1, 2, 8, 50)


@dataclass(frozen=True)
class Case:
    """Tilted clusters, some of which overlap."""

    n: int
    d: int
    seed: int
    folder: Path
    k: int = 4

    def __str__(self) -> str:
        return f"{self.n:,} × {self.d}"

    @cached_property
    def labels(self) -> np.ndarray:
        return np.random.default_rng([self.seed, 0]).integers(self.k, size=self.n)

    @cached_property
    def X(self) -> np.ndarray:
        random, d = np.random.default_rng([self.seed, 1]), self.d
        X = random.normal(size=(self.n, d))
        for label in range(self.k):
            tilt = np.eye(d) + random.normal(size=(d, d)) * 0.5 / d**0.5
            rows = self.labels == label
            X[rows] = X[rows] @ tilt + random.normal(size=d) * 8 / d**0.5
        return X.round(6)

    @property
    def has_missing(self) -> np.ndarray:
        """One cell in twenty is missing."""
        gaps = np.random.default_rng([self.seed, 2]).random(self.X.shape) < 0.05
        return np.where(gaps, np.nan, self.X)

    @cached_property
    def weights(self) -> np.ndarray:
        return np.random.default_rng([self.seed, 3]).integers(1, 4, self.n).astype(float)

    @cached_property
    def rough_labels(self) -> np.ndarray:
        """A partition from which EM has far to go."""
        return np.where(np.arange(self.n) % 2, self.labels, np.roll(self.labels, 1))

    @property
    def start(self) -> dict:
        """As options for a GaussianMixture, ours or scikit-learn's."""
        return {
            "weights_init": np.full(self.k, 1 / self.k),
            "means_init": self.X[: self.k],
            "precisions_init": np.tile(np.eye(self.d) / self.X[:1000].var(), (self.k, 1, 1)),
            "reg_covar": 1e-6,
        }

    @cached_property
    def file(self) -> Path:
        return self.written("clean", self.X)

    @cached_property
    def result(self):
        return analyse(self.file, k=self.k, covariance="full")

    def written(self, name: str, X: np.ndarray, **more: np.ndarray) -> Path:
        path = self.folder / f"{name}.csv"
        columns = {f"x{j}": column for j, column in enumerate(X.T)}
        pl.DataFrame(columns | more, nan_to_null=True).write_csv(path)
        return path
