"""Rhino geometry that a client gives as a parameter's value."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

import rhino3dm
from cadquery import Shape
from OCP.BRep import BRep_Tool
from OCP.gp import gp_Vec
from OCP.TopAbs import TopAbs_SHELL, TopAbs_WIRE

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import GIVEN
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length
from pacdsl.runtimes.cadquery.importers.nesting import nested
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.sketches import anticlockwise
from pacdsl.runtimes.occt.curves.segments import path_of, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.explore import compound, distinct
from pacdsl.runtimes.occt.making import together
from pacdsl.runtimes.rhino.objects import kind_name, kind_of
from pacdsl.runtimes.rhino.read import from_rhino
from pacdsl.runtimes.rhino.tolerance import as_meant
from pacdsl.runtimes.rhino.write import to_rhino

_LEVEL = 1e-5
# What Rhino objects of each kind may stand for, and how to get one.
_TAKES = {
    "solid": (("solid",), "give a closed Brep: `Cap Holes` or `Brep Join` closes an open one"),
    "surface": (("surface", "solid"), "give a surface or a Brep"),
    "mesh": (("mesh",), "give a mesh or a SubD"),
    "curve": (("curve",), "give a curve"),
    "sketch": (("curve", "surface"), "give closed curves, or a flat surface, parallel to XY"),
}


@operation(GIVEN)
def given(archives: tuple[str, ...], scale: float, tolerance: float, kind: Kind) -> Shape:
    shapes = [_shape(archive, scale, tolerance, kind) for archive in archives]
    if kind == "sketch":
        return nested([loop for shape in shapes for loop in _outlines(shape)], "the outlines given")
    if kind == "surface" and shapes[0].Solids():
        return together(distinct(shapes[0].wrapped, TopAbs_SHELL))
    return shapes[0]


def decoded(archive: str, kind: Kind) -> Any:
    """The Rhino object, if it can stand for a shape of this kind."""
    geometry = None
    # rhino3dm raises whatever its binding makes of a missing or mistyped field.
    with suppress(Exception):
        geometry = rhino3dm.CommonObject.Decode(json.loads(archive))
    if not isinstance(geometry, rhino3dm.GeometryBase):
        raise Fault("bad-input", "the geometry given can't be read as a Rhino object", "send it again")
    kinds, hint = _TAKES[kind]
    found = kind_of(geometry)
    if found not in kinds:
        what = {"solid": "a closed Brep", "surface": "an open Brep"}.get(found or "", f"a {kind_name(geometry)}")
        raise Fault("bad-input", f"this takes a {kind}, but was given {what}", hint)
    return geometry


def _shape(archive: str, scale: float, tolerance: float, kind: Kind) -> Shape:
    geometry = decoded(archive, kind)
    if kind == "sketch" and kind_of(geometry) == "surface":
        wires = distinct(from_rhino(geometry), TopAbs_WIRE)
        borders = [as_meant(curve, tolerance) for wire in wires for curve in to_rhino(wire)]
        return Shape.cast(compound([from_rhino(border, scale) for border in borders]))
    return Shape.cast(from_rhino(as_meant(geometry, tolerance), scale))


def _outlines(shape: Shape) -> list[list[CurveSegment]]:
    box = shape.BoundingBox()
    if box.zlen > _LEVEL:
        message = (
            f"a sketch lies parallel to XY, but this runs from z={show_length(box.zmin)} to {show_length(box.zmax)}"
        )
        raise Fault("not-flat", message, "`Orient` or `Project` it onto the XY plane")
    loops = []
    for wire in distinct(shape.wrapped, TopAbs_WIRE):
        if not BRep_Tool.IsClosed_s(wire):
            raise Fault("not-closed", "a sketch needs closed curves, but one given is open", "close it")
        path = path_of(wire)
        down = gp_Vec(0.0, 0.0, -start_of(path[0])[2])
        loops.append(anticlockwise([(curve.Translated(down), first, last) for curve, first, last in path]))
    return loops
