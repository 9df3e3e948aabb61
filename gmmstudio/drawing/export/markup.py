"""Builds the report's HTML. Arguments named `markup` or `blocks` are HTML; all else is escaped."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from html import escape

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from gmmstudio.drawing.charts.shaded_tables import Header, ShadedTable
from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.drawing.theme import LIGHT

SCALE = 2.5  # of images, so that they print sharply

_MOST_ROWS, _COLUMNS_ACROSS = 40, 8  # about what fits on a printed page


def text(tag: str, content: str, style: str = "") -> str:
    """An element that holds plain text, which is escaped. `style` is its CSS class."""
    return element(tag, escape(content), style=style)


def element(tag: str, *markup: str, style: str = "") -> str:
    """An element that holds HTML, which is not escaped. `style` is its CSS class."""
    opening = f'{tag} class="{style}"' if style else tag
    return f"<{opening}>{''.join(markup)}</{tag}>"


def section(title: str, *markup: str) -> str:
    """A top-level section under a heading."""
    return element("section", text("h2", title), *markup) + "\n"


def block(title: str, *markup: str) -> str:
    """A subsection under a heading, kept on one printed page."""
    return element("div", text("h3", title), *markup, style="block")


def muted(content: str) -> str:
    """A paragraph of secondary text."""
    return text("p", content, "muted")


def beside(blocks: Iterable[str]) -> str:
    """Blocks laid out side by side."""
    return element("div", *blocks, style="beside")


def facts(pairs: Mapping[str, str]) -> str:
    """A definition list of names and values, leaving out the empty values."""
    items = (text("dt", name) + text("dd", fact) for name, fact in pairs.items() if fact)
    return element("dl", *items)


def head(header: Header, brief: bool = False) -> str:
    """A header cell with its colour's dot. `brief` prefers its short text."""
    dot = f'<i style="background: {header.colour}"></i>' if header.colour else ""
    return element("th", dot, escape((brief and header.brief) or header.text))


def table(grid: ShadedTable, brief: bool = False) -> str:
    """A shaded table: with short headers if `brief`, or else split by columns to fit the paper."""
    grid = grid.for_print

    def cell(i: int, j: int) -> str:
        value, _, second_line = grid.text(i, j).partition("\n")
        small = text("small", second_line) if second_line else ""
        return f'<td style="background: {grid.fill(i, j, LIGHT)}">{escape(value)}{small}</td>'

    rows, parts = range(len(grid.rows))[:_MOST_ROWS], []
    across = len(grid.columns) if brief else _COLUMNS_ACROSS
    for first in range(0, len(grid.columns), across):
        columns = range(len(grid.columns))[first : first + across]
        top = element("tr", "<td></td>", *(head(grid.columns[j], brief) for j in columns))
        body = (element("tr", head(grid.rows[i]), *(cell(i, j) for j in columns)) for i in rows)
        parts.append(element("table", element("thead", top), element("tbody", *body), style="grid"))
    if len(rows) < len(grid.rows):
        parts.append(muted(f"The first {len(rows)} of {len(grid.rows):,} are shown."))
    return "".join(parts)


def _picture(image: QImage, description: str) -> str:
    """An image drawn at SCALE, embedded as a PNG. `description` is its alternative text."""
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    source = f"data:image/png;base64,{b64encode(buffer.data().data()).decode()}"
    return f'<img alt="{escape(description)}" width="{image.width() / SCALE:.0f}" src="{source}">'


def figure(drawing: Drawing) -> str:
    """A drawing, embedded as an image."""
    return _picture(drawing.image(SCALE), drawing.title)
