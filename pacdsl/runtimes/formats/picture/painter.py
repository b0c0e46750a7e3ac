"""One view: shaded by casting rays, then inked."""

from __future__ import annotations

import numpy as np

from pacdsl.runtimes.formats.picture import shadows
from pacdsl.runtimes.formats.picture.camera import Camera
from pacdsl.runtimes.formats.picture.stage import Stage, clipped
from pacdsl.runtimes.formats.picture.strokes import Pixels, blurred, coverage, dots_along
from pacdsl.runtimes.formats.picture.tracer import Seen, Tracer
from pacdsl.runtimes.geometry.arrays import Floats, Ints

_INK = np.array([0.11, 0.14, 0.19])
_SUBPIXELS = np.array([(-0.375, -0.125), (0.125, -0.375), (0.375, 0.125), (-0.125, 0.375)])
# A view must look down at least this steeply to show the ground.
_FROM_ABOVE = 0.15
_TANGENT_STRENGTH, _GRADED_STRENGTH, _HIDDEN_STRENGTH = 0.3, 0.45, 0.85
# In pen widths.
_DASH, _DASH_PITCH = 4.5, 8.0


def paint(stage: Stage, camera: Camera, pen: float, *, hidden_lines: bool = False, sunny: bool = False) -> Pixels:
    """Red, green and blue in 0..1, on white. `pen` is the width of an edge in pixels.

    A `sunny` view has shadows if it is from above, and not cut open.
    """
    width, height = camera.size
    image = np.ones((height, width, 3), np.float32)
    seen = camera.project(stage.points)
    low, high = seen.min(axis=0) - 2, seen.max(axis=0) + 2
    stage = stage.paled() if hidden_lines else stage
    tracer = Tracer(stage, stage.rays, camera, low[2], pen) if stage.rays else None
    (left, top), (right, bottom) = np.clip([low[:2], high[:2]], 0, camera.size).astype(int)
    if stage.rays and tracer and right > left and bottom > top:
        sunny = sunny and not stage.plane and camera.axes[2, 2] < -_FROM_ABOVE
        pixels = np.stack(np.meshgrid(np.arange(left, right) + 0.5, np.arange(top, bottom) + 0.5), axis=-1)
        color, _, depth, triangles = _traced(tracer, pixels)
        light = np.ones(depth.shape, np.float32) if hidden_lines else shadows.openness(depth)
        # On a sun study, a sun of the picture's own would mislead.
        if sunny and not stage.graded.any():
            light *= shadows.sunlight(stage, stage.rays, camera, np.dstack([pixels, depth]), triangles, pen)
        # Glass takes little shade, and a colour that stands for a value takes none.
        light = 1 - (1 - light) * (stage.colors[:, 3] * ~stage.graded)[stage.owners[triangles]]
        if sunny:
            image *= shadows.ground(stage, stage.rays, camera)[..., None]
        light = np.where(triangles >= 0, light, image[top:bottom, left:right, 0])
        image[top:bottom, left:right] = color * light[..., None]
    _ink(image, stage, camera, tracer, pen, hidden_lines)
    return image


def _traced(tracer: Tracer, pixels: Floats) -> Seen:
    """One ray a pixel, and four more wherever a pixel differs from its neighbour. The answers are in rows too."""
    shape, pixels = pixels.shape[:2], pixels.reshape(-1, 2)
    color, region, depth, triangles = tracer.look(pixels)
    regions, rough = region.reshape(shape), np.zeros(shape, bool)
    for these, marks in ((regions, rough), (regions.T, rough.T)):
        differs = these[1:] != these[:-1]
        marks[1:] |= differs
        marks[:-1] |= differs
    again = np.flatnonzero(rough)
    if len(again):
        finer = tracer.look((pixels[again, None] + _SUBPIXELS).reshape(-1, 2)).color
        color[again] = finer.reshape(-1, len(_SUBPIXELS), 3).mean(axis=1)
    return Seen(color.reshape(*shape, 3), regions, depth.reshape(shape), triangles.reshape(shape))


