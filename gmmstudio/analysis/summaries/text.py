"""A result as plain data and as plain text, in the file's own units."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from gmmstudio.analysis.fit.gates import SEPARATOR, path_of
from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.uncertainty import Uncertainty
from gmmstudio.analysis.summaries.choice_of_k import passed_over
from gmmstudio.analysis.summaries.profile_lines import profile_lines
from gmmstudio.analysis.summaries.profiles import mean_probabilities, written_cut_offs
from gmmstudio.arrays import Floats
from gmmstudio.options.fit_options import Distribution, Ending
from gmmstudio.words import counted

_MOST_PRINTED, _PRINTED_OF_MANY = 30, 8  # columns of means; the second fits a terminal
_ENDINGS: dict[Ending | None, str] = {
    Ending.LIKELIHOOD: "the log-likelihood stopped changing",
    Ending.MEANS: "the means stopped moving",
    Ending.PARAMETERS: "all the parameters stopped changing",
    Ending.CAP: "it reached the iteration limit",
}
_POSITIVE_LOG_LIKELIHOOD = (
    "A log-likelihood is positive where densities exceed 1, as they do for small spreads. "
    "That depends on the units; only differences between models matter."
)


def as_json(result: Result) -> dict[str, Any]:
    """The summary that the command line prints as JSON. Its matrices are left as arrays."""
    model, criteria, end = result.model, result.criteria, result.end.em
    agreements = result.agreements
    return {
        "rows": result.dataset.table.n_rows,
        "rows_fitted": result.dataset.rows.n,
        "columns": list(model.fitted),
        "k": model.mixture.k,
        "covariance": model.family.as_asked(result.run.settings.covariance),
        "seed": model.settings.seed,
        "converged": end.converged,
        "stopped_by": end.ending,
        "iterations": end.iteration,
        "log_likelihood": criteria.log_likelihood,
        "n_parameters": criteria.n_parameters,
        "bic": criteria.bic,
        "aic": criteria.aic,
        "icl": criteria.icl,
        "sabic": criteria.sabic,
        "entropy": result.entropy,
        "verdict": result.verdict.notice.with_option,
        "settled": result.verdict.settled,
        "weights": model.mixture.weights.tolist(),
        "means": model.mixture.measured.means.tolist(),
        "covariances": model.mixture.measured.covariances,
        "categories": model.probabilities if model.levels else [],
        "names": list(model.names),
        "mean_probabilities": np.nan_to_num(mean_probabilities(result)).tolist(),
        "separation": {line.name: line.separation for line in profile_lines(result)},
        "steadiness": [None if math.isnan(x) else x for x in result.steadiness.tolist()],
        "components": described_components(model),
        "transforms": model.transforms,
        "distribution": model.distribution,
        "dof": model.components.dof if model.distribution is Distribution.T else None,
        "cut_offs": _described_cut_offs(result),
        **(_described_uncertainty(result) if result.run.settings.bootstrap else {}),
        **({"new_rows": described_new_rows(result.new_rows)} if result.new_rows else {}),
        "path": path_of(result.gates, result.dataset.settings.rows),
        "n": criteria.n,
        "noise_weight": model.mixture.noise_weight,
        "kmeans": {"centers": model.kmeans_centres.tolist(), "inertia": result.inertia},
        "agreement": agreements and {"gmm": asdict(agreements[0]), "kmeans": asdict(agreements[1])},
        "notices": [notice.with_option for notice in result.notices],
    }


def _described_cut_offs(result: Result) -> list[dict[str, Any]]:
    intervals = result.uncertainty().cut_offs.intervals.tolist() if result.cut_offs else []
    return [
        {
            "value": cut.value,
            "interval": interval,
            "below": cut.below + 1,
            "above": cut.above + 1,
            "errors": {"below": cut.too_high, "above": cut.too_low},
        }
        for cut, interval in zip(result.cut_offs, intervals, strict=True)
    ]


def _described_uncertainty(result: Result) -> dict[str, Any]:
    found, model = result.uncertainty(), result.model

    def described(weights: Floats, means: Floats) -> dict[str, Any]:
        d = len(model.columns)
        levels = (
            {"categories": [model.by_level(each[d:]) for each in means]} if model.levels else {}
        )
        return {"weights": weights.tolist(), "means": means[:, :d].tolist(), **levels}

    return {
        "resamples": found.resamples,
        "standard_errors": described(found.weights.errors, found.means.errors),
        "intervals": described(found.weights.intervals, found.means.intervals),
    }


def described_new_rows(new: NewRows) -> dict[str, Any]:
    """Each cluster's share of another table, its rows there, and how many of those are atypical."""
    return {
        "rows": len(new.labels),
        "shares": new.shares[:-1].tolist(),
        "counts": new.counts()[:-1].tolist(),
        "atypical": int(np.count_nonzero(new.atypical)),
    }


