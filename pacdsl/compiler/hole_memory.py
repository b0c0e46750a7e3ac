"""The threads and fits of a solid's holes.

They are read from the graph: each `drill` that a solid is made from says which walls it cut, and those follow the moves
since. Whether such a hole is still there is left to the solid's own geometry (`analysis/hole_list.py`).
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pacdsl.compiler import instructions, outlines, vectors
from pacdsl.compiler.callouts import RememberedHole, TappedHole
from pacdsl.compiler.graph import Node, inputs_first
from pacdsl.compiler.instructions import DRILL, INTERSECT, TRANSFORM, UNION, Matrix, Vec
from pacdsl.compiler.selectors import Combine, Selector
from pacdsl.compiler.standard_sizes import thread_named
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.values import Query, Shape
from pacdsl.dsl.diagnostics import Fault

Measure = Callable[[Node], Any]
Remembered = tuple[RememberedHole, ...]
# A sleeve is this much thicker than a thread, inside and out, so that no face of it coincides with another.
_SLEEVE_MARGIN = 0.01


def listed_holes(solid: Node, measure: Measure, query: Query | None = None) -> list[dict[str, Any]]:
    """A solid's holes, with their threads and fits: the rows of `hole_table`, and a `thread_depth` or None in each."""
    shapes, selector = ([solid, *query.others], query.selector) if query else ([solid], None)
    remembered = remembered_holes([solid], measure)[0]
    rows: list[dict[str, Any]] = measure(instructions.measure("holes", shapes, query=selector, remembered=remembered))
    return rows


def remembered_holes(solids: Sequence[Node], measure: Measure) -> list[Remembered]:
    found: dict[Node, Remembered] = {}
    for node in inputs_first(solids, skip=lambda node: node.kind not in ("solid", "solids")):
        sources = node.inputs if node.op in (UNION, INTERSECT) else node.inputs[:1]
        inherited = [found[source] for source in sources if source in found]
        holes = inherited[0] if len(inherited) == 1 else tuple(dict.fromkeys(h for held in inherited for h in held))
        if node.op is DRILL:
            holes = _after_drilling(holes, node, measure)
        elif holes and node.op is TRANSFORM:
            holes = moved_holes(holes, node.args["matrix"])
        if holes:
            found[node] = holes
    return [found.get(solid, ()) for solid in solids]


def moved_holes(holes: Remembered, matrix: Matrix) -> Remembered:
    """A hole that is scaled has lost its size, and so its thread and its fit."""
    if abs(math.hypot(*matrix[0][:3]) - 1) > 1e-9:
        return ()
    return tuple(
        hole._replace(entry=vectors.apply(matrix, hole.entry), toward=vectors.turned(matrix, hole.toward))
        for hole in holes
    )


def _after_drilling(earlier: Remembered, drilling: Node, measure: Measure) -> Remembered:
    """A hole that was plugged and is drilled again takes what the new `drill` says of it."""
    radii = {round(hole.radius, 6) for hole in earlier}
    holes = [hole for hole in drilling.args["holes"] if hole.callout or round(hole.radius, 6) in radii]
    if not holes:
        return earlier
    toward, bores = drilling.args["toward"], tuple((hole.point, hole.radius) for hole in holes)
    walls = measure(instructions.measure("drilled_walls", [drilling, drilling.inputs[0]], bores=bores, toward=toward))
    kept, made = list(earlier), []
    for hole, spans in zip(holes, walls, strict=True):
        for low, high in spans:
            kept = [old for old in kept if not runs_along(old, hole.point, toward, hole.radius, (low, high))]
            if hole.callout:
                level = spans[0][0] - hole.seat_depth
                entry = vectors.add(hole.point, toward, level - vectors.dot(hole.point, toward))
                made.append(RememberedHole(entry, toward, low - level, high - level, hole.radius, hole.callout))
    return (*kept, *made)


def ends_of(hole: RememberedHole) -> tuple[Vec, Vec]:
    return vectors.add(hole.entry, hole.toward, hole.start), vectors.add(hole.entry, hole.toward, hole.end)


def runs_along(hole: RememberedHole, point: Vec, axis: Vec, radius: float, span: tuple[float, float]) -> bool:
    """Whether the wall shares some length with a cylinder, whose `span` is along its axis from the world's origin."""
    if abs(hole.radius - radius) > CLEARANCE:
        return False
    ends = ends_of(hole)
    if any(math.hypot(*vectors.cross(vectors.subtract(end, point), axis)) > CLEARANCE for end in ends):
        return False
    low, high = sorted(vectors.dot(end, axis) for end in ends)
    return min(high, span[1]) - max(low, span[0]) > CLEARANCE


def with_threads(query: Query, solid: Node, measure: Measure) -> Query:
    """The query, with each `thread=` in it told where the solid's holes of that thread were made."""

    def told(selector: Selector) -> Selector:
        if isinstance(selector, Combine):
            return selector._replace(parts=tuple(map(told, selector.parts)))
        if selector.thread is None:
            return selector
        size, holes = thread_named(selector.thread).size, remembered_holes([solid], measure)[0]
        return selector._replace(tapped=tuple(h for h in holes if h.callout.thread and h.callout.thread.size == size))

    return query._replace(selector=told(query.selector))


def overlap_of(solids: Sequence[Shape], first: int | None, measure: Measure) -> Node:
    """The measurement of their overlap, which is told of their tapped holes."""
    nodes = [solid.node for solid in solids]
    sleeves: dict[tuple[float, float, float, float], int] = {}
    tapped = [
        TappedHole(owner, hole, sleeves.setdefault(sleeve, len(nodes) + len(sleeves)))
        for owner, holes in enumerate(remembered_holes(nodes, measure))
        for hole in holes
        if (sleeve := _sleeve_size(hole))
    ]
    if not tapped or any(node.kind == "mesh" for node in nodes):
        return instructions.measure("overlap", nodes, first=first)
    nodes += (_sleeve(*size) for size in sleeves)
    return instructions.measure("overlap", nodes, first=first, tapped=tuple(tapped), pitches=tuple(map(_pitch, solids)))


def _sleeve_size(hole: RememberedHole) -> tuple[float, float, float, float] | None:
    """The radii and the ends of what a tap cuts. It runs past an open end, where the face may slope."""
    thread, depth, _ = hole.callout
    if not thread or (depth and depth <= hole.start):
        return None
    run_out = 2 * thread.pitch
    start = 0.0 if hole.start < 2 * thread.d else hole.start
    return hole.radius, thread.d / 2, round(start - run_out, 9), round(min(hole.end + run_out, depth or math.inf), 9)


def _sleeve(inner: float, outer: float, start: float, end: float) -> Node:
    """It is hollow, so a screw that meets anything across the hole still overlaps it."""
    ring = instructions.region(outlines.ring(outer + _SLEEVE_MARGIN), (outlines.ring(inner - _SLEEVE_MARGIN),))
    return instructions.transform(instructions.extrude(ring, end - start), vectors.translation((0.0, 0.0, start)))


def _pitch(screw: Shape) -> float | None:
    with suppress(Fault, KeyError):
        return thread_named(dict(screw.style.data)["thread"]).pitch
    return None
