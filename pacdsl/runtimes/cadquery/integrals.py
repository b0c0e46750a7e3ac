"""Volume, area, centroid and length."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import fsum

from cadquery import Shape
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepGProp import BRepGProp
from OCP.GCPnts import GCPnts_AbscissaPoint
from OCP.GProp import GProp_GProps
from OCP.TopoDS import TopoDS_Shape

from pacdsl.runtimes.body import Mass
from pacdsl.runtimes.cadquery.knots import curve_knots


def mass(shape: TopoDS_Shape, dimension: int) -> Mass:
    bulk, skin = GProp_GProps(), GProp_GProps()
    if dimension == 1:
        BRepGProp.LinearProperties_s(shape, skin, True)
        return Mass(0.0, 0.0, skin.CentreOfMass().Coord())
    BRepGProp.SurfaceProperties_s(shape, skin, 1e-7)
    if dimension == 2:
        return Mass(0.0, skin.Mass(), skin.CentreOfMass().Coord())
    BRepGProp.VolumeProperties_s(shape, bulk, 1e-7)
    return Mass(bulk.Mass(), skin.Mass(), bulk.CentreOfMass().Coord())


def length(shape: TopoDS_Shape, dimension: int) -> float:
    found = GProp_GProps()
    BRepGProp.LinearProperties_s(shape, found, True)
    return float(found.Mass())


def curve_length(curve: BRepAdaptor_Curve) -> float:
    return fsum(GCPnts_AbscissaPoint.Length_s(curve, start, end, 1e-9) for start, end in pairwise(curve_knots(curve)))


def in_piece_order(shapes: Sequence[Shape], dimension: int) -> list[Shape]:
    """By centroid to 0.01 mm (z, then y, then x), then largest first."""

    def place(shape: Shape) -> tuple[float, ...]:
        found = mass(shape.wrapped, dimension)
        size = found.volume or found.area or length(shape.wrapped, dimension)
        # Rounding twice keeps noise from parting two centroids that lie on a half step, such as 0.125.
        return (*(round(round(value, 6), 2) for value in reversed(found.centroid)), -size)

    return sorted(shapes, key=place) if len(shapes) > 1 else list(shapes)
