"""Parameters' values: reading what is typed into a field, and writing values into a plan as its defaults."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress

from pacdsl.agents.editing import declared
from pacdsl.apps.viewer.controls import controls
from pacdsl.apps.viewer.listing import defaults
from pacdsl.compiler.checking import check
from pacdsl.compiler.tables.cells import Reading, literal_of
from pacdsl.dsl.diagnostics import Diagnostic, Fault, replacement
from pacdsl.dsl.fixes import apply_fixes
from pacdsl.dsl.parser import parse_expression
from pacdsl.dsl.parsing.tokens import split_number, tokenize
from pacdsl.dsl.source import Source
from pacdsl.dsl.types import LENGTH
from pacdsl.runtimes.host import LocalHost

# As a workshop writes them, and a table's cell may: 3/4in, 1 1/8". In the language, `3/4in` is 3 divided by a length.
_INCHES = re.compile(r'([0-9]+ +)?[0-9]+/[0-9]+ *(in|")|[0-9.]+ *"')


def read_field(plan: Source, host: LocalHost, values: Mapping[str, str], name: str, typed: str) -> str:
    """The literal for what was typed, or a Fault if the parameter can't take it. `values` are the other fields'."""
    if name not in (parameters := declared(plan)):
        raise Fault("unknown-parameter", f"the plan has no parameter `{name}`")
    if _INCHES.fullmatch(typed.strip()):
        with suppress(Fault):
            typed = literal_of(typed.strip(), LENGTH, Reading())
    certain = [found.fix for found in parse_expression(Source(typed))[1] if found.fix and found.fix.certain]
    literal = _expression(apply_fixes(typed, certain))
    if _is_bare(literal):
        shown = controls(check(plan, host, values, to_build=True).evaluation)
        if suffix := next((control.get("suffix") for control in shown if control["name"] == name), None):
            literal = f"{_number(literal, host):.12g}{suffix}"
    line = parameters[name].span.location().line
    for found in check(plan, host, {**values, name: literal}, to_build=True).diagnostics:
        if found.severity == "error" and (where := found.location):
            outside = found.code == "out-of-range" and (where.file, where.line) == (plan.path, line)
            if outside or where.file == f"-p {name}":
                raise _fault(found)
    return literal


def with_defaults(text: str, values: Mapping[str, str]) -> str:
    """Raises a Fault, or changes only those defaults."""
    spans = {name: parameter.default.span for name, parameter in declared(Source(text)).items()}
    literals = {name: _expression(value) for name, value in values.items()}
    text = apply_fixes(text, [replacement(spans[name], literals[name]) for name in literals if name in spans])
    if not literals.items() <= defaults(Source(text)).items():
        raise Fault("not-saved", "these values don't fit the plan's `param` lines")
    return text


def _expression(text: str) -> str:
    expression, problems = parse_expression(Source(text))
    if expression is None:
        raise _fault(problems[0])
    return expression.span.text


def _is_bare(literal: str) -> bool:
    """Whether it is arithmetic on numbers with no unit, which a field takes to be in the unit beside it."""
    tokens = tokenize(literal)
    return any(token.kind == "NUMBER" for token in tokens) and not any(
        token.kind == "NAME" or (token.kind == "NUMBER" and split_number(token.text)[1]) for token in tokens
    )


def _number(literal: str, host: LocalHost) -> float:
    checked = check(Source("param value: Number = 0\noutput value"), host, {"value": literal}, to_build=True)
    for found in checked.diagnostics:
        if found.severity == "error":
            raise _fault(found)
    return float(checked.evaluation.values[checked.program.inputs[0].binding])


def _fault(found: Diagnostic) -> Fault:
    """Other hints are about editing the plan."""
    return Fault(found.code, found.message, found.hint if found.code == "habit" else None)
