"""Guards of `remove`, `push` and `draft`.

Each face of the result must lie on the surface that some face of the source was to have, and no face may be lost.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.instructions.face_edits import DRAFT, PUSH, REMOVE, DraftArgs, PushArgs, RemoveArgs
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH_FREEFORM
from pacdsl.compiler.vectors import add, dot, scaled, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_angle, show_length, show_point
from pacdsl.runtimes.analysis.blends.recognition import (
    Fillet,
    as_fillet,
    fillets_beside,
    is_round_wall,
    smooth_joins,
    with_trimmings,
)
from pacdsl.runtimes.analysis.blends.sharp_edges import located
from pacdsl.runtimes.analysis.separation import are_apart, footprint
from pacdsl.runtimes.analysis.slopes import is_upright
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import across, sine, unit
from pacdsl.runtimes.guards.common import points_off, self_crossing
from pacdsl.runtimes.guards.registry import Job, after, before, explain, order, prepare
from pacdsl.runtimes.kernel.protocol import Built, Call
from pacdsl.runtimes.kernel.topology import BrepEdge, BrepFace, Face, Topology

_HINTS = {
    REMOVE: "choose every face of the feature, such as a whole chain of fillets with any that run over it",
    PUSH: "use a smaller `by`, or `remove` the features that are in the way first",
    DRAFT: "use a smaller angle, move `at`, or leave the narrowest faces out of the query",
}


class Edit:
    """Where an operation is to put each face of its source."""

    def __init__(self, call: Call[Any]) -> None:
        self.call, self.source = call, call.inputs[0]
        self.topology = topology = self.source.topology
        indices = located(topology.brep_faces, call.args["faces"])
        self.faces = list(dict.fromkeys(topology.face_of[index] for index in indices))
        self.chosen = {index for face in self.faces for index in face.indices}
        self.slack = CLEARANCE + self.source.tolerance

    @cached_property
    def fillets(self) -> dict[Face, Fillet]:
        """Those that follow the faces which move."""
        return {} if self.call.op is REMOVE else {fillet.face: fillet for fillet in fillets_beside(self.faces)}

    @property
    def travel(self) -> float:
        """About how far a face moves, at most."""
        args = self.call.args
        if self.call.op is not DRAFT:
            return math.fabs(args.get("by", 0.0))
        corners = product(*zip(*self.source.bounds, strict=True))
        height = max(abs(dot(subtract(corner, args["at"]), args["pull"])) for corner in corners)
        return height * abs(math.tan(args["angle"]))

    def puts(self, index: int, point: Vec, normal: Vec) -> bool:
        """Whether the surface that this B-rep face is to have passes through the point, with that normal."""
        face, args = self.topology.brep_faces[index], self.call.args
        if index not in self.chosen or self.call.op is PUSH:
            # Beyond the end of a spline, this holds of its straight continuation.
            foot, wanted = face.foot(point)
            miss = abs(dot(subtract(point, foot), wanted) - (args["by"] if index in self.chosen else 0.0))
        elif self.call.op is DRAFT:
            pull, angle = args["pull"], args["angle"]
            height = dot(subtract(point, args["at"]), pull)
            level = add(point, pull, -height)
            foot, old = face.foot(level)
            outward = unit(across(old, pull))
            miss = abs(dot(subtract(level, foot), old) / (dot(old, outward) or 1e-9) + height * math.tan(angle))
            wanted = add(scaled(outward, math.cos(angle)), pull, math.sin(angle))
        else:
            return False
        return miss <= self.slack and math.dist(normal, wanted) < SMOOTH_FREEFORM

    @property
    def has_room(self) -> bool:
        """Whether the faces that move can reach none but those beside them."""
        moving = [*self.faces, *self.fillets]
        beside = {index for face in moving for other in (face, *face.neighbours) for index in other.indices}
        boxes = [face.box for face in self.topology.brep_faces]
        return all(index in beside for _, index in meeting([face.box for face in moving], boxes, self.travel))

    def hinges_on(self, edge: BrepEdge) -> bool:
        """Whether the edge is in the plane where a draft moves nothing."""
        args = self.call.args
        return self.call.op is DRAFT and all(
            abs(dot(subtract(point, args["at"]), args["pull"])) < self.slack for point in edge.samples
        )

    def failure(self, problem: str, place: Vec, hint: str | None = None) -> Fault:
        op, args = self.call.op, self.call.args
        size = (
            f" of {show_length(args['by'])}"
            if op is PUSH
            else f" of {show_angle(args['angle'])}"
            if op is DRAFT
            else ""
        )
        message = f"this `{op}`{size} {problem.format(show_point(np.round(place, 3)))}"
        return Fault("edit-failed", message, hint or _HINTS[op], place=place)


def _last_edit(topology: Topology) -> list[Edit]:
    return []


def edit_of(call: Call[Any]) -> Edit:
    """The hooks of one operation share what they find out."""
    last = call.inputs[0].topology.derived(_last_edit)
    if not last or (last[0].call.op, last[0].call.args) != (call.op, call.args):
        last[:] = [Edit(call)]
    return last[0]


def with_faces(call: Call[Any], faces: Iterable[Face]) -> Call[Any]:
    return call._replace(args={**call.args, "faces": tuple(point for face in faces for point in face.points)})


@prepare(REMOVE)
def _whole_features(job: Job[RemoveArgs]) -> Call[RemoveArgs]:
    return with_faces(job.call, with_trimmings(edit_of(job.call).faces)) if "query" in job.node.args else job.call


@prepare(DRAFT)
def _upright_faces(job: Job[DraftArgs]) -> Call[DraftArgs]:
    if job.call.args["faces"]:
        return job.call
    topology, pull = job.call.inputs[0].topology, job.call.args["pull"]
    faces = [face for face in topology.faces if all(is_upright(topology, index, pull) for index in face.indices)]
    if not faces:
        raise Fault("no-match", "no face is parallel to `pull`", "give the `pull` that is meant, or a query of faces")
    return with_faces(job.call, faces)


@before(DRAFT)
def _can_tilt(job: Job[DraftArgs]) -> None:
    edit, pull = edit_of(job.call), job.call.args["pull"]
    for face in (face for face in edit.faces if face not in edit.fillets):
        kind, in_line = face.analytic.kind, sine(face.analytic.axis, pull) < 1e-4
        if kind == "plane" and in_line:
            problem = "can't tilt the face at {}, which is square to `pull`"
            raise edit.failure(problem, face.points[0], "leave that face out of the query")
        if kind == "plane" or (kind in ("cylinder", "cone") and in_line):
            continue
        if not all(is_upright(edit.topology, index, pull) for index in face.indices):
            problem = "can't tilt the face at {}, which is neither flat, nor parallel to `pull`, nor a cone along it"
            raise edit.failure(problem, face.points[0], "leave it out of the query")


@before(PUSH)
def _keeps_a_radius(job: Job[PushArgs]) -> None:
    edit, by = edit_of(job.call), job.call.args["by"]
    for face in edit.faces:
        shape = face.analytic
        if shape.kind in ("cylinder", "sphere") and (by if shape.concave else -by) > shape.radius - CLEARANCE:
            problem = f"closes up the face at {{}}, whose radius is {show_length(shape.radius)}"
            raise edit.failure(problem, face.points[0], "move it by less than that, or `remove` it")


@before(PUSH, DRAFT)
def _parts_from_no_tangent_face(job: Job[Any]) -> None:
    edit = edit_of(job.call)
    moving = {*edit.fillets, *edit.faces}
    for face in (face for face in edit.faces if face not in edit.fillets):
        for other, edge in smooth_joins(face):
            if other not in moving and not edit.hinges_on(edge):
                hint = "add that face to the query"
                hint += ", or to resize a fillet, `remove` it and `fillet` again" if as_fillet(face) else ""
                raise edit.failure("would part a face from one that it joins smoothly at {}", edge.point, hint)


@order(DRAFT)
def _spares_the_kernel(job: Job[DraftArgs], strategies: list[str | None]) -> list[str | None]:
    """The kernel's own draft refuses fillets, and can crash where more than three edges meet."""
    edit = edit_of(job.call)
    return strategies[1:] if edit.fillets or edit.topology.crowded else strategies


