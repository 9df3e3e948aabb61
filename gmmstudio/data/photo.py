"""A picture in memory."""

from dataclasses import dataclass
from pathlib import Path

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

    def reduced(self, width: float, height: float) -> Photo:
        """Evenly spaced pixels, as many as fit in this size. Averaging would make new colours."""
        scale = min(height / self.shape[0], width / self.shape[1], 1)
        counts = [max(round(side * scale), 1) for side in self.shape]
        kept = np.ix_(
            *(
                (2 * np.arange(n) + 1) * side // (2 * n)
                for n, side in zip(counts, self.shape, strict=True)
            )
        )
        return Photo(self.colours[kept], None if self.alpha is None else self.alpha[kept])


@dataclass(frozen=True, eq=False)
class PhotoFile:
    """The picture that a table's rows were sampled from."""

    contents: bytes  # of the file, to be decoded again for an export at full size
    preview: Photo  # reduced for the screen
    path: Path | None = None  # None if it came from a workspace or a lesson
