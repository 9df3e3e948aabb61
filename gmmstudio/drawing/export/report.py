"""The HTML report of a fit, section by section."""

from collections.abc import Sequence

from gmmstudio import __version__
from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.document.reproduce import as_command
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.choice_of_k import (
    converge_leaders,
    elbow_of,
    ranked_models,
    shown_among,
    spans_ks,
)
from gmmstudio.analysis.summaries.comparison import Comparison, compare
from gmmstudio.analysis.summaries.crosstab import Link, links_of
from gmmstudio.analysis.summaries.privacy import LEAST_ROWS, reportable, without_cells
from gmmstudio.analysis.summaries.profiles import STEADINESS, profiles_of, rivals_of
from gmmstudio.analysis.summaries.text import (
    cut_off_sentence,
    ending_sentence,
    log_likelihood_note,
    model_sentence,
)
from gmmstudio.drawing.charts import shaded_tables
from gmmstudio.drawing.charts.curves import CRITERION_KEY, criterion_chart, elbow_charts
from gmmstudio.drawing.charts.pairs import Pairs
from gmmstudio.drawing.charts.shaded_tables import count_table, number
from gmmstudio.drawing.export import markup
from gmmstudio.drawing.export.figure import Figure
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
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle
from gmmstudio.drawing.scene.pictures import PICTURES
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import LIGHT
from gmmstudio.engine.model.results import Candidate
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.errors import InputError
from gmmstudio.resources import ASSETS
from gmmstudio.words import counted

_MOST_LINKS, _MOST_SOLUTIONS = 4, 6  # cross-tabulations and local optima; keeps the report short
_MOST_CELLS_TO_SEARCH = 20_000  # of the data; with more, a search at every K takes many seconds
_MOST_CLUSTERS_TO_TABULATE = 16  # with more, tables of counts would run to pages


def report(
    result: Result,
    document: Document,
    candidates: Sequence[Candidate] = (),
    monitor: Monitor = SILENT,
) -> bytes:
    """The report as one self-contained HTML page in UTF-8.

    `candidates` are the models that were compared before the user picked this one.
    """
    scene, comparison = Scene.at_end(result, document, LIGHT), compare(result, monitor)
    figure = Figure([picture(scene) for picture in PICTURES]).image(markup.SCALE)
    title = f"Clusters in {result.dataset.table.name}"
    body = (
        element("header", text("h1", title), text("p", result.verdict.notice.text, "lead")),
        markup.picture(figure, "The Gaussian mixture beside K-means"),
        _data_section(result),
        _clusters_section(result, scene.styles, monitor),
        _model_section(result, candidates or result.run.fit.candidates, monitor),
        _comparison_section(result, comparison, scene.styles),
        _command_section(result, document),
    )
    style = (ASSETS / "report.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{text('title', title)}<style>\n{style}</style></head>\n{element('body', *body)}</html>\n"
    ).encode(errors="replace")


def _data_section(result: Result) -> str:
    dataset, settings = result.dataset, result.dataset.settings
    notices = [text("li", without_cells(notice.text, dataset.table)) for notice in result.notices]
    scaling = "Each column standardised" if settings.standardize else "None"
    summary = {
        "Rows fitted": f"{dataset.rows.n:,} of {dataset.table.n_rows:,}",
        "Columns": ", ".join(dataset.columns),
        "Scaling": f"{scaling}; results are in the file's own units",
        "Transforms": ", ".join(f"{name}: {f}" for name, f in dataset.transforms.items()),
        "Known classes": settings.label or "",
        "Row weights": settings.weights,
    }
    notice_list = element("ul", *notices, style="notices") if notices else ""
    return section("Data", facts(summary), notice_list)


