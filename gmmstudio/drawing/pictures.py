"""What each pane shows, in the plot's coordinates and at no particular size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.captions import kmeans_caption, mixture_caption
from gmmstudio.drawing.colouring import (
    Inks,
    class_inks,
    component_colours,
    kmeans_inks,
    mixture_inks,
    unfitted_inks,
)
from gmmstudio.drawing.geometry import boundaries, ellipse
from gmmstudio.drawing.looks import by_component
from gmmstudio.drawing.stage import Stage
from gmmstudio.engine.bound import Bound
from gmmstudio.engine.kmeans import nearest_centres
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.rows import Rows
from gmmstudio.engine.scoring import score_rows

MIXTURE, KMEANS = "Gaussian mixture", "K-means"
CLASSES, UNLABELLED = "True classes", "What the algorithms see"
ENCLOSED_SHARES = (0.5, 0.95)

_MOST_WITH_LABELS = 5
_MOST_WITH_TWO_ELLIPSES = 12


@dataclass(frozen=True, eq=False)
class Stroke:
    points: Floats  # (M, 2)
    colour: str
    width: float = 1.6
    dashed: bool = False
    label: str = ""
    component: int | None = None  # whose outline it is


@dataclass(frozen=True, eq=False)
class Marker:
    trail: Floats  # (T, 2), ending where the marker is
    colour: str
    label: str


@dataclass(frozen=True, eq=False)
class Picture:
    stage: Stage
    title: str
    caption: str
    inks: Inks
    strokes: tuple[Stroke, ...] = ()
    markers: tuple[Marker, ...] = ()
    boundaries: Floats | None = None  # (S, 2, 2): the ends of straight edges
    density: Mixture | None = None  # to draw contours of, in the plot's coordinates
    regions: Callable[[Floats], Integers] | None = None  # gives the cluster at points of the plot
    value: float | None = None  # the log-likelihood of a draft, which no run has recorded


def mixture_picture(stage: Stage) -> Picture:
    inks = mixture_inks(stage)
    if not stage.looks:
        return Picture(stage, MIXTURE, "", inks)
    cloud, mixture = stage.cloud, stage.mixture
    marginal = cloud.projection.of_mixture(mixture)
    strokes = _curves(stage, marginal) if cloud.flat else _ellipses(stage, marginal)
    # Clusters are numbered by their final size, so only once the run has ended.
    numbers = [str(look.number) for look in by_component(stage.looks) if stage.result]
    return Picture(
        stage,
        MIXTURE,
        mixture_caption(stage),
        inks,
        _ghosts(stage) + strokes if stage.view.truth else strokes,
        _markers(
            stage, stage.trails(lambda moment: moment.em.mixture.means, mixture.means), numbers
        ),
        density=marginal if stage.view.contours and not cloud.flat else None,
        regions=_regions(stage, lambda rows: score_rows(mixture, rows).labels),
        value=_log_likelihood(stage, stage.draft) if stage.draft else None,
    )


def kmeans_picture(stage: Stage) -> Picture:
    inks = kmeans_inks(stage)
    if not stage.moments:
        return Picture(stage, KMEANS, "", inks)
    centres = stage.centres
    return Picture(
        stage,
        KMEANS,
        kmeans_caption(stage),
        inks,
        _histogram(stage) if stage.cloud.flat else (),
        _markers(stage, stage.trails(lambda moment: moment.kmeans.centres, centres)),
        boundaries=_boundaries(stage, centres),
        regions=_regions(stage, lambda rows: nearest_centres(rows, centres)),
    )


def classes_picture(stage: Stage) -> Picture:
    return Picture(stage, CLASSES, "", class_inks(stage), _ghosts(stage))


def unlabelled_picture(stage: Stage) -> Picture:
    return Picture(stage, UNLABELLED, "", unfitted_inks(stage))


PICTURES = (mixture_picture, kmeans_picture)
FOUR_PICTURES = (*PICTURES, classes_picture, unlabelled_picture)


def _log_likelihood(stage: Stage, mixture: Mixture) -> float:
    dataset = stage.cloud.dataset
    return Bound.at(mixture, dataset.rows).log_likelihood - dataset.log_jacobian


def _ghosts(stage: Stage) -> tuple[Stroke, ...]:
    """The true classes' 95% ellipses or, for one column, their curves."""
    if stage.truth is None:
        return ()
    truth = stage.cloud.projection.of_mixture(stage.truth.mixture)
    if stage.cloud.flat:
        xs, densities = _densities(stage, truth, truth.weights)
        outlines = [np.column_stack([xs, ys]) for ys in densities]
    else:
        shapes = zip(truth.means, truth.covariances, strict=True)
        outlines = [ellipse(*shape, ENCLOSED_SHARES[-1]) for shape in shapes]
    return tuple(Stroke(outline, stage.theme.muted, 1.2, dashed=True) for outline in outlines)


