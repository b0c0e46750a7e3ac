"""Choosing the dimensions that fix each of a solid's faces, once.

Each dimension is a linear equation in small changes of the surfaces (`freedoms.py`). Dimensions are offered in the
order that a draughtsman prefers, and one is taken only if it doesn't follow from those before it. So none is redundant,
and whatever the equations leave free at the end is known, and is listed.
"""

from __future__ import annotations

from collections.abc import Sequence

from pacdsl.compiler.callouts import RememberedHole
from pacdsl.compiler.hole_memory import moved_holes
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import dot, inverse
from pacdsl.runtimes.analysis.dimensions import bends, frame, holes, locations, polar, relations, sizes, slopes
from pacdsl.runtimes.analysis.dimensions.centre_lines import centre_lines
from pacdsl.runtimes.analysis.dimensions.layout import Layout, with_coordinate
from pacdsl.runtimes.analysis.dimensions.leftovers import intricate_faces, unfixed_faces
from pacdsl.runtimes.analysis.dimensions.model import Dimension, Scheme, Symmetry, Wording
from pacdsl.runtimes.analysis.dimensions.patterns import dimension_patterns
from pacdsl.runtimes.analysis.features.inventory import Inventory
from pacdsl.runtimes.geometry.vectors import AXES, halfway
from pacdsl.runtimes.kernel.body import BrepBody


def dimension_scheme(body: BrepBody, remembered: Sequence[RememberedHole] = (), *, in_world: bool = False) -> Scheme:
    """`remembered` gives the holes their threads and fits.

    A part that lies askew is dimensioned along its own axes, unless its views must be those of the world.
    """
    if in_world or not (axes := frame.own_axes(body)):
        return _along_world_axes(Inventory(body, remembered))
    upright = tuple((*axis, 0.0) for axis in axes)
    scheme = _along_world_axes(Inventory(body.moved(upright), moved_holes(tuple(remembered), upright)))
    return frame.turned(scheme, inverse(upright))


def _along_world_axes(inventory: Inventory) -> Scheme:
    intricate = intricate_faces(inventory)
    placed = [face for face in inventory.plain if face.kind != "freeform" and face not in intricate]
    layout = Layout(inventory, placed + [hole.bore for hole in inventory.holes])
    layout.left_to_model |= intricate

    relations.choose_datums(layout)
    relations.add_tangencies(layout)
    relations.add_alignments(layout)
    holes.take_sizes_as_given(layout)
    sizes.dimension_blends(layout, bends.dimension_sheet(layout))
    dimension_patterns(layout)
    sizes.dimension_slots(layout)
    sizes.dimension_rounds(layout)
    slopes.dimension_draft(layout)
    locations.dimension_overall(layout)
    locations.dimension_widths(layout)
    locations.dimension_levels(layout, holes=False, only_round=True)
    holes.call_out(layout, holes.tabulate_holes(layout))
    locations.dimension_hole_spacings(layout)
    # What has no round figure is placed last, since it may follow from the rest by then.
    for only_round in (True, False):
        locations.dimension_levels(layout, holes=True, only_round=only_round)
        slopes.dimension_slopes(layout, only_round=only_round)
        if only_round:
            polar.dimension_about_hubs(layout)
    locations.add_auxiliary_overall(layout)

    middle = halfway(layout.low, layout.high)
    symmetries = [
        Symmetry(with_coordinate(middle, axis, layout.datums[axis].value), AXES[axis]) for axis in layout.mirrored
    ]
    if layout.symmetric and not layout.turned and len(layout.faces) > 1:
        layout.dimensions.append(Dimension("note", 0.0, _symmetry_note(layout)))
    return Scheme(
        tuple(sorted(layout.dimensions, key=lambda dimension: not _is_overall(layout, dimension))),
        tuple(layout.tables),
        tuple(centre_lines(layout)),
        tuple(layout.pitch_circles),
        tuple(symmetries),
        tuple(unfixed_faces(layout)),
        layout.turned,
    )


def _symmetry_note(layout: Layout) -> Wording:
    """It speaks of dimensions, since a hole or a window may be in only one of two opposite walls.

    With one plane of symmetry, most centre lines on the sheet aren't that plane, so it says which is.
    """
    axis, *others = layout.symmetric
    if others:
        return Wording("DIMENSIONS ARE SYMMETRICAL ABOUT THE CENTRE LINES")
    sizes = [high - low for low, high in zip(layout.low, layout.high, strict=True)]
    if sum(abs(size - sizes[axis]) < 10 * CLEARANCE for size in sizes) > 1:
        return Wording("DIMENSIONS ARE SYMMETRICAL ABOUT THE CENTRE LINE THAT HAS TWO STROKES AT EACH END")
    return Wording("DIMENSIONS ARE SYMMETRICAL ABOUT THE MIDDLE OF THE {} SIZE", (sizes[axis],))


def _is_overall(layout: Layout, dimension: Dimension) -> bool:
    size = abs(dot(layout.high, dimension.direction) - dot(layout.low, dimension.direction))
    return dimension.kind == "linear" and abs(dimension.value - size) < CLEARANCE
