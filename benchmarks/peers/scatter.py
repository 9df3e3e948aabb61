"""Two panes as pyqtgraph's own scatter plots, with a cached brush for each cluster."""

import numpy as np
import pyqtgraph as pg


class Scatters:
    def __init__(self, X: np.ndarray, models: tuple) -> None:
        self._X, self._models = X, models
        self._plots = [pg.PlotWidget() for _ in models]
        self._items = [pg.ScatterPlotItem(size=3, pen=None) for _ in models]
        self._brushes = np.array([pg.mkBrush(pg.intColor(i)) for i in range(50)])
        for plot, item in zip(self._plots, self._items, strict=True):
            plot.resize(480, 380)
            plot.addItem(item)

    def frame(self) -> None:
        for model, plot, item in zip(self._models, self._plots, self._items, strict=True):
            brushes = self._brushes[model.predict(self._X)]
            item.setData(self._X[:, 0], self._X[:, -1], brush=brushes)
            plot.grab()
