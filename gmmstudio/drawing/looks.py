"""Each cluster's number, name and colour: the same in every view and export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gmmstudio.analysis.dataset import Dataset
from gmmstudio.analysis.model import Model, default_name
from gmmstudio.analysis.tags import Tag, find_tags
from gmmstudio.drawing.colours import palette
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


def looks_of(dataset: Dataset, mixture: Mixture, tags: Sequence[Tag]) -> tuple[Look, ...]:
    """For the mixture at the end of a run, in order of number."""
    in_file = mixture.rescaled(dataset.scaling.scales, dataset.scaling.shifts)
    found = find_tags(tags, dataset.columns, in_file)
    spare = iter(palette(mixture.k, [tag.colour for tag in found if tag]))
    placed = [
        Tag(tag.name if tag else "", tag.colour if tag else next(spare), dataset.columns, (*mean,))
        for tag, mean in zip(found, in_file.means.tolist(), strict=True)
    ]
    return tuple(Look(int(k), number, placed[k]) for number, k in enumerate(mixture.by_size, 1))


def by_component(looks: Sequence[Look]) -> list[Look]:
    return sorted(looks, key=lambda look: look.component)


def retagged(
    tags: Sequence[Tag], looks: Sequence[Look], number: int, **changes: str
) -> tuple[Tag, ...]:
    """The tags after one cluster's name or colour is changed.

    The other clusters get tags too, so that their colours stay put. Named tags that are waiting
    for a cluster of another fit are kept.
    """
    shown = {(look.tag.name, look.colour) for look in looks}
    waiting = [tag for tag in tags if tag.name and (tag.name, tag.colour) not in shown]
    now = [replace(look.tag, **changes) if look.number == number else look.tag for look in looks]  # type: ignore[arg-type]
    return (*now, *waiting)


def named_model(model: Model, looks: Sequence[Look]) -> Model:
    return replace(model, names=tuple(look.name for look in looks))
