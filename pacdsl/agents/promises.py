"""A plan's expectations as promises, so that a later plan can be held to them.

Whether one claim implies another can't be told in general, so any change counts, and the Critic rules on it.
"""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from pydantic import BaseModel

from pacdsl.agents.editing import code_of
from pacdsl.compiler.checking import Checked
from pacdsl.compiler.display import show
from pacdsl.compiler.values import UNKNOWN, leaves
from pacdsl.dsl import syntax, types
from pacdsl.dsl.dependencies import CALLED, definitions, reached
from pacdsl.dsl.parsing.tokens import tokenize
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Binding

_OUTPUT = "an output"


class Promise(BaseModel):
    """`form` is the condition's tokens, and `general_form` the same with the only output unnamed, since it may be
    renamed. `facts` say what the names stood for: the same words can promise less."""

    text: str
    form: list[str]
    general_form: list[str]
    facts: dict[str, str]

    def reads_like(self, other: Promise) -> bool:
        return self.form == other.form or self.general_form == other.general_form

    def differences(self, other: Promise) -> list[str]:
        return [
            f"`{name}` was {fact}, and is now {other.facts[name]}"
            for name, fact in self.facts.items()
            if other.facts.get(name, fact) != fact
        ]

    def kept_by(self, other: Promise) -> bool:
        return self.reads_like(other) and not self.differences(other)


class Breach(BaseModel):
    """A promise that a later plan dropped or changed. Only the Critic makes it `allowed`."""

    promise: Promise
    became: str
    reason: str
    allowed: bool = False

    def __str__(self) -> str:
        return f"`expect {self.promise.text}` {self.became}. Reason given: {self.reason or 'none'}"


def promises_of(checked: Checked) -> list[Promise]:
    reader = _Reader(checked)
    return [
        reader.promise(statement.condition.span if isinstance(statement, syntax.Expect) else statement.span)
        for statement in checked.program.module.statements
        if isinstance(statement, syntax.Expect)
        or (isinstance(statement, syntax.Broken) and statement.keyword == "expect")
    ]


def inherited(made: list[Promise], now: list[Promise]) -> list[Promise]:
    """A plan with errors can't say what all its names stand for, and that mustn't wipe the slate for the next."""
    facts = [next((old.facts for old in made if old.kept_by(promise)), {}) for promise in now]
    return [promise.model_copy(update={"facts": old | promise.facts}) for promise, old in zip(now, facts, strict=True)]


def breaches(made: list[Promise], open_already: list[Breach], now: list[Promise], reason: str) -> list[Breach]:
    """Of the last plan's promises, and those that were broken before it. One that is restored is no longer broken."""
    fresh = [promise for promise in now if not any(old.kept_by(promise) for old in made)]
    found = [breach.model_copy() for breach in open_already if not any(map(breach.promise.kept_by, now))]
    # Taking back an earlier change is no change.
    restored = [promise for promise in fresh if any(old.promise.kept_by(promise) for old in open_already)]
    for promise in made:
        if not any(map(promise.kept_by, now)) and not any(breach.promise == promise for breach in found):
            successor = _successor(promise, fresh)
            if successor is None or successor not in restored:
                found.append(Breach(promise=promise, became=_became(promise, successor), reason=reason))
    return found


def _successor(promise: Promise, fresh: list[Promise]) -> Promise | None:
    ranked = [
        (SequenceMatcher(None, promise.general_form, candidate.general_form).ratio(), -at)
        for at, candidate in enumerate(fresh)
    ]
    likeness, at = max(ranked, default=(0.0, 0))
    return fresh[-at] if likeness > 0.6 else None


def _became(promise: Promise, successor: Promise | None) -> str:
    if successor is None:
        return "was removed"
    if not successor.reads_like(promise):
        return f"became `expect {successor.text}`"
    return "now means something else: " + "; ".join(promise.differences(successor))


class _Reader:
    def __init__(self, checked: Checked) -> None:
        self._program, self._values = checked.program, checked.evaluation.values
        self._defined = definitions(self._program.module.statements)
        self._named = {span.start: binding for span, binding in self._program.mentions}
        self._outputs = self._program.outputs
        self._built = reached(self._outputs)
        self._libraries = {name: function.result.span.source.path for name, function in self._program.functions.items()}

    def promise(self, span: Span) -> Promise:
        tokens = [token for token in tokenize(span.text) if token.kind not in ("COMMENT", "\n")]
        shapes = [output for output in self._outputs if output.type.innermost in types.GEOMETRY or output.type.is_error]
        general = [_OUTPUT if [self._named.get(span.start + token.start)] == shapes else token.text for token in tokens]
        facts = {"units": self._program.unit}
        waiting = [span]
        while waiting:
            for name, fact, definition in self._facts(waiting.pop()):
                if name not in facts:
                    facts[name] = fact
                    waiting += [definition] if definition else []
        text = span.one_line.removeprefix("expect ")
        return Promise(text=text, form=[token.text for token in tokens], general_form=general, facts=facts)

    def _facts(self, span: Span) -> Iterator[tuple[str, str, Span | None]]:
        """Each name, what it stands for, and the definition that this depends on in turn."""
        tokens = tokenize(span.text)
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            binding = self._named.get(span.start + token.start)
            if token.kind == "NAME" and following and following.kind == "(":
                # A plan's own function hides a builtin, so `size` need not measure anything.
                name = token.text + CALLED
                if name in self._defined:
                    yield self._as_written(name)
                else:
                    yield (
                        name,
                        f"from {self._libraries[token.text]}" if token.text in self._libraries else "built in",
                        None,
                    )
            elif binding and binding.name in self._defined and not binding.type.is_error:
                yield from self._value(binding)

    def _value(self, binding: Binding) -> Iterator[tuple[str, str, Span | None]]:
        value = self._values.get(binding, UNKNOWN)
        if binding.type.innermost in types.GEOMETRY and binding in self._built:
            yield binding.name, _OUTPUT if binding in self._outputs else "a step toward an output", None
        elif binding.type.innermost in types.GEOMETRY or binding.type.innermost.name == "Query" or binding.measured:
            yield self._as_written(binding.name)
        elif all(leaf is not UNKNOWN for leaf in leaves(value)):
            yield binding.name, show(value, binding.type, whole=True), None

    def _as_written(self, name: str) -> tuple[str, str, Span]:
        span = self._defined[name].span
        return name, f"`{' '.join(code_of(span.text))}`", span
