"""Keeps rows and people out of what is made to be passed on: models and reports."""

import re
from dataclasses import replace

import numpy as np

from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.analysis.summaries.crosstab import Crosstab
from gmmstudio.arrays import Floats
from gmmstudio.data.identifiers import MOST_CATEGORIES, why_text_identifies
from gmmstudio.data.roles import sample_of_text
from gmmstudio.data.table import Table
from gmmstudio.data.table_kinds import repeated_subject
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.options.table_options import Role
from gmmstudio.words import quoted

LEAST_ROWS = 3  # the mean and spread of fewer rows give their values away
LEAST_PEOPLE = 5  # the usual threshold for publishing a category

_NAME_OR_CODE = r"^(\p{Lu}[\p{L}.'’-]+,? ){1,2}\p{Lu}[\p{L}'’-]+$|^\p{L}{1,5}[-_ ]?\d{2,}$"
_SHIFT = 0.15  # of the way to the nearest other centre: far enough to hide, too little to relabel


def anonymised(model: Model) -> Model:
    """The model with nothing in it that is one row's values.

    The noise box keeps its widths, which give its density, and is centred on the clusters. A mean
    or a K-means centre of too few rows is moved and rounded.
    """
    transform, scaled, clusters = model.transform, model.scaled_mixture, model.mixture
    centres = model.kmeans_centres.copy()
    hidden = {*too_small(model.sizes.components)}
    hidden.update(k for c in too_small(model.sizes.clusters) for k in model.grouping.members[c])
    for k in too_small(model.sizes.kmeans):
        centres[k] = transform.to_file(_blurred(transform.to_fit(model.kmeans_centres), k)[0])
    components = model.components
    if hidden:
        components = transform.unscaled(_with_blurred(scaled, hidden))
        clusters = _described(model, components, {model.grouping.clusters[k] for k in hidden})
    if components.box is not None:
        box = components.means[0] + np.outer([-0.5, 0.5], np.ptp(components.box, axis=0))
        components = replace(components, box=box)
        clusters = replace(clusters, box=transform.undone(box))
    data = replace(model.settings.data, rows="", known_rows=())
    return replace(
        model,
        mixture=clusters,
        components=components,
        kmeans_centres=centres,
        settings=replace(model.settings, begin=None, data=data),  # a start's means may be rows
    )


def _with_blurred(mixture: Mixture, hidden: set[int]) -> Mixture:
    means, covariances, d = mixture.means.copy(), mixture.covariances.copy(), mixture.n_measured
    for k in hidden:
        means[k], spread = _blurred(mixture.means, k)
        covariances[k] = spread**2 * np.eye(mixture.d)
        means[k, d:] = np.average(mixture.means[:, d:], axis=0, weights=mixture.weights)
    return replace(mixture, means=means, spreads=covariances)


def _described(model: Model, components: Mixture, changed: set[int]) -> Mixture:
    """The model's clusters, with those that have `changed` described by their new components."""
    pooled, undone = model.grouping.pooled(components.as_gaussians), model.transform.undone
    if not model.transform.functions:
        return pooled
    means, covariances = model.mixture.means.copy(), model.mixture.covariances.copy()
    for c in changed:
        mean, spread = pooled.means[c], np.sqrt(pooled.variances[c])
        means[c] = undone(mean)
        covariances[c] = np.diag((undone(mean + spread) - undone(mean - spread)) / 2) ** 2
    return replace(model.mixture, means=means, spreads=covariances)


def too_small(sizes: tuple[int, ...]) -> list[int]:
    """Of clusters with these sizes, those so small that their means would reveal their rows."""
    return [k for k, size in enumerate(sizes) if 0 < size < LEAST_ROWS and len(sizes) > 1]


def _blurred(points: Floats, k: int) -> tuple[Floats, float]:
    """One of some points (K, d), moved in a way that cannot be undone, and a spread to cover it."""
    offsets = np.delete(points, k, axis=0) - points[k]
    offset = offsets[np.linalg.norm(offsets, axis=1).argmin()]
    spread = 2 ** np.floor(np.log2(_SHIFT / 2 * np.linalg.norm(offset) or 1.0))
    step = spread / 2 ** np.floor(np.log2(len(offset)) / 2)
    return np.round((points[k] + _SHIFT * offset) / step) * step, float(spread)


def reportable(table: Crosstab, name: str, dataset: Dataset) -> Crosstab | None:
    """A column's counts with its rare groups pooled, or None if its values may name people."""
    column, cells = dataset.table.column(name), dataset.table.cells[name]
    role = column.role_under(dataset.settings)
    if Role.IDENTIFIER in (role, column.role):
        return None
    if column.numbers is None:
        text = sample_of_text(cells)
        many = text.n_unique() > MOST_CATEGORIES and role is not Role.LABEL
        # Only here, where a wrong guess costs little: a few people may have many rows each.
        personal = text.unique().str.contains(_NAME_OR_CODE).sum() > 0.8 * text.n_unique()
        if many or personal or why_text_identifies(name, text):
            return None
    common = np.flatnonzero(_people_in(table, dataset) >= LEAST_PEOPLE)
    if len(common) == len(table.names):
        return table
    if len(common) < 2:
        return None
    places = np.full(len(table.names) + 1, len(common))
    places[common], places[-1] = np.arange(len(common)), -1
    names = (*(table.names[i] for i in common), "(rare values)")
    return Crosstab.of(places[table.groups], names, table.clusters, table.k)


def _people_in(table: Crosstab, dataset: Dataset) -> Floats:
    """How many people each group has: its subjects, where those repeat, or else its rows."""
    if not (found := repeated_subject(dataset.table)):
        return table.counts.sum(axis=1)
    subjects = dataset.usable.take(dataset.table.classes(found[0].name)[0])
    groups = np.unique([table.groups, subjects], axis=1)[0]
    return np.bincount(groups + 1, minlength=len(table.names) + 1)[1:].astype(float)


def without_cells(notice: str, table: Table) -> str:
    """A notice without the cells that it quotes as examples. Names of columns stay."""
    harmless = {
        quoted(name) for name in (*table.cells.columns, table.dialect.sheet or "", "no value")
    }
    notice = re.sub(r", such as “.*?”(?= \(line)", "", notice)
    return re.sub("“.*?”", lambda match: match[0] if match[0] in harmless else "“…”", notice)
