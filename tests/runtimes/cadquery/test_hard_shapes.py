"""Shapes of the same kinds as the shared kernel cases, against closed forms."""

from math import acos, asin, cos, hypot, pi, sin, sqrt

import pytest
from pytest import approx
from scipy.integrate import quad

from pacdsl.compiler.instructions import REVOLVE
from pacdsl.runtimes.analysis import measures
from pacdsl.runtimes.cadquery.boolean import ops
from pacdsl.runtimes.cadquery.boolean import ops as boolean_ops
from pacdsl.runtimes.guards import registry
from pacdsl.runtimes.report import outputs
from tests.plans import build, codes, errors, run_plan

TOP = "open=faces(side=Z)"
# A rib 260 deep under an arc, whose end lies 100 inside a cylinder. The kernel finds no curve where they cross.
RIB = """
units m
fn at(r: Length, up: Length) -> Point2 { return (r, 4.3m - 37.69m / 2.6 + up + sqrt((37.69m / 2.6)**2 - r**2)) }
rib = extrude(polygon([
  at(1.9, -0.26), arc_to(at(5.85, -0.26), through=at(3.875, -0.26)),
  at(5.85, 0), arc_to(at(1.9, 0), through=at(3.875, 0)),
]), y=centered(0.1))
core = cylinder(r=2, z=0..4.3)
"""
RIB_IN_CORE = 260 * quad(lambda y: sqrt(2000**2 - y**2) - 1900, -50, 50)[0]


def one(expression):
    part = build(f"output part = {expression}")
    assert (part["solids"], part["valid"]) == (1, True)
    return part


def test_shallow_arcs_cross_a_large_cylinder():
    report = run_plan(RIB + "output a = rib - core\noutput b = rib & core\noutput c = overlap(rib, core)")
    cut, shared, measured = report["outputs"]
    assert cut["volume"] == approx(3950 * 260 * 100 - RIB_IN_CORE)
    assert shared["volume"] == approx(RIB_IN_CORE)
    assert measured["value"] == approx(RIB_IN_CORE)


@pytest.mark.parametrize(
    "expression",
    [
        "box(x=20, y=20, z=5) - cylinder(r=1, z=4..9)",
        "box(x=20, y=20, z=5) & cylinder(r=1, z=4..9)",
        "sphere(r=50000) - box(x=2, y=2, z=2, at=(30000, 0, 39999))",
        "rect(u=20, v=20) - circle(r=1, at=(10, 0))",
    ],
)
def test_a_kernel_that_claims_a_miss_is_not_believed(expression, monkeypatch):
    fuse = ops.fuse

    def blind(op, kind, targets, tools, options):
        nothing = ops.compound([])
        return fuse(op, kind, targets, tools, options)._replace(shape=nothing, hit=[False] * len(tools), doubtful=False)

    monkeypatch.setattr(boolean_ops, "fuse", blind)
    (error,) = errors(run_plan(f"output part = {expression}", optimise=False))
    assert error["code"] == "boolean-failed"
    assert "overlap at" in error["message"]


@pytest.mark.parametrize("sign", ["-", "&"])
def test_a_tool_that_fills_a_bore_has_really_missed(sign):
    plan = f"output part = (sphere(r=9) - cylinder(r=3, z=-9..9)) {sign} cylinder(r=3, z=-5..5)"
    assert codes(run_plan(plan)) == ["cut-misses" if sign == "-" else "empty-result"]


@pytest.mark.parametrize(
    ("expression", "volume"),
    [
        ("cone(r1=10, r2=5, z=10) + cone(r1=5, r2=0, z=10..20)", 2000 * pi / 3),
        ("fillet(cylinder(r=5, z=10), edges(), r=5) - box(x=1..6, y=12, z=-1..11)", (500 - 176) * pi / 3),
        ("box(x=0..10, y=10, z=10) + box(x=10.000001..20, y=10, z=10)", 2000),
        ("box(x=20, y=20, z=10) - cylinder(r=3, z=10) + cylinder(r=2.99999, z=10)", 4000),
    ],
    ids=["cones on one surface", "two hemispheres", "a flat crack", "a round crack"],
)
def test_booleans(expression, volume):
    assert one(expression)["volume"] == approx(volume, rel=1e-5)


def test_rounding_leaves_no_skin_over_a_hole():
    plate = "box(x=20, y=20, z=10) - cylinder(r=3, z=0.000001..11)"
    assert build(f"output holes_through = count({plate}, holes(through=true))")["value"] == 1


@pytest.mark.parametrize("sign", ["+", "&"])
def test_a_copy_that_has_barely_moved(sign):
    plan = f"""
        route = spline([(0, 0, 0), (10, 5, 10), (20, 0, 30), (20, 10, 50)])
        tube = pipe(route, r=3)
        output section = volume(tube {sign} move(tube, y=0.00001)) / length(route)
    """
    assert build(plan)["value"] == approx(9 * pi, rel=1e-4)


