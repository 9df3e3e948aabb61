"""Tables about the clusters: their sizes, profiles, uncertainty, cut-offs and new rows."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from gmmstudio.analysis.fit.new_rows import ATYPICAL_BELOW, NewRows
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.uncertainty import Sampling, Uncertainty
from gmmstudio.analysis.summaries.profile_lines import SEPARATION, Measure, ProfileLine
from gmmstudio.analysis.summaries.profiles import STEADINESS, Profiles, written_cut_offs
from gmmstudio.analysis.summaries.text import written_interval
from gmmstudio.arrays import Floats
from gmmstudio.drawing.charts.shaded_tables import Header, ShadedTable, cluster_heads, number
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle
from gmmstudio.options.table_options import Role
from gmmstudio.words import shortened

_FULL_CONTRAST = 1.8  # standard deviations from the overall mean that get the deepest tint
_KEYS = {Measure.MEAN: "mean ± SD", Measure.MEDIAN: "median, quartiles", Measure.SHARE: "share"}
_HIDDEN = "–"
_MOST_ATYPICAL = 100  # rows that are listed; an export has them all


def percent(share: float, decimals: int = 1) -> str:
    """Such as "12.5%". NaN is a dash."""
    return _HIDDEN if math.isnan(share) else f"{share:z.{decimals}%}"


def _written(values: Sequence[float], finest: float) -> list[str]:
    """Some values, to two digits of `finest`."""
    decimals = max(1 - math.floor(math.log10(finest or 1.0)), 0)
    if decimals > 5 or max(map(abs, values)) >= 1e7:  # too long for a cell in fixed notation
        return [f"{value:.3g}".replace("-", "−") for value in values]
    return [number(value, decimals) for value in values]


def size_table(profiles: Profiles, styles: Sequence[ClusterStyle]) -> ShadedTable:
    """Each cluster's rows, weight and steadiness, and what sets it apart."""
    cells = [
        (f"{n:,}", percent(weight), percent(steadiness, 0), traits)
        for n, weight, traits, steadiness in profiles.outline
    ]
    columns = [*map(Header, ("Rows", "Weight")), Header("Steady", meaning=STEADINESS)]
    columns.append(Header("What sets it apart"))
    return ShadedTable.of(cluster_heads(styles)[: len(cells)], columns, cells)


def profile_key(profiles: Profiles) -> str:
    """What the cells of the profile hold, such as "mean ± SD". Percentages speak for themselves."""
    used = {line.measure for line in profiles.lines}
    used = used - {Measure.SHARE} or used
    return "; ".join(key for measure, key in _KEYS.items() if measure in used)


def profile_table(
    profiles: Profiles, styles: Sequence[ClusterStyle], least_rows: int = 0
) -> ShadedTable:
    """Each line of the profile in each cluster. Clusters under `least_rows` show no figures."""
    lines, count = profiles.lines, len(styles)

    def text(i: int, c: int) -> str:
        return _HIDDEN if profiles.outline[c].size < least_rows else _profile_cell(lines[i], c)

    shades = [line.standardised(line.centres) / _FULL_CONTRAST for line in lines]
    rows = [Header(x.name, meaning=f"{_KEYS[x.measure]}. The bar is {SEPARATION}") for x in lines]
    bars = Header("η²"), np.array([line.separation for line in lines])
    columns = cluster_heads(styles)[:-1]
    return ShadedTable(
        rows, columns, text, np.reshape(shades, (-1, count)), True, bars if count > 1 else None
    )


def _profile_cell(line: ProfileLine, cluster: int) -> str:
    centre, spread = float(line.centres[cluster]), line.spreads[cluster]
    if line.measure is Measure.SHARE:
        return percent(centre, 0)
    if line.measure is Measure.MEDIAN:
        # Three digits of the median, and two of the gap between the quartiles.
        finest = min(x for x in (spread[1] - spread[0], abs(centre) / 10, math.inf) if x > 0)
        whole = np.allclose([centre, *spread], np.rint([centre, *spread]), rtol=0, atol=1e-9)
        median, low, high = _written([centre, *spread], 10 if whole else finest)
        return f"{median}\n{low}{' to ' if spread[0] < 0 else '–'}{high}"
    # Two digits of the spread, and three of a mean that is larger than the spread.
    mean, deviation = _written([centre, spread], min(spread, max(abs(centre), spread) / 10))
    return f"{mean}\n± {deviation}"


class _Quantity(NamedTuple):
    name: str
    estimates: Floats  # (C,)
    sampling: Sampling
    is_share: bool

    def cells(self, cluster: int) -> list[str]:
        """The estimate, its standard error and the ends of its interval."""
        figures = [float(each[cluster]) for each in (self.estimates, *self.sampling)]
        return [*map(percent, figures)] if self.is_share else _written(figures, figures[1])


def _quantities(result: Result, profiles: Profiles, uncertainty: Uncertainty) -> list[_Quantity]:
    """The weight, then each line of the profile. A median has its mean beside it."""
    mixture = result.model.mixture
    found = [_Quantity("weight", mixture.weights, uncertainty.weights, True)]
    for line in sorted(profiles.lines, key=lambda line: line.feature):
        if line.measure is Measure.MEDIAN:
            means = mixture.means[:, line.feature], uncertainty.means.of_column(line.feature)
            found.append(_Quantity(f"mean {line.name}", *means, False))
        is_share = line.measure is Measure.SHARE
        name = line.name if is_share else f"{line.measure} {line.name}"
        found.append(_Quantity(name, line.centres, line.sampling(uncertainty), is_share))
    return found


