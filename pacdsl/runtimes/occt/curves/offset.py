"""Offsets in z=0. Every leg is offset alone, all are cut where they cross, and the parts too near the source go.

OpenCASCADE's own planar offset crashes on some circles, and loses parts when an outline splits or merges.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from OCP.BOPAlgo import BOPAlgo_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.Geom import Geom_Circle, Geom_Line
from OCP.GeomAPI import GeomAPI_ProjectPointOnCurve
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TopoDS import TopoDS_Shape

from pacdsl.runtimes.geometry.arrays import Floats, as_vec
from pacdsl.runtimes.geometry.bspline import FIT, fitted
from pacdsl.runtimes.geometry.polygons import depths
from pacdsl.runtimes.geometry.samples import travelled
from pacdsl.runtimes.occt.curves.corners import arc_about, heading, left_of, offset_points, turn_between
from pacdsl.runtimes.occt.curves.segments import end_of, is_closed, polyline, sampled, samples_at, segments_in, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, segment_of
from pacdsl.runtimes.occt.surfaces.bspline import basis_for, spline_of

# Ends nearer than this are one point, and a part that is less than this too near the source is not too near.
NEAR = 2e-5


def parallel_edges(paths: Sequence[Sequence[CurveSegment]], by: float, sharp: bool) -> list[TopoDS_Shape]:
    """The edges that lie `by` to the left of the paths, running their way and sharing vertices."""
    raw: list[CurveSegment] = []
    mitres: list[Floats] = []
    for path in paths:
        for before, after in zip(path, [*path[1:], path[0] if is_closed(path) else None], strict=True):
            raw += _offset(before, by)
            if after is None:
                continue
            turn, corner = turn_between(before, after), np.array(end_of(before))
            turn = math.copysign(math.pi, -by) if abs(turn) > math.pi - 1e-6 else turn
            if -turn * by < NEAR / 2:
                continue
            spoke = by * left_of(heading(before, 1))
            if sharp and abs(turn) < math.pi - 1e-3:
                tip = corner + spoke + abs(by * math.tan(turn / 2)) * heading(before, 1)
                mitres.append(np.array([corner, corner + spoke, tip, corner + by * left_of(heading(after, 0))]))
                raw += [segment_of(("line", as_vec(a), as_vec(b))) for a, b in pairwise(mitres[-1][1:])]
            else:
                raw.append(arc_about(corner, spoke, turn))
    source = _Source([segment for path in paths for segment in path], abs(by), mitres)
    return [edge for edge, middle in _fragments(raw) if source.is_clear(middle)]


def _offset(segment: CurveSegment, by: float) -> Iterator[CurveSegment]:
    """The segment's offset, without the parts that run backward where it bends tighter than the distance."""
    curve, first, last = segment
    if isinstance(curve, Geom_Line):
        yield curve.Translated(gp_Vec(*(by * left_of(heading(segment, 0))))), first, last
    elif isinstance(curve, Geom_Circle):
        radius = curve.Radius() - by * curve.Axis().Direction().Z()
        if radius * min(1.0, last - first) > NEAR:
            yield Geom_Circle(curve.Position(), radius), first, last
    else:

        def slack(at: Floats) -> Floats:
            samples = samples_at(segment, at)
            return np.asarray(1 - by * (samples.bends * left_of(samples.tangents)).sum(axis=1))

        parameters, samples = sampled(segment)
        cusps = []
        for index in np.flatnonzero(np.diff(slack(parameters) > 0)):
            ends = parameters[index : index + 2].copy()
            for _ in range(30):
                signs = slack(np.array([ends[0], ends.mean()])) > 0
                ends[int(signs[0] != signs[1])] = ends.mean()
            cusps.append(float(ends.mean()))
        for low, high in pairwise([first, *cusps, last]):
            if high - low > 1e-7 * (last - first) and slack(np.array([(low + high) / 2]))[0] > 0:
                # Edges are cut where they cross each other but never themselves, so none may turn far enough to.
                turning = travelled(samples.tangents)
                span = np.interp([low, high], parameters, turning)
                marks = np.interp(np.linspace(span[0], span[1], 2 + int(np.ptp(span) / 3.0)), turning, parameters)
                for start, end in pairwise([low, *marks[1:-1], high]):
                    yield offset_spline((curve, start, end), by)


def offset_spline(segment: CurveSegment, by: float) -> CurveSegment:
    _, first, last = segment
    basis = basis_for([segment], lost=1)
    return spline_of(*fitted(lambda at: offset_points(segment, first + at * (last - first), by), basis, FIT))


def _fragments(raw: Sequence[CurveSegment]) -> Iterator[tuple[TopoDS_Shape, Floats]]:
    """The edges cut where they cross, each with its middle.

    Two that coincide and run opposite ways bound nothing, and both go.
    """
    edges = [BRepBuilderAPI_MakeEdge(*segment).Edge() for segment in raw]
    splitter = BOPAlgo_Builder()
    for edge in edges:
        splitter.AddArgument(edge)
    if len(edges) > 1:
        splitter.SetFuzzyValue(NEAR / 2)
        splitter.Perform()
    users: dict[int, list[tuple[TopoDS_Shape, CurveSegment]]] = {}
    for edge, segment in zip(edges, raw, strict=True):
        for part in list(splitter.Modified(edge)) or ([] if splitter.IsDeleted(edge) else [edge]):
            users.setdefault(hash(part), []).append((part, segment))
    for found in users.values():
        part = found[0][0]
        piece = segments_in(part)[0]
        samples = samples_at(piece, np.array([(piece[1] + piece[2]) / 2]))
        ways = {_runs_with(segment, samples.points[0], samples.tangents[0]) for _, segment in found}
        if len(ways) == 1:
            yield part if ways.pop() else part.Reversed(), samples.points[0]


def _runs_with(segment: CurveSegment, point: Floats, tangent: Floats) -> bool:
    found = GeomAPI_ProjectPointOnCurve(gp_Pnt(*point), *segment)
    return not found.NbPoints() or bool(
        samples_at(segment, np.array([found.LowerDistanceParameter()])).tangents[0] @ tangent > 0
    )


class _Source:
    def __init__(self, segments: Sequence[CurveSegment], distance: float, mitres: Sequence[Floats]) -> None:
        self._segments, self._mitres, self._least = segments, mitres, distance - min(NEAR / 4, distance / 10)
        outlines = [np.vstack([polyline([segment]), end_of(segment)]) for segment in segments]
        margins = [distance + 0.01 * np.ptp(outline, axis=0).max() for outline in outlines] + [0.0] * len(mitres)
        boxes = list(zip([*outlines, *mitres], margins, strict=True))
        self._lows = np.array([points.min(axis=0) - margin for points, margin in boxes]).T
        self._highs = np.array([points.max(axis=0) + margin for points, margin in boxes]).T

    def is_clear(self, point: Floats) -> bool:
        (x, y, _), lows, highs = point, self._lows, self._highs
        for index in np.flatnonzero((lows[0] < x) & (x < highs[0]) & (lows[1] < y) & (y < highs[1])).tolist():
            if index >= len(self._segments):
                if depths(point[None], [self._mitres[index - len(self._segments)]])[0] > NEAR / 4:
                    return False
                continue
            segment = self._segments[index]
            found = GeomAPI_ProjectPointOnCurve(gp_Pnt(*point), *segment)
            nearest = found.LowerDistance() if found.NbPoints() else math.inf
            if min(nearest, math.dist(point, start_of(segment)), math.dist(point, end_of(segment))) < self._least:
                return False
        return True
