"""Undo and redo, over frozen documents."""

from dataclasses import dataclass

from gmmstudio.analysis.document.document import Document

_DEPTH = 200
_MOST_CELLS = 50_000_000  # in the earlier tables that undo keeps alive


@dataclass(frozen=True)
class History:
    past: tuple[Document, ...] = ()
    present: Document | None = None
    future: tuple[Document, ...] = ()

    def then(self, document: Document) -> History:
        if self.present in (None, document):
            return History(self.past, document)
        assert self.present
        past = (*self.past, self.present)[-_DEPTH:]
        while len(past) > 1 and _cells(past) > _MOST_CELLS:
            past = past[1:]
        return History(past, document)

    def undone(self) -> History:
        if not (self.past and self.present):
            return self
        return History(self.past[:-1], self.past[-1], (self.present, *self.future))

    def redone(self) -> History:
        if not (self.future and self.present):
            return self
        return History((*self.past, self.present), self.future[0], self.future[1:])


def _cells(documents: tuple[Document, ...]) -> int:
    others = {document.table for document in documents} - {documents[-1].table}
    return sum(table.n_rows * len(table.columns) for table in others)
