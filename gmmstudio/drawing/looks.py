"""Each cluster's number, name and colour: the same in every view and export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gmmstudio.analysis.dataset import Dataset
from gmmstudio.analysis.document import Document
from gmmstudio.analysis.model import Model
from gmmstudio.analysis.result import Result
from gmmstudio.analysis.tags import Tag, TaggedFit, find_tags, with_tags
from gmmstudio.drawing.colours import palette
from gmmstudio.engine.grouping import Grouping, default_name
from gmmstudio.engine.mixture import Mixture


@dataclass(frozen=True)
class Look:
    component: int  # its index in the run
    number: int  # from 1, largest first
    tag: Tag

    @property
    def name(self) -> str:
        return self.tag.name or default_name(self.number)

    @property
    def colour(self) -> str:
        return self.tag.colour


def looks_of(dataset: Dataset, mixture: Mixture, tagged: Sequence[TaggedFit]) -> tuple[Look, ...]:
    """For the mixture at the end of a run, in order of number."""
    found = find_tags(tagged, dataset, mixture)
    spare = iter(palette(mixture.k, [tag.colour for tag in found if tag]))
    tags = [tag or Tag("", next(spare)) for tag in found]
    looks = map(Look, range(mixture.k), Grouping.by_size(mixture).numbers, tags, strict=True)
    return tuple(sorted(looks, key=lambda look: look.number))


def by_component(looks: Sequence[Look]) -> list[Look]:
    return sorted(looks, key=lambda look: look.component)


def retagged(document: Document, result: Result, number: int, **changes: str) -> Document:
    """The document after one cluster's name or colour is changed.

    The other clusters get tags too, so that their colours stay put.
    """
    dataset, mixture = result.dataset, result.end.em.mixture
    looks = by_component(looks_of(dataset, mixture, document.tagged))
    shown = [look.tag for look in looks]
    new = [replace(look.tag, **changes) if look.number == number else look.tag for look in looks]
    return replace(document, tagged=with_tags(document.tagged, shown, dataset, mixture, new))


def named_model(model: Model, looks: Sequence[Look]) -> Model:
    return replace(
        model, grouping=replace(model.grouping, names=tuple(each.name for each in looks))
    )
