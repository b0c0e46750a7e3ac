"""Checks on shells, and on offsets of solids."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress
from operator import not_
from typing import Any

from pacdsl.compiler.instructions import OFFSET, SHELL, ShellArgs, Vec
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis.blends.offset_surface import OffsetSurface
from pacdsl.runtimes.analysis.queries import lying_on
from pacdsl.runtimes.geometry.vectors import AXES, halfway, unit
from pacdsl.runtimes.guards.largest_size import (
    TRYING,
    builds,
    found_by_trial,
    largest_below,
    remedies,
    rounded_down,
    trials_are_over,
)
from pacdsl.runtimes.guards.registry import Job, after, before, explain, order
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built
from pacdsl.runtimes.kernel.topology import BrepFace, Topology
from pacdsl.runtimes.kernel.watch import WATCH, attempt_key

_MOST_LIMITS_TRIED = 4
_MOST_ROUNDS_FOLLOWED = 100


@before(SHELL)
def _has_a_wall(job: Job[ShellArgs]) -> None:
    if not offset_surface_of(job).closed:
        raise Fault(
            "doesnt-fit",
            "`open` matches every face, so no wall would be left",
            "open only some faces, such as `faces(side=Z)`, or leave `open` out for a sealed cavity",
        )


@order(SHELL, OFFSET)
def _fitting_first(job: Job[Any], strategies: list[str | None]) -> list[str | None]:
    """Freeform faces whose edge fades from sharp to smooth are slow to intersect, and that seldom works."""
    if job.call.kind != "solid" or "by_fitting" not in strategies:
        return strategies
    topology = job.call.inputs[0].topology
    freeform = (brep_face for brep_face in topology.brep_faces if brep_face.analytic.kind == "freeform")
    for edge in (topology.brep_edges[index] for brep_face in freeform for index in brep_face.brep_edges):
        slight, sharp = sorted(abs(edge.joint(end).angle) for end in (0.0, 1.0))
        if slight < topology.smooth(edge) < sharp / 4:
            return sorted(strategies, key=lambda name: name not in (None, "by_fitting"))
    return strategies


@order(SHELL)
def _not_lost_twice(job: Job[ShellArgs], strategies: list[str | None]) -> list[str | None]:
    """This variation of the kernel's own algorithm would crash or spin where that does."""
    return [
        name for name in strategies if name != "all_pairs" or not WATCH.get().has_lost(attempt_key(job.node.key, None))
    ]


@after(SHELL, OFFSET)
def _is_the_wall_asked_for(job: Job[Any], built: Built) -> None:
    if job.call.kind != "solid" or not (offset := offset_surface_of(job)).by:
        return
    source, result = job.call.inputs[0], built.body
    if not result.counts.pieces:
        raise _failed(job, "nothing is left")
    change = (result.mass.volume - source.mass.volume) * math.copysign(1, offset.by)
    if change < 1e-9 * source.mass.volume and (job.call.op is OFFSET or offset.by < 0):
        raise _failed(job, "it removed nothing" if offset.by < 0 else "it added nothing")
    new = _new_points(job, offset, result)
    for point in new:
        if problem := _misplaced(job, offset, point):
            raise _failed(job, f"it {problem} the surface", point)
    inner = [point for point in new if not offset.at_opening(point)]
    for point, inside in zip(inner, source.contains(inner), strict=True):
        if inside != (offset.by < 0):
            raise _failed(job, "it is on the wrong side of the surface", point)
    if place := next(_missing(job, offset, result), None):
        raise _failed(job, "it has no face", place)
    if under := list(_behind_small_fillets(offset)):
        for point, inside, found in zip(under, source.contains(under), result.contains(under), strict=True):
            if inside == (offset.by < 0) and not found:
                raise _failed(job, "its wall is too thin", point)
    if offset.open and not _is_open(offset, result):
        raise _failed(job, "it has no opening")


