"""Which statements differ between two plans, and which steps merely come out differently. It needs no kernel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from hashlib import blake2b
from typing import Any

from pacdsl.compiler.checking import check
from pacdsl.compiler.display import show
from pacdsl.compiler.graph import Node, inputs_first
from pacdsl.compiler.values import UNKNOWN, Shape
from pacdsl.dsl import syntax
from pacdsl.dsl.dependencies import CALLED, definitions
from pacdsl.dsl.parser import parse
from pacdsl.dsl.parsing.tokens import tokenize
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Binding, Define, Input
from pacdsl.dsl.units import reporting_in
from pacdsl.runtimes.host import LocalHost

Json = dict[str, Any]


class Version:
    """One of the two plans. It takes those of `parameters` that it has. It raises a Fault if it can't be read."""

    def __init__(self, plan: str, parameters: Mapping[str, str]) -> None:
        self.host = LocalHost()
        self.source = self.host.plan(plan)
        found = definitions(parse(self.source)[0].statements)
        self.parameters = {name: text for name, text in parameters.items() if isinstance(found.get(name), syntax.Param)}
        self.program, self.evaluation, _ = check(self.source, self.host, self.parameters, to_build=True)
        self.definitions = definitions(self.program.module.statements)
        meanings = dict(self.program.mentions)
        self.bindings = {
            key: meanings[statement.name.span]
            for key, statement in self.definitions.items()
            if statement.name and statement.name.span in meanings
        }
        self._keys = {binding: key for key, binding in self.bindings.items()}
        self._nodes: dict[Node, str] = {}

    @cached_property
    def marks(self) -> dict[str, str]:
        """For each name, a hash that is the same in both plans if its value is.

        Of a function, or a value that needs a kernel, it is a hash of its definition and of what that reads."""
        marks: dict[str, str] = {}
        valued = {
            instruction.binding for instruction in self.program.instructions if isinstance(instruction, Define | Input)
        }
        for key, binding in self.bindings.items():
            value = self.evaluation.values.get(binding, UNKNOWN) if binding in valued else UNKNOWN
            if value is UNKNOWN:
                read = sorted((name, mark or marks.get(name, "")) for name, mark in self._reads(binding).items())
                marks[key] = _hashed((form(self.definitions[key]), self.program.unit, read))
            else:
                marks[key] = _hashed(self._content(value))
        return marks

    def inputs(self, key: str) -> dict[str, str]:
        """The marks of the names that a definition reads."""
        found = self._reads(self.bindings[key]) if key in self.bindings else {}
        return {name: mark or self.marks[name] for name, mark in found.items()}

    def _reads(self, binding: Binding) -> dict[str, str | None]:
        """Through local names, to the plan's own definitions and to libraries' functions, which come with a mark."""
        found: dict[str, str | None] = {}
        called: dict[str, list[str]] = {}
        seen, waiting = {binding}, [binding]
        while waiting:
            for read in waiting.pop().reads - seen:
                seen.add(read)
                if read in self._keys:
                    found[self._keys[read]] = None
                    continue
                waiting.append(read)
                if read.role == "function" and read.span and read.span.source is not self.source:
                    called.setdefault(read.name + CALLED, []).append(self._library_marks[read.span.source.path])
        # Every plan that is built goes by the one name.
        return found | {name: _hashed(sorted(marks)) for name, marks in called.items()}

    @cached_property
    def _library_marks(self) -> dict[str, str]:
        return {source.path: _hashed(form(parse(source)[0].statements)) for source in self.host.sources.values()}

    def _content(self, value: Any) -> Any:
        if isinstance(value, Shape):
            # A group's source is made from keys, which have the paths of files in them.
            groups = tuple(group._replace(source="") for group in value.style.groups)
            return self._content(value.node), value.style._replace(groups=groups)
        if isinstance(value, dict):
            return sorted((name, self._content(field)) for name, field in value.items())
        if isinstance(value, Node):
            for node in inputs_first([value], skip=self._nodes.__contains__):
                # Unlike a node's key, this knows a file by its digest alone: the plans may be in two folders.
                args = sorted((name, self._content(argument)) for name, argument in node.args.items() if name != "path")
                self._nodes[node] = _hashed(
                    (node.op.name, node.kind, args, [self._nodes[operand] for operand in node.inputs])
                )
            return self._nodes[value]
        if isinstance(value, list | tuple):
            return [self._content(member) for member in value]
        # 0.1 + 0.2 is 0.3, and 5 is 5.0.
        return f"{round(value, 9) + 0.0:.13g}" if type(value) in (int, float) else value

    def described(self, key: str) -> Json:
        statement, binding = self.definitions[key], self.bindings.get(key)
        value = self.evaluation.values.get(binding, UNKNOWN) if binding else UNKNOWN
        shown = None
        if binding and value is not UNKNOWN and not (binding.type.holds_geometry or binding.type.is_error):
            with reporting_in(self.program.unit):
                shown = None if binding.type.innermost.name in ("Query", "Segment") else show(value, binding.type)
        return {**_placed(statement), "shown": shown}


