"""Uneven scaling and blends, and guided extrusions, sweeps and lofts, against closed forms."""

from math import cos, pi, radians, sin, sqrt, tan

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from pacdsl.compiler.instructions import guided, uneven
from pacdsl.runtimes.cadquery.registry import STRATEGIES, Strategy
from tests.plans import build, errors, run_plan

BLOCK = "box(x=0..40, y=0..20, z=0..10)"
EDGE = "edges(y=0, z=10)"
VARIED = f"fillet({BLOCK}, {EDGE}, r=[2, 5], start=(0, 0, 10))"
UNEVEN = f"chamfer({BLOCK}, {EDGE}, size=4, face=faces(side=Z), size2=2)"
FLOOR = "on=plane(z=0)"
RING = "around(place(rect(u=20..30, v=0..10), y=0), 4)"
HOOPS = "around(line((20, 0, 0), (20, 0, 10)), 4)"
BEND = "path([(0, 0), (30, 0), (30, 30)], round=20)"
FUNNEL = f"sweep(sections=[circle(r=5), circle(r=2)], path={BEND})"
ARCH = "path([(0, -5, 0), (0, 0, 5), (0, 5, 0)])"
RAILS = "[line((0, -5, 0), (20, -10, 0)), line((20, 10, 0), (0, 5, 0))]"
ROOF = "place(rect(u=50, v=50), on=plane(at=(0, 0, 9), normal=(1, 0, 2)))"
TUBES = "[rect(u=4, v=4) - circle(d=2), rect(u=8, v=8) - circle(d=2)]"
INSET = 10 * tan(radians(10))


@pytest.mark.parametrize(
    ("measurement", "right"),
    [
        ("around((10, 0), 3, angle=90deg)[1].y", sqrt(50)),
        ("around((10, 0), 3, angle=-90deg)[2].y", -10),
        ("volume(scale(sphere(r=5), x=2, z=3))", 1000 * pi),
        (f"volume(scale({BLOCK}, y=2) |> fillet(edges(along=Z), r=5))", 16000 - 250 * (4 - pi)),
        (f"volume(scale({BLOCK} |> drill(d=4, at=(9, 9)), z=2) |> push(faces(side=Z), by=1))", 21 * (800 - 4 * pi)),
        (f"bounds(scale({BLOCK}, x=2, at=(40, 0, 0))).min.x", -40),
        ("volume(extrude(scale(slot(from=(0, 0), to=(6, 8), d=4) - circle(d=2), y=3), z=1))", 3 * (40 + 3 * pi)),
        ("length(scale(line((0, 0, 0), (1, 0, 1)), x=3, z=4))", 5),
        ("area(scale(place(circle(r=1), x=0), x=7, y=2))", 2 * pi),
        ("scale((1, 2, 3), z=2, at=(0, 0, 1)).z", 5),
        ("centroid(extrude(circle(d=2), on=plane(x=5), by=-4)).x", 3),
        (f"volume(extrude(rect(u=10, v=10), {FLOOR}, until=box(x=50, y=50, z=7..9)))", 700),
        (f"volume(extrude(circle(r=3), {FLOOR}, until=sphere(r=5, at=(0, 0, 10))))", 90 * pi - 2 * pi * 61 / 3),
        (
            f"volume(extrude(rect(u=4, v=4), {FLOOR}, until={ROOF}))",
            144,
        ),
        (f"volume(extrude(rect(u=4, v=4, at=(9, 9)), on=plane(z=2), until=shell({BLOCK}, wall=2)))", 96),
        (
            'volume(extrude(rect(u=20, v=20), z=10, taper=-10deg, corners="sharp"))',
            10 * (400 + 40 * INSET + 4 * INSET**2 / 3),
        ),
        (
            'volume(extrude(rect(u=20, v=20), z=-10, taper=-10deg, corners="sharp"))',
            10 * (400 + 40 * INSET + 4 * INSET**2 / 3),
        ),
        (f"8000mm3 - volume({VARIED})", (1 - pi / 4) * 40 * 13),
        (f"200mm2 - area(section({VARIED}, x=10))", (1 - pi / 4) * 2.75**2),
        (f"area(find({UNEVEN}, faces(side=Z)))", 40 * 16),
        (f"volume({UNEVEN})", 8000 - 160),
        (
            "volume(chamfer(cylinder(r=10, z=10), edges(side=Z), size=3, face=faces(d=20), angle=30deg))",
            1000 * pi - 2 * pi * (10 - sqrt(3) / 3) * 1.5 * sqrt(3),
        ),
        (f"volume(loft({RING}, ruled=true, closed=true))", 10 * 2 * (900 - 400)),
        # The periodic cubic through the corners of a square of radius 1 holds 61/20.
        (f"volume(loft({RING}, closed=true))", 10 * 3.05 * (900 - 400)),
        (f"area(loft({HOOPS}, ruled=true, closed=true))", 800 * sqrt(2)),
        (f"volume({FUNNEL})", 13 * pi * (20 + 10 * pi)),
        (
            f"volume(sweep(sections={TUBES}, path=line((0, 0), (30, 0))))",
            1120 - 30 * pi,
        ),
        ("volume(sweep(sections=[circle(r=1), circle(r=2), circle(r=1)], path=line((0, 0), (30, 0))))", 86 * pi),
        (f"area(sweep({ARCH}, rails={RAILS}))", 15 * sqrt(2) * sqrt(412.5)),
    ],
)
def test_a_feature_has_its_closed_form(measurement, right):
    assert build(f"output a = {measurement}")["value"] == pytest.approx(right, rel=5e-4)


