"""The Gaussian mixture estimator."""

import warnings
from collections import deque
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.collapse import collapsed
from gmmstudio.engine.fit import Fit, fit
from gmmstudio.engine.model.component import sample_from
from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.scoring import Scores, classification_entropy, score_rows
from gmmstudio.estimators.base import Estimator
from gmmstudio.estimators.given_start import given_start
from gmmstudio.estimators.inputs import (
    RandomState,
    as_rows,
    noise_from,
    not_negative,
    rows_to_fit,
    seed_from,
    whole_number,
)
from gmmstudio.options.fit_options import Spec, Stopping


@dataclass(eq=False)
class GaussianMixture(Estimator):
    """A Gaussian mixture fitted by EM: a search over varied starts, or one run from a given one.

    After `fit`: weights_ (K,), means_ (K, d), covariances_ (K, d, d), noise_weight_,
    log_likelihood_ (the total), n_parameters_, n_iter_ and converged_.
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
        deque(self._steps(X, sample_weight, skip_steps=True), maxlen=0)
        return self

    def steps(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Iterator[Step]:
        """The fit, one record an iteration. The estimator is fitted once the last is out."""
        steps = self._steps(X, sample_weight, skip_steps=False)
        return (step for step in steps if step.iteration or step.ending)

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Integers:
        return self.fit(X, sample_weight=sample_weight).predict(X)

    def predict(self, X: ArrayLike) -> Integers:
        """(N,): each row's likeliest component, or -1 for noise."""
        return self._scores(X)[1].labels

    def predict_proba(self, X: ArrayLike) -> Floats:
        """(N, K). With noise, what is missing from a row's sum is its probability of that."""
        return self._scores(X, probabilities=True)[1].probabilities[:, : self._mixture.k]

    def score_samples(self, X: ArrayLike) -> Floats:
        """(N,): the log density of each row, on the cells that it has."""
        return self._scores(X)[1].log_density.copy()

    def score(self, X: ArrayLike, y: object = None) -> float:
        return float(self._scores(X)[1].log_density.mean())

    def typicality(self, X: ArrayLike) -> Floats:
        """(N,): the share of its own cluster that lies farther out than each row."""
        rows, scores = self._scores(X)
        return scores.typicality(rows)

    def sample(self, n_samples: int = 1) -> tuple[Floats, Integers]:
        """Points (n, d), and the component that each came from."""
        self._require_fit()
        rng = np.random.default_rng(seed_from(self.random_state))
        return sample_from(self._mixture, whole_number(n_samples, "n_samples", 1), rng)

    def bic(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        return self._criteria(X, sample_weight).bic

    def aic(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        return self._criteria(X, sample_weight).aic

    def icl(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        return self._criteria(X, sample_weight).icl

    def _steps(self, X: ArrayLike, weights: ArrayLike | None, skip_steps: bool) -> Iterator[Step]:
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

        def start(problem: Problem) -> Mixture:
            return given_start(problem, k, spec.seed, *given)

        is_given = any(part is not None for part in given)
        found = fit(rows_to_fit(X, weights), spec, start=start if is_given else None)
        return self._following(found, X, skip_steps)

    def _following(self, found: Fit, X: ArrayLike, skip_steps: bool) -> Iterator[Step]:
        for step in found.steps(skip_steps):
            if step.reseeded:
                warnings.warn("A component emptied and was restarted.", stacklevel=3)
            if step.ending:
                self._adopt(found.problem, step)
                self._remember_columns(X)
            yield step

    def _adopt(self, problem: Problem, step: Step) -> None:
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

    def _scores(
        self, X: ArrayLike, weights: ArrayLike | None = None, probabilities: bool = False
    ) -> tuple[Rows, Scores]:
        rows = as_rows(self._in_fitted_order(X), weights, self._mixture.d)
        return rows, score_rows(self._mixture, rows, probabilities)

    def _criteria(self, X: ArrayLike, weights: ArrayLike | None) -> Criteria:
        rows, scores = self._scores(X, weights)
        log_likelihood = float((scores.log_density * rows.weights_of()).sum())
        doubt = classification_entropy(scores, rows)
        return Criteria(log_likelihood, self.n_parameters_, rows.total_weight, doubt)
