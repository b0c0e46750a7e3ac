"""Walking the parts of an OpenCASCADE shape."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.gp import gp_Trsf
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_ShapeEnum, TopAbs_SOLID, TopAbs_VERTEX
from OCP.TopExp import TopExp, TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Compound, TopoDS_Edge, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.components import linked


def indexed(shape: TopoDS_Shape, of: TopAbs_ShapeEnum) -> TopTools_IndexedMapOfShape:
    found = TopTools_IndexedMapOfShape()
    TopExp.MapShapes_s(shape, of, found)
    return found


def distinct(shape: TopoDS_Shape, of: TopAbs_ShapeEnum) -> list[TopoDS_Shape]:
    """Each subshape once, in the order of CadQuery's `Faces()` and its like."""
    found = indexed(shape, of)
    return [found.FindKey(index) for index in range(1, found.Extent() + 1)]


def uses(shape: TopoDS_Shape, of: TopAbs_ShapeEnum) -> Iterator[TopoDS_Shape]:
    """Each use of a subshape, with the orientation of that use: a seam comes twice."""
    explorer = TopExp_Explorer(shape, of)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()


def real_edges(shape: TopoDS_Shape) -> list[TopoDS_Edge]:
    """The shape's edges, without the degenerate ones that close a face at a pole."""
    return [edge for edge in map(TopoDS.Edge_s, distinct(shape, TopAbs_EDGE)) if not BRep_Tool.Degenerated_s(edge)]


def point_of(shape: TopoDS_Shape) -> Vec:
    """The place of a vertex, or of another shape's first vertex."""
    vertex = shape if shape.ShapeType() == TopAbs_VERTEX else next(uses(shape, TopAbs_VERTEX))
    x, y, z = BRep_Tool.Pnt_s(TopoDS.Vertex(vertex)).Coord()
    return x, y, z


def used_once(shape: TopoDS_Shape, of: TopAbs_ShapeEnum) -> list[TopoDS_Shape]:
    """The subshapes that nothing shares, such as the edges of a surface's border, each as it is used."""
    every = list(uses(shape, of))
    counts = Counter(map(hash, every))
    return [part for part in every if counts[hash(part)] == 1]


def with_own_topology(shape: TopoDS_Shape) -> TopoDS_Shape:
    """A copy on the same curves and surfaces, for an algorithm that changes the edges which other steps share."""
    return BRepBuilderAPI_Copy(shape, False).Shape()


def compound(shapes: list[TopoDS_Shape]) -> TopoDS_Compound:
    builder, whole = BRep_Builder(), TopoDS_Compound()
    builder.MakeCompound(whole)
    for shape in shapes:
        builder.Add(whole, shape)
    return whole


def filled(like: TopoDS_Shape, parts: Iterable[TopoDS_Shape]) -> TopoDS_Shape:
    """A shape of the same type, place and orientation as `like`, made of parts that are given in world coordinates."""
    whole, builder = like.EmptyCopied(), BRep_Builder()
    for part in parts:
        builder.Add(whole, part)
    whole.Closed(like.Closed())
    return whole


def connected(shape: TopoDS_Shape, dimension: int) -> list[TopoDS_Shape]:
    """The shape's connected pieces: solids, faces that share edges, or edges that share vertices."""
    if dimension == 3:
        return distinct(shape, TopAbs_SOLID)
    of, through = (TopAbs_FACE, TopAbs_EDGE) if dimension == 2 else (TopAbs_EDGE, TopAbs_VERTEX)
    parts = distinct(shape, of)
    if len(parts) < 2:
        return parts
    joints = indexed(shape, through)
    first_user: dict[int, int] = {}
    links = [
        (first_user.setdefault(joints.FindIndex(joint), index), index)
        for index, part in enumerate(parts)
        for joint in uses(part, through)
    ]
    groups = [[parts[index] for index in group] for group in linked(len(parts), links)]
    return [shape] if len(groups) == 1 else [group[0] if len(group) == 1 else compound(group) for group in groups]


def has_apex(face: TopoDS_Shape) -> bool:
    return any(BRep_Tool.Degenerated_s(TopoDS.Edge(edge)) for edge in uses(face, TopAbs_EDGE))


def location_of(matrix: Matrix | Floats) -> TopLoc_Location:
    motion = gp_Trsf()
    motion.SetValues(*matrix[0], *matrix[1], *matrix[2])
    # SetValues derives a scale from the determinant, and a location refuses one that rounding has moved off 1.
    motion.SetScaleFactor(1.0)
    return TopLoc_Location(motion)


def matrix_of(location: TopLoc_Location) -> Floats:
    motion = location.Transformation()
    return np.array([*([motion.Value(row, column) for column in (1, 2, 3, 4)] for row in (1, 2, 3)), (0, 0, 0, 1)])
