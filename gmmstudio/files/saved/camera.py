"""Which iteration and which part of the plot a saved workspace or lesson shows."""

from dataclasses import dataclass

_LEAST_SPAN, _MOST_SPAN = 1e-100, 1e100  # of a view; squares stay within the range of a float


@dataclass(frozen=True)
class Camera:
    """The iteration on show, and the plot's limits: left, right, bottom and top."""

    iteration: int | None = 0  # None to play the run from its start
    bounds: tuple[float, float, float, float] | None = None  # None for all the data

    def __post_init__(self) -> None:
        # Zooming too far must not keep work from being saved or opened.
        left, right, bottom, top = self.bounds or (0, 0, 0, 0)
        if not all(_LEAST_SPAN < span < _MOST_SPAN for span in (right - left, top - bottom)):
            object.__setattr__(self, "bounds", None)
        if self.iteration and self.iteration < 0:
            raise ValueError("no iteration is negative")
