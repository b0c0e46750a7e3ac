"""`pacdsl diff`."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from pacdsl.apps.cli import main
from pacdsl.apps.diff.plans import Version, compare_plans

PLAN = """param w: Length = 40mm in 10mm..60mm
param d: Length = 4mm
half = w / 2
fn slab(x: Length) -> Solid {
  return box(x=x, y=20, z=5)
}
blank = slab(w)
pin = cylinder(d=d, z=0..9)
plate = blank + pin
  |> drill(d=2, at=(10, 0))
expect size(plate).x <= 45
output plate
output half
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(old, new):
    for name, text in (("old.pac", old), ("new.pac", new)):
        Path(name).write_bytes(text.encode())
    return "old.pac", "new.pac"


def changes(*plans):
    found = compare_plans(*(Version(plan, {}) for plan in plans))
    named = [*found["parameters"], *found["steps"]]
    return {entry["name"]: entry.get("because", entry["status"]) for entry in named} | {
        entry["source"]: entry["status"] for entry in found["statements"]
    }


def diff(old, new, *options, status=0):
    result = CliRunner().invoke(main, ["diff", *written(old, new), *options], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in options else result.output


def outputs(found):
    return {output["name"]: output["status"] for output in found["outputs"]}


def material(found):
    assert found["material"]["undivided"] == 0
    return found["material"]["added"], found["material"]["removed"]


def colours(name="diff.png"):
    """Which of them the large view has."""
    red, green, blue = np.asarray(Image.open(name), float)[90:780, :940].transpose(2, 0, 1)
    found = {
        "green": (green > red + 60) & (green > blue),
        "red": red > green + 60,
        "yellow": (green > blue + 60) & (red > green) & (red < green + 55),
    }
    return {colour for colour, pixels in found.items() if pixels.sum() > 300}


def test_layout_comments_and_order_are_no_change():
    new = PLAN.replace("box(x=x, y=20, z=5)", "box(\n z=5,  # thick\n y=20.0, x=(x),\n)")
    new = new.replace("blank + pin\n ", "(blank + pin)").replace("half = w / 2\n", "")
    new = "\ufeff# A plate.\n" + new.replace("output half", "output half = w/2").replace("\n", "\r\n")
    assert changes(*written(PLAN, new)) == {}
    assert diff(PLAN, new).endswith("no differences\n")


@pytest.mark.parametrize(
    ("before", "after", "wanted"),
    [
        ("= 40mm", "= 44mm", {"w": "changed", "half": ["w"], "blank": ["w"], "plate": ["blank"]}),
        ("..60mm", "..70mm", {"w": "changed"}),
        ("= 40mm", "= 4cm", {"w": "changed"}),
        ("d=d,", "r=d / 2,", {"pin": "changed"}),
        ("y=20", "y=22", {"slab()": "changed", "blank": ["slab()"], "plate": ["blank"]}),
        ("pin", "peg", {"peg": "added", "pin": "removed", "plate": "changed"}),
        ("<= 45", "<= 46", {"expect size(plate).x <= 45": "removed", "expect size(plate).x <= 46": "added"}),
        ("z=0..9)", "z=0..9", {"pin": "changed", "plate": ["pin"]}),
    ],
)
def test_a_step_is_affected_only_if_its_value_differs(before, after, wanted):
    assert changes(*written(PLAN, PLAN.replace(before, after))) == wanted


def test_a_measured_step_is_affected_by_what_it_reads():
    plan = "a = sphere(d=2)\nb = sphere(d=3)\noutput va = volume(a)\noutput vb = volume(b)\n"
    assert changes(*written(plan, plan.replace("d=3", "d=4"))) == {"b": "changed", "vb": ["b"]}


def test_units_affect_only_bare_lengths():
    plan = "output a = sphere(d=2)\noutput b = sphere(d=2mm)\n"
    assert changes(*written(plan, "units cm\n" + plan)) == {"a": [], "units cm": "added"}


def test_plans_in_two_folders_differ_by_their_libraries_and_files():
    for name, size in (("one", 1), ("two", 2)):
        Path(name).mkdir()
        Path(name, "lib.pac").write_text(f"fn ball() {{\n  return sphere(d={size})\n}}\n")
        Path(name, "same.step").write_text("same")
        Path(name, "other.step").write_text(name)
        Path(name, "plan.pac").write_text('use "lib"\na = ball()\nb = load("same.step")\nc = load("other.step")\n')
    assert changes("one/plan.pac", "two/plan.pac") == {"a": ["ball()"], "c": []}


def test_figures_and_material_agree_with_closed_forms():
    new = PLAN.replace("= 40mm", "= 44mm").replace("drill(d=2", "drill(d=4")
    found = diff(PLAN, new, "--json", "-o", "diff.png")
    plate, half = found["outputs"]
    assert (found["ok"], found["changed"], found["files"]) == (True, True, ["diff.png"])
    assert (plate["old"]["size"], plate["new"]["size"]) == ([40, 20, 9], [44, 20, 9])
    assert plate["volume_change"] == pytest.approx(400 - 15 * math.pi)
    assert (half["status"], half["old"]["value"], half["new"]["value"]) == ("changed", 20, 22)
    assert material(found) == pytest.approx((400, 15 * math.pi), rel=0.015)
    assert colours() == {"green", "red"}
    text = " ".join(diff(PLAN, new).split())
    for words in ("changed w, line 1: 40mm -> 44mm", "+ |> drill(d=4", "half 3 w 20mm -> 22mm", "+352.876mm3 (+8.75%)"):
        assert words in text


def test_a_change_that_keeps_volume_and_size_is_still_reported():
    found = diff(PLAN, PLAN.replace("(10, 0)", "(-10, 0)"), "--json", "-o", "diff.png")
    assert (outputs(found), found["outputs"][0]["volume_change"]) == ({"plate": "changed", "half": "unchanged"}, 0)
    assert material(found) == pytest.approx((5 * math.pi, 5 * math.pi), rel=0.015)
    assert "centroid" in diff(PLAN, PLAN.replace("(10, 0)", "(-10, 0)"))


def test_a_renamed_output_is_no_material():
    found = diff("output a = sphere(d=2)", "output b = sphere(d=2)", "--json", "-o", "diff.png")
    assert (outputs(found), found["material"]["added"], colours()) == ({"a": "removed", "b": "added"}, 0, set())


def test_a_surface_that_both_share_leaves_no_slivers():
    old = "output a = sphere(d=20) - cylinder(d=6, z=-20..20)"
    new = old + "\n  |> rotate(17deg)\n  + box(x=9..13, y=2, z=2)"
    added, removed = material(diff(old, new, "--json", "-o", "diff.png"))
    assert (added, removed, colours()) == (pytest.approx(12.13, rel=0.1), 0, {"green"})


def test_a_closed_mesh_is_divided_as_a_solid_is_and_an_open_one_is_marked():
    block = "box(x=20, y=20, z=10)"
    dug = f"output a = mesh({block}) - box(x=5, y=4, z=7..11) + box(x=10..12, y=5, z=10)"
    for old in (block, f"mesh({block})"):
        assert material(diff(f"output a = {old}", dug, "--json", "-o", "diff.png")) == pytest.approx(
            (100, 60), rel=0.01
        )
        assert colours() == {"green", "red"}
    ground = "output a = terrain([(0, 0, 0), (9, 0, 0), (0, 9, {})])"
    assert "in yellow: 1 changed shape" in diff(ground.format(1), ground.format(2), "-o", "diff.png")


def test_members_of_a_list_are_matched_by_place():
    plan = "output a = box(x=2, y=2, z=2, at=[(i * 5, 0) for i in range({})])"
    found = diff(plan.format("1, 3"), plan.format("0, 4"), "--json", "-o", "diff.png")
    assert material(found) == pytest.approx((16, 0))
    assert [found["outputs"][0][side]["count"] for side in ("old", "new")] == [2, 4]
    assert colours() == {"green"}


def test_sketches_are_divided_and_surfaces_are_only_marked():
    plan = "output a = rect(u={0}, v=10)\noutput b = place(circle(d={0}), z=30)"
    assert "in yellow: 1 changed shape" in diff(plan.format(20), plan.format(14), "-o", "diff.png")
    assert colours() == {"red", "yellow"}


def test_a_parameter_is_set_in_each_plan_that_has_it():
    new = PLAN.replace("param d: Length = 4mm", "d = 4mm")
    assert diff(PLAN, new, "--json", "-p", "d=6mm")["outputs"][0]["volume_change"] == pytest.approx(-20 * math.pi)
    assert "neither plan has a parameter `q`" in diff(PLAN, new, "-p", "q=1", status=1)


def test_a_plan_with_errors_is_compared_as_far_as_it_can_be():
    new = PLAN.replace("z=0..9)", "z=0..9").replace("output half", "output half +")
    found = diff(PLAN, new, "--json", "-o", "diff.png", status=1)
    assert [(error["file"], error["line"]) for error in found["diagnostics"]] == [("new.pac", 8), ("new.pac", 13)]
    assert (outputs(found), found["steps"][0]["name"]) == ({"plate": "unknown", "half": "unknown"}, "pin")
    assert "error" in diff(new, PLAN, status=1)
    assert not Path("diff.png").exists()


def test_an_expectation_that_the_edit_broke_is_named():
    [found] = diff(PLAN, PLAN.replace("= 40mm", "= 50mm"), "--json", status=1)["expectations"]
    assert (found["old"]["ok"], found["new"]["ok"], found["new"]["shown"]) == (True, False, "50mm")


def test_what_cannot_be_done_is_an_error():
    assert "must end in .png" in diff(PLAN, PLAN, "-o", "diff.stl", status=2)
    assert "nothing to draw" in diff("output a = 1", "output a = 2", "-o", "diff.png", status=1)
    Path("taken.png").mkdir()
    assert "output-unwritable" in diff(PLAN, PLAN, "-o", "taken.png", status=1)
    missing = CliRunner().invoke(main, ["diff", "old.pac", "nothing.pac", "--json"])
    assert (missing.exit_code, json.loads(missing.stdout)["diagnostics"][0]["code"]) == (1, "unreadable")


def test_built_plans_materials_and_tables_are_compared():
    for name, material in (("old", "steel"), ("same", "steel"), ("new", "brass")):
        Path(name).mkdir()
        Path(name, "pin.pac").write_text(f'output pin = box(x=10, y=10, z=10) |> style(material="{material}")')
        Path(name, "top.pac").write_text(
            'made = build("pin.pac")\noutput pins = assembly("pins", [made.pin])\noutput rows = bom(pins)'
        )
    assert changes("old/top.pac", "same/top.pac") == {}
    shown = " ".join(CliRunner().invoke(main, ["diff", "old/top.pac", "new/top.pac", "--no-daemon"]).stdout.split())
    assert "mass 7.85g 8.5g" in shown
    assert "row pin, 1, steel, 7.85 pin, 1, brass, 8.5" in shown
