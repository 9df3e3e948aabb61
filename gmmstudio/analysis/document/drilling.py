"""Moves between the fits of a drill-down. Each keeps its own settings, view and names."""

from collections.abc import Sequence
from dataclasses import replace

from gmmstudio.analysis.document.document import Document, Level
from gmmstudio.analysis.fit.gates import Gate, inside, lineage
from gmmstudio.analysis.fit.result import Result
from gmmstudio.arrays import Flags
from gmmstudio.options.table_options import Dialect
from gmmstudio.options.view import View


def drilled(document: Document, result: Result, names: Sequence[str], chosen: Flags) -> Document:
    """Go on to a fit of only some of a result's rows (N,). `names` are those of its clusters."""
    gates, rows = result.with_gate(chosen, document.gates, names)
    return moved_to(_leaving(document, gates), rows)


def left(document: Document, result: Result | None, names: Sequence[str]) -> Document:
    """The document with the level on show recorded, so that it can be left and come back to."""
    return _leaving(document, result.all_gates(document.gates, names) if result else document.gates)


def _leaving(document: Document, gates: Sequence[Gate]) -> Document:
    settings, earlier = document.settings, {level.gate.rows: level for level in document.levels}

    def level_of(gate: Gate) -> Level:
        if gate.rows == settings.data.rows:
            return Level(gate, settings, document.view, document.tagged)
        new = Level(gate, inside(settings, gate.rows), replace(document.view, lesson=""))
        return replace(earlier.get(gate.rows, new), gate=gate)

    return replace(document, levels=tuple(map(level_of, gates)))


def moved_to(document: Document, rows: str) -> Document:
    """Show the level with these rows."""
    level = next(level for level in document.levels if level.gate.rows == rows)
    return replace(document, settings=level.settings, view=level.view, tagged=level.tagged)


def without_level(document: Document) -> Document:
    """Discard the level on show and all within it, and go back to the one that it came from."""
    gates, rows = document.gates, document.settings.data.rows
    *_, parent, own = lineage(gates, rows)
    kept = tuple(each for each in document.levels if own not in lineage(gates, each.gate.rows))
    return replace(moved_to(document, parent.rows), levels=kept if len(kept) > 1 else ())


def document_of(result: Result, overrides: Dialect) -> Document:
    """The document that a window would hold for a result from the library or the command line."""
    settings = result.run.settings
    levels = zip(result.gates, (*result.outer_settings, settings), strict=False)
    return Document(
        result.dataset.table,
        settings,
        overrides=overrides,
        levels=tuple(Level(gate, each, View()) for gate, each in levels),
    )
