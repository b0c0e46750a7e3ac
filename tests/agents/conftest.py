import pytest

from pacdsl.agents import inspection
from tests.agents.scripted import made_up_environment


@pytest.fixture(autouse=True)
def no_real_server(monkeypatch):
    made_up_environment(monkeypatch)


@pytest.fixture
def small_pictures(monkeypatch):
    """Drawing is most of a run's time."""
    render = inspection.render
    monkeypatch.setattr(
        inspection,
        "render",
        lambda model, views=None, size=None, **more: render(model, views, (48, 32), bare=True, **more),
    )
