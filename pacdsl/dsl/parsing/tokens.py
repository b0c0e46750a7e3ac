"""Text to tokens. Nothing fails here: what the language lacks becomes a token that no rule accepts."""

import re
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from pacdsl.dsl import limits
from pacdsl.dsl.units import PERCENT, SUFFIXES

RESERVED = frozenset({"if", "else", "for", "in", "and", "or", "not", "true", "false"})
# These and `within` are keywords only where a name couldn't stand.
STATEMENT_WORDS = frozenset({"plan", "units", "use", "param", "require", "expect", "output", "fn", "return"})
UNITS = frozenset({*SUFFIXES, PERCENT})
CLOSERS = {"(": ")", "[": "]", "{": "}"}
OPERAND_ENDS = frozenset({"NAME", "NUMBER", "TEXT", "BAD_NUMBER", "BAD_TEXT", "QUOTED", "true", "false", *")]}"})
ESCAPES = {'"': '"', "\\": "\\", "n": "\n"}
LONGEST_NUMBER = 100

DIGITS = re.compile(r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
TEXT = re.compile(r'"(?:[^"\\\r\n]|\\[^\r\n])*+"')
ESCAPE = re.compile(r"\\(.)")
_QUOTED = r"'[^'\r\n]*'(?!\w)|[‘’][^‘’\r\n]*[‘’]|[“”„][^\"“”„\r\n]*[\"“”]|\"[^\"“”\r\n]*[“”]"
_OTHERS = [
    r"[(),\[\]\n]",
    r"#[^\r\n]*",
    r'/\*(?s:.*?)(?:\*/|\Z)|"""(?s:.*?)(?:"""|\Z)|```[^\r\n]*',
    TEXT.pattern,
    _QUOTED,
    r'"[^\r\n]*',
    r"\.\.\.?|\|>|->|===|!==|[=!<>~+\-*/]=|\*\*|//|&&|\|\||=>|:=|<>",
    r"[^\s\ufeff\u200b]|\r(?![\r\n]|\Z)",
]


class Token(NamedTuple):
    """The `kind` of a keyword or a symbol is its text. Other kinds are in capitals."""

    kind: str
    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """Comments and line ends included. The loops are all inside builtins, for speed."""
    letters = "" if text.isascii() else "".join(sorted(c for c in set(text) if c > "~" and f"a{c}".isidentifier()))
    parts = _pattern(letters).split(text)
    offsets = list(accumulate(map(len, parts)))
    texts = parts[1::2]
    kinds = {word: _kind(word) for word in set(texts)}
    fields = zip(map(kinds.__getitem__, texts), texts, offsets[::2], offsets[1::2], strict=False)
    return list(map(partial(tuple.__new__, Token), fields))


def split_number(text: str) -> tuple[str, str]:
    """The digits and the unit."""
    digits = DIGITS.match(text)
    end = digits.end() if digits else 0
    return text[:end], text[end:]


def is_too_large(digits: str) -> bool:
    return len(digits) > LONGEST_NUMBER or float(digits) > limits.NUMBER_SIZE


def text_value(literal: str) -> str:
    return ESCAPE.sub(lambda found: ESCAPES.get(found[1], found[0]), literal[1:-1])


@lru_cache(maxsize=8)
def _pattern(letters: str) -> re.Pattern[str]:
    """`\\w` lacks combining marks, so the text's own non-ASCII `letters` are listed."""
    rest = f"[A-Za-z0-9_{letters}]*"
    return re.compile("(" + "|".join([f"[A-Za-z_{letters}]{rest}", DIGITS.pattern + rest, *_OTHERS]) + ")")


def _kind(word: str) -> str:
    if word.isidentifier():
        return word if word in RESERVED else "NAME"
    digits, unit = split_number(word)
    if digits:
        return "BAD_NUMBER" if (unit and unit not in UNITS) or is_too_large(digits) else "NUMBER"
    if word[0] == "#":
        return "COMMENT"
    if word.startswith(("/*", '"""', "```")):
        return "FOREIGN"
    if TEXT.fullmatch(word):
        fits = len(text_value(word)) <= limits.TEXT_LENGTH
        return "TEXT" if fits and ESCAPES.keys() >= set(ESCAPE.findall(word)) else "BAD_TEXT"
    if len(word) > 1 and word[0] in "'\"‘’“”„" and re.fullmatch(_QUOTED, word):
        return "QUOTED"
    return "OPEN_TEXT" if word[0] == '"' else word
