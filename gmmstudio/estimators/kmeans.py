"""The K-means estimator."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kmeans import lloyd
from gmmstudio.engine.kmeans.restarts import RESTARTS, best_kmeans_start
from gmmstudio.errors import InputError
from gmmstudio.estimators.inputs import (
    RandomState,
    as_array,
    legacy_generator,
    not_negative,
    one_of,
    rows_to_fit,
    seed_from,
    whole_number,
)
from gmmstudio.estimators.messages import print_iteration, warn
from gmmstudio.estimators.transformer import Transformer
from gmmstudio.options.fit_options import Ending
from gmmstudio.words import counted


@dataclass(eq=False, repr=False)
class KMeans(Transformer):
    """K-means clustering by Lloyd's algorithm.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters, K.
    init : "k-means++", "random", callable or array-like of shape (K, d), default="k-means++"
        "k-means++" searches with restarts and swap moves, and "random" restarts from random rows.
        A function `init(X, K, random_state)` gives the centres for each restart. With these, the
        clusters come largest first. An array gives the centres for a single run.
    n_init : int or "auto", default="auto"
        The number of restarts; "auto" is 16.
    tol : float, default=1e-7
        Stop when the centres' squared movement is below this share of the mean variance. A run
        also stops once no label changes.
    max_iter : int, default=1000
        The iteration limit.
    random_state : int, Generator, RandomState or None, default=None
        The same integer gives the same result.
    verbose : int, default=0
        1 or more prints how each of the final runs ended.
    algorithm : "lloyd" or "elkan", default="lloyd"
        Accepted for scikit-learn's programs. Both have the same result, and Lloyd's is used.
    copy_x : bool, default=True
        Likewise accepted. X is never changed.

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
    init: Literal["k-means++", "random"] | Callable[..., ArrayLike] | ArrayLike = "k-means++"
    n_init: int | Literal["auto"] = "auto"
    tol: float = lloyd.TOLERANCE
    max_iter: int = lloyd.MAX_ITERATIONS
    random_state: RandomState = None
    verbose: int = 0
    algorithm: Literal["lloyd", "elkan"] = "lloyd"
    copy_x: bool = True

    _kind = "clusterer"

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the centres, keeping the run with the lowest inertia.

        Warns if X has fewer distinct rows than K, which leaves some clusters empty.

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
        one_of(self.algorithm, "algorithm", ("lloyd", "elkan"))
        one_of(self.copy_x, "copy_x", (True, False))
        rows = rows_to_fit(X, sample_weight)
        _check_room(rows, k)
        tol, max_iter = not_negative(self.tol, "tol"), whole_number(self.max_iter, "max_iter", 1)
        verbose = whole_number(self.verbose, "verbose", 0)
        ends = [lloyd.kmeans_end(rows, start, tol, max_iter) for start in self._starts(rows, k)]
        for end in ends if verbose else ():
            print_iteration(end.iteration, end.ending, f"inertia {end.inertia:.5f}")
        end = min(ends, key=lambda end: end.inertia)
        is_given = not (isinstance(self.init, str) or callable(self.init))
        self.cluster_centers_ = end.centres if is_given else _largest_first(end)
        self.labels_ = lloyd.nearest_centres(rows, self.cluster_centers_)
        self.inertia_ = end.inertia
        self._remember_columns(X, rows.d)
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
        return lloyd.nearest_centres(*self._rows_and_centres(X))

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Integers:
        """Fit as `fit` does, and return `labels_` (N,)."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def transform(self, X: ArrayLike) -> Any:
        """Compute the Euclidean distance from each row to each centre, over the cells it has.

        Parameters
        ----------
        X : array-like of shape (N, d) or (N,)
            The rows. NaN and infinities are missing cells.

        Returns
        -------
        distances : ndarray of shape (N, K)
            A frame instead, after `set_output`.
        """
        rows, centres = self._rows_and_centres(X)
        distances = np.empty((rows.n, len(centres)))
        for block in rows.blocks():
            for j, centre in enumerate(centres):
                offsets = rows.values[block] - centre
                if rows.has_missing:
                    np.nan_to_num(offsets, copy=False)
                distances[block, j] = np.einsum("nj,nj->n", offsets, offsets)
        return self._as_output(np.sqrt(distances, out=distances), X)

    def fit_transform(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Any:
        """Fit as `fit` does, and return the distances (N, K) that `transform` gives."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return minus the inertia of the rows of X (N, d), so that higher is better."""
        rows, centres = self._rows_and_centres(X, sample_weight)
        return -lloyd.kmeans_end(rows, centres, max_iterations=0).inertia

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _rows_and_centres(
        self, X: ArrayLike, weights: ArrayLike | None = None
    ) -> tuple[Rows, Floats]:
        self._require_fit()
        # Programs assign to `cluster_centers_`, and the kernels take only 64-bit floats.
        shape = (len(self.cluster_centers_), self.n_features_in_)
        centres = as_array(self.cluster_centers_, "cluster_centers_", shape)
        return self._rows_like_fitted(X, weights, self.n_features_in_), centres

    def _starts(self, rows: Rows, k: int) -> list[Floats]:
        restarts = RESTARTS if self.n_init == "auto" else whole_number(self.n_init, "n_init", 1)
        if callable(self.init):
            random = legacy_generator(self.random_state)
            drawn = (self.init(rows.values, k, random_state=random) for _ in range(restarts))
            return [as_array(centres, "The result of init", (k, rows.d)) for centres in drawn]
        if not isinstance(self.init, str):
            return [as_array(self.init, "init", (k, rows.d))]
        seed = seed_from(self.random_state)
        if self.init == "k-means++":
            return [best_kmeans_start(rows, k, seed, restarts)[0]]
        if self.init == "random":
            rng = np.random.default_rng(seed)
            return [lloyd.random_row_centres(rows, k, rng) for _ in range(restarts)]
        raise InputError(f'init must be "k-means++", "random" or centres, not {self.init!r}.')


def _check_room(rows: Rows, k: int) -> None:
    """As in scikit-learn, too few rows are an error but too few distinct ones only a warning."""
    distinct = min(rows.count_distinct(k), k)
    rows.require_room_for(k if rows.n < k else distinct, k)
    if distinct < k:
        found = counted(distinct, "distinct row")
        warn(f"X has only {found} for {k} clusters, so some are empty.", convergence=True)


def _largest_first(end: lloyd.KMeansStep) -> Floats:
    """The centres by size and then by position, so that the labels depend only on the optimum."""
    shares = (end.sizes / end.sizes.sum()).round(12)
    return end.centres[np.lexsort((*end.centres.T[::-1], -shares))]
