import json
import math
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import psutil
import pytest
from pytest import approx

from pacdsl.apps.grasshopper.routes import components_in
from tests.apps.grasshopper.hops import Answer, Component, measured, request
from tests.apps.server.serving import ask

PLATE = "param w: Length = 20\noutput plate = drill(box(x=w, y=10, z=2), d=4)\n"
# Within every limit of the language, and minutes of work.
ENDLESS = """
ball = sphere(d=10) - torus(ring_d=9, tube_d=2)
output all = [min_wall(ball - sphere(d=6, at=(3 + i / 900, 1, 1))) for i in range(900)]
"""


def solve(url, pointer, **inputs):
    return Answer(*ask(f"{url}/solve", request(pointer, **inputs)))


def test_twenty_clients_each_get_their_own_answer(component):
    address = component(PLATE).url

    def volume(index):
        units, size = [("Millimeters", 1), ("Centimeters", 10)][index % 2]
        return Component(address, units).solve(w=(30 + index) / size)["plate"], size

    with ThreadPoolExecutor(20) as clients:
        volumes = [measured(brep).Volume() * size**3 for brep, size in clients.map(volume, range(20))]
    assert volumes == approx([20 * (30 + index) - 8 * math.pi for index in range(20)])


def test_refresh_shows_an_edit(component):
    made = component("output n = 1")
    assert made.solve()["n"] == 1
    made.file.write_text("output n = 2")
    assert (made.solve()["n"], made.solve(refresh=1)["n"]) == (1, 2)


@pytest.mark.parametrize(
    "edited",
    [
        "param a: Int = 5\noutput n = a",
        "param a: Int = 1\noutput m = a + 4",
        "param b: Int = 5\noutput n = b",
        "param a: Int = 1\nparam b: Int = 4\noutput n = a + b",
    ],
)
def test_a_change_of_ports_makes_hops_describe_again(component, edited):
    made = component("param a: Int = 1\noutput n = a")
    made.file.write_text(edited)
    assert made.solve().errors[0] == "Bad inputs"
    assert made.solve()[next(iter(made.outputs))] == 5


def test_a_failure_is_not_remembered(component):
    made = component("param refresh: Int = 1\noutput n = refresh")
    made.file.write_text("param refresh: Int = 1\noutput n = refresh +")
    assert ":2:" in made.solve().error
    made.file.write_text("param refresh: Int = 1\noutput n = refresh + 1")
    assert made.solve()["n"] == 2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"output a = bx(x=1)", "broken.pac:1:12: "),
        (b"\xff\xfe", "UTF-8"),
        (b"", "no output"),
        (b"expect 1 < 2", "no output"),
    ],
)
def test_a_broken_plan_s_description(folder, url, content, words):
    (folder / "broken.pac").write_bytes(content)
    _, description = ask(f"{url}/broken")
    assert words in description["Errors"][0] and description["Inputs"] == description["Outputs"] == []


def test_a_plan_that_fails_only_at_its_defaults_has_its_ports(component):
    made = component('param n: Int = 1\nrequire n > 1, "more"\noutput n')
    assert "more" in made.description["Warnings"][0] and made.solve(n=2)["n"] == 2


@pytest.mark.parametrize(
    "name", ["wall bracket", "支架", "100% a+b#1", "v1.2", "parts/lid", "solve", "script", "_source", "me@m"]
)
def test_names(folder, url, name):
    (folder / "parts").mkdir(exist_ok=True)
    (folder / f"{name}.pac").write_text(f'output name = "{name}"', encoding="utf-8")
    pointer = quote(name + ".pac" * (name in ("_source", "me@m")))
    assert pointer in components_in(folder)
    assert Component(f"{url}/{pointer}").solve()["name"] == name


def test_a_request_may_leave_out_nearly_everything(folder, url):
    (folder / "bare.pac").write_text("param w: Length = 2in\noutput w")
    assert Answer(*ask(f"{url}/solve", {"pointer": "/bare", "new": 1}))["w"] == 50.8
    assert solve(url, "bare", wide=1.0).errors[0] == "Bad inputs"


def test_a_missing_plan(folder, url):
    (folder / "flange.pac").write_text("output n = 1")
    status, description = ask(f"{url}/flang")
    assert status == 404 and "did you mean `flange.pac`" in description["Errors"][0]
    for pointer in ("flang", "", "a%00b", "x" * 5000, "\ud800"):
        assert "unreadable" in solve(url, pointer).error


