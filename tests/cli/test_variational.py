"""`--prior` and `--numbers`, which the window sets by a slider and by a drag."""

import numpy as np
import pytest
from sklearn.mixture import BayesianGaussianMixture

from gmmstudio import analyse
from gmmstudio.analysis.summaries.methods import methods_paragraph
from gmmstudio.errors import InputError
from gmmstudio.resources import SAMPLES

FAITHFUL = SAMPLES["Old Faithful"]
BEGIN = [[0.5, [2, 55], 9], [0.5, [4, 80], 9]]


def test_variational_bayes_ends_where_scikit_learn_does():
    points = np.loadtxt(FAITHFUL, delimiter=",", skiprows=1)
    result = analyse(FAITHFUL, k=6, start="kmeans", prior=0.001, standardize=False, tol=1e-12)
    theirs = BayesianGaussianMixture(
        n_components=6,
        weight_concentration_prior_type="dirichlet_distribution",
        weight_concentration_prior=0.001,
        covariance_prior=np.diag(result.dataset.rows.scales**2) * 2 / 6,
        tol=1e-9,
        max_iter=2000,
        random_state=0,
    ).fit(points)
    largest = np.argsort(-theirs.weights_)[:2]
    np.testing.assert_allclose(result.model.mixture.means, theirs.means_[largest], rtol=1e-4)
    np.testing.assert_allclose(result.model.mixture.weights, theirs.weights_[largest], rtol=1e-3)
    assert "maximum likelihood" not in methods_paragraph(result)


def test_numbers_override_the_order_of_size():
    weights = analyse(FAITHFUL, begin=BEGIN).model.mixture.weights
    numbered = analyse(FAITHFUL, begin=BEGIN, numbers="1,2").model.mixture.weights
    assert numbered.tolist() == weights[::-1].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": 1}, "one run"),
        ({"prior": 1e9, "begin": BEGIN}, "Give a prior"),
        ({"prior": 1, "begin": BEGIN, "covariance": "VEV"}, "needs full"),
        ({"prior": 1, "begin": BEGIN, "bootstrap": 9}, "refits by EM"),
        ({"numbers": "1,2"}, "needs --begin"),
        ({"numbers": "1,3", "begin": BEGIN}, "each of 1 to K"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        analyse(FAITHFUL, **options).uncertainty()
