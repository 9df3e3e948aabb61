"""Each cluster's number, name and colour: the same in every view and export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.document.tags import Tag, TaggedFit, find_tags, with_tags
from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.run import Run
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.drawing.theme import palette
from gmmstudio.engine.model.grouping import Grouping, default_name
from gmmstudio.engine.model.mixture import Mixture


@dataclass(frozen=True)
class ClusterStyle:
    """How one cluster is labelled and coloured."""

    index: int  # in the run's grouping, and among K-means' centres
    number: int  # from 1, largest first
    tag: Tag
    components: frozendict[int, str]  # each with its colour before the join; the cluster's is first
    known_class: str = ""

    @property
    def name(self) -> str:
        """The name that the user gave, or that of its class, or else one such as "Cluster 2"."""
        return self.tag.name or default_name(self.number, self.known_class)

    @property
    def colour(self) -> str:
        """The colour as "#rrggbb"."""
        return self.tag.colour


def cluster_styles(
    dataset: Dataset, mixture: Mixture, tagged: Sequence[TaggedFit], run: Run | None = None
) -> tuple[ClusterStyle, ...]:
    """A style for each cluster of a final mixture, largest first, keeping the user's tags.

    Colours belong to components, so that joining two clusters changes no other.
    """
    grouping = run.grouping if run else Grouping.separate(mixture.k)
    automatic = run.tree if run and not run.settings.fixed_k else None
    order = automatic.one_of_each_first(mixture) if automatic else list(range(mixture.k))
    if run and run.settings.prior:  # a spare component must not stand for its cluster
        order = mixture.by_size.tolist()
    found = find_tags(tagged, dataset, mixture, grouping)
    members = [sorted(each, key=order.index) for each in grouping.members]
    given = {own[0]: tag.colour for own, tag in zip(members, found, strict=True) if tag}
    spare = iter(palette(mixture.k, list(given.values())))
    colours = {k: given.get(k) or next(spare) for k in order}
    classes = dataset.known_names_of(mixture, grouping)
    return tuple(
        ClusterStyle(
            c,
            number,
            found[c] or Tag("", colours[members[c][0]]),
            frozendict({k: colours[k] for k in members[c]}),
            classes[c],
        )
        for number, c in enumerate(grouping.by_number(mixture).tolist(), 1)
    )


def final_styles(result: Result, tagged: Sequence[TaggedFit]) -> tuple[ClusterStyle, ...]:
    """The styles of a finished fit."""
    return cluster_styles(result.dataset, result.end.em.mixture, tagged, result.run)


def in_run_order(styles: Sequence[ClusterStyle]) -> list[ClusterStyle]:
    """The styles by their `index`."""
    return sorted(styles, key=lambda style: style.index)


def by_component(styles: Sequence[ClusterStyle]) -> list[ClusterStyle]:
    """The style of each component's cluster, in the order of the components."""
    owners = {k: style for style in styles for k in style.components}
    return [owners[k] for k in range(len(owners))]


def for_draft(styles: Sequence[ClusterStyle], k: int) -> tuple[ClusterStyle, ...] | None:
    """Styles for a mixture that is being dragged: the components, or one for each cluster."""
    if k == len(by_component(styles)):
        return tuple(styles)
    alone = (replace(s, components=frozendict({s.index: s.colour})) for s in styles)
    return tuple(alone) if k == len(styles) else None


def retagged(document: Document, result: Result, number: int, **changes: str) -> Document:
    """The document after one cluster's name or colour is changed.

    The other clusters get tags too, so that their colours do not change.
    """
    styles = in_run_order(final_styles(result, document.tagged))
    shown = [style.tag for style in styles]
    new = [replace(s.tag, **changes) if s.number == number else s.tag for s in styles]
    fitted = result.dataset, result.end.em.mixture, result.run.grouping
    return replace(document, tagged=with_tags(document.tagged, shown, *fitted, new))


def named_model(model: Model, styles: Sequence[ClusterStyle]) -> Model:
    """A copy of the model whose clusters have the styles' names."""
    return replace(model, names=tuple(style.name for style in styles))
