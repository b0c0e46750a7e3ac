"""Whether the operands of a boolean meet in a way that OpenCASCADE is known to get wrong without saying so."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.GeomAbs import GeomAbs_CurveType
from OCP.gp import gp_Ax1, gp_Dir, gp_Lin, gp_Vec
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.runtimes.occt.analytic import Carrier, carrier_of
from pacdsl.runtimes.occt.bounds import CLEAR, loose_boxes, meeting_pairs
from pacdsl.runtimes.occt.explore import distinct

_EXACT = 1e-9
_EXACT_ANGLE = 1e-12
_CLEAR_ANGLE = 1e-2
_KERNEL_TOLERANCE = 1e-7
_HAIRLINE = 2e-5


def _upright_carrier(edge: TopoDS_Shape) -> Carrier:
    """The surface of the wall that would stand on an edge of a sketch."""
    curve = BRepAdaptor_Curve(TopoDS.Edge(edge))
    if curve.GetType() == GeomAbs_CurveType.GeomAbs_Line:
        line = curve.Line()
        return Carrier("plane", gp_Ax1(line.Location(), line.Direction().Crossed(gp_Dir(0, 0, 1))))
    if curve.GetType() == GeomAbs_CurveType.GeomAbs_Circle:
        circle = curve.Circle()
        return Carrier("cylinder", circle.Axis(), circle.Radius(), circle.Radius())
    return Carrier("freeform", gp_Ax1())


def meet_awkwardly(operands: Sequence[TopoDS_Shape], flat: bool) -> bool:
    """Whether the operands have tangent, nearly coincident or freeform faces near each other.

    `flat` is for sketches, which meet in their edges.
    """
    return not all(_meet_plainly(*pair) for pair in _neighbours(operands, flat))


def widest_hairline(operands: Sequence[TopoDS_Shape], flat: bool) -> float:
    """The widest gap between planes, or cylinders, that coincide but for rounding. It is 0 if there are none."""
    gaps = (_offset(*pair) for pair in _neighbours(operands, flat))
    return max((gap for gap in gaps if _KERNEL_TOLERANCE < gap < _HAIRLINE), default=0.0)


def _offset(one: Carrier, other: Carrier) -> float:
    if one.kind == other.kind and one.axis.IsParallel(other.axis, _EXACT_ANGLE):
        if one.kind == "plane":
            return _height(one, other)
        if one.kind == "cylinder":
            return float(gp_Lin(one.axis).Distance(other.axis.Location())) + abs(one.outer - other.outer)
    return math.inf


def _height(plane: Carrier, other: Carrier) -> float:
    return abs(float(gp_Vec(plane.axis.Location(), other.axis.Location()).Dot(gp_Vec(plane.axis.Direction()))))


def _neighbours(operands: Sequence[TopoDS_Shape], flat: bool) -> Iterator[tuple[Carrier, Carrier]]:
    """The surfaces of each two faces, in different operands, whose boxes meet."""
    parts, owners = [], []
    for index, operand in enumerate(operands):
        found = distinct(operand, TopAbs_EDGE if flat else TopAbs_FACE)
        parts += found
        owners += [index] * len(found)
    owner = np.array(owners)

    @cache
    def carrier(index: int) -> Carrier:
        return (_upright_carrier if flat else carrier_of)(parts[index])

    first, second = meeting_pairs(loose_boxes(parts), start=owners.count(0))
    differ = owner[first] != owner[second]
    pairs = zip(first[differ].tolist(), second[differ].tolist(), strict=True)
    return ((carrier(one), carrier(other)) for one, other in pairs)


def _meet_plainly(one: Carrier, other: Carrier) -> bool:
    if "freeform" in (one.kind, other.kind):
        return False
    if other.kind == "plane":
        one, other = other, one
    angle = one.axis.Angle(other.axis)
    angle = min(angle, math.pi - angle)
    if one.kind == "plane":
        return _cuts_plainly(one, other, angle)
    if "wall" in (one.kind, other.kind):
        return False
    cylinders = one.kind == other.kind == "cylinder"
    if angle < _EXACT_ANGLE:
        apart = gp_Lin(one.axis).Distance(other.axis.Location())
        if (
            max(apart - one.outer - other.outer, one.inner - apart - other.outer, other.inner - apart - one.outer)
            > CLEAR
        ):
            return True
        if apart < _EXACT:
            kinds, differ = {one.kind, other.kind}, abs(one.outer - other.outer)
            if kinds == {"cylinder", "sphere"}:
                return differ > CLEAR and min(one.outer, other.outer) > 0.02 * max(one.outer, other.outer)
            return differ < _EXACT if cylinders else kinds == {"cylinder", "cone"}
    elif angle > _CLEAR_ANGLE:
        # Where they cross, the curve is found by marching, which can miss it altogether.
        return float(gp_Lin(one.axis).Distance(gp_Lin(other.axis))) > one.outer + other.outer + CLEAR
    else:
        return False
    tangencies = (one.outer + other.outer, abs(one.outer - other.outer))
    return cylinders and all(abs(apart - tangent) > 0.02 * min(one.outer, other.outer) for tangent in tangencies)


def _cuts_plainly(plane: Carrier, other: Carrier, angle: float) -> bool:
    height = _height(plane, other)
    if angle < _EXACT_ANGLE:
        if other.kind == "plane":
            return not _EXACT < height < CLEAR
        crest = {"torus": (other.outer - other.inner) / 2, "sphere": other.outer}.get(other.kind)
        return crest is None or abs(height - crest) > CLEAR
    if other.kind == "plane":
        return angle > _CLEAR_ANGLE
    if math.pi / 2 - angle < _EXACT_ANGLE:
        return height > other.outer + CLEAR or (other.kind == "cylinder" and height < other.outer - CLEAR)
    return other.kind == "cylinder" and _CLEAR_ANGLE < angle < math.pi / 2 - _CLEAR_ANGLE
