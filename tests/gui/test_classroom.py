"""Half steps, lessons, dragging, painting and presenting, through the real widgets."""

import re
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from gmmstudio import Recipe, analyse
from gmmstudio.analysis.teaching.explanation import explain
from gmmstudio.cli.main import main
from gmmstudio.drawing.geometry import ellipse
from gmmstudio.drawing.theme import LIGHT
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.monitor import SILENT
from gmmstudio.files.saved.lessons import lessons
from gmmstudio.gui.classroom import commentary
from gmmstudio.gui.classroom.designer import Designer
from gmmstudio.gui.classroom.gallery import Gallery
from gmmstudio.gui.plot.hover import describe_row
from gmmstudio.resources import SAMPLES
from tests.gui.user import LEFT


def open_lesson(user, name):
    user.command("lessons")
    tile = user.window.findChild(Gallery).tiles[list(lessons()).index(name)]
    user.click(tile)
    return user.settle()


def half_step(user, name):
    user.click(user.window.transport.buttons[name])
    user.wait(lambda: user.player.position == user.player.half_step)
    user.settle()
    mixture, kmeans = user.plot_area.frame.pictures
    return {
        "colours": mixture.point_colours.colours.tolist(),
        "ellipses": mixture.strokes[0].points.tolist(),
        "labels": kmeans.point_colours.colours.tolist(),
        "centres": kmeans.markers[0].trail[-1].tolist(),
    }


def changes(before, after):
    return {part for part in before if before[part] != after[part]}


def test_half_steps_move_one_thing_at_a_time_both_ways(user):
    open_lesson(user, "two-blobs")
    explainer = user.window.classroom.explainer
    grey, start, moved = (half_step(user, name) for name in ("first", "forward", "forward"))
    assert len({*grey["colours"], *grey["labels"]}) == 1
    assert changes(grey, start) == {"colours", "labels"}
    assert changes(start, moved) == {"ellipses", "centres"}
    assert explainer.heading.text() == "M-step 1"
    first, second = (state.em for state in user.session.fit.timeline[:2])
    gain = second.log_likelihood - first.log_likelihood
    assert f"the log-likelihood by {gain:.3g}." in explainer.sentence.text()
    raised = user.plot_area.cards[0].trace.heights[0]
    assert first.log_likelihood < raised < second.log_likelihood
    curves = explainer.plot.step
    assert np.nanmax(curves.bounds - curves.likelihoods) == pytest.approx(0, abs=1e-9)

    assert changes(moved, half_step(user, "forward")) == {"colours", "labels"}
    assert explainer.heading.text() == "E-step 2"
    assert half_step(user, "back") == moved
    assert user.window.transport.count.text().startswith("½ of")


@pytest.mark.parametrize("spread", 10.0 ** np.arange(-5, 7))
def test_the_numbers_of_a_half_step_suit_any_units(spread):
    mixture = Mixture(np.ones(1), np.array([[-30 * spread]]), np.array([[[(3 * spread) ** 2]]]))
    step = SimpleNamespace(mixture=mixture, counts=np.ones(1))
    look = SimpleNamespace(number=1, components={0: "teal"})
    cells = re.findall(r"&nbsp;([^<]*)", commentary.parameters(step, (look,), LIGHT, counts=False))
    shown = [float(cell.replace("−", "-").replace(",", "")) for cell in cells[-2:]]
    assert shown == pytest.approx([-30 * spread, 3 * spread])


def test_hovering_works_the_responsibilities_out(user):
    open_lesson(user, "soft-assignment")
    workings = re.findall(
        r"([\d.e-]+) × ([\d.e-]+) ÷ ([\d.e-]+) = ([\d.]+)%", describe_row(user.plot_area.scene, 0)
    )
    numbers = np.array(workings, float)
    assert len(numbers) == 2
    np.testing.assert_allclose(
        100 * numbers[:, 0] * numbers[:, 1] / numbers[:, 2], numbers[:, 3], atol=0.6
    )


def test_scenes_and_the_variance_slider(user):
    open_lesson(user, "local-optimum")
    card = user.window.classroom.lesson
    user.click(card.scenes[1])
    assert user.settle().agreements[0].accuracy > 0.98
    assert card.outcomes.text().count("likelihood") == 2

    soft = open_lesson(user, "k-means-as-a-limit")
    QTest.keyClick(card.variance.slider, Qt.Key.Key_Home)
    assert user.settle().scores.confidence.mean() > 0.999 > soft.scores.confidence.mean()
    assert user.player.iteration == user.player.last