def _ellipses(stage: Stage, marginal: Mixture) -> tuple[Stroke, ...]:
    shares = ENCLOSED_SHARES[marginal.k > _MOST_WITH_TWO_ELLIPSES :]
    labelled = stage.looks if marginal.k <= _MOST_WITH_LABELS else stage.looks[:1]
    return tuple(
        Stroke(
            ellipse(marginal.means[look.component], marginal.covariances[look.component], share),
            look.colour,
            width=2.0 if share == shares[0] else 1.0,
            label=f"{share:.0%}" if look in labelled else "",
            component=look.component,
        )
        for look in stage.looks
        for share in shares
    )


def _histogram(stage: Stage) -> tuple[Stroke]:
    edges, heights = stage.cloud.histogram
    outline = np.column_stack([np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1)])
    return (Stroke(outline, stage.theme.unfitted, 1.0),)


def _densities(stage: Stage, marginal: Mixture, weights: Floats) -> tuple[Floats, Floats]:
    """Places along the axis, and (K, M) each weighted component's density at them."""
    extent = stage.cloud.extent
    means, spreads = marginal.means, np.sqrt(marginal.covariances[:, 0])
    near_means = means + spreads * np.linspace(-4, 4, 33)
    xs = np.union1d(np.linspace(extent.left, extent.right, 120), near_means)
    heights = weights[:, None] / (spreads * np.sqrt(2 * np.pi))
    return xs, heights * np.exp(-0.5 * ((xs - means) / spreads) ** 2)


def _curves(stage: Stage, marginal: Mixture) -> tuple[Stroke, ...]:
    """Each weighted component of a one-dimensional mixture, and their sum."""
    xs, densities = _densities(stage, marginal, stage.mixture.weights)
    total = Stroke(np.column_stack([xs, densities.sum(axis=0)]), stage.theme.ink, 1.0)
    colours = component_colours(stage)
    own = (Stroke(np.column_stack([xs, ys]), colours[k], 2.2) for k, ys in enumerate(densities))
    return (*_histogram(stage), *own, total)


def _boundaries(stage: Stage, centres: Floats) -> Floats | None:
    """Only where the plot shows every column; a projection has no true boundaries."""
    cloud, rows = stage.cloud, stage.cloud.dataset.rows
    if cloud.flat:
        ordered = np.sort(cloud.projection.of_points(centres)[:, 0])
        cuts = (ordered[1:] + ordered[:-1]) / 2
        return np.array([[(cut, 0), (cut, 1e3 * cloud.extent.top)] for cut in cuts]).reshape(
            -1, 2, 2
        )
    if rows.d > 2:
        return None
    return cloud.projection.of_points(boundaries(centres, 1e3 * rows.scales.max()))


def _markers(stage: Stage, trails: Floats, labels: Sequence[str] = ()) -> tuple[Marker, ...]:
    placed = stage.cloud.projection.of_points(trails)
    if stage.cloud.flat:
        placed = np.pad(placed[-1:], ((0, 0), (0, 0), (0, 1)))
        placed[..., 1] = 0.95 * stage.cloud.extent.top
    return tuple(
        Marker(placed[:, k], colour, labels[k] if labels else "")
        for k, colour in enumerate(component_colours(stage)[:-1])
    )


def _regions(
    stage: Stage, classify: Callable[[Rows], Integers]
) -> Callable[[Floats], Integers] | None:
    projection, d = stage.cloud.projection, stage.cloud.dataset.rows.d
    if not stage.view.regions or d > 2:
        return None
    inverse = np.linalg.inv(projection.matrix)
    return lambda points: classify(Rows((points[:, :d] - projection.shift) @ inverse.T))
