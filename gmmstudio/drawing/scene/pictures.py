"""What each pane shows, in the plot's coordinates and at no particular size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.analysis.summaries.profiles import written_cut_offs
from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.geometry import boundaries, ellipse, ellipsoid_arcs
from gmmstudio.drawing.scene import colouring
from gmmstudio.drawing.scene.captions import kmeans_caption, mixture_caption
from gmmstudio.drawing.scene.density_map import DensityMap, sampled_points
from gmmstudio.drawing.scene.point_cloud import NewPoints
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.bound import Bound
from gmmstudio.engine.kmeans.lloyd import nearest_centres
from gmmstudio.engine.model.covariances import projected
from gmmstudio.engine.model.families import LATENT_CLASSES
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows, standard_log_density
from gmmstudio.options.view import SecondPane

MIXTURE, KMEANS = "Gaussian mixture", "K-means"
CLASSES, UNLABELLED = "True classes", "What the algorithms see"
ENCLOSED_SHARES = (0.5, 0.95)  # of a component's probability, inside its two ellipses

_MOST_WITH_TWO_ELLIPSES = 12  # components; with more, each has only its outer ellipse
_MOST_MARKED = 600  # rows of known class; more marks would hide the points
_FAR = 1e3  # times the data's size: where an unbounded K-means boundary ends


@dataclass(frozen=True, eq=False)
class Stroke:
    """A polyline in plot coordinates, such as an ellipse or a density curve."""

    points: Floats  # (M, 2)
    colour: str
    width: float = 1.6
    dashed: bool = False
    label: str = ""  # written at its end
    component: int | None = None  # set if it is that component's ellipse
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Marker:
    """A mean or a centre, with the path that it has taken."""

    trail: Floats  # (T, 2), ending where the marker is
    colour: str
    label: str
    minor: bool = False  # a lesser component of its cluster, which is drawn small
    opacity: float = 1.0


@dataclass(frozen=True)
class CutMark:
    """A cut-off on the x axis, with the ends of its interval."""

    x: float
    low: float
    high: float
    label: str


@dataclass(frozen=True, eq=False)
class Regions:
    """Which cluster, or component, is the likeliest at each point of the plot."""

    labels_at: Callable[[Floats], Integers]  # (M,) for points (M, 2)
    colours: list[str]  # of those labels


@dataclass(frozen=True, eq=False)
class Picture:
    """Everything that one pane draws, in plot coordinates."""

    scene: Scene
    title: str
    caption: str
    point_colours: colouring.PointColours
    strokes: tuple[Stroke, ...] = ()
    markers: tuple[Marker, ...] = ()
    boundaries: Floats | None = None  # (S, 2, 2): the ends of straight edges
    density: Mixture | None = None  # to draw contours of, in the plot's coordinates
    regions: Regions | None = None  # to tint the background by
    value: float | None = None  # the log-likelihood of a draft, which no run has recorded
    cuts: tuple[CutMark, ...] = ()
    new_points: NewPoints | None = None
    known: Floats | None = None  # (2, n): the rows whose class is known, if they are few
    density_map: DensityMap | None = None  # for a heat map or a threshold
    anomalies: Floats | None = None  # (2, n): the rows below the threshold
    sample: Floats | None = None  # (n, 2): points drawn from the mixture


def mixture_picture(scene: Scene) -> Picture:
    """The mixture's pane: ellipses, or density curves for one column, and the means."""
    point_colours = colouring.mixture_colours(scene)
    title = MIXTURE if scene.cloud.dataset.columns else LATENT_CLASSES.plain_name
    if not scene.styles:
        return Picture(scene, title, "", point_colours)
    cloud, mixture = scene.cloud, scene.mixture
    marginal = cloud.projection.of_mixture(mixture)
    strokes = _curves(scene, marginal) if cloud.has_one_column else _ellipses(scene, marginal)
    trails = scene.trails(lambda state: state.em.mixture.means, mixture.means)
    markers, grouping = (
        _markers(scene, trails, colouring.component_colours(scene)),
        scene.shown_grouping,
    )
    for style in scene.styles:
        leader, *others = style.components
        if scene.result:  # clusters are numbered by their final size
            markers[leader] = replace(markers[leader], label=str(style.number))
        for k in others:
            markers[k] = replace(markers[k], minor=True)
    markers = [replace(m, opacity=x) for m, x in zip(markers, scene.opacities, strict=True)]
    regions = _regions(
        scene,
        lambda rows: score_rows(mixture, rows, grouping=grouping).labels,
        colouring.label_colours(scene),
    )
    density_map, caption = DensityMap.of(scene), mixture_caption(scene)
    anomalies = density_map.anomalies() if density_map else None
    if anomalies is not None:
        caption = f"{anomalies.shape[1]:,} of {cloud.dataset.rows.n:,} below the threshold"
    return Picture(
        scene,
        title,
        caption,
        point_colours,
        (
            *(_true_outlines(scene) if scene.view.truth else ()),
            *strokes,
            *_ellipsoid_arcs(scene),
            *_space_axes(scene),
        ),
        tuple(markers),
        density=marginal if scene.view.contours and not cloud.has_one_column else None,
        regions=regions,
        value=_log_likelihood(scene, scene.draft)
        if scene.draft and not scene.variational
        else None,
        cuts=_cut_offs(scene),
        new_points=scene.new_points,
        known=_known_points(scene),
        density_map=density_map,
        anomalies=anomalies,
        sample=sampled_points(scene),
    )


