"""Volume, area, centroid, second moments and length."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from math import fsum, tau
from typing import Any, NamedTuple

import numpy as np
from cadquery import Shape
from numpy.typing import NDArray
from OCP import GeomAbs
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.BRepGProp import BRepGProp
from OCP.BRepTools import BRepTools
from OCP.GProp import GProp_GProps
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_REVERSED, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import scaled
from pacdsl.runtimes.geometry.arrays import Floats, as_vec
from pacdsl.runtimes.geometry.vectors import piece_rank
from pacdsl.runtimes.kernel.body import Mass
from pacdsl.runtimes.occt.explore import compound, filled, matrix_of, real_edges, used_once, uses
from pacdsl.runtimes.occt.memo import first_alike, recalled_for_each, remembered, unplaced
from pacdsl.runtimes.occt.quadrature import curve_nodes, face_elements, fills_its_range

_MANY_HOLES = 5
# From here up, it pays to keep each face's share for the next operation.
_MANY_FACES = 60
_UNMOVED, _ZERO = np.eye(4), np.zeros(3)
_SIMPLE_CURVES = (GeomAbs.GeomAbs_Line, GeomAbs.GeomAbs_Circle)
_SIMPLE_SURFACES = (GeomAbs.GeomAbs_Plane, GeomAbs.GeomAbs_Cylinder, GeomAbs.GeomAbs_Cone)


class _Moments(NamedTuple):
    """Integrals over faces, with r measured from `origin` and n the normal: of 1, r, n, r nᵀ and r (r · n)."""

    origin: Floats
    area: float
    first: Floats
    normal: Floats
    spread: Floats
    cones: Floats


def mass_of(shape: TopoDS_Shape, dimension: int) -> Mass:
    """The shape's volume, area and centroid. A solid that is inside out has a negative volume."""
    if dimension == 1:
        return _curve_mass(shape)
    faces = list(uses(shape, TopAbs_FACE))
    repeats = len(faces) > 10 * len({face.TShape() for face in faces})
    if len(faces) > _MANY_FACES or repeats or not is_simple(shape):
        return _summed(faces, dimension)
    bulk, skin = GProp_GProps(), GProp_GProps()
    BRepGProp.SurfaceProperties_s(shape, skin)
    if dimension == 2:
        return Mass(0.0, skin.Mass(), skin.CentreOfMass().Coord())
    BRepGProp.VolumeProperties_s(shape, bulk)
    return Mass(bulk.Mass(), skin.Mass(), bulk.CentreOfMass().Coord())


def second_moments_of(shape: TopoDS_Shape, centre: Vec) -> NDArray[Any]:
    """The integral of r rᵀ over a solid, with r measured from the centre."""
    moments = np.zeros((3, 3))
    copies: dict[Hashable, list[TopoDS_Shape]] = {}
    for face in uses(shape, TopAbs_FACE):
        copies.setdefault(face.TShape(), []).append(face)
    for faces in copies.values():
        table = face_elements(TopoDS.Face(unplaced(faces[0])))
        for face in faces:
            matrix, sense = matrix_of(face.Location()), -1 if face.Orientation() == TopAbs_REVERSED else 1
            arms, normals = table[:, :3] @ matrix[:3, :3].T + (matrix[:3, 3] - centre), table[:, 3:6] @ matrix[:3, :3].T
            moments += sense * (arms.T * np.einsum("ij,ij->i", arms, normals)) @ arms / 5
    return moments


def is_simple(shape: TopoDS_Shape) -> bool:
    """Whether the shape has only simple faces, bounded by lines and circles.

    The kernel's own methods are exact there.
    """
    return all(_is_simple_face(TopoDS.Face_s(face)) for face in uses(shape, TopAbs_FACE)) and all(
        BRepAdaptor_Curve(edge).GetType() in _SIMPLE_CURVES for edge in real_edges(shape)
    )


def _is_simple_face(face: TopoDS_Face) -> bool:
    """Whether the face is a plane, a cylinder or a cone; or a sphere or a torus cut along its own u and v, as most
    fillets are.
    """
    kind = BRepAdaptor_Surface(face, False).GetType()
    if kind not in (GeomAbs.GeomAbs_Sphere, GeomAbs.GeomAbs_Torus):
        return kind in _SIMPLE_SURFACES
    borders = (BRepAdaptor_Curve2d(TopoDS.Edge_s(edge), face) for edge in uses(face, TopAbs_EDGE))
    return all(border.GetType() == GeomAbs.GeomAbs_Line for border in borders)


