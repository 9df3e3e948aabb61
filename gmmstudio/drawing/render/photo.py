"""Paints a scene's photo at the size of the screen, under the mixture and under K-means."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from gmmstudio.analysis.pixel_fit import PixelFit, is_of_pixels, packed_colours, rows_like
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Integers
from gmmstudio.data.photo import Photo
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.engine.data.rows import Rows

_MOST_PAINTED = 400_000  # pixels; a larger card enlarges them, so that playback stays smooth


def pixel_fits(scene: Scene) -> tuple[PixelFit | None, PixelFit | None]:
    """The mixture and K-means at the scene's position. None for one that has no colours yet."""
    dataset, at = scene.cloud.dataset, scene.colours_at
    if not (scene.styles and is_of_pixels(dataset)) or scene.before_first_e_step:
        return None, None
    return (
        PixelFit(dataset, scene.mixture_at(at), scene.shown_grouping, scene.view.soft),
        PixelFit(dataset, scene.centres_at(at)) if scene.timeline else None,
    )


@dataclass(frozen=True)
class PhotoPainter:
    """Keeps what all the frames of one dataset at one size have in common."""

    dataset: Dataset
    preview: Photo
    size: tuple[int, int]  # the width and the height to fit, in device pixels

    def paint(self, fit: PixelFit | None) -> QImage:
        """The photo in the colours of a fit or, with None, in its own."""
        return _image(self._reduced, fit.colours(self._rows)) if fit else self._original

    @cached_property
    def _reduced(self) -> Photo:
        height, width = self.preview.shape
        scale = (_MOST_PAINTED / (width * height)) ** 0.5
        return self.preview.reduced(*np.minimum(self.size, (width * scale, height * scale)))

    @cached_property
    def _rows(self) -> Rows:
        return rows_like(self.dataset, self._reduced, np.arange(len(self._reduced.pixels)))

    @cached_property
    def _original(self) -> QImage:
        image = _image(self.preview, packed_colours(self.preview.pixels.astype(float)))
        smooth = Qt.TransformationMode.SmoothTransformation
        return image.scaled(*self.size, Qt.AspectRatioMode.KeepAspectRatio, smooth)


def _image(photo: Photo, colours: Integers) -> QImage:
    """With the photo's shape and transparency, and these colours (n,) as 0xRRGGBB."""
    alpha = np.uint32(255) if photo.alpha is None else photo.alpha.ravel().astype(np.uint32)
    words = colours.astype(np.uint32) | alpha << 24
    height, width = photo.shape
    return QImage(words.data, width, height, QImage.Format.Format_ARGB32).copy()
