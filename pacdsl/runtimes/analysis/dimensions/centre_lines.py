"""The centre lines of holes, of round faces that are more than corners, and of rings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pacdsl.runtimes.analysis.dimensions.layout import Layout, rounds_a_corner, with_coordinate
from pacdsl.runtimes.analysis.dimensions.model import CentreLine
from pacdsl.runtimes.analysis.features.faces import MeasuredFace, grouped
from pacdsl.runtimes.geometry.vectors import AXES

# Faces on one axis that are more radii apart than this have a line each.
_WIDEST_GAP = 4


def centre_lines(layout: Layout) -> Iterator[CentreLine]:
    hole_of = layout.inventory.hole_of
    placed = (face for face in layout.faces if face not in layout.left_to_model and not rounds_a_corner(face))
    members = (member for face in placed for member in (hole_of[face].faces if face in hole_of else [face]))
    for faces in grouped(
        (face for face in members if face.kind in ("cylinder", "cone")), layout.freedoms.line
    ).values():
        yield from _along(faces)
    for ring in layout.inventory.patterns[0]:
        first, side = ring.series[0][0], (ring.axis + 1) % 3
        if layout.has(first) and not layout.level(side, ring.centre[side], ring.axis).rounds:
            start, end = (with_coordinate(ring.centre, ring.axis, height) for height in first.span(AXES[ring.axis]))
            yield CentreLine(start, end, layout.freedoms.size / 30)


def _along(faces: Sequence[MeasuredFace]) -> Iterator[CentreLine]:
    first = faces[0]
    stretches: list[tuple[float, float, float]] = []
    for low, high, radius in sorted((*face.span(first.axis), face.radii[1]) for face in faces):
        if stretches and low - stretches[-1][1] < _WIDEST_GAP * max(radius, stretches[-1][2]):
            start, end, widest = stretches.pop()
            low, high, radius = start, max(end, high), max(widest, radius)
        stretches.append((low, high, radius))
    return (CentreLine(first.on_axis(low), first.on_axis(high), radius) for low, high, radius in stretches)
