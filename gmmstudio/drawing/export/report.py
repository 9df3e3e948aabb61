"""The HTML report of a fit, section by section."""

from collections.abc import Sequence

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.document.reproduce import as_command
from gmmstudio.analysis.fit.gates import SEPARATOR
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.notices import Notice
from gmmstudio.analysis.summaries.choice_of_k import (
    shown_among,
)
from gmmstudio.analysis.summaries.privacy import LEAST_ROWS, reportable, without_cells
from gmmstudio.analysis.summaries.profile_lines import SEPARATION
from gmmstudio.analysis.summaries.profiles import (
    STEADINESS,
    mean_probabilities,
    rivals_of,
)
from gmmstudio.analysis.summaries.text import (
    cut_off_sentence,
    ending_sentence,
    log_likelihood_note,
    model_sentence,
)
from gmmstudio.data.table import Table
from gmmstudio.drawing.charts import cluster_tables, shaded_tables
from gmmstudio.drawing.charts.curves import CRITERION_KEY
from gmmstudio.drawing.charts.shaded_tables import count_table, number
from gmmstudio.drawing.export import markup
from gmmstudio.drawing.export.charts import curve_figure
from gmmstudio.drawing.export.findings import Findings
from gmmstudio.drawing.export.markup import (
    beside,
    block,
    element,
    facts,
    muted,
    section,
    table,
    text,
)
from gmmstudio.errors import InputError
from gmmstudio.options.view import SecondPane
from gmmstudio.resources import ASSETS
from gmmstudio.words import counted

_MOST_LINKS, _MOST_SOLUTIONS = 4, 6  # cross-tabulations and local optima; keeps the report short
_MOST_CLUSTERS_TO_TABULATE = 16  # with more, tables of counts would run to pages


def report(findings: Findings) -> bytes:
    """The report as one self-contained HTML page in UTF-8."""
    result, view = findings.result, findings.document.view
    title = f"Clusters in {SEPARATOR.join([result.dataset.table.name, *findings.path])}"
    # With one column, the mixture's own pane is the profile.
    profile = "profile" if view.standardised_profile else "profile-raw"
    charts = [profile] * (result.dataset.rows.d > 1) + ["panes"]
    body = (
        element("header", text("h1", title), text("p", result.verdict.notice.text, "lead")),
        *(markup.figure(findings.figure(name)) for name in charts),
        _clusters_section(findings),
        _sureness_section(findings),
        _new_rows_section(findings),
        _data_section(result),
        _model_section(findings),
        _comparison_section(findings) if view.second_pane is not SecondPane.NONE else "",
        _command_section(result, findings.document),
        section("Methods", text("p", findings.methods)),
    )
    style = (ASSETS / "report.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{text('title', title)}<style>\n{style}</style></head>\n{element('body', *body)}</html>\n"
    ).encode(errors="replace")


def _data_section(result: Result) -> str:
    dataset, settings = result.dataset, result.dataset.settings
    scaling = "Each column standardised" if settings.standardize else "None"
    summary = {
        "Rows fitted": f"{dataset.rows.n:,} of {dataset.table.n_rows:,}",
        "Columns": ", ".join(dataset.columns),
        "Categories": ", ".join(dataset.levels),
        "Scaling": f"{scaling}; results are in the file's own units" * bool(dataset.columns),
        "Transforms": ", ".join(f"{name}: {f}" for name, f in dataset.transforms.items()),
        "Partly known": settings.known or ", ".join(dataset.known_names),
        "True classes": settings.label or "",
        "Row weights": settings.weights,
    }
    return section("Data", facts(summary), _notices(result.notices, dataset.table))


def _clusters_section(findings: Findings) -> str:
    result, profiles, styles = findings.result, findings.profiles, findings.styles
    sizes = cluster_tables.size_table(profiles, styles)
    titles = (text("th", title) for title in ("Cluster", *(head.text for head in sizes.columns)))
    lines = (
        element("tr", markup.head(head), *(text("td", sizes.text(i, j)) for j in range(4)))
        for i, head in enumerate(sizes.rows)
    )
    parts = [
        element("table", element("thead", element("tr", *titles)), *lines, style="cluster-list"),
        muted(f"Steady: {STEADINESS}."),
    ]
    if result.cut_offs:
        words = cut_off_sentence(result, findings.uncertainty, [style.name for style in styles])
        cuts = cluster_tables.cut_off_table(result, findings.uncertainty, styles)
        parts.append(block("Cut-offs", text("p", words), table(cuts)))
    key = (
        f"Cells: {cluster_tables.profile_key(profiles)}. Red is above the overall mean, and blue "
        f"below. Columns are ranked by {SEPARATION}."
    )
    profile = cluster_tables.profile_table(profiles, styles, LEAST_ROWS)
    parts.append(block("Profile", muted(key), table(profile)))
    if len(styles) <= _MOST_CLUSTERS_TO_TABULATE:
        blocks = []
        for link in findings.links[:_MOST_LINKS]:
            strength = muted(f"{link.verdict.capitalize()} link (Cramér's V {link.strength:.2f})")
            counts = table(count_table(link.table, findings.heads), brief=True)
            blocks.append(block(f"Against {link.column}", strength, counts))
        parts.append(beside(blocks))
    if len(result.dataset.columns) > 2:
        parts.append(block("Pairs of columns", markup.figure(findings.figure("pairs"))))
    return section("Clusters", *parts)


