"""A plan's outputs: building them, judging them, and describing them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from math import fsum
from textwrap import shorten
from typing import Any, NamedTuple

from pacdsl.compiler import instructions
from pacdsl.compiler.color_scales import ColorScales
from pacdsl.compiler.display import plain, show
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.graph import Node
from pacdsl.compiler.guids import guid
from pacdsl.compiler.instructions import TRANSFORM, UNION
from pacdsl.compiler.optimiser.prisms import is_plain_prism
from pacdsl.compiler.tables.columns import Table, table_of
from pacdsl.compiler.values import UNKNOWN, Shape, indexed, leaves
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.terms import Binding, Result
from pacdsl.runtimes.analysis.output_checks import judge_output
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.formats.model import Item
from pacdsl.runtimes.kernel.body import Body, BrepBody
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.report.imports import imported_parts, imported_sources, made_from_imports
from pacdsl.runtimes.report.properties import figures

_MOST_FAULTS = 5
_ROWS_SHOWN = 100


class Part(NamedTuple):
    """A shape as files hold it. `name` is its step's, with subscripts."""

    name: str
    shape: Shape
    item: Item


class Output(NamedTuple):
    """`shapes` are by name with subscripts; `items` go with them. Both are empty unless it is geometry.

    `parts` are the same shapes, but that a STEP file's assembly, which `load` gives as one solid, is in its parts.
    """

    binding: Binding
    guid: str
    value: Any
    shapes: dict[str, Shape]
    items: tuple[Item, ...]
    parts: tuple[Part, ...]
    table: Table | None = None
    # The solids that a drawing shows, unless they are outputs themselves.
    drawn: tuple[Part, ...] = ()

    def to_json(self) -> dict[str, Any]:
        of_type = self.binding.type
        head: dict[str, Any] = {"name": self.binding.name, "guid": self.guid, "type": str(of_type)}
        if self.table:
            head["table"] = {"headings": self.table.headings, "rows": self.table.rows[:_ROWS_SHOWN]}
        if of_type.innermost not in types.GEOMETRY:
            return {**head, "value": plain(self.value, of_type), "shown": show(self.value, of_type)}
        entry = {**head, **_described(self.items)}
        if of_type.depth:
            entry["items"] = [
                {"name": name, "guid": item.guid, "type": str(of_type.innermost), **_described([item])}
                for name, item in zip(self.shapes, self.items, strict=True)
            ]
        return entry


def shown_parts(outputs: Sequence[Output]) -> list[Part]:
    """What a picture of the outputs shows: their shapes or, if they have none, the parts that their drawings show."""
    parts = [part for output in outputs for part in output.parts]
    return parts or [part for output in outputs for part in output.drawn]


def _described(items: Sequence[Item]) -> dict[str, Any]:
    bodies, masses = [item.body for item in items], [item.mass for item in items if item.mass is not None]
    weighed = bool(items) and len(masses) == len(items)
    entry = figures(bodies, [item.density or 0.0 for item in items] if weighed else None)
    if weighed:
        entry["mass"] = fsum(masses)
    if len(materials := {item.material for item in items}) == 1 and (material := materials.pop()):
        entry["material"] = material
    return {**entry, "valid": all(body.valid for body in bodies)}


def item_of(name: str, guid: str, shape: Shape, body: Body) -> Item:
    """`name` is the step's, with the subscripts of a member of a list."""
    style = shape.style
    output = name.partition("[")[0]
    part = style.name or style.part or output
    name = part if style.name or (style.groups and style.part) else name
    item = Item(name, guid, body, style.layer, style.color, part, style.groups, style.data)
    return item._replace(material=style.material, density=style.density, output=output)


