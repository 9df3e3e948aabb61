"""Joins and splits that the user makes by hand. Clusters count from 0, largest first."""

from collections.abc import Iterable

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.run import as_setting
from gmmstudio.engine.model.grouping import Grouping


def with_joined(document: Document, result: Result, clusters: Iterable[int]) -> Document:
    """Make these clusters one."""
    grouping = result.run.grouping
    chosen = grouping.by_number(result.end.em.mixture)[list(clusters)]
    return _with_grouping(document, result, grouping.joined(chosen.tolist()))


def with_split(document: Document, result: Result, cluster: int) -> Document:
    """Cut a cluster of several components in two, where the tree of joins first parts them."""
    grouping = result.run.grouping
    chosen = int(grouping.by_number(result.end.em.mixture)[cluster])
    return _with_grouping(document, result, result.tree.split(grouping, chosen))


def _with_grouping(document: Document, result: Result, grouping: Grouping) -> Document:
    if result.run.raised_k:  # keep that K, which fewer clusters would no longer ask for
        k = result.run.fit.start.k
        document = document.with_settings(k=(k, k))
    return document.with_settings(clusters=as_setting(grouping, result.tree, result.end.em.mixture))
