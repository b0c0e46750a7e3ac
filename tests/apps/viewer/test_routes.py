import json
import os
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from pacdsl.apps.server.listener import Address
from pacdsl.apps.server.runner import Runner
from pacdsl.apps.viewer import routes
from tests.apps.server.serving import ask, running
from tests.apps.viewer.samples import PLATE
from tests.plans import codes

QUESTION = {"text": PLATE, "values": {}, "known": []}
SLOW = "output parts = [fillet(box(x=9 + i, y=9, z=9), edges(), r=1) for i in range(1000)]"


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewed")
    (folder / "plan.pac").write_text(PLATE)
    with running(routes.viewer_server(folder / "plan.pac", folder, {}, Address())) as url:
        yield url + "/api/"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def abandoned_build(api):
    """Returns once the worker is at it."""
    connection = HTTPConnection(urlsplit(api).netloc)
    connection.request("POST", "/api/build", json.dumps(QUESTION | {"text": SLOW}))
    until(lambda: ask(api + "status", {})[1]["doing"])
    return connection


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("build", b"{"),
        ("build", b"[]"),
        ("build", b"[" * 100_000),
        ("build", QUESTION | {"values": {"width": 5}}),
        ("build", QUESTION | {"text": "\ud800"}),
        ("face", QUESTION | {"layer": "part", "key": "", "item": 0, "index": 0, "near": [0, 0, float("nan")]}),
        ("download", QUESTION | {"extension": "/../plan.pac", "outputs": []}),
        ("download", QUESTION | {"extension": ".stl", "outputs": ["a/b"]}),
        ("save", {"values": {}}),
        ("measure", QUESTION | {"picks": [{"layer": "part"}] * 2}),
        ("ask", QUESTION | {"words": "a", "pictures": [{"name": "a", "data": "a"}]}),
    ],
    ids=range(11),
)
def test_a_malformed_request_is_refused_by_name(api, name, body):
    status, reply = ask(api + name, body)
    assert status == 400 and reply["errors"][0]


def test_a_plan_with_errors_has_no_download(api):
    status, reply = ask(api + "download", QUESTION | {"values": {"bore": "50"}, "extension": ".step", "outputs": []})
    assert status == 409 and "`bore` is 50mm, outside" in reply["errors"][0]


def test_a_file_outside_the_folder_is_not_read(api):
    _, reply = ask(api + "build", QUESTION | {"text": 'output a = load("../a.step")'})
    assert [(found["code"], "--root" in found["hint"]) for found in reply["diagnostics"]] == [("outside-folder", True)]


def test_a_long_run_that_nobody_waits_for_is_ended(api, monkeypatch):
    monkeypatch.setattr(routes, "_GRACE_SECONDS", 0.1)
    reports, run = [], Runner.run

    async def recorded(*arguments):
        reports.append(await run(*arguments))
        return reports[-1]

    monkeypatch.setattr(Runner, "run", recorded)
    abandoned_build(api).close()
    until(lambda: reports)
    assert codes(reports[0]) == ["cancelled"]
    assert ask(api + "build", QUESTION)[1]["ok"]


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C can't be sent to one process")
def test_ctrl_c_during_a_build_ends_everything_quietly(tmp_path):
    (tmp_path / "plan.pac").write_text(PLATE + 'param label: Text = "a"')
    command = [sys.executable, "-m", "pacdsl", "view", "plan.pac", "--no-browser", "--no-cache", "-p", "label=b c"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url, _, start = server.stdout.readline().split()[3].partition("#")
            connection = abandoned_build(url + "api/")
            workers = psutil.Process(server.pid).children(recursive=True)
            server.send_signal(signal.SIGINT)
            assert (server.communicate(timeout=60), server.returncode) == (("", ""), 0)
            connection.close()
        finally:
            server.kill()
    assert start == "p.label=%22b+c%22"
    assert workers and all(worker.status() == "zombie" for worker in psutil.wait_procs(workers, timeout=5)[1])
