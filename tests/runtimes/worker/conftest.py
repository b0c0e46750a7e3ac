import psutil
import pytest

from tests.runtimes.worker.support import STAND_IN, eventually, is_gone


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(STAND_IN))
    before = set(psutil.Process().children())
    yield
    eventually(lambda: all(is_gone(child.pid) for child in set(psutil.Process().children()) - before))
