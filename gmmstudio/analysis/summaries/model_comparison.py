"""The table of models that a paper reports: criteria, entropy, and the test of each K."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.notices import TRANSFORMED, Notice
from gmmstudio.analysis.prepare.dataset import Dataset, prepare
from gmmstudio.analysis.prepare.functions import functions_for
from gmmstudio.data.table import Table
from gmmstudio.engine.data.rows import MOST_COMPONENTS, Rows
from gmmstudio.engine.fit import check_spec, families_of, ks_of, problem_for
from gmmstudio.engine.inference.comparison import Searched, search_all, with_tests
from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.factor_analysis import MANY_COLUMNS
from gmmstudio.engine.model.families import (
    Family,
    factor_families,
    families_for,
    lpa_families,
    most_factors,
)
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Candidate
from gmmstudio.engine.monitor import SILENT, Monitor, Part
from gmmstudio.engine.selection.pruning import BOUNDING_FAMILIES
from gmmstudio.engine.selection.screening import FIRST_RANGE
from gmmstudio.engine.warm_up import warm_up
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Regularise, Settings
from gmmstudio.options.parsing import AUTO, NO_TRANSFORM
from gmmstudio.words import listed, named

LPA = "lpa"  # as a covariance, stands for the families of latent profile analysis
_LEAST_K, _BEYOND, _MOST_KS = (
    6,
    2,
    9,
)  # a table goes to K = 6, or 2 past the fit, in at most 9 lines
_ROWS_PER_COLUMN = 10  # the fewest for which a table has full matrices, of many columns
_SAME_FIT = 1e-5  # in log-likelihood per row


@dataclass(frozen=True)
class ComparedModel:
    """One line of the table. Its criteria are in the file's own units."""

    k: int
    family: Family
    criteria: Criteria
    entropy: float  # relative: 1 is crisp
    smallest_share: float  # the least weight of a component
    converged: bool
    starts_at_best: int
    lrt_statistic: float | None  # against K − 1, where that was tested
    lrt_p: float | None

    def is_that_of(self, result: Result) -> bool:
        """Whether a result has this model, at this optimum."""
        gap = abs(self.criteria.log_likelihood - result.criteria.log_likelihood)
        same = (self.k, self.family) == (result.model.components.k, result.model.family)
        return same and gap < _SAME_FIT * self.criteria.n


@dataclass(frozen=True)
class ModelComparison:
    """The models that could be fitted, by family and then by K."""

    models: tuple[ComparedModel, ...]
    samples: int  # of each test; 0 for no tests
    notices: tuple[Notice, ...]  # about the models that could not, and the tests

    def as_json(self, asked: str = "") -> list[dict[str, Any]]:
        """An object for each model. A family that was `asked` for by its alias keeps that name."""
        return [
            {
                "k": one.k,
                "covariance": one.family.as_asked(asked),
                "log_likelihood": one.criteria.log_likelihood,
                "n_parameters": one.criteria.n_parameters,
                **{name: getattr(one.criteria, name) for name in ("aic", "bic", "sabic", "icl")},
                "entropy": one.entropy,
                "smallest_share": one.smallest_share,
                "converged": one.converged,
                "starts_at_best": one.starts_at_best,
                "lrt_statistic": one.lrt_statistic,
                "lrt_p": one.lrt_p,
                "tidylpa_model": one.family.lpa_model or None,
            }
            for one in self.models
        ]


def compare_all(
    dataset: Dataset,
    problem: Problem,
    wanted: Sequence[Candidate],
    settings: Settings,
    monitor: Monitor = SILENT,
) -> ModelComparison:
    """Search each wanted model in full and, if `settings.lrt` is set, test it against K − 1."""
    samples = 0 if dataset.known_names else settings.lrt
    problem, searching = problem.in_canonical_order(), Part(monitor, 0, 0.2 if samples else 1)
    found = search_all(problem, wanted, settings.seed, settings.stopping, searching)
    if samples:
        testing = Part(monitor, 0.2, 1)
        found = with_tests(problem, found, samples, settings.seed, dataset.has_counts, testing)
    families = list(dict.fromkeys(one.family for one in wanted))
    sound = [_line(one, dataset) for one in found if not one.candidate.reason]
    if not sound:
        reason = found[0].candidate.reason
        raise InputError(f"None of these models can be fitted ({reason}); try simpler ones.")
    notices = _left_out(found)
    if settings.lrt and not samples:
        notices.append(Notice("K is not tested where some rows' classes are known."))
    sound.sort(key=lambda one: families.index(one.family))
    return ModelComparison(tuple(sound), samples, tuple(notices))


