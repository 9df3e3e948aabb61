"""Clusters a photo's pixels, and paints them with the clusters' colours (Bishop, 2006, 9.1.1).

A model does not depend on the photo's size, so it also paints a reduced copy.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.data.photo import Bytes, Photo
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.fit import fit
from gmmstudio.engine.kmeans.lloyd import TOLERANCE, kmeans_end, nearest_centres
from gmmstudio.engine.kmeans.restarts import best_kmeans_start
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import blend_colours, score_rows
from gmmstudio.engine.monitor import Monitor
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Noise, Spec, Stopping

type PixelModel = Mixture | Floats  # or the centres (K, d) of K-means

_CHANNELS = 3  # the first columns of a row; any others are x and y
_SAMPLE_PIXELS = 40_000
_BLOCK_PIXELS = 2**17  # scored at once, so that no array of floats grows with the photo
_LONGER_SIDE = 128  # in levels of colour, so that x and y vary about as much as a channel does
_RIDGE = 4.0  # in squared levels; without it, greys and flat colours have singular covariances
_STOPPING = Stopping(tolerance=1e-5, max_iterations=300)  # more changes no visible detail
_STARTS = 8
_TRANSPARENT = 255  # the label of a pixel in no cluster; the limit on K is lower


@dataclass(frozen=True, eq=False)
class Segments:
    """The clusters that have any pixels, largest first."""

    labels: Bytes  # (height, width): each pixel's cluster, or 255 if it is wholly transparent
    sizes: Integers  # (K,) in pixels
    colours: Bytes  # (K, 3): the mean of each cluster's pixels, rounded


def pixel_rows(photo: Photo, indices: Integers, position: bool) -> Rows:
    """These pixels as rows of red, green and blue and, with `position`, x and y."""
    values = np.empty((len(indices), _CHANNELS + 2 * position))
    values[:, :_CHANNELS] = photo.pixels.take(indices, axis=0)
    if position:
        y, x = np.divmod(indices, photo.shape[1])
        values[:, _CHANNELS:] = (np.column_stack([x, y]) + 0.5) * (_LONGER_SIDE / max(photo.shape))
    return Rows(values)


def sample_rows(
    photo: Photo, k: int, position: bool, seed: int, most: int = _SAMPLE_PIXELS
) -> Rows:
    """A random sample of the visible pixels, to which K clusters can be fitted."""
    visible = None if photo.alpha is None else np.flatnonzero(photo.alpha)
    count = len(photo.pixels if visible is None else visible)
    if not count:
        raise InputError("The picture is wholly transparent; choose one with visible pixels.")
    drawn = np.random.default_rng(seed).choice(count, min(count, most), replace=False)
    indices = drawn if visible is None else visible[drawn]
    if pixel_rows(photo, indices, False).count_distinct(k) < k:
        # A drawing leaves clusters to spare for details so small that the sample missed them.
        indices = np.concatenate([indices, _of_other_colours(photo, indices)])
    return pixel_rows(photo, indices, position)


def untied(values: Floats, seed: int) -> Floats:
    """With noise of half a level either way, since EM takes a flat colour for a collapse."""
    return values + np.random.default_rng(seed).uniform(-0.5, 0.5, values.shape)


def fit_pixels(rows: Rows, k: int, seed: int, kmeans: bool, monitor: Monitor) -> PixelModel:
    """Fit a mixture, or K-means. With K distinct rows or fewer, each is a centre under both."""
    if rows.count_distinct(k + 1) <= k:
        return np.unique(rows.values, axis=0)
    if kmeans:
        start, _ = best_kmeans_start(rows, k, seed, monitor=monitor)
        return kmeans_end(rows, start, TOLERANCE, monitor=monitor).centres
    spec = Spec(
        k=(k, k),
        covariance="full",
        noise=Noise.OFF,
        ridge=_RIDGE,
        stopping=_STOPPING,
        n_starts=_STARTS,
        seed=seed,
    )
    return fit(Rows(untied(rows.values, seed)), spec, monitor).rivals[0].end.mixture


def pixel_labels(model: PixelModel, rows: Rows, grouping: Grouping | None = None) -> Integers:
    """(n,): each row's likeliest cluster or nearest centre, or -1 for noise."""
    if isinstance(model, Mixture):
        return score_rows(model, rows, grouping=grouping).labels
    return nearest_centres(rows, model)


