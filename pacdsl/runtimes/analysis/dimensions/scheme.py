"""Choosing the dimensions that fix each of a solid's faces, once.

Each dimension is a linear equation in small changes of the surfaces (`freedoms.py`). Dimensions are offered in the
order that a draughtsman prefers, and one is taken only if it doesn't follow from those before it. So none is redundant,
and whatever the equations leave free at the end is known, and is listed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import pi

from pacdsl.compiler.callouts import RememberedHole
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import dot
from pacdsl.runtimes.analysis.dimensions import holes, locations, relations, sizes, slopes
from pacdsl.runtimes.analysis.dimensions.layout import Layout, with_coordinate
from pacdsl.runtimes.analysis.dimensions.leftovers import intricate_faces, unfixed_faces
from pacdsl.runtimes.analysis.dimensions.model import CentreLine, Dimension, Scheme, Symmetry, Wording
from pacdsl.runtimes.analysis.dimensions.patterns import dimension_patterns
from pacdsl.runtimes.analysis.features.faces import grouped, sweep
from pacdsl.runtimes.analysis.features.inventory import Inventory
from pacdsl.runtimes.geometry.vectors import AXES, halfway
from pacdsl.runtimes.kernel.body import BrepBody


def dimension_scheme(body: BrepBody, remembered: Sequence[RememberedHole] = ()) -> Scheme:
    """`remembered` gives the holes their threads and fits."""
    inventory = Inventory(body, remembered)
    intricate = intricate_faces(inventory)
    placed = [face for face in inventory.plain if face.kind != "freeform" and face not in intricate]
    layout = Layout(inventory, placed + [hole.bore for hole in inventory.holes])
    layout.left_to_model |= intricate

    relations.choose_datums(layout)
    relations.add_tangencies(layout)
    holes.take_sizes_as_given(layout)
    sizes.dimension_blends(layout)
    dimension_patterns(layout)
    sizes.dimension_slots(layout)
    sizes.dimension_rounds(layout)
    slopes.dimension_draft(layout)
    locations.dimension_overall(layout)
    locations.dimension_widths(layout)
    locations.dimension_levels(layout, holes=False, only_round=True)
    holes.call_out(layout, holes.tabulate_holes(layout))
    locations.dimension_hole_spacings(layout)
    for only_round in (True, False):
        locations.dimension_levels(layout, holes=True, only_round=only_round)
        slopes.dimension_slopes(layout, only_round=only_round)
    locations.add_auxiliary_overall(layout)

    middle = halfway(layout.low, layout.high)
    symmetries = [
        Symmetry(with_coordinate(middle, axis, layout.datums[axis].value), AXES[axis]) for axis in layout.mirrored
    ]
    if layout.symmetric and not layout.turned and len(layout.faces) > 1:
        layout.dimensions.append(Dimension("note", 0.0, Wording("SYMMETRICAL ABOUT THE CENTRE LINES")))
    return Scheme(
        tuple(sorted(layout.dimensions, key=lambda dimension: not _is_overall(layout, dimension))),
        tuple(layout.tables),
        tuple(_centre_lines(layout)),
        tuple(layout.pitch_circles),
        tuple(symmetries),
        tuple(unfixed_faces(layout)),
        layout.turned,
    )


def _is_overall(layout: Layout, dimension: Dimension) -> bool:
    size = abs(dot(layout.high, dimension.direction) - dot(layout.low, dimension.direction))
    return dimension.kind == "linear" and abs(dimension.value - size) < CLEARANCE


def _centre_lines(layout: Layout) -> Iterator[CentreLine]:
    """One for each axis of a hole, or of a cylinder or cone that is more than a corner."""
    hole_of = layout.inventory.hole_of
    rounds = [face for face in layout.faces if face.kind in ("cylinder", "cone") and face not in layout.left_to_model]
    for faces in grouped(rounds, layout.freedoms.line).values():
        first = faces[0]
        members = [member for face in faces for member in (hole_of[face].faces if face in hole_of else [face])]
        members = [member for member in members if member.kind != "plane"]
        if any(face in hole_of for face in faces) or first.kind == "cylinder" or sweep(faces) > 0.9 * pi:
            spans = [face.span(first.axis) for face in members]
            start, end = min(low for low, _ in spans), max(high for _, high in spans)
            radius = max(face.radii[1] for face in members)
            yield CentreLine(first.on_axis(start), first.on_axis(end), radius)
    for ring in layout.inventory.patterns[0]:
        first = ring.series[0][0]
        ends = [with_coordinate(ring.centre, ring.axis, height) for height in first.span(AXES[ring.axis])]
        if layout.has(first) and not layout.level((ring.axis + 1) % 3, ring.centre[(ring.axis + 1) % 3]).rounds:
            yield CentreLine(ends[0], ends[1], layout.freedoms.size / 30)
