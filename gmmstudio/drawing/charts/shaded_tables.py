"""Small shaded tables. The window and the report show the same ones."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.choice_of_k import RankedModel, leaders
from gmmstudio.analysis.summaries.comparison import Comparison, MethodScores
from gmmstudio.analysis.summaries.crosstab import Crosstab
from gmmstudio.analysis.summaries.model_comparison import ModelComparison
from gmmstudio.analysis.summaries.profiles import Rival
from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle, in_run_order
from gmmstudio.drawing.theme import LIGHT, Theme, channels
from gmmstudio.engine.model.grouping import NOISE_NAME

_HIGH, _LOW = "#f0653c", "#3f8fe0"
_DEEPEST_TINT = 0.55  # the most colour in a cell, so that its text stays legible
_MEANINGS = {
    "Accuracy": "the share of rows in the cluster that is matched to their class",
    "ARI": "the adjusted Rand index against the classes; 0 is chance, and 1 is perfect",
    "NMI": "normalised mutual information with the classes; 1 is perfect",
    "Silhouette": "how much nearer rows are to their own cluster than to the next;\n"
    "it favours round clusters",
}


@dataclass(frozen=True)
class Header:
    """The header of a row or a column, with a cluster's colour if it has one."""

    text: str
    colour: str = ""
    brief: str = ""  # a shorter text, for narrow columns
    meaning: str = ""  # explains a term that the user may not know


_CRITERIA = ("aic", "bic", "sabic", "icl")
_COMPARISON_COLUMNS = (
    Header("Parameters"),
    Header("Log-lik.", meaning="the log-likelihood"),
    Header("AIC"),
    Header("BIC"),
    Header("SABIC", meaning="BIC adjusted for the size of the sample"),
    Header("ICL", meaning="BIC, with a charge for overlap"),
    Header("Entropy", meaning="1 if every row is sure of its class"),
    Header("Smallest", meaning="the weight of the smallest class"),
    Header("Starts", meaning="how many starts reached the best solution"),
    Header("LRT", meaning="twice the gain in log-likelihood over K − 1"),
    Header("p", meaning="of the bootstrap likelihood-ratio test against K − 1"),
)


@dataclass(frozen=True, eq=False)
class ShadedTable:
    """A table of texts with shaded cells. A cell's second line, if any, is set smaller."""

    rows: Sequence[Header]
    columns: Sequence[Header]
    text: Callable[[int, int], str]  # called on demand, as a table may be large
    shades: Floats | None = None  # (rows, columns), from -1 to 1
    diverging: bool = False  # red above 0 and blue below, instead of the accent colour
    bars: tuple[Header, Floats] | None = (
        None  # from 0 to 1, drawn on screen under each row's header
    )

    @classmethod
    def of(
        cls,
        rows: Sequence[Header],
        columns: Sequence[Header],
        cells: Sequence[Sequence[str]],
        shades: Floats | None = None,
    ) -> ShadedTable:
        """From the texts of all the cells."""
        return cls(rows, columns, lambda i, j: cells[i][j], shades)

    @property
    def for_print(self) -> ShadedTable:
        """With any bars as a last column of numbers."""
        if not self.bars:
            return self
        (head, lengths), last = self.bars, len(self.columns)
        return ShadedTable(
            self.rows,
            [*self.columns, head],
            lambda i, j: self.text(i, j) if j < last else f"{lengths[i]:.2f}",
            None if self.shades is None else np.pad(self.shades, ((0, 0), (0, 1))),
            self.diverging,
        )

    def fill(self, row: int, column: int, theme: Theme) -> str:
        """A cell's background as "#rrggbb"."""
        shade = 0.0 if self.shades is None else float(self.shades[row, column])
        if not shade:
            return theme.background
        tint = (_HIGH if shade > 0 else _LOW) if self.diverging else theme.accent
        background, full = channels([theme.background, tint])
        mixed = background + _DEEPEST_TINT * min(abs(shade), 1) * (full - background)
        return "#" + "".join(f"{round(channel):02x}" for channel in mixed)


def number(value: float, decimals: int) -> str:
    """Format a number with thousands separators and a true minus sign. NaN is a dash."""
    return "–" if math.isnan(value) else f"{value:z,.{decimals}f}".replace("-", "−")


def cluster_heads(styles: Sequence[ClusterStyle]) -> list[Header]:
    """A header for each cluster, and a last one for noise."""
    heads = [Header(style.name, style.colour, str(style.number)) for style in styles]
    return [*heads, Header(NOISE_NAME, LIGHT.unfitted, "0")]


def kmeans_heads(result: Result, styles: Sequence[ClusterStyle]) -> list[Header]:
    """A header for each K-means cluster, largest first, coloured as in its pane."""
    clusters = in_run_order(styles)
    return [
        Header(f"K-means {rank}", clusters[k].colour, str(rank))
        for rank, k in enumerate(result.end.kmeans.by_size, 1)
    ]


def count_table(
    table: Crosstab,
    clusters: Sequence[Header],
    order: Integers | None = None,
    groups: Sequence[Header] = (),
) -> ShadedTable:
    """A cross-tabulation with clusters as columns, each cell shaded by its share of its cluster.

    `order` permutes the rows, and `groups` replaces their headers.
    """
    order = np.arange(len(table.names)) if order is None else order
    counts = table.counts[order]
    return ShadedTable(
        [groups[i] if groups else Header(table.names[i]) for i in order.tolist()],
        clusters[: counts.shape[1]],
        lambda i, j: f"{counts[i, j]:,.0f}" if counts[i, j] else "·",
        counts / np.maximum(counts.sum(axis=0), 1),
    )


