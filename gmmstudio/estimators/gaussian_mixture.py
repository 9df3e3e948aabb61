"""The Gaussian mixture estimator."""

import warnings
from collections import deque
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Literal, Self

from numpy.typing import ArrayLike

from gmmstudio.engine.em.collapse import collapsed
from gmmstudio.engine.fit import Fit, fit
from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.scoring import classification_entropy
from gmmstudio.estimators.given_start import given_start
from gmmstudio.estimators.inputs import (
    RandomState,
    noise_from,
    not_negative,
    rows_to_fit,
    seed_from,
    whole_number,
)
from gmmstudio.estimators.mixture_estimator import MixtureEstimator
from gmmstudio.options.fit_options import Spec, Stopping


@dataclass(eq=False)
class GaussianMixture(MixtureEstimator):
    """A Gaussian mixture fitted by EM.

    With no `*_init` parameter, the fit searches many starts and orders the components largest
    first. With any, it makes one run from that start. The columns are fitted as given.

    Parameters
    ----------
    n_components : int, default=1
        The number of Gaussian components, K.
    covariance_type : str, default="full"
        "full", "tied", "diag", "spherical", or an mclust code such as "VEV".
    tol : float, default=1e-8
        Stop when the log-likelihood per row changes by less. With 0 and a given start, the fit
        makes exactly `max_iter` plain EM iterations.
    max_iter : int, default=3000
        The iteration limit.
    n_init : int or "auto", default="auto"
        How many starts the search makes.
    reg_covar : float or "auto", default="auto"
        "auto" sets a variance floor to suit each column. A number is added to every variance
        instead, and 0 turns all floors off.
    weights_init : array-like of shape (K,), optional
        The starting weights, which add up to 1.
    means_init : array-like of shape (K, d), optional
        The starting means.
    precisions_init : array-like, optional
        The starting inverse covariances: (K, d, d), or scikit-learn's shape for the type.
    labels_init : array-like of shape (N,), optional
        A partition to start from, with -1 for noise.
    noise : bool or "auto", default=False
        Whether to add a uniform component for outliers. "auto" adds it if the data need it.
    random_state : int, Generator, RandomState or None, default=None
        The same integer gives the same result.

    Attributes
    ----------
    weights_ : ndarray of shape (K,)
        The mixing weights, which with `noise_weight_` add up to 1.
    means_ : ndarray of shape (K, d)
        Each component's mean.
    covariances_ : ndarray of shape (K, d, d)
        Full matrices for every `covariance_type`, unlike scikit-learn's.
    noise_weight_ : float
        The weight of the uniform component, or 0.
    log_likelihood_ : float
        The total over the fitted rows.
    n_parameters_ : int
        The number of free parameters.
    n_iter_ : int
        The number of iterations in the final run.
    converged_ : bool
        Whether that run converged before `max_iter`.
    n_features_in_ : int
        The number of columns, d.
    feature_names_in_ : ndarray of shape (d,)
        Only after fitting a pandas or polars frame. Later frames are matched to it by name.
    """

    n_components: int = 1
    covariance_type: str = "full"
    _: KW_ONLY
    tol: float = Stopping.tolerance
    max_iter: int = Stopping.max_iterations
    n_init: int | Literal["auto"] = "auto"
    reg_covar: float | Literal["auto"] = "auto"
    weights_init: ArrayLike | None = None
    means_init: ArrayLike | None = None
    precisions_init: ArrayLike | None = None
    labels_init: ArrayLike | None = None
    noise: bool | Literal["auto"] = False
    random_state: RandomState = None

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Estimate the parameters by EM.

        Warns if EM reaches `max_iter`, restarts an empty component, or ends collapsed on the
        variance floor. Bad input raises InputError, a ValueError.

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
        deque(self._steps(X, sample_weight, skip_steps=True), maxlen=0)
        return self

    def steps(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Iterator[Step]:
        """Fit one iteration at a time. The estimator is fitted once the last step is yielded.

        Parameters
        ----------
        X : array-like of shape (N, d) or (N,)
            The rows. NaN and infinities are missing cells.
        sample_weight : array-like of shape (N,), optional
            The number of copies of each row. Scale weights that are not counts to average 1.

        Yields
        ------
        Step
            Has `iteration`, `log_likelihood`, `mixture` and, on the last, `ending`.
        """
        steps = self._steps(X, sample_weight, skip_steps=False)
        return (step for step in steps if step.iteration or step.ending)

    def bic(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Compute the Bayesian information criterion on X.

        Parameters
        ----------
        X : array-like of shape (N, d) or (N,)
            The rows. NaN and infinities are missing cells.
        sample_weight : array-like of shape (N,), optional
            The number of copies of each row. Scale weights that are not counts to average 1.

        Returns
        -------
        bic : float
            -2 log-likelihood + `n_parameters_` log N, where N is the total weight.
            Lower is better.
        """
        return self._criteria(X, sample_weight).bic

    def aic(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Compute Akaike's information criterion, with the arguments of `bic`. Lower is better."""
        return self._criteria(X, sample_weight).aic

    def icl(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Compute the integrated completed likelihood, with the arguments of `bic`.

        It is BIC plus a penalty for rows whose component is uncertain. Lower is better.
        """
        return self._criteria(X, sample_weight).icl

    def _steps(self, X: ArrayLike, weights: ArrayLike | None, skip_steps: bool) -> Iterator[Step]:
        """Check the parameters and choose the start now; return the final run as an iterator."""
        k = whole_number(self.n_components, "n_components", 1)
        spec = Spec(
            k=(k, k),
            covariance=family_named(self.covariance_type).name,
            noise=noise_from(self.noise),
            stopping=Stopping(
                tolerance=not_negative(self.tol, "tol"),
                max_iterations=whole_number(self.max_iter, "max_iter", 0),
            ),
            seed=seed_from(self.random_state),
            n_starts=None if self.n_init == "auto" else whole_number(self.n_init, "n_init", 1),
            ridge=None if self.reg_covar == "auto" else not_negative(self.reg_covar, "reg_covar"),
            restart_collapsed=False,
        )
        given = (self.weights_init, self.means_init, self.precisions_init, self.labels_init)
        is_given = any(part is not None for part in given)
        start = partial(given_start, k, spec.seed, *given) if is_given else None
        fitted = fit(rows_to_fit(X, weights), spec, start=start)
        return self._follow(fitted, X, skip_steps)

    def _follow(self, fitted: Fit, X: ArrayLike, skip_steps: bool) -> Iterator[Step]:
        """Yield the steps of the final run, and set the fitted attributes at the last."""
        for step in fitted.steps(skip_steps):
            if step.reseeded:
                warnings.warn("A component emptied and was restarted.", stacklevel=3)
            if step.ending:
                self._set_attributes(fitted.problem, step)
                self._remember_columns(X)
            yield step

    def _set_attributes(self, problem: Problem, step: Step) -> None:
        mixture = self._mixture = step.mixture
        self.weights_ = mixture.weights.copy()
        self.means_ = mixture.means.copy()
        self.covariances_ = mixture.covariances.copy()
        self.noise_weight_ = mixture.noise_weight
        self.log_likelihood_ = step.log_likelihood
        self.n_parameters_ = problem.n_parameters(mixture.k)
        self.n_features_in_ = mixture.d
        self.n_iter_ = step.iteration
        self.converged_ = step.converged
        if self.tol and not step.converged:
            warnings.warn("EM reached max_iter before it converged.", stacklevel=4)
        if step.floored.any() and collapsed(problem, step).any():
            warnings.warn(
                "A component rests on the variance floor, which inflates the likelihood; look for "
                "a constant, redundant or much-repeated column, or use a simpler family.",
                stacklevel=4,
            )

    def _criteria(self, X: ArrayLike, weights: ArrayLike | None) -> Criteria:
        rows, scores = self._scores(X, weights)
        log_likelihood = float((scores.log_density * rows.weights_of()).sum())
        entropy = classification_entropy(scores, rows)
        return Criteria(log_likelihood, self.n_parameters_, rows.total_weight, entropy)
