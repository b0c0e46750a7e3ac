"""Outputs that have a place but no body."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from pacdsl.compiler.guids import guid
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.values import indexed
from pacdsl.compiler.vectors import Plane, Point, Point2, vec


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


def marks_of(title: str, output: str, value: Any) -> Iterator[Mark]:
    """The points and planes in the value of an output of the plan with this title."""
    for subscripts, member in indexed(value):
        name = output + subscripts
        if isinstance(member, Point | Point2):
            yield Mark(name, guid(title, name), output, vec(member))
        elif isinstance(member, Plane):
            yield Mark(name, guid(title, name), output, vec(member.at), (vec(member.u), vec(member.v)))
