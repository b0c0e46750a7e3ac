"""Projecting points and curves onto exact faces."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from OCP.BRepAlgoAPI import BRepAlgoAPI_Section
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Dir, gp_Lin, gp_Pnt, gp_Vec
from OCP.IntCurvesFace import IntCurvesFace_ShapeIntersector
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.runtimes.geometry.arrays import Floats, feet_on_segments, norms
from pacdsl.runtimes.occt.bounds import loose_bounds
from pacdsl.runtimes.occt.curves.segments import backward, chains, divided, path_of, points_at, sampled, segments_in
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.explore import compound

_ENDLESS = 1e12


class Target:
    """A shape that is ready for many lines."""

    def __init__(self, shape: TopoDS_Shape) -> None:
        self._intersector = IntCurvesFace_ShapeIntersector()
        self._intersector.Load(shape, TOUCHING)

    def first(self, point: Vec, toward: Vec) -> float | None:
        """How far beyond the point the endless line through it first meets the shape."""
        found = self._intersector
        found.Perform(gp_Lin(gp_Pnt(*point), gp_Dir(*toward)), -_ENDLESS, _ENDLESS)
        return min((float(found.WParameter(index + 1)) for index in range(found.NbPnt())), default=None)


def polyline_within(curve: TopoDS_Shape, chord: float) -> Floats:
    """Points from the curve's start to its end, between which it strays from straight by at most `chord`."""
    runs = []
    for segment in path_of(curve):
        grid, samples = sampled(segment)
        bends, lengths = norms(samples.bends), norms(np.diff(samples.points, axis=0))
        # A piece of length l and curvature k strays by k l² / 8.
        counts = np.ceil(lengths * np.sqrt(np.maximum(bends[1:], bends[:-1]) / 8 / chord))
        marks = np.append(0, np.cumsum(np.maximum(counts, 1)))
        runs.append(points_at(segment[0], np.interp(np.arange(marks[-1] + 1), marks, grid)))
    return np.vstack(runs)


def projected(curve: TopoDS_Shape, onto: TopoDS_Shape, toward: Vec) -> list[list[CurveSegment]]:
    """The curve is dragged through the shape, and of the section only what no face hides is kept."""
    way, target = np.array(toward), Target(onto)
    flatten = np.eye(3) - np.outer(way, way)
    parts = [part for segment in path_of(curve) for part in _seen_parts(segment, onto, target, toward, flatten)]
    return chains(parts) if parts else []


def _seen_parts(
    source: CurveSegment, onto: TopoDS_Shape, target: Target, toward: Vec, flatten: Floats
) -> list[CurveSegment]:
    """The projection of one segment, in its order."""
    course = points_at(source[0], divided(sampled(source)[0], 8))
    if norms((course - course[0]) @ flatten).max() < CLEARANCE:
        return []
    cuts = segments_in(_section(source, course, onto, np.array(toward)))
    grids = [divided(sampled(cut)[0], 8) for cut in cuts]
    flat = course @ flatten
    stations = [_stations(points_at(cut[0], grid) @ flatten, flat) for cut, grid in zip(cuts, grids, strict=True)]
    # What is in front changes only where some cut ends or turns back, so a sample between each two of those suffices.
    turns = np.unique([at for along in stations for at in (along[0], along[-1], along.min(), along.max())])
    between = (turns[1:] + turns[:-1]) / 2
    found = []
    for cut, grid, along in zip(cuts, grids, stations, strict=True):
        rows, marks = np.nonzero((along[:-1, None] < between) != (along[1:, None] < between))
        extra = grid[rows] + np.diff(grid)[rows] * (between[marks] - along[rows]) / np.diff(along)[rows]
        for first, last in _unhidden(cut, np.union1d((grid[1:] + grid[:-1]) / 2, extra), target, toward):
            places = _stations(points := points_at(cut[0], np.linspace(first, last, 9)) @ flatten, flat)
            if norms(points - points[0]).max() > CLEARANCE:
                part = cut[0], first, last
                found.append((float(np.median(places)), part if np.median(np.diff(places)) > 0 else backward(part)))
    return [part for _, part in sorted(found, key=lambda pair: pair[0])]


def _section(source: CurveSegment, course: Floats, onto: TopoDS_Shape, way: Floats) -> TopoDS_Shape:
    low, high = np.array(loose_bounds(onto))
    depths = (course - (low + high) / 2) @ way
    reach = float(norms(high - low) + np.ptp(depths))
    start = source[0].Translated(gp_Vec(*(-(reach + depths.mean()) * way)))
    sheet = BRepPrimAPI_MakePrism(BRepBuilderAPI_MakeEdge(start, *source[1:]).Edge(), gp_Vec(*(2 * reach * way)))
    section = BRepAlgoAPI_Section(sheet.Shape(), compound([onto]), False)
    section.Approximation(True)
    section.SetNonDestructive(True)
    section.Build()
    return section.Shape()


def _stations(points: Floats, course: Floats) -> Floats:
    """Where along the polyline each point is. Its vertex k is at k."""
    shares, distances = feet_on_segments(points[:, None], course[:-1], course[1:])
    nearest = distances.argmin(axis=1)
    return np.asarray(nearest + shares[np.arange(len(points)), nearest])


def _unhidden(cut: CurveSegment, samples: Floats, target: Target, toward: Vec) -> Iterator[tuple[float, float]]:
    """The ranges of its parameter over which nothing is in front of the cut."""
    curve, first, last = cut

    def seen(at: float) -> bool:
        return (target.first(curve.Value(at).Coord(), toward) or 0.0) > -CLEARANCE

    def change(low: float, high: float, before: bool) -> float:
        while curve.Value(low).Distance(curve.Value(high)) > TOUCHING and low < (middle := (low + high) / 2) < high:
            low, high = (middle, high) if seen(middle) == before else (low, middle)
        return low if before else high

    states = [(at, seen(at)) for at in samples.tolist()]
    changes = [change(low, high, before) for (low, before), (high, after) in pairwise(states) if before != after]
    yield from list(pairwise([first, *changes, last]))[not states[0][1] :: 2]
