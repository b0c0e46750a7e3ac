"""The key to the colours of `gradient`, along the foot of a page."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from pacdsl.compiler.builtins.transforms import gradient_rgb
from pacdsl.compiler.color_scales import ColorScale
from pacdsl.runtimes.formats.model import Item
from pacdsl.runtimes.formats.picture.annotations import DARK, GREY, Overlay, round_numbers, text_width

_ROW, _MARGIN, _LEAST_WIDTH, _MOST_WIDTH = 84, 24, 300, 560


def scales_of(items: Sequence[Item]) -> list[ColorScale]:
    """Those that differ only by their labels are one."""
    labels: dict[ColorScale, dict[str, None]] = {}
    for scale in dict.fromkeys(item.color_scale for item in items):
        if scale:
            labels.setdefault(scale._replace(label=""), {})[scale.label] = None
    return [scale._replace(label=", ".join(filter(None, names))) for scale, names in labels.items()]


def draw_legend(page: Image.Image, scales: Sequence[ColorScale], zoom: float) -> int:
    """Gives the top of the room that it took, which is at most a third of the page."""
    columns = min(len(scales), int(page.width / (_LEAST_WIDTH * zoom)))
    if not columns or not (rows := min(math.ceil(len(scales) / columns), int(page.height / 3 / (_ROW * zoom)))):
        return page.height
    top, margin = page.height - round(rows * _ROW * zoom), round(_MARGIN * zoom)
    pitch = min(page.width // columns, round(_MOST_WIDTH * zoom))
    for at, scale in enumerate(scales[: rows * columns]):
        corner = (margin + at % columns * pitch, top + round(at // columns * _ROW * zoom))
        _key(page, scale, corner, pitch - 2 * margin, zoom)
    if (left_out := len(scales) - rows * columns) > 0:
        Overlay(page, zoom).text((page.width - margin, top), f"and {left_out:,} more scales", 12, GREY, "ra")
    return top


def _key(page: Image.Image, scale: ColorScale, corner: tuple[int, int], width: int, zoom: float) -> None:
    overlay, (left, top) = Overlay(page, zoom), corner
    overlay.title((left, top + 11 * zoom), scale.label, 14, width)
    bar = np.array([[gradient_rgb(share) for share in np.linspace(0, 1, width)]], np.uint8)
    bottom = top + round(48 * zoom)
    page.paste(Image.fromarray(bar.repeat(round(14 * zoom), axis=0)), (left, bottom - round(14 * zoom)))

    span = scale.end - scale.start
    digits = max(0, 2 - math.floor(math.log10(abs(span))))

    def shown(value: float) -> str:
        return f"{round(value, digits) + 0.0:,.12g} {scale.unit}".strip()

    beyond = (" or less", " or more")[:: 1 if span > 0 else -1] if scale.clamped else ("", "")
    first, last = shown(scale.start) + beyond[0], shown(scale.end) + beyond[1]
    marks = [(0.0, first, "la"), (width - 1.0, last, "ra")]
    free_from, free_to = text_width(first, 14 * zoom), width - text_width(last, 14 * zoom)
    widest = max(text_width(shown(end), 14 * zoom) for end in (scale.start, scale.end)) + 36 * zoom
    for value in round_numbers(min(scale.start, scale.end), max(scale.start, scale.end), width / widest):
        at, half = (value - scale.start) / span * (width - 1), text_width(shown(value), 14 * zoom) / 2 + 10 * zoom
        if free_from + half < at < free_to - half:
            marks.append((at, shown(value), "ma"))
    for at, words, anchor in marks:
        foot, down = np.array([(left + at + 0.5, bottom), (0, zoom)])
        overlay.lines([(foot, foot + 5 * down)], GREY)
        overlay.text(foot + 7 * down, words, 14, DARK, anchor)
