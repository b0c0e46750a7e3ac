"""What a drawing shows with no number: its datums, tangency and symmetry."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.runtimes.analysis.dimensions.equations import Form, combined, difference
from pacdsl.runtimes.analysis.dimensions.freedoms import Probe, normal_at
from pacdsl.runtimes.analysis.dimensions.layout import Layout, Level, with_coordinate
from pacdsl.runtimes.analysis.dimensions.model import CentreLine
from pacdsl.runtimes.analysis.features.faces import (
    MOST_OF_A_TURN,
    MeasuredFace,
    grouped,
    mean,
    points_along,
    sweep,
    world_axis,
)
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import AXES, halfway, sine

Faces = list[MeasuredFace]
_SMALL_END = 0.15


def add_tangencies(layout: Layout) -> None:
    freedoms = layout.freedoms
    for face in layout.faces:
        for join in face.joins:
            if not join.sense and join.other.number > face.number and layout.has(join.other):
                for point in points_along(join.edge)[:5]:
                    probe = Probe(point, normal_at(face, point))
                    layout.equations.add(difference(freedoms.shift(face, probe), freedoms.shift(join.other, probe)))


def add_alignments(layout: Layout) -> None:
    """An axis is seen to be in line with a face or another axis that it touches, as a half-round notch's is."""
    for face in (face for face in layout.faces if face.kind != "plane"):
        for other in filter(layout.has, face.neighbours):
            if face.kind != "sphere" and other.kind == "plane" and _contains_axis(other, face):
                moves = (layout.freedoms.motion(surface, face.origin, other.axis) for surface in (face, other))
                layout.equations.add(difference(*moves))
            for axis in range(3):
                here, there = layout.level_of(face, axis), layout.level_of(other, axis)
                if here and there and here.value == there.value:
                    layout.equations.add(difference(layout.form(here), layout.form(there)))


def _contains_axis(plane: MeasuredFace, face: MeasuredFace) -> bool:
    return plane.runs_along(face.axis) and abs(dot(subtract(face.origin, plane.origin), plane.axis)) < CLEARANCE / 2


def add_copy(
    layout: Layout,
    face: MeasuredFace,
    copy: MeasuredFace,
    moved: Callable[[Probe], Probe],
    carried: Callable[[Probe, Probe], Form] = lambda probe, image: {},
) -> None:
    """Says that a copy shifts as its original does, and besides by what the mirror, centre or pitch `carried` it."""
    freedoms = layout.freedoms
    for probe in freedoms.probes(face, may_turn=copy.world_axis is None):
        image = moved(probe)
        shifts = difference(freedoms.shift(copy, image), freedoms.shift(face, probe))
        layout.equations.add(combined((1, shifts), (-1, carried(probe, image))))


def choose_datums(layout: Layout) -> None:
    """Across a turned part the datum is its axis, and across a symmetric one its middle. Otherwise it is a face."""
    turned = layout.turned = _turned_axis(layout)
    spindle = world_axis(subtract(turned.end, turned.start)) if turned else None
    middle = halfway(layout.low, layout.high)
    for axis in range(3):
        centre = turned.start[axis] if turned and axis != spindle else middle[axis]
        pairs = [] if axis == spindle else list(_mirror_pairs(layout, axis, centre))
        mirrored = {face for pair in pairs for faces in pair for face in faces}
        inner = any(_is_inside(layout, face, axis) for face in layout.faces)
        if inner and all(face in mirrored or face.runs_along(AXES[axis]) for face in layout.faces):
            layout.symmetric.add(axis)
        if axis in layout.symmetric or (turned and axis != spindle):
            datum: Level | None = layout.level(axis, centre)
            layout.mirrored[axis] = mirrored
        else:
            datum, pairs = _datum_face(layout, axis), []
        if datum:
            layout.datums[axis] = datum
            layout.equations.add(layout.form(datum))
            layout.centre_line_at(axis, datum.value)
        for faces, copies in pairs:
            add_copy(layout, faces[0], copies[0], _mirror(axis, centre))


def mirror_point(point: Vec, axis: int, centre: float) -> Vec:
    return with_coordinate(point, axis, 2 * centre - point[axis])


def _mirror(axis: int, centre: float) -> Callable[[Probe], Probe]:
    return lambda probe: Probe(mirror_point(probe.point, axis, centre), mirror_point(probe.normal, axis, 0))


def _is_inside(layout: Layout, face: MeasuredFace, axis: int) -> bool:
    """Whether the face needs a place along the axis that the overall size doesn't give."""
    if face.kind == "plane" and face.world_axis == axis:
        return layout.low[axis] + CLEARANCE < face.origin[axis] < layout.high[axis] - CLEARANCE
    return not face.runs_along(AXES[axis])


