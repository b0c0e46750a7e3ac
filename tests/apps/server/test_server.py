import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.routing import Route

from pacdsl.apps.server import listener
from pacdsl.apps.server.gate import MOST_BYTES, Gate
from pacdsl.apps.server.listener import Address, Server
from pacdsl.apps.server.runner import Runner
from pacdsl.dsl.diagnostics import Fault
from tests.apps.server.serving import ask, running

KEY = {"RhinoComputeKey": "sesame"}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "outside.pac").write_text("fn f() -> Int { return 1 }\n")
    (folder / "root").mkdir()
    runner = Runner(folder / "root", {}, workers=1)

    async def run(request):
        return JSONResponse(await runner.run(await request.json()))

    routes = [Route("/run", run, methods=["POST"]), Route("/{name}", lambda request: JSONResponse("hello"))]
    address = Address(key="sesame", names=["Studio.test"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(listener, "MOST_BYTES", 10_000)
        server = Server(routes, runner, address, keyless=lambda request: request.scope["path"] == "/open")
    with running(server) as url:
        yield url


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:1234"}, 200),
        ({"Host": "[::1]:1234"}, 200),
        ({"Host": "studio.test"}, 200),
        ({"Host": "localhost:1234", "Origin": "http://localhost:1234"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Host": "[broken"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:1234", "Origin": "http://localhost:4321"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ({"RhinoComputeKey": "sésame"}, 401),
        ({"RhinoComputeKey": ""}, 401),
        ({"Content-Length": str(MOST_BYTES + 1)}, 413),
    ],
)
def test_who_is_let_in(url, headers, status):
    found, reply = ask(url + "/page", headers=KEY | headers)
    assert found == status
    assert reply == "hello" if status == 200 else reply["errors"]


def test_only_the_keyless_routes_need_no_key(url):
    assert (ask(url + "/open")[0], ask(url + "/page")[0]) == (200, 401)


def test_a_body_of_unstated_length_is_limited(url):
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (20_000, b" " * 20_000)
    assert ask(url + "/run", chunked, KEY | {"Transfer-Encoding": "chunked"})[0] == 413


def test_a_plan_reads_nothing_outside_the_root(url):
    _, report = ask(url + "/run", {"source": 'use "../outside.pac"\noutput a = f()', "root": ".."}, KEY)
    assert report["diagnostics"][0]["code"] == "outside-folder"


def test_twenty_clients_get_their_own_answers(url):
    def volume(height):
        _, report = ask(url + "/run", {"source": f"output a = box(x=2, y=5, z={height})"}, KEY)
        return report["outputs"][0]["volume"]

    with ThreadPoolExecutor(20) as clients:
        assert list(clients.map(volume, range(1, 21))) == pytest.approx(range(10, 201, 10))


@pytest.mark.parametrize(("host", "status"), [("192.0.2.1:80", 200), (socket.gethostname(), 200), ("other.test", 403)])
def test_beyond_loopback_any_address_and_the_computers_name_are_its_own(host, status):
    sent = []

    async def send(message):
        sent.append(message)

    gate = Gate(PlainTextResponse("hello"), loopback=False, names=[], key="sesame", keyless=lambda request: True)
    asyncio.run(gate({"type": "http", "headers": [(b"host", host.encode())]}, None, send))
    assert sent[0]["status"] == status


def test_another_address_needs_a_key(tmp_path):
    with pytest.raises(Fault, match="needs a key"):
        Server([], Runner(tmp_path, {}), Address("0.0.0.0"))


def test_a_busy_port_is_named(url, tmp_path):
    port = int(url.rpartition(":")[2])
    with pytest.raises(Fault, match=f"port {port} is in use"):
        Server([], Runner(tmp_path, {}), Address(port=port))