@pytest.mark.parametrize(
    ("bottom", "top", "height", "wall"), [(2, 20, 24, 3), (20, 30, 40, 2), (0, 20, 20, 2), (10, 10.01, 50, 1)]
)
def test_the_rim_of_a_flared_cup_is_flat(bottom, top, height, wall):
    slope = (top - bottom) / height
    cavity = quad(lambda z: pi * max(0, bottom + slope * z - wall * hypot(1, slope)) ** 2, wall, height)[0]
    cup = one(f"shell(cone(r1={bottom}, r2={top}, z={height}), wall={wall}, {TOP})")
    assert cup["volume"] == approx(pi * height / 3 * (bottom**2 + bottom * top + top**2) - cavity, rel=1e-5)
    assert cup["max"][2] == approx(height)


def test_the_axis_of_a_cone_is_inside_it_up_to_the_apex():
    heights = "[-0.001, 0.001, 0.05, 1, 4, 19]"
    plan = f"output inside = [contains(cone(r1=0, r2=20, z=20), (0, 0, z)) for z in {heights}]"
    assert build(plan)["value"] == [False, True, True, True, True, True]


def test_a_wall_thicker_than_an_ellipse_is_curved():
    # The cavity ends where the normals meet the long axis: at the parameter where they are a wall long.
    a, b, wall = 20, 5, 3
    start = asin(sqrt(((wall * a / b) ** 2 - b**2) / (a**2 - b**2)))

    def height_by_step(t):
        speed = hypot(a * sin(t), b * cos(t))
        return (b - wall * a / speed) * sin(t) * a * sin(t) * (1 - wall * a * b / speed**3)

    cavity = 4 * quad(height_by_step, start, pi / 2)[0]
    part = one(f"shell(extrude(ellipse(u={2 * a}, v={2 * b}), y=-10), wall={wall}, open=faces(side=Y))")
    assert part["volume"] == approx(10 * pi * a * b - 7 * cavity, rel=1e-5)


def test_a_wall_that_fills_an_ellipse():
    (error,) = errors(run_plan(f"output part = shell(extrude(ellipse(u=40, v=10), z=10), wall=6, {TOP})"))
    assert error["code"] == "doesnt-fit"
    assert "10mm wide" in error["message"]


@pytest.mark.parametrize(
    ("width", "depth", "radius", "x", "size"),
    [(20, 20, 8, 0, 3), (40, 20, 10, 0, 2), (20, 20, 5, 5, 2)],
    ids=["near four sides", "tangent to two", "tangent to one"],
)
def test_a_fillet_round_a_boss_is_trimmed_by_the_plate(width, depth, radius, x, size):
    def ring(r):
        sides = (width / 2 - x, width / 2 + x, depth / 2, depth / 2)
        angle = 2 * pi - sum(2 * acos(min(1, side / r)) for side in sides)
        return (size - sqrt(size**2 - (radius + size - r) ** 2)) * r * angle

    body = f"box(x={width}, y={depth}, z=5) + cylinder(r={radius}, z=5..15, at=({x}, 0))"
    added = one(f"fillet({body}, edges(convex=false), r={size})")["volume"] - 5 * width * depth - 10 * pi * radius**2
    assert added == approx(quad(ring, radius, radius + size)[0], rel=1e-4)


def test_inside_and_outside_edges_that_meet_on_a_seam_are_refused_without_a_crash():
    plan = 'output part = fillet(cylinder(r=10, z=20) - box(x=30, y=0..20, z=10..30), edges(kind="line"), r=2)'
    assert codes(run_plan(plan)) == ["blend-failed"]


def throw(*_, **__):
    raise RuntimeError("Standard_Failure")


@pytest.mark.parametrize(
    ("broken", "code", "line"),
    [
        ("before", "kernel-failed", 1),
        ("after", "kernel-failed", 1),
        ("area", "unmeasurable", 2),
        ("judge", "kernel-failed", 1),
    ],
)
def test_an_exception_becomes_a_diagnostic_at_its_step(broken, code, line, monkeypatch):
    if broken == "area":
        monkeypatch.setitem(measures.MEASURES, "area", throw)
    elif broken == "judge":
        monkeypatch.setattr(outputs, "judge_output", throw)
    else:
        monkeypatch.setitem(getattr(registry, broken).functions, REVOLVE, [throw])
    (error,) = errors(run_plan("ring = revolve(rect(u=4..6, v=2))\nexpect area(ring) > 0\noutput ring"))
    assert (error["code"], error["line"]) == (code, line)
    assert error["message"].endswith(": it met faces or edges that it can't work with")
