"""Curves, surfaces, and places on them."""

from math import hypot, pi, sqrt

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from pacdsl.compiler import instructions as ops
from pacdsl.runtimes.occt.evaluate import curve_at, surface_at
from tests import graphs
from tests.plans import build, errors, run_plan

DRUM = "extrude(outline(circle(r=10)), by=(0, 0, 20))"
WALL = "extrude(path([(0, 0), (10, 0), (10, 30)]), by=(0, 0, 5))"
DOME = "revolve(path([(10, 0, 0), arc_to((0, 0, 10), center=(0, 0, 0))]))"
SQUARE = "outline(rect(u=30, v=30))"
HEIGHT = "3m * sin(x * 45deg) + 500mm * sin((3 * j + x) * 1rad)"
SHELL = f"loft([spline([(x * 5m, j * 6m, {HEIGHT}) for x in range(5)]) for j in range(4)])"


def value(expression):
    return build(f"output x = {expression}")["value"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("length(helix(r=10m, pitch=20m, turns=8))", 8 * hypot(2e4 * pi, 2e4)),
        ("length(trim(path([(0, 0), (20, 0), (20, 20)], round=10), 0.1..0.6))", (20 + 5 * pi) / 2),
        ("length(extend(path([(0, 0), arc_to((20, 0), through=(10, 10))]), by=3))", 10 * pi + 6),
        ("point_at(join([line((5, 0), (9, 0)), line((9, 4), (9, 0)), line((5, 0), (1, 0))]), 0.25).x", 4),
        (f"length(outline({WALL}))", 90),
        ("area(fillet(rect(u=20, v=10), r=5))", 100 + 25 * pi),
        ("area(fillet(rect(u=20, v=10) - rect(u=4, v=4), r=2, near=[(2, 2)]))", 184 + 4 - pi),
        (f"volume(cap({DRUM}))", 2000 * pi),
        (f"volume(cap(flip(extrude({SQUARE}, by=(3, 0, -2)))))", 1800),
        (f"volume(cap({DOME}))", 2000 * pi / 3),
        (f"volume(thicken({DRUM}, by=1))", 420 * pi),
        (f"volume(thicken(flip({DRUM}), by=1))", 380 * pi),
        (f"volume(thicken(mirror({DRUM}, x=3), by=1))", 420 * pi),
        ("volume(thicken(extrude(outline(circle(r=10)), by=(0, 0, -20)), by=1))", 420 * pi),
        ("volume(thicken(revolve(line((10, 0, 20), (10, 0, 0))), by=1))", 420 * pi),
        (f"volume(thicken({DOME}, by=1))", 2 / 3 * pi * 331),
        (f"volume(thicken({WALL}, by=-1))", 5 * 39),
        (f"area(offset({WALL}, by=1))", 5 * (40 + pi / 2)),
        (f'area(offset({WALL}, by=1, corners="sharp"))', 5 * 42),
        (f"area(panels({DOME}, 8, 3))", 200 * pi),
        (f"area(panels({WALL}, 3, 2)[0])", 200 / 6),
        ("area(panels(revolve(line((2, 0), (5, 0))), 6, 1)[3])", 21 * pi / 6),
        ("area(panels(place(circle(r=5), z=0), 4, 4))", 25 * pi),
    ],
)
def test_closed_forms(expression, expected):
    assert value(expression) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("surface", "u", "v", "point", "normal"),
    [
        (DRUM, 0.25, 0.1, (0, 10, 2), (0, 1, 0)),
        (f"flip({DRUM})", 0.25, 0.1, (0, -10, 2), (0, 1, 0)),
        (WALL, 0.5, 0.2, (10, 10, 1), (1, 0, 0)),
        (f"flip({WALL})", 0.875, 0.2, (5, 0, 1), (0, 1, 0)),
        (f"mirror({WALL}, x=0)", 0.875, 0.2, (-5, 0, 1), (0, -1, 0)),
        ("extrude(line((0, 0), (10, 0)), by=(4, 4, 0))", 0.5, 0.5, (7, 2, 0), (0, 0, 1)),
        ("place(rect(u=0..10, v=0..4), y=2)", 0.1, 0.75, (1, 2, 3), (0, -1, 0)),
        (DOME, 0.25, 0.5, (0, sqrt(50), sqrt(50)), (0, sqrt(0.5), sqrt(0.5))),
        (DOME, 0.3, 1, (0, 0, 10), (0, 0, 1)),
        ("revolve(path([(0, 0, 0), (5, 0, 0), (5, 0, 15)]))", 0.25, 0.1, (0, 2, 0), (0, 0, -1)),
        (f"loft([move({SQUARE}, z=z) for z in [0, 1, 10]], ruled=true)", 0.375, 0.5, (15, 0, 5), (1, 0, 0)),
        ("loft([move(outline(circle(r=5)), z=z) for z in [9, 7, 0]])", 0.25, 1 / 3, (0, -5, 6), (0, -1, 0)),
        ("loft([line((0, 0), (10, 0)), line((30, 4), (0, 4))])", 0.5, 1, (15, 4, 0), (0, 0, 1)),
    ],
)
def test_u_follows_the_sections_and_the_normal_is_u_cross_v(surface, u, v, point, normal):
    build(
        f"s = {surface}\nexpect point_at(s, {u}, {v}) ~= {point} within 0.0001mm\n"
        f"expect point_at(s, {u}, {v}) + normal_at(s, {u}, {v}) * 1mm ~= {tuple(np.add(point, normal).tolist())}\n"
        "output s"
    )


