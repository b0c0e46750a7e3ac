import re
from math import pi, sqrt

import pytest
from scipy.integrate import quad

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.selectors import Select
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.fillet.ops import blend
from pacdsl.runtimes.cadquery.registry import STRATEGIES, Strategy
from tests import graphs
from tests.plans import errors, run_plan
from tests.runtimes.closed_forms import SLIVER, ring_sliver, rounded_box

CUBE = "box(x=10, y=10, z=10)"
BLOCK = "box(x=0..40, y=0..30, z=0..10)"
PLATE = "box(x=40, y=40, z=5)"
BOSS = f"({PLATE} + cylinder(r=8, z=15))"
BRACKET = "extrude(polygon([(0, 0), (40, 0), (40, 5), (5, 5), (5, 30), (0, 30)]), z=20)"
CUP = "shell(box(x=40, y=30, z=15), wall=2, open=faces(side=Z))"
TRIANGLE = "extrude(polygon([(0, 0), (12, 0), (0, 9)]), z=20)"
TILTED = "rotate(box(x=30, y=20, z=6), 31deg, axis=(1, 2, 3))"


def over_circle(r, centre, radius):
    """The part of a fillet's sliver that lies over a circle whose centre is that far from the edge."""

    def strip(at):
        return (r - sqrt(r**2 - (r - at) ** 2)) * 2 * sqrt(max(radius**2 - (at - centre) ** 2, 0))

    return quad(strip, centre - radius, min(centre + radius, r))[0]


def mitred(length, corners, r):
    """Slivers along square edges, which overlap at each outside corner. An inside corner counts as -1."""
    return SLIVER * r**2 * length - corners * (5 / 3 - pi / 2) * r**3


