"""The bootstrap, the table of models and cut-offs, against mclust's figures and closed forms."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

from gmmstudio import analyse, compare
from gmmstudio.analysis.summaries.profile_lines import Measure, profile_lines, profile_uncertainty
from gmmstudio.analysis.summaries.profiles import mean_probabilities
from gmmstudio.engine.inference.bootstrap import Refits, _relabelled
from gmmstudio.engine.model.component import pack
from gmmstudio.engine.monitor import Monitor
from gmmstudio.errors import Cancelled
from gmmstudio.resources import SAMPLE_DATA

FAITHFUL = SAMPLE_DATA / "faithful.csv"


@pytest.fixture(scope="module")
def faithful():
    return analyse(FAITHFUL, k=2, covariance="VVV", bootstrap=1999)


def two_groups(n, gap=12.0, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=n) + gap * (np.arange(n) % 4 == 0)


def test_standard_errors_are_those_of_mclust(faithful):
    found = faithful.uncertainty()
    np.testing.assert_allclose(found.weights.errors, [0.029224] * 2, rtol=0.08)
    expected = [[0.032943, 0.465058], [0.029477, 0.606537]]
    np.testing.assert_allclose(found.means.errors, expected, rtol=0.08)
    means = faithful.model.mixture.means
    np.testing.assert_allclose((found.means.high - means) / found.means.errors, 1.96, atol=0.25)


@pytest.mark.parametrize("n", [800, 40_000])
def test_errors_of_separate_groups_are_the_textbooks(n):
    found = analyse(two_groups(n), k=2, covariance="V", noise="off").uncertainty()
    np.testing.assert_allclose(found.weights.errors, np.sqrt(0.75 * 0.25 / n), rtol=0.1)
    np.testing.assert_allclose(
        found.means.errors[:, 0], (n * np.array([0.75, 0.25])) ** -0.5, rtol=0.12
    )


def test_counts_are_resampled_as_observations_and_survey_weights_as_rows():
    table = pl.DataFrame({"x": two_groups(200), "w": np.full(200, 16)})
    errors = [
        analyse(table, k=2, covariance="E", weights="w", weight_type=kind)
        .uncertainty()
        .weights.errors
        for kind in ("sampling", "counts")
    ]
    np.testing.assert_allclose(errors[0] / errors[1], 4, rtol=0.12)


def test_switched_labels_are_put_back(faithful):
    mixture = faithful.end.em.mixture
    packed = np.array([pack(mixture), pack(mixture.reordered(np.array([1, 0])))])
    refits = _relabelled(Refits(mixture, faithful.dataset.rows, np.zeros((2, 0)), packed))
    np.testing.assert_array_equal(refits.means, [mixture.means] * 2)


def test_the_bootstrap_reports_progress_and_can_be_cancelled():
    class Impatient(Monitor):
        def advance(self, fraction):
            assert 0 < fraction < 1
            raise Cancelled

    with pytest.raises(Cancelled):
        analyse(FAITHFUL, k=2, covariance="full").uncertainty(Impatient())


def test_a_cut_off_has_its_closed_form_errors_and_an_interval_that_resamples_bear_out():
    x = two_groups(600, gap=4)
    result = analyse(x, k=2, covariance="E", noise="off")
    (cut,), mixture = result.cut_offs, result.model.mixture
    (low, high), spread = mixture.means[:, 0], np.sqrt(mixture.variances[0, 0])

    def closed_form(mixture):
        (low, high), (a, b) = mixture.means[:, 0], mixture.weights
        return (low + high) / 2 + mixture.variances[0, 0] * np.log(a / b) / (high - low)

    assert cut.value == pytest.approx(closed_form(mixture), abs=1e-8)
    assert cut.too_high == pytest.approx(norm.sf(cut.value, low, spread))
    assert cut.too_low == pytest.approx(norm.cdf(cut.value, high, spread))
    random = np.random.default_rng(1)
    fits = (analyse(random.choice(x, 600), k=2, covariance="E", start="kmeans") for _ in range(60))
    by_hand = np.std([closed_form(fit.model.mixture) for fit in fits])
    assert result.uncertainty().cut_offs.errors[0] == pytest.approx(by_hand, rel=0.25)


def test_a_skewed_column_is_profiled_by_medians_in_the_files_units():
    random = np.random.default_rng(0)
    second = np.arange(900) % 3 == 0
    columns = {
        "noise": random.normal(size=900),
        "income": random.lognormal(3 + 4 * second, 0.5),
        "smoker": np.where(random.random(900) < 0.2 + 0.5 * second, "yes", "no"),
    }
    result = analyse(pl.DataFrame(columns), categorical="smoker", k=2)
    income, smoker, noise = profile_lines(result)
    assert [income.measure, smoker.measure, noise.measure] == [
        Measure.MEDIAN,
        Measure.SHARE,
        Measure.MEAN,
    ]
    medians = [np.median(columns["income"][second == each]) for each in (False, True)]
    np.testing.assert_allclose(income.centres, medians, rtol=0.01)
    assert smoker.centres[1] == pytest.approx(np.mean(columns["smoker"][second] == "yes"), abs=0.01)
    logs = np.log(columns["income"])
    assert income.separation == pytest.approx(np.corrcoef(logs, second)[0, 1] ** 2, abs=0.005)
    found = profile_uncertainty(result)
    assert np.all(income.sampling(found).low < medians)
    assert np.all(income.sampling(found).high > medians)
    own = columns["income"][second]
    assert found.means.errors[1, 1] == pytest.approx(own.std() / np.sqrt(300), rel=0.12)


def test_average_probabilities_are_the_means_of_the_exported_ones():
    result = analyse(SAMPLE_DATA / "iris.csv", k=3, covariance="EII")
    rows = pl.DataFrame(result.assignments()).group_by("cluster").agg(pl.col("^p_.*$").mean())
    np.testing.assert_allclose(mean_probabilities(result), rows.sort("cluster").drop("cluster"))


def test_each_line_of_the_comparison_is_the_fit_that_it_names():
    lines = compare(FAITHFUL, k="1-3", covariance="lpa").as_json()
    assert [(x["covariance"], x["tidylpa_model"]) for x in lines[::3]] == [
        *(("EEI", 1), ("VVI", 2), ("EEE", 3), ("VVV", 6))
    ]
    for line in lines:
        result = analyse(FAITHFUL, k=line["k"], covariance=f"model{line['tidylpa_model']}")
        assert line["converged"]
        assert line["lrt_p"] is None
        assert line["icl"] == pytest.approx(result.criteria.icl)
        assert line["smallest_share"] == pytest.approx(result.model.mixture.weights.min(), abs=1e-3)
    assert lines[-2]["sabic"] == pytest.approx(2287.313737, abs=1e-3)  # mclust's
    assert lines[-2]["entropy"] == pytest.approx(0.996315, abs=1e-5)


def test_the_test_finds_real_groups_and_its_p_values_are_otherwise_uniform():
    one, two, three = compare(two_groups(200, gap=5), k="1-3", covariance="E", lrt=199).models
    gain = two.criteria.log_likelihood - one.criteria.log_likelihood
    assert (one.lrt_p, two.lrt_p, two.lrt_statistic) == (None, 1 / 200, pytest.approx(2 * gain))
    assert three.lrt_statistic >= 0
    assert three.lrt_p > 0.05
    tables = (two_groups(100, gap=0, seed=seed) for seed in range(60))
    options = {"k": "1-2", "covariance": "E", "noise": "off", "lrt": 39}
    p = np.array([compare(x, seed=i, **options).models[1].lrt_p for i, x in enumerate(tables)])
    assert np.sum(p <= 0.05) <= 8  # 3 are expected
    assert 20 <= np.sum(p <= 0.5) <= 40


def test_models_that_the_data_cannot_determine_are_left_out_and_named():
    answers = np.random.default_rng(0).random((200, 3)) < 0.5
    comparison = compare(answers, k="1-3")
    assert [one.k for one in comparison.models] == [1, 2]
    assert "patterns of answers): LCA at K = 3" in comparison.notices[0].text
