"""`gmmstudio segment`, on pictures whose regions are known."""

from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from gmmstudio.analysis.segmentation import fit_pixels, sample_rows, segments_of
from gmmstudio.data.photo import Photo
from gmmstudio.engine.monitor import SILENT
from gmmstudio.files import photos

COLOURS = np.array([(200, 40, 40), (40, 160, 60), (30, 60, 210)], np.uint8)
REGIONS = np.tile(np.repeat([0, 1, 2], [30, 20, 10]), (40, 1))  # stripes, the widest first
FLAT = COLOURS[REGIONS]

both_methods = pytest.mark.parametrize("method", ["gmm", "kmeans"])


def noisy(pixels, deviation=8):
    noise = np.random.default_rng(0).normal(0, deviation, pixels.shape)
    return (pixels + noise).round().clip(0, 255).astype(np.uint8)


def read(name):
    with Image.open(name) as image:
        return np.asarray(image)


def labels_of(pixels):
    return np.unique(pixels.reshape(-1, pixels.shape[-1]), axis=0, return_inverse=True)[1]


def assert_means(given, painted):
    labels = labels_of(painted)
    given, painted = given.reshape(-1, 3), painted.reshape(-1, 3)
    for label in np.unique(labels):
        own = labels == label
        assert abs(given[own].mean(axis=0) - painted[own][0]).max() <= 0.5


@pytest.fixture
def segment(cli):
    def run(picture, *words, name="in.png", **saving):
        image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
        image.save(name, **saving)
        cli.run("segment", name, "-o", "out.png", *words)
        return read("out.png")

    return run


@both_methods
def test_each_region_gets_its_mean_colour_and_its_mask(segment, method):
    regions = REGIONS.repeat(8, axis=0).repeat(8, axis=1)  # more than a sample, and than a block
    given = noisy(COLOURS[regions])
    painted = segment(given, "-k", 3, "--method", method, "--masks")
    assert adjusted_rand_score(regions.ravel(), labels_of(painted)) == 1
    assert_means(given, painted)
    for region in range(3):
        assert np.array_equal(read(f"out-{region + 1}.png"), 255 * (regions == region))


@pytest.mark.parametrize("name", ["cat.jpg", "coffee.jpg"])
def test_kmeans_quantises_the_samples_as_well_as_scikit_learn(cli, name):
    cli.run("segment", name, "--method", "kmeans", "-o", "out.png")
    given, painted = read(name), read("out.png")
    assert labels_of(painted).max() == 5
    assert_means(given, painted)
    oracle = KMeans(6, n_init=2, random_state=0).fit(given.reshape(-1, 3).astype(float))
    assert np.square(given - painted.astype(float)).sum() < 1.01 * oracle.inertia_


def test_soft_colours_match_scikit_learn(segment):
    given = noisy(np.array([(110, 110, 110), (140, 130, 120)])[np.minimum(REGIONS, 1)], 12)
    rows = given.reshape(-1, 3).astype(float)
    oracle = GaussianMixture(2, reg_covar=4, tol=1e-7, max_iter=500, random_state=0).fit(rows)
    painted = segment(given, "-k", 2, "--soft").reshape(-1, 3)
    assert abs(painted - oracle.predict_proba(rows) @ oracle.means_).mean() < 0.5
    assert labels_of(painted).max() > 20


def test_the_mixture_follows_shading_that_kmeans_cuts_across(segment):
    regions = np.minimum(REGIONS, 1)
    light = np.linspace(40, 200, 40)[:, None, None]
    given = noisy(light + np.array([(20, 0, 0), (0, 0, 20)])[regions], 2)
    assert adjusted_rand_score(regions.ravel(), labels_of(segment(given, "-k", 2))) == 1
    by_kmeans = labels_of(segment(given, "-k", 2, "--method", "kmeans"))
    assert adjusted_rand_score(regions.ravel(), by_kmeans) < 0.1


