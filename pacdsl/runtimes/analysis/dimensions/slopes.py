"""The dimensions of what isn't square to the world's axes: sloping faces, cones, and tilted cylinders and holes.

Each such face offers several dimensions, and takes those that tell something new. Round figures go first, since they
are likely to be what the designer typed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import asin, dist, pi, radians, remainder, tan
from typing import NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.dimensions.corners import Corner, corners_of
from pacdsl.runtimes.analysis.dimensions.equations import Form, combined, difference
from pacdsl.runtimes.analysis.dimensions.freedoms import Probe, along, hinge_of, normal_at
from pacdsl.runtimes.analysis.dimensions.layout import (
    MOST_DIMENSIONS,
    ODD,
    Layout,
    angle_dimension,
    axis_ends,
    is_round_angle,
    nearest_axis,
    numbers,
    oddness,
    rounds_a_corner,
    show_degrees,
    times,
    with_coordinate,
)
from pacdsl.runtimes.analysis.dimensions.locations import coordinate_ends
from pacdsl.runtimes.analysis.dimensions.model import Dimension, PitchCircle, Wording
from pacdsl.runtimes.analysis.dimensions.patterns import centre_motion
from pacdsl.runtimes.analysis.dimensions.sizes import circle_dimension, middle_of
from pacdsl.runtimes.analysis.features.faces import OVER_HALF_A_TURN, PARALLEL, MeasuredFace, Snap, grouped, sweep
from pacdsl.runtimes.analysis.features.patterns import Ring, bearing
from pacdsl.runtimes.analysis.frames import upward
from pacdsl.runtimes.geometry.vectors import AXES, across, perpendiculars, unit

_STEEPEST_DRAFT = radians(10.1)
_FEWEST_DRAFTED = 4
_MOST_PARALLEL = 200


class _Offer(NamedTuple):
    """A dimension that could be given, which `give` adds to the layout."""

    oddness: int
    equation: Form
    give: Callable[[], None]


def dimension_draft(layout: Layout) -> None:
    """Many faces at one small angle to an axis share a note."""
    snap = Snap(PARALLEL)
    drafted = (
        (face, axis, snap(angle))
        for face in layout.faces
        for axis in range(3)
        if 0 < (angle := _draft(face, axis)) < _STEEPEST_DRAFT and is_round_angle(angle)
    )
    for (axis, angle), found in grouped(drafted, lambda entry: entry[1:]).items():
        faces = [face for face, *_ in found]
        freedoms = layout.freedoms
        tilts = (freedoms.taper(face) if face.kind == "cone" else freedoms.turn(face)[0][1] for face in faces)
        if len(faces) >= _FEWEST_DRAFTED and layout.is_news(*tilts):
            face = max(faces, key=lambda face: face.area)
            point, normal = face.face.brep_faces[0].foot(face.point)
            wording = Wording(f"DRAFT {show_degrees(angle)} ON {len(faces)} FACES")
            # The face is seen most nearly edge on, from the side.
            view = min(AXES, key=lambda sight: abs(dot(sight, normal)) + sight[axis])
            layout.dimensions.append(
                Dimension("note", angle, wording, (point,), normal, view, numbers(faces), len(faces))
            )


def _draft(face: MeasuredFace, axis: int) -> float:
    if face.kind == "cone":
        return face.analytic.minor if face.world_axis == axis else 0.0
    is_drafted = face.kind == "plane" and (axis == 2 or hinge_of(face) not in (None, 2))
    return asin(min(abs(face.axis[axis]), 1.0)) if is_drafted else 0.0


def dimension_slopes(layout: Layout, *, only_round: bool) -> None:
    freedoms = layout.freedoms
    rings = layout.inventory.ring_of
    sloped = [
        face for face in layout.faces if face.kind == "cone" or (face.world_axis is None and face.kind != "sphere")
    ]

    def slope(face: MeasuredFace) -> tuple[object, ...]:
        if face.kind == "cone":
            return tuple(freedoms.taper(face))
        return face.kind, freedoms.snap.all(scaled(upward(face.axis), 20))

    def likeness(face: MeasuredFace) -> tuple[float, ...]:
        sizes = (*face.axis, *face.radii, *face.analytic[4:6]) if face.kind == "cone" else ()
        return freedoms.snap.all(sizes)

    parallel, alike = grouped(sloped, slope), grouped(sloped, likeness)

    def rank(face: MeasuredFace) -> tuple[float, ...]:
        # The dimensions of a ring gather on the copy that is nearest to a centre line.
        ring = rings.get(face)
        away = abs(bearing(subtract(face.centroid, ring.centre), ring.axis) - 1e-3) if ring else 0.0
        return rounds_a_corner(face), face.kind == "plane", round(away, 1), -round(face.area, 2)

    for face in sorted(sloped, key=rank):
        if len(layout.dimensions) >= MOST_DIMENSIONS or face in layout.left_to_model or freedoms.is_fixed(face):
            continue
        corners = corners_of(layout, face)
        offers = [
            *(offer for corner in corners for offer in _diameters(layout, face, corner, alike[likeness(face)])),
            *_thicknesses(layout, face, parallel[slope(face)]),
            *(offer for corner in corners if face in rings for offer in _polar(layout, face, corner, rings[face])),
            *_angles(layout, face, corners),
            *(offer for corner in corners for offer in _coordinates(layout, face, corner)),
        ]
        for offer in sorted(offers, key=lambda offer: offer.oddness):
            if (
                (offer.oddness < ODD or not only_round)
                and not freedoms.is_fixed(face)
                and layout.is_news(offer.equation)
            ):
                offer.give()


def _offer(layout: Layout, dimension: Dimension, equation: Form) -> _Offer:
    # Of odd figures, a length is easier to measure than an angle.
    odd = (ODD + 1) * (not is_round_angle(dimension.value)) if dimension.kind == "angle" else oddness(dimension.value)
    return _Offer(odd, equation, partial(layout.dimensions.append, dimension))


def _diameters(layout: Layout, cone: MeasuredFace, corner: Corner, alike: Sequence[MeasuredFace]) -> Iterator[_Offer]:
    """The diameter of a rim stands for those of the alike cones too."""
    if corner.radius:
        whole = sweep([cone]) > OVER_HALF_A_TURN
        out = perpendiculars(cone.axis)[0] if whole else unit(cone.spoke(cone.centroid))
        dimension = circle_dimension(
            (corner.point, add(corner.point, out, corner.radius)), cone.axis, alike, whole=whole
        )
        count = len({layout.freedoms.line(face) for face in alike})
        wording = dimension.wording._replace(template=times(count) + dimension.wording.template)

        def give() -> None:
            layout.dimensions.append(dimension._replace(wording=wording, repeats=count))
            for other in alike:
                corners_of(layout, other)
                layout.equations.add(layout.freedoms.radius(other, corner.radius))

        yield _Offer(oddness(dimension.value), layout.freedoms.radius(cone, corner.radius), give)


def _thicknesses(layout: Layout, face: MeasuredFace, parallel: Sequence[MeasuredFace]) -> Iterator[_Offer]:
    """The distance to the nearest parallel plane or cone."""
    if face.kind == "cone":
        here = middle_of(face)
    elif face.kind == "plane" and hinge_of(face) is not None:
        here = face.centroid
    else:
        return
    normal = normal_at(face, here)

    def gap(other: MeasuredFace) -> float:
        return dot(subtract(other.origin, here), normal)

    apart = [other for other in parallel[:_MOST_PARALLEL] if abs(gap(other)) > CLEARANCE]
    if not apart:
        return
    other = min(apart, key=lambda other: dist(other.centroid, face.centroid))
    there = add(here, normal, gap(other))
    run = unit(subtract(here, face.origin)) if face.kind == "cone" else cross(normal, AXES[hinge_of(face) or 0])
    reach = [dot(point, run) for point in _outline(other, here)]
    if min(reach) - CLEARANCE < dot(there, run) < max(reach) + CLEARANCE:
        far_normal = normal_at(other, there)
        shifts = (
            layout.freedoms.shift(face, Probe(here, normal)),
            layout.freedoms.shift(other, Probe(there, far_normal)),
        )
        ends = ([there], [here]) if face.kind == "cone" else (other.border, face.border)
        give = partial(layout.add_linear, normal, ends, [face, other])
        yield _Offer(oddness(gap(other)), combined((1, shifts[0]), (-dot(normal, far_normal), shifts[1])), give)


def _outline(face: MeasuredFace, toward: Vec) -> list[Vec]:
    """The border of a plane, or the ends of the side of a cone that is toward a point."""
    if face.kind == "plane":
        return face.border
    out, slope = unit(face.spoke(toward)), tan(face.analytic.minor)
    return [add(face.on_axis(h), out, slope * (h - dot(face.origin, face.axis))) for h in face.span(face.axis)]


def _polar(layout: Layout, face: MeasuredFace, corner: Corner, ring: Ring) -> Iterator[_Offer]:
    """The circle through a corner of a tooth, and the corner's angle from a centre line."""
    direction = AXES[ring.axis]
    centre = with_coordinate(ring.centre, ring.axis, corner.point[ring.axis])
    radius, out = dist(corner.point, centre), unit(subtract(corner.point, centre))
    if radius < CLEARANCE or any(side not in corner.axes for side in range(3) if side != ring.axis):
        return
    place, hub = layout.freedoms.place(corner.point), centre_motion(layout, ring)
    faces = next(members for members in ring.series if face in members)
    dimension = circle_dimension((centre, corner.point), direction, faces, whole=True)

    def give() -> None:
        layout.pitch_circles[PitchCircle(centre, direction, radius)] = None
        layout.dimensions.append(dimension._replace(best_view=direction))

    yield _Offer(oddness(2 * radius), difference(along(place, out), along(hub, out)), give)
    if abs(remainder(bearing(out, ring.axis), pi / 2)) > PARALLEL:
        onward = cross(direction, out)
        angle = angle_dimension(centre, (nearest_axis(out), out), radius, direction, faces)
        equation = difference(along(place, onward), along(hub, onward))
        # A half or a quarter of the pitch is as deliberate as a round figure.
        share = angle.value * ring.copies * 2 / pi
        offer = _offer(layout, angle, equation)
        yield offer._replace(oddness=0) if abs(share - round(share)) < 1e-4 else offer


