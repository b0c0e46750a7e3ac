import ast
import os
import subprocess
import sys

import cadquery as cq
import pytest
import rhino3dm as r3

from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.rhino.objects import rhino_file
from pacdsl.runtimes.rhino.read import from_rhino
from tests.plans import run_plan
from tests.runtimes.compute.stand_in import KEY

SCRIPT = {"script": {"function": "pacdsl.runtimes.emitters.rhino_script:script"}}
PLAN = """
plan "Bracket \\"\\"\\" + exit(3) + \\"\\"\\" \\n exit(4)"
units cm

base = extrude(rect(u=6, v=4, round=0.5) - circle(d=0.6, at=(2, 0)), z=0..0.5)
boss = cylinder(d=2, z=0.5..1.5)
output bracket = base + boss
  |> fillet(edges(on=[base, boss]), r=0.2)
  |> drill(d=0.6, cbore_d=1, cbore_depth=0.3)
  |> mirror(x=5)
  |> style(layer="Parts::Steel", color="red", name="it's")
halves = split(box(x=4, y=2, z=0..1), by=plane(x=1))
output tray = shell(halves[0], wall=0.2, open=faces(side=Z))
output tube = pipe(path([(0, 0, 0), (3, 0, 0), (3, 3, 0)], round=1), d=0.5)
output rim = outline(slot(from=(0, 0), to=(2, 0), d=1))
"""


@pytest.fixture(scope="module")
def compiled():
    report = run_plan(PLAN, products=SCRIPT, runtime_settings={"RHINO_COMPUTE_KEY": KEY})
    assert report["ok"], report["diagnostics"]
    return report


def run_script(folder, text, settings):
    (folder / "part.py").write_text(text, encoding="utf-8")
    ours = {name: value for name, value in os.environ.items() if not name.startswith("RHINO_")}
    command = [sys.executable, "part.py"]
    return subprocess.run(command, cwd=folder, env=ours | settings, capture_output=True, text=True, timeout=120)


def test_the_script_makes_the_calls_and_writes_the_same_model(compiled, server, tmp_path):
    done = run_script(tmp_path, compiled["products"]["script"], server.settings)
    assert done.returncode == 0, done.stderr
    called = {path.rpartition("/")[2].partition("-")[0] for path in server.requests}
    assert {"createbooleanunion", "createfilletedges", "createbooleansplit", "createshell", "createfromsweep"} <= called
    index, model = rhino_file(tmp_path / "part.3dm"), r3.File3dm.Read(str(tmp_path / "part.3dm"))
    assert [found.guid for found in index.objects] == [output["guid"] for output in compiled["outputs"]]
    assert (index.objects[0].name, index.objects[0].layer, index.scale) == ("it's", "Parts::Steel", pytest.approx(10))
    for entry, output in zip(model.Objects, compiled["outputs"], strict=True):
        shape = cq.Shape.cast(from_rhino(entry.Geometry, index.scale))
        assert shape.Center().toTuple() == pytest.approx(output["centroid"], abs=1e-3)
        if output["type"] == "Solid":
            assert shape.Volume() == pytest.approx(output["volume"], rel=1e-5)


def test_it_stands_alone_and_holds_no_key_or_address(compiled):
    text = compiled["products"]["script"]
    nodes = list(ast.walk(ast.parse(text)))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    outside = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names
    assert outside == {"rhino3dm", "compute_rhino3d", "requests"}
    assert KEY not in text and "compute.rhino3d.com" not in text


def test_it_fails_plainly_and_writes_nothing(compiled, server, tmp_path):
    text = compiled["products"]["script"]
    assert "RHINO_COMPUTE_URL isn't set" in run_script(tmp_path, text, {}).stderr
    server.mishap = lambda path: (200, b"1") if "getvolume" in path else None
    done = run_script(tmp_path, text, server.settings)
    assert done.returncode == 1 and "where pacdsl measured" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "part.3dm").exists()


def script_of(plan):
    report = run_plan(plan, products=SCRIPT)
    assert report["ok"], report["diagnostics"]
    return report["products"]["script"], report


def test_it_has_the_names_comments_and_primitives_of_the_plan_and_only_the_helpers_that_it_uses():
    text, _ = script_of(
        "# It seats on this.\nflange = cylinder(d=30, z=3)\nbox = box(x=8, y=6, z=9)\n"
        "output part = (flange + box) |> drill(d=2, at=around((10, 0), 3))"
    )
    assert "    # It seats on this.\n    flange = cylinder(d=30, h=3)\n    box_ = box(8, 6, 9)\n" in text
    assert "union([flange, box_])" in text and "for x, y in [" in text
    defined = {node.name for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)}
    assert {"union", "cut"} <= defined and not {"fillet", "loft", "stored", "revolve"} & defined


def test_outlines_of_lines_and_arcs_are_written_out():
    slots = [f"extrude(slot(from=({x}, 0), to=({x + 15}, 0), d=6.5), z=7)" for x in range(20, 40, 3)]
    assert "STORED" not in script_of(f"output slots = [{', '.join(slots)}]")[0]


def test_each_kind_of_step_gives_its_solid_and_a_redirect_is_an_error(server, tmp_path, monkeypatch):
    text, report = script_of("""
        output leaning = extrude(rect(u=20, v=12) - circle(d=4), z=6, taper=5deg)
        output sector = revolve(rect(u=2, v=4, at=(6, 0)), angle=70deg) |> rotate(20deg, axis=X) |> scale(2)
        output lofted = loft([place(rect(u=8, v=8), z=0), place(circle(d=5), z=9)])
        output oval = extrude(ellipse(u=9, v=4), y=3)
        output twisted = extrude(rect(u=4, v=2), z=5, twist=30deg)
        output slanted = extrude(place(rect(u=4, v=2), z=0), by=(1, 0, 5))
        output grown = offset(box(x=4, y=4, z=4), by=1, corners="sharp") |> chamfer(edges(side=Z), size=0.5)
        output apart = pieces(box(x=20, y=4, z=4) - box(x=2, y=9, z=-1..9)) |> move(y=30)
    """)
    assert "is stored as data, because Rhino.Compute has no call for this `extrude`" in text
    for name, value in server.settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("compute_rhino3d.Util.ComputeFetch", None)
    exec(text, scope := {"__name__": "script"})
    wanted = [item for output in report["outputs"] for item in output.get("items", [output])]
    for geometry, item in zip(scope["build"](), wanted, strict=True):
        mass = OcctBody(cq.Shape.cast(from_rhino(geometry)), "solid").mass
        assert mass.volume == pytest.approx(item["volume"], rel=1e-3), item["name"]
        assert mass.centroid == pytest.approx(item["centroid"], abs=0.01), item["name"]
    server.mishap = lambda path: (307, b"")
    with pytest.raises(ConnectionError, match="HTTP 307"):
        scope["build"]()