def test_a_closed_loft_through_uneven_steps_is_the_periodic_cubic():
    corners = np.array([(20 * cos(angle), 20 * sin(angle)) for angle in np.radians([0, 40, 130, 200, 290, 0])])
    marks = np.append(0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1)))
    points = CubicSpline(marks, corners, bc_type="periodic")(np.linspace(0, marks[-1], 5000))
    posts = ", ".join(f"line(({x:.9f}, {y:.9f}, 0), ({x:.9f}, {y:.9f}, 1))" for x, y in corners[:-1])
    length = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    assert build(f"output a = area(loft([{posts}], closed=true))")["value"] == pytest.approx(length, rel=1e-6)


def test_a_radius_varies_along_a_chain_of_several_edges():
    rounded = f"{BLOCK} |> fillet(edges(x=40, y=0), r=8)"
    part = f"{rounded} |> fillet({EDGE}, r=[1, 3], start=(40, 20, 10))"
    radius = 3 - 2 * 10 / (44 + 4 * pi)
    assert build(f"output a = 200mm2 - area(section({part}, x=10))")["value"] == pytest.approx(
        (1 - pi / 4) * radius**2, 2e-3
    )


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (f"extrude(rect(u=10, v=10), {FLOOR}, until=box(x=8, y=50, z=7..9))", "never meets"),
        (f"extrude(rect(u=10, v=10), {FLOOR}, until=box(x=50, y=50, z=-9..-7))", "wholly behind"),
        (f"extrude(rect(u=10, v=10), {FLOOR}, until=box(x=50, y=50, z=7..9) + box(x=2, y=50, z=3..4))", "hides"),
        (f"fillet({BLOCK}, {EDGE}, r=[2, 15], start=(0, 0, 10))", "can't be built at"),
        (f"fillet({BLOCK}, edges(along=Z), r=[2, 3], start=(0, 0, 10))", "one smooth chain"),
        ("fillet(cylinder(d=20, z=10), edges(side=Z), r=[2, 3], start=(0, 0, 10))", "closed loop"),
        (f"chamfer({BLOCK}, {EDGE}, size=4, face=faces(side=X), size2=2)", "neither face"),
        (f"chamfer({BLOCK}, {EDGE}, size=4, face=faces(side=Z), angle=80deg)", "can't be built at"),
        ("sweep(sections=[circle(r=1), circle(r=2)], path=path([(0, 0), (9, 0), (9, 9)]))", "has a corner"),
        (f"sweep(sections=[circle(r=5), circle(r=25), circle(r=5)], path={BEND})", ""),
        (f"sweep(line((0, 0, 0), (0, 5, 0)), rails={RAILS})", "isn't at an end of a rail"),
    ],
)
def test_what_cannot_be_built_says_why(shape, words):
    (error,) = errors(run_plan(f"output a = {shape}"))
    assert words in error["message"]
    assert error["code"] != "kernel-failed"


@pytest.mark.parametrize("factor", [0.97, 1.03])
@pytest.mark.parametrize(
    ("op", "shape"),
    [
        (uneven.STRETCH, f"scale({BLOCK}, x=1.125)"),
        (uneven.VARIABLE_FILLET, VARIED.replace("5]", "4]")),
        (uneven.UNEVEN_CHAMFER, UNEVEN.replace("size=4", "size=3")),
        (guided.CLOSED_LOFT, f"loft({HOOPS}, closed=true)"),
        (guided.SECTION_SWEEP, FUNNEL.replace("r=5", "r=4")),
        (guided.RAIL_SWEEP, f"sweep(line((0, -5, 0), (0, 5, 0)), rails={RAILS})"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_result_that_is_too_large_or_too_small_is_caught(monkeypatch, op, shape, factor):
    right = STRATEGIES[op][None].function
    kinds = {uneven.STRETCH: {"kind": "solid"}, guided.CLOSED_LOFT: {"kind": "surface"}}
    wrong = Strategy(lambda *shapes, **args: right(*shapes, **args, **kinds.get(op, {})).scale(factor))
    monkeypatch.setitem(STRATEGIES, op, {None: wrong})
    (error,) = errors(run_plan(f"output a = {shape}"))
    assert error["code"] in ("wrong-result", "blend-failed")
