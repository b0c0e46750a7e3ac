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
        functions = {function.binding: function for function in program.functions.values()}
        for node in nodes(program.module.statements) if functions else ():
            if isinstance(node, syntax.Call) and (called := meanings.get(node.function.span)) in functions:
                meanings |= _labels(node, functions[called])
        for statement in program.module.statements:
            match statement:
                # The checker reads only one of the names in `output a = a`.
                case syntax.Output(name=name, value=syntax.Name(text=text) as value) if text == name.text:
                    meanings |= {value.span: meanings[name.span]} if name.span in meanings else {}
        self.mentions = sorted(
            (Mention(*meaning) for meaning in meanings.items()), key=lambda mention: mention.span.start
        )

    def at(self, offset: int) -> Mention | None:
        return next((mention for mention in self.mentions if covers(mention.span, offset)), None)

    def visible(self, offset: int) -> dict[str, Binding]:
        """The values that a statement starting there may read."""
        statements = self._program.module.statements
        around = next(
            (
                statement
                for statement in statements
                if isinstance(statement, syntax.Function) and covers(statement.span, offset)
            ),
            None,
        )
        spans = []
        for statement in (*statements, *(around.parameters if around else ()), *(around.body if around else ())):
            name = getattr(statement, "name", None)
            if name and name.span.start < offset and not isinstance(statement, syntax.Function):
                spans.append(name.span)
        defined = {mention.span: mention.binding for mention in self.mentions if mention.defines}
        return {defined[span].name: defined[span] for span in spans if span in defined}


def _labels(call: syntax.Call, function: Function) -> dict[Span, Binding]:
    parameters = {binding.name: binding for binding, _ in function.parameters}
    return {label.span: parameters[label.text] for label, _ in call.arguments if label and label.text in parameters}
