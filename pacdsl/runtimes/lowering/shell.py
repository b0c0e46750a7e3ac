"""A shell of an extruded spline, as a cut by the extrusion of its offset."""

from __future__ import annotations

import math

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.instructions import EXTRUDE, SHELL, ShellArgs
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length
from pacdsl.runtimes.geometry.vectors import sine
from pacdsl.runtimes.guards.registry import Job, shortcut
from pacdsl.runtimes.guards.shell import offset_surface_of
from pacdsl.runtimes.guards.transforms import moved, through, unmoved
from pacdsl.runtimes.kernel.protocol import Built


@shortcut(SHELL)
def _by_its_sketch(job: Job[ShellArgs]) -> Built | None:
    """The cavity of an extruded spline, open at its ends only, is the extrusion of its offset."""
    prism, moves = unmoved(job.node.inputs[0])
    offset = offset_surface_of(job)
    if offset.by > 0 or prism.op is not EXTRUDE or prism.args["taper"] or prism.args["twist"]:
        return None
    start = through(moves, (0.0, 0.0, 0.0))
    up = subtract(through(moves, (0.0, 0.0, 1.0)), start)
    brep_faces, scale = offset.topology.brep_faces, math.hypot(*up)
    openings = [brep_faces[index] for index in offset.open]
    if (
        all(brep_face.analytic.kind != "freeform" for brep_face in brep_faces)
        or any(opening.analytic.kind != "plane" or sine(opening.analytic.axis, up) > 1e-9 for opening in openings)
        or job.call.inputs[0].counts.pieces * len({round(dot(opening.point, up), 6) for opening in openings})
        != len(openings)
    ):
        return None
    levels = [dot(subtract(opening.point, start), up) / scale**2 for opening in openings]
    wall, (low, high) = offset.depth / scale, sorted((0.0, prism.args["height"]))
    low, high = (
        end + inward * (-wall if any(abs(level - end) < 1e-6 for level in levels) else wall)
        for end, inward in ((low, 1), (high, -1))
    )
    if low < high:
        lift = ((1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, low))
        cavity = moved(ops.extrude(ops.offset(prism.inputs[0], -wall, "round"), high - low), (lift, *moves))
        try:
            return Built(job.build(ops.cut(job.node.inputs[0], [cavity])).body)
        except Fault as fault:
            if fault.code == "offset-collapses":
                message = f"wall={show_length(offset.depth)} leaves no cavity, since {fault.message}"
                raise Fault("doesnt-fit", message, "use a thinner wall, or a larger body") from fault
    return None
