"""A run as an animated GIF."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtGui import QImage
lazy from PIL import Image

from gmmstudio.arrays import Floats
from gmmstudio.drawing.export.figure import figure_of
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.scene.pictures import pictures_for
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.engine.monitor import SILENT, Monitor

_MOST_FRAMES = 60  # bounds the file's size and the time to draw it
_FRAME_MS, _FIRST_MS, _LAST_MS = 110, 900, 2500  # the ends are held, so that they can be read
_SCALE = 0.8  # of the figure's size, for a smaller file
_COLOURS, _EXACT_COLOURS = 256, 8  # GIF's limit, and how many of those are kept exact


def animate(scene: Scene, bounds: Bounds | None = None, monitor: Monitor = SILENT) -> bytes:
    """The scene's timeline as the bytes of a GIF, with the mixture beside K-means."""
    shown, images = positions(len(scene.timeline) - 1), []
    for done, position in enumerate(shown):
        monitor.advance(done / len(shown))
        still = replace(scene, position=float(position))
        images.append(
            figure_of([picture(still) for picture in pictures_for(still)], bounds).image(_SCALE)
        )
    return encode_gif(images)


def positions(last: int, most: int = _MOST_FRAMES) -> Floats:
    """Up to three frames an iteration, and denser at the start, where the parameters move most."""
    return last * np.linspace(0, 1, min(3 * last + 1, most)) ** 1.5


def encode_gif(images: Sequence[QImage]) -> bytes:
    """A looping GIF of RGB32 images. They share a palette, so unchanged pixels are stored once."""
    size = images[0].width(), images[0].height()
    frames = [
        Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX") for image in images
    ]
    samples = Image.fromarray(np.vstack([np.asarray(frames[i]) for i in (0, len(frames) // 3, -1)]))
    # The commonest colours are backgrounds, in which the quantiser's slightest error would show.
    counts: list[Any] = sorted(samples.getcolors(1 << 24) or [])
    exact = [rgb for _, rgb in counts[-_EXACT_COLOURS:]]
    blended = samples.quantize(_COLOURS - _EXACT_COLOURS, Image.Quantize.FASTOCTREE).getpalette()
    palette = Image.new("P", (1, 1))
    palette.putpalette([*np.ravel(exact).tolist(), *(blended or ())][: 3 * _COLOURS])
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [_FIRST_MS, *[_FRAME_MS] * len(rest)]
    durations[-1] = _LAST_MS
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()
