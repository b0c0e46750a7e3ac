from itertools import count

import pytest

from pacdsl.apps.grasshopper.routes import hops_server
from pacdsl.apps.server.listener import Address
from pacdsl.runtimes.worker.settings import base_request
from tests.apps.grasshopper.hops import Component
from tests.apps.server.serving import running

_numbers = count()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    served = tmp_path_factory.mktemp("hops") / "plans"
    served.mkdir()
    return served


@pytest.fixture(scope="module")
def url(folder):
    with running(hops_server(folder, base_request(), Address())) as url:
        yield url


@pytest.fixture
def component(folder, url):
    def make(text, units="Millimeters", suffix=""):
        name = f"plan{next(_numbers)}"
        (folder / f"{name}.pac").write_text(text, encoding="utf-8")
        made = Component(f"{url}/{name}{suffix}", units)
        made.file = folder / f"{name}.pac"
        return made

    return make
