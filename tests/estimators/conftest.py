import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    """On small data and a busy machine, the oracle's threads mostly wait for each other."""
    with threadpool_limits(1):
        yield
