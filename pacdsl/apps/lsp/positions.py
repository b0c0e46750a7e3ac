"""Offsets in a text, and the protocol's positions."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from lsprotocol import types as lsp

from pacdsl.dsl.source import BOM, Span

# For each of the protocol's encodings, Python's name for it and the bytes in a code unit.
_ENCODINGS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """An editor hides the BOM of a file that it has yet to open, so for one `on_disk` it takes no column.

    pygls has its own conversions, but they also end a line at a form feed or U+2028, which editors don't.
    """

    def __init__(self, text: str, encoding: str, *, on_disk: bool = False) -> None:
        self._text = text
        self._codec, self._unit_bytes = _ENCODINGS[encoding]
        self._first = int(on_disk and text.startswith(BOM))

    @cached_property
    def _starts(self) -> list[int]:
        return [self._first, *(match.end() for match in re.finditer(r"\r\n?|\n", self._text))]

    def position(self, offset: int) -> lsp.Position:
        line = max(bisect_right(self._starts, offset) - 1, 0)
        before = self._text[self._starts[line] : offset].encode(self._codec, "surrogatepass")
        return lsp.Position(line, len(before) // self._unit_bytes)

    def between(self, start: int, end: int) -> lsp.Range:
        return lsp.Range(self.position(start), self.position(end))

    def range(self, span: Span) -> lsp.Range:
        return self.between(span.start, span.end)

    def offset(self, position: lsp.Position) -> int:
        """A position past the end of its line, or of the text, is at that end."""
        if position.line >= len(self._starts):
            return len(self._text)
        offset, *following = self._starts[position.line : position.line + 2]
        left = position.character * self._unit_bytes
        for character in self._text[offset : following[0] if following else None].rstrip("\r\n"):
            left -= len(character.encode(self._codec, "surrogatepass"))
            if left < 0:
                break
            offset += 1
        return offset
