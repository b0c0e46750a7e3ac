"""Answers about faces and edges, kept for as long as there is room.

An operation leaves most faces and edges of its input as they were, and its result holds those very ones. So after an
edit, only those that are new need to be measured, meshed or written.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from inspect import unwrap
from typing import Any, Concatenate, ParamSpec, TypeVar

from OCP.BRep import BRep_Tool
from OCP.Geom import Geom_Surface
from OCP.TopAbs import TopAbs_FACE, TopAbs_FORWARD, TopAbs_WIRE
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.runtimes.kernel.parallel import forked_map
from pacdsl.runtimes.occt.explore import matrix_of, uses

MOST_BYTES = 160 * 2**20
# For a small answer and its key, and for the face or edge that it keeps alive.
_ENTRY_BYTES, _SHAPE_BYTES = 500, 1000
_MANY_WIRES, _WIRE_BYTES = 8, 200
_NOWHERE = TopLoc_Location()

Further = ParamSpec("Further")
Question = TypeVar("Question", bound=Hashable)
Answer = TypeVar("Answer")
# An answer, its bytes, and the shape that it is about.
_Entry = tuple[Any, int, TopoDS_Shape | None]


class _Generations:
    """When the recent answers fill half of the room, the older ones are dropped. One that is used is recent again."""

    def __init__(self) -> None:
        self.recent: dict[Hashable, _Entry] = {}
        self.older: dict[Hashable, _Entry] = {}
        self._bytes = 0

    def __contains__(self, key: Hashable) -> bool:
        return key in self.recent or key in self.older

    def keep(self, key: Hashable, entry: _Entry) -> Any:
        if 2 * self._bytes > MOST_BYTES:
            self.turn_over()
        self.recent[key] = entry
        self._bytes += entry[1]
        return entry[0]

    def turn_over(self) -> None:
        self.older, self.recent, self._bytes = self.recent, {}, 0


_KEPT = _Generations()


def remembered(
    size: Callable[[Any], int] | None = None,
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
            # The hash mixes the addresses of the shape and of its place into 64 bits. The entry keeps both alive.
            if entry := _KEPT.recent.get(key := (function, hash(shape), further)):
                return entry[0]
            if not (entry := _KEPT.older.get(key)):
                answer = work_out(forward := shape.Oriented(TopAbs_FORWARD), *further)
                entry = answer, _ENTRY_BYTES + _SHAPE_BYTES + (size(answer) if size else 0), forward
            return _KEPT.keep(key, entry)

        typed: Callable[..., Answer] = recall
        return typed

    return decorate


def recalled_for_each(
    recall: Callable[Concatenate[TopoDS_Shape, ...], Answer], shapes: Sequence[TopoDS_Shape], *further: Hashable
) -> list[Answer]:
    """The small answers of a `remembered` function for these shapes. Idle cores help with those that are new."""
    function = unwrap(recall)
    keyed = {(function, hash(shape), further): shape for shape in shapes}
    new = {key: shape.Oriented(TopAbs_FORWARD) for key, shape in keyed.items() if key not in _KEPT}
    answers = forked_map(lambda shape: function(shape, *further), list(new.values()))
    for (key, shape), answer in zip(new.items(), answers, strict=True):
        _KEPT.keep(key, (answer, _ENTRY_BYTES + _SHAPE_BYTES, shape))
    return [recall(shape, *further) for shape in shapes]


def remembered_by_value(
    size: Callable[[Any], int] | None = None,
) -> Callable[[Callable[Further, Answer]], Callable[Further, Answer]]:
    """As `remembered`, for a function of hashable positional arguments alone."""

    def decorate(function: Callable[Further, Answer]) -> Callable[Further, Answer]:
        work_out: Callable[..., Answer] = function

        @wraps(function)
        def recall(*values: Hashable) -> Any:
            if entry := _KEPT.recent.get(key := (function, values)):
                return entry[0]
            if not (entry := _KEPT.older.get(key)):
                answer = work_out(*values)
                entry = answer, _ENTRY_BYTES + (size(answer) if size else 0), None
            return _KEPT.keep(key, entry)

        typed: Callable[..., Answer] = recall
        return typed

    return decorate


def remembered_together(
    size: Callable[[Any], int],
) -> Callable[
    [Callable[Concatenate[list[Question], Further], list[Answer]]],
    Callable[Concatenate[Sequence[Question], Further], list[Answer]],
]:
    """For a function that answers a list of hashable questions at once. It is asked only those that are new, each once.

    An answer must not depend on which others it is worked out with.
    """

    def decorate(
        function: Callable[Concatenate[list[Question], Further], list[Answer]],
    ) -> Callable[Concatenate[Sequence[Question], Further], list[Answer]]:
        work_out: Callable[..., list[Answer]] = function

        @wraps(function)
        def recall(questions: Sequence[Question], /, *further: Hashable) -> list[Answer]:
            answers: list[Any] = []
            new: dict[Question, list[int]] = {}
            for question in questions:
                if entry := _KEPT.recent.get(key := (function, question, further)):
                    answers.append(entry[0])
                elif entry := _KEPT.older.get(key):
                    answers.append(_KEPT.keep(key, entry))
                else:
                    new.setdefault(question, []).append(len(answers))
                    answers.append(None)
            for (question, places), answer in zip(
                new.items(), work_out(list(new), *further) if new else (), strict=True
            ):
                _KEPT.keep((function, question, further), (answer, _ENTRY_BYTES + size(answer), None))
                for at in places:
                    answers[at] = answer
            return answers

        typed: Callable[..., list[Answer]] = recall
        return typed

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


def first_alike(face: TopoDS_Shape) -> TopoDS_Shape:
    """The first face that was seen with this one's very surface and wires. It must face forward."""
    surface = BRep_Tool.Surface_s(TopoDS.Face(face), place := TopLoc_Location())
    wires = tuple((hash(wire), int(wire.Orientation())) for wire in uses(face, TopAbs_WIRE))
    return _first_made_of(_Parts(surface, matrix_of(place).tobytes(), wires, face))


_earliest_face = remembered()(first_alike)


@remembered_by_value(lambda face: _WIRE_BYTES * face.NbChildren())
def _first_made_of(parts: _Parts) -> TopoDS_Shape:
    return parts.face


def forget() -> None:
    _KEPT.turn_over()
    _KEPT.turn_over()
