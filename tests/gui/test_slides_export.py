"""A strip of iterations and a sized animation, made through their dialogs."""

import re

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from gmmstudio.drawing.theme import DARK, LIGHT, packed
from gmmstudio.gui.dialogs.animation import AnimationDialog
from gmmstudio.gui.dialogs.drawing_preview import DrawingPreview
from gmmstudio.gui.dialogs.figure import FigureDialog


def in_dialog(user, command, kind, steps, *paths):
    """Give a command, and take `steps` in its dialog, which closes even if they fail."""

    def take():
        dialog = user.window.findChildren(kind)[-1]
        try:
            steps(dialog)
        finally:
            if dialog.isVisible():
                dialog.reject()

    QTimer.singleShot(0, take)
    user.command(command, *paths)


def retype(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def pixels_of(image):
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()


def test_a_strip_is_saved_once_its_iterations_are_right(user, tmp_path):
    last = user.example("Blobs").end.iteration

    def steps(dialog):
        assert not dialog.iterations.isVisible()
        user.choose(dialog.panes, "Strip of iterations")
        assert dialog.iterations.text().startswith("0, 1, 2")
        for text, reason in (("one", "not a list"), (f"0, {last + 1}", f"from 0 to {last}")):
            retype(dialog.iterations, text)
            user.wait(lambda reason=reason: reason in dialog.preview.text())
            QTest.keyClick(dialog.iterations, Qt.Key.Key_Return)
            assert dialog.isVisible()
            assert not dialog.save.isEnabled()
            assert not dialog.copy.isEnabled()
        retype(dialog.iterations, "2, 0")
        user.choose(dialog.background, "Dark")
        user.wait(dialog.save.isEnabled)
        user.click(dialog.save)

    in_dialog(user, "export_figure", FigureDialog, steps, tmp_path / "strip.svg")
    svg = (tmp_path / "strip.svg").read_text()
    assert re.findall(r">(Start|Iteration \d+)<", svg) == ["Start", "Iteration 2"]
    assert DARK.background in svg


def test_an_animation_is_saved_at_a_typed_size_or_not_at_all(user, tmp_path):
    user.example("Blobs")
    in_dialog(user, "export_animation", AnimationDialog, lambda _: None)

    def steps(dialog):
        user.choose(dialog.sizes, "Slide, 4:3")
        assert (dialog.across.value(), dialog.down.value()) == (1024, 768)
        user.click(dialog.curve, QPoint(8, dialog.curve.height() // 2))
        for side, text in ((dialog.across, "481"), (dialog.down, "333")):
            retype(side, text)
            QTest.keyClick(side, Qt.Key.Key_Tab)
            side.interpretText()  # as losing the focus does, where the window is active
        assert dialog.sizes.currentText() == "Custom size"
        assert dialog.options.curve
        user.click(dialog.save)

    in_dialog(user, "export_animation", AnimationDialog, steps, tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.size == (481, 333)
        assert gif.n_frames > 3


@pytest.mark.parametrize("ratio", [1, 1.25, 3])
def test_every_pixel_of_a_preview_is_painted(user, monkeypatch, ratio):
    """New images hold a pattern here, as reused memory may, and none of it must remain."""
    stale = 0x00FF00FF

    class StaleImage(QImage):
        def __init__(self, *given):
            super().__init__(*given)
            np.frombuffer(self.bits(), np.uint32)[:] = stale

    monkeypatch.setattr("gmmstudio.drawing.export.drawing.QImage", StaleImage)
    monkeypatch.setattr(DrawingPreview, "devicePixelRatioF", lambda _: ratio)
    user.example("Blobs")

    def steps(dialog):
        for choice in ("Both panes", "K-means", "Strip", "Profile plot", "Pairs"):
            user.choose(dialog.panes, choice)
            user.wait(dialog.save.isEnabled)
            pixels = pixels_of(dialog.preview.pixmap().toImage())
            assert (pixels >> 24 == 0xFF).all()
            assert not (pixels & 0xFFFFFF == stale).any()
            assert pixels[-1, -1] & 0xFFFFFF == packed([LIGHT.background])[0]

    in_dialog(user, "export_figure", FigureDialog, steps)
