"""Points on curves and surfaces: at fractions of arc length, and as samples for the guards."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from cadquery import Shape
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.Geom import Geom_BSplineSurface, Geom_Plane
from OCP.GeomLProp import GeomLProp_SLProps
from OCP.gp import gp_Pnt2d
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_OUT, TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Face

from pacdsl.runtimes.geometry.arrays import Floats, crossed, norms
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
from pacdsl.runtimes.occt.quadrature import fills_its_range
from pacdsl.runtimes.occt.splines import SplineSurface
from pacdsl.runtimes.occt.surfaces.patch import Patch, mesh_of, patch_of
from pacdsl.runtimes.occt.surfaces.patch_grid import PatchGrid


# A plan may ask for one place at a time. Shapes compare equal whichever way they face, hence `_orientation`.
@lru_cache(maxsize=32)
def _ruler(shape: Shape, _orientation: object) -> Ruler:
    return Ruler(path_of(shape.wrapped))


@lru_cache(maxsize=32)
def _sheet(shape: Shape, _orientation: object) -> PatchGrid:
    return PatchGrid(shape.wrapped)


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
        faces = map(TopoDS.Face_s, distinct(self._shape, TopAbs_FACE))
        rows = np.vstack([np.empty((0, 8)), *map(_bends, faces)])
        return SurfaceSamples(rows[:, :3], rows[:, 3:6], rows[:, 6:])


def _bends(face: TopoDS_Face) -> Floats:
    """Rows of a point, its normal and its two principal curvatures."""
    patch = patch_of(face)
    ss, ts = (np.clip(shares, 1e-4, 1 - 1e-4) for shares in _stations(patch))
    natives = np.stack(patch.native(*mesh_of(ss, ts).transpose(2, 0, 1)), axis=-1)
    spline = SplineSurface.of(patch.surface) if isinstance(patch.surface, Geom_BSplineSurface) else None
    if spline and not spline.rational and patch.is_box:
        rows = _bends_on_grid(spline.on_grid(natives[:, 0, 0], natives[0, :, 1], 2).reshape(3, 3, -1, 3))
    else:
        rows = _bends_by_kernel(patch, natives.reshape(-1, 2))
    kept = np.asarray(np.isfinite(rows).all(axis=1))
    if len(rows) > 25 and not fills_its_range(face):
        inside = BRepTopAdaptor_FClass2d(face, 1e-6)
        kept &= [inside.Perform(gp_Pnt2d(u, v)) != TopAbs_OUT for u, v in natives.reshape(-1, 2).tolist()]
    rows[:, 3:] *= -1 if face.Orientation() == TopAbs_REVERSED else 1
    return np.asarray(rows[kept])


def _stations(patch: Patch) -> list[Floats]:
    """The fractions of the patch at which to sample it, in each direction."""
    if isinstance(patch.surface, Geom_Plane):
        return [np.array([0.5])] * 2
    normals = [along.Crossed(across) for along, across in (patch.slopes(at, at) for at in (0.01, 0.4, 0.99))]
    gentle = all(normals[1].Dot(normal) > 0.95 * normals[1].Magnitude() * normal.Magnitude() for normal in normals)
    breaks = [np.array(sorted([0.0, *patch.knots(axis), 1.0])) for axis in (0, 1)]
    stations = (divided(own, 2 if gentle and len(own) < 4 else max(2, 32 // len(own))) for own in breaks)
    return [shares[:: 1 + len(shares) // 300] for shares in stations]


def _bends_on_grid(found: Floats) -> Floats:
    """From the two fundamental forms. `found` is indexed by the orders of the derivative in u and in v."""
    along, across = found[1, 0], found[0, 1]
    sizes = norms(normals := crossed(along, across))
    sizes[sizes <= 1e-9 * norms(along) * norms(across)] = np.nan
    normals /= sizes[:, None]
    e, f, g, along_bend, twist, across_bend = np.einsum(
        "kni,kni->kn",
        [along, along, across, found[2, 0], found[1, 1], found[0, 2]],
        [along, across, across, normals, normals, normals],
    )
    mean = (along_bend * g - 2 * twist * f + across_bend * e) / (2 * sizes**2)
    apart = np.sqrt(np.maximum(mean**2 - (along_bend * across_bend - twist**2) / sizes**2, 0.0))
    return np.column_stack([found[0, 0], normals, mean - apart, mean + apart])


def _bends_by_kernel(patch: Patch, natives: Floats) -> Floats:
    local, rows = GeomLProp_SLProps(patch.surface, 2, 1e-9), np.full((len(natives), 8), np.nan)
    for row, (u, v) in enumerate(natives.tolist()):
        local.SetParameters(u, v)
        if local.IsCurvatureDefined():
            rows[row] = (*local.Value().Coord(), *local.Normal().Coord(), local.MinCurvature(), local.MaxCurvature())
    return rows
