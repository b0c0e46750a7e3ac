"""Measures a `dimension` that a plan asks for, from what its queries match."""

from __future__ import annotations

from collections.abc import Sequence
from math import atan2, dist, hypot, pi
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.selectors import Select, Selector
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis import queries as querying
from pacdsl.runtimes.geometry.arrays import as_vec
from pacdsl.runtimes.geometry.vectors import across, perpendiculars, sine, unit
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.holes import Hole
from pacdsl.runtimes.kernel.topology import Edge, Face, Feature

_NARROW = "narrow the query, for example with `near=`"


class _Datum(NamedTuple):
    """What a distance is measured from. `points` are where an extension line could start.

    A "centre" is that of a circular edge or a ball, which fixes a place along its axis too.
    """

    kind: Literal["plane", "line", "centre"]
    origin: Vec
    axis: Vec
    points: tuple[Vec, ...]


def asked_dimension(bodies: Sequence[BrepBody], queries: Sequence[tuple[Selector, int]], name: str) -> dict[str, Any]:
    """The fields of a `model.Dimension`, as JSON. Each query comes with the number of bodies that its `on` counts.

    A size also has `matches`, which are the points and the direction of each thing that it stands for.
    """
    at = len(bodies) - sum(count for _, count in queries)
    parts, found = bodies[:at], []
    for selector, count in queries:
        others = bodies[at : at + count]
        matched = _in_assembly(parts, selector, others) if parts[1:] else []
        found.append(matched or querying.select(parts[0], selector, others))
        at += count
    if len(found) == 1:
        return _size(found[0], name)
    return _between(
        _one_datum(found[0], f"the first query of {name}"), _one_datum(found[1], f"the second query of {name}"), name
    )


def _in_assembly(parts: Sequence[BrepBody], selector: Selector, others: Sequence[BrepBody]) -> list[Feature]:
    """The matches in every part. `side` and `near` then choose among them all, as they would in one solid."""
    found = [match for part in parts for match in querying.matches(part, selector, others)]
    if found and isinstance(selector, Select):
        if side := selector.side:
            found = _lowest(found, [-match.reach(side)[1] for match in found])
        if near := selector.near:
            gaps = [min(dist(entity.nearest(near), near) for entity in match.entities) for match in found]
            found = _lowest(found, gaps)
    return found


def _lowest(features: Sequence[Feature], ranks: Sequence[float]) -> list[Feature]:
    least = min(ranks)
    return [feature for feature, rank in zip(features, ranks, strict=True) if rank < least + CLEARANCE]


def _outline(feature: Feature) -> list[Vec]:
    edges = feature.edges if isinstance(feature, Face | Hole) else [cast(Edge, feature)]
    return [point for edge in edges for brep_edge in edge.brep_edges for point in brep_edge.samples]


def _size(features: Sequence[Feature], name: str) -> dict[str, Any]:
    first, *others = sizes = [_size_of(feature, name) for feature in features]
    for other in others:
        if other["kind"] != first["kind"] or abs(other["value"] - first["value"]) > CLEARANCE:
            values = f"{show_length(first['value'])} and {show_length(other['value'])}"
            raise Fault("dimension-unclear", f"{name} matches things of different sizes: {values}", _NARROW)
    alike = [size["points"] for size in others if sine(size["direction"], first["direction"]) < SMOOTH]
    matches = [(size["points"], size["direction"]) for size in sizes]
    return first | {"repeats": len(sizes), "others": alike if first["kind"] != "linear" else [], "matches": matches}


def _size_of(feature: Feature, name: str) -> dict[str, Any]:
    shape, on = feature.analytic, feature.points[0]
    if shape.kind == "line":
        start, end = _datum(feature, name).points
        return _linear(shape.axis, (start,), (end,))
    if shape.kind == "sphere":
        axis = perpendiculars(unit(subtract(on, shape.origin)))[0]
        return {
            "kind": "radius",
            "value": shape.radius,
            "symbol": "SR",
            "points": [shape.origin, on],
            "direction": axis,
        }
    if shape.kind not in ("circle", "cylinder"):
        hint = "give two queries for a distance or an angle, or match an edge, a hole or a cylinder"
        raise Fault("dimension-unclear", f"{name} matches a {shape.kind} shape, which has no one size", hint)
    u, v = perpendiculars(shape.axis)
    spokes = [subtract(point, shape.origin) for point in _outline(feature)]
    angles = np.sort([atan2(dot(spoke, v), dot(spoke, u)) for spoke in spokes])
    whole = np.diff(angles, append=angles[0] + 2 * pi).max() < pi - SMOOTH
    centre = subtract(on, across(subtract(on, shape.origin), shape.axis))
    kind, value, symbol = ("diameter", 2 * shape.radius, "⌀") if whole else ("radius", shape.radius, "R")
    return {"kind": kind, "value": value, "symbol": symbol, "points": [centre, on], "direction": shape.axis}