def segments_of(photo: Photo, model: PixelModel) -> Segments:
    """Give each visible pixel to its likeliest component or its nearest centre."""
    means = model.means if isinstance(model, Mixture) else model

    def classify(indices: Integers) -> Integers:
        return pixel_labels(model, pixel_rows(photo, indices, means.shape[1] > _CHANNELS))

    return segments_by(photo, len(means), classify)


def segments_by(photo: Photo, k: int, classify: Callable[[Integers], Integers]) -> Segments:
    """`classify` gives the cluster, from 0 to K − 1, of the pixels with some indices."""
    labels = np.full(len(photo.pixels), _TRANSPARENT, np.uint8)
    sizes, sums = np.zeros(k, np.int64), np.zeros((k, _CHANNELS))
    for indices in _visible_blocks(photo):
        found, colours = classify(indices), photo.pixels.take(indices, axis=0)
        labels[indices] = found
        sizes += np.bincount(found, minlength=k)
        for channel in range(_CHANNELS):
            sums[:, channel] += np.bincount(found, colours[:, channel], k)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ranks = np.full(_TRANSPARENT + 1, _TRANSPARENT, np.uint8)
    ranks[order] = np.arange(len(order))
    colours = np.rint(sums[order] / sizes[order, None]).astype(np.uint8)
    return Segments(ranks[labels].reshape(photo.shape), sizes[order], colours)


def paint_hard(photo: Photo, segments: Segments) -> Photo:
    """Each pixel in its cluster's colour. Transparent ones take the first, so as to add none."""
    palette = np.tile(segments.colours[0], (_TRANSPARENT + 1, 1))
    palette[: len(segments.colours)] = segments.colours
    return Photo(palette[segments.labels], photo.alpha)


def paint_soft(photo: Photo, mixture: Mixture) -> Photo:
    """Each pixel in the components' mean colours, weighted by its responsibilities."""
    palette = np.zeros((mixture.k + 1, _CHANNELS))  # the last is for noise, which is off
    palette[:-1] = mixture.means[:, :_CHANNELS].clip(0, 255)

    def blend(indices: Integers) -> Integers:
        return blend_colours(mixture, pixel_rows(photo, indices, mixture.d > _CHANNELS), palette)

    return paint_by(photo, blend)


def paint_by(photo: Photo, colours_of: Callable[[Integers], Integers]) -> Photo:
    """`colours_of` gives the new colours, as 0xRRGGBB, of the pixels with some indices."""
    pixels = np.zeros_like(photo.pixels)
    for indices in _visible_blocks(photo):
        packed = colours_of(indices)
        for channel, shift in enumerate((16, 8, 0)):
            pixels[indices, channel] = packed >> shift & 255
    return Photo(pixels.reshape(photo.colours.shape), photo.alpha)


def _visible_blocks(photo: Photo) -> Iterator[Integers]:
    """The indices of the pixels that are not wholly transparent, a block at a time."""
    count = len(photo.pixels)
    for first in range(0, count, _BLOCK_PIXELS):
        indices = np.arange(first, min(first + _BLOCK_PIXELS, count))
        if photo.alpha is not None:
            indices = indices[photo.alpha.take(indices) > 0]
        if len(indices):
            yield indices


def _of_other_colours(photo: Photo, indices: Integers) -> Integers:
    """One visible pixel of each colour that none of these pixels has."""

    def codes_of(indices: Integers) -> Integers:
        return np.asarray(photo.pixels.take(indices, axis=0) @ np.array([256**2, 256, 1]))

    seen = np.zeros(256**_CHANNELS, bool)
    seen[codes_of(indices)] = True
    found = []
    for block in _visible_blocks(photo):
        unseen = block[~seen[codes_of(block)]]
        codes, first = np.unique(codes_of(unseen), return_index=True)
        seen[codes] = True
        found.append(unseen[first])
    return np.concatenate(found)
