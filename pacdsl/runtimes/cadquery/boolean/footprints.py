"""Shapes seen from above: enough to prove that thousands of them are clear of each other and of a face's edges."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.GeomAbs import GeomAbs_CurveType
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SOLID
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.polygons import ray_crosses, side_distances
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.bounds import boxes_meet, loose_boxes, meeting_pairs
from pacdsl.runtimes.occt.explore import distinct, uses

_BATCH = 50_000
_SIDES = 48
_ANGLES = np.arange(_SIDES) * (2 * np.pi / _SIDES)
_OUTWARD = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_EAST, _NORTH, _WEST, _SOUTH = range(0, _SIDES, _SIDES // 4)


class Footprints(NamedTuple):
    """A row for each shape. Shapes with the same number in `forms` differ only by their `shifts`.

    `reach` is how far each goes in 48 level directions, so it describes a convex polygon around it.
    """

    reach: Floats
    boxes: Floats
    forms: Ints
    shifts: Floats

    def of(self, rows: Ints) -> Footprints:
        return Footprints(self.reach[rows], self.boxes[rows], self.forms[rows], self.shifts[rows])


def footprints(shapes: Sequence[TopoDS_Shape]) -> Footprints:
    numbers: dict[Hashable, int] = {}
    examples: list[TopoDS_Shape] = []
    reaches, example_shifts, forms, shifts = [], [], [], []
    for shape in shapes:
        motion = shape.Location().Transformation()
        turn, shift = motion.GetRotation(), motion.TranslationPart().Coord()
        form = numbers.setdefault((shape.TShape(), turn.X(), turn.Y(), turn.Z(), turn.W()), len(numbers))
        if form == len(examples):
            discs = np.array(_discs(shape))
            reaches.append((discs[:, :2] @ _OUTWARD + discs[:, 2:]).max(axis=0))
            examples.append(shape)
            example_shifts.append(shift)
        forms.append(form)
        shifts.append(shift)
    moves = np.array(shifts) - np.array(example_shifts)[forms]
    reach = np.array(reaches)[forms] + moves[:, :2] @ _OUTWARD
    low, high = (loose_boxes(examples)[forms][:, 2::3] + moves[:, 2:]).T
    boxes = np.stack([-reach[:, _WEST], -reach[:, _SOUTH], low, reach[:, _EAST], reach[:, _NORTH], high], axis=1)
    return Footprints(reach, boxes, np.array(forms), np.array(shifts))


def _discs(shape: TopoDS_Shape) -> list[tuple[float, float, float]]:
    """Centres and radii of discs whose convex hull holds the shape."""
    faces = uses(shape, TopAbs_FACE) if shape.ShapeType() == TopAbs_SOLID else ()
    # Only a face that is made of straight lines keeps within the hull of its edges.
    bulging = [face for face in faces if stored_surface(face).kind in ("sphere", "torus", "freeform")]
    discs = [(x, y, 0.0) for box in loose_boxes(bulging) for x in box[::3] for y in box[1::3]] if bulging else []
    for edge in distinct(shape, TopAbs_EDGE):
        if BRep_Tool.Degenerated_s(TopoDS.Edge(edge)):
            continue
        curve = BRepAdaptor_Curve(TopoDS.Edge(edge))
        if curve.GetType() == GeomAbs_CurveType.GeomAbs_Circle and curve.IsClosed():
            circle = curve.Circle()
            discs.append((*circle.Location().Coord()[:2], circle.Radius()))
        else:
            points, slack = _polyline(curve, np.inf)
            discs += [(x, y, slack) for x, y in points]
    return discs


def _polyline(curve: BRepAdaptor_Curve, chord: float) -> tuple[list[tuple[float, float]], float]:
    """Points along an edge, and how far it may stray from the lines between them."""
    if curve.GetType() == GeomAbs_CurveType.GeomAbs_Line:
        return [curve.Value(end).Coord()[:2] for end in (curve.FirstParameter(), curve.LastParameter())], 0.0
    samples = GCPnts_TangentialDeflection(curve, 0.2, min(chord, 1e9), 9)
    fractions = [samples.Parameter(index + 1) for index in range(samples.NbPoints())]
    points = np.array([curve.Value(at).Coord()[:2] for at in fractions])
    middles = np.array([curve.Value((a + b) / 2).Coord()[:2] for a, b in pairwise(fractions)])
    return points.tolist(), 2 * float(side_distances(middles, points[:-1], points[1:]).max())


def _overlap(reach: Floats, other: Floats) -> np.ndarray:
    return np.asarray((reach + np.roll(other, _SIDES // 2, axis=1)).min(axis=1) > -CLEARANCE)


def near_pairs(prints: Footprints) -> tuple[Ints, Ints]:
    """The pairs of footprints that aren't clearly apart."""
    first, second = meeting_pairs(prints.boxes)
    batches = np.array_split(np.arange(len(first)), len(first) // _BATCH + 1)
    near = np.concatenate([_overlap(prints.reach[first[rows]], prints.reach[second[rows]]) for rows in batches])
    return first[near], second[near]


def over_face(face: TopoDS_Shape, box: Floats, prints: Footprints) -> tuple[Ints, Ints]:
    """The rows that lie clearly inside the face's edges, and those near one of them. `box` is the face's own."""
    rows = np.flatnonzero(boxes_meet(prints.boxes, box))
    if not len(rows):
        return rows, rows
    rows = rows[np.argsort(prints.boxes[rows, 1] + prints.boxes[rows, 4])]
    reach, boxes = prints.reach[rows], prints.boxes[rows]
    centres = (boxes[:, :2] + boxes[:, 3:5]) / 2
    radii = (reach - centres @ _OUTWARD).max(axis=1) / np.cos(np.pi / _SIDES) + CLEARANCE
    starts, ends, slack = _boundary(face, chord=float(np.median(radii)) / 50)
    low, high = np.minimum(starts, ends), np.maximum(starts, ends)
    margin = radii.max() + slack
    crossings, near = np.zeros(len(rows), int), np.zeros(len(rows), bool)
    first, last = (np.searchsorted(centres[:, 1], level) for level in (low[:, 1] - margin, high[:, 1] + margin))
    for side, row in _ranges(first, last):
        start, end, centre = starts[side], ends[side], centres[row]
        crossings += np.bincount(row[ray_crosses(centre, start, end)], minlength=len(rows))
        close = side_distances(centre, start, end) < radii[row] + slack[side]
        side_reach = np.maximum(start[close] @ _OUTWARD, end[close] @ _OUTWARD) + slack[side[close], None]
        near[row[close][_overlap(reach[row[close]], side_reach)]] = True
    return rows[(crossings % 2 == 1) & ~near], rows[near]


def _boundary(face: TopoDS_Shape, chord: float) -> tuple[Floats, Floats, Floats]:
    sides = []
    for edge in uses(face, TopAbs_EDGE):
        if not BRep_Tool.Degenerated_s(TopoDS.Edge(edge)):
            points, slack = _polyline(BRepAdaptor_Curve(TopoDS.Edge(edge)), chord)
            # The ends go onto the vertices, so that no ray slips between two edges.
            ends = (TopExp.FirstVertex_s(TopoDS.Edge(edge)), TopExp.LastVertex_s(TopoDS.Edge(edge)))
            points[0], points[-1] = (BRep_Tool.Pnt_s(vertex).Coord()[:2] for vertex in ends)
            sides += [(*start, *end, slack) for start, end in pairwise(points)]
    table = np.array(sides).reshape(-1, 5)
    return table[:, :2], table[:, 2:4], table[:, 4]


def _ranges(starts: Ints, ends: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every (i, j) with starts[i] <= j < ends[i], in batches of a size that bounds the memory."""
    sizes = np.maximum(ends - starts, 0)
    totals = np.cumsum(sizes)
    for rows in np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(totals // _BATCH)) + 1):
        repeats = sizes[rows]
        within = np.arange(repeats.sum()) - np.repeat(np.cumsum(repeats) - repeats, repeats)
        yield np.repeat(rows, repeats), np.repeat(starts[rows], repeats) + within
