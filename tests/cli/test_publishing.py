"""Whole jobs on the command line, from an untidy file to tables, figures and a report."""

import json
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from gmmstudio import analyse, export
from gmmstudio.drawing.export.tables import as_html, as_tab_separated
from gmmstudio.options.view import CHARTS
from tests.shells import commands_in

CUSTOMERS = "customers.csv", "--categorical", "Channel,Newsletter", "-k", 4, "--covariance", "diag"


def write_answers(path, words=("no", "yes"), missing=""):
    random = np.random.default_rng(0)
    second = np.arange(400) % 4 == 0
    cells = np.array(words)[(random.random((400, 5)) < 0.15 + 0.7 * second[:, None]).astype(int)]
    cells = np.where(random.random(cells.shape) < 0.05, missing, cells)
    pl.DataFrame(cells.tolist(), [*"ABCDE"], orient="row").write_csv(path)


def test_yes_or_no_answers_need_no_option_however_they_are_written(cli):
    fits = []
    for words, missing, *more in (("01", ""), (("No", "Yes"), "NA"), ("12", "9", "--missing", 9)):
        write_answers("answers.csv", tuple(words), missing)
        fits.append(cli.fit("answers.csv", *more))
    fit = fits[1]
    assert (fit["k"], fit["n_parameters"], fit["means"], fit["covariances"]) == (
        2,
        11,
        [[], []],
        [[], []],
    )
    assert fit["categories"][1]["C"]["Yes"] == pytest.approx(0.85, abs=0.08)
    assert [each["log_likelihood"] for each in fits] == pytest.approx([fit["log_likelihood"]] * 3)
    assert (
        len(cli.fit("answers.csv", "-k", 2, "--covariance", "diag", "--missing", 9)["means"][0])
        == 5
    )


def test_a_model_with_categories_predicts_its_own_rows_and_names_a_new_level(cli):
    cli.run("fit", *CUSTOMERS, "-o", "fitted.csv", "--model", "m.json")
    cli.run("predict", "m.json", "customers.csv", "-o", "scored.csv")
    fitted, scored = (pl.read_csv(name, separator=";") for name in ("fitted.csv", "scored.csv"))
    assert fitted["cluster"].equals(scored["cluster"])
    Path("new.csv").write_text(Path("customers-new.csv").read_text().replace(";Web;", ";Phone;"))
    output = cli.run("predict", "m.json", "new.csv", "-o", "scored.csv")
    assert "level that the model has not seen, such as “Phone”" in output.err
    assert "300 rows scored" in output.out
    cli.run("generate", "m.json", "-n", 200, "-o", "sample.csv")
    assert set(pl.read_csv("sample.csv")["Channel"]) == {"App", "Store", "Web"}


def test_known_classes_name_the_clusters_and_keep_their_rows(cli):
    fit = cli.fit("titres.csv", "--known", "Confirmed", "-o", "out.csv")
    assert fit["names"] == ["negative", "positive"]
    (cut,) = fit["cut_offs"]
    # Equal spreads of 0.5 about logs of 2 and 3.9, with 30% positive.
    assert cut["interval"][0] < np.exp(2.95 + 0.25 * np.log(7 / 3) / 1.9) < cut["interval"][1]
    rows = pl.read_csv("out.csv").drop_nulls(["Confirmed", "cluster"])
    assert rows["Confirmed"].equals(rows["cluster_name"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fit titres.csv --known Confirmed -k 1", "each needs a component"),
        ("fit titres.csv --known Patient", "limit of 50 levels"),
        ("fit titres.csv --categorical Patient", "limit of 50 levels"),
        ("fit titres.csv --categorical Confirmed --known Confirmed", "cannot be both"),
        ("fit titres.csv --known-rows a=9999", "Cannot label row"),
        ("fit titres.csv --bootstrap 1", "from 2 to"),
        ("fit faithful.csv -k 2 --within 3", "no cluster 3"),
        ("fit faithful.csv -k 1 --within 1", "not all of them"),
        ("fit faithful.csv --rows 5", "fewer than two rows"),
        ("fit faithful.csv --apply iris.csv", "lacks"),
        ("compare faithful.csv --covariance EEI,nope", "not a covariance family"),
        ("compare faithful.csv --start random", "leave out --start"),
    ],
)
def test_bad_requests_get_one_sentence(cli, words, cause):
    assert cause in cli.refusal(*words.split())