def _datum(feature: Feature, name: str) -> _Datum:
    shape = feature.analytic
    if shape.kind == "plane":
        return _Datum("plane", feature.points[0], shape.axis, tuple(_outline(feature)))
    if shape.kind in ("circle", "sphere", "torus"):
        return _Datum("centre", shape.origin, shape.axis, (shape.origin,))
    if shape.kind not in ("line", "cylinder", "cone"):
        hint = "measure from a flat face, a straight edge or something round"
        raise Fault("dimension-unclear", f"{name} matches a freeform shape, which has no one place", hint)
    ends = tuple(add(across(shape.origin, shape.axis), shape.axis, level) for level in feature.reach(shape.axis))
    return _Datum("line", ends[0], shape.axis, ends)


def _one_datum(features: Sequence[Feature], name: str) -> _Datum:
    """Faces in one plane are one datum, and so are things on one axis."""
    first, *others = datums = [_datum(feature, name) for feature in features]
    for other in others:
        apart = subtract(other.origin, first.origin)
        gap = abs(dot(apart, first.axis)) if first.kind == "plane" else hypot(*across(apart, first.axis))
        if (
            (other.kind == "plane") != (first.kind == "plane")
            or sine(first.axis, other.axis) > SMOOTH
            or gap > CLEARANCE
        ):
            places = f"such as {show_point(first.points[0])} and {show_point(other.points[0])}"
            message = f"{name} matches {len(datums)} things in different places, {places}"
            raise Fault("dimension-unclear", message, _NARROW, place=other.points[0])
    kind = "line" if first.kind == "centre" and others else first.kind
    return first._replace(kind=kind, points=tuple(point for datum in datums for point in datum.points))


def _between(one: _Datum, other: _Datum, name: str) -> dict[str, Any]:
    if other.kind == "plane" and one.kind != "plane":
        one, other = other, one
    apart, parallel = subtract(other.origin, one.origin), sine(one.axis, other.axis) < SMOOTH
    if one.kind == "plane":
        level = parallel if other.kind == "plane" else other.kind == "centre" or abs(dot(one.axis, other.axis)) < SMOOTH
        if not level:
            return _angle(one, other)
        along = one.axis
    elif parallel:
        along = across(apart, one.axis)
        if hypot(*along) < CLEARANCE and one.kind == other.kind == "centre":
            along = one.axis
    elif "centre" in (one.kind, other.kind):
        lines = [datum.axis for datum in (one, other) if datum.kind == "line"]
        along = across(apart, lines[0]) if lines else apart
    else:
        along = unit(cross(one.axis, other.axis))
        if abs(dot(apart, along)) < CLEARANCE:
            return _angle(one, other)
    if hypot(*along) < CLEARANCE or abs(dot(apart, unit(along))) < CLEARANCE:
        raise Fault("dimension-unclear", f"{name} is between two things that coincide", "match two that are apart")
    return _linear(unit(along), one.points, other.points)


def _linear(along: Vec, first: Sequence[Vec], second: Sequence[Vec]) -> dict[str, Any]:
    value = abs(dot(subtract(second[0], first[0]), along))
    return {
        "kind": "linear",
        "value": value,
        "points": [first[0], second[0]],
        "direction": along,
        "ends": [first, second],
    }


def _angle(one: _Datum, other: _Datum) -> dict[str, Any]:
    """The angle between the two, each taken from where they would meet toward where it mostly lies."""
    crossed = sine(one.axis, other.axis) > SMOOTH
    axis = unit(cross(one.axis, other.axis)) if crossed else perpendiculars(one.axis)[0]
    runs = [unit(cross(axis, datum.axis)) if datum.kind == "plane" else datum.axis for datum in (one, other)]
    share = np.linalg.solve(np.array([runs[0], runs[1], axis]).T, subtract(other.origin, one.origin))[0]
    vertex = add(one.origin, runs[0], float(share))
    arms = []
    for datum, run in zip((one, other), runs, strict=True):
        reaches = (np.array(datum.points) - vertex) @ run
        arms.append(as_vec(vertex + np.array(run) * reaches[np.abs(reaches).argmax()]))
    first, second = (scaled(subtract(arm, vertex), 1 / dist(arm, vertex)) for arm in arms)
    value = atan2(hypot(*cross(first, second)), dot(first, second))
    return {"kind": "angle", "value": value, "points": [vertex, *arms], "direction": axis}
