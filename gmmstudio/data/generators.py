"""Seeded data, each kind made to show one thing about clustering."""

import math
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Floats, Integers
from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.memory import require_memory
from gmmstudio.resources import ASSETS

USUAL_ROWS = 1500  # enough to show the clusters' shapes, and quick to fit
MOST_ROWS = 20_000_000  # about 1.8 GB to generate, with two columns
MOST_CLUSTERS = 100  # more cannot be told apart in a plot


@dataclass(frozen=True)
class Recipe:
    """All that is needed to generate the same table again."""

    kind: str = "stretched"
    n: int | None = None  # None, here and for k, means the kind's usual number
    k: int | None = None
    overlap: float = 0.3  # from 0, well apart, to 1, run together
    seed: int = 0


@dataclass(frozen=True)
class _Draw:
    """What a kind is given: each row's cluster and a standard normal point for it."""

    k: int
    labels: Integers
    normal: Floats  # (N, 2)
    spread: float  # grows with the overlap; neighbouring clusters are about 10 apart
    rng: np.random.Generator

    def centres(self) -> Floats:
        """Each row's cluster centre (N, 2), jittered about a circle or a sunflower spiral."""
        index = np.arange(self.k)
        if self.k <= 5:  # few clusters stand on a circle, 10 apart
            angles = 2 * math.pi * index / self.k
            radii = np.full(self.k, 5 / math.sin(math.pi / max(self.k, 2)))
        else:
            angles, radii = index * math.pi * (3 - math.sqrt(5)), 6.2 * np.sqrt(index + 0.5)
        centres = _polar(radii, angles + self.rng.uniform(0, 2 * math.pi))
        return np.asarray((centres + self.rng.normal(0, 0.4, (self.k, 2)))[self.labels])

    def between(self, first: float, last: float) -> Floats:
        """A factor (N, 1) that goes geometrically from the first cluster to the last."""
        return np.asarray(np.geomspace(first, last, self.k)[self.labels, None])


def _polar(radii: Floats, angles: Floats) -> Floats:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _rotated(points: Floats, angles: Floats | float) -> Floats:
    rotated = (points[:, 0] + 1j * points[:, 1]) * np.exp(1j * angles)
    return np.column_stack([rotated.real, rotated.imag])


def _blobs(draw: _Draw) -> Floats:
    return draw.centres() + draw.spread * draw.normal


def _stretched(draw: _Draw) -> Floats:
    tilts = np.linspace(0.16, -0.16, draw.k) + draw.rng.normal(0, 0.03, draw.k)
    ellipses = _rotated(draw.normal * [5.0, 0.55 * draw.spread], tilts[draw.labels])
    shifts = np.column_stack([draw.rng.normal(0, 1.5, draw.k), 5.0 * np.arange(draw.k)])
    return _rotated(ellipses + (shifts - shifts.mean(axis=0))[draw.labels], 0.6)


def _unequal_sizes(draw: _Draw) -> Floats:
    return draw.centres() + draw.spread * draw.between(1.5, 0.6) * draw.normal


def _unequal_spreads(draw: _Draw) -> Floats:
    return draw.centres() + draw.spread * draw.between(2.4, 0.35) * draw.normal


def _overlapping(draw: _Draw) -> Floats:
    tilts = draw.rng.uniform(0, math.pi, draw.k)[draw.labels]
    return 0.45 * draw.centres() + draw.spread * _rotated(draw.normal * [1.3, 0.75], tilts)


def _nested(draw: _Draw) -> Floats:
    ratio = (1 + 5 / draw.spread) ** min(draw.k - 1, 3)
    return draw.between(6, 6 / ratio) * draw.normal


def _moons(draw: _Draw) -> Floats:
    arcs = _polar(np.full(len(draw.labels), 5.0), draw.rng.uniform(0, math.pi, len(draw.labels)))
    arcs[:, 0] += 5 * draw.labels
    arcs[:, 1] = np.where(draw.labels % 2, 2.5 - arcs[:, 1], arcs[:, 1])
    return arcs + 0.3 * draw.spread * draw.normal


def _rings(draw: _Draw) -> Floats:
    angles = draw.rng.uniform(0, 2 * math.pi, len(draw.labels))
    return _polar(4.0 * draw.labels + 3, angles) + 0.3 * draw.spread * draw.normal


