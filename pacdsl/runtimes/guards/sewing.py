"""The guard of joining surfaces."""

from __future__ import annotations

import math

from pacdsl.compiler.instructions import NoArgs
from pacdsl.compiler.instructions.sheet_metal import SEW
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH
from pacdsl.compiler.vectors import dot
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.guards.common import check_area, wrong_result
from pacdsl.runtimes.guards.registry import Job, after
from pacdsl.runtimes.kernel.protocol import Built


@after(SEW)
def check_sewn(job: Job[NoArgs], built: Built) -> None:
    """It is one piece with the area of them all, which faces as the first does and nowhere lies on itself."""
    body = built.body
    if body.counts.pieces > 1:
        first, *others = body.members
        gap = min((first.gap(other) for other in others[:20]), key=lambda gap: gap.distance)
        where = show_point(gap.there)
        problem = f"there is a gap of {show_length(gap.distance)} at {where}"
        if gap.distance < CLEARANCE:
            problem = f"they touch at {where}, but not edge to edge and two to an edge"
        message = f"these surfaces join into {body.counts.pieces} pieces: {problem}"
        raise Fault("surfaces-apart", message, "make their edges meet, or keep them as a list", place=gap.there)
    for edge in body.topology.brep_edges:
        if len(edge.brep_faces) > 1 and abs(edge.joint(0.5).angle) > math.pi - SMOOTH:
            message = f"two of these surfaces lie on each other, at {show_point(edge.point)}"
            raise Fault("surfaces-apart", message, "leave one of them out", place=edge.point)
    area = math.fsum(surface.mass.area for surface in job.call.inputs)
    check_area(job, body.mass.area, area, 1e-5 * area + CLEARANCE * math.sqrt(area))
    given = job.call.inputs[0].topology.brep_faces[0]
    if dot(given.foot(given.point)[1], body.topology.brep_faces[0].foot(given.point)[1]) < 0.9 or not body.valid:
        raise wrong_result(job, "its faces don't all face the way the first does")