def _mirror_pairs(layout: Layout, axis: int, centre: float) -> Iterator[tuple[Faces, Faces]]:
    """Only the places of surfaces are compared. Faces of one surface, such as a gear's lands, go together."""
    snap = layout.freedoms.snap
    across = (face for face in layout.faces if not face.runs_along(AXES[axis]))
    at_place = grouped(across, lambda face: (face.kind, snap.all((*_place(face), *face.axis, *face.analytic[3:6]))))
    groups, places = list(at_place.values()), [_place(faces[0]) for faces in at_place.values()]
    images = [mirror_point(place, axis, centre) for place in places]
    for one, other in meeting([(p, p) for p in images], [(p, p) for p in places], CLEARANCE / 2):
        if one <= other and _is_image(layout, groups[one][0], groups[other][0], axis):
            yield groups[one], groups[other]


def _place(face: MeasuredFace) -> Vec:
    if face.kind == "plane" and face.world_axis is not None:
        # The middle of its extent, which no hole or lettering in it moves.
        lows, highs = zip(*(face.span(direction) for direction in AXES), strict=True)
        return mean([lows, highs])
    return face.origin


def _is_image(layout: Layout, face: MeasuredFace, copy: MeasuredFace, axis: int) -> bool:
    one, other, holes = face.analytic, copy.analytic, layout.inventory.hole_of
    sizes = [holes[bore].size if bore in holes else None for bore in (face, copy)]
    if (one.kind, one.concave, sizes[0]) != (other.kind, other.concave, sizes[1]):
        return False
    if max(abs(one.radius - other.radius), abs(one.minor - other.minor)) > CLEARANCE / 2:
        return False
    image = mirror_point(face.axis, axis, 0)
    if face.kind in ("plane", "cone"):
        return max(map(abs, subtract(image, copy.axis))) < 1e-4
    return face.kind == "sphere" or sine(image, copy.axis) < 1e-4


def _datum_face(layout: Layout, axis: int) -> Level | None:
    """The lower end, unless the upper is much larger. Ends that are small beside a hub give way to its axis."""
    ends = [layout.level(axis, corner[axis]) for corner in (layout.low, layout.high)]

    def is_within(level: Level) -> bool:
        """The centre of a gentle arc may be far off the part, where nothing can be measured from."""
        return layout.low[axis] - CLEARANCE < level.value < layout.high[axis] + CLEARANCE

    def hub_area(level: Level) -> float:
        outsides = (face for face in level.rounds if face.kind != "torus" and not face.analytic.concave)
        return sum(face.area for face in outsides) if is_within(level) else 0.0

    least = _SMALL_END * max(map(hub_area, layout.levels[axis].values()))

    def worth(level: Level) -> tuple[bool, bool, float, float]:
        flat = sum(face.area for face in level.flats)
        is_end = flat > least and any(level is end for end in ends)
        return is_within(level), is_end, flat * (2 if level is ends[0] else 1) + hub_area(level), level.area

    return max((level for level in layout.levels[axis].values() if level.faces), key=worth, default=None)


def _turned_axis(layout: Layout) -> CentreLine | None:
    """It has a whole outside of revolution, and nothing stands out from it but in a ring."""
    rounds = (face for face in layout.faces if face.kind in ("cylinder", "cone", "torus"))
    outside = (face for face in rounds if not face.analytic.concave and face.world_axis is not None)
    for faces in grouped(outside, layout.freedoms.line).values():
        first = faces[0]
        axis = first.world_axis or 0
        centre = first.on_axis(0)
        sides = [side for side in range(3) if side != axis]
        reach = max(abs(corner[side] - centre[side]) for side in sides for corner in (layout.low, layout.high))
        rings = (ring for ring in layout.inventory.patterns[0] if ring.axis == axis and ring.copies > 4)
        teeth = [
            series[0]
            for ring in rings
            if max(map(abs, subtract(ring.centre, centre))) < CLEARANCE
            for series in ring.series
        ]
        widest = max(
            face.analytic.radius + face.analytic.minor if face.kind == "torus" else face.radii[1] for face in faces
        )
        widest = max([widest, *(sine(subtract(p, centre), AXES[axis]) for tooth in teeth for p in tooth.border)])
        balls = (face for face in layout.faces if face.kind == "sphere" and first.is_coaxial(face))
        widest = max([widest, *(ball.analytic.radius for ball in balls)])
        if widest > reach - CLEARANCE and sweep(faces) > MOST_OF_A_TURN:
            start, end = (with_coordinate(centre, axis, corner[axis]) for corner in (layout.low, layout.high))
            return CentreLine(start, end, widest)
    return None
