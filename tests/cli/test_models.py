import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import norm

from gmmstudio.cli.main import main
from tests.clouds import triangle, with_gaps
from tests.everyday import DATA

VERSION_1 = Path(__file__).parents[1] / "files/released/faithful-1.json"
RESULTS = pl.col("^(cluster|cluster_name|p_.|uncertainty|log_density|typicality|kmeans_cluster)$")


def test_a_saved_model_scores_rows_as_the_fit_did_in_any_column_order(cli):
    X = np.r_[with_gaps(triangle(d=3)[0], 0.05), [[900, 0, 0]]]
    X[:20, 2] = -999
    table = pl.DataFrame(X, ["a", "b", "c"])
    table.write_csv("in.csv")
    table.select("c", pl.lit("x").alias("extra"), "a", "b").write_csv("shuffled.csv")
    assert cli.fit("in.csv", "--model", "m.json", "-o", "fitted.csv")["noise_weight"] > 0
    cli.run("predict", "m.json", "shuffled.csv", "-o", "predicted.csv")
    fitted, predicted = (
        pl.read_csv(name).select(RESULTS) for name in ("fitted.csv", "predicted.csv")
    )
    assert fitted.width == 9
    assert fitted.equals(predicted)


def test_a_model_of_the_first_version_still_opens(cli):
    cli.run("predict", VERSION_1, "faithful.csv", "-o", "out.csv")
    assert pl.read_csv("out.csv")["log_density"].sum() == pytest.approx(-1130.264, abs=1e-3)


def test_a_model_can_be_sampled(cli):
    cli.run("generate", VERSION_1, "-n", 20_000, "-o", "sample.csv")
    means = pl.read_csv("sample.csv").drop("label").mean().row(0)
    assert means == pytest.approx(pl.read_csv("faithful.csv").mean().row(0), rel=0.01)


def test_other_columns_are_refused_and_other_units_pointed_out(cli):
    assert "“eruptions”" in cli.refusal("predict", VERSION_1, "iris.csv", "-o", "out.csv")
    pl.read_csv("faithful.csv").with_columns(pl.col("waiting") * 60).write_csv("seconds.csv")
    assert "units of “waiting”" in cli.run("predict", VERSION_1, "seconds.csv", "-o", "out.csv").err


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer"),
        (lambda text: text.replace('"weight": 0.', '"weight": 1.'), "damaged"),
        (lambda text: text.replace('"waiting"', '"eruptions"'), "damaged"),
        (lambda text: "[1, 2]", "not a GMM Studio model"),
        (lambda text: "a,b\n1,2\n", "not a GMM Studio model"),
    ],
)
def test_a_damaged_model_is_refused(cli, damage, cause):
    Path("m.json").write_text(damage(VERSION_1.read_text()))
    assert cause in cli.refusal("predict", "m.json", "faithful.csv", "-o", "out.csv")


def variants(value):
    """Every way to replace one part of a document."""
    yield from (None, "x", -1, [], {})
    if isinstance(value, dict):
        for key in value:
            yield from ({**value, key: variant} for variant in variants(value[key]))
    elif isinstance(value, list) and value:
        yield from ([variant, *value[1:]] for variant in variants(value[0]))


def test_no_change_to_a_model_crashes_predict(cli):
    for document in variants(json.loads(VERSION_1.read_text())):
        Path("m.json").write_text(json.dumps(document))
        assert main(["predict", "m.json", "faithful.csv", "-o", "out.csv"]) in (0, 2)


def test_a_missing_code_that_only_the_new_file_uses_is_still_missing(cli):
    cli.fit("iris.csv", "-k", 3, "--model", "m.json")
    table = pl.read_csv("iris.csv")
    for name, gap in (("coded", -999.0), ("blank", None)):
        holed = table["sepal_width_cm"].clone().scatter(range(0, 150, 10), gap)
        table.with_columns(holed).write_csv(f"{name}.csv")
        cli.run("predict", "m.json", f"{name}.csv", "-o", f"{name}-out.csv")
    coded, blank = (pl.read_csv(f"{name}-out.csv").select(RESULTS) for name in ("coded", "blank"))
    assert coded.equals(blank)


