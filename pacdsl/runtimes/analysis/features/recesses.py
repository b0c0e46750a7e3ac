"""Slots, keyways, pockets, and openings that aren't round."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from math import dist, pi
from typing import Literal, NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.features.blends import Blend, beyond
from pacdsl.runtimes.analysis.features.faces import Join, MeasuredFace, grouped, points_along, sweep
from pacdsl.runtimes.analysis.frames import upward
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import across, perpendiculars, sine, unit

Blends = Mapping[MeasuredFace, Blend]


class Recess(NamedTuple):
    """`centre` is that of the mouth, which `axis` points out of. The `length` is overall, and is measured `along`.

    One that goes through has no `floor`. `ends` are a slot's two round ends, if it has them.
    """

    kind: Literal["slot", "keyway", "pocket", "opening"]
    centre: Vec
    axis: Vec
    along: Vec
    length: float
    width: float
    depth: float
    walls: tuple[MeasuredFace, ...]
    floor: MeasuredFace | None = None
    ends: tuple[MeasuredFace, ...] = ()


def recesses_of(faces: Sequence[MeasuredFace], blends: Blends, in_holes: Collection[MeasuredFace]) -> list[Recess]:
    found: list[Recess] = []
    taken = {*in_holes, *blends}

    def keep(recess: Recess | None) -> None:
        members = [*recess.walls, *filter(None, [recess.floor])] if recess else []
        if recess and recess.floor not in taken and (recess.floor or taken.isdisjoint(members)):
            found.append(recess)
            taken.update(members)

    for slot in _round_ended(faces, blends):
        keep(slot)
    planes = sorted((face for face in faces if face.kind == "plane" and face not in taken), key=lambda f: -f.area)
    floors = [recess for plane in planes if (recess := _above(plane, blends))]
    # The wall of a pocket or an opening looks like the floor of a slot, so those come first.
    for recess in floors:
        keep(recess if recess.kind == "pocket" else None)
    for plane in planes:
        for loop in _inner_loops(plane):
            keep(_opening(plane, loop, blends))
    for recess in floors:
        keep(recess)
    return found


def _round_ended(faces: Sequence[MeasuredFace], blends: Blends) -> Iterator[Recess]:
    def flanks(end: MeasuredFace) -> frozenset[MeasuredFace]:
        return frozenset(j.other for j in end.joins if not j.sense and j.other.kind == "plane")

    arcs = (face for face in faces if face.kind == "cylinder" and face.analytic.concave and face not in blends)
    for sides, ends in grouped(arcs, flanks).items():
        if len(sides) != 2 or len(ends) != 2 or dot(*(side.axis for side in sides)) > 1e-9 - 1:
            continue
        walls, axis = (*ends, *sides), ends[0].axis
        if sine(axis, ends[1].axis) > 1e-6:
            continue
        met = (pair for end in ends for join in end.joins for pair in beyond(end, join, blends))
        floor = next((other for other, sense in met if sense < 0), None)
        if floor is None or floor.is_square_to(axis):
            along = upward(unit(across(subtract(ends[1].origin, ends[0].origin), axis)))
            yield _measured("slot", walls, floor.axis if floor else axis, along, floor, blends)._replace(
                ends=tuple(ends)
            )


def _above(floor: MeasuredFace, blends: Blends) -> Recess | None:
    """A floor that is walled on all four sides is a pocket's, and on two opposite sides a slot's."""
    rising = [(join, other) for join in floor.joins for other, sense in beyond(floor, join, blends) if sense < 0]
    if len({other for _, other in rising}) < 2:
        return None
    along = _grain(floor.joins, floor.axis)
    wall_at = {id(join): other for join, other in rising}
    sides = [
        wall_at.get(id(max(floor.joins, key=lambda join: sign * dot(join.point, direction))))
        for direction in (along, cross(floor.axis, along))
        for sign in (-1, 1)
    ]
    if all(sides):
        inner = {id(join) for loop in _inner_loops(floor) for join in loop}
        walls = tuple(dict.fromkeys(other for join, other in rising if id(join) not in inner))
        return _measured("pocket", walls, floor.axis, along, floor, blends)
    for (one, other), run in ((sides[2:], along), (sides[:2], cross(floor.axis, along))):
        if one and other and one.kind == other.kind == "plane" and dot(one.axis, other.axis) < -0.4:
            return _measured("slot", (one, other), floor.axis, upward(run), floor, blends)
    return None


def _grain(joins: Sequence[Join], normal: Vec) -> Vec:
    """The direction of the longest straight edge."""
    lines = [points_along(join.edge) for join in joins if join.edge.analytic.kind == "line"]
    if not lines:
        return perpendiculars(normal)[0]
    start, end = max(lines, key=lambda ends: dist(*ends))
    return upward(unit(subtract(end, start)))


def _inner_loops(plane: MeasuredFace) -> list[list[Join]]:
    joins = plane.joins
    if len(joins) < 4:
        return []
    at_vertex = grouped(((v, index) for index, join in enumerate(joins) for v in join.edge.vertices), lambda p: p[0])
    links = ((ends[0][1], index) for ends in at_vertex.values() for _, index in ends[1:])
    loops = [[joins[index] for index in group] for group in linked(len(joins), links)]
    if len(loops) == 1:
        return []
    outer = max(loops, key=lambda loop: max(dist(p, plane.origin) for join in loop for p in points_along(join.edge)))
    return [loop for loop in loops if loop is not outer]


def _opening(plane: MeasuredFace, loop: Sequence[Join], blends: Blends) -> Recess | None:
    met = [pair for join in loop for pair in beyond(plane, join, blends)]
    walls = tuple(dict.fromkeys(other for other, _ in met))
    if len(walls) < 2 or any(sense <= 0 for _, sense in met):
        return None
    # A bore with a keyway is listed as those two.
    if any(wall.kind == "cylinder" and sweep([wall]) > 1.4 * pi for wall in walls):
        return None
    members = set(walls)
    for wall in walls:
        if any(sense < 0 and other not in members for j in wall.joins for other, sense in beyond(wall, j, blends)):
            return None
    outward = upward(plane.axis)
    return _measured("opening", walls, outward, _grain(loop, outward), None, blends)


def _measured(
    kind: Literal["slot", "pocket", "opening"],
    walls: tuple[MeasuredFace, ...],
    axis: Vec,
    along: Vec,
    floor: MeasuredFace | None,
    blends: Blends,
) -> Recess:
    sideways = cross(axis, along)
    members = set(walls)
    # The fillets of its corners may reach further than any wall does.
    corners = [
        other
        for wall in walls
        for other in wall.neighbours
        if other in blends and blends[other].supports and members.issuperset(blends[other].supports)
    ]
    is_groove = floor is not None and len(walls) == 2 and kind == "slot"
    start, end = _span([floor] if floor and is_groove else [*walls, *corners], along)
    left, right = _span([*walls, *corners], sideways)
    if is_groove and all(wall.runs_along(axis) for wall in walls):
        left, right = sorted(dot(wall.origin, sideways) for wall in walls)
    spans = [_span([wall, *_edge_blends(wall, members, blends)], axis) for wall in walls]
    bottom = dot(floor.origin, axis) if floor else min(low for low, _ in spans)
    top = (min if is_groove else max)(high for _, high in spans)
    shafts = (
        other for wall in walls for join in wall.joins for other, sense in beyond(wall, join, blends) if sense > 0
    )
    shaft = next((other for other in shafts if other.kind == "cylinder" and other.runs_along(along)), None)
    is_keyway = bool(
        kind == "slot" and floor and shaft and abs(dot(shaft.origin, sideways) - (left + right) / 2) < CLEARANCE
    )
    if shaft and is_keyway:
        # Its depth counts from where the round surface would have been.
        top = dot(shaft.origin, axis) + shaft.analytic.radius * (-1 if shaft.analytic.concave else 1)
    centre = add(add(scaled(along, (start + end) / 2), sideways, (left + right) / 2), axis, top)
    return Recess(
        "keyway" if is_keyway else kind, centre, axis, along, end - start, right - left, top - bottom, walls, floor
    )


def _edge_blends(wall: MeasuredFace, members: set[MeasuredFace], blends: Blends) -> list[MeasuredFace]:
    beside = (blends[other] for other in wall.neighbours if other in blends)
    return [blend.face for blend in beside if wall in blend.supports and not members.issuperset(blend.supports)]


def _span(faces: Sequence[MeasuredFace], direction: Vec) -> tuple[float, float]:
    lows, highs = zip(*(face.span(direction) for face in faces), strict=True)
    return min(lows), max(highs)
