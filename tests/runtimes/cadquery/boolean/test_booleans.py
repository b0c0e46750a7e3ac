from math import pi, sqrt, tau

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from pacdsl.compiler import instructions as ops
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.builder.graph import Builder
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.kernel import CadQueryKernel
from pacdsl.runtimes.kernel.protocol import Built, Call
from tests.boolean_trees import judge, random_tree
from tests.graphs import ORIGIN, body, box, built, circle, cone, cylinder, move, polygon, rect, rotate, scale, sphere
from tests.plans import build

CUBE = box(0, 10, 0, 10, 0, 10)
NOTHING = ops.intersect(CUBE, box(20, 21, 0, 1, 0, 1))
PLATE = box(-20, 20, -20, 20, 0, 4)
GRID = [(x, y) for x in range(-15, 16, 6) for y in range(-15, 16, 6)]


def sound(node):
    """Checked from scratch, whatever the kernel vouched for."""
    result = built(node)
    assert result.body.shape.isValid()
    return result


def test_a_union_merges_faces():
    bar = body(ops.union([CUBE, move(CUBE, x=10), move(CUBE, x=15)]))
    assert (bar.mass.volume, *bar.counts) == approx((2500, 1, 6, 12))


def test_shapes_that_are_apart_are_not_intersected():
    cubes = tuple(body(move(CUBE, x=11 * index)) for index in range(8))
    (result,) = CadQueryKernel().build([Call(ops.UNION, "solid", cubes, {})])
    assert (result.stages, result.body.counts.pieces, result.body.mass.volume) == ((), 8, approx(8000))


@pytest.mark.parametrize(
    ("tools", "missed"),
    [
        ([move(CUBE, x=10)], (0,)),
        ([sphere(2, (5, 5, 12))], (0,)),
        ([sphere(2, (12, 12, 12)), box(1, 2, 1, 2, 1, 2)], (0,)),
        ([box(5, 15, 5, 15, 5, 15), box(6, 7, 6, 7, 6, 7), box(11, 12, 6, 7, 6, 7)], (2,)),
        ([box(5, 15, 5, 15, 5, 15), box(5, 15, 5, 15, 5, 15)], ()),
        ([box(9.9999, 11, 1, 1.01, 1, 1.01)], ()),
        ([box(-1, 11, -1, 11, -1, 11), move(CUBE, y=10)], (1,)),
        ([NOTHING, box(1, 2, 1, 2, 1, 2), move(CUBE, z=30)], (0, 2)),
        ([CUBE, move(CUBE, z=30)], (1,)),
    ],
)
def test_each_tool_is_judged_against_the_target_alone(tools, missed):
    assert built(ops.cut(CUBE, tools)).missed == missed


def test_a_tool_in_a_void_has_missed():
    hollow = ops.cut(CUBE, [box(2, 8, 2, 8, 2, 8)])
    assert built(ops.cut(hollow, [sphere(1, (5, 5, 5)), box(2, 8, 2, 8, 2, 8)])).missed == (0, 1)


def test_a_tiny_cut_from_a_huge_solid_has_not_missed():
    assert built(ops.cut(box(0, 1e5, 0, 1e5, 0, 1e5), [cylinder(0.01, 0.02, (9, 9, -0.01))])).missed == ()


def test_sketch_tools_are_judged_too():
    result = built(
        ops.cut(rect(0, 10, 0, 10), [circle(1, 11, 5), circle(2, 5, 5), circle(1, 5, 5), rect(10, 12, 0, 10)])
    )
    assert result.missed == (0, 3)
    assert result.body.mass.area == approx(100 - 4 * pi)


def test_a_solid_trims_a_surface():
    tube = ops.drag(ops.curve((("circle", ORIGIN, 5.0),)), (0.0, 0.0, 20.0))
    result = built(ops.cut(tube, [box(0, 9, -9, 9, 5, 15), sphere(1, (0, 0, 2))]))
    assert (result.body.mass.area, result.missed) == (approx(150 * pi), (1,))
    band = body(ops.intersect(tube, sphere(6, (0, 0, 10))))
    assert band.mass.area == approx(tau * 5 * 2 * sqrt(11))


