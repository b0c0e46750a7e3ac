"""Points on curves and surfaces: at fractions of arc length, and as samples for the guards."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from cadquery import Shape
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.Geom import Geom_Plane
from OCP.GeomLProp import GeomLProp_SLProps
from OCP.gp import gp_Pnt2d
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_OUT, TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Face

from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.samples import CurveSamples, SurfaceSamples
from pacdsl.runtimes.occt.curves.segments import (
    Ruler,
    divided,
    is_closed,
    loops_of,
    path_of,
    polyline,
    sampled,
    samples_at,
    segments_in,
)
from pacdsl.runtimes.occt.explore import compound, distinct
from pacdsl.runtimes.occt.surfaces.patch import patch_of
from pacdsl.runtimes.occt.surfaces.patch_grid import Sheet


# A plan may ask for one place at a time. Shapes compare equal whichever way they face, hence `_orientation`.
@lru_cache(maxsize=32)
def _ruler(shape: Shape, _orientation: object) -> Ruler:
    return Ruler(path_of(shape.wrapped))


@lru_cache(maxsize=32)
def _sheet(shape: Shape, _orientation: object) -> Sheet:
    return Sheet(shape.wrapped)


def closed(shape: Shape) -> bool:
    return is_closed(path_of(shape.wrapped))


def curve_at(shape: Shape, fractions: Sequence[float]) -> list[dict[str, Any]]:
    """The point, tangent and curvature (in 1/mm) at each fraction."""
    ruler = _ruler(shape, shape.wrapped.Orientation())
    places = [ruler.place(fraction) for fraction in fractions]
    rows: dict[int, list[int]] = {}
    for row, (index, _) in enumerate(places):
        rows.setdefault(index, []).append(row)
    found = {}
    for index, members in rows.items():
        samples = samples_at(ruler.segments[index], np.array([places[row][1] for row in members]))
        curvatures = np.linalg.norm(samples.bends, axis=1).tolist()
        for row, point, tangent, bend in zip(
            members, samples.points.tolist(), samples.tangents.tolist(), curvatures, strict=True
        ):
            found[row] = {"point": point, "tangent": tangent, "curvature": bend}
    return [found[row] for row in range(len(places))]


def surface_at(shape: Shape, fractions: Sequence[tuple[float, float]]) -> list[dict[str, Any]]:
    if not fractions:
        return []
    sheet = _sheet(shape, shape.wrapped.Orientation())
    found = []
    for place in sheet.places(np.array(fractions, dtype=float)).tolist():
        patch, s, t = sheet.locate(*place)
        along, across = patch.slopes(s, t)
        # At a pole one slope vanishes, and the directions are those just beside it.
        if along.CrossMagnitude(across) < 1e-9 * (along.SquareMagnitude() + across.SquareMagnitude()):
            along, across = patch.slopes(s + 1e-7 * (0.5 - s), t + 1e-7 * (0.5 - t))
        normal, heading = (list(vector.Normalized().Coord()) for vector in (along.Crossed(across), along))
        found.append({"point": list(patch.point(s, t)), "normal": normal, "u_direction": heading})
    return found


class OcctSamples:
    def __init__(self, shape: Shape) -> None:
        self._shape = shape.wrapped

    @cached_property
    def legs(self) -> Sequence[CurveSamples]:
        return [sampled(segment)[1] for segment in path_of(self._shape)]

    @cached_property
    def loops(self) -> Sequence[Sequence[Floats]]:
        return [[polyline(loop) for loop in loops_of(face)] for face in distinct(self._shape, TopAbs_FACE)]

    @cached_property
    def edges(self) -> Floats:
        segments = segments_in(compound(distinct(self._shape, TopAbs_EDGE)))
        points = [
            curve.Value(at).Coord() for curve, first, last in segments for at in (first, (first + last) / 2, last)
        ]
        return np.array(points).reshape(-1, 3)

    @cached_property
    def skin(self) -> SurfaceSamples:
        rows = np.array([row for face in distinct(self._shape, TopAbs_FACE) for row in _bends(TopoDS.Face_s(face))])
        rows = rows.reshape(-1, 8)
        return SurfaceSamples(rows[:, :3], rows[:, 3:6], rows[:, 6:])


def _bends(face: TopoDS_Face) -> list[tuple[float, ...]]:
    patch = patch_of(face)
    local = GeomLProp_SLProps(patch.surface, 2, 1e-9)
    sign = -1 if face.Orientation() == TopAbs_REVERSED else 1
    inside = None
    if isinstance(patch.surface, Geom_Plane):
        places = [(0.5, 0.5)]
    else:
        normals = [along.Crossed(across) for along, across in (patch.slopes(at, at) for at in (0.01, 0.4, 0.99))]
        gentle = all(normals[1].Dot(normal) > 0.95 * normals[1].Magnitude() * normal.Magnitude() for normal in normals)
        breaks = [np.array(sorted([0.0, *patch.knots(axis), 1.0])) for axis in (0, 1)]
        ss, ts = (divided(knots, 2 if gentle and len(knots) < 4 else max(2, 32 // len(knots))) for knots in breaks)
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
