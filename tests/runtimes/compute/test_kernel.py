import json
import socket
import ssl
import subprocess
import time
from math import pi

import pytest

from pacdsl.compiler import instructions as ops
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.builder.graph import Builder
from pacdsl.runtimes.compute import client
from pacdsl.runtimes.compute.kernel import RhinoBody, RhinoKernel
from pacdsl.runtimes.kernel.errors import Halt
from pacdsl.runtimes.kernel.protocol import Kernel
from pacdsl.runtimes.worker.settings import base_request
from tests.graphs import box, circle, cylinder, move, rect, scale, sphere
from tests.plans import run_plan
from tests.runtimes.compute.stand_in import EXCEPTION, KEY, StandIn, dispatch

BLOCK = box(0, 30, 0, 20, 0, 10)
SAME_BLOCK = move(box(5, 35, 0, 20, 0, 10), x=-5)
DOWN = (0.0, 0.0, -1.0)


def pierced(radius=3.0):
    return ops.cut(BLOCK, [cylinder(radius, 20, (10, 10, -5))])


@pytest.fixture
def kernel(server):
    made = RhinoKernel(server.settings)
    yield made
    made.close()


@pytest.fixture
def builder(kernel):
    return Builder(kernel)


def posts(server):
    return [path.rpartition("/")[2].partition("-")[0] for path in server.requests if path != "/version"]


def halted(settings, node=None):
    with pytest.raises(Halt) as caught:
        Builder(RhinoKernel(settings)).body(node or pierced())
    assert KEY not in caught.value.fault.message
    return caught.value.fault


def test_a_plate_with_a_hundred_holes_takes_two_requests_on_one_connection(server, builder):
    holes = tuple(ops.Hole((10.0 * i + 5, 10.0 * j + 5, 0.0), 2.0) for i in range(10) for j in range(10))
    body = builder.body(ops.drill(box(0, 100, 0, 100, 0, 5), holes, DOWN, True))
    assert body.mass.volume == pytest.approx(50_000 - 2000 * pi)
    assert len(server.requests) == 2 and server.connections == 1


def test_independent_calls_share_a_request(server, builder):
    nodes = [pierced(radius) for radius in (1.0, 2.0, 3.0)]
    builder.build(nodes)
    assert [builder.body(node).mass.volume for node in nodes] == pytest.approx([6000 - 10 * pi * n for n in (1, 4, 9)])
    assert len(posts(server)) == 1 and server.requests[-1].endswith("?multiple=true")


def test_one_exception_does_not_fail_the_rest_of_its_batch(server, builder):
    replies = iter([(500, b""), None, (500, b"")])
    server.mishap = lambda path: next(replies)
    good, bad = pierced(1.0), pierced(2.0)
    builder.build([good, bad])
    assert builder.body(good).mass.volume == pytest.approx(6000 - 10 * pi)
    with pytest.raises(Fault, match="raised an exception"):
        builder.body(bad)


def test_a_batch_too_large_to_send_goes_in_parts(server, builder, monkeypatch):
    monkeypatch.setattr(client, "LARGEST_REQUEST", 45_000)
    nodes = [pierced(radius) for radius in (1.0, 2.0)]
    builder.build(nodes)
    assert all(builder.body(node).valid for node in nodes) and len(posts(server)) == 2
    monkeypatch.setattr(client, "LARGEST_REQUEST", 1000)
    with pytest.raises(Fault, match="up to 50 MB"):
        builder.body(pierced(4.0))


def test_what_rhino3dm_can_do_is_not_sent(server, builder):
    body = builder.body(scale(ops.extrude(ops.cut(rect(0, 9, 0, 9), [circle(1, 4, 4)]), -2.0), -2, 2, 2))
    assert isinstance(body, RhinoBody) and body.mass.volume == pytest.approx(16 * (81 - pi))
    assert posts(server) == []


def test_tools_that_miss_or_only_touch_are_noted_and_not_sent(builder):
    tools = [box(50, 60, 0, 5, 0, 5), cylinder(3, 20, (10, 10, -5)), box(5, 9, 5, 9, 10, 15), sphere(4, (33, 23, 5))]
    built = builder.built(ops.cut(BLOCK, tools))
    assert built.missed == (0, 2, 3) and built.body.mass.volume == pytest.approx(6000 - 90 * pi)