def _sureness_section(findings: Findings) -> str:
    result, styles, parts = findings.result, findings.styles, []
    if 1 < len(styles) <= _MOST_CLUSTERS_TO_TABULATE:
        grid = cluster_tables.probability_table(mean_probabilities(result), styles)
        key = f"Down: the cluster that rows are given. Relative entropy {result.entropy:.3f}."
        parts.append(block("Average posterior probabilities", muted(key), table(grid)))
    if uncertainty := findings.uncertainty:
        estimates = result, findings.profiles, uncertainty, styles, LEAST_ROWS
        key = f"Estimate (standard error) and interval, from {uncertainty.resamples:,} resamples."
        grid = cluster_tables.interval_table(*estimates)
        parts.append(block("Standard errors and 95% intervals", muted(key), table(grid)))
    return section("How sure", *parts) if parts else ""


def _new_rows_section(findings: Findings) -> str:
    if not (new := findings.new_rows):
        return ""
    shares = table(cluster_tables.new_rows_table(new, findings.heads))
    plot = markup.figure(findings.figure("new-rows"))
    key = muted("New rows are solid, and atypical ones are ringed or, if many, dotted.")
    return section(
        "New rows", text("p", new.sentence), shares, plot, key, _notices(new.notices, new.table)
    )


def _notices(notices: Sequence[Notice], source: Table) -> str:
    items = [text("li", without_cells(notice.text, source)) for notice in notices]
    return element("ul", *items, style="notices") if items else ""


def _model_section(findings: Findings) -> str:
    result = findings.result
    run, criteria, name = result.run, result.criteria, result.run.settings.criterion.upper()
    given = [("K", run.settings.fixed_k), ("covariance family", not run.fit.candidates)]
    by_hand = " and the ".join(what for what, was in given if was)
    scores = (
        f"{c.upper()} {number(getattr(criteria, c), 1)}" for c in ("bic", "sabic", "icl", "aic")
    )
    parameters = counted(criteria.n_parameters, "parameter")
    summary = {
        "Chosen": model_sentence(result),
        "Given by hand": by_hand,
        "Run": ending_sentence(result),
        "Log-likelihood": f"{number(criteria.log_likelihood, 3)}, with {parameters}",
        "Why it is positive": log_likelihood_note(criteria.log_likelihood),
        "Criteria": f"{', '.join(scores)} (lower is better)",
    }
    parts = [facts(summary)]
    if models := findings.models:
        key = " ".join([shaded_tables.comparison_key(models), *(n.text for n in models.notices)])
        grid = table(shaded_tables.comparison_table(models, result), brief=True)
        parts.append(block("This family at each K", grid, muted(key)))
    ranked, tables = findings.ranked, []
    shown = shown_among(ranked, result)
    if curves := findings.curves:
        criterion, *small = (
            markup.figure(curve_figure(chart, "", 390, 300 if key == "criterion" else 150))
            for key, chart in curves.items()
        )
        title = f"{name} by K: ★ is best, and the ring is this fit"
        charts = [block(title, criterion, muted(CRITERION_KEY)), block("K-means by K", *small)]
        parts.append(beside(charts))
    if ranked:
        leading = shaded_tables.candidate_table(ranked, name, shown)
        tables.append(block("Leading models", table(leading)))
    if len(rivals := rivals_of(result)) > 1:
        solution = run.settings.solution
        found = shaded_tables.rival_table(rivals[: max(_MOST_SOLUTIONS, solution)], solution)
        tables.append(block("Rival solutions of this model", table(found)))
    return section("The model, and why", *parts, beside(tables))


def _comparison_section(findings: Findings) -> str:
    result, comparison, styles = findings.result, findings.against_kmeans, findings.styles
    ours, theirs = shaded_tables.cluster_heads(styles), shaded_tables.kmeans_heads(result, styles)
    agreement = count_table(comparison.table, ours, comparison.partners, theirs)
    counts = {"Agreement, with the mixture across": agreement}
    for name, marks, heads in (
        ("the mixture", comparison.mixture.marks, ours),
        ("K-means", comparison.kmeans.marks, theirs),
    ):
        label = result.dataset.settings.label or ""
        if confusion := marks and reportable(marks.confusion, label, result.dataset):
            order = confusion.diagonal_order()
            counts[f"True classes and {name}"] = count_table(confusion, heads, order)
    blocks = [block("Scores", table(shaded_tables.score_table(comparison, result)))]
    if len(styles) <= _MOST_CLUSTERS_TO_TABULATE:
        blocks += [block(title, table(grid, brief=True)) for title, grid in counts.items()]
    words = f"{comparison.verdict} {comparison.agreement_sentence}"
    return section("Compared with K-means", text("p", words), beside(blocks))


def _command_section(result: Result, document: Document) -> str:
    try:
        if document.settings.begin:  # its means may be rows of the data, which must stay private
            raise InputError("This fit began from a start placed by hand, which a workspace keeps.")
        command = text("pre", as_command(document, result, with_folder=False))
    except InputError as refusal:
        command = text("p", str(refusal))
    return section("To reproduce it", command)
