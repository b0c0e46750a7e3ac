"""Runs the LALR table over one line's tokens.

lark's own loop takes every operand through each level of precedence in turn. Remembering where those steps lead is
several times faster, which an editor needs at each keystroke.
"""

from functools import cache
from typing import Any

from pacdsl.dsl.parsing.tokens import Token
from pacdsl.dsl.parsing.tree import TreeBuilder
from pacdsl.dsl.source import Span
from pacdsl.grammar.table import END, Table, load_table

# More states than a line within the nesting limit ever holds.
_DEEPEST = 1000
_END = Token(END, "", 0, 0)


class Rejected(Exception):
    """`index` is that of the first token that can't stand where it does; past the last, the line ended too soon."""

    def __init__(self, index: int) -> None:
        self.index = index


class _Shortcuts(dict[tuple[int, str, str], int]):
    """From a state, a symbol just made and the next token's kind, to the state after all rules that only pass it on."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def __missing__(self, key: tuple[int, str, str]) -> int:
        below, symbol, kind = key
        actions, rules = self.table.actions, self.table.rules
        state = actions[below][symbol]
        while (action := actions[state].get(kind, 0)) < 0 and rules[~action][2] is None:
            state = actions[below][rules[~action][0]]
        self[key] = state
        return state


@cache
def _shortcuts() -> _Shortcuts:
    return _Shortcuts(load_table())


class Machine:
    """`start` is the rule to parse: `line` or `expression`."""

    def __init__(self, builder: TreeBuilder, start: str) -> None:
        self.builder = builder
        self.start = start
        self._shortcuts = _shortcuts()
        table = self._shortcuts.table
        self._start, self._end = table.starts[start], table.ends[start]
        self._rules: list[tuple[str, int, Any]] = [
            (symbol, size, alias and getattr(builder, alias)) for symbol, size, alias in table.rules
        ]

    def run(self, tokens: list[Token]) -> Any:
        builder, rules, shortcuts = self.builder, self._rules, self._shortcuts
        actions = shortcuts.table.actions
        builder.line = Span(builder.source, tokens[0].start, tokens[-1].end)
        builder.pipelines.clear()
        state = self._start
        states = [state]
        values: list[Any] = []
        for index, token in enumerate([*tokens, _END]):
            kind = token[0]
            while (action := actions[state].get(kind)) is not None and action < 0:
                symbol, size, build = rules[~action]
                if size == 1:
                    if build:
                        values[-1] = build(values[-1])
                    states[-1] = state = shortcuts[states[-2], symbol, kind]
                    continue
                keep = len(values) - size
                values[keep:] = (build(*values[keep:]),)
                state = shortcuts[states[keep], symbol, kind]
                states[keep + 1 :] = (state,)
            if action is None:
                if kind == END and state == self._end:
                    break
                raise Rejected(index)
            states.append(state := action)
            values.append(token)
        return values[0]

    def expected_after(self, tokens: list[Token]) -> frozenset[str]:
        """The kinds of token, and the `<rules>`, that could come next. An LALR state alone would list too many."""
        states = [self._start]
        for token in tokens:
            self._advance(states, token.kind)
        candidates = self._shortcuts.table.actions[states[-1]]
        return frozenset(kind for kind in candidates if self._advance(states[-_DEEPEST:], kind))

    def _advance(self, states: list[int], kind: str) -> bool:
        """Takes one token without building anything, if it can be taken."""
        actions = self._shortcuts.table.actions
        while (action := actions[states[-1]].get(kind)) is not None and action < 0:
            symbol, size, _ = self._rules[~action]
            if size >= len(states):
                return False
            del states[len(states) - size :]
            states.append(self._shortcuts[states[-1], symbol, kind])
        if action is None:
            return kind == END and states[-1] == self._end
        states.append(action)
        return True
