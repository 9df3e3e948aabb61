"""Taking hold of the mixture. EM carries on from wherever it is put down."""

from dataclasses import replace

from gmmstudio.analysis.document import Document
from gmmstudio.analysis.placing import with_component, without_component
from gmmstudio.arrays import Floats
from gmmstudio.drawing.grips import Grip, grip_at
from gmmstudio.drawing.pictures import KMEANS
from gmmstudio.engine.mixture import Mixture
from gmmstudio.gui.player import Player
from gmmstudio.gui.session import Session
from gmmstudio.gui.views.pane import Gesture, Pane
from gmmstudio.gui.views.theatre import Theatre
from gmmstudio.options.fit_options import Seeding
from gmmstudio.options.parsing import AUTO


def starting_from(session: Session, mixture: Mixture, any_shape: bool = False) -> Document:
    """The document as one plain run from a mixture in the fit's scaled units."""
    document, fit = session.document, session.fit
    assert document
    assert fit
    settings = document.settings
    covariance = fit.run.fit.problem.family.name if fit.run else settings.covariance
    return document.with_settings(
        k=(mixture.k, mixture.k),
        covariance="full" if any_shape or covariance == AUTO else covariance,
        variance=0.0 if any_shape else settings.variance,
        start=settings.start or Seeding.RANDOM_ROWS,
        begin=fit.dataset.transform.mixture_to_file(mixture).values,
    )


def grip_in(pane: Pane, pixel: Floats) -> Grip | None:
    picture = pane.picture
    if picture is None or not picture.stage.moments:
        return None
    return grip_at(picture.markers, picture.strokes, pane.frame_viewport, pixel)


def _in_hand(pane: Pane) -> Mixture:
    """What the pane shows. In K-means' pane, that is the mixture on K-means' centres."""
    assert pane.picture
    stage, mixture = pane.picture.stage, pane.picture.stage.mixture
    if pane.picture.title != KMEANS:
        return mixture
    return replace(mixture, means=stage.centres)


class Steer(Gesture):
    def __init__(
        self, session: Session, player: Player, theatre: Theatre, pane: Pane, grip: Grip
    ) -> None:
        assert pane.picture
        self._session, self._player, self._theatre, self._grip = session, player, theatre, grip
        self._projection, self._viewport = pane.picture.stage.cloud.projection, pane.frame_viewport
        self._dataset = pane.picture.stage.cloud.dataset
        self._taken = self._now = _in_hand(pane)
        self._hold = player.at_rest_by_choice
        player.pause()

    def move(self, pixel: Floats) -> None:
        self._now = self._grip.dragged(self._taken, self._projection, self._viewport, pixel)
        self._theatre.stages.show_draft(self._dataset, self._now)

    def finish(self) -> None:
        if self._session.fit and self._session.fit.dataset is self._dataset:
            self._player.open_at(0 if self._hold else None)
            document = starting_from(self._session, self._now, self._grip.by_outline)
            self._session.change(document, refit=True)
        self._theatre.stages.let_go()


def add_or_remove(session: Session, player: Player, pane: Pane, pixel: Floats) -> None:
    if not (pane.picture and pane.picture.stage.moments):
        return
    grip, mixture = grip_in(pane, pixel), _in_hand(pane)
    if grip is None or grip.by_outline:
        point = pane.frame_viewport.to_plot(pixel)
        mixture = with_component(mixture, pane.picture.stage.cloud.projection, point)
    elif mixture.k > 1:
        mixture = without_component(mixture, grip.component)
    player.open_at(0 if player.at_rest_by_choice else None)
    session.change(starting_from(session, mixture))