@both_methods
def test_position_parts_regions_of_one_colour(segment, method):
    regions = np.tile(np.repeat([0, 2, 1], [20, 25, 15]), (20, 1))
    segment(noisy(COLOURS[regions // 2]), "-k", 3, "--position", "--masks", "--method", method)
    for number, region in enumerate([2, 0, 1], 1):
        assert np.array_equal(read(f"out-{number}.png") > 0, regions == region)


def test_a_model_with_position_applies_to_a_reduced_copy():
    given = noisy(COLOURS[REGIONS % 2])
    model = fit_pixels(sample_rows(Photo(given), 3, True, 0), 3, 0, False, SILENT)
    assert np.array_equal(segments_of(Photo(given[::2, ::2]), model).labels, REGIONS[::2, ::2])


def test_the_seed_decides_the_picture(segment):
    given = np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)
    first, again, other = (segment(given, "--seed", seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    "words", [(), ("-k", 3), ("--soft",), ("--position",), ("--method", "kmeans")]
)
def test_a_drawing_with_few_colours_is_unchanged(segment, words):
    assert np.array_equal(segment(FLAT, *words), FLAT)


def test_a_detail_that_the_sample_misses_is_kept(cli):
    given = np.full((1000, 1000, 3), 255, np.uint8)
    given[5, 5], given[900, 7] = COLOURS[:2]
    Image.fromarray(given).save("in.png")
    output = cli.run("segment", "in.png", "--masks", "-o", "out.png")
    assert np.array_equal(read("out.png"), given)
    assert "only 3 clusters" in output.err
    assert output.out.splitlines()[1].split() == ["1", "#ffffff", "999,998", "100.0%"]
    assert len([*Path().glob("out-*.png")]) == 3


@both_methods
def test_a_drawing_with_more_colours_than_k(segment, method):
    given = FLAT.copy()
    given[:5, :5] += 9
    painted = segment(given, "-k", 3, "--method", method)
    assert adjusted_rand_score(REGIONS.ravel(), labels_of(painted)) == 1


@both_methods
@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (3, 1), (2, 2), (3, 3)])
@pytest.mark.parametrize("words", [("-k", 1), ("-k", 2), ("-k", 3, "--position"), ()])
def test_tiny_pictures(segment, method, shape, words):
    given = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    painted = segment(given, "--method", method, *words)
    assert painted.shape == given.shape
    assert_means(given, painted)


@pytest.mark.parametrize(
    ("mode", "name"), [("P", "in.gif"), ("P", "in.png"), ("CMYK", "in.tif"), ("RGB", "in.bmp")]
)
def test_colour_modes(segment, mode, name):
    image = Image.fromarray(FLAT).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert np.array_equal(segment(image, name=name), FLAT)


@pytest.mark.parametrize(
    ("kind", "scale", "name"),
    [
        ("u1", 1, "in.png"),
        ("<u2", 257, "in.png"),
        (">u2", 257, "in.tif"),
        ("f4", 1 / 255, "in.tif"),
    ],
)
def test_greys_of_any_depth(segment, kind, scale, name):
    greys = noisy(np.array([40, 120, 220])[REGIONS], 5)
    painted = segment((greys * float(scale)).astype(kind), "-k", 3, name=name)
    assert adjusted_rand_score(REGIONS.ravel(), labels_of(painted)) == 1
    assert_means(np.dstack([greys] * 3), painted)


@pytest.mark.parametrize("words", [(), ("--soft",), ("--method", "kmeans")])
def test_alpha_is_kept_and_transparent_pixels_are_not_fitted(segment, words):
    alpha = np.array([0, 255, 100], np.uint8)[REGIONS]
    given = noisy(FLAT)
    painted = segment(np.dstack([given, alpha]), "-k", 2, "--masks", *words)
    assert np.array_equal(painted[..., 3], alpha)
    for region in (1, 2):
        assert np.array_equal(read(f"out-{region}.png") > 0, region == REGIONS)
        assert abs(painted[region == REGIONS, :3] - COLOURS[region].astype(int)).max() <= 2


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_a_transparent_grey_becomes_alpha(segment, kind):
    painted = segment(np.array([7, 8, 200], kind)[REGIONS], transparency=7)
    assert np.array_equal(painted[..., 3], 255 * (REGIONS > 0))


@pytest.mark.parametrize("name", ["in.png", "in.tif", "in.jpg", "in.webp"])
def test_the_output_is_upright_and_has_no_metadata(segment, name):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "Somebody"})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    greys = FLAT[..., [1, 1, 1]]  # lossy formats blur hue across edges
    painted = segment(greys, "-k", 3, name=name, exif=exif, icc_profile=profile)
    assert abs(painted - np.rot90(greys, -1).astype(int)).mean() < 2
    with Image.open("out.png") as image:
        image.load()
        assert not image.info


def test_a_colour_profile_is_applied(segment):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    renamed = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    assert abs(segment(FLAT, icc_profile=renamed) - FLAT[..., ::-1].astype(int)).max() <= 1


def test_damaged_metadata_is_ignored(segment):
    assert np.array_equal(segment(FLAT, icc_profile=b"none", exif=b"Exif\0\0none"), FLAT)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("iris.csv", "not a picture"),
        ("absent.png", "does not exist"),
        ("short.jpg", "damaged or cut short"),
        ("clear.png", "wholly transparent"),
        ("cat.jpg -k 0", "from 1 to 200"),
        ("cat.jpg -k 201", "from 1 to 200"),
        ("cat.jpg --seed -1", "from 0 up"),
        ("cat.jpg --soft --method kmeans", "no responsibilities"),
        ("cat.jpg -o out.jpg", "end its name in .png"),
        ("cat.jpg -o . --masks", "it is a folder"),
    ],
)
def test_refusals(cli, words, expected):
    Path("short.jpg").write_bytes(Path("cat.jpg").read_bytes()[:5000])
    Image.new("RGBA", (4, 4)).save("clear.png")
    assert expected in cli.refusal("segment", "-o", "out.png", *words.split())
    assert not Path("out.png").exists()


def test_a_picture_past_the_limit_is_refused(cli):
    Image.new("1", (12_000, photos.MOST_PIXELS // 12_000 + 1)).save("in.png")
    assert "limit of 120 megapixels" in cli.refusal("segment", "in.png", "-o", "out.png")


@pytest.mark.parametrize("words", [("-o", "in-1.png"), ("-o", "in.png", "--masks")])
def test_only_force_replaces_the_input(cli, words):
    Image.fromarray(FLAT).save("in-1.png")
    assert "--force" in cli.refusal("segment", "in-1.png", "-k", 1, *words)
    assert np.array_equal(read("in-1.png"), FLAT)
    cli.run("segment", "in-1.png", "-k", 1, "--force", *words)
    assert not np.array_equal(read("in-1.png"), FLAT)
