import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from gmmstudio import GaussianMixture, analyse
from gmmstudio.analysis.summaries.text import as_json
from gmmstudio.data.generators import KINDS


def test_old_faithful(cli):
    summary = cli.fit("faithful.csv", "-k", 2, "--covariance", "full")
    assert summary["log_likelihood"] == pytest.approx(-1130.264, abs=1e-3)
    assert summary["bic"] == pytest.approx(2 * 1130.264 + 11 * np.log(272), abs=1e-2)
    assert (summary["converged"], summary["agreement"], summary["notices"]) == (True, None, [])
    model = GaussianMixture(2, random_state=0).fit(pl.read_csv("faithful.csv").to_numpy())
    for name in ("weights", "means", "covariances"):
        assert np.allclose(summary[name], getattr(model, f"{name}_"), rtol=1e-4)


def test_the_library_takes_none_for_no_weights(cli):
    assert analyse("faithful.csv", k=2, weights=None).dataset.rows.weights is None


def test_the_command_and_the_library_agree(cli):
    assert cli.fit("wine.csv", "--seed", 3) == json.loads(
        json.dumps(as_json(analyse("wine.csv", seed=3)), default=np.ndarray.tolist)
    )


def test_the_summary_reads_well(cli):
    text = cli.run("fit", "iris.csv", "-k", 3, "--covariance", "full").out
    assert "3 clusters. Everything free (full, VVV)." in text
    assert "because the log-likelihood stopped changing" in text
    assert "accuracy 96.7%, ARI 0.904" in text


def test_every_row_is_exported_as_written_with_its_cluster(cli):
    notes = cli.run("fit", "penguins.csv", "-k", 3, "-o", "out.csv").err
    assert "2 rows left without a cluster: no value in any fitted column" in notes
    source, rows = Path("penguins.csv").read_text(), Path("out.csv").read_text()
    for before, after in zip(source.splitlines(), rows.splitlines(), strict=True):
        assert after.startswith(f"{before},")
    scored = pl.read_csv("out.csv", null_values="NA").drop_nulls("cluster")
    shares = scored.select("p_1", "p_2", "p_3").to_numpy()
    assert len(scored) == 342
    assert np.array_equal(shares.argmax(axis=1) + 1, scored["cluster"])
    assert np.allclose(1 - shares.max(axis=1), scored["uncertainty"])
    assert (np.diff(shares.sum(axis=0)) < 0).all()
    total = cli.fit("penguins.csv", "-k", 3)["log_likelihood"]
    assert scored["log_density"].sum() == pytest.approx(total)


@pytest.mark.parametrize("start", ["random", "k-means++", "kmeans"])
@pytest.mark.parametrize("rule", ["likelihood", "means", "parameters"])
def test_one_run_from_a_start(cli, start, rule):
    words = ["faithful.csv", "-k", 2, "--start", start, "--stop", rule]
    summary = cli.fit(*words)
    assert summary["stopped_by"] == rule
    assert summary["log_likelihood"] == pytest.approx(-1130.264, abs=1e-3)
    assert "iteration limit" in cli.fit(*words, "--max-iter", 1)["notices"][0]


def test_a_range_whose_edge_wins_is_pointed_out(cli):
    assert "highest that was tried" in cli.fit("wine.csv", "-k", "1-2")["notices"][0]


def test_generated_data_can_be_fitted(cli):
    assert set(KINDS) <= set(cli.run("generate", "--list").out.split())
    cli.run("generate", "blobs", "-n", 400, "-k", 4, "-o", "blobs.csv")
    summary = cli.fit("blobs.csv")
    assert (summary["rows"], summary["k"]) == (400, 4)
    assert summary["agreement"]["gmm"]["accuracy"] > 0.97


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fit nowhere.csv", "does not exist"),
        ("fit empty.csv", "empty"),
        ("fit binary.csv", "is binary"),
        ("fit words.csv", "no numeric column"),
        ("fit iris.csv -k 150", "149 distinct rows"),
        ("fit iris.csv -k 0", "K cannot be"),
        ("fit iris.csv -k 5-2", "K cannot be"),
        ("fit iris.csv --covariance round", "not a covariance family"),
        ("fit iris.csv --covariance E", "one column"),
        ("fit iris.csv --columns petals", "no column “petals”"),
        ("fit iris.csv --columns species", "does not hold numbers"),
        ("fit iris.csv --weights species", "does not hold numbers"),
        ("fit iris.csv --start random", "needs one K"),
        ("fit iris.csv -k 1 --solution 2", "1 solution"),
        ("fit iris.csv --seed -1", "seed"),
        ("fit iris.csv --tol nan", "--tol"),
        ("fit iris.csv --colour red", "--colour"),
        ("fit iris.csv -o nowhere/out.csv", "nowhere"),
        ("fit iris.csv -o iris.csv", "input file"),
        ("generate spirals -o out.csv", "blobs"),
        ("generate blobs -n 0 -o out.csv", "0 rows"),
        ("generate blobs --overlap 2 -o out.csv", "overlap"),
    ],
)
def test_bad_input_gets_one_sentence(cli, command, cause):
    Path("empty.csv").touch()
    Path("binary.csv").write_bytes(bytes(range(256)) * 9)
    Path("words.csv").write_text("a,b\nx,y\nz,w\n")
    assert cause in cli.refusal(*command.split())
