"""Every place in a file where a name is written, and what it means there."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pacdsl.compiler.builtins import CATALOGUE
from pacdsl.dsl import syntax
from pacdsl.dsl.record import descendants
from pacdsl.dsl.signatures import Callee
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Binding, Function, Program

_COMMENT = re.compile(r"[ \t\ufeff]*#+ ?(.*?)\s*")


class Mention(NamedTuple):
    span: Span
    binding: Binding

    @property
    def defines(self) -> bool:
        return self.span == self.binding.span


def nodes(tree: object) -> Iterator[syntax.Expr | syntax.Statement]:
    kinds: tuple[type[syntax.Expr | syntax.Statement], ...] = (syntax.Expr, syntax.Statement)
    return descendants(tree, kinds)


def covers(span: Span, offset: int) -> bool:
    """A cursor at either end counts."""
    return span.start <= offset <= span.end


def callees(program: Program, name: str) -> Sequence[Callee]:
    return [program.functions[name]] if name in program.functions else CATALOGUE.forms(name)


def comment_above(span: Span) -> str:
    """The lines of comment just above the line that it starts on."""
    lines: list[str] = []
    for number in range(span.location().line - 1, 0, -1):
        if not (comment := _COMMENT.fullmatch(span.source.line(number))):
            break
        lines.append(comment[1])
    return " ".join(reversed(lines))


class Names:
    """`mentions` are in the order of the text, and include the labels in calls of functions that a plan defines."""

    def __init__(self, program: Program) -> None:
        self._program = program
        meanings = dict(program.mentions)
        functions = {each.binding: each for each in program.functions.values()}
        for node in nodes(program.module.statements) if functions else ():
            if isinstance(node, syntax.Call) and (called := meanings.get(node.function.span)) in functions:
                meanings |= _labels(node, functions[called])
        for each in program.module.statements:
            match each:
                # The checker reads only one of the names in `output a = a`.
                case syntax.Output(name=name, value=syntax.Name(text=text) as value) if text == name.text:
                    meanings |= {value.span: meanings[name.span]} if name.span in meanings else {}
        self.mentions = sorted((Mention(*each) for each in meanings.items()), key=lambda each: each.span.start)

    def at(self, offset: int) -> Mention | None:
        return next((each for each in self.mentions if covers(each.span, offset)), None)

    def visible(self, offset: int) -> dict[str, Binding]:
        """The values that a statement starting there may read."""
        statements = self._program.module.statements
        around = next(
            (each for each in statements if isinstance(each, syntax.Function) and covers(each.span, offset)), None
        )
        spans = []
        for each in (*statements, *(around.parameters if around else ()), *(around.body if around else ())):
            name = getattr(each, "name", None)
            if name and name.span.start < offset and not isinstance(each, syntax.Function):
                spans.append(name.span)
        defined = {each.span: each.binding for each in self.mentions if each.defines}
        return {defined[span].name: defined[span] for span in spans if span in defined}


def _labels(call: syntax.Call, function: Function) -> dict[Span, Binding]:
    parameters = {binding.name: binding for binding, _ in function.parameters}
    return {label.span: parameters[label.text] for label, _ in call.arguments if label and label.text in parameters}
