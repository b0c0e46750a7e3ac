"""Curves."""

from __future__ import annotations

import math

import numpy as np
from cadquery import Shape, Wire
from OCP.BRep import BRep_Tool
from OCP.Geom import Geom_Line
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import CURVE, EXTEND, HELIX, JOIN, OUTLINE, TRIM, Loop
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.geometry.arrays import as_vec
from pacdsl.runtimes.geometry.bspline import FIT, fitted, round_basis, screwed
from pacdsl.runtimes.occt.curves.segments import (
    Ruler,
    chains,
    end_of,
    is_closed,
    loops_of,
    path_of,
    samples_at,
    segments_in,
    start_of,
)
from pacdsl.runtimes.occt.curves.wires import CurveSegment, chained, segment_of, wire_of
from pacdsl.runtimes.occt.explore import compound, distinct, used_once
from pacdsl.runtimes.occt.surfaces.bspline import spline_of


def as_curve(segments: list[CurveSegment]) -> Wire:
    return Wire(chained(segments, CLEARANCE if is_closed(segments) else 0.0))


def rims(surface: TopoDS_Shape) -> list[list[CurveSegment]]:
    """The surface's free boundary, as loops with the surface on their left."""
    return chains(segments_in(compound(used_once(surface, TopAbs_EDGE))))


@operation(CURVE)
def curve(legs: Loop) -> Shape:
    return Wire(wire_of(legs))


@operation(HELIX)
def helix(radius: float, pitch: float, turns: float, left: bool) -> Shape:
    angle, spoke = turns * (-math.tau if left else math.tau), np.array([radius, 0.0, 0.0])
    # Well inside the kernel's tolerance, so that it can split the cylinder that it lies on.
    tolerance = FIT / 20 + 1e-14 * abs(angle) * (radius + abs(pitch))
    basis, poles = fitted(lambda at: screwed(spoke, at * angle, at * turns * pitch), round_basis(2 * angle), tolerance)
    return as_curve([spline_of(basis, poles)])


@operation(OUTLINE)
def outline(shape: Shape) -> Shape:
    faces = distinct(shape.wrapped, TopAbs_FACE)
    edges = [TopoDS.Edge_s(edge) for edge in distinct(faces[0], TopAbs_EDGE)]
    if len(faces) == 1 and not any(BRep_Tool.IsClosed_s(edge, TopoDS.Face_s(faces[0])) for edge in edges):
        return as_curve(loops_of(faces[0])[0])
    if not (loops := rims(shape.wrapped)):
        raise Fault("no-outline", "this surface is closed all round, so it has no outline", "take a `section` of it")
    return as_curve(max(loops, key=lambda loop: round(Ruler(loop).length, 6)))


@operation(TRIM)
def trim(shape: Shape, start: float, end: float) -> Shape:
    return as_curve(Ruler(path_of(shape.wrapped)).between(start, end))


@operation(EXTEND)
def extend(shape: Shape, by: float) -> Shape:
    path = path_of(shape.wrapped)
    if by <= 0:
        ruler = Ruler(path)
        return as_curve(ruler.between(-by / ruler.length, 1 + by / ruler.length))
    for end in (0, -1):
        curve, first, last = path[end]
        if isinstance(curve, Geom_Line):
            path[end] = (curve, first, last + by) if end else (curve, first - by, last)
            continue
        samples = samples_at(path[end], np.array([last if end else first]))
        ends = (as_vec(samples.points[0] + step * samples.tangents[0]) for step in ((0, by) if end else (-by, 0)))
        path.insert(len(path) if end else 0, segment_of(("line", *ends)))
    return as_curve(path)


@operation(JOIN)
def join(*curves: Shape) -> Shape:
    first, *others = chains(
        [segment for curve in curves for path in chains(segments_in(curve.wrapped)) for segment in path]
    )
    if not others:
        return as_curve(first)
    here, there = min(
        (
            (one, other)
            for one in (start_of(first[0]), end_of(first[-1]))
            for path in others
            for other in (start_of(path[0]), end_of(path[-1]))
        ),
        key=lambda pair: math.dist(*pair),
    )
    gap = math.dist(here, there)
    problem = f"the end at {show_point(here)} is {show_length(gap)} from the next, at {show_point(there)}"
    raise Fault(
        "curves-apart",
        f"these curves don't make one line: {problem if gap > CLEARANCE else f'three meet at {show_point(here)}'}",
        "each must start or end where one other does",
        place=here,
    )
