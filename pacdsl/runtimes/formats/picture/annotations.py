"""Lettering, dimensions and axes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.formats.picture.camera import Camera
from pacdsl.runtimes.formats.picture.strokes import coverage, dots_along
from pacdsl.runtimes.geometry.arrays import Floats, unit

_TITLE_FONT = Path(__file__).parents[3] / "compiler" / "fonts" / "DejaVuSans-Bold.ttf"
Color = tuple[int, int, int]
DARK, GREY, RULE = (28, 36, 48), (104, 115, 130), (226, 230, 235)
_AXIS_COLORS = ((208, 62, 62), (48, 150, 82), (48, 104, 214))
_OVERSIZE = 4
_GUIDE = (190, 197, 207)
# A shadow on the ground is paler than this.
_PALEST_INK = 200
RULER_HEIGHT = 28


def figure(millimetres: float, plan_unit: str) -> str:
    """To a hundredth, or to four significant digits if that is more."""
    value = millimetres / LENGTH_UNITS[plan_unit]
    return f"{value:.2f}".rstrip("0").rstrip(".") if value >= 10 else f"{round(value, 6):.4g}"


class MeasuredEdge(NamedTuple):
    """`outward` is perpendicular to the edge as it is seen, and a step along `witness` goes one pixel that way."""

    ends: Floats
    outward: Floats
    witness: Floats

    def label(self, plan_unit: str) -> str:
        return f"{figure(math.dist(*self.ends), plan_unit)} {plan_unit}"

    def label_box(self, plan_unit: str, zoom: float) -> tuple[Floats, Floats]:
        """The label's middle, in pixels from that of the edge, and half its size."""
        half = np.array([text_width(self.label(plan_unit), 16 * zoom) / 2, 6 * zoom])
        return self.witness * 20 * zoom + self.outward * (np.abs(self.outward) @ half + 7 * zoom), half


def measured_edges(axes: Floats, low: Vec, high: Vec) -> Iterator[MeasuredEdge]:
    """For each size of the bounding box, an edge on the box's outline in this view: below it, or else to its right."""
    corners = np.array(list(product(*zip(low, high, strict=True))))
    shown = {axis: unit(seen) for axis, seen in enumerate(axes[:2].T) if np.hypot(*seen) > 0.2}
    for axis, along in shown.items():
        if high[axis] - low[axis] < 1e-6:
            continue
        outward = np.array([-along[1], along[0]])
        outward *= np.sign(outward[1] if abs(outward[1]) > 0.01 else outward[0])
        ends = np.tile(corners[(corners @ axes[:2].T @ outward).argmax()], (2, 1))
        ends[:, axis] = low[axis], high[axis]
        # Witness lines follow a level axis, so that in a corner view the dimension lies in a plane of the box.
        level = [way for other, way in shown.items() if other != 2 and abs(way @ outward) > 0.3]
        witness = max(level or [outward], key=lambda way: abs(way @ outward))
        yield MeasuredEdge(ends, outward, witness / (witness @ outward))


@cache
def _font(size: int, title: bool = False) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font has little but ASCII, so the user's title is set in the one that plans use."""
    return ImageFont.truetype(_TITLE_FONT, size) if title else ImageFont.load_default(size)


def text_width(words: str, pixels: float) -> float:
    return _font(round(pixels * _OVERSIZE)).getlength(words) / _OVERSIZE


def ruler_width(axes: Floats, middle: Floats, plan_unit: str) -> float:
    """The room that the upright ruler takes, which is more at a survey's coordinates."""
    return 34 + text_width(f"{abs(middle @ axes[1]) / LENGTH_UNITS[plan_unit]:02.0f}", 12)


