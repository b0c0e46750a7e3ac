"""Where curves and surfaces meet."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from cadquery import Shape
from OCP.BRepAlgoAPI import BRepAlgoAPI_Section
from OCP.TopAbs import TopAbs_VERTEX
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.instructions.surfaces import INTERSECTION_CURVES
from pacdsl.compiler.tolerances import CLEARANCE, FUZZY, FUZZY_COARSE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.analysis.measures import MEASURES
from pacdsl.runtimes.cadquery.curves import as_curve
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.geometry.arrays import feet_on_segments
from pacdsl.runtimes.geometry.samples import travelled
from pacdsl.runtimes.guards.intersections import flaw_in_points
from pacdsl.runtimes.guards.solid import HINT
from pacdsl.runtimes.kernel.body import BrepBody, default_chord
from pacdsl.runtimes.kernel.mesh_body import MeshBody
from pacdsl.runtimes.occt.curves.segments import chains, end_of, is_closed, segments_in, start_of
from pacdsl.runtimes.occt.explore import compound, distinct, point_of, real_edges
from pacdsl.runtimes.occt.mass import in_piece_order
from pacdsl.runtimes.occt.projection import polyline_within


def _section(first: Shape, second: Shape, fuzzy: float) -> TopoDS_Shape:
    algorithm = BRepAlgoAPI_Section(first.wrapped, second.wrapped, False)
    algorithm.SetNonDestructive(True)
    algorithm.SetFuzzyValue(fuzzy)
    algorithm.Approximation(True)
    algorithm.ComputePCurveOn1(True)
    algorithm.Build()
    return algorithm.Shape()


def _curves(section: TopoDS_Shape) -> list[Shape]:
    return in_piece_order([as_curve(chain) for chain in chains(segments_in(compound(real_edges(section))))], 1)


@operation(INTERSECTION_CURVES)
def intersection_curves(first: Shape, second: Shape) -> list[Shape]:
    return _curves(_section(first, second, 0.0))


@operation(INTERSECTION_CURVES, rescue="fuzzy", done="closed gaps under 0.0001 mm")
def intersection_curves_snapped(first: Shape, second: Shape) -> list[Shape]:
    return _curves(_section(second, first, FUZZY))


def crossings(bodies: Sequence[BrepBody]) -> list[list[float]]:
    """The points where a curve meets a curve, a surface or a mesh, in order along it."""
    curve, other = bodies
    if not (curve.counts.pieces and other.counts.pieces):
        return []
    if isinstance(other, MeshBody):
        courses = (polyline_within(piece.shape.wrapped, default_chord(curve) / 100) for piece in curve.members)
        return [list(point) for point in _in_order(curve, [p for line in courses for p in other.crossed_by(line)])]
    # Curves that were fitted to one surface cross only to within the fit.
    for fuzzy in (FUZZY, FUZZY_COARSE):
        points = _points(_section(curve.shape, other.shape, fuzzy))
        if not (flaw := flaw_in_points(curve, other, points)):
            return [list(point) for point in _in_order(curve, points)]
    raise Fault("wrong-result", f"the kernel's `intersect` came out wrong: {flaw}", HINT)


def _points(section: TopoDS_Shape) -> list[Vec]:
    shared, found = compound(real_edges(section)), []
    for stretch in chains(segments_in(shared)):
        if is_closed(stretch):
            message = f"these run together all the way round, through {show_point(start_of(stretch[0]))}"
            raise Fault("no-ends", f"{message}, so they have no points of crossing", "`move` one off the other")
        found += [start_of(stretch[0]), end_of(stretch[-1])]
    inner = {hash(vertex) for vertex in distinct(shared, TopAbs_VERTEX)}
    lone = [vertex for vertex in distinct(section, TopAbs_VERTEX) if hash(vertex) not in inner]
    return found + [point_of(vertex) for vertex in lone]


def _in_order(curve: BrepBody, points: Sequence[Vec]) -> list[Vec]:
    lines = [np.vstack([leg.points for leg in piece.samples.legs]) for piece in curve.members]
    starts, steps = np.vstack([line[:-1] for line in lines]), np.vstack([np.diff(line, axis=0) for line in lines])
    marks = travelled(np.vstack([np.zeros(3), np.cumsum(steps, axis=0)]))

    def distance_along(point: Vec) -> float:
        shares, distances = feet_on_segments(np.array(point), starts, starts + steps)
        side = distances.round(6).argmin()
        return float(marks[side] + shares[side] * (marks[side + 1] - marks[side]))

    ordered = sorted(points, key=distance_along)
    return [point for at, point in enumerate(ordered) if not at or math.dist(point, ordered[at - 1]) > CLEARANCE]


MEASURES["crossings"] = crossings