@dataclass(frozen=True)
class Kind:
    """A kind of generated data: its description, its defaults, and how it places points (N, d)."""

    title: str
    summary: str
    place: Callable[[_Draw], Floats]
    k: int = 3
    largest_to_smallest: float = 1.0
    n: int = USUAL_ROWS
    columns: tuple[str, ...] = ("x", "y")
    classes: tuple[str, ...] = ()  # their names, if they are not just numbered
    weights: tuple[float, ...] = ()  # of a kind that is one stated mixture, and so has one K


KINDS = {
    "blobs": Kind("Blobs", "round, equal clusters, which suit K-means", _blobs),
    "stretched": Kind("Stretched", "long clusters that K-means cuts across", _stretched),
    "unequal-sizes": Kind(
        "Unequal sizes", "one large cluster beside small ones", _unequal_sizes, 3, 20
    ),
    "unequal-spreads": Kind(
        "Unequal spreads", "a diffuse cluster beside tight ones", _unequal_spreads
    ),
    "overlapping": Kind("Overlapping", "clusters that share much of their ground", _overlapping),
    "nested": Kind("Nested", "a tight cluster inside a diffuse one", _nested, 2),
    "moons": Kind("Moons", "interlocking arcs that neither method separates", _moons, 2),
    "rings": Kind("Rings", "circles within circles", _rings, 2),
}


def _design(weights: list[float], means: Any, deviations: Any, **rest: Any) -> Kind:
    """A kind that is one fixed mixture, with means (K, d) and standard deviations (K, d)."""

    def place(draw: _Draw) -> Floats:
        centres, spreads = np.array(means)[draw.labels], np.array(deviations)[draw.labels]
        return np.asarray(centres + spreads * draw.normal[:, : centres.shape[1]])

    return Kind(place=place, k=len(weights), weights=tuple(weights), **rest)


_DESIGNS = tomllib.loads((ASSETS / "designs.toml").read_text(encoding="utf-8"))
ALL_KINDS = KINDS | {name: _design(**entry) for name, entry in _DESIGNS.items()}


def kind_named(name: str) -> Kind:
    """The kind with a name such as "Unequal sizes". Raises InputError if there is none."""
    kind = ALL_KINDS.get(name.lower().replace("_", "-").replace(" ", "-"))
    if kind is None:
        raise InputError(f"There is no data set “{name}”; choose from {', '.join(ALL_KINDS)}.")
    return kind


def check_row_count(n: int) -> None:
    """Raise InputError unless this many rows can be generated."""
    if not 1 <= n <= MOST_ROWS:
        raise InputError(f"Cannot generate {n:,} rows; ask for 1 to {MOST_ROWS:,}.")


def require_memory_to_generate(n_rows: int, n_columns: int) -> None:
    """Refuse a table that is past the limit or would not fit. The bytes are measured peaks."""
    check_row_count(n_rows)
    require_memory(n_rows * (40 + 24 * n_columns), f"generate {n_rows:,} rows")


def generate(recipe: Recipe) -> Table:
    """The measurements and a label, which is the cluster that made the row, from 1."""
    kind = kind_named(recipe.kind)
    k = kind.k if recipe.k is None else recipe.k
    n = kind.n if recipe.n is None else recipe.n
    check_row_count(n)
    if kind.weights and (k, recipe.overlap) != (kind.k, Recipe.overlap):
        raise InputError(f"“{recipe.kind}” is one stated mixture; leave out -k and --overlap.")
    if not 1 <= k <= MOST_CLUSTERS:
        raise InputError(f"Cannot generate {k} clusters; ask for 1 to {MOST_CLUSTERS}.")
    if not 0 <= recipe.overlap <= 1:
        raise InputError(f"An overlap of {recipe.overlap:g} is out of range; give 0 to 1.")
    # The layout has its own stream, so that it stays put when N changes.
    layout, rows = np.random.default_rng(recipe.seed).spawn(2)
    shares = (
        np.array(kind.weights) if kind.weights else np.geomspace(kind.largest_to_smallest, 1, k)
    )
    quantiles = (rows.permutation(n) + 0.5) / n
    labels = np.searchsorted(shares.cumsum() / shares.sum(), quantiles)
    normal = rows.standard_normal((n, 2))
    points = kind.place(_Draw(k, labels, normal, 0.6 + 2.6 * recipe.overlap, layout))
    columns = dict(zip(kind.columns, np.ascontiguousarray(points.T), strict=True))
    classes = pl.Series(kind.classes).gather(labels) if kind.classes else labels + 1
    return Table.of_numbers(kind.title, columns, {"label": classes})