def build_outputs(evaluation: Evaluation, plan_builder: PlanBuilder) -> list[Output]:
    """Builds the plan's outputs, and gives those that have no error."""
    program = evaluation.program
    wanted = [
        (instruction.binding, evaluation.values.get(instruction.binding, UNKNOWN))
        for instruction in program.instructions
        if isinstance(instruction, Result)
    ]
    shapes = {
        binding: {binding.name + at: member for at, member in indexed(value) if isinstance(member, Shape)}
        for binding, value in wanted
    }
    plan_builder.settle([member.node for members in shapes.values() for member in members.values()])
    imported = made_from_imports([member.node for members in shapes.values() for member in members.values()])
    scales = ColorScales(evaluation)

    def part_of(name: str, shape: Shape) -> Part:
        item = item_of(name, guid(program.title, name), shape, plan_builder.body(shape.node))
        if shape.style.gradient:
            item = item._replace(color_scale=scales.of(shape.style.gradient))
        return Part(name, shape, item._replace(imported=True) if shape.node in imported else item)

    outputs = []
    output_nodes = {member.node for members in shapes.values() for member in members.values()}
    for binding, value in wanted:
        if value is not UNKNOWN and all(plan_builder.sound(shape.node) for shape in shapes[binding].values()):
            members = [part_of(name, shape) for name, shape in shapes[binding].items()]
            parts = []
            for member in members:
                pieces = imported_parts(member.shape, plan_builder)
                imported.update(piece.node for piece in pieces)
                parts += [part_of(f"{member.name}[{at}]", piece) for at, piece in enumerate(pieces)] or [member]
            items = tuple(member.item for member in members)
            table = table_of(binding.name, value, binding.type, program.unit) if binding.type.is_table else None
            output = Output(
                binding, guid(program.title, binding.name), value, shapes[binding], items, tuple(parts), table
            )
            if binding.type.innermost == types.DRAWING:
                drawn = [part for drawing in leaves(value) for part in drawing.parts if part.node not in output_nodes]
                imported.update(made_from_imports([part.node for part in drawn]))
                plan_builder.settle([part.node for part in drawn])
                names = plan_builder.uses.names
                output = output._replace(
                    drawn=tuple(part_of(names.get(part.node, binding.name), part) for part in drawn)
                )
            outputs.append(output)
    return outputs


def judge(output: Output, plan_builder: PlanBuilder) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    if output.binding.type.innermost in types.GEOMETRY and not output.items:
        found.append(
            Fault("empty-list", f"`{output.binding.name}` is an empty list", severity="warning").at(output.binding.span)
        )
    # A placed copy has the faults of its original.
    judged: set[str] = set()
    for name, shape, item in (*output.parts, *output.drawn):
        built = plan_builder.built_as[shape.node]
        original = (built.inputs[0] if built.op is TRANSFORM else built).key
        if item.body.kind != "solid" or original in judged or is_plain_prism(built) or len(found) >= _MOST_FAULTS:
            continue
        if len(judged) % 64 == 0:
            plan_builder.announce(f"the check of `{name}`", plan_builder.uses.of[shape.node])
        judged.add(original)
        parts = partial(_parts, shape.node, plan_builder) if _last_union(shape.node) else None
        sources = partial(imported_sources, shape.node, plan_builder) if item.imported else list
        try:
            with kernel_trying(f"check that `{name}` is one sound solid"):
                faults = list(judge_output(name, item.body.as_brep(), parts, sources))
        except Fault as failure:
            faults = [failure]
        found += [_blamed(shape.node, fault, plan_builder) for fault in faults]
    return found


def _blamed(node: Node, fault: Fault, plan_builder: PlanBuilder) -> Diagnostic:
    """Pieces that are apart are shown at the operation since which they have been."""
    while fault.code == "disconnected" and _carries_on(node) and plan_builder.body(node.inputs[0]).counts.pieces > 1:
        node = node.inputs[0]
    return plan_builder.uses.of[node].diagnostic(fault)


def _carries_on(node: Node) -> bool:
    """Whether the node is its first input, changed or moved."""
    return node.op.modifies_first or node.op is TRANSFORM


def _last_union(node: Node) -> Node | None:
    while _carries_on(node) and node.inputs[0].kind == "solid":
        node = node.inputs[0]
    return node if node.op is UNION else None


def _parts(node: Node, plan_builder: PlanBuilder) -> list[tuple[str, BrepBody]]:
    return [(name, plan_builder.body(part)) for name, part in _operands(node, plan_builder)]


def _operands(root: Node, plan_builder: PlanBuilder) -> Iterator[tuple[str, Node]]:
    """The operands of the unions that a node is made from, each named, and placed as it is in the end."""
    waiting: list[tuple[Node, tuple[Node, ...]]] = [(root, ())]
    seen = set()
    while waiting:
        node, placements = waiting.pop()
        # A placed copy with a name of its own, such as `arms[2]`, is one part.
        whole = node is not root and node.op is TRANSFORM and node in plan_builder.uses.names
        if whole or node in seen or not _last_union(node):
            name = plan_builder.uses.names.get(node) or shorten(
                plan_builder.uses.of[node].span.text, 50, placeholder="..."
            )
            for placement in placements:
                node = instructions.transform(node, placement.args["matrix"])
            yield name, node
            continue
        seen.add(node)
        while node.op is not UNION:
            placements = (node, *placements) if node.op is TRANSFORM else placements
            node = node.inputs[0]
        waiting += [(operand, placements) for operand in reversed(node.inputs)]