@pytest.mark.parametrize(
    ("node", "volume", "pieces"),
    [
        (ops.cut(BLOCK, [sphere(3, (9, 9, 5))]), 6000 - 36 * pi, 1),
        (ops.cut(sphere(3, (9, 9, 5)), [BLOCK]), 0, 0),
        (ops.union([BLOCK, sphere(3, (9, 9, 5))]), 6000, 1),
        (ops.union([BLOCK, sphere(3, (32.5, 22.5, 5))]), 6000 + 36 * pi, 2),
        (ops.intersect(BLOCK, sphere(3, (9, 9, 5))), 36 * pi, 1),
        (ops.union([BLOCK, SAME_BLOCK]), 6000, 1),
        (ops.intersect(BLOCK, SAME_BLOCK), 6000, 1),
        (ops.cut(BLOCK, [SAME_BLOCK]), 0, 0),
        (ops.intersect(BLOCK, move(BLOCK, x=30)), 0, 0),
        (ops.cut(ops.union([BLOCK, move(BLOCK, x=40)]), [cylinder(3, 20, (10, 10, -5))]), 12_000 - 90 * pi, 2),
    ],
)
def test_solids_whose_surfaces_do_not_cross(builder, node, volume, pieces):
    body = builder.body(node)
    assert (body.mass.volume, body.counts.pieces) == (pytest.approx(volume), pieces)


def test_a_body_comes_back_from_the_cache_with_rhinos_own_form(kernel, builder):
    body = builder.body(pierced())
    back = kernel.restore(kernel.dump(body), "solid")
    assert back.mass == body.mass and len(back.geometry.Faces) == 7 and back.geometry.IsSolid


@pytest.mark.parametrize(
    "url",
    ["", "localhost:6500", "ftp://localhost", "http://", "http://[", "http://a:b@localhost", "http://127.0.0..1:9"],
)
def test_there_is_no_default_server(url):
    assert halted({"RHINO_COMPUTE_URL": url}).code == "rhino-settings"


def test_a_key_that_would_break_a_header_is_not_sent(server):
    assert halted({**server.settings, "RHINO_COMPUTE_KEY": "a\r\nb"}).code == "rhino-settings"
    assert server.requests == []


@pytest.mark.parametrize(("key", "words"), [("wrong", "refused the key"), ("", "needs a key")])
def test_a_refused_key_ends_the_run_at_once(server, key, words):
    fault = halted({**server.settings, "RHINO_COMPUTE_KEY": key}, BLOCK)
    assert fault.code == "rhino-key" and words in fault.message and len(server.requests) == 1


def test_a_dead_server_ends_the_run():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        fault = halted({"RHINO_COMPUTE_URL": f"http://127.0.0.1:{ours.getsockname()[1]}"})
    assert fault.code == "rhino-unreachable" and "doesn't answer" in fault.message


@pytest.mark.parametrize(
    ("reply", "code", "words", "tries"),
    [
        ((200, b""), "rhino-protocol", "an empty reply", 1),
        ((200, b"<html>"), "rhino-protocol", "isn't JSON", 1),
        ((200, b'[{"data": 1}]'), "rhino-protocol", "isn't geometry", 1),
        ((404, b""), "rhino-protocol", "has no `rhino/geometry/brep/createbooleandifference", 1),
        ((307, b""), "rhino-protocol", "HTTP 307", 1),
        ((503, b""), "rhino-unreachable", "too busy", 3),
        ("hang up", "rhino-unreachable", "doesn't answer", 3),
    ],
)
def test_a_reply_that_is_no_answer_ends_the_run(server, reply, code, words, tries):
    server.mishap = lambda path: reply
    fault = halted(server.settings)
    assert fault.code == code and words in fault.message and len(posts(server)) == tries


def test_a_slow_call_is_not_repeated(server, monkeypatch):
    monkeypatch.setattr(client, "REPLY_SECONDS", 1.0)
    server.mishap = lambda path: time.sleep(1.5) or "hang up"
    assert "didn't reply within 1 s" in halted(server.settings).message and len(posts(server)) == 1


@pytest.mark.parametrize("reply", [(503, b""), "hang up"])
def test_a_passing_fault_is_retried(server, builder, reply):
    replies = iter([reply, None])
    server.mishap = lambda path: next(replies)
    assert builder.body(pierced()).mass.volume == pytest.approx(6000 - 90 * pi)


@pytest.mark.parametrize(
    ("reply", "words"), [(b"null", "returned nothing from CreateBooleanDifference"), (b"[]", "measures 0mm3")]
)
def test_no_result_fails_its_own_step(server, builder, reply, words):
    server.mishap = lambda path: (200, reply)
    with pytest.raises(Fault, match=words):
        builder.body(pierced())


