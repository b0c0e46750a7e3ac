"""Laying views out on a page."""

from __future__ import annotations

import math
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

import numpy as np
from PIL import Image

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.model import Model, bounds_of
from pacdsl.runtimes.formats.picture.annotations import GREY, RULE, Overlay, figure, measured_edges
from pacdsl.runtimes.formats.picture.camera import Camera, View, axes_of, framing
from pacdsl.runtimes.formats.picture.painter import paint
from pacdsl.runtimes.formats.picture.stage import Section, Stage
from pacdsl.runtimes.geometry.mesh import chord_for

__all__ = ["CloseUp", "Section", "encode", "png_bytes", "render", "thumbnail"]

SIDE_PIXELS = range(16, 4097)
MOST_VIEWS = 16
_Box = tuple[int, int, int, int]


class CloseUp(NamedTuple):
    """Fills each view with the ball of this radius, in mm."""

    centre: Vec
    radius: float


def encode(model: Model) -> bytes:
    return png_bytes(render(model))


def png_bytes(image: Image.Image) -> bytes:
    stream = BytesIO()
    image.save(stream, "PNG", compress_level=4)
    return stream.getvalue()


def thumbnail(model: Model, size: tuple[int, int] = (320, 240), view: View | None = None) -> Image.Image:
    return render(model, [view or _usual_views(model)[0]], size, bare=True)