def test_nothing_comes_of_nothing():
    assert body(ops.union([NOTHING, CUBE])).mass.volume == approx(1000)
    assert built(ops.cut(NOTHING, [CUBE])).missed == (0,)
    empty = [move(NOTHING, x=1), ops.extrude(ops.section(NOTHING), 1), ops.pieces(NOTHING), ops.cut(CUBE, [CUBE])]
    assert [body(node).counts.pieces for node in empty] == [0] * 4


@pytest.mark.parametrize("factors", [(-1, 1, 1), (2, 2, 2), (2, 2, -2), (-1, 1, -1)])
def test_mirrored_and_scaled_shapes_stay_right_side_out(factors):
    size = abs(factors[0])
    assert sound(scale(cone(2, 1, 3), *factors)).body.mass.volume == approx(7 * pi * size**3)
    triangle = polygon((0, 0), (2, 0), (0, 1))
    for sketch in (triangle, ops.union([triangle, circle(1, 5, 5)])):
        assert {round(face.normalAt().z, 9) for face in sound(scale(sketch, *factors)).body.shape.Faces()} == {1}


def test_a_mirrored_surface_has_the_mirrored_normal():
    (face,) = body(scale(move(rect(0, 1, 0, 1), kind="surface"), 1, 1, -1)).shape.Faces()
    assert face.normalAt().toTuple() == approx((0, 0, -1))


class TestManyTools:
    def test_holes_in_a_sketch(self):
        inside = [circle(1 + index / 50, *at) for index, at in enumerate(GRID)]
        others = [
            circle(1, 20, 0),
            circle(1, 0, 0),
            circle(0.5, 0.2, 0),
            circle(1, 30, 0),
            move(rect(0, 1, 0, 1), 6, 6),
        ]
        node = ops.cut(rect(-20, 20, -20, 20), [*inside, *others])
        area = 1600 - sum(pi * (1 + index / 50) ** 2 for index in range(36)) - 1.5 * pi - 1
        assert (sound(node).missed, body(node).mass.area) == ((39,), approx(area))
        assert sound(ops.extrude(node, 2)).body.mass.volume == approx(2 * area)

    def test_a_grid_overhangs_a_ring(self):
        ring = ops.cut(circle(18), [circle(6)])
        result = sound(ops.cut(ring, [circle(0.2, *at) for at in GRID]))
        outside = tuple(index for index, (x, y) in enumerate(GRID) if not 36 < x * x + y * y < 324)
        assert result.missed == outside
        assert result.body.mass.area == approx(pi * (324 - 36 - 0.04 * (36 - len(outside))))

    @pytest.mark.parametrize("turn", [0, 37])
    @pytest.mark.parametrize(
        ("op", "tool", "change"),
        [
            ("union", cylinder(1, 5, (0, 0, 4)), 5 * pi),
            ("union", cylinder(1, 9, (0, 0, -2)), 5 * pi),
            ("union", box(-1, 1, -1, 1, 0, 6), 8),
            ("union", cone(2, 1, 3, (0, 0, 4)), 7 * pi),
            ("union", sphere(1, (0, 0, 4)), 2 / 3 * pi),
            ("union", ops.cut(cylinder(2, 3, (0, 0, 4)), [cylinder(1, 9)]), 9 * pi),
            ("cut", cylinder(1, 4), -4 * pi),
            ("cut", cylinder(1, 4, (0, 0, 3)), -pi),
            ("cut", box(-1, 1, -1, 1, -5, 1), -4),
            ("cut", cone(1, 2, 4), -28 / 3 * pi),
            ("cut", sphere(1, (0, 0, 2)), -4 / 3 * pi),
        ],
    )
    def test_tools_on_a_plate(self, op, tool, change, turn):
        plate, *tools = (rotate(node, "x", turn) for node in [PLATE, *(move(tool, *at) for at in GRID[:7])])
        result = sound(ops.cut(plate, tools) if op == "cut" else ops.union([*tools, plate]))
        assert (result.missed, result.body.counts.pieces) == ((), 1)
        assert result.body.mass.volume == approx(6400 + 7 * change)

    def test_tools_that_only_touch_the_plate(self):
        pins = [cylinder(1, 2, (*at, 4)) for at in GRID[:8]]
        assert sound(ops.cut(PLATE, pins)).missed == tuple(range(8))
        assert sound(ops.union([PLATE, *(move(pin, z=5e-4) for pin in pins)])).body.counts.pieces == 9

    def test_tubes_cut_out_islands(self):
        tube = ops.cut(cylinder(2, 6, (0, 0, -1)), [cylinder(1, 6, (0, 0, -1))])
        assert sound(ops.cut(PLATE, [move(tube, *at) for at in GRID[:8]])).body.counts.pieces == 9

    def test_holes_through_a_pocket_and_two_walls(self):
        holes = [cylinder(1, 9, (*at, -1)) for at in GRID]
        result = sound(ops.cut(PLATE, [box(-18, 18, -18, 30, 1, 3), *holes]))
        assert result.body.mass.volume == approx(6400 - 36 * 38 * 2 - 36 * 2 * pi)

    def test_pins_between_two_plates(self):
        result = sound(ops.union([PLATE, move(PLATE, z=10), *(cylinder(1, 6, (*at, 4)) for at in GRID[:8])]))
        assert (result.body.counts.pieces, result.body.mass.volume) == (1, approx(12800 + 48 * pi))


