"""Playing, scrubbing, looking around and changing things while EM runs."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from gmmstudio import analyse
from gmmstudio.data.generators import KINDS, Recipe
from gmmstudio.gui.commands.opener import OPENING_RECIPE
from gmmstudio.gui.workers.fit_worker import FitWorker
from gmmstudio.options.view import Colouring
from gmmstudio.resources import SAMPLES
from tests.clouds import ari


def endless_run(user):
    """Start a run that goes on until it is interrupted."""
    user.example("Overlapping")
    document = user.session.document
    stopping = type(document.settings.stopping)(tolerance=0, max_iterations=10**6)
    user.type(user.window.sidebar.recipe.rows, 50_000)
    user.settle()
    user.session.change(user.session.document.with_settings(stopping=stopping))
    user.wait(lambda: user.session.busy and not user.result and len(user.session.fit.timeline) > 5)


def test_the_opening_example_plays_and_the_two_methods_differ(user):
    user.window.opener.open_example(OPENING_RECIPE)
    user.wait(lambda: user.player.playing and user.player.position > 1)
    mixture, kmeans = user.settle().agreements
    timeline = user.session.fit.timeline
    assert mixture.accuracy > 0.97 > 0.75 > kmeans.accuracy
    assert len(timeline) > 20
    np.testing.assert_array_equal(timeline[0].em.mixture.means, timeline[0].kmeans.centres)
    assert "converged in" in user.plot_area.cards[0].caption.text()


def test_a_narrow_caption_keeps_the_accuracy(user):
    user.example("Blobs")
    caption = user.plot_area.cards[0].caption
    assert caption.shown.startswith("converged in")
    caption.setFixedWidth(caption.fontMetrics().horizontalAdvance(caption.text()) - 20)
    assert caption.shown == f"accuracy {user.result.agreements[0].accuracy:.0%}"


def test_the_worker_signals_each_iteration_from_its_own_thread(user, monkeypatch):
    seen = []
    original = FitWorker.run

    def run(worker):
        worker.stepped.connect(
            lambda _, state: seen.append((state.iteration, worker.isCurrentThread())),
            Qt.ConnectionType.DirectConnection,
        )
        original(worker)

    monkeypatch.setattr(FitWorker, "run", run)
    result = user.example("Blobs")
    assert seen == [(i, True) for i in range(result.end.iteration + 1)]


def test_transport_steps_scrubs_and_follows_a_click_on_the_likelihood(user):
    user.example("Stretched")
    transport, trace = user.window.transport, user.plot_area.cards[0].trace
    user.click(transport.buttons["first"])
    user.settle()
    start = user.plot_area.frame.images[0]
    for name in ("forward", "forward", "forward", "back"):
        user.click(transport.buttons[name])
    user.settle()
    assert user.plot_area.cards[0].caption.text().startswith("iteration 2")
    assert user.plot_area.frame.images[0] != start

    user.click(trace.viewport(), user.spot(trace, (17, trace.values[17])))
    user.settle()
    assert transport.timeline.value() == 17
    shown = float(user.plot_area.cards[0].value.text().replace(",", "").replace("−", "-"))
    assert shown == pytest.approx(user.session.fit.timeline[17].em.log_likelihood, abs=1e-3)

    user.click(transport.timeline, QPoint(1, 10))
    user.settle()
    assert user.plot_area.frame.images[0] == start

    user.click(transport.buttons["play"])
    user.wait(lambda: user.player.position > 0.6)
    user.click(transport.buttons["play"])
    assert not user.player.playing
    assert user.player.position == transport.timeline.value() >= 1


def test_the_panes_pan_together_and_go_home(user):
    user.example("Blobs")
    first, second = user.plot_area.panes[:2]
    home = first.frame_viewport.bounds
    user.drag(second, [QPoint(150, 60), QPoint(170, 60), QPoint(200, 80)])
    user.command("zoom_in")
    assert first.frame_viewport.bounds == pytest.approx(second.frame_viewport.bounds)
    assert first.frame_viewport.bounds.width == pytest.approx(home.width / 1.4)
    assert sum(first.frame_viewport.bounds[:2]) < sum(home[:2])
    user.command("home")
    assert second.frame_viewport.bounds == pytest.approx(home)


def test_a_lasso_selects_the_points_inside_it(user):
    user.example("Stretched")
    user.command("lasso")
    user.drag(user.plot_area.panes[1], [(0, 0), (8, 0), (8, 8), (0, 8)])
    user.settle()
    x, y = user.result.dataset.rows.values.T
    well_inside = (abs(x - 4) < 3.8) & (abs(y - 4) < 3.8)
    well_outside = (abs(x - 4) > 4.2) | (abs(y - 4) > 4.2)
    assert well_inside.sum() > 100
    assert user.session.selection[well_inside].all()
    assert not user.session.selection[well_outside].any()


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_each_generator_opens(user, kind):
    assert user.example(kind.title).model.mixture.k == kind.k


def test_the_window_and_the_library_give_the_same_numbers(user):
    user.example("Unequal sizes")
    sidebar = user.window.sidebar
    user.type(sidebar.recipe.rows, 700)
    user.type(sidebar.recipe.groups, 4)
    user.choose(sidebar.model.shape, "diag")
    user.settle()
    user.click(sidebar.model.new_start)
    expected = analyse(
        Recipe("unequal-sizes", 700, 4), k=4, covariance="diag", start="random", seed=1
    )
    np.testing.assert_array_equal(
        user.settle().model.mixture.covariances, expected.model.mixture.covariances
    )


def test_changing_a_setting_in_mid_run_restarts_cleanly(user):
    endless_run(user)
    user.type(user.window.sidebar.model.k, 5)
    user.wait(lambda: len(user.session.styles) == 5 and len(user.session.fit.timeline) > 5)
    timeline = user.session.fit.timeline
    assert [state.iteration for state in timeline] == list(range(len(timeline)))
    assert {state.em.mixture.k for state in timeline} == {5}


def test_stop_ends_the_run_where_it_is(user):
    endless_run(user)
    user.click(user.window.transport.buttons["stop"])
    result = user.settle()
    assert result.end is user.session.fit.timeline[-1]
    assert user.message.startswith(f"Stopped at iteration {result.end.em.iteration}")


def test_closing_in_mid_run_leaves_no_thread(user):
    endless_run(user)
    worker = user.session.jobs.newest_shown
    assert user.window.close()
    assert worker.isFinished()


def test_a_crowd_is_thinned_only_while_that_hides_nothing(user):
    user.window.opener.open_example(Recipe("blobs", 300_000))
    user.settle()
    user.session.change(user.session.document.with_view(colouring=Colouring.CLASS))
    user.settle()
    dots, picture = user.plot_area.frame.visible_points, user.plot_area.frame.pictures[0]
    assert dots.rows.n < 250_000
    assert ari(user.result.dataset.classes[dots.index], picture.point_colours.colours) == 1
    user.command("zoom_out")
    assert user.plot_area.frame.visible_points.rows.n == 300_000
    user.session.select(np.arange(300_000) < 10)
    user.settle()
    assert user.plot_area.frame.visible_points.rows.n == 300_000


def test_a_cancelled_search_leaves_the_last_fit(user, monkeypatch):
    report_best = FitWorker.report_best

    def lead_until_cancelled(worker, step):
        """A quick machine could finish the search before it had shown a leader."""
        report_best(worker, step)
        while True:
            worker.check()
            worker.msleep(5)

    user.example("Overlapping")
    user.type(user.window.sidebar.recipe.rows, 200_000)
    before = user.settle()
    monkeypatch.setattr(FitWorker, "report_best", lead_until_cancelled)
    user.type(user.window.sidebar.model.k, 0)
    user.wait(
        lambda: user.session.fit.best_so_far and user.window.messages.progress.cancel.isVisible()
    )
    user.click(user.window.messages.progress.cancel)
    assert user.settle() is before
    assert user.window.sidebar.model.k.value() == 3


def test_find_best_leaves_its_run_on_the_timeline_and_can_be_undone(user):
    plain = user.example("Overlapping")
    user.click(user.window.sidebar.model.find_best)
    best = user.settle()
    iterate_em = [state.em.log_likelihood for state in user.session.fit.timeline]
    assert len(iterate_em) > 5
    assert iterate_em == sorted(iterate_em)
    assert user.player.iteration == len(iterate_em) - 1
    assert best.criteria.log_likelihood >= plain.criteria.log_likelihood
    assert user.command("undo").criteria == plain.criteria
    assert user.command("redo").criteria == best.criteria


def test_with_many_columns_the_panes_show_the_marginal(user):
    result = user.open(SAMPLES["Iris"])
    user.choose(user.window.view_bar.across, "petal_length")
    user.choose(user.window.view_bar.up, "sepal_width")
    assert user.settle() is result
    mixture, kmeans = user.plot_area.frame.pictures
    markers = [marker.trail[-1] for marker in mixture.markers]
    np.testing.assert_allclose(markers, result.model.mixture.means[:, [2, 1]])
    assert kmeans.boundaries is None


@pytest.mark.parametrize("columns", [1, 2, 4])
def test_every_way_of_looking_draws_something_different(user, columns):
    user.open(SAMPLES["Palmer penguins"])
    user.type(user.window.sidebar.model.k, 3)
    for row in range(columns, 4):
        user.window.sidebar.columns.columns.item(2 + row).setCheckState(Qt.CheckState.Unchecked)
    assert len(user.settle().model.columns) == columns
    images = []
    for name in ("Cluster", "Uncertainty", "Typicality", "True class", "sex", "body_mass_g"):
        user.choose(user.window.view_bar.colour, name)
        user.settle()
        images.append(user.plot_area.frame.images[0])
    for name in ("contours", "regions"):
        if getattr(user.window.commands, name).isEnabled():
            user.command(name)
            images.append(user.plot_area.frame.images[0])
    assert all(images.count(image) == 1 for image in images)


def test_keys_drive_the_timeline(user):
    user.example("Stretched")
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Right, Qt.Key.Key_Right):
        QTest.keyClick(user.window, key)
    assert user.player.iteration == 2
    QTest.keyClick(user.window, Qt.Key.Key_Space)
    assert user.player.playing


def test_opening_a_file_drops_a_recipe_whose_table_was_never_made(user, tmp_path):
    user.example("Blobs")
    before = user.session.document
    user.window.sidebar.recipe.groups.setValue(2)
    assert user.session.document.recipe.k == 2
    user.window.opener.open_file(tmp_path / "absent.csv")
    user.window.commands.truth.trigger()
    user.settle()
    assert user.session.document.view.truth
    assert user.session.document.table is before.table
    assert user.session.document.recipe == before.recipe
