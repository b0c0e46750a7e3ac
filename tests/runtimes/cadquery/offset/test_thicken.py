"""Thickening and offsetting surfaces at whose borders the kernel goes wrong."""

from math import hypot, radians

import pytest

from pacdsl.compiler import instructions as ops
from pacdsl.runtimes.cadquery.registry import STRATEGIES
from tests.plans import build, errors, run_plan

HOPPER = "loft([outline(rect(u=30, v=30)), move(outline(rect(u=20, v=14)), z=10)])"
TWISTED = "loft([outline(rect(u=30, v=30)), move(rotate(outline(rect(u=30, v=30)), 10deg), z=40)])"
# The hopper's sides lean in by 8 and by 5 in its height of 10.
AREA = 2 * 25 * hypot(8, 10) + 2 * 22 * hypot(5, 10)
# Moved out by 1, its corners move along the sum of two sides' normals, which makes every side longer.
MITRES = (
    2 * (hypot(8, 10) * 10 / hypot(5, 10) + hypot(5, 10) * 10 / hypot(8, 10)) / (1 + 40 / hypot(8, 10) / hypot(5, 10))
)


@pytest.mark.parametrize("by", [1, -1])
@pytest.mark.parametrize("surface", [HOPPER, f"({HOPPER} - cylinder(d=4, y=-40..40, at=(0, 5)))"])
def test_creases_may_meet_the_border_at_a_slant(surface, by):
    report = run_plan(f"""
        output flat = area({surface})
        output moved = area(offset({surface}, by={by}, corners="sharp"))
        output thick = volume(thicken({surface}, by={by}))""")
    assert report["ok"], errors(report)
    flat, moved, thick = (output["value"] for output in report["outputs"])
    assert (moved, thick) == pytest.approx((flat + 2 * by * MITRES, flat + by * MITRES), rel=1e-4)


def test_a_surface_with_such_creases_is_offset_inward():
    assert build(f"output moved = area(offset({HOPPER}, by=-1))")["value"] == pytest.approx(AREA - 2 * MITRES, rel=1e-4)


@pytest.mark.parametrize("surface", [HOPPER, TWISTED])
def test_the_kernels_gaps_and_overturned_rims_are_refused_without_looking_for_crossings(surface, monkeypatch):
    monkeypatch.setitem(STRATEGIES, ops.THICKEN, {None: STRATEGIES[ops.THICKEN]["by_kernel"]})
    monkeypatch.setattr("pacdsl.runtimes.guards.offset.self_crossing", lambda solid: None)
    assert errors(run_plan(f"output part = thicken({surface}, by=-1)"))


def test_a_thickened_tube_can_be_cut():
    build("""
        output tube = thicken(extrude(outline(ellipse(u=20, v=16)), by=(0, 0, 10)), by=-2)
        expect volume(tube - box(x=50, y=50, z=6..20)) ~= 0.6 * volume(tube)""")


@pytest.mark.parametrize("by", [2, -2])
@pytest.mark.parametrize("angle", [360, 100, -100])
def test_a_turned_spline_is_thickened_by_its_profile(angle, by):
    # Through points in a line, the spline is straight, and the wall is a cone's.
    skin = f"revolve(spline([(20, 0, 0), (23, 0, 4), (29, 0, 12)]), angle={angle}deg)"
    report = run_plan(f"""
        output part = thicken({skin}, by={by})
        output way = plane_at({skin}, 0.5, 0.5).normal.z
    """)
    part, way = report["outputs"]
    # A normal that points down points away from the axis.
    radius = 24.5 + 0.8 * by / 2 * (1 if way["value"] < 0 else -1)
    assert part["volume"] == pytest.approx(radians(abs(angle)) * radius * 15 * 2, rel=1e-7)


def test_a_turned_wall_has_flat_or_conical_rims():
    wall = "thicken(revolve(spline([(40, 0, 0), (60, 0, 40), (45, 0, 100), (55, 0, 160)])), by=3)"
    assert build(f'output rims = len(find({wall}, edges(kind="circle")))')["value"] == 4
