"""Names and colours that the user gave to clusters, which follow their rows from fit to fit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.analysis.notices import Notice
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.analysis.prepare.measurements import measure, numbers_in
from gmmstudio.arrays import Floats
from gmmstudio.engine.agreement import contingency
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.options.parsing import MixtureValues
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
    mixture: MixtureValues
    tags: tuple[Tag | None, ...]  # one for each component

    def __post_init__(self) -> None:
        if np.shape(self.mixture.means) != (len(self.tags), len(self.columns)):
            raise ValueError("the tags do not match the mixture")


def find_tags(fits: Sequence[TaggedFit], dataset: Dataset, mixture: Mixture) -> list[Tag | None]:
    """The tag of each component of a mixture in the dataset's units. Earlier fits come first."""
    found: list[Tag | None] = [None] * mixture.k
    for fit in fits:
        for old, new in np.argwhere(_overlaps(fit, dataset, mixture) >= _SAME_CLUSTER):
            taken, tag = found[new], fit.tags[old]
            if taken is None or (tag and tag.name and not taken.name):
                found[new] = tag
    return found


def with_tags(
    fits: Sequence[TaggedFit],
    shown: Sequence[Tag],
    dataset: Dataset,
    mixture: Mixture,
    new: Sequence[Tag],
) -> tuple[TaggedFit, ...]:
    """The fits after the `shown` tags are replaced by `new`. Unmatched names are kept."""
    kept = (
        replace(fit, tags=tuple(None if tag in shown else tag for tag in fit.tags)) for fit in fits
    )
    values = dataset.transform.mixture_to_file(mixture).values
    latest = TaggedFit(dataset.columns, values, tuple(new))
    return latest, *(fit for fit in kept if any(tag and tag.name for tag in fit.tags))


def names_set_aside(fits: Sequence[TaggedFit], shown: Sequence[Tag]) -> list[Notice]:
    """A notice of the names that no cluster on show has the rows for, if there are any."""
    names = {tag.name: None for fit in fits for tag in fit.tags if tag and tag.name}
    unmatched = [name for name in names if name not in {tag.name for tag in shown}]
    text = f"No cluster has the rows of {named(unmatched)} now. Each name is kept until one does."
    return [Notice(text)] if unmatched else []


def _overlaps(fit: TaggedFit, dataset: Dataset, mixture: Mixture) -> Floats:
    """(old K, new K): the Jaccard index of each pair of clusters, on a sample of the rows."""
    same_columns = fit.columns == dataset.columns
    if same_columns and fit.mixture == dataset.transform.mixture_to_file(mixture).values:
        return np.eye(mixture.k)
    table, sample = dataset.table, dataset.rows.sample_indices
    old = Mixture.from_values(fit.mixture)
    numeric = {column.name for column in table.columns if column.numbers is not None}
    if not numeric >= set(fit.columns):
        return np.zeros((old.k, mixture.k))
    rows = dataset.usable.table_rows(sample)
    codes = {name: table.column(name).codes_under(dataset.settings) for name in fit.columns}
    columns = [measure(name, numbers_in(table, name)[rows], codes[name]) for name in fit.columns]
    before, after = np.column_stack([each.values for each in columns]), dataset.rows.values[sample]
    if same_columns:  # so that a cluster too small for the sample still has a row
        before = np.vstack([before, old.means])
        after = np.vstack([after, dataset.transform.to_fit(old.means)])
    labels = score_rows(old, Rows(before)).labels, score_rows(mixture, Rows(after)).labels + 1
    both = contingency(*labels, (old.k, mixture.k + 1))[:, 1:]  # less the noise
    return both / np.maximum(both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both, 1)
