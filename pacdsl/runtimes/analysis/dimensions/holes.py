"""Hole callouts as ISO 15786 writes them, and tables for holes that are too many."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import count, product
from string import ascii_uppercase

from pacdsl.compiler.callouts import Callout
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, dot, scaled
from pacdsl.runtimes.analysis.dimensions.layout import Layout, numbers, show_degrees, times, view_across, view_along
from pacdsl.runtimes.analysis.dimensions.model import Dimension, HoleTable, TableRow, Wording
from pacdsl.runtimes.analysis.features.faces import MeasuredFace, grouped
from pacdsl.runtimes.analysis.features.holes import DrilledHole, HoleSize, Seat
from pacdsl.runtimes.geometry.boxes import around, meeting
from pacdsl.runtimes.geometry.vectors import AXES, perpendiculars

# The holes along one axis go in a table if they would need more places, or more callouts, than these.
_MOST_PLACES = 14
_MOST_CALLOUTS = 10
_MOST_ROWS = 5000
_MOST_OTHERS = 60


def thread_wording(d: float, callout: Callout) -> Wording:
    """The size of a bore that has a thread or a fit."""
    if not callout.thread:
        return Wording(f"⌀{{}} {callout.fit}".rstrip(), (d,))
    name = callout.thread.name.upper().replace("X", "×") + f"-{callout.fit}" * bool(callout.fit)
    return Wording(f"{name} ↧{{}}", (callout.thread_depth,)) if callout.thread_depth else Wording(name)


def hole_wording(size: HoleSize, through: str = "THRU") -> Wording:
    """A tapped hole that is blind, or tapped part of the way, has a line for its drill."""
    depth = Wording(" ↧{}", (size.depth,)) if size.depth else Wording(f" {through}")
    tip = Wording(f", {show_degrees(size.tip)} POINT" * bool(size.tip))
    bore = thread_wording(size.d, size.callout)
    if size.callout.thread and (size.depth or size.callout.thread_depth):
        lines = [[bore], [Wording("⌀{}", (size.d,)), depth, tip]]
    else:
        lines = [[bore, depth, tip]]
    both = size.seats == size.far_seats
    lines += [[_seat(seat), Wording(" BOTH SIDES" * both)] for seat in size.seats]
    lines += [[_seat(seat), Wording(" FAR SIDE")] for seat in size.far_seats if not both]
    template = "\n".join("".join(piece.template for piece in line) for line in lines)
    return Wording(template, tuple(length for line in lines for piece in line for length in piece.lengths))


def _seat(seat: Seat) -> Wording:
    if seat.angle:
        return Wording(f"⌵ ⌀{{}}×{show_degrees(seat.angle)}", (seat.d,))
    return Wording("⌴ ⌀{} ↧{}", (seat.d, seat.depth))


def take_sizes_as_given(layout: Layout) -> None:
    """Every hole gets a callout or a row in the end, so no other dimension gives its diameter."""
    for hole in layout.inventory.holes:
        layout.equations.add(layout.freedoms.size_of(hole.bore))


def bores_of_many_sizes(layout: Layout) -> set[MeasuredFace]:
    """Those that go in a table whatever their places."""
    parallel = grouped(layout.inventory.holes, lambda hole: hole.bore.world_axis)
    varied = (
        holes
        for axis, holes in parallel.items()
        if axis is not None and len({hole.size for hole in holes}) > _MOST_CALLOUTS
    )
    return {hole.bore for holes in varied for hole in holes}


def tabulate_holes(layout: Layout) -> list[DrilledHole]:
    """Gives the holes that still need callouts. Holes that the other dimensions already place stay out of tables."""
    called_out, varied = [], bores_of_many_sizes(layout)
    for axis, holes in grouped(layout.inventory.holes, lambda hole: hole.bore.world_axis).items():
        sides = [side for side in range(3) if side != axis]
        if axis is None or any(side not in layout.datums for side in sides):
            called_out += holes
            continue
        free = {hole.bore: _free_places(layout, hole, sides) for hole in holes}
        listed = [hole for hole in holes if free[hole.bore]]
        if holes[0].bore in varied:
            listed = holes
        elif len({place for places in free.values() for place in places}) <= _MOST_PLACES:
            listed = []
        if len(listed) > _MOST_ROWS:
            layout.left_to_model.update(face for hole in listed for face in hole.faces)
            listed = listed if holes[0].bore in varied else []
        elif listed:
            _tables(layout, listed, sides)
        in_table = {hole.bore for hole in listed}
        called_out += [hole for hole in holes if hole.bore not in in_table]
    return called_out


def _free_places(layout: Layout, hole: DrilledHole, sides: Sequence[int]) -> list[tuple[int, float]]:
    """A place and its mirror image count as one."""
    places = []
    for side in sides:
        if not layout.equations.implies(layout.freedoms.level(side, hole.mouth[side], hole.bore.world_axis)):
            offset = hole.mouth[side] - layout.datums[side].value
            places.append((side, layout.freedoms.snap(abs(offset) if side in layout.symmetric else offset)))
    return places


def _tables(layout: Layout, holes: Sequence[DrilledHole], sides: Sequence[int]) -> None:
    used = {row.tag.rstrip("0123456789") for table in layout.tables for row in table.rows}
    words = ("".join(word) for size in count(1) for word in product(ascii_uppercase, repeat=size))
    # I and O would be read as digits.
    letters = (word for word in words if word not in used and not {"I", "O"} & set(word))
    across, up = sides
    for view, facing in grouped(holes, lambda hole: hole.axis).items():
        top = max(dot(hole.mouth, view) for hole in facing)
        origin = add(
            add(scaled(view, top), AXES[across], layout.datums[across].value), AXES[up], layout.datums[up].value
        )
        rows = []
        for size, alike in sorted(grouped(facing, lambda hole: hole.size).items(), key=lambda pair: pair[0].d):
            letter, wording = next(letters), hole_wording(size, _how_far(layout, alike))
            in_order = sorted(alike, key=lambda hole: (round(hole.mouth[across], 3), hole.mouth[up]))
            for number, hole in enumerate(in_order, start=1):
                place = hole.mouth[across] - origin[across], hole.mouth[up] - origin[up]
                rows.append(TableRow(f"{letter}{number}", hole.mouth, _widest(size) / 2, place, wording))
                for side in sides:
                    layout.equations.add(layout.freedoms.level(side, hole.mouth[side], hole.bore.world_axis))
        layout.tables.append(HoleTable(view, origin, (AXES[across], AXES[up]), tuple(rows)))


def _widest(size: HoleSize) -> float:
    return max([size.d, *(seat.d for seat in size.seats)])


def call_out(layout: Layout, holes: Sequence[DrilledHole]) -> None:
    line = layout.freedoms.line
    rings = {line(face): ring for face, ring in layout.inventory.ring_of.items() if face.kind == "cylinder"}

    def crossed(hole: DrilledHole) -> Hashable:
        face = hole.opens_on[0]
        return line(face) if hole.bore.crossing_with(face) else None

    # Cross holes that are all square to the views keep a callout for each direction.
    tilted = {(hole.size, crossed(hole)) for hole in holes if hole.bore.world_axis is None}

    def spindle(hole: DrilledHole) -> Hashable:
        """What a hole that points outward turns about: the axis of its ring, or that of the face that it opens on."""
        ring = rings.get(line(hole.bore))
        if ring and ring.axis != hole.bore.world_axis:
            return (ring.axis,)
        return crossed(hole) if (hole.size, crossed(hole)) in tilted else None

    def likeness(hole: DrilledHole) -> Hashable:
        # Holes that point outward from one axis share a callout, and so do plain holes from either side.
        one_sided = hole.size.depth or hole.size.seats != hole.size.far_seats
        return hole.size, spindle(hole) or layout.freedoms.snap.all(hole.axis if one_sided else hole.bore.axis)

    for alike in sorted(grouped(holes, likeness).values(), key=lambda alike: -alike[0].size.d):
        first = min(alike, key=lambda hole: (hole.bore.world_axis is None, -round(dot(hole.mouth, hole.axis), 3)))
        size = first.size
        through, repeats = _how_far(layout, alike), len(alike)
        # One pass of the drill makes all the plain holes on a line.
        passes = len({line(hole.bore) for hole in alike})
        if passes < repeats and through == "THRU" and not (size.depth or size.seats or spindle(first)):
            through, repeats = "THRU ALL", passes
        wording = hole_wording(size, through)
        spacing = "\nEQUALLY SPACED" * all(line(hole.bore) in rings for hole in alike)
        wording = wording._replace(template=times(repeats) + wording.template + spacing)
        rim = scaled(perpendiculars(first.axis)[0], _widest(size) / 2)
        others = [hole.mouth for hole in alike if hole is not first and dot(hole.axis, first.axis) > 1 - 1e-9]
        side_view = view_across(first.axis) if first.bore.world_axis is None else None
        layout.dimensions.append(
            Dimension(
                "hole",
                size.d,
                wording,
                (first.mouth, add(first.mouth, rim)),
                first.axis,
                side_view or view_along(first.axis),
                numbers(face for hole in alike for face in hole.faces),
                repeats,
                tuple((mouth, add(mouth, rim)) for mouth in others[:: len(others) // _MOST_OTHERS + 1]),
            )
        )


def _how_far(layout: Layout, alike: Sequence[DrilledHole]) -> str:
    """What is true of all these holes, which are of one size."""
    if alike[0].size.depth or not _any_is_blocked(layout, alike):
        return "THRU"
    return "INTO BORE" if all(hole.opens_on[-1].analytic.concave for hole in alike) else "THRU 1 WALL"


def _any_is_blocked(layout: Layout, holes: Sequence[DrilledHole]) -> bool:
    """Whether a drill that went on through the whole part would cut more of it."""
    ends = ([add(hole.mouth, hole.axis, way * layout.freedoms.size) for way in (-1, 1)] for hole in holes)
    lines = [around([(end, end) for end in pair]) for pair in ends]
    faces = [face for face in layout.inventory.faces if face not in layout.inventory.hole_of]
    near = ((holes[row], faces[index]) for row, index in meeting(lines, [face.face.box for face in faces]))
    return any(
        not -hole.length + CLEARANCE < at < -CLEARANCE
        for hole, face in near
        # A large flat face that the hole itself opens on is slow to cross, and can't be in the way.
        if face.kind != "plane" or face not in hole.opens_on
        for brep_face in face.face.brep_faces
        for at, _ in brep_face.crossings(hole.mouth, hole.axis)
    )
