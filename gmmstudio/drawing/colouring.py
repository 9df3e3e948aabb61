"""Each point's colour, and the legend that explains it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.colours import channels, packed, palette, ramp
from gmmstudio.drawing.looks import by_component
from gmmstudio.drawing.stage import Stage
from gmmstudio.engine.grouping import NOISE_NAME
from gmmstudio.engine.kmeans import nearest_centres
from gmmstudio.engine.metrics import best_matching
from gmmstudio.engine.scoring import blend_colours, score_rows
from gmmstudio.options.view import Colouring
from gmmstudio.words import shortened

_MOST_CATEGORIES = 50


@dataclass(frozen=True)
class Legend:
    """Swatches, or else the two ends of the ramp."""

    title: str = ""
    swatches: tuple[tuple[str, str], ...] = ()  # colour, text
    ends: tuple[str, str] | None = None


@dataclass(frozen=True, eq=False)
class Inks:
    colours: Integers  # 0xRRGGBB for each of the stage's dots
    legend: Legend = Legend()


def component_colours(stage: Stage) -> list[str]:
    """With the noise component's last, where its label of -1 finds it too."""
    return [*(look.colour for look in by_component(stage.looks)), stage.theme.unfitted]


def mixture_inks(stage: Stage) -> Inks:
    rows, colouring = stage.dots.rows, stage.view.colouring
    if shared := _whatever_the_fit(stage):
        return shared
    if not stage.looks:
        return unfitted_inks(stage)
    mixture, colours = stage.mixture_at(stage.colours_at), component_colours(stage)
    if colouring in (Colouring.UNCERTAINTY, Colouring.TYPICALITY):
        scores = score_rows(mixture, rows)
        if colouring is Colouring.UNCERTAINTY:
            shares, legend = 2 * (1 - scores.confidence), Legend("Uncertainty", ends=("0", "≥ 0.5"))
        else:
            shares = -np.log10(np.maximum(scores.typicality(rows), 1e-3)) / 3
            legend = Legend("Typicality", ends=("1", "≤ 0.001"))
        return Inks(ramp(shares, stage.theme.unfitted), legend)
    swatches = [(look.colour, look.name) for look in stage.looks]
    swatches += [(colours[-1], NOISE_NAME)] * (mixture.box is not None)
    legend = Legend("", tuple(swatches))
    if colouring is Colouring.CLUSTER:
        return Inks(packed(colours)[score_rows(mixture, rows).labels], legend)
    return Inks(blend_colours(mixture, rows, channels(colours)), legend)


def kmeans_inks(stage: Stage) -> Inks:
    if shared := _whatever_the_fit(stage):
        return shared
    if not stage.moments:
        return unfitted_inks(stage)
    labels = nearest_centres(stage.dots.rows, stage.centres_at(stage.colours_at))
    return Inks(packed(component_colours(stage)).take(labels, mode="clip"))


def class_inks(stage: Stage) -> Inks:
    dataset = stage.cloud.dataset
    assert dataset.classes is not None
    title, colours = dataset.settings.label or "", class_colours(stage)
    return _categories(stage, title, dataset.classes, dataset.class_names, colours)


def class_colours(stage: Stage) -> list[str]:
    """Each class takes the colour of the cluster that ends nearest to it, if one is left."""
    if not (stage.truth and stage.looks and stage.moments):
        return []
    means, found = stage.truth.mixture.means, stage.moments[-1].em.mixture.means
    offsets = (means[:, None] - found) / stage.cloud.dataset.rows.scales
    own = component_colours(stage)
    matched = {
        i: own[k] for i, k in zip(*best_matching(-np.square(offsets).sum(axis=2)), strict=True)
    }
    spare = iter(palette(len(means), own))
    return [matched.get(i) or next(spare) for i in range(len(means))]


def _whatever_the_fit(stage: Stage) -> Inks | None:
    dataset, view = stage.cloud.dataset, stage.view
    if view.colouring is Colouring.CLASS and dataset.classes is not None:
        return class_inks(stage)
    if view.colouring is Colouring.COLUMN and view.colour_column in dataset.table.cells.columns:
        numbers = dataset.table.column(view.colour_column).numbers
        if numbers is not None:
            return _scale(stage, view.colour_column, dataset.usable.take(numbers))
        codes, names = dataset.table.classes(view.colour_column)
        return _categories(stage, view.colour_column, dataset.usable.take(codes), names)
    return None


def unfitted_inks(stage: Stage) -> Inks:
    return Inks(np.repeat(packed([stage.theme.unfitted]), stage.dots.rows.n))


def _categories(
    stage: Stage, title: str, codes: Integers, names: tuple[str, ...], colours: Sequence[str] = ()
) -> Inks:
    colours = colours or palette(min(len(names), _MOST_CATEGORIES))
    table = np.append(np.resize(packed(colours), len(names)), packed([stage.theme.unfitted]))
    swatches = tuple(zip(colours, map(shortened, names), strict=False))
    return Inks(table[stage.dots.take(codes)], Legend(shortened(title), swatches))


def _scale(stage: Stage, title: str, values: Floats) -> Inks:
    sample = values[stage.cloud.dataset.rows.glimpse]
    sample = sample[np.isfinite(sample)]
    low, high = np.quantile(sample, [0.01, 0.99], method="nearest") if len(sample) else (0, 1)
    colours = ramp((stage.dots.take(values) - low) / (high - low or 1), stage.theme.unfitted)
    return Inks(colours, Legend(shortened(title), ends=(f"{low:.4g}", f"{high:.4g}")))
