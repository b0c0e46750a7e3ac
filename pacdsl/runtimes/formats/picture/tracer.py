"""What the ray through each pixel meets, and how that is lit."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.formats.picture.camera import Camera
from pacdsl.runtimes.formats.picture.cut_faces import cut_items
from pacdsl.runtimes.formats.picture.stage import Stage
from pacdsl.runtimes.geometry.arrays import Floats, Ints, unit
from pacdsl.runtimes.geometry.rays import Scene

_CUT_COLOR = np.array([0.95, 0.56, 0.36])
# In the camera's axes: right, down and away.
_KEY_LIGHT = unit(np.array([-0.45, -0.58, -0.68]))
_FILL_LIGHT = unit(np.array([0.7, 0.1, -0.7]))
_GLINT = unit(_KEY_LIGHT + np.array([0, 0, -1.0]))
_NUDGES = np.array([(0.05, -0.2), (-0.19, 0.07), (0.14, 0.15)])
_LAYERS = 8
_RAYS_AT_ONCE = 1 << 16
_NOTHING, _CUT = -1, -2


class Seen(NamedTuple):
    """What each ray found. `region` differs between faces. `depth` (in pixels) and `triangle` are its first."""

    color: Floats
    region: Ints
    depth: Floats
    triangle: Ints


class Tracer:
    def __init__(self, stage: Stage, rays: Scene, camera: Camera, nearest: float, pen: float) -> None:
        self._stage, self._rays, self._camera, self._nearest, self._pen = stage, rays, camera, nearest, pen
        self._forward = camera.axes[2]
        sees_cut = stage.plane and stage.plane[0] @ self._forward < -1e-9
        self._cut_items = cut_items(stage, camera) if sees_cut else None

    def look(self, pixels: Floats) -> Seen:
        parts = [self._look(pixels[at : at + _RAYS_AT_ONCE]) for at in range(0, len(pixels), _RAYS_AT_ONCE)]
        return Seen(*map(np.concatenate, zip(*parts, strict=True)))

    def _first_opaque(self, pixels: Floats) -> Floats:
        """The depth of the first surface that hides what is behind it."""
        depth, end = self._span(pixels)
        found, active = np.full(len(pixels), np.inf), np.arange(len(pixels))
        for layer in range(1 if self._stage.opaque else _LAYERS):
            triangles, depths, _ = self._step(pixels[active], depth[active], end[active], layer == 0)
            solid = self._stage.colors[self._stage.owners[triangles], 3] >= 1
            found[active[solid]] = depths[solid]
            depth[active] = depths + self._gap
            if not len(active := active[~solid & (triangles >= 0)]):
                break
        return found

    def reaches(self, dots: Floats) -> NDArray[np.bool_]:
        """Whether a ray just beside each dot gets about as deep. One right through an edge could hit either face."""
        hidden = np.ones(len(dots), bool)
        for nudge in _NUDGES:
            if len(rows := np.flatnonzero(hidden)):
                hidden[rows] = self._first_opaque(dots[rows, :2] + nudge) < dots[rows, 2] - 0.5
        return ~hidden

    @property
    def _gap(self) -> float:
        return 10 * self._rays.grain * self._camera.scale

    def _span(self, pixels: Floats) -> tuple[Floats, Floats]:
        """The depths between which each ray is in what a section leaves."""
        start, end = np.full(len(pixels), self._nearest), np.full(len(pixels), np.inf)
        if self._stage.plane:
            normal, level = self._stage.plane
            heights = self._camera.unproject(np.c_[pixels, start]) @ normal - level
            slope = float(self._forward @ normal) / self._camera.scale
            if abs(slope * self._camera.scale) < 1e-9:
                end[heights > 0] = -np.inf
            elif slope < 0:
                start = np.maximum(start, start - heights / slope + self._gap)
            else:
                end = start - heights / slope
        return start, end

    def _step(self, pixels: Floats, start: Floats, end: Floats, first: bool) -> tuple[Ints, Floats, NDArray[np.bool_]]:
        """The next triangle and its depth, and whether the ray began inside that solid, on a cut face."""
        origins = self._camera.unproject(np.c_[pixels, start])
        hits = self._rays.cast(origins, np.broadcast_to(self._forward, origins.shape))
        depths = start + hits.distances * self._camera.scale
        triangles = np.where(depths <= end, hits.triangles, _NOTHING)
        cut = np.zeros(len(pixels), bool)
        if first and self._cut_items is not None:
            columns, rows = np.clip(pixels, 0, np.subtract(self._camera.size, 1)).astype(np.int64).T
            cut = (owners := self._cut_items[rows, columns]) >= 0
            # Any triangle of the item stands for its cut face.
            triangles[cut] = np.searchsorted(self._stage.owners, owners[cut])
        return triangles, np.where(cut, start, np.where(triangles >= 0, depths, np.inf)), cut

    def _look(self, pixels: Floats) -> Seen:
        stage, (depth, end) = self._stage, self._span(pixels)
        count = len(pixels)
        color, clear = np.zeros((count, 3)), np.ones(count)
        region, first_depth = np.full(count, _NOTHING << 32), np.full(count, np.inf)
        active, first_triangle = np.arange(count), np.full(count, _NOTHING)
        for layer in range(_LAYERS):
            triangles, depths, cut = self._step(pixels[active], depth[active], end[active], layer == 0)
            hit = np.flatnonzero(triangles >= 0)
            active, triangles, depths, cut = active[hit], triangles[hit], depths[hit], cut[hit]
            owners = stage.owners[triangles]
            own = stage.colors[owners]
            shaded = self._surface(pixels[active], triangles, own[:, :3], stage.sketch[owners])
            shaded[stage.graded[owners]] = own[stage.graded[owners], :3]
            if cut.any():
                shaded[cut] = self._hatched(pixels[active[cut]], own[cut, :3], owners[cut])
            color[active] += shaded * (clear[active] * own[:, 3])[:, None]
            clear[active] *= 1 - own[:, 3]
            faces = np.where(cut, _CUT, stage.mesh.faces[triangles])
            region[active] = region[active] * 31 + faces * len(stage.colors) + owners
            if layer == 0:
                first_depth[active], first_triangle[active] = depths, triangles
            depth[active] = depths + self._gap
            if not len(active := active[clear[active] > 0.02]):
                break
        return Seen(color + clear[:, None], region, first_depth, first_triangle)

    def _surface(self, pixels: Floats, triangles: Ints, own: Floats, drawn: NDArray[np.bool_]) -> Floats:
        camera, stage = self._camera, self._stage
        # Each triangle that is seen gets its normal as a linear function of the pixel, worked out once.
        seen, rows = np.unique(triangles, return_inverse=True)
        corners = stage.mesh.triangles[seen]
        a, b, c = camera.project(stage.mesh.vertices[corners.T])
        na, nb, nc = stage.normals[corners.T] @ camera.axes.T
        b, c = b - a, c - a
        area = b[:, :1] * c[:, 1:2] - b[:, 1:2] * c[:, :1]
        inverse = np.divide(1, area, out=np.zeros_like(area), where=np.abs(area) > 1e-4)
        by_x = ((nb - na) * c[:, 1:2] - (nc - na) * b[:, 1:2]) * inverse
        by_y = ((nc - na) * b[:, :1] - (nb - na) * c[:, :1]) * inverse
        base = na - by_x * a[:, :1] - by_y * a[:, 1:2]
        behind = self._rays.normals[seen] @ self._forward > 0
        fields = np.stack([by_x, by_y, base], axis=1) * np.where(behind, -1, 1)[:, None, None]
        normals = np.einsum("ij,ijk->ik", np.c_[pixels, np.ones(len(pixels))], fields[rows])
        light, glint = _lit(unit(normals))
        # The back of a surface is duller, so that its side can be seen. A sketch is flat colour.
        light = np.where(drawn, 1.08, light * np.where(behind, 0.86, 1)[rows])
        return np.minimum(own * light[:, None] + np.where(drawn, 0, glint)[:, None], 1)

    def _hatched(self, pixels: Floats, own: Floats, owners: Ints) -> Floats:
        """Neighbouring items are hatched in opposite directions, and keep a tint of their own colours."""
        pitch = 8 * self._pen
        across = np.abs((pixels[:, 0] + pixels[:, 1] * (1 - owners % 2 * 2)) % pitch - pitch / 2)
        lines: Floats = np.clip(self._pen * 1.1 - across, 0, 1)
        tint = 0.8 * _CUT_COLOR + 0.2 * own if len(self._stage.colors) == 1 else 0.55 + 0.45 * own
        return np.asarray(np.where(self._stage.graded[owners, None], own, tint) * (1 - 0.4 * lines[:, None]))


def _lit(normals: Floats) -> tuple[Floats, Floats]:
    """The share of a surface's colour that shows, and the white highlight on it."""
    key = np.clip((normals @ _KEY_LIGHT + 0.25) / 1.25, 0, None)
    light = 0.56 + 0.56 * key + 0.15 * np.clip(normals @ _FILL_LIGHT, 0, None)
    return light, 0.13 * np.clip(normals @ _GLINT, 0, None) ** 32
