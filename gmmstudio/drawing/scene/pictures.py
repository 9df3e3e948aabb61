"""What each pane shows, in the plot's coordinates and at no particular size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.geometry import boundaries, ellipse
from gmmstudio.drawing.scene.captions import kmeans_caption, mixture_caption
from gmmstudio.drawing.scene.cluster_styles import by_component
from gmmstudio.drawing.scene.colouring import (
    PointColours,
    colours_by_class,
    component_colours,
    kmeans_colours,
    mixture_colours,
    unfitted_colours,
)
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.bound import Bound
from gmmstudio.engine.kmeans.lloyd import nearest_centres
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows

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
    scene: Scene
    title: str
    caption: str
    point_colours: PointColours
    strokes: tuple[Stroke, ...] = ()
    markers: tuple[Marker, ...] = ()
    boundaries: Floats | None = None  # (S, 2, 2): the ends of straight edges
    density: Mixture | None = None  # to draw contours of, in the plot's coordinates
    regions: Callable[[Floats], Integers] | None = None  # gives the cluster at points of the plot
    value: float | None = None  # the log-likelihood of a draft, which no run has recorded


def mixture_picture(scene: Scene) -> Picture:
    point_colours = mixture_colours(scene)
    if not scene.styles:
        return Picture(scene, MIXTURE, "", point_colours)
    cloud, mixture = scene.cloud, scene.mixture
    marginal = cloud.projection.of_mixture(mixture)
    strokes = _curves(scene, marginal) if cloud.flat else _ellipses(scene, marginal)
    # Clusters are numbered by their final size, so only once the run has ended.
    numbers = [str(style.number) for style in by_component(scene.styles) if scene.result]
    return Picture(
        scene,
        MIXTURE,
        mixture_caption(scene),
        point_colours,
        _ghosts(scene) + strokes if scene.view.truth else strokes,
        _markers(scene, scene.trails(lambda state: state.em.mixture.means, mixture.means), numbers),
        density=marginal if scene.view.contours and not cloud.flat else None,
        regions=_regions(scene, lambda rows: score_rows(mixture, rows).labels),
        value=_log_likelihood(scene, scene.draft) if scene.draft else None,
    )


def kmeans_picture(scene: Scene) -> Picture:
    point_colours = kmeans_colours(scene)
    if not scene.timeline:
        return Picture(scene, KMEANS, "", point_colours)
    centres = scene.centres
    return Picture(
        scene,
        KMEANS,
        kmeans_caption(scene),
        point_colours,
        _histogram(scene) if scene.cloud.flat else (),
        _markers(scene, scene.trails(lambda state: state.kmeans.centres, centres)),
        boundaries=_boundaries(scene, centres),
        regions=_regions(scene, lambda rows: nearest_centres(rows, centres)),
    )


def classes_picture(scene: Scene) -> Picture:
    return Picture(scene, CLASSES, "", colours_by_class(scene), _ghosts(scene))


def unlabelled_picture(scene: Scene) -> Picture:
    return Picture(scene, UNLABELLED, "", unfitted_colours(scene))


PICTURES = (mixture_picture, kmeans_picture)
FOUR_PICTURES = (*PICTURES, classes_picture, unlabelled_picture)


def _log_likelihood(scene: Scene, mixture: Mixture) -> float:
    dataset = scene.cloud.dataset
    return Bound.at(mixture, dataset.rows).log_likelihood - dataset.log_jacobian


def _ghosts(scene: Scene) -> tuple[Stroke, ...]:
    """The true classes' 95% ellipses or, for one column, their curves."""
    if scene.truth is None:
        return ()
    truth = scene.cloud.projection.of_mixture(scene.truth.mixture)
    if scene.cloud.flat:
        xs, densities = _densities(scene, truth, truth.weights)
        outlines = [np.column_stack([xs, ys]) for ys in densities]
    else:
        shapes = zip(truth.means, truth.covariances, strict=True)
        outlines = [ellipse(*shape, ENCLOSED_SHARES[-1]) for shape in shapes]
    return tuple(Stroke(outline, scene.theme.muted, 1.2, dashed=True) for outline in outlines)


