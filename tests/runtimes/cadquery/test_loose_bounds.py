import math

import numpy as np
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.Geom import Geom_ToroidalSurface
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt

from pacdsl.runtimes.occt.bounds import loose_bounds


def test_a_loose_box_holds_any_part_of_a_torus():
    random = np.random.default_rng(0)
    for case in range(200):
        frame = gp_Ax3(gp_Pnt(1, 2, 3), gp_Dir(*(random.normal(size=3) if case % 2 else (0, 0, 1))))
        if case % 3 == 0:
            frame.YReverse()
        torus = Geom_ToroidalSurface(frame, 4, 3)
        u, v = random.uniform(-7, 7), random.integers(-8, 9) * math.pi / 2 + random.choice([0, 0.4])
        us, vs = np.linspace(u, u + random.uniform(0.3, 6), 9), np.linspace(v, v + random.choice([math.pi / 2, 5]), 9)
        low, high = loose_bounds(BRepBuilderAPI_MakeFace(torus, us[0], us[-1], vs[0], vs[-1], 1e-7).Face())
        points = np.array([torus.Value(u, v).Coord() for u in us for v in vs])
        assert (points >= low).all() and (points <= high).all()
