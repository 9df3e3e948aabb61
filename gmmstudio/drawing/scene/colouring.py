"""Each point's colour, and the legend that explains it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.pixel_fit import packed_colours, row_colours
from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.scene.cluster_styles import by_component, in_run_order
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import channels, packed, palette, ramp
from gmmstudio.engine.agreement import best_matching
from gmmstudio.engine.kmeans.lloyd import nearest_centres
from gmmstudio.engine.model.grouping import NOISE_NAME
from gmmstudio.engine.model.scoring import blend_colours, score_rows
from gmmstudio.options.view import Colouring
from gmmstudio.words import shortened

_MOST_CATEGORIES = 50  # colours repeat after this many, as more could not be told apart


@dataclass(frozen=True)
class Legend:
    """The key to the points' colours: swatches, or else labels for the two ends of the ramp."""

    title: str = ""
    swatches: tuple[tuple[str, str], ...] = ()  # colour, text
    ends: tuple[str, str] | None = None


@dataclass(frozen=True, eq=False)
class PointColours:
    """A colour for each point that is drawn, with its legend."""

    colours: Integers  # (N,): 0xRRGGBB for each of `scene.dots`
    legend: Legend = Legend()


def component_colours(scene: Scene) -> list[str]:
    """K + 1 colours in component order. The noise's is last, so that the label -1 indexes it.

    Each component has its own colour until the end of the timeline, and then its cluster's.
    """
    styles, share = by_component(scene.styles), scene.joined
    own = [style.components[k] for k, style in enumerate(styles)]
    if share and len(own) > len(scene.styles):
        mixed = (1 - share) * channels(own) + share * channels([style.colour for style in styles])
        own = ["#" + bytes(rgb).hex() for rgb in mixed.round().astype(int).tolist()]
    return [*own, scene.theme.unfitted]


def cluster_colours(scene: Scene) -> list[str]:
    """C + 1 colours in the order of the run's clusters, and then the noise's."""
    return [*(style.colour for style in in_run_order(scene.styles)), scene.theme.unfitted]


def centre_colours(scene: Scene) -> list[str]:
    """The colours of K-means' centres, which are a draft's means while it is dragged."""
    return component_colours(scene) if scene.draft else cluster_colours(scene)


def label_colours(scene: Scene) -> list[str]:
    """The colours of the labels that `scene.shown_grouping` gives."""
    return cluster_colours(scene) if scene.shown_grouping else component_colours(scene)


def mixture_colours(scene: Scene) -> PointColours:
    """Colour the points of the mixture's pane as `scene.view.colouring` asks."""
    rows, colouring = scene.visible_points.rows, scene.view.colouring
    if from_table := _colours_from_table(scene):
        return from_table
    if not scene.styles or scene.before_first_e_step:
        return unfitted_colours(scene)
    mixture, colours = scene.mixture_at(scene.colours_at), component_colours(scene)
    if colouring in (Colouring.UNCERTAINTY, Colouring.TYPICALITY):
        scores = score_rows(mixture, rows, grouping=scene.shown_grouping)
        if colouring is Colouring.UNCERTAINTY:
            shares, legend = 2 * (1 - scores.confidence), Legend("Uncertainty", ends=("0", "≥ 0.5"))
        else:
            shares = -np.log10(np.maximum(scores.typicality(rows), 1e-3)) / 3
            legend = Legend("Typicality", ends=("1", "≤ 0.001"))
        return PointColours(ramp(shares, scene.theme.unfitted), legend)
    swatches = [(style.colour, style.name) for style in scene.styles]
    swatches += [(colours[-1], NOISE_NAME)] * (mixture.box is not None)
    legend = Legend("", tuple(swatches))
    if colouring is Colouring.CLUSTER:
        labels = score_rows(mixture, rows, grouping=scene.shown_grouping).labels
        return PointColours(packed(label_colours(scene))[labels], legend)
    return PointColours(blend_colours(mixture, rows, channels(colours)), legend)


def kmeans_colours(scene: Scene) -> PointColours:
    """Colour the points by their nearest centre, unless the view asks for a class or a column."""
    if from_table := _colours_from_table(scene):
        return from_table
    if not scene.timeline or scene.before_first_e_step:
        return unfitted_colours(scene)
    labels = nearest_centres(scene.visible_points.rows, scene.centres_at(scene.colours_at))
    return PointColours(packed(centre_colours(scene)).take(labels, mode="clip"))


def colours_by_class(scene: Scene) -> PointColours:
    """Colour the points by their known class. The dataset must have classes."""
    dataset = scene.cloud.dataset
    assert dataset.classes is not None
    title, colours = dataset.settings.label or "", _class_palette(scene)
    return _by_category(scene, title, dataset.classes, dataset.class_names, colours)


def _class_palette(scene: Scene) -> list[str]:
    """Each class takes the colour of the cluster that ends nearest to it, if one is left."""
    if not (scene.truth and scene.styles and scene.timeline):
        return []
    means, end = scene.truth.mixture.means, scene.timeline[-1].em.mixture
    found = scene.mixture.means if scene.draft else scene.grouping.pooled(end).means
    offsets = (means[:, None] - found) / scene.cloud.dataset.rows.scales
    own = centre_colours(scene)
    pairs = zip(*best_matching(-np.square(offsets).sum(axis=2)), strict=True)
    matched = {i: own[k] for i, k in pairs}
    spare = iter(palette(len(means), own))
    return [matched.get(i) or next(spare) for i in range(len(means))]


def _colours_from_table(scene: Scene) -> PointColours | None:
    """The colours if the view asks for a class or a column, which need no fit; or else None."""
    dataset, view = scene.cloud.dataset, scene.view
    if view.colouring is Colouring.CLASS and dataset.classes is not None:
        return colours_by_class(scene)
    if view.colouring is Colouring.PIXEL and dataset.table.photo:
        return PointColours(scene.visible_points.take(packed_colours(row_colours(dataset))))
    if view.colouring is Colouring.COLUMN and view.colour_column in dataset.table.cells.columns:
        numbers = dataset.table.column(view.colour_column).numbers
        if numbers is not None:
            return _by_value(scene, view.colour_column, dataset.usable.take(numbers))
        codes, names = dataset.table.classes(view.colour_column)
        return _by_category(scene, view.colour_column, dataset.usable.take(codes), names)
    return None


def unfitted_colours(scene: Scene) -> PointColours:
    """Colour every point grey."""
    return PointColours(np.repeat(packed([scene.theme.unfitted]), scene.visible_points.rows.n))


def _by_category(
    scene: Scene, title: str, codes: Integers, names: tuple[str, ...], colours: Sequence[str] = ()
) -> PointColours:
    colours = colours or palette(min(len(names), _MOST_CATEGORIES))
    table = np.append(np.resize(packed(colours), len(names)), packed([scene.theme.unfitted]))
    swatches = tuple(zip(colours, map(shortened, names), strict=False))
    return PointColours(table[scene.visible_points.take(codes)], Legend(shortened(title), swatches))


def _by_value(scene: Scene, title: str, values: Floats) -> PointColours:
    """Colour along the ramp between the 1st and 99th percentiles, to discount outliers."""
    sample = values[scene.cloud.dataset.rows.sample_indices]
    sample = sample[np.isfinite(sample)]
    low, high = np.quantile(sample, [0.01, 0.99], method="nearest") if len(sample) else (0, 1)
    colours = ramp(
        (scene.visible_points.take(values) - low) / (high - low or 1), scene.theme.unfitted
    )
    return PointColours(colours, Legend(shortened(title), ends=(f"{low:.4g}", f"{high:.4g}")))
