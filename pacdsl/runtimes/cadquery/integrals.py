"""Volume, area, centroid and length."""

from __future__ import annotations

from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps
from OCP.TopoDS import TopoDS_Shape

from pacdsl.runtimes.body import Mass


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
