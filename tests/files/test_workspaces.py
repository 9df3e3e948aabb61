import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.result import Result
from gmmstudio.drawing.scene.cluster_styles import cluster_styles
from gmmstudio.errors import InputError
from gmmstudio.files.saved.camera import Camera
from gmmstudio.files.saved.workspaces import Workspace, read_workspace, write_workspace
from gmmstudio.files.tables import read_table
from tests.mutations import with_value

VERSION_1 = Path(__file__).parent / "released/faithful-1.gmmstudio"


def repacked(path, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


def test_version_1_opens_whole():
    workspace = read_workspace(VERSION_1)
    result = Result(workspace.run, workspace.timeline[-1])
    assert result.criteria.log_likelihood == pytest.approx(-1130.264, abs=1e-3)
    assert result.scores.log_density.sum() == pytest.approx(result.end.em.log_likelihood)
    assert workspace.document.table.cells.row(0) == ("3.6", "79")
    assert [tag.name for tag in workspace.document.tagged[0].tags] == ["Long", "Short"]
    assert workspace.document.view.contours
    assert workspace.camera.iteration == 2
    assert len(workspace.run.fit.candidates) == 3


def test_saving_again_changes_nothing(tmp_path):
    first = read_workspace(VERSION_1)
    write_workspace(tmp_path / "again.gmmstudio", first)
    second = read_workspace(tmp_path / "again.gmmstudio")
    for a, b in zip(first.timeline, second.timeline, strict=True):
        np.testing.assert_array_equal(a.em.mixture.covariances, b.em.mixture.covariances)
        np.testing.assert_array_equal(a.kmeans.centres, b.kmeans.centres)
    assert (first.document.settings, first.camera) == (second.document.settings, second.camera)


def test_a_truncated_file_is_refused(tmp_path):
    (tmp_path / "cut.gmmstudio").write_bytes(VERSION_1.read_bytes()[:-200])
    with pytest.raises(InputError, match="cut short"):
        read_workspace(tmp_path / "cut.gmmstudio")


def test_a_newer_file_is_refused(tmp_path):
    newer = repacked(tmp_path / "new", lambda _, b: b.replace(b'"version": 1', b'"version": 99'))
    with pytest.raises(InputError, match="newer"):
        read_workspace(newer)


def test_a_file_that_unpacks_to_far_more_than_its_size_is_refused(tmp_path):
    bloated = repacked(tmp_path / "big", lambda name, b: b + b" " * 3 * 10**7 * ("json" in name))
    with pytest.raises(InputError, match="unpack"):
        read_workspace(bloated)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (("settings", "stopping", "rule"), "cap"),
        (("settings", "k"), [3, 1]),
        (("settings", "seed"), -1),
        (("settings", "solution"), 0),
        (("settings", "covariance"), "x"),
        (("settings", "begin"), {"weights": [1], "means": [[0, 0]], "covariances": [[[1, 2]] * 2]}),
        (("recipe",), {"kind": "x"}),
        (("table", "name"), "\ud800"),
        (("table", "dialect", "separator"), "é"),
        (("run", "family"), "E"),
        (("run", "cells", 0, "k"), 10**6),
        (("run", "cells", 0, "criteria", "n"), 0),
    ],
    ids=str,
)
def test_a_value_that_no_fit_could_have_had_is_refused(tmp_path, place, value):
    def mangle(name, contents):
        if name.endswith(".json"):
            return json.dumps(with_value(json.loads(contents), place, value))
        return contents

    with pytest.raises(InputError, match="damaged"):
        read_workspace(repacked(tmp_path / "w.gmmstudio", mangle))


def test_the_size_limit_of_tables_does_not_bar_a_workspace(monkeypatch):
    monkeypatch.setattr("gmmstudio.files.tables.limits.MAX_FILE_BYTES", 1)
    monkeypatch.setattr("gmmstudio.files.opening.MAX_UNPACKED_BYTES", 1)
    assert read_workspace(VERSION_1).document.table.n_rows == 272


@pytest.mark.parametrize("bounds", [(1, 1, 0, 2), (0, np.inf, 0, 1), (np.nan, 1, 0, 1)])
def test_a_view_that_shows_nothing_does_not_stop_a_save(tmp_path, bounds):
    write_workspace(tmp_path / "w", replace(read_workspace(VERSION_1), camera=Camera(2, bounds)))
    assert read_workspace(tmp_path / "w").camera == Camera(2, None)


def test_version_1_keeps_the_codes_weights_columns_and_units_of_its_time(tmp_path):
    first = read_workspace(VERSION_1.with_name("untidy-1.gmmstudio"))
    write_workspace(tmp_path / "again.gmmstudio", first)
    for workspace in (first, read_workspace(tmp_path / "again.gmmstudio")):
        result = workspace.result()
        assert (len(workspace.timeline), result.criteria.n) == (7, 287)
        assert result.dataset.columns == ("cm", "mass", "price")
        assert result.dataset.codes == {"price": (99.99,)}
        assert result.criteria.log_likelihood == pytest.approx(-2583.7671)
        rescored = result.scores.log_density @ result.dataset.rows.weights
        assert rescored == pytest.approx(result.end.em.log_likelihood)
        styles = cluster_styles(result.dataset, result.end.em.mixture, workspace.document.tagged)
        assert [look.name for look in styles] == ["First", "Second", "Third", "Cluster 4"]


def test_version_1_finds_the_scene_of_its_lesson():
    assert read_workspace(VERSION_1.with_name("lesson-1.gmmstudio")).document.view.scene == 2


def test_a_workspace_holds_no_folder(tmp_path):
    (folder := tmp_path / "private-folder").mkdir()
    (folder / "t.csv").write_text("x\n1.5\n2.5\n7\n")
    write_workspace(path := tmp_path / "w", Workspace(Document(read_table(folder / "t.csv"))))
    assert b"private-folder" not in path.read_bytes()
    assert read_workspace(path).document.table.path == tmp_path / "t.csv"
