"""Tight bounds."""

from __future__ import annotations

from OCP.Bnd import Bnd_Box
from OCP.BRepBndLib import BRepBndLib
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
