"""The variational Bayesian Gaussian mixture estimator."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.variational import Posterior, Prior, VariationalStep, variational_steps
from gmmstudio.engine.em.variational_starts import STARTS
from gmmstudio.engine.model.component import SingularCovariance
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import Scores, score_rows
from gmmstudio.errors import InputError
from gmmstudio.estimators.inputs import (
    RandomState,
    above,
    legacy_generator,
    not_negative,
    one_of,
    rows_to_fit,
    whole_number,
)
from gmmstudio.estimators.messages import warn
from gmmstudio.estimators.mixture_estimator import MixtureEstimator
from gmmstudio.estimators.priors import mean_and_scatter
from gmmstudio.estimators.shapes import compact, precisions_and_factors
from gmmstudio.options.fit_options import Ending

_COVARIANCE_TYPES = ("full", "tied", "diag", "spherical")
_WEIGHT_PRIORS = ("dirichlet_process", "dirichlet_distribution")


@dataclass(eq=False, repr=False)
class BayesianGaussianMixture(MixtureEstimator):
    """A Gaussian mixture fitted by variational Bayes.

    Components that the data do not need end with weights near 0. The parameters, their defaults
    and the shapes of the attributes are scikit-learn's.

    Parameters
    ----------
    n_components : int, default=1
        The most components that the fit may use, K.
    covariance_type : str, default="full"
        "full", "tied", "diag" or "spherical".
    tol : float, default=1e-3
        Stop when the lower bound, a total over the rows, changes by less.
    reg_covar : float, default=1e-6
        Added to each variance of a component's rows.
    max_iter : int, default=100
        The iteration limit.
    n_init : int, default=1
        How many starts to run. The highest lower bound wins.
    init_params : str, default="kmeans"
        "kmeans" starts from a K-means partition and "random" from random responsibilities.
        "k-means++" and "random_from_data" start each component from one row.
    weight_concentration_prior_type : str, default="dirichlet_process"
        "dirichlet_process" for stick breaking, or "dirichlet_distribution".
    weight_concentration_prior : float, optional
        A smaller one favours fewer components. The default is 1 / K.
    mean_precision_prior : float, optional
        How many rows `mean_prior` counts as. The default is 1.
    mean_prior : array-like of shape (d,), optional
        The prior mean of every component. The default is the mean of X.
    degrees_of_freedom_prior : float, optional
        The Wishart's, above d - 1. The default is d.
    covariance_prior : float or array-like, optional
        The inverse of the Wishart's scale matrix: (d, d) for "full" and "tied", (d,) for "diag"
        and a number for "spherical". The default is the covariance of X.
    random_state : int, Generator, RandomState or None, default=None
        The same integer gives the same result.
    warm_start : bool, default=False
        Whether a further `fit` makes one run from where the last ended.
    verbose : int, default=0
        1 prints the progress of each run, and 2 adds the lower bound.
    verbose_interval : int, default=10
        The number of iterations between printed lines.

    Attributes
    ----------
    weights_ : ndarray of shape (K,)
        The expected weights.
    means_ : ndarray of shape (K, d)
        The expected means.
    precisions_ : ndarray
        The expected precisions: (K, d, d) for "full", (d, d) for "tied", (K, d) for "diag" and
        (K,) for "spherical".
    covariances_, precisions_cholesky_ : ndarray
        Their inverses and their upper triangular factors, in the same shape.
    weight_concentration_ : ndarray of shape (K,), or two of them
        The parameters of the weights' Dirichlet posterior or, for stick breaking, Beta posteriors.
    mean_precision_, degrees_of_freedom_ : ndarray of shape (K,)
        The rest of the Gaussian-Wishart posteriors. For "tied", the second is one number.
    weight_concentration_prior_, mean_precision_prior_, degrees_of_freedom_prior_ : float
        As given, or the defaults.
    mean_prior_, covariance_prior_ : ndarray
        As given, or the defaults.
    lower_bound_ : float
        On the log evidence, less a constant that depends on N, K and the prior.
    lower_bounds_ : list of float
        The bound after each iteration of the best run.
    n_iter_ : int
        The number of iterations in that run.
    converged_ : bool
        Whether it converged before `max_iter`.
    n_features_in_ : int
        The number of columns, d.
    feature_names_in_ : ndarray of shape (d,)
        Only after fitting a pandas or polars frame. Later frames are matched to it by name.
    """

    n_components: int = 1
    covariance_type: str = "full"
    _: KW_ONLY
    tol: float = 1e-3
    reg_covar: float = 1e-6
    max_iter: int = 100
    n_init: int = 1
    init_params: str = "kmeans"
    weight_concentration_prior_type: str = "dirichlet_process"
    weight_concentration_prior: float | None = None
    mean_precision_prior: float | None = None
    mean_prior: ArrayLike | None = None
    degrees_of_freedom_prior: float | None = None
    covariance_prior: ArrayLike | None = None
    random_state: RandomState = None
    warm_start: bool = False
    verbose: int = 0
    verbose_interval: int = 10

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Estimate the posterior, keeping the run with the highest lower bound.

        Warns if that run reaches `max_iter`. Bad input raises InputError, a ValueError.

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
        warm = self._is_warm()
        rows = rows_to_fit(self._in_fitted_order(X) if warm else X, sample_weight)
        try:
            ends = (self._follow(run) for run in self._runs(rows, warm))
            step, bounds = max(ends, key=lambda end: end[0].lower_bound)
            self._set_posterior(step.posterior)
        except SingularCovariance, np.linalg.LinAlgError:
            raise InputError(
                "A component's covariance is singular; leave out any constant or redundant "
                "column, or give a larger covariance_prior or reg_covar."
            ) from None
        self._set_prior(step.posterior.prior)
        self.lower_bound_, self.lower_bounds_ = step.lower_bound, bounds
        self.n_iter_, self.converged_ = step.iteration, step.ending is not Ending.CAP
        if not warm:
            self._remember_columns(X, rows.d)
        if self.tol and self.max_iter and not self.converged_:
            warn("Variational Bayes reached max_iter before it converged.", convergence=True)
        return self

    def _runs(self, rows: Rows, warm: bool) -> Iterator[Iterator[VariationalStep]]:
        k = whole_number(self.n_components, "n_components", 1)
        rows.require_room_for(k)
        limits = not_negative(self.tol, "tol"), whole_number(self.max_iter, "max_iter", 0)
        start = STARTS[one_of(self.init_params, "init_params", tuple(STARTS))]
        n_init, prior = whole_number(self.n_init, "n_init", 1), self._prior(rows, k)
        random = legacy_generator(self.random_state)
        if not warm:
            for _ in range(n_init):
                yield variational_steps(
                    rows,
                    prior,
                    prior.updated(start(rows, k, random, prior.family.diagonal)),
                    *limits,
                )
            return
        self._require_same_model(k, rows.d, prior.family)
        yield variational_steps(rows, prior, self._posterior, *limits, self.lower_bound_)

    def _prior(self, rows: Rows, k: int) -> Prior:
        def number(name: str, default: float, limit: int = 0) -> float:
            given = getattr(self, name)
            return default if given is None else above(given, name, limit)

        family = family_named(one_of(self.covariance_type, "covariance_type", _COVARIANCE_TYPES))
        kind = one_of(
            self.weight_concentration_prior_type, "weight_concentration_prior_type", _WEIGHT_PRIORS
        )
        mean, scatter = mean_and_scatter(rows, family, self.mean_prior, self.covariance_prior)
        return Prior(
            family,
            stick_breaking=kind == "dirichlet_process",
            concentration=number("weight_concentration_prior", 1 / k),
            mean=mean,
            mean_precision=number("mean_precision_prior", 1.0),
            dof=number("degrees_of_freedom_prior", rows.d, rows.d - 1),
            scatter=scatter,
            ridge=not_negative(self.reg_covar, "reg_covar"),
        )

    def _follow(self, run: Iterator[VariationalStep]) -> tuple[VariationalStep, list[float]]:
        """The last step of a run, and the bound after each iteration."""
        report, bounds = self._progress_printer(), []
        for step in run:
            bounds.append(step.lower_bound)
            report(step.iteration, step.ending, step.lower_bound)
        return step, bounds[1:]

    def _set_posterior(self, posterior: Posterior) -> None:
        prior, concentrations = posterior.prior, posterior.concentrations.copy()
        mixture, family = posterior.mixture, prior.family
        self.precisions_, self.precisions_cholesky_ = precisions_and_factors(mixture, family)
        self._posterior: Posterior = posterior
        self._mixture, self._family = mixture, family
        self.weights_ = mixture.weights.copy()
        self.means_ = posterior.means.copy()
        self.covariances_ = compact(posterior.covariances, family)
        self.weight_concentration_ = (
            tuple(concentrations) if prior.stick_breaking else concentrations
        )
        self.mean_precision_ = posterior.mean_precisions
        self.degrees_of_freedom_ = posterior.dofs.copy()[0 if family.alias == "tied" else ...]

    def _set_prior(self, prior: Prior) -> None:
        self.weight_concentration_prior_ = prior.concentration
        self.mean_prior_ = prior.mean.copy()
        self.mean_precision_prior_ = prior.mean_precision
        self.degrees_of_freedom_prior_ = prior.dof
        scatter = compact(prior.scatter[None], prior.family)
        self.covariance_prior_ = scatter if prior.family.alias == "tied" else scatter[0]

    def _score_rows(self, mixture: Mixture, rows: Rows, probabilities: bool) -> Scores:
        effective, constant = self._posterior.effective
        scores = score_rows(effective, rows, probabilities)
        return replace(scores, log_density=scores.log_density + constant)