# Each with its volume, and its number of faces.
BUILDS = {
    "box": ("fillet(box(x=40, y=30, z=20), edges(), r=3)", rounded_box(40, 30, 20, 3), 26),
    "a face's edges": (f"fillet({BLOCK}, faces(side=Z), r=2)", 12000 - mitred(140, 4, 2), 10),
    "stadium": ("fillet(box(x=40, y=10, z=6), edges(along=Z), r=5)", (300 + 25 * pi) * 6, 6),
    "sphere": (f"fillet({CUBE}, edges(), r=5)", 500 * pi / 3, 1),
    "capsule": ("fillet(box(x=10, y=10, z=30), edges(), r=5)", rounded_box(10, 10, 30, 5), 3),
    "dome": ("fillet(cylinder(r=5, z=20), edges(side=Z), r=5)", 375 * pi + 250 * pi / 3, 3),
    "nearly a dome": ("fillet(cylinder(r=5, z=20), edges(side=Z), r=4)", 500 * pi - ring_sliver(5, 4, -1), 4),
    "ball": ("fillet(cylinder(r=5, z=10), edges(), r=5)", 500 * pi / 3, 1),
    "ring": ("fillet(cylinder(r=10, z=4) - cylinder(r=6, z=4), edges(), r=2)", 64 * pi**2, 1),
    "rim": ("fillet(cylinder(r=10, z=14) - cylinder(r=8, z=14), edges(side=Z), r=1)", 468 * pi + 9 * pi**2, 4),
    "whole face": (f"fillet({CUBE}, edges(z=10, y=5), r=10)", 250 * pi, 5),
    "whole rim": (f"fillet({CUP}, edges(side=Z, length=40), r=2)", 5832 - 320 * SLIVER, 14),
    "incircle": (f"fillet({TRIANGLE}, edges(along=Z), r=3)", 180 * pi, 3),
    "point": ("chamfer(cylinder(r=5, z=20), edges(side=Z), size=5)", 375 * pi + 125 * pi / 3, 3),
    "ridge": ("chamfer(box(x=40, y=10, z=10), edges(side=Z, along=X), size=5)", 3000, 7),
    "pyramid": (f"chamfer({CUBE}, edges(side=Z), size=5)", 2000 / 3, 9),
    "octahedron": (f"chamfer({CUBE}, edges(), size=5)", 500 / 3, 8),
    "setback on a wedge": (f"chamfer({TRIANGLE}, edges(along=Z, x=12), size=2)", (54 - 2 * 0.6) * 20, 6),
    "inside and outside": (f"fillet({BRACKET}, edges(along=Z), r=2)", 6500 - 320 * SLIVER, 14),
    "whole leg": (f"fillet({BRACKET}, edges(convex=false), r=25)", 6500 + 12500 * SLIVER, 8),
    "round an inside corner": (f"fillet({BRACKET}, edges(side=Z), r=2.5)", 6500 - mitred(140, 4, 2.5), 11),
    "boss": (f"fillet({BOSS}, edges(convex=false), r=3)", 8000 + 640 * pi + ring_sliver(8, 3, 1), 9),
    "whole boss": (f"fillet({BOSS}, edges(convex=false), r=10)", 8000 + 640 * pi + ring_sliver(8, 10, 1), 8),
    "rib": (f"fillet({PLATE} + box(x=30, y=2, z=15), edges(convex=false), r=2)", 8600 + mitred(64, -4, 2), 15),
    "trough": (
        f"fillet({PLATE} - box(x=20, y=6, z=1..5), edges(convex=false), r=3)",
        8000 - rounded_box(20, 6, 8, 3) / 2,
        13,
    ),
    "tangent edges are followed": (
        f"fillet({BLOCK}, edges(along=Z), r=5) |> fillet(edges(z=10, y=0), r=2)",
        12000 - 1000 * SLIVER - 400 * SLIVER - ring_sliver(5, 2, -1),
        18,
    ),
    "smooth edges are passed over": (
        f"fillet({BLOCK}, edges(along=Z), r=2) |> fillet(edges(), r=2)",
        rounded_box(40, 30, 10, 2),
        26,
    ),
    "after a chamfer": (
        f"chamfer({BLOCK}, edges(x=0, y=0), size=5) |> fillet(edges(along=Z, x=5), r=4)",
        12000 - 125 - 160 * (sqrt(2) - 1 - pi / 8),
        8,
    ),
    "over a hole": (
        f"drill({BLOCK}, r=2, at=(20, 4)) |> fillet(edges(z=10, y=0), r=5)",
        12000 - 40 * pi - 1000 * SLIVER + over_circle(5, 4, 2),
        8,
    ),
    "past a pin": (
        f"fillet({BLOCK} + cylinder(r=2, z=20, at=(20, 4)), edges(z=10, y=0), r=5)",
        12000 + 40 * pi - 1000 * SLIVER + over_circle(5, 4, 2),
        9,
    ),
    "a hole stays open": (
        f"fillet({BRACKET} - cylinder(r=2, y=0..5, at=(10, 10)), edges(convex=false), r=5)",
        6500 - 20 * pi + 500 * SLIVER - over_circle(5, 5, 2),
        10,
    ),
    "many holes": (
        "drill(box(x=60, y=60, z=10), r=2, at=grid(5, 5, dx=10, dy=10)) |> fillet(edges(), r=1)",
        rounded_box(60, 60, 10, 1) - 1000 * pi - 50 * ring_sliver(2, 1, 1),
        101,
    ),
    "many pins": (
        f"mirror({PLATE} + cylinder(r=2, z=9, at=grid(5, 5, dx=7, dy=7)), x=1) |> chamfer(edges(z=9), size=1)",
        8000 + 25 * pi * (12 + 7 / 3),
        81,
    ),
    "both sides of a wall": (f"fillet({CUP}, edges(along=Z), r=9)", 5832 - 648 * SLIVER, 19),
    "tilted and mirrored": (f"mirror({TILTED}, x=3) |> fillet(edges(), r=3)", rounded_box(30, 20, 6, 3), 10),
    "large": ("fillet(box(x=3m, y=2m, z=0.6m), edges(), r=0.3m)", rounded_box(3000, 2000, 600, 300), 10),
    "small": ("fillet(box(x=3, y=2, z=0.6), edges(), r=0.3)", rounded_box(3, 2, 0.6, 0.3), 10),
}

