"""What a lecturer does: own lessons, presenting, the density, the 3-D view and the prior."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QStandardPaths
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox
from scipy.stats import multivariate_normal

from gmmstudio.files.saved.lessons import lessons
from gmmstudio.gui.commands.opener import recent_files
from gmmstudio.resources import SAMPLES


def open_lesson(user, name, scene=0):
    user.window.opener.open_lesson(lessons()[name])
    user.settle()
    if scene:
        user.click(user.window.classroom.lesson.scenes[scene])
    return user.settle()


def picture(user):
    return user.plot_area.frame.pictures[0]


def test_a_teacher_saves_scenes_and_a_student_opens_them(user, tmp_path):
    user.open(SAMPLES["Old Faithful"])
    user.command("heat_map")
    faithful = user.result.criteria.log_likelihood
    user.command("save_lesson")
    editor = user.window.lesson_editor
    QTest.keyClicks(editor.title, "<b>Week 3")
    QTest.keyClicks(editor.text, 'Look "closely" at $this\\')
    user.example("Blobs")
    user.player.seek(2)
    means = user.plot_area.scene.mixture.means
    user.click(editor.add)
    QTest.keyClicks(editor.label, " & more")
    user.paths.append(path := tmp_path / "week 3.gmmlesson")
    user.click(editor.save)
    user.settle()
    assert str(SAMPLES["Old Faithful"].parent) not in path.read_text()

    card = user.window.classroom.lesson
    assert user.open(path).criteria.log_likelihood == faithful
    assert (card.title.text(), card.text.text()) == ("<b>Week 3", 'Look "closely" at $this\\')
    assert picture(user).density_map
    user.command("next_scene")
    assert (user.player.position, picture(user).density_map) == (2, None)
    np.testing.assert_allclose(user.plot_area.scene.mixture.means, means)

    user.command("save", tmp_path / "mine.gmmstudio")
    path.unlink()
    user.example("Blobs")
    user.open(tmp_path / "mine.gmmstudio")
    assert card.isVisible()
    assert card.scenes[1].isChecked()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "newer"),
        ("gmmstudio-lesson", "other", "not a GMM Studio lesson"),
        ('"blobs"', '"none"', "damaged"),
        ("{", "", "not a whole lesson"),
        ("fit = {", "fit = { k = 0, ", "not a whole lesson"),
        ("view = {", "view = { threshold = 7.0, ", "not a whole lesson"),
        ('kind = "blobs"', 'sample = "other.csv"', "not a whole lesson"),
    ],
)
def test_a_bad_lesson_gets_one_sentence_and_loses_nothing(user, tmp_path, old, new, message):
    good = 'format = "gmmstudio-lesson"\nversion = 1\ndata = { kind = "blobs", n = 90 }\n'
    good += "fit = { seed = 1 }\nview = { trails = false }\n"
    (path := tmp_path / "a.gmmlesson").write_text(good)
    before = user.open(path)
    assert before.dataset.rows.n == 90
    path.write_text(good.replace(old, new))
    assert user.open(path) is before
    assert message in user.message


def test_presenting_neither_asks_nor_plays_nor_loses_work(user, tmp_path, monkeypatch):
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path / "app"))
    open_lesson(user, "three-dimensions")
    assert "left without a cluster" in user.message
    user.command("present")
    user.window.messages.remark("")
    assert not user.message

    open_lesson(user, "soft-assignment")
    user.command("erase")
    user.drag(user.plot_area.panes[0], [(1, 1), (1.2, 1.2)])
    left = user.settle().dataset.rows.n
    user.window.commands.next_scene.trigger()  # no answer is ready, so a question would fail
    user.wait(lambda: user.session.document.view.lesson == "one-dimension" and user.result)
    assert (user.player.playing, user.player.position) == (False, 0)
    user.command("present")
    assert "Open recent" in user.message
    assert user.open(recent_files()[0]).dataset.rows.n == left < 200


def test_dragging_a_component_renumbers_nothing(user):
    open_lesson(user, "local-optimum")
    numbers = {style.index: style.number for style in user.session.styles}
    small = user.session.styles[-1].index
    user.command("last")
    user.drag(user.plot_area.panes[0], [user.result.end.em.mixture.means[small], (2, -2), (4, -6)])
    result = user.settle()
    assert {style.index: style.number for style in user.session.styles} == numbers
    np.testing.assert_allclose(result.model.mixture.means[3], [3, -6], atol=0.2)
    assert (np.diff(result.model.mixture.weights) > 0).any()
    assert user.command("find_best").run.settings.numbers is None


def test_the_threshold_rings_the_rows_outside_it_and_is_dragged_in_one_step(user):
    result = open_lesson(user, "density", 2)
    mixture, pane = result.model.mixture, user.plot_area.panes[0]
    shapes = [*zip(mixture.weights, mixture.means, mixture.covariances, strict=True)]

    def density(points):
        return sum(w * multivariate_normal(m, c).pdf(points) for w, m, c in shapes)

    xs = np.linspace(3.1, 4.3, 400)
    line = np.column_stack([xs, np.full_like(xs, 80)])
    shown = picture(user).density_map
    on_curve = line[np.argmax(shown.at(line) > shown.level)]
    user.drag(pane, [on_curve, (3.5, 80), (3.7, 80)])
    user.settle()
    points = picture(user).scene.cloud.points.T
    expected = np.count_nonzero(density(points) < density([3.7, 80]))
    assert picture(user).anomalies.shape[1] == pytest.approx(expected, abs=3)
    assert user.session.document.view.threshold == pytest.approx(expected / 272, abs=0.07)
    assert user.result is result
    user.command("undo")
    assert user.session.document.view.threshold == 0.02


def test_a_sample_from_the_fit_lies_like_the_data(user):
    open_lesson(user, "density", 1)
    sample, points = picture(user).sample, picture(user).scene.cloud.points.T
    np.testing.assert_allclose(sample.mean(axis=0), points.mean(axis=0), rtol=0.06)
    np.testing.assert_allclose(np.cov(sample.T), np.cov(points.T), rtol=0.15)


def test_the_3_d_view_turns_rigidly_and_its_ellipsoids_touch_their_outlines(user):
    result = open_lesson(user, "three-dimensions")
    before = picture(user).scene.cloud
    user.drag(user.plot_area.panes[0], [QPoint(90, 60), QPoint(150, 60), QPoint(270, 60)])
    assert user.settle() is result
    after = picture(user).scene.cloud
    assert after.turn == pytest.approx((before.turn[0] + 90, before.turn[1]), abs=1)
    first, second = (cloud.projection.space.matrix for cloud in (before, after))
    np.testing.assert_allclose(first.T @ first, second.T @ second, atol=1e-12)

    marginal = after.projection.of_mixture(result.end.em.mixture)
    for arc in picture(user).strokes[3:6]:  # those of the first component, after three outlines
        offsets = arc.points - marginal.means[0]
        squares = (offsets @ np.linalg.inv(marginal.covariances[0]) * offsets).sum(axis=1)
        np.testing.assert_allclose(squares[[0, -1]], -2 * np.log(0.05))
        assert squares.max() <= squares[0] + 1e-9


def test_spare_components_fade_until_the_prior_is_slid_up(user, tmp_path):
    open_lesson(user, "variational-bayes")
    user.command("last")
    assert sorted(round(marker.opacity, 2) for marker in picture(user).markers) == [0] * 4 + [1] * 2
    bounds = user.plot_area.cards[0].trace.values
    assert (np.diff(bounds[1:]) > -1e-9).all()
    user.command("save", tmp_path / "faded.gmmstudio")

    user.window.classroom.lesson.prior.slider.setSliderPosition(10)  # a prior of 10
    assert user.settle().run.grouping.n_clusters == 6
    assert user.command("find_best").run.settings.prior == 0

    user.command("undo")
    user.command("undo")
    assert user.open(tmp_path / "faded.gmmstudio").run.grouping.n_clusters == 2
    np.testing.assert_array_equal(user.plot_area.cards[0].trace.values, bounds)


def test_closing_asks_about_a_lesson_that_is_half_written(user):
    user.example("Blobs")
    user.command("save_lesson")
    QTest.keyClicks(user.window.lesson_editor.text, "Watch")
    user.answers.append(QMessageBox.StandardButton.Cancel)
    assert not user.window.close()
    assert user.window.lesson_editor.text.toPlainText() == "Watch"
