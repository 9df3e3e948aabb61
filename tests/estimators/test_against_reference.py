import json

import numpy as np
import polars as pl
import pytest

from gmmstudio import GaussianMixture, KMeans, analyse, select_model
from gmmstudio.engine.model.families import MULTIVARIATE
from tests.clouds import ari


@pytest.fixture(scope="module")
def reference(shared):
    return lambda name: json.loads((shared / "reference" / name).read_text())


@pytest.fixture(scope="module")
def load(shared):
    def load(entry):
        table = pl.read_csv(
            shared / "reference" / entry["file"], null_values="NA", infer_schema_length=None
        )
        table = table.drop_nulls(entry["columns"])
        label = entry.get("label")
        classes = label and np.unique(table[label].to_numpy(), return_inverse=True)[1]
        return table.select(entry["columns"]).to_numpy().astype(float), classes

    return load


def from_partition(X, entry, family, **options):
    start = {"labels_init": entry["init_partition"], "reg_covar": 0}
    return GaussianMixture(entry["k"], family, tol=1e-12, **start, **options).fit(X)


@pytest.mark.parametrize(
    ("name", "family"),
    [(name, one.code) for name in ("faithful", "iris", "diabetes") for one in MULTIVARIATE]
    + [("galaxies", "E"), ("galaxies", "V")],
)
def test_every_family_matches_mclust(reference, load, name, family):
    entry = reference("mclust_families.json")["datasets"][name]
    expected, model = entry["models"][family], from_partition(load(entry)[0], entry, family)
    assert model.n_parameters_ == expected["df"]
    assert model.log_likelihood_ > expected["loglik"] - 1e-3
    assert model.log_likelihood_ < expected["loglik"] + 1e-3 or family in ("VVE", "EVE")


def test_the_noise_fit_matches_mclust(reference, load):
    entry = reference("mclust_families.json")["noise"]
    X, _ = load(entry)
    model = from_partition(X, entry, entry["model"], noise=True)
    assert model.log_likelihood_ == pytest.approx(entry["loglik"], abs=1e-3)
    assert model.noise_weight_ == pytest.approx(entry["noise_weight"], abs=1e-4)
    assert model.n_parameters_ == entry["df"]
    assert (model.predict(X) == -1).sum() == entry["n_classified_noise"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("through", ["estimators", "analyse"])
def test_the_default_fit_is_as_good_as_the_better_peer(shared, reference, load, seed, through):
    scores = []
    for entry in reference("peers.json"):
        (X, classes), k = load(entry), entry["k"]
        if through == "estimators":
            model = GaussianMixture(k, random_state=seed).fit(X)
            log_likelihood, labels = model.log_likelihood_, model.predict(X)
            inertia = KMeans(k, random_state=seed).fit(X).inertia_
            assert inertia <= 1.001 * entry["kmeans"]["best_inertia"], entry["file"]
        else:
            path = shared / "reference" / entry["file"]
            result = analyse(path, k=k, covariance="full", columns=entry["columns"], seed=seed)
            log_likelihood, labels = result.criteria.log_likelihood, result.scores.labels
            assert not result.run.fit.problem.noise, entry["file"]
        peers = entry["sklearn"], entry["mclust"]
        bar = max(peer["loglik"] for peer in peers if not peer["collapsed"])
        assert log_likelihood >= bar - 0.001 * len(X), entry["file"]
        if entry["label"]:
            scores.append([ari(classes, labels), *(peer["ari"] for peer in peers)])
    ours, *theirs = np.mean(scores, axis=0)
    assert ours >= max(theirs)


@pytest.mark.parametrize("seed", range(3))
def test_the_automatic_choice_is_as_good_as_mclusts(reference, load, seed):
    for entry in reference("peers.json"):
        if entry["mclust_auto"]:
            X, _ = load(entry)
            best = select_model(X, random_state=seed).best
            assert best.bic(X) <= 2 - entry["mclust_auto"]["bic"], entry["file"]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["s1.csv", "r15.csv"])
def test_the_choice_goes_past_nine(shared, load, name, seed):
    X, _ = load({"file": name, "columns": ["x", "y"]})
    assert select_model(X, random_state=seed).best.n_components == 15
    assert analyse(shared / "reference" / name, seed=seed).model.mixture.k == 15