def test_a_wrong_solid_from_the_server_is_caught(server, builder):
    wrong = json.dumps([builder.body(pierced(2.0)).geometry.Encode()]).encode()
    server.mishap = lambda path: (200, wrong)
    with pytest.raises(Fault, match="is wrong at"):
        builder.body(pierced(3.0))


def test_it_has_all_of_the_kernel_interface():
    assert {name for name in vars(Kernel) if not name.startswith("_")} <= set(dir(RhinoKernel))


def test_the_wrappers_own_transport_is_put_back(builder):
    before = client.Util.ComputeFetch
    builder.body(pierced())
    assert client.Util.ComputeFetch is before and before.__module__ == "compute_rhino3d.Util"


def test_the_stand_in_is_as_strict_as_compute(builder):
    brep, url = builder.body(BLOCK).geometry.Encode(), "/rhino/geometry/brep/getvolume-brep"
    assert json.loads(dispatch(url, json.dumps([brep]))[1]) == pytest.approx(6000)
    assert dispatch(url, json.dumps([brep, 1])) == (200, b"")
    assert dispatch(url + "?multiple=true", json.dumps([[brep]])) == (200, b"")
    assert dispatch(url, json.dumps([[0, 0, 0]]))[0] == 500
    assert dispatch(url.removesuffix("-brep"), json.dumps([brep]))[0] == 404


SIXTEEN = [pierced(1 + index / 8) for index in range(16)]


def test_a_rhino_that_wont_start_ends_the_run(server):
    server.has_rhino = False
    fault = halted(server.settings)
    assert fault.code == "rhino-unreachable" and "won't start" in fault.message and len(server.requests) == 1


def test_a_batch_is_not_split_when_rhino_has_gone(server, builder):
    server.mishap = lambda path: setattr(server, "has_rhino", False) or EXCEPTION
    with pytest.raises(Halt) as caught:
        builder.build(SIXTEEN)
    assert "won't start" in caught.value.fault.message and len(posts(server)) == 1


@pytest.mark.parametrize("reply", [EXCEPTION, (504, b"Gateway timeout")])
def test_the_servers_own_time_out_is_named_and_not_repeated(server, builder, monkeypatch, reply):
    monkeypatch.setattr(client, "SERVER_SECONDS", 0.2)
    server.mishap = lambda path: time.sleep(0.2) or reply
    with pytest.raises(Halt) as caught:
        builder.build(SIXTEEN)
    assert "gave up on `createbooleandifference`" in caught.value.fault.message and len(posts(server)) == 1


def test_a_batch_in_which_every_call_raises_takes_about_a_request_for_each(server, builder):
    server.mishap = lambda path: EXCEPTION
    builder.build(SIXTEEN)
    assert len(posts(server)) == 1 + 2 + 16


def test_a_failed_split_by_a_surface_is_not_taken_for_a_miss(server):
    plan = "output n = len(split(box(x=9, y=9, z=9), by=place(rect(u=20, v=20), z=4)))"
    server.mishap = lambda path: (200, b"[]")
    assert not run_plan(plan, runtime="rhino", runtime_settings=server.settings)["ok"]


def test_a_private_authority_is_trusted_where_the_environment_names_it(tmp_path, monkeypatch):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=stand-in"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    context, private = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), StandIn()
    context.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    private.socket = context.wrap_socket(private.socket, server_side=True)
    monkeypatch.setenv("RHINO_COMPUTE_URL", private.settings["RHINO_COMPUTE_URL"].replace("http", "https"))
    monkeypatch.setenv("RHINO_COMPUTE_KEY", KEY)
    monkeypatch.delenv("REQUESTS_CA_BUNDLE", raising=False)
    with private:
        assert "no certificate" in halted(base_request("rhino")["runtime_settings"]).message
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "absent.pem"))
        assert halted(base_request("rhino")["runtime_settings"]).code == "rhino-settings"
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        trusting = RhinoKernel(base_request("rhino")["runtime_settings"])
        assert "stand-in" in trusting.identity
        trusting.close()


def test_the_trace_names_each_steps_kernel_even_from_the_cache(server, tmp_path):
    plan = "flat = rect(u=9, v=9)\nblock = extrude(flat, z=9)\nsoft = fillet(block, edges(along=Z), r=1)\n"
    plan += "output bulk = volume(soft)"
    for _ in range(2):
        trace = run_plan(plan, runtime="rhino", runtime_settings=server.settings, cache=str(tmp_path))["trace"]
        assert [step["kernel"] for step in trace] == ["OpenCASCADE", "rhino3dm", "Rhino.Compute", "OpenCASCADE"]
    assert len(posts(server)) == 1