# Each with a size that is too large, and what the error says.
REFUSALS = {
    "one face": (f"fillet({CUBE}, edges(z=10, y=5), r=SIZE)", "12mm", "10mm wide .* the largest is 10mm"),
    "chamfers": (f"chamfer({CUBE}, edges(), size=SIZE)", "7mm", "two chamfers share; the largest is 5mm"),
    "past a dome": ("fillet(cylinder(r=5, z=20), edges(side=Z), r=SIZE)", "6mm", "5mm radius .* largest is 5mm"),
    "boss": (f"fillet({BOSS}, edges(convex=false), r=SIZE)", "11mm", "10mm wide .* the largest is 10mm"),
    "rim": (f"fillet({CUP}, edges(side=Z, length=40), r=SIZE)", "3mm", "2mm wide .* the largest is 2mm"),
    "through a wall": (f"fillet({CUP}, edges(along=Z, convex=true), r=SIZE)", "9mm", "break through .* is 6.828mm"),
    "mixed corners": (f"fillet({BRACKET}, edges(), r=SIZE)", "3mm", "5mm wide .* the largest is 2.5mm"),
    "triangle": (f"fillet({TRIANGLE}, edges(side=Z), r=SIZE)", "4mm", "whole face .* the largest is 3mm"),
}


@pytest.mark.parametrize("name", BUILDS)
def test_builds(name):
    text, volume, faces = BUILDS[name]
    report = run_plan(f"output part = {text}\noutput sides = count(part, faces())")
    assert report["ok"], errors(report)
    part, sides = report["outputs"]
    assert (part["volume"], sides["value"]) == (pytest.approx(volume, rel=2e-5), faces)


@pytest.mark.parametrize("name", REFUSALS)
def test_refuses_with_a_limit_that_builds(name):
    text, size, message = REFUSALS[name]
    (error,) = errors(run_plan("output part = " + text.replace("SIZE", size)))
    assert error["code"] == "doesnt-fit"
    assert re.search(f"={size} .*{message}$", error["message"])
    assert run_plan("output part = " + text.replace("SIZE", error["message"].split()[-1]))["ok"]


def test_the_limit_is_in_the_unit_of_the_plan():
    (error,) = errors(run_plan("units in\noutput part = fillet(box(x=1, y=2, z=3), edges(), r=0.6)"))
    assert error["message"].endswith("the largest is 0.5in")


def test_only_smooth_edges_is_an_error():
    (error,) = errors(run_plan(f"output part = fillet({CUBE}, edges(along=Z), r=2) |> fillet(edges(along=Z), r=1)"))
    assert error["code"] == "nothing-to-blend"


@pytest.mark.parametrize(
    "text",
    [
        'fillet(cylinder(r=10, x=-30..30) + cylinder(r=6, z=30), edges(kind="freeform"), r=2)',
        'chamfer(cylinder(r=10, z=40) - cylinder(r=3, x=-30..30, at=(0, 20)), edges(kind="freeform"), size=0.5)',
        "fillet(extrude(ellipse(u=40, v=20), z=10), edges(), r=2)",
        "fillet(cone(r1=10, r2=4, z=12), edges(), r=2)",
        f"fillet({BRACKET}, edges(), r=2)",
    ],
)
def test_no_false_alarm_where_the_kernel_is_right(text):
    report = run_plan(f"output part = {text}")
    assert report["ok"], errors(report)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda solid, edges, size, op: solid,
        lambda solid, edges, size, op: blend(solid, edges, 0.9 * size, op),
        lambda solid, edges, size, op: blend(solid, edges, size, "chamfer"),
        lambda solid, edges, size, op: blend(solid, edges[1:], size, op),
    ],
)
def test_a_valid_but_wrong_fillet_is_caught(monkeypatch, wrong):
    monkeypatch.setitem(STRATEGIES, ops.FILLET, {None: Strategy(wrong)})
    with pytest.raises(Fault):
        graphs.built(ops.blend(ops.FILLET, graphs.box(0, 90, 0, 60, 0, 5), Select("edges"), [], 2.0))
