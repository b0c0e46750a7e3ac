"""Applying a query to a body."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import cos, dist
from typing import Any

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.placed import placed
from pacdsl.compiler.selectors import Combine, Features, Interval, Select, Selector
from pacdsl.compiler.vectors import dot
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis import query_messages
from pacdsl.runtimes.analysis.slopes import UPRIGHT, steepest
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.vectors import AXES, sine
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.holes import Hole, features_of, holes_of, remembered_in
from pacdsl.runtimes.kernel.topology import Edge, Face, Feature

_LENGTH_TOLERANCE = 0.01
_ANGLE_TOLERANCE = 3e-4
_TIE = 1e-4
# Cheapest first, and `near` last because it chooses among those left.
_FILTERS = (
    *("kind", "facing", "along", "d", "thread", "x", "y", "z", "side", "length", "depth", "convex", "through"),
    *("on", "near"),
)


def placed_count(body: BrepBody, query: Selector, others: Sequence[BrepBody] = ()) -> Any:
    """The count. That of overhangs is `placed` on the first, so that a claim that there are none says where one is."""
    found = matches(body, query, others)
    return placed(len(found), found[0].points[0]) if found and _has_tilt(query) else len(found)


def _has_tilt(query: Selector) -> bool:
    return any(map(_has_tilt, query.parts)) if isinstance(query, Combine) else query.tilt is not None


def matches(body: BrepBody, query: Selector, others: Sequence[BrepBody] = ()) -> list[Feature]:
    """There may be none."""
    return _Search(body, others, insist=False).run(query)


def select(
    body: BrepBody, query: Selector, others: Sequence[BrepBody] = (), of: Features | None = None
) -> list[Feature]:
    """The matches for an operation, to which no match or a tie is an error.

    Faces and holes give their edges if `of` asks.
    """
    search = _Search(body, others, insist=True)
    found = _as(search.run(query), of or query.of)
    if not found:
        raise search.failure or query_messages.no_match(body, query, "nothing is left of it", [])
    return found


def lying_on(body: BrepBody, points: Sequence[Vec], tolerance: float) -> list[bool]:
    """Whether each point is on the body's surface, or on its curve."""
    found = [False] * len(points)
    spots = [(point, point) for point in points]
    for entities in (body.topology.brep_edges, body.topology.brep_faces):
        for at, index in boxes.meeting(spots, [entity.box for entity in entities], tolerance):
            found[at] = found[at] or entities[index].touches(points[at], tolerance)
    return found


def suggest(body: BrepBody, face_index: int) -> str:
    """A short query that matches only the designer's face that holds this one of the kernel's faces."""
    face = body.topology.face_of[face_index]
    search = _Search(body, (), insist=True)
    query, left = Select("faces"), list[Feature](body.topology.faces)
    options = list(query_messages.filters_for(face))
    while len(left) > 1 and options:
        trials = [(search.narrow(left, name, value), name, value) for name, value in options]
        kept, name, value = min(trials, key=lambda trial: len(trial[0]) if face in trial[0] else len(left))
        if face not in kept or len(kept) == len(left):
            break
        query, left = query._replace(**{name: value}), kept
        options.remove((name, value))
    if len(left) > 1:
        query = query._replace(near=query_messages.rounded(face.points[0]))
    return query_messages.show_query(query)


