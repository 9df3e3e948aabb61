"""Draws millions of points straight into an image."""

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.jit import kernel
from gmmstudio.engine.kernels.layout import PHASES

# A pixel's channels, spaced 16 bits apart so that one multiplication scales all three.
_SPACED = np.uint64(0x0000_00FF_00FF_00FF)
_HALVES = np.uint64(0x0000_0080_0080_0080)  # a half in each channel, for rounding
_PHASES = np.uint64(PHASES)
_OPAQUE = np.uint64(0xFF00_0000)  # the alpha channel
_BYTE, _THREE_BYTES, _FULL = np.uint64(8), np.uint64(24), np.uint64(256)  # shifts; full opacity


@kernel
def draw_points(
    image: Integers,
    xs: Floats,
    ys: Floats,
    colours: Integers,
    to_pixels: tuple[float, float, float, float],
    size: int,
    taps: Integers,
) -> None:
    """Lay a sprite of size × size pixels over the image (0xFFRRGGBB) at each point.

    `to_pixels` is the scale and shift of x, then of y, that give the sprite's corner. `taps` is
    (PHASES², T, 2): for each position within a pixel, offsets from the corner and opacities of 256.
    """
    height, width = image.shape
    pixels, stride = image.reshape(height * width), np.uint64(width)
    x_scale, x_shift, y_scale, y_shift = to_pixels
    # Every index is unsigned, which spares it Numba's test for a negative one.
    for i in range(np.uint64(len(xs))):
        x, y = xs[i] * x_scale + x_shift, ys[i] * y_scale + y_shift
        if not ((x >= 0) & (x < width - size) & (y >= 0) & (y < height - size)):
            continue
        column, row = np.uint64(np.int32(x * PHASES)), np.uint64(np.int32(y * PHASES))
        corner = row // _PHASES * stride + column // _PHASES
        phase = row % _PHASES * _PHASES + column % _PHASES
        colour = np.uint64(colours[i])
        colour = (colour | colour << _THREE_BYTES) & _SPACED
        for tap in range(taps.shape[1]):
            at, opacity = corner + taps[phase, tap, 0], np.uint64(taps[phase, tap, 1])
            under = np.uint64(pixels[at])
            under = (under | under << _THREE_BYTES) & _SPACED
            mixed = (colour * opacity + under * (_FULL - opacity) + _HALVES) >> _BYTE & _SPACED
            pixels[at] = mixed | mixed >> _THREE_BYTES | _OPAQUE


@kernel
def topmost_points(
    capacity: Integers,
    xs: Floats,
    ys: Floats,
    to_pixels: tuple[float, float, float, float],
    chosen: Integers,
) -> int:
    """Fill the end of `chosen` with as many of each pixel's last points as `capacity` allows.

    Gives where in `chosen` they begin.
    """
    height, width = capacity.shape
    x_scale, x_shift, y_scale, y_shift = to_pixels
    first = len(chosen)
    for i in range(len(xs) - 1, -1, -1):
        x, y = xs[i] * x_scale + x_shift, ys[i] * y_scale + y_shift
        if (x >= 0) & (x < width) & (y >= 0) & (y < height):
            # With no branch, since one here could not be predicted.
            pixel = np.uint32(y), np.uint32(x)
            fits = capacity[pixel] > 0
            chosen[first - 1] = i
            capacity[pixel] -= fits
            first -= fits
    return first
