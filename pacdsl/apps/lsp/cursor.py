"""What surrounds the cursor. It is read from tokens, since the statement being typed seldom parses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from pacdsl.apps.lsp.analysis import Analysis
from pacdsl.apps.lsp.names import callees
from pacdsl.compiler.builtins import CATALOGUE
from pacdsl.dsl import syntax, types
from pacdsl.dsl.checker import plans_for
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.expressions import check
from pacdsl.dsl.parser import parse_expression
from pacdsl.dsl.parsing.lines import CHAIN_OPERATORS, Lines, line_end, open_brackets
from pacdsl.dsl.parsing.tokens import OPERAND_ENDS, Token, text_value
from pacdsl.dsl.scope import Scope
from pacdsl.dsl.signatures import Callee, Parameter, Signature
from pacdsl.dsl.source import Source
from pacdsl.dsl.types import ERROR, Type

# Put at the cursor, it makes a token there: a name of its own, or a part of the word, number or text being typed.
_PROBE = "_"
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
# What an expression goes on through, leftwards: to the subject of a `.`, and to that of a `|>`.
_IN_OPERAND = OPERAND_ENDS | {"."}
_IN_CHAIN = _IN_OPERAND | CHAIN_OPERATORS | {"*", "/", "//", "%", "**"}


class Argument(NamedTuple):
    """`value` is a stretch of the cursor's tokens."""

    label: str | None
    value: slice


class Call(NamedTuple):
    """The innermost call around the cursor. What is piped into it counts as its first argument."""

    forms: Sequence[Callee]
    arguments: list[Argument]
    current: int

    @property
    def others(self) -> list[Argument]:
        return self.arguments[: self.current] + self.arguments[self.current + 1 :]

    def by_position(self, signature: Signature) -> Parameter | None:
        """The parameter that an argument with no label would go to here."""
        places = [parameter for parameter in signature.parameters if parameter.by_position]
        index = sum(argument.label is None for argument in self.arguments[: self.current])
        return places[index] if index < len(places) else next((place for place in places if place.variadic), None)

    def free(self, signature: Signature) -> list[Parameter]:
        """Those that no other argument has taken or ruled out."""
        labels, places = (
            signature.labels,
            [parameter.name for parameter in signature.parameters if parameter.by_position],
        )
        taken = {labels[other.label].name for other in self.others if other.label in labels}
        taken.update(places[: sum(other.label is None for other in self.others)])
        implied = taken.union(*(group for group in signature.together if taken & set(group)))
        for group in (*signature.exactly_one, *signature.at_most_one):
            taken.update(set(group) - implied if implied & set(group) else ())
        for group in signature.together:
            taken.update(group if (taken - implied) & set(group) else ())
        return [
            parameter for parameter in signature.parameters if parameter.name not in taken and not parameter.variadic
        ]

    def parameter(self, signature: Signature) -> Parameter | None:
        label = self.arguments[self.current].label
        return signature.labels.get(label) if label else self.by_position(signature)


