"""A photo's pixels as a table, and any fit of that table applied to the whole photo."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.analysis.segmentation import (
    PixelModel,
    Segments,
    paint_by,
    pixel_labels,
    pixel_rows,
    sample_rows,
    segments_by,
    untied,
)
from gmmstudio.arrays import Floats, Integers
from gmmstudio.data.photo import Photo, PhotoFile
from gmmstudio.data.table import Table
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import blend_colours

CHANNELS, POSITION = ("red", "green", "blue"), ("x", "y")
COLUMNS = (*CHANNELS, *POSITION)

_TABLE_PIXELS = 10_000  # more would hide one another in the plot
_LEAST_PIXELS = 500  # a tiny picture's are repeated, so that there are enough rows for any K
_NOISE_LEVEL = 128.0  # of each channel, for the pixels of the noise component


def pixel_table(name: str, photo: Photo, file: PhotoFile) -> Table:
    """A random sample of the visible pixels, with a column for each of COLUMNS."""
    values = sample_rows(photo, k=1, position=True, seed=0, most=_TABLE_PIXELS).values
    values = np.tile(values, (-(-_LEAST_PIXELS // len(values)), 1))
    reflected = 255 - np.abs(255 - np.abs(untied(values, seed=0)))  # back into 0 to 255
    columns = np.ascontiguousarray(reflected.round(2).T)
    return replace(Table.of_numbers(name, dict(zip(COLUMNS, columns, strict=True)), {}), photo=file)


def is_of_pixels(dataset: Dataset) -> bool:
    """Whether a fit of this dataset can be applied to its table's photo."""
    return bool(dataset.table.photo) and not dataset.levels and set(dataset.columns) <= set(COLUMNS)


def rows_like(dataset: Dataset, photo: Photo, indices: Integers) -> Rows:
    """These pixels in the dataset's columns and units."""
    fitted = [COLUMNS.index(name) for name in dataset.columns]
    return Rows(dataset.transform.to_fit(pixel_rows(photo, indices, True).values[:, fitted]))


def row_colours(dataset: Dataset) -> Floats:
    """(N, 3): the colour of each of the dataset's pixels."""
    return dataset.measured(CHANNELS)


def packed_colours(colours: Floats) -> Integers:
    """Colours (n, 3) as 0xRRGGBB."""
    return np.asarray(np.rint(colours).astype(np.int32) @ np.array([256**2, 256, 1], np.int32))


@dataclass(frozen=True, eq=False)
class PixelFit:
    """A mixture, or the centres of K-means, in the units of a dataset of pixels."""

    dataset: Dataset
    model: PixelModel
    grouping: Grouping | None = None  # of a mixture's components, if some are joined
    soft: bool = False

    def labels(self, rows: Rows) -> Integers:
        """(n,): each row's cluster, or -1 for noise."""
        return pixel_labels(self.model, rows, self.grouping)

    def colours(self, rows: Rows) -> Integers:
        """(n,) as 0xRRGGBB: the mean of each row's cluster or, if soft, a mix of all the means."""
        if self.soft and isinstance(self.model, Mixture):
            return blend_colours(self.model, rows, replace(self, grouping=None).palette)
        return packed_colours(self.palette).take(self.labels(rows))

    def paint(self, photo: Photo) -> Photo:
        """The photo in those colours."""
        return paint_by(
            photo, lambda indices: self.colours(rows_like(self.dataset, photo, indices))
        )

    def segments(self, photo: Photo) -> Segments:
        """The photo's clusters, of which any noise is one."""
        count = len(self.palette)
        return segments_by(
            photo,
            count,
            lambda indices: self.labels(rows_like(self.dataset, photo, indices)) % count,
        )

    @cached_property
    def palette(self) -> Floats:
        """(C + 1, 3): each cluster's mean colour, and then the noise's."""
        dataset, model = self.dataset, self.model
        if isinstance(model, Mixture):
            model = (self.grouping.pooled(model) if self.grouping else model).means
        means, count = dataset.transform.to_file(model), len(model) + 1
        palette = np.full((count, len(CHANNELS)), _NOISE_LEVEL)
        for channel, name in enumerate(CHANNELS):
            if name in dataset.columns:
                palette[:-1, channel] = means[:, dataset.columns.index(name)]
            else:  # the model says nothing of this channel, so take its mean in the sample
                labels = self.labels(dataset.rows) % count
                sums = np.bincount(labels, row_colours(dataset)[:, channel], count)
                palette[:, channel] = sums / np.bincount(labels, minlength=count).clip(1)
        return np.asarray(np.nan_to_num(palette).clip(0, 255))
