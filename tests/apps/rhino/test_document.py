"""`pacdsl rhino` under Python 3.9, in a stand-in document, against the real server of `pacdsl view`."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import rhino3dm
from click.testing import CliRunner
from pytest import approx

from pacdsl.apps.cli import main
from pacdsl.apps.rhino.announcing import addresses_folder, announced
from pacdsl.apps.server.listener import Address
from pacdsl.apps.viewer.routes import viewer_server
from pacdsl.compiler.guids import guid
from pacdsl.dsl.atomic import write_file
from pacdsl.runtimes.worker.settings import base_request
from tests.agents import scripted
from tests.apps.server.serving import ask, running
from tests.plans import run_plan
from tests.rhino_files import block, triangle_mesh

PLAN = """param height: Length = 3000mm
output slab = box(x=0..8000, y=0..4000, z=0..200) |> style(layer="Site::Floor", color="#ff8000")
output posts = [box(x=0..100, y=0..100, z=0..height) |> move(x=1000 * i) for i in range(3)]
output top = (0mm, 0mm, height)
"""
TALLER = PLAN.replace("3000mm", "4000mm")


@contextmanager
def viewing(plan, key=None):
    with running(viewer_server(plan, plan.parent, base_request(), Address(key=key))) as url, announced(plan, url):
        yield url


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return tmp_path_factory.mktemp("followed") / "hall.pac"


@pytest.fixture(scope="module")
def url(plan):
    with viewing(plan) as url:
        yield url


class Rhino:
    def __init__(self, process):
        self._process = process

    def __call__(self, order):
        print(json.dumps(order), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def run(self, *options, answer=None):
        script = CliRunner().invoke(main, ["rhino", *options]).stdout
        assert script.startswith("#! python 3\n") and script.isascii()
        self(f"run({script!r}, {answer!r})")

    def wait(self, words=" new, "):
        line = self(f"wait({words!r})")
        assert line
        return line

    def corner(self, name):
        corner = rhino3dm.CommonObject.Decode(self("contents()")[name]["archive"]).GetBoundingBox().Max
        return approx((corner.X, corner.Y, corner.Z))


@pytest.fixture
def idle(python39):
    command = [python39, "-I", "-S", Path(__file__).with_name("stand_in.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Rhino(process)


@pytest.fixture
def rhino(idle, plan, url):
    """A document that has an object of the user's, and the first build of PLAN."""
    write_file(plan, PLAN)
    ask(url + "/api/build", {"text": PLAN, "values": {}, "known": []})
    idle(f"draw('mine', {block(0, 1000, 0, 2000, 0, 3000).Encode()})")
    idle.run()
    assert idle.wait() == "pacdsl: hall.pac: 5 new, 0 changed, 0 gone."
    return idle


def test_each_good_build_is_one_undo_step_that_touches_only_what_changed(rhino, plan):
    first = rhino("contents()")
    assert [first["slab"][key] for key in ("guid", "layer", "color")] == [
        guid("hall", "slab"),
        "Site::Floor",
        0xFFFF8000,
    ]
    assert rhino.corner("posts[2]") == (2100, 100, 3000)
    rhino("named('posts[0]').Attributes.hidden = named('posts[2]').Attributes.hidden = True")
    write_file(plan, TALLER.replace("range(3)", "range(2)"))
    assert rhino.wait().endswith("0 new, 3 changed, 1 gone.")
    second = rhino("contents()")
    assert first.keys() - second.keys() == {"posts[2]"} and second["mine"] == first["mine"]
    assert rhino.corner("posts[0]") == (100, 100, 4000) and rhino("named('posts[0]').Attributes.hidden")
    assert second["posts[0]"]["guid"] == guid("hall", "posts[0]")
    write_file(plan, PLAN + "expect volume(slab) < 1mm * 1mm * 1mm\n")
    assert "line 5" in rhino.wait("has an error") and rhino("contents()") == second
    plan.unlink()
    assert "there is no file" in rhino.wait("has an error") and rhino("len(document.undo_steps)") == 2
    rhino("document.Undo()")
    assert rhino("contents()") == first
    write_file(plan, TALLER)
    assert rhino.wait().endswith("0 new, 4 changed, 0 gone.")


