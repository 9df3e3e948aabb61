"""The controls on a photo's cards: what is fitted, how it is painted, and its export."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.pixel_fit import CHANNELS, POSITION, PixelFit
from gmmstudio.drawing.render.photo import pixel_fits
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import same_file
from gmmstudio.files.photos import decode_photo, mask_paths, write_masks, write_photo
from gmmstudio.gui.commands.exporter import Exporter
from gmmstudio.gui.dialogs.paths import confirm
from gmmstudio.gui.plot.plot_area import PlotArea
from gmmstudio.gui.state.session import Session

_KINDS = {".png": "PNG image"}
_NOTHING_TO_EXPORT = "The picture is not segmented yet; export it once it is."
_ENDINGS = ("mixture", "k-means")  # of the suggested file name, for each card


class PhotoCommands(QObject):
    """Adds the controls to the cards, and keeps them in step with the document."""

    def __init__(
        self, window: QWidget, session: Session, plot_area: PlotArea, exporter: Exporter
    ) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._plot_area, self._exporter = plot_area, exporter
        self.position = self._add_switch(
            "Position", "Cluster by x and y as well as by colour", self._fit_position
        )
        self.soft = self._add_switch(
            "Soft",
            "Mix the mean colours by each pixel's responsibilities",
            lambda on: self._change_view(soft=on),
        )
        self.original = self._add_switch(
            "Original", "Show the picture as it was", lambda on: self._change_view(original=on)
        )
        for index, card in enumerate(plot_area.photo_cards):
            card.export_menu.addAction("Picture…", partial(self._export, index, False))
            card.export_menu.addAction("Masks…", partial(self._export, index, True))
        session.edited.connect(self._refresh)

    def _add_switch(self, text: str, tip: str, on_change: Callable[[bool], None]) -> QAction:
        action = QAction(text, self, checkable=True, toolTip=tip)
        action.triggered.connect(lambda: on_change(action.isChecked()))
        self._plot_area.photo_cards[0].add_switch(action)
        return action

    def _refresh(self) -> None:
        if document := self._session.document:
            self.position.setChecked(bool({*POSITION} & {*(self._columns or POSITION)}))
            self.soft.setChecked(document.view.soft)
            self.original.setChecked(document.view.original)

    @property
    def _columns(self) -> tuple[str, ...] | None:
        """The columns that are fitted, or None for all."""
        document = self._session.document
        return document.settings.data.columns if document else None

    def _fit_position(self, on: bool) -> None:
        if document := self._session.document:
            colours = tuple(name for name in self._columns or () if name not in POSITION)
            self._session.change(document.with_data(columns=(colours or CHANNELS) + POSITION * on))

    def _change_view(self, **changes: bool) -> None:
        if document := self._session.document:
            self._session.change(document.with_view(**changes))

    def _fit(self, index: int) -> PixelFit | None:
        scene = self._plot_area.scene
        return pixel_fits(scene)[index] if scene else None

    def _export(self, index: int, masks: bool) -> None:
        if not ((fit := self._fit(index)) and (file := fit.dataset.table.photo)):
            self._session.jobs.failed.emit(InputError(_NOTHING_TO_EXPORT))
            return
        title, ending = ("Export masks", "-mask") if masks else ("Export picture", "")
        if not (path := self._exporter.ask(title, _ENDINGS[index] + ending, _KINDS, file.path)):
            return
        decode = partial(decode_photo, file.contents, fit.dataset.table.name)
        if not masks:
            self._exporter.write(path, lambda: write_photo(path, fit.paint(decode())))
        elif self._may_write(paths := mask_paths(path, len(fit.palette)), file.path):
            self._exporter.write(
                path.with_stem(f"{path.stem}-*"),
                lambda: write_masks(paths, fit.segments(decode())),
            )

    def _may_write(self, paths: list[Path], source: Path | None) -> bool:
        """The file dialog asked only about the name without a number."""
        existing = [path for path in paths if path.exists()]
        if source and any(same_file(path, source) for path in existing):
            refusal = InputError(f"A mask would replace {source.name}; choose another name.")
            self._session.jobs.failed.emit(refusal)
            return False
        return not existing or confirm(
            self._window, f"{existing[0].name} already exists.", "Replace the masks"
        )
