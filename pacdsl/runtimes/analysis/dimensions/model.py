"""What a drawing says of a solid, before any view is chosen. Lengths are in mm, and points in the solid's own space."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.geometry.vectors import AXES

Kind = Literal["linear", "diameter", "radius", "angle", "hole", "chamfer", "note"]


class Wording(NamedTuple):
    """Text with a `{}` for each length, which the sheet writes in its own unit. It may have several lines."""

    template: str
    lengths: tuple[float, ...] = ()

    @property
    def has_depth(self) -> bool:
        """Whether it is the callout of a hole with a floor, a counterbore or a countersink."""
        return "↧" in self.template or "⌵" in self.template

    def text(self, number: Callable[[float], str] = lambda length: f"{round(length, 3) + 0.0:g}") -> str:
        return self.template.format(*map(number, self.lengths))


class Dimension(NamedTuple):
    """One number or callout. Its `wording` is all of its text, with the count and any symbol.

    | `kind` | `value` | `points` | `direction` |
    |---|---|---|---|
    | linear | the distance | one at each end | what it is measured along |
    | diameter | the diameter | the centre, and a point of the circle | the axis |
    | radius | the radius | the centre, and the middle of the arc | the axis |
    | angle | in radians | the vertex, and a point on each arm | the normal of the arms' plane |
    | hole | the bore's diameter | the centre of the mouth, and a point of its rim | the axis, out of the mouth |
    | chamfer | its first leg | the middle of the face, for a leader | the outward normal there |
    | note | 0 | a place for a leader, or none for a general note | the outward normal there |

    A diameter is drawn across its axis in a view from the side, and on its circle in a view along the axis.
    """

    kind: Kind
    value: float
    wording: Wording
    points: tuple[Vec, ...] = ()
    direction: Vec = (0.0, 0.0, 1.0)
    # The line of sight, either way, of the view that a draughtsman would put it in if others showed it as well.
    best_view: Vec | None = None
    # The faces that it fixes, as indices of `Topology.faces`.
    faces: tuple[int, ...] = ()
    # How many alike features it stands for.
    repeats: int = 1
    # The `points` of the other alike features, on which a diameter, radius, hole or chamfer may be drawn instead.
    others: tuple[tuple[Vec, ...], ...] = ()
    # For each end of a linear dimension, all the points at which its extension line could start. The datum is first.
    ends: tuple[tuple[Vec, ...], ...] = ()
    # It follows from the others, and is in brackets.
    auxiliary: bool = False

    def in_brackets(self) -> Dimension:
        return self._replace(wording=self.wording._replace(template=f"({self.wording.template})"), auxiliary=True)


class CentreLine(NamedTuple):
    """The axis of a round feature, from end to end. Seen along it, it is a cross that spans `radius`."""

    start: Vec
    end: Vec
    radius: float


class PitchCircle(NamedTuple):
    centre: Vec
    axis: Vec
    radius: float


class Symmetry(NamedTuple):
    """A plane about which dimensions are symmetric. Each view that sees it edge on must draw it as a centre line."""

    point: Vec
    normal: Vec


class TableRow(NamedTuple):
    """`place` is along the table's two `axes` from its origin. The `tag`, such as "A1", is written beside `at`."""

    tag: str
    at: Vec
    radius: float
    place: tuple[float, float]
    wording: Wording


class HoleTable(NamedTuple):
    """Holes that are too many to dimension one by one. The view from `view` marks the origin and the two axes."""

    view: Vec
    origin: Vec
    axes: tuple[Vec, Vec]
    rows: tuple[TableRow, ...]


class Unfixed(NamedTuple):
    """Faces that the dimensions leave to the model. `what` is such as "12 freeform faces", and `at` is on one."""

    what: str
    at: Vec
    faces: tuple[int, ...]


class Scheme(NamedTuple):
    """The dimensions are in order of importance, with the overall sizes first."""

    dimensions: tuple[Dimension, ...] = ()
    tables: tuple[HoleTable, ...] = ()
    centre_lines: tuple[CentreLine, ...] = ()
    pitch_circles: tuple[PitchCircle, ...] = ()
    symmetries: tuple[Symmetry, ...] = ()
    unfixed: tuple[Unfixed, ...] = ()
    # The axis of a turned part, which is best drawn from the side, and in section if it is hollow.
    turned: CentreLine | None = None
    # The axes that the dimensions are along and the views square to: the world's, unless the part lies askew.
    axes: tuple[Vec, Vec, Vec] = AXES
