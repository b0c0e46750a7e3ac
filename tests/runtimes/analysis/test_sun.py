import math

import pytest

from pacdsl.compiler import instructions as ops
from tests.graphs import box, builder, circle, move, rect, rotate

EQUINOX, JUNE, DECEMBER = 80, 172, 355
ROOF = move(rect(-500, 500, -500, 500), kind="surface")
SOUTH, NORTH = rotate(ROOF, "x", 90), rotate(ROOF, "x", -90)
EAST, WEST = rotate(ROOF, "y", 90), rotate(ROOF, "y", -90)


def hours(surfaces, latitude, day=None, shade=()):
    args = {"first": len(surfaces), "latitude": math.radians(latitude), "day": day}
    return builder().value(ops.measure("sun_hours", [*surfaces, *shade], **args))


def daylight(latitude, declination):
    return math.acos(-math.tan(math.radians(latitude)) * math.tan(math.radians(declination))) * 24 / math.pi


@pytest.mark.parametrize(
    ("surface", "latitude", "day", "expected"),
    [
        (ROOF, 50, EQUINOX, 12),
        (SOUTH, 50, EQUINOX, 12),
        (NORTH, 50, EQUINOX, 0),
        (EAST, 50, EQUINOX, 6),
        (ROOF, 50, JUNE, daylight(50, 23.45)),
        (SOUTH, 50, JUNE, daylight(-40, 23.45)),
        (NORTH, -35, JUNE, daylight(-35, 23.45)),
        (SOUTH, -35, JUNE, 0),
        (ROOF, 80, DECEMBER, 0),
        (ROOF, 80, JUNE, 24),
        (ROOF, -90, DECEMBER, 24),
        (ROOF, 0, None, 12),
        (WEST, 0, None, 6),
        (rotate(ROOF, "x", 180), 30, None, 0),
    ],
)
def test_unshaded(surface, latitude, day, expected):
    assert hours([surface], latitude, day) == [pytest.approx(expected, abs=0.03)]


def test_the_floor_of_a_street_on_the_equator():
    # The sun crosses overhead. Averaged over a floor as wide as the walls are high, it sees pi/2 - ln 2 of sky.
    floor = move(rect(0, 1000, -50, 50), kind="surface")
    walls = [box(-10, 0, -1e5, 1e5, 0, 1000), box(1000, 1010, -1e5, 1e5, 0, 1000)]
    assert hours([floor], 0, EQUINOX, walls) == [pytest.approx(12 * (math.pi / 2 - math.log(2)) / math.pi, abs=0.03)]


def test_morning_is_in_the_east():
    neighbour = box(1000, 2000, -1e5, 1e5, -1e4, 1e5)
    assert hours([EAST, WEST], 0, EQUINOX, [neighbour]) == pytest.approx([0, 6], abs=0.05)


def test_surfaces_shade_each_other_but_not_what_lies_in_their_plane():
    canopy = move(rect(-1e5, 1e5, -1e5, 1e5), z=100, kind="surface")
    assert hours([ROOF, canopy], 40, EQUINOX) == pytest.approx([0, 12], abs=0.03)
    building = box(-500, 500, 0, 900, -500, 500)
    panels = [move(SOUTH, x=1000 * index) for index in range(40)]
    assert hours(panels, 40, DECEMBER, [building]) == pytest.approx([daylight(40, -23.42)] * 40, abs=0.03)


def test_half_of_a_round_tower_is_lit_even_with_its_own_core_as_shade():
    skin = ops.drag(ops.outline(circle(1e4)), (0.0, 0.0, 5e4))
    assert hours([skin], 45, EQUINOX, [ops.extrude(circle(1e4), 5e4)]) == [pytest.approx(6, abs=0.1)]