@order(PUSH)
def _ways_that_suit(job: Job[PushArgs], strategies: list[str | None]) -> list[str | None]:
    edit = edit_of(job.call)

    def is_square(face: Face) -> bool:
        return all(abs(math.cos(joint.angle)) < 1e-6 for edge in face.edges for joint in edge.joints)

    if edit.fillets:
        return strategies[:1]
    apart = not {other for face in edit.faces for other in face.neighbours}.intersection(edit.faces)
    layered = apart and all(is_round_wall(face) or is_square(face) for face in edit.faces)
    return [way for way in strategies if layered or way != "by_layers"]


@after(REMOVE, PUSH, DRAFT)
def _has_the_faces_asked_for(job: Job[Any], built: Built) -> None:
    if built.stages == ():
        return
    edit, body = edit_of(job.call), built.body
    old, new, start = edit.topology.brep_faces, body.topology.brep_faces, job.call.args["faces"][0]
    if job.call.op is REMOVE:
        gone = set(points_off(body, np.array(job.call.args["faces"]), -1.5 * CLEARANCE))
        if left := [point for point in job.call.args["faces"] if point not in gone]:
            raise edit.failure("can't close the gap that the face at {} would leave", left[0])
    if body.counts.pieces != edit.source.counts.pieces:
        raise edit.failure("would join or part pieces of the solid, near {}", start)
    if edit.fillets and len(new) != len(old):
        raise edit.failure("would lose a fillet or a face beside it, near {}", start)
    # A face beside one that moves may be used up, as a step is when it is pushed flush.
    spare = {index for face in edit.faces for other in face.neighbours for index in other.indices} - edit.chosen
    staying = defaultdict(list)
    for index in set(range(len(old))) - edit.chosen:
        staying[footprint(old[index])].append(index)
    kept = {index for face in new for index in staying.get(footprint(face), ())}
    changed = [index for index, face in enumerate(new) if footprint(face) not in staying]
    kept |= _sources_of(edit, body.topology, changed)
    for index in sorted(set(range(len(old))) - kept - (edit.chosen if job.call.op is REMOVE else spare)):
        point = old[index].point
        if job.call.op is PUSH and index in edit.chosen:
            # It may have become a part of a face that it is now flush with.
            point = add(point, old[index].foot(point)[1], job.call.args["by"])
        if (job.call.op is DRAFT and index in edit.chosen) or points_off(body, np.array([point])):
            raise edit.failure("would leave nothing of the face at {}", old[index].point)
    if job.call.op is REMOVE or not changed or (edit.has_room and are_apart(body, changed)):
        return
    if place := self_crossing(body, changed):
        raise edit.failure("would make the solid run into itself near {}", place)


