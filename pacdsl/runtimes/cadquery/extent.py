"""Tight bounds."""

from __future__ import annotations

from OCP.Bnd import Bnd_Box
from OCP.BRepBndLib import BRepBndLib
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt, gp_Trsf
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Vec


def bounds(shape: TopoDS_Shape) -> tuple[Vec, Vec]:
    """Of the geometry, whatever mesh or tolerance it carries. An empty shape lies at the origin."""
    box = Bnd_Box()
    BRepBndLib.AddOptimal_s(shape, box, False, False)
    if box.IsVoid():
        return (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
    box.SetGap(0.0)
    return box.CornerMin().Coord(), box.CornerMax().Coord()


def loose_bounds(shape: TopoDS_Shape) -> tuple[Vec, Vec]:
    box = Bnd_Box()
    BRepBndLib.Add_s(shape, box, False)
    return box.CornerMin().Coord(), box.CornerMax().Coord()


def reach(shape: TopoDS_Shape, direction: Vec) -> tuple[float, float]:
    """Along a unit direction."""
    turn = gp_Trsf()
    turn.SetTransformation(gp_Ax3(gp_Pnt(), gp_Dir(*direction)))
    low, high = bounds(shape.Moved(TopLoc_Location(turn)))
    return low[2], high[2]
