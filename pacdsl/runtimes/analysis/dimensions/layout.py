"""A scheme while it is chosen: what there is to fix, the datums, and the dimensions so far."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import atan2, degrees, dist, remainder

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, dot, scaled, subtract
from pacdsl.runtimes.analysis.dimensions.equations import Form, difference
from pacdsl.runtimes.analysis.dimensions.freedoms import Freedoms
from pacdsl.runtimes.analysis.dimensions.model import CentreLine, Dimension, HoleTable, PitchCircle, Wording
from pacdsl.runtimes.analysis.features.faces import PARALLEL, MeasuredFace, grouped
from pacdsl.runtimes.analysis.features.inventory import Inventory
from pacdsl.runtimes.geometry.vectors import AXES, sine

# No sheet holds more. What is still free by then is left to the model.
MOST_DIMENSIONS = 120
# The lines of sight of the front, top and right views.
_SIGHTS = AXES[1], AXES[2], AXES[0]
_MOST_ANCHORS = 200
_ROUND_STEPS = ((0.5, 25.4 / 16), (0.05, 0.127, 25.4 / 64))
ODD = len(_ROUND_STEPS)


@dataclass
class Level:
    """A place along a world axis, with the flat faces, the axes or centres, and the bare points that are there."""

    axis: int
    value: float
    # The world axis that its round faces run along, if they do.
    sight: int | None
    flats: list[MeasuredFace] = field(default_factory=list)
    rounds: list[MeasuredFace] = field(default_factory=list)
    points: list[Vec] = field(default_factory=list)

    @property
    def faces(self) -> list[MeasuredFace]:
        return self.flats + self.rounds

    @property
    def area(self) -> float:
        return sum(face.area for face in self.faces)


class Layout:
    def __init__(self, inventory: Inventory, faces: Sequence[MeasuredFace]) -> None:
        """The faces are those that need a place: plain ones, and a bore for each hole."""
        self.inventory, self.faces, self.has = inventory, faces, set(faces).__contains__
        self.low, self.high = inventory.bounds
        self.freedoms = Freedoms(dist(self.low, self.high))
        self.equations = self.freedoms.equations
        self.dimensions: list[Dimension] = []
        self.tables: list[HoleTable] = []
        self.pitch_circles: dict[PitchCircle, None] = {}
        self.turned: CentreLine | None = None
        self.datums: dict[int, Level] = {}
        # The faces that are mirrored in the datum of each axis, and the axes in which the whole part is.
        self.mirrored: dict[int, set[MeasuredFace]] = {}
        self.symmetric: set[int] = set()
        self.left_to_model: set[MeasuredFace] = set()
        self.levels: tuple[dict[tuple[float, int | None], Level], ...] = ({}, {}, {})
        for face in faces:
            for axis in range(3):
                if level := self.level_of(face, axis):
                    (level.flats if face.kind == "plane" else level.rounds).append(face)

    def level(self, axis: int, value: float, sight: int | None = None) -> Level:
        key = self.freedoms.snap(value), None if sight == axis else sight
        return self.levels[axis].setdefault(key, Level(axis, *key))

    def level_of(self, face: MeasuredFace, axis: int) -> Level | None:
        """That of a flat face, or of a round one's axis or centre, if it is at one place along the world axis."""
        if face.kind == "plane":
            is_level = face.world_axis == axis
        else:
            is_level = face.kind in ("sphere", "torus") or not (face.axis[axis] or rounds_a_corner(face))
        return self.level(axis, face.origin[axis], face.world_axis) if is_level else None

    def form(self, level: Level) -> Form:
        return self.freedoms.level(level.axis, level.value, level.sight)

    def add_point(self, point: Vec, level: Level) -> None:
        """Along an axis that has no faces to measure from, the first point is the datum."""
        level.points.append(point)
        if self.datums.setdefault(level.axis, level) is level:
            self.equations.add(self.form(level))

    def by_place(self, faces: Sequence[MeasuredFace], axis: int) -> list[list[MeasuredFace]]:
        """The faces that are at each place along a world axis, in order."""
        lines = grouped(faces, lambda face: self.freedoms.snap(face.origin[axis]))
        return [lines[value] for value in sorted(lines)]

    def centre_line_at(self, axis: int, value: float) -> None:
        """Says that all that is at this place is on one line of the drawing."""
        for sight in range(3):
            self.equations.add(difference(self.freedoms.level(axis, value, sight), self.freedoms.level(axis, value)))

    def is_news(self, *equations: Form) -> bool:
        """Whether a dimension that says these is needed and has room. If so, they are taken as said."""
        return len(self.dimensions) < MOST_DIMENSIONS and sum(map(self.equations.add, equations)) > 0

    def add_linear(
        self,
        direction: Vec,
        ends: tuple[Sequence[Vec], Sequence[Vec]],
        faces: Iterable[MeasuredFace],
        *,
        repeats: int = 1,
        best_view: Vec | None = None,
        wording: Wording | None = None,
    ) -> None:
        end = ends[1][0]
        start = min(ends[0], key=lambda point: dist(point, end))
        value = abs(dot(subtract(end, start), direction))
        wording = wording or Wording(times(repeats) + "{}", (value,))
        anchors = tuple(map(thinned, ends))
        view = view_across(direction, best_view)
        self.dimensions.append(
            Dimension("linear", value, wording, (start, end), direction, view, numbers(faces), repeats, ends=anchors)
        )


