"""Integrating over trimmed faces, one knot interval at a time.

OpenCASCADE spreads a fixed number of points over a whole spline, and is then wrong by as much as half, even when
asked for a tolerance. Here Green's theorem turns each face into integrals along its border and across to one side.
`VolumePropertiesGK` does respect the knots, and agreed with this within 1.3e-7 on four freeform solids. But it took 0.8
to 12 times as long, and gives no area.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise, product
from math import ceil, pi
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from OCP import GeomAbs
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.gp import gp_Pnt, gp_Pnt2d, gp_Vec, gp_Vec2d
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FORWARD, TopAbs_REVERSED, TopAbs_VERTEX, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Face

from pacdsl.compiler.tolerances import FUZZY
from pacdsl.runtimes.occt.explore import uses
from pacdsl.runtimes.occt.knots import curve_knots, spread, surface_knots

_LARGEST_GRID = 200


class _Rule(NamedTuple):
    """Gauss's rule of this order suits each interval between the knots."""

    knots: list[float]
    order: int

    @property
    def size(self) -> int:
        return (len(self.knots) - 1) * self.order


def face_elements(face: TopoDS_Face) -> NDArray[Any]:
    """Rows of a point, the vector area that it stands for, and the area, which may be negative. The face's own
    orientation is ignored."""
    surface = BRepAdaptor_Surface(face)
    point, along_u, along_v = gp_Pnt(), gp_Vec(), gp_Vec()
    values = array("d")
    for u, v, weight in _face_nodes(TopoDS.Face_s(face.Oriented(TopAbs_FORWARD)), _surface_rules(surface)):
        surface.D1(u, v, point, along_u, along_v)
        along_u.Cross(along_v)
        values.extend((*point.Coord(), *along_u.Coord(), weight))
    table = np.reshape(values, (-1, 7))
    stretch = np.linalg.norm(table[:, 3:6], axis=1)
    table[:, 3:6] *= table[:, 6:]
    table[:, 6] *= stretch
    return table


def curve_nodes(curve: Any) -> Iterator[tuple[float, float]]:
    """The parameters and weights of a quadrature along the curve.

    Arc length converges slowly where a spline turns sharply, hence the fine rule.
    """
    return _nodes(spread(_curve_rule(curve, curve_knots(curve)).knots, 2, 8), 10)


def _face_nodes(face: TopoDS_Face, rules: tuple[_Rule, _Rule]) -> Iterator[tuple[float, float, float]]:
    """The (u, v) and the weight of each quadrature node on the face."""
    # Across in the direction that takes fewer points.
    inner = min((0, 1), key=lambda axis: rules[axis].size)
    knots, order = rules[inner]
    border = list(_border_nodes(face, rules, inner))
    across, along = (_Rule(rule.knots, rule.order + 4) for rule in (rules[inner], rules[1 - inner]))
    nodes: Iterable[tuple[float, float, float]]
    if along.size <= _LARGEST_GRID and across.size * along.size + 100 < len(border) * rules[inner].size * 0.6:
        # An intricate border on a plain surface: interpolate the integrand on one grid, and integrate that.
        ends, levels, weights = np.transpose(border)
        shares = (_lagrange(across, ends, integrated=True).T * weights) @ _lagrange(along, levels, integrated=False)
        grid = product(_nodes(*across), _nodes(*along))
        nodes = ((at, level, share) for ((at, _), (level, _)), share in zip(grid, shares.ravel().tolist(), strict=True))
    else:
        nodes = (
            (at, level, weight * share)
            for end, level, weight in border
            for at, share in _nodes([*knots[: max(1, bisect_left(knots, end - 1e-12))], end], order)
        )
    return ((level, at, weight) for at, level, weight in nodes) if inner else iter(nodes)


