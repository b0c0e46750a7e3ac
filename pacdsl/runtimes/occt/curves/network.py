"""Paths in z=0 as edges between shared vertices, each stretch once however often it is drawn."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from OCP.Geom import Geom_BSplineCurve, Geom_Circle, Geom_Line
from OCP.GeomAPI import GeomAPI_ProjectPointOnCurve
from OCP.gp import gp_Pnt

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.boxes import Box, meeting
from pacdsl.runtimes.geometry.polygons import side_distances
from pacdsl.runtimes.occt.curves.segments import end_of, reverse, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, segment_of, signed_area


class Edge(NamedTuple):
    """`passes` has, for each path that draws it, how many more times that runs with the edge than against it."""

    segments: list[CurveSegment]
    start: int
    end: int
    passes: dict[int, int]

    def flipped(self) -> Edge:
        return Edge(reverse(self.segments), self.end, self.start, {path: -net for path, net in self.passes.items()})


def middle_of(segment: CurveSegment) -> Vec:
    return segment[0].Value((segment[1] + segment[2]) / 2).Coord()  # type: ignore[no-any-return]


def leaders(points: Floats, tolerance: float) -> list[int]:
    """For each point, the earliest one near it that stands for it. Nearness doesn't spread along a row of points."""
    from scipy.spatial import KDTree

    _, firsts, copies = np.unique(points.round(9), axis=0, return_index=True, return_inverse=True)
    found = list(range(len(points)))
    pairs = firsts[KDTree(points[firsts]).query_pairs(tolerance, output_type="ndarray")]
    for earlier, later in sorted(np.sort(pairs, axis=1).tolist()):
        if found[earlier] == earlier and found[later] == later:
            found[later] = earlier
    return [found[first] for first in firsts[copies.ravel()].tolist()]


def edges_of(paths: Sequence[Sequence[CurveSegment]], tolerance: float, tees: bool = False) -> list[Edge]:
    """A segment is cut where another that runs along it ends, or with `tees` where any other ends on it."""
    # Sorting makes the file's order irrelevant. Curves come first, so that it is lines which move to meet them.
    rows = sorted(
        (
            (isinstance(segment[0], Geom_Line), start_of(segment), end_of(segment), middle_of(segment), path, segment)
            for path, segments in enumerate(paths)
            for segment in segments
        ),
        key=lambda row: row[:4],
    )
    segments = [row[5] for row in rows]
    points = [point for row in rows for point in row[1:3]]
    vertices = leaders(np.array(points), tolerance)
    cuts = _cuts(segments, points, vertices, tolerance, tees)
    between: dict[frozenset[int], list[Edge]] = defaultdict(list)
    for index, (curve, first, last) in enumerate(segments):
        stops = [(first, vertices[2 * index]), *sorted(cuts.get(index, ())), (last, vertices[2 * index + 1])]
        for (low, start), (high, end) in pairwise(stops):
            piece = (curve, low, high)
            if start == end and math.dist(middle_of(piece), points[start]) <= 2 * tolerance:
                continue
            piece = _snapped(piece, points[start], points[end])
            others = between[frozenset((start, end))]
            edge = next((other for other in others if _coincide(piece, other.segments[0], tolerance)), None)
            if edge is None:
                others.append(Edge([piece], start, end, {rows[index][4]: 1}))
            else:
                along = edge.start == start if start != end else signed_area([piece]) * signed_area(edge.segments) > 0
                edge.passes[rows[index][4]] = edge.passes.get(rows[index][4], 0) + (1 if along else -1)
    return [edge for edges in between.values() for edge in edges]


def _nearest(point: Vec, *segment: object) -> tuple[float, float]:
    """The distance and parameter of the foot of a perpendicular, on a segment or on a whole curve."""
    projection = GeomAPI_ProjectPointOnCurve(gp_Pnt(*point), *segment)
    return (projection.LowerDistance(), projection.LowerDistanceParameter()) if projection.NbPoints() else (math.inf, 0)


