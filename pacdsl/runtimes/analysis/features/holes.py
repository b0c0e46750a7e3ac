"""Holes as a shop makes them: a bore with its counterbores, countersinks, floor, thread and fit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import hypot
from typing import NamedTuple

from pacdsl.compiler.callouts import Callout, RememberedHole
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import dot, scaled
from pacdsl.runtimes.analysis.features.faces import Join, MeasuredFace, Snap, grouped
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.kernel.holes import holes_of, remembered_in
from pacdsl.runtimes.kernel.topology import Topology

# A seat that is more times as wide as its bore is a recess or a funnel of its own.
_WIDEST_SEAT = 3.5
# A cone that widens a bore by less than this share is a chamfer.
_LEAST_COUNTERSINK = 0.2


class Seat(NamedTuple):
    """A counterbore, which has a `depth` from its end of the hole, or a countersink, which has an included `angle`."""

    d: float
    depth: float = 0.0
    angle: float = 0.0


class HoleSize(NamedTuple):
    """`depth` is None for a hole that goes through, and `tip` is the included angle of a drill point beyond it.

    The seats at the mouth and at the far end are each in order from the bore outward.
    """

    d: float
    depth: float | None
    tip: float
    seats: tuple[Seat, ...]
    far_seats: tuple[Seat, ...]
    callout: Callout


class DrilledHole(NamedTuple):
    """`axis` points out of the `mouth`. `faces` leave out the chamfers and fillets of its edges.

    It `opens_on` a face at its mouth, and on another at its far end if it goes through.
    """

    size: HoleSize
    mouth: Vec
    axis: Vec
    length: float
    bore: MeasuredFace
    faces: tuple[MeasuredFace, ...]
    opens_on: tuple[MeasuredFace, ...]


def callouts_of(
    topology: Topology, faces: Sequence[MeasuredFace], remembered: Sequence[RememberedHole]
) -> dict[MeasuredFace, Callout]:
    """The thread and the fit of each wall that has one."""
    measured = {face.face: face for face in faces}
    holes = holes_of(topology)
    memories = remembered_in(holes, remembered) if remembered else {}
    found = {}
    for hole in (hole for hole in holes if hole in memories):
        callouts = [memory.callout for memory in memories[hole]]
        fit = next((callout.fit for callout in callouts if callout.fit), "")
        callout = next((callout for callout in callouts if callout.thread), Callout())._replace(fit=fit)
        found.update({measured[face]: callout for face in hole.faces})
    return found


def drilled_holes(
    topology: Topology, faces: Sequence[MeasuredFace], callouts: Mapping[MeasuredFace, Callout]
) -> list[DrilledHole]:
    """Bores that one callout can't describe, such as those with grooves, are left out."""
    measured, snap = {face.face: face for face in faces}, Snap(1e-5)
    bores = [[measured[face] for face in hole.faces] for hole in holes_of(topology) if hole.faces]
    found = (_as_hole(stack, callouts, snap) for stack in _stacks(bores))
    return [hole for hole in found if hole]


def _stacks(bores: Sequence[Sequence[MeasuredFace]]) -> Iterator[list[MeasuredFace]]:
    """Each bore with the faces that carry it on along its axis."""
    walls = {wall for bore in bores for wall in bore}
    reached = []
    for bore in bores:
        members, waiting = dict.fromkeys(bore), list(bore)
        while waiting:
            face = waiting.pop()
            for other in face.neighbours:
                if other not in members and _carries_on(bore[0], face, other, walls):
                    members[other] = None
                    waiting += [other] * (other not in walls)
        reached.append(members)
    sharing = grouped(((face, index) for index, members in enumerate(reached) for face in members), lambda p: p[0])
    links = ((pairs[0][1], index) for pairs in sharing.values() for _, index in pairs[1:])
    for group in linked(len(bores), links):
        yield list(dict.fromkeys(face for index in group for face in reached[index]))


def _carries_on(bore: MeasuredFace, face: MeasuredFace, other: MeasuredFace, walls: set[MeasuredFace]) -> bool:
    radius = bore.analytic.radius
    if other.is_square_to(bore.axis):
        return face.kind != "plane" and _is_floor(other, bore)
    if not bore.is_coaxial(other) or other.kind == "sphere":
        return False
    if other.kind == "cylinder":
        return other in walls and 1 / _WIDEST_SEAT <= other.analytic.radius / radius <= _WIDEST_SEAT
    return _faces_axis(other) and radius <= _WIDEST_SEAT * other.radii[1] <= _WIDEST_SEAT**2 * radius


def _faces_axis(face: MeasuredFace) -> bool:
    if face.kind != "torus":
        return face.analytic.concave
    return sum(dot(join.normal, face.spoke(join.point)) for join in face.joins) < 0


def _is_floor(plane: MeasuredFace, bore: MeasuredFace) -> bool:
    """Whether a wall rises all round it, not much wider than the bore, and nothing stands on it."""
    outer = 0.0
    for join in plane.joins:
        away = hypot(*bore.spoke(join.point))
        if away > _WIDEST_SEAT * bore.analytic.radius:
            return False
        if bore.is_coaxial(join.other) and _faces_axis(join.other):
            rises = join.sense < 0 or (join.sense == 0 and join.other.analytic.concave)
            outer = max(outer, away * rises)
        elif join.sense < 0 or (join.sense == 0 and join.other.analytic.concave):
            return False
    return all(hypot(*bore.spoke(point)) < outer + CLEARANCE for point in plane.border)


