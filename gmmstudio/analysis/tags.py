"""Names and colours that the user gave to clusters, and that follow them from fit to fit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.engine.matching import best_matching
from gmmstudio.engine.mixture import Mixture

_FARTHEST = 2.0  # standard deviations, as a root mean square over the columns


@dataclass(frozen=True)
class Tag:
    name: str  # empty for the default
    colour: str  # #rrggbb
    columns: tuple[str, ...]
    mean: tuple[float, ...]  # where the cluster was, in the file's units

    def __post_init__(self) -> None:
        if not re.fullmatch("#[0-9a-f]{6}", self.colour) or len(self.columns) != len(self.mean):
            raise ValueError("not a tag")


def find_tags(tags: Sequence[Tag], columns: Sequence[str], mixture: Mixture) -> list[Tag | None]:
    """Each component's tag. One whose cluster is gone goes to none, and waits for its return."""
    found: list[Tag | None] = [None] * mixture.k
    if not tags:
        return found
    variances = np.diagonal(mixture.covariances, axis1=1, axis2=2)
    closeness = np.zeros((len(tags), mixture.k))
    for i, tag in enumerate(tags):
        known = dict(zip(tag.columns, tag.mean, strict=True))
        if shared := [j for j, name in enumerate(columns) if name in known]:
            offsets = mixture.means[:, shared] - [known[columns[j]] for j in shared]
            distances = np.sqrt((offsets**2 / variances[:, shared]).mean(axis=1))
            closeness[i] = np.maximum(_FARTHEST - distances, 0)
    for i, k in zip(*best_matching(closeness), strict=True):
        if closeness[i, k] > 0:
            found[k] = tags[i]
    return found
