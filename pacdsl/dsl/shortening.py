"""Cutting text short. The cut is always marked, and never falls in a number or its unit: `0.02mm` isn't `0.02m`."""

from __future__ import annotations

import re

_MARK = "…"
_QUANTITY = re.compile(r"(?<![\w.])-?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?(?: ?[A-Za-z]{1,3}\d?\b|\w*)")


def shortened(text: str, most: int) -> str:
    """The start of the text, in at most that many characters."""
    return text if len(text) <= most else _head(text, most - 1) + _MARK


def abridged(text: str, most: int, end: int | None = None) -> str:
    """Both ends of the text, in at most that many characters. `end` of them, or half, are for its end."""
    if len(text) <= most:
        return text
    end = (most - 1) // 2 if end is None else end
    return _head(text, most - 1 - end) + _MARK + text[_after(text, len(text) - end) :]


def window(text: str, start: int, length: int) -> tuple[str, int]:
    """About that much of the text from `start`, and how many characters earlier each one now comes."""
    if not start:
        return shortened(text, length), 0
    start = _after(text, start + 1)
    return _MARK + shortened(text[start:], length - 1), start - 1


def _after(text: str, cut: int) -> int:
    quantity = _quantity_across(text, cut)
    return quantity.end() if quantity else cut


def _head(text: str, length: int) -> str:
    quantity = _quantity_across(text, length)
    # A number that fills all the room must be cut, or nothing would be left.
    return text[: quantity.start() if quantity and quantity.start() else max(length, 0)]


def _quantity_across(text: str, cut: int) -> re.Match[str] | None:
    nearby = _QUANTITY.finditer(text, max(cut - 100, 0), cut + 100)
    return next((quantity for quantity in nearby if quantity.start() < cut < quantity.end()), None)
