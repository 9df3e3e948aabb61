"""A run as an animated GIF."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtGui import QImage
lazy from PIL import Image

from gmmstudio.arrays import Floats
from gmmstudio.drawing.export.frame import frame_of
from gmmstudio.drawing.export.slide_options import AnimationOptions
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.engine.monitor import SILENT, Monitor

_MOST_FRAMES = 60  # bounds the file's size and the time to draw it
_FRAME_MS, _FIRST_MS, _LAST_MS = 110, 900, 2500  # the ends are held, so that they can be read
_COLOURS, _EXACT_COLOURS = 256, 8  # GIF's limit, and how many of those are kept exact
_NEAR = 6  # levels of 255 in each channel


def animate(
    scene: Scene, options: AnimationOptions, bounds: Bounds | None = None, monitor: Monitor = SILENT
) -> bytes:
    """The scene's timeline as the bytes of a GIF."""
    shown = positions(len(scene.timeline) - 1).tolist()

    def draw(i: int) -> QImage:
        still = replace(scene, position=shown[i], before_first_e_step=False)
        return frame_of(still, options, bounds).image(1)

    return _encode(draw, len(shown), monitor)


def positions(last: int, most: int = _MOST_FRAMES) -> Floats:
    """Up to three frames an iteration, and denser at the start, where the parameters move most."""
    return last * np.linspace(0, 1, min(3 * last + 1, most)) ** 1.5


def encode_gif(images: Sequence[QImage]) -> bytes:
    """A looping GIF of RGB32 images."""
    return _encode(images.__getitem__, len(images), SILENT)


def _encode(draw: Callable[[int], QImage], count: int, monitor: Monitor) -> bytes:
    """The frames share a palette, so unchanged pixels are stored once."""
    samples = {i: _as_rgb(draw(i)) for i in (0, count // 3, count - 1)}
    palette, frames = _palette(list(samples.values())), []
    for i in range(count):  # each is reduced to the palette at once, to a quarter of the memory
        monitor.advance(i / count)
        frame = samples[i] if i in samples else _as_rgb(draw(i))
        frames.append(frame.quantize(palette=palette, dither=Image.Dither.NONE))
    first, *rest = frames
    durations = [_FIRST_MS, *[_FRAME_MS] * len(rest)]
    durations[-1] = _LAST_MS
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _as_rgb(image: QImage) -> Image.Image:
    size = image.width(), image.height()
    return Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX")


def _palette(frames: Sequence[Image.Image]) -> Image.Image:
    samples = Image.fromarray(np.vstack([np.asarray(frame) for frame in frames]))
    # The commonest colours are backgrounds, in which the quantiser's slightest error would show.
    counts: list[Any] = sorted(samples.getcolors(1 << 24) or [])
    exact = np.array([rgb for _, rgb in reversed(counts[-_EXACT_COLOURS:])])
    found = samples.quantize(_COLOURS - _EXACT_COLOURS, Image.Quantize.FASTOCTREE).getpalette()
    colours = np.vstack([exact, np.reshape(found or [], (-1, 3))])[:_COLOURS]
    # Pillow matches colours only roughly, so one that is near a commoner one would replace it.
    near = np.abs(colours[:, None] - exact).max(axis=2) <= _NEAR
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours[~np.tril(near, -1).any(axis=1)].ravel().tolist())
    return palette