def test_colours_and_likelihood_follow_a_dragged_mean_and_em_carries_on(user):
    before = user.example("Blobs")
    pane, card = user.plot_area.panes[0], user.plot_area.cards[0]
    mean, value, image = (
        before.end.em.mixture.means[0],
        card.value.text(),
        user.plot_area.frame.images[0],
    )
    QTest.mousePress(pane.viewport(), LEFT, pos=user.spot(pane, mean))
    for offset in ((1, 1), (3, 2)):
        QTest.qWait(15)
        QTest.mouseMove(pane.viewport(), user.spot(pane, mean + offset))
    user.settle()
    assert card.value.text() != value
    assert user.plot_area.frame.images[0] != image
    in_hand = card.value.text()

    QTest.mouseRelease(pane.viewport(), LEFT, pos=user.spot(pane, np.add(mean, (3, 2))))
    after = user.settle()
    start = user.session.fit.timeline[0]
    np.testing.assert_allclose(start.em.mixture.means[0], np.add(mean, (3, 2)), atol=0.15)
    assert f"{-start.em.log_likelihood:,.3f}" in in_hand
    assert after.criteria.log_likelihood == pytest.approx(before.criteria.log_likelihood, abs=1e-2)

    user.command("copy_python")
    exec(QGuiApplication.clipboard().text(), scope := {})
    assert scope["result"].end.em.log_likelihood == after.end.em.log_likelihood
    assert user.command("undo").end.em.iteration == before.end.em.iteration


def test_an_ellipse_turns_and_stretches_to_the_pointer(user):
    mixture = user.example("Blobs").end.em.mixture
    mean, target = mixture.means[1], np.array([4.0, 4.0])
    user.drag(
        user.plot_area.panes[0],
        [ellipse(mean, mixture.covariances[1], 0.95)[0], mean + 2, mean + target],
    )
    user.settle()
    start = user.session.fit.timeline[0].em.mixture
    np.testing.assert_allclose(start.means[1], mean)
    assert target @ np.linalg.solve(start.covariances[1], target) == pytest.approx(5.99, rel=0.1)
    assert start.covariances[1][0, 1] > 1


def test_a_click_adds_or_removes_a_component(user):
    mean = user.example("Blobs").end.em.mixture.means[0]
    pane = user.plot_area.panes[0]
    user.command("components")
    user.click(pane.viewport(), user.spot(pane, mean))
    assert user.settle().model.mixture.k == user.window.sidebar.model.k.value() == 2
    QTest.qWait(QGuiApplication.styleHints().mouseDoubleClickInterval())
    user.click(pane.viewport(), user.spot(pane, mean + 1))
    assert user.settle().agreements[0].accuracy > 0.99
    np.testing.assert_allclose(
        user.session.fit.timeline[0].em.mixture.means[2], mean + 1, atol=0.15
    )


def test_painting_on_a_blank_canvas_with_undo_and_redo(user):
    user.command("canvas")
    pane = user.plot_area.panes[0]
    user.wait(lambda: pane.frame_viewport.bounds.width >= 20)

    def stroke(*points):
        user.drag(pane, points)
        user.settle()
        return user.session.document.table.cells.to_numpy()

    left = stroke((-6, -5), (-6, -2), (-6, 2), (-6, 5))
    both = stroke((5, 0), (5.5, 0), (6, 0))
    assert (left[:, 0] < 0).all()
    assert (both[len(left) :, 0] > 0).all()
    assert user.result.dataset.rows.n == len(both) > len(left) > 10

    user.command("carry")
    moved = stroke((5, 0), (5, 2), (5, 4))
    shifted = np.flatnonzero(moved[:, 1] != both[:, 1])
    assert shifted.min() >= len(left)
    np.testing.assert_allclose(moved[shifted] - both[shifted], [[0, 4]] * len(shifted), atol=0.1)
    user.command("erase")
    assert len(stroke((-6, -6), (-6, 0), (-6, 6))) < len(moved) - len(left) / 2

    for expected in (moved, both, left, np.zeros((0, 2))):
        user.command("undo")
        np.testing.assert_array_equal(user.session.document.table.cells.to_numpy(), expected)
    assert user.command("redo").dataset.rows.n == len(left)


def test_a_scene_replaces_data_that_is_still_being_generated(user):
    open_lesson(user, "local-optimum")
    user.window.sidebar.recipe.rows.setValue(10)
    user.window.classroom.lesson.scenes[1].click()
    assert user.settle().dataset.rows.n == lessons()["local-optimum"].document(1).table.n_rows


def test_a_stroke_outlasts_a_change_of_columns(user):
    user.open(SAMPLES["Iris"])
    user.choose(user.window.view_bar.across, "sepal_length")
    user.command("spray")
    pane = user.plot_area.panes[0]
    stroke = pane.box.begin(np.array([150.0, 150.0]), False)
    stroke.move(np.array([150.0, 150.0]))
    user.window.sidebar.columns.columns.item(3).setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    stroke.finish()
    rows = user.settle().dataset.rows
    assert rows.d == 3
    assert rows.n > 150


