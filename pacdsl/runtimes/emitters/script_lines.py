"""The lines of a script's `build`: which shapes get variables, and which become loops."""

from __future__ import annotations

import keyword
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions import ITEM
from pacdsl.compiler.values import Shape
from pacdsl.dsl import types
from pacdsl.dsl.terms import Define, Input
from pacdsl.runtimes.builder.graph import Failure
from pacdsl.runtimes.emitters.script_layout import WIDTH, wrapped
from pacdsl.runtimes.emitters.script_text import PLACEMENT_KEYS, Placement, comments_of, printable
from pacdsl.runtimes.run import Run

_RESERVED = {"list", "at", "__debug__", *PLACEMENT_KEYS, *keyword.kwlist}
# A longer expression gets a variable. A chain of method calls reads well, a call to a line, for longer.
_INLINE_WIDTH, _CHAIN_WIDTH = 70, 900
# An outline with more text than this gets a function of its own, below `build`.
_LONG_OUTLINE = 500
_SIZE = re.compile(r"\b([dh])=([^,)]+)")
# This many copies of one shape are written as a loop.
_LOOP = 3

# A node, or lists of them to any depth.
Nodes = Node | list["Nodes"]
# A call such as `cf.box(1, 2, 3)`, which is the node's `code`.
PRIMITIVE = Op("primitive", dict)


class Step(NamedTuple):
    """How a script makes one node.

    One with a `placement` only moves its operand. One that is stored has `data`, a `reason` for that, and the name of
    the script's function that reads it. One that `stands_alone` is never written within another.
    """

    form: str
    operands: tuple[Node, ...] = ()
    placement: Placement | None = None
    data: str = ""
    reason: str = ""
    reader: str = "stored"
    stands_alone: bool = False


class Dialect(NamedTuple):
    """The names that a script needs for itself, and how it writes a move of a shape."""

    names: Collection[str]
    moved: Callable[[str, Placement], str]


def plan_shapes(run: Run) -> tuple[dict[str, Nodes], dict[str, Nodes]]:
    """The nodes of the steps that are geometry, and those of the outputs that are, by name."""
    assert run.plan_builder
    builder, built_as = run.plan_builder.builder, run.plan_builder.built_as
    roots = [shape.node for output in run.outputs for shape in output.shapes.values()]
    # The plain graph is preferred, because it has every named step.
    builder.build(roots)

    def nodes_of(value: Any) -> Nodes:
        if not isinstance(value, Shape):
            return list(map(nodes_of, value))
        node = value.node
        return built_as.get(node, node) if isinstance(builder.results.get(node.key), Failure) else node

    values, live = run.evaluation.values, run.evaluation.live
    bindings = [step.binding for step in run.program.instructions if isinstance(step, Define | Input)]
    named = {
        binding.name: nodes_of(values[binding])
        for binding in bindings
        if binding.type.innermost in types.GEOMETRY and binding in live
    }
    outputs = {
        output.binding.name: nodes_of(output.value)
        for output in run.outputs
        if output.binding.type.innermost in types.GEOMETRY
    }
    return named, outputs


def leaves_of(nodes: Any) -> list[Any]:
    return [leaf for member in nodes for leaf in leaves_of(member)] if isinstance(nodes, list) else [nodes]


def identifier(name: str, taken: Callable[[str], bool] = lambda name: False) -> str:
    plain = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", name))
    plain = plain if plain.isidentifier() else "step"
    while plain in _RESERVED or taken(plain):
        plain += "_"
    return plain


