"""A table of many columns, whose groups are hidden by common factors."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from gmmstudio.analysis.summaries.text import as_text
from gmmstudio.analysis.teaching.explanation import STEP_FRACTIONS, explain
from gmmstudio.engine.monitor import SILENT


def test_a_factor_fit_is_described_reloaded_dragged_and_saved(user, tmp_path):
    rng, n, d = np.random.default_rng(0), 240, 40
    values = rng.normal(size=(3, d))[np.arange(n) % 3] + rng.normal(size=(n, d))
    values += rng.normal(size=(n, 2)) @ rng.normal(0, 1.5, (2, d))
    path, header = tmp_path / "wide.csv", ",".join(f"x{j}" for j in range(d))
    np.savetxt(path, values, "%.4f", ",", header=header, comments="")

    chosen = user.open(path)
    assert (chosen.model.family.code, chosen.model.mixture.k) == ("EEF2", 3)
    assert "8 of 40 columns" in as_text(chosen)
    user.command("copy_methods")
    assert "number of factors by BIC" in QApplication.clipboard().text()

    user.window.commands.tabs[2].trigger()
    user.settle()
    user.window.workbench.choose_k.leaders.clicked.emit(0, 0)
    assert user.settle().run.settings.covariance == "EEF2"
    assert user.result.criteria.bic == pytest.approx(chosen.criteria.bic)

    pane = user.plot_area.panes[0]
    mean = user.spot(pane, pane.picture.markers[0].trail[-1])
    user.drag(pane, [mean, mean + QPoint(10, 10), mean + QPoint(25, 25)])
    dragged = user.settle()
    assert np.shape(dragged.run.settings.begin.covariances) == (3, 3, d)  # variances, 2 factors
    assert dragged.criteria.bic == pytest.approx(chosen.criteria.bic)

    step = explain(dragged.run, user.session.fit.timeline, 0.5, True, SILENT)
    old, new = np.searchsorted(STEP_FRACTIONS, [0, 1])
    assert step.bounds[old] == pytest.approx(step.likelihoods[old])
    assert step.bounds[old] < step.bounds[new] <= step.likelihoods[new] + 1e-6

    user.command("save_as", workspace := tmp_path / "wide.gmmstudio")
    reopened = user.open(workspace)
    assert reopened.run.settings.begin == dragged.run.settings.begin
    assert reopened.criteria.bic == dragged.criteria.bic
