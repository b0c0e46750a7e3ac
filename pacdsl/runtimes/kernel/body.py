"""A built shape, and the questions that it answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import dist
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, cast

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.boxes import around
from pacdsl.runtimes.geometry.mesh import Mesh, chord_for
from pacdsl.runtimes.geometry.samples import Samples
from pacdsl.runtimes.kernel.topology import Gap, Topology

if TYPE_CHECKING:
    from cadquery import Shape

LOCAL_KERNEL = "OpenCASCADE"
_Body = TypeVar("_Body", bound="Body")


class Mass(NamedTuple):
    """`volume` is 0 unless a solid, `area` is 0 for a curve, and `centroid` is of the highest dimension there is."""

    volume: float
    area: float
    centroid: Vec


class Counts(NamedTuple):
    """Counts of faces and edges as the kernel holds them.

    `pieces` are connected solids, regions or curves; none means empty.
    """

    pieces: int
    faces: int
    edges: int


class Body(Protocol):
    """What any shape answers, however it is held. It is immutable: an answer is worked out when first asked for."""

    # The name of what made it.
    kernel: str

    @property
    def kind(self) -> Kind: ...

    def as_brep(self) -> BrepBody:
        """The body with its exact faces and edges. One that has none raises a Fault."""

    @property
    def mass(self) -> Mass: ...

    @property
    def second_moments(self) -> Floats:
        """The integral of r rᵀ over a solid's volume, with r measured from its centroid."""

    @property
    def length(self) -> float:
        """The length of a curve; of anything else, that of its boundary or its edges."""

    @property
    def bounds(self) -> tuple[Vec, Vec]:
        """The tight bounding box."""

    @property
    def counts(self) -> Counts: ...

    @property
    def valid(self) -> bool: ...

    @property
    def members(self) -> Sequence[Body]:
        """The members of a plural kind, in order; else the connected pieces."""

    @property
    def original(self) -> tuple[Body, Matrix] | None:
        """If this is a moved copy: of what, and how it was moved."""

    def reach(self, direction: Vec) -> tuple[float, float]:
        """Exactly how far it goes against and along a unit direction, from the origin."""

    def mesh(self, chord: float | None = None) -> Mesh:
        """Its triangles, which are watertight for a solid. The default chord tolerance is that of exported files."""

    def contains(self, points: Sequence[Vec]) -> list[bool]:
        """Whether each point is inside. The boundary counts as inside."""

    def gap(self, other: Body | Vec) -> Gap:
        """The least distance, which is 0 if they touch, overlap, or one is inside the other. Neither may be empty."""

    def moved(self, matrix: Matrix) -> Body:
        """A rigidly moved copy that shares its geometry and what is known about it."""


class BrepBody(Body, Protocol):
    """What only a boundary representation answers."""

    @property
    def shape(self) -> Shape:
        """The OpenCASCADE form, for files and for the Python API."""

    @property
    def members(self) -> Sequence[BrepBody]: ...

    @property
    def original(self) -> tuple[BrepBody, Matrix] | None: ...

    def moved(self, matrix: Matrix) -> BrepBody: ...

    @property
    def tolerance(self) -> float:
        """How loosely its faces and edges meet. Another program's shape may be far looser than one built here."""

    @property
    def topology(self) -> Topology: ...

    @property
    def face_masses(self) -> Sequence[Mass]:
        """The area and the centroid of each of the topology's `brep_faces`."""

    @property
    def samples(self) -> Samples: ...

    def common(self, other: BrepBody, without: Sequence[BrepBody]) -> Iterator[Mass]:
        """The mass in both solids and in none of `without`, by unchecked booleans in turn: see `interference`."""

    def curve_at(self, fractions: Sequence[float]) -> list[dict[str, Any]]:
        """This and the next two are as in `instructions.measure`."""

    def surface_at(self, fractions: Sequence[tuple[float, float]]) -> list[dict[str, Any]]: ...

    @property
    def closed(self) -> bool: ...


def at_home(body: _Body) -> _Body:
    """What a moved copy is a copy of, or else the body itself."""
    return cast(_Body, body.original[0]) if body.original else body


def default_chord(body: Body) -> float:
    """The chord tolerance of `body.mesh()`, which measurements share with exported files."""
    return chord_for(*at_home(body).bounds)


def rough_chord(body: Body) -> float:
    """The chord tolerance of the one mesh at which guards cast their rays."""
    return max(dist(*body.bounds) / 500, 1e-5)


def chords_together(bodies: Sequence[Body]) -> list[float | None]:
    """What to pass to each `mesh` for a view of them all. The rough mesh will do for a body that is small in it."""
    enough = chord_for(*around([body.bounds for body in bodies]))
    rough = (rough_chord(at_home(body)) for body in bodies)
    return [chord if chord <= enough else None for chord in rough]