def _coincide(one: CurveSegment, other: CurveSegment, tolerance: float) -> bool:
    curve, first, last = one
    probes = (curve.Value(first + share * (last - first)).Coord() for share in (0.5, 0.2, 0.8))
    return all(_nearest(probe, *other)[0] <= tolerance for probe in probes)


def _box(segment: CurveSegment, start: Vec, end: Vec) -> Box:
    curve, first, last = segment
    if isinstance(curve, Geom_Line):
        hull, margin = [start, end], 0.0
    elif isinstance(curve, Geom_BSplineCurve):
        hull, margin = [curve.Pole(index + 1).Coord() for index in range(curve.NbPoles())], 0.0
    else:
        radius = curve.Radius() if isinstance(curve, Geom_Circle) else curve.MajorRadius()
        hull, margin = [middle_of(segment)], radius * min((last - first) / 2, 2)
    xs, ys, _ = zip(*hull, strict=True)
    return (min(xs) - margin, min(ys) - margin, 0.0), (max(xs) + margin, max(ys) + margin, 0.0)


def _cuts(
    segments: list[CurveSegment], points: list[Vec], vertices: list[int], tolerance: float, tees: bool
) -> dict[int, list[tuple[float, int]]]:
    """For each segment, the parameters and vertices at which to cut it."""
    ending = defaultdict(list)
    for end, vertex in enumerate(vertices):
        ending[vertex].append(end // 2)
    distinct = list(ending)
    boxes = [_box(segment, *points[2 * index : 2 * index + 2]) for index, segment in enumerate(segments)]
    pairs = np.array(meeting([(points[vertex],) * 2 for vertex in distinct], boxes, tolerance)).reshape(-1, 2)
    vertex, on = np.array(distinct)[pairs[:, 0]], pairs[:, 1]
    places, ends = np.array(points), np.reshape(vertices, (-1, 2))
    circles = np.array(
        [
            (*curve.Location().Coord(), curve.Radius()) if isinstance(curve, Geom_Circle) else (np.nan,) * 4
            for curve, _, _ in segments
        ]
    )[on]
    straight = np.array([isinstance(curve, Geom_Line) for curve, _, _ in segments])[on]
    away = np.where(
        straight,
        side_distances(places[vertex], places[2 * on], places[2 * on + 1]),
        np.nan_to_num(abs(norms(places[vertex] - circles[:, :3]) - circles[:, 3])),
    )
    near = (away <= tolerance) & (ends[on] != vertex[:, None]).all(axis=1)
    cuts = defaultdict(list)
    for at, index in zip(vertex[near].tolist(), on[near].tolist(), strict=True):
        curve, first, last = segments[index]
        distance, parameter = _nearest(points[at], curve, first, last)
        if distance > tolerance or not first < parameter < last:
            continue
        if tees or any(_runs_along(segments[other], segments[index], tolerance) for other in ending[at]):
            cuts[index].append((parameter, at))
    return cuts


def _runs_along(one: CurveSegment, other: CurveSegment, tolerance: float) -> bool:
    return min(_nearest(middle_of(one), other[0])[0], _nearest(middle_of(other), one[0])[0]) <= tolerance and (
        isinstance(one[0], Geom_Line) == isinstance(other[0], Geom_Line)
    )


def _snapped(segment: CurveSegment, start: Vec, end: Vec) -> CurveSegment:
    """The segment with its ends moved to these points, since a gap in an outline troubles every later boolean."""
    curve, first, last = segment
    miss = max(math.dist(start_of(segment), start), math.dist(end_of(segment), end))
    if miss < 1e-8:
        return segment
    if isinstance(curve, Geom_Line):
        return segment_of(("line", start, end))
    if isinstance(curve, Geom_BSplineCurve) and not curve.IsPeriodic():
        curve = curve.Copy()
        curve.Segment(first, last)
        curve.SetPole(1, gp_Pnt(*start))
        curve.SetPole(curve.NbPoles(), gp_Pnt(*end))
        return curve, curve.FirstParameter(), curve.LastParameter()
    if start == end and curve.IsPeriodic():
        return curve, first, first + curve.Period()
    if isinstance(curve, Geom_Circle) and miss > 1e-7 and math.dist(start, end) > 100 * miss:
        bow = curve.Radius() * (1 - math.cos((last - first) / 2))
        return segment_of(("arc", start, middle_of(segment), end) if bow > miss else ("line", start, end))
    return segment


def _leaving(edges: Sequence[Edge]) -> dict[int, list[int]]:
    """The half-edges that leave each vertex. Half-edge 2i is edge i, and 2i + 1 is its reverse."""
    found = defaultdict(list)
    for index, edge in enumerate(edges):
        found[edge.start].append(2 * index)
        found[edge.end].append(2 * index + 1)
    return found


def directed(edges: Sequence[Edge], half: int) -> Edge:
    return edges[half // 2].flipped() if half % 2 else edges[half // 2]


def head_of(edges: Sequence[Edge], half: int) -> int:
    return edges[half // 2].start if half % 2 else edges[half // 2].end


def joined(edges: Sequence[Edge]) -> list[Edge]:
    """The edges, made one wherever just two meet."""
    leaving, used, found = _leaving(edges), set(), []
    at_branches = [half for halves in leaving.values() if len(halves) != 2 for half in halves]
    for half in [*at_branches, *range(0, 2 * len(edges), 2)]:
        run = []
        while half // 2 not in used:
            used.add(half // 2)
            run.append(directed(edges, half))
            if len(onward := leaving[run[-1].end]) == 2:
                half = onward[0] if onward[1] == half ^ 1 else onward[1]
        if run:
            passes = {path: net for edge in run for path, net in edge.passes.items()}
            found.append(Edge([part for edge in run for part in edge.segments], run[0].start, run[-1].end, passes))
    return found


def walks(edges: Sequence[Edge]) -> Iterator[list[int]]:
    """The half-edges round each region, which lies on their left."""
    following = {}
    for halves in _leaving(edges).values():
        halves.sort(key=lambda half: _heading(edges[half // 2].segments[-(half % 2)], bool(half % 2)))
        following.update({half ^ 1: halves[index - 1] for index, half in enumerate(halves)})
    for half in range(2 * len(edges)):
        walk = []
        while half in following:
            walk.append(half)
            half = following.pop(half)
        if walk:
            yield walk


def _heading(segment: CurveSegment, backward: bool) -> float:
    """The direction of a point a little way along, which also orders curves that leave at a tangent."""
    curve, first, last = segment
    start, end = (last, first) if backward else (first, last)
    origin = curve.Value(start)
    reach = origin.Distance(curve.Value(start + (end - start) / 4))
    x, y, _ = curve.Value(start + (end - start) / 4 * min(1.0, 0.05 / max(reach, 1e-9))).Coord()
    return math.atan2(y - origin.Y(), x - origin.X())


def bounding_loops(edges: Sequence[Edge], refusal: Callable[[Edge], Exception]) -> Iterator[list[Edge]]:
    """Loops of edges that have material on their left, parted wherever one comes back to a vertex."""
    for walk in walks(edges):
        if len({half % 2 for half in walk}) > 1:
            raise refusal(edges[walk[0] // 2])
        trail: list[Edge] = []
        visited: dict[int, int] = {}
        for edge in (edges[half // 2] for half in walk if half % 2 == 0):
            visited[edge.start] = len(trail)
            trail.append(edge)
            if edge.end in visited:
                loop, trail = trail[visited[edge.end] :], trail[: visited[edge.end]]
                for passed in loop:
                    del visited[passed.start]
                yield loop