class BuildFunction:
    """The lines of `build`. A shape that has no name and serves once is written in place, if it is short."""

    def __init__(self, steps: Mapping[str, Step], roots: Sequence[Node], dialect: Dialect) -> None:
        self.lines: list[str] = []
        self.variables: dict[str, str] = {}
        self.stored: dict[str, str] = {}
        self.outlines: list[str] = []
        self._steps, self._moved = steps, dialect.moved
        self._code: dict[str, str] = {}
        self._taken = set(dialect.names)
        # The keys of the nodes that a variable holds, and each named list by the key of its first member.
        self._held: set[str] = set()
        self._lists: dict[str, tuple[str, list[str]]] = {}
        self._numbers: Counter[str] = Counter()
        # Edges must be selected from the very shape that is blended, so that shape needs a variable.
        self._selected_from: set[str] = set()
        # The shapes that a method is called on, as in `shape.cut(tool)`.
        self._chained: set[str] = set()
        self._servings = Counter(root.key for root in roots)
        for key in (waiting := list(self._servings)):
            if steps[key].form.count("{0}") > 1:
                self._selected_from.add(steps[key].operands[0].key)
            elif steps[key].form.startswith("{0}.") and steps[key].placement is None:
                self._chained.add(steps[key].operands[0].key)
            for operand in steps[key].operands:
                waiting += [operand.key] * (operand.key not in self._servings)
                self._servings[operand.key] += 1

    def write_plan(self, run: Run, named: Mapping[str, Nodes], outputs: Collection[str]) -> None:
        """Writes the plan's title and parameters, and then, with their comments, the steps that the roots need."""
        comments = comments_of(run.program)
        settings = ", ".join(f"{parameter['name']} = {parameter['shown']}" for parameter in run.report["parameters"])
        about = printable(run.program.title + f", with {settings}" * bool(settings))
        self.lines += [*(f"# {line}" for line in textwrap.wrap(about, WIDTH - 6)), *comments[""]]
        for name, nodes in named.items():
            leaves = leaves_of(nodes)
            if name in outputs or (leaves and all(node.key in self._servings for node in leaves)):
                self.lines += [""] * bool(comments[name]) + comments[name]
                self._assign(name, nodes)

    def expression(self, nodes: Nodes) -> str:
        for node in leaves_of(nodes):
            self._define(node, "shape", None)
        return self._value(nodes)

    def source(self, ending: Sequence[str]) -> list[str]:
        """The definitions of `build`, which ends with these lines, and of its long outlines."""
        return ["def build():\n" + textwrap.indent("\n".join([*self.lines, *ending]), "    "), *self.outlines]

    def stored_source(self) -> list[str]:
        rows = "".join(f'    "{key}": "{data}",\n' for key, data in self.stored.items())
        return [f"STORED = {{\n{rows}}}"] * bool(rows)

    def _assign(self, name: str, nodes: Nodes) -> None:
        leaves = leaves_of(nodes)
        for node in leaves:
            self._define(node, name, nodes.key if isinstance(nodes, Node) else None)
        variable = self.variables[name] = self._variable(name, self._value(nodes))
        for path, node in _indexed(nodes):
            self._code[node.key] = variable + path
        self._held.update(node.key for node in leaves)
        if leaves and leaves == nodes:
            keys = [node.key for node in leaves]
            self._lists[keys[0]] = variable, keys
            if len(keys) > _LOOP:
                self._lists.setdefault(keys[1], (f"{variable}[1:]", keys[1:]))

    def _variable(self, name: str, code: str) -> str:
        self._taken.add(variable := identifier(name, self._taken.__contains__))
        self.lines += wrapped(f"{variable} = ", code)
        return variable

    def _define(self, root: Node, name: str, own: str | None) -> None:
        """The node with the key `own` is about to get the step's name. A chain may be too long for recursion."""
        waiting = [root]
        while waiting:
            step = self._steps[(node := waiting[-1]).key]
            if needed := [operand for operand in step.operands if operand.key not in self._code]:
                waiting += reversed(needed)
            elif waiting.pop().key not in self._code:
                code = self._expression(step, name)
                cheap = node.op in (PRIMITIVE, ITEM) or step.placement is not None
                shared = node.key in self._selected_from or (self._servings[node.key] > 1 and not cheap)
                widest = _CHAIN_WIDTH if node.key in self._chained else _INLINE_WIDTH
                long = len(code) > widest and step.placement is None
                if node.key != own and (shared or long or step.data or step.stands_alone):
                    self._numbers[name] += 1
                    code = self._variable(f"{name}_{self._numbers[name]}", code)
                    self._held.add(node.key)
                self._code[node.key] = code

    def _expression(self, step: Step, name: str) -> str:
        if step.data:
            self.stored[key := f"{name} {len(self.stored) + 1}"] = step.data
            self.lines.append(f'# "{key}" is stored as data, because {step.reason}.')
            return step.form.format(f'{step.reader}("{key}")')
        if not step.operands and len(step.form) > _LONG_OUTLINE:
            self._taken.add(function := identifier(f"{name}_outline", self._taken.__contains__))
            self.outlines.append("\n    ".join([f"def {function}():", *wrapped("return ", step.form)]))
            return f"{function}()"
        several = {"rest": step.operands[1:], "all": step.operands}
        listed = {key: ", ".join(self._listed(nodes)) for key, nodes in several.items() if f"{{{key}}}" in step.form}
        form = step.form
        for key, text in list(listed.items()):
            # A list that is given whole needn't be unpacked into another.
            if f"[{{{key}}}]" in form and len(self._listed(several[key])) == 1 and text.startswith("*"):
                form, listed[key] = form.replace(f"[{{{key}}}]", f"{{{key}}}"), text[1:]
        return form.format(*(self._code[operand.key] for operand in step.operands), **listed)

    def _value(self, nodes: Nodes) -> str:
        if isinstance(nodes, Node):
            return self._code[nodes.key]
        parts = self._listed(leaves) if (leaves := leaves_of(nodes)) == nodes else list(map(self._value, nodes))
        return parts[0][1:] if len(parts) == 1 and parts[0].startswith("*") else f"[{', '.join(parts)}]"

    def _listed(self, nodes: Sequence[Node]) -> list[str]:
        """As arguments. A named list goes by its name, and copies of one shape become a loop."""
        keys = [node.key for node in nodes]
        for start, key in enumerate(keys):
            variable, members = self._lists.get(key, ("", []))
            if members and keys[start : start + len(members)] == members:
                return [*self._listed(nodes[:start]), f"*{variable}", *self._listed(nodes[start + len(members) :])]
        parts: list[str] = []
        sources = list(map(self._source, nodes))
        # A shape that stands before its own moved copies is one of them, as in the result of `around`.
        originals = {at for at, source in enumerate(sources[1:]) if source == (self._code[keys[at]], False)}
        for (source, is_item), group in groupby(range(len(nodes)), lambda at: sources[at + (at in originals)]):
            places = list(group)
            run = [nodes[at] for at in places]
            if not source or len(run) < _LOOP:
                parts += [self._code[node.key] for node in run]
            elif is_item:
                indices = [node.args["index"] for node in run]
                whole = indices == list(range(len(run)))
                parts.append(f"*{source}[:{len(run)}]" if whole else f"*[{source}[at] for at in {indices}]")
            else:
                placements = [{} if at in originals else self._arguments(nodes[at]) for at in places]
                parts.append("*" + _loop(source, placements, self._moved))
        return parts

    def _source(self, node: Node) -> tuple[str, bool]:
        """What a node is a copy or an item of, unless it has a name; and whether it is an item."""
        step = self._steps[node.key]
        if node.key in self._held or step.data or (node.op is not ITEM and step.placement is None):
            return "", False
        code = self._code[step.operands[0].key]
        # Cylinders of several sizes are one shape here.
        return _SIZE.sub(r"\1={\1}", code) if step.operands[0].op is PRIMITIVE else code, node.op is ITEM

    def _arguments(self, node: Node) -> dict[str, str]:
        step = self._steps[node.key]
        return dict(_SIZE.findall(step.operands[0].args.get("code", "")), **(step.placement or {}))


def _indexed(nodes: Nodes, path: str = "") -> Iterator[tuple[str, Node]]:
    if isinstance(nodes, Node):
        yield path, nodes
    else:
        for index, member in enumerate(nodes):
            yield from _indexed(member, f"{path}[{index}]")


def _loop(shape: str, placements: Sequence[Placement], moved: Callable[[str, Placement], str]) -> str:
    keys = ("d", "h", *PLACEMENT_KEYS)
    varying = [key for key in keys if len({placement.get(key) for placement in placements}) > 1] or ["x"]
    rows = [", ".join(placement.get(key, "0") for key in varying) for placement in placements]
    values = ", ".join(f"({row})" if len(varying) > 1 else row for row in rows)
    arguments = {**placements[0], **{key: key for key in varying}}
    copy = moved(shape.format(**arguments), arguments)
    return f"[{copy} for {', '.join(varying)} in [{values}]]"
