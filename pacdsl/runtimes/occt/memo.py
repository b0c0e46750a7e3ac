"""Answers about faces and edges, kept for as long as there is room.

An operation leaves most faces and edges of its input as they were, and its result holds those very ones. So after an
edit, only those that are new need to be measured, meshed or written.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from OCP.BRep import BRep_Tool
from OCP.Geom import Geom_Surface
from OCP.TopAbs import TopAbs_FACE, TopAbs_FORWARD, TopAbs_WIRE
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.runtimes.occt.explore import matrix_of, uses

MOST_BYTES = 160 * 2**20
# For a small answer, its key, and the face or edge that it keeps alive.
_ENTRY_BYTES = 1500
_MANY_WIRES, _WIRE_BYTES = 8, 200
_NOWHERE, _NO_SHAPE = TopLoc_Location(), TopoDS_Shape()

Further = ParamSpec("Further")
Answer = TypeVar("Answer")
_Entry = tuple[TopoDS_Shape, Any, int]


class _Generations:
    """When the recent answers fill half of the room, the older ones are dropped. One that is used is recent again."""

    def __init__(self) -> None:
        self.recent: dict[Hashable, _Entry] = {}
        self.older: dict[Hashable, _Entry] = {}
        self._bytes = 0

    def keep(self, key: Hashable, entry: _Entry) -> None:
        if self._bytes > MOST_BYTES / 2:
            self.turn_over()
        self.recent[key] = entry
        self._bytes += entry[2]

    def turn_over(self) -> None:
        self.older, self.recent, self._bytes = self.recent, {}, 0


_KEPT = _Generations()


def remembered(
    size: Callable[[Any], int] = lambda answer: 0,
) -> Callable[
    [Callable[Concatenate[TopoDS_Shape, Further], Answer]], Callable[Concatenate[TopoDS_Shape, Further], Answer]
]:
    """Keeps the answers of a function of a shape and of hashable positional arguments. Nobody may change an answer.

    The function is given the shape facing forward, whichever way the caller's faces. A moved copy is another shape,
    so pass `unplaced(shape)` for an answer that serves all copies. `size` gives an answer's bytes, if they can be many.
    """

    def decorate(
        function: Callable[Concatenate[TopoDS_Shape, Further], Answer],
    ) -> Callable[Concatenate[TopoDS_Shape, Further], Answer]:
        work_out: Callable[..., Answer] = function

        @wraps(function)
        def recall(shape: TopoDS_Shape, /, *further: Hashable) -> Any:
            key = function, hash(shape), further
            if (entry := _KEPT.recent.get(key)) and entry[0].IsSame(shape):
                return entry[1]
            if not ((entry := _KEPT.older.get(key)) and entry[0].IsSame(shape)):
                answer = work_out(forward := shape.Oriented(TopAbs_FORWARD), *further)
                entry = forward, answer, _ENTRY_BYTES + size(answer)
            _KEPT.keep(key, entry)
            return entry[1]

        typed: Callable[..., Answer] = recall
        return typed

    return decorate


def remembered_by_value(size: Callable[[Any], int]) -> Callable[[Callable[Further, Answer]], Callable[Further, Answer]]:
    """As `remembered`, for a function of hashable positional arguments alone."""

    def decorate(function: Callable[Further, Answer]) -> Callable[Further, Answer]:
        work_out: Callable[..., Answer] = function
        recall: Callable[..., Answer] = remembered(size)(lambda _, *values: work_out(*values))
        return partial(recall, _NO_SHAPE)

    return decorate


def unplaced(shape: TopoDS_Shape) -> TopoDS_Shape:
    """The shape of which this one is a moved copy."""
    return earliest(shape.Located(_NOWHERE))


def earliest(shape: TopoDS_Shape) -> TopoDS_Shape:
    """The shape, or an earlier one that it is the same as.

    A boolean takes the holes off a face and puts them back, which gives a new face that has the old one's very wires.
    """
    if shape.NbChildren() < _MANY_WIRES or shape.ShapeType() != TopAbs_FACE:
        return shape
    return _earliest_face(shape).Oriented(shape.Orientation())


@dataclass(frozen=True)
class _Parts:
    """What a face is made of. Holding the face keeps its parts alive, so no others can get their hashes."""

    surface: Geom_Surface
    place: bytes
    wires: tuple[tuple[int, int], ...]
    face: TopoDS_Shape = field(compare=False)


@remembered()
def _earliest_face(face: TopoDS_Shape) -> TopoDS_Shape:
    surface = BRep_Tool.Surface_s(TopoDS.Face(face), place := TopLoc_Location())
    wires = tuple((hash(wire), int(wire.Orientation())) for wire in uses(face, TopAbs_WIRE))
    return _first_made_of(_Parts(surface, matrix_of(place).tobytes(), wires, face))


@remembered_by_value(lambda face: _WIRE_BYTES * face.NbChildren())
def _first_made_of(parts: _Parts) -> TopoDS_Shape:
    return parts.face


def forget() -> None:
    _KEPT.turn_over()
    _KEPT.turn_over()
