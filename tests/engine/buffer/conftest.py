import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """As in a run: on matrices this small, more threads only spin."""
    with threadpool_limits(1):
        yield
