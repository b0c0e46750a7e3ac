"""Offsets of every kind of shape, and thickening."""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np
from cadquery import Shape
from OCP.BOPAlgo import BOPAlgo_BuilderFace
from OCP.BRepOffset import BRepOffset_MakeOffset, BRepOffset_MakeSimpleOffset, BRepOffset_Mode
from OCP.BRepTools import BRepTools_ReShape
from OCP.Geom import Geom_Plane
from OCP.GeomAbs import GeomAbs_Arc, GeomAbs_Intersection
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt, gp_Trsf
from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_REVERSED, TopAbs_SHELL, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Shape
from OCP.TopTools import TopTools_ListOfShape

from pacdsl.compiler.instructions import OFFSET, THICKEN, Vec
from pacdsl.compiler.vectors import scaled
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.curves import as_curve
from pacdsl.runtimes.cadquery.offset.by_fitting import seamless_pieces, slab_by_fitting
from pacdsl.runtimes.cadquery.offset.by_profile import slab_by_profile
from pacdsl.runtimes.cadquery.offset.shell import offset_solid
from pacdsl.runtimes.cadquery.offset.thicken import is_gentle, slab
from pacdsl.runtimes.cadquery.registry import OpResult, operation
from pacdsl.runtimes.cadquery.sketches import anticlockwise
from pacdsl.runtimes.cadquery.sweeps.extrude import prism
from pacdsl.runtimes.geometry.samples import plane_normal
from pacdsl.runtimes.occt.curves.offset import parallel_edges
from pacdsl.runtimes.occt.curves.segments import (
    chains,
    is_closed,
    loops_of,
    path_of,
    reverse,
    sampled,
    segments_in,
    start_of,
)
from pacdsl.runtimes.occt.curves.wires import CurveSegment, signed_area
from pacdsl.runtimes.occt.explore import compound, connected, distinct, filled, used_once
from pacdsl.runtimes.occt.making import face_from, shell_from, together
from pacdsl.runtimes.occt.sewing import outward
from pacdsl.runtimes.occt.surfaces.patch import patch_of, surface_of
from pacdsl.runtimes.occt.surfaces.patch_grid import PatchGrid


@operation(OFFSET)
def offset(shape: Shape, by: float, corners: str, kind: str) -> Shape:
    if not by:
        return shape
    if kind == "solid":
        return offset_solid(shape, by, corners)
    if kind == "sketch":
        loops = [loop for face in distinct(shape.wrapped, TopAbs_FACE) for loop in loops_of(face)]
        return together(_grown(loops, by, corners))
    if kind == "curve":
        return _offset_curve(path_of(shape.wrapped), by, corners)
    return together([_offset_piece(piece, by, corners == "sharp", False) for piece in connected(shape.wrapped, 2)])


@operation(THICKEN)
def thicken(surface: Shape, by: float) -> Shape | OpResult:
    pieces = connected(surface.wrapped, 2)
    if len(pieces) == 1 and (normal := _flat_normal(pieces[0])):
        return OpResult(Shape.cast(prism(pieces[0], scaled(normal, by))), stages=())
    faces = distinct(surface.wrapped, TopAbs_FACE)
    if len(faces) == 1:
        with suppress(ArithmeticError):
            return Shape.cast(slab_by_profile(faces[0], by))
    patches = [patch_of(TopoDS.Face_s(face)) for face in faces]
    if not all(patch.is_even for patch in patches) and (len(patches) > 1 or is_gentle(patches[0])):
        with suppress(ArithmeticError, Fault):
            solid = thicken_by_patches(surface, by)
            return solid if len(patches) > 1 else OpResult(solid, stages=())
    return thicken_by_kernel(surface, by)


@operation(THICKEN, rescue="by_patches", done="fitted the far side patch by patch")
def thicken_by_patches(surface: Shape, by: float) -> Shape:
    return together([slab(PatchGrid(piece), by) for piece in connected(surface.wrapped, 2)])


@operation(THICKEN, rescue="by_kernel", done="offset the faces and intersected them")
def thicken_by_kernel(surface: Shape, by: float) -> Shape:
    return together([_offset_piece(piece, by, True, True) for piece in connected(surface.wrapped, 2)])


@operation(THICKEN, rescue="by_fitting", done="fitted the far side's edges point by point")
def thicken_by_fitting(surface: Shape, by: float) -> Shape:
    return together([slab_by_fitting(piece) for piece in seamless_pieces(surface, by)])


@operation(THICKEN, rescue="simple", done="offset the faces as they are")
def thicken_simply(surface: Shape, by: float) -> Shape:
    solids = []
    for piece in connected(surface.copy().wrapped, 2):
        maker = BRepOffset_MakeSimpleOffset(piece, by)
        maker.SetBuildSolidFlag(True)
        maker.Perform()
        if not maker.IsDone() or maker.GetResultShape().IsNull():
            raise ArithmeticError(maker.GetError().name)
        solids += [outward(shell) for shell in distinct(maker.GetResultShape(), TopAbs_SHELL)]
    return together(solids)