def test_fractions_of_a_freeform_surface_are_those_of_its_edges():
    points = ((0.0, 0.0, 0.0), (1.0, 3.0, 0.0), (10.0, 0.0, 1.0), (12.0, 9.0, 0.0))
    first = ops.curve((("spline", *points),))
    last = graphs.move(ops.curve(graphs.lines([(0, 0), (2, 1), (15, 5)], closed=False)), z=20)
    fractions = np.linspace(0, 1, 41).tolist()
    surface = graphs.body(ops.loft([first, last], False)).shape
    for v, section in ((0, first), (1, last)):
        found = [each["point"] for each in surface_at(surface, [(u, v) for u in fractions])]
        expected = [each["point"] for each in curve_at(graphs.body(section).shape, fractions)]
        assert np.array(found) == pytest.approx(np.array(expected), abs=1e-4)


def test_a_closed_spline_is_the_periodic_cubic_by_chord_length():
    points = np.array([(0.0, 0, 0), (9, 1, 2), (12, 9, 0), (2, 7, -1), (-1, 3, 0), (0, 0, 0)])
    marks = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    dense = CubicSpline(marks, points, bc_type="periodic")(np.linspace(0, marks[-1], 20001))
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(dense, axis=0), axis=1)))
    curve = graphs.body(ops.curve((("closed_spline", *map(tuple, points[:-1].tolist())),)))
    for fraction, found in zip((0.1, 0.5, 0.93), curve_at(curve.shape, (0.1, 0.5, 0.93)), strict=True):
        assert found["point"] == pytest.approx([np.interp(fraction * along[-1], along, x) for x in dense.T], abs=1e-5)


def test_panels_tile_their_surface_in_order():
    build(
        f"s = {SHELL}\ntiles = panels(s, 4, 3)\n"
        "expect area(tiles) ~= area(s) within 0.0001pct\n"
        "expect point_at(tiles[6], 0, 0) ~= point_at(s, 0.5, 1 / 3)\n"
        "expect point_at(tiles[6], 1, 1) ~= point_at(s, 0.75, 2 / 3)\n"
        "fine = panels(s, 10, 10)[37]\n"
        "expect volume([thicken(fine, by=20), thicken(fine, by=-20)]) ~= 40mm * area(fine) within 0.001pct\n"
        "output slab = thicken(fine, by=-20)"
    )


def test_a_section_of_a_loft_is_a_path():
    """The kernel's section curves jump in curvature at each knot."""
    build(
        f"rib = section({SHELL}, y=4m)[0]\ntube = pipe(rib, r=400)\n"
        "expect volume(tube) ~= pi * 400mm * 400mm * length(rib) within 0.001pct\n"
        "expect distance(offset(rib, by=300), rib) ~= 300\noutput tube"
    )


def test_panels_at_a_pole_thicken():
    build(
        "s = revolve(spline([(10, 0, 0), (8, 0, 6), (0, 0, 9)]))\ntip = panels(s, 6, 3)[-1]\n"
        "expect volume(thicken(tip, by=0.01)) ~= 0.01mm * area(tip) within 0.2pct\noutput slab = thicken(tip, by=0.2)"
    )


def test_thickening_mitres_the_creases_between_curved_faces():
    tube = f"s = loft([{SQUARE}, move(rotate({SQUARE}, 10deg), z=40)])\n"
    build(
        tube + "expect volume([thicken(s, by=1), thicken(s, by=-1)]) ~= 2mm * area(s) within 0.05pct\n"
        "expect distance(s, offset(s, by=-1)) ~= 1\noutput s"
    )


@pytest.mark.parametrize(
    ("shape", "code", "words"),
    [
        (f"thicken({DRUM}, by=-12)", "offset-folds", "radius of 10mm"),
        (f"offset({DOME}, by=-10)", "offset-folds", "radius of 10mm"),
        (f"thicken({WALL}, by=-11)", "offset-folds", "no longer meet"),
        ("thicken(revolve(line((5, 0), (9, 0)), angle=2turn, pitch=1), by=1.5)", "offset-folds", "into itself"),
        (f"cap({SHELL})", "not-flat", "isn't flat"),
        ("extrude(line((0, 0), (5, 0)), by=(1, 0, 0))", "no-area", "runs along"),
        ("revolve(line((-2, 0, 0), (5, 0, 7)))", "crosses-axis", "(0, 0, 2)"),
        ("loft([line((0, 0), (5, 0)), move(outline(circle(d=5)), z=4)])", "loft-sections", "closed"),
        ("sketch(outline(place(circle(d=5), x=0)))", "not-flat", "parallel to XY"),
        ("fillet(rect(u=20, v=10), r=6)", "doesnt-fit", "the largest is 5mm"),
        ("fillet(rect(u=20, v=20) - circle(d=1, at=(9, 9)), r=5)", "doesnt-fit", "cuts into"),
    ],
)
def test_refused(shape, code, words):
    (error,) = errors(run_plan(f"output x = {shape}"))
    assert error["code"] == code
    assert words in error["message"]
