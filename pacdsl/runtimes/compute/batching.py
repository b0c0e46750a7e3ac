"""Runs recipes side by side, so that their calls to Rhino.Compute share requests.

Each recipe is a plain function in a greenlet of its own, which pauses when it needs an answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

from greenlet import getcurrent, greenlet

from pacdsl.runtimes.compute.client import Ask, Failed

Item = TypeVar("Item")
Result = TypeVar("Result")


def together(
    function: Callable[[Item], Result], items: Iterable[Item], send: Callable[[Sequence[Ask]], list[Any]]
) -> list[Result | Failed]:
    """`send` answers all the calls that are waiting. One item's failure doesn't stop the others."""
    going = [greenlet(partial(_caught, function, item)) for item in items]
    for recipe in going:
        recipe.gr_context = copy_context()
    outcomes: list[Any] = [recipe.switch() for recipe in going]
    while waiting := [index for index, recipe in enumerate(going) if not recipe.dead]:
        replies = iter(send([ask for index in waiting for ask in outcomes[index]]))
        for index in waiting:
            outcomes[index] = going[index].switch([next(replies) for _ in outcomes[index]])
    return outcomes


def side_by_side(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For use within a recipe."""
    return [_unless_failed(outcome) for outcome in together(function, items, _pause)]


def answer(wrapper: Callable[..., Any], *arguments: Any) -> Any:
    """What one of compute-rhino3d's wrappers gives, within a recipe."""
    return _unless_failed(_pause([Ask(wrapper, arguments)])[0])


def _pause(asks: Sequence[Ask]) -> list[Any]:
    parent = getcurrent().parent
    assert parent is not None, "recipes run only under `together`"
    replies: list[Any] = parent.switch(asks)
    return replies


def _caught(function: Callable[[Item], Result], item: Item) -> Result | Failed:
    try:
        return function(item)
    except Failed as failure:
        return failure


def _unless_failed(outcome: Result | Failed) -> Result:
    if isinstance(outcome, Failed):
        raise outcome
    return outcome
