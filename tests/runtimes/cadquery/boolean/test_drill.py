from math import pi, radians, sqrt, tan

import pytest
from pytest import approx

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.instructions import Hole
from pacdsl.runtimes.builder.graph import Builder
from pacdsl.runtimes.cadquery.kernel import CadQueryKernel
from tests.graphs import ORIGIN, body, box, built, cylinder, polygon, rotate, rotation, sphere

DOWN = (0.0, 0.0, -1.0)
BLOCK = box(-20, 20, -20, 20, 0, 10)
STEPS = ops.union([BLOCK, box(0, 20, -20, 20, 10, 15)])
# Its top is the slope z = 20 + x / 2.
WEDGE = rotate(ops.extrude(polygon((-20, 0), (20, 0), (20, 30), (-20, 10)), 20), "x", 90)


def taken(solid, *holes, toward=DOWN, endless=True):
    result = built(ops.drill(solid, holes, toward, endless))
    assert result.missed == ()
    assert result.body.shape.isValid()
    return body(solid).mass.volume - result.body.mass.volume


@pytest.mark.parametrize(
    ("hole", "volume"),
    [
        (Hole(ORIGIN, 2), 40 * pi),
        (Hole(ORIGIN, 2, depth=3), 12 * pi),
        (Hole(ORIGIN, 2, depth=10), 40 * pi),
        (Hole(ORIGIN, 2, depth=99), 40 * pi),
        (Hole(ORIGIN, 2, cbore_radius=4, cbore_depth=3), (48 + 28) * pi),
        (Hole(ORIGIN, 2, depth=5, cbore_radius=4, cbore_depth=3), (48 + 8) * pi),
        (Hole(ORIGIN, 2, csink_radius=4, csink_angle=pi / 2), (56 / 3 + 32) * pi),
        (Hole(ORIGIN, 2, csink_radius=4, csink_angle=radians(82)), (40 + 32 / 3 / tan(radians(41))) * pi),
    ],
)
def test_each_form_of_hole(hole, volume):
    assert taken(BLOCK, hole) == approx(volume)


def test_each_hole_finds_its_own_entry():
    holes = [Hole((x, 0, 0), 2, depth=4) for x in (-10, -2, 10)]
    assert taken(STEPS, *holes) == approx(3 * 16 * pi)


def test_a_hole_over_a_step_counts_from_the_top_of_it():
    assert taken(STEPS, Hole(ORIGIN, 2, depth=7)) == approx(2 * pi * (7 + 2))


def test_on_a_slope_depth_counts_from_the_highest_point_under_the_disc():
    holes = [Hole((x, -10, 0), 2, depth=5) for x in (-10, 0, 10)]
    assert taken(WEDGE, *holes) == approx(3 * 4 * pi * (5 - 1))


def test_a_counterbore_on_a_slope_leaves_no_lip():
    hole = Hole((0, -10, 0), 2, depth=12, cbore_radius=4, cbore_depth=6)
    assert taken(WEDGE, hole) == approx(16 * pi * 5 + 4 * pi * 6)


def test_on_a_sphere_depth_counts_from_the_pole():
    cap = 5 - sqrt(25 - 9)
    assert taken(sphere(5), Hole(ORIGIN, 3, depth=4)) == approx(pi * cap**2 * (15 - cap) / 3 + 9 * pi * (4 - cap))


def test_a_wide_hole_over_a_narrow_one_starts_at_the_top():
    bored = ops.drill(BLOCK, (Hole(ORIGIN, 1),), DOWN, True)
    assert taken(bored, Hole(ORIGIN, 3, depth=2)) == approx(16 * pi)


def test_an_endless_line_goes_through_everything_and_a_start_point_does_not():
    channel = ops.cut(BLOCK, [box(-15, 30, -30, 30, 3, 7)])
    assert taken(channel, Hole((0, 0, 5), 1)) == approx(6 * pi)
    assert taken(channel, Hole((0, 0, 5), 1), endless=False) == approx(3 * pi)
    assert taken(channel, Hole((0, 0, 5), 1, depth=2), endless=False) == approx(2 * pi)
    assert taken(channel, Hole((0, 0, 7), 1, depth=2), endless=False) == approx(2 * pi)
    assert taken(channel, Hole((0, 0, 3), 1, depth=2), endless=False) == approx(2 * pi)
    assert taken(BLOCK, Hole((0, 0, 6), 1, depth=2), endless=False) == approx(2 * pi)


def test_any_direction():
    toward = tuple(-row[2] for row in rotation("x", 33))
    holes = [Hole((x, 0, 0), 1, depth=6, cbore_radius=2, cbore_depth=1) for x in range(-15, 16, 5)]
    assert taken(rotate(BLOCK, "x", 33), *holes, toward=toward) == approx(7 * 9 * pi)


@pytest.mark.parametrize("depth", [None, 2])
def test_holes_that_meet_no_material_are_noted(depth):
    ring = ops.cut(cylinder(10, 5), [cylinder(4, 5)])
    places = [(7, 0), (0, 0), (11, 0), (9, 9), (7, 0.5), (50, 0)]
    assert built(ops.drill(ring, tuple(Hole((*at, 0), 1, depth) for at in places), DOWN, True)).missed == (1, 2, 3, 5)
    assert built(ops.drill(ring, (Hole((7, 0, 0), 1, depth),), DOWN, False)).missed == (0,)


def test_a_counterbore_alone_does_not_make_a_hit():
    hole = Hole((22, 0, 0), 1, cbore_radius=4, cbore_depth=2)
    assert built(ops.drill(BLOCK, (hole,), DOWN, True)).missed == (0,)


class Batching:
    """A kernel that is elsewhere, as Rhino is."""

    batch_size = 1000
    batches = 0

    def build(self, calls):
        self.batches += 1
        return CadQueryKernel().build(calls)

    def rescues(self, call):
        return []


def test_a_hundred_different_holes_take_few_batches():
    radii = [0.5 + index / 200 for index in range(100)]
    holes = tuple(Hole((index % 10 * 4 - 18, index // 10 * 4 - 18, 0), r, 4) for index, r in enumerate(radii))
    kernel = Batching()
    result = Builder(kernel).body(ops.drill(BLOCK, holes, DOWN, True))
    assert result.mass.volume == approx(16000 - sum(4 * pi * r * r for r in radii))
    assert kernel.batches <= 5
