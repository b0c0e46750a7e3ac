"""The dimensions of size: diameters, radii, round-ended slots, fillets and chamfers."""

from __future__ import annotations

from collections.abc import Sequence
from math import hypot, inf, pi, tan

from pacdsl.compiler.callouts import Callout
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.dimensions.equations import Form, combined, difference
from pacdsl.runtimes.analysis.dimensions.freedoms import normal_at
from pacdsl.runtimes.analysis.dimensions.holes import thread_wording
from pacdsl.runtimes.analysis.dimensions.layout import (
    Layout,
    anchors,
    is_round_angle,
    numbers,
    show_degrees,
    times,
    view_across,
    view_along,
)
from pacdsl.runtimes.analysis.dimensions.model import Dimension, Wording
from pacdsl.runtimes.analysis.features.blends import Blend, by_edge
from pacdsl.runtimes.analysis.features.faces import (
    MOST_OF_A_TURN,
    OVER_HALF_A_TURN,
    MeasuredFace,
    grouped,
    sweep,
    world_axis,
)
from pacdsl.runtimes.analysis.features.recesses import Recess
from pacdsl.runtimes.geometry.vectors import AXES, across, perpendiculars, unit

# The commonest fillet goes in a general note if it has this many faces.
_MANY_FILLETS = 9
_MOST_OTHERS = 40


def dimension_slots(layout: Layout) -> None:
    """A slot with round ends has a width, and a distance between its centres."""
    freedoms, snap = layout.freedoms, layout.freedoms.snap
    slots = (slot for slot in layout.inventory.recesses if slot.ends and all(map(layout.has, slot.walls)))
    for alike in grouped(
        slots, lambda slot: (snap(slot.width), snap(slot.length), snap.all(slot.ends[0].axis))
    ).values():
        slot = max(alike, key=lambda slot: max(map(abs, slot.along)))
        faces = [wall for other in alike for wall in other.walls]
        sides = [wall for wall in slot.walls if wall not in slot.ends]
        if layout.is_news(*(freedoms.size_of(end) for other in alike for end in other.ends)):
            ends = sides[0].border, sides[1].border
            layout.add_linear(cross(slot.axis, slot.along), ends, faces, repeats=len(alike), best_view=slot.axis)
        if layout.is_news(*(_centre_distance(layout, other) for other in alike)):
            ends = anchors(slot.ends[:1]), anchors(slot.ends[1:])
            layout.add_linear(slot.along, ends, faces, repeats=len(alike), best_view=slot.axis)


def _centre_distance(layout: Layout, slot: Recess) -> Form:
    one, other = (layout.freedoms.motion(end, end.origin, slot.along) for end in slot.ends)
    return difference(one, other)


def dimension_rounds(layout: Layout) -> None:
    """What goes more than half way round has a diameter, and the rest a radius."""
    freedoms, inventory = layout.freedoms, layout.inventory
    rounds = (
        face for face in layout.faces if face.kind in ("cylinder", "sphere", "torus") and face not in inventory.hole_of
    )
    surfaces = grouped(rounds, lambda face: (*freedoms.size_of(face), face.analytic.concave)).values()

    def likeness(faces: list[MeasuredFace]) -> tuple[object, ...]:
        first = faces[0]
        whole, callout = _is_whole(faces), inventory.callouts.get(first)
        # Diameters in different directions are in different views.
        direction = first.world_axis if whole and first.kind == "cylinder" else None
        return first.kind, freedoms.snap(_radius(first)), first.analytic.concave, whole, callout, direction

    for alike in sorted(grouped(surfaces, likeness).values(), key=lambda alike: -_radius(alike[0][0])):
        if layout.is_news(*(freedoms.size_of(faces[0]) for faces in alike)):
            layout.dimensions.append(_size(alike, inventory.callouts.get(alike[0][0])))
    for torus in (face for face in layout.faces if face.kind == "torus"):
        _dimension_ring(layout, torus)


def _dimension_ring(layout: Layout, torus: MeasuredFace) -> None:
    """A groove or a bulge has the diameter that calipers would find, and anything else that of its arc's centres."""
    ring, tube = torus.analytic.radius, torus.analytic.minor
    whole, (low, high) = sweep([torus]) > MOST_OF_A_TURN, torus.span(torus.axis)
    side = 0
    if whole and not _is_whole([torus]) and low + CLEARANCE < dot(torus.origin, torus.axis) < high - CLEARANCE:
        side = 1 if hypot(*torus.spoke(torus.point)) > ring else -1
    equation = combined((1, layout.freedoms.ring(torus)), (side, layout.freedoms.size_of(torus)))
    if layout.is_news(equation) and abs(radius := ring + side * tube) > CLEARANCE:
        points = torus.origin, add(torus.origin, _outward(torus), abs(radius))
        layout.dimensions.append(circle_dimension(points, torus.axis, [torus], whole=whole))


