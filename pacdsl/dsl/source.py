"""Plan text and places in it."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

BOM = "\ufeff"


class Source:
    """One file's text exactly as saved, BOM and CRLF included, so that an edit changes nothing else."""

    def __init__(self, text: str, path: str = "plan.pac", origin: Source | None = None) -> None:
        self.text = text
        self.path = path
        # The file that paths in this text start from: for a `-p` value, the plan.
        self.origin: Source = origin or self

    @property
    def whole(self) -> Span:
        return Span(self, 0, len(self.text))

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [int(self.text.startswith(BOM))]
        newline = self.text.find("\n")
        while newline >= 0:
            starts.append(newline + 1)
            newline = self.text.find("\n", newline + 1)
        return starts

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1, counting code points."""
        line = max(bisect_right(self._line_starts, offset), 1)
        return line, max(offset - self._line_starts[line - 1], 0) + 1

    def offset(self, line: int, column: int) -> int:
        if line > len(self._line_starts):
            return len(self.text)
        return self._line_starts[line - 1] + min(column - 1, len(self.line(line)))

    def line(self, number: int) -> str:
        start = self._line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None].rstrip("\r")


class Location(NamedTuple):
    """A span as plain data, with its first line's text, so that it can be shown without the file."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    excerpt: str

    def holds(self, inner: Location) -> bool:
        return self.file == inner.file and self[1:3] <= inner[1:3] and inner[3:5] <= self[3:5]


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def one_line(self) -> str:
        """Its text for a message, with a single space wherever it has a line break or several spaces."""
        return " ".join(self.text.split())

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def location(self) -> Location:
        line, column = self.source.position(self.start)
        end_line, end_column = self.source.position(self.end)
        return Location(self.source.path, line, column, end_line, end_column, self.source.line(line))

    def place(self) -> dict[str, int]:
        """Its ends, as JSON."""
        return dict(zip(Location._fields[1:5], self.location()[1:5], strict=True))