def test_nothing_outside_the_folder_is_read(folder, url, component):
    outside = folder.parent / "private.pac"
    outside.write_text("output n = 1")
    (folder / "link.pac").symlink_to(outside)
    for pointer in ("../private", "%2e%2e%2fprivate", "link"):
        assert "outside-folder" in solve(url, pointer).error
        assert "outside-folder" in ask(f"{url}/{pointer}")[1]["Errors"][0]
    assert solve(url, quote(str(outside))).error
    made = component('param name: Text = "site"\noutput part = ref(name + ".3dm", name="A", kind="solid")')
    assert "outside-folder" in made.solve(name="../private").error


@pytest.mark.parametrize(
    "body",
    [
        *("", "{", "[]", "[" * 100_000, b"\xff", '{"pointer": 3}', '{"values": 3}', '{"values": [{}]}'),
        '{"values": [{"ParamName": "a", "InnerTree": {"0": [{"data": 1}]}}]}',
        '{"values": [{"ParamName": "a"}, {"ParamName": "a"}]}',
    ],
    ids=lambda body: repr(body[:20]),
)
def test_a_malformed_request(url, body):
    status, reply = ask(f"{url}/solve", body)
    assert status == 400 and reply["errors"]


def test_foreign_hosts_and_origins_are_refused(url):
    for headers in ({"Host": "other.example"}, {"Origin": "http://other.example"}):
        assert [ask(url + path, body, headers)[0] for path, body in (("/_source", None), ("/solve", {}))] == [403, 403]


@contextmanager
def at_work(server, url, pointer, headers=None):
    """Asks for a plan, and gives the worker that is busy with it and the connection that waits."""
    workers = [child for child in server.children(recursive=True) if "worker.child" in " ".join(child.cmdline())]
    used = {worker: worker.cpu_times().user for worker in workers}
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        connection.request("POST", "/solve", json.dumps(request(pointer)), headers or {})
        deadline = time.monotonic() + 60
        while not (busy := [worker for worker in workers if worker.cpu_times().user > used[worker] + 0.2]):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        yield busy[0], connection


def answer_on(connection):
    reply = connection.getresponse()
    return Answer(reply.status, json.loads(reply.read()))


def test_an_endless_plan_holds_up_no_one_and_ends_when_its_client_leaves(url, component):
    plate, endless = component(PLATE), component(ENDLESS)
    with at_work(psutil.Process(), url, endless.file.stem) as (worker, _):
        assert plate.solve()["plate"].IsSolid and worker.is_running()
    deadline = time.monotonic() + 30
    while worker.is_running():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_command(tmp_path):
    """With a key, a unit and a time limit; and plans that never end, or take their worker down."""
    (tmp_path / "a plate.pac").write_text(PLATE)
    (tmp_path / "endless.pac").write_text(ENDLESS)
    (tmp_path / "library.pac").write_text("fn one() -> Int {\n  return 1\n}\n")
    command = [sys.executable, "-m", "pacdsl", "serve", tmp_path, "--port=0", "--units=cm", "--timeout=3", "--no-cache"]
    key = {"RhinoComputeKey": "sesame"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env={**os.environ, "PACDSL_KEY": "sesame"}
    ) as run:
        server = psutil.Process(run.pid)
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", run.stdout.readline())[0]
            assert run.stdout.readline().strip() == f"{url}/a%20plate"
            plate = Component(f"{url}/a%20plate", "Centimeters", "sesame")
            assert plate.inputs["w"]["Default"] == 2
            assert [ask(url + path, body)[0] for path, body in (("/", None), ("/solve", {}), ("/script", {}))] == [
                401
            ] * 3
            assert [entry["Uri"] for entry in ask(url, None, key)[1]] == ["/a%20plate", "/endless", "/_source"]

            with at_work(server, url, "endless", key) as (worker, connection):
                worker.kill()
                assert "[kernel-crash]" in answer_on(connection).error
            assert plate.solve(w=3.0)["plate"].IsSolid
            assert "[timeout]" in Answer(*ask(f"{url}/solve", request("endless"), key)).error
            assert plate.solve(w=4.0)["plate"].IsSolid
        finally:
            for process in [*server.children(recursive=True), server]:
                process.terminate()
