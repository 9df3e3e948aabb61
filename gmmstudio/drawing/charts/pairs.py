"""A scatter-plot matrix of the columns."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.profile_lines import profile_lines
from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.overlay import colour, polygon, sized
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle
from gmmstudio.drawing.theme import Theme

_MOST_COLUMNS, _MOST_POINTS = 7, 1500  # more would make the tiles too small, or too crowded
_SIDE, _LARGEST_TILE, _GAP, _TITLE = 500, 150, 6, 20  # pixels


@dataclass(frozen=True, eq=False)
class Pairs:
    """The data for a lower triangle of scatter plots, one for each pair of columns."""

    columns: tuple[str, ...]
    values: Floats  # (M, C): a sample of the rows, in these C columns
    labels: Integers  # (M,)

    @classmethod
    def of(cls, result: Result) -> Pairs:
        """Sample a fit's rows. Of many columns, keep those on which the clusters differ most."""
        dataset = result.dataset
        measured = (line.feature for line in profile_lines(result))
        chosen = sorted([j for j in measured if j < len(dataset.columns)][:_MOST_COLUMNS])
        rows = np.setdiff1d(dataset.rows.sample_indices, dataset.isolated)
        rows = np.random.default_rng(0).permutation(rows)[:_MOST_POINTS]
        names = tuple(dataset.columns[j] for j in chosen)
        return cls(names, dataset.rows.values[np.ix_(rows, chosen)], result.scores.labels[rows])

    @property
    def _pitch(self) -> int:
        return min(_SIDE // (len(self.columns) - 1), _LARGEST_TILE)

    @property
    def size(self) -> QSize:
        """The size of the whole image in logical pixels."""
        side = _TITLE + self._pitch * (len(self.columns) - 1) - _GAP + 1
        return QSize(side, side)

    @property
    def tiles(self) -> dict[tuple[str, str], QRectF]:
        """Each plot's rectangle, by the names of its x and y columns."""
        pitch, side = self._pitch, self._pitch - _GAP
        return {
            (across, up): QRectF(_TITLE + i * pitch + 0.5, (j - 1) * pitch + 0.5, side, side)
            for (i, across), (j, up) in combinations(enumerate(self.columns), 2)
        }

    def image(self, styles: tuple[ClusterStyle, ...], theme: Theme, ratio: float) -> QImage:
        """Draw all the plots. `ratio` is the device pixel ratio."""
        image = QImage(self.size * ratio, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(colour(theme.background))
        with QPainter(image) as painter:
            self.paint(painter, styles, theme)
        return image

    def paint(self, painter: QPainter, styles: tuple[ClusterStyle, ...], theme: Theme) -> None:
        """Paint all the plots from the painter's origin."""
        colours = [*(style.colour for style in styles), theme.unfitted]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(sized(painter.font(), 11))
        for names, tile in self.tiles.items():
            painter.setPen(QPen(colour(theme.line), 1))
            painter.drawRoundedRect(tile, 4, 4)
            self._paint_points(painter, names, tile, colours)
            painter.setPen(colour(theme.muted))
            self._paint_titles(painter, names, tile)

    def _paint_points(
        self, painter: QPainter, names: tuple[str, str], tile: QRectF, colours: list[str]
    ) -> None:
        points = self.values[:, [self.columns.index(name) for name in names]]
        complete = ~np.isnan(points).any(axis=1)
        if not complete.any():
            return
        points, labels = points[complete], self.labels[complete]
        pixels = Viewport(Bounds.around(points.T), tile.width(), tile.height()).to_pixels(points)
        pixels += (tile.x(), tile.y())
        width = float(np.clip(0.45 * tile.width() / len(points) ** 0.5, 1.6, 4))
        for label in np.unique(labels):
            fill = colour(colours[label], 0.75)
            painter.setPen(QPen(fill, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawPoints(polygon(pixels[labels == label]))

    def _paint_titles(self, painter: QPainter, names: tuple[str, str], tile: QRectF) -> None:
        across, up = (
            painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(tile.width()))
            for name in names
        )
        centred = Qt.AlignmentFlag.AlignCenter
        if names[1] == self.columns[-1]:
            painter.drawText(QRectF(tile.x(), tile.bottom(), tile.width(), _TITLE), centred, across)
        if names[0] == self.columns[0]:
            painter.save()
            painter.rotate(-90)
            painter.drawText(QRectF(-tile.bottom(), 0, tile.height(), _TITLE), centred, up)
            painter.restore()
