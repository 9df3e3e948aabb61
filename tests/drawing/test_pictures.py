import itertools
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from PySide6.QtGui import QImage
from scipy.spatial import Delaunay
from scipy.stats import multivariate_normal

from gmmstudio import Recipe, analyse
from gmmstudio.analysis.document.document import Document
from gmmstudio.cli.main import main
from gmmstudio.drawing.geometry import Viewport
from gmmstudio.drawing.qt_libraries import advice
from gmmstudio.drawing.render.raster import rasterise
from gmmstudio.drawing.scene.colouring import component_colours, mixture_colours
from gmmstudio.drawing.scene.pictures import kmeans_picture, mixture_picture
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.scene.visible_points import VisiblePoints
from gmmstudio.drawing.theme import LIGHT, channels, palette
from gmmstudio.resources import SAMPLES

pytestmark = pytest.mark.usefixtures("qapp")


def fitted_scene(source, **options):
    result = analyse(source, **options)
    return Scene.at_end(result, Document(result.dataset.table), LIGHT)


def test_each_colour_is_the_blend_of_the_responsibilities():
    scene = fitted_scene(Recipe("overlapping"), k=3, covariance="full", start="random")
    mixture, points = scene.mixture, scene.cloud.dataset.rows.values
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    joint = np.array([w * multivariate_normal(m, c).pdf(points) for w, m, c in parts]).T
    expected = joint / joint.sum(axis=1, keepdims=True) @ channels(component_colours(scene)[:3])
    drawn = mixture_colours(scene).colours[:, None] >> np.array([16, 8, 0]) & 255
    np.testing.assert_allclose(drawn, expected, atol=0.501)


@pytest.mark.parametrize("n", [200, 600_000])
def test_every_point_is_drawn_where_it_lies(n):
    scene = fitted_scene(Recipe("blobs", n), k=3, covariance="full", start="kmeans")
    viewport = Viewport(scene.cloud.view_bounds(400, 300), 400, 300)
    image = rasterise(kmeans_picture(scene), viewport, 1)
    painted = np.frombuffer(image.constBits(), np.uint32).reshape(300, 400) != 0xFFFFFFFF
    columns, rows = viewport.to_pixels(scene.cloud.points.T).astype(int).T
    assert painted[rows, columns].all()
    assert painted.sum() <= len(set(zip(rows, columns, strict=True))) * (90 if n == 200 else 1)


@pytest.mark.parametrize(("zoom", "ratio", "share"), [(1, 1, 1), (0.2, 1, 1), (1, 2, 0.99)])
def test_leaving_out_covered_points_leaves_the_picture_as_it_was(zoom, ratio, share):
    scene = fitted_scene(
        Recipe("overlapping", 400_000), k=3, covariance="full", start="kmeans", tol=1
    )
    viewport = Viewport(scene.cloud.view_bounds(240, 180).grown(zoom, zoom), 240, 180)
    thinned = replace(scene, thinned=VisiblePoints.showing(scene.cloud, viewport, ratio))
    images = [rasterise(mixture_picture(each), viewport, ratio) for each in (scene, thinned)]
    whole, thin = (np.frombuffer(image.constBits(), np.uint8).astype(int) for image in images)
    assert thinned.visible_points.rows.n < 300_000
    assert np.quantile(np.abs(whole - thin), share) <= 4


def test_a_lasso_agrees_with_triangulation():
    cloud = fitted_scene(Recipe("overlapping"), k=1, covariance="full").cloud
    outline = np.array([[-3.0, -2], [4, -4], [5, 1], [0, 5]])
    expected = Delaunay(outline).find_simplex(cloud.points.T) >= 0
    np.testing.assert_array_equal(cloud.rows_in(outline), expected)


def test_one_far_outlier_does_not_squash_the_view(tmp_path):
    values = np.vstack([np.random.default_rng(0).normal(size=(300, 2)), [1e6, 1e6]])
    pl.DataFrame(values, ["a", "b"]).write_csv(tmp_path / "far.csv")
    assert fitted_scene(tmp_path / "far.csv").cloud.extent.width < 10


def test_the_default_plane_separates_clusters_better_than_principal_components():
    scene = fitted_scene(SAMPLES["Wine"], k=3, covariance="full")
    labels = scene.result.scores.labels

    def between_share(cloud):
        points = cloud.points.T
        means = np.array([points[labels == k].mean(axis=0) for k in range(3)])
        return np.trace(np.linalg.solve(np.cov(points.T), np.cov(means[labels].T)))

    assert between_share(scene.cloud) > between_share(replace(scene.cloud, guide=None)) + 0.1


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
COLOUR_VISION = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("vision", COLOUR_VISION)
def test_the_first_colours_differ_under_colour_blindness(vision):
    linear = (channels(palette(8)) / 255) ** 2.2
    seen = 255 * np.clip(linear @ np.transpose(COLOUR_VISION[vision]), 0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 45
    assert len(set(palette(200))) == 200


def test_figures_from_the_command_line(tmp_path):
    source = tmp_path / "odd.csv"
    source.write_text(SAMPLES["Old Faithful"].read_text().replace("waiting", "<b>wait & see"))
    for suffix in ("png", "svg", "pdf"):
        assert main(["fit", str(source), "-k", "2", "--figure", str(tmp_path / f"f.{suffix}")]) == 0
    drawing = ElementTree.parse(tmp_path / "f.svg")
    texts = {element.text for element in drawing.iterfind(".//{*}text")}
    assert {"<b>wait & see", "eruptions", "K-means", "Cluster 2", "80"} <= texts
    assert len(drawing.findall(".//{*}circle")) > 2 * 272
    assert QImage(str(tmp_path / "f.png")).width() > 2000
    assert (tmp_path / "f.pdf").read_bytes().startswith(b"%PDF")


def test_missing_libraries_are_named_by_their_packages():
    libraries = ["libxcb-cursor.so.0", "libEGL.so.1", "libxkbcommon-x11.so.0", "libglib-2.0.so.0"]
    assert advice(libraries).endswith(
        "install libxcb-cursor0 libegl1 libxkbcommon-x11-0 libglib2.0-0"
    )
