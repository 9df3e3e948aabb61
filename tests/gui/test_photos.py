"""Opening a picture, watching it segment, and saving what is on show."""

import numpy as np
import pytest
from PIL import ExifTags, Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMessageBox

from gmmstudio.files.saved.camera import Camera
from gmmstudio.files.saved.lessons import DraftScene, write_lesson
from gmmstudio.resources import PHOTOS, SAMPLES
from tests.gui.user import LEFT, PLAIN

MIXTURE, KMEANS = 0, 1


def shown(user, card=MIXTURE):
    """(height, width) as 0xAARRGGBB."""
    image = user.plot_area.photo_cards[card].view.image
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()


def count_colours(user, card=MIXTURE):
    return len(np.unique(shown(user, card)))


def tick(user, name):
    card = user.plot_area.photo_cards[MIXTURE]
    if card.more.isVisible():
        user.click(card.more)
        action = next(each for each in card.menu.actions() if each.text().lower() == name)
        user.click(card.menu, card.menu.actionGeometry(action).center())
    else:
        user.click(next(box for box in card.switches if box.text().lower() == name))
    return user.settle()


def export(user, card, text, path):
    user.paths.append(path)
    actions = user.plot_area.photo_cards[card].export_menu.actions()
    next(action for action in actions if action.text().startswith(text)).trigger()
    user.settle()


def saved(tmp_path, pixels, name="picture.png", **options):
    Image.fromarray(np.asarray(pixels, np.uint8)).save(tmp_path / name, **options)
    return tmp_path / name


def test_both_pictures_follow_the_timeline_and_the_controls(user):
    assert user.example("Coffee").dataset.columns == ("red", "green", "blue")
    ends = [shown(user, card) for card in (MIXTURE, KMEANS)]
    assert count_colours(user) == count_colours(user, KMEANS) == 5
    user.command("first")
    assert not any(np.array_equal(shown(user, card), end) for card, end in enumerate(ends))
    user.command("last")

    tick(user, "soft")
    assert count_colours(user) > 100
    assert count_colours(user, KMEANS) == 5
    tick(user, "original")
    np.testing.assert_array_equal(shown(user), shown(user, KMEANS))
    assert tick(user, "position").dataset.columns == ("red", "green", "blue", "x", "y")
    for _ in range(3):
        user.command("undo")
    assert not user.window.photo_commands.position.isChecked()
    np.testing.assert_array_equal(shown(user), ends[MIXTURE])

    user.open(SAMPLES["Iris"])
    assert not any(card.isVisible() for card in user.plot_area.photo_cards)


def test_a_narrow_window_has_the_controls_in_a_menu(user):
    user.window.resize(960, 560)
    user.open(PHOTOS["Cat"])
    assert user.plot_area.photo_cards[MIXTURE].more.isVisible()
    tick(user, "soft")
    assert count_colours(user) > 100


def test_a_dropped_picture_is_upright_and_keeps_its_transparency(user, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (40, 60, 4))
    pixels[..., 3] = 255
    pixels[:, :20, 3] = 0
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # the left edge is the top
    held = QMimeData()
    held.setUrls([QUrl.fromLocalFile(saved(tmp_path, pixels, exif=exif))])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, held, LEFT, PLAIN))
    assert user.settle().dataset.rows.n == 40 * 40
    alpha = np.rot90(pixels[..., 3], -1)
    np.testing.assert_array_equal(shown(user) >> 24, alpha)

    for card in (MIXTURE, KMEANS):
        export(user, card, "Picture", tmp_path / "out.png")
        written = np.asarray(Image.open(tmp_path / "out.png"), np.uint32)
        words = written @ np.array([1 << 16, 1 << 8, 1, 1 << 24], np.uint32)
        np.testing.assert_array_equal(written[..., 3], alpha)
        np.testing.assert_array_equal(words[20:], shown(user, card)[20:])

    export(user, KMEANS, "Masks", tmp_path / "mask.png")
    masks = [np.asarray(Image.open(path)) for path in tmp_path.glob("mask-*.png")]
    assert len(masks) == 5
    np.testing.assert_array_equal(np.sum(masks, axis=0), alpha)
    user.answers.append(QMessageBox.StandardButton.Cancel)
    export(user, MIXTURE, "Masks", tmp_path / "mask.png")
    assert user.questions == ["mask-1.png already exists."]


@pytest.mark.parametrize(
    "pixels",
    [
        np.full((1, 1, 3), 255),
        np.zeros((30, 30, 3)),
        np.repeat([[[255, 0, 0], [255, 255, 255], [0, 0, 255]]] * 60, 30, axis=1),
        np.tile(np.arange(256), (20, 1)),
    ],
    ids=["one pixel", "black", "flag", "greys"],
)
def test_flat_colours_and_greys_are_segmented(user, tmp_path, pixels):
    path = saved(tmp_path, pixels)
    user.open(path)
    for card in (MIXTURE, KMEANS):
        export(user, card, "Picture", tmp_path / "out.png")
        before, after = (
            np.asarray(Image.open(x).convert("RGB"), int) for x in (path, tmp_path / "out.png")
        )
        assert np.abs(after - before).mean() < 25


def test_other_columns_and_models_are_painted_too(user):
    user.open(PHOTOS["Cat"])
    document = user.session.document
    for changed, colours in (
        (document.with_data(columns=("green", "x"), standardize=True), 5),
        (document.with_settings(clusters=2), 2),
    ):
        user.session.change(changed)
        user.settle()
        assert count_colours(user) == colours


def test_a_workspace_and_a_lesson_keep_the_photo(user, tmp_path):
    tags = Image.Exif()
    tags[ExifTags.Base.Artist] = "private"
    Image.open(PHOTOS["Cat"]).save(source := tmp_path / "cat.jpg", exif=tags)
    assert b"private" in source.read_bytes()
    user.open(source)
    tick(user, "soft")
    before = shown(user)
    user.command("save", tmp_path / "cat.gmmstudio")
    write_lesson(
        tmp_path / "cat.gmmlesson", "Cat", "", [DraftScene(user.session.document, Camera())]
    )
    source.unlink()
    user.open(SAMPLES["Iris"])
    user.open(tmp_path / "cat.gmmstudio")
    np.testing.assert_array_equal(shown(user), before)
    user.open(tmp_path / "cat.gmmlesson")
    assert b"private" not in user.session.document.table.photo.contents
    assert count_colours(user) > 100


def test_a_bad_picture_is_refused_and_loses_nothing(user, tmp_path):
    result = user.open(PHOTOS["Cat"])
    (tmp_path / "cut.jpg").write_bytes(PHOTOS["Cat"].read_bytes()[:5000])
    assert user.open(tmp_path / "cut.jpg") is result
    assert "damaged or cut short" in user.message
    assert user.open(saved(tmp_path, np.zeros((9, 9, 4)))) is result
    assert "wholly transparent" in user.message