def round_numbers(low: float, high: float, most: float) -> list[float]:
    """Those in a range that are multiples of 1, 2 or 5 times a power of ten, in no more than `most` steps."""
    least = (high - low) / max(most, 1)
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))
    return [step * count for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


class Overlay:
    """Draws on an image. Sizes are in units of `zoom` pixels, so that a larger picture looks the same."""

    def __init__(self, image: Image.Image, zoom: float) -> None:
        self._image, self._draw, self._zoom = image, ImageDraw.Draw(image), zoom

    def title(self, at: Sequence[float], words: str, size: float, width: float | None = None) -> None:
        """On one line, shortened to fit that width, or else the picture."""
        font, words = _font(round(size * self._zoom), True), shortened(" ".join(words.split()), 300)
        while len(words) > 1 and font.getlength(words) > (width or self._image.width - 2 * at[0]):
            words = shortened(words, len(words) - 1)
        self._draw.text((round(at[0]), round(at[1])), words, DARK, font)

    def text(self, at: Sequence[float] | Floats, words: str, size: float, color: Color, anchor: str = "la") -> None:
        """It is set smaller, or moved, if it would leave the picture."""
        size *= min(1, (self._image.width - 6) / (text_width(words, size * self._zoom) * 1.04 + 1))
        # Set large and then reduced: at this size, fitting each letter to the pixels spoils the spacing.
        font = _font(round(size * self._zoom * _OVERSIZE))
        left, top, right, bottom = font.getbbox(words, anchor=anchor)
        mask = Image.new("L", (int(right - left) + _OVERSIZE, int(bottom - top) + _OVERSIZE))
        ImageDraw.Draw(mask).text((-left, -top), words, 255, font, anchor)
        mask = mask.reduce(_OVERSIZE)
        room = np.subtract(self._image.size, mask.size) - 2
        x, y = np.clip([at[0] + left / _OVERSIZE, at[1] + top / _OVERSIZE], 2, room).round().astype(int).tolist()
        self._image.paste(color, (x, y), mask)

    def name(self, words: str) -> None:
        """In the top left corner, on white, since a close-up may reach there."""
        zoom = self._zoom
        self._draw.rectangle((0, 0, text_width(words, 13 * zoom) + 22 * zoom, 28 * zoom), "white")
        self.text((14 * zoom, 10 * zoom), words, 13, GREY)

    def lines(self, segments: Sequence[Sequence[Floats]], color: Color, width: float = 1.0) -> None:
        dots = dots_along(np.array(segments))[0]
        if not len(dots):
            return
        corner = np.floor(dots.min(axis=0) - 2 * width * self._zoom - 1)
        columns, rows = np.ceil(dots.max(axis=0) - corner + 2 * width * self._zoom + 1).astype(int).tolist()
        covered = coverage(dots - corner, width * self._zoom, (columns, rows))[0].reshape(rows, columns)
        self._image.paste(color, (int(corner[0]), int(corner[1])), Image.fromarray((covered * 255).astype(np.uint8)))

    def axes(self, camera: Camera, length: float) -> None:
        """In the lower left corner, or in another if less is drawn there."""
        reach, (width, height) = (length + 16) * self._zoom, camera.size
        before = reach * np.where(camera.axes[:2].min(axis=1) < -0.01, 1, 0.4)
        size = before + reach * np.where(camera.axes[:2].max(axis=1) > 0.01, 1, 0.4)

        def ink_at(corner: Floats) -> int:
            return sum(self._image.crop((*corner, *(corner + size))).convert("L").histogram()[:_PALEST_INK])

        corners = np.array([(0, height - size[1]), (width - size[0], height - size[1]), (width - size[0], 0)])
        origin = min(corners, key=ink_at) + before
        for name, color, seen in zip("XYZ", _AXIS_COLORS, camera.axes[:2].T, strict=True):
            if np.hypot(*seen) > 0.1:
                tip = origin + seen * length * self._zoom
                self.lines([(origin, tip)], color, 1.6)
                self.text(tip + unit(seen) * 9 * self._zoom, name, 13, color, "mm")

    def rulers(self, camera: Camera, plan_unit: str) -> None:
        """Coordinates along the bottom and the left of a view that is along an axis."""
        zoom, (width, height), size = self._zoom, camera.size, LENGTH_UNITS[plan_unit]
        left, bottom = ruler_width(camera.axes, camera.centre, plan_unit) * zoom, height - RULER_HEIGHT * zoom
        self._draw.rectangle((0, 0, left, height), "white")
        self._draw.rectangle((0, bottom, width, height), "white")
        corner = np.array([left, bottom])
        for way, end, pitch, anchor in ((0, (width - 48 * zoom, bottom), 70, "ma"), (1, (left, 56 * zoom), 40, "rm")):
            axis, run = int(np.abs(camera.axes[way]).argmax()), end - corner
            first, last = camera.unproject(np.array([(*corner, 0), (*end, 0)]))[:, axis] / size
            outward = np.array([-way, 1 - way]) * zoom
            self.lines([(corner, corner + run)], _GUIDE)
            for value in round_numbers(min(first, last), max(first, last), np.hypot(*run) / (pitch * zoom)):
                at = corner + run * (value - first) / (last - first)
                self.lines([(at, at + 5 * outward)], GREY)
                self.text(at + 7 * outward, f"{value + 0.0:.10g}", 12, GREY, anchor)
            name = ("-" if last < first else "+") + "XYZ"[axis]
            self.text(end + unit(run) * (34 - 17 * way) * zoom + 7 * outward, name, 13, _AXIS_COLORS[axis], anchor)

    def dimensions(self, camera: Camera, edges: Iterable[MeasuredEdge], plan_unit: str) -> None:
        for edge in edges:
            start, end = camera.project(edge.ends)[:, :2]
            self._dimension(start, end, edge.witness, edge.outward)
            middle = (start + end) / 2 + edge.label_box(plan_unit, self._zoom)[0]
            self.text(middle, edge.label(plan_unit), 16, DARK, "mm")

    def _dimension(self, start: Floats, end: Floats, way: Floats, outward: Floats) -> None:
        zoom = self._zoom
        self.lines([(at + way * 5 * zoom, at + way * 25 * zoom) for at in (start, end)], _GUIDE)
        start, end = start + way * 20 * zoom, end + way * 20 * zoom
        self.lines([(start, end)], GREY)
        along = unit(end - start)
        # Arrowheads go outside a dimension too short to hold them.
        inward = along * zoom * (9 if np.hypot(*(end - start)) > 26 * zoom else -9)
        barbs = [outward * zoom * spread for spread in (-2.2, -1.1, 0, 1.1, 2.2)]
        self.lines(
            [(tip, tip + back + barb) for tip, back in ((start, inward), (end, -inward)) for barb in barbs], GREY
        )