def _sources_of(edit: Edit, result: Topology, changed: list[int]) -> set[int]:
    """The B-rep faces of the source that these have come from. It is a Fault if one has come from none."""
    old, faces = edit.topology.brep_faces, [result.brep_faces[index] for index in changed]
    nearby = defaultdict(list)
    for row, index in meeting([face.box for face in faces], [face.box for face in old], edit.travel + edit.slack):
        nearby[row].append(index)

    def through(face: BrepFace, point: Vec, among: Iterable[int]) -> list[int]:
        normal = face.foot(point)[1]
        following = ((index, edit.fillets.get(edit.topology.face_of[index])) for index in among)
        return [
            index
            for index, fillet in following
            if (_rolls(result, face, fillet.depth, edit.slack) if fillet else edit.puts(index, point, normal))
        ]

    found: set[int] = set()
    for row, face in enumerate(faces):
        # A spline that has been extended can be compared only where it was before.
        sources = through(face, face.point, nearby[row]) or next(
            filter(None, (through(face, point, range(len(old))) for point in face.samples)), []
        )
        if not sources:
            raise edit.failure("would need a new face at {}, since those beside it don't meet", face.point)
        found.update(index for source in sources for index in edit.topology.face_of[source].indices)
    return found


def _rolls(topology: Topology, face: BrepFace, depth: float, slack: float) -> bool:
    """Whether the face is swept by a ball, with its centre this deep, that touches two of the faces beside it."""
    edges = [topology.brep_edges[index] for index in face.brep_edges]
    beside = {topology.brep_faces[index] for edge in edges for index in edge.brep_faces} - {face}
    centre = add(*face.foot(face.point), -depth)
    heights = (dot(subtract(centre, foot), normal) for foot, normal in (other.foot(centre) for other in beside))
    return sum(abs(height + depth) < slack for height in heights) > 1


@explain(REMOVE, PUSH, DRAFT)
def _why_not(job: Job[Any], fault: Fault) -> Fault | None:
    edit = edit_of(job.call)
    if fault.code == "edit-failed" or edit.fillets:
        return None
    if job.call.op is REMOVE:
        return edit.failure("can't close the gap that the face at {} would leave", edit.faces[0].points[0])
    around = {other for face in edit.faces for other in (face, *face.neighbours)}
    smallest = min(around, key=lambda face: (sorted(subtract(face.box[1], face.box[0]))[1], face.points[0]))
    problem = "leaves faces that cross or don't meet; the narrowest that it changes is at {}"
    return edit.failure(problem, smallest.points[0])
