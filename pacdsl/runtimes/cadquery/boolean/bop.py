"""One run of OpenCASCADE's boolean algorithm."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import dist
from typing import NamedTuple

from cadquery import Edge
from OCP.BOPAlgo import (
    BOPAlgo_BOP,
    BOPAlgo_Builder,
    BOPAlgo_BuilderFace,
    BOPAlgo_GlueEnum,
    BOPAlgo_Operation,
    BOPAlgo_Splitter,
)
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy, BRepBuilderAPI_MakeFace
from OCP.BRepGProp import BRepGProp
from OCP.GeomAbs import GeomAbs_Cylinder, GeomAbs_Plane, GeomAbs_Sphere, GeomAbs_Torus
from OCP.gp import gp_Dir, gp_Pln, gp_Pnt
from OCP.GProp import GProp_GProps
from OCP.ShapeAnalysis import ShapeAnalysis_ShapeTolerance
from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_INTERNAL
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape
from OCP.TopTools import TopTools_ListOfShape, TopTools_MapOfShape

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, dot, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.boolean.tangency import meet_awkwardly, widest_hairline
from pacdsl.runtimes.geometry.vectors import unit
from pacdsl.runtimes.occt.bounds import loose_boxes
from pacdsl.runtimes.occt.explore import compound, connected, distinct, has_apex, indexed, real_edges, used_once, uses
from pacdsl.runtimes.occt.healing import without_internal

_OPERATIONS = {
    "union": BOPAlgo_Operation.BOPAlgo_FUSE,
    "cut": BOPAlgo_Operation.BOPAlgo_CUT,
    "intersect": BOPAlgo_Operation.BOPAlgo_COMMON,
    "section": BOPAlgo_Operation.BOPAlgo_COMMON,
}


class BooleanOptions(NamedTuple):
    """`fuzzy` is a gap that counts as none. `glue` assumes that the operands share faces and don't overlap.

    `tidy` refuses cracks, skins and a union's new edges so slight that the operands were surely meant to coincide.
    """

    merge: bool = True
    fuzzy: float = 0.0
    glue: bool = False
    tidy: bool = False


class Fused(NamedTuple):
    """`hit` says of each tool of a cut whether it takes anything from the targets."""

    shape: TopoDS_Shape
    hit: list[bool]
    doubtful: bool


def fuse(
    op: str, kind: Kind, targets: Sequence[TopoDS_Shape], tools: Sequence[TopoDS_Shape], options: BooleanOptions
) -> Fused:
    """Runs one boolean.

    Each operand is one solid, one face of a sketch, or a whole surface: one that overlaps itself goes wrong.
    """
    algorithm = boolean_with(op, tools)
    if options.glue:
        algorithm.SetGlue(BOPAlgo_GlueEnum.BOPAlgo_GlueShift)
    shape = run_builder(algorithm, targets, options.fuzzy)
    hit = []
    if op == "cut" and kind == "surface":
        inside = (fuse("intersect", kind, targets, [tool], options).shape for tool in tools)
        hit = [not indexed(part, TopAbs_FACE).IsEmpty() for part in inside]
    elif op == "cut":
        hit = _share_a_part(algorithm, targets, tools)
    grown = _tolerance([shape]) - _tolerance([*targets, *tools]) if not indexed(shape, TopAbs_FACE).IsEmpty() else 0.0
    if (options.fuzzy or options.glue) and grown > CLEARANCE:
        raise Fault("boolean-failed", f"this `{op}` could only be built by moving a surface")
    operands, flat = [compound(list(targets)), *tools], kind == "sketch" and op != "section"
    doubtful = (
        options._replace(tidy=False) != BooleanOptions()
        or algorithm.HasWarnings()
        or grown > CLEARANCE / 10
        or meet_awkwardly(operands, flat)
    )
    if options.tidy and doubtful and widest_hairline(operands, flat) > options.fuzzy / 2:
        raise Fault("boolean-failed", f"this `{op}` leaves a crack or a skin between faces that almost coincide")
    if options.tidy and op == "union" and doubtful and _slivers(shape) > _slivers(compound([*targets, *tools])):
        raise Fault("boolean-failed", "this union leaves slivers between faces that almost coincide")
    if kind == "sketch":
        shape = _without_inner_edges(shape)
    if kind == "solid" and doubtful and _is_only_grazed(shape):
        shape = without_internal(shape)
    if kind != "surface" and options.merge:
        shape = merged(shape, within=options.fuzzy)
    return Fused(shape, hit, doubtful)


def boolean_with(op: str, tools: Iterable[TopoDS_Shape]) -> BOPAlgo_BOP:
    algorithm = BOPAlgo_BOP()
    algorithm.SetOperation(_OPERATIONS[op])
    for tool in tools:
        algorithm.AddTool(tool)
    return algorithm


def splitter_with(tools: Iterable[TopoDS_Shape]) -> BOPAlgo_Splitter:
    splitter = BOPAlgo_Splitter()
    for tool in tools:
        splitter.AddTool(tool)
    return splitter


def run_builder(
    algorithm: BOPAlgo_Builder, arguments: Sequence[TopoDS_Shape], fuzzy: float, parallel: bool = True
) -> TopoDS_Shape:
    for argument in arguments:
        algorithm.AddArgument(argument)
    algorithm.SetNonDestructive(True)
    algorithm.SetRunParallel(parallel)
    algorithm.SetToFillHistory(False)
    algorithm.SetFuzzyValue(fuzzy)
    algorithm.Perform()
    if algorithm.HasErrors() or algorithm.Shape().IsNull():
        raise RuntimeError("the shapes couldn't be intersected")
    return algorithm.Shape()


def _without_inner_edges(sketch: TopoDS_Shape) -> TopoDS_Shape:
    """Faces that share an edge would each be extruded as a solid of its own, so they are remade from their outlines."""
    faces = []
    for piece in connected(sketch, 2):
        if len(parts := distinct(piece, TopAbs_FACE)) == 1:
            faces += parts
            continue
        outline = [edge for edge in used_once(compound(parts), TopAbs_EDGE) if edge.Orientation() != TopAbs_INTERNAL]
        faces += faces_within(plane_sheet(piece, (0.0, 0.0, 0.0), (0.0, 0.0, 1.0)), outline)
    return compound(faces)


def faces_within(sheet: TopoDS_Shape, outline: Sequence[TopoDS_Shape]) -> list[TopoDS_Shape]:
    """The faces on the sheet's surface that lie to the left of these edges."""
    edges, builder = TopTools_ListOfShape(), BOPAlgo_BuilderFace()
    for edge in outline:
        edges.Append(edge)
    builder.SetFace(TopoDS.Face(sheet))
    builder.SetShapes(edges)
    builder.Perform()
    return _listed(builder.Areas())


