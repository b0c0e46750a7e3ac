"""The faces that a drawing leaves to the model: freeform ones, and outlines that would take too many numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import dist

from pacdsl.runtimes.analysis.dimensions.layout import Layout, is_round, numbers
from pacdsl.runtimes.analysis.dimensions.model import Unfixed
from pacdsl.runtimes.analysis.features.faces import Join, MeasuredFace, Snap, connected, grouped
from pacdsl.runtimes.analysis.features.inventory import Inventory
from pacdsl.runtimes.geometry.boxes import around
from pacdsl.runtimes.geometry.vectors import AXES, sine

# The outlines of one depth are left out if they have many irregular faces, or a few beside as many freeform ones.
_MANY, _FEW = 30, 4
# Outlines with this many irregular faces among them may be lettering.
_IN_LETTERING = 14
# As shares of the part's size. Large outlines could be pockets, so they must be more, and have more walls on average.
_SMALL_LETTER, _LARGE_LETTER, _POCKET_WALLS = 0.15, 0.4, 6
_MOST_PLACES = 4


def intricate_faces(inventory: Inventory) -> set[MeasuredFace]:
    """The walls of lettering, of tracery and the like, with their blends; and the sloping ends of freeform shapes."""
    repeated = {*inventory.ring_of, *(face for row in inventory.patterns[1] for faces in row.series for face in faces)}
    walls = {face for axis in range(3) for face in _intricate_walls(inventory, axis, repeated)}
    return walls | set(filter(_ends_freeform, inventory.plain))


def _ends_freeform(face: MeasuredFace) -> bool:
    """Such a face has no corner to measure to, and is made along with the surface that it closes."""
    return (
        face.kind == "plane" and face.world_axis is None and all(other.kind == "freeform" for other in face.neighbours)
    )


def _intricate_walls(inventory: Inventory, axis: int, repeated: set[MeasuredFace]) -> Iterator[MeasuredFace]:
    def is_upright(face: MeasuredFace, join: Join) -> bool:
        return join.edge.analytic.kind == "line" and sine(join.edge.analytic.axis, AXES[axis]) < 1e-3

    snap = Snap()
    walls = [face for face in inventory.faces if face not in inventory.hole_of and _is_wall(face, axis)]
    for family in grouped(connected(walls, is_upright), lambda outline: snap.all(_height(outline, axis))).values():
        single = ([face for face in outline if face not in repeated] for outline in family)
        counted = [(outline, [face for face in outline if _is_irregular(inventory, face)]) for outline in single]
        irregular = [(outline, odd) for outline, odd in counted if odd and 3 * len(odd) >= len(outline)]
        freeform = sum(face.kind == "freeform" for _, odd in irregular for face in odd)
        analytic = sum(len(odd) for _, odd in irregular) - freeform
        if analytic >= _MANY or min(analytic, freeform) >= _FEW:
            yield from (face for outline, _ in irregular for face in outline)
        elif analytic >= _IN_LETTERING:
            yield from _lettering([outline for outline, _ in irregular], dist(*inventory.bounds))


def _lettering(outlines: Sequence[Sequence[MeasuredFace]], size: float) -> list[MeasuredFace]:
    """The walls of those outlines that are letters. The part's own outline may be among the others."""
    widths = [_width(outline) / size for outline in outlines]
    letters = [outline for outline, width in zip(outlines, widths, strict=True) if width < _LARGE_LETTER]
    walls = [face for outline in letters for face in outline]
    are_small = len(letters) > 1 and max(widths) < _SMALL_LETTER
    return walls if are_small or (len(letters) > 2 and len(walls) > _POCKET_WALLS * len(letters)) else []


def _width(outline: Sequence[MeasuredFace]) -> float:
    return dist(*around([face.face.box for face in outline]))


def _is_wall(face: MeasuredFace, axis: int) -> bool:
    if face.kind != "freeform":
        return face.runs_along(AXES[axis])
    return bool(face.joins) and all(abs(join.normal[axis]) < 1e-3 for join in face.joins)


def _height(outline: Sequence[MeasuredFace], axis: int) -> tuple[float, float]:
    heights = [point[axis] for point in outline[0].border]
    return min(heights), max(heights)


def _is_irregular(inventory: Inventory, face: MeasuredFace) -> bool:
    if face in inventory.blends:
        return False
    if face.world_axis is None:
        return True
    axes = [axis for axis in range(3) if (axis == face.world_axis) == (face.kind == "plane")]
    origins = ((0.0, 0.0, 0.0), *inventory.bounds)
    return not all(any(is_round(face.origin[axis] - origin[axis]) for origin in origins) for axis in axes)


def unfixed_faces(layout: Layout) -> Iterator[Unfixed]:
    inventory = layout.inventory
    free = {face for face in layout.faces if not layout.freedoms.is_fixed(face)} | layout.left_to_model
    free.update(face for hole in inventory.holes if hole.bore in free for face in hole.faces)
    free.update(face for face in inventory.plain if face.kind == "freeform")
    holes = [hole for hole in inventory.holes if hole.bore in free]
    if holes:
        faces = numbers(face for hole in holes for face in hole.faces)
        yield Unfixed(f"{len(holes)} hole{'s' * (len(holes) > 1)}", holes[0].mouth, faces)
    rest = [face for face in inventory.faces if face in free and face not in inventory.hole_of]
    groups = sorted(connected(rest), key=lambda group: -sum(face.area for face in group))
    if len(groups) > _MOST_PLACES or len(set(map(len, groups))) < len(groups):
        groups = [[face for group in groups for face in group]]
    for group in groups:
        kind = "freeform " * all(face.kind == "freeform" for face in group)
        largest = max(group, key=lambda face: face.area)
        yield Unfixed(f"{len(group)} {kind}face{'s' * (len(group) > 1)}", largest.point, numbers(group))
