"""Headless Chromium, and a server for each module. PACDSL_BROWSER names the program if it isn't on PATH."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from pacdsl.apps.server.listener import Address
from pacdsl.apps.viewer.routes import viewer_server
from pacdsl.runtimes.worker.settings import base_request
from tests.agents.scripted import made_up_environment
from tests.apps.server.serving import running
from tests.apps.viewer.browsing import opened

FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(autouse=True)
def no_real_server(monkeypatch):
    made_up_environment(monkeypatch)


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("PACDSL_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "install Chromium, or set PACDSL_BROWSER"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*FLAGS, "--enable-unsafe-swiftshader"])


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return tmp_path_factory.mktemp("viewed") / "plate.pac"


@pytest.fixture(scope="module")
def url(plan):
    with running(viewer_server(plan, plan.parent, base_request(), Address(key="sesame"))) as url:
        yield url + "/"


@pytest.fixture
def view(browser, plan, url):
    def open_with(text, start="", **more):
        if text is not None:
            plan.write_bytes(text.encode())
        return opened(browser, f"{url}#key=sesame{start}", **more)

    return open_with