def _hashed(content: object) -> str:
    return blake2b(repr(content).encode(), digest_size=16).hexdigest()


def _placed(statement: syntax.Statement) -> Json:
    return {"line": statement.span.location().line, "source": "\n".join(statement.span.text.splitlines())}


def form(node: object) -> Any:
    """A tree without its layout, comments, brackets that change nothing, or the order of its labelled arguments."""
    match node:
        case syntax.Group():
            return form(node.inner)
        case syntax.Number():
            return ("Number", float(node.value), node.unit)
        case syntax.Chain():
            first = form(node.first)
            links = [(link.operator, form(link.operand)) for link in node.links]
            return (*first, *links) if first[0] == "Chain" else ("Chain", first, *links)
        case syntax.Call():
            labelled = sorted(
                (argument for argument in node.arguments if argument.label), key=lambda argument: form(argument.label)
            )
            return (
                "Call",
                node.function.text,
                form((*(argument for argument in node.arguments if not argument.label), *labelled)),
            )
        case syntax.Output(value=syntax.Expr() as value):
            return form(syntax.Step(node.span, node.name, None, value))
        case syntax.Broken():
            return (
                "Broken",
                *(token.text for token in tokenize(node.span.text) if token.kind not in ("\n", "COMMENT")),
            )
        case syntax.Expr() | syntax.Statement():
            return (type(node).__name__, *(form(child) for child in vars(node).values() if not isinstance(child, Span)))
        case tuple():
            return tuple(map(form, node))
    return node


def compare_plans(old: Version, new: Version) -> Json:
    """`parameters`, `steps` (with functions) and the other `statements`, each without those that are as they were."""
    found: Json = {"parameters": [], "steps": [], "statements": list(_other_statements(old, new))}
    for key in dict.fromkeys([*new.definitions, *old.definitions]):
        if status := _status(key, old, new):
            entry: Json = {"name": key, "status": status}
            for side, version in (("old", old), ("new", new)):
                entry[side] = version.described(key) if key in version.definitions else None
            if status == "affected":
                entry["because"] = _causes(key, old, new)
            is_parameter = isinstance(new.definitions.get(key) or old.definitions[key], syntax.Param)
            found["parameters" if is_parameter else "steps"].append(entry)
    return found


def _status(key: str, old: Version, new: Version) -> str | None:
    if key not in old.definitions or key not in new.definitions:
        return "added" if key in new.definitions else "removed"
    if form(old.definitions[key]) != form(new.definitions[key]):
        return "changed"
    return "affected" if old.marks.get(key) != new.marks.get(key) else None


def _causes(key: str, old: Version, new: Version) -> list[str]:
    """Empty if it is none of the plan's names, but its `units` or a file that it reads."""
    before, after = old.inputs(key), new.inputs(key)
    return sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))


def _other_statements(old: Version, new: Version) -> Iterator[Json]:
    def nameless(version: Version) -> list[tuple[Any, syntax.Statement]]:
        defining = set(version.definitions.values())
        return [
            (form(statement), statement)
            for statement in version.program.module.statements
            if statement not in defining and not isinstance(statement, syntax.Output)
        ]

    before, after = nameless(old), nameless(new)
    for status, these, those in (("removed", before, after), ("added", after, before)):
        spare = Counter(shape for shape, _ in those)
        for shape, statement in these:
            spare[shape] -= 1
            if spare[shape] < 0:
                yield {"status": status, **_placed(statement)}
