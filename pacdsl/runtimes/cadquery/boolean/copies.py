"""Which sets of faces are rigidly moved copies of each other, whatever made them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_Line, GeomAbs_Plane
from OCP.TopAbs import TopAbs_FACE, TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.occt.analytic import normal_at
from pacdsl.runtimes.occt.explore import real_edges, uses
from pacdsl.runtimes.occt.knots import curve_knots, spread, surface_knots

_EXACT = 1e-8


def originals_of(shapes: Sequence[TopoDS_Shape], labels: Sequence[Hashable]) -> list[tuple[int, Floats]]:
    """For each shape, the first with the same label of which it is a copy, and the motion that takes that one to it.

    Their faces and edges must come in the same order, as they do in shapes that were made in the same way.
    """
    found: list[tuple[int, Floats]] = []
    firsts: dict[Hashable, list[tuple[int, Floats]]] = {}
    for row, (shape, label) in enumerate(zip(shapes, labels, strict=True)):
        points = np.array(_landmarks(shape))
        alike = firsts.setdefault((label, norms(points - points[0]).round(4).tobytes()), [])
        motions = ((first, _motion(theirs, points)) for first, theirs in alike)
        found.append(next(((first, motion) for first, motion in motions if motion is not None), (row, np.eye(4))))
        if found[-1][0] == row:
            alike.append((row, points))
    return found


def _landmarks(shape: TopoDS_Shape) -> list[Vec]:
    """Points that fix the edges and the faces, and one in front of each face."""
    points: list[Vec] = []
    for curve in map(BRepAdaptor_Curve, real_edges(shape)):
        if curve.GetType() == GeomAbs_Line:
            stations = [curve.FirstParameter(), curve.LastParameter()]
        else:
            stations = spread(curve_knots(curve), 2, 5)
        points += [curve.Value(at).Coord() for at in stations]
    for face in map(TopoDS.Face, uses(shape, TopAbs_FACE)):
        surface, flipped = BRepAdaptor_Surface(face, False), face.Orientation() == TopAbs_REVERSED
        if surface.GetType() == GeomAbs_Plane:
            points.append(add(points[0], normal_at(surface, flipped, 0.0, 0.0)[1]))
            continue
        surface = BRepAdaptor_Surface(face)
        us, vs = (spread(knots, 2, 4)[1:-1] for knots in surface_knots(surface))
        points += [surface.Value(u, v).Coord() for u in us for v in vs]
        points.append(add(*normal_at(surface, flipped, us[0], vs[0])))
    return points


def _motion(these: Floats, those: Floats) -> Floats | None:
    """The rigid motion that takes each of these points to its mate, by Kabsch's method, if there is one."""
    here, there = these.mean(axis=0), those.mean(axis=0)
    left, _, right = np.linalg.svd((those - there).T @ (these - here))
    motion = np.eye(4)
    motion[:3, :3] = turn = left * (1, 1, np.sign(np.linalg.det(left @ right))) @ right
    motion[:3, 3] = there - turn @ here
    return motion if np.abs((these - here) @ turn.T + there - those).max() < _EXACT else None