@pytest.mark.parametrize(
    "name",
    [
        "answers-in-words.csv",
        "labelled-ends.csv",
        "units-in-cells.csv",
        "survey-codes.csv",
        "dotted-thousands.tsv",
        "log-null.csv",
        "price-like-a-code.csv",
        "same-measure-twice.csv",
    ],
)
def test_a_row_scores_the_same_alone_as_in_its_file(cli, name):
    path, separator = DATA / "everyday" / name, "\t" if name.endswith("tsv") else ","
    cli.fit(path, "-k", 2, "--model", "m.json", "-o", "all.parquet")
    header, *lines = path.read_text().splitlines()
    odd = [i for i, line in enumerate(lines) if re.search(f"-[89]|^{separator}", line)]
    for row in [0, 1, 2, 3, *odd[:4]]:
        Path("one.txt").write_text(f"{header}\n{lines[row]}\n")
        cli.run("predict", "m.json", "one.txt", "-o", "one.parquet")
        alone = pl.read_parquet("one.parquet").select(RESULTS).row(0)
        assert alone == pytest.approx(pl.read_parquet("all.parquet").select(RESULTS).row(row))


def test_one_row_with_a_blank_cell_is_scored_on_the_other(cli):
    Path("one.csv").write_text("eruptions,waiting\n,80\n")
    cli.run("predict", VERSION_1, "one.csv", "-o", "out.csv")
    clusters = json.loads(VERSION_1.read_text())["clusters"]
    density = sum(
        c["weight"] * norm.pdf(80, c["mean"][1], c["covariance"][1][1] ** 0.5) for c in clusters
    )
    assert pl.read_csv("out.csv")["log_density"].item() == pytest.approx(np.log(density))


def test_another_unit_is_refused(cli):
    cli.fit(DATA / "everyday/units-in-cells.csv", "-k", 2, "--model", "m.json")
    Path("new.csv").write_text("length,mass\n20,150 lb\n")
    assert "is in lb" in cli.refusal("predict", "m.json", "new.csv", "-o", "out.csv")


@pytest.mark.parametrize("options", [[], ["-k", 4, "--covariance", "tied", "--noise", "off"]])
@pytest.mark.parametrize("outlier", [(987.65, -432.1), (4000, 6000)])
def test_a_model_does_not_hold_a_lone_outlier(cli, options, outlier):
    pl.DataFrame(np.r_[triangle()[0], [outlier]], ["a", "b"]).write_csv("in.csv")
    cli.fit("in.csv", *options, "--model", "m.json", "-o", "fitted.csv")
    numbers = np.array(re.findall(r"-?\d+\.\d+", Path("m.json").read_text()), float)
    assert np.abs(numbers[:, None] / outlier - 1).min() > 0.02
    cli.run("predict", "m.json", "in.csv", "-o", "again.csv")
    labels = [
        pl.read_csv(name).select("cluster", "kmeans_cluster")
        for name in ("fitted.csv", "again.csv")
    ]
    assert labels[0].equals(labels[1])


@pytest.mark.parametrize("saved", ["untidy-1.json", "untidy-1.gmmstudio", "unfinished-1.gmmstudio"])
def test_files_of_the_first_release_score_rows_as_they_did(cli, saved):
    cli.run(
        "predict", VERSION_1.with_name(saved), VERSION_1.with_name("untidy.csv"), "-o", "out.csv"
    )
    then = pl.read_csv(VERSION_1.with_name("untidy-1-results.csv"))
    now = pl.read_csv("out.csv").select(RESULTS).filter(then["cluster"].is_not_null())
    if saved.startswith("untidy"):
        assert_frame_equal(now, then.drop_nulls(), abs_tol=1e-7)
    else:  # it is fitted again, by today's rules
        assert {"First", "Second"} <= set(now["cluster_name"])


def test_one_row_under_a_header_of_years_or_with_no_value_is_exported(cli):
    pl.DataFrame(triangle()[0], ["2019", "2020"]).with_columns(who=pl.lit("a")).write_csv("in.csv")
    cli.fit("in.csv", "--header-row", 1, "-k", 3, "--model", "m.json")
    for row, is_scored in (("1.5,2.5,a", True), ("NA,NA,a", False)):
        Path("one.csv").write_text(f"2019,2020,who\n{row}\n")
        cli.run("predict", "m.json", "one.csv", "-o", "out.csv")
        assert pl.read_csv("out.csv")["cluster"].is_not_null().to_list() == [is_scored]
