"""What the pointer's card says about a row."""

from collections.abc import Iterator
from html import escape

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAbstractTextDocumentLayout, QPainter, QPaintEvent, QTextDocument
from PySide6.QtWidgets import QFrame, QWidget

from gmmstudio.drawing.scene.cluster_styles import by_component, in_run_order
from gmmstudio.drawing.scene.colouring import label_colours
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.engine.model.grouping import NOISE_NAME
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.words import shortened

_MOST_COLUMNS, _MOST_CLUSTERS = 8, 4  # so that the card fits in a pane
_CLEARANCE = 14  # pixels from the pointer


class HoverCard(QFrame):
    """Rich text beside the pointer. A tooltip or label would lay it out several times a move."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._room = parent
        self.document = QTextDocument(self, documentMargin=7)
        self.setObjectName("hover")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette = self.palette()
        with QPainter(self) as painter:
            self.document.documentLayout().draw(painter, context)

    def show_beside(self, point: QPoint, text: str) -> None:
        """Show rich text near a point of the parent, and inside the parent."""
        self.document.setDefaultFont(self.font())
        self.document.setHtml(text)
        self.resize(self.document.size().toSize())
        x, y = point.x() + _CLEARANCE, point.y() + _CLEARANCE
        if x + self.width() > self._room.width():
            x = point.x() - _CLEARANCE - self.width()
        self.move(max(x, 0), max(min(y, self._room.height() - self.height()), 0))
        self.raise_()
        self.show()
        self.update()


def describe_row(scene: Scene, row: int) -> str:
    """Return rich text with a row's values, and its responsibilities at the iteration shown."""
    dataset, muted = scene.cloud.dataset, scene.theme.muted
    line = int(dataset.usable.table_rows(np.array([row]))[0])

    def cell(name: str) -> str:
        value = dataset.table.cells[name][line]
        text = f"{value:.5g}" if isinstance(value, float) else "" if value is None else str(value)
        return escape(shortened(text))

    def pair(left: str, right: str) -> str:
        return f'<tr><td>{left}</td><td align="right">&nbsp;&nbsp;{right}</td></tr>'

    identifier, label = dataset.settings.identifier, dataset.settings.label
    names = [*dataset.fitted[:_MOST_COLUMNS], *([label] if label else [])]
    lines = [pair(f'<font color="{muted}">{escape(shortened(n))}</font>', cell(n)) for n in names]
    if scene.result:  # by then the kernel is compiled, so this cannot hold up the window
        lines += [pair(*line) for line in _responsibilities(scene, row)]
    title = cell(identifier) if identifier else f"Row {line + 1:,}"
    return f'<b>{title}</b><table style="white-space: nowrap">{"".join(lines)}</table>'


def _responsibilities(scene: Scene, row: int) -> Iterator[tuple[str, str]]:
    """Yield (cluster, responsibility) as text. In half steps, show the arithmetic too."""
    dataset, mixture = scene.cloud.dataset, scene.mixture_at(scene.colours_at)
    own = dataset.rows.take(np.array([row]))
    grouping = scene.shown_grouping
    scores = score_rows(mixture, own, True, grouping)
    shares = scores.probabilities[0]
    weights = (grouping.pooled(mixture) if grouping else mixture).all_weights
    log_density = scores.log_density[0] - dataset.transform.log_jacobians(own)[0]
    density = np.exp(np.clip(log_density, -700, 700))  # exp overflows a float past 709
    parts = (
        f"Part of {style.name}" if len(style.components) > 1 else style.name
        for style in by_component(scene.styles)
    )
    names = [style.name for style in in_run_order(scene.styles)] if grouping else list(parts)
    styles = list(zip(label_colours(scene), [*names, NOISE_NAME], strict=True))
    if scene.view.half_steps:
        yield "", f'<font color="{scene.theme.muted}">weight × density ÷ their sum</font>'
    for k in np.argsort(-shares)[:_MOST_CLUSTERS]:
        (colour, name), own = styles[k], shares[k] * density / weights[k]
        working = f"{weights[k]:.3g} × {own:.3g} ÷ {density:.3g} = " * scene.view.half_steps
        swatch = f'<font color="{colour}">●</font>'
        yield f"{swatch} {escape(shortened(name))}", f"{working}{shares[k]:.1%}"