def _with_holes_apart(face: TopoDS_Shape) -> list[list[TopoDS_Shape]]:
    """A curved face without its many holes, and a face for each hole. Each list holds the moved copies of its first.

    Only imprinting makes such copies, by motions that take the surface onto itself. A face that is bounded by a hole's
    wire alone has a negative area, so the parts add up to the whole. It also spans few of the surface's knots.
    """
    if (
        face.NbChildren() < _MANY_HOLES
        or BRepAdaptor_Surface(TopoDS.Face(face), False).GetType() == GeomAbs.GeomAbs_Plane
    ):
        return [[face]]
    groups: dict[Hashable, list[TopoDS_Shape]] = {}
    for wire in uses(face, TopAbs_WIRE):
        groups.setdefault((wire.TShape(), wire.Orientation().value), []).append(wire)
    parts, wide, whole = [], [], _spans(face)
    for wires in groups.values():
        hole = filled(face, wires[:1])
        # A wire that goes round a closed surface bounds nothing by itself.
        if len(wires) == 1 and (_spans(hole) > whole / 2).any():
            wide += wires
        else:
            parts.append([hole, *(hole.Moved(wire.Location().Divided(wires[0].Location())) for wire in wires[1:])])
    return [[filled(face, wide)], *parts] if wide else parts


def _spans(face: TopoDS_Shape) -> Floats:
    return np.asarray(np.diff(BRepTools.UVBounds_s(TopoDS.Face(face)))[::2])


def _summed(faces: Sequence[TopoDS_Shape], dimension: int) -> Mass:
    if not faces:
        return Mass(0.0, 0.0, (0.0, 0.0, 0.0))
    total = _together(recalled_for_each(_face_moments, list(map(unplaced, faces))), faces)
    area, volume = float(total.area), float(np.trace(total.spread)) / 3 if dimension == 3 else 0.0
    arm = total.first / (area or 1.0) if dimension == 2 else total.cones / 4 / (volume or 1.0)
    return Mass(volume, area, as_vec(total.origin + arm))


@remembered()
def _face_moments(face: TopoDS_Shape) -> _Moments:
    if whole := _whole_cylinder_moments(TopoDS.Face(face)):
        return whole
    groups = _with_holes_apart(face)
    if len(groups) == 1 == len(groups[0]):
        return _part_moments(face)
    own = recalled_for_each(_remembered_part_moments, [first_alike(group[0]) for group in groups])
    parts = [part for group in groups for part in group]
    return _together([moments for moments, group in zip(own, groups, strict=True) for _ in group], parts)


def _part_moments(face: TopoDS_Shape) -> _Moments:
    return _moments(_elements(TopoDS.Face(face)))


_remembered_part_moments = remembered()(_part_moments)


def _whole_cylinder_moments(face: TopoDS_Face) -> _Moments | None:
    """The closed form for a cylinder between two circles. Most faces of a large part are the walls of such holes."""
    if BRepAdaptor_Surface(face, False).GetType() != GeomAbs.GeomAbs_Cylinder:
        return None
    surface = BRepAdaptor_Surface(face)
    if abs(surface.LastUParameter() - surface.FirstUParameter() - tau) > 1e-12 or not fills_its_range(face):
        return None
    cylinder, low, high = surface.Cylinder(), surface.FirstVParameter(), surface.LastVParameter()
    axis, radius = np.array(cylinder.Axis().Direction().Coord()), cylinder.Radius()
    area = tau * radius * (high - low)
    spread = (_UNMOVED[:3, :3] - axis[:, None] * axis) * (area * radius / (2 if cylinder.Direct() else -2))
    return _Moments(cylinder.Location().Coord() + axis * ((low + high) / 2), area, _ZERO, _ZERO, spread, _ZERO)


def _moments(table: Floats) -> _Moments:
    """Of rows as in `face_elements`."""
    origin = table[:, :3].sum(axis=0) / max(1, len(table))
    arms, normals, areas = table[:, :3] - origin, table[:, 3:6], table[:, 6]
    cones = np.einsum("ij,ij->i", arms, normals) @ arms
    return _Moments(origin, areas.sum(), areas @ arms, normals.sum(axis=0), arms.T @ normals, cones)


