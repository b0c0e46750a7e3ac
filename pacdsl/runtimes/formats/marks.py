"""Outputs that have a place but no body."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pacdsl.compiler.instructions import Vec


class Mark(NamedTuple):
    """A point, or a plane with its x and y `axes`. `part` names the output that it is, or is a member of."""

    name: str
    guid: str
    part: str
    origin: Vec
    axes: tuple[Vec, Vec] | None = None

    @property
    def kind(self) -> Literal["point", "plane"]:
        return "plane" if self.axes else "point"
