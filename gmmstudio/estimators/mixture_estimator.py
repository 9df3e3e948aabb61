"""What the mixture estimators share: all that they do once fitted, and warm starts."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.component import sample_from
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import Scores, score_rows
from gmmstudio.errors import InputError
from gmmstudio.estimators.base import Estimator
from gmmstudio.estimators.inputs import RandomState, one_of, seed_from, whole_number
from gmmstudio.estimators.messages import print_iteration
from gmmstudio.options.fit_options import Ending


class MixtureEstimator(Estimator, ABC):
    """Base class of the estimators that fit a mixture."""

    _kind = "density_estimator"

    random_state: RandomState
    warm_start: bool
    verbose: int
    verbose_interval: int
    weights_: Floats
    _mixture: Mixture
    _family: Family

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
        scores = self._scores(X, probabilities=True)[1]
        return scores.probabilities[:, : len(self.weights_)]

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

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the weighted mean log density of the rows of X (N, d). `y` is ignored."""
        rows, scores = self._scores(X, sample_weight)
        return float(np.average(scores.log_density, weights=rows.weights))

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
        mixture, rng = self._fitted_mixture(), np.random.default_rng(seed_from(self.random_state))
        return sample_from(mixture, whole_number(n_samples, "n_samples", 1), rng)

    def _fitted_mixture(self) -> Mixture:
        self._require_fit()
        return self._mixture

    def _scores(
        self, X: ArrayLike, weights: ArrayLike | None = None, probabilities: bool = False
    ) -> tuple[Rows, Scores]:
        mixture = self._fitted_mixture()
        rows = self._rows_like_fitted(X, weights, mixture.d)
        return rows, self._score_rows(mixture, rows, probabilities)

    def _score_rows(self, mixture: Mixture, rows: Rows, probabilities: bool) -> Scores:
        return score_rows(mixture, rows, probabilities)

    def _is_warm(self) -> bool:
        """Whether this fit is to go on from the last."""
        return one_of(self.warm_start, "warm_start", (True, False)) and "n_iter_" in vars(self)

    def _require_same_model(self, k: int, d: int, family: Family) -> None:
        if self._fitted_mixture().means.shape != (k, d) or family != self._family:
            raise InputError(
                "warm_start needs the n_components, covariance_type and columns of the last fit."
            )

    def _progress_printer(self) -> Callable[[int, Ending | None, float], None]:
        """A function of an iteration, its ending and its lower bound that obeys `verbose`."""
        verbose = whole_number(self.verbose, "verbose", 0)
        interval = whole_number(self.verbose_interval, "verbose_interval", 1)

        def report(iteration: int, ending: Ending | None, bound: float) -> None:
            if verbose and (ending or (iteration and iteration % interval == 0)):
                print_iteration(iteration, ending, f"lower bound {bound:.5f}" * (verbose > 1))

        return report