def circle_dimension(points: tuple[Vec, Vec], axis: Vec, faces: Sequence[MeasuredFace], *, whole: bool) -> Dimension:
    radius = hypot(*subtract(*points))
    if not whole:
        return Dimension("radius", radius, Wording("R{}", (radius,)), points, axis, view_along(axis), numbers(faces))
    view = view_across(axis) or view_along(axis)
    return Dimension("diameter", 2 * radius, Wording("⌀{}", (2 * radius,)), points, axis, view, numbers(faces))


def _radius(face: MeasuredFace) -> float:
    return face.analytic.minor if face.kind == "torus" else face.analytic.radius


def _is_whole(faces: Sequence[MeasuredFace]) -> bool:
    first = faces[0]
    if first.kind == "cylinder":
        return sweep(faces) > OVER_HALF_A_TURN
    if first.kind == "sphere":
        return sum(face.area for face in faces) > 2.2 * pi * first.analytic.radius**2
    # By Pappus, the area of a whole tube is its girth times the length of its middle.
    ring, tube = first.analytic.radius, first.analytic.minor
    return ring >= tube and sum(face.area for face in faces) > 1.5 * pi * tube * ring * sweep(faces)


def _size(alike: Sequence[Sequence[MeasuredFace]], callout: Callout | None) -> Dimension:
    shown = [max(faces, key=lambda face: face.area) for faces in alike]
    shown.sort(key=lambda face: face.world_axis is None)
    first, whole = shown[0], _is_whole(alike[0])
    centre, rim, axis = _arc(first, whole)
    faces = [face for faces in alike for face in faces]
    dimension = circle_dimension((centre, rim), axis, faces, whole=whole)
    wording = thread_wording(dimension.value, callout) if callout and whole else dimension.wording
    count = sum(map(_stretches, alike)) if whole and first.kind == "cylinder" else len(alike)
    prefix = times(count) + "S" * (first.kind == "sphere")
    parallel = (
        arc for arc in (_arc(face, whole) for face in shown[1:_MOST_OTHERS]) if abs(dot(arc[2], axis)) > 1 - 1e-9
    )
    return dimension._replace(
        wording=wording._replace(template=prefix + wording.template),
        repeats=count,
        others=tuple(arc[:2] for arc in parallel),
    )


def _stretches(coaxial: Sequence[MeasuredFace]) -> int:
    """How many separate lengths of their axis the faces cover, as a shaft's two journals do."""
    count, reached = 0, -inf
    for low, high in sorted(face.span(face.axis) for face in coaxial):
        count, reached = count + (low > reached + CLEARANCE), max(reached, high)
    return count


def _outward(face: MeasuredFace) -> Vec:
    """From the axis toward the middle of the face, or some way if it goes all round."""
    spoke = face.spoke(face.centroid)
    return unit(spoke) if hypot(*spoke) > 1e-3 * face.radii[1] else perpendiculars(face.axis)[0]


def _arc(face: MeasuredFace, whole: bool = False) -> tuple[Vec, Vec, Vec]:
    """The centre, the middle and the axis of a circular section of the face."""
    if face.kind == "cylinder":
        centre = face.on_axis(dot(face.centroid, face.axis))
        return centre, add(centre, _outward(face), face.analytic.radius), face.axis
    if face.kind == "sphere":
        toward = subtract(face.centroid, face.origin)
        axis = min((AXES[1], AXES[0], AXES[2]), key=lambda axis: round(abs(dot(axis, toward)), 6))
        pole = unit(across(toward, axis)) if hypot(*toward) > 1e-6 else perpendiculars(axis)[0]
        # Toward the border, since a bore may have taken the pole away.
        rim = max(face.border, key=lambda point: dot(point, pole) - 10 * abs(dot(subtract(point, face.origin), axis)))
        middle = unit(add(across(subtract(rim, face.origin), axis), pole, 1e-3)) if face.joins else pole
        return face.origin, add(face.origin, middle, face.analytic.radius), axis
    out = _outward(face)
    ends = [
        join
        for join in face.joins
        if join.edge.analytic.kind == "circle" and not _is_rim(face, join.edge.analytic.axis)
    ]
    if whole and ends:
        out = unit(face.spoke(ends[0].point))
    centre = add(face.origin, out, face.analytic.radius)
    point = face.point
    spoke = add(
        scaled(out, hypot(*face.spoke(point)) - face.analytic.radius),
        face.axis,
        dot(subtract(point, face.origin), face.axis),
    )
    return centre, add(centre, unit(spoke), face.analytic.minor), cross(face.axis, out)


