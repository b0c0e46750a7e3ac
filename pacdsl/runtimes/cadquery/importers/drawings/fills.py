"""The outlines of what filled shapes cover, when each is painted over those before it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from OCP.gp import gp_Pnt, gp_Vec

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.cadquery.importers.drawings.network import Edge, edges_of, joined, walks
from pacdsl.runtimes.cadquery.importers.drawings.strokes import Paint, Stroke, course_of, line
from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.boxes import meeting, overlapping
from pacdsl.runtimes.geometry.polygons import crossing_shares, ray_crosses
from pacdsl.runtimes.occt.curves.segments import end_of, sampled_points, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment

WHITE = "#ffffff"
_BESIDE = 1e-6
# Shares of an edge's length, uneven so that they miss the corners and tangents of regular shapes.
_PROBES = np.array([0.173, 0.331, 0.457, 0.619, 0.811])


def painted_outlines(strokes: Sequence[Stroke], name: str) -> list[Stroke]:
    """Closed strokes round all that is covered. White rubs out, unless everything is white."""
    paths = [stroke.segments + line(end_of(stroke.segments[-1]), start_of(stroke.segments[0])) for stroke in strokes]
    paints = [stroke.paint for stroke in strokes if stroke.paint]
    edges = joined(edges_of(cut_at_crossings(paths), CLEARANCE, tees=True))
    if not edges:
        return []
    courses = [course_of(edge.segments) for edge in edges]
    probes = np.vstack([_either_side(course) for course in courses])
    bounding: dict[Paint, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for index, edge in enumerate(edges):
        for path, net in edge.passes.items():
            bounding[paints[path]][index] += net
    order = sorted(bounding)
    extents = [np.vstack([courses[index] for index in bounding[paint]]) for paint in order]
    boxes = [(points.min(axis=0), points.max(axis=0)) for points in extents]
    near = defaultdict(list)
    for shape, probe in meeting(np.array(boxes).tolist(), np.stack([probes] * 2, axis=1).tolist()):
        near[shape].append(probe)
    all_white = all(paint.color == WHITE for paint in order)
    # Each probe's topmost shape, or -1 where the page shows.
    top = np.full(len(probes), -1)
    for shape, paint in enumerate(order):
        among = np.array(near[shape], int)
        windings = _windings(probes[among], [(courses[index], net) for index, net in bounding[paint].items()])
        top[among[(windings % 2 if paint.even_odd else windings) != 0]] = (
            shape if all_white or paint.color != WHITE else -1
        )
    votes = top.reshape(len(edges), -1, 2).tolist()
    left, right = zip(*(_agreed(found, edge, name) for found, edge in zip(votes, edges, strict=True)), strict=True)
    kept = [
        edge if on_left >= 0 else edge.flipped()
        for edge, on_left, on_right in zip(edges, left, right, strict=True)
        if (on_left >= 0) != (on_right >= 0)
    ]
    on_rim = {max(sides) for sides in zip(left, right, strict=True) if min(sides) < 0}
    for edge, under, over in zip(edges, map(min, left, right), map(max, left, right), strict=True):
        if under >= 0 and over not in on_rim and (order[over].stroked or order[over].color != order[under].color):
            place = start_of(edge.segments[0])
            raise Fault(
                "unclear-drawing",
                f"a filled shape at {show_point(place[:2])} in `{name}` lies on another, so it may be a hole",
                "fill it white to make a hole, or say which layers or colours to read with `layer=`",
                place=place,
            )
    return [
        Stroke([segment for edge in loop for segment in edge.segments], strokes[min(loop[0].passes)].layers)
        for loop in bounding_loops(kept, name)
    ]


def _either_side(course: Floats) -> Floats:
    """At each of the probing places along the course, a point just to its left and one just to its right."""
    steps = np.diff(course, axis=0)
    lengths = norms(steps)
    reached = np.cumsum(lengths)
    sides = np.searchsorted(reached, reached[-1] * _PROBES)
    headings = steps[sides] / lengths[sides, None]
    places = course[sides + 1] - headings * (reached[sides] - reached[-1] * _PROBES)[:, None]
    across = headings[:, ::-1] * (-_BESIDE, _BESIDE)
    return np.stack([places + across, places - across], axis=1).reshape(-1, 2)


def _agreed(votes: list[list[int]], edge: Edge, name: str) -> tuple[int, ...]:
    """What most probes of an edge found. Where curves are tangent, their samples cross and mislead one."""
    ((found, count),) = Counter(map(tuple, votes)).most_common(1)
    if 2 * count <= len(votes):
        raise _grazing(edge, name)
    return found


def _grazing(edge: Edge, name: str) -> Fault:
    place = start_of(edge.segments[0])
    message = f"filled shapes in `{name}` graze each other near {show_point(place[:2])}"
    return Fault("self-crossing", message, "unite them in the drawing", place=place)


def _windings(points: Floats, courses: Sequence[tuple[Floats, int]]) -> Ints:
    starts, ends = (np.vstack([course[part] for course, _ in courses]) for part in (slice(-1), slice(1, None)))
    weights = np.concatenate([np.full(len(course) - 1, net) for course, net in courses])
    weights = weights * np.where(ends[:, 1] > starts[:, 1], 1, -1)
    batches = np.array_split(points, 1 + len(points) * len(starts) // 400_000)
    return np.concatenate([ray_crosses(batch[:, None], starts, ends) @ weights for batch in batches])


def bounding_loops(edges: Sequence[Edge], name: str) -> Iterator[list[Edge]]:
    """Loops of edges that have material on their left, parted wherever one comes back to a vertex."""
    for walk in walks(edges):
        if len({half % 2 for half in walk}) > 1:
            raise _grazing(edges[walk[0] // 2], name)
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


def cut_at_crossings(paths: Sequence[list[CurveSegment]]) -> list[list[CurveSegment]]:
    segments = [segment for path in paths for segment in path]
    samples = [sampled_points(segment) for segment in segments]
    owners = np.repeat(np.arange(len(segments)), [len(parameters) - 1 for parameters, _ in samples])
    rows = [np.column_stack([points[:, :2], parameters]) for parameters, points in samples]
    starts, ends = np.vstack([row[:-1] for row in rows]), np.vstack([row[1:] for row in rows])
    cuts = defaultdict(list)
    for one, other in overlapping(np.minimum(starts, ends)[:, :2], np.maximum(starts, ends)[:, :2]):
        here, there = crossing_shares(starts[one], ends[one], starts[other], ends[other])
        cross = (abs(here - 0.5) <= 0.5 + 1e-9) & (abs(there - 0.5) <= 0.5 + 1e-9)
        for side, other_side in ((starts, ends), (ends, starts)):
            joined_on = norms(side[one, :2] - other_side[other, :2]) < 1e-9
            cross &= ~(joined_on & ((other - one == 1) | (owners[one] == owners[other])))
        for pair in np.flatnonzero(cross).tolist():
            sides = [(one[pair], here[pair]), (other[pair], there[pair])]
            guesses = [starts[side, 2] + share * (ends[side, 2] - starts[side, 2]) for side, share in sides]
            indices = [int(owners[side]) for side, _ in sides]
            for index, parameter in zip(
                indices, _meeting(segments[indices[0]], segments[indices[1]], *guesses), strict=False
            ):
                cuts[index].append(parameter)
    pieces = (
        [(curve, *span) for span in pairwise([first, *sorted({at for at in cuts[index] if first < at < last}), last])]
        for index, (curve, first, last) in enumerate(segments)
    )
    return [[piece for _ in path for piece in next(pieces)] for path in paths]


def _meeting(one: CurveSegment, other: CurveSegment, here: float, there: float) -> tuple[float, ...]:
    """The parameters at which two curves cross, by Newton's method; or none if they only run together."""
    point, other_point, speed, other_speed = gp_Pnt(), gp_Pnt(), gp_Vec(), gp_Vec()
    for _ in range(12):
        one[0].D1(here, point, speed)
        other[0].D1(there, other_point, other_speed)
        apart, turn = gp_Vec(point, other_point), speed.Crossed(other_speed).Z()
        if abs(turn) <= 1e-4 * speed.Magnitude() * other_speed.Magnitude():
            break
        if apart.Magnitude() < 1e-9:
            return here, there
        here += apart.Crossed(other_speed).Z() / turn
        there += apart.Crossed(speed).Z() / turn
    return ()