def estimate_table(
    result: Result,
    profiles: Profiles,
    uncertainty: Uncertainty,
    styles: Sequence[ClusterStyle],
    least_rows: int = 0,
) -> ShadedTable:
    """A line for each weight, mean, median and share, with its standard error and 95% interval."""
    shown = [c for c in range(len(styles)) if profiles.outline[c].size >= least_rows]
    pairs = list(product(_quantities(result, profiles, uncertainty), shown))
    rows = [Header(f"{styles[c].name}: {x.name}", styles[c].colour, x.name) for x, c in pairs]
    columns = [
        Header("Estimate", brief="Est."),
        Header("SE", meaning="the bootstrap standard error"),
    ]
    columns += [Header(end, meaning="an end of the 95% interval") for end in ("2.5%", "97.5%")]
    return ShadedTable.of(rows, columns, [each.cells(c) for each, c in pairs])


def interval_table(
    result: Result,
    profiles: Profiles,
    uncertainty: Uncertainty,
    styles: Sequence[ClusterStyle],
    least_rows: int = 0,
) -> ShadedTable:
    """The figures of `estimate_table` in less room, with a column for each cluster."""
    quantities = _quantities(result, profiles, uncertainty)

    def text(i: int, c: int) -> str:
        estimate, error, low, high = quantities[i].cells(c)
        shown = profiles.outline[c].size >= least_rows
        return f"{estimate} ({error})\n{low} to {high}" if shown else _HIDDEN

    return ShadedTable([Header(each.name) for each in quantities], cluster_heads(styles)[:-1], text)


def probability_table(probabilities: Floats, styles: Sequence[ClusterStyle]) -> ShadedTable:
    """The mean probability (C, C) of each cluster, among the rows that each is given."""
    heads = cluster_heads(styles)[:-1]
    shades = np.nan_to_num(probabilities)
    return ShadedTable(heads, heads, lambda i, j: number(probabilities[i, j], 3), shades)


def cut_off_table(
    result: Result, uncertainty: Uncertainty | None, styles: Sequence[ClusterStyle]
) -> ShadedTable:
    """Each cut-off, its interval, and the share of each cluster that it puts on the wrong side."""
    cuts, values = result.cut_offs, written_cut_offs(result.cut_offs)
    intervals = uncertainty.cut_offs.intervals if uncertainty else None
    cells = [
        (
            values[i],
            "…" if intervals is None else written_interval(*intervals[i]),
            percent(cut.too_high),
            percent(cut.too_low),
        )
        for i, cut in enumerate(cuts)
    ]
    columns = [
        Header(f"{low.name} to {high.name}", brief=f"{low.number} to {high.number}")
        for low, high in ((styles[cut.below], styles[cut.above]) for cut in cuts)
    ]
    rows = [
        Header("Cut-off", meaning="where the two clusters are equally likely"),
        Header("95% interval"),
        Header("Lower cluster above it"),
        Header("Upper cluster below it"),
    ]
    return ShadedTable(rows, columns, lambda i, j: cells[j][i])


def new_rows_table(new: NewRows, heads: Sequence[Header]) -> ShadedTable:
    """Each cluster's share of the fitted rows beside its share of the new ones."""
    mixture = new.model.mixture
    count = mixture.k + (mixture.box is not None)
    before, after = mixture.all_weights[:count], new.shares[:count]
    figures = zip(before, after, new.counts(), new.counts(new.atypical), strict=False)
    cells = [(percent(a), percent(b), f"{n:,}", f"{odd:,}") for a, b, n, odd in figures]
    columns = [
        Header("Fitted", meaning="the cluster's weight in the model"),
        Header("New", meaning="its mean probability in the new rows"),
        Header("Rows", meaning="the new rows for which it is the likeliest"),
        Header("Atypical", meaning="of those, the rows farther out than 99% of the cluster"),
    ]
    shades = np.zeros((count, len(columns)))
    shades[:, 1] = (after - before) / np.maximum(after, before).clip(1e-9)
    return ShadedTable(heads[:count], columns, lambda i, j: cells[i][j], shades, diverging=True)


def atypical_table(new: NewRows, heads: Sequence[Header]) -> ShadedTable:
    """The most atypical of the new rows, by their identifiers if they have any."""
    typicality, identifier = new.assignments["typicality"], new.table.names(Role.IDENTIFIER)
    atypical = (typicality < ATYPICAL_BELOW).arg_true()  # far fewer to sort than all the rows
    lines = atypical.gather(typicality.gather(atypical).arg_sort()[:_MOST_ATYPICAL])
    names = [
        str(new.table.cells[identifier[0]][i]) if identifier else f"Row {i + 1:,}" for i in lines
    ]
    clusters = [heads[new.assignments["cluster"][i] - 1] for i in lines]
    rows = [
        Header(shortened(name), head.colour) for name, head in zip(names, clusters, strict=True)
    ]
    cells = [[f"{typicality[i]:.4f}"] for i in lines]
    meaning = "the share of its cluster that lies farther out"
    return ShadedTable.of(rows, [Header("Typicality", meaning=meaning)], cells)
