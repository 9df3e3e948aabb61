"""Dragging, adding and removing components. EM restarts from the edited mixture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.teaching.placing import with_component, without_component
from gmmstudio.arrays import Floats
from gmmstudio.drawing.scene.cluster_styles import by_component, in_run_order
from gmmstudio.drawing.scene.drag_handles import DragHandle, handle_at
from gmmstudio.drawing.scene.pictures import KMEANS
from gmmstudio.engine.model.factor_analysis import MANY_COLUMNS
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.gui.plot.pane import Gesture, Pane
from gmmstudio.gui.plot.plot_area import PlotArea
from gmmstudio.gui.state.player import Player
from gmmstudio.gui.state.session import Session
from gmmstudio.options.fit_options import Seeding
from gmmstudio.options.parsing import AUTO


def starting_from(
    session: Session, mixture: Mixture, any_shape: bool = False, numbers: Sequence[int] = ()
) -> Document:
    """The document as one plain run from a mixture in the fit's scaled units.

    Its components are numbered in the order of `numbers` (K,), or else by size.
    """
    document, fit = session.document, session.fit
    assert document
    assert fit
    settings = document.settings
    covariance = fit.run.fit.problem.family.name if fit.run else settings.covariance
    return document.pinned_to(fit.run).with_settings(
        k=(mixture.k, mixture.k),
        covariance="full" if any_shape or covariance == AUTO else covariance,
        variance=0.0 if any_shape else settings.variance,
        start=settings.start or Seeding.RANDOM_ROWS,
        begin=fit.dataset.transform.unscaled(mixture).values,
        numbers=tuple((np.argsort(np.argsort(numbers, stable=True)) + 1).tolist()) or None,
    )


def handle_in(pane: Pane, pixel: Floats) -> DragHandle | None:
    """Return the mean or ellipse at a pixel (2,) of the pane, if there is one."""
    picture = pane.picture
    if picture is None or not picture.scene.timeline:
        return None
    # A reshaped ellipse needs full covariances, which few tables of many columns can estimate.
    wide = picture.scene.cloud.dataset.rows.n_measured >= MANY_COLUMNS
    return handle_at(picture.markers, () if wide else picture.strokes, pane.frame_viewport, pixel)


def _shown_mixture(pane: Pane) -> Mixture:
    """Return the pane's mixture. In the K-means pane, its means are the K-means centres."""
    assert pane.picture
    scene, mixture = pane.picture.scene, pane.picture.scene.mixture
    if pane.picture.title != KMEANS:
        return mixture
    return replace(scene.grouping.pooled(mixture), means=scene.centres)


def _shown_numbers(pane: Pane) -> list[int]:
    """The number of the cluster that each component of `_shown_mixture` is in."""
    assert pane.picture
    ordered = in_run_order if pane.picture.title == KMEANS else by_component
    return [style.number for style in ordered(pane.picture.scene.styles)]


class ComponentDrag(Gesture):
    """Drags a mean or an ellipse, and restarts EM from the result."""

    def __init__(
        self, session: Session, player: Player, plot_area: PlotArea, pane: Pane, handle: DragHandle
    ) -> None:
        assert pane.picture
        self._session, self._player = session, player
        self._plot_area, self._handle = plot_area, handle
        self._projection, self._viewport = pane.picture.scene.cloud.projection, pane.frame_viewport
        self._dataset = pane.picture.scene.cloud.dataset
        self._original = self._dragged = _shown_mixture(pane)
        self._numbers = _shown_numbers(pane)
        self._stay_paused = player.paused_by_user
        player.pause()

    def move(self, pixel: Floats) -> None:
        self._dragged = self._handle.dragged(
            self._original, self._projection, self._viewport, pixel
        )
        self._plot_area.scene_builder.show_draft(self._dataset, self._dragged)

    def finish(self) -> None:
        if self._session.fit and self._session.fit.dataset is self._dataset:
            self._player.open_at(0 if self._stay_paused else None)
            document = starting_from(
                self._session, self._dragged, self._handle.by_outline, self._numbers
            )
            self._session.change(document, refit=True)
        self._plot_area.scene_builder.release_draft()


def add_or_remove(session: Session, player: Player, pane: Pane, pixel: Floats) -> None:
    """Remove the component whose mean is at a pixel (2,), or else add one there."""
    if not (pane.picture and pane.picture.scene.timeline):
        return
    handle, mixture = handle_in(pane, pixel), _shown_mixture(pane)
    numbers = _shown_numbers(pane)
    if handle is None or handle.by_outline:
        numbers.append(mixture.k + 1)
        point = pane.frame_viewport.to_plot(pixel)
        mixture = with_component(mixture, pane.picture.scene.cloud.projection, point)
    elif mixture.k > 1:
        del numbers[handle.component]
        mixture = without_component(mixture, handle.component)
    player.open_at(0 if player.paused_by_user else None)
    session.change(starting_from(session, mixture, numbers=numbers))
