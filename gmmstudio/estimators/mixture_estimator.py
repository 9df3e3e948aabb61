"""What every mixture estimator does once it is fitted."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.component import sample_from
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import Scores, score_rows
from gmmstudio.estimators.base import Estimator
from gmmstudio.estimators.inputs import RandomState, as_rows, seed_from, whole_number


class MixtureEstimator(Estimator, ABC):
    """Base class of the estimators that fit a mixture."""

    random_state: RandomState
    _mixture: Mixture

    @abstractmethod
    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Set `_mixture` and the fitted attributes."""

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Integers:
        """Fit as `fit` does, and return the labels (N,) that `predict` gives the same rows."""
        return self.fit(X, sample_weight=sample_weight).predict(X)

    def predict(self, X: ArrayLike) -> Integers:
        """Assign each row to its most probable component.

        Parameters
        ----------
        X : array-like of shape (N, d) or (N,)
            The rows. NaN and infinities are missing cells.

        Returns
        -------
        labels : ndarray of shape (N,)
            From 0 to K - 1, or -1 for noise.
        """
        return self._scores(X)[1].labels

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Compute each component's posterior probability for each row.

        Parameters
        ----------
        X : array-like of shape (N, d) or (N,)
            The rows. NaN and infinities are missing cells.

        Returns
        -------
        responsibilities : ndarray of shape (N, K)
            A row adds up to 1 less its probability of noise.
        """
        return self._scores(X, probabilities=True)[1].probabilities[:, : self._mixture.k]

    def score_samples(self, X: ArrayLike) -> Floats:
        """Compute the log density of each row, marginalising over its missing cells.

        Parameters
        ----------
        X : array-like of shape (N, d) or (N,)
            The rows. NaN and infinities are missing cells.

        Returns
        -------
        log_density : ndarray of shape (N,)
        """
        return self._scores(X)[1].log_density.copy()

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Return the mean log density of the rows of X (N, d). `y` is ignored."""
        return float(self._scores(X)[1].log_density.mean())

    def typicality(self, X: ArrayLike) -> Floats:
        """Compute the share of its own component that lies farther out than each row.

        Parameters
        ----------
        X : array-like of shape (N, d) or (N,)
            The rows. NaN and infinities are missing cells.

        Returns
        -------
        typicality : ndarray of shape (N,)
            From 1 at the component's mean to 0 far from it.
        """
        rows, scores = self._scores(X)
        return scores.typicality(rows)

    def sample(self, n_samples: int = 1) -> tuple[Floats, Integers]:
        """Draw random rows from the fitted mixture, seeded by `random_state`.

        Parameters
        ----------
        n_samples : int, default=1
            How many rows to draw.

        Returns
        -------
        X : ndarray of shape (n_samples, d)
        labels : ndarray of shape (n_samples,)
            The component that each row came from.
        """
        self._require_fit()
        rng = np.random.default_rng(seed_from(self.random_state))
        return sample_from(self._mixture, whole_number(n_samples, "n_samples", 1), rng)

    def _scores(
        self, X: ArrayLike, weights: ArrayLike | None = None, probabilities: bool = False
    ) -> tuple[Rows, Scores]:
        rows = as_rows(self._in_fitted_order(X), weights, self._mixture.d)
        return rows, self._score_rows(rows, probabilities)

    def _score_rows(self, rows: Rows, probabilities: bool) -> Scores:
        return score_rows(self._mixture, rows, probabilities)
