"""What made a face, and how a plan can name it. Decided by geometry, as `on=` is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import dist
from typing import Any

from pacdsl.apps.viewer.timeline import operation
from pacdsl.apps.viewer.wording import length
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import CUT, TRANSFORM, Matrix, Vec
from pacdsl.compiler.vectors import IDENTITY, add, apply, compose, direction, dot, inverse, subtract
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.analysis.queries import lying_on, suggest
from pacdsl.runtimes.analysis.query_messages import size_of
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.formats.model import Item
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.kernel.topology import BrepFace

_TOLERANCE = 1e-3


def describe_face(node: Node, item: Item, index: int, near: Sequence[float] | None, plan_builder: PlanBuilder) -> Any:
    """`index` is the kernel's. Several steps can have a share in one flat face, so `near` says which part is meant."""
    if item.kind == "mesh":
        return _describe_mesh(node, item, index, near or item.body.mass.centroid, plan_builder)
    body = item.body.as_brep()
    face = body.topology.face_of[index]
    brep_face = body.topology.brep_faces[index]
    point = brep_face.nearest((near[0], near[1], near[2])) if near else brep_face.point
    diameter = size_of(face, "d")
    path = list(_path(node, point, plan_builder))
    nodes = [passed for passed, _ in path]
    cuts = [cut for cut, source in pairwise(nodes) if cut.op is CUT and source is not cut.inputs[0]]
    trail = _trail([("Made by", nodes[-1]), *(("Cut by", cut) for cut in reversed(cuts))], plan_builder)
    query = suggest(body, index)
    queries = _queries(path, {entry["step"] for entry in trail}, plan_builder)
    queries[plan_builder.uses.names.get(node) or item.name] = query
    steps = {found: [step for step in queries if queries[step] == found] for found in queries.values()}
    return {
        "name": item.name,
        "faces": list(face.indices),
        "facts": [
            face.analytic.kind,
            *([f"⌀ {length(diameter)}"] if diameter else []),
            length(sum(part.area for part in face.brep_faces), 2),
            *([f"layer {item.layer}"] if item.layer else []),
        ],
        "at": show_point(point),
        "query": query,
        "queries": list(steps.items()),
        "trail": trail,
    }


def _describe_mesh(node: Node, item: Item, index: int, at: Sequence[float], plan_builder: PlanBuilder) -> Any:
    """No query finds a part of a mesh."""
    facts = ["mesh", f"{item.body.counts.faces:,} triangles", "closed" if item.closed else "open"]
    whole = {"name": item.name, "faces": [index], "facts": facts, "at": show_point(at)}
    return whole | {"query": "", "queries": [], "trail": _trail([("Made by", node)], plan_builder)}


def describe_faces(node: Node, item: Item, plan_builder: PlanBuilder) -> list[Any]:
    """For a report, which can't ask about the point that is clicked. A shared face names all its makers."""
    if item.kind == "mesh":
        return []
    faces = item.body.as_brep().topology.brep_faces
    described = [describe_face(node, item, index, None, plan_builder) for index in range(len(faces))]
    for index, makers in _sharers(node, faces, plan_builder).items():
        [first, *cuts] = described[index]["trail"]
        others = _trail([("Partly made by", maker) for maker in makers], plan_builder)
        if others := [entry for entry in others if entry | {"verb": first["verb"]} != first]:
            shares = sorted([first | {"verb": "Partly made by"}, *others], key=lambda entry: entry["line"])
            described[index]["trail"] = shares + cuts
    return described


def _trail(makers: Iterable[tuple[str, Node]], plan_builder: PlanBuilder) -> list[dict[str, Any]]:
    trail = {}
    for verb, maker in makers:
        use = plan_builder.uses.of[maker]
        trail[use.span] = {"verb": verb, "step": use.step, "op": operation(use), **use.span.place()}
    return list(trail.values())


def _path(node: Node, point: Vec, plan_builder: PlanBuilder) -> Iterator[tuple[Node, Vec]]:
    """Back to the operation that first had the point on its surface: each shape, and where the point is on it."""
    while True:
        yield node, point
        if _is_move(node):
            node, point = node.inputs[0], apply(inverse(node.args["matrix"]), point)
        elif source := next((source for source in _sources(node) if _touches(source, point, plan_builder)), None):
            node = source
        else:
            return


def _queries(path: Sequence[tuple[Node, Vec]], steps: set[str], plan_builder: PlanBuilder) -> dict[str, str]:
    """For each of these steps, by its name: the query that finds the face there, before any later move."""
    found: dict[str, str] = {}
    for node, point in path:
        name = plan_builder.uses.names.get(node, "")
        if (step := name.partition("[")[0]) in steps and name:
            steps = steps - {step}
            if node is not path[0][0] and (faces := (body := plan_builder.body(node)).topology.brep_faces):
                near = boxes.meeting([(point, point)], [face.box for face in faces], _TOLERANCE)
                _, index = min((dist(faces[index].nearest(point), point), index) for _, index in near)
                found = {name: suggest(body, index)} | found
    return found


def _sharers(node: Node, faces: Sequence[BrepFace], plan_builder: PlanBuilder) -> dict[int, list[Node]]:
    """By face: the operands that have a face on its surface, facing its way and reaching into it."""
    found = defaultdict(list)
    for operand, matrix, sense in _operands(node):
        body = plan_builder.body(operand)
        for theirs in body.topology.brep_faces if body.counts.pieces else ():
            points = [apply(matrix, point) for point in (theirs.point, *theirs.samples)]
            normal = subtract(apply(matrix, add(theirs.point, theirs.foot(theirs.point)[1], sense)), points[0])
            reach = boxes.around([(point, point) for point in points])
            for _, index in boxes.meeting([reach], [face.box for face in faces], _TOLERANCE):
                if faces[index].analytic.kind == theirs.analytic.kind and _shares(faces[index], points, normal):
                    found[index].append(operand)
    return found


def _shares(face: BrepFace, points: Sequence[Vec], normal: Vec) -> bool:
    foot, outward = face.foot(points[0])
    alike = dist(foot, points[0]) < _TOLERANCE and dot(outward, direction(normal)) > 0.999
    return alike and any(face.touches(point, _TOLERANCE) for point in points)


def _operands(root: Node) -> Iterator[tuple[Node, Matrix, int]]:
    """The shapes that its booleans began with, each with its move, and -1 if it was cut away and so faces inward."""
    waiting, seen = [(root, IDENTITY, 1)], set()
    while waiting:
        node, matrix, sense = operand = waiting.pop()
        if operand in seen:
            continue
        seen.add(operand)
        if _is_move(node):
            waiting.append((node.inputs[0], compose(matrix, node.args["matrix"]), sense))
        elif sources := _sources(node):
            waiting += [
                (source, matrix, -sense if at and node.op is CUT else sense) for at, source in enumerate(sources)
            ]
        elif node is not root:
            yield operand


def _is_move(node: Node) -> bool:
    return node.op is TRANSFORM and node.kind == node.inputs[0].kind


def _sources(node: Node) -> Sequence[Node]:
    """The inputs whose faces it may keep."""
    return node.inputs if node.op.boolean else node.inputs[:1] if node.op.keeps_faces else ()


def _touches(node: Node, point: Vec, plan_builder: PlanBuilder) -> bool:
    body = plan_builder.body(node)
    if not body.counts.pieces:
        return False
    near = all(low - _TOLERANCE <= at <= high + _TOLERANCE for low, high, at in zip(*body.bounds, point, strict=True))
    return near and lying_on(body, [point], _TOLERANCE)[0]
