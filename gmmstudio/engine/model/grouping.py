"""From components, which EM fits, to clusters, which the user sees."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

import numpy as np

from gmmstudio.arrays import Integers
from gmmstudio.engine.model.mixture import NOISE, Mixture, padded

NOISE_NAME = "Noise"


def default_name(number: int, known_class: str = "") -> str:
    """For a cluster that the user has not named."""
    return known_class or f"Cluster {number}"


@dataclass(frozen=True)
class Grouping:
    """The cluster that each component belongs to."""

    clusters: tuple[int, ...]  # (K,) counting from 0
    # (K,) the order in which to number the components, if not by size
    numbers: tuple[int, ...] | None = field(default=None, compare=False)

    @classmethod
    def of(cls, keys: Iterable[Hashable]) -> Grouping:
        """Components with equal keys (K,) share a cluster, numbered in order of appearance."""
        found: dict[Hashable, int] = {}
        return cls(tuple(found.setdefault(key, len(found)) for key in keys))

    @classmethod
    def separate(cls, k: int) -> Grouping:
        """Each of K components is a cluster."""
        return cls(tuple(range(k)))

    @property
    def n_clusters(self) -> int:
        """C, which is at most K."""
        return max(self.clusters) + 1

    @property
    def has_joins(self) -> bool:
        """Whether any cluster has several components."""
        return self.n_clusters < len(self.clusters)

    @property
    def members(self) -> tuple[tuple[int, ...], ...]:
        """The components of each cluster."""
        components = list(enumerate(self.clusters))
        return tuple(tuple(k for k, c in components if c == own) for own in range(self.n_clusters))

    def labels_of(self, components: Integers) -> Integers:
        """The cluster (N,) of each of these components (N,). NOISE stays as it is."""
        return np.append(self.clusters, NOISE)[components]

    def joined(self, clusters: Iterable[int]) -> Grouping:
        """With these clusters made one."""
        chosen = set(clusters)
        return Grouping.of(-1 if c in chosen else c for c in self.clusters)

    def pooled(self, mixture: Mixture) -> Mixture:
        """One component for each cluster, with the weight, mean and covariance of its own."""
        return mixture.pooled(padded(self.members)) if self.has_joins else mixture

    def known_classes(self, mixture: Mixture) -> list[list[int]]:
        """The known classes that each cluster's components have."""
        classes = mixture.classes or (-1,) * mixture.k
        return [sorted(classes[k] for k in own if classes[k] >= 0) for own in self.members]

    def by_number(self, mixture: Mixture) -> Integers:
        """(C,): the clusters as they are numbered: largest first, unless `numbers` are given."""
        if self.numbers:
            return np.argsort([min(self.numbers[k] for k in own) for own in self.members])
        weights = np.bincount(self.clusters, mixture.weights)
        return np.argsort(-weights.round(12), kind="stable")

    def largest_first(self, mixture: Mixture) -> tuple[Mixture, Grouping]:
        """The same clusters and components, each in order of size unless `numbers` are given."""
        order = np.argsort(self.numbers) if self.numbers else mixture.by_size
        ranks = np.argsort(self.by_number(mixture))[list(self.clusters)]
        return mixture.reordered(order), Grouping(tuple(ranks[order].tolist()))


@dataclass(frozen=True)
class Join:
    """One step up the tree: the clusters of two components become one."""

    first: int
    second: int
    valley: float  # the least density between them, over the lower of their peaks; 1 for no dip


@dataclass(frozen=True)
class Tree:
    """The K − 1 joins that take K components to one cluster, the most natural first."""

    joins: tuple[Join, ...]
    n_clusters: int  # how many are left once every join that the data supports is made

    def cut(self, n_clusters: int) -> Grouping:
        """The grouping at the level with this many clusters, or with all K if they are fewer."""
        grouping = Grouping.separate(len(self.joins) + 1)
        for join in self.joins[: max(len(self.joins) + 1 - n_clusters, 0)]:
            grouping = grouping.joined(grouping.clusters[k] for k in (join.first, join.second))
        return grouping

    def one_of_each_first(self, mixture: Mixture) -> list[int]:
        """The components, starting with one of each supported cluster, from the largest down."""
        supported = self.cut(self.n_clusters)
        firsts = [supported.members[c][0] for c in supported.by_number(mixture)]
        return list(dict.fromkeys([*firsts, *range(mixture.k)]))

    def split(self, grouping: Grouping, cluster: int) -> Grouping:
        """With a cluster cut in two where the tree first parts its components."""
        members = grouping.members[cluster]
        for n_clusters in range(2, len(self.joins) + 2):
            level = self.cut(n_clusters).clusters
            if len({level[k] for k in members}) > 1:
                pairs = zip(grouping.clusters, level, strict=True)
                return Grouping.of((own, side if own == cluster else 0) for own, side in pairs)
        return grouping
