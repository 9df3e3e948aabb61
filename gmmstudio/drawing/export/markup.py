"""The pieces of the page. Every text that they are given is escaped here."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from html import escape

from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImage, QPainter

from gmmstudio.drawing.charts.curves import Chart, paint_chart
from gmmstudio.drawing.charts.shaded_tables import Head, ShadedTable
from gmmstudio.drawing.theme import LIGHT

SCALE = 2.5  # of images, so that they print sharply

_MOST_ROWS, _COLUMNS_ACROSS = 40, 8


def text(tag: str, words: str, style: str = "") -> str:
    return element(tag, escape(words), style=style)


def element(tag: str, *markup: str, style: str = "") -> str:
    opening = f'{tag} class="{style}"' if style else tag
    return f"<{opening}>{''.join(markup)}</{tag}>"


def section(title: str, *markup: str) -> str:
    return element("section", text("h2", title), *markup) + "\n"


def block(title: str, *markup: str) -> str:
    """Kept on one printed page."""
    return element("div", text("h3", title), *markup, style="block")


def beside(blocks: Iterable[str]) -> str:
    return element("div", *blocks, style="beside")


def facts(pairs: Mapping[str, str]) -> str:
    return element(
        "dl", *(text("dt", name) + text("dd", fact) for name, fact in pairs.items() if fact)
    )


def head(of: Head, brief: bool = False) -> str:
    dot = f'<i style="background: {of.colour}"></i>' if of.colour else ""
    return element("th", dot, escape((brief and of.brief) or of.text))


def table(grid: ShadedTable, brief: bool = False) -> str:
    """Unless it is brief, a wide grid is cut into several, so that it fits the paper."""

    def cell(i: int, j: int) -> str:
        value, _, gloss = grid.text(i, j).partition("\n")
        small = text("small", gloss) if gloss else ""
        return f'<td style="background: {grid.fill(i, j, LIGHT)}">{escape(value)}{small}</td>'

    rows, parts = range(len(grid.rows))[:_MOST_ROWS], []
    across = len(grid.columns) if brief else _COLUMNS_ACROSS
    for first in range(0, len(grid.columns), across):
        columns = range(len(grid.columns))[first : first + across]
        top = element("tr", "<td></td>", *(head(grid.columns[j], brief) for j in columns))
        body = (element("tr", head(grid.rows[i]), *(cell(i, j) for j in columns)) for i in rows)
        parts.append(element("table", element("thead", top), element("tbody", *body), style="grid"))
    if len(rows) < len(grid.rows):
        parts.append(text("p", f"The first {len(rows)} of {len(grid.rows):,} are shown.", "muted"))
    return "".join(parts)


def picture(image: QImage, description: str) -> str:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    source = f"data:image/png;base64,{b64encode(buffer.data().data()).decode()}"
    return f'<img alt="{escape(description)}" width="{image.width() / SCALE:.0f}" src="{source}">'


def chart(of: Chart, width: int, height: int, description: str) -> str:
    image = QImage(QSize(width, height) * SCALE, QImage.Format.Format_RGB32)
    image.fill(LIGHT.paper)
    with QPainter(image) as painter:
        painter.scale(SCALE, SCALE)
        paint_chart(painter, of, (width, height), LIGHT)
    return picture(image, description)
