"""Whether the operands of a boolean meet in a way that OpenCASCADE is known to get wrong without saying so."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.GeomAbs import GeomAbs_CurveType
from OCP.gp import gp_Dir
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.tolerances import CLEARANCE, HAIRLINE
from pacdsl.compiler.vectors import cross, dot, subtract
from pacdsl.runtimes.geometry.analytic import FREEFORM, Analytic
from pacdsl.runtimes.geometry.vectors import across, sine, unit
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.bounds import loose_boxes, meeting_pairs
from pacdsl.runtimes.occt.explore import distinct

_EXACT = 1e-9
_EXACT_ANGLE = 1e-12
_CLEAR_ANGLE = 1e-2
_KERNEL_TOLERANCE = 1e-7


def _upright_surface(edge: TopoDS_Shape) -> Analytic:
    """The surface of the wall that would stand on an edge of a sketch."""
    curve = BRepAdaptor_Curve(TopoDS.Edge(edge))
    if curve.GetType() == GeomAbs_CurveType.GeomAbs_Line:
        line = curve.Line()
        return Analytic("plane", line.Location().Coord(), line.Direction().Crossed(gp_Dir(0, 0, 1)).Coord())
    if curve.GetType() == GeomAbs_CurveType.GeomAbs_Circle:
        centre, radius = curve.Circle().Location().Coord(), curve.Circle().Radius()
        return Analytic("cylinder", centre, radius=radius, inner=radius, outer=radius)
    return FREEFORM


def meet_awkwardly(operands: Sequence[TopoDS_Shape], flat: bool) -> bool:
    """Whether the operands have tangent, nearly coincident or freeform faces near each other.

    `flat` is for sketches, which meet in their edges.
    """
    return not all(_meet_plainly(*pair) for pair in _neighbours(operands, flat))


def widest_hairline(operands: Sequence[TopoDS_Shape], flat: bool) -> float:
    """The widest gap between planes, or cylinders, that coincide but for rounding. It is 0 if there are none."""
    gaps = (_offset(*pair) for pair in _neighbours(operands, flat))
    return max((gap for gap in gaps if _KERNEL_TOLERANCE < gap < HAIRLINE), default=0.0)


def _offset(one: Analytic, other: Analytic) -> float:
    if one.kind == other.kind and sine(one.axis, other.axis) < _EXACT_ANGLE:
        if one.kind == "plane":
            return _height(one, other)
        if one.kind == "cylinder":
            return _off_axis(one, other) + abs(one.outer - other.outer)
    return math.inf


def _height(plane: Analytic, other: Analytic) -> float:
    return abs(dot(subtract(other.origin, plane.origin), plane.axis))


def _off_axis(one: Analytic, other: Analytic) -> float:
    return math.hypot(*across(subtract(other.origin, one.origin), one.axis))


def _neighbours(operands: Sequence[TopoDS_Shape], flat: bool) -> Iterator[tuple[Analytic, Analytic]]:
    """The surfaces of each two faces, in different operands, whose boxes meet."""
    parts, owners = [], []
    for index, operand in enumerate(operands):
        found = distinct(operand, TopAbs_EDGE if flat else TopAbs_FACE)
        parts += found
        owners += [index] * len(found)
    owner = np.array(owners)

    @cache
    def surface(index: int) -> Analytic:
        return (_upright_surface if flat else stored_surface)(parts[index])

    first, second = meeting_pairs(loose_boxes(parts), start=owners.count(0))
    differ = owner[first] != owner[second]
    pairs = zip(first[differ].tolist(), second[differ].tolist(), strict=True)
    return ((surface(one), surface(other)) for one, other in pairs)


def _meet_plainly(one: Analytic, other: Analytic) -> bool:
    if "freeform" in (one.kind, other.kind):
        return False
    if other.kind == "plane":
        one, other = other, one
    angle = math.atan2(sine(one.axis, other.axis), abs(dot(one.axis, other.axis)))
    if one.kind == "plane":
        return _cuts_plainly(one, other, angle)
    if "extrusion" in (one.kind, other.kind):
        return False
    cylinders = one.kind == other.kind == "cylinder"
    if angle < _EXACT_ANGLE:
        apart = _off_axis(one, other)
        if (
            max(apart - one.outer - other.outer, one.inner - apart - other.outer, other.inner - apart - one.outer)
            > CLEARANCE
        ):
            return True
        if apart < _EXACT:
            kinds, differ = {one.kind, other.kind}, abs(one.outer - other.outer)
            if kinds == {"cylinder", "sphere"}:
                return differ > CLEARANCE and min(one.outer, other.outer) > 0.02 * max(one.outer, other.outer)
            return differ < _EXACT if cylinders else kinds == {"cylinder", "cone"}
    elif angle > _CLEAR_ANGLE:
        # Where they cross, the curve is found by marching, which can miss it altogether.
        between_axes = dot(subtract(other.origin, one.origin), unit(cross(one.axis, other.axis)))
        return abs(between_axes) > one.outer + other.outer + CLEARANCE
    else:
        return False
    tangencies = (one.outer + other.outer, abs(one.outer - other.outer))
    return cylinders and all(abs(apart - tangent) > 0.02 * min(one.outer, other.outer) for tangent in tangencies)


def _cuts_plainly(plane: Analytic, other: Analytic, angle: float) -> bool:
    height = _height(plane, other)
    if angle < _EXACT_ANGLE:
        if other.kind == "plane":
            return not _EXACT < height < CLEARANCE
        crest = {"torus": (other.outer - other.inner) / 2, "sphere": other.outer}.get(other.kind)
        return crest is None or abs(height - crest) > CLEARANCE
    if other.kind == "plane":
        return angle > _CLEAR_ANGLE
    if math.pi / 2 - angle < _EXACT_ANGLE:
        return height > other.outer + CLEARANCE or (other.kind == "cylinder" and height < other.outer - CLEARANCE)
    return other.kind == "cylinder" and _CLEAR_ANGLE < angle < math.pi / 2 - _CLEAR_ANGLE
