"""Keeps the scene up to date with the session, the timeline and the theme."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.analysis.teaching.truth import Truth, has_truth
from gmmstudio.drawing.scene.cluster_styles import for_draft
from gmmstudio.drawing.scene.point_cloud import NewPoints, PointCloud
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.new_table import NewTable
from gmmstudio.gui.state.player import Player
from gmmstudio.gui.state.resampling import Resampling
from gmmstudio.gui.state.session import FitProgress, Session
from gmmstudio.options.view import Plane, View


class SceneBuilder(QObject):
    """Holds the `Scene` that the panes draw, and rebuilds it when its inputs change."""

    changed = Signal()
    replotted = Signal(object)  # the points lie elsewhere; True if the fit will move them again

    def __init__(
        self,
        session: Session,
        player: Player,
        appearance: Appearance,
        resampling: Resampling,
        new_table: NewTable,
    ) -> None:
        super().__init__(session)
        self.scene: Scene | None = None
        self._session, self._player, self._appearance = session, player, appearance
        self._resampling, self._new_table = resampling, new_table
        self._draft: tuple[Dataset, Mixture] | None = None
        self._dragging = False
        self._view: View | None = None
        session.began.connect(self._drop_draft)
        session.jobs.changed.connect(self._drop_orphaned_draft)
        for signal in (
            session.scene_changed,
            player.moved,
            appearance.changed,
            resampling.changed,
            new_table.changed,
        ):
            signal.connect(self._rebuild)
        session.stepped.connect(self.changed)

    @property
    def blank(self) -> bool:
        """Whether the document is an empty canvas, with no points to fit."""
        return self._session.history.present is not None and self._session.fit is None

    def show_draft(self, dataset: Dataset, mixture: Mixture) -> None:
        """Show a mixture that the user is dragging, in place of the fitted one."""
        self._draft, self._dragging = (dataset, mixture), True
        self._rebuild()

    def show_view(self, view: View | None) -> None:
        """Show a view that is being dragged in place of the document's. None ends the drag."""
        self._view = view
        self._rebuild()

    def release_draft(self) -> None:
        """End the drag. The draft stays until its run begins, or it is clear that none will."""
        self._dragging = False
        self._drop_orphaned_draft()

    def _drop_orphaned_draft(self) -> None:
        if not self._session.busy:
            self._drop_draft()

    def _drop_draft(self) -> None:
        if self._draft and not self._dragging:
            self._draft = None
            self._rebuild()

    def _rebuild(self) -> None:
        session = self._session
        fit, document = session.fit, session.history.present
        self.scene = None if fit is None or document is None else self._build(fit, document)
        self.changed.emit()

    def _build(self, fit: FitProgress, document: Document) -> Scene:
        old = self.scene if self.scene and self.scene.cloud.dataset is fit.dataset else None
        truth = Truth(fit.dataset, document.recipe) if has_truth(fit.dataset) else None
        drafted, draft = self._draft or (None, None)
        styles = (
            for_draft(self._session.styles, draft.k) if draft and drafted is fit.dataset else None
        )
        view = self._view or document.view
        cloud = self._cloud(fit, view, old.cloud if old else None)
        return Scene(
            cloud,
            view,
            self._appearance.theme,
            fit.timeline,
            styles or self._session.styles,
            fit.result,
            fit.best_so_far,
            self._session.selection,
            min(self._player.position, self._player.last),
            draft if styles else None,
            old.truth if old else truth,
            uncertainty=self._resampling.uncertainty,
            new_points=self._new_points(cloud, old.new_points if old else None),
            variational=bool(fit.run and fit.run.settings.prior),
            before_first_e_step=self._player.before_first_e_step,
        )

    def _new_points(self, cloud: PointCloud, old: NewPoints | None) -> NewPoints | None:
        """A selection is of the fitted rows, so it takes the place of any new ones."""
        if not (new := self._new_table.rows) or self._session.selection is not None:
            return None
        return old if old and (old.cloud, old.new) == (cloud, new) else NewPoints(cloud, new)

    def _cloud(self, fit: FitProgress, view: View, old: PointCloud | None) -> PointCloud:
        """The plane is kept through plain runs, so that they can be compared with each other."""
        guided = fit.dataset.rows.d > 2 and view.plane is Plane.SEPARATING
        guide = old.guide if old else None
        if guided and fit.run and (fit.run.fit.solution or (fit.result and not guide)):
            guide = fit.destination
        if old and (old.plane, old.axes, old.guide) == (view.plane, view.axes, guide):
            return old if old.turn == view.turn else replace(old, turn=view.turn)
        self.replotted.emit(guided and guide is None)
        return PointCloud(fit.dataset, view.plane, view.axes, guide, view.turn)