def test_what_the_user_has_changed_or_copied_is_neither_replaced_nor_deleted(rhino, plan):
    rhino("named('posts[0]').Geometry = named('mine').Geometry")
    rhino("named('posts[2]').Attributes.SetUserString('note', 'keep')")
    rhino("named('top').Geometry.Location.X = 5.0")
    rhino("named('slab').Attributes.GroupCount = 1")
    rhino("copied = named('posts[1]').Attributes.Duplicate(); copied.Name = 'copy'")
    rhino("str(document.Objects.Add(named('posts[1]').Geometry, copied))")
    before = rhino("contents()")
    write_file(plan, edited := TALLER.replace("range(3)", "range(2)").replace("output slab", "slab"))
    line = rhino.wait()
    assert "0 new, 1 changed, 0 gone" in line and line.endswith(": posts[0], top, slab, posts[2].")
    assert [name for name, found in rhino("contents()").items() if found != before[name]] == ["posts[1]"]
    rhino("document.Objects.Delete(named('posts[0]'), True)")
    write_file(plan, edited + "\n")
    assert "1 new, 0 changed" in rhino.wait() and rhino.corner("posts[0]") == (100, 100, 4000)


def test_an_object_of_another_plan_keeps_its_guid(rhino, plan):
    rhino("text = named('slab').Attributes.text; text['pacdsl'] = 'other' + text['pacdsl']")
    write_file(plan, PLAN.replace("8000,", "9000,"))
    assert rhino.wait().endswith("other objects have their GUIDs: slab.")
    assert rhino.corner("slab") == (8000, 4000, 200)


def test_it_follows_the_pages_values_and_the_documents_units_but_not_during_a_command(rhino, url):
    ask(url + "/api/build", {"text": PLAN, "values": {"height": "2540mm"}, "known": []})
    for busy, free in (("state.in_command = True", "state.in_command = False"), ("document.recording = {}", "")):
        rhino(busy)
        assert rhino("wait(' new, ', 0.6)") is None
        rhino(free or "document.recording = None")
    assert "with height = 2540mm" in rhino.wait() and rhino.corner("posts[0]") == (100, 100, 2540)
    rhino("document.units = 'Yards'")
    assert "5 changed" in rhino.wait() and rhino.corner("slab") == (8000 / 914.4, 4000 / 914.4, 200 / 914.4)
    rhino("document.units = 'CustomUnits'")
    assert "standard unit" in rhino.wait("has an error")


def test_the_parts_of_an_assembly_are_objects_in_their_places(rhino, plan):
    parts = 'a = box(x=0..1, y=0..2, z=0..3)\nb = move(a, x=9) |> style(name="b")\n'
    write_file(plan, parts + 'output pair = assembly("pair", [a, b])\n')
    assert "2 new, 0 changed, 5 gone" in rhino.wait() and rhino.corner("b") == (10, 2, 3)


def test_the_selection_becomes_a_file_that_builds_without_rhino(rhino, plan):
    def send(selected):
        rhino(f"document.Objects.selected = {selected}")
        rhino.run(answer="")
        heading, *lines = rhino.wait("beside the plan").split("\n")
        return heading.split()[2], lines

    rhino.run(answer="SendSelection")
    rhino.wait("select some objects")
    rhino("document.units = 'Centimeters'")
    rhino.wait()
    mine = rhino("contents()")["mine"]["guid"]
    file, [line] = send("[named('mine')]")
    assert line == f'ref("hall.selection-1.3dm", "{mine}")  # a solid named "mine"'
    write_file(plan, f'under = {line}\noutput canopy = move(under, z=30000) |> style(name="canopy")\n')
    assert "1 new" in rhino.wait() and rhino.corner("canopy") == (1000, 2000, 6000)

    rhino(f"draw('mesh', {triangle_mesh().Encode()})")
    other, lines = send(f"[instance([instance([document.Objects.FindId(Guid('{mine}'))], 10)], 5), named('mesh')]")
    assert other == "hall.selection-2.3dm" and lines[1].endswith('# a mesh named "mesh"')
    [moved] = run_plan(f"output moved = {lines[0]}\n", directory=str(plan.parent))["outputs"]
    assert moved["max"] == approx([10150, 20000, 30000])

    rhino(f"document.Objects.FindId(Guid('{mine}')).Geometry = GeometryBase({block(0, 5, 0, 5, 0, 5).Encode()})")
    assert send(f"[document.Objects.FindId(Guid('{mine}'))]")[0] == file
    assert "1 changed" in rhino.wait() and rhino.corner("canopy") == (5, 5, 3005)