def render(
    model: Model,
    views: Sequence[View] | None = None,
    size: tuple[int, int] = (1400, 900),
    *,
    section: Section | None = None,
    close_up: CloseUp | None = None,
    bare: bool = False,
) -> Image.Image:
    """A view is a name in `camera.VIEWS`, or the direction from the model to the eye.

    Of three or four views the first is drawn large; otherwise they share the page evenly. An item whose colour has an
    alpha below 1 is translucent. `bare` leaves out the title, dimensions and axes.
    """
    _check(model, views, size, close_up)
    views = views or _usual_views(model)
    all_axes = [axes_of(view) for view in views]
    low, high = bounds_of(model.items)
    # A close-up needs finer facets, up to a point: the whole model is meshed that finely.
    usual = chord_for(low, high)
    finer = max(close_up.radius / 400, usual / 8) if close_up else usual
    stage = Stage(model.items, section, finer if finer < usual else None)
    zoom = max(0.75, min(size[0] / 1400, size[1] / 900))
    top = 0 if bare else min(round(84 * zoom), size[1] // 3)
    boxes = _layout(len(views), (0, top, *size))
    cameras = _cameras(stage, (low, high), all_axes, boxes, close_up, None if bare else zoom)

    page = Image.new("RGB", size, "white")
    for view, camera, box in zip(views, cameras, boxes, strict=True):
        large = min(camera.size) > 450 * zoom
        pixels = paint(stage, camera, max(0.9, zoom * (1.3 if large else 1.0)))
        panel = Image.fromarray((np.clip(pixels, 0, 1) * 255 + 0.5).astype(np.uint8))
        if not bare:
            overlay = Overlay(panel, zoom)
            if not close_up:
                overlay.dimensions(camera, low, high, model.unit)
            overlay.axes(camera, 38 if large else 20)
            if len(views) > 1:
                overlay.text((14 * zoom, 10 * zoom), _name(view), 13, GREY)
        page.paste(panel, box[:2])
        if not bare:
            page.paste(RULE, (box[0], box[1], box[2], box[1] + 1))
            page.paste(RULE, (box[0] - 1, box[1], box[0], box[3]))
    if not bare:
        overlay = Overlay(page, zoom)
        overlay.title((24 * zoom, 16 * zoom), model.title, 24)
        overlay.text((24 * zoom, 52 * zoom), _caption(model, section, close_up), 16, GREY)
    return page


def _check(model: Model, views: Sequence[View] | None, size: tuple[int, int], close_up: CloseUp | None) -> None:
    if not model.items:
        raise Fault("output-no-geometry", "there is nothing to draw", "`output` a shape")
    if any(side not in SIDE_PIXELS for side in size):
        sides = f"{SIDE_PIXELS[0]} to {SIDE_PIXELS[-1]}"
        raise Fault("picture-invalid", f"a picture can't be {size[0]}×{size[1]}", f"each side may be {sides} pixels")
    if views and len(views) > MOST_VIEWS:
        raise Fault("picture-invalid", f"a picture can't have {len(views)} views", f"the most is {MOST_VIEWS}")
    if close_up and not (close_up.radius > 1e-6 and all(map(math.isfinite, (*close_up.centre, close_up.radius)))):
        raise Fault("picture-invalid", "a close-up needs a place, and a radius above 0")


def _usual_views(model: Model) -> list[View]:
    low, high = bounds_of(model.items)
    return ["top"] if high[2] - low[2] < 1e-6 else ["iso", "front", "top", "right"]


def _layout(count: int, page: _Box) -> list[_Box]:
    left, top, right, bottom = page
    if count in (3, 4):
        split = round(right * 0.68)
        return [(left, top, split, bottom), *_grid(1, count - 1, (split, top, right, bottom))]
    columns = math.ceil(math.sqrt(count))
    return _grid(columns, math.ceil(count / columns), page)[:count]


def _grid(columns: int, rows: int, box: _Box) -> list[_Box]:
    xs, ys = (
        np.linspace(box[at], box[at + 2], count + 1).round().astype(int).tolist()
        for at, count in enumerate((columns, rows))
    )
    return [(xs[x], ys[y], xs[x + 1], ys[y + 1]) for y in range(rows) for x in range(columns)]


def _cameras(
    stage: Stage,
    bounds: tuple[Vec, Vec],
    all_axes: list[np.ndarray],
    boxes: list[_Box],
    close_up: CloseUp | None,
    zoom: float | None,
) -> list[Camera]:
    """`zoom` is that of the dimensions, if room is to be left for them."""
    sizes = [(right - left, bottom - top) for left, top, right, bottom in boxes]
    if close_up:
        centre = np.array(close_up.centre, float)
        return [
            Camera(axes, centre, min(size) / 2 / close_up.radius, size, (size[0] / 2, size[1] / 2))
            for axes, size in zip(all_axes, sizes, strict=True)
        ]
    if zoom is None:
        return [
            framing(axes, stage.points, size, (0.05 * min(size),) * 4)
            for axes, size in zip(all_axes, sizes, strict=True)
        ]
    cameras = []
    for axes, size in zip(all_axes, sizes, strict=True):
        margins = (64, 48, 116, 72) if min(size) > 450 * zoom else (56, 30, 106, 50)
        points = np.concatenate([stage.points, *(edge.ends for edge in measured_edges(axes, *bounds))])
        cameras.append(framing(axes, points, size, [min(margin * zoom, min(size) * 0.4) for margin in margins]))
    # The small views share a scale, as on a drawing.
    first = 1 if len(cameras) in (3, 4) else 0
    scale = min(camera.scale for camera in cameras[first:])
    return cameras[:first] + [camera._replace(scale=scale) for camera in cameras[first:]]


def _name(view: View) -> str:
    return (
        view.upper().replace("ISO", "ISOMETRIC").replace("-", ", ")
        if isinstance(view, str)
        else "FROM " + _triple(view)
    )


def _triple(values: Sequence[float], unit: str = "mm") -> str:
    return "(" + ", ".join(("-" if value < -1e-9 else "") + figure(abs(value), unit) for value in values) + ")"


def _caption(model: Model, section: Section | None, close_up: CloseUp | None) -> str:
    sizes = [high - low for low, high in zip(*bounds_of(model.items), strict=True)]
    parts = [
        " x ".join(figure(size, model.unit) for size in (sizes if sizes[2] > 1e-6 else sizes[:2])) + f" {model.unit}"
    ]
    if len(model.items) > 1:
        parts.append(f"{len(model.items):,} objects")
    if section:
        parts.append(f"section through {_triple(section.point, model.unit)}, facing {_triple(section.normal)}")
    if close_up:
        across = f"{figure(2 * close_up.radius, model.unit)} {model.unit}"
        parts.append(f"close-up of {across} around {_triple(close_up.centre, model.unit)}")
    return "   |   ".join(parts)
