"""The curves of DXF entities. A matrix takes an entity's block to the world, in mm.

ezdxf can move entities itself, but refuses some of the scales that blocks have, and loses arcs in others.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from ezdxf.entities.boundary_paths import ArcEdge, EllipseEdge, LineEdge, PolylinePath
from ezdxf.lldxf import const
from ezdxf.math import Z_AXIS, Matrix44, Vec3, bulge_to_arc

from pacdsl.runtimes.cadquery.importers.drawings.strokes import conic, line, spline
from pacdsl.runtimes.occt.curves.segments import chains
from pacdsl.runtimes.occt.curves.wires import CurveSegment, segment_of

CURVES = frozenset({"LINE", "CIRCLE", "ARC", "ELLIPSE", "SPLINE", "HELIX", "LWPOLYLINE", "POLYLINE"})
AREAS = frozenset({"HATCH", "MPOLYGON", "SOLID", "TRACE", "3DFACE"})


def curve_of(entity: Any, matrix: Matrix44) -> list[CurveSegment]:
    kind, dxf = entity.dxftype(), entity.dxf
    if kind == "LINE":
        return line(matrix.transform(dxf.start).xyz, matrix.transform(dxf.end).xyz)
    if kind in ("CIRCLE", "ARC"):
        start, end = (dxf.start_angle, dxf.end_angle) if kind == "ARC" else (0, 360)
        return _arc(_from_object(entity, matrix), dxf.center, abs(dxf.radius), start, end)
    if kind == "ELLIPSE":
        minor = dxf.extrusion.cross(dxf.major_axis).normalize(dxf.major_axis.magnitude * dxf.ratio)
        return _conic(matrix, dxf.center, dxf.major_axis, minor, *_span(dxf.start_param, dxf.end_param))
    if kind == "LWPOLYLINE":
        return _bulged(_from_object(entity, matrix, dxf.elevation), entity.get_points("xyb"), entity.closed)
    if kind == "POLYLINE":
        drawn = [
            vertex.dxf for vertex in entity.vertices if not vertex.dxf.flags & const.VTX_SPLINE_FRAME_CONTROL_POINT
        ]
        if entity.is_3d_polyline:
            return _straight(matrix, [vertex.location for vertex in drawn], entity.is_closed)
        height = Vec3(dxf.elevation).z or (drawn[0].location.z if drawn else 0.0)
        points = [(vertex.location.x, vertex.location.y, vertex.bulge) for vertex in drawn]
        return _bulged(_from_object(entity, matrix, height), points, entity.is_closed)
    if entity.closed and not entity.control_point_count():
        return [segment_of(("closed_spline", *(matrix.transform(point).xyz for point in entity.fit_points)))]
    return _spline(matrix, entity.construction_tool())


def boundaries_of(entity: Any, matrix: Matrix44) -> Iterator[list[CurveSegment]]:
    if entity.dxftype() not in ("HATCH", "MPOLYGON"):
        yield _straight(matrix, entity.wcs_vertices(), True)
        return
    matrix = _from_object(entity, matrix, Vec3(entity.dxf.elevation).z)
    for path in entity.paths:
        if isinstance(path, PolylinePath) and not path.path_type_flags & const.BOUNDARY_PATH_TEXTBOX:
            yield _bulged(matrix, path.vertices, True)
        elif not path.path_type_flags & const.BOUNDARY_PATH_TEXTBOX:
            yield from chains([segment for edge in path.edges for segment in _hatch_edge(edge, matrix)])


def width_of(entity: Any) -> float:
    """The greatest width of a polyline, in its block's units."""
    dxf = entity.dxf
    if entity.dxftype() == "LWPOLYLINE":
        return float(max([dxf.const_width, *(max(widths) for widths in entity.get_points("se"))]))
    if entity.dxftype() == "POLYLINE":
        widths = (max(vertex.dxf.start_width, vertex.dxf.end_width) for vertex in entity.vertices)
        return float(max(dxf.default_start_width, dxf.default_end_width, *widths))
    return 0.0


def _hatch_edge(edge: Any, matrix: Matrix44) -> list[CurveSegment]:
    if isinstance(edge, LineEdge):
        return _straight(matrix, [edge.start, edge.end], False)
    if isinstance(edge, ArcEdge):
        return _arc(matrix, edge.center, edge.radius, edge.start_angle, edge.end_angle)
    if isinstance(edge, EllipseEdge):
        major = Vec3(edge.major_axis)
        start, sweep = _span(edge.start_param, edge.end_param)
        return _conic(matrix, edge.center, major, Z_AXIS.cross(major) * edge.ratio, start, sweep)
    return _spline(matrix, edge.construction_tool())


def _from_object(entity: Any, matrix: Matrix44, elevation: float = 0.0) -> Matrix44:
    """The matrix for a flat entity's own coordinates, which a mirror in a CAD program turns over."""
    system = entity.ocs()
    if not system.transform and not elevation:
        return matrix
    return Matrix44.ucs(system.ux, system.uy, system.uz, system.uz * elevation) @ matrix


def _span(start: float, end: float) -> tuple[float, float]:
    """The start and the sweep. A whole turn is often written a little long, as 6.2832."""
    sweep = (end - start) % math.tau
    return start, math.tau if sweep < 1e-4 and abs(end - start) > math.pi else sweep


def _conic(matrix: Matrix44, centre: Any, u: Vec3, v: Vec3, start: float, sweep: float) -> list[CurveSegment]:
    one, other = matrix.transform_direction(u).xyz, matrix.transform_direction(v).xyz
    return conic(matrix.transform(centre).xyz, one, other, start, sweep or math.tau)


def _arc(matrix: Matrix44, centre: Any, radius: float, start: float, end: float) -> list[CurveSegment]:
    if start == end:
        return []
    span = _span(math.radians(start), math.radians(end))
    return _conic(matrix, centre, Vec3(radius, 0), Vec3(0, radius), *span)


def _straight(matrix: Matrix44, points: Sequence[Any], closed: bool) -> list[CurveSegment]:
    placed = [matrix.transform(point).xyz for point in points]
    return [segment for ends in pairwise(placed + placed[:closed]) for segment in line(*ends)]


def _bulged(matrix: Matrix44, vertices: Sequence[Any], closed: bool) -> list[CurveSegment]:
    found = []
    for (x, y, bulge), (next_x, next_y, _) in pairwise([*vertices, *vertices[: bool(closed)]]):
        start, end = Vec3(x, y), Vec3(next_x, next_y)
        if abs(bulge) < 1e-6 or start.isclose(end):
            found += line(matrix.transform(start).xyz, matrix.transform(end).xyz)
        else:
            centre = Vec3(bulge_to_arc(start, end, bulge)[0])
            found += _conic(matrix, centre, start - centre, Z_AXIS.cross(start - centre), 0.0, 4 * math.atan(bulge))
    return found


def _spline(matrix: Matrix44, curve: Any) -> list[CurveSegment]:
    poles = [matrix.transform(point).xyz for point in curve.control_points]
    knots = [round(knot, 12) for knot in curve.knots()]
    return spline(poles, curve.weights() or [1.0] * len(poles), knots, curve.degree)
