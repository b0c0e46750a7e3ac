"""The dimensions of patterns: pitch circles, equal spacing and pitches."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import hypot, pi, remainder, tau

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import ORIGIN, Direction, add, apply, cross, rotation, subtract
from pacdsl.runtimes.analysis.dimensions.equations import Form, combined, difference
from pacdsl.runtimes.analysis.dimensions.freedoms import Motion, Probe, along, normal_at
from pacdsl.runtimes.analysis.dimensions.holes import bores_of_many_sizes
from pacdsl.runtimes.analysis.dimensions.layout import (
    Layout,
    anchors,
    angle_dimension,
    nearest_axis,
    numbers,
    times,
    with_coordinate,
)
from pacdsl.runtimes.analysis.dimensions.model import Dimension, PitchCircle, Wording
from pacdsl.runtimes.analysis.dimensions.relations import add_copy
from pacdsl.runtimes.analysis.features.faces import PARALLEL, MeasuredFace, grouped
from pacdsl.runtimes.analysis.features.holes import DrilledHole
from pacdsl.runtimes.analysis.features.patterns import Ring, Row, Series, bearing
from pacdsl.runtimes.geometry.vectors import AXES, across, unit

# With fewer lines, or fewer holes on each, an even spacing may be chance.
_FEWEST_STEPS, _FEWEST_ON_A_LINE = 3, 3


def dimension_patterns(layout: Layout) -> None:
    rings, rows = layout.inventory.patterns
    tabled = bores_of_many_sizes(layout)

    def is_placed(face: MeasuredFace) -> bool:
        return layout.has(face) and face not in tabled

    for ring in rings:
        if series := tuple(members for members in ring.series if all(map(is_placed, members))):
            _ring(layout, ring._replace(series=series))
    for row in rows:
        kept = (members for members in row.series if all(map(is_placed, members)))
        together: list[list[Series]] = []
        for members in sorted(kept, key=lambda members: members[0].origin[row.axis]):
            # Rows that start within a pitch of each other are sides of the same things, or are staggered.
            if not together or _start(members, row) > _start(together[-1][0], row) + row.pitch + CLEARANCE:
                together.append([])
            together[-1].append(members)
        for group in together:
            _row(layout, row, group)
    _lattices(
        layout, [hole for hole in layout.inventory.holes if hole.bore.world_axis is not None and is_placed(hole.bore)]
    )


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
    hub = with_coordinate(ring.centre, ring.axis, ring.series[0][0].centroid[ring.axis])
    for side in (side for side in range(3) if side != ring.axis):
        layout.centre_line_at(side, hub[side])
        layout.add_point(hub, layout.level(side, hub[side], ring.axis))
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
        layout.dimensions.append(Dimension("note", 0.0, wording, (face.point,), normal, direction, faces, ring.copies))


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

    def moves(way: Vec) -> Form:
        return difference(layout.freedoms.motion(face, at, way), along(hub, way))

    known = [circle for circle in layout.pitch_circles if _is_same(circle, PitchCircle(centre, direction, radius))]
    # The circle and the angle are given even where symmetry implies them, since the holes are made by them.
    layout.equations.add(moves(out))
    layout.equations.add(moves(cross(direction, out)))
    if not known:
        wording = Wording("⌀{}", (2 * radius,))
        layout.dimensions.append(
            Dimension("diameter", 2 * radius, wording, (centre, at), direction, direction, numbers(members))
        )
        layout.pitch_circles[PitchCircle(centre, direction, radius)] = None
    if abs(off_centre_line(face)) > 5 * PARALLEL:
        angle = angle_dimension(centre, (nearest_axis(out), out), radius, direction, members)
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
        wording = _pitch_wording(steps, row.pitch)
        faces = (face for members in together for face in members)
        best_view = None if first.kind == "plane" else first.axis
        layout.add_linear(direction, (start, end), faces, repeats=steps, best_view=best_view, wording=wording)


def _lattices(layout: Layout, holes: Sequence[DrilledHole]) -> None:
    """Holes that aren't in full rows may still stand on lines at one pitch, as in a perforated disc."""
    for along_axis, parallel in grouped(holes, lambda hole: hole.bore.world_axis).items():
        for alike in (parallel, *grouped(parallel, lambda hole: hole.size).values()):
            for axis in (axis for axis in range(3) if axis != along_axis):
                _lattice(layout, [hole.bore for hole in alike], axis)


def _lattice(layout: Layout, bores: Sequence[MeasuredFace], axis: int) -> None:
    lines = layout.by_place(bores, axis)
    if (steps := len(lines) - 1) < _FEWEST_STEPS or len(bores) < _FEWEST_ON_A_LINE * len(lines):
        return
    places = [line[0].origin[axis] for line in lines]
    pitch = (places[-1] - places[0]) / steps
    if all(abs(place - places[0] - step * pitch) < CLEARANCE for step, place in enumerate(places)):
        levels = [layout.freedoms.level(axis, place, bores[0].world_axis) for place in places]
        if layout.is_news(*(difference(*pair) for pair in pairwise(levels))):
            ends, wording = (anchors(lines[0]), anchors(lines[-1])), _pitch_wording(steps, pitch)
            layout.add_linear(AXES[axis], ends, bores, repeats=steps, best_view=bores[0].axis, wording=wording)


def _pitch_wording(steps: int, pitch: float) -> Wording:
    return Wording(f"{steps}× {{}} (={{}})", (pitch, steps * pitch))
