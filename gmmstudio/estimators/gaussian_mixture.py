"""The Gaussian mixture estimator."""

from collections import deque
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from typing import Literal, Self

from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.collapse import collapsed
from gmmstudio.engine.em.variational_starts import STARTS
from gmmstudio.engine.fit import Fit, fit
from gmmstudio.engine.model.component import Gaussian
from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.families import Family, family_named
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Solution, Step
from gmmstudio.engine.model.scoring import classification_entropy
from gmmstudio.estimators.assigned import assigned_mixture
from gmmstudio.estimators.given_start import given_start
from gmmstudio.estimators.inputs import (
    RandomState,
    legacy_generator,
    noise_from,
    not_negative,
    one_of,
    rows_to_fit,
    seed_from,
    whole_number,
)
from gmmstudio.estimators.messages import warn
from gmmstudio.estimators.mixture_estimator import MixtureEstimator
from gmmstudio.estimators.named_start import named_start
from gmmstudio.estimators.shapes import precisions_and_factors
from gmmstudio.options.fit_options import Noise, Spec, Stopping


@dataclass(eq=False, repr=False)
class GaussianMixture(MixtureEstimator):
    """A Gaussian mixture fitted by EM.

    By default the fit searches many starts and orders the components largest first. With
    `init_params` or any `*_init` parameter, it runs from that start. Columns are fitted as given.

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
        How many starts the search makes. With `init_params`, how many runs; "auto" is then 1.
    init_params : str, default="auto"
        "auto" searches. "kmeans" starts from a K-means partition and "random" from random
        responsibilities. "k-means++" and "random_from_data" start each component from one row.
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
    warm_start : bool, default=False
        Whether a further `fit` makes one run from where the last ended.
    verbose : int, default=0
        1 prints the progress of the final run, and 2 adds the log-likelihood per row.
    verbose_interval : int, default=10
        The number of iterations between printed lines.

    Attributes
    ----------
    weights_ : ndarray of shape (K,)
        The mixing weights, which with `noise_weight_` add up to 1.
    means_ : ndarray of shape (K, d)
        Each component's mean.
    covariances_ : ndarray of shape (K, d, d)
        Full matrices for every `covariance_type`, unlike scikit-learn's.
    precisions_, precisions_cholesky_ : ndarray
        Their inverses, and the upper triangular factors of those: (d, d) for "tied", (K, d) for
        "diag", (K,) for "spherical" and otherwise (K, d, d).
    noise_weight_ : float
        The weight of the uniform component, or 0.
    log_likelihood_ : float
        The total over the fitted rows.
    lower_bound_ : float
        The same per row. As in scikit-learn, a run from a start that ends at `max_iter` gives the
        value before its last M-step.
    lower_bounds_ : list of float
        That value for each iteration of the final run.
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
    init_params: str = "auto"
    reg_covar: float | Literal["auto"] = "auto"
    weights_init: ArrayLike | None = None
    means_init: ArrayLike | None = None
    precisions_init: ArrayLike | None = None
    labels_init: ArrayLike | None = None
    noise: bool | Literal["auto"] = False
    random_state: RandomState = None
    warm_start: bool = False
    verbose: int = 0
    verbose_interval: int = 10

    # These three are made when first read, since with many columns they are large or slow.
    @cached_property
    def covariances_(self) -> Floats:
        """(K, d, d): each component's covariance matrix."""
        self._require_fit()
        return self._mixture.covariances.copy()

    @cached_property
    def precisions_(self) -> Floats:
        """The inverse covariances, in scikit-learn's shape for the type."""
        return self._precisions_and_factors()[0]

    @cached_property
    def precisions_cholesky_(self) -> Floats:
        """The upper triangular factors of `precisions_`, in the same shape."""
        return self._precisions_and_factors()[1]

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

    def __sklearn_is_fitted__(self) -> bool:
        assigned = vars(self).keys() >= {"weights_", "means_", "covariances_"}
        return assigned or super().__sklearn_is_fitted__()

    def _fitted_family(self) -> Family:
        return vars(self).get("_family") or family_named(self.covariance_type)

    def _fitted_mixture(self) -> Mixture:
        """What the attributes describe, since programs assign them to load or reorder a model."""
        self._require_fit()
        covariances, fitted = vars(self).get("covariances_"), vars(self).get("_mixture")
        family = self._fitted_family()
        return assigned_mixture(self.weights_, self.means_, covariances, family, fitted)

    def _precisions_and_factors(self) -> tuple[Floats, Floats]:
        # Those of the fit itself, or a program that reorders each attribute would do so twice.
        mixture = vars(self).get("_mixture") or self._fitted_mixture()
        return precisions_and_factors(mixture, self._fitted_family())

    def _steps(self, X: ArrayLike, weights: ArrayLike | None, skip_steps: bool) -> Iterator[Step]:
        """Check the parameters and choose the start now; return the final run as an iterator."""
        k = whole_number(self.n_components, "n_components", 1)
        name = one_of(self.init_params, "init_params", ("auto", *STARTS))
        spec = Spec(
            k=(k, k),
            covariance=family_named(self.covariance_type).name,
            noise=noise_from(self.noise),
            stopping=Stopping(
                tolerance=not_negative(self.tol, "tol"),
                max_iterations=whole_number(self.max_iter, "max_iter", 0),
            ),
            seed=seed_from(self.random_state)
            if name == "auto"
            else 0,  # a named start draws its own
            n_starts=None if self.n_init == "auto" else whole_number(self.n_init, "n_init", 1),
            ridge=None if self.reg_covar == "auto" else not_negative(self.reg_covar, "reg_covar"),
            restart_collapsed=False,
        )
        if not self._is_warm():
            fitted = self._cold_fit(rows_to_fit(X, weights), spec, k, name)
            return self._follow(fitted, X, skip_steps)
        rows, last = rows_to_fit(self._in_fitted_order(X), weights), self._fitted_mixture()
        self._require_same_model(k, rows.d, family_named(spec.covariance))
        if spec.noise is Noise.AUTO:  # the first fit has decided
            spec = replace(spec, noise=noise_from(last.box is not None))
        return self._follow(fit(rows, spec, start=partial(_resumed, last)), None, skip_steps)

    def _cold_fit(self, rows: Rows, spec: Spec, k: int, name: str) -> Fit:
        """A search, or the best of the runs from the given or named start."""
        given = (self.weights_init, self.means_init, self.precisions_init, self.labels_init)
        if name == "auto":
            is_given = any(part is not None for part in given)
            start = partial(given_start, k, spec.seed, *given, None) if is_given else None
            return fit(rows, spec, start=start)
        named = partial(named_start, name, k, legacy_generator(self.random_state))
        start = partial(given_start, k, spec.seed, *given, named)
        fits = [fit(rows, spec, start=start) for _ in range(spec.n_starts or 1)]
        return min(fits, key=_rank) if len(fits) > 1 else fits[0]

    def _follow(self, fitted: Fit, X: ArrayLike | None, skip_steps: bool) -> Iterator[Step]:
        """Yield the steps of the final run, and set the fitted attributes at the last.

        X is None to keep the names of the columns.
        """
        report, rows = self._progress_printer(), fitted.problem.rows
        bounds: list[float] = []  # of the start, then after each iteration
        for step in fitted.steps(skip_steps and not self.verbose):
            bounds += [each / rows.total_weight for each in (*step.skipped, step.log_likelihood)]
            report(step.iteration, step.ending, bounds[-1])
            if step.reseeded:
                warn("A component emptied and was restarted.")
            if step.ending:
                # scikit-learn records the value before each M-step, but makes one more M-step
                # than we do once it has converged.
                lags = not (step.converged or fitted.solution)
                self.lower_bounds_ = (bounds[:-1] if lags else bounds[1:]) or bounds
                self.lower_bound_ = self.lower_bounds_[-1]
                if X is not None:
                    self._remember_columns(X, rows.d)
                self._set_attributes(fitted.problem, step)
                self._warn_of_doubts(fitted.problem, step)
            yield step

    def _set_attributes(self, problem: Problem, step: Step) -> None:
        mixture = self._mixture = step.mixture
        self._family = problem.family
        for name in ("covariances_", "precisions_", "precisions_cholesky_"):
            vars(self).pop(name, None)
        self.weights_ = mixture.weights.copy()
        self.means_ = mixture.means.copy()
        self.noise_weight_ = mixture.noise_weight
        self.log_likelihood_ = step.log_likelihood
        self.n_parameters_ = problem.n_parameters(mixture.k)
        self.n_iter_ = step.iteration
        self.converged_ = step.converged

    def _warn_of_doubts(self, problem: Problem, step: Step) -> None:
        if self.tol and self.max_iter and not step.converged:
            warn("EM reached max_iter before it converged.", convergence=True)
        if step.floored.any() and collapsed(problem, step).any():
            warn(
                "A component rests on the variance floor, which inflates the likelihood; look for "
                "a constant, redundant or much-repeated column, or use a simpler family."
            )

    def _criteria(self, X: ArrayLike, weights: ArrayLike | None) -> Criteria:
        rows, scores = self._scores(X, weights)
        log_likelihood = float((scores.log_density * rows.weights_of()).sum())
        entropy, mixture = classification_entropy(scores, rows), self._fitted_mixture()
        problem = Problem(rows, Gaussian(self._fitted_family()), mixture.box is not None)
        return Criteria(log_likelihood, problem.n_parameters(mixture.k), rows.total_weight, entropy)


def _resumed(last: Mixture, problem: Problem) -> Mixture:
    """The last fit as a start, with the noise component that this problem has, if any."""
    if problem.box is None:
        return replace(last, weights=last.weights / last.weights.sum(), noise_weight=0.0, box=None)
    return replace(last, box=problem.box)


def _rank(fitted: Fit) -> tuple[bool, bool, float]:
    """Make a fit's run, and rank its end as a search would."""
    [end] = deque(fitted.steps(skip_steps=True), maxlen=1)
    return Solution(fitted.start, end, bool(collapsed(fitted.problem, end).any())).rank
