import json
import re
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest

from gmmstudio import analyse
from gmmstudio.analysis.document.document import Document
from gmmstudio.cli.main import main
from gmmstudio.data.generators import Recipe
from gmmstudio.drawing.export.findings import Findings
from gmmstudio.drawing.export.report import report
from tests.shells import commands_in

pytestmark = pytest.mark.usefixtures("qapp")


class Page(HTMLParser):
    def __init__(self, contents):
        super().__init__()
        self.tags, self.addresses, self.texts = [], [], []
        self.feed(contents.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_is_self_contained_and_its_command_gives_its_fit(
    penguins, tmp_path, capsys, monkeypatch
):
    path = tmp_path / "report.html"
    options = ["-k", "2-3", "--covariance", "tied", "--exclude-rows", "1-5", "--sep", ","]
    main(["fit", str(penguins), *options, "--report", str(path)])
    page = Page(path.read_bytes())
    assert len(page.addresses) == 6
    assert all(address.startswith("data:image/png") for address in page.addresses)
    assert {"Against island", "Leading models", "338 of 344"} <= set(page.texts)

    capsys.readouterr()
    monkeypatch.chdir(penguins.parent)
    command = next(text for text in page.texts if text.startswith("gmmstudio fit"))
    main([*commands_in(command)[0], "--json"])
    assert f"{json.loads(capsys.readouterr().out)['bic']:,.1f}" in page.texts


def test_users_text_stays_text(tmp_path):
    rng, markup = np.random.default_rng(0), "<u>a</u> & b"
    columns = {f"{markup}{j}": rng.normal(size=80) + 5 * (np.arange(80) % 2) for j in range(3)}
    columns[markup] = ["<u>one", "</table><u>"] * 40
    pl.DataFrame(columns).write_csv(path := tmp_path / "t.csv")
    result = analyse(path, k=2, covariance="diag", label=markup)
    page = Page(report(Findings(result, Document(result.dataset.table, result.run.settings))))
    assert "u" not in page.tags
    assert {f"{markup}0", "</table><u>", f"Against {markup}"} <= set(page.texts)


@pytest.mark.parametrize(
    "options",
    [{"k": 1}, {"k": 2, "columns": ["x"], "noise": "on"}, {"k": 20, "start": "kmeans"}],
    ids=["one cluster", "one column with noise", "many clusters"],
)
def test_unusual_fits_have_a_report(options):
    recipe = Recipe("blobs", n=400)
    result = analyse(recipe, covariance="spherical", **options)
    page = Page(
        report(Findings(result, Document(result.dataset.table, result.run.settings, recipe)))
    )
    assert f"Cluster {options['k']}" in page.texts
    assert ("Noise" in page.texts) == ("noise" in options)
    assert "nan" not in page.texts


def test_two_huge_columns_that_share_one_row_have_a_report(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b,c\n1e40,2e40,1.5\n3e40,,2.7\n,5e40,2.2\n")
    result = analyse(path, k=1, standardize=False)
    page = Page(report(Findings(result, Document(result.dataset.table, result.run.settings))))
    assert {"a", "b", "c", "Cluster 1"} <= set(page.texts)


def report_on(tmp_path, columns, **options):
    n = len(next(iter(columns.values())))
    rng = np.random.default_rng(0)
    measured = {name: rng.normal(size=n) + 6 * (np.arange(n) % 2) for name in ("x", "y")}
    pl.DataFrame({**measured, **columns}).write_csv(path := tmp_path / "people.csv")
    result = analyse(path, **{"k": 2, **options})
    return " ".join(
        Page(report(Findings(result, Document(result.dataset.table, result.run.settings)))).texts
    )


@pytest.mark.parametrize(
    ("name", "pattern", "people", "rows"),
    [
        ("contact", "secret{}@example.org", 45, 200),
        ("contact", "secret{}@example.org", 4, 200),
        ("contact", "secret{}@example.org", 14, 14),
        ("Teilnehmer", "secret {}", 45, 450),
        ("wer", "secret {}", 12, 24),
        ("name", "secret {}", 6, 120),
        ("pacjent", "Anna X{:c}secret", 6, 120),
        ("Proband", "VP441{}", 10, 200),
    ],
)
@pytest.mark.parametrize("as_label", [False, True])
def test_a_report_names_nobody(tmp_path, name, pattern, people, rows, as_label):
    cells = [pattern.format(i % people + 97 * (":c" in pattern)) for i in range(rows)]
    text = report_on(tmp_path, {name: cells}, label=name * as_label)
    assert not re.search("secret|VP441", text)
    assert str(tmp_path) not in text
    assert "gmmstudio fit people.csv" in text


def test_a_report_pools_categories_that_point_to_one_person(tmp_path):
    subjects = np.arange(300) // 6
    jobs = np.where(subjects == 7, "astronaut", np.array(["clerk", "nurse"])[subjects % 2])
    text = report_on(tmp_path, {"subject_id": subjects, "job": jobs})
    assert "nurse" in text
    assert "astronaut" not in text


def test_a_report_quotes_no_cell_and_shows_no_lone_row(tmp_path):
    cells = ["ask secret@example.org", "98765.4", *map(str, np.linspace(0, 1, 98) ** 2)]
    text = report_on(tmp_path, {"z": cells}, k=3, covariance="tied", noise="off")
    assert "not understood" in text
    assert not re.search("secret|98,?765", text)