def _clusters_section(result: Result, styles: tuple[ClusterStyle, ...], monitor: Monitor) -> str:
    profiles, heads = profiles_of(result), shaded_tables.cluster_heads(styles)
    lines = []
    for head, (n, weight, traits, steadiness) in zip(heads, profiles.outline, strict=False):
        steady = f"{steadiness:.0%}" if steadiness >= 0 else "–"
        cells = (text("td", each) for each in (f"{n:,}", f"{weight:.1%}", steady, traits))
        lines.append(element("tr", markup.head(head), *cells))
    names = ("Cluster", "Rows", "Weight", "Steady", "What sets it apart")
    titles = (text("th", title) for title in names)
    key = "Mean ± standard deviation. Red is above the overall mean, and blue below."
    profile = shaded_tables.profile_table(profiles, styles, LEAST_ROWS)
    parts = [
        element("table", element("thead", element("tr", *titles)), *lines, style="cluster-list"),
        muted(f"Steady: {STEADINESS}. {cut_off_sentence(result)}"),
        block("Profile", muted(key), table(profile)),
    ]
    if len(styles) <= _MOST_CLUSTERS_TO_TABULATE:
        blocks = []
        for link in _reportable_links(result, monitor)[:_MOST_LINKS]:
            strength = muted(f"{link.verdict.capitalize()} link (Cramér's V {link.strength:.2f})")
            counts = table(count_table(link.table, heads), brief=True)
            blocks.append(block(f"Against {link.column}", strength, counts))
        parts.append(beside(blocks))
    if result.dataset.rows.d > 2:
        image = Pairs.of(result).image(styles, LIGHT, markup.SCALE)
        parts.append(block("Pairs of columns", markup.picture(image, "Scatter plots of pairs")))
    return section("Clusters", *parts)


def _reportable_links(result: Result, monitor: Monitor) -> list[Link]:
    return [
        Link.of(link.column, counts)
        for link in links_of(result, monitor)
        if (counts := reportable(link.table, link.column, result.dataset))
    ]


def _model_section(result: Result, candidates: Sequence[Candidate], monitor: Monitor) -> str:
    run, criteria, name = result.run, result.criteria, result.run.settings.criterion.upper()
    given = [("K", run.settings.fixed_k), ("covariance family", not run.fit.candidates)]
    by_hand = " and the ".join(what for what, was in given if was)
    scores = (f"{c.upper()} {number(getattr(criteria, c), 1)}" for c in ("bic", "icl", "aic"))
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
    if spans_ks(candidates) and result.dataset.rows.values.size <= _MOST_CELLS_TO_SEARCH:
        candidates = converge_leaders(candidates, result, monitor)
    ranked, tables = ranked_models(candidates, result.dataset, run.settings.criterion), []
    shown = shown_among(ranked, result)
    if ranked and spans_ks(candidates):
        elbow = elbow_of(result.dataset, [one.k for one in ranked], run.settings.seed, monitor)
        curves = markup.chart(criterion_chart(ranked, name, shown, LIGHT), 390, 300, f"{name} by K")
        small = (
            markup.chart(one, 390, 150, f"{one.title} by K")
            for one in elbow_charts(elbow, run.grouping.n_clusters, LIGHT)
        )
        title = f"{name} by K: ★ is best, and the ring is this fit"
        charts = [block(title, curves, muted(CRITERION_KEY)), block("K-means by K", *small)]
        parts.append(beside(charts))
    if ranked:
        leading = shaded_tables.candidate_table(ranked, name, shown)
        tables.append(block("Leading models", table(leading)))
    if len(rivals := rivals_of(result)) > 1:
        solution = run.settings.solution
        grid = shaded_tables.rival_table(rivals[: max(_MOST_SOLUTIONS, solution)], solution)
        tables.append(block("Rival solutions of this model", table(grid)))
    return section("The model, and why", *parts, beside(tables))


def _comparison_section(
    result: Result, comparison: Comparison, styles: tuple[ClusterStyle, ...]
) -> str:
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
            counts[f"Known classes and {name}"] = count_table(confusion, heads, order)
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
    return section("To reproduce it", command, muted(f"Made by GMM Studio {__version__}."))
