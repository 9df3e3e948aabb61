"""What the pointer's card says about a row."""

from html import escape

import numpy as np

from gmmstudio.analysis.model import NOISE_NAME
from gmmstudio.drawing.stage import Stage
from gmmstudio.engine.rows import Rows
from gmmstudio.engine.scoring import score_rows
from gmmstudio.words import shortened

_MOST_COLUMNS, _MOST_CLUSTERS = 8, 4


def describe_row(stage: Stage, row: int) -> str:
    """As rich text, with the probabilities of the iteration on show."""
    dataset, muted = stage.cloud.dataset, stage.theme.muted
    line = int(dataset.usable.table_rows(np.array([row]))[0])

    def cell(name: str) -> str:
        value = dataset.table.cells[name][line]
        text = f"{value:.5g}" if isinstance(value, float) else "" if value is None else str(value)
        return escape(shortened(text))

    def pair(left: str, right: str) -> str:
        return f'<tr><td>{left}</td><td align="right">&nbsp;&nbsp;{right}</td></tr>'

    identifier, label = dataset.settings.identifier, dataset.settings.label
    names = [*dataset.columns[:_MOST_COLUMNS], *([label] if label else [])]
    lines = [pair(f'<font color="{muted}">{escape(shortened(n))}</font>', cell(n)) for n in names]
    if stage.result:  # by then the kernel is compiled, so this cannot hold up the window
        scores = score_rows(stage.mixture, Rows(dataset.rows.values[[row]]), probabilities=True)
        shares = scores.probabilities[0]
        clusters = [(shares[look.component], look.colour, look.name) for look in stage.looks]
        clusters += [(share, stage.theme.unfitted, NOISE_NAME) for share in shares[len(clusters) :]]
        lines += [
            pair(f'<font color="{colour}">●</font> {escape(shortened(name))}', f"{share:.1%}")
            for share, colour, name in sorted(clusters, reverse=True)[:_MOST_CLUSTERS]
        ]
    title = cell(identifier) if identifier else f"Row {line + 1:,}"
    return f'<b>{title}</b><table style="white-space: nowrap">{"".join(lines)}</table>'
