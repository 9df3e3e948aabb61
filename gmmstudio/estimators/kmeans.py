"""The K-means estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kmeans import lloyd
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
    """K-means clustering by Lloyd's algorithm.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters, K.
    init : "k-means++", "random" or array-like of shape (K, d), default="k-means++"
        "k-means++" searches with restarts and swap moves, and "random" restarts from random rows.
        An array gives the centres for a single run.
    n_init : int or "auto", default="auto"
        The number of restarts; "auto" is 16.
    tol : float, default=1e-7
        Stop when the centres' squared movement is below this share of the mean variance. A run
        also stops once no label changes.
    max_iter : int, default=1000
        The iteration limit.
    random_state : int, Generator, RandomState or None, default=None
        The same integer gives the same result.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (K, d)
        Each cluster's centre.
    labels_ : ndarray of shape (N,)
        Each fitted row's cluster, from 0.
    inertia_ : float
        The weighted sum of squared distances from the rows to their centres.
    n_iter_ : int
        The number of iterations in the best run.
    n_features_in_ : int
        The number of columns, d.
    feature_names_in_ : ndarray of shape (d,)
        Only after fitting a pandas or polars frame. Later frames are matched to it by name.
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: Literal["k-means++", "random"] | ArrayLike = "k-means++"
    n_init: int | Literal["auto"] = "auto"
    tol: float = lloyd.TOLERANCE
    max_iter: int = lloyd.MAX_ITERATIONS
    random_state: RandomState = None

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the centres, keeping the run with the lowest inertia.

        Parameters
        ----------
        X : array-like of shape (N, d) or (N,)
            The rows. NaN and infinities are missing cells.
        y : ignored
            Accepted for scikit-learn's pipelines.
        sample_weight : array-like of shape (N,), optional
            The number of copies of each row. Scale weights that are not counts to average 1.

        Returns
        -------
        self
        """
        k = whole_number(self.n_clusters, "n_clusters", 1)
        rows = rows_to_fit(X, sample_weight)
        rows.require_room_for(k)
        tol, max_iter = not_negative(self.tol, "tol"), whole_number(self.max_iter, "max_iter", 1)
        ends = (lloyd.kmeans_end(rows, start, tol, max_iter) for start in self._starts(rows, k))
        end = min(ends, key=lambda end: end.inertia)
        self.cluster_centers_ = end.centres
        self.labels_ = lloyd.nearest_centres(rows, end.centres)
        self.inertia_ = end.inertia
        self.n_features_in_ = rows.d
        self._remember_columns(X)
        # scikit-learn also counts the iteration that finds nothing to change.
        self.n_iter_ = min(end.iteration + (end.ending is Ending.LABELS), max_iter)
        return self

    def predict(self, X: ArrayLike) -> Integers:
        """Assign each row to its nearest centre.

        Parameters
        ----------
        X : array-like of shape (N, d) or (N,)
            The rows. NaN and infinities are missing cells.

        Returns
        -------
        labels : ndarray of shape (N,)
        """
        rows = as_rows(self._in_fitted_order(X), d=self.n_features_in_)
        return lloyd.nearest_centres(rows, self.cluster_centers_)

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Integers:
        """Fit as `fit` does, and return `labels_` (N,)."""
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
            return [lloyd.random_row_centres(rows, k, rng) for _ in range(restarts)]
        raise InputError(f'init must be "k-means++", "random" or centres, not {self.init!r}.')
