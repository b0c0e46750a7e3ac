"""Integrating over trimmed faces, one knot interval at a time.

OpenCASCADE spreads a fixed number of points over a whole spline, and is then wrong by as much as half, even when
asked for a tolerance. Here Green's theorem turns each face into integrals along its border and across to one side.
`VolumePropertiesGK` does respect the knots, and agreed with this within 1.3e-7 on four freeform solids. But it took 0.8
to 12 times as long, and gives no area.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import ceil, isclose, pi
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from OCP import GeomAbs
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.gp import gp_Pnt2d, gp_Vec2d
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FORWARD, TopAbs_REVERSED, TopAbs_VERTEX, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Face

from pacdsl.compiler.tolerances import FUZZY
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.occt.explore import uses
from pacdsl.runtimes.occt.knots import curve_knots, spread, surface_knots
from pacdsl.runtimes.occt.splines import MANY_POINTS, SplineCurve
from pacdsl.runtimes.occt.surface_points import evaluator, on_grid

_LARGEST_GRID = 400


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
    points, normals, weights = _face_nodes(TopoDS.Face_s(face.Oriented(TopAbs_FORWARD)), surface)
    return np.column_stack([points, normals * weights[:, None], norms(normals) * weights])


def curve_nodes(curve: Any) -> Iterator[tuple[float, float]]:
    """The parameters and weights of a quadrature along the curve.

    Arc length converges slowly where a spline turns sharply, hence the fine rule.
    """
    return _nodes(spread(_curve_rule(curve, curve_knots(curve)).knots, 2, 8), 10)


def _face_nodes(face: TopoDS_Face, surface: BRepAdaptor_Surface) -> tuple[Floats, Floats, Floats]:
    """The point, the normal and the weight of each quadrature node on the face."""
    rules = _surface_rules(surface)
    if fills_its_range(face):
        (us, in_u), (vs, in_v) = map(_node_table, rules)
        return *on_grid(surface, us, vs), np.outer(in_u, in_v).ravel()
    # Across in the direction that takes fewer points.
    inner = min((0, 1), key=lambda axis: rules[axis].size)
    ends, levels, weights = _border_nodes(face, rules, inner)
    across, along = (_Rule(rule.knots, rule.order + 4) for rule in (rules[inner], rules[1 - inner]))
    if along.size <= _LARGEST_GRID and across.size * along.size + 100 < len(ends) * rules[inner].size * 0.6:
        # An intricate border on a plain surface: interpolate the integrand on one grid, and integrate that.
        shares = (_lagrange(across, ends, integrated=True).T * weights) @ _lagrange(along, levels, integrated=False)
        stations = _node_table(across)[0], _node_table(along)[0]
        return *on_grid(surface, *stations[:: -1 if inner else 1]), (shares.T if inner else shares).ravel()
    knots, (fractions, parts) = np.array(rules[inner].knots), _gauss_table(rules[inner].order)
    counts = np.maximum(1, np.searchsorted(knots, ends - 1e-12))
    rows = np.repeat(np.arange(len(ends)), counts)
    spans = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    widths = np.where(spans + 1 == counts[rows], ends[rows], np.append(knots, 0)[spans + 1]) - knots[spans]
    places = np.empty((len(rows), len(parts), 2))
    places[..., inner], places[..., 1 - inner] = knots[spans, None] + widths[:, None] * fractions, levels[rows, None]
    return *evaluator(surface)(places.reshape(-1, 2)), np.outer(widths * weights[rows], parts).ravel()


def fills_its_range(face: TopoDS_Face) -> bool:
    """Whether the face's border runs once round all of its range in u and v, with the face on its left."""
    face, sides = TopoDS.Face_s(face.Oriented(TopAbs_FORWARD)), []
    for edge in uses(face, TopAbs_EDGE):
        border, way = BRepAdaptor_Curve2d(TopoDS.Edge_s(edge), face), edge.Orientation()
        if way not in (TopAbs_FORWARD, TopAbs_REVERSED) or not _is_straight(border):
            return False
        ends = border.Value(border.FirstParameter()).Coord(), border.Value(border.LastParameter()).Coord()
        sides.append(ends if way == TopAbs_FORWARD else ends[::-1])
    if not sides:
        return False
    us, vs = zip(*(end for side in sides for end in side), strict=True)
    u, v = min(us), min(vs)
    area = sum((u0 - u) * (v1 - v) - (v0 - v) * (u1 - u) for (u0, v0), (u1, v1) in sides) / 2
    return isclose(area, (max(us) - u) * (max(vs) - v), rel_tol=1e-10)


def _is_straight(border: BRepAdaptor_Curve2d) -> bool:
    kind = border.GetType()
    return bool(kind == GeomAbs.GeomAbs_Line or (kind == GeomAbs.GeomAbs_BSplineCurve and border.NbPoles() == 2))


def _border_nodes(face: TopoDS_Face, rules: tuple[_Rule, _Rule], inner: int) -> Floats:
    """Three rows: the inner parameter, the outer one, and the weight of each quadrature node on the face's border."""
    place, velocity, values = gp_Pnt2d(), gp_Vec2d(), array("d")
    for start, end in _gaps(face):
        values.extend((*(start + end) / 2, *(end - start), 1.0))
    for edge in uses(face, TopAbs_EDGE):
        if edge.Orientation() not in (TopAbs_FORWARD, TopAbs_REVERSED):
            continue
        sense = -1.0 if edge.Orientation() == TopAbs_REVERSED else 1.0
        border = BRepAdaptor_Curve2d(TopoDS.Edge_s(edge), face)
        rule = _border_rule(border, rules, inner)
        if rule.size > MANY_POINTS and border.GetType() == GeomAbs.GeomAbs_BSplineCurve:
            parameters, shares = _node_table(rule)
            found = SplineCurve.of(border.BSpline()).derivatives(parameters, 1)
            values.frombytes(np.column_stack([*found, sense * shares]).tobytes())
            continue
        for parameter, weight in _nodes(*rule):
            border.D1(parameter, place, velocity)
            values.extend((*place.Coord(), *velocity.Coord(), sense * weight))
    table = np.reshape(values, (-1, 5)).T
    weights = table[3 - inner] * table[4] * (-1 if inner else 1)
    # A border that runs straight across, or along the side that is integrated from, adds only its rounding noise.
    least_weight, least_width = (1e-10 * (rules[axis].knots[-1] - rules[axis].knots[0]) for axis in (1 - inner, inner))
    counted = (np.abs(weights) > least_weight) & (np.abs(table[inner] - rules[inner].knots[0]) > 10 * least_width)
    return np.array([table[inner], table[1 - inner], weights])[:, counted]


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
    straight = _is_straight(border)
    if not straight and len(rules[0].knots) == len(rules[1].knots) == 2:
        return _Rule(own.knots, max(own.order, rules[1 - inner].order, rules[inner].order + 1))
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


def _node_table(rule: _Rule) -> tuple[Floats, Floats]:
    """The parameters and the weights of `_nodes`."""
    knots, (fractions, parts) = np.array(rule.knots)[:, None], _gauss_table(rule.order)
    widths = knots[1:] - knots[:-1]
    return (knots[:-1] + widths * fractions).ravel(), (widths * parts).ravel()


@cache
def _gauss_table(order: int) -> Floats:
    return np.transpose(_gauss(order))


@cache
def _gauss(order: int) -> list[tuple[float, float]]:
    places, weights = legendre.leggauss(order)
    return list(zip(((places + 1) / 2).tolist(), (weights / 2).tolist(), strict=True))
