"""Builds the tree of joins.

A criterion spends components on skew, tails and flat tops as well as on groups. Components are
one cluster if no valley lies between them (Hennig, 2010), if they follow one band, or if only a
pile of one value parts them.
"""

from functools import cache

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.clusters.bands import Links, count_links
from gmmstudio.engine.clusters.overlapping import are_two_groups
from gmmstudio.engine.clusters.piles import pile_to_join
from gmmstudio.engine.clusters.sample import Sample
from gmmstudio.engine.clusters.valley import Valley, valley_between
from gmmstudio.engine.data.neighbours import has_shapes
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.grouping import Grouping, Join, Tree
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.split_merge import separations
from gmmstudio.engine.monitor import SILENT, Monitor

_LEAST_OVERLAP = 0.003  # of the smaller cluster's rows; with less, a gap lies between the two
# A neck is the links between two clusters, over those across the thinner. It is 1 along an even
# band, and 0.4 between two Gaussians 4.5 standard deviations apart.
_OPEN_NECK, _CLOSED_NECK = 0.35, 0.25


def join_components(
    mixture: Mixture, rows: Rows, monitor: Monitor = SILENT, bands: bool = True
) -> Tree:
    """The tree of a mixture's components, judged on the `sample` of its problem.

    Without `bands`, no ring or band is looked for.
    """
    if mixture.k == 1:
        return Tree((), 1)
    sample = Sample.of(mixture, rows)
    links = count_links(sample, rows.scales) if bands and has_shapes(rows) else None
    builder = _Builder(sample, links, monitor)
    if rows.n_measured:  # latent classes have no shape for several components to share
        builder.join_supported()
    supported = builder.grouping.n_clusters
    # Clusters that share no rows are joined last, the nearest first.
    distances = separations(mixture)
    closeness = builder.shared + 1e-9 / (1 + distances + distances.T)
    while pairs := builder.closest_pairs(closeness, 0):
        builder.join(*pairs[0])
    return Tree(tuple(builder.joins), supported)


class _Builder:
    """Holds the joins made so far. A pair is two components, and stands for their clusters."""

    def __init__(self, sample: Sample, links: Links | None, monitor: Monitor) -> None:
        self._sample, self._links, self._monitor = sample, links, monitor
        self._valley = cache(lambda first, second: valley_between(sample, first, second))
        weighted = sample.shares * sample.counts[:, None]
        self._sizes = weighted.sum(axis=0) + 1e-9
        self.shared: Floats = np.einsum("ni,nj->ij", weighted, sample.shares)  # rows, (K, K)
        self.grouping = Grouping.separate(sample.mixture.k)
        self._seams = np.zeros(sample.mixture.k)  # the most links that a join of each has had
        self.joins: list[Join] = []

    def join_supported(self) -> None:
        """Make every join that the data supports."""
        while pair := self._along_band():
            self.join(*pair, valley=1.0)
        while pair := next(filter(self._belong_together, self.closest_pairs(self.shared)), None):
            self.join(*pair)
        while (pair := pile_to_join(self._sample, self.grouping)) and not self._both_known(*pair):
            self.join(*pair, valley=1.0)

    def _both_known(self, *pair: int) -> bool:
        classes = self.grouping.known_classes(self._sample.mixture)
        return all(classes[self.grouping.clusters[k]] for k in pair)

    def closest_pairs(self, shared: Floats, least: float = _LEAST_OVERLAP) -> list[tuple[int, int]]:
        """The pairs of clusters that share over `least` of the smaller's rows, most first."""
        self._monitor.check()
        members = self._members()
        sizes = members @ self._sizes
        overlaps = np.triu(members @ shared @ members.T / np.minimum.outer(sizes, sizes), 1)
        return self._ranked(overlaps, least)

    def _along_band(self) -> tuple[int, int] | None:
        """The pair with the widest neck, if it is wide enough and a band leads into it."""
        if not (links := self._links):
            return None
        members = self._members()
        necks = self._necks(links) * (members @ links.from_ends @ members.T > 0)
        # By the count of links, so that a thin neck is judged against the whole of each side.
        counts = np.triu(members @ links.across @ members.T, 1)
        return next(iter(self._ranked(counts * (necks > _OPEN_NECK), 0)), None)

    def _necks(self, links: Links) -> Floats:
        """(C, C): the links between two clusters, over those across the thinner of them."""
        members = self._members()
        girths = members @ (links.within * self._sizes) / (members @ self._sizes)
        # Components that lie side by side make a cluster thicker than any one of them.
        girths = np.maximum(girths, (members * self._seams).max(axis=1) - girths)
        across = members @ links.across @ members.T
        return np.asarray(across / np.maximum(np.minimum.outer(girths, girths), 1))

    def _members(self) -> Floats:
        """(C, K): 1 where a component is in a cluster."""
        return np.equal.outer(range(self.grouping.n_clusters), self.grouping.clusters).astype(float)

    def _ranked(self, scores: Floats, least: float) -> list[tuple[int, int]]:
        """The pairs of clusters whose scores (C, C) are over `least`, highest first."""
        order = np.argsort(-scores, axis=None, kind="stable")[: np.sum(scores > least)]
        firsts = self._members().argmax(axis=1)[list(np.divmod(order, len(scores)))]
        return list(zip(*firsts.tolist(), strict=True))

    def _belong_together(self, pair: tuple[int, int]) -> bool:
        """Whether no valley divides two clusters, and nothing else shows them to be two."""
        if self._both_known(*pair) or (self._links and not self._touch(self._links, *pair)):
            return False
        valley, (first, second) = self._between(*pair), self._sides(*pair)
        return not (valley.divides or are_two_groups(self._sample, first, second, valley))

    def join(self, first: int, second: int, valley: float | None = None) -> None:
        """Record a join, with the height of its valley unless that is given."""
        self.joins.append(Join(first, second, valley or self._between(first, second).height))
        if self._links:
            links = self._links.across[np.ix_(*self._sides(first, second))].sum()
            self._seams[first] = max(self._seams[first], links)
        self.grouping = self.grouping.joined(self.grouping.clusters[k] for k in (first, second))

    def _sides(self, *pair: int) -> list[tuple[int, ...]]:
        members = self.grouping.members
        return [members[self.grouping.clusters[k]] for k in pair]

    def _between(self, *pair: int) -> Valley:
        return self._valley(*self._sides(*pair))

    def _touch(self, links: Links, *pair: int) -> bool:
        """Whether the neck is open, with no valley between the two components that make it."""
        first, second = self._sides(*pair)
        across = links.across[np.ix_(first, second)]
        i, j = np.unravel_index(across.argmax(), across.shape)
        neck = self._necks(links)[*(self.grouping.clusters[k] for k in pair)]
        return bool(neck > _CLOSED_NECK) and not self._valley((first[i],), (second[j],)).divides
