"""The strategies of `remove`, `push` and `draft`. They change the shapes that they are given, so each gets a copy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from cadquery import Face, Shape, Wire
from OCP.BRepAlgoAPI import BRepAlgoAPI_Defeaturing
from OCP.BRepOffset import BRepOffset_MakeOffset, BRepOffset_Mode
from OCP.BRepOffsetAPI import BRepOffsetAPI_DraftAngle
from OCP.BRepPrimAPI import BRepPrimAPI_MakeRevol
from OCP.BRepTools import BRepTools, BRepTools_ReShape
from OCP.GeomAbs import GeomAbs_Intersection
from OCP.gp import gp_Ax1, gp_Dir, gp_Pln, gp_Pnt
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.instructions.face_edits import DRAFT, PUSH, REMOVE
from pacdsl.compiler.vectors import add, dot, subtract
from pacdsl.runtimes.analysis.blends.recognition import is_round_wall
from pacdsl.runtimes.cadquery.boolean.bop import BooleanOptions, fuse
from pacdsl.runtimes.cadquery.face_edits.extending import extend
from pacdsl.runtimes.cadquery.face_edits.rebuild import rebuilt
from pacdsl.runtimes.cadquery.face_edits.surfaces import Motion, NewSurfaces, drafting, pushing
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.selection import faces_at
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import across, unit
from pacdsl.runtimes.kernel.topology import Face as DesignFace
from pacdsl.runtimes.occt.bounds import loose_bounds
from pacdsl.runtimes.occt.explore import compound, connected, distinct, filled, indexed, real_edges, used_once, uses
from pacdsl.runtimes.occt.making import solid_from, together
from pacdsl.runtimes.occt.topology import OcctTopology


@operation(REMOVE)
def remove(solid: Shape, faces: Sequence[Vec]) -> Shape:
    copy = solid.copy()
    shape, left = _without_inner_features(copy.wrapped, [face.wrapped for face in faces_at(copy, faces)])
    if left:
        maker = BRepAlgoAPI_Defeaturing()
        maker.SetShape(shape)
        maker.SetToFillHistory(False)
        for face in left:
            maker.AddFaceToRemove(face)
        maker.Build()
        shape = maker.Shape()
    return together(distinct(shape, TopAbs_SOLID))


def _without_inner_features(shape: TopoDS_Shape, chosen: list[TopoDS_Shape]) -> tuple[TopoDS_Shape, list[TopoDS_Shape]]:
    """The shape without the features that meet it only in inner loops, and the chosen faces that are left.

    Such a feature, as a plain hole is, goes with its loops, and nothing has to be intersected.
    """
    taken = indexed(compound(chosen), TopAbs_FACE)
    kept = [face for face in distinct(shape, TopAbs_FACE) if not taken.Contains(face)]
    loops: dict[int, tuple[int, TopoDS_Shape]] = {}
    for index, face in enumerate(kept):
        if face.NbChildren() > 1:
            outer = BRepTools.OuterWire_s(TopoDS.Face(face))
            inner = (wire for wire in uses(face, TopAbs_WIRE) if not wire.IsSame(outer))
            loops |= {hash(edge): (index, wire) for wire in inner for edge in uses(wire, TopAbs_EDGE)}
    features, nearby = connected(compound(chosen), 2), defaultdict(set)
    for row, index in meeting(list(map(loose_bounds, features)), list(map(loose_bounds, kept))):
        nearby[row].add(index)
    reshaper, left = BRepTools_ReShape(), []
    for row, feature in enumerate(features):
        border = set(map(hash, real_edges(compound(used_once(feature, TopAbs_EDGE)))))
        hosts = [loops[edge] for edge in border if edge in loops]
        around = {hash(edge) for _, wire in hosts for edge in uses(wire, TopAbs_EDGE)}
        if border and around == border and nearby[row] <= {index for index, _ in hosts}:
            for part in (*distinct(feature, TopAbs_FACE), *(wire for _, wire in hosts)):
                reshaper.Remove(part)
        else:
            left += distinct(feature, TopAbs_FACE)
    return compound([_with_cavities(solid) for solid in distinct(reshaper.Apply(shape), TopAbs_SOLID)]), left


def _with_cavities(solid: TopoDS_Shape) -> TopoDS_Shape:
    """A hollow that has lost the last hole into it needs a shell of its own."""
    shells = [(shell, sheet) for shell in uses(solid, TopAbs_SHELL) for sheet in connected(shell, 2)]
    if len(shells) == solid.NbChildren():
        return solid
    return filled(solid, [filled(shell, uses(sheet, TopAbs_FACE)) for shell, sheet in shells])


def _chosen(solid: Shape, points: Sequence[Vec]) -> tuple[OcctTopology, list[DesignFace]]:
    topology, numbers = OcctTopology(solid.wrapped), indexed(solid.wrapped, TopAbs_FACE)
    owners = (topology.face_of[numbers.FindIndex(face.wrapped) - 1] for face in faces_at(solid, points))
    return topology, list(dict.fromkeys(owners))


def _resurfaced(solid: Shape, faces: Sequence[Vec], motion: Motion) -> Shape:
    copy = solid.copy()
    surfaces = NewSurfaces(*_chosen(copy, faces), motion)
    if splines := surfaces.splines_beside:
        for face in splines:
            extend(face.shape, surfaces.margin)
        # What the kernel has worked out about a surface doesn't outlast a change to it.
        surfaces = NewSurfaces(*_chosen(copy, faces), motion)
    return together(rebuilt(copy.wrapped, surfaces))


@operation(PUSH)
def push(solid: Shape, faces: Sequence[Vec], by: float) -> Shape:
    return _resurfaced(solid, faces, pushing(by))


@operation(PUSH, rescue="by_layers", done="added or cut a layer on each face")
def push_by_layers(solid: Shape, faces: Sequence[Vec], by: float) -> Shape:
    """It is right for a round wall with circular rims, and for any face that is square to those beside it."""
    topology, owners = _chosen(solid.copy(), faces)
    layers = []
    for face in owners:
        if is_round_wall(face):
            layers.append(_sleeve(face, by))
        else:
            layers += [Face(topology.brep_faces[index].shape).thicken(by).wrapped for index in face.indices]
    pieces = distinct(solid.wrapped, TopAbs_SOLID)
    return Shape.cast(fuse("union" if by > 0 else "cut", "solid", pieces, layers, BooleanOptions()).shape)


def _sleeve(wall: DesignFace, by: float) -> TopoDS_Shape:
    """What a round wall passes through, as each rim slides along the face beside it."""
    origin, axis = wall.analytic.origin, wall.analytic.axis
    spoke, ends = unit(across(subtract(wall.edges[0].points[0], origin), axis)), []
    growth = -by if wall.analytic.concave else by
    for rim in wall.edges:
        edge = rim.brep_edges[0]
        joint = edge.joint(0.5)
        beside, offset = joint.normals[edge.brep_faces[0] in wall.indices], subtract(joint.point, origin)
        start = add(add(origin, axis, dot(offset, axis)), spoke, wall.analytic.radius)
        slide = -growth * dot(beside, unit(across(offset, axis))) / dot(beside, axis)
        ends.append((start, add(add(start, spoke, growth), axis, slide)))
    profile = Face.makeFromWires(Wire.makePolygon([*ends[0], *reversed(ends[1])], close=True))
    return BRepPrimAPI_MakeRevol(profile.wrapped, gp_Ax1(gp_Pnt(*origin), gp_Dir(*axis))).Shape()


@operation(PUSH, rescue="by_offset", done="offset the whole solid, by nothing but at those faces")
def push_by_offset(solid: Shape, faces: Sequence[Vec], by: float) -> Shape:
    copy = solid.copy()
    chosen = faces_at(copy, faces)

    def pushed(piece: TopoDS_Shape) -> TopoDS_Shape:
        own = indexed(piece, TopAbs_FACE)
        if not (moving := [face for face in chosen if own.Contains(face.wrapped)]):
            return piece
        maker = BRepOffset_MakeOffset()
        maker.Initialize(piece, 0.0, 1e-5, BRepOffset_Mode.BRepOffset_Skin, False, False, GeomAbs_Intersection)
        for face in moving:
            maker.SetOffsetOnFace(face.wrapped, by)
        maker.MakeOffsetShape()
        if not maker.IsDone() or maker.Shape().IsNull():
            raise ArithmeticError("its faces don't meet")
        return solid_from(distinct(maker.Shape(), TopAbs_SHELL))

    return together([pushed(piece) for piece in distinct(copy.wrapped, TopAbs_SOLID)])


@operation(DRAFT)
def draft(solid: Shape, faces: Sequence[Vec], angle: float, pull: Vec, at: Vec) -> Shape:
    copy = solid.copy()
    maker, level = BRepOffsetAPI_DraftAngle(copy.wrapped), gp_Pln(gp_Pnt(*at), gp_Dir(*pull))
    for face in faces_at(copy, faces):
        maker.Add(face.wrapped, gp_Dir(*pull), angle, level)
        if not maker.AddDone():
            raise ArithmeticError("a face can't be tilted")
    maker.Build()
    return Shape.cast(maker.Shape())


@operation(DRAFT, rescue="resurfaced", done="gave each face its new surface, and found its edges again")
def draft_by_resurfacing(solid: Shape, faces: Sequence[Vec], angle: float, pull: Vec, at: Vec) -> Shape:
    return _resurfaced(solid, faces, drafting(angle, pull, at))