class _Search:
    def __init__(self, body: BrepBody, others: Sequence[BrepBody], insist: bool) -> None:
        self.body = body
        self.others = others
        self.insist = insist
        self.failure: Fault | None = None

    def run(self, query: Selector) -> list[Feature]:
        return self._combine(query) if isinstance(query, Combine) else self._select(query)

    def _combine(self, query: Combine) -> list[Feature]:
        results = []
        for part in query.parts:
            results.append(_as(self.run(part), query.of))
            # A part that is taken away may be empty; any other names something that the author means to work on.
            if not results[-1] and self.failure and (query.operator != "-" or len(results) == 1):
                return []
        found, *rest = results
        before = found
        for result in rest:
            members = set(result)
            if query.operator == "+":
                found = list(dict.fromkeys(found + result))
            else:
                found = [match for match in found if (match in members) == (query.operator == "&")]
        if not found and self.insist:
            self.failure = query_messages.no_match(
                self.body, query, f"the `{query.operator}` leaves none of these", before
            )
        return found

    def _select(self, query: Select) -> list[Feature]:
        found: list[Feature] = list(features_of(self.body.topology, query.of))
        if not found and self.insist:
            self.failure = query_messages.no_match(self.body, query, f"this shape has no {query.of}", [])
        for name in _FILTERS:
            value = getattr(query, name)
            if found and value is not None and value != ():
                before = found
                if name == "facing" and query.tilt is not None:
                    found = [face for face in found if _leans_toward(face, value, query.tilt)]
                else:
                    found = self.narrow(found, name, query.tapped if name == "thread" else value)
                if not found and self.insist:
                    self.failure = query_messages.emptied(self.body, query, name, before)
        if query.near is not None and len(found) > 1:
            if self.insist:
                raise query_messages.tie(query, found)
            found = found[:1]
        if query.exactly is not None and len(found) != query.exactly and (found or not self.insist):
            raise query_messages.wrong_count(query, found)
        return found

    def narrow(self, features: list[Feature], name: str, value: Any) -> list[Feature]:
        if name == "near":
            return _nearest(features, value)
        if name == "on":
            for group in value:
                features = self._on(features, [self.others[index] for index in group])
            return features
        return list(filter(self._test(name, value), features))

    def _test(self, name: str, value: Any) -> Callable[[Feature], bool]:
        if name == "kind":
            return lambda feature: feature.analytic.kind == value
        if name == "facing":
            return lambda feature: any(_faces_toward(face, value) for face in _faces_of(feature))
        if name == "along":
            return lambda feature: (
                (feature.analytic.kind in ("line", "cylinder") or isinstance(feature, Hole))
                and sine(feature.analytic.axis, value) < _ANGLE_TOLERANCE
            )
        if name == "thread":
            return remembered_in(holes_of(self.body.topology), value).__contains__
        if name == "convex":
            return lambda feature: _convex(feature) is value
        if name == "through":
            walls = {part for hole in holes_of(self.body.topology) if hole.through is value for part in _parts(hole)}
            return walls.__contains__
        tolerance = self._tolerance()
        if name in ("d", "length", "depth"):
            return lambda feature: (
                (size := query_messages.size_of(feature, name)) is not None and _within((size, size), value, tolerance)
            )
        if name == "side":
            direction, far = value, self.body.reach(value)[1]
            value = (far, far)
        else:
            direction = AXES["xyz".index(name)]
        return lambda feature: _lies_within(feature, direction, value, tolerance)

    def _tolerance(self) -> float:
        """The length tolerance of a query. It is less on a part so small that the usual one would blur its features."""
        edges = self.body.topology.brep_edges
        if dist(*edges[0].box) / 200 >= _LENGTH_TOLERANCE:
            return _LENGTH_TOLERANCE
        return min(_LENGTH_TOLERANCE, dist(*boxes.around([brep_edge.box for brep_edge in edges])) / 200)

    def _on(self, features: list[Feature], shapes: Sequence[BrepBody]) -> list[Feature]:
        shapes = [shape for shape in shapes if shape.counts.pieces]
        tolerance = self._tolerance()
        # One point rules out most, before the many that it takes to rule one in.
        for sample in (_first_sample, _all_samples):
            owned = [(feature, point) for feature in features for point in sample(feature)]
            near: dict[int, list[int]] = {}
            for index, at in boxes.meeting([shape.bounds for shape in shapes], [(p, p) for _, p in owned], tolerance):
                near.setdefault(index, []).append(at)
            off = set(range(len(owned)))
            for index, nearby in near.items():
                asked = [at for at in nearby if at in off]
                answers = lying_on(shapes[index], [owned[at][1] for at in asked], tolerance)
                off.difference_update(at for at, answer in zip(asked, answers, strict=True) if answer)
            strays = {owned[at][0] for at in off}
            features = [feature for feature in features if feature not in strays]
        return features


def _first_sample(feature: Feature) -> Sequence[Vec]:
    return (
        [brep_edge.point for face in _faces_of(feature)[:1] for brep_edge in face.brep_edges[:1]]
        if _has_area(feature)
        else feature.points[:1]
    )


def _all_samples(feature: Feature) -> Iterator[Vec]:
    border = [brep_edge for face in _faces_of(feature) for brep_edge in face.brep_edges] if _has_area(feature) else []
    return (point for entity in (*feature.entities, *border) for point in entity.samples)


def _has_area(feature: Feature) -> bool:
    return not isinstance(feature, Edge) and bool(_faces_of(feature))


def _faces_of(feature: Feature) -> Sequence[Face]:
    return feature.faces if isinstance(feature, Edge | Hole) else [feature] if isinstance(feature, Face) else []


def _parts(hole: Hole) -> list[Feature]:
    return [hole, *hole.faces]


def _as(features: list[Feature], of: Features) -> list[Feature]:
    def standing_for(feature: Feature) -> Sequence[Feature]:
        if of == "edges" and isinstance(feature, Face | Hole):
            return feature.edges
        return feature.faces if of == "faces" and isinstance(feature, Hole) else [feature]

    return list(dict.fromkeys(member for feature in features for member in standing_for(feature)))


def _faces_toward(face: Face, direction: Vec) -> bool:
    analytic = face.analytic
    return (
        analytic.kind == "plane"
        and dot(analytic.axis, direction) > 0
        and sine(analytic.axis, direction) < _ANGLE_TOLERANCE
    )


def _leans_toward(feature: Feature, direction: Vec, tilt: float) -> bool:
    """A face at exactly that tilt doesn't count."""
    least = cos(max(tilt - UPRIGHT, UPRIGHT))
    indices = (index for face in _faces_of(feature) for index in face.indices)
    return any(steepest(feature.topology, index, direction).amount > least for index in indices)


def _convex(feature: Feature) -> bool | None:
    if isinstance(feature, Edge):
        return feature.convex
    return (
        None
        if feature.analytic.kind in ("plane", "freeform")
        else not (feature.analytic.concave or isinstance(feature, Hole))
    )


def _within(inner: Interval, outer: Interval, tolerance: float) -> bool:
    tolerance += 1e-9 * max(map(abs, outer))
    return outer[0] - tolerance <= inner[0] and inner[1] <= outer[1] + tolerance


def _lies_within(feature: Feature, direction: Vec, interval: Interval, tolerance: float) -> bool:
    # One point of it settles most cases without the exact reach.
    heights = (dot(point, direction) for point in _first_sample(feature))
    likely = all(_within((height, height), interval, tolerance) for height in heights)
    return likely and _within(feature.reach(direction), interval, tolerance)


def _nearest(features: list[Feature], point: Vec) -> list[Feature]:
    """The features nearest the point. More than one is a tie."""

    def distance(index: int) -> float:
        return min(dist(point, entity.nearest(point)) for entity in features[index].entities)

    found = sorted(boxes.nearest_first((point, point), [feature.box for feature in features], distance, _TIE))
    return [features[index] for away, index in found if away <= found[0][0] + _TIE]
