"""A result as plain data and as plain text, in the file's own units."""

import math
from dataclasses import asdict
from typing import Any

from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.choice_of_k import passed_over
from gmmstudio.analysis.summaries.profiles import written_cut_offs
from gmmstudio.options.fit_options import Distribution, Ending
from gmmstudio.words import counted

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
    """The summary that the command line prints as JSON."""
    model, criteria, end = result.model, result.criteria, result.end.em
    agreements = result.agreements
    return {
        "rows": result.dataset.table.n_rows,
        "rows_fitted": result.dataset.rows.n,
        "columns": list(model.columns),
        "k": model.mixture.k,
        "covariance": _family_as_asked(result),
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
        "means": model.mixture.means.tolist(),
        "covariances": model.mixture.covariances.tolist(),
        "steadiness": [None if math.isnan(x) else x for x in result.steadiness.tolist()],
        "components": described_components(model),
        "transforms": model.transforms,
        "distribution": model.distribution,
        "dof": model.components.dof if model.distribution is Distribution.T else None,
        "cut_offs": [
            {"value": cut.value, "interval": None, "below": cut.below + 1, "above": cut.above + 1}
            for cut in result.cut_offs
        ],
        "n": criteria.n,
        "noise_weight": model.mixture.noise_weight,
        "kmeans": {"centers": model.kmeans_centres.tolist(), "inertia": result.inertia},
        "agreement": agreements and {"gmm": asdict(agreements[0]), "kmeans": asdict(agreements[1])},
        "notices": [notice.with_option for notice in result.notices],
    }


def described_components(model: Model) -> list[dict[str, Any]]:
    """Each component's cluster, counting from 1, and its parameters in transformed units."""
    mixture = model.components
    return [
        {
            "cluster": cluster + 1,
            "weight": float(mixture.weights[k]),
            "mean": mixture.means[k].tolist(),
            "covariance": mixture.covariances[k].tolist(),
        }
        for k, cluster in enumerate(model.grouping.clusters)
    ]


def _family_as_asked(result: Result) -> str:
    family = result.model.family
    return family.alias if result.run.settings.covariance.lower() == family.alias else family.code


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


def cut_off_sentence(result: Result) -> str:
    """For one column, the values at which the likeliest cluster changes; or empty."""
    cuts = result.cut_offs
    changes = [
        f"from {cut.below + 1} to {cut.above + 1} at {value}"
        for cut, value in zip(cuts, written_cut_offs(cuts), strict=True)
    ]
    return f"Cut-offs: the likeliest cluster changes {', and '.join(changes)}." if cuts else ""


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
    return f"EM ended after {counted(end.iteration, 'iteration')}, because {reason}."


def log_likelihood_note(log_likelihood: float) -> str:
    """Explains a positive log-likelihood, which looks like a mistake. Empty for any other."""
    return _POSITIVE_LOG_LIKELIHOOD if log_likelihood > 0 else ""


def as_text(result: Result) -> str:
    """The summary that the command line prints: the model, its clusters and its scores."""
    dataset, mixture, criteria = result.dataset, result.model.mixture, result.criteria
    cells = [["cluster", "weight", *dataset.columns, "steady"]]
    for c, (weight, steady) in enumerate(zip(mixture.weights, result.steadiness, strict=True)):
        means = (f"{value:.5g}" for value in mixture.means[c])
        cells.append([str(c + 1), f"{weight:.1%}", *means, f"{steady:.0%}" * bool(steady >= 0)])
    if mixture.box is not None:
        cells.append(["noise", f"{mixture.noise_weight:.1%}", *[""] * (mixture.d + 1)])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    units = "transformed" if dataset.transforms else "the file's"
    lines = [
        f"{dataset.table.name}: fitted {dataset.rows.n:,} of {dataset.table.n_rows:,} rows "
        f"on {counted(len(dataset.columns), 'column')}.",
        result.verdict.notice.with_option,
        model_sentence(result),
        ending_sentence(result),
        f"Log-likelihood {criteria.log_likelihood:.3f}, {criteria.n_parameters} parameters. "
        f"BIC {criteria.bic:.2f}, AIC {criteria.aic:.2f}, ICL {criteria.icl:.2f} "
        "(lower is better).",
        *filter(None, [log_likelihood_note(criteria.log_likelihood)]),
        "",
        *("  ".join(map(str.rjust, row, widths, strict=False)).rstrip() for row in cells),
        "",
        *filter(None, [cut_off_sentence(result)]),
        f"K-means: inertia {result.inertia:.6g} in {units} units, after "
        f"{counted(result.end.kmeans.iteration, 'iteration')}.",
    ]
    for name, score in zip(("Mixture", "K-means"), result.agreements or (), strict=False):
        against = f"{name} against {dataset.settings.label}"
        lines.append(f"{against}: accuracy {score.accuracy:.1%}, ARI {score.ari:.3f}.")
    return "\n".join(lines)
