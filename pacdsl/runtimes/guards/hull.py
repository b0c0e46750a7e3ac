"""The guard of `hull`."""

from __future__ import annotations

import math

import numpy as np

from pacdsl.compiler.instructions import NoArgs
from pacdsl.compiler.instructions.sketches import HULL
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.polygons import chord_error, depths, spread
from pacdsl.runtimes.guards.common import all_loops, wrong_result
from pacdsl.runtimes.guards.registry import Job, after
from pacdsl.runtimes.kernel.protocol import Built

_POINTS = 500


@after(HULL)
def check_hull(job: Job[NoArgs], built: Built) -> None:
    """Its outline and the hull of points along the sketches must each lie on the other."""
    from scipy.spatial import ConvexHull

    given, loops = [loop for sketch in job.call.inputs for loop in all_loops(sketch)], all_loops(built.body)
    if len(loops) != 1 or not built.body.valid:
        raise wrong_result(job, "it isn't one plain outline")
    points, made = np.vstack(given)[:, :2], loops[0][:, :2]
    rough = points[ConvexHull(points).vertices]
    slack = CLEARANCE + chord_error(given) + chord_error(loops) + 1e-9 * math.hypot(*made[0])
    for one, other in ((made, rough), (rough, made)):
        probes = spread(np.vstack([one, (one + np.roll(one, 1, axis=0)) / 2]), _POINTS)
        if (strays := np.abs(depths(probes, [other]))).max() > slack:
            raise wrong_result(job, f"its outline is out of place near {show_point(probes[strays.argmax()])}")
