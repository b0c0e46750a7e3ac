"""Tokens to logical lines: the rule for continuation, and where a statement ends if a bracket was left open."""

from functools import cached_property
from typing import NamedTuple

from pacdsl.dsl.parsing.tokens import CLOSERS, OPERAND_ENDS, RESERVED, STATEMENT_WORDS, Token, tokenize

CHAIN_OPERATORS = frozenset({"+", "-", "&", "|>"})
COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "~="})
_OTHER_OPERATORS = COMPARISONS | {"*", "/", "//", "%", "**", "..", "and", "or", "else", "within"}
_GOES_ON_AFTER = CHAIN_OPERATORS | _OTHER_OPERATORS | {"not", "if", "in", "=", "->", "\\", "&&", "||"}
# The last three are mistakes, but belong to the statement above all the same.
_GOES_ON_BEFORE = CHAIN_OPERATORS | {"{", "->", ".", "|", "−"}
_CANNOT_START = _OTHER_OPERATORS - {"else"} | {"in"}
_STRUCTURE = frozenset({"\n", "COMMENT", "FOREIGN", "OPEN_TEXT", ";", "//", *"()[]{}"})


class Line(NamedTuple):
    """One statement. A block's `{` ends a line, and its `}` is a line of its own.

    A `\\n` token is a break that isn't allowed.
    """

    tokens: list[Token]
    indent: int


class Lines:
    """`strays` are what other languages put between statements: their comments, `;` and Markdown fences."""

    def __init__(self, text: str) -> None:
        self.lines: list[Line] = []
        self.comments: list[Token] = []
        self.strays: list[Token] = []
        self._text = text
        self._tokens = tokenize(text)
        self._current: list[Token] = []
        self._open: list[Token] = []
        self._indent = 0
        self._split()

    def _split(self) -> None:
        current, brackets = self._current, self._open
        new_line, line_start, indent, skip_to = True, 0, 0, 0
        for index, token in enumerate(self._tokens):
            kind = token[0]
            if not (new_line or skip_to or kind in _STRUCTURE):
                current.append(token)
            elif kind == "\n":
                new_line, line_start, skip_to = True, token.end, 0
            elif token.start < skip_to:
                continue
            elif kind == "COMMENT":
                self.comments.append(token)
            elif kind == "FOREIGN":
                self.strays.append(token)
            elif kind == "//" and self._starts_comment(new_line):
                skip_to = line_end(self._text, token.start)
                self.strays.append(Token("//", self._text[token.start : skip_to], token.start, skip_to))
            else:
                if new_line:
                    new_line, indent = False, token.start - line_start
                    if current and not self._goes_on(index, indent):
                        self._finish()
                    if not current:
                        self._indent = indent
                if kind in ("(", "["):
                    brackets.append(token)
                    current.append(token)
                elif kind in (")", "]"):
                    del brackets[-1:]
                    current.append(token)
                else:
                    self._take(token, indent)
        self._finish()

    def _take(self, token: Token, indent: int) -> None:
        current, brackets, kind = self._current, self._open, token.kind
        if kind == ";" and not brackets:
            self.strays.append(token)
        elif kind == "{" and self._opens_record():
            brackets.append(token)
            current.append(token)
            return
        elif kind == "}" and brackets and brackets[-1].kind == "{":
            brackets.pop()
            current.append(token)
            return
        else:
            if kind == "}":
                self._finish()
                self._indent = indent
            current.append(token)
            if kind == "OPEN_TEXT":
                # It took the rest of the line, with any closing brackets.
                brackets[:] = [bracket for bracket in brackets if bracket.start in self._closed]
            if kind not in ("{", "}"):
                return
        self._finish()

    def _opens_record(self) -> bool:
        """Whether a `{` here starts a record. One that starts a block follows a `)` or a type."""
        current = self._current
        if len(current) == 1:
            return current[0].text in ("return", "require", "expect")
        return bool(current) and (
            current[-1].kind not in OPERAND_ENDS or (current[-1].kind == "}" and bool(self._open))
        )

    def _starts_comment(self, new_line: bool) -> bool:
        return not self._current or self._current[-1].kind not in OPERAND_ENDS or (new_line and not self._open)

    def _goes_on(self, index: int, indent: int) -> bool:
        """Whether the line of text that starts with this token belongs to the statement above."""
        current, token = self._current, self._tokens[index]
        last = current[-1]
        ahead = self._tokens[index : index + 4]
        if _starts_with_keyword(ahead):
            return False
        if _starts_step(ahead):
            if not self._open or self._open[-1].kind != "(":
                return False
            # `r=2` may be an argument, or a step after a bracket that was left open. Two signs of three decide.
            after_comma, indented = last.kind in ("(", ","), indent > self._indent
            return after_comma if after_comma == indented else self._open[-1].start in self._closed
        if self._open or token.kind in _GOES_ON_BEFORE:
            return True
        if last.kind == ",":
            # Either a message follows, or the comma was a trailing one.
            return token.text not in STATEMENT_WORDS and all(other.kind != ":" for other in ahead[1:2])
        if last.kind in _GOES_ON_AFTER or _is_within(current, len(current) - 1):
            return not (len(current) == 2 and current[0].text == "units")
        if self._is_misplaced_break(token, indent):
            current.append(Token("\n", "\n", last.end, last.end))
            return True
        return False

    def _is_misplaced_break(self, token: Token, indent: int) -> bool:
        if token.kind in _CANNOT_START or token.text == "within":
            return True
        return indent > self._indent and token.kind in ("if", "else", "TEXT", ",") and self._current[-1].kind != ":"

    @cached_property
    def _closed(self) -> set[int]:
        """Where the brackets that are closed somewhere in the file start."""
        closed, waiting = set(), []
        for token in self._tokens:
            if token.kind in ("(", "["):
                waiting.append(token.start)
            elif token.kind in (")", "]") and waiting:
                closed.add(waiting.pop())
        return closed

    def _finish(self) -> None:
        if self._current:
            self.lines.append(Line(mark_keywords(self._current.copy()), self._indent))
            self._current.clear()
            self._open.clear()


