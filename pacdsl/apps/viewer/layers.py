"""Groups of shapes that the page shows or hides together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from pacdsl.apps.viewer.drawing import draw
from pacdsl.compiler.values import Shape, indexed
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.formats.model import Assembly, Item, Model
from pacdsl.runtimes.report.outputs import Output, item_of

Role = Literal["model", "added", "removed", "matched", "context"]
_MOST_IN_A_TREE = 5000


class Layer(NamedTuple):
    """`shapes` are by name with subscripts. `id` tells a layer from the others of a run, and stays across runs."""

    id: str
    shapes: Mapping[str, Shape]
    role: Role = "model"
    pickable: bool = True

    @property
    def key(self) -> str:
        """Equal for layers with equal drawings."""
        content = [(shape.node.key, shape.style.color) for shape in self.shapes.values()]
        return blake2b(repr(content).encode(), digest_size=12).hexdigest()

    def items(self, plan_builder: PlanBuilder) -> list[tuple[Shape, Item]]:
        """Those that aren't empty."""
        return [
            (shape, item_of(name, "", shape, body))
            for name, shape in self.shapes.items()
            if (body := plan_builder.body(shape.node)).counts.pieces
        ]

    def to_json(self, plan_builder: PlanBuilder, known: Collection[str]) -> dict[str, Any]:
        """The drawing is left out if the page has one with the same key."""
        entry: dict[str, Any] = {"id": self.id, "role": self.role, "pickable": self.pickable, "key": self.key}
        if entry["key"] not in known:
            items = [item for _, item in self.items(plan_builder)]
            entry["drawing"] = draw(items) if items else None
        return entry

    def tree(self, plan_builder: PlanBuilder) -> list[dict[str, Any]]:
        """Its groups, and in them its parts with their places among `items`. Empty unless it is an assembly."""
        shapes = self.shapes.values()
        items = [item for _, item in self.items(plan_builder)]
        named = len(items) > 1 and any(shape.style.name for shape in shapes)
        if len(items) > _MOST_IN_A_TREE or not (named or any(item.groups for item in items)):
            return []
        places = {id(item): index for index, item in enumerate(items)}

        def branch(member: Assembly | Item) -> dict[str, Any]:
            if isinstance(member, Assembly):
                return {"name": member.name, "members": [branch(inner) for inner in member.members]}
            return {"name": member.name, "item": places[id(member)]}

        members = Model("", "", tuple(items)).tree.members
        # The output's own row stands for a group that holds all of it.
        if len(members) == 1 and isinstance(members[0], Assembly):
            members = members[0].members
        return [branch(member) for member in members]


def shapes_in(name: str, value: Any) -> dict[str, Shape]:
    return {name + subscripts: member for subscripts, member in indexed(value) if isinstance(member, Shape)}


def layers_of(output: Output) -> list[Layer]:
    """One for each layer that `style` put its members on."""
    groups: defaultdict[str | None, dict[str, Shape]] = defaultdict(dict)
    for name, shape, _ in output.parts:
        groups[shape.style.layer][name] = shape
    name = output.binding.name
    return [Layer(f"{name} · {on}" if on and len(groups) > 1 else name, shapes) for on, shapes in groups.items()]