def _ink(image: Pixels, stage: Stage, camera: Camera, tracer: Tracer | None, pen: float, hidden_lines: bool) -> None:
    lines = stage.lines(camera.axes[2])
    lines = lines._replace(segments=camera.project(lines.segments))
    for side, level in (((-1, 0, 0), 0), ((0, -1, 0), 0), ((1, 0, 0), camera.size[0]), ((0, 1, 0), camera.size[1])):
        lines = clipped(lines, np.array(side, float), level + pen)
    dots, rows = dots_along(lines.segments)
    colors = np.where(stage.curve[:, None], stage.colors[:, :3], _INK + 0.1 * stage.colors[:, :3])
    strengths = np.where(stage.curve, stage.colors[:, 3], 0.25 + 0.7 * stage.colors[:, 3])
    strengths[stage.graded & ~stage.curve] *= _GRADED_STRENGTH

    def draw(chosen: Ints, width: float, strength: float) -> None:
        owners = lines.owners[rows[chosen]]
        # The colour of a curve may stand for a value, so it must not fade.
        fading = ~(stage.graded & stage.curve)[owners]
        _stroke(image, dots[chosen], width, colors[owners], strength * strengths[owners], fading)

    curves, tangent = stage.curve[lines.owners[rows]], lines.tangent[rows]
    # Curves that are the whole model are drawn boldly, and those that lie on one, such as contours, finely.
    curve_pen = pen * (1.6 if not tracer or stage.graded[stage.curve].any() else 1.05)
    for kind, width, strength, dashed in (
        (tangent, pen, _TANGENT_STRENGTH, False),
        (~tangent & ~curves, pen, 1.0, hidden_lines),
        (curves, curve_pen, 1.0, hidden_lines),
    ):
        if not len(chosen := np.flatnonzero(kind)):
            continue
        chosen = chosen[_frontmost(dots[chosen])]
        shown = tracer.reaches(dots[chosen]) if tracer else np.ones(len(chosen), bool)
        if dashed:
            behind = chosen[~shown]
            # Dashes go by the place in the picture, so that those of edges which lie in line agree.
            ends = lines.segments[rows[behind]]
            along = dots[behind, np.abs(ends[:, 1, :2] - ends[:, 0, :2]).argmax(axis=1)]
            draw(behind[along / pen % _DASH_PITCH < _DASH], 0.85 * pen, _HIDDEN_STRENGTH)
        draw(chosen[shown], width, strength)


def _stroke(image: Pixels, dots: Floats, width: float, colors: Floats, strengths: Floats, fading: np.ndarray) -> None:
    """Crowded lines would blot out the shading, so those that are `fading` grow paler."""
    if not len(dots):
        return
    covered, nearest = coverage(dots, width, (image.shape[1], image.shape[0]))
    inked, flat = np.flatnonzero(covered), image.reshape(-1, 3)
    crowding = blurred(covered.reshape(image.shape[:2]), round(6 * width)).ravel()[inked]
    dot = nearest[inked]
    amount = covered[inked] * strengths[dot] * np.minimum(1, 0.26 / (crowding * fading[dot] + 1e-6)) ** 1.2
    flat[inked] += (colors[dot] - flat[inked]) * amount[:, None]


def _frontmost(dots: Floats) -> Ints:
    """One in each square a third of a pixel wide: thousands of edges may lie one behind another."""
    cells = (np.floor(dots[:, 0] * 3).astype(np.int64) << 32) + np.floor(dots[:, 1] * 3).astype(np.int64)
    distinct, cell = np.unique(cells, return_inverse=True)
    nearest, chosen = np.full(len(distinct), np.inf), np.zeros(len(distinct), np.int64)
    np.minimum.at(nearest, cell, dots[:, 2])
    front = np.flatnonzero(dots[:, 2] == nearest[cell])
    chosen[cell[front]] = front
    return chosen
