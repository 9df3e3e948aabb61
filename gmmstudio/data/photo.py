"""A picture in memory."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Bytes = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Photo:
    """An upright picture in 8-bit sRGB, with no metadata."""

    colours: Bytes  # (height, width, 3)
    alpha: Bytes | None = None  # (height, width), from 0 for wholly transparent to 255

    @property
    def shape(self) -> tuple[int, int]:
        """The height and the width."""
        return self.colours.shape[0], self.colours.shape[1]

    @property
    def pixels(self) -> Bytes:
        """(height × width, 3): the colours in reading order, by which pixels are indexed."""
        return self.colours.reshape(-1, 3)
