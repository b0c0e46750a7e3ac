from math import pi, sqrt, tau

import pytest
from pytest import approx

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.instructions import SECTION
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.boolean.split import section
from pacdsl.runtimes.cadquery.registry import STRATEGIES, Strategy
from tests.graphs import ORIGIN, body, box, circle, cylinder, lines, move, rect, rotate, sphere, torus
from tests.plans import build, errors, run_plan

X, Y, Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


def line(start, end):
    return ops.curve(lines([start, end], closed=False))


def ring(r):
    return ops.curve((("circle", ORIGIN, float(r)),))


def tube(r, height):
    return ops.drag(ring(r), (0.0, 0.0, float(height)))


def split(shape, cutters=(), planes=()):
    return body(ops.split(shape, cutters, tuple(planes))).members


def test_planes_split_a_solid_into_ordered_pieces():
    parts = split(box(0, 10, 0, 2, 0, 3), planes=[((7, 0, 0), X), ((0, 0, 1), Z), ((0, 50, 0), Y)])
    assert [part.mass.volume for part in parts] == approx([14, 6, 28, 12])


def test_a_plane_through_a_seam_and_the_poles_halves_a_sphere():
    assert [part.mass.volume for part in split(sphere(3), planes=[(ORIGIN, Y)])] == approx([18 * pi] * 2)


def test_a_surface_splits_a_solid():
    parts = split(box(-5, 5, -5, 5, 1, 3), [tube(2, 4)])
    assert [part.mass.volume for part in parts] == approx([200 - 8 * pi, 8 * pi])


def test_a_surface_that_stops_inside_leaves_no_flap():
    (whole,) = split(box(-5, 5, -5, 5, 1, 3), [tube(2, 2)])
    assert (whole.mass.volume, whole.mass.area) == approx((200, 280))


@pytest.mark.parametrize(("turns", "start"), [(5, 0), (8, 70)])
def test_a_helix_and_a_line_split_a_tower_into_strips(turns, start):
    r, height = 10_000.0, 100_000.0
    cutters = [ops.helix(r, height / turns, turns, False), line((r, 0, 0), (r, 0, height))]
    strips = split(tube(r, height), [rotate(cutter, "z", start) for cutter in cutters])
    full = tau * r * height / turns
    assert [strip.mass.area for strip in strips] == approx([full / 2, *[full] * (turns - 1), full / 2], rel=1e-5)


def test_a_line_a_quarter_turn_from_the_start_of_the_helix():
    strips = split(tube(10, 50), [ops.helix(10.0, 10.0, 5, True), line((0, 10, 0), (0, 10, 50))])
    assert len(strips) == 7
    assert sum(strip.mass.area for strip in strips) == approx(tau * 500, rel=1e-5)


def test_a_seam_never_cuts():
    assert len(split(tube(10, 50), [ops.helix(10.0, 10.0, 5, False)])) == 1
    assert [part.mass.area for part in split(tube(1, 1), planes=[(ORIGIN, X)])] == approx([pi, pi])
    assert [part.length for part in split(ring(1), planes=[(ORIGIN, X)])] == approx([pi, pi])


def test_a_plane_along_a_seam_does_cut():
    assert [part.mass.area for part in split(tube(1, 1), planes=[(ORIGIN, Y)])] == approx([pi, pi])
    assert [part.length for part in split(ring(1), planes=[(ORIGIN, Y)])] == approx([pi, pi])


def test_a_curve_keeps_its_corners_and_its_direction():
    route = ops.curve(lines([(0, 0), (4, 0), (4, 3), (9, 3)], closed=False))
    first, second = split(route, [line((6, -1), (6, 9))])
    assert (first.length, second.length) == approx((9, 3))
    assert first.samples.legs[0].points[0] == approx([0, 0, 0])
    assert second.samples.legs[0].points[0] == approx([6, 3, 0])


def test_a_sketch_is_split_by_curves_and_a_whisker_is_dropped():
    node = ops.split(rect(0, 10, 0, 4), [line((3, -1), (3, 5)), line((7, -1), (7, 2))], ())
    assert [part.mass.area for part in body(node).members] == approx([12, 28])
    assert body(ops.extrude(ops.item(node, 1), 1)).mass.area == approx(2 * 28 + 22)


def test_a_curve_off_the_surface_is_an_error():
    with pytest.raises(Fault, match=r"0\.5mm away") as caught:
        split(tube(10, 50), [ops.helix(10.5, 10.0, 5, False), line((10, 0, 0), (10, 0, 50))])
    assert caught.value.code == "curve-off-surface"


def test_pieces_are_ordered_by_height_first():
    apart = ops.union([box(0, 1, 0, 1, 5, 6), box(5, 7, 0, 1, 0, 1), box(0, 3, 0, 1, 0, 1)])
    assert [piece.mass.volume for piece in body(ops.pieces(apart)).members] == approx([3, 2, 1])


@pytest.mark.parametrize(
    ("solid", "area"),
    [
        (sphere(5, (0, 0, 3)), 16 * pi),
        (torus(5, 1), 20 * pi),
        (rotate(torus(5, 1), "x", 90), 2 * pi),
        (rotate(cylinder(1, 20, (0, 0, -10)), "x", 45), sqrt(2) * pi),
        (box(0, 2, 0, 3, 0, 1), 6),
        (box(0, 2, 0, 3, -1, 0), 6),
        (ops.union([box(0, 2, 0, 3, -1, 0), box(0, 1, 0, 3, 0, 1)]), 6),
        (move(ops.extrude(ops.cut(circle(3), [circle(1)]), 2), z=-1), 8 * pi),
    ],
)
def test_a_section_is_a_sketch_that_can_be_extruded(solid, area):
    prism = body(ops.extrude(ops.section(solid), 2))
    assert prism.mass.volume == approx(2 * area, rel=1e-5)
    assert prism.mass.centroid[2] == approx(1)


@pytest.mark.parametrize("solid", [box(0, 1, 0, 1, 1, 2), sphere(1, (0, 0, 1)), torus(5, 1, (0, 0, 1))])
def test_a_section_that_misses_or_only_touches_is_empty(solid):
    assert body(ops.section(solid)).counts.pieces == 0


def test_the_section_of_a_surface_is_its_curves():
    (loop,) = body(ops.section(move(tube(2, 4), z=-1))).members
    assert loop.length == approx(4 * pi)
    rails = body(ops.section(rotate(tube(2, 4), "x", 90))).members
    assert [rail.length for rail in rails] == approx([4, 4])


def test_a_strip_that_ends_at_the_corner_where_it_began_can_be_thickened():
    walls = build("""
        skin = extrude(outline(circle(r=10)), by=(0, 0, 40))
        strips = split(skin, by=[helix(r=10, pitch=20, turns=2), line((10, 0, 0), (10, 0, 40))])
        output walls = [thicken(strip, by=1) for strip in strips]
    """)
    assert (walls["solids"], walls["volume"]) == (3, approx(pi * 21 * 40))


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda curves: curves[:1], "misses where the surface crosses"),
        (lambda curves: [*curves, curves[0].moved(x=3)], "leaves the surface"),
    ],
)
def test_a_section_of_a_surface_with_a_curve_too_few_or_too_many_is_refused(monkeypatch, spoil, complaint):
    monkeypatch.setitem(STRATEGIES, SECTION, {None: Strategy(lambda shape, kind: spoil(section(shape, kind)))})
    (error,) = errors(run_plan("output cuts = section(extrude(outline(circle(d=20)), by=(0, 0, 10)), x=4)"))
    assert complaint in error["message"]