def test_the_planner_hears_of_the_selection_and_its_proposal_waits_to_be_accepted(rhino, url, plan, monkeypatch):
    scripted.made_up_environment(monkeypatch)
    rhino("document.Objects.selected = [named('mine')]")
    rhino.run(answer="")
    line = rhino.wait("beside the plan").split("\n")[1]
    proposal = f"under = {line}\noutput canopy = move(under, z=3000)\nexpect volume(canopy) ~= volume(under)\n"
    script = scripted.Script(scripted.plan(proposal), scripted.verdict())
    with script.serving() as address:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", address)
        ask(url + "/api/ask", {"words": "put a canopy over these", "text": "", "pictures": []})
        while (conversation := ask(url + "/api/conversation", {})[1])["running"]:
            rhino("wait(' new, ', 0.1)")
    assert line.partition("  #")[0] in scripted.text_of(script.requests[0])
    proposal = conversation["proposal"]["text"]
    ask(url + "/api/build", {"text": proposal, "values": {}, "known": []})
    assert rhino("wait('1 new, ', 0.6)") is None
    ask(url + "/api/accept", {})
    write_file(plan, proposal)
    assert "1 new, 0 changed, 5 gone" in rhino.wait()


@pytest.mark.parametrize(
    "change, status",
    [
        ({"selected": []}, 400),
        ({"tolerance": "fine"}, 400),
        ({"plan": "another"}, 409),
        ({"units": "Cubits"}, 409),
        ({"blocks": [{"guid": "a"}]}, 409),
        ({"selected": [{"guid": "a", "name": "", "layer": "", "geometry": {}}]}, 409),
    ],
)
def test_a_malformed_selection_is_refused_and_writes_nothing(url, plan, change, status):
    sent = {"guid": guid("a", "b"), "name": "", "layer": "A", "color": None, "text": {}}
    selected = [sent | {"geometry": block(0, 1, 0, 1, 0, 1).Encode()}]
    question = {"plan": "", "units": "Meters", "tolerance": 0.01, "selected": selected, "blocks": []}
    before = set(plan.parent.iterdir())
    code, reply = ask(url + "/api/rhino/selection", question | change)
    assert code == status and reply["errors"][0] and "Error" not in reply["errors"][0]
    assert set(plan.parent.iterdir()) == before


def test_it_finds_its_own_plan_again_after_a_restart_and_stops_when_told(idle, tmp_path, url):
    write_file(plan := tmp_path / "shed.pac", PLAN)
    announcements = set(addresses_folder().iterdir())
    with viewing(plan):
        idle.run()
        assert "shed.pac: 5 new" in idle.wait()
    assert set(addresses_folder().iterdir()) == announcements
    idle.wait("doesn't answer")
    write_file(plan, TALLER)
    with viewing(plan):
        assert "shed.pac: 0 new, 4 changed, 0 gone" in idle.wait()
        idle.run(answer="Stop")
        assert idle("len(timers)") == 0
        idle.run()
        assert "0 new, 0 changed, 0 gone" in idle.wait() and idle("len(document.undo_steps)") == 2
        idle("document.closed = True")
        idle.wait("no longer following")


def test_a_missing_key_is_named(idle, tmp_path, monkeypatch):
    monkeypatch.setattr("pacdsl.apps.server.runner.Runner.warm_up", lambda self: None)
    with viewing(tmp_path / "new.pac", key="sesame") as url:
        idle.run("--url", url)
        assert "set KEY" in idle.wait("key is missing")
