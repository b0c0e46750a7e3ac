"""Shade in hollows, and the shadows that a model casts on itself and on the ground. Each is a share of the light."""

from __future__ import annotations

import numpy as np
from PIL import Image

from pacdsl.runtimes.formats.picture.camera import Camera
from pacdsl.runtimes.formats.picture.stage import Stage
from pacdsl.runtimes.formats.picture.strokes import Pixels, blurred
from pacdsl.runtimes.geometry.arrays import Floats, Ints, unit
from pacdsl.runtimes.geometry.rays import Scene, evenly

# The ground's shadow is soft, so it is worked out at only this many places across the view.
_GROUND_SAMPLES = 150
_SKY_RAYS = 8
_UP = np.array([0, 0, 1.0])


def openness(depth: Floats) -> Pixels:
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


def sunlight(stage: Stage, rays: Scene, camera: Camera, pixels: Floats, triangles: Ints, pen: float) -> Pixels:
    """`pixels` is (rows, columns, 3), with their depths. Shadows are soft, so every other will do."""
    (rows, columns), pixels, triangles = triangles.shape, pixels[::2, ::2], triangles[::2, ::2]
    sun, normals = _sun(camera), rays.normals[triangles]
    normals *= -np.sign(normals @ camera.axes[2])[..., None]
    # A surface that the sun only grazes is dark already, and would show its facets.
    exposure = np.where(triangles >= 0, np.clip(3 * normals @ sun - 0.4, 0, 1), 0)
    lit = exposure > 0
    starts = camera.unproject(pixels[lit]) + normals[lit] * (0.5 / camera.scale + 10 * rays.grain)
    exposure[lit] *= _blocked(stage, rays, starts, sun)
    soft = blurred(exposure.repeat(2, axis=0).repeat(2, axis=1)[:rows, :columns], 1.6 * pen)
    return (1 - 0.24 * soft).astype(np.float32)


def ground(stage: Stage, rays: Scene, camera: Camera) -> Pixels:
    """Over the whole view, on a floor under the model's lowest point. It fades out toward the frame."""
    columns, rows = (max(2, round(side * _GROUND_SAMPLES / max(camera.size))) for side in camera.size)
    across, down = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    points = camera.unproject(np.stack([across, down, 0 * down], axis=-1).reshape(-1, 3) * (*camera.size, 0))
    # A sheet that lies on the floor casts no shadow.
    floor = stage.points[:, 2].min() + 10 * rays.grain
    points += np.outer((floor - points[:, 2]) / camera.axes[2, 2], camera.axes[2])
    # Each point has directions of its own, or the shadow would show as so many copies of the model.
    sky = unit(_sun(camera) + 1.2 * _UP + 0.9 * (evenly(_SKY_RAYS * len(points), 3) - 0.5))
    shade = _blocked(stage, rays, points.repeat(_SKY_RAYS, axis=0), sky).reshape(rows, columns, -1).mean(axis=2)
    fade = np.clip(12 * np.minimum(np.minimum(across, 1 - across), np.minimum(down, 1 - down)) - 0.1, 0, 1)
    soft = Image.fromarray(blurred(shade * fade, 1.7)).resize(camera.size, Image.Resampling.BILINEAR)
    return 1 - np.float32(0.2) * np.asarray(soft, np.float32)


def _sun(camera: Camera) -> Floats:
    """High, over the viewer's left shoulder."""
    right = camera.axes[0]
    return unit(-0.62 * right + 0.2 * np.cross(right, _UP) + 0.8 * _UP)


def _blocked(stage: Stage, rays: Scene, starts: Floats, ways: Floats) -> Floats:
    """The opacity of the first thing in that direction from each point. A sketch is a drawing, and blocks nothing."""
    ways = np.broadcast_to(ways, starts.shape)
    if stage.opaque and not stage.sketch.any():
        return np.where(rays.clear(starts, ways), 0.0, 1.0)
    triangles = rays.cast(starts, ways).triangles
    return np.where(triangles >= 0, (stage.colors[:, 3] * ~stage.sketch)[stage.owners[triangles]], 0)
