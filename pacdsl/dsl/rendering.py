"""A diagnostic as text, with its line of the plan."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable

from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.shortening import window

_WIDEST = 140


def printable(text: str) -> str:
    """A plan's text must not steer the terminal. One character stands for one, so that columns still agree."""
    return text if text.isprintable() else "".join(_shown(character) for character in text)


def _shown(character: str) -> str:
    if character.isprintable() or character in "\u200c\u200d":
        return character
    return " " if character.isspace() else "\ufffd"


def width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
    )


def render(diagnostic: Diagnostic, emphasise: Callable[[str], str] = str) -> str:
    lines = [f"{emphasise(f'{diagnostic.severity}[{diagnostic.code}]')}: {printable(diagnostic.message)}"]
    margin = "  "
    if where := diagnostic.location:
        margin = " " * len(str(where.line))
        text, start = printable(where.excerpt), where.column - 1
        end = where.end_column - 1 if where.end_line == where.line else len(text)
        if len(text) > _WIDEST:
            text, shift = window(text, max(0, min(start - _WIDEST // 3, len(text) - _WIDEST)), _WIDEST)
            start, end = max(start - shift, 0), end - shift
        lines += [
            f"{margin}--> {printable(where.file)}:{where.line}:{where.column}",
            f"{margin} |",
            f"{where.line} | {text}",
            f"{margin} | {' ' * width(text[:start])}{emphasise('^' * max(width(text[start:end]), 1))}",
        ]
    if diagnostic.hint:
        lines.append(f"{margin} = hint: " + f"\n{margin}         ".join(map(printable, diagnostic.hint.split("\n"))))
    return "\n".join(lines)
