import math

import pytest

from pacdsl.compiler import instructions as ops
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.kernel.body import Mass
from tests.graphs import box, builder, circle, cylinder, move, rotate, sphere, torus

CUBE = box(0, 10, 0, 10, 0, 10)
BORED = ops.cut(CUBE, [cylinder(3, 10, (5, 5, 0))])
LENS = math.pi * (4 * 5 + 6) * (10 - 6) ** 2 / 12


def overlap(*nodes, first=1):
    return builder().value(ops.measure("overlap", nodes, first=first))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (CUBE, move(CUBE, 8, 5), 100),
        (CUBE, move(CUBE, 10), 0),
        (CUBE, CUBE, 1000),
        (CUBE, move(CUBE, 9.999), 0.1),
        (rotate(CUBE, "z", 33), rotate(move(CUBE, 10, 3), "z", 33), 0),
        (ops.cut(CUBE, [box(3, 7, 0, 10, 5, 10)]), box(3, 7, -5, 15, 5, 12), 0),
        (sphere(5), sphere(5, (0, 6, 0)), LENS),
        (BORED, move(rotate(cylinder(3, 20), "z", 7), 5, 5, -5), 0),
        (BORED, cylinder(2.9, 20, (5, 5, -5)), 0),
        (BORED, cylinder(3.001, 20, (5, 5, -5)), math.pi * (3.001**2 - 9) * 10),
    ],
)
def test_exact_volumes(one, other, expected):
    assert overlap(one, other) == (pytest.approx(expected, rel=1e-6) if expected else 0)


def test_nearly_coincident_tori_on_which_the_kernel_answers_nothing():
    assert overlap(torus(20, 5), move(torus(20, 5), 0.001)) == pytest.approx(1000 * math.pi**2, rel=1e-3)


def test_a_wrong_zero_from_the_kernel_is_not_believed(monkeypatch):
    monkeypatch.setattr(OcctBody, "common", lambda *_: [Mass(0.0, 0.0, (0.0, 0.0, 0.0))])
    assert overlap(sphere(5), sphere(5, (0, 6, 0))) == pytest.approx(LENS, rel=2e-3)


def test_a_solid_with_no_manifold_mesh():
    pinched = ops.cut(CUBE, [cylinder(2, 10, (2, 5, 0))])
    assert overlap(pinched, move(CUBE, z=5)) == pytest.approx(500 - 20 * math.pi)


def test_space_that_several_members_share_counts_once():
    assert overlap(CUBE, move(CUBE, 2), box(5, 20, 0, 10, 0, 1), box(8, 20, 0, 10, 0, 2), first=2) == pytest.approx(110)


def test_the_worst_pair_of_many():
    row = [sphere(5, (0, 10.5 * index, 0)) for index in range(200)]
    assert overlap(*row, first=None) == 0
    assert overlap(*row, sphere(5, (0, -6, 0)), sphere(5, (9, 21, 0)), first=None) == pytest.approx(LENS)


def screw(sketch):
    return ops.extrude(sketch, 6, twist=2 * math.tau)


def test_mating_threads():
    build, bolt = builder(), screw(circle(3.6, 0.4))

    def against(bolt):
        return build.value(ops.measure("overlap", [screw(ops.cut(circle(4.5), [circle(3.6, 0.4)])), bolt], first=1))

    lens = 2 * 3.6**2 * math.acos(0.4 / 3.6) - 0.4 * math.sqrt(4 * 3.6**2 - 0.64)
    assert against(bolt) == 0
    assert against(rotate(bolt, "z", 180)) == pytest.approx(6 * (math.pi * 3.6**2 - lens), rel=2e-3)
