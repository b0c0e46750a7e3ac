"""Shells, and offsets of solids."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from cadquery import Shape
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepOffset import BRepOffset_MakeOffset, BRepOffset_Mode
from OCP.GeomAbs import GeomAbs_Arc, GeomAbs_Intersection, GeomAbs_SurfaceOfRevolution, GeomAbs_Torus
from OCP.ShapeFix import ShapeFix_Solid
from OCP.TopAbs import TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import OFFSET, SHELL, Vec
from pacdsl.runtimes.analysis.blends.offset_surface import OffsetSurface
from pacdsl.runtimes.analysis.blends.sharp_edges import located
from pacdsl.runtimes.cadquery.boolean.bop import BooleanOptions, fuse, within_tolerance
from pacdsl.runtimes.cadquery.offset.by_cells import offset_by_cells
from pacdsl.runtimes.cadquery.offset.by_fitting import offset_by_fitting, seamless_pieces, surface_by_fitting
from pacdsl.runtimes.cadquery.offset.by_profile import offset_by_profile
from pacdsl.runtimes.cadquery.offset.by_trimming import offset_by_trimming
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.selection import faces_at
from pacdsl.runtimes.occt.explore import compound, distinct, indexed, with_own_topology
from pacdsl.runtimes.occt.healing import divided
from pacdsl.runtimes.occt.making import together
from pacdsl.runtimes.occt.topology import describe


def offset_solid(solid: Shape, by: float, corners: str) -> Shape:
    if _may_close_on_its_axis(solid):
        with suppress(Exception):
            return offset_solid_by_profile(solid, by, corners, "solid")
    pieces = [_offset(piece, by, corners) for piece in _own_pieces(solid)]
    if by > 0 and len(pieces) > 1:
        return Shape.cast(fuse("union", "solid", pieces[:1], pieces[1:], BooleanOptions()).shape)
    return Shape.cast(compound(pieces))


@operation(OFFSET, rescue="by_profile", done="offset the profile and turned it")
def offset_solid_by_profile(solid: Shape, by: float, corners: str, kind: Kind) -> Shape:
    return Shape.cast(offset_by_profile(solid.wrapped, _surface_of(solid, by, kind), corners))


@operation(OFFSET, rescue="by_faces", done="moved each face separately")
def offset_solid_by_faces(solid: Shape, by: float, corners: str, kind: Kind) -> Shape:
    method = offset_by_trimming if corners == "round" else offset_by_cells
    return Shape.cast(method(solid.wrapped, _surface_of(solid, by, kind)))


@operation(OFFSET, rescue="by_fitting", done="fitted the edges point by point")
def offset_edge_by_edge(shape: Shape, by: float, corners: str, kind: Kind) -> Shape:
    if kind == "surface":
        return together([surface_by_fitting(piece, corners) for piece in seamless_pieces(shape, by)])
    return Shape.cast(offset_by_fitting(_surface_of(divided(shape), by, kind), corners))


def _surface_of(solid: Shape, by: float, kind: Kind) -> OffsetSurface:
    if kind != "solid":
        raise ValueError("only a solid is offset in this way")
    return OffsetSurface(describe(solid.wrapped), by)


def _may_close_on_its_axis(solid: Shape) -> bool:
    """Whether it has a turned spline, or a turned arc that reaches its axis. The kernel's offset crashes on some."""
    surfaces = (BRepAdaptor_Surface(TopoDS.Face_s(face), False) for face in distinct(solid.wrapped, TopAbs_FACE))
    return any(
        surface.GetType() == GeomAbs_SurfaceOfRevolution
        or (surface.GetType() == GeomAbs_Torus and surface.Torus().MajorRadius() < surface.Torus().MinorRadius())
        for surface in surfaces
    )


@operation(SHELL)
def shell(solid: Shape, faces: Sequence[Vec], wall: float) -> Shape:
    """A negative `wall` is built outward."""
    if _may_close_on_its_axis(solid):
        with suppress(Exception):
            return shell_by_profile(solid, faces, wall)
    return _shell_by_kernel(solid, faces, wall, all_pairs=False)


