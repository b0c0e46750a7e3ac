"""What a writer is given: a tree of instances."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import SINGULAR, Vec
from pacdsl.runtimes.geometry.boxes import around
from pacdsl.runtimes.kernel.body import Body

# What an item with no colour of its own is shown in.
PLAIN_COLOR = (0.66, 0.74, 0.83, 1.0)


class Group(NamedTuple):
    """An instance of a named group of items. `key` tells it from other instances of that name."""

    name: str
    key: str = ""


class Item(NamedTuple):
    """An instance of a shape: one output, or one member of a list output.

    `color` is red, green, blue and alpha in 0..1, in sRGB. `part` names what it is an instance of, such as the list
    that it is a member of. `groups` are those that it is in, the outermost first.
    """

    name: str
    guid: str
    body: Body
    layer: str | None = None
    color: tuple[float, float, float, float] | None = None
    part: str | None = None
    groups: tuple[Group, ...] = ()

    @property
    def kind(self) -> Kind:
        return SINGULAR.get(self.body.kind, self.body.kind)

    @property
    def part_name(self) -> str:
        return self.part or self.name


class Assembly(NamedTuple):
    """A node of the tree. Its members are in the order in which they first appear."""

    name: str
    members: tuple[Assembly | Item, ...]


class Model(NamedTuple):
    """`items` are the leaves of the tree, each in its place. Geometry is in mm; `unit` is the plan's."""

    title: str
    unit: str
    items: tuple[Item, ...]

    @property
    def tree(self) -> Assembly:
        return _assembly(self.title, self.items, 0)


def _assembly(name: str, items: Sequence[Item], depth: int) -> Assembly:
    slots: dict[Group | int, list[Item]] = {}
    for index, item in enumerate(items):
        slots.setdefault(item.groups[depth] if len(item.groups) > depth else index, []).append(item)
    members = (
        _assembly(key.name, held, depth + 1) if isinstance(key, Group) else held[0] for key, held in slots.items()
    )
    return Assembly(name, tuple(members))


def bounds_of(items: Iterable[Item]) -> tuple[Vec, Vec]:
    return around([item.body.bounds for item in items])
