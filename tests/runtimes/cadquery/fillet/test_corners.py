"""Corners that OpenCASCADE's own blend fails at, or gets wrong. Most volumes are integrals of closed-form sections."""

from math import acos, pi, radians, sin, sqrt, tan

import pytest
from cadquery import Shape, Workplane
from scipy.integrate import quad

from pacdsl.compiler.instructions import FILLET
from pacdsl.runtimes.cadquery.fillet.by_outline import with_outlines_blended
from pacdsl.runtimes.cadquery.fillet.ops import blend
from pacdsl.runtimes.cadquery.registry import STRATEGIES, Strategy
from pacdsl.runtimes.occt.mass import mass_of
from tests.plans import build, errors, run_plan
from tests.read_back import read_solid
from tests.runtimes.closed_forms import SLIVER

PLATE = "box(x=80, y=80, z=-6..0)"
BLENDS = {"fillet": "r", "chamfer": "size"}


def swept(op, size, area_lost):
    """The volume of a square blend, from the area that its outline loses when it is set in by some amount."""

    def inset(height):
        return size - height if op == "chamfer" else size - sqrt(size**2 - (size - height) ** 2)

    return quad(lambda height: area_lost(inset(height)), 0, size)[0]


@pytest.mark.parametrize("op", BLENDS)
@pytest.mark.parametrize(
    ("form", "query", "whole", "sign"),
    [("{}", "edges(side=Z)", 0, 1), (f"{PLATE} - {{}}", "edges(convex=false)", 38400, -1)],
)
def test_a_blend_is_mitred_round_a_tighter_corner(op, form, query, whole, sign, tmp_path):
    def area(inset):
        return (30 - 2 * inset) * (20 - 2 * inset) - (4 - pi) * max(1 - inset, 0) ** 2

    shape = form.format("extrude(fillet(rect(u=30, v=20), r=1), z=-5..0)")
    part = build(f"output part = {op}({shape}, {query}, {BLENDS[op]}=3)", files=[str(tmp_path / "part.step")])
    volume = whole + sign * (5 * area(0) - swept(op, 3, lambda inset: area(0) - area(inset)))
    assert part["volume"] == pytest.approx(volume, abs=2e-3)
    assert read_solid(tmp_path / "part.step") == (True, pytest.approx(volume, abs=0.05))


def test_the_floor_of_a_drafted_pocket(tmp_path):
    lean, r = radians(3), 1
    centre = r * tan(pi / 4 - lean / 2)

    def filled(height):
        wall, inset = height * tan(lean), centre - sqrt(r**2 - (r - height) ** 2)
        rounded = 600 + 100 * wall + pi * wall**2
        return max(rounded - (30 - 2 * inset) * (20 - 2 * inset), 0)

    pocket = f"{PLATE} - extrude(rect(u=30, v=20), z=-4..0, taper=-3deg)"
    plan = f"plain = {pocket}\noutput part = fillet(plain, edges(convex=false), r={r})\noutput before = volume(plain)"
    # The kernel's own result has gaps of 0.4 mm, and can't be meshed.
    report = run_plan(plan, files=[str(tmp_path / "part.stl")])
    part, before = report["outputs"]
    assert report["ok"], errors(report)
    assert part["volume"] - before["value"] == pytest.approx(quad(filled, 0, r - r * sin(lean))[0], abs=5e-3)


def test_an_outside_blend_stops_where_an_inside_one_begins():
    block = "box(x=30, y=40, z=20) + box(x=15..25, y=12, z=4..16)"
    query = "edges(along=X, x=15..25) + edges(along=Y, convex=false)"
    volume = build(f"output part = fillet({block}, {query}, r=1)")["volume"]
    assert volume == pytest.approx(25440 + SLIVER * (2 * 12 - 4 * 9))


def test_a_blend_leaves_no_step_where_a_round_pocket_just_breaks_through_a_wall():
    block = "box(x=44.8, y=29.4, z=19) - cylinder(d=19, z=9.5..60, at=(-12, -6))"
    build(
        f"output part = chamfer({block}, edges(convex=false), size=1)\n"
        "expect not contains(part, (-13.29, -14.54, 9.57)) and not contains(part, (-10.71, -14.54, 9.57))\n"
        "expect contains(part, (-12, 3.1, 9.9))"
    )


def test_groups_of_edges_are_each_built_in_their_own_way():
    pocket = "extrude(fillet(rect(u=30, v=20), r=1), z=-5..0)"
    query = "edges(z=-5) + edges(length=80) + edges(along=Z, length=6)"
    report = run_plan(f"output part = fillet({PLATE} - {pocket}, {query}, r=1.5)")
    assert report["trace"][-1]["rescues"] == ["blended separate groups of edges in turn"]
    alone = build(f"output part = fillet({PLATE} - {pocket}, edges(z=-5), r=1.5)")["volume"]
    assert alone - report["outputs"][0]["volume"] == pytest.approx(
        SLIVER * 1.5**2 * 4 * (77 + 77 + 3) + (8 - 4 * pi / 3) * 1.5**3
    )


@pytest.mark.parametrize("op", BLENDS)
def test_an_outline_of_curves_is_mitred(op):
    def area(inset):
        r = 10 - inset
        return 2 * (pi * r**2 - r**2 * acos(6 / r) + 6 * sqrt(r**2 - 36))

    peanut = Workplane().pushPoints([(-6, 0), (6, 0)]).cylinder(8, 10).rotate((0, 0, 0), (1, 0, 0), 90)
    points = [edge.positionAt(0.5).toTuple() for edge in peanut.faces("|Y").edges().vals()]
    made = with_outlines_blended(peanut.val().wrapped, points, op, 2.0)
    assert Shape.cast(made).isValid()
    lost = 2 * swept(op, 2, lambda inset: area(0) - area(inset))
    assert mass_of(made, 3).volume == pytest.approx(8 * area(0) - lost, abs=0.02)


@pytest.mark.parametrize("scale", [0.8, 1.2])
def test_errors_that_cancel_in_the_volume_are_caught(scale, monkeypatch):
    wrong = Strategy(lambda solid, edges, size, op: blend(solid, edges, scale * size, op))
    monkeypatch.setitem(STRATEGIES, FILLET, {None: wrong})
    step = "box(x=20, y=20, z=10) + box(x=0..10, y=20, z=10..20)"
    assert errors(run_plan(f"output part = fillet({step}, edges(along=Y, x=0), r=2)"))


def test_a_chamfer_that_is_too_wide_in_one_place_is_refused():
    duct = "loft([place(slot(from=(-9.75, 0), to=(9.75, 0), d=29), z=0), place(circle(d=23), z=22.9)])"
    (error,) = errors(run_plan(f"output part = chamfer({duct}, edges(side=-Z), size=0.5)"))
    assert error["code"] == "blend-failed"
