"""The lines of a CadQuery script's `build`: which shapes get variables, and which become loops."""

from __future__ import annotations

import keyword
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import ITEM
from pacdsl.runtimes.emitters.cadquery_forms import HELPERS
from pacdsl.runtimes.emitters.cadquery_primitives import PLACEMENT_KEYS, moved
from pacdsl.runtimes.emitters.cadquery_steps import PRIMITIVE, Step

_RESERVED = {"cf", "list", "at", "__debug__", *HELPERS, *PLACEMENT_KEYS, *keyword.kwlist}
WIDTH, _INLINE_WIDTH = 120, 70
# An outline with more text than this gets a function of its own, below `build`.
_LONG_OUTLINE = 500
_SIZE = re.compile(r"\b([dh])=([^,)]+)")
# This many copies of one shape are written as a loop.
_LOOP = 3

# A node, or lists of them to any depth.
Nodes = Node | list["Nodes"]


def leaves_of(nodes: Any) -> list[Any]:
    return [leaf for member in nodes for leaf in leaves_of(member)] if isinstance(nodes, list) else [nodes]


def identifier(name: str, taken: Callable[[str], bool] = lambda name: False) -> str:
    plain = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", name))
    plain = plain if plain.isidentifier() else "step"
    while plain in _RESERVED or taken(plain):
        plain += "_"
    return plain


def wrapped(line: str) -> list[str]:
    """Broken after commas and before `for`, which are all within brackets, but not within a short pair of them."""
    unbroken = r"\([^()]{0,60}\)|(?<= )for .*? in |(?<!,) (?!for )"
    glued = re.sub(unbroken, lambda match: match[0].replace(" ", "\0"), line)
    pieces = textwrap.wrap(glued, WIDTH - 4, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
    return [piece.replace("\0", " ") for piece in pieces]


class BuildFunction:
    """The lines of `build`. A shape that has no name and serves once is written in place, if it is short."""

    def __init__(self, steps: Mapping[str, Step], roots: Sequence[Node]) -> None:
        self.lines: list[str] = []
        self.variables: dict[str, str] = {}
        self.stored: dict[str, str] = {}
        self.outlines: list[str] = []
        self._steps = steps
        self._code: dict[str, str] = {}
        self._taken: set[str] = set()
        # The keys of the nodes that a variable holds, and each named list by the key of its first member.
        self._held: set[str] = set()
        self._lists: dict[str, tuple[str, list[str]]] = {}
        self._numbers: Counter[str] = Counter()
        # Edges must be selected from the very shape that is blended, so that shape needs a variable.
        self._selected_from: set[str] = set()
        self._servings = Counter(root.key for root in roots)
        for key in (waiting := list(self._servings)):
            if steps[key].form.count("{0}") > 1:
                self._selected_from.add(steps[key].operands[0].key)
            for operand in steps[key].operands:
                waiting += [operand.key] * (operand.key not in self._servings)
                self._servings[operand.key] += 1

    def needs(self, nodes: Nodes) -> bool:
        return bool(leaves := leaves_of(nodes)) and all(node.key in self._servings for node in leaves)

    def assign(self, name: str, nodes: Nodes) -> None:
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
        self.lines += wrapped(f"{variable} = {code}")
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
                long = len(code) > _INLINE_WIDTH and step.placement is None
                if node.key != own and (shared or long or step.data):
                    self._numbers[name] += 1
                    code = self._variable(f"{name}_{self._numbers[name]}", code)
                    self._held.add(node.key)
                self._code[node.key] = code

    def _expression(self, step: Step, name: str) -> str:
        if step.data:
            self.stored[key := f"{name} {len(self.stored) + 1}"] = step.data
            self.lines.append(f'# "{key}" is stored as data, because {step.reason}.')
            return step.form.format(f'stored("{key}")')
        if not step.operands and len(step.form) > _LONG_OUTLINE:
            self._taken.add(function := identifier(f"{name}_outline", self._taken.__contains__))
            self.outlines.append("\n    ".join([f"def {function}():", *wrapped(f"return {step.form}")]))
            return f"{function}()"
        several = {"rest": step.operands[1:], "all": step.operands}
        listed = {key: ", ".join(self._listed(nodes)) for key, nodes in several.items() if f"{{{key}}}" in step.form}
        return step.form.format(*(self._code[operand.key] for operand in step.operands), **listed)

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
        for (source, is_item), group in groupby(nodes, self._source):
            run = list(group)
            if not source or len(run) < _LOOP:
                parts += [self._code[node.key] for node in run]
            elif is_item:
                indices = [node.args["index"] for node in run]
                whole = indices == list(range(len(run)))
                parts.append(f"*{source}[:{len(run)}]" if whole else f"*[{source}[at] for at in {indices}]")
            else:
                parts.append("*" + _loop(source, list(map(self._arguments, run))))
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


def _loop(shape: str, placements: Sequence[Mapping[str, str]]) -> str:
    keys = ("d", "h", *PLACEMENT_KEYS)
    varying = [key for key in keys if len({placement.get(key) for placement in placements}) > 1] or ["x"]
    rows = [", ".join(placement.get(key, "0") for key in varying) for placement in placements]
    values = ", ".join(f"({row})" if len(varying) > 1 else row for row in rows)
    arguments = {**placements[0], **{key: key for key in varying}}
    copy = moved(shape.format(**arguments), arguments)
    return f"[{copy} for {', '.join(varying)} in [{values}]]"