def _shell_by_kernel(solid: Shape, faces: Sequence[Vec], wall: float, all_pairs: bool) -> Shape:
    pieces = _own_pieces(solid)
    removed = [face.wrapped for face in faces_at(Shape.cast(compound(pieces)), faces)] if faces else []
    results = []
    for piece in pieces:
        own_faces = indexed(piece, TopAbs_FACE)
        if own := [face for face in removed if own_faces.Contains(face)]:
            maker = _offsetter(piece, -wall, "round", all_pairs)
            for face in own:
                maker.AddFace(face)
            maker.MakeThickSolid()
            results.append(within_tolerance(_upright(maker.Shape()), solid.wrapped, wall))
        else:
            results.append(_wall_between(piece, _offset(piece, -wall, "round", all_pairs), wall))
    return Shape.cast(compound(results))


@operation(SHELL, rescue="by_profile", done="offset the profile and turned it")
def shell_by_profile(solid: Shape, faces: Sequence[Vec], wall: float) -> Shape:
    moved = offset_by_profile(solid.wrapped, OffsetSurface(describe(solid.wrapped), -wall, faces), "round")
    return Shape.cast(_wall_between(solid.wrapped, moved, wall))


@operation(SHELL, rescue="all_pairs", done="intersected moved faces that weren't neighbours")
def shell_with_all_pairs(solid: Shape, faces: Sequence[Vec], wall: float) -> Shape:
    return _shell_by_kernel(solid, faces, wall, all_pairs=True)


@operation(SHELL, rescue="by_faces", done="built the cavity separately and cut it")
def shell_by_faces(solid: Shape, faces: Sequence[Vec], wall: float) -> Shape:
    moved = offset_by_trimming(solid.wrapped, OffsetSurface(describe(solid.wrapped), -wall, faces))
    return Shape.cast(_wall_between(solid.wrapped, moved, wall))


@operation(SHELL, rescue="by_fitting", done="fitted the cavity's edges point by point")
def shell_by_fitting(solid: Shape, faces: Sequence[Vec], wall: float) -> Shape:
    topology = describe(divided(solid).wrapped)
    # Dividing may have left part of an open face without a point of its own.
    points = [point for at in located(topology.brep_faces, faces) for point in topology.face_of[at].points]
    moved = offset_by_fitting(OffsetSurface(topology, -wall, points), "round")
    return Shape.cast(_wall_between(solid.wrapped, moved, wall))


def _own_pieces(solid: Shape) -> list[TopoDS_Shape]:
    return distinct(with_own_topology(solid.wrapped), TopAbs_SOLID)


def _offsetter(piece: TopoDS_Shape, by: float, corners: str, all_pairs: bool) -> BRepOffset_MakeOffset:
    maker = BRepOffset_MakeOffset()
    join = GeomAbs_Arc if corners == "round" else GeomAbs_Intersection
    maker.Initialize(piece, by, 1e-5, BRepOffset_Mode.BRepOffset_Skin, all_pairs, False, join)
    return maker


def _offset(piece: TopoDS_Shape, by: float, corners: str, all_pairs: bool = False) -> TopoDS_Shape:
    maker = _offsetter(piece, by, corners, all_pairs)
    maker.MakeOffsetShape()
    return _upright(maker.Shape())


def _upright(shape: TopoDS_Shape) -> TopoDS_Shape:
    """The offset as a solid that is right side out.

    The algorithm may give a bare shell, or a solid that is only right because it is marked as reversed.
    """
    shells = [] if shape.IsNull() else distinct(shape, TopAbs_SHELL)
    if len(shells) == 1:
        return ShapeFix_Solid().SolidFromShell(TopoDS.Shell_s(shells[0]))
    if not shells or indexed(shape, TopAbs_SOLID).IsEmpty():
        raise ValueError("its faces couldn't be offset")
    return shape


def _wall_between(solid: TopoDS_Shape, moved: TopoDS_Shape, wall: float) -> TopoDS_Shape:
    """What lies between the solid and its offset, which is outside it if `wall` is negative."""
    if indexed(moved, TopAbs_SOLID).IsEmpty() or not Shape.cast(moved).isValid():
        raise ValueError("no cavity is left")
    outer, inner = (solid, moved) if wall > 0 else (moved, solid)
    operands = distinct(outer, TopAbs_SOLID), distinct(inner, TopAbs_SOLID)
    # The two touch only at the openings, so their faces needn't be intersected, unless fitted edges are slightly out.
    for glue in (True, False):
        with suppress(Exception):
            if Shape.cast(result := fuse("cut", "solid", *operands, BooleanOptions(glue=glue)).shape).isValid():
                return result
    # Merging faces can spoil a cavity with fitted edges.
    return fuse("cut", "solid", *operands, BooleanOptions(merge=False)).shape
