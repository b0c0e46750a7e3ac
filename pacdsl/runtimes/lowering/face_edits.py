"""A push or a draft in which fillets or holes are removed, and then made again."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import FILLET, Vec
from pacdsl.compiler.instructions.face_edits import DRAFT, PUSH, REMOVE, PushArgs
from pacdsl.compiler.outlines import ring
from pacdsl.compiler.vectors import Direction, Point, add, dot, plane_facing
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length
from pacdsl.runtimes.analysis.blends.recognition import Fillet, in_passes, is_all_round
from pacdsl.runtimes.analysis.blends.sharp_edges import Creases
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.guards.face_edits import Edit, edit_of, with_faces
from pacdsl.runtimes.guards.largest_size import unexplained
from pacdsl.runtimes.guards.registry import Job, detour, explain
from pacdsl.runtimes.kernel.protocol import Built
from pacdsl.runtimes.kernel.topology import BrepEdge, Face, Topology

_NO_ROOM = "leaves no room for the fillet of {} at {{}}"


@detour(PUSH, DRAFT)
def _by_filleting_again(job: Job[Any]) -> Iterator[Built]:
    if (edit := edit_of(job.call)).fillets:
        yield _filleted_again(job, edit)


@explain(PUSH, DRAFT)
def _why_fillets_fail(job: Job[Any], fault: Fault) -> Fault | None:
    try:
        list(_by_filleting_again(job))
    except Fault as reason:
        return reason
    return None


def _filleted_again(job: Job[Any], edit: Edit) -> Built:
    passes, following = in_passes(list(edit.fillets.values())), set(edit.fillets)
    node = _without(job, edit, passes)
    moving = with_faces(job.call, (face for face in edit.faces if face not in following))
    node = Node(job.node.op, "solid", node, **moving.args)
    for group in passes:
        radius, topology = round(group[0].radius, 6), job.build(node).body.topology
        no_room = edit.failure(_NO_ROOM.format(show_length(radius)), group[0].face.points[0])
        edges = _edges_under(edit, group, following, topology)
        # A fillet runs on along tangent edges, and must not go further than it did.
        if not edges or len({topology.edge_of[c.index] for c in Creases(topology).followed(edges)}) > len(group):
            raise no_room
        node = Node(FILLET, "solid", node, edges=edges, size=radius)
        _build(job, node, no_room)
    return Built(job.build(node).body, rescue="took the fillets off, and made them again", stages=())


def _without(job: Job[Any], edit: Edit, passes: list[list[Fillet]]) -> Node:
    """The source without these fillets, which come off in the reverse of the order that makes them."""
    node = job.node.inputs[0]
    for group in reversed(passes):
        node = Node(REMOVE, "solid", node, faces=tuple(point for fillet in group for point in fillet.face.points))
        hint = f"use `{job.call.op}` before the fillets are made, or add or cut a solid instead"
        _build(job, node, edit.failure("can't take off the fillet at {} to move it", group[0].face.points[0], hint))
    return node


def _build(job: Job[Any], node: Node, failure: Fault) -> None:
    try:
        with unexplained():
            job.build(node)
    except Fault as fault:
        raise failure from fault


def _edges_under(edit: Edit, fillets: list[Fillet], following: set[Face], moved: Topology) -> tuple[Vec, ...]:
    """A point on the edge where each fillet's supports now meet. One that rolls on another is reached by running on."""
    edges, creases = moved.brep_edges, Creases(moved)
    boxes = [edge.box for edge in edges]

    def joins(edge: BrepEdge, pair: tuple[Face, Face]) -> bool:
        joint = edge.joint(0.5)
        return all(
            any(edit.puts(index, joint.point, normal) for index in face.indices for normal in joint.normals)
            for face in pair
        )

    found = []
    for fillet in fillets:
        pairs = list(combinations([face for face in fillet.supports if face not in following], 2))
        if not pairs:
            continue
        middle = fillet.face.points[0]
        nearby = meeting([fillet.face.box], boxes, 4 * (edit.travel + fillet.radius))
        sharp = [edges[index] for _, index in nearby if creases[index].sense]
        under = [[edge for edge in sharp if joins(edge, pair)] for pair in pairs]
        if not any(under):
            raise edit.failure(_NO_ROOM.format(show_length(fillet.radius)), middle)
        found += [min(some, key=lambda edge: math.dist(edge.nearest(middle), middle)).point for some in under if some]
    return tuple(dict.fromkeys(found))


@detour(PUSH)
def _by_boring_again(job: Job[PushArgs]) -> Iterator[Built]:
    """A hole through curved or sloping faces is filled if it is to narrow, and cut again at its new size."""
    edit, by, node = edit_of(job.call), job.call.args["by"], job.node.inputs[0]
    if not all(
        face.analytic.kind == "cylinder" and face.analytic.concave and is_all_round(face) for face in edit.faces
    ):
        return
    tools = []
    for face in edit.faces:
        origin, axis, (low, high) = face.analytic.origin, face.analytic.axis, face.reach(face.analytic.axis)
        margin = 3 * abs(by)
        start = Point(*add(origin, axis, low - margin - dot(origin, axis)))
        bore = ops.extrude(ops.region(ring(face.analytic.radius - by)), high - low + 2 * margin)
        tools.append(ops.transform(bore, plane_facing(Direction(*axis), start).matrix))
    filled = Node(REMOVE, "solid", node, faces=job.call.args["faces"]) if by > 0 else node
    body = job.build(ops.cut(filled, tools)).body
    # A tool that has run on into another wall leaves a face more.
    if len(body.topology.faces) == len(edit.topology.faces):
        yield Built(body, rescue="cut each hole again at its new size")
