"""Slots, keyways, pockets, and openings that aren't round."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from math import dist
from typing import Literal, NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.features.blends import Blend, beyond
from pacdsl.runtimes.analysis.features.faces import MOST_OF_A_TURN, Join, MeasuredFace, grouped, points_along, sweep
from pacdsl.runtimes.analysis.frames import upward
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import across, perpendiculars, sine, unit

Blends = Mapping[MeasuredFace, Blend]
Kind = Literal["slot", "keyway", "pocket", "opening"]
Span = tuple[float, float]


class Recess(NamedTuple):
    """`centre` is that of the mouth, which `axis` points out of. The `length` is overall, and is measured `along`.

    One that goes through has no `floor`. `ends` are a slot's two round ends, if it has them.
    """

    kind: Kind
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
        if not recess or recess.floor in taken:
            return
        # Pockets may share walls, as the bays of a tray do.
        shares = recess.kind == "pocket" or (recess.floor and not taken.issuperset(recess.walls))
        if shares or taken.isdisjoint(recess.walls):
            found.append(recess)
            taken.update(recess.walls, filter(None, [recess.floor]))

    for slot in _round_ended(faces, blends):
        keep(slot)
    planes = sorted((face for face in faces if face.kind == "plane" and face not in taken), key=lambda f: -f.area)
    floors = [recess for plane in planes if (recess := _above(plane, blends))]
    # The wall of a pocket or an opening looks like the floor of a slot, so those come first.
    for recess in floors:
        keep(recess if recess.kind == "pocket" or len(recess.walls) > 2 else None)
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
            slot = _all_round("slot", walls, floor, along, floor.axis if floor else axis, blends)
            yield _as_keyway(slot._replace(ends=tuple(ends)), blends)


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
    if len(walled := [side for side in sides if side]) == 4:
        inner = {id(join) for loop in _inner_loops(floor) for join in loop}
        walls = tuple(dict.fromkeys(other for join, other in rising if id(join) not in inner))
        sideways = cross(floor.axis, along)
        spans = _between(walled[0], walled[1], along), _between(walled[2], walled[3], sideways)
        top = min(_height(wall, walls, floor.axis, blends)[1] for wall in walled)
        pocket = _recess("pocket", walls, floor, (along, floor.axis), (*spans, (dot(floor.origin, floor.axis), top)))
        return _as_keyway(pocket, blends)
    for (one, other), run in ((sides[2:], along), (sides[:2], cross(floor.axis, along))):
        if one and other and one.kind == other.kind == "plane" and dot(one.axis, other.axis) < -0.4:
            return _groove(floor, (one, other), upward(run), blends)
    return None


def _between(low: MeasuredFace, high: MeasuredFace, direction: Vec) -> Span:
    return low.span(direction)[0], high.span(direction)[1]


def _groove(floor: MeasuredFace, walls: tuple[MeasuredFace, MeasuredFace], along: Vec, blends: Blends) -> Recess | None:
    """Its length is what its walls share, since a cross hole may have parted its floor."""
    starts, ends = zip(*(wall.span(along) for wall in walls), strict=True)
    start, end = floor.span(along)
    if 4 * (end - start) < min(ends) - max(starts):
        # It is the top of a rib between two walls.
        return None
    top = min(_height(wall, walls, floor.axis, blends)[1] for wall in walls)
    length, width = (min(start, max(starts)), max(end, min(ends))), _span(walls, cross(floor.axis, along))
    groove = _recess("slot", walls, floor, (along, floor.axis), (length, width, (dot(floor.origin, floor.axis), top)))
    return _as_keyway(groove, blends)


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
    if any(wall.kind == "cylinder" and sweep([wall]) > MOST_OF_A_TURN for wall in walls):
        return None
    members = set(walls)
    for wall in walls:
        if any(sense < 0 and other not in members for j in wall.joins for other, sense in beyond(wall, j, blends)):
            return None
    outward = upward(plane.axis)
    return _all_round("opening", walls, None, _grain(loop, outward), outward, blends)


def _all_round(
    kind: Kind, walls: tuple[MeasuredFace, ...], floor: MeasuredFace | None, along: Vec, axis: Vec, blends: Blends
) -> Recess:
    """Of walls that close up. The fillets of its corners may reach further than any of them."""
    beside = (blends[other] for wall in walls for other in wall.neighbours if other in blends)
    outline = [*walls, *(blend.face for blend in beside if blend.supports and set(blend.supports) <= set(walls))]
    lows, highs = zip(*(_height(wall, walls, axis, blends) for wall in walls), strict=True)
    spans = _span(outline, along), _span(outline, cross(axis, along)), (min(lows), max(highs))
    return _recess(kind, walls, floor, (along, axis), spans)


def _recess(
    kind: Kind,
    walls: tuple[MeasuredFace, ...],
    floor: MeasuredFace | None,
    directions: tuple[Vec, Vec],
    spans: tuple[Span, Span, Span],
) -> Recess:
    """The directions are along it and out of it, and the spans along, across and out."""
    along, axis = directions
    centre = add(add(scaled(along, sum(spans[0]) / 2), cross(axis, along), sum(spans[1]) / 2), axis, spans[2][1])
    length, width, depth = (high - low for low, high in spans)
    return Recess(kind, centre, axis, along, length, width, depth, walls, floor)


def _as_keyway(slot: Recess, blends: Blends) -> Recess:
    """A slot along the middle of a shaft or a bore is one. Its depth counts from where that surface would have been."""
    sideways = cross(slot.axis, slot.along)
    for other, sense in (pair for wall in slot.walls for join in wall.joins for pair in beyond(wall, join, blends)):
        offset = subtract(other.origin, slot.centre)
        is_shaft = sense > 0 and other.kind == "cylinder" and other.runs_along(slot.along)
        if slot.floor and is_shaft and abs(dot(offset, sideways)) < CLEARANCE:
            rise = dot(offset, slot.axis) + other.analytic.radius * (-1 if other.analytic.concave else 1)
            return slot._replace(kind="keyway", centre=add(slot.centre, slot.axis, rise), depth=slot.depth + rise)
    return slot


def _height(wall: MeasuredFace, walls: Sequence[MeasuredFace], axis: Vec, blends: Blends) -> Span:
    """With the blends of its top and bottom edges."""
    beside = (blends[other] for other in wall.neighbours if other in blends)
    edges = (blend for blend in beside if wall in blend.supports and not set(blend.supports) <= set(walls))
    return _span([wall, *(blend.face for blend in edges)], axis)


def _span(faces: Sequence[MeasuredFace], direction: Vec) -> Span:
    lows, highs = zip(*(face.span(direction) for face in faces), strict=True)
    return min(lows), max(highs)