def mark_keywords(tokens: list[Token]) -> list[Token]:
    """Settles, in place, the words that are a keyword in one position and a name in another."""
    first = tokens[0]
    if first.text in STATEMENT_WORDS and (len(tokens) == 1 or tokens[1].kind not in ("=", ":")):
        tokens[0] = first._replace(kind=first.text)
    for index in [index for index, token in enumerate(tokens) if token[1] == "within" or token[0] in RESERVED]:
        token = tokens[index]
        if _is_within(tokens, index):
            tokens[index] = token._replace(kind="within")
        elif 0 < index < len(tokens) - 1 and tokens[index - 1].kind in ("(", ",") and tokens[index + 1].kind == "=":
            tokens[index] = token._replace(kind="NAME")
    return tokens


def line_end(text: str, offset: int) -> int:
    """Where the line of text that holds `offset` ends, before any carriage return."""
    end = text.find("\n", offset)
    end = len(text) if end < 0 else end
    return end - (end > offset and text[end - 1] == "\r")


def newline_of(text: str) -> str:
    """How its first line ends."""
    return "\r\n" if text.startswith("\r\n", line_end(text, 0)) else "\n"


def open_brackets(tokens: list[Token]) -> list[int]:
    """The indices of the brackets still open after these tokens, outermost first."""
    found: list[int] = []
    for index, token in enumerate(tokens):
        if token.kind in CLOSERS:
            found.append(index)
        elif token.kind in (")", "]", "}"):
            del found[-1:]
    return found


def _is_within(tokens: list[Token], index: int) -> bool:
    """It is the keyword after an operand, which may itself be a name spelled `within`."""
    start = index
    while start >= 0 and tokens[start].text == "within" and index - start < 4:
        start -= 1
    after_keyword = start == 0 and tokens[0].text in STATEMENT_WORDS
    after_operand = start >= 0 and not after_keyword and tokens[start].kind in OPERAND_ENDS
    return start < index and (index - start) % 2 == after_operand


def _starts_with_keyword(ahead: list[Token]) -> bool:
    return (
        ahead[0].text in STATEMENT_WORDS
        and len(ahead) > 1
        and ahead[1].kind in ("NAME", "TEXT", "NUMBER")
        and ahead[1].text != "within"
    )


def _starts_step(ahead: list[Token]) -> bool:
    kinds = [token.kind for token in ahead]
    return kinds[:2] == ["NAME", "="] or kinds == ["NAME", ":", "NAME", "="]
