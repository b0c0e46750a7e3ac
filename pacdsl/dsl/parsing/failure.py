"""A line that the grammar rejected, as those who explain it see it."""

from functools import cached_property

from pacdsl.dsl.diagnostics import Diagnostic, Edit, Fix, error, replacement
from pacdsl.dsl.parsing.lalr import Machine
from pacdsl.dsl.parsing.lines import open_brackets
from pacdsl.dsl.parsing.tokens import CLOSERS, Token
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.source import Span
from pacdsl.grammar.table import END


class Failure:
    """`failure[0]` is the rejected token and `failure[-1]` the one before. Past either end is a token of kind END."""

    def __init__(self, machine: Machine, tokens: list[Token], index: int) -> None:
        self.source = machine.builder.source
        self.is_statement = machine.start == "line"
        self.tokens = tokens
        self.index = index
        self.expected = machine.expected_after(tokens[:index])
        self.first = tokens[0]
        self.last = tokens[-1]

    def __getitem__(self, offset: int) -> Token:
        return self.token(self.index + offset)

    def token(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else Token(END, "", self.last.end, self.last.end)

    def matches(self, offset: int, *kinds: str) -> bool:
        return all(self[offset + step].kind == kind for step, kind in enumerate(kinds))

    def touches(self, offset: int = 0) -> bool:
        """Whether that token follows the one before with no space."""
        return self[offset - 1].end == self[offset].start

    def is_same_line(self, offset: int = 0) -> bool:
        """Whether that token is on the line of the one before."""
        return "\n" not in self.source.text[self[offset - 1].end : self[offset].start]

    @property
    def follows_value(self) -> bool:
        return "|>" in self.expected

    @property
    def wants_value(self) -> bool:
        return "NUMBER" in self.expected

    @cached_property
    def opener(self) -> int | None:
        """The index of the innermost bracket around the rejected token."""
        return next(reversed(open_brackets(self.tokens[: self.index])), None)

    @property
    def bracket(self) -> str | None:
        return None if self.opener is None else self.tokens[self.opener].kind

    @property
    def in_call(self) -> bool:
        return self.opener is not None and self.bracket == "(" and self.token(self.opener - 1).kind == "NAME"

    def partner(self, index: int) -> int | None:
        """The index of the bracket that pairs with the one at `index`."""
        forward = self.tokens[index].kind in CLOSERS
        depth = 0
        for other in range(index, len(self.tokens)) if forward else range(index, -1, -1):
            kind = self.tokens[other].kind
            depth += (kind in CLOSERS) - (kind in CLOSERS.values())
            if depth == 0:
                return other
        return None

    def span(self, first: Token, last: Token | None = None) -> Span:
        return Span(self.source, first.start, max((last or first).end, first.start))

    def quote(self, first: Token, last: Token | None = None, otherwise: str = "…") -> str:
        """Source text, if it is short enough for a message."""
        text = self.span(first, last).text
        return text if 0 < len(text) <= 60 and text.isprintable() else otherwise

    def habit(self, message: str, hint: str, at: Token | Span | None = None, fix: Fix | None = None) -> Diagnostic:
        return error("habit", message, at if isinstance(at, Span) else self.span(at or self[0]), hint, fix)

    def syntax(
        self, message: str, hint: str | None = None, at: Token | Span | None = None, fix: Fix | None = None
    ) -> Diagnostic:
        return error("syntax", message, at if isinstance(at, Span) else self.span(at or self[0]), hint, fix)

    def rewrite(self, message: str, at: Token | Span, text: str, *, certain: bool = False) -> Diagnostic:
        """A habit that is mended by writing `text` in its place."""
        span = at if isinstance(at, Span) else self.span(at)
        shown = text.strip()
        hint = "remove it" if not shown else f"write `{shortened(shown, 80)}`"
        return self.habit(message, hint, span, replacement(span, text, certain=certain))


def insertion(after: Token, text: str, *, certain: bool = False) -> Fix:
    return Fix(f"Add `{text.strip()}`", (Edit(after.end, after.end, text),), certain)
