"""Recognises a bent sheet: two skins of flats and bends, a thickness apart, with only rims between them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import dist, hypot, inf
from typing import NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEAR_DEPTH, SMOOTH
from pacdsl.compiler.vectors import Plane, across, direction, dot, scaled, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis.frames import upward, without_noise
from pacdsl.runtimes.geometry import boxes, vectors
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.kernel.topology import Face, Topology

# A face whose normal is nearer a skin's than this cosine is the floor of a pocket, and no rim.
_FLOOR = 0.97
# In radians. A rim that turns less from a skin is a bevel.
_BEVEL = 1.2


class Skins(NamedTuple):
    """Each skin starts with the largest flat. That of `front` faces along the normal of `plane`.

    A sheet that is all bend has no `plane`.
    """

    front: list[Face]
    back: list[Face]
    thickness: float
    plane: Plane | None

    def stretch_of(self, surface: Analytic, k: float) -> float:
        """The length round a bend at the fraction `k` of the thickness from its inside, over that on the skin."""
        if surface.kind != "cylinder":
            return 1.0
        return 1 + (k if surface.concave else k - 1) * self.thickness / surface.radius

    def area(self, skin: Iterable[Face], k: float) -> float:
        return sum(_area(face) * self.stretch_of(face.analytic, k) for face in skin)


def not_a_sheet(problem: str, place: Vec, hint: str = "") -> Fault:
    hint = hint or "unfold it before adding bosses or pockets, and round each corner inside and out, as `flange` does"
    return Fault("not-a-sheet", f"this solid can't be unfolded: at {show_point(place)} {problem}", hint, place=place)


def skins_of(topology: Topology, volume: float) -> Skins:
    """The skins of a solid in one piece. One that is no sheet raises a Fault with the place."""
    largest = max(topology.faces, key=_area)
    if largest.analytic.kind not in ("plane", "cylinder"):
        raise not_a_sheet("it is neither flat nor a cylindrical bend", largest.points[0], "unfold one of its faces")
    thickness, behind = _behind(topology, largest)
    if not _back_to_back(largest.analytic, behind.analytic, thickness):
        raise not_a_sheet("its thickness isn't even", largest.points[0])
    front, back = (_skin(topology, face, thickness) for face in (largest, behind))
    if sum(map(_area, front)) < 2 * thickness**2:
        raise not_a_sheet(f"it is a block {show_length(thickness)} thick, and no sheet", largest.points[0])
    for skin, other in (front, back), (back, front):
        for face in skin:
            if not any(_back_to_back(face.analytic, partner.analytic, thickness) for partner in other):
                raise not_a_sheet(f"it isn't {show_length(thickness)} thick, as it is elsewhere", face.points[0])
    skins = _from_largest_flat(Skins(front, back, thickness, None))
    _check_rims(topology, skins, volume)
    return skins


def _area(face: Face) -> float:
    return sum(brep_face.area for brep_face in face.brep_faces)


def _behind(topology: Topology, face: Face) -> tuple[float, Face]:
    """How much material is behind a face, and the face on its other side.

    Of a few places it takes the middle one, since some may lie over a slanting cut.
    """
    found = []
    for start in face.brep_faces[0].samples[::4]:
        inward, depth, index = scaled(face.brep_faces[0].foot(start)[1], -1), inf, 0
        for other, brep_face in enumerate(topology.brep_faces):
            if _crosses(brep_face.box, start, inward):
                ahead = (far for far, _ in brep_face.crossings(start, inward) if far > CLEAR_DEPTH)
                depth, index = min([(depth, index), *((far, other) for far in ahead)])
        behind = topology.face_of[index]
        found.append((not _back_to_back(face.analytic, behind.analytic, depth), depth, index))
    fitting = sorted(entry for entry in found if not entry[0]) or found
    _, depth, index = fitting[len(fitting) // 2]
    return depth, topology.face_of[index]


def _crosses(box: boxes.Box, start: Vec, heading: Vec) -> bool:
    """Whether a line comes within the ball round a box."""
    middle, radius = vectors.halfway(*box), hypot(*subtract(*box)) / 2
    return hypot(*vectors.across(subtract(middle, start), heading)) <= radius + CLEAR_DEPTH


def _back_to_back(one: Analytic, other: Analytic, thickness: float) -> bool:
    if one.kind != other.kind or vectors.sine(one.axis, other.axis) > SMOOTH / 10:
        return False
    apart = subtract(one.origin, other.origin)
    if one.kind == "plane":
        return dot(one.axis, other.axis) < 0 and abs(dot(apart, one.axis) - thickness) < CLEAR_DEPTH
    wanted = one.radius + (thickness if one.concave else -thickness)
    off_axis = hypot(*vectors.across(apart, one.axis))
    return one.concave != other.concave and max(off_axis, abs(other.radius - wanted)) < CLEAR_DEPTH


def _skin(topology: Topology, first: Face, thickness: float) -> list[Face]:
    """The flats and bends that run smoothly on from a face. A rounded rim is no bend, since nothing is behind it."""
    cylinders = [face.analytic for face in topology.faces if face.analytic.kind == "cylinder"]
    skin, seen = [first], {first}
    for face in skin:
        for brep_edge in face.brep_edges:
            for beside in {topology.face_of[index] for index in brep_edge.brep_faces} - seen:
                if abs(brep_edge.joint(0.5).angle) < SMOOTH:
                    seen.add(beside)
                    surface = beside.analytic
                    if surface.kind == "plane" or any(_back_to_back(surface, other, thickness) for other in cylinders):
                        skin.append(beside)
    return skin


def _from_largest_flat(skins: Skins) -> Skins:
    flats = [face for face in skins.front + skins.back if face.analytic.kind == "plane"]
    if not flats:
        return skins
    most = max(map(_area, flats))
    # Of equal flats, the most nearly level stays, and then the lowest, so that the choice isn't the kernel's.
    flat = min(
        (face for face in flats if _area(face) > most * (1 - 1e-6)),
        key=lambda face: (-round(abs(face.analytic.axis[2]), 6), vectors.piece_rank(face.box[0], 0.0)),
    )
    plane = across(direction(without_noise(upward(flat.analytic.axis))))
    own, other = (skins.front, skins.back) if flat in skins.front else (skins.back, skins.front)
    behind = [face for face in other if _back_to_back(flat.analytic, face.analytic, skins.thickness)]
    partner = min(behind, key=lambda face: sum(map(dist, face.box, flat.box)))
    own, other = list(dict.fromkeys([flat, *own])), list(dict.fromkeys([partner, *other]))
    front, back = (own, other) if dot(flat.analytic.axis, plane.normal) > 0 else (other, own)
    return Skins(front, back, skins.thickness, plane)


def _check_rims(topology: Topology, skins: Skins, volume: float) -> None:
    """Every other face must lie between the skins. That is plain if each joins them and the volume is a sheet's."""
    front, back = set(skins.front), set(skins.back)
    both = front | back
    rims = [face for face in topology.faces if face not in both]
    expected = skins.thickness * skins.area(both, 0.5) / 2
    suspects = [rim for rim in rims if front.isdisjoint(rim.neighbours) or back.isdisjoint(rim.neighbours)]
    numbers = {rim: number for number, rim in enumerate(rims)}
    links = ((numbers[rim], numbers[face]) for rim in suspects for face in rim.neighbours if face in numbers)
    for group in linked(len(rims), links) if suspects else ():
        beside = {face for number in group for face in rims[number].neighbours}
        if front.isdisjoint(beside) or back.isdisjoint(beside):
            raise not_a_sheet("it has a boss, a pocket or a blind hole", rims[group[0]].points[0])
    if not suspects and abs(volume - expected) > 1e-5 * volume:
        suspects = rims
    for rim in suspects:
        nearby = both.intersection(rim.neighbours) or both.intersection(
            face for other in rim.neighbours for face in other.neighbours
        )
        if place := _stray_point(rim, list(nearby), skins.thickness):
            problem = f"it isn't a flat or a round bend {show_length(skins.thickness)} thick, as it is elsewhere"
            raise not_a_sheet(problem, place)
    _check_bevels(suspects, front, back)


