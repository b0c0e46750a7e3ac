"""Habits in numbers, text, comments and single symbols."""

import re
import unicodedata
from difflib import get_close_matches
from functools import lru_cache

from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Diagnostic, Edit, Fix, error, replacement
from pacdsl.dsl.parsing.failure import Failure
from pacdsl.dsl.parsing.lines import CHAIN_OPERATORS, line_end
from pacdsl.dsl.parsing.strays import SLASH_COMMENT
from pacdsl.dsl.parsing.tokens import (
    ESCAPE,
    ESCAPES,
    LONGEST_NUMBER,
    UNITS,
    Token,
    is_too_large,
    split_number,
    text_value,
)
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.source import Span
from pacdsl.dsl.units import ANGLE_UNITS, LENGTH_UNITS, MASS_UNITS
from pacdsl.grammar.table import END

_UNIT_WORDS = {
    "g": "gram",
    "kg": "kilogram kilo",
    "lb": "lb pound",
    "mm": "millimeter millimetre",
    "cm": "centimeter centimetre",
    "m": "meter metre",
    "in": "inch inche",
    "ft": "foot feet",
    "deg": "deg degree ° º ˚",
    "rad": "rad radian",
    "turn": "turn rev revolution",
    "pct": "percent",
}
_UNIT_FOR = {word + s: unit for unit, words in _UNIT_WORDS.items() for word in words.split() for s in ("", "s")}
_UNIT_LIST = (
    f"the units are {', '.join(LENGTH_UNITS)} (as in mm2, mm3 too), {', '.join(ANGLE_UNITS | MASS_UNITS)} and pct"
)

# What to write in place of a symbol, and whether that surely means the same.
_SYMBOLS = {
    "&&": ("and", True),
    "||": ("or", True),
    "===": ("==", True),
    "!==": ("!=", True),
    "<>": ("!=", True),
    "−": ("-", True),
    "–": ("-", False),
    "—": ("-", False),
    "×": ("*", True),
    "÷": ("/", True),
    "≤": ("<=", True),
    "≥": (">=", True),
    "≠": ("!=", True),
    "≈": ("~=", True),
    "→": ("->", True),
    "~": ("~=", False),
    "^": ("**", False),
    "²": ("**2", False),
    "³": ("**3", False),
    "...": ("..", False),
    "…": ("..", False),
    "±": ("within", False),
}


def slash_comment(failure: Failure) -> Diagnostic | None:
    text = failure.source.text
    at = failure[0] if failure[0].kind != END else failure[-1]
    line_start = text.rfind("\n", 0, at.start)
    for offset in range(-min(failure.index, 6), 1):
        slashes, word, after = failure[offset], failure[offset + 1], failure[offset + 2]
        if slashes.kind != "//" or slashes.start < line_start:
            continue
        is_prose = word.text[:1].isalpha() and after.kind == "NAME" and after.end <= line_end(text, slashes.start)
        if not is_prose and word.text in _bound_names(failure.source.text):
            continue
        # Inside brackets, or before a number, it is more likely a division with a mistake further on.
        if is_prose or offset == -1 or (word.kind != "NUMBER" and (offset == 0 or not failure.bracket)):
            span = failure.span(slashes)
            hint = f"write `#{shortened(text[slashes.end : line_end(text, slashes.start)], 40)}`"
            certain = is_prose or (offset == 0 and not failure.follows_value)
            return failure.habit(SLASH_COMMENT, hint, span, replacement(span, "#", certain=certain))
    return None


