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

from pacdsl.runtimes.geometry.bspline import FIT, fitted
from pacdsl.runtimes.geometry.polygons import depths
from pacdsl.runtimes.geometry.samples import Array, as_vec, travelled
from pacdsl.runtimes.occt.curves.corners import arc_about, heading, left_of, points_beside, turn_between
from pacdsl.runtimes.occt.curves.segments import end_of, polyline, run_at, sampled, start_of, stretches_in
from pacdsl.runtimes.occt.curves.wires import Stretch, stretch_of
from pacdsl.runtimes.occt.surfaces.bspline import basis_for, spline_of

# Ends nearer than this are one point, and a part that is less than this too near the source is not too near.
NEAR = 2e-5


def parallel_edges(paths: Sequence[Sequence[Stretch]], closed: bool, by: float, sharp: bool) -> list[TopoDS_Shape]:
    """The edges that lie `by` to the left of the paths, running their way and sharing vertices."""
    raw: list[Stretch] = []
    mitres: list[Array] = []
    for path in paths:
        for before, after in zip(path, [*path[1:], path[0] if closed else None], strict=True):
            raw += _beside(before, by)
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
                raw += [stretch_of(("line", as_vec(a), as_vec(b))) for a, b in pairwise(mitres[-1][1:])]
            else:
                raw.append(arc_about(corner, spoke, turn))
    source = _Source([stretch for path in paths for stretch in path], abs(by), mitres)
    return [edge for edge, middle in _fragments(raw) if source.is_clear(middle)]


def _beside(stretch: Stretch, by: float) -> Iterator[Stretch]:
    """Without the parts that run backward, where it bends tighter than the offset."""
    curve, first, last = stretch
    if isinstance(curve, Geom_Line):
        yield curve.Translated(gp_Vec(*(by * left_of(heading(stretch, 0))))), first, last
    elif isinstance(curve, Geom_Circle):
        radius = curve.Radius() - by * curve.Axis().Direction().Z()
        if radius * min(1.0, last - first) > NEAR:
            yield Geom_Circle(curve.Position(), radius), first, last
    else:

        def slack(at: Array) -> Array:
            run = run_at(stretch, at)
            return np.asarray(1 - by * (run.bends * left_of(run.tangents)).sum(axis=1))

        parameters, run = sampled(stretch)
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
                turning = travelled(run.tangents)
                span = np.interp([low, high], parameters, turning)
                marks = np.interp(np.linspace(span[0], span[1], 2 + int(np.ptp(span) / 3.0)), turning, parameters)
                for start, end in pairwise([low, *marks[1:-1], high]):
                    yield _spline_beside((curve, start, end), by)


def _spline_beside(stretch: Stretch, by: float) -> Stretch:
    _, first, last = stretch
    basis = basis_for([stretch], lost=1)
    return spline_of(*fitted(lambda at: points_beside(stretch, first + at * (last - first), by), basis, FIT))


def _fragments(raw: Sequence[Stretch]) -> Iterator[tuple[TopoDS_Shape, Array]]:
    """Each with its middle. Two that coincide and run opposite ways bound nothing, and both go."""
    edges = [BRepBuilderAPI_MakeEdge(*stretch).Edge() for stretch in raw]
    splitter = BOPAlgo_Builder()
    for edge in edges:
        splitter.AddArgument(edge)
    if len(edges) > 1:
        splitter.SetFuzzyValue(NEAR / 2)
        splitter.Perform()
    users: dict[int, list[tuple[TopoDS_Shape, Stretch]]] = {}
    for edge, stretch in zip(edges, raw, strict=True):
        for part in list(splitter.Modified(edge)) or ([] if splitter.IsDeleted(edge) else [edge]):
            users.setdefault(hash(part), []).append((part, stretch))
    for found in users.values():
        part = found[0][0]
        piece = stretches_in(part)[0]
        run = run_at(piece, np.array([(piece[1] + piece[2]) / 2]))
        ways = {_runs_with(stretch, run.points[0], run.tangents[0]) for _, stretch in found}
        if len(ways) == 1:
            yield part if ways.pop() else part.Reversed(), run.points[0]


def _runs_with(stretch: Stretch, point: Array, tangent: Array) -> bool:
    found = GeomAPI_ProjectPointOnCurve(gp_Pnt(*point), *stretch)
    return not found.NbPoints() or bool(
        run_at(stretch, np.array([found.LowerDistanceParameter()])).tangents[0] @ tangent > 0
    )


class _Source:
    def __init__(self, stretches: Sequence[Stretch], distance: float, mitres: Sequence[Array]) -> None:
        self._stretches, self._mitres, self._least = stretches, mitres, distance - min(NEAR / 4, distance / 10)
        outlines = [np.vstack([polyline([stretch]), end_of(stretch)]) for stretch in stretches]
        margins = [distance + 0.01 * np.ptp(outline, axis=0).max() for outline in outlines] + [0.0] * len(mitres)
        boxes = list(zip([*outlines, *mitres], margins, strict=True))
        self._lows = np.array([points.min(axis=0) - margin for points, margin in boxes]).T
        self._highs = np.array([points.max(axis=0) + margin for points, margin in boxes]).T

    def is_clear(self, point: Array) -> bool:
        (x, y, _), lows, highs = point, self._lows, self._highs
        for index in np.flatnonzero((lows[0] < x) & (x < highs[0]) & (lows[1] < y) & (y < highs[1])).tolist():
            if index >= len(self._stretches):
                if depths(point[None], [self._mitres[index - len(self._stretches)]])[0] > NEAR / 4:
                    return False
                continue
            stretch = self._stretches[index]
            found = GeomAPI_ProjectPointOnCurve(gp_Pnt(*point), *stretch)
            nearest = found.LowerDistance() if found.NbPoints() else math.inf
            if min(nearest, math.dist(point, start_of(stretch)), math.dist(point, end_of(stretch))) < self._least:
                return False
        return True
