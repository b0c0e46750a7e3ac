"""What the checker knows about the objects of a .3dm file."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

ObjectKind = Literal["solid", "surface", "mesh", "curve", "point", "points"]


class RhinoObject(NamedTuple):
    """`what` is the object's class in Rhino's words. `kind` is None for one that a plan can't use, which `is_note` if
    it is no geometry at all. `layer` is a full path, and `points` reads those of a point or a cloud, in mm. `color` is
    as in a `Style`, and `data` is the user text."""

    guid: str
    name: str
    layer: str
    what: str
    kind: ObjectKind | None
    is_note: bool = False
    points: Callable[[], list[tuple[float, float, float]]] | None = None
    color: tuple[float, float, float, float] | None = None
    data: tuple[tuple[str, str], ...] = ()
