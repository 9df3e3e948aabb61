"""What each pane shows, in the plot's coordinates and at no particular size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.captions import kmeans_caption, mixture_caption
from gmmstudio.drawing.colouring import Inks, component_colours, kmeans_inks, mixture_inks
from gmmstudio.drawing.geometry import boundaries, ellipse
from gmmstudio.drawing.looks import by_component
from gmmstudio.drawing.stage import Stage
from gmmstudio.engine.kmeans import nearest_centres
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.rows import Rows
from gmmstudio.engine.scoring import score_rows

MIXTURE, KMEANS = "Gaussian mixture", "K-means"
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
        strokes,
        _markers(stage, stage.mean_trails, numbers),
        density=marginal if stage.view.contours and not cloud.flat else None,
        regions=_regions(stage, lambda rows: score_rows(mixture, rows).labels),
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
        _markers(stage, stage.trails(lambda moment: moment.kmeans.centres)),
        boundaries=_boundaries(stage, centres),
        regions=_regions(stage, lambda rows: nearest_centres(rows, centres)),
    )


PICTURES = (mixture_picture, kmeans_picture)


def _ellipses(stage: Stage, marginal: Mixture) -> tuple[Stroke, ...]:
    shares = ENCLOSED_SHARES[marginal.k > _MOST_WITH_TWO_ELLIPSES :]
    labelled = stage.looks if marginal.k <= _MOST_WITH_LABELS else stage.looks[:1]
    return tuple(
        Stroke(
            ellipse(marginal.means[look.component], marginal.covariances[look.component], share),
            look.colour,
            width=2.0 if share == shares[0] else 1.0,
            label=f"{share:.0%}" if look in labelled else "",
        )
        for look in stage.looks
        for share in shares
    )


def _histogram(stage: Stage) -> tuple[Stroke]:
    edges, heights = stage.cloud.histogram
    outline = np.column_stack([np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1)])
    return (Stroke(outline, stage.theme.unfitted, 1.0),)


def _curves(stage: Stage, marginal: Mixture) -> tuple[Stroke, ...]:
    """Each weighted component of a one-dimensional mixture, and their sum."""
    extent = stage.cloud.extent
    means, spreads = marginal.means[:, 0], np.sqrt(marginal.covariances[:, 0, 0])
    near_means = means[:, None] + spreads[:, None] * np.linspace(-4, 4, 41)
    xs = np.union1d(np.linspace(extent.left, extent.right, 200), near_means)
    heights = stage.mixture.weights / (spreads * np.sqrt(2 * np.pi))
    densities = heights[:, None] * np.exp(-0.5 * ((xs - means[:, None]) / spreads[:, None]) ** 2)
    total = Stroke(np.column_stack([xs, densities.sum(axis=0)]), stage.theme.ink, 1.4, dashed=True)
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
