"""The axes of a part that lies askew in the world, and turning a scheme back from them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import permutations

from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import apply, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.dimensions.model import CentreLine, Dimension, HoleTable, Scheme, Symmetry
from pacdsl.runtimes.analysis.features.faces import PARALLEL, Snap, grouped, world_axis
from pacdsl.runtimes.analysis.frames import upward
from pacdsl.runtimes.geometry.vectors import AXES, across, perpendiculars, sine, unit
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.holes import holes_of

# A direction counts if this share of the part's surface is square to it, or turns about it.
_NOTICEABLE = 0.02
# A wall is large if it is this many times that.
_LARGE = 5
# A part that stands upright is turned only if this share of its walls would then be square to the views.
_MOST_WALLS = 0.7


def own_axes(body: BrepBody) -> tuple[Vec, Vec, Vec] | None:
    """Those nearest to X, Y and Z. It is None for a part that is square to the world, or has no better axes."""
    snap = Snap(PARALLEL)
    surfaces = zip((face.analytic for face in body.topology.brep_faces), body.face_masses, strict=True)
    directed = [(surface, mass.area) for surface, mass in surfaces if surface.kind not in ("freeform", "sphere")]
    groups = grouped(directed, lambda pair: snap.all(upward(pair[0].axis))).values()
    areas = {upward(group[0][0].axis): sum(area for _, area in group) for group in groups}
    least = _NOTICEABLE * sum(mass.area for mass in body.face_masses)
    main = sorted((direction for direction in areas if areas[direction] > least), key=lambda way: -areas[way])
    square = [direction for direction in main if world_axis(direction) is not None]
    if not main or len(square) > 1:
        return None
    first = (square or main)[0]
    walls = [direction for direction in areas if abs(dot(direction, first)) < PARALLEL]
    second = max(walls, key=areas.__getitem__, default=None)
    if square:
        # A thin plate's edges are too small to count above, but they say how it lies.
        if second and world_axis(second) is not None:
            return None
        gained = [way for way in walls if second and min(sine(way, second), abs(dot(way, second))) < PARALLEL]
        if len(gained) < 2 or sum(map(areas.__getitem__, gained)) < _MOST_WALLS * sum(map(areas.__getitem__, walls)):
            return None
    largest_first = [surface for surface, _ in sorted(directed, key=lambda pair: -pair[1])]
    # A large wall, or else the line between two holes, or else any face that isn't square to the first axis.
    seconds = [
        *([second] if second and (square or areas[second] > _LARGE * least) else []),
        *_between_holes(body, first),
        *(surface.axis for surface in largest_first),
        perpendiculars(first)[0],
    ]
    second = next(unit(across(way, first)) for way in seconds if sine(way, first) > CLEARANCE)
    axes = _nearest_to_world((first, second, cross(first, second)))
    return None if all(world_axis(axis) is not None for axis in axes) else axes


def _between_holes(body: BrepBody, axis: Vec) -> list[Vec]:
    bores = (hole.analytic for hole in holes_of(body.topology) if sine(hole.analytic.axis, axis) < PARALLEL)
    centres = [bore.origin for bore in sorted(bores, key=lambda bore: -bore.radius)]
    return [subtract(centre, centres[0]) for centre in centres]


def _nearest_to_world(axes: tuple[Vec, Vec, Vec]) -> tuple[Vec, Vec, Vec]:
    order = max(permutations(axes), key=lambda order: sum(abs(axis[index]) for index, axis in enumerate(order)))
    x, y = (scaled(axis, 1 if dot(axis, world) >= 0 else -1) for axis, world in zip(order, AXES[:2], strict=False))
    return x, y, cross(x, y)


def turned(scheme: Scheme, rotation: Matrix) -> Scheme:
    """The rotation is about the origin, so it turns points and directions alike."""

    def one(point: Vec) -> Vec:
        return apply(rotation, point)

    def many(points: Iterable[Vec]) -> tuple[Vec, ...]:
        return tuple(map(one, points))

    def dimension(old: Dimension) -> Dimension:
        return old._replace(
            points=many(old.points),
            direction=one(old.direction),
            best_view=old.best_view and one(old.best_view),
            others=tuple(map(many, old.others)),
            ends=tuple(map(many, old.ends)),
        )

    def table(old: HoleTable) -> HoleTable:
        rows = tuple(row._replace(at=one(row.at)) for row in old.rows)
        return HoleTable(one(old.view), one(old.origin), (one(old.axes[0]), one(old.axes[1])), rows)

    def line(old: CentreLine) -> CentreLine:
        return CentreLine(one(old.start), one(old.end), old.radius)

    return Scheme(
        tuple(map(dimension, scheme.dimensions)),
        tuple(map(table, scheme.tables)),
        tuple(map(line, scheme.centre_lines)),
        tuple(circle._replace(centre=one(circle.centre), axis=one(circle.axis)) for circle in scheme.pitch_circles),
        tuple(Symmetry(*many(symmetry)) for symmetry in scheme.symmetries),
        tuple(unfixed._replace(at=one(unfixed.at)) for unfixed in scheme.unfixed),
        line(scheme.turned) if scheme.turned else None,
        (one(AXES[0]), one(AXES[1]), one(AXES[2])),
    )
