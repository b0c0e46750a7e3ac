"""An inventory as lines of text, in the plan's own words and unit. What a bound leaves out is counted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import asin, hypot, pi
from operator import attrgetter

from pacdsl.compiler.callouts import Callout
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.dsl.units import show_angle, show_length, show_number, show_point
from pacdsl.runtimes.analysis.features.blends import Blend, by_edge
from pacdsl.runtimes.analysis.features.faces import (
    MOST_OF_A_TURN,
    MeasuredFace,
    Snap,
    connected,
    grouped,
    sweep,
    world_axis,
)
from pacdsl.runtimes.analysis.features.holes import DrilledHole, Seat
from pacdsl.runtimes.analysis.features.inventory import Inventory
from pacdsl.runtimes.analysis.features.patterns import Ring, Series
from pacdsl.runtimes.analysis.features.recesses import Recess
from pacdsl.runtimes.geometry.vectors import AXES, across


def listing(inventory: Inventory, most: int = 12) -> list[str]:
    """At most `most` lines for each kind of feature, and that many places or levels in a line."""
    lister = _Lister(inventory, most)
    kinds = {
        "kinds of hole": lister.holes(),
        "kinds of slot, pocket or opening": lister.recesses(),
        "directions of flat faces": lister.levels(),
        "slopes": lister.slopes(),
        "kinds of round face": lister.rounds(),
        "sizes of fillet or chamfer": lister.blends(),
        "patterns": lister.patterns(),
        "lines on freeform faces": lister.freeform(),
    }
    lines = []
    for noun, found in kinds.items():
        all_lines = list(found)
        lines += all_lines[:most] + [f"(and {len(all_lines) - most} more {noun})"] * (len(all_lines) > most)
    return lines


class _Lister:
    def __init__(self, inventory: Inventory, most: int) -> None:
        self._inventory, self._most, self._snap = inventory, most, Snap()
        self._slot_of = {wall: recess for recess in inventory.recesses if recess.ends for wall in recess.walls}
        # The first of a ring's sloping faces stands for the rest.
        series = (members for ring in inventory.patterns[0] if ring.copies > 4 for members in ring.series)
        copies = {face for members in series for face in members[1:] if face.world_axis is None}
        listed = (face for face in inventory.plain if face not in self._slot_of and face not in copies)
        self._plain = sorted(listed, key=lambda face: -face.area)

    def _some(self, words: Sequence[str], most: int | None = None) -> str:
        most = most or self._most
        return ", ".join(words[:most]) + f" and {len(words) - most} more" * (len(words) > most)

    def _places(self, points: Sequence[Vec], most: int | None = None) -> str:
        return self._some([show_point(point) for point in sorted(map(self._snap.all, points))], most)

    def holes(self) -> Iterator[str]:
        def radial(hole: DrilledHole) -> bool:
            ring = self._inventory.ring_of.get(hole.bore)
            return ring is not None and ring.axis != hole.bore.world_axis

        def kind(hole: DrilledHole) -> tuple[object, ...]:
            return (
                hole.size,
                self._snap(hole.length),
                radial(hole) or self._snap.all(hole.axis),
                *map(_surface, hole.opens_on),
            )

        for alike in sorted(grouped(self._inventory.holes, kind).values(), key=lambda holes: -holes[0].size.d):
            hole, size = alike[0], alike[0].size
            words = [f"{len(alike)} x hole d={_length(size.d)}{_callout(size.callout)}"]
            words.append(f"blind, {_length(size.depth)} deep" if size.depth else f"through {_length(hole.length)}")
            words += [f"drill point {_angle(size.tip)}"] * bool(size.tip)
            words += [*map(_seat, size.seats), *(f"{_seat(seat)} at the far end" for seat in size.far_seats)]
            mouths = self._places([hole.mouth for hole in alike])
            toward = _direction(hole.axis) + ", turning with its ring," * radial(hole)
            opens = f"opens toward {toward} on {_surface(hole.opens_on[0])}, at {mouths}"
            yield "; ".join([", ".join(words), opens, *(f"comes out on {_surface(far)}" for far in hole.opens_on[1:])])

    def recesses(self) -> Iterator[str]:
        def words(recess: Recess) -> str:
            depth = f"{_length(recess.depth)} deep" if recess.floor else f"through {_length(recess.depth)}"
            return (
                f"{recess.kind}{' with round ends' * bool(recess.ends)}, {_length(recess.length)} along"
                f" {_direction(recess.along)}, {_length(recess.width)} wide, {depth};"
                f" opens toward {_direction(recess.axis)}"
            )

        largest_first = sorted(self._inventory.recesses, key=lambda recess: -recess.length * recess.width)
        for text, alike in grouped(largest_first, words).items():
            yield f"{len(alike)} x {text}, centred at {self._places([recess.centre for recess in alike])}"

    def levels(self) -> Iterator[str]:
        flats = (face for face in self._plain if face.kind == "plane" and face.world_axis is not None)
        for normal, faces in sorted(
            grouped(flats, attrgetter("axis")).items(), key=lambda pair: _direction(pair[0])[::-1]
        ):
            axis = faces[0].world_axis or 0
            levels = list(grouped(faces, self._level).items())
            words = [
                _length(level) + f" ({len(alike)} faces)" * (len(alike) > 1)
                for level, alike in [*sorted(levels[: self._most]), *levels[self._most :]]
            ]
            yield f"flat, facing {_direction(normal)}: {'xyz'[axis]}={self._some(words)}"

    def _level(self, flat: MeasuredFace) -> float:
        return self._snap(flat.origin[flat.world_axis or 0])

    def slopes(self) -> Iterator[str]:
        def slope(face: MeasuredFace) -> str:
            # A face that is parallel to one axis slopes from the nearer of the other two.
            part, name = min((abs(part), name) for part, name in zip(face.axis, "XYZ", strict=True) if part)
            ring = self._inventory.ring_of.get(face)
            in_ring = f", the first in a ring of {ring.copies}" if ring and ring.copies > 4 else ""
            return f"{_angle(asin(part))} from {name}{in_ring}"

        flats = (face for face in self._plain if face.kind == "plane" and face.world_axis is None)
        for text, alike in grouped(flats, slope).items():
            words = [f"facing {_direction(face.axis)} at {show_point(face.centroid)}" for face in alike]
            yield f"{len(alike)} x flat, sloping {text}: {self._some(words, 4)}"

    def rounds(self) -> Iterator[str]:
        curved = (face for face in self._plain if face.kind not in ("plane", "freeform"))
        surfaces = grouped(
            curved,
            lambda face: (
                self._round(face),
                self._snap.all(face.on_axis(0) if face.kind == "cylinder" else face.origin),
                self._snap.all(face.span(face.axis)),
            ),
        )

        def words(faces: list[MeasuredFace]) -> str:
            first = faces[0]
            if first.kind == "sphere":
                return self._round(first)
            low, high = first.span(first.axis)
            turn = sweep(faces)
            long = f", {_length(high - low)} long" * (first.kind != "torus")
            return self._round(first) + long + f", an arc of {_angle(turn)}" * (turn < MOST_OF_A_TURN)

        for text, alike in grouped(surfaces.values(), words).items():
            yield f"{len(alike)} x {text}, centred at {self._places([_middle(faces[0]) for faces in alike])}"

    def _round(self, face: MeasuredFace) -> str:
        analytic = face.analytic
        head = f"{'inside' if analytic.concave else 'outside'} {face.kind}"
        along = f"along {_direction(face.axis)}"
        if face.kind == "cone":
            low = face.span(face.axis)[0]
            inner = 0.0 if abs(low - dot(face.origin, face.axis)) < 1e-3 else face.radii[0]
            sizes = f"from d={_length(2 * inner)} to d={_length(2 * face.radii[1])}"
            return f"{head} {sizes} {along}, {_angle(analytic.minor)} a side"
        if face.kind == "torus":
            return (
                f"{head} about {_direction(face.axis)}, r={_length(analytic.radius)}, tube r={_length(analytic.minor)}"
            )
        callout = _callout(self._inventory.callouts.get(face, Callout()))
        return f"{head} d={_length(2 * analytic.radius)}{callout}" + f" {along}" * (face.kind == "cylinder")

    def blends(self) -> Iterator[str]:
        def words(blend: Blend) -> str:
            legs = " x ".join(map(_length, blend.size))
            return f"{'inside' if blend.concave else 'outside'} {'fillet r=' if blend.is_fillet else 'chamfer '}{legs}"

        largest_first = sorted(self._inventory.blends.values(), key=lambda blend: -blend.size[0])
        for text, alike in grouped(largest_first, words).items():
            chains = by_edge(alike)
            places = self._places([max(chain, key=lambda face: face.area).centroid for chain in chains], 4)
            yield f"{len(chains)} x {text}{f', of {len(alike)} faces' * (len(alike) > len(chains))}, near {places}"

    def patterns(self) -> Iterator[str]:
        rings, rows = self._inventory.patterns
        for ring in rings:
            about = f"about {_direction(AXES[ring.axis])} through {show_point(ring.centre)}"
            for text in dict.fromkeys(self._repeated(series) + _reach(series[0], ring) for series in ring.series):
                yield f"ring of {ring.copies}, equally spaced {about}: {text}"
        for row in rows:
            for text, series in grouped(row.series, self._repeated).items():
                side_by_side = len(series) if series[0][0] in self._inventory.hole_of else 1
                rows_of = f"{side_by_side} rows" if side_by_side > 1 else "row"
                yield f"{rows_of} of {row.copies} along {'XYZ'[row.axis]}, pitch {_length(row.pitch)}: {text}"

    def _repeated(self, series: Series) -> str:
        face = series[0]
        if hole := self._inventory.hole_of.get(face):
            return f"hole d={_length(hole.size.d)}"
        if slot := self._slot_of.get(face):
            return f"{slot.kind} {_length(slot.width)} wide"
        return "flat faces" if face.kind == "plane" else self._round(face)

    def freeform(self) -> Iterator[str]:
        if faces := [face for face in self._plain if face.kind == "freeform"]:
            groups = connected(faces)
            yield f"{len(faces)} x freeform face, near {self._places([group[0].centroid for group in groups], 4)}"


def _reach(face: MeasuredFace, ring: Ring) -> str:
    """The pitch circle of a round face, or the circles between which any other lies."""
    on_circle = face.kind != "plane" and face.world_axis == ring.axis
    if not on_circle and face.kind != "plane":
        return ""
    points = [face.origin] if on_circle else face.border
    diameters = [2 * hypot(*across(subtract(point, ring.centre), AXES[ring.axis])) for point in points]
    least, most = _length(min(diameters)), _length(max(diameters))
    return f", on d={least}" if least == most else f", with corners from d={least} to d={most}"


def _middle(face: MeasuredFace) -> Vec:
    return face.origin if face.kind in ("sphere", "torus") else face.on_axis(sum(face.span(face.axis)) / 2)


def _surface(face: MeasuredFace) -> str:
    if face.kind == "plane":
        axis = face.world_axis
        return "a sloping face" if axis is None else f"the face at {'xyz'[axis]}={_length(face.origin[axis])}"
    if face.kind == "cylinder":
        return f"the {'inside' if face.analytic.concave else 'outside'} of d={_length(2 * face.analytic.radius)}"
    return f"a {face.kind} face"


def _seat(seat: Seat) -> str:
    if seat.angle:
        return f"countersink d={_length(seat.d)} of {_angle(seat.angle)}"
    return f"counterbore d={_length(seat.d)} and {_length(seat.depth)} deep"


def _callout(callout: Callout) -> str:
    thread = f", thread {callout.thread.name}" if callout.thread else ""
    depth = f" to {_length(callout.thread_depth)}" if callout.thread_depth else ""
    return thread + depth + f", fit {callout.fit}" * bool(callout.fit)


def _direction(direction: Vec) -> str:
    axis = world_axis(direction)
    if axis is None:
        return "(" + ", ".join(show_number(round(part, 4)) for part in direction) + ")"
    return "-+"[direction[axis] > 0] + "XYZ"[axis]


def _length(length: float) -> str:
    return show_length(round(length, 4))


def _angle(angle: float) -> str:
    return show_angle(round(angle * 180 / pi, 3) * pi / 180)
