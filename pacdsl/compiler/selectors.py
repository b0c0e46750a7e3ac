"""Queries as plain data, the form in which graph nodes store them."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pacdsl.compiler.callouts import RememberedHole

Interval = tuple[float, float]
Features = Literal["faces", "edges", "holes"]


class Select(NamedTuple):
    """Filters that must all hold. A single value is an interval with equal ends; directions are unit vectors.

    `on` counts through the shapes that come with the query: a feature must lie on some shape of every group.
    `tapped` is where the shape's holes of that `thread` were made.
    """

    of: Features
    side: tuple[float, float, float] | None = None
    facing: tuple[float, float, float] | None = None
    along: tuple[float, float, float] | None = None
    x: Interval | None = None
    y: Interval | None = None
    z: Interval | None = None
    kind: str | None = None
    d: Interval | None = None
    length: Interval | None = None
    depth: Interval | None = None
    convex: bool | None = None
    on: tuple[tuple[int, ...], ...] = ()
    through: bool | None = None
    near: tuple[float, float, float] | None = None
    exactly: int | None = None
    thread: str | None = None
    tapped: tuple[RememberedHole, ...] = ()
    tilt: float | None = None


class Combine(NamedTuple):
    """Left to right over its parts. Where faces or holes meet edges, they stand for their edges."""

    operator: Literal["+", "-", "&"]
    parts: tuple[Selector, ...]

    @property
    def of(self) -> Features:
        kinds = {part.of for part in self.parts}
        return "edges" if "edges" in kinds else "faces" if "faces" in kinds else "holes"


Selector = Select | Combine
