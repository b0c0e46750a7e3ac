"""Samples of an OpenCASCADE shape."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from cadquery import Shape
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.Geom import Geom_Plane
from OCP.GeomLProp import GeomLProp_SLProps
from OCP.gp import gp_Pnt2d
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_OUT, TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Face

from pacdsl.runtimes.cadquery.explore import compound, distinct
from pacdsl.runtimes.cadquery.patches import patch_of
from pacdsl.runtimes.cadquery.stretches import divided, loops_of, path_of, polyline, sampled, stretches_in
from pacdsl.runtimes.samples import Array, Run, Skin


class OcctSamples:
    def __init__(self, shape: Shape) -> None:
        self._shape = shape.wrapped

    @cached_property
    def runs(self) -> Sequence[Run]:
        return [sampled(stretch)[1] for stretch in path_of(self._shape)]

    @cached_property
    def loops(self) -> Sequence[Sequence[Array]]:
        return [[polyline(loop) for loop in loops_of(face)] for face in distinct(self._shape, TopAbs_FACE)]

    @cached_property
    def edges(self) -> Array:
        stretches = stretches_in(compound(distinct(self._shape, TopAbs_EDGE)))
        points = [
            curve.Value(at).Coord() for curve, first, last in stretches for at in (first, (first + last) / 2, last)
        ]
        return np.array(points).reshape(-1, 3)

    @cached_property
    def skin(self) -> Skin:
        rows = np.array([row for face in distinct(self._shape, TopAbs_FACE) for row in _bends(TopoDS.Face_s(face))])
        rows = rows.reshape(-1, 8)
        return Skin(rows[:, :3], rows[:, 3:6], rows[:, 6:])


def _bends(face: TopoDS_Face) -> list[tuple[float, ...]]:
    patch = patch_of(face)
    local = GeomLProp_SLProps(patch.surface, 2, 1e-9)
    sign = -1 if face.Orientation() == TopAbs_REVERSED else 1
    inside = None
    if isinstance(patch.surface, Geom_Plane):
        places = [(0.5, 0.5)]
    else:
        normals = [along.Crossed(across) for along, across in (patch.slopes(at, at) for at in (0.01, 0.4, 0.99))]
        gentle = all(normals[1].Dot(each) > 0.95 * normals[1].Magnitude() * each.Magnitude() for each in normals)
        breaks = [np.array(sorted([0.0, *patch.knots(axis), 1.0])) for axis in (0, 1)]
        ss, ts = (divided(each, 2 if gentle and len(each) < 4 else max(2, 32 // len(each))) for each in breaks)
        places = [(s, t) for s in ss[:: 1 + len(ss) // 300].tolist() for t in ts[:: 1 + len(ts) // 300].tolist()]
        inside = BRepTopAdaptor_FClass2d(face, 1e-6) if len(places) > 25 else None
    rows = []
    for place in places:
        native = patch.native(*(min(max(share, 1e-4), 1 - 1e-4) for share in place))
        local.SetParameters(*native)
        if local.IsCurvatureDefined() and not (inside and inside.Perform(gp_Pnt2d(*native)) == TopAbs_OUT):
            signed = (*local.Normal().Coord(), local.MinCurvature(), local.MaxCurvature())
            rows.append((*local.Value().Coord(), *(sign * value for value in signed)))
    return rows