def _border_nodes(face: TopoDS_Face, rules: tuple[_Rule, _Rule], inner: int) -> Iterator[tuple[float, float, float]]:
    """The inner parameter, the outer one, and the weight of each quadrature node on the face's border."""
    side = rules[inner].knots[0]
    # A border that runs straight across, or along the side that is integrated from, adds only its rounding noise.
    least_weight, least_width = (1e-10 * (rules[axis].knots[-1] - rules[axis].knots[0]) for axis in (1 - inner, inner))
    place, velocity = gp_Pnt2d(), gp_Vec2d()
    for start, end in _gaps(face):
        middle, rise = (start + end) / 2, (end - start)[1 - inner]
        if abs(rise) > least_weight:
            yield middle[inner], middle[1 - inner], -rise if inner else rise
    for edge in uses(face, TopAbs_EDGE):
        if edge.Orientation() not in (TopAbs_FORWARD, TopAbs_REVERSED):
            continue
        sense = -1.0 if (edge.Orientation() == TopAbs_REVERSED) != (inner == 1) else 1.0
        border = BRepAdaptor_Curve2d(TopoDS.Edge_s(edge), face)
        for parameter, weight in _nodes(*_border_rule(border, rules, inner)):
            border.D1(parameter, place, velocity)
            uv = place.Coord()
            weight *= sense * velocity.Coord()[1 - inner]
            if abs(weight) > least_weight and abs(uv[inner] - side) > 10 * least_width:
                yield uv[inner], uv[1 - inner], weight


def _gaps(face: TopoDS_Face) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """The steps in (u, v) from the end of one edge to the start of the next, where they meet only loosely.

    Left open, a gap would cost the whole strip between it and the side that is integrated from.
    """
    if BRep_Tool.MaxTolerance_s(face, TopAbs_VERTEX) < FUZZY:
        return
    for wire in uses(face, TopAbs_WIRE):
        rows = []
        for edge in uses(wire, TopAbs_EDGE):
            if edge.Orientation() in (TopAbs_FORWARD, TopAbs_REVERSED):
                border = BRepAdaptor_Curve2d(TopoDS.Edge_s(edge), face)
                row = [border.Value(at).Coord() for at in (border.FirstParameter(), border.LastParameter())]
                rows.append(row if edge.Orientation() == TopAbs_FORWARD else row[::-1])
        if rows:
            # The steps close the wire however they are paired, as long as each end and each start serves once.
            starts, ends = np.transpose(rows, (1, 0, 2))
            for end in ends:
                nearest = int(np.abs(starts - end).sum(axis=1).argmin())
                yield end, starts[nearest]
                starts = np.delete(starts, nearest, axis=0)


def _lagrange(rule: _Rule, places: NDArray[Any], integrated: bool) -> NDArray[Any]:
    """For each place and each node of the rule: the function that is 1 at that node and 0 at the others, or its
    integral from the first knot."""
    knots = np.array(rule.knots)
    halves = np.diff(knots) / 2
    local = np.clip((places[:, None] - knots[:-1]) / halves - 1, -1, 1)
    series = _legendre_series(rule.order, integrated)
    values = legendre.legvander(local, len(series) - 1) @ series
    within = np.searchsorted(knots[1:-1], places)[:, None] == np.arange(len(halves))
    return np.reshape(values * (halves if integrated else within)[..., None], (len(places), -1))


@cache
def _legendre_series(order: int, integrated: bool) -> NDArray[Any]:
    series = np.linalg.inv(legendre.legvander(legendre.leggauss(order)[0], order - 1))
    return np.asarray(legendre.legint(series, lbnd=-1) if integrated else series)


