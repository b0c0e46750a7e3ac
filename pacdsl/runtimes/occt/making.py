"""Putting shapes together from parts that already share their borders. Nothing is sewn or checked."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cadquery import Shape
from OCP.BRep import BRep_Builder
from OCP.Geom import Geom_Surface
from OCP.TopoDS import TopoDS_Face, TopoDS_Shape, TopoDS_Shell, TopoDS_Solid, TopoDS_Wire

from pacdsl.runtimes.occt.explore import compound


def wire_from(edges: Iterable[TopoDS_Shape]) -> TopoDS_Wire:
    builder, wire = BRep_Builder(), TopoDS_Wire()
    builder.MakeWire(wire)
    for edge in edges:
        builder.Add(wire, edge)
    wire.Closed(True)
    return wire


def face_from(surface: Geom_Surface, wires: Iterable[TopoDS_Shape]) -> TopoDS_Face:
    builder, face = BRep_Builder(), TopoDS_Face()
    builder.MakeFace(face, surface, 1e-7)
    for wire in wires:
        builder.Add(face, wire)
    return face


def shell_from(faces: Iterable[TopoDS_Shape]) -> TopoDS_Shell:
    builder, shell = BRep_Builder(), TopoDS_Shell()
    builder.MakeShell(shell)
    for face in faces:
        builder.Add(shell, face)
    return shell


def solid_from(shells: Iterable[TopoDS_Shape]) -> TopoDS_Solid:
    builder, solid = BRep_Builder(), TopoDS_Solid()
    builder.MakeSolid(solid)
    for shell in shells:
        shell.Closed(True)
        builder.Add(solid, shell)
    return solid


def together(shapes: Sequence[TopoDS_Shape]) -> Shape:
    return Shape.cast(shapes[0] if len(shapes) == 1 else compound(list(shapes)))


def surface_from(faces: Sequence[TopoDS_Shape]) -> Shape:
    """A lone face, or the shell of several that share their edges."""
    return Shape.cast(faces[0] if len(faces) == 1 else shell_from(faces))