def _check_bevels(rims: Sequence[Face], front: set[Face], back: set[Face]) -> None:
    """A rim that is bevelled from both sides reaches beyond both skins, so neither has its true outline."""
    on_front, on_back = ({rim for rim in rims if _is_bevel(rim, skin)} for skin in (front, back))
    for rim in rims:
        between = front.isdisjoint(rim.neighbours) and back.isdisjoint(rim.neighbours)
        knife_edge = back.isdisjoint(rim.neighbours) and any(
            face in on_back and front.isdisjoint(face.neighbours) for face in rim.neighbours
        )
        if between or (rim in on_front and (rim in on_back or knife_edge)):
            hint = "unfold it without those chamfers, fillets or countersinks on one side"
            raise not_a_sheet("its rim is bevelled or rounded from both sides", rim.points[0], hint)


def _is_bevel(rim: Face, skin: set[Face]) -> bool:
    """Whether it slopes outward from the skin all along their edge, as the wall of a slanting hole doesn't."""
    angles = [joint.angle for edge in rim.edges if not skin.isdisjoint(edge.faces) for joint in edge.joints]
    return bool(angles) and max(angles) < _BEVEL


def _stray_point(rim: Face, skin: Sequence[Face], thickness: float) -> Vec | None:
    """A point of a face that stands out of the sheet, or that is on the floor of a pocket."""
    is_floor = True
    for brep_face in rim.brep_faces:
        for point in brep_face.samples:
            feet = (face.brep_faces[0].foot(point) for face in skin)
            within = [
                up for foot, up in feet if -CLEAR_DEPTH < dot(subtract(foot, point), up) < thickness + CLEAR_DEPTH
            ]
            if not within:
                return point
            is_floor = is_floor and all(abs(dot(up, brep_face.foot(point)[1])) > _FLOOR for up in within)
    return rim.points[0] if is_floor else None
