"""The fillets, chamfers and shells on which plain CadQuery goes wrong. The language can express every one."""

import json
import re

import pytest

from tests.plans import build, errors, run_plan

TOP = "open=faces(side=Z)"
PLANS = {
    "quad_wedge_fillet": """
        arm = box(x=19.999..90, y=-5..5, z=0..4) |> rotate(45deg)
        frame = cylinder(r=20, z=0..4) + around(arm, 4)
        output part = fillet(frame, edges(side=Z), r=0.5)""",
    "fillet_full_round": "output part = box(x=40, y=10, z=6) |> fillet(edges(along=Z), r=5)",
    "fillet_half_thickness": "output part = box(x=30, y=20, z=6) |> fillet(edges(), r=3)",
    "fillet_too_big": "output part = box(x=10, y=10, z=10) |> fillet(edges(), r=6)",
    "fillet_rim_segfault": f"output part = box(x=40, y=30, z=15) |> shell(wall=2, {TOP}) |> fillet(edges(), r=2)",
    "fillet_after_outward_shell": f"""
        grown = offset(box(x=20, y=20, z=10), by=2, corners="sharp") & box(x=30, y=30, z=-5..10)
        output part = shell(grown, wall=2, {TOP}) |> fillet(edges(along=Z, count=8), r=1)""",
    "fillet_ends_on_seam": """
        slice = box(x=0..100, y=100, z=-100..100) |> rotate(-45deg, axis=Y) |> move(x=30)
        output part = fillet(cylinder(r=32, x=-30..30) - slice, edges(kind="line", count=1), r=3)""",
    "fillet_tangent_boss": """
        block = box(x=-10..10, y=0..30, z=0..10) + cylinder(r=10, z=0..20)
        output part = fillet(block, edges(convex=false, count=1), r=2)""",
    "shell_wall_equals_radius": f"""
        output part = box(x=40, y=30, z=20) |> fillet(edges(along=Z), r=2) |> shell(wall=2, {TOP})""",
    "shell_rounded_noop": f"output part = box(x=40, y=30, z=20) |> fillet(edges(), r=3) |> shell(wall=4, {TOP})",
    "shell_too_thick_box": f"output part = box(x=10, y=10, z=10) |> shell(wall=6, {TOP})",
    "shell_narrow_neck": f"""
        ends = [box(x=0..20, y=0..20, z=10), box(x=30..50, y=0..20, z=10)]
        output part = shell(box(x=20..30, y=8.5..11.5, z=10) + ends, wall=2, {TOP})""",
    "shell_flared_box": f"output part = extrude(rect(u=30, v=30), z=20, taper=-8deg) |> shell(wall=1, {TOP})",
}
MESSAGES = {
    "quad_wedge_fillet": r"r=0.5mm .* 0.4mm wide face at \(-?14.14\d*, -?14.14\d*, 4\)",
    "fillet_too_big": r"r=6mm .* 10mm wide .* the largest is 5mm",
    "fillet_rim_segfault": r"r=2mm .* 2mm wide .* two fillets share; the largest is 1mm",
    "shell_too_thick_box": r"wall=6mm leaves no cavity .* 10mm across .* under 5mm",
}


@pytest.fixture
def cases(shared):
    lines = (shared / "kernel" / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    return {case["id"]: case for case in map(json.loads, lines)}


def test_every_case_of_these_kinds_has_a_plan(cases):
    assert {name for name, case in cases.items() if case["kind"] in ("fillet_chamfer", "shell")} <= set(PLANS)


@pytest.mark.parametrize("name", PLANS)
def test_case(cases, name):
    expected = cases[name]["expect"]
    if "error" in expected:
        (error,) = errors(run_plan(PLANS[name]))
        assert error["code"] == "doesnt-fit"
        assert re.search(MESSAGES[name], error["message"])
    else:
        part = build(PLANS[name])
        assert part["volume"] == pytest.approx(expected["volume"], rel=expected["rel_tol"])
        assert (part["solids"], part["valid"]) == (expected["solids"], True)
