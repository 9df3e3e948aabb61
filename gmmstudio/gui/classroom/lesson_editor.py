"""Save as lesson: collects scenes from the window, with the teacher's words, into one file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from gmmstudio.analysis.teaching.lessons import Lesson
from gmmstudio.files.saved.camera import Camera
from gmmstudio.files.saved.lessons import MOST_SCENES, SUFFIX, DraftScene, lesson_of, write_lesson
from gmmstudio.gui.dialogs.paths import ask_to_save
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import column, label, row, text_button
from gmmstudio.gui.widgets.screen import resize_within_screen
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.gui.workers.writer import Writer

_HOW = "Set up the main window for each scene, then add it here."
_HOLDS_ROWS = "The file will hold every row and column of {}."


class LessonEditor(QDialog):
    """Stays open beside the window, which the teacher sets up for one scene after another."""

    remarked = Signal(object)

    def __init__(self, window: QWidget, session: Session, camera: Callable[[], Camera]) -> None:
        super().__init__(window)
        self.setWindowTitle("Save as lesson")
        self._session, self._camera, self._writer = session, camera, Writer(window, session.jobs)
        self._scenes: list[DraftScene] = []
        self._saved: object = self._scenes.copy(), "", ""
        self.title = QLineEdit(placeholderText="The lesson's title")
        self.label = QLineEdit(placeholderText="The scene's button", maxLength=36)
        self.text = _paragraph("What to watch for, in every scene")
        self.scene_text = _paragraph("What to watch for in this scene")
        self.paused, self.list = QCheckBox(), QListWidget()
        for part in (self.title, self.label, self.text, self.scene_text):
            part.setAccessibleName(part.placeholderText())
        self.list.setAccessibleName("Scenes")
        self.add = text_button("Add the window's scene", self._add)
        self.remove = text_button("Remove", self._remove)
        self.earlier = text_button("Move up", self._move_up)
        self.save = text_button("Save…", self._save, "primary")
        self._note = label(style="muted", wrap=True)
        close = text_button("Close", self.hide)
        for button in (self.add, self.remove, self.earlier, self.save, close):
            button.setAutoDefault(False)

        self.list.currentRowChanged.connect(self._show_scene)
        self.label.textEdited.connect(lambda text: self._amend(label=text))
        self.scene_text.textChanged.connect(lambda: self._amend(text=self.scene_text.toPlainText()))
        self.paused.clicked.connect(lambda on: self._amend(paused=on))
        scene = column(self.label, self.scene_text, self.paused)
        self.setLayout(
            column(
                self.title,
                (self.text, 2),
                label("SCENES", "heading"),
                (row((self.list, 2), (scene, 3), spacing=10), 3),
                row(self.add, self.earlier, self.remove, None),
                row((self._note, 1), close, self.save),
                spacing=10,
                margins=(16, 16, 16, 14),
            )
        )
        resize_within_screen(self, 520, 440)

    @property
    def unsaved(self) -> bool:
        """Whether the teacher has written or added anything since it was filled or saved."""
        return self._contents != self._saved

    @property
    def _contents(self) -> tuple[list[DraftScene], str, str]:
        return self._scenes.copy(), self.title.text().strip(), self.text.toPlainText()

    def showEvent(self, event: QShowEvent) -> None:
        """Begin with the lesson on show or the window's scene, unless there is work under way."""
        if event.spontaneous() or self.unsaved or not (document := self._session.history.present):
            return
        if lesson := lesson_of(document):
            self._take(lesson)
        elif not self._scenes:
            self._add()
        self._saved = self._contents

    def _take(self, lesson: Lesson) -> None:
        self.title.setText(lesson.title)
        self.text.setPlainText(lesson.text)
        self._scenes = [
            DraftScene(
                lesson.document(at),
                Camera(x.iteration, x.bounds),
                x.label,
                x.text,
                x.iteration is not None,
            )
            for at, x in enumerate(lesson.scenes)
        ]
        self._list_scenes(0)

    def _add(self) -> None:
        if (document := self._session.history.present) and document.table.n_rows:
            camera, fit = self._camera(), self._session.fit
            midway = bool(fit and fit.result and camera.iteration != len(fit.timeline) - 1)
            self._scenes.append(
                DraftScene(document, camera, f"Scene {len(self._scenes) + 1}", paused=midway)
            )
        self._list_scenes(len(self._scenes) - 1)

    def _remove(self) -> None:
        del self._scenes[at := self.list.currentRow()]
        self._list_scenes(min(at, len(self._scenes) - 1))

    def _move_up(self) -> None:
        at = self.list.currentRow()
        self._scenes.insert(at - 1, self._scenes.pop(at))
        self._list_scenes(at - 1)

    def _amend(self, **changes: Any) -> None:
        at = self.list.currentRow()
        self._scenes[at] = replace(self._scenes[at], **changes)
        self.list.item(at).setText(f"{at + 1}. {self._scenes[at].label}")

    def _list_scenes(self, current: int) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([f"{at}. {each.label}" for at, each in enumerate(self._scenes, 1)])
            self.list.setCurrentRow(current)
        self._show_scene(current)
        self.add.setEnabled(len(self._scenes) < MOST_SCENES)
        self.save.setEnabled(bool(self._scenes))
        held = {each.document.table.name: None for each in self._scenes if not each.document.recipe}
        self._note.setText(_HOLDS_ROWS.format(", ".join(held)) if held else _HOW)

    def _show_scene(self, at: int) -> None:
        scene = self._scenes[at] if at >= 0 else None
        for part in (self.label, self.scene_text, self.paused, self.remove):
            part.setEnabled(scene is not None)
        self.earlier.setEnabled(at > 0)
        self.label.setText(scene.label if scene else "")
        with QSignalBlocker(self.scene_text):
            self.scene_text.setPlainText(scene.text if scene else "")
        self.paused.setText(f"Open paused at iteration {(scene and scene.camera.iteration) or 0}")
        self.paused.setChecked(bool(scene and scene.paused))

    def _save(self) -> None:
        scenes, title, text = contents = self._contents
        stem = title.replace("/", "-") or "lesson"
        if path := ask_to_save(self, "Save as lesson", stem, {SUFFIX: "Lesson"}):
            write = partial(write_lesson, path, title or path.stem, text, scenes)

            def done(_: None) -> None:
                self._saved = contents
                self.hide()
                self.remarked.emit(f"Saved {path}.")

            self._writer.start(Job("Saving", lambda _: write(), cancellable=False), done)


def _paragraph(about: str) -> QPlainTextEdit:
    return QPlainTextEdit(placeholderText=about, tabChangesFocus=True)
