"""The workbench's numbers, against scikit-learn, SciPy and plain counting."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from scipy.stats.contingency import association
from sklearn import metrics
from sklearn.cluster import KMeans

from gmmstudio import analyse
from gmmstudio.analysis.document.tags import Tag
from gmmstudio.analysis.summaries.choice_of_k import (
    compare_models,
    converge_leaders,
    elbow_of,
    leading_families,
    plotted_range,
    ranked_models,
    with_result,
)
from gmmstudio.analysis.summaries.comparison import compare
from gmmstudio.analysis.summaries.crosstab import Crosstab, Link, links_of
from gmmstudio.analysis.summaries.crosstab import association as our_association
from gmmstudio.analysis.summaries.listing import Field, Listing, Subset
from gmmstudio.analysis.summaries.measures import normalised_mutual_information, silhouettes
from gmmstudio.analysis.summaries.profile_lines import Measure, ProfileLine
from gmmstudio.analysis.summaries.profiles import ClusterSummary, Profiles, profiles_of, rivals_of
from gmmstudio.analysis.summaries.text import model_sentence
from gmmstudio.data.generators import KINDS, Recipe
from gmmstudio.drawing.charts.cluster_tables import profile_table
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle
from gmmstudio.engine.agreement import contingency
from gmmstudio.engine.model.functions import Function
from gmmstudio.options.fit_options import Criterion
from gmmstudio.resources import SAMPLE_DATA

labellings = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), min_size=1, max_size=60)


@given(labellings)
def test_nmi_equals_scikit_learns(pairs):
    first, second = np.array(pairs).T
    ours = normalised_mutual_information(contingency(first, second, (5, 4)))
    assert ours == pytest.approx(metrics.normalized_mutual_info_score(first, second), abs=1e-9)


@pytest.mark.parametrize("offset", [0, 1e8])
def test_silhouette_equals_scikit_learns_with_noise_and_a_lone_row(offset):
    rng = np.random.default_rng(0)
    labels = np.append(rng.integers(-1, 3, 600), 7)
    points = rng.normal(size=(601, 3)) + labels[:, None]
    ours, undefined = silhouettes(points + offset, [labels, np.zeros(601, int)])
    assert ours == pytest.approx(metrics.silhouette_score(points[labels >= 0], labels[labels >= 0]))
    assert np.isnan(undefined)


def test_the_comparison_equals_scikit_learns(result):
    found, values, classes = compare(result), result.dataset.rows.values, result.dataset.classes
    ours, theirs = result.scores.labels, result.kmeans_labels
    for side, labels in ((found.mixture, ours), (found.kmeans, theirs)):
        marks = side.marks
        assert side.silhouette == pytest.approx(metrics.silhouette_score(values, labels))
        assert marks.nmi == pytest.approx(metrics.normalized_mutual_info_score(classes, labels))
        assert marks.agreement.ari == pytest.approx(metrics.adjusted_rand_score(classes, labels))
        assert np.array_equal(marks.confusion.counts, metrics.confusion_matrix(classes, labels))
        accuracy = metrics.accuracy_score(classes, marks.order[labels])
        assert marks.agreement.accuracy == pytest.approx(accuracy)
    assert np.array_equal(found.table.counts, metrics.confusion_matrix(theirs, ours))
    assert found.n_disputed == len(values) - np.trace(found.table.counts[found.partners]) > 0


def test_a_sampled_silhouette_is_near_the_whole_one():
    result = analyse(Recipe("blobs", n=6000), k=3, covariance="tied", start="kmeans")
    found = compare(result)
    whole = metrics.silhouette_score(result.dataset.rows.values, result.kmeans_labels)
    assert found.n_sampled < 6000
    assert found.kmeans.silhouette == pytest.approx(whole, abs=0.01)


def test_the_elbow_equals_scikit_learns(result):
    values, elbow = result.dataset.rows.values, elbow_of(result.dataset, [1, 2, 3], seed=0)
    theirs = [KMeans(k, n_init=10, random_state=0).fit(values) for k in elbow.ks]
    assert elbow.inertias == pytest.approx([fit.inertia_ for fit in theirs], rel=1e-3)
    assert elbow.silhouettes[1] == pytest.approx(
        metrics.silhouette_score(values, theirs[1].labels_)
    )


def cramers_v(counts):
    return our_association(counts)[0]


def test_cramers_v_tends_to_scipys_and_discounts_chance():
    counts = np.array([[50, 10, 5], [8, 40, 12]]) * 1000
    assert cramers_v(counts.astype(float)) == pytest.approx(association(counts), abs=1e-4)
    chance = np.random.default_rng(0).poisson(5, (50, 20, 3))
    ours = np.mean([cramers_v(table.astype(float)) for table in chance])
    assert ours < np.mean([association(table) for table in chance]) / 4
    assert cramers_v(np.array([[3.0, 4.0]])) == cramers_v(np.eye(2)) == 0


def test_a_slight_link_that_chance_cannot_explain_is_not_called_none():
    counts = np.array([[5200, 4800], [4750, 5250]])
    groups, clusters = (np.repeat(each.ravel(), counts.ravel()) for each in np.indices((2, 2)))
    link = Link.of("sex", Crosstab.of(groups, ("f", "m"), clusters, 2))
    assert link.p == pytest.approx(chi2_contingency(counts, correction=False).pvalue)
    assert (link.p < 1e-9, link.verdict) == (True, "very weak")


def test_a_tight_cluster_keeps_its_decimals_beside_wide_ones():
    means, spreads = np.array([3.67, 150, 400]), np.array([1.0, 40, 90])
    line = ProfileLine("x", 0, Measure.MEAN, means, spreads, 0.9, Function(), 180, 170)
    profiles = Profiles((ClusterSummary(50, 1 / 3, ""),) * 3, (line,))
    styles = [ClusterStyle(c, c + 1, Tag("", "#000000"), frozendict()) for c in range(3)]
    assert [profile_table(profiles, styles).text(0, k) for k in (0, 1)] == [
        "3.67\n± 1.00",
        "150\n± 40",
    ]


def test_short_runs_are_marked_and_the_leading_families_converge_to_a_full_search():
    result = analyse(SAMPLE_DATA / "iris.csv", regularize="off")
    before = ranked_models(result.run.fit.candidates, result.dataset, Criterion.BIC)
    assert sum(one.converged for one in before) <= 3
    cells = converge_leaders(result.run.fit.candidates, result)
    ranked = ranked_models(cells, result.dataset, Criterion.BIC)
    curves = [one for one in ranked if one.family in leading_families(ranked) and not one.reason]
    assert len(curves) > 12
    for one in curves:
        alone = analyse(SAMPLE_DATA / "iris.csv", k=one.k, covariance=one.family.code, noise="off")
        assert one.converged
        assert one.value <= alone.criteria.bic + 0.01


def test_bic_is_credited_with_the_choice_only_if_no_rule_overrode_it():
    chosen = analyse(SAMPLE_DATA / "faithful.csv", k="1-3", covariance="tied")
    assert "Chosen by BIC from 3 models" in model_sentence(chosen)
    first, *rest = chosen.run.fit.candidates
    inflated = replace(first.criteria, log_likelihood=0.0)
    cells = (replace(first, criteria=inflated, reason="a component collapsed"), *rest)
    sentence = model_sentence(
        replace(chosen, run=replace(chosen.run, fit=replace(chosen.run.fit, candidates=cells)))
    )
    assert "Chosen by BIC" not in sentence
    assert "1 with a lower BIC was passed over" in sentence
    assert sentence.endswith("because a component collapsed.")


def test_links_are_strongest_first_and_count_the_right_rows(result):
    links = links_of(result)
    assert [link.column for link in links[:2]] == ["species", "island"]
    assert {link.column: link.verdict for link in links[2:]} == dict.fromkeys(
        ["sex", "year"], "no clear"
    )
    table = links[1].table
    island = result.dataset.usable.take(result.dataset.table.cells["island"].to_numpy())
    wanted = (island == table.names[1]) & (result.scores.labels == 0)
    assert np.array_equal(table.rows_in(1, 0), wanted)
    assert table.counts[1, 0] == wanted.sum() > 0


def test_links_bin_numbers_pool_rare_groups_and_pass_over_identifiers(tmp_path):
    rng, index = np.random.default_rng(0), np.arange(400)
    x = rng.normal(size=400) + 8 * (index % 2)
    columns = {"id": index, "x": x, "twin": x + 1, "town": [f"t{i}" for i in index // 10]}
    pl.DataFrame(columns).write_csv(tmp_path / "t.csv")
    twin, town = links_of(analyse(tmp_path / "t.csv", k=2, columns=["x"]))
    assert (twin.column, twin.table.counts.sum(axis=1).tolist()) == ("twin", [100] * 4)
    assert (town.table.names[-1], town.table.counts.sum()) == ("(others)", 400)


def test_profiles_are_in_the_files_units(result):
    profiles = profiles_of(result)
    mass = result.dataset.usable.take(result.dataset.table.column("body_mass_g").numbers)
    gentoo = mass[result.scores.labels == 1]
    (line,) = (each for each in profiles.lines if each.name == "body_mass_g")
    assert profiles.outline[1].size == len(gentoo)
    assert line.centres[1] == pytest.approx(gentoo.mean(), rel=1e-3)
    assert line.spreads[1] == pytest.approx(gentoo.std(), rel=1e-2)
    assert "high flipper_length_mm" in profiles.outline[1].traits
    assert rivals_of(result)[0].bic == pytest.approx(result.criteria.bic)


def test_the_table_of_models_agrees_with_the_fit_and_leaves_bad_ones_off_the_scale(result):
    ranked = ranked_models(
        with_result(compare_models(result), result), result.dataset, Criterion.BIC
    )
    own = next(one for one in ranked if (one.k, one.family.code) == (3, "VVV"))
    low, high = plotted_range(ranked)
    assert own.value == pytest.approx(result.criteria.bic)
    assert low == ranked[0].value < own.value < high
    assert high - low < (max(one.value for one in ranked) - low) / 5


@pytest.mark.parametrize(
    ("kind", "label", "words"),
    [
        ("blobs", "", "Either method will do"),
        ("blobs", None, "equally well"),
        ("stretched", "", "mixture probably suits.*round clusters"),
        ("unequal-spreads", None, "mixture matches.*equal spreads"),
        ("unequal-sizes", None, "mixture matches.*similar sizes"),
        ("moons", "", "Neither.*not bell-shaped"),
        ("rings", None, "Neither.*not bell-shaped"),
    ],
)
def test_the_verdict_follows_the_data(kind, label, words):
    result = analyse(Recipe(kind), k=KINDS[kind].k, covariance="full", label=label)
    assert re.search(words, compare(result).verdict)


def test_the_verdict_admits_that_kmeans_wins(tmp_path):
    rng = np.random.default_rng(0)
    half = np.concatenate([rng.normal(0, 1, 300), rng.normal(0, 2.5, 300)])
    x = np.concatenate([half, -half])
    pl.DataFrame({"x": x, "label": np.where(x > 0, "high", "low")}).write_csv(tmp_path / "t.csv")
    result = analyse(tmp_path / "t.csv", k=2, covariance="V", noise="off")
    assert compare(result).verdict.startswith("K-means matches “label” better")


def test_rows_sort_as_numbers_with_gaps_last_and_filter_by_their_results(result):
    listing = Listing.of(result)
    length, sex = (listing.columns.index(name) for name in ("bill_length_mm", "sex"))
    lengths = [float(listing.value(row, length)) for row in listing.ordered(None, length, True)]
    assert lengths == sorted(lengths, reverse=True)
    by_cluster = listing.ordered(None, listing.columns.index(Field.CLUSTER), True)
    assert np.array_equal(by_cluster, np.argsort(-result.scores.labels, kind="stable"))
    sexes = [listing.value(row, sex) for row in listing.ordered(None, sex, False)]
    assert (sexes[0], sexes[-1] in ("female", "male")) == ("female", False)
    exported = pl.DataFrame(result.assignments()).drop_nulls()
    assert np.array_equal(listing.rows_of(Subset.UNCERTAIN), exported["uncertainty"] > 0.2)
    assert np.array_equal(listing.rows_of(Subset.ATYPICAL), exported["typicality"] < 0.01)
    assert np.array_equal(listing.rows_of(2), exported["cluster"] == 2)