def test_spraying_on_a_file_keeps_its_cells_as_written(user, tmp_path):
    user.open(SAMPLES["Palmer penguins"])
    user.command("spray")
    pane = user.plot_area.panes[0]
    user.click(pane.viewport(), QPoint(150, 150))
    assert "only on measurements" in user.message
    user.choose(user.window.view_bar.across, "bill_length")
    user.settle()
    user.drag(pane, [(55, 14), (56, 14), (57, 14)])
    user.settle()
    user.command("export_rows", tmp_path / "more.csv")
    rows, original = (
        pl.read_csv(p, infer_schema=False)
        for p in (tmp_path / "more.csv", SAMPLES["Palmer penguins"])
    )
    assert rows[:344].select(original.columns).equals(original)
    assert rows[344:]["bill_length_mm"].cast(float).mean() == pytest.approx(56, abs=1.5)
    assert rows[344:]["cluster"].null_count() == 0


def test_a_designed_mixture_is_sampled_in_two_steps_and_fitted(user):
    user.command("design")
    designer = user.window.findChild(Designer)
    assert not designer.grab().isNull()
    designer.weights[0].setValue(100)
    user.click(designer.step)
    picked = designer.board.picked
    assert not len(designer.board.points)
    user.click(designer.step)
    assert designer.board.labels.tolist() == [picked]
    designer.undo.activated.emit()
    assert not len(designer.board.points)
    designer.redo.activated.emit()
    assert len(designer.board.points) == 1
    for _ in range(5):
        user.click(designer.batch)
    user.click(designer.use)
    user.settle()
    user.click(user.window.sidebar.model.find_best)
    np.testing.assert_allclose(user.settle().model.mixture.weights, [2 / 3, 0.2, 2 / 15], atol=0.04)


def test_against_the_truth(user):
    user.example("Stretched")
    plain = len(user.plot_area.frame.pictures[0].strokes)
    user.command("truth")
    user.command("four_panes")
    mixture, _, classes, unlabelled = user.plot_area.frame.pictures
    assert len(mixture.strokes) == plain + 3
    assert (
        len(set(classes.point_colours.colours)),
        len(set(unlabelled.point_colours.colours)),
    ) == (3, 1)

    dataset = user.command("supervise").dataset
    means = [dataset.rows.values[dataset.classes == k].mean(axis=0) for k in range(3)]
    assert user.player.position == 0
    np.testing.assert_allclose(user.plot_area.scene.mixture.means, means)


def test_presenting_is_large_and_driven_by_keys(user):
    first = user.example("Stretched")
    title = user.plot_area.cards[0].caption
    small = title.fontMetrics().height()
    user.command("present")
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    assert user.window.isFullScreen()
    assert title.fontMetrics().height() > small
    QTest.keyClick(user.window, Qt.Key.Key_R)
    assert user.settle().run.settings.seed == first.run.settings.seed + 1
    QTest.keyClick(user.window, Qt.Key.Key_Escape)
    assert user.window.sidebar.isVisible()
    assert title.fontMetrics().height() == small


def test_a_run_is_exported_as_an_animation(user, tmp_path, monkeypatch):
    monkeypatch.setattr("PySide6.QtWidgets.QDialog.exec", lambda _: 1)
    last = user.example("Blobs").end.iteration
    user.command("export_animation", tmp_path / "window")
    main(
        ["fit", str(SAMPLES["Old Faithful"]), "-k", "2", "--animation", str(tmp_path / "line.gif")]
    )
    with Image.open(tmp_path / "window.gif") as window, Image.open(tmp_path / "line.gif") as line:
        assert window.n_frames > min(last, 10)
        assert line.n_frames > 3


def test_an_excluded_row_stays_excluded_when_others_are_erased(user):
    user.open(SAMPLES["Old Faithful"])
    user.session.change(user.session.document.with_data(exclude_rows="272"))
    user.command("erase")
    user.drag(user.plot_area.panes[0], [(1.8, 50), (2, 52), (2.2, 54)])
    dataset = user.settle().dataset
    assert dataset.table.n_rows < 272
    assert dataset.settings.exclude_rows == str(dataset.table.n_rows)


def test_a_saved_lesson_opens_at_its_scene(user, tmp_path):
    user.window.opener.open_document(lessons()["where-k-means-fails"].document)
    user.settle()
    card = user.window.classroom.lesson
    user.click(card.scenes[2])
    user.settle()
    user.command("save", tmp_path / "lesson.gmmstudio")
    user.example("Blobs")
    user.open(tmp_path / "lesson.gmmstudio")
    assert [button.isChecked() for button in card.scenes[:3]] == [False, False, True]


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("tied", "Σk=∑jWjn"),
        ("diag", "Σk=diag(Wk)nk"),
        ("VII", "Σk=tr(Wk)Inkd"),
        ("VEV", "λkDkADkT"),
    ],
)
def test_the_m_step_shown_is_that_of_the_family(family, expected):
    run = analyse(Recipe("blobs", 200), k=2, covariance=family, start="random").run
    step = explain(run, list(run.timeline()), 0.5, False, SILENT)
    assert expected in re.sub(r"<.*?>|&nbsp;|\s", "", commentary.formula(step, LIGHT))
