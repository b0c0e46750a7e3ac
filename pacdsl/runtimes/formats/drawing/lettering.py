"""The font of a drawing, and how wide its text is."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont

FAMILY, FONT_FILE = "DejaVu Sans", "DejaVuSans.ttf"
# The height of a capital, as a share of the font's size.
CAPITAL = 0.729
# Few fonts have the symbols for a diameter, a counterbore and a countersink at the size of a figure. These do as well.
LOOKALIKES = {ord("⌀"): ord("Ø"), ord("⌴"): ord("⊔"), ord("⌵"): ord("∨")}
# Fonts that a PDF reader supplies, for scripts that ours lacks.
_EAST_ASIAN = (
    (re.compile("[\u3040-\u30ff]"), "HeiseiKakuGo-W5"),
    (re.compile("[\u3130-\u318f\uac00-\ud7a3]"), "HYGothic-Medium"),
    (re.compile("[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]"), "STSong-Light"),
)


@cache
def _font() -> TTFont:
    # Importing Matplotlib, which ships the font, would take longer than the drawing.
    package = find_spec("matplotlib")
    assert package and package.origin
    font = TTFont(FAMILY, str(Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / FONT_FILE))
    for symbol, lookalike in LOOKALIKES.items():
        for table in font.face.charToGlyph, font.face.charWidths:
            table[symbol] = table[lookalike]
    pdfmetrics.registerFont(font)
    return font


@cache
def _font_for(character: str) -> str | None:
    if ord(character) in _font().face.charToGlyph:
        return FAMILY
    for script, name in _EAST_ASIAN:
        if script.match(character):
            pdfmetrics.registerFont(UnicodeCIDFont(name))
            return name
    return None


def runs_of(text: str) -> list[tuple[str, str]]:
    """The text in stretches, each with the name of the PDF font that has it."""
    return [(font or FAMILY, "".join(run)) for font, run in groupby(text, _font_for)]


def lacking(text: str, embedded: bool) -> str:
    """The characters that no font of a PDF has; or, if `embedded`, that the one inside it lacks."""
    fonts = {character: _font_for(character) for character in text}
    return "".join(character for character, font in fonts.items() if not font or (embedded and font != FAMILY))


@lru_cache(maxsize=4096)
def text_width(text: str, height: float) -> float:
    return float(sum(pdfmetrics.stringWidth(run, font, height / CAPITAL) for font, run in runs_of(text)))


def one_line(text: str) -> str:
    """A user's text with a space for each line break or other control character."""
    text = unicodedata.normalize("NFC", text)
    return "".join(" " if unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") else letter for letter in text)


def wrapped(text: str, width: float, height: float) -> list[str]:
    """The text in lines that are no wider. A word is broken only if it is wider by itself."""
    lines = []
    for paragraph in text.splitlines() or [""]:
        lines.append("")
        for word in one_line(paragraph).split():
            if lines[-1] and text_width(lines[-1] + word, height) > width:
                lines.append("")
            for piece in [word] if text_width(word, height) <= width else word:
                if text_width(lines[-1] + piece, height) > width:
                    lines.append("")
                lines[-1] += piece
            lines[-1] += " "
    return [written.rstrip() for written in lines]