def kmeans_picture(scene: Scene) -> Picture:
    """The K-means pane: the centres, and the boundaries between them."""
    point_colours = colouring.kmeans_colours(scene)
    if not scene.timeline:
        return Picture(scene, KMEANS, "", point_colours)
    centres, colours = scene.centres, colouring.centre_colours(scene)
    return Picture(
        scene,
        KMEANS,
        kmeans_caption(scene),
        point_colours,
        _histogram(scene) if scene.cloud.has_one_column else _space_axes(scene),
        tuple(_markers(scene, scene.trails(lambda state: state.kmeans.centres, centres), colours)),
        boundaries=_boundaries(scene, centres),
        regions=_regions(scene, lambda rows: nearest_centres(rows, centres), colours),
    )


def classes_picture(scene: Scene) -> Picture:
    """The pane that shows the known classes and their ellipses."""
    return Picture(scene, CLASSES, "", colouring.colours_by_class(scene), _true_outlines(scene))


def unlabelled_picture(scene: Scene) -> Picture:
    """The pane that shows the points alone, in grey."""
    return Picture(scene, UNLABELLED, "", colouring.unfitted_colours(scene))


PICTURES = (mixture_picture, kmeans_picture)
FOUR_PICTURES = (*PICTURES, classes_picture, unlabelled_picture)


def pictures_for(scene: Scene) -> Sequence[Callable[[Scene], Picture]]:
    """The mixture's pane and, unless the view hides it, that of K-means."""
    return PICTURES if scene.view.second_pane is SecondPane.KMEANS else PICTURES[:1]


def _log_likelihood(scene: Scene, mixture: Mixture) -> float:
    dataset = scene.cloud.dataset
    return Bound.at(mixture, dataset.rows).log_likelihood - dataset.log_jacobian


def _true_outlines(scene: Scene) -> tuple[Stroke, ...]:
    """The true classes' 95% ellipses or, for one column, their curves."""
    if scene.truth is None:
        return ()
    truth = scene.cloud.projection.of_mixture(scene.truth.mixture)
    if scene.cloud.has_one_column:
        xs, densities = _densities(scene, truth, truth.weights)
        outlines = [np.column_stack([xs, ys]) for ys in densities]
    else:
        shapes = zip(truth.means, truth.covariances, strict=True)
        outlines = [ellipse(*shape, ENCLOSED_SHARES[-1]) for shape in shapes]
    return tuple(Stroke(outline, scene.theme.muted, 1.2, dashed=True) for outline in outlines)


def _ellipses(scene: Scene, marginal: Mixture) -> tuple[Stroke, ...]:
    outer_only = marginal.k > _MOST_WITH_TWO_ELLIPSES or scene.cloud.projection.space is not None
    shares = ENCLOSED_SHARES[outer_only:]
    colours, opacities = colouring.component_colours(scene), scene.opacities
    return tuple(
        Stroke(
            ellipse(marginal.means[k], marginal.covariances[k], share, marginal.dof),
            colours[k],
            width=2.0
            if share == shares[0] and (scene.variational or len(style.components) == 1)
            else 1.0,
            component=k,
            opacity=opacities[k],
        )
        for style in scene.styles
        for k in style.components
        for share in shares
    )


def _space_axes(scene: Scene) -> tuple[Stroke, ...]:
    """The three axes of the 3-D view, through the middle of the data."""
    if (space := scene.cloud.projection.space) is None:
        return ()
    return tuple(
        Stroke(np.array([-end, end]), scene.theme.unfitted, 0.8, label=title)
        for end, title in zip(space.rotation[:2].T, space.titles, strict=True)
    )


