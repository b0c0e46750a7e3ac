"""An extrusion up to a shape, as the near pieces of a longer one that the shape divides."""

from __future__ import annotations

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.instructions import NoArgs, Vec
from pacdsl.compiler.instructions.guided import EXTRUDE_UNTIL
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length
from pacdsl.runtimes.analysis.slopes import steepest
from pacdsl.runtimes.guards.registry import Job, shortcut
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built

_DOWN = (0.0, 0.0, -1.0)


@shortcut(EXTRUDE_UNTIL)
def _near_pieces(job: Job[NoArgs]) -> Built:
    sketch, target = job.node.inputs
    furthest = job.call.inputs[1].bounds[1][2]
    if furthest < CLEARANCE:
        hint = "the extrusion goes along the normal of `on`, so turn that plane over or move it"
        raise Fault("never-meets", "the shape in `until` lies wholly behind the sketch", hint)
    prism = ops.extrude(sketch, height := 1.1 * furthest + 1)
    divided = ops.pieces(ops.cut(prism, [target])) if target.kind == "solid" else ops.split(prism, [target], ())
    kept = []
    for index, piece in enumerate(job.build(divided).body.members):
        if any(face.box[1][2] < CLEARANCE for face in piece.topology.brep_faces):
            _check_stops(piece, height)
            kept.append(ops.item(divided, index))
    if not kept:
        raise Fault("no-volume", "the sketch lies inside the solid in `until`", "move its plane out of the solid")
    return Built(job.build(ops.union(kept) if len(kept) > 1 else kept[0]).body, stages=())


def _check_stops(piece: BrepBody, height: float) -> None:
    """Every line from the base must end on the target, and none may start again behind a part of it."""
    faces = piece.topology.brep_faces
    for face in faces:
        if face.box[0][2] > height - CLEARANCE:
            message = f"the sketch never meets the shape in `until` at {_on_sketch(face.point)}"
            raise Fault("never-meets", message, "make the sketch smaller, or that shape larger")
    for index, face in enumerate(faces):
        if face.box[1][2] > CLEARANCE and (rise := steepest(piece.topology, index, _DOWN)).amount > 1e-3:
            message = f"at {_on_sketch(rise.place)} of the sketch, one part of the shape in `until` hides another"
            raise Fault("never-meets", message, "extrude the part of the sketch on each side of that edge on its own")


def _on_sketch(point: Vec) -> str:
    return f"u={show_length(round(point[0], 3))}, v={show_length(round(point[1], 3))}"