def _together(parts: Sequence[_Moments], places: Sequence[TopoDS_Shape]) -> _Moments:
    """The sum of the parts, each placed and facing as the shape that goes with it."""
    origin, area, first, normal, spread, cones = map(np.array, zip(*parts, strict=True))
    matrices = np.array([_UNMOVED if (at := shape.Location()).IsIdentity() else matrix_of(at) for shape in places])
    senses = np.array([[-1.0 if shape.Orientation() == TopAbs_REVERSED else 1.0] for shape in places])
    turns = matrices[:, :3, :3]
    origin, first, normal, cones = (_applied(turns, rows) for rows in (origin, first, normal * senses, cones * senses))
    spread = turns @ (spread * senses[:, None]) @ turns.swapaxes(1, 2)
    # About a point of the shape, so that neither rounding nor a gap between faces grows with its distance.
    centre = (origin := origin + matrices[:, :3, 3]).mean(axis=0)
    arms = origin - centre
    heights = np.einsum("nii->n", spread) + np.einsum("ni,ni->n", arms, normal)
    return _Moments(
        centre,
        area.sum(),
        first.sum(axis=0) + area @ arms,
        normal.sum(axis=0),
        spread.sum(axis=0) + arms.T @ normal,
        (cones + _applied(spread, arms)).sum(axis=0) + heights @ arms,
    )


def _applied(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("nij,nj->ni", matrices, vectors))


def _elements(face: TopoDS_Face) -> NDArray[Any]:
    surface = BRepAdaptor_Surface(face, False)
    if surface.GetType() != GeomAbs.GeomAbs_Plane or not is_simple(face):
        return face_elements(face)
    # All of a flat face acts at its centroid.
    skin, frame = GProp_GProps(), surface.Plane().Position()
    BRepGProp.SurfaceProperties_s(face, skin)
    normal = frame.XDirection().Crossed(frame.YDirection()).Coord()
    return np.array([[*skin.CentreOfMass().Coord(), *scaled(normal, skin.Mass()), skin.Mass()]])


def _curve_mass(shape: TopoDS_Shape) -> Mass:
    rows = [
        (*curve.Value(at).Coord(), weight * curve.DN(at, 1).Magnitude())
        for curve in map(BRepAdaptor_Curve, real_edges(shape))
        for at, weight in _mass_nodes(curve)
    ]
    table = np.reshape(rows, (-1, 4))
    x, y, z = (table[:, 3] @ table[:, :3] / (table[:, 3].sum() or 1.0)).tolist()
    return Mass(0.0, 0.0, (x, y, z))


def _mass_nodes(curve: BRepAdaptor_Curve) -> Iterable[tuple[float, float]]:
    """All of a line acts at its middle. A contour has thousands of them."""
    if curve.GetType() != GeomAbs.GeomAbs_Line:
        return curve_nodes(curve)
    first, last = curve.FirstParameter(), curve.LastParameter()
    return [((first + last) / 2, last - first)]


def length_of(shape: TopoDS_Shape, dimension: int) -> float:
    """The length of a curve, or of the border of a sketch or surface."""
    edges = real_edges(compound(used_once(shape, TopAbs_EDGE)) if dimension == 2 else shape)
    return fsum(curve_length(BRepAdaptor_Curve(edge)) for edge in edges)


def curve_length(curve: BRepAdaptor_Curve) -> float:
    if curve.GetType() in _SIMPLE_CURVES:
        first, last = curve.FirstParameter(), curve.LastParameter()
        return float((last - first) * curve.DN(first, 1).Magnitude())
    return fsum(weight * curve.DN(at, 1).Magnitude() for at, weight in curve_nodes(curve))


def in_piece_order(shapes: Sequence[Shape], dimension: int) -> list[Shape]:
    """The shapes sorted by centroid to 0.01 mm (z, then y, then x), then largest first."""

    def place(shape: Shape) -> tuple[float, ...]:
        found = mass_of(shape.wrapped, dimension)
        return piece_rank(found.centroid, found.volume or found.area or length_of(shape.wrapped, dimension))

    return sorted(shapes, key=place) if len(shapes) > 1 else list(shapes)
