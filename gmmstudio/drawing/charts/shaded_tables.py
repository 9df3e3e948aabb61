"""Small shaded tables. The window and the report show the same ones."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.choice_of_k import RankedModel, leaders
from gmmstudio.analysis.summaries.comparison import Comparison, MethodScores
from gmmstudio.analysis.summaries.crosstab import Crosstab
from gmmstudio.analysis.summaries.profiles import Profiles, Rival
from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle, in_run_order
from gmmstudio.drawing.theme import LIGHT, Theme, channels
from gmmstudio.engine.model.grouping import NOISE_NAME

_HIGH, _LOW = "#f0653c", "#3f8fe0"
_DEEPEST_TINT = 0.55  # the most colour in a cell, so that its text stays legible
_FULL_CONTRAST = 1.8  # standard deviations from the overall mean that get the deepest tint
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


@dataclass(frozen=True, eq=False)
class ShadedTable:
    """A table of texts with shaded cells. A cell's second line, if any, is set smaller."""

    rows: Sequence[Header]
    columns: Sequence[Header]
    text: Callable[[int, int], str]  # called on demand, as a table may be large
    shades: Floats | None = None  # (rows, columns), from -1 to 1
    diverging: bool = False  # red above 0 and blue below, instead of the accent colour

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


def profile_table(
    profiles: Profiles, styles: Sequence[ClusterStyle], least_rows: int = 0
) -> ShadedTable:
    """Each cluster's mean ± SD. Clusters of fewer than `least_rows` rows show no figures."""

    def text(j: int, k: int) -> str:
        if profiles.outline[k].size < least_rows:
            return "–"
        mean, spread = profiles.means[k, j], profiles.spreads[k, j]
        # Two digits of the spread, and three of a mean that is larger than the spread.
        finest = min(spread, max(abs(mean), spread) / 10) or 1.0
        decimals = max(1 - math.floor(math.log10(finest)), 0)
        if decimals > 5 or abs(mean) >= 1e7:  # too long for a cell in fixed notation
            return f"{mean:.3g}\n± {spread:.2g}".replace("-", "−")
        return f"{number(mean, decimals)}\n± {number(spread, decimals)}"

    rows, shades = (
        [Header(name) for name in profiles.columns],
        profiles.contrasts.T / _FULL_CONTRAST,
    )
    return ShadedTable(rows, cluster_heads(styles)[:-1], text, shades, diverging=True)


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
    return ShadedTable(
        [*map(Header, names)], [*map(Header, titles)], lambda i, j: cells[i][j], shades
    )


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
    return ShadedTable(heads, columns, lambda i, j: rows[i][j], np.array(shades))


def _scores(side: MethodScores) -> dict[str, float]:
    marks, scores = side.marks, {}
    if marks:
        scores = {"Accuracy": marks.agreement.accuracy, "ARI": marks.agreement.ari}
        scores["NMI"] = marks.nmi
    return {**scores, "Silhouette": side.silhouette}