@operation(OFFSET, rescue="extended", done="extended the faces to meet")
def offset_to_meet(shape: Shape, by: float, corners: str, kind: str) -> Shape:
    """Where every crease closes there is nothing to round, and the kernel's round join leaves curved faces uncut."""
    if kind != "surface" or corners == "sharp":
        raise ArithmeticError("only a surface's round creases can be tried as sharp")
    return offset(shape, by, "sharp", kind)


def _grown(loops: list[list[CurveSegment]], by: float, corners: str) -> list[TopoDS_Shape]:
    edges = TopTools_ListOfShape()
    for edge in parallel_edges(loops, -by, corners == "sharp"):
        edges.Append(edge)
    if not edges.Size():
        return []
    maker = BOPAlgo_BuilderFace()
    maker.SetFace(face_from(Geom_Plane(gp_Ax3()), []))
    maker.SetShapes(edges)
    maker.SetAvoidInternalShapes(True)
    maker.Perform()
    # Edges that close no loop give the whole plane.
    return [_tidied(face) for face in maker.Areas() if face.NbChildren()]


def _tidied(shape: TopoDS_Shape) -> TopoDS_Shape:
    """The shape with one edge for each straight side or arc."""
    merger = ShapeUpgrade_UnifySameDomain(shape, True, False, False)
    merger.Build()
    return merger.Shape()


def _offset_curve(path: list[CurveSegment], by: float, corners: str) -> Shape:
    points = np.vstack([sampled(segment)[1].points for segment in path])
    down = gp_Trsf()
    down.SetTransformation(gp_Ax3(gp_Pnt(*points[0]), gp_Dir(*plane_normal(points))))
    flat = [(curve.Transformed(down), first, last) for curve, first, last in path]
    if is_closed(path):
        loops = [loop for face in _grown([anticlockwise(flat)], by, corners) for loop in loops_of(face)]
        found = loops if signed_area(flat) > 0 else [reverse(loop) for loop in loops]
        found = [_from_origin(loop) for loop in found]
    else:
        found = chains(segments_in(compound(parallel_edges([flat], by, corners == "sharp"))))
    back = down.Inverted()
    return together(
        [as_curve([(curve.Transformed(back), a, b) for curve, a, b in segments]).wrapped for segments in found]
    )


def _from_origin(loop: list[CurveSegment]) -> list[CurveSegment]:
    """The loop, beginning beside the source's start, which keeps fractions along the two in step."""
    start = min(range(len(loop)), key=lambda at: math.hypot(*start_of(loop[at])))
    return loop[start:] + loop[:start]


def _flat_normal(piece: TopoDS_Shape) -> Vec | None:
    normals = []
    for face in distinct(piece, TopAbs_FACE):
        plane = surface_of(TopoDS.Face_s(face))
        if not isinstance(plane, Geom_Plane):
            return None
        facing = plane.Position().Direct() != (face.Orientation() == TopAbs_REVERSED)
        normals.append(scaled(plane.Axis().Direction().Coord(), 1.0 if facing else -1.0))
    return normals[0] if all(math.dist(normal, normals[0]) < 1e-9 for normal in normals) else None


def _offset_piece(piece: TopoDS_Shape, by: float, sharp: bool, solid: bool) -> TopoDS_Shape:
    if normal := _flat_normal(piece):
        return prism(piece, scaled(normal, by)) if solid else Shape.cast(piece).moved(*scaled(normal, by)).wrapped
    # The offset writes its pcurves and tolerances into the shape that it is given, which others share.
    faces = distinct(Shape.cast(piece).copy().wrapped, TopAbs_FACE)
    maker = BRepOffset_MakeOffset()
    join = GeomAbs_Intersection if sharp and len(faces) > 1 else GeomAbs_Arc
    maker.Initialize(shell_from(faces), by, 1e-5, BRepOffset_Mode.BRepOffset_Skin, False, False, join, solid)
    maker.MakeOffsetShape()
    if not maker.IsDone() or maker.Shape().IsNull():
        raise ArithmeticError(maker.Error().name)
    return _without_slits(maker.Shape()) if solid else maker.Shape()


def _without_slits(solid: TopoDS_Shape) -> TopoDS_Shape:
    """The kernel gives the flat rim of a tube a seam, which a plane can't have, and booleans then go wrong."""
    changes = BRepTools_ReShape()
    for face in distinct(solid, TopAbs_FACE):
        loops = used_once(face, TopAbs_EDGE)
        if len(loops) == 2 < len(distinct(face, TopAbs_EDGE)) and _flat_normal(face):
            (wire,) = distinct(face, TopAbs_WIRE)
            changes.Replace(face, filled(face, [filled(wire, [loop]) for loop in loops]))
    return changes.Apply(solid)
