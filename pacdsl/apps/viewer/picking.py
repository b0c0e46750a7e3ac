"""What made a face, and how a plan can name it. Decided by geometry, as `on=` is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pacdsl.apps.viewer.timeline import operation
from pacdsl.apps.viewer.wording import length
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import (
    CUT,
    TRANSFORM,
    Vec,
)
from pacdsl.compiler.vectors import apply, inverse
from pacdsl.runtimes.analysis.queries import lying_on, suggest
from pacdsl.runtimes.analysis.query_messages import size_of
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.formats.model import Item

_TOLERANCE = 1e-3


def describe_face(node: Node, item: Item, index: int, near: Sequence[float] | None, plan_builder: PlanBuilder) -> Any:
    """`index` is the kernel's. Several steps can have a share in one flat face, so `near` says which part is meant."""
    body = item.body.as_brep()
    face = body.topology.face_of[index]
    brep_face = body.topology.brep_faces[index]
    point = brep_face.nearest((near[0], near[1], near[2])) if near else brep_face.point
    diameter = size_of(face, "d")
    trail = {}
    for verb, each in reversed(list(_makers(node, point, plan_builder))):
        use = plan_builder.uses.of[each]
        trail[use.span] = {"verb": verb, "step": use.step, "op": operation(use), **use.span.place()}
    return {
        "name": item.name,
        "faces": list(face.indices),
        "facts": [
            face.analytic.kind,
            *([f"⌀ {length(diameter)}"] if diameter else []),
            length(sum(each.area for each in face.brep_faces), 2),
            *([f"layer {item.layer}"] if item.layer else []),
        ],
        "query": suggest(body, index),
        "trail": list(trail.values()),
    }


def _makers(node: Node, point: Vec, plan_builder: PlanBuilder) -> Iterator[tuple[str, Node]]:
    """Any cut whose tool left the face, and last the operation that first had the point on its surface."""
    while True:
        if node.op is TRANSFORM and node.kind == node.inputs[0].kind:
            node, point = node.inputs[0], apply(inverse(node.args["matrix"]), point)
            continue
        sources = node.inputs if node.op.boolean else node.inputs[:1] if node.op.keeps_faces else ()
        source = next((each for each in sources if _touches(each, point, plan_builder)), None)
        if source is None:
            yield "Made by", node
            return
        if node.op is CUT and source is not node.inputs[0]:
            yield "Cut by", node
        node = source


def _touches(node: Node, point: Vec, plan_builder: PlanBuilder) -> bool:
    body = plan_builder.body(node)
    if not body.counts.pieces:
        return False
    near = all(low - _TOLERANCE <= at <= high + _TOLERANCE for low, high, at in zip(*body.bounds, point, strict=True))
    return near and lying_on(body, [point], _TOLERANCE)[0]
