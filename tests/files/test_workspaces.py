import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmmstudio.analysis.result import Result
from gmmstudio.errors import InputError
from gmmstudio.files.workspaces import read_workspace, write_workspace

VERSION_1 = Path(__file__).with_name("version-1.gmmstudio")


def repacked(path, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


def test_version_1_opens_whole():
    workspace = read_workspace(VERSION_1)
    result = Result(workspace.run, workspace.moments[-1])
    assert result.criteria.log_likelihood == pytest.approx(-1130.264, abs=1e-3)
    assert result.scores.log_density.sum() == pytest.approx(result.end.em.log_likelihood)
    assert workspace.document.table.cells.row(0) == ("3.6", "79")
    assert [tag.name for tag in workspace.document.tags] == ["Long", "Short"]
    assert workspace.document.view.contours
    assert workspace.camera.iteration == 2
    assert len(workspace.run.cells) == 3


def test_saving_again_changes_nothing(tmp_path):
    first = read_workspace(VERSION_1)
    write_workspace(tmp_path / "again.gmmstudio", first)
    second = read_workspace(tmp_path / "again.gmmstudio")
    for a, b in zip(first.moments, second.moments, strict=True):
        np.testing.assert_array_equal(a.em.mixture.packed, b.em.mixture.packed)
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


def places(node):
    for key in node if isinstance(node, dict) else range(min(len(node), 2)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@given(st.integers(0, 10**6), st.sampled_from([None, -1, 1e300, "x", [], {}, True]))
def test_a_mangled_field_gives_a_fit_or_a_refusal(tmp_path_factory, where, junk):
    def mangle(name, contents):
        if not name.endswith(".json"):
            return contents
        document = json.loads(contents)
        spots = list(places(document))
        node, key = spots[where % len(spots)]
        node[key] = junk
        return json.dumps(document)

    path = repacked(tmp_path_factory.mktemp("mangled") / "w.gmmstudio", mangle)
    try:
        workspace = read_workspace(path)
    except InputError:
        return
    assert workspace.document.table.n_rows == 272
