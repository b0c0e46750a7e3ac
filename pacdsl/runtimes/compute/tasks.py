"""The Rhino tasks that stand for one kernel call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Call


class Task(NamedTuple):
    """A recipe's arguments are plain values, rhino3dm curves and Breps, bodies of one piece, and lists of those."""

    recipe: Callable[..., Any]
    arguments: tuple[Any, ...]

    @property
    def gives_list(self) -> bool:
        return str(self.recipe.__annotations__["return"]).startswith("list")


class Work(NamedTuple):
    """The result is all that the tasks make, and the pieces that are `kept` as they are."""

    tasks: Sequence[Task]
    kept: Sequence[BrepBody] = ()
    missed: tuple[int, ...] = ()


Lowering = Callable[[Call[Any]], Work | None]


def task(recipe: Callable[..., Any], *arguments: Any) -> Task:
    return Task(recipe, arguments)


def single(recipe: Callable[..., Any], *arguments: Any) -> Work:
    return Work([Task(recipe, arguments)])