class Cursor:
    """`tokens` are its statement's, and `tokens[index]` is the one that it is in. In a comment there are none."""

    def __init__(self, analysis: Analysis, offset: int) -> None:
        self.analysis = analysis
        self.offset = offset
        text, statements = analysis.source.text, analysis.program.module.statements
        above = max(
            (statement for statement in statements if statement.span.start < offset),
            key=lambda statement: statement.span.end,
            default=None,
        )
        self.in_function = isinstance(above, syntax.Function) and (
            offset < above.span.end or not above.span.text.endswith("}")
        )
        base = text.rfind("\n", 0, above.span.start) + 1 if above else 0
        end = line_end(text, max(offset, above.span.end if above else 0))
        self.tokens: list[Token] = []
        self.index = self.start = self.end = self._statement_start = 0
        for tokens, _ in Lines(text[base:offset] + _PROBE + text[offset:end]).lines:
            for index, token in enumerate(tokens):
                if token.start <= offset - base < token.end:
                    self.tokens, self.index, self._statement_start = tokens, index, base + tokens[0].start
                    self.start, self.end = base + token.start, base + token.end - len(_PROBE)

    @property
    def word(self) -> str:
        return self.analysis.source.text[self.start : self.end]

    @property
    def before(self) -> list[Token]:
        return self.tokens[: self.index]

    @cached_property
    def scope(self) -> Scope:
        """With the names in sight here, among them the variables of the loops in this statement."""
        program, host = self.analysis.program, self.analysis.host
        scope = Scope(program.module._replace(statements=()), program.unit, CATALOGUE, host, plans_for(CATALOGUE, host))
        scope.values.update(self.analysis.names.visible(self._statement_start))
        later = {
            statement.name.text
            for statement in program.module.statements
            if isinstance(statement, syntax.Function) and statement.span.end > self.offset
        }
        scope.functions.update((name, function) for name, function in program.functions.items() if name not in later)
        for names, iterable in self._loops():
            scope.mentions.clear()
            for over in (iterable, "[]"):
                if self._checked(scope, f"[0 for {names} in {over}]"):
                    break
            scope.values.update(
                (binding.name, binding) for _, binding in scope.mentions if binding.role == "loop variable"
            )
        return scope

    def _loops(self) -> Iterator[tuple[str, str]]:
        """A loop's element is typed before its headers, so those after the cursor count too."""
        tokens = self.tokens
        lists = _open_lists(self.before)
        for at in range(lists[0], len(tokens)) if lists else ():
            if tokens[at].kind == "for" and set(_open_lists(tokens[:at])[-1:]) & set(lists):
                middle = self._next(at + 1, ("in",))
                end = self._next(middle + 1, ("for", "if"))
                if not at < self.index < end:
                    yield self._text(slice(at + 1, middle)), self._text(slice(middle + 1, end))

    def _next(self, start: int, kinds: tuple[str, ...]) -> int:
        """The next token of those kinds in the same brackets, or else where they close."""
        depth = 0
        for at in range(start, len(self.tokens)):
            depth += _DEPTH.get(self.tokens[at].kind, 0)
            if depth < 0 or (depth == 0 and self.tokens[at].kind in kinds):
                return at
        return len(self.tokens)

    def _text(self, stretch: slice) -> str:
        # On lines of their own, so that no `|>` reads two ways.
        return "\n".join(token.text for token in self.tokens[stretch])

    def _checked(self, scope: Scope, text: str) -> Type | None:
        expression, _ = parse_expression(Source(text, origin=self.analysis.source))
        return check(scope, expression).type if expression else None

    def type_of(self, stretch: slice) -> Type:
        return self._checked(self.scope, self._text(stretch)) or ERROR

    def subject(self, operator: int) -> slice:
        """What the `.` or the `|>` at that index applies to."""
        through = _IN_OPERAND if self.tokens[operator].kind == "." else _IN_CHAIN
        start, depth = operator, 0
        while start and (depth or self.tokens[start - 1].kind in through):
            start -= 1
            depth -= _DEPTH.get(self.tokens[start].kind, 0)
        return slice(start, operator)

    @cached_property
    def call(self) -> Call | None:
        tokens = self.tokens
        for opener in reversed(open_brackets(self.before)):
            named = opener and tokens[opener].kind == "(" and tokens[opener - 1].kind == "NAME"
            if named and not (opener == 2 and tokens[0].kind == "fn"):
                return self._call(opener)
        return None

    def _call(self, opener: int) -> Call:
        tokens = self.tokens
        piped = opener > 1 and tokens[opener - 2].kind == "|>"
        arguments = [Argument(None, self.subject(opener - 2))] if piped else []
        current, end = 0, opener
        while end == opener or (end < len(tokens) and tokens[end].kind == ","):
            start, end = end + 1, self._next(end + 1, (",",))
            labelled = end > start + 1 and tokens[start + 1].kind == "="
            if start <= self.index < end:
                current = len(arguments)
            if end > start:
                label = tokens[start].text if start != self.index else self.word
                arguments.append(Argument(label if labelled else None, slice(start + 2 * labelled, end)))
            if start == self.index and start + 1 < (equals := self._next(start, ("=",))) < end:
                # The comma between this argument and the next is yet to be typed.
                arguments.append(Argument(tokens[equals - 1].text, slice(equals + 1, end)))
        forms = callees(self.analysis.program, tokens[opener - 1].text)
        if current and forms and forms[0].signature.builds_plan and tokens[opener + 1].kind == "TEXT":
            with suppress(Fault):
                forms = [self.scope.plans(text_value(tokens[opener + 1].text), self.analysis.source.whole)]
        return Call(forms, arguments, current)

    def likely_forms(self, call: Call) -> list[Callee]:
        """Those that the other arguments allow; all of them if they allow none."""
        labels = {other.label for other in call.others if other.label}
        unlabelled = [other for other in call.others if other.label is None]
        first = self.type_of(unlabelled[0].value) if unlabelled and len(call.forms) > 1 else None
        return [
            form
            for form in call.forms
            if labels <= form.signature.labels.keys() and (first is None or takes_first(form.signature, first))
        ] or list(call.forms)


def _open_lists(tokens: list[Token]) -> list[int]:
    return [at for at in open_brackets(tokens) if tokens[at].kind == "["]


def takes_first(signature: Signature, actual: Type) -> bool:
    return any(parameter.by_position and accepts(parameter.type, actual) for parameter in signature.parameters[:1])


def accepts(wanted: Type, actual: Type) -> bool:
    """Generously: the checker has the last word."""
    if actual.is_error or actual.name == "Variable":
        return True
    if wanted.name == "Union":
        return any(accepts(option, actual) for option in wanted.options)
    if wanted.name == "Variable":
        return not wanted.options or any(
            accepts(option, actual.innermost if wanted.item else actual) for option in wanted.options
        )
    if wanted == types.ANY_QUANTITY:
        return actual.is_numeric
    if wanted.name == actual.name and wanted.item and actual.item and accepts(wanted.item, actual.item):
        return True
    return types.conversion_cost(actual, wanted, merging=True) is not None