def unified(shape: TopoDS_Shape, within: float = 0.0) -> TopoDS_Shape:
    """The shape with neighbouring faces on one surface made one.

    This spoils the shape that it is given, and can go wrong.
    """
    unifier = ShapeUpgrade_UnifySameDomain(shape, True, True, False)
    unifier.SetSafeInputMode(False)
    # Merging parts of a sphere or a torus, or a face with an apex, often corrupts them, and can crash.
    for face in distinct(shape, TopAbs_FACE):
        kind = BRepAdaptor_Surface(TopoDS.Face(face), False).GetType()
        if kind in (GeomAbs_Sphere, GeomAbs_Torus) or (
            kind not in (GeomAbs_Plane, GeomAbs_Cylinder) and has_apex(face)
        ):
            for edge in uses(face, TopAbs_EDGE):
                unifier.KeepShape(edge)
    if within:
        unifier.SetLinearTolerance(within)
    unifier.Build()
    return unifier.Shape()


def merged(shape: TopoDS_Shape, within: float = 0.0) -> TopoDS_Shape:
    """A unified copy of the shape, or the shape itself if unifying changes nothing, or changes the area."""
    copy = BRepBuilderAPI_Copy(shape).Shape()
    copied = indexed(copy, TopAbs_FACE)
    result = unified(copy, within)
    if all(indexed(result, of).Extent() == indexed(shape, of).Extent() for of in (TopAbs_FACE, TopAbs_EDGE)):
        return shape
    kept = indexed(result, TopAbs_FACE)
    faces = enumerate(distinct(shape, TopAbs_FACE), start=1)
    before = _rough_area([face for number, face in faces if not kept.Contains(copied.FindKey(number))])
    after = _rough_area([face for face in distinct(result, TopAbs_FACE) if not copied.Contains(face)])
    return result if abs(after - before) <= 1e-3 * before else shape


