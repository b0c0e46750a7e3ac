"""The union of many overlapping polygons, by a polygon clipper.

A kernel intersects every two of them as faces, and builds all the scraps that they divide each other into.
"""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import REGION, NoArgs
from pacdsl.compiler.outlines import corners
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.polygons import polygon_area
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.guards.transforms import through, unmoved
from pacdsl.runtimes.kernel.protocol import Built, Stage

_MANY = 6
# The clipper rounds to 0.00000001 mm, and corners that are this near those it was given are put back on them.
_ROUNDING = TOUCHING / 10


def clipped(job: Job[NoArgs]) -> Built | None:
    """Only for a result in one piece, with no side so short that shapes may have been meant to coincide there."""
    if job.call.kind != "sketch" or len(job.node.inputs) < _MANY:
        return None
    polygons = [polygon for node in job.node.inputs if (polygon := _polygon(node)) is not None]
    if len(polygons) < len(job.node.inputs):
        return None
    from manifold3d import CrossSection

    united = CrossSection([polygon if polygon_area(polygon) > 0 else polygon[::-1] for polygon in polygons])
    given = np.concatenate(polygons)
    loops = sorted((_restored(loop, given) for loop in united.simplify(_ROUNDING).to_polygons()), key=polygon_area)
    if sum(polygon_area(loop) > 0 for loop in loops) != 1 or any(map(_is_slight, loops)):
        return None
    *holes, outer = (corners(loop.tolist()) for loop in loops)
    with suppress(Fault):
        body = job.build(ops.region(outer, tuple(holes))).body
        return Built(body, stages=(Stage(job.call.inputs, body, doubtful=False),)) if body.valid else None
    return None


def _polygon(node: Node) -> Floats | None:
    region, moves = unmoved(node)
    if region.op is not REGION or region.args["holes"] or any(leg[0] != "line" for leg in region.args["outer"]):
        return None
    return np.array([through(moves, leg[1])[:2] for leg in region.args["outer"]])


def _restored(loop: Floats, given: Floats) -> Floats:
    loop = np.array(loop)
    for row, source in meeting(np.stack([loop, loop], 1).tolist(), np.stack([given, given], 1).tolist(), _ROUNDING):
        loop[row] = given[source]
    return loop


def _is_slight(loop: Floats) -> bool:
    sides = norms(loop - np.roll(loop, 1, axis=0))
    return bool(sides.min() < CLEARANCE or abs(polygon_area(loop)) < CLEARANCE * sides.sum())
