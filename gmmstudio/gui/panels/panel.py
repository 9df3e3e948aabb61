"""What the panels share."""

from typing import Any

from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.document.document import Document
from gmmstudio.gui.state.session import Session


class Panel(QWidget):
    """Shows the session's document, and asks the session for a changed one."""

    def __init__(self, session: Session) -> None:
        super().__init__(enabled=False)
        self.session = session
        for signal in (session.edited, session.scene_changed):
            signal.connect(self._refresh)

    @property
    def document(self) -> Document:
        """The session's document, which must exist."""
        assert self.session.document
        return self.session.document

    def display(self, document: Document) -> None:
        """Update the controls from the document."""
        raise NotImplementedError

    def set_model(self, **changes: Any) -> None:
        """Change fields of the document's settings."""
        self.session.change(self.document.with_settings(**changes))

    def set_view(self, **changes: Any) -> None:
        """Change fields of the document's view."""
        self.session.change(self.document.with_view(**changes))

    def _refresh(self) -> None:
        if self.session.document:
            self.setEnabled(True)
            self.display(self.session.document)
