"""The picture of a difference: both models as one, seen through, beside each alone."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from PIL import Image

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import REPORT_UNIT, show_length
from pacdsl.runtimes.body import Body
from pacdsl.runtimes.formats.model import PLAIN_COLOR, Item, bounds_of
from pacdsl.runtimes.formats.picture.annotations import GREY, RULE, Overlay, measured_edges
from pacdsl.runtimes.formats.picture.camera import Camera, axes_of, framing
from pacdsl.runtimes.formats.picture.painter import paint
from pacdsl.runtimes.formats.picture.sheet import png_bytes
from pacdsl.runtimes.formats.picture.stage import Stage
from pacdsl.runtimes.formats.picture.strokes import Pixels
from pacdsl.runtimes.mesh import Floats, chord_for

Color = tuple[float, float, float, float]
# A bluish green and a vermilion, which people who confuse red with green can tell apart.
ADDED: Color = (0.0, 0.66, 0.5, 1.0)
REMOVED: Color = (0.93, 0.33, 0.16, 1.0)
UNDIVIDED: Color = (0.98, 0.78, 0.25, 1.0)
_KEPT: Color = (0.74, 0.77, 0.81, 1.0)
_WIDTH, _HEIGHT, _TOP, _SPLIT = 1400, 900, 84, 950
_SEEN_THROUGH = 0.5


class Parts(NamedTuple):
    """`undivided` are new shapes that differ from old ones in the same place, in ways that weren't worked out."""

    kept: list[Body]
    added: list[Body]
    removed: list[Body]
    undivided: list[Body]


def draw(parts: Parts, before: Sequence[Body], after: Sequence[Body], names: tuple[str, str]) -> bytes:
    if not before and not after:
        raise Fault("output-no-geometry", "neither plan outputs a shape, so there is nothing to draw", "leave `-o` out")
    low, high = bounds_of(_items([*before, *after], PLAIN_COLOR))
    axes, chord = axes_of("top" if high[2] - low[2] < 1e-6 else "iso"), chord_for(low, high)
    page = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    page.paste(_together(parts, axes, chord), (0, _TOP))

    size = (_WIDTH - _SPLIT, (_HEIGHT - _TOP) // 2)
    sides = [_items(each, PLAIN_COLOR) for each in (before, after)]
    stages = [Stage(each, None, chord) if each else None for each in sides]
    ends = [edge.ends for each in sides if each for edge in measured_edges(axes, *bounds_of(each))]
    camera = framing(axes, np.concatenate([*(each.points for each in stages if each), *ends]), size, (44, 44, 104, 50))
    for row, (word, items, stage) in enumerate(zip(("BEFORE", "AFTER"), sides, stages, strict=True)):
        panel = _image(_painted(stage, camera, 1.0))
        overlay = Overlay(panel, 1.0)
        overlay.text((14, 10), word, 13, GREY)
        if items:
            overlay.dimensions(camera, *bounds_of(items), REPORT_UNIT.get())
        top = _TOP + row * size[1]
        page.paste(panel, (_SPLIT, top))
        page.paste(RULE, (_SPLIT * row, top, _WIDTH, top + 1))
    page.paste(RULE, (_SPLIT, _TOP, _SPLIT + 1, _HEIGHT))
    _head(page, parts, names)
    return png_bytes(page)


def _items(bodies: Sequence[Body], color: Color) -> list[Item]:
    return [Item("", "", each, color=color) for each in bodies]


def _painted(stage: Stage | None, camera: Camera, pen: float) -> Pixels:
    return paint(stage, camera, pen) if stage else np.ones((*camera.size[::-1], 3), np.float32)


def _image(pixels: Pixels) -> Image.Image:
    return Image.fromarray((np.clip(pixels, 0, 1) * 255 + 0.5).astype(np.uint8))


def _together(parts: Parts, axes: Floats, chord: float) -> Image.Image:
    """Two opaque pictures blended, with and without what is kept. Translucent faces that coincide would speckle."""
    changes = [*_items(parts.added, ADDED), *_items(parts.removed, REMOVED)]
    whole = Stage([*changes, *_items(parts.kept, _KEPT), *_items(parts.undivided, UNDIVIDED)], None, chord)
    camera = framing(axes, whole.points, (_SPLIT, _HEIGHT - _TOP), (60, 50, 60, 70))
    pixels = paint(whole, camera, 1.3)
    if changes:
        pixels += _SEEN_THROUGH * (paint(Stage(changes, None, chord), camera, 1.3) - pixels)
    panel = _image(pixels)
    Overlay(panel, 1.0).axes(camera, 38)
    return panel


def _head(page: Image.Image, parts: Parts, names: tuple[str, str]) -> None:
    short = [PurePath(each).name for each in names]
    overlay = Overlay(page, 1.0)
    overlay.title((24, 16), " → ".join(short if short[0] != short[1] else names), 24)
    keys = [
        (color, word + ("" if parts.undivided else f" {_amount(bodies)}"))
        for word, bodies, color in (("added", parts.added, ADDED), ("removed", parts.removed, REMOVED))
        if bodies
    ]
    keys += [(UNDIVIDED, "changed, but not divided into added and removed")] * bool(parts.undivided)
    for place, (color, words) in enumerate(keys or [(_KEPT, "no material added or removed")]):
        left = 24 + 270 * place
        page.paste(tuple(round(255 * each) for each in color[:3]), (left, 54, left + 16, 70))
        overlay.text((left + 24, 52), words, 16, GREY)


def _amount(bodies: Sequence[Body]) -> str:
    """Of the highest dimension there is."""
    if volume := sum(each.mass.volume for each in bodies):
        return show_length(volume, 3)
    area = sum(each.mass.area for each in bodies)
    return show_length(area, 2) if area else show_length(sum(each.length for each in bodies))
