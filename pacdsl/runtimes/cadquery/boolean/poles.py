"""Moving the poles and seams of spherical faces, on which an intersection that passes through one can fail."""

from __future__ import annotations

from cadquery import Shape
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.GeomAbs import GeomAbs_Sphere
from OCP.gp import gp_Ax3, gp_Dir, gp_Sphere
from OCP.IntTools import IntTools_Context
from OCP.TopAbs import TopAbs_FACE, TopAbs_REVERSED, TopAbs_SOLID
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.runtimes.cadquery.boolean.trimming import parts_on
from pacdsl.runtimes.occt.explore import distinct, real_edges
from pacdsl.runtimes.occt.making import together
from pacdsl.runtimes.occt.sewing import sewn_solid

# It lines up with nothing.
SKEW_AXIS = gp_Dir(7, 3, 2)


def has_spheres(shape: TopoDS_Shape) -> bool:
    return any(map(_is_spherical, distinct(shape, TopAbs_FACE)))


def with_skew_poles(shape: Shape) -> Shape:
    """The same solids, with each spherical face cut anew from a sphere whose axis lines up with nothing."""
    if not has_spheres(shape.wrapped):
        return shape
    solids = []
    for solid in distinct(shape.copy().wrapped, TopAbs_SOLID):
        faces = map(TopoDS.Face, distinct(solid, TopAbs_FACE))
        solids.append(
            sewn_solid([part for face in faces for part in (_recut(face) if _is_spherical(face) else [face])])
        )
    return together(solids)


def _is_spherical(face: TopoDS_Shape) -> bool:
    return bool(BRepAdaptor_Surface(TopoDS.Face(face), False).GetType() == GeomAbs_Sphere)


def _recut(face: TopoDS_Face) -> list[TopoDS_Shape]:
    sphere = BRepAdaptor_Surface(face, False).Sphere()
    skew = gp_Sphere(gp_Ax3(sphere.Location(), SKEW_AXIS), sphere.Radius())
    border = [edge for edge in real_edges(face) if not BRep_Tool.IsClosed_s(edge, face)]
    kept = parts_on([face], BRepBuilderAPI_MakeFace(skew).Face(), border, IntTools_Context())
    hollow = (face.Orientation() == TopAbs_REVERSED) == sphere.Direct()
    return [part.Reversed() if hollow else part for part in kept]
