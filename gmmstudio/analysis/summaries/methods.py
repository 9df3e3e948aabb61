"""A methods paragraph for a paper. Each sentence is there only if it is true of this fit."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.uncertainty import Uncertainty
from gmmstudio.analysis.summaries.choice_of_k import fewer_not_tried, passed_over
from gmmstudio.analysis.summaries.model_comparison import ModelComparison
from gmmstudio.engine.clusters.steadiness import RESAMPLES
from gmmstudio.engine.kernels.layout import EQUAL
from gmmstudio.options.fit_options import Distribution, Ending
from gmmstudio.options.parsing import AUTO
from gmmstudio.version import __version__
from gmmstudio.words import counted

_MOST_NAMED = 12  # columns; more are only counted


def methods_paragraph(
    result: Result,
    uncertainty: Uncertainty | None = None,
    comparison: ModelComparison | None = None,
    path: Sequence[str] = (),
) -> str:
    """The data, the model, how it was chosen and fitted, and any inference. `path` is its gates."""
    parts = _data(result, path), _model(result), _estimation(result), _clusters(result)
    sentences = [sentence for part in parts for sentence in part]
    return " ".join([*sentences, *_inference(result, uncertainty, comparison)])


def _series(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _columns(names: Sequence[str], kind: str) -> str:
    return counted(len(names), kind) + f" ({_series(names)})" * (len(names) <= _MOST_NAMED)


def _data(result: Result, path: Sequence[str]) -> Iterator[str]:
    dataset = result.dataset
    rows, settings = dataset.rows, dataset.settings
    kinds = {"continuous variable": dataset.columns, "categorical variable": tuple(dataset.levels)}
    variables = _series([_columns(names, kind) for kind, names in kinds.items() if names])
    some = f" of the {dataset.table.n_rows:,}" * (rows.n < dataset.table.n_rows)
    yield f"We clustered {rows.n:,}{some} rows on {variables}, with GMM Studio {__version__}."
    if path:
        yield f"The rows were those of {' / '.join(path)} in an earlier fit of the same table."
    elif settings.rows:
        yield "The rows were a subset that was chosen beforehand."
    if settings.exclude_rows:
        yield "Some rows were excluded by hand."
    if rows.has_missing:
        incomplete = int(np.isnan(rows.values).any(axis=1).sum())
        yield (
            f"Rows with missing values ({incomplete:,}) contributed their observed values to the "
            "likelihood, which assumes that values are missing at random."
        )
    if settings.weights:
        kind = (
            "frequency weights" if dataset.has_counts else "sampling weights, scaled to a mean of 1"
        )
        yield f"Rows were weighted by {settings.weights}, as {kind}."
    if dataset.transforms:
        functions = [f"{name} ({function})" for name, function in dataset.transforms.items()]
        if len(functions) > _MOST_NAMED:
            counts = Counter(map(str, dataset.transforms.values())).items()
            functions = [f"{counted(n, 'variable')} ({function})" for function, n in counts]
        yield (
            f"We transformed {_series(functions)} before fitting, and included the Jacobian in the "
            "likelihood."
        )
    if settings.standardize and dataset.columns:
        yield "Continuous variables were standardised; results are in the original units."


def _model(result: Result) -> Iterator[str]:
    model, problem = result.model, result.run.fit.problem
    k, family = model.components.k, model.family
    if not model.columns:
        yield f"We fitted a latent class model with {k} {'class' if k == 1 else 'classes'}."
    else:
        heavy = model.distribution is Distribution.T
        kind = counted(k, "t component" if heavy else "Gaussian component")
        tails = f" with {model.components.dof:g} degrees of freedom" * heavy
        also = f"; {family.lpa_name}" * bool(family.lpa_name)
        yield (
            f"We fitted a mixture of {kind}{tails}, in covariance family {family.code} "
            f"({family.plain_name.lower()}{also})."
        )
    if family.factors:
        yield from _factors(result)
    if model.levels:
        yield "Categorical variables were independent of all others within each component."
    if problem.noise:
        yield f"A uniform component for outliers had a weight of {model.mixture.noise_weight:.1%}."
    if problem.component.variance:
        yield f"The variance was held at {problem.component.variance:g}."
    if problem.rests_on_floors(result.end.em.mixture):
        yield "Variances were bounded below, to keep components from fitting tied or too few rows."
    if (known := result.dataset.rows.known) is not None:
        names = result.dataset.known_names
        yield (
            f"The class of {counted(int(np.count_nonzero(known >= 0)), 'row')} was known, and each "
            f"such class ({len(names)} in all) had a component to which its rows were held."
        )


def _is_shortlisted(result: Result) -> bool:
    settings = result.run.settings
    automatic = settings.covariance == AUTO and not settings.families
    return automatic and result.run.fit.problem.has_many_columns


def _factors(result: Result) -> Iterator[str]:
    family = result.model.family
    sharing = "Each component had its own covariance."
    if family.freedoms[1] == EQUAL:
        sharing = (
            f"The components shared one covariance{'' if family.tied else ', up to its size'}."
        )
    yield (
        "The covariances were factor-analytic (McLachlan, Peel and Bean, 2003): within a "
        f"component, the variables were correlated only through {counted(family.factors, 'factor')}"
        f", and each had a further variance of its own. {sharing}"
    )
    if _is_shortlisted(result):
        yield (
            "We chose the number of factors by BIC, within the groups of a first fit to the "
            "leading factor scores."
        )
    else:
        yield "The number of factors was set by the analyst."


def _estimation(result: Result) -> Iterator[str]:
    run, end = result.run, result.end.em
    settings, solution = run.settings, run.fit.solution
    if solution and settings.solution != 1:
        starts = (
            f"several starts, and solution {settings.solution} in order of likelihood was taken"
        )
    elif solution and sum(one.reached for one in run.fit.rivals) > 1:
        starts = f"several starts, of which {solution.reached} reached the solution reported"
    elif solution and run.fit.candidates:
        starts = "the best of the starts with which that model was screened"
    else:
        starts = "one start, placed by hand" if settings.begin else "one start"
    if settings.prior:
        yield (
            f"Parameters are posterior expectations under variational Bayes from {starts}, with a "
            f"Dirichlet({settings.prior:g}) prior on the weights and a weak Gaussian-Wishart prior "
            "on each component. Components weighing under two rows were not counted as clusters."
        )
    else:
        yield (
            f"Parameters were estimated by maximum likelihood, with the EM algorithm from {starts}."
        )
    if not end.converged:
        yield "EM had not converged when it was stopped."
    elif end.ending is Ending.LIKELIHOOD:
        tolerance = settings.stopping.tolerance
        yield f"EM ran until the log-likelihood per row changed by less than {tolerance:g}."
    fitted = [one for one in run.fit.candidates if one.criteria]
    ks, families = {one.k for one in fitted}, {one.family for one in fitted}
    chosen = {
        f"the number of components (from {min(ks, default=0)} to {max(ks, default=0)})": len(ks)
        > 1,
        f"the covariance family (from {len(families)})": len(families) > 1,
        # With many columns, only the leading family is tried again with other tails or noise.
        "the covariance family": len(families) == 1 and _is_shortlisted(result),
    }
    if len(ks) <= 1:
        yield "The number of components was set by the analyst."
    if what := _series([text for text, was in chosen.items() if was]):
        name = settings.criterion.upper()
        exception = (
            f", passing over models with a lower {name} that were degenerate, only subdivided "
            "clusters or were not searched in full"
        )
        yield f"We chose {what} by {name}{exception * bool(passed_over(result))}."
    if untried := fewer_not_tried(run.fit.candidates):
        yield untried


def _clusters(result: Result) -> Iterator[str]:
    run, count = result.run, result.model.mixture.k
    if run.grouping.has_joins:
        how = "where no valley in the density or other sign parted them (after Hennig, 2010)"
        how = how if run.settings.joining == AUTO else "by the analyst"
        yield f"Components were joined into {counted(count, 'cluster')} {how}."
    if count > 1:
        yield (
            "Each row was assigned to its likeliest cluster (relative entropy "
            f"{result.entropy:.2f}). Steadiness is the mean Jaccard index over {RESAMPLES} "
            "resamples (Hennig, 2007)."
        )


def _inference(
    result: Result, uncertainty: Uncertainty | None, comparison: ModelComparison | None
) -> Iterator[str]:
    if uncertainty:
        yield (
            f"Standard errors and 95% percentile intervals come from {uncertainty.resamples:,} "
            "bootstrap resamples, each fitted from the estimates and with its components matched "
            "to theirs; they take the choice of model as given."
        )
    if result.cut_offs:
        yield "A cut-off is the value at which two clusters are equally probable."
    if comparison and any(one.lrt_p for one in comparison.models):
        yield (
            "Each number of components was tested against one fewer by the parametric bootstrap "
            f"likelihood-ratio test (McLachlan, 1987), with {comparison.samples:,} samples."
        )