def _as_hole(stack: list[MeasuredFace], callouts: Mapping[MeasuredFace, Callout], snap: Snap) -> DrilledHole | None:
    members = set(stack)
    if any(_goes_on(face, join) for face in stack for join in face.joins if join.other not in members):
        return None
    bore = min((face for face in stack if face.kind == "cylinder"), key=lambda face: face.analytic.radius)
    walls = [face for face in stack if face.analytic.continues(bore.analytic)]
    if any(face in callouts for face in stack if face not in walls):
        return None
    spans = {face: face.span(bore.axis) for face in stack}
    start, end = min(spans[wall][0] for wall in walls), max(spans[wall][1] for wall in walls)
    low, high = min(span[0] for span in spans.values()), max(span[1] for span in spans.values())
    rest = sorted((face for face in stack if face not in walls and not _is_blend(face)), key=lambda f: sum(spans[f]))
    below = [face for face in reversed(rest) if sum(spans[face]) / 2 < start + CLEARANCE]
    above = [face for face in rest if sum(spans[face]) / 2 > end - CLEARANCE]
    ends = [_End.of(above, bore, bore.axis, high), _End.of(below, bore, scaled(bore.axis, -1), -low)]
    if len(below) + len(above) != len(rest) or not ends[0] or not ends[1]:
        return None
    outside = [join for face in stack for join in face.joins if join.other not in members]
    if not outside:
        return None

    def surface(end: _End) -> MeasuredFace:
        return max(outside, key=lambda join: dot(join.point, end.outward)).other

    near, far = sorted(
        (ends[0], ends[1]), key=lambda end: (end.floor is not None, -len(end.seats), surface(end).analytic.concave)
    )
    if near.floor is not None:
        return None
    depth = None if far.floor is None else snap(near.level + far.floor)
    near_seats, far_seats = (tuple(Seat(*snap.all(seat)) for seat in end.seats) for end in (near, far))
    size = HoleSize(
        snap(2 * bore.analytic.radius), depth, snap(far.tip), near_seats, far_seats, callouts.get(bore, Callout())
    )
    mouth = bore.on_axis(near.level * dot(near.outward, bore.axis))
    opens_on = (surface(near),) if depth else (surface(near), surface(far))
    return DrilledHole(size, mouth, near.outward, high - low, bore, (*walls, *rest), opens_on)


def _goes_on(face: MeasuredFace, join: Join) -> bool:
    """Whether the hole ends on a floor that is more than its own, or runs on into a bend or a round end."""
    return join.sense < 0 or (join.sense == 0 and face.kind == "cylinder" and join.edge.analytic.kind == "circle")


def _is_blend(face: MeasuredFace) -> bool:
    if face.kind != "cone":
        return face.kind == "torus"
    inner, outer = face.radii
    flats = [other for other in face.neighbours if other.kind == "plane"]
    return bool(flats) and len(face.neighbours) == 2 and outer - inner < _LEAST_COUNTERSINK * inner


class _End(NamedTuple):
    """One end of a hole. `level` and `floor` are along `outward`: where it all ends, and where its full width does."""

    outward: Vec
    level: float
    seats: tuple[Seat, ...] = ()
    floor: float | None = None
    tip: float = 0.0

    @staticmethod
    def of(faces: Sequence[MeasuredFace], bore: MeasuredFace, outward: Vec, level: float) -> _End | None:
        """The faces are in order from the bore. None means that they are no seats, floor or drill point."""
        seats: list[Seat] = []
        shoulder = None
        for face in faces:
            widens = dot(face.axis, outward) > 0
            if face.kind == "cylinder":
                d = 2 * face.analytic.radius
                if shoulder is not None and all(d > seat.d - CLEARANCE for seat in seats):
                    seats.append(Seat(d, level - shoulder))
                elif not seats or abs(seats[-1].d - d) > CLEARANCE:
                    return None
                elif seats[-1].angle:
                    # A countersink that is sunk below the surface.
                    seats.append(Seat(d, level - face.span(outward)[0]))
                shoulder = None
            elif not widens:
                return None if seats or shoulder is not None else _End._closed(faces, bore, outward, level)
            elif face.kind == "plane":
                shoulder = dot(face.origin, outward)
            elif shoulder is None:
                seats.append(Seat(2 * face.radii[1], angle=2 * face.analytic.minor))
            else:
                return None
        return _End(outward, level, tuple(seats)) if shoulder is None else None

    @staticmethod
    def _closed(faces: Sequence[MeasuredFace], bore: MeasuredFace, outward: Vec, level: float) -> _End | None:
        first = faces[0]
        if any(not face.analytic.continues(first.analytic) or abs(_rise(face, first)) > CLEARANCE for face in faces):
            return None
        if first.kind == "plane":
            return _End(outward, level, floor=dot(first.origin, outward))
        full_width = first.span(outward)[0]
        if abs(first.radii[1] - bore.analytic.radius) > CLEARANCE:
            return None
        return _End(outward, level, floor=full_width, tip=2 * first.analytic.minor)


def _rise(face: MeasuredFace, other: MeasuredFace) -> float:
    return dot(face.origin, other.axis) - dot(other.origin, other.axis)
