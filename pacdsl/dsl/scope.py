"""The names in sight while one file is checked, and what to say about one that isn't."""

from __future__ import annotations

import math
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

from pacdsl.dsl import spelling, syntax, types
from pacdsl.dsl.dependencies import CALLED, Mentions, definitions
from pacdsl.dsl.diagnostics import Diagnostic, Fix, error, replacement
from pacdsl.dsl.host import SHIPPED, Host
from pacdsl.dsl.signatures import Builtins, Callee
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Binding, Function, Invalid, Role, Term
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import ANGLE_UNITS, LENGTH_UNITS

CONSTANTS = {
    "pi": (types.NUMBER, math.pi),
    "X": (types.DIRECTION, (1.0, 0.0, 0.0)),
    "Y": (types.DIRECTION, (0.0, 1.0, 0.0)),
    "Z": (types.DIRECTION, (0.0, 0.0, 1.0)),
}
# Past this many, a plan is not a near miss, and looking for near names would only make the answer slow.
_MOST_SUGGESTIONS = 50
_MOST_FIELDS, _DEEPEST_RECORD = 200, 8


# Gives the plan in the file that is named at that place as a function, or raises a Fault.
Plans = Callable[[str, Span], Function]


class Scope:
    def __init__(self, module: syntax.Module, unit: str, builtins: Builtins, host: Host, plans: Plans) -> None:
        self.unit = unit
        self.unit_size = LENGTH_UNITS[unit]
        self.builtins = builtins
        self.host = host
        self.plans = plans
        # The type that is written for an expression, where there is one.
        self.declared: dict[Span, Type] = {}
        self.diagnostics: list[Diagnostic] = []
        self.values: ChainMap[str, Binding] = ChainMap()
        # None is a function whose definition has an error.
        self.functions: dict[str, Function | None] = {}
        self.mentions: list[tuple[Span, Binding]] = []
        self.has_missing_library = False
        # Kept for `calls`.
        self.fitting_calls: dict[object, Any] = {}
        # About the definition being checked: its key in `definitions`, what it reads, and how often it measures.
        self.defining = ""
        self.reads: set[Binding] = set()
        self.measurements = 0
        self.definitions = definitions(module.statements)
        self.local_definitions: Sequence[str] = ()
        self._cycles: set[frozenset[str]] = set()

    def fail(self, code: str, message: str, span: Span, hint: str | None = None, fix: Fix | None = None) -> Term:
        self.diagnostics.append(error(code, message, span, hint, fix))
        return Invalid(span, types.ERROR, ())

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.values = self.values.new_child()
        try:
            yield
        finally:
            self.values = self.values.parents

    def bind(self, name: syntax.Name, role: Role, of_type: Type) -> Binding:
        """A name bound twice keeps its first meaning, and loses its type if the two differ."""
        binding = Binding(name.text, role, name.span, types.settled(of_type))
        earlier = self.values.maps[0].get(name.text)
        if earlier and earlier.span and not (role == "loop variable" and name.text == "_"):
            line = earlier.span.location().line
            hint = (
                f"a name is bound once: write `{name.text}_2 = {name.text} ...`, or continue the step on line {line}"
                " with a line that starts with `-`, `+`, `&` or `|>`"
                if earlier in self.reads
                else "a name is bound once; give this one another"
            )
            self.fail("rebinding", f"`{name.text}` is already defined on line {line}", name.span, hint)
            earlier.reads |= self.reads
            if not of_type.is_error and earlier.type != binding.type:
                earlier.type = types.ERROR
        elif name.text in CONSTANTS and role in ("step", "parameter"):
            self.fail("rebinding", f"`{name.text}` is built in", name.span, "give this one another name")
        else:
            self.values[name.text] = binding
        self.mentions.append((name.span, binding))
        return binding

    def read(self, binding: Binding, span: Span) -> None:
        self.reads.add(binding)
        self.measurements += binding.measured
        self.mentions.append((span, binding))

    def callees(self, name: syntax.Name) -> Sequence[Callee]:
        """Empty once the reason is reported."""
        if name.text in self.functions:
            function = self.functions[name.text]
            if function:
                self.read(function.binding, name.span)
            return [function] if function else []
        if name.text + CALLED in self.definitions:
            self._too_early(name, name.text + CALLED)
            return []
        forms = self.builtins.forms(name.text)
        if not forms and not self.has_missing_library:
            self._unknown_function(name)
        return forms

    def named_type(self, written: syntax.TypeName) -> Type:
        name = written.name
        if written.fields:
            fields = [(label, self.named_type(type_name)) for label, type_name in written.fields]
            return types.list_of(self.record_type(fields, name.span), written.depth)
        if name.text in types.NAMED:
            return types.list_of(types.NAMED[name.text], written.depth)
        meant = spelling.TYPES.get(name.text) or spelling.nearest(name.text, types.NAMED)
        hint = (
            f"did you mean `{meant}`? " * bool(meant)
            + f"The types are {spelling.listed(types.NAMED)}; a list is `[Point]`"
        )
        fix = replacement(name.span, meant, certain=meant.lower() == name.text.lower()) if meant else None
        self.fail("unknown-type", f"there is no type `{name.text}`", name.span, hint, fix)
        return types.ERROR

    def record_type(self, fields: Sequence[tuple[syntax.Name, Type]], span: Span) -> Type:
        found: dict[str, Type] = {}
        for label, of_type in fields:
            if label.text in found:
                self.fail("rebinding", f"this record has `{label.text}` twice", label.span, "keep one of them")
                return types.ERROR
            found[label.text] = of_type
        record = types.record_of(found)
        # Records of records could otherwise double in size, or go one deeper, with each line.
        if len(record.parts) > _MOST_FIELDS or _record_depth(record) > _DEEPEST_RECORD:
            message = f"a record has at most {_MOST_FIELDS} fields in all, {_DEEPEST_RECORD} records deep"
            self.fail("limit", message, span)
            return types.ERROR
        return types.ERROR if record.is_error else record

    def unknown_value(self, name: syntax.Name) -> Term:
        text, span = name.text, name.span
        if text in self.local_definitions:
            return self.fail(
                "use-before-definition", f"`{text}` is used before it is defined", span, "move its step up"
            )
        if text in self.definitions:
            return self._too_early(name, text)
        if meant := spelling.VALUES.get(text):
            fix = replacement(span, meant, certain=True)
            return self.fail("habit", f"`{text}` is spelled `{meant}` here", span, f"write `{meant}`", fix)
        if text in ("None", "undef", "null"):
            return self.fail("habit", f"there is no `{text}`", span, "leave an optional argument out")
        if text in self.functions or self.builtins.forms(text):
            return self.fail("unknown-name", f"`{text}` is a function, not a value", span, f"call it: `{text}(...)`")
        if text in LENGTH_UNITS or text in ANGLE_UNITS:
            return self.fail(
                "habit", f"`{text}` is a unit", span, f"a unit follows a number: `5{text}`, or `n * 1{text}`"
            )
        if re.fullmatch(r"M\d+(x\d+)?", text):
            fix = replacement(span, f'"{text}"')
            return self.fail("unknown-name", f"`{text}` is not defined", span, f'a size is text: `"{text}"`', fix)
        meant = self._nearest(text, [*self.values, *CONSTANTS])
        hint = f"define it first: `{text} = ...` or `param {text}: Length = ...`"
        hint = f"did you mean `{meant}`?" if meant else spelling.NAME_NOTES.get(text, hint)
        if meant and meant in self.values:
            self.reads.add(self.values[meant])
        return self.fail(
            "unknown-name", f"`{text}` is not defined", span, hint, replacement(span, meant) if meant else None
        )

    def _unknown_function(self, name: syntax.Name) -> None:
        text, span = name.text, name.span
        message = f"there is no function `{text}`"
        if form := spelling.FUNCTIONS.get(text):
            self.fail("unknown-function", message, span, f"write `{form}`")
        elif library := _shipped_functions().get(text):
            self.fail("unknown-function", message, span, f'it is in a library: add `use "{library}"` above this line')
        elif meant := self._nearest(text, [*self.functions, *self.builtins.names()]):
            fix = replacement(span, meant, certain=meant == text.lower())
            self.fail("unknown-function", message, span, f"did you mean `{meant}`?", fix)
        elif text in self.values:
            self.fail(
                "unknown-function", f"`{text}` is a value, not a function", span, f"an item of a list is `{text}[0]`"
            )
        else:
            self.fail("unknown-function", message, span, "`pacdsl docs` lists the builtins")

    def _nearest(self, word: str, known: list[str]) -> str | None:
        return spelling.nearest(word, known) if len(self.diagnostics) < _MOST_SUGGESTIONS else None

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self.definitions)

    def _too_early(self, name: syntax.Name, key: str) -> Term:
        worth_tracing = self.defining and len(self.diagnostics) < _MOST_SUGGESTIONS
        route = self._mentions.route(key, self.defining) if worth_tracing else None
        if route is None:
            line = self.definitions[key].span.location().line
            message = f"`{name.text}` is used before its definition on line {line}"
            return self.fail("use-before-definition", message, name.span, "move the definition above this line")
        if frozenset(route) in self._cycles:
            return Invalid(name.span, types.ERROR, ())
        self._cycles.add(frozenset(route))
        own = self.defining.removesuffix(CALLED)
        cycle = " -> ".join(name.removesuffix(CALLED) for name in [self.defining, *route])
        if all(name.endswith(CALLED) for name in route):
            hint = "there is no recursion, so that every plan ends; repeat with `[... for i in range(n)]`"
            return self.fail("recursion", f"`{own}` calls itself: {cycle}", name.span, hint)
        message = f"`{own}` depends on itself: {cycle}"
        return self.fail("cycle", message, name.span, "define one of them without the other")


@cache
def _shipped_functions() -> dict[str, str]:
    """The library of each function that comes with pacdsl."""
    return {
        name: f"std/{path.stem}"
        for path in SHIPPED.glob("*.pac")
        for name in re.findall(r"(?m)^fn ([a-z]\w*)", path.read_text(encoding="utf-8"))
    }


def _record_depth(of_type: Type) -> int:
    return max((1 + _record_depth(field) for _, field in of_type.innermost.fields), default=0)
