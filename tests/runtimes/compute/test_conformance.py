import pytest

from pacdsl.runtimes.compute import conformance
from pacdsl.runtimes.compute.conformance import PLANS, conform
from pacdsl.runtimes.run import execute
from tests.plans import codes, run_plan
from tests.runtimes.compute import stand_in_geometry
from tests.runtimes.compute.stand_in_geometry import ENDPOINTS


def test_both_runtimes_agree_and_every_endpoint_is_used(server):
    verdicts = dict(conform(execute, server.settings))
    assert verdicts == {plan.stem: [] for plan in PLANS.glob("*.pac")} != {}
    used = {path.removeprefix("/rhino/geometry/").partition("?")[0] for path in server.requests}
    assert used == {"/version", *ENDPOINTS}


def test_a_server_whose_geometry_differs_is_found_out(server, monkeypatch, tmp_path):
    (tmp_path / "coil.pac").write_text("output coil = helix(d=10, pitch=4, turns=2)\n")
    monkeypatch.setattr(conformance, "PLANS", tmp_path)

    def steeper(start, axis, toward, pitch, turns, first, last):
        return stand_in_geometry.spiral(start, axis, toward, pitch * 1.01, turns, first, last)

    monkeypatch.setitem(ENDPOINTS, next(url for url in ENDPOINTS if "spiral" in url), steeper)
    ((_, problems),) = conform(execute, server.settings)
    assert any("`helix` came out wrong" in each for each in problems)


def test_the_checks_stop_at_a_refused_key(server):
    ((_, problems),) = conform(execute, {**server.settings, "RHINO_COMPUTE_KEY": "wrong"})
    assert "refused the key" in problems[0] and len(server.requests) == 1


PART = "block = box(x=9, y=9, z=3)\noutput part = block |> drill(d=2) |> fillet(edges(along=Z), r=1)\n"


@pytest.mark.parametrize(
    ("reply", "code", "line"), [((200, b""), "rhino-protocol", None), ((200, b"null"), "boolean-failed", 2)]
)
def test_a_bad_reply_is_one_diagnostic(server, reply, code, line):
    server.mishap = lambda path: reply
    report = run_plan(PART, runtime="rhino", runtime_settings=server.settings)
    assert codes(report) == [code] and report["diagnostics"][0]["line"] == line


def test_a_reply_of_the_wrong_shape_is_an_error_at_its_step(server):
    server.mishap = lambda path: (200, b"7")
    report = run_plan("output it = offset(box(x=9, y=9, z=3), by=1)", runtime="rhino", runtime_settings=server.settings)
    assert not report["ok"] and report["diagnostics"][0]["line"] == 1


def test_without_an_address_nothing_is_sent_anywhere():
    assert codes(run_plan(PART, runtime="rhino")) == ["rhino-settings"]
