"""The mass of a part with many holes, whose faces are measured one by one."""

from math import pi

import cadquery as cq
import numpy as np
import pytest

from pacdsl.runtimes.occt.mass import mass_of


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_turned_plate_with_bores_and_bosses_has_its_closed_form(mirrored):
    spots = [(5.0 * column + 3, 5.0 * row + 3) for column in range(8) for row in range(8)]
    plate = cq.Workplane().box(60, 50, 4, centered=False)
    bores = cq.Workplane().pushPoints(spots).circle(1).extrude(4)
    part = plate.cut(bores).union(cq.Workplane(origin=(50, 20, 4)).circle(3).extrude(7)).val()
    volumes = np.array([12000, -256 * pi, 63 * pi])
    x, y, z = volumes @ [(30, 25, 2), (20.5, 20.5, 2), (50, 20, 7.5)] / volumes.sum()
    part = (part.mirror("YZ") if mirrored else part).rotate((0, 0, 0), (1, 1, 1), 120)
    found = mass_of(part.wrapped, 3)
    assert found.volume == pytest.approx(volumes.sum(), rel=1e-10)
    assert found.area == pytest.approx(6880 + 64 * 6 * pi + 42 * pi, rel=1e-10)
    assert found.centroid == pytest.approx((z, -x if mirrored else x, y), abs=1e-8)
