import pytest

from gmmstudio import analyse
from gmmstudio.resources import SAMPLE_DATA


@pytest.fixture(scope="session")
def penguins():
    return SAMPLE_DATA / "penguins.csv"


@pytest.fixture(scope="session")
def result(penguins):
    return analyse(penguins, k=3, covariance="full")
