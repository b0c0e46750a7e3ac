"""The dimensions of patterns: pitch circles, equal spacing and pitches."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import hypot, pi, remainder, tau

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import ORIGIN, Direction, add, apply, cross, dot, rotation, scaled, subtract
from pacdsl.runtimes.analysis.dimensions.equations import Form, combined, difference
from pacdsl.runtimes.analysis.dimensions.freedoms import Motion, Probe, along, normal_at
from pacdsl.runtimes.analysis.dimensions.layout import (
    Layout,
    anchors,
    angle_dimension,
    numbers,
    times,
    views_along,
    with_coordinate,
)
from pacdsl.runtimes.analysis.dimensions.model import Dimension, PitchCircle, Wording
from pacdsl.runtimes.analysis.dimensions.relations import add_copy
from pacdsl.runtimes.analysis.features.faces import PARALLEL, MeasuredFace
from pacdsl.runtimes.analysis.features.patterns import Ring, Row, Series, bearing
from pacdsl.runtimes.geometry.vectors import AXES, across, unit


def dimension_patterns(layout: Layout) -> None:
    rings, rows = layout.inventory.patterns
    for ring in rings:
        if series := tuple(members for members in ring.series if all(map(layout.has, members))):
            _ring(layout, ring._replace(series=series))
    for row in rows:
        kept = (members for members in row.series if all(map(layout.has, members)))
        together: list[list[Series]] = []
        for members in sorted(kept, key=lambda members: members[0].origin[row.axis]):
            # Rows that start within a pitch of each other are sides of the same things, or are staggered.
            if not together or _start(members, row) > _start(together[-1][0], row) + row.pitch + CLEARANCE:
                together.append([])
            together[-1].append(members)
        for group in together:
            _row(layout, row, group)


def _start(members: Series, row: Row) -> float:
    return members[0].origin[row.axis]


def centre_motion(layout: Layout, ring: Ring) -> Motion:
    return [(AXES[side], layout.freedoms.level(side, ring.centre[side])) for side in range(3) if side != ring.axis]


def _ring(layout: Layout, ring: Ring) -> None:
    direction, centre = AXES[ring.axis], centre_motion(layout, ring)
    about, turn = (rotation(Direction(*direction), tau / ring.copies, point) for point in (ring.centre, ORIGIN))

    def turned(probe: Probe) -> Probe:
        return Probe(apply(about, probe.point), apply(turn, probe.normal))

    for members in ring.series:
        for face, copy in pairwise(members):
            add_copy(layout, face, copy, turned, lambda old, new: along(centre, subtract(new.normal, old.normal)))
    first = ring.series[0][0]
    for side in range(3):
        if side != ring.axis:
            layout.level(side, ring.centre[side]).points.append(
                with_coordinate(ring.centre, ring.axis, first.centroid[ring.axis])
            )
    for members in ring.series:
        if members[0].kind != "plane" and (members[0].world_axis == ring.axis or members[0].kind == "sphere"):
            _pitch_circle(layout, ring, members)
    plain = [members for members in ring.series if members[0] not in layout.inventory.hole_of]
    if plain:
        face = plain[0][0]
        is_hexagon = ring.copies == 6 and len(plain) == 1 and face.kind == "plane" and face.runs_along(direction)
        wording = Wording("HEXAGON" if is_hexagon else f"{times(ring.copies)}EQUALLY SPACED")
        faces = numbers(face for members in plain for face in members)
        normal = normal_at(face, face.point)
        layout.dimensions.append(
            Dimension("note", 0.0, wording, (face.point,), normal, views_along(direction), faces, ring.copies)
        )


def _pitch_circle(layout: Layout, ring: Ring, members: Series) -> None:
    direction, hub = AXES[ring.axis], centre_motion(layout, ring)

    def off_centre_line(face: MeasuredFace) -> float:
        return remainder(bearing(subtract(face.origin, ring.centre), ring.axis), pi / 2)

    face = min(members, key=lambda face: round(abs(off_centre_line(face)) - 1e-3 * off_centre_line(face), 6))
    hole = layout.inventory.hole_of.get(face)
    at = hole.mouth if hole else anchors([face])[0]
    centre = with_coordinate(ring.centre, ring.axis, at[ring.axis])
    spoke = across(subtract(at, centre), direction)
    radius, out = hypot(*spoke), unit(spoke)

    def moves(way: tuple[float, float, float]) -> Form:
        return difference(layout.freedoms.motion(face, at, way), along(hub, way))

    views = views_along(direction)
    known = [circle for circle in layout.pitch_circles if _is_same(circle, PitchCircle(centre, direction, radius))]
    if layout.equations.add(moves(out)) and not known:
        wording = Wording("⌀{}", (2 * radius,))
        layout.dimensions.append(
            Dimension("diameter", 2 * radius, wording, (centre, at), direction, views, numbers(members))
        )
    if not known:
        layout.pitch_circles[PitchCircle(centre, direction, radius)] = None
    # The angle is given even where symmetry implies it, since the holes are made by it.
    layout.equations.add(moves(cross(direction, out)))
    if abs(off_centre_line(face)) > 5 * PARALLEL:
        nearest = max((scaled(axis, sign) for axis in AXES for sign in (1, -1)), key=lambda axis: dot(axis, out))
        angle = angle_dimension(centre, (nearest, out), radius, direction, members)
        said = (other for other in layout.dimensions if other.kind == "angle" and other.direction == direction)
        if not any(
            abs(other.value - angle.value) < PARALLEL
            and _is_same(PitchCircle(other.points[0], direction, 0), PitchCircle(centre, direction, 0))
            for other in said
        ):
            layout.dimensions.append(angle)


def _is_same(one: PitchCircle, other: PitchCircle) -> bool:
    apart = across(subtract(one.centre, other.centre), one.axis)
    return one.axis == other.axis and hypot(*apart, one.radius - other.radius) < CLEARANCE


def _row(layout: Layout, row: Row, together: Sequence[Series]) -> None:
    direction = AXES[row.axis]
    pitch = layout.equations.variable("pitch", together[0][0].number, row.axis)

    def stepped(probe: Probe) -> Probe:
        return Probe(add(probe.point, direction, row.pitch), probe.normal)

    for members in together:
        for face, copy in pairwise(members):
            add_copy(layout, face, copy, stepped, lambda probe, _: combined((probe.normal[row.axis], pitch)))
    if layout.is_news(pitch):
        shown = min(together, key=lambda members: (members[0].world_axis is None, members[0].kind == "plane"))
        first, steps = shown[0], row.copies - 1
        start = anchors([first])
        if first.world_axis is None:
            start = start[:1]
        end = [add(point, direction, steps * row.pitch) for point in start]
        wording = Wording(f"{steps}× {{}} (={{}})", (row.pitch, steps * row.pitch))
        faces = (face for members in together for face in members)
        best_view = None if first.kind == "plane" else first.axis
        layout.add_linear(direction, (start, end), faces, repeats=steps, best_view=best_view, wording=wording)