def described_components(model: Model) -> list[dict[str, Any]]:
    """Each component's cluster, counting from 1, and its parameters in transformed units."""
    mixture, d = model.components, len(model.columns)
    covariances = mixture.covariances[:, :d, :d]
    return [
        {
            "cluster": cluster + 1,
            "weight": float(mixture.weights[k]),
            "mean": mixture.means[k, :d].tolist(),
            "covariance": covariances[k],
            **({"probabilities": mixture.means[k, d:].tolist()} if model.levels else {}),
        }
        for k, cluster in enumerate(model.grouping.clusters)
    ]


def model_sentence(result: Result) -> str:
    """What was fitted, and why that."""
    model, run = result.model, result.run
    size, components = counted(model.mixture.k, "cluster"), model.components
    if model.distribution is Distribution.T:
        tails = f"{components.dof:g} degrees of freedom"
        size += f", of {counted(components.k, 't component')} with {tails}"
    elif model.grouping.has_joins:
        size += f", of {counted(components.k, 'component')}"
    floors = ", regularised" * run.fit.problem.rests_on_floors(result.end.em.mixture)
    text = f"{size}. {model.family.description}{floors}."
    return f"{text} {choice_sentence(result)}" if run.fit.candidates else text


def cut_off_sentence(result: Result, uncertainty: Uncertainty | None, names: Sequence[str]) -> str:
    """For one column, each cut-off with its interval and the errors that it makes; or empty."""
    sentences, written = [], written_cut_offs(result.cut_offs)
    for i, cut in enumerate(result.cut_offs):
        below, above, interval = names[cut.below], names[cut.above], ""
        if uncertainty:
            interval = f" (95% interval {written_interval(*uncertainty.cut_offs.intervals[i])})"
        sentences.append(
            f"Cut-off at {written[i]}{interval}, from {below} to {above}: {cut.too_high:.1%} of "
            f"{below} is expected above it, and {cut.too_low:.1%} of {above} below."
        )
    return " ".join(sentences)


def written_interval(low: float, high: float) -> str:
    """Its ends, to two digits of its width."""
    decimals = max(1 - math.floor(math.log10(high - low or 1)), 0)
    return f"{low:z,.{decimals}f} to {high:z,.{decimals}f}"


