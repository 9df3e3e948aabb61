"""A result as plain data and as plain text, in the file's own units."""

from dataclasses import asdict
from typing import Any

from gmmstudio.analysis.result import Result
from gmmstudio.words import counted


def as_json(result: Result) -> dict[str, Any]:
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
        "weights": model.mixture.weights.tolist(),
        "means": model.mixture.means.tolist(),
        "covariances": model.mixture.covariances.tolist(),
        "noise_weight": model.mixture.noise_weight,
        "kmeans": {"centers": model.kmeans_centres.tolist(), "inertia": result.inertia},
        "agreement": agreements and {"gmm": asdict(agreements[0]), "kmeans": asdict(agreements[1])},
        "notices": [notice.text for notice in result.notices],
    }


def _family_as_asked(result: Result) -> str:
    family = result.model.family
    return family.alias if result.run.settings.covariance.lower() == family.alias else family.code


def model_sentence(result: Result) -> str:
    """What was fitted, and why that."""
    model, run = result.model, result.run
    text = f"{counted(model.mixture.k, 'cluster')}. {model.family.description}."
    if run.cells:
        compared = counted(sum(bool(cell.criteria) for cell in run.cells), "model")
        text += f" Chosen by {run.settings.criterion.upper()} from {compared}."
    return text


def ending_sentence(result: Result) -> str:
    end = result.end.em
    reason = end.ending.reason if end.ending else "it was stopped"
    return f"EM ended after {counted(end.iteration, 'iteration')}, because {reason}."


def as_text(result: Result) -> str:
    dataset, model, criteria = result.dataset, result.model, result.criteria
    cells = [["cluster", "weight", *model.columns]]
    for k, (weight, mean) in enumerate(
        zip(model.mixture.weights, model.mixture.means, strict=True)
    ):
        cells.append([str(k + 1), f"{weight:.1%}", *(f"{value:.5g}" for value in mean)])
    if model.mixture.box is not None:
        cells.append(["noise", f"{model.mixture.noise_weight:.1%}", *[""] * len(model.columns)])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        f"{dataset.table.name}: fitted {dataset.rows.n:,} of {dataset.table.n_rows:,} rows "
        f"on {counted(len(model.columns), 'column')}.",
        model_sentence(result),
        ending_sentence(result),
        f"Log-likelihood {criteria.log_likelihood:.3f}, {criteria.n_parameters} parameters. "
        f"BIC {criteria.bic:.2f}, AIC {criteria.aic:.2f}, ICL {criteria.icl:.2f} "
        "(lower is better).",
        "",
        *("  ".join(map(str.rjust, row, widths, strict=False)).rstrip() for row in cells),
        "",
        f"K-means: inertia {result.inertia:.6g} after "
        f"{counted(result.end.kmeans.iteration, 'iteration')}.",
    ]
    for name, score in zip(("Mixture", "K-means"), result.agreements or (), strict=False):
        against = f"{name} against {dataset.settings.label}"
        lines.append(f"{against}: accuracy {score.accuracy:.1%}, ARI {score.ari:.3f}.")
    return "\n".join(lines)
