"""What a user can ask of a strip of iterations and of an animation. Nothing here needs Qt."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gmmstudio.analysis.fit.run import IterationState
from gmmstudio.errors import InputError
from gmmstudio.words import quoted

LAST = -1  # stands for the last iteration, which is not known before the fit
MOST_PANELS = 25  # more could not be read on one page
LEAST_SIZE, MOST_SIZE = (320, 240), (3840, 2160)  # of an animation, in pixels


@dataclass(frozen=True)
class AnimationOptions:
    """The size of an animation's frames, and what they hold beside the panes."""

    size: tuple[int, int] | None = None  # in pixels; None leaves it to the panes
    curve: bool = False  # whether to draw the log-likelihood


def parse_size(text: str) -> tuple[int, int]:
    """The width and height in a text such as "1280x720"."""
    if match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text):
        width, height = int(match[1]), int(match[2])
        if LEAST_SIZE[0] <= width <= MOST_SIZE[0] and LEAST_SIZE[1] <= height <= MOST_SIZE[1]:
            return width, height
    least, most = (f"{across}x{down}" for across, down in (LEAST_SIZE, MOST_SIZE))
    raise InputError(
        f"An animation's size cannot be {quoted(text)}; give its width and height in pixels, "
        f"from {least} to {most}."
    )


def parse_iterations(text: str) -> tuple[int, ...]:
    """The iterations in a text such as "0-2, 5, last". Empty for a blank text."""
    found: list[int] = []
    for word in re.sub(r"\s*[-–]\s*", "-", text.lower()).replace(",", " ").split():
        match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
        if word == "last":
            found.append(LAST)
        elif match and (span := range(int(match[1]), int(match[2] or match[1]) + 1)):
            found += span[: MOST_PANELS + 1]
        else:
            raise InputError(
                f"{quoted(text)} is not a list of iterations; give whole numbers, ranges or "
                "“last”, as in 0-2,5,last."
            )
    if len(set(found)) > MOST_PANELS:
        raise InputError(f"That is too many iterations for one figure; give up to {MOST_PANELS}.")
    return tuple(found)


def chosen_iterations(wanted: Sequence[int], end: IterationState) -> list[int]:
    """Those wanted of a run that has this end, in order. With none wanted, up to six."""
    if beyond := [each for each in wanted if each > end.iteration]:
        raise InputError(
            f"There is no iteration {beyond[0]}; give numbers from 0 to {end.iteration}, where "
            "this run ends."
        )
    # K-means may go on after EM has ended, but the mixture changes again only if it is joined.
    last = end.iteration if end.joined else end.em.iteration
    return sorted({last if each == LAST else each for each in wanted or _spread(last)})


def _spread(last: int) -> list[int]:
    """Mostly early iterations, where the parameters move most."""
    if last <= 10:
        return [*(each for each in (0, 1, 2, 3, 5 if last > 5 else 4) if each < last), last]
    rounded = (digit * 10**power for power in range(1, 9) for digit in (1, 2, 5))
    between = min(rounded, key=lambda each: abs(math.log(each**2 / (5 * last))))
    return [0, 1, 2, 5, between, last]