def aligned(cells: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table of texts, with every column but the first aligned at the right."""
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)]
        for row in cells
    )
    return ["  ".join(line).rstrip() for line in lines]


def choice_sentence(result: Result) -> str:
    """How the model was chosen from those that were compared."""
    run, better = result.run, passed_over(result)
    name = run.settings.criterion.upper()
    compared = sum(bool(one.criteria) for one in run.fit.candidates)
    if run.settings.solution != 1:
        return f"This is solution {run.settings.solution} of the chosen model, picked by hand."
    if not better:
        return f"Chosen by {name} from {counted(compared, 'model')}."
    best = min(better, key=lambda one: one.value)
    return (
        f"Of {counted(compared, 'model')}, {len(better)} with a lower {name} "
        f"{'was' if len(better) == 1 else 'were'} passed over; the lowest (K = {best.k}, "
        f"{best.family.code}) because {best.reason or 'it was not searched in full'}."
    )


def ending_sentence(result: Result) -> str:
    """After how many iterations EM ended, and why."""
    end = result.end.em
    reason = _ENDINGS.get(end.ending, "it was stopped")
    method = "EM"
    if result.run.settings.prior:
        method, reason = "Variational Bayes", reason.replace("log-likelihood", "lower bound")
    if end.converged and not end.iteration:
        return f"{method} had nothing to improve, as its start was already the optimum."
    # A last step that skips ahead stands for many iterations.
    count = f"{'at least ' * end.skips_ahead}{counted(end.iteration, 'iteration')}"
    return f"{method} ended after {count}, because {reason}."


def log_likelihood_note(log_likelihood: float) -> str:
    """Explains a positive log-likelihood, which looks like a mistake. Empty for any other."""
    return _POSITIVE_LOG_LIKELIHOOD if log_likelihood > 0 else ""


def _features_to_print(result: Result) -> Sequence[int]:
    """All of them or, of many, the few that best separate the clusters."""
    if (d := result.dataset.rows.d) <= _MOST_PRINTED:
        return range(d)
    return [line.feature for line in profile_lines(result)[:_PRINTED_OF_MANY]]


def as_text(result: Result) -> str:
    """The summary that the command line prints: the model, its clusters and its scores."""
    dataset, mixture, criteria = result.dataset, result.model.mixture, result.criteria
    names = result.model.names if dataset.known_names else map(str, range(1, mixture.k + 1))
    features, shown = dataset.features, _features_to_print(result)
    cells = [["cluster", "weight", *(features[j] for j in shown), "steady"]]
    for c, (name, steady) in enumerate(zip(names, result.steadiness, strict=True)):
        means = [f"{value:.5g}" for value in mixture.measured.means[c]]
        means += [f"{value:.0%}" for value in mixture.means[c, len(means) :]]
        means = [means[j] for j in shown]
        cells.append(
            [name, f"{mixture.weights[c]:.1%}", *means, f"{steady:.0%}" * bool(steady >= 0)]
        )
    if mixture.box is not None:
        cells.append(["noise", f"{mixture.noise_weight:.1%}", *[""] * (len(shown) + 1)])
    which = "that best separate the clusters" if mixture.k > 1 else "that come first"
    rest = (
        f"These are the {len(shown)} of {len(features):,} columns {which}; "
        "--json prints the means of all."
    )
    uncertainty = result.uncertainty() if result.cut_offs else None
    path = path_of(result.gates, dataset.settings.rows)
    units = "transformed" if dataset.transforms else "the file's"
    lines = [
        f"{dataset.table.name}: fitted {dataset.rows.n:,} of {dataset.table.n_rows:,} rows "
        f"on {counted(len(dataset.fitted), 'column')}"
        + f", within {SEPARATOR.join(path)}" * bool(path)
        + ".",
        result.verdict.notice.with_option,
        model_sentence(result),
        ending_sentence(result),
        f"Log-likelihood {criteria.log_likelihood:.3f}, {criteria.n_parameters} parameters. "
        f"BIC {criteria.bic:.2f}, AIC {criteria.aic:.2f}, ICL {criteria.icl:.2f} "
        "(lower is better).",
        *filter(None, [log_likelihood_note(criteria.log_likelihood)]),
        "",
        *aligned(cells),
        *[rest] * (len(shown) < len(features)),
        "",
        *filter(None, [cut_off_sentence(result, uncertainty, result.model.names)]),
        f"K-means: inertia {result.inertia:.6g} in {units} units, after "
        f"{counted(result.end.kmeans.iteration, 'iteration')}.",
    ]
    for name, score in zip(("Mixture", "K-means"), result.agreements or (), strict=False):
        against = f"{name} against {dataset.settings.label}"
        lines.append(f"{against}: accuracy {score.accuracy:.1%}, ARI {score.ari:.3f}.")
    return "\n".join(lines)