def _is_rim(face: MeasuredFace, axis: Vec) -> bool:
    return abs(dot(axis, face.axis)) > 0.5


def dimension_blends(layout: Layout, implied: set[MeasuredFace]) -> None:
    snap = layout.freedoms.snap
    skipped = implied | layout.left_to_model
    blends = (blend for blend in layout.inventory.blends.values() if blend.face not in skipped)
    groups = sorted(grouped(blends, lambda blend: snap.all(blend.size)).values(), key=lambda alike: -len(alike))
    commonest = next((alike for alike in groups if alike[0].is_fillet), None)
    for alike in groups:
        faces = [blend.face for blend in alike]
        if not layout.is_news(layout.equations.variable("blend", faces[0].number)):
            layout.left_to_model.update(faces)
        elif alike is commonest and len(alike) >= _MANY_FILLETS and not implied:
            wording = Wording("UNMARKED FILLETS AND ROUNDS R{}", alike[0].size)
            layout.dimensions.append(Dimension("note", alike[0].size[0], wording, faces=numbers(faces)))
        else:
            layout.dimensions.append(_fillet(alike) if alike[0].is_fillet else _chamfer(alike))


def _fillet(alike: Sequence[Blend]) -> Dimension:
    faces, radius = [blend.face for blend in alike], alike[0].size[0]
    count = len(by_edge(alike))
    wording = Wording(times(count) + "R{}", (radius,))
    arcs = [
        _arc(face)
        for face in sorted(faces, key=lambda face: (face.kind, -face.area))[:_MOST_OTHERS]
        if face.kind in ("cylinder", "torus")
    ]
    arcs = [arc for arc in arcs if world_axis(arc[2]) is not None]
    if not arcs:
        point, normal = faces[0].face.brep_faces[0].foot(faces[0].point)
        return Dimension("note", radius, wording, (point,), normal, view_along(normal), numbers(faces), count)
    centre, middle, axis = arcs[0]
    others = tuple(arc[:2] for arc in arcs[1:] if world_axis(arc[2]) == world_axis(axis))
    return Dimension("radius", radius, wording, (centre, middle), axis, axis, numbers(faces), count, others)


def _chamfer(alike: Sequence[Blend]) -> Dimension:
    shown = sorted((blend for blend in alike if blend.supports), key=lambda blend: -blend.face.area)[:_MOST_OTHERS]
    places = sorted((_chamfer_place(blend) for blend in shown), key=lambda place: world_axis(place[2]) is None)
    point, normal, edge = places[0]
    first, count = shown[0], len(by_edge(alike))
    if is_round_angle(first.angle) or abs(first.angle - pi / 4) < 1e-3:
        angle = pi / 4 if abs(first.angle - pi / 4) < 1e-3 else first.angle
        wording = Wording(f"{times(count)}{{}}×{show_degrees(angle)}", first.size[:1])
    else:
        wording = Wording(f"{times(count)}{{}}×{{}}", first.size)
    view = view_along(normal) if world_axis(edge) is None else edge
    others = tuple((place[0],) for place in places[1:] if world_axis(place[2]) == world_axis(edge))
    faces = numbers(blend.face for blend in alike)
    return Dimension("chamfer", first.size[0], wording, (point,), normal, view, faces, count, others)


def _chamfer_place(chamfer: Blend) -> tuple[Vec, Vec, Vec]:
    """The middle of a cross section, the normal there, and the direction of the edge."""
    face = chamfer.face
    if face.kind == "plane":
        return face.centroid, face.axis, unit(cross(*(support.axis for support in chamfer.supports)))
    point = middle_of(face)
    return point, normal_at(face, point), cross(face.axis, _outward(face))


def middle_of(cone: MeasuredFace) -> Vec:
    height = sum(cone.span(cone.axis)) / 2
    return add(cone.on_axis(height), _outward(cone), tan(cone.analytic.minor) * (height - dot(cone.origin, cone.axis)))