def _ellipses(scene: Scene, marginal: Mixture) -> tuple[Stroke, ...]:
    shares = ENCLOSED_SHARES[marginal.k > _MOST_WITH_TWO_ELLIPSES :]
    labelled = scene.styles if marginal.k <= _MOST_WITH_LABELS else scene.styles[:1]
    return tuple(
        Stroke(
            ellipse(marginal.means[style.component], marginal.covariances[style.component], share),
            style.colour,
            width=2.0 if share == shares[0] else 1.0,
            label=f"{share:.0%}" if style in labelled else "",
            component=style.component,
        )
        for style in scene.styles
        for share in shares
    )


def _histogram(scene: Scene) -> tuple[Stroke]:
    edges, heights = scene.cloud.histogram
    outline = np.column_stack([np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1)])
    return (Stroke(outline, scene.theme.unfitted, 1.0),)


def _densities(scene: Scene, marginal: Mixture, weights: Floats) -> tuple[Floats, Floats]:
    """Places along the axis, and (K, M) each weighted component's density at them."""
    extent = scene.cloud.extent
    means, spreads = marginal.means, np.sqrt(marginal.covariances[:, 0])
    near_means = means + spreads * np.linspace(-4, 4, 33)
    xs = np.union1d(np.linspace(extent.left, extent.right, 120), near_means)
    heights = weights[:, None] / (spreads * np.sqrt(2 * np.pi))
    return xs, heights * np.exp(-0.5 * ((xs - means) / spreads) ** 2)


def _curves(scene: Scene, marginal: Mixture) -> tuple[Stroke, ...]:
    """Each weighted component of a one-dimensional mixture, and their sum."""
    xs, densities = _densities(scene, marginal, scene.mixture.weights)
    total = Stroke(np.column_stack([xs, densities.sum(axis=0)]), scene.theme.ink, 1.0)
    colours = component_colours(scene)
    own = (Stroke(np.column_stack([xs, ys]), colours[k], 2.2) for k, ys in enumerate(densities))
    return (*_histogram(scene), *own, total)


def _boundaries(scene: Scene, centres: Floats) -> Floats | None:
    """Only where the plot shows every column; a projection has no true boundaries."""
    cloud, rows = scene.cloud, scene.cloud.dataset.rows
    if cloud.flat:
        ordered = np.sort(cloud.projection.of_points(centres)[:, 0])
        cuts = (ordered[1:] + ordered[:-1]) / 2
        return np.array([[(cut, 0), (cut, 1e3 * cloud.extent.top)] for cut in cuts]).reshape(
            -1, 2, 2
        )
    if rows.d > 2:
        return None
    return cloud.projection.of_points(boundaries(centres, 1e3 * rows.scales.max()))


def _markers(scene: Scene, trails: Floats, labels: Sequence[str] = ()) -> tuple[Marker, ...]:
    placed = scene.cloud.projection.of_points(trails)
    if scene.cloud.flat:
        placed = np.pad(placed[-1:], ((0, 0), (0, 0), (0, 1)))
        placed[..., 1] = 0.95 * scene.cloud.extent.top
    return tuple(
        Marker(placed[:, k], colour, labels[k] if labels else "")
        for k, colour in enumerate(component_colours(scene)[:-1])
    )


def _regions(
    scene: Scene, classify: Callable[[Rows], Integers]
) -> Callable[[Floats], Integers] | None:
    projection, d = scene.cloud.projection, scene.cloud.dataset.rows.d
    if not scene.view.regions or d > 2:
        return None
    inverse = np.linalg.inv(projection.matrix)
    return lambda points: classify(Rows((points[:, :d] - projection.shift) @ inverse.T))