def _angles(layout: Layout, face: MeasuredFace, corners: Sequence[Corner]) -> Iterator[_Offer]:
    freedoms = layout.freedoms
    if face.kind == "cone":
        yield _offer(layout, _cone_angle(face), freedoms.taper(face))
    turn = freedoms.turn(face)
    if face.kind == "plane" and (hinge := hinge_of(face)) is not None:
        run = cross(face.axis, AXES[hinge])
        start, end = face.span(run)
        sharp = [corner.point for corner in corners if hinge not in corner.axes]
        # It opens from the lower corner, over the face.
        vertex = min(sharp or face.border, key=lambda point: point[::-1])
        arm = scaled(run, 1 if dot(vertex, run) < (start + end) / 2 else -1)
        reach = max(abs(limit - dot(vertex, run)) for limit in (start, end))
        yield _offer(layout, angle_dimension(vertex, (nearest_axis(arm), arm), reach, AXES[hinge], [face]), turn[0][1])
    elif turn and face.kind != "plane":
        ends = axis_ends(face)
        vertex = corners[0].point if corners else ends[0]
        arm = scaled(face.axis, 1 if dot(subtract(face.centroid, vertex), face.axis) >= 0 else -1)
        reach = max(dist(vertex, end) for end in ends) or face.analytic.radius
        # An axis that is tilted two ways has an angle in each of two views.
        hinges = [hinge_of(face)] if len(turn) == 1 else sorted(range(3), key=lambda axis: abs(face.axis[axis]))[:2]
        for normal in (AXES[hinge or 0] for hinge in hinges):
            seen = unit(across(arm, normal))
            sideways = cross(normal, seen)
            equation = combined(*((dot(cross(about, arm), sideways), amount) for about, amount in turn))
            yield _offer(layout, angle_dimension(vertex, (nearest_axis(seen), seen), reach, normal, [face]), equation)