def thinned(points: Sequence[Vec]) -> tuple[Vec, ...]:
    """As many of the points as an extension line needs to choose from."""
    return tuple(points[:: len(points) // _MOST_ANCHORS + 1])


def anchors(faces: Sequence[MeasuredFace]) -> list[Vec]:
    """Where extension lines may start: the borders of flat faces, the ends of axes, and centres."""
    largest = sorted(faces, key=lambda face: -face.area)[:_MOST_ANCHORS]
    return [point for face in largest for point in (face.border if face.kind == "plane" else axis_ends(face))]


def axis_ends(face: MeasuredFace) -> list[Vec]:
    if face.kind in ("sphere", "torus"):
        return [face.origin]
    return [face.on_axis(height) for height in reversed(face.span(face.axis))]


def numbers(faces: Iterable[MeasuredFace]) -> tuple[int, ...]:
    return tuple(sorted({face.number for face in faces}))


def times(count: int) -> str:
    return f"{count}× " if count > 1 else ""


def show_degrees(angle: float) -> str:
    return f"{round(degrees(angle), 2):g}°"


def view_along(direction: Vec) -> Vec:
    """The usual line of sight that is nearest to a direction."""
    return max(_SIGHTS, key=lambda sight: abs(dot(sight, direction)))


def view_across(direction: Vec, best: Vec | None = None) -> Vec | None:
    """A usual line of sight that is square to a direction, and by choice along `best`."""
    square = (sight for sight in _SIGHTS if abs(dot(sight, direction)) < PARALLEL)
    return min(square, key=lambda sight: best is not None and sine(sight, best) > PARALLEL, default=None)


def with_coordinate(point: Vec, axis: int, value: float) -> Vec:
    x, y, z = (value if index == axis else part for index, part in enumerate(point))
    return x, y, z


def oddness(length: float) -> int:
    """How unlikely it is that a designer typed it, in millimetres or in inches: from 0 to `ODD`."""
    fits = ([abs(remainder(length, step)) < 1e-4 for step in steps] for steps in _ROUND_STEPS)
    return next((grade for grade, fit in enumerate(fits) if any(fit)), ODD)


def is_round(length: float) -> bool:
    return oddness(length) < ODD


def is_round_angle(angle: float) -> bool:
    return abs(4 * degrees(angle) - round(4 * degrees(angle))) < 2e-3


def angle_dimension(
    vertex: Vec, arms: tuple[Vec, Vec], reach: float, normal: Vec, faces: Iterable[MeasuredFace], repeats: int = 1
) -> Dimension:
    """The arms are unit directions."""
    value = atan2(sine(*arms), dot(*arms))
    points = (vertex, *(add(vertex, arm, reach) for arm in arms))
    wording = Wording(times(repeats) + show_degrees(value))
    return Dimension("angle", value, wording, points, normal, normal, numbers(faces), repeats)


def nearest_axis(direction: Vec) -> Vec:
    return max((scaled(axis, sign) for axis in AXES for sign in (1, -1)), key=lambda axis: dot(axis, direction))


def rounds_a_corner(face: MeasuredFace) -> bool:
    """Whether it is a cone between two drafted walls. Those are placed first, and it follows from them."""
    return face.kind == "cone" and sum(not join.sense and join.other.kind == "plane" for join in face.joins) > 1
