"""Straight sweeps of sketches, curves and surfaces."""

from __future__ import annotations

import math

from cadquery import Shape
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Vec
from OCP.TopAbs import TopAbs_FACE, TopAbs_FORWARD, TopAbs_SOLID
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import DRAG, EXTRUDE, Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.cadquery.registry import OpResult, operation
from pacdsl.runtimes.cadquery.sweeps.taper import leaning_rows, wedges
from pacdsl.runtimes.geometry.samples import area_vector
from pacdsl.runtimes.occt.curves.segments import is_closed, loops_of, path_of, polyline, reverse
from pacdsl.runtimes.occt.curves.wires import chained
from pacdsl.runtimes.occt.explore import connected, distinct, used_once
from pacdsl.runtimes.occt.making import shell_from, surface_from, together
from pacdsl.runtimes.occt.sewing import fused, outward
from pacdsl.runtimes.occt.surfaces.skinning import screw_rows, solid_through


def prism(base: TopoDS_Shape, by: Vec) -> TopoDS_Shape:
    """One solid for each connected piece of a surface, however many faces it has."""
    solids = []
    for piece in connected(base, 2):
        made = BRepPrimAPI_MakePrism(piece, gp_Vec(*by)).Shape()
        parts = distinct(made, TopAbs_SOLID)
        solids.append(parts[0] if len(parts) == 1 else outward(shell_from(used_once(made, TopAbs_FACE))))
    return together(solids).wrapped


@operation(EXTRUDE)
def extrude(sketch: Shape, height: float, taper: float = 0.0, twist: float = 0.0) -> Shape | OpResult:
    if not taper and not twist:
        return OpResult(Shape.cast(prism(sketch.wrapped, (0.0, 0.0, height))), stages=())
    inset = abs(height) * math.tan(taper)
    solids = []
    for face in distinct(sketch.wrapped, TopAbs_FACE):
        loops = [loop if height > 0 else reverse(loop) for loop in loops_of(face)]
        if taper:
            tubes = [leaning_rows(loop, height, math.copysign(1, height) * inset, twist) for loop in loops]
        else:
            tubes = [screw_rows(loop, twist, height) for loop in loops]
        solids.append(solid_through(tubes))
    return fused(solids) if taper < 0 else together(solids)


@operation(EXTRUDE, rescue="by_wedges", done="shaped the taper with a wedge along each side")
def extrude_by_wedges(sketch: Shape, height: float, taper: float = 0.0, twist: float = 0.0) -> Shape:
    if twist or not taper:
        raise ArithmeticError("only a straight taper is made of wedges")
    inset = abs(height) * math.tan(taper)
    block = Shape.cast(prism(sketch.wrapped, (0.0, 0.0, height)))
    loops = [loop for face in distinct(sketch.wrapped, TopAbs_FACE) for loop in loops_of(face)]
    tools = [wedge for loop in loops for wedge in wedges(loop, height, inset)]
    return (block.cut(*tools) if taper > 0 else block.fuse(*tools)).clean()


@operation(DRAG)
def drag(shape: Shape, by: Vec, kind: str) -> Shape:
    if kind == "solid":
        return Shape.cast(prism(shape.wrapped, by))
    path = path_of(shape.wrapped)
    inward = is_closed(path) and area_vector(polyline(path)) @ by < 0
    # OpenCASCADE's v runs against the direction of a prism, so this one is made from its far end.
    far = [(curve.Translated(gp_Vec(*by)), first, last) for curve, first, last in (reverse(path) if inward else path)]
    made = BRepPrimAPI_MakePrism(chained(far, CLEARANCE), gp_Vec(*by).Reversed()).Shape()
    return surface_from([face.Oriented(TopAbs_FORWARD) for face in distinct(made, TopAbs_FACE)])
