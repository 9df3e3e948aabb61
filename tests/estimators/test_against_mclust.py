"""Against the figures that tests/data/mclust/make.R recorded from mclust."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn import cluster, mixture

from gmmstudio import GaussianMixture, KMeans, analyse, select_model
from tests.clouds import ari
from tests.everyday import DATA

FIGURES = json.loads((DATA / "mclust/figures.json").read_text())


def path_of(entry):
    return DATA.parents[1] / entry["file"]


def load(entry):
    table = pl.read_csv(path_of(entry), null_values="NA", infer_schema_length=None)
    table, label = table.drop_nulls(entry["columns"]), entry["label"]
    classes = label and np.unique(table[label].to_numpy(), return_inverse=True)[1]
    return table.select(entry["columns"]).to_numpy().astype(float), classes


def from_partition(entry, start, family, **options):
    model = GaussianMixture(max(start) + 1, family, tol=1e-12, labels_init=start, reg_covar=0)
    return model.set_params(**options).fit(load(entry)[0])


@pytest.mark.parametrize(
    ("name", "family"),
    [(name, family) for name, entry in FIGURES.items() for family in entry.get("families", ())],
)
def test_every_family_matches_mclust(name, family):
    entry = FIGURES[name]
    expected, model = entry["families"][family], from_partition(entry, entry["start"], family)
    assert model.n_parameters_ == expected["n_parameters"]
    assert model.log_likelihood_ > expected["log_likelihood"] - 1e-3
    # mclust stops short of the maximum in these two.
    assert model.log_likelihood_ < expected["log_likelihood"] + 1e-3 or family in ("VVE", "EVE")


def test_the_noise_fit_matches_mclust():
    entry = FIGURES["faithful"]
    expected = entry["noise"]
    model = from_partition(entry, expected["start"], "VVV", noise=True)
    assert model.log_likelihood_ == pytest.approx(expected["log_likelihood"], abs=1e-3)
    assert model.noise_weight_ == pytest.approx(expected["weight"], abs=1e-4)
    assert model.n_parameters_ == expected["n_parameters"]
    assert (model.predict(load(entry)[0]) == -1).sum() == expected["rows"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("through", ["estimators", "analyse"])
def test_the_default_fit_is_as_good_as_the_better_peer(seed, through):
    scores = []
    for name, entry in FIGURES.items():
        (X, classes), k = load(entry), entry["k"]
        if through == "estimators":
            model = GaussianMixture(k, random_state=seed).fit(X)
            log_likelihood, labels = model.log_likelihood_, model.predict(X)
            best = cluster.KMeans(k, n_init=20, random_state=0).fit(X).inertia_
            assert KMeans(k, random_state=seed).fit(X).inertia_ <= 1.001 * best, name
        else:
            options = {"k": k, "covariance": "full", "columns": entry["columns"], "seed": seed}
            result = analyse(path_of(entry), **options)
            log_likelihood, labels = result.criteria.log_likelihood, result.scores.labels
            assert not result.run.fit.problem.noise, name
        theirs = mixture.GaussianMixture(k, random_state=0).fit(X)
        bar = max(entry["full_log_likelihood"], theirs.score(X) * len(X))
        assert log_likelihood >= bar - 0.001 * len(X), name
        if entry["label"]:
            scores.append(
                [ari(classes, labels), ari(classes, theirs.predict(X)), entry["full_ari"]]
            )
    ours, *peers = np.mean(scores, axis=0)
    assert ours >= max(peers)


@pytest.mark.parametrize("seed", range(3))
def test_the_automatic_choice_is_as_good_as_mclusts(seed):
    for name, entry in FIGURES.items():
        X, _ = load(entry)
        assert select_model(X, random_state=seed).best.bic(X) <= entry["best_bic"] + 2, name


@pytest.mark.parametrize("seed", range(2))
def test_the_choice_goes_past_nine(seed):
    entry = FIGURES["fifteen"]
    assert select_model(load(entry)[0], random_state=seed).best.n_components == 15
    assert analyse(path_of(entry), seed=seed).model.mixture.k == 15