def compare_named(table: Table, settings: Settings, monitor: Monitor = SILENT) -> ModelComparison:
    """The range of K and the families that settings name, each fitted as if it were spelt out.

    So no transform, t component or regularising floor is used unless it is asked for.
    """
    if settings.start or settings.begin:
        raise InputError("Every model that is compared is searched; leave out --start and --begin.")
    plain = ("", NO_TRANSFORM), *settings.data.transforms
    dataset = prepare(table, replace(settings.data, transforms=plain))
    rows, names = dataset.rows, settings.covariance.lower().replace(" ", "").split(",")
    if names == [LPA]:
        names = [family.code for family in lpa_families(rows.n_measured)]
    floors = Regularise.ON if settings.regularize is Regularise.ON else Regularise.OFF
    spec = replace(settings, covariance=AUTO, regularize=floors)
    spec = replace(spec, families=() if names == [AUTO] else tuple(names))
    check_spec(rows, spec)
    warm_up()
    ks, families = ks_of(rows, spec) or FIRST_RANGE, families_of(rows, spec)
    wanted = [Candidate(k, family) for family in families for k in ks]
    found = compare_all(dataset, problem_for(rows, spec), wanted, settings, monitor)
    return replace(found, notices=(*found.notices, *_skew(dataset, settings), *dataset.notices))


def _skew(dataset: Dataset, settings: Settings) -> list[Notice]:
    if settings.data.transforms:
        return []
    values = dataset.measured(dataset.columns)
    skewed = functions_for(dataset.columns, values, dataset.isolated, (("", AUTO),))
    names = named([dataset.columns[j] for j in skewed])
    text = f"Skewed, so that the criteria may favour too many classes: {names}."
    return [Notice(text, TRANSFORMED)] if skewed else []


def families_to_compare(rows: Rows, factors: int) -> tuple[Family, ...]:
    """Every family, and those with so many factors. With many columns, few that have matrices."""
    d = rows.n_measured
    families = families_for(d)
    if d >= MANY_COLUMNS:
        matrices = BOUNDING_FAMILIES * (rows.n >= _ROWS_PER_COLUMN * d)
        families = tuple(each for each in families if each.diagonal or each in matrices)
    return (*factor_families(factors), *families) if 0 < factors <= most_factors(d) else families


def comparison_around(
    result: Result, families: Sequence[Family], samples: int, monitor: Monitor = SILENT
) -> ModelComparison:
    """These families at the values of K around a fit's, with its transforms, tails and floors."""
    fit, settings = result.run.fit, result.run.settings
    highest = min(max(fit.start.k + _BEYOND, _LEAST_K), MOST_COMPONENTS)
    lowest = max(highest - _MOST_KS + 1, 1)
    if settings.k and not settings.fixed_k:
        lowest, highest = settings.k
    ks = range(max(lowest, result.dataset.rows.n_classes), highest + 1)
    known = {(one.k, one.family): one for one in fit.candidates}
    wanted = [known.get((k, family)) or Candidate(k, family) for family in families for k in ks]
    return compare_all(result.dataset, fit.problem, wanted, replace(settings, lrt=samples), monitor)


def _line(searched: Searched, dataset: Dataset) -> ComparedModel:
    one = searched.candidate
    assert one.criteria
    in_file = one.criteria.log_likelihood - dataset.log_jacobian
    return ComparedModel(
        one.k,
        one.family,
        replace(one.criteria, log_likelihood=in_file),
        searched.entropy,
        float(one.mixture.weights.min()),
        one.converged,
        one.fitted.reached,
        searched.statistic,
        searched.p,
    )


def _left_out(found: Sequence[Searched]) -> list[Notice]:
    by_reason: dict[str, list[str]] = {}
    for one in (each.candidate for each in found if each.candidate.reason):
        by_reason.setdefault(one.reason, []).append(f"{one.family.code} at K = {one.k}")
    return [Notice(f"Left out ({why}): {listed(names)}.") for why, names in by_reason.items()]
