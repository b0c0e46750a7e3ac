"""A solid's holes as a table lists them, and which of them a `drill` remembers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pacdsl.compiler.callouts import RememberedHole
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.selectors import Select, Selector
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, scaled
from pacdsl.runtimes.analysis.frames import upward
from pacdsl.runtimes.analysis.queries import matches
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import across, piece_rank, sine
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.holes import Hole, holes_of, remembered_in
from pacdsl.runtimes.kernel.topology import Feature

Span = tuple[float, float]


def hole_rows(
    bodies: Sequence[BrepBody], query: Selector | None, remembered: Sequence[RememberedHole]
) -> list[dict[str, Any]]:
    chosen = set(matches(bodies[0], query or Select("holes"), bodies[1:]))
    holes = [hole for hole in holes_of(bodies[0].topology) if not chosen.isdisjoint([hole, *hole.faces, *hole.edges])]
    memories = remembered_in(holes, remembered)
    return [_row(hole, memories.get(hole, [])) for hole in sorted(holes, key=_rank)]


def _rank(hole: Hole) -> tuple[float, ...]:
    axis = hole.analytic.axis
    return piece_rank(_on_axis(hole, axis, sum(hole.reach(axis)) / 2), hole.analytic.radius * hole.depth)


def _on_axis(hole: Hole, axis: Vec, level: float) -> Vec:
    return add(across(hole.analytic.origin, axis), axis, level)


def _row(hole: Hole, memories: Sequence[RememberedHole]) -> dict[str, Any]:
    axis = upward(hole.analytic.axis)
    axis = axis if hole.opens_toward(axis) or not hole.opens_toward(scaled(axis, -1)) else scaled(axis, -1)
    bottom, mouth = hole.flared_reach(axis)
    callouts = [memory.callout for memory in memories]
    thread, thread_depth, _ = next((callout for callout in callouts if callout.thread), (None, None, ""))
    return {
        "at": _tidy(_on_axis(hole, axis, mouth)),
        "axis": [round(part, 12) + 0.0 for part in axis],
        "d": round(2 * hole.analytic.radius, 9),
        "depth": round(mouth - bottom, 9),
        "through": hole.through,
        "thread": thread.name if thread else "",
        "fit": next((callout.fit for callout in callouts if callout.fit), ""),
        "thread_depth": thread_depth,
    }


def _tidy(point: Vec) -> list[float]:
    return [round(part, 9) + 0.0 for part in point]


def drilled_walls(bodies: Sequence[BrepBody], bores: Sequence[tuple[Vec, float]], toward: Vec) -> list[list[Span]]:
    after, before = bodies
    walls = [face for face in after.topology.faces if face.analytic.kind == "cylinder" and face.analytic.concave]
    spans = zip(_spans(walls, bores, toward), _spans(holes_of(before.topology), bores, toward), strict=True)
    return [[part for span in now for part in _outside(span, earlier)] for now, earlier in spans]


def _spans(walls: Sequence[Feature], bores: Sequence[tuple[Vec, float]], toward: Vec) -> list[list[Span]]:
    """For each bore, the stretches of it that these walls cover, in order."""
    walls = [wall for wall in walls if sine(wall.analytic.axis, toward) < 1e-7]
    lines = [(across(point, toward),) * 2 for point, _ in bores]
    found: defaultdict[int, list[Span]] = defaultdict(list)
    for bore, wall in meeting(lines, [(across(wall.analytic.origin, toward),) * 2 for wall in walls], CLEARANCE):
        if abs(walls[wall].analytic.radius - bores[bore][1]) < CLEARANCE:
            found[bore].append(walls[wall].reach(toward))
    return [sorted(found[bore]) for bore in range(len(bores))]


def _outside(span: Span, others: Sequence[Span]) -> list[Span]:
    parts = [span]
    for low, high in others:
        parts = [part for start, end in parts for part in ((start, min(end, low)), (max(start, high), end))]
        parts = [(start, end) for start, end in parts if end - start > CLEARANCE]
    return parts