@explain(SHELL, OFFSET)
def _why_not(job: Job[Any], fault: Fault) -> Fault | None:
    if job.call.kind != "solid" or TRYING.get():
        return None
    offset = offset_surface_of(job)
    name, sign = ("wall", 1.0) if job.call.op is SHELL else ("by", math.copysign(1, offset.by))
    # An outward shell's wall is negative here, and positive in the plan.
    shown = abs if name == "wall" else float
    asked = f"{name}={show_length(shown(job.call.args[name]))}"
    emptied = "leaves no cavity" if name == "wall" else "leaves nothing"
    smaller = "use a thinner wall" if name == "wall" else "offset by less"
    inner = [offset.behind(brep_face, point) for brep_face, point in _spots(offset, 8)]
    is_emptied = offset.by < 0 and not any(_has_room(job, offset, inner))
    openings = [offset.topology.brep_faces[index] for index in sorted(offset.open)]
    if offset.by < 0 and openings and not is_emptied and not any(_is_wide(offset, face) for face in openings):
        size, place = largest_below(job, name, job.call.args[name]), openings[0].point
        problem = f"the open face at {show_point(place)} is too narrow for {asked}, so the cavity can't reach it"
        hint = remedies(size, smaller, "open a wider face", "add ribs and bosses after the shell")
        return Fault("doesnt-fit", f"{problem}; {found_by_trial(size)}", hint, place=place)
    for limit, width, place in _limits(offset)[:_MOST_LIMITS_TRIED]:
        near = rounded_down(0.99 * limit, 2)
        if builds(job, name, sign * near) and not builds(job, name, sign * limit) and not trials_are_over():
            problem = f"{asked} {emptied} in a body that is {show_length(width)} across at {show_point(place)}"
            bound = f"{'under' if sign > 0 else 'above'} {show_length(sign * limit)}"
            advice = f"it must be {bound}, and {show_length(sign * near)} does build"
            return Fault("doesnt-fit", f"{problem}; {advice}", f"{smaller}, or use a larger body", place=place)
    size = shown(largest_below(job, name, job.call.args[name]) or 0.0)
    if is_emptied:
        hint = remedies(size, smaller, "use a larger body")
        return Fault("doesnt-fit", f"{asked} {emptied}: the body is too thin for it; {found_by_trial(size)}", hint)
    place = fault.place or min(offset.topology.brep_faces, key=lambda brep_face: brep_face.area).point
    where = f"{'near' if fault.place else 'of which the smallest is at'} {show_point(place)}"
    plain = f"{job.call.op} the plain body before adding fillets and small features"
    return Fault(
        "shell-failed",
        f"the faces of this solid, {where}, can't be offset for {asked}; {found_by_trial(size)}",
        remedies(size, smaller, plain, "build the new surface as a solid of its own"),
        place=place,
    )


def offset_surface_of(job: Job[Any]) -> OffsetSurface:
    args = job.call.args
    by = args["by"] if "by" in args else -args["wall"]
    return _surveyed(job.call.inputs[0].topology, by, args.get("faces"))


@lru_cache(maxsize=2)
def _surveyed(topology: Topology, by: float, open: tuple[Vec, ...] | None) -> OffsetSurface:
    return OffsetSurface(topology, by, open)