def _cone_angle(cone: MeasuredFace) -> Dimension:
    """The included angle of a whole cone. That of a slender one, or of a part, is between its side and its axis."""
    half, axis = cone.analytic.minor, cone.axis
    out = perpendiculars(axis)[0] if (hinge := hinge_of(cone)) is None else cross(axis, AXES[hinge])
    if dot(out, cone.spoke(cone.centroid)) < -CLEARANCE:
        out = scaled(out, -1)
    low, high = (height - dot(cone.origin, axis) for height in cone.span(axis))
    sides = [unit(add(axis, out, sign * tan(half))) for sign in (1, -1)]
    normal = cross(axis, out)
    if low < 2 * (high - low) and sweep([cone]) > OVER_HALF_A_TURN:
        return angle_dimension(cone.origin, (sides[0], sides[1]), high / dot(sides[0], axis), normal, [cone])
    vertex = add(cone.origin, sides[0], low / dot(sides[0], axis))
    return angle_dimension(vertex, (axis, sides[0]), (high - low) / dot(sides[0], axis), normal, [cone])


def _coordinates(layout: Layout, face: MeasuredFace, corner: Corner) -> Iterator[_Offer]:
    for axis in corner.axes:
        level = layout.level(axis, corner.point[axis])
        if axis not in layout.datums:
            layout.add_point(corner.point, level)
        shown = add(corner.point, perpendiculars(face.axis)[0], corner.radius * (face.world_axis == axis))
        ends = coordinate_ends(layout, shown, axis)
        hinge = hinge_of(face)
        give = partial(layout.add_linear, AXES[axis], ends, [face], best_view=None if hinge is None else AXES[hinge])
        yield _Offer(oddness(ends[1][0][axis] - ends[0][0][axis]), layout.form(level), give)
