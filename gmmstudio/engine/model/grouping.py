"""From components, which EM fits, to clusters, which the user sees."""

from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.model.mixture import Mixture

NOISE_NAME = "Noise"


def default_name(number: int) -> str:
    """For a cluster that the user has not named."""
    return f"Cluster {number}"


@dataclass(frozen=True)
class Grouping:
    """Each component belongs to one cluster. Clusters are numbered from 1, and noise is 0."""

    numbers: tuple[int, ...]  # (K,) the cluster of each component
    names: tuple[str, ...]  # of the clusters, in order of number

    @classmethod
    def by_size(cls, mixture: Mixture) -> Grouping:
        """A cluster for each component, numbered from the largest down."""
        numbers = np.argsort(mixture.by_size) + 1
        return cls(tuple(numbers.tolist()), tuple(map(default_name, range(1, mixture.k + 1))))

    def probabilities(self, responsibilities: Floats) -> Floats:
        """(N, clusters), from each row's probability of each component (N, K or more)."""
        if self.numbers == tuple(range(1, len(self.names) + 1)):  # spares a copy of a large array
            return responsibilities[:, : len(self.names)]
        members = np.equal.outer(self.numbers, np.arange(1, len(self.names) + 1))
        return np.asarray(responsibilities[:, : len(self.numbers)] @ members)

    def labels(self, components: Integers) -> Integers:
        """(N,): each row's cluster number, from its component or NOISE."""
        return np.array([*self.numbers, 0], np.int32)[components]