def bad_number(failure: Failure) -> Diagnostic | None:
    token = failure[0]
    if token.kind != "BAD_NUMBER":
        return None
    digits, suffix = split_number(token.text)
    if is_too_large(digits):
        message = f"a number may be at most {limits.NUMBER_SIZE:g}, and have at most {LONGEST_NUMBER} digits"
        return error("limit", message, failure.span(token))
    if not failure.wants_value:
        return failure.syntax("a name can't start with a digit") if "NAME" in failure.expected else None
    if unit := _unit_for(suffix):
        return failure.rewrite(f"`{suffix}` is spelled `{unit}`", token, digits + unit, certain=suffix != "M")
    if re.fullmatch(r"(_[0-9]{3})+[a-z]*", suffix):
        return failure.rewrite("a number has no `_` in it", token, token.text.replace("_", ""), certain=True)
    if suffix.lstrip("_") in UNITS:
        return failure.rewrite("a unit follows its number directly", token, digits + suffix.lstrip("_"), certain=True)
    if suffix in ("N", "kN", "Pa", "MPa"):
        hint = "work in plain numbers, and put the unit in the name: `force_n = mass(part) / 1kg * 9.81`"
        return failure.habit(f"`{suffix}` is not a unit: there are only lengths, angles and masses", hint)
    near = get_close_matches(suffix[:20], sorted(UNITS), n=1, cutoff=0.75)
    if suffix.isidentifier() and (len(suffix) == 1 or suffix == "pi" or suffix in _bound_names(failure.source.text)):
        return failure.rewrite(
            f"`{shortened(suffix, 40)}` is not a unit, and a product needs its `*`", token, f"{digits} * {suffix}"
        )
    fix = replacement(failure.span(token), digits + near[0]) if near else None
    return failure.habit(f"`{shortened(suffix, 40)}` is not a unit", _UNIT_LIST, fix=fix)


def detached_unit(failure: Failure) -> Diagnostic | None:
    # In a `param`, `5 in` is taken for the start of a range, and fails one token later.
    offset = -1 if failure.matches(-2, "NUMBER", "in") and failure.wants_value else 0
    number, word = failure[offset - 1], failure[offset]
    unit = _unit_for(word.text)
    if not unit or not (offset or failure.follows_value):
        return None
    if failure[offset + 1].kind in ("=", "(") or (
        word.kind == "in" and failure[offset + 1].kind in ("NUMBER", "NAME", "[")
    ):
        return None
    if number.kind != "NUMBER":
        return failure.rewrite("a unit can only follow digits", word, f"* 1{unit}")
    if split_number(number.text)[1]:
        return None
    message = "a unit follows its number without a space" if unit == word.text else f"`{word.text}` is spelled `{unit}`"
    certain = word.text not in _bound_names(failure.source.text) and "\n" not in failure.span(number, word).text
    return failure.rewrite(message, failure.span(number, word), number.text + unit, certain=certain)


def marked_unit(failure: Failure) -> Diagnostic | None:
    """`10%`, `2"`, `5mm²` and `5mm^2`."""
    token, before = failure[0], failure[-1]
    if failure.matches(-2, "NUMBER", "%") and not split_number(failure[-2].text)[1]:
        span, certain = failure.span(failure[-2], before), failure[-3].kind == "within"
        return failure.rewrite(
            "`%` is the remainder; a percentage is `pct`", span, failure[-2].text + "pct", certain=certain
        )
    if before.kind != "NUMBER" or not failure.touches() or not token.text:
        return None
    unit = split_number(before.text)[1]
    if not unit and (marked := {'"': "in", "″": "in", "”": "in", "'": "ft", "′": "ft"}.get(token.text[0])):
        span = Span(failure.source, before.start, token.start + 1)
        return failure.rewrite(f"this unit is written `{marked}`", span, before.text + marked)
    last = failure[1] if token.kind == "^" else token
    power = unicodedata.normalize("NFKC", last.text)
    if unit in LENGTH_UNITS and token.kind in ("^", "²", "³") and power in ("2", "3"):
        span = failure.span(before, last)
        return failure.rewrite(
            f"this unit is written `{unit}{power}`", span, before.text + power, certain=last is token
        )
    return None


