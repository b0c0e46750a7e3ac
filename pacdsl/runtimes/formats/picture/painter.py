"""One view: shaded by casting rays, then inked."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.formats.picture.camera import Camera
from pacdsl.runtimes.formats.picture.stage import Stage, clipped
from pacdsl.runtimes.formats.picture.strokes import Pixels, blurred, coverage, dots_along
from pacdsl.runtimes.geometry.arrays import Floats, Ints, unit
from pacdsl.runtimes.geometry.rays import Scene

_INK = np.array([0.11, 0.14, 0.19])
_CUT_COLOR = np.array([0.95, 0.56, 0.36])
# In the camera's axes: right, down and away.
_KEY_LIGHT = unit(np.array([-0.45, -0.58, -0.68]))
_FILL_LIGHT = unit(np.array([0.7, 0.1, -0.7]))
_GLINT = unit(_KEY_LIGHT + np.array([0, 0, -1.0]))
_SUBPIXELS = np.array([(-0.375, -0.125), (0.125, -0.375), (0.375, 0.125), (-0.125, 0.375)])
_NUDGES = np.array([(0.05, -0.2), (-0.19, 0.07), (0.14, 0.15)])
_LAYERS = 8
_RAYS_AT_ONCE = 1 << 16
_NOTHING, _CUT = -1, -2


class _Seen(NamedTuple):
    """What each ray found. `region` differs between faces; `depth` is of the first surface, in pixels."""

    color: Floats
    region: Ints
    depth: Floats


def paint(stage: Stage, camera: Camera, pen: float) -> Pixels:
    """Red, green and blue in 0..1, on white. `pen` is the width of an edge in pixels."""
    width, height = camera.size
    image = np.ones((height, width, 3), np.float32)
    seen = camera.project(stage.points)
    low, high = seen.min(axis=0) - 2, seen.max(axis=0) + 2
    tracer = _Tracer(stage, stage.rays, camera, low[2], pen) if stage.rays else None
    (left, top), (right, bottom) = np.clip([low[:2], high[:2]], 0, camera.size).astype(int)
    if tracer and right > left and bottom > top:
        image[top:bottom, left:right] = _shaded(tracer, left, top, right, bottom)
    _ink(image, stage, camera, tracer, pen)
    return image


def _shaded(tracer: _Tracer, left: int, top: int, right: int, bottom: int) -> Floats:
    """One ray a pixel, and four more wherever a pixel differs from its neighbour."""
    shape = (bottom - top, right - left)
    pixels = np.stack(np.meshgrid(np.arange(left, right) + 0.5, np.arange(top, bottom) + 0.5), axis=-1).reshape(-1, 2)
    color, region, depth = tracer.look(pixels)
    regions, rough = region.reshape(shape), np.zeros(shape, bool)
    for these, marks in ((regions, rough), (regions.T, rough.T)):
        differs = these[1:] != these[:-1]
        marks[1:] |= differs
        marks[:-1] |= differs
    again = np.flatnonzero(rough)
    if len(again):
        finer = tracer.look((pixels[again, None] + _SUBPIXELS).reshape(-1, 2)).color
        color[again] = finer.reshape(-1, len(_SUBPIXELS), 3).mean(axis=1)
    return color.reshape(*shape, 3) * _openness(depth.reshape(shape))[..., None]


def _openness(depth: Floats) -> Pixels:
    """Darkens what lies behind its surroundings, as daylight does. A slope has as much before as behind, so isn't."""
    radius = max(2, round(max(depth.shape) / 70))
    there = np.isfinite(depth)
    known = np.where(there, depth, 0).astype(np.float32)
    shade = np.zeros(depth.shape, np.float32)
    around = np.pad(depth.astype(np.float32), radius * 2, constant_values=np.inf)
    height, width = depth.shape
    for turn in range(8):
        reach, angle = radius * (0.4 + 1.6 * (turn * 3 % 8) / 7), np.pi * turn / 8
        down, across = round(reach * np.sin(angle)), round(reach * np.cos(angle))
        one, other = (
            around[2 * radius + sign * down :, 2 * radius + sign * across :][:height, :width] for sign in (1, -1)
        )
        hollow = (2 * known - one - other) / np.float32(2 * reach)
        shade += np.clip(hollow, 0, 1)
    shade[~there] = 0
    return np.where(there, 1 - 0.28 * blurred(shade / 8, max(1, radius // 4)), 1).astype(np.float32)


def _ink(image: Pixels, stage: Stage, camera: Camera, tracer: _Tracer | None, pen: float) -> None:
    lines = stage.lines(camera.axes[2])
    segments, owners = camera.project(lines.segments), lines.owners
    for side, level in (((-1, 0, 0), 0), ((0, -1, 0), 0), ((1, 0, 0), camera.size[0]), ((0, 1, 0), camera.size[1])):
        segments, rows = clipped(segments, np.array(side, float), level + pen)
        owners = owners[rows]
    dots, rows = dots_along(segments)
    shown = _frontmost(dots)
    if tracer:
        shown = shown[tracer.reaches(dots[shown])]
    dots, owners = dots[shown], owners[rows[shown]]
    colors = np.where(stage.curve[:, None], stage.colors[:, :3], _INK + 0.1 * stage.colors[:, :3])
    strengths = np.where(stage.curve, stage.colors[:, 3], 0.25 + 0.7 * stage.colors[:, 3])
    flat = image.reshape(-1, 3)
    for chosen, width in ((~stage.curve[owners], pen), (stage.curve[owners], pen * 1.6)):
        if chosen.any():
            covered, nearest = coverage(dots[chosen], width, camera.size)
            inked = np.flatnonzero(covered)
            # Crowded lines would blot out the shading, so they fade.
            crowding = blurred(covered.reshape(image.shape[:2]), round(6 * pen)).ravel()[inked]
            owner = owners[chosen][nearest[inked]]
            amount = covered[inked] * strengths[owner] * np.minimum(1, 0.26 / (crowding + 1e-6)) ** 1.2
            flat[inked] += (colors[owner] - flat[inked]) * amount[:, None]


def _frontmost(dots: Floats) -> Ints:
    """One in each square a third of a pixel wide: thousands of edges may lie one behind another."""
    cells = (np.floor(dots[:, 0] * 3).astype(np.int64) << 32) + np.floor(dots[:, 1] * 3).astype(np.int64)
    distinct, cell = np.unique(cells, return_inverse=True)
    nearest, chosen = np.full(len(distinct), np.inf), np.zeros(len(distinct), np.int64)
    np.minimum.at(nearest, cell, dots[:, 2])
    front = np.flatnonzero(dots[:, 2] == nearest[cell])
    chosen[cell[front]] = front
    return chosen


class _Tracer:
    def __init__(self, stage: Stage, rays: Scene, camera: Camera, nearest: float, pen: float) -> None:
        self._stage, self._rays, self._camera, self._nearest, self._pen = stage, rays, camera, nearest, pen
        self._forward = camera.axes[2]
        self._opaque = bool((stage.colors[~stage.curve, 3] >= 1).all())

    def look(self, pixels: Floats) -> _Seen:
        parts = [self._look(pixels[at : at + _RAYS_AT_ONCE]) for at in range(0, len(pixels), _RAYS_AT_ONCE)]
        return _Seen(*map(np.concatenate, zip(*parts, strict=True)))

    def _first_opaque(self, pixels: Floats) -> Floats:
        """The depth of the first surface that hides what is behind it."""
        depth, end = self._span(pixels)
        found, active = np.full(len(pixels), np.inf), np.arange(len(pixels))
        for layer in range(1 if self._opaque else _LAYERS):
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
        if first and self._stage.plane:
            cut = hits.leaving & self._stage.solid[self._stage.owners[triangles]] & (start > self._nearest)
        return triangles, np.where(cut, start, np.where(triangles >= 0, depths, np.inf)), cut

    def _look(self, pixels: Floats) -> _Seen:
        stage, (depth, end) = self._stage, self._span(pixels)
        count = len(pixels)
        color, clear = np.zeros((count, 3)), np.ones(count)
        region, first_depth = np.full(count, _NOTHING << 32), np.full(count, np.inf)
        active = np.arange(count)
        for layer in range(_LAYERS):
            triangles, depths, cut = self._step(pixels[active], depth[active], end[active], layer == 0)
            hit = np.flatnonzero(triangles >= 0)
            active, triangles, depths, cut = active[hit], triangles[hit], depths[hit], cut[hit]
            owners = stage.owners[triangles]
            own = stage.colors[owners]
            shaded = self._surface(pixels[active], triangles, own[:, :3], stage.sketch[owners])
            if cut.any():
                shaded[cut] = self._hatched(pixels[active[cut]], own[cut, :3], owners[cut])
            color[active] += shaded * (clear[active] * own[:, 3])[:, None]
            clear[active] *= 1 - own[:, 3]
            faces = np.where(cut, _CUT, stage.mesh.faces[triangles])
            region[active] = region[active] * 31 + faces * len(stage.colors) + owners
            if layer == 0:
                first_depth[active] = depths
            depth[active] = depths + self._gap
            if not len(active := active[clear[active] > 0.02]):
                break
        return _Seen(color + clear[:, None], region, first_depth)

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
        """Neighbouring items are hatched in opposite directions, as on a drawing."""
        pitch = 8 * self._pen
        across = np.abs((pixels[:, 0] + pixels[:, 1] * (1 - owners % 2 * 2)) % pitch - pitch / 2)
        lines: Floats = np.clip(self._pen * 1.1 - across, 0, 1)
        return np.asarray((0.8 * _CUT_COLOR + 0.2 * own) * (1 - 0.25 * lines[:, None]))


def _lit(normals: Floats) -> tuple[Floats, Floats]:
    """The share of a surface's colour that shows, and the white highlight on it."""
    key = np.clip((normals @ _KEY_LIGHT + 0.25) / 1.25, 0, None)
    light = 0.56 + 0.56 * key + 0.15 * np.clip(normals @ _FILL_LIGHT, 0, None)
    return light, 0.13 * np.clip(normals @ _GLINT, 0, None) ** 32
