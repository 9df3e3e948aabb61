"""Undo and redo, over frozen documents."""

from dataclasses import dataclass

from gmmstudio.analysis.document.document import Document

_DEPTH = 200  # undo steps; documents share their tables, so each takes little memory
_MOST_CELLS = 50_000_000  # in the earlier tables that undo keeps alive: 400 MB as floats


@dataclass(frozen=True)
class History:
    """The current document, with those that undo and redo lead to."""

    past: tuple[Document, ...] = ()
    present: Document | None = None
    future: tuple[Document, ...] = ()

    def then(self, document: Document) -> History:
        """Return the history with `document` as the present, and nothing to redo."""
        if self.present is None or self.present == document:
            return History(self.past, document)
        past = (*self.past, self.present)[-_DEPTH:]
        while len(past) > 1 and _cells(past) > _MOST_CELLS:
            past = past[1:]
        return History(past, document)

    def undone(self) -> History:
        """Return the history one step back, or unchanged if there is nothing to undo."""
        if not (self.past and self.present):
            return self
        return History(self.past[:-1], self.past[-1], (self.present, *self.future))

    def redone(self) -> History:
        """Return the history one step on, or unchanged if there is nothing to redo."""
        if not (self.future and self.present):
            return self
        return History((*self.past, self.present), self.future[0], self.future[1:])


def _cells(documents: tuple[Document, ...]) -> int:
    others = {document.table for document in documents} - {documents[-1].table}
    return sum(table.n_rows * len(table.columns) for table in others)
