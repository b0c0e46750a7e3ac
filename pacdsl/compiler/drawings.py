"""What a plan asks of a drawing. The sheets themselves are made only when a file needs them."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from pacdsl.compiler.values import Query, Range, Solid
from pacdsl.compiler.vectors import Plane

ViewName = Literal["front", "top", "right", "back", "bottom", "left", "iso", "iso-back", "iso-below"]
Paper = Literal["A4", "A3", "A2", "A1", "A0", "Letter", "Tabloid"]
Projection = Literal["third", "first"]


class Dimension(NamedTuple):
    """`tolerance` is the least and the most deviation, in radians if it is `angular`."""

    queries: tuple[Query, ...]
    tolerance: Range | None = None
    angular: bool = False


class Measured(NamedTuple):
    """A dimension that a plan asked for. `found` is the value of the measurement `dimension`."""

    found: dict[str, Any]
    tolerance: Range | None


class Drawing(NamedTuple):
    """What is None is left to the draughting."""

    parts: tuple[Solid, ...]
    views: tuple[ViewName, ...] | None = None
    sections: tuple[Plane, ...] | None = None
    paper: Paper | None = None
    dimensions: tuple[Measured, ...] = ()
    notes: tuple[str, ...] = ()
    projection: Projection = "third"
    scale: float | None = None
