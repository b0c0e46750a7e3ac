"""Volume, area, centroid, second moments and length."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from math import fsum
from typing import Any

import numpy as np
from cadquery import Shape
from numpy.typing import NDArray
from OCP import GeomAbs
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_REVERSED, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import scaled
from pacdsl.runtimes.geometry.vectors import piece_rank
from pacdsl.runtimes.kernel.body import Mass
from pacdsl.runtimes.occt.explore import filled, indexed, real_edges, uses
from pacdsl.runtimes.occt.quadrature import curve_nodes, face_elements

_ROWS_AT_ONCE = 100_000
_MANY_HOLES = 5
_SIMPLE_CURVES = (GeomAbs.GeomAbs_Line, GeomAbs.GeomAbs_Circle)
_SIMPLE_SURFACES = (GeomAbs.GeomAbs_Plane, GeomAbs.GeomAbs_Cylinder, GeomAbs.GeomAbs_Cone)


def mass_of(shape: TopoDS_Shape, dimension: int) -> Mass:
    """The shape's volume, area and centroid. A solid that is inside out has a negative volume."""
    if dimension == 1:
        return _curve_mass(shape)
    groups = _copies(shape)
    if sum(map(len, groups)) > 10 * len(groups) or not is_simple(shape):
        return _integrated(groups, dimension)
    bulk, skin = GProp_GProps(), GProp_GProps()
    BRepGProp.SurfaceProperties_s(shape, skin)
    if dimension == 2:
        return Mass(0.0, skin.Mass(), skin.CentreOfMass().Coord())
    BRepGProp.VolumeProperties_s(shape, bulk)
    return Mass(bulk.Mass(), skin.Mass(), bulk.CentreOfMass().Coord())


def second_moments_of(shape: TopoDS_Shape, centre: Vec) -> NDArray[Any]:
    """The integral of r rᵀ over a solid, with r measured from the centre."""
    moments = np.zeros((3, 3))
    for table in _batches(_copies(shape), face_elements):
        arms = table[:, :3] - centre
        moments += (arms.T * np.einsum("ij,ij->i", arms, table[:, 3:6])) @ arms / 5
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


def _copies(shape: TopoDS_Shape) -> list[list[TopoDS_Shape]]:
    """The shape's faces, with those that differ only in place grouped together."""
    groups: dict[Hashable, list[TopoDS_Shape]] = {}
    for face in uses(shape, TopAbs_FACE):
        for part in _with_holes_apart(face):
            groups.setdefault(part.TShape(), []).append(part)
    return list(groups.values())


def _with_holes_apart(face: TopoDS_Shape) -> list[TopoDS_Shape]:
    """A curved face without those of its holes that are moved copies of one, and then a face for each of them.

    Only imprinting makes such copies, by motions that take the surface onto itself. A face that is bounded by a hole's
    wire alone has a negative area, so the parts add up to the whole.
    """
    if (
        face.NbChildren() < _MANY_HOLES
        or BRepAdaptor_Surface(TopoDS.Face(face), False).GetType() == GeomAbs.GeomAbs_Plane
    ):
        return [face]
    groups: dict[Hashable, list[TopoDS_Shape]] = {}
    for wire in uses(face, TopAbs_WIRE):
        groups.setdefault((wire.TShape(), wire.Orientation().value), []).append(wire)
    parts = [filled(face, (first for first, *others in groups.values() if not others))]
    for wires in (group for group in groups.values() if len(group) > 1):
        hole = filled(face, wires[:1])
        parts += [hole.Moved(wire.Location().Divided(wires[0].Location())) for wire in wires]
    return parts


def _integrated(groups: Sequence[Sequence[TopoDS_Shape]], dimension: int) -> Mass:
    area, volume, moment, origin = 0.0, 0.0, np.zeros(3), None
    for table in _batches(groups, _elements):
        # About a point of the shape, so that neither rounding nor a gap between faces grows with its distance.
        origin = table[:, :3].mean(axis=0) if origin is None else origin
        arms, areas = table[:, :3] - origin, table[:, 6]
        area += float(areas.sum())
        if dimension == 2:
            moment += areas @ arms
        else:
            cones = np.einsum("ij,ij->i", arms, table[:, 3:6]) / 3
            volume += float(cones.sum())
            moment += 0.75 * cones @ arms
    x, y, z = (moment if origin is None else origin + moment / ((area if dimension == 2 else volume) or 1.0)).tolist()
    return Mass(volume, area, (x, y, z))


def _batches(
    groups: Sequence[Sequence[TopoDS_Shape]], elements: Callable[[TopoDS_Face], NDArray[Any]]
) -> Iterator[NDArray[Any]]:
    """Batches of rows as in `face_elements`, with outward vector areas."""
    tables, rows = [], 0
    for group in groups:
        first = elements(TopoDS.Face_s(group[0]))
        back = group[0].Location().Inverted()
        for face in group:
            table = first.copy()
            if face is not group[0]:
                motion = face.Location().Multiplied(back).Transformation()
                matrix = np.array([[motion.Value(row, column) for row in (1, 2, 3)] for column in (1, 2, 3, 4)])
                table[:, :3], table[:, 3:6] = first[:, :3] @ matrix[:3] + matrix[3], first[:, 3:6] @ matrix[:3]
            if face.Orientation() == TopAbs_REVERSED:
                table[:, 3:6] *= -1
            tables.append(table)
            rows += len(table)
            if rows > _ROWS_AT_ONCE:
                yield np.concatenate(tables)
                tables, rows = [], 0
    if rows:
        yield np.concatenate(tables)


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
    edges = real_edges(shape)
    if dimension == 2:
        numbers = indexed(shape, TopAbs_EDGE)
        used = Counter(numbers.FindIndex(edge) for edge in uses(shape, TopAbs_EDGE))
        edges = [edge for edge in edges if used[numbers.FindIndex(edge)] == 1]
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
