"""Walls that are thinnest at an edge or a point, and edge breaks that are no walls. The answers are closed forms."""

from math import cos, hypot, radians, sqrt

import pytest

from tests.plans import build, errors, run_plan

PARTS = """
block = box(x=40, y=40, z=10)
fn point(tip: Length, half: Angle) -> Solid {
  return revolve(polygon([(0, tip), (3, tip + 3 / tan(half)), (3, 30), (0, 30)]))
}
fn vee(root: Length, half: Angle) -> Solid {
  return extrude(polygon([(0, root), (20 * tan(half), root + 20), (-20 * tan(half), root + 20)]), z=-30..30)
    |> rotate(90deg, axis=X)
}
fn under(tool: Solid) -> Solid {
  return rotate(tool, 180deg, axis=Y, at=(0, 0, 5))
}
"""
WALLS = {
    "drill point": ("block - point(0.2, 59deg)", 0.2),
    "sharp point": ("block - point(3, 15deg)", 3),
    "blunt point": ("block - point(0.4, 80deg)", 0.4),
    "dimple": ("block - point(9.5, 45deg)", 9.5),
    "two points": ("block - point(5.2, 45deg) - under(point(5.2, 45deg))", 0.4),
    "offset points": ("block - point(8, 30deg) - move(under(point(8, 30deg)), x=1.5)", hypot(6, 1.5)),
    "points with parallel flanks": (
        "block - point(5.4, 60deg) - move(under(point(5.4, 60deg)), x=0.6)",
        0.6 / 2 + 0.8 * cos(radians(30)),
    ),
    "tilted sharp point": ("block - rotate(point(0.3, 25deg), 40deg, axis=X, at=(0, 0, 0.3))", 0.3),
    "point beside a point": ("block - point(4.5, 30deg) - move(under(point(5, 30deg)), x=1)", cos(radians(30)) - 0.25),
    "point over a bore": ("block - point(6.3, 45deg) - cylinder(d=2, y=-30..30, at=(0, 0, 5))", 0.3),
    "point in a ball": ("sphere(r=10) - point(-9.5, 45deg)", 0.5),
    "groove": ("block - vee(0.3, 45deg)", 0.3),
    "groove along a rod": ("cylinder(d=20, y=-20..20) - vee(-9, 20deg)", 1),
    "narrow groove": ("block - vee(2, 10deg)", 2),
    "score line": ("block - vee(9.5, 30deg)", 9.5),
    "crossed grooves": ("block - vee(9, 45deg) - rotate(under(vee(9, 45deg)), 90deg)", 8),
    "offset grooves": ("block - vee(5.2, 40deg) - move(under(vee(5.2, 40deg)), x=0.3)", 0.5),
    "groove round a shaft": (
        "cylinder(d=20, z=20) - cylinder(d=10, z=20) - revolve(polygon([(5.4, 10), (11, 4), (11, 16)]))",
        0.4,
    ),
    "deep countersink": ("box(x=40, y=40, z=3) |> drill(d=4, csink_d=9.6)", 0.2),
    "shallow countersink": ("block |> drill(d=4, csink_d=8)", 8),
    "countersink by a side": ("block |> drill(d=4, csink_d=8, at=(15.7, 0))", 0.3),
    "two countersinks": ("block |> drill(d=4, csink_d=8, at=[(0, 0), (6, 6)])", hypot(6, 6) - 8),
    "knife edge": ("chamfer(block, edges(x=20, z=10), size=9.7)", 0.3),
    "chamfer over a corner": (
        "shell(block, wall=2, open=faces(side=Z)) |> chamfer(edges(x=20, z=0), size=3)",
        sqrt(0.5),
    ),
    "round over a corner": (
        "shell(block, wall=2, open=faces(side=Z)) |> fillet(edges(x=20, z=0), r=6)",
        6 - 4 * sqrt(2),
    ),
    "chamfers": ("chamfer(block, edges(), size=1)", 10),
    "fillets": ("fillet(block, edges(), r=1)", 10),
    "half a rim": ("shell(block, wall=2, open=faces(side=Z)) |> chamfer(edges(x=20, z=10), size=1)", 2),
    "ridge": ("chamfer(box(x=40, y=3, z=20), edges(z=20, along=X), size=1.4)", 3),
    "step": ("block + box(x=20, y=20, z=10..10.3)", 10),
    "chamfered step": ("block + chamfer(box(x=20, y=20, z=10..12), edges(z=12), size=1)", 10),
    "hexagon": ("extrude(polygon(ring(6, d=20)), z=50)", 20 * cos(radians(30))),
    "chamfered shaft": ('chamfer(cylinder(d=10, z=30), edges(kind="circle"), size=1)', 10),
}


@pytest.mark.parametrize("name", WALLS)
def test_the_thinnest_wall(name):
    part, expected = WALLS[name]
    found = build(f"{PARTS}part = {part}\noutput wall = min_wall(scale(rotate(part, 20deg, axis=(1, 2, 3)), 2))")
    assert found["value"] == pytest.approx(2 * expected, abs=2e-3)


def test_the_place_is_that_of_the_moved_copy():
    plan = f"{PARTS}output part = (block - point(0.2, 59deg)) |> rotate(90deg, axis=X) |> move(x=100)"
    (found,) = errors(run_plan(plan + "\nexpect min_wall(part) >= 1"))
    assert found["place"] == pytest.approx([100, -0.1, 0], abs=1e-4)
    assert found["message"].endswith("measured 0.2mm, at (100, -0.1, 0)")


@pytest.mark.parametrize("half", [20, 59])
def test_points_round_the_tip_of_a_cone_are_on_the_right_side(half):
    # Among these is the direction square to the flank, whose foot is the tip itself.
    turns = [0, 10, 90 - half, 100, 180 - half - 3, 180 - half + 3, 180]
    angles = ", ".join(f"{turn}deg" for turn in turns)
    places = f"[(r * sin(t), 0, 5 - r * cos(t)) for t in [{angles}] for r in [0.01mm, 0.2mm]]"
    report = run_plan(
        f"{PARTS}tool = point(5, {half}deg)\n"
        f"output around = [contains(block - tool, p) for p in {places}]\n"
        f"output within = [contains(tool, p) for p in {places}]"
    )
    around, within = (output["value"] for output in report["outputs"])
    assert around == [not inside for inside in within] == [True] * 10 + [False] * 4
