"""Names and colours that the user gave to clusters, which follow their rows from fit to fit."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gmmstudio.analysis.notices import Notice
from gmmstudio.analysis.prepare.categories import (
    Categorical,
    indicator_names,
    sizes_of,
    with_indicators,
)
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Floats
from gmmstudio.engine.agreement import contingency
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.functions import Function
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.model.transform import Transform
from gmmstudio.options.parsing import MixtureValues, Transforms
from gmmstudio.words import named

# Of the rows in either of two clusters, the share in both from which Hennig (2007) counts them as
# the same cluster found again.
_SAME_CLUSTER = 0.75


@dataclass(frozen=True)
class Tag:
    """A cluster's name and colour."""

    name: str  # empty for the default
    colour: str  # #rrggbb

    def __post_init__(self) -> None:
        if not re.fullmatch("#[0-9a-f]{6}", self.colour):
            raise ValueError("not a colour")


@dataclass(frozen=True)
class TaggedFit:
    """The mixture that was on show when a tag was given, which says what rows each tag is for."""

    columns: tuple[str, ...]
    mixture: MixtureValues  # in transformed units
    tags: tuple[Tag | None, ...]  # one for each cluster
    grouping: Grouping
    transforms: Transforms = ()
    dof: float = 0.0  # of t components
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of categorical columns

    def __post_init__(self) -> None:
        clusters = self.grouping.clusters
        if np.shape(self.mixture.means) != (len(clusters), len(self.features)):
            raise ValueError("the clusters do not match the mixture")
        if set(clusters) != set(range(len(self.tags))):
            raise ValueError("the tags do not match the clusters")

    @property
    def features(self) -> tuple[str, ...]:
        """A name for each of the mixture's columns."""
        return *self.columns, *indicator_names(self.levels)

    @property
    def transform(self) -> Transform:
        """From the file's units to the mixture's."""
        functions = {self.columns.index(name): Function.named(f) for name, f in self.transforms}
        return replace(Transform.identity(len(self.features)), functions=frozendict(functions))

    @property
    def components(self) -> Mixture:
        """The mixture, ready to score rows."""
        mixture = Mixture.from_values(self.mixture)
        return replace(mixture, dof=self.dof or math.inf, categories=sizes_of(self.levels))


def find_tags(
    fits: Sequence[TaggedFit], dataset: Dataset, mixture: Mixture, grouping: Grouping
) -> list[Tag | None]:
    """The tag of each cluster of a mixture in the dataset's units. Earlier fits come first."""
    found: list[Tag | None] = [None] * grouping.n_clusters
    for fit in fits:
        for old, new in _matches(fit, dataset, mixture, grouping):
            if fit.tags[old] in found:  # a later fit has given it to a part of that cluster
                continue
            taken, tag = found[new], fit.tags[old]
            if taken is None or (tag and tag.name and not taken.name):
                found[new] = tag
    return found


def with_tags(
    fits: Sequence[TaggedFit],
    shown: Sequence[Tag],
    dataset: Dataset,
    mixture: Mixture,
    grouping: Grouping,
    new: Sequence[Tag],
) -> tuple[TaggedFit, ...]:
    """The fits after the `shown` tags are replaced by `new`. Unmatched names are kept."""
    kept = (
        replace(fit, tags=tuple(None if tag in shown else tag for tag in fit.tags)) for fit in fits
    )
    values, transforms = dataset.transform.unscaled(mixture).values, dataset.transforms.items()
    dof = mixture.dof if math.isfinite(mixture.dof) else 0.0
    latest = TaggedFit(
        dataset.columns, values, tuple(new), grouping, tuple(transforms), dof, dict(dataset.levels)
    )
    return latest, *(fit for fit in kept if any(tag and tag.name for tag in fit.tags))


def names_set_aside(fits: Sequence[TaggedFit], shown: Sequence[Tag]) -> list[Notice]:
    """A notice of the names that no cluster on show has the rows for, if there are any."""
    names = {tag.name: None for fit in fits for tag in fit.tags if tag and tag.name}
    unmatched = [name for name in names if name not in {tag.name for tag in shown}]
    text = f"No cluster has the rows of {named(unmatched)} now. Each name is kept until one does."
    return [Notice(text)] if unmatched else []


def _matches(
    fit: TaggedFit, dataset: Dataset, mixture: Mixture, grouping: Grouping
) -> list[tuple[int, int]]:
    """The pairs of an old cluster and a new one that count as the same, the closest first."""
    if (fit.features, fit.mixture) != (
        dataset.features,
        dataset.transform.unscaled(mixture).values,
    ):
        same = _overlaps(fit, dataset, mixture, grouping) >= _SAME_CLUSTER
        return [(old, new) for old, new in np.argwhere(same).tolist()]
    # Through joins and splits of the same components, a tag stays with its largest component.
    members = fit.grouping.members
    return [
        (old, grouping.clusters[max(members[old], key=mixture.weights.__getitem__)])
        for old in fit.grouping.by_number(mixture).tolist()
    ]


def _overlaps(fit: TaggedFit, dataset: Dataset, mixture: Mixture, grouping: Grouping) -> Floats:
    """(old C, new C): the Jaccard index of each pair of clusters, on a sample of the rows."""
    old, transform, sample = fit.components, fit.transform, dataset.rows.sample_indices
    shape = len(fit.tags), grouping.n_clusters
    numeric = {column.name for column in dataset.table.columns if column.numbers is not None}
    if not (numeric >= set(fit.columns) and set(dataset.table.cells.columns) >= set(fit.levels)):
        return np.zeros(shape)
    part = dataset.table.take(dataset.usable.table_rows(sample)) if fit.levels else dataset.table
    indices = (Categorical.like(part, c, (), own).column.values for c, own in fit.levels.items())
    values = np.column_stack([dataset.measured(fit.columns, sample), *indices])
    with np.errstate(all="ignore"):  # a value that a function cannot take counts as missing
        before = transform.applied(with_indicators(values, fit.levels))
        after = dataset.rows.values[sample]
        if fit.features == dataset.features:  # so that a cluster missing from the sample has a row
            before = np.vstack([before, old.means])
            after = np.vstack([after, dataset.transform.to_fit(transform.undone(old.means))])
    rows = [Rows(np.where(np.isfinite(x), x, np.nan)) for x in (before, after)]
    first = score_rows(old, rows[0], grouping=fit.grouping).labels
    second = score_rows(mixture, rows[1], grouping=grouping).labels + 1
    both = contingency(first, second, (shape[0], shape[1] + 1))[:, 1:]  # less the noise
    return both / np.maximum(both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both, 1)