def bad_text(failure: Failure) -> Diagnostic | None:
    token, before = failure[0], failure[-1]
    if token.kind in ("TEXT", "QUOTED") and before.text in ("f", "F") and failure.touches():
        pieces = re.split(r"\{([^{}:!]*)[^{}]*\}", token.text[1:-1])
        parts = [f"str({piece})" if index % 2 else f'"{piece}"' for index, piece in enumerate(pieces) if piece]
        return failure.rewrite("there are no f-strings", failure.span(before, token), " + ".join(parts) or '""')
    if token.kind == "QUOTED":
        inner = re.sub(r'(\\.)|"', lambda found: found[1] or '\\"', token.text[1:-1])
        return failure.rewrite(
            "text goes in straight double quotes", token, f'"{inner}"', certain="\\" not in token.text
        )
    if token.kind == "OPEN_TEXT":
        return failure.syntax('this text has no closing `"`', "close it on the same line; `\\n` is a line break")
    if token.kind != "BAD_TEXT":
        return None
    if len(text_value(token.text)) > limits.TEXT_LENGTH:
        return error("limit", f"text may have at most {limits.TEXT_LENGTH:,} characters", failure.span(token))
    escape = next(found for found in ESCAPE.finditer(token.text) if found[1] not in ESCAPES)
    span = Span(failure.source, token.start + escape.start(), token.start + escape.end())
    hint = 'the escapes are `\\"`, `\\\\` and `\\n`; in a path, write `/`'
    return failure.syntax(f"`{escape[0]}` is not an escape", hint, span)


def backslash(failure: Failure) -> Diagnostic | None:
    token = failure[0]
    if token.kind != "\\" or failure.source.text[token.end : line_end(failure.source.text, token.end)].strip():
        return None
    goes_on = failure.bracket is not None or failure.wants_value or failure[1].kind in CHAIN_OPERATORS
    hint = (
        "a statement goes on inside brackets, after an operator, and on a line that starts with `|>`, `+`, `-` or `&`"
    )
    spaces = failure.source.text[failure[-1].end : token.start]
    fix = Fix("Remove `\\`", (Edit(token.start - len(spaces) * (not spaces.strip(" \t")), token.end, ""),), goes_on)
    return failure.habit("a line isn't continued with `\\`", hint, fix=fix)


def symbol(failure: Failure) -> Diagnostic | None:
    token = failure[0]
    if token.kind == "\r":
        return failure.syntax("this line ends with a carriage return alone", "save the file with LF or CRLF line ends")
    if token.kind == "!":
        # `!a == b` and `not a == b` group differently.
        certain = failure[1].kind == "NAME" and failure[2].kind in (END, ",", ")", "]", "else", "and", "or", "&&", "||")
        return failure.rewrite("`!` is written `not`", token, _padded(failure, token, "not"), certain=certain)
    if token.kind in _SYMBOLS:
        text, certain = _SYMBOLS[token.kind]
    elif (
        len(token.kind) == 1
        and not token.kind.isascii()
        and (plain := unicodedata.normalize("NFKC", token.kind)) in ",:=+-*/"
    ):
        text, certain = plain, True
    else:
        return None
    return failure.rewrite(f"`{token.text}` is written `{text}`", token, _padded(failure, token, text), certain=certain)


def _padded(failure: Failure, token: Token, word: str) -> str:
    if not word.isalpha():
        return word
    text = failure.source.text
    left = token.start > 0 and not text[token.start - 1].isspace() and text[token.start - 1] not in "([="
    return " " * left + word + " " * bool(text[token.end : token.end + 1].strip())


def _unit_for(word: str) -> str | None:
    return word.lower() if word.lower() in UNITS else _UNIT_FOR.get(word.lower())


@lru_cache(maxsize=1)
def _bound_names(text: str) -> frozenset[str]:
    """The names that a plan seems to have values for, as a gear's module `m` may be."""
    bindings = re.findall(r"\b(\w++)[ \t]*+[=:]|\bfor (\w+)(?:, *(\w+))?", text)
    return frozenset(name for names in bindings for name in names if name.isidentifier())


ALL = (bad_number, marked_unit, detached_unit, slash_comment, bad_text, backslash, symbol)
