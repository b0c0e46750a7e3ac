"""Guards of sketches that are made from level surfaces and curves."""

from __future__ import annotations

import math

import numpy as np

from pacdsl.compiler.instructions import NoArgs
from pacdsl.compiler.instructions.sketches import FILL_CURVES, FLATTEN
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.arrays import norms, unit
from pacdsl.runtimes.geometry.polygons import chord_error, depths, spread
from pacdsl.runtimes.guards.common import all_loops, check_area, check_length, check_place, wrong_result
from pacdsl.runtimes.guards.registry import Job, after, before
from pacdsl.runtimes.guards.sketch import check_level
from pacdsl.runtimes.kernel.protocol import Built


@before(FLATTEN)
def check_parallel(job: Job[NoArgs]) -> None:
    (surface,) = job.call.inputs
    low, high = surface.reach((0.0, 0.0, 1.0))
    if high - low > CLEARANCE + 2 * surface.tolerance:
        raise Fault(
            "not-flat",
            f"a sketch needs a flat surface that is parallel to its plane, but this one is {show_length(high - low)} "
            "out of level with it",
            "choose one flat face, and leave `on=` out or give a plane that is parallel to it",
        )


@after(FLATTEN)
def check_flattened(job: Job[NoArgs], built: Built) -> None:
    (surface,) = job.call.inputs
    _, area, (x, y, _) = surface.mass
    check_area(job, built.body.mass.area, area, (CLEARANCE + surface.tolerance) * surface.length)
    check_place(job, "centroid", built.body.mass.centroid, (x, y, 0.0), 1e-4 * math.sqrt(area))


@before(FILL_CURVES)
def check_each_level(job: Job[NoArgs]) -> None:
    for curve in job.call.inputs:
        for piece in curve.members:
            check_level(piece)


@after(FILL_CURVES)
def check_filled(job: Job[NoArgs], built: Built) -> None:
    """The outline is the curves and no more, and material lies on the side of each that the even-odd rule gives."""
    length = math.fsum(curve.length for curve in job.call.inputs)
    check_length(job, built.body, length, 1e-5 * length + CLEARANCE)
    loops = all_loops(built.body)
    drawn = spread(np.vstack([curve.samples.edges for curve in job.call.inputs]), 200)
    if (strays := np.abs(depths(drawn, loops))).max() > CLEARANCE + chord_error(loops):
        raise wrong_result(job, f"its outline misses {show_point(drawn[strays.argmax()][:2])}")
    sides = spread(np.array([loop[:2, :2] for loop in loops]), 200)
    steps = sides[:, 1] - sides[:, 0]
    beside = sides.mean(axis=1) + unit(steps)[:, ::-1] * (-1, 1) * 1e-6 * norms(steps)[:, None]
    if (found := depths(beside, loops)).min() < 0:
        raise wrong_result(job, f"it fills the wrong side of the curve at {show_point(beside[found.argmin()])}")
