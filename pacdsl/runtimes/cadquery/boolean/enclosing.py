"""Convex hulls around faces, and around the steps of edges."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.GeomAbs import GeomAbs_Line
from OCP.gp import gp_Pnt2d
from OCP.TopAbs import TopAbs_OUT
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape

from pacdsl.runtimes.geometry.arrays import Floats, norms, unit
from pacdsl.runtimes.geometry.hulls import Hull, hull_of_points
from pacdsl.runtimes.occt.bounds import is_ruled
from pacdsl.runtimes.occt.explore import compound, real_edges
from pacdsl.runtimes.occt.knots import curve_knots, spread, surface_knots
from pacdsl.runtimes.occt.surface_points import lattice, on_grid

# A shape may stray a little further from its samples than it does halfway between them.
_SAFETY = 1.5


def hull_of_faces(faces: Sequence[TopoDS_Shape]) -> Hull:
    hulls = [_along(edge, 20) for edge in real_edges(compound(list(faces)))]
    hulls += [_over(face) for face in map(TopoDS.Face, faces) if not is_ruled(BRepAdaptor_Surface(face, False))]
    return _around(hulls)


def hull_of_edges(shape: TopoDS_Shape) -> Hull:
    return _around([_along(edge, 8) for edge in real_edges(shape)])


def _around(hulls: Sequence[Hull]) -> Hull:
    return hull_of_points(np.concatenate([hull.points for hull in hulls]), max(hull.slack for hull in hulls))


def hulls_along(edge: TopoDS_Edge, size: float) -> list[Hull]:
    """Hulls that together hold the edge. One that is larger than `size` is followed step by step."""
    points, slack = _along(edge, 20)
    if len(points) == 2 or np.ptp(points, axis=0).max() < size:
        return [hull_of_points(points, slack)]
    points, slack = _along(edge, 100)
    return [Hull(points[at : at + 3], slack) for at in range(0, len(points) - 1, 2)]


def _along(edge: TopoDS_Edge, steps: int) -> Hull:
    curve = BRepAdaptor_Curve(edge)
    if curve.GetType() == GeomAbs_Line:
        return Hull(np.array([curve.Value(at).Coord() for at in (curve.FirstParameter(), curve.LastParameter())]), 0.0)
    samples = np.array([curve.Value(at).Coord() for at in _halved(spread(curve_knots(curve), 2, steps)).tolist()])
    points = samples[::2]
    chords, arms = unit(np.diff(points, axis=0)), samples[1::2] - points[:-1]
    return Hull(points, _SAFETY * float(norms(arms - chords * (arms * chords).sum(axis=1, keepdims=True)).max()))


def _over(face: TopoDS_Face) -> Hull:
    surface = BRepAdaptor_Surface(face)
    us, vs = (np.array(spread(knots, 2, least)) for knots, least in zip(surface_knots(surface), (20, 10), strict=True))
    places = lattice(us, vs)
    grid = on_grid(surface, us, vs)[0].reshape(len(us), len(vs), 3)
    middles, normals = on_grid(surface, _halved(us)[1::2], _halved(vs)[1::2])
    diagonals = np.array([grid[1:, 1:] + grid[:-1, :-1], grid[1:, :-1] + grid[:-1, 1:]]).reshape(2, -1, 3) / 2
    slack = _SAFETY * float(np.abs(((diagonals - middles) * unit(normals)).sum(axis=-1)).max())
    classifier = BRepTopAdaptor_FClass2d(face, 1e-7)
    # Places on the bounds are slow to classify, and the edges stand for them.
    inner = np.flatnonzero(((places > places[0]) & (places < places[-1])).all(axis=1)).tolist()
    kept = [row for row in inner if classifier.Perform(gp_Pnt2d(*places[row].tolist())) != TopAbs_OUT]
    return Hull(grid.reshape(-1, 3)[kept], slack)


def _halved(parameters: Sequence[float] | Floats) -> Floats:
    return np.asarray(np.interp(np.arange(2 * len(parameters) - 1) / 2, np.arange(len(parameters)), parameters))
