"""Tree nodes: their class decorator, and walks over them."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

from pacdsl.dsl.source import Span

T = TypeVar("T")


@dataclass_transform(eq_default=False)
def record(cls: type[T]) -> type[T]:
    """A dataclass with only `__init__`: each generated method adds to the start-up time of `check`."""
    return dataclass(eq=False, repr=False)(cls)


def children(node: object, kind: type[T] | tuple[type[T], ...], but: Container[str] = ()) -> Iterator[T]:
    """The nearest nodes of that kind under a node or a tuple, in order. `but` names fields to pass over."""
    parts = node if isinstance(node, tuple) else (part for field, part in vars(node).items() if field not in but)
    for part in parts:
        if isinstance(part, kind):
            yield part
        elif isinstance(part, tuple | dict) and not isinstance(part, Span):
            yield from children(part if isinstance(part, tuple) else tuple(part.values()), kind)


def descendants(root: object, kind: type[T] | tuple[type[T], ...], but: Container[str] = ()) -> Iterator[T]:
    """Each node of that kind in a tree once, with its root, without recursing from node to node."""
    waiting, seen = list(children((root,), kind)), set()
    while waiting:
        if id(node := waiting.pop()) not in seen:
            seen.add(id(node))
            yield node
            waiting += children(node, kind, but)
