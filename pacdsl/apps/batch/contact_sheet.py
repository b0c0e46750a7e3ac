"""Every variant's picture, on pages small enough to read."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from io import BytesIO
from itertools import islice
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from pacdsl.apps.batch import lettering, thumbnails
from pacdsl.apps.batch.plan import Plan
from pacdsl.apps.batch.results import Outcome, as_text
from pacdsl.apps.batch.variants import Variant
from pacdsl.dsl.shortening import abridged, shortened

PER_PAGE = 100
_MOST_COLUMNS = 10
_MOST_VALUES = 6
_GAP, _PADDING, _LINE, _TOP = 8, 6, 15, 64
_WIDTH = thumbnails.SIZE[0] + 2 * _PADDING
_TEXT_WIDTH = thumbnails.SIZE[0]

Tile = tuple[Variant, Outcome, bytes | None]


def page_names(count: int) -> list[str]:
    pages = math.ceil(count / PER_PAGE)
    return ["contact-sheet.png", *(f"contact-sheet-{page:0{len(str(pages))}}.png" for page in range(2, pages + 1))]


def draw(folder: Path, plan: Plan, varied: Sequence[str], tiles: Iterator[Tile], count: int) -> list[str]:
    """Returns the pages' names. Only one page is in memory at a time."""
    names = page_names(count)
    for number, name in enumerate(names, start=1):
        page = list(islice(tiles, PER_PAGE))
        failed = sum(outcome.error is not None for _, outcome, _ in page)
        caption = f"{len(page) - failed} ok, {failed} failed. Lengths are in {plan.unit}; each part is scaled to fit."
        if len(names) > 1:
            caption = f"Page {number} of {len(names)}: {caption}"
        _page(plan, varied[:_MOST_VALUES], page, caption).save(folder / name, compress_level=1)
    return names


def _page(plan: Plan, varied: Sequence[str], tiles: Sequence[Tile], caption: str) -> Image.Image:
    captions = [_caption(plan, varied, outcome) for _, outcome, _ in tiles]
    height = thumbnails.SIZE[1] + 2 * _PADDING + _LINE * (2 + max(map(len, captions)))
    columns = min(max(math.ceil(math.sqrt(len(tiles) * 1.5)), 3), _MOST_COLUMNS)
    rows = math.ceil(len(tiles) / columns)
    page = Image.new("RGB", (columns * (_WIDTH + _GAP) + _GAP, _TOP + rows * (height + _GAP)), "white")
    pen = ImageDraw.Draw(page)
    _write(pen, (_GAP + _PADDING, 10), plan.program.title, lettering.DARK, page.width - 4 * _GAP, 20, bold=True)
    _write(pen, (_GAP + _PADDING, 38), caption, lettering.GREY, page.width - 4 * _GAP, 13)
    for index, ((variant, outcome, picture), lines) in enumerate(zip(tiles, captions, strict=True)):
        row, column = divmod(index, columns)
        left, top = _GAP + column * (_WIDTH + _GAP), _TOP + row * (height + _GAP)
        error = outcome.first_error
        pen.rectangle(
            (left, top, left + _WIDTH, top + height),
            outline=lettering.FAILED if error else "#e2e6eb",
            width=2 if error else 1,
        )
        left, top = left + _PADDING, top + _PADDING
        if picture:
            page.paste(Image.open(BytesIO(picture)), (left, top))
        else:
            said = _wrapped(shortened(error.message, 400).split(), " ") if error else _outputs(plan, outcome)
            for line, words in enumerate(said[:8]):
                _write(pen, (left, top + line * _LINE), words, lettering.FAILED if error else lettering.GREY)
        top += thumbnails.SIZE[1]
        _write(pen, (left, top), variant.name, lettering.DARK, bold=True)
        for line, words in enumerate(lines, start=1):
            _write(pen, (left, top + line * _LINE), words, lettering.DARK)
        last = (left, top + (len(lines) + 1) * _LINE)
        if error:
            _write(pen, last, error.code, lettering.FAILED, bold=True)
        elif sizes := [f"{size:.4g}" for axis in "xyz" if (size := outcome.measurements.get(f"size_{axis}"))]:
            _write(pen, last, " × ".join(sizes), lettering.GREY)
    return page


def _caption(plan: Plan, varied: Sequence[str], outcome: Outcome) -> list[str]:
    values = []
    for name in varied:
        of_type = plan.inputs[name].binding.type
        values.append(
            f"{name}={shortened(as_text(outcome.parameters.get(name), of_type, 6), 60)}" + "°" * of_type.angle
        )
    return _wrapped(values, "  ")


def _outputs(plan: Plan, outcome: Outcome) -> list[str]:
    """What there is to show of a plan that makes no geometry."""
    values = {name: value for name, value in outcome.outputs.items() if not isinstance(value, dict)}
    return [f"{name} = {shortened(as_text(value, plan.outputs[name], 6), 60)}" for name, value in values.items()]


def _wrapped(words: Sequence[str], gap: str) -> list[str]:
    lines: list[str] = []
    for word in words:
        if lines and _width(lines[-1] + gap + word) <= _TEXT_WIDTH:
            lines[-1] += gap + word
        else:
            lines.append(word)
    return lines


def _write(
    pen: ImageDraw.ImageDraw,
    at: tuple[int, int],
    words: str,
    color: str,
    room: int = _TEXT_WIDTH,
    size: int = 11,
    *,
    bold: bool = False,
) -> None:
    """On one line. Names often differ only at their ends, so the middle is what gives way."""
    words = " ".join(words.splitlines())
    shown, half = words, min(len(words) // 2, room // 6)
    while _width(shown, size, bold) > room:
        half -= 1
        shown = abridged(words, 2 * half + 1)
    # Setting each line afresh would take longer than all the rest of a page.
    left = float(at[0])
    for letter in shown:
        mask, advance = _glyph(letter, size, bold)
        pen.bitmap((round(left) - 2, at[1]), mask, color)
        left += advance


def _width(words: str, size: int = 11, bold: bool = False) -> float:
    return sum(_glyph(letter, size, bold)[1] for letter in words)


@cache
def _glyph(letter: str, size: int, bold: bool) -> tuple[Image.Image, float]:
    font = _font(size, bold)
    mask = Image.new("L", (2 * size + 4, 2 * size))
    ImageDraw.Draw(mask).text((2, 0), letter, 255, font)
    return mask, round(font.getlength(letter))


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(lettering.font_file(bold), size, layout_engine=ImageFont.Layout.BASIC)