def _points_on(brep_face: BrepFace, most: int) -> list[Vec]:
    return [brep_face.point] if most == 1 else list(brep_face.samples[:: 1 + (len(brep_face.samples) - 1) // most])


def _spots(offset: OffsetSurface, each: int) -> list[tuple[BrepFace, Vec]]:
    """Points on the faces that are kept.

    A freeform face gets more, as it may be right in one place and wrong in another.
    """
    brep_faces = (offset.topology.brep_faces[index] for index in offset.moving)
    return [(at, point) for at in brep_faces for point in _points_on(at, 8 if at.analytic.kind == "freeform" else each)]


def _new_points(job: Job[Any], offset: OffsetSurface, result: BrepBody) -> list[Vec]:
    """Points on the result's faces, edges and vertices, but for the faces that a shell keeps from its solid."""
    topology = result.topology
    faces = list(topology.brep_faces)
    if job.call.op is SHELL:
        outer = lying_on(job.call.inputs[0], [brep_face.point for brep_face in faces], offset.tolerance)
        faces = [face for face, on in zip(faces, outer, strict=True) if not on]
    edges = [topology.brep_edges[index] for index in sorted({at for face in faces for at in face.brep_edges})]
    # With the vertices, since a cone that has run on through its apex is wrong only at its far end.
    ends = {vertex: edge.samples[-end] for edge in edges for end, vertex in enumerate(edge.vertices)}
    on_faces = (point for face in faces for point in _points_on(face, 8 if face.analytic.kind == "freeform" else 1))
    return [*on_faces, *(edge.point for edge in edges), *ends.values()]


def _misplaced(job: Job[Any], offset: OffsetSurface, point: Vec) -> str | None:
    """What is wrong with a new point, which should be just one wall from the nearest face."""
    slack = 2 * offset.tolerance
    if not offset.is_clear(point, slack):
        return None if offset.at_opening(point) else "comes too near"
    if not offset.is_clear(point, -slack):
        return None
    if job.call.args.get("corners") == "sharp":
        # A sharp corner is further away, but is still on the moved surface of some face.
        feet = (offset.topology.brep_faces[index].foot(point) for index in offset.near(point, math.inf))
        if any(abs(dot(subtract(point, foot), normal) - offset.by) < slack for foot, normal in feet):
            return None
    return None if offset.lips and offset.at_opening(point) else "stands too far from"


def _missing(job: Job[Any], offset: OffsetSurface, result: BrepBody) -> Iterator[Vec]:
    """Each closed face, edge and vertex must be found again a wall away, wherever there is room for that.

    In a shell, the face must also have stayed in its place.
    """

    def absent(points: list[Vec]) -> list[Vec]:
        return list(compress(points, map(not_, lying_on(result, points, 2 * offset.tolerance))))

    spots = _spots(offset, 1)
    if job.call.op is SHELL:
        yield from absent([point for _, point in spots])
    inner = {offset.behind(brep_face, point): brep_face for brep_face, point in spots}
    # A face whose first point is under another wall is tried all over.
    hidden = dict.fromkeys(inner[point] for point in absent(list(inner)))
    points = [offset.behind(brep_face, point) for brep_face in hidden for point in brep_face.samples]
    sharp = job.call.args.get("corners") == "sharp"
    points = absent(points if sharp else [*points, *_round_corners(offset)])
    for point, room in zip(points, _has_room(job, offset, points), strict=True):
        if room and not (sharp and _in_sharp_corner(offset, point)):
            yield point


def _round_corners(offset: OffsetSurface) -> Iterator[Vec]:
    """Points of the round that each edge and vertex should have, where its faces move apart."""
    joints = [[crease.brep_edge.joint(0.47)] for crease in offset.rounded.values()]
    joints += [[crease.brep_edge.joint(float(end)) for crease, end in ends] for ends in offset.balls.values()]
    for around in joints:
        x, y, z = map(sum, zip(*(normal for joint in around for normal in joint.normals), strict=True))
        yield add(around[0].point, unit((x, y, z)), offset.by)
    # Over a narrow pocket, other walls hide all of a round but a strip beside one face, along part of the edge.
    creases = list(offset.rounded.values())
    for crease in creases[:: 1 + len(creases) // _MOST_ROUNDS_FOLLOWED]:
        count = 1 if crease.uniform else 7
        for joint in (crease.brep_edge.joint((at + 0.47) / count) for at in range(count)):
            for one, other in (joint.normals, joint.normals[::-1]):
                yield add(joint.point, unit(add(one, other, 0.2)), offset.by)


def _behind_small_fillets(offset: OffsetSurface) -> Iterator[Vec]:
    """Points at both sides of the wall of the small fillets round an opening, which the cavity is taken to pass."""
    for brep_face in (offset.topology.brep_faces[index] for index in sorted(offset.unwalled - offset.open)):
        starts = [brep_face.foot(point) for point in _points_on(brep_face, 4)]
        for crease in (offset.creases[index] for index in brep_face.brep_edges):
            joints = map(crease.brep_edge.joint, (0.02, 0.25, 0.5, 0.75, 0.98) if crease.sense * offset.by > 0 else ())
            starts += [(joint.point, unit(halfway(*joint.normals))) for joint in joints]
        yield from (add(point, way, share * offset.by) for point, way in starts for share in (0.01, 0.99))


def _has_room(job: Job[Any], offset: OffsetSurface, points: list[Vec]) -> list[bool]:
    """Whether a point that is one wall from a face has clear space beyond it."""
    clear = [point for point in points if offset.is_clear(point, offset.tolerance / 10)]
    clear = [point for point in clear if not offset.open or not offset.is_clear(point, -offset.tolerance)]
    clear = [point for point in clear if not _is_pinched(offset, point)]
    sides = dict(zip(clear, job.call.inputs[0].contains(clear), strict=True)) if clear else {}
    return [sides.get(point) == (offset.by < 0) for point in points]


def _is_pinched(offset: OffsetSurface, point: Vec) -> bool:
    """Whether two walls just meet at the point, as in a rib of exactly two walls, so that no way leads clear."""
    step = 2 * offset.tolerance
    return not any(offset.is_clear(add(point, way, side), -step / 4) for way in AXES for side in (step, -step))


def _in_sharp_corner(offset: OffsetSurface, point: Vec) -> bool:
    return any(crease.brep_edge.touches(point, 3 * offset.depth) for crease in offset.rounded.values())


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
    return any(offset.is_clear(point, offset.depth - offset.tolerance) for point in on_them)


def _is_wide(offset: OffsetSurface, opening: BrepFace) -> bool:
    """Whether any of an open face is clear of the walls. The likeliest places are one wall in from its edges."""
    points = list(opening.samples)
    for edge in (offset.topology.brep_edges[index] for index in opening.brep_edges):
        joint = edge.joint(0.47)
        across = cross(opening.foot(joint.point)[1], joint.tangent)
        points += [opening.foot(add(joint.point, across, side * 1.01 * offset.depth))[0] for side in (1, -1)]
    return any(opening.touches(point, offset.tolerance) and offset.is_clear(point) for point in points)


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
    return sorted((pair for pair in found.values() if pair[0] > 0), reverse=True)


def _failed(job: Job[Any], problem: str, place: Vec | None = None) -> Fault:
    where = f" at {show_point(place)}" if place else ""
    return Fault("shell-failed", f"the kernel got this {job.call.op} wrong: {problem}{where}", place=place)
