"""Checks on shells, and on offsets of solids."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress
from operator import not_
from typing import Any

from pacdsl.compiler.instructions import (
    OFFSET,
    SHELL,
    ShellArgs,
    Vec,
)
from pacdsl.compiler.vectors import add, scaled
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis.blends.offset_surface import OffsetSurface
from pacdsl.runtimes.analysis.queries import lying_on
from pacdsl.runtimes.guards.largest_size import TRYING, builds, found_by_trial, largest_below, rounded_down
from pacdsl.runtimes.guards.registry import Job, after, before, explain
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built
from pacdsl.runtimes.kernel.topology import BrepFace, Topology

_MOST_LIMITS_TRIED = 4


@before(SHELL)
def _has_a_wall(job: Job[ShellArgs]) -> None:
    if not offset_surface_of(job).closed:
        raise Fault(
            "doesnt-fit",
            "`open` matches every face, so no wall would be left",
            "open only some faces, such as `faces(side=Z)`, or leave `open` out for a sealed cavity",
        )


@after(SHELL, OFFSET)
def _is_the_wall_asked_for(job: Job[Any], built: Built) -> None:
    if job.call.kind != "solid" or not (offset := offset_surface_of(job)).by:
        return
    source, result = job.call.inputs[0], built.body
    if not result.counts.pieces:
        raise _failed(job, "nothing is left")
    if (result.mass.volume - source.mass.volume) * math.copysign(1, offset.by) < 1e-9 * source.mass.volume:
        raise _failed(job, "it removed nothing" if offset.by < 0 else "it added nothing")
    new = _new_points(job, offset, result)
    if place := next(_too_thin(offset, new), None):
        raise _failed(job, f"it comes too near the surface at {show_point(place)}")
    if offset.by < 0 and (place := next(compress(new, map(not_, source.contains(new))), None)):
        raise _failed(job, f"it reaches outside the solid at {show_point(place)}")
    if place := next(_missing(job, offset, result), None):
        raise _failed(job, f"it has no face at {show_point(place)}")
    if offset.open and not _is_open(offset, result):
        raise _failed(job, "it has no opening")


@explain(SHELL, OFFSET)
def _why_not(job: Job[Any], fault: Fault) -> Fault | None:
    if job.call.kind != "solid" or TRYING.get():
        return None
    offset = offset_surface_of(job)
    name, sign = ("wall", 1.0) if job.call.op is SHELL else ("by", math.copysign(1, offset.by))
    asked = f"{name}={show_length(job.call.args[name])}"
    emptied = "leaves no cavity" if name == "wall" else "leaves nothing"
    hint = "use a thinner wall, or a larger body" if name == "wall" else "offset by less"
    for limit, width, place in _limits(offset)[:_MOST_LIMITS_TRIED]:
        near = rounded_down(0.99 * limit, 2)
        if builds(job, name, sign * near) and not builds(job, name, sign * limit):
            problem = f"{asked} {emptied} in a body that is {show_length(width)} across at {show_point(place)}"
            bound = f"{'under' if sign > 0 else 'above'} {show_length(sign * limit)}"
            advice = f"it must be {bound}, and {show_length(sign * near)} does build"
            return Fault("doesnt-fit", f"{problem}; {advice}", hint, place=place)
    advice = found_by_trial(largest_below(job, name, job.call.args[name]))
    inner = [offset.behind(brep_face, point) for brep_face, point in _spots(offset, 8)]
    if offset.by < 0 and not any(_has_room(job, offset, inner)):
        return Fault("doesnt-fit", f"{asked} {emptied}: the body is too thin for it; {advice}", hint)
    return Fault(
        "shell-failed",
        f"the faces of this solid can't be offset for {asked}; {advice}",
        f"{job.call.op} the plain body before adding fillets and small features, or build the inside and subtract it",
    )


def offset_surface_of(job: Job[Any]) -> OffsetSurface:
    args = job.call.args
    by = args["by"] if "by" in args else -args["wall"]
    return _surveyed(job.call.inputs[0].topology, by, args.get("faces", ()))


@lru_cache(maxsize=2)
def _surveyed(topology: Topology, by: float, open: tuple[Vec, ...]) -> OffsetSurface:
    return OffsetSurface(topology, by, open)


def _points_on(brep_face: BrepFace, most: int) -> list[Vec]:
    return [brep_face.point] if most == 1 else list(brep_face.samples[:: 1 + (len(brep_face.samples) - 1) // most])


def _spots(offset: OffsetSurface, each: int) -> list[tuple[BrepFace, Vec]]:
    """Points on the faces that are kept.

    A freeform face gets more, as it may be right in one place and wrong in another.
    """
    brep_faces = (offset.topology.brep_faces[index] for index in sorted(offset.kept))
    return [(at, point) for at in brep_faces for point in _points_on(at, 8 if at.analytic.kind == "freeform" else each)]


def _new_points(job: Job[Any], offset: OffsetSurface, result: BrepBody) -> list[Vec]:
    topology = result.topology
    # With the vertices, since a cone that has run on through its apex is wrong only at its far end.
    ends = {
        vertex: brep_edge.samples[-end]
        for brep_edge in topology.brep_edges
        for end, (vertex, _) in enumerate(brep_edge.ends)
    }
    points = [*(each.point for each in (*topology.brep_faces, *topology.brep_edges)), *ends.values()]
    if job.call.op is SHELL:
        outer = lying_on(job.call.inputs[0], points, offset.tolerance)
        points = [point for point, on in zip(points, outer, strict=True) if not on]
    return points


def _too_thin(offset: OffsetSurface, points: list[Vec]) -> Iterator[Vec]:
    crowded = offset.crowded(points, offset.solid_faces, offset.depth - 2 * offset.tolerance)
    return (point for point, near in zip(points, crowded, strict=True) if near and not offset.at_opening(point))


def _missing(job: Job[Any], offset: OffsetSurface, result: BrepBody) -> Iterator[Vec]:
    """Each closed face must be found again a wall away, wherever there is room for that, and in a shell in place."""
    spots = _spots(offset, 1)
    if job.call.op is SHELL:
        outer = [point for _, point in spots]
        yield from (point for point, on in zip(outer, lying_on(result, outer, offset.tolerance), strict=True) if not on)
    inner = [offset.behind(brep_face, point) for brep_face, point in spots]
    # A face whose first point is under another wall is tried all over.
    hidden = dict.fromkeys(
        at for (at, _), on in zip(spots, lying_on(result, inner, offset.tolerance), strict=True) if not on
    )
    inner = [offset.behind(brep_face, point) for brep_face in hidden for point in brep_face.samples]
    absent = [point for point, on in zip(inner, lying_on(result, inner, offset.tolerance), strict=True) if not on]
    for point, room in zip(absent, _has_room(job, offset, absent), strict=True):
        if room and not _in_sharp_corner(job, offset, point):
            yield point


def _has_room(job: Job[Any], offset: OffsetSurface, points: list[Vec]) -> list[bool]:
    """Whether a point that is one wall from a face has clear space beyond it."""
    crowded = offset.crowded(points, offset.closed, offset.depth - offset.tolerance / 10)
    clear = [point for point, near in zip(points, crowded, strict=True) if not near]
    sides = dict(zip(clear, job.call.inputs[0].contains(clear), strict=True)) if clear else {}
    return [sides.get(point) == (offset.by < 0) and not _is_pinched(offset, point) for point in points]


def _is_pinched(offset: OffsetSurface, point: Vec) -> bool:
    """Whether two walls just meet at the point, as in a rib of exactly two walls."""
    return sum(offset.crowded([point], [index], offset.depth + offset.tolerance)[0] for index in offset.closed) > 1


def _in_sharp_corner(job: Job[Any], offset: OffsetSurface, point: Vec) -> bool:
    sharp = job.call.args.get("corners") == "sharp"
    creases = (offset.creases[index] for index in range(len(offset.topology.brep_edges)))
    near = (
        crease
        for crease in creases
        if offset.is_near_edge(crease.index, point, 3 * offset.depth) and offset.opens_up(crease)
    )
    return any(sharp or offset.beside_thin(crease) for crease in near)


def _is_open(offset: OffsetSurface, result: BrepBody) -> bool:
    """Whether an open face has gone, or has a new edge on it."""
    openings = [offset.topology.brep_faces[index] for index in offset.open]
    if not all(lying_on(result, [brep_face.point for brep_face in openings], offset.tolerance)):
        return True
    on_them = [
        brep_edge.point
        for brep_edge in result.topology.brep_edges
        if any(opening.touches(brep_edge.point, 1e-4) for opening in openings)
    ]
    return not all(offset.crowded(on_them, offset.closed, offset.tolerance))


def _limits(offset: OffsetSurface) -> list[tuple[float, float, Vec]]:
    """The depths, up to that asked for, at which a wall meets another or an opening: largest first, with width and
    place.
    """
    found = {}
    spots = [
        (offset.topology.brep_faces[index], offset.topology.brep_faces[index].point) for index in offset.closed[:200]
    ]
    for brep_face, point in spots if offset.by < 0 else ():
        way = scaled(brep_face.foot(point)[1], -1)
        if hit := offset.exit(point, way, 2 * offset.depth):
            width = round(hit[0], 4)
            if (limit := width if hit[1] in offset.open else width / 2) <= offset.depth:
                found[limit] = (limit, width, add(point, way, width / 2))
    return sorted((each for each in found.values() if each[0] > 0), reverse=True)


def _failed(job: Job[Any], problem: str) -> Fault:
    return Fault("shell-failed", f"the kernel got this {job.call.op} wrong: {problem}")