def plane_sheet(shape: TopoDS_Shape, point: Vec, normal: Vec) -> TopoDS_Shape:
    """As much of an endless plane as the shape could meet."""
    low, high = loose_boxes([shape]).reshape(2, 3)
    middle, normal = tuple((low + high) / 2), unit(normal)
    centre, size = add(middle, normal, dot(subtract(point, middle), normal)), dist(low, high) + 1
    return BRepBuilderAPI_MakeFace(gp_Pln(gp_Pnt(*centre), gp_Dir(*normal)), -size, size, -size, size).Face()


def images_of(algorithm: BOPAlgo_Builder, shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    """The parts into which the algorithm split a part of an operand."""
    images = algorithm.Images()
    return _listed(images.Find(shape)) if images.IsBound(shape) else [shape]


def _listed(shapes: TopTools_ListOfShape) -> list[TopoDS_Shape]:
    """Such a list is slow to iterate over from Python, and quick to take apart."""
    left, found = TopTools_ListOfShape(shapes), []
    while not left.IsEmpty():
        found.append(left.First().Oriented(left.First().Orientation()))
        left.RemoveFirst()
    return found


def _share_a_part(algorithm: BOPAlgo_BOP, targets: Sequence[TopoDS_Shape], tools: Sequence[TopoDS_Shape]) -> list[bool]:
    """Whether each tool overlaps a target.

    The algorithm splits every operand by all the others, and operands that overlap share one of those parts.
    """
    of_targets = TopTools_MapOfShape()
    for part in (part for target in targets for part in images_of(algorithm, target)):
        of_targets.Add(part)
    return [any(of_targets.Contains(part) for part in images_of(algorithm, tool)) for tool in tools]


def _is_only_grazed(solid: TopoDS_Shape) -> bool:
    """Whether it has edges within faces, where a tool was tangent, and none at which it touches itself."""
    inner = [edge for edge in uses(solid, TopAbs_EDGE) if edge.Orientation() == TopAbs_INTERNAL]
    return bool(inner) and set(map(hash, inner)) <= set(map(hash, used_once(solid, TopAbs_EDGE)))


def _slivers(shape: TopoDS_Shape) -> int:
    return sum(Edge(edge).Length() < CLEARANCE / 10 for edge in real_edges(shape) if _ends_meet(edge))


def _ends_meet(edge: TopoDS_Edge) -> bool:
    first, last = BRep_Tool.Pnt_s(TopExp.FirstVertex_s(edge)), BRep_Tool.Pnt_s(TopExp.LastVertex_s(edge))
    return bool(first.Distance(last) < CLEARANCE)


def within_tolerance(result: TopoDS_Shape, source: TopoDS_Shape, size: float) -> TopoDS_Shape:
    """Refuses a result whose edge tolerances have grown.

    The kernel may close a gap that way, and its validity test then accepts it.
    """
    if _tolerance([result]) > _tolerance([source]) + max(CLEARANCE, 0.02 * abs(size)):
        raise ValueError("its faces don't meet")
    return result


def _tolerance(shapes: list[TopoDS_Shape]) -> float:
    return float(ShapeAnalysis_ShapeTolerance().Tolerance(compound(shapes), 1, TopAbs_EDGE))


def _rough_area(faces: list[TopoDS_Shape]) -> float:
    found = GProp_GProps()
    BRepGProp.SurfaceProperties_s(compound(faces), found)
    return float(found.Mass())
