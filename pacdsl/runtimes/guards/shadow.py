"""The guard of `shadow`, which casts rays through the solid's mesh."""

from __future__ import annotations

import math

import numpy as np

from pacdsl.compiler.instructions import NoArgs
from pacdsl.compiler.instructions.sketches import SHADOW
from pacdsl.compiler.tolerances import CLEAR_DEPTH
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import norms, unit
from pacdsl.runtimes.geometry.polygons import chord_error, depths, sides_of, spread
from pacdsl.runtimes.geometry.rays import Scene, evenly
from pacdsl.runtimes.guards.common import all_loops, check_place, wrong_result
from pacdsl.runtimes.guards.registry import Job, after
from pacdsl.runtimes.kernel.body import default_chord
from pacdsl.runtimes.kernel.protocol import Built

_POINTS = 200


@after(SHADOW)
def check_shadow(job: Job[NoArgs], built: Built) -> None:
    """A point is in the sketch if, and only if, a ray through it meets the solid."""
    (solid,) = job.call.inputs
    if not built.body.counts.pieces or not built.body.valid:
        raise wrong_result(job, "it isn't a valid sketch")
    low, high = np.array(solid.bounds)
    for found, wanted in zip(built.body.bounds, (low, high), strict=True):
        check_place(job, "extreme", found, wanted * (1, 1, 0), solid.tolerance)
    mesh, loops = solid.mesh(), all_loops(built.body)
    doubt = 2 * default_chord(solid) + chord_error(loops) + CLEAR_DEPTH
    starts, ends = sides_of(loops)
    middles, across = spread((starts + ends) / 2, _POINTS), spread(unit(ends - starts)[:, ::-1] * (-1, 1), _POINTS)
    # A missing hole or a missing part is found beside the solid's own walls, however small it is.
    _, firsts = np.unique(mesh.faces, return_index=True)
    walls = firsts[norms(unit(mesh.area_vectors[firsts])[:, :2]) > 0.5]
    walls = walls[:: 1 + len(walls) // _POINTS]
    centres, outward = mesh.vertices[mesh.triangles[walls]].mean(axis=1)[:, :2], unit(mesh.area_vectors[walls, :2])
    points = np.vstack(
        [
            low[:2] + evenly(_POINTS, 2) * (high - low)[:2],
            *(middles + side * doubt * across for side in (-1.5, 1.5)),
            *(centres + side * doubt * outward for side in (-1.5, 1.5)),
        ]
    )
    below = np.column_stack([points, np.full(len(points), low[2] - math.dist(low, high) / 10)])
    lit = Scene(mesh).clear(below, np.tile((0.0, 0.0, 1.0), (len(points), 1)))
    errors = depths(points, loops) * np.where(lit, 1, -1)
    if errors[worst := errors.argmax()] > doubt:
        raise wrong_result(job, f"it {'covers' if lit[worst] else 'leaves out'} {show_point(points[worst])}")