def comparison_table(comparison: ModelComparison, result: Result | None = None) -> ShadedTable:
    """A line for each model. The best of each criterion is shaded, and a result's model marked."""
    models, columns = comparison.models, _COMPARISON_COLUMNS[: None if comparison.samples else -2]
    criteria = np.array([[getattr(one.criteria, name) for name in _CRITERIA] for one in models])
    shades = np.zeros((len(models), len(columns)))
    shades[criteria.round(4).argmin(axis=0), 2 + np.arange(len(_CRITERIA))] = 0.5
    cells = [
        [
            f"{one.criteria.n_parameters:,}",
            number(one.criteria.log_likelihood, 2) + "*" * (not one.converged),
            *(number(value, 1) for value in values),
            f"{one.entropy:.3f}" if one.k > 1 else "–",
            f"{one.smallest_share:.1%}",
            str(one.starts_at_best),
            "–" if one.lrt_statistic is None else number(one.lrt_statistic, 2),
            "–" if one.lrt_p is None else f"{max(one.lrt_p, 1e-5):.{3 + (one.lrt_p < 5e-4) * 2}f}",
        ]
        for one, values in zip(models, criteria, strict=True)
    ]
    rows = [
        Header(
            f"K = {one.k}, {one.family.code}"
            + f" (model {one.family.lpa_model})" * bool(one.family.lpa_model)
            + " ◂ this fit" * bool(result and one.is_that_of(result)),
            meaning=". ".join(filter(None, (one.family.description, one.family.lpa_name))),
        )
        for one in models
    ]
    return ShadedTable.of(rows, columns, cells, shades)


def comparison_key(comparison: ModelComparison) -> str:
    """What a reader of `comparison_table` needs to know."""
    families = dict.fromkeys(one.family for one in comparison.models)
    parts = [
        "Lower criteria are better. Starts: how many reached the best solution.",
        "* Not converged." * any(not one.converged for one in comparison.models),
        f"LRT and p: against K − 1, from {comparison.samples:,} samples."
        * bool(comparison.samples),
        *(f"{family.code}: {family.lpa_name}." for family in families if family.lpa_name),
    ]
    return " ".join(filter(None, parts))


def rival_table(rivals: Sequence[Rival], shown: int) -> ShadedTable:
    """Each local optimum's BIC and how many starts reached it. `shown`, from 1, is shaded."""
    cells = [(number(rival.bic, 1), str(rival.reached)) for rival in rivals]
    names = [f"Solution {i}{', collapsed' * r.collapsed}" for i, r in enumerate(rivals, 1)]
    return _table_with_marked_row(names, ("BIC", "Starts"), cells, shown - 1)


def candidate_table(
    ranked: Sequence[RankedModel], criterion: str, shown: RankedModel | None
) -> ShadedTable:
    """The leading models' criterion and distance from the best. The model `shown` is shaded."""
    ranked = leaders(ranked)
    values = ["≤ " * (not one.converged) + number(one.value, 1) for one in ranked]
    gaps = ["best", *(f"+{number(one.value - ranked[0].value, 1)}" for one in ranked[1:])]
    cells = list(zip(values, gaps, strict=False))
    names = [f"K = {one.k}, {one.family.code}" for one in ranked]
    marked = ranked.index(shown) if shown in ranked else None
    return _table_with_marked_row(names, (criterion.upper(), "Behind"), cells, marked)


def _table_with_marked_row(
    names: Sequence[str], titles: Sequence[str], cells: Sequence[Sequence[str]], shown: int | None
) -> ShadedTable:
    shades = np.outer(np.arange(len(names)) == shown, np.full(len(titles), 0.4))
    return ShadedTable.of([*map(Header, names)], [*map(Header, titles)], cells, shades)


def score_table(
    comparison: Comparison, result: Result, seconds: tuple[float, float] | None = None
) -> ShadedTable:
    """The mixture's scores beside those of K-means, with the better of each pair shaded.

    `seconds` is the time per iteration of each.
    """
    ours, theirs = _scores(comparison.mixture), _scores(comparison.kmeans)
    cells, shades = {}, []
    for name in ours:
        pair = ours[name], theirs[name]
        texts = [f"{value:.1%}" if name == "Accuracy" else number(value, 3) for value in pair]
        sampled = name == "Silhouette" and comparison.n_sampled < result.dataset.rows.n
        cells[name + ", sampled" * sampled] = texts
        shades.append([0.4 * (texts[0] != texts[1] and value > min(pair)) for value in pair])
    cells["Iterations"] = [
        f"{comparison.mixture.iterations:,}{'+' * result.end.em.skips_ahead}",
        f"{comparison.kmeans.iterations:,}",
    ]
    if seconds:
        cells["Time per iteration"] = [f"{number(1e3 * s, 2 * (s < 0.01))} ms" for s in seconds]
    shades += [[0, 0]] * (len(cells) - len(shades))
    rows, columns = list(cells.values()), [Header("Mixture"), Header("K-means")]
    heads = [Header(name, meaning=_MEANINGS.get(name.split(",")[0], "")) for name in cells]
    return ShadedTable.of(heads, columns, rows, np.array(shades))


def _scores(side: MethodScores) -> dict[str, float]:
    marks, scores = side.marks, {}
    if marks:
        scores = {"Accuracy": marks.agreement.accuracy, "ARI": marks.agreement.ari}
        scores["NMI"] = marks.nmi
    return {**scores, "Silhouette": side.silhouette}
