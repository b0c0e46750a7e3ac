"""Works out the legs of a route that are given by tangents, radii and angles."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Annotated, NamedTuple

from pacdsl.compiler import paths
from pacdsl.compiler.instructions import Loop
from pacdsl.compiler.paths import shown
from pacdsl.compiler.placement import same
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.compiler.values import Segment
from pacdsl.compiler.vectors import Point, Triple, add, cos_sin, cross, direction, dot, subtract
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_angle, show_length, show_point

_EXPLICIT = frozenset({"line", "through", "center", "spline"})


class Angled(NamedTuple):
    """A straight leg at an angle, which is `size` long or ends where its u or v is `size`."""

    kind: str
    size: float
    angle: float


class Rounded(NamedTuple):
    """An arc to `point`, or with the kind `via` round it. The radius is negative for a turn to the right."""

    kind: str
    point: Point
    radius: float


# To a plan, all of these are Segments.
Step = Annotated[Segment | Angled | Rounded, types.SEGMENT]


class _Pulley(NamedTuple):
    """Points in the plane are complex numbers. A point is a pulley of radius 0."""

    centre: complex
    radius: float

    def touched(self, heading: complex) -> complex:
        return self.centre - 1j * self.radius * heading


def legs_of(route: Sequence[Step], *, closed: bool) -> Loop:
    explicit = [step for step in route if isinstance(step, Segment) and step.kind in _EXPLICIT]
    return paths.legs_of(explicit if len(explicit) == len(route) else _Pen(route, closed).drawn, closed=closed)


def _flat(point: Triple) -> complex:
    return complex(point[0], point[1])


def _shown(point: complex) -> str:
    return show_point((point.real, point.imag))


def _pulley(step: Step) -> _Pulley | None:
    return _Pulley(_flat(step.point), step.radius) if isinstance(step, Rounded) and step.kind == "via" else None


class _Pen:
    """Follows a route. `drawn` is the same route in points, splines and arcs through points."""

    def __init__(self, route: Sequence[Step], closed: bool) -> None:
        self.drawn: list[Segment] = []
        # The pulley that the pen is on, and the way that it left the last straight.
        self._on = first = _pulley(route[0])
        self._heading: Triple | None = None
        self._first_heading = 0j
        if isinstance(route[0], Segment) and route[0].kind == "line":
            self.drawn.append(route[0])
            self._heading = _closing_heading(route) if closed and route[1].kind == "tangent" else None
        elif not (first and closed):
            raise Fault("bad-route", "a route must start with a point", "only a closed route may start with a `via`")
        for step in route[1:]:
            self._follow(step)
        if first:
            self._go_round(first)
            if not self.drawn:
                raise Fault("bad-route", "a `via` needs a point or another `via` to go to", "or use a `circle`")
            self._leave(self._first_heading)
        elif self._on:
            if not closed:
                raise Fault("bad-route", "an open route can't end with a `via`", "add a point or a `line_to` after it")
            self._follow(route[0])

    @property
    def _here(self) -> Point:
        return self.drawn[-1].end

    def _level(self, point: complex) -> Point:
        return Point(point.real, point.imag, self._here.z if self.drawn else 0.0)

    def _follow(self, step: Step) -> None:
        if pulley := _pulley(step):
            self._go_round(pulley)
        elif isinstance(step, Angled):
            self._go_at_angle(step)
        elif self._on and isinstance(step, Segment) and step.kind == "line":
            self._check_level(step.end, "a `via`")
            self._go_round(_Pulley(_flat(step.end), 0.0))
        elif self._on:
            message = f"a curved leg follows the `via` at {_shown(self._on.centre)}, so it isn't clear where it starts"
            raise Fault("bad-route", message, "put a point of the circle between them, or make the arc a `via` too")
        elif isinstance(step, Rounded):
            self._check_level(step.point, "an arc with `r=`")
            self._draw(_arc_of_radius(self._here, step.point, step.radius))
        elif step.kind == "tangent":
            self._draw(_tangent_arc(self._here, self._arriving(), step.end))
        else:
            self._draw(step)

    def _check_level(self, point: Point, what: str) -> None:
        if abs(point.z - self._level(0).z) > TOUCHING:
            message = f"{what} lies parallel to XY, but {show_point(point)} is at another height"
            raise Fault("not-flat", message, "draw the route level, and then `move` or `rotate` it", place=point)

    def _draw(self, segment: Segment) -> None:
        if segment.kind != "line" or not same(self._here, segment.end):
            self.drawn.append(segment)
            self._heading = None

    def _arriving(self) -> Triple:
        if self._heading:
            return self._heading
        if len(self.drawn) < 2:
            hint = "put a straight leg first, or give `r=`, `through=` or `center=`"
            raise Fault("bad-route", "this `arc_to` has no leg before it to be tangent to", hint, place=self._here)
        (leg,) = paths.legs_of([Segment(self.drawn[-2].end), self.drawn[-1]], closed=False)
        return _spline_heading(leg[1:]) if leg[0] == "spline" else paths.heading(leg, at_end=True)

    def _go_round(self, pulley: _Pulley) -> None:
        start = self._on or _Pulley(_flat(self._here), 0.0)
        if abs(start.centre - pulley.centre) + abs(start.radius - pulley.radius) < TOUCHING:
            return
        heading, touching = _common_tangent(start, pulley)
        arrival = pulley.touched(heading)
        self._leave(heading, arrival if touching else None)
        if not touching:
            self._draw(Segment(self._level(arrival)))
        self._on, self._heading = pulley if pulley.radius else None, (heading.real, heading.imag, 0.0)

    def _leave(self, heading: complex, at: complex | None = None) -> None:
        """Goes round the pulley, if the pen is on one, until it has that heading."""
        if not (pulley := self._on):
            return
        self._on, end = None, self._level(pulley.touched(heading) if at is None else at)
        if not self.drawn:
            self._first_heading = heading
            self.drawn.append(Segment(end))
            return
        arriving, sense = _flat(self._arriving()), math.copysign(1, pulley.radius)
        sweep = sense * cmath.phase(heading / arriving) % math.tau
        if (math.tau - sweep) * abs(pulley.radius) > 10 * TOUCHING:
            middle = pulley.touched(arriving * cmath.rect(1, sense * sweep / 2))
            self._draw(_arc_through(self._here, self._level(middle), end))

    def _go_at_angle(self, step: Angled) -> None:
        heading = complex(*cos_sin(step.angle))
        self._leave(heading)
        length = step.size
        if step.kind != "length":
            at, rate = (self._here.x, heading.real) if step.kind == "u" else (self._here.y, heading.imag)
            if abs(rate) < 1e-12 or (length := (step.size - at) / rate) < -TOUCHING:
                message = f"going from {shown(self._here)} at {show_angle(step.angle)}, the route never gets to "
                back = show_angle((step.angle + math.pi) % math.tau)
                hint = "give `length=` instead" if abs(rate) < 1e-12 else f"it lies behind, at `angle={back}`"
                raise Fault("bad-route", f"{message}{step.kind}={show_length(step.size)}", hint, place=self._here)
        self._draw(Segment(self._level(_flat(self._here) + length * heading)))
        self._heading = heading.real, heading.imag, 0.0


def _closing_heading(route: Sequence[Step]) -> Triple | None:
    """The way that a closed route comes back to its first point, if its last step alone says so."""
    first, last = route[0], route[-1]
    assert isinstance(first, Segment)
    if pulley := _pulley(last):
        heading, _ = _common_tangent(pulley, _Pulley(_flat(first.end), 0.0))
        return heading.real, heading.imag, 0.0
    end = last.end if isinstance(last, Segment) else last.point if isinstance(last, Rounded) else first.end
    return None if same(end, first.end) else direction(subtract(first.end, end))


def _common_tangent(start: _Pulley, end: _Pulley) -> tuple[complex, bool]:
    """The heading of the straight from one to the other, and whether they touch so that it has no length."""
    between, step = end.centre - start.centre, end.radius - start.radius
    gap = abs(between) - abs(step)
    # People type a point of a circle to a few decimals, so it may be a little inside.
    if gap < -CLEARANCE or abs(between) < TOUCHING:
        raise _no_tangent(start, end)
    touching = gap < TOUCHING
    heading = between / complex(0 if touching else math.sqrt(gap * (abs(between) + abs(step))), step)
    return heading / abs(heading), touching


def _no_tangent(start: _Pulley, end: _Pulley) -> Fault:
    small, large = sorted((start, end), key=lambda pulley: abs(pulley.radius))
    apart, via = abs(end.centre - start.centre), f"the `via` at {_shown(large.centre)}"
    if not small.radius:
        problem, largest = f"{_shown(small.centre)} is inside {via}", apart
    elif small.radius * large.radius > 0:
        problem, largest = f"the `via` at {_shown(small.centre)} is inside {via}", apart + abs(small.radius)
    else:
        problem = f"{via} overlaps that at {_shown(small.centre)}, which turns the other way"
        largest = apart - abs(small.radius)
    hint = "move them apart"
    if min(largest, apart) > CLEARANCE:
        hint += f", or give {via} at most d={show_length(2 * largest)} (r={show_length(largest)})"
    place = (large.centre.real, large.centre.imag, 0.0)
    return Fault("no-tangent", f"{problem}, so no straight is tangent to both", hint, place=place)


def _arc_through(start: Point, middle: Point, end: Point) -> Segment:
    """An arc that is too shallow to tell from its chord is that chord."""
    shallow = math.dist(add(start, subtract(end, start), 0.5), middle) < 2 * TOUCHING
    return Segment(end) if shallow else Segment(end, "through", (middle,))


def _tangent_arc(start: Point, heading: Triple, end: Point) -> Segment:
    paths.check_arc_ends(start, end)
    chord = direction(subtract(end, start))
    if dot(chord, heading) < 0 and math.hypot(*cross(chord, heading)) < 1e-6:
        message = f"{shown(end)} is straight behind the leg that ends at {shown(start)}, so no tangent arc gets there"
        raise Fault("impossible-arc", message, "move it to one side", place=end)
    to_middle = direction(add(heading, chord))
    return _arc_through(start, Point(*add(start, to_middle, math.dist(start, end) / 2 / dot(to_middle, chord))), end)


def _arc_of_radius(start: Point, end: Point, radius: float) -> Segment:
    paths.check_arc_ends(start, end)
    chord = _flat(end) - _flat(start)
    half = abs(chord) / 2
    if abs(radius) < half - CLEARANCE:
        message = f"r={show_length(abs(radius))} can't span from {shown(start)} to {shown(end)}"
        raise Fault("impossible-arc", f"{message}; the smallest is {show_length(half)}", place=end)
    rise = half**2 / (max(abs(radius), half) + (math.sqrt(radius**2 - half**2) if abs(radius) > half + 1e-9 else 0))
    middle = _flat(start) + chord / 2 - 1j * chord / abs(chord) * math.copysign(rise, radius)
    return _arc_through(start, Point(middle.real, middle.imag, start.z), end)


def _spline_heading(points: Sequence[Triple]) -> Triple:
    """A spline ends along the polynomial through its last four points, by chord length."""
    last, *others = points[:-5:-1]
    marks = list(accumulate(math.dist(*pair) for pair in pairwise([last, *others])))
    heading: Triple = (0.0, 0.0, 0.0)
    for point, mark in zip(others, marks, strict=True):
        weight = math.prod(other / (other - mark) for other in marks if other != mark) / mark
        heading = add(heading, subtract(last, point), weight)
    return direction(heading)