def test_compare_prints_and_writes_the_same_table(cli):
    words = "compare", "survey.csv", "-k", "1-3", "--covariance", "model1", "--lrt", 19
    lines = json.loads(cli.run(*words, "--json", "-o", "models.csv").out)
    assert [line["lrt_p"] for line in lines] == [None, 0.05, 0.05]
    assert pl.read_csv("models.csv").to_dicts() == lines
    assert f"{lines[2]['sabic']:,.1f}" in cli.run(*words).out


def test_gating_gives_each_row_its_whole_path_and_the_report_repeats_it(cli, qapp):
    outer = "cytometry.csv", "--columns", "FSC-A,SSC-A", "-k", 4, "--covariance", "diag"
    inner = "--within", 1, "--columns", "CD3,CD4,CD8", "--transform", "arcsinh:150", "-k", 3
    cli.run("fit", *outer, "-o", "outer.csv")
    fit = cli.fit(*outer, *inner, "-o", "inner.csv", "--report", "r.html")
    first, second = pl.read_csv("outer.csv")["cluster_name"], pl.read_csv("inner.csv")
    expected = [
        a if b is None else f"{a} / {b}" for a, b in zip(first, second["cluster_name"], strict=True)
    ]
    assert second["path"].to_list() == expected
    assert (fit["path"], fit["rows_fitted"]) == (["Cluster 1"], (first == "Cluster 1").sum())
    command = unescape(Path("r.html").read_text().split("<pre>")[1].split("</pre>")[0])
    assert "--within 1" in command
    assert cli.fit(*commands_in(command)[0][1:])["bic"] == fit["bic"]


def test_every_chart_and_table_is_written_and_the_report_says_what_was_done(cli, qapp):
    figures = [word for name in CHARTS for word in ("--figure", f"{name}={name}.svg")]
    more = "--apply", "customers-new.csv", "--bootstrap", 49, "--lrt", 9, "--no-kmeans"
    fit = cli.fit(*CUSTOMERS, *more, *figures, "--tables", "t.xlsx", "--report", "r.html")
    assert len({Path(f"{name}.svg").read_text() for name in CHARTS}) == len(CHARTS) - 1
    assert "Channel = Store" in Path("profile.svg").read_text()
    book = CalamineWorkbook.from_path("t.xlsx")
    weight = book.get_sheet_by_name("Estimates", load_merged_cells=False).to_python()[1]
    assert weight[2] == f"{fit['standard_errors']['weights'][0]:.1%}"
    models = book.get_sheet_by_name("Models", load_merged_cells=False).to_python()
    assert models[4][4] == round(fit["bic"], 1) == round(fit["comparison"][3]["bic"], 1)
    page = unescape(Path("r.html").read_text())
    assert page.index(fit["verdict"][:20]) < page.index('alt="Profile plot"') < page.index("<h2>")
    assert not {"Compared with K-means", "C10000", "C20000"} & {*page.replace(">", "<").split("<")}
    title, methods = page.split("<h2>")[-1].split("</h2>")
    assert title == "Methods"
    for truth in (
        "4 Gaussian components",
        "tidyLPA model 2",
        "set by the analyst",
        "49 bootstrap",
        "9 samples",
    ):
        assert truth in methods
    for falsehood in ("We chose", "transformed", "joined", "was known"):
        assert falsehood not in methods


def test_frames_and_arrays_give_the_fit_of_their_file(cli, qapp):
    options = {"k": 3, "covariance": "tied", "categorical": "sex"}
    expected = analyse("penguins.csv", **options).criteria.bic
    frames = pd.read_csv("penguins.csv"), pl.read_csv("penguins.csv", null_values="NA")
    for frame in (*frames, frames[0].convert_dtypes()):
        assert analyse(frame, **options).criteria.bic == pytest.approx(expected)
    values = np.loadtxt("faithful.csv", delimiter=",", skiprows=1)
    result = analyse(values, k=2, covariance="full", apply=values[:50])
    assert result.criteria.log_likelihood == pytest.approx(-1130.264, abs=1e-3)
    np.testing.assert_array_equal(result.new_rows.labels, result.scores.labels[:50])
    export(result, "profile.pdf", "profile")
    assert Path("profile.pdf").read_bytes().startswith(b"%PDF")


def test_copied_cells_are_numbers_or_plain_text():
    cells = [["", "<b>BIC"], ["=cmd()", "−1,234.5"], ["-5 or less", "+3.0"]]
    assert as_tab_separated(cells) == "\t<b>BIC\n'=cmd()\t-1234.5\n'-5 or less\t+3.0\n"
    assert "&lt;b&gt;BIC" in as_html(cells)
