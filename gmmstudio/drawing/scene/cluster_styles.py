"""Each cluster's number, name and colour: the same in every view and export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.document.tags import Tag, TaggedFit, find_tags, with_tags
from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.drawing.theme import palette
from gmmstudio.engine.model.grouping import Grouping, default_name
from gmmstudio.engine.model.mixture import Mixture


@dataclass(frozen=True)
class ClusterStyle:
    """How one cluster is labelled and coloured."""

    component: int  # its index in the run
    number: int  # from 1, largest first
    tag: Tag

    @property
    def name(self) -> str:
        """The name that the user gave, or else one such as "Cluster 2"."""
        return self.tag.name or default_name(self.number)

    @property
    def colour(self) -> str:
        """The colour as "#rrggbb"."""
        return self.tag.colour


def cluster_styles(
    dataset: Dataset, mixture: Mixture, tagged: Sequence[TaggedFit]
) -> tuple[ClusterStyle, ...]:
    """A style for each component of a final mixture, largest first, keeping the user's tags."""
    found = find_tags(tagged, dataset, mixture)
    spare = iter(palette(mixture.k, [tag.colour for tag in found if tag]))
    tags = [tag or Tag("", next(spare)) for tag in found]
    numbers = Grouping.by_size(mixture).numbers
    styles = map(ClusterStyle, range(mixture.k), numbers, tags, strict=True)
    return tuple(sorted(styles, key=lambda style: style.number))


def by_component(styles: Sequence[ClusterStyle]) -> list[ClusterStyle]:
    """The styles in the order of the mixture's components."""
    return sorted(styles, key=lambda style: style.component)


def retagged(document: Document, result: Result, number: int, **changes: str) -> Document:
    """The document after one cluster's name or colour is changed.

    The other clusters get tags too, so that their colours do not change.
    """
    dataset, mixture = result.dataset, result.end.em.mixture
    styles = by_component(cluster_styles(dataset, mixture, document.tagged))
    shown = [style.tag for style in styles]
    new = [replace(s.tag, **changes) if s.number == number else s.tag for s in styles]
    return replace(document, tagged=with_tags(document.tagged, shown, dataset, mixture, new))


def named_model(model: Model, styles: Sequence[ClusterStyle]) -> Model:
    """A copy of the model whose clusters have the styles' names."""
    names = tuple(style.name for style in styles)
    return replace(model, grouping=replace(model.grouping, names=names))
