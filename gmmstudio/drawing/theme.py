"""The colours of the data, and the light and dark themes around it."""

import colorsys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from gmmstudio.arrays import Floats, Integers


@dataclass(frozen=True)
class Theme:
    """The interface's colours, each as "#rrggbb"."""

    name: str
    window: str
    background: str  # behind plots and fields
    foreground: str  # text and lines
    muted: str  # secondary text
    line: str  # borders and axes
    hover: str
    accent: str
    on_accent: str
    danger: str
    bound: str  # the curve of EM's lower bound; the likelihood's has the accent colour
    unfitted: str  # points without a cluster


LIGHT = Theme(
    name="light",
    window="#f3f4f7",
    background="#ffffff",
    foreground="#1c2230",
    muted="#636c7e",
    line="#d9dde5",
    hover="#e6e9f0",
    accent="#2563d9",
    on_accent="#ffffff",
    danger="#c22f3a",
    bound="#d9730d",
    unfitted="#9aa2b1",
)
DARK = Theme(
    name="dark",
    window="#14171e",
    background="#1d212b",
    foreground="#e6e9f0",
    muted="#969fb2",
    line="#333947",
    hover="#2a303d",
    accent="#6aa2ff",
    on_accent="#0e1420",
    danger="#ff8088",
    bound="#ffb057",
    unfitted="#7b8496",
)


# Any two of these stay apart under each kind of colour blindness, and show on both themes.
_FIRST_COLOURS = (
    *("#2e7acf", "#f09a20", "#14bd84", "#c93d62", "#7bd0f5", "#7041cd"),
    *("#fca6c1", "#7a6a19", "#cfd060", "#496d8e"),
)
# From low to high, dull to vivid, so that high values stand out on either background.
RAMP = ("#7f9cc9", "#8a6fd1", "#cc4b9a", "#f0653c", "#fbb917")


def _cluster_colours() -> Iterator[str]:
    yield from _FIRST_COLOURS
    # Hues step by the golden angle. Lightness varies too, for those who cannot tell hues apart.
    for i in count():
        rgb = colorsys.hls_to_rgb((0.53 + 0.381966 * i) % 1, (0.38, 0.68, 0.52)[i % 3], 0.6)
        yield "#" + "".join(f"{round(255 * channel):02x}" for channel in rgb)


def palette(k: int, taken: Sequence[str] = ()) -> list[str]:
    """The first `k` cluster colours that are not in `taken`, as "#rrggbb"."""
    return list(islice((colour for colour in _cluster_colours() if colour not in taken), k))


def packed(colours: Sequence[str]) -> Integers:
    """(K,): colours given as "#rrggbb", as integers 0xRRGGBB."""
    return np.array([int(colour[1:], 16) for colour in colours], np.int32)


def channels(colours: Sequence[str]) -> Floats:
    """(K, 3): the red, green and blue, from 0 to 255, of colours given as "#rrggbb"."""
    return np.asarray(packed(colours)[:, None] >> np.array([16, 8, 0]) & 255, float)


def ramp(shares: Floats, missing: str) -> Integers:
    """(N,): 0xRRGGBB along RAMP for values (N,) from 0 to 1. NaN takes the colour `missing`."""
    stops, levels = np.linspace(0, 255, len(RAMP)), np.arange(256)
    red, green, blue = (
        np.interp(levels, stops, each).astype(np.int32) for each in channels(RAMP).T
    )
    table = np.append(red << 16 | green << 8 | blue, packed([missing]))
    return np.asarray(table[np.nan_to_num(np.clip(shares * 255, 0, 255), nan=256).astype(np.intp)])
