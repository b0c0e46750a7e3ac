"""The picture of a difference: both models as one, seen through, beside each alone."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from PIL import Image

from pacdsl.apps.diff.comparison import roughly
from pacdsl.dsl.units import REPORT_UNIT
from pacdsl.runtimes.formats.model import PLAIN_COLOR, Item, bounds_of
from pacdsl.runtimes.formats.picture.annotations import GREY, RULE, Overlay, measured_edges
from pacdsl.runtimes.formats.picture.camera import Camera, axes_of, framing
from pacdsl.runtimes.formats.picture.painter import paint
from pacdsl.runtimes.formats.picture.sheet import png_bytes
from pacdsl.runtimes.formats.picture.stage import Stage
from pacdsl.runtimes.formats.picture.strokes import Pixels, image_of
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.mesh import Mesh, chord_for
from pacdsl.runtimes.kernel.body import Body

Color = tuple[float, float, float, float]
# A bluish green and a vermilion, which people who confuse red with green can tell apart.
ADDED: Color = (0.0, 0.66, 0.5, 1.0)
REMOVED: Color = (0.93, 0.33, 0.16, 1.0)
UNDIVIDED: Color = (0.98, 0.78, 0.25, 1.0)
_KEPT: Color = (0.74, 0.77, 0.81, 1.0)
_WIDTH, _HEIGHT, _TOP, _SPLIT = 1400, 900, 84, 950
_SEEN_THROUGH = 0.5


class Piece(NamedTuple):
    """All or a part of a body."""

    body: Body
    mesh: Mesh
    volume: float


class Parts(NamedTuple):
    """`undivided` are new shapes that differ from old ones in the same place, in ways that weren't worked out.
    A layer of material that is less than `thinnest` is not told from none."""

    kept: list[Piece]
    added: list[Piece]
    removed: list[Piece]
    undivided: list[Piece]
    thinnest: float


def draw(parts: Parts, before: Sequence[Body], after: Sequence[Body], names: tuple[str, str]) -> bytes:
    low, high = bounds_of(_items([*before, *after], PLAIN_COLOR))
    axes, chord = axes_of("top" if high[2] - low[2] < 1e-6 else "iso"), chord_for(low, high)
    page = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    page.paste(_together(parts, axes), (0, _TOP))

    size = (_WIDTH - _SPLIT, (_HEIGHT - _TOP) // 2)
    sides = [_items(side, PLAIN_COLOR) for side in (before, after)]
    stages = [Stage(side, chord) if side else None for side in sides]
    ends = [edge.ends for side in sides if side for edge in measured_edges(axes, *bounds_of(side))]
    camera = framing(
        axes, np.concatenate([*(stage.points for stage in stages if stage), *ends]), size, (44, 44, 104, 50)
    )
    for row, (word, items, stage) in enumerate(zip(("BEFORE", "AFTER"), sides, stages, strict=True)):
        panel = image_of(_painted(stage, camera, 1.0))
        overlay = Overlay(panel, 1.0)
        overlay.text((14, 10), word, 13, GREY)
        if items:
            overlay.dimensions(camera, measured_edges(axes, *bounds_of(items)), REPORT_UNIT.get())
        top = _TOP + row * size[1]
        page.paste(panel, (_SPLIT, top))
        page.paste(RULE, (_SPLIT * row, top, _WIDTH, top + 1))
    page.paste(RULE, (_SPLIT, _TOP, _SPLIT + 1, _HEIGHT))
    _head(page, parts, names)
    return png_bytes(page)


def _items(bodies: Sequence[Body], color: Color) -> list[Item]:
    return [Item("", "", body, color=color) for body in bodies]


def _painted(stage: Stage | None, camera: Camera, pen: float) -> Pixels:
    return paint(stage, camera, pen) if stage else np.ones((*camera.size[::-1], 3), np.float32)


def _staged(*groups: tuple[list[Piece], Color]) -> Stage:
    items = [item for pieces, color in groups for item in _items([piece.body for piece in pieces], color)]
    return Stage(items, None, [piece.mesh for pieces, _ in groups for piece in pieces])


def _together(parts: Parts, axes: Floats) -> Image.Image:
    """Two opaque pictures blended, with and without what is kept. Translucent faces that coincide would speckle."""
    changes = (parts.added, ADDED), (parts.removed, REMOVED)
    whole = _staged(*changes, (parts.kept, _KEPT), (parts.undivided, UNDIVIDED))
    camera = framing(axes, whole.points, (_SPLIT, _HEIGHT - _TOP), (60, 50, 60, 70))
    pixels = paint(whole, camera, 1.3)
    if parts.added or parts.removed:
        pixels += _SEEN_THROUGH * (paint(_staged(*changes), camera, 1.3) - pixels)
    panel = image_of(pixels)
    Overlay(panel, 1.0).axes(camera, 38)
    return panel


def _head(page: Image.Image, parts: Parts, names: tuple[str, str]) -> None:
    short = [PurePath(name).name for name in names]
    overlay = Overlay(page, 1.0)
    overlay.title((24, 16), " → ".join(short if short[0] != short[1] else names), 24)
    keys = [
        (color, word + f", about {roughly(volume, 3)}" * bool(volume))
        for word, pieces, color in (("added", parts.added, ADDED), ("removed", parts.removed, REMOVED))
        if pieces
        for volume in [sum(piece.volume for piece in pieces)]
    ]
    keys += [(UNDIVIDED, "changed, but not divided into added and removed")] * bool(parts.undivided)
    for place, (color, words) in enumerate(keys or [(_KEPT, f"no difference thicker than {roughly(parts.thinnest)}")]):
        left = 24 + 270 * place
        page.paste(tuple(round(255 * channel) for channel in color[:3]), (left, 54, left + 16, 70))
        overlay.text((left + 24, 52), words, 16, GREY)
