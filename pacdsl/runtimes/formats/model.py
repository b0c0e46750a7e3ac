"""What a writer is given: a tree of instances."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pacdsl.compiler.color_scales import ColorScale
from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import SINGULAR, Matrix, Vec
from pacdsl.compiler.tables.columns import Table
from pacdsl.compiler.values import Group
from pacdsl.compiler.vectors import IDENTITY
from pacdsl.runtimes.formats.marks import Mark
from pacdsl.runtimes.geometry.boxes import around
from pacdsl.runtimes.kernel.body import Body
from pacdsl.runtimes.kernel.mesh_body import MeshBody
from pacdsl.runtimes.messages import Picture

if TYPE_CHECKING:
    from pacdsl.runtimes.formats.drawing.sheet import Sheet

# What an item with no colour of its own is shown in.
PLAIN_COLOR = (0.66, 0.74, 0.83, 1.0)


class Item(NamedTuple):
    """An instance of a shape: one output, or one member of a list output.

    `color` is red, green, blue and alpha in 0..1, in sRGB. `part` names what it is an instance of, such as the list
    that it is a member of. `groups` are those that it is in, the outermost first. `data` is its user text. An
    `imported` shape was made from someone else's, and may have flaws that the plan can't be blamed for. `density` is
    in g/mm3. `color_scale` is what its colour stands for, if that came from `gradient`. `output` is the name of the
    output that it is in.
    """

    name: str
    guid: str
    body: Body
    layer: str | None = None
    color: tuple[float, float, float, float] | None = None
    part: str | None = None
    groups: tuple[Group, ...] = ()
    data: tuple[tuple[str, str], ...] = ()
    imported: bool = False
    material: str | None = None
    density: float | None = None
    color_scale: ColorScale | None = None
    output: str | None = None

    @property
    def kind(self) -> Kind:
        return SINGULAR.get(self.body.kind, self.body.kind)

    @property
    def closed(self) -> bool:
        """Whether it is a solid or a closed mesh."""
        return self.kind == "solid" or (isinstance(self.body, MeshBody) and self.body.closed)

    @property
    def mass(self) -> float | None:
        """In grams, if it is closed and has a density."""
        return self.density * self.body.mass.volume if self.density and self.closed else None

    @property
    def part_name(self) -> str:
        return self.part or self.name

    @property
    def label(self) -> str | None:
        return self.groups[-1].label if self.groups else None


class Assembly(NamedTuple):
    """A node of the tree: one instance of a group, which `frame` has moved. Its members are in their places."""

    name: str
    members: tuple[Assembly | Item, ...]
    frame: Matrix = IDENTITY
    label: str | None = None


class Drawings(NamedTuple):
    """Each function draws its sheets when it is first called, and is None if there would be none.

    `asked` has the Drawing outputs, which show the items whose guids are `shown`. `every` adds the other solids.
    """

    asked: Callable[[], list[Sheet]] | None = None
    every: Callable[[], list[Sheet]] | None = None
    shown: frozenset[str] = frozenset()


class Model(NamedTuple):
    """`items` are the leaves of the tree, each in its place. Geometry is in mm; `unit` is the plan's.

    `picture` is how the user wants it drawn.
    """

    title: str
    unit: str
    items: tuple[Item, ...]
    marks: tuple[Mark, ...] = ()
    tables: tuple[Table, ...] = ()
    picture: Picture | None = None
    drawings: Drawings = Drawings()

    @property
    def tree(self) -> Assembly:
        return Assembly(self.title, _members(self.items, 0))


def _members(items: Sequence[Item], depth: int) -> tuple[Assembly | Item, ...]:
    members: list[Assembly | Item] = []
    for held in _instances(items, depth):
        groups = held[0].groups
        if len(groups) > depth:
            label = groups[depth - 1].label if depth else None
            members.append(Assembly(groups[depth].name, _members(held, depth + 1), groups[depth].frame, label))
        else:
            members += held
    return tuple(members)


def _instances(items: Sequence[Item], depth: int) -> list[list[Item]]:
    """The items of each instance of a group at this depth, and each other item alone, in the order first seen.

    Members that have moved together are one instance. Those that have moved on their own, such as a lid that is
    opened, stay in the first instance that lacks them.
    """
    moved_together: dict[int | tuple[str, str, Matrix], list[Item]] = {}
    for index, item in enumerate(items):
        group = item.groups[depth] if len(item.groups) > depth else None
        moved_together.setdefault((group.name, group.source, group.frame) if group else index, []).append(item)
    instances: list[list[Item]] = []
    of_group: dict[tuple[str, str], list[list[Item]]] = {}
    # For each member of a group, the number of the first instance that may still lack it.
    vacancy: dict[tuple[str, str, int], int] = {}
    for key, held in moved_together.items():
        if isinstance(key, int):
            instances.append(held)
            continue
        members = [(*key[:2], item.groups[depth].member) for item in held]
        number = max(vacancy.get(member, 0) for member in members)
        vacancy.update(dict.fromkeys(members, number + 1))
        copies = of_group.setdefault(key[:2], [])
        if number == len(copies):
            copies.append([])
            instances.append(copies[-1])
        copies[number] += held
    return instances


def paths_of(items: Sequence[Item]) -> list[str]:
    """Each item's path, such as `car/axle[1]/wheel`. Members of a group that have one name are numbered."""
    paths: dict[int, str] = {}

    def walk(members: Sequence[Assembly | Item], prefix: str) -> None:
        names = [member.label or member.name for member in members]
        totals, seen = Counter(names), Counter[str]()
        for name, member in zip(names, members, strict=True):
            path = prefix + name + f"[{seen[name]}]" * (totals[name] > 1)
            seen[name] += 1
            if isinstance(member, Assembly):
                walk(member.members, path + "/")
            else:
                paths[id(member)] = path

    walk(_members(items, 0), "")
    return [paths[id(item)] for item in items]


def bounds_of(items: Iterable[Item]) -> tuple[Vec, Vec]:
    return around([item.body.bounds for item in items])
