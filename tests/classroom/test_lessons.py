"""Each lesson, run to see that what its text claims does happen."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from gmmstudio import GaussianMixture
from gmmstudio.analysis.fit.result import finish
from gmmstudio.analysis.fit.run import plan
from gmmstudio.analysis.pixel_fit import CHANNELS, POSITION
from gmmstudio.analysis.prepare.dataset import prepare
from gmmstudio.cli.main import main
from gmmstudio.engine.em.collapse import collapsed
from gmmstudio.engine.kmeans.lloyd import nearest_centres
from gmmstudio.files.saved.lessons import lessons

CLAIMS = {}


def claim(name):
    return lambda check: CLAIMS.setdefault(name, check)


def fit(document):
    return finish(plan(prepare(document.table, document.settings.data), document.settings))


def left_to_right(result):
    mixture = result.model.mixture
    return mixture.reordered(np.argsort(mixture.means[:, 0]))


def iterate_em(result):
    return np.array([state.em.log_likelihood for state in result.run.timeline()])


@pytest.mark.parametrize("name", lessons())
def test_a_lesson_shows_what_it_claims(name):
    lesson = lessons()[name]
    CLAIMS[name](*(fit(lesson.document(scene)) for scene in range(len(lesson.scenes))))


@claim("two-blobs")
def _(result):
    assert result.dataset.rows.n == 200
    np.testing.assert_allclose(left_to_right(result).means, [[-1, -1], [1, 1]], atol=0.25)
    assert (np.diff(iterate_em(result)) >= 0).all()


@claim("soft-assignment")
def _(result):
    unsure = result.scores.confidence < 0.9
    assert 3 <= unsure.sum() < 20
    assert np.abs(result.dataset.rows.values[unsure].sum(axis=1) - 5).max() < 1.5
    assert np.median(result.scores.confidence) > 0.99


@claim("one-dimension")
def _(result):
    mixture = left_to_right(result)
    np.testing.assert_allclose(mixture.weights, [0.4, 0.6], atol=0.04)
    np.testing.assert_allclose(mixture.means.ravel(), [2, 4], atol=0.12)
    np.testing.assert_allclose(np.sqrt(mixture.covariances.ravel()), [1, 2], atol=0.08)
    assert np.ptp(result.model.kmeans_centres) > 3


@claim("eggs")
def _(result):
    mixture = left_to_right(result)
    np.testing.assert_allclose(mixture.weights, [0.1, 0.15, 0.35, 0.25, 0.15], atol=0.01)
    np.testing.assert_allclose(mixture.means.ravel(), [12, 38, 58, 78, 135], atol=1)
    np.testing.assert_allclose(np.sqrt(mixture.covariances.ravel()), [2, 4, 5, 6, 11], rtol=0.1)


@claim("where-k-means-fails")
def _(*results):
    for mixture, kmeans in (result.agreements for result in results):
        assert mixture.accuracy > max(0.95, kmeans.accuracy + 0.08)


@claim("k-means-as-a-limit")
def _(soft):
    hard = fit(lessons()["k-means-as-a-limit"].document().with_settings(variance=0.01))
    np.testing.assert_allclose(soft.model.mixture.covariances, [12 * np.eye(2)] * 3)
    assert soft.scores.confidence.mean() < 0.9 < 0.999 < hard.scores.confidence.mean()
    np.testing.assert_allclose(hard.end.em.mixture.means, hard.end.kmeans.centres, atol=0.03)


@claim("local-optimum")
def _(poor, good):
    assert poor.end.em.converged
    assert poor.criteria.log_likelihood < good.criteria.log_likelihood - 50
    assert (poor.model.mixture.means[:, 1] < 0).sum() == 1
    assert good.agreements[0].accuracy > 0.98


@claim("collapse")
def _(result, *_):
    steps = [state.em for state in result.run.timeline()]
    restart = next(i for i, step in enumerate(steps) if step.reseeded)
    shown = [scene.iteration for scene in lessons()["collapse"].scenes]
    spreads = [np.sqrt(steps[at].mixture.variances[2].max()) for at in shown]
    assert spreads[0] > spreads[1] > 1 > 0.01 > spreads[2]
    assert shown[3] == restart
    spike = steps[restart - 1]
    assert spike.floored.tolist() == [False, False, True]
    np.testing.assert_allclose(spike.mixture.means[2], [0, 4], atol=0.05)
    assert spike.log_likelihood > result.end.em.log_likelihood + 5
    assert not collapsed(result.run.fit.problem, result.end.em).any()


@claim("overlap")
def _(together, apart):
    gains = np.diff(iterate_em(together))
    assert len(gains) > 10 * apart.end.em.iteration
    nearly_still = np.argmax(gains < 0.1)
    assert gains[nearly_still:].sum() > 1


@claim("too-many-components")
def _(*results):
    assert (np.diff([result.criteria.log_likelihood for result in results]) > 0).all()
    assert np.sign(np.diff([result.criteria.bic for result in results])).tolist() == [-1, -1, 1, 1]


@claim("moons-and-rings")
def _(moons, rings, *fine):
    for coarse, many in zip((moons, rings), fine, strict=True):
        assert max(each.ari for each in coarse.agreements) < 0.6
        assert many.agreements[0].ari < 0.3
        points = coarse.dataset.rows.values
        one_blob = GaussianMixture(1).fit(points).log_likelihood_
        assert many.criteria.log_likelihood - one_blob > 0.7 * len(points)


@claim("old-faithful")
def _(result):
    gains = np.diff(iterate_em(result))
    lull = gains[: gains[2:].argmax() + 2].min()
    assert 0 < 10 * lull < gains[2:].max()
    assert result.criteria.log_likelihood == pytest.approx(-1130.264, abs=0.01)  # as mclust's


@claim("covariance-shapes")
def _(*results):
    round_, upright, tied, full = (result.criteria for result in results)
    assert full.bic + 100 < tied.bic < min(round_.bic, upright.bic)


@claim("outliers")
def _(gaussian, t):
    assert gaussian.end.em.mixture.variances.max() > 4 * t.end.em.mixture.variances.max()
    np.testing.assert_allclose(left_to_right(t).means, [[-3, 0], [3, 0]], atol=0.2)


@claim("components-and-clusters")
def _(components, clusters):
    assert (components.run.grouping.n_clusters, clusters.run.grouping.n_clusters) == (8, 2)
    assert components.criteria.log_likelihood == clusters.criteria.log_likelihood
    assert components.agreements[0].ari < 0.4 < 0.95 < clusters.agreements[0].ari


@claim("variational-bayes")
def _(result):
    assert (result.end.em.mixture.k, result.run.grouping.n_clusters) == (6, 2)
    document = lessons()["variational-bayes"].document()
    stronger = (fit(document.with_settings(prior=prior)) for prior in (1.0, 10.0))
    assert [each.run.grouping.n_clusters for each in stronger] == [3, 6]


@claim("density")
def _(result, *_):
    assert result.criteria.log_likelihood == pytest.approx(-1130.264, abs=0.01)


@claim("three-dimensions")
def _(result):
    assert result.dataset.rows.d == 3
    species = result.dataset.usable.take(result.dataset.table.classes("species")[0])
    assert adjusted_rand_score(species, result.scores.labels) > 0.85


@claim("photo")
def _(colour, soft, position):
    def scatter(result, columns, labels):
        values = result.dataset.measured(columns)
        return sum(values[labels == k].var(axis=0).sum() * np.mean(labels == k) for k in range(5))

    nearest = nearest_centres(colour.dataset.rows, colour.end.kmeans.centres)
    assert scatter(colour, CHANNELS, nearest) < scatter(colour, CHANNELS, colour.scores.labels)
    variances = np.linalg.eigvalsh(colour.model.mixture.covariances)
    assert (variances[:, -1] > 25 * variances[:, 0]).any()
    assert (soft.scores.confidence < 0.9).mean() > 0.1
    with_position, without = (scatter(x, POSITION, x.scores.labels) for x in (position, colour))
    assert with_position < 0.8 * without


def test_the_lessons_data_can_be_generated(tmp_path, capsys):
    main(["generate", "--list"])
    recipes = {scene.data.recipe for lesson in lessons().values() for scene in lesson.scenes}
    kinds = {recipe.kind for recipe in recipes if recipe}
    assert kinds <= set(capsys.readouterr().out.split())
    assert main(["generate", "one-dimension", "-o", str(tmp_path / "one.csv")]) == 0
    lines = (tmp_path / "one.csv").read_text().splitlines()
    assert (lines[0], len(lines)) == ("x,label", 5001)