def _ellipsoid_arcs(scene: Scene) -> tuple[Stroke, ...]:
    """In the 3-D view, curves on each ellipsoid whose outline is its component's outer ellipse."""
    projection = scene.cloud.projection
    if projection.space is None:
        return ()
    mixture, opacities = scene.mixture, scene.opacities
    matrix, colours = projection.space.matrix, colouring.component_colours(scene)
    shapes = zip(projection.of_points(mixture.means), projected(mixture.joint, matrix), strict=True)
    return tuple(
        Stroke(mean + arc, colours[k], 1.0, opacity=opacities[k])
        for k, (mean, covariance) in enumerate(shapes)
        for arc in ellipsoid_arcs(covariance, ENCLOSED_SHARES[-1], mixture.dof)
    )


def _histogram(scene: Scene) -> tuple[Stroke]:
    edges, heights = scene.cloud.histogram
    outline = np.column_stack([np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1)])
    return (Stroke(outline, scene.theme.unfitted, 1.0),)


def _densities(scene: Scene, marginal: Mixture, weights: Floats) -> tuple[Floats, Floats]:
    """Positions (M,) on the x axis, and each component's weighted density (K, M) there."""
    extent = scene.cloud.extent
    means, spreads = marginal.means, np.sqrt(marginal.covariances[:, 0])
    near_means = means + spreads * np.linspace(-4, 4, 33)
    xs = np.union1d(np.linspace(extent.left, extent.right, 120), near_means)
    logs = standard_log_density((xs - means) / spreads, marginal.dof)
    return xs, weights[:, None] / spreads * np.exp(logs)


def _curves(scene: Scene, marginal: Mixture) -> tuple[Stroke, ...]:
    """Each weighted component of a one-dimensional mixture, and their sum."""
    xs, densities = _densities(scene, marginal, scene.mixture.weights)
    total = Stroke(np.column_stack([xs, densities.sum(axis=0)]), scene.theme.foreground, 1.0)
    colours = colouring.component_colours(scene)
    own = (Stroke(np.column_stack([xs, ys]), colours[k], 2.2) for k, ys in enumerate(densities))
    return (*_histogram(scene), *own, total)


def _known_points(scene: Scene) -> Floats | None:
    known = scene.cloud.dataset.rows.known
    if known is None or len(index := np.flatnonzero(known >= 0)) > _MOST_MARKED:
        return None
    return scene.cloud.points[:, index]


def _cut_offs(scene: Scene) -> tuple[CutMark, ...]:
    """For one column and a finished fit, where the likeliest cluster changes."""
    result = scene.result
    if not (result and result.cut_offs) or scene.draft or scene.state is not result.end:
        return ()
    values = np.array([cut.value for cut in result.cut_offs])
    ends = scene.uncertainty.cut_offs[1:] if scene.uncertainty else (values, values)
    places = result.dataset.transform.applied(np.array([values, *ends])[..., None])[..., 0]
    return tuple(map(CutMark, *places.tolist(), written_cut_offs(result.cut_offs), strict=True))


def _upright_lines(scene: Scene, xs: Floats) -> Floats:
    top = _FAR * scene.cloud.extent.top
    return np.array([[(x, 0), (x, top)] for x in xs]).reshape(-1, 2, 2)


def _boundaries(scene: Scene, centres: Floats) -> Floats | None:
    """(S, 2, 2): K-means' boundaries. None with over two columns, as a projection has none."""
    cloud, rows = scene.cloud, scene.cloud.dataset.rows
    if cloud.has_one_column:
        ordered = np.sort(cloud.projection.of_points(centres)[:, 0])
        return _upright_lines(scene, (ordered[1:] + ordered[:-1]) / 2)
    if rows.d > 2:
        return None
    return cloud.projection.of_points(boundaries(centres, _FAR * rows.scales.max()))


def _markers(scene: Scene, trails: Floats, colours: Sequence[str]) -> list[Marker]:
    placed = scene.cloud.projection.of_points(trails)
    if scene.cloud.has_one_column:
        placed = np.pad(placed[-1:], ((0, 0), (0, 0), (0, 1)))
        placed[..., 1] = 0.95 * scene.cloud.extent.top
    return [Marker(placed[:, k], colour, "") for k, colour in enumerate(colours[:-1])]


def _regions(
    scene: Scene, classify: Callable[[Rows], Integers], colours: list[str]
) -> Regions | None:
    projection, d = scene.cloud.projection, scene.cloud.dataset.rows.d
    if not scene.view.regions or d > 2:
        return None
    return Regions(lambda points: classify(Rows(projection.to_scaled(points))), colours)
