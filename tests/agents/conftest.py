import pytest

from pacdsl.agents import inspection
from tests.agents.scripted import made_up_environment


@pytest.fixture(autouse=True)
def no_real_server(monkeypatch):
    made_up_environment(monkeypatch)


@pytest.fixture
def small_pictures(monkeypatch):
    """Drawing is most of a run's time."""
    draw = inspection.draw
    monkeypatch.setattr(inspection, "draw", lambda model, shots, size, **_: draw(model, shots[:1], (48, 32), bare=True))
