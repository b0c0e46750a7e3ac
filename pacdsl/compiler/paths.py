"""From a route of points, arcs and splines to the legs of a curve, with its corners rounded."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pacdsl.compiler.instructions import Leg, Loop, Vec
from pacdsl.compiler.placement import same, too_far
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.values import Segment
from pacdsl.compiler.vectors import Triple, add, cross, direction, dot, scaled, subtract, vec
from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point

# People type a point on a circle to a few decimals.
_RADIUS_SLACK = 0.01


def shown(point: Triple) -> str:
    return show_point(point if point[2] else point[:2])


def within_reach(points: Sequence[Triple]) -> list[Vec]:
    if any(abs(part) > limits.COORDINATE_MM for point in points for part in point):
        raise too_far()
    return [vec(point) for point in points]


def legs_of(route: Sequence[Segment], *, closed: bool) -> Loop:
    if not route or route[0].kind != "line":
        raise Fault(
            "bad-route", "a route must start with a point", "an arc or a spline goes on from the point before it"
        )
    here = first = vec(route[0].end)
    legs: list[Leg] = []
    for segment in route[1:]:
        end, *via = within_reach([segment.end, *segment.via])
        if same(end, first):
            end = first
        if segment.kind == "spline":
            legs.append(("spline", *distinct([here, *via, end])))
        elif segment.kind != "line":
            legs.append(arc(here, end, via[0], about=segment.kind == "center"))
        elif same(here, end):
            continue
        else:
            legs.append(("line", here, end))
        here = end
    if closed and not same(here, first):
        legs.append(("line", here, within_reach([first])[0]))
    if not legs:
        raise Fault("bad-route", "a route needs at least two different points")
    return tuple(legs)


def distinct(points: Sequence[Vec]) -> list[Vec]:
    """A spline's points, without one that repeats the one before it."""
    kept = [*points[:1], *(point for before, point in pairwise(points) if not same(before, point))]
    if len(kept) < 2:
        raise Fault("bad-route", "a spline needs at least two different points")
    return kept


def check_arc_ends(start: Vec, end: Vec) -> None:
    if same(start, end):
        raise Fault(
            "impossible-arc", f"this arc starts and ends at {shown(end)}", "draw a whole circle as two arcs", place=end
        )


def arc(start: Vec, end: Vec, other: Vec, *, about: bool) -> Leg:
    """Through the other point, or the shorter way about it."""
    check_arc_ends(start, end)
    chord = subtract(end, start)
    off_line = math.hypot(*cross(direction(chord), subtract(other, start)))
    if not about:
        if off_line < TOUCHING:
            message = f"no arc goes from {shown(start)} through {shown(other)} to {shown(end)}: they are in one line"
            raise Fault("impossible-arc", message, "move `through=` off that line", place=other)
        return ("arc", start, other, end)
    radii = math.dist(start, other), math.dist(end, other)
    if abs(radii[0] - radii[1]) > _RADIUS_SLACK:
        near, far = map(show_length, radii)
        message = f"the centre {shown(other)} is {near} from the arc's start but {far} from its end"
        raise Fault("impossible-arc", message, "put both ends on one circle, or use `through=`", place=other)
    if off_line < TOUCHING:
        message = f"the arc from {shown(start)} to {shown(end)} is a half circle, so neither way round is the shorter"
        raise Fault("impossible-arc", message, "say which way it bulges with `through=`", place=other)
    outward = direction(add(direction(subtract(start, other)), direction(subtract(end, other))))
    return ("arc", start, add(other, outward, sum(radii) / 2), end)


def arc_centre(start: Triple, middle: Triple, end: Triple) -> Vec:
    a, b = subtract(start, middle), subtract(end, middle)
    normal = cross(a, b)
    return add(middle, cross(subtract(scaled(b, dot(a, a)), scaled(a, dot(b, b))), normal), 0.5 / dot(normal, normal))


def heading(leg: Leg, *, at_end: bool) -> Triple:
    if leg[0] != "arc":
        return direction(subtract(leg[-1], leg[-2]) if at_end else subtract(leg[2], leg[1]))
    _, start, middle, end = leg
    turning = direction(cross(subtract(middle, start), subtract(end, middle)))
    return direction(cross(turning, subtract(end if at_end else start, arc_centre(start, middle, end))))


class _Bend(NamedTuple):
    setback: float
    arc: Leg


def _bend(before: Leg, after: Leg, radius: float) -> _Bend | None:
    corner, inward, outward = before[-1], heading(before, at_end=True), heading(after, at_end=False)
    turn = math.atan2(math.hypot(*cross(inward, outward)), dot(inward, outward))
    if turn < 1e-6:
        return None
    if before[0] != "line" or after[0] != "line":
        hint = "`round` bends a path between straight legs; draw this bend with `arc_to`"
        raise Fault("doesnt-fit", f"the corner at {shown(corner)} is beside a curved leg", hint, place=corner)
    if math.pi - turn < 1e-6:
        raise Fault("doesnt-fit", f"the route turns straight back at {shown(corner)}, so no bend fits", place=corner)
    setback = radius * math.tan(turn / 2)
    middle = add(corner, direction(subtract(outward, inward)), radius / math.cos(turn / 2) - radius)
    return _Bend(setback, ("arc", add(corner, inward, -setback), middle, add(corner, outward, setback)))


def rounded(legs: Loop, radius: float) -> Loop:
    """A bend at each corner. It may use up a whole leg."""
    bends = [_bend(before, after, radius) for before, after in pairwise(legs)]
    bends.append(_bend(legs[-1], legs[0], radius) if legs[0][1] == legs[-1][-1] else None)
    needs = [sum(bend.setback for bend in (bends[index - 1], bends[index]) if bend) for index in range(len(legs))]
    room, tightest = min(
        (math.dist(leg[1], leg[-1]) / need if need else math.inf, leg) for leg, need in zip(legs, needs, strict=True)
    )
    if room < 1 - 1e-9:
        message = f"round={show_length(radius)} doesn't fit the leg from {shown(tightest[1])} to {shown(tightest[-1])}"
        raise Fault("doesnt-fit", f"{message}; the largest is {show_length(radius * room)}", place=tightest[1])
    made: list[Leg] = []
    for index, leg in enumerate(legs):
        before, after = bends[index - 1], bends[index]
        start, end = before.arc[-1] if before else leg[1], after.arc[1] if after else leg[-1]
        if leg[0] != "line":
            made.append(leg)
        elif not same(start, end):
            made.append(("line", start, end))
        if after:
            made.append(after.arc)
    # Where a leg was used up, its neighbours must meet exactly.
    ends = [made[-1][-1] if same(made[-1][-1], made[0][1]) else made[0][1], *(leg[-1] for leg in made)]
    return tuple((leg[0], start, *leg[2:]) for leg, start in zip(made, ends, strict=False))
