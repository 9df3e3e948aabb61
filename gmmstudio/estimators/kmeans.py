"""The K-means estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kmeans.lloyd import (
    MAX_ITERATIONS,
    TOLERANCE,
    kmeans_end,
    nearest_centres,
    random_row_centres,
)
from gmmstudio.engine.kmeans.restarts import RESTARTS, best_kmeans_start
from gmmstudio.errors import InputError
from gmmstudio.estimators.base import Estimator
from gmmstudio.estimators.inputs import (
    RandomState,
    as_array,
    as_rows,
    not_negative,
    rows_to_fit,
    seed_from,
    whole_number,
)
from gmmstudio.options.fit_options import Ending


@dataclass(eq=False)
class KMeans(Estimator):
    """Lloyd's K-means: a search with restarts and swap moves, or one run from given centres.

    After `fit`: cluster_centers_ (K, d), labels_ (N,), inertia_ and n_iter_.
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: Literal["k-means++", "random"] | ArrayLike = "k-means++"
    n_init: int | Literal["auto"] = "auto"
    tol: float = TOLERANCE
    max_iter: int = MAX_ITERATIONS
    random_state: RandomState = None

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        k = whole_number(self.n_clusters, "n_clusters", 1)
        rows = rows_to_fit(X, sample_weight)
        rows.require_room_for(k)
        tol, cap = not_negative(self.tol, "tol"), whole_number(self.max_iter, "max_iter", 1)
        ends = (kmeans_end(rows, start, tol, cap) for start in self._starts(rows, k))
        end = min(ends, key=lambda end: end.inertia)
        self.cluster_centers_ = end.centres
        self.labels_ = nearest_centres(rows, end.centres)
        self.inertia_ = end.inertia
        self.n_features_in_ = rows.d
        self._remember_columns(X)
        # scikit-learn also counts the iteration that finds nothing to change.
        self.n_iter_ = min(end.iteration + (end.ending is Ending.LABELS), cap)
        return self

    def predict(self, X: ArrayLike) -> Integers:
        rows = as_rows(self._in_fitted_order(X), d=self.n_features_in_)
        return nearest_centres(rows, self.cluster_centers_)

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Integers:
        return self.fit(X, sample_weight=sample_weight).labels_

    def _starts(self, rows: Rows, k: int) -> list[Floats]:
        if not isinstance(self.init, str):
            return [as_array(self.init, "init", (k, rows.d))]
        seed = seed_from(self.random_state)
        restarts = RESTARTS if self.n_init == "auto" else whole_number(self.n_init, "n_init", 1)
        if self.init == "k-means++":
            return [best_kmeans_start(rows, k, seed, restarts)[0]]
        if self.init == "random":
            rng = np.random.default_rng(seed)
            return [random_row_centres(rows, k, rng) for _ in range(restarts)]
        raise InputError(f'init must be "k-means++", "random" or centres, not {self.init!r}.')
