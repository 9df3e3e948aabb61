"""A shaded table as plain cells: for the clipboard, a spreadsheet or a terminal."""

import re
from html import escape

import numpy as np
lazy import polars as pl

from gmmstudio.data.table import Column, Table
from gmmstudio.drawing.charts.shaded_tables import ShadedTable
from gmmstudio.options.table_options import Role

type Cells = list[list[str]]  # the headers, then each row, with its own header first

_NUMBER = re.compile(r"[-−]?\d[\d,]*(\.\d+)?(e[-+−]\d+)?")
_FORMULA = re.compile(r"\s*[-+=@]")
_NOTHING = {"·": "0", "–": ""}  # how a table on screen shows a count of zero, and no value


def cells_of(table: ShadedTable) -> Cells:
    """The table as it reads, with each cell on one line."""
    table = table.for_print
    top = ["", *(head.text for head in table.columns)]
    body = [
        [head.text, *(table.text(i, j) for j in range(len(table.columns)))]
        for i, head in enumerate(table.rows)
    ]
    return [[*map(_on_one_line, row)] for row in (top, *body)]


def _on_one_line(cell: str) -> str:
    first, _, second = cell.partition("\n")
    second = second if second.startswith("±") or not second else f"({second})"
    return " ".join(f"{first} {second}".split())


def _plain(cell: str) -> str:
    """A number as a spreadsheet reads it. Anything else stays as it is."""
    cell = _NOTHING.get(cell, cell)
    return cell.replace(",", "").replace("−", "-") if _NUMBER.fullmatch(cell) else cell


def _for_pasting(cell: str) -> str:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    cell = _plain(cell)
    is_figure = _NUMBER.fullmatch(cell.lstrip("+").rstrip("%"))
    return f"'{cell}" if _FORMULA.match(cell) and not is_figure else cell


def as_tab_separated(cells: Cells) -> str:
    """For pasting into a spreadsheet."""
    return "".join("\t".join(map(_for_pasting, row)) + "\n" for row in cells)


def as_html(cells: Cells) -> str:
    """For pasting into a document, with the three rules that journals use."""

    def line(i: int, row: list[str]) -> str:
        edges = ["top"] * (i == 0) + ["bottom"] * (i in (0, len(cells) - 1))
        style = "padding:2px 8px;" + "".join(f"border-{edge}:1px solid #000;" for edge in edges)
        return "".join(
            f'<td style="{style}" align="{"right" if j else "left"}">{escape(_for_pasting(x))}</td>'
            for j, x in enumerate(row)
        )

    rows = "".join(f"<tr>{line(i, row)}</tr>" for i, row in enumerate(cells))
    return f'<meta charset="utf-8"><table style="border-collapse:collapse">{rows}</table>'


def as_sheet(title: str, table: ShadedTable) -> Table:
    """For writing to a file. A cell's second line gets a column, so that numbers stay numbers."""
    table = table.for_print
    columns = [("", [head.text for head in table.rows])]
    for j, head in enumerate(table.columns):
        parts = [table.text(i, j).partition("\n") for i in range(len(table.rows))]
        columns.append((head.text, [_plain(first) for first, _, _ in parts]))
        if any(second for _, _, second in parts):
            spreads = [_plain(second.removeprefix("± ")) for _, _, second in parts]
            columns.append((f"{head.text}, spread", spreads))

    def numbers(texts: list[str]) -> np.ndarray:
        return np.array([float(_plain(x)) if _NUMBER.fullmatch(x) else np.nan for x in texts])

    return Table(
        title,
        tuple(
            Column(str(j), Role.IGNORED, numbers(texts), heading=heading)
            for j, (heading, texts) in enumerate(columns)
        ),
        pl.DataFrame({str(j): texts for j, (_, texts) in enumerate(columns)}),
    )
