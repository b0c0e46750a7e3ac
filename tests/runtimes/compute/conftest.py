import pytest

from tests.runtimes.compute.stand_in import StandIn


@pytest.fixture
def server():
    with StandIn() as running:
        yield running
