"""The outlines of what filled shapes cover, when each is painted over those before it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.cadquery.importers.drawings.strokes import Paint, Stroke, course_of, line
from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.polygons import ray_crosses
from pacdsl.runtimes.occt.curves.crossings import cut_at_crossings
from pacdsl.runtimes.occt.curves.network import Edge, bounding_loops, edges_of, joined
from pacdsl.runtimes.occt.curves.segments import end_of, start_of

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
        for loop in bounding_loops(kept, lambda edge: _grazing(edge, name))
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
