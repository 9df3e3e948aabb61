"""The tables in tests/data/everyday, each like a file that people really have."""

import json
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
every_case = pytest.mark.parametrize(
    "case",
    json.loads((DATA / "everyday/cases.json").read_text()),
    ids=lambda case: case["file"],
)


def assert_right(case, summary):
    """`summary` is the JSON of a fit with one component."""
    means = dict(zip(summary["columns"], summary["means"][0], strict=True))
    assert summary["rows"] == case.get("rows", summary["rows"])
    assert means == pytest.approx(case.get("means", means), rel=2e-3)
    assert summary["means"][0] == pytest.approx(case.get("means_in_order", [*means.values()]), 2e-3)
    assert set(case.get("fitted", [])) <= set(means)
    assert not (case.get("no_label") and summary["agreement"])
    assert case.get("says", "") in " ".join(summary["notices"])