def _border_rule(border: BRepAdaptor_Curve2d, rules: tuple[_Rule, _Rule], inner: int) -> _Rule:
    """A rule that breaks at the border's own knots, and about where it crosses the surface's."""
    own = _curve_rule(border, curve_knots(border))
    straight = border.GetType() == GeomAbs.GeomAbs_Line
    breaks, order = set(own.knots), max(own.order, rules[1 - inner].order)
    stations = own.knots if straight else spread(own.knots, 2, 8)
    path = [(at, border.Value(at).Coord()) for at in stations]
    if abs(path[0][1][inner] - path[-1][1][inner]) > 1e-9 or not straight:
        order = max(order, rules[inner].order + 1)
    for axis, rule in enumerate(rules):
        for (start, here), (end, there) in pairwise(path) if len(rule.knots) > 2 else ():
            low, high = sorted((here[axis], there[axis]))
            for knot in rule.knots[bisect_right(rule.knots, low + 1e-9) : bisect_left(rule.knots, high - 1e-9)]:
                breaks.add(start + (end - start) * (knot - here[axis]) / (there[axis] - here[axis]))
    return _Rule(sorted(breaks), order)


def _surface_rules(surface: BRepAdaptor_Surface) -> tuple[_Rule, _Rule]:
    kind, (us, vs) = surface.GetType(), surface_knots(surface)
    if kind == GeomAbs.GeomAbs_Plane:
        return _Rule(us, 2), _Rule(vs, 2)
    if kind in (GeomAbs.GeomAbs_Cylinder, GeomAbs.GeomAbs_Cone):
        return _round_rule(us), _Rule(vs, 2)
    if kind in (GeomAbs.GeomAbs_Sphere, GeomAbs.GeomAbs_Torus):
        return _round_rule(us), _round_rule(vs)
    if kind == GeomAbs.GeomAbs_SurfaceOfExtrusion:
        return _curve_rule(surface.BasisCurve(), us), _Rule(vs, 2)
    if kind == GeomAbs.GeomAbs_SurfaceOfRevolution and surface.BasisCurve().GetType() == GeomAbs.GeomAbs_Line:
        # A line that is skew to the axis sweeps a hyperboloid, whose area is no polynomial.
        return _round_rule(us), _Rule(spread(vs, 1, 4), 8)
    if kind == GeomAbs.GeomAbs_SurfaceOfRevolution:
        return _round_rule(us), _curve_rule(surface.BasisCurve(), vs)
    if kind in (GeomAbs.GeomAbs_BSplineSurface, GeomAbs.GeomAbs_BezierSurface):
        rational = surface.IsURational() or surface.IsVRational()
        return _spline_rule(us, surface.UDegree(), rational), _spline_rule(vs, surface.VDegree(), rational)
    if kind == GeomAbs.GeomAbs_OffsetSurface and surface.BasisSurface().GetType() == GeomAbs.GeomAbs_BSplineSurface:
        return _spline_rule(us, 5, False), _spline_rule(vs, 5, False)
    return _Rule(spread(us, 1, 4), 8), _Rule(spread(vs, 1, 4), 8)


def _curve_rule(curve: Any, knots: list[float]) -> _Rule:
    kind = curve.GetType()
    if kind == GeomAbs.GeomAbs_Line:
        return _Rule(knots, 2)
    if kind == GeomAbs.GeomAbs_Circle:
        return _round_rule(knots)
    if kind in (GeomAbs.GeomAbs_BSplineCurve, GeomAbs.GeomAbs_BezierCurve):
        return _spline_rule(knots, curve.Degree(), curve.IsRational())
    return _Rule(spread(knots, 1, 8), 8)


def _round_rule(knots: list[float]) -> _Rule:
    return _Rule(spread(knots, ceil((knots[-1] - knots[0]) / pi * 2 - 1e-6), 1), 8)


def _spline_rule(knots: list[float], degree: int, rational: bool) -> _Rule:
    least = ceil(6 * min(degree, 2) / (len(knots) - 1))
    return _Rule(knots, max(degree + 3, least, 8 if rational else 0))


def _nodes(knots: Sequence[float], order: int) -> Iterator[tuple[float, float]]:
    for start, end in pairwise(knots):
        for at, weight in _gauss(order):
            yield start + (end - start) * at, (end - start) * weight


@cache
def _gauss(order: int) -> list[tuple[float, float]]:
    places, weights = legendre.leggauss(order)
    return list(zip(((places + 1) / 2).tolist(), (weights / 2).tolist(), strict=True))