class Lying(CadQueryKernel):
    """Answers every boolean with one given solid."""

    def __init__(self, answer):
        self.answer = answer

    def build(self, calls):
        return [Built(self.answer) if len(call.inputs) > 1 else super(Lying, self).build([call])[0] for call in calls]


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (ops.cut(CUBE, [cylinder(0.2, 20, (5, 5, -1))]), lambda: body(CUBE)),
        (ops.cut(CUBE, [sphere(2, (3, 5, 5))]), lambda: body(ops.cut(CUBE, [sphere(2, (4, 5, 5))]))),
        (ops.union([CUBE, sphere(3)]), lambda: OcctBody.of_members([body(CUBE).shape, body(sphere(3)).shape], "solid")),
        (
            ops.union([CUBE, sphere(3)]),
            lambda: OcctBody(type(body(CUBE).shape)(body(CUBE).shape.wrapped.Reversed()), "solid"),
        ),
        (ops.intersect(CUBE, sphere(3)), lambda: body(NOTHING)),
        (ops.cut(rect(0, 9, 0, 9), [circle(1, 4, 4)]), lambda: body(rect(0, 9, 0, 9))),
        (
            ops.cut(move(rect(-9, 9, -9, 9), kind="surface"), [sphere(3)]),
            lambda: body(move(rect(-9, 9, -9, 9), kind="surface")),
        ),
    ],
)
def test_a_wrong_result_is_refused(asked, answer):
    with pytest.raises(Fault) as caught:
        Builder(Lying(answer())).body(asked)
    assert caught.value.code == "boolean-failed"


@settings(max_examples=8)
@given(st.randoms(use_true_random=True))
def test_random_trees_agree_with_manifold_or_are_refused(random):
    verdict, detail = judge(random_tree(random, leaves=random.choice([2, 3])))
    assert verdict != "wrong", detail


def test_a_ball_made_of_two_halves_can_be_cut():
    ball = "fillet(cylinder(r=5, z=10), edges(), r=5)"
    height = 5 - 10 / 9
    cap = pi * height**2 * (15 - height) / 3
    assert build(f"output part = {ball} - box(x=10/9..6, y=-6..6, z=-1..11)")["volume"] == approx(500 / 3 * pi - cap)
    assert build(f"output part = {ball} - cylinder(r=10/7, z=-1..11, at=(-3, -5/3))")["solids"] == 1
