"""Planes between convex shapes."""

import numpy as np
import shapely

from pacdsl.runtimes.geometry.hulls import Hull, meeting_hulls, stacked


def test_prisms_that_meet_are_never_parted_and_those_with_a_gap_are():
    random = np.random.default_rng(0)
    triangles = random.uniform(-6, 6, (120, 3, 2)) + random.uniform(0, 60, (120, 1, 2))
    skew = np.linalg.qr(random.normal(size=(3, 3)))[0]
    prisms = stacked([Hull([(*at, z) for at in corners for z in (0, 4)] @ skew, 0.0) for corners in triangles])
    outlines = shapely.polygons(triangles)
    gaps = shapely.distance(outlines[:, None], outlines)
    found = set(map(tuple, meeting_hulls(prisms, prisms).tolist()))
    touching, near = ({(a, b) for a, b in np.argwhere(gaps <= gap).tolist() if a < b} for gap in (0, 1))
    assert len(touching) > 50
    assert touching <= found <= near
