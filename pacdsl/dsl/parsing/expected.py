"""The message for a syntax error that is no known habit: what was expected, in a plan writer's words."""

import unicodedata

from pacdsl.dsl.diagnostics import Diagnostic, replacement
from pacdsl.dsl.parsing.failure import Failure, insertion
from pacdsl.dsl.parsing.tokens import CLOSERS, OPERAND_ENDS, RESERVED, Token
from pacdsl.dsl.shortening import shortened
from pacdsl.grammar.table import END

FORMS = {
    "plan": 'plan "Title"',
    "units": "units mm",
    "use": 'use "lib/bolts.pac"',
    "param": 'param name: Type = default in lo..hi "Label"',
    "require": 'require condition, "message"',
    "expect": 'expect condition, "message"',
    "output": "output name = value",
    "fn": "fn name(a: Length, n: Int = 3) -> Solid { ... return value }",
    "return": "return value",
}
_VALUE_STARTS = OPERAND_ENDS - {")", "]", "}"} | {"(", "["}


def explain_plainly(failure: Failure) -> Diagnostic:
    return _bracket(failure) or _missing_separator(failure) or _expected(failure)


def _bracket(failure: Failure) -> Diagnostic | None:
    token = failure[0]
    if failure.opener is None:
        if token.kind not in CLOSERS.values():
            return None
        return failure.syntax(
            f"this `{token.text}` closes nothing",
            "remove it, or add the bracket that it should close",
            fix=replacement(failure.span(token), ""),
        )
    opener = failure.tokens[failure.opener]
    closer = CLOSERS[opener.kind]
    if token.kind in CLOSERS.values() and token.kind != closer:
        line, column = failure.source.position(opener.start)
        message = (
            f"expected `{closer}` to close the `{opener.text}` at line {line}, column {column}, not `{token.text}`"
        )
        return failure.syntax(message, fix=replacement(failure.span(token), closer))
    if token.kind == END or (not failure.is_same_line() and failure.partner(failure.opener) is None):
        fix = insertion(failure[-1], closer) if closer in failure.expected else None
        return failure.syntax(f"this `{opener.text}` is never closed", f"add the missing `{closer}`", opener, fix)
    return None


def _missing_separator(failure: Failure) -> Diagnostic | None:
    token, before = failure[0], failure[-1]
    if token.kind not in _VALUE_STARTS or not failure.follows_value:
        return None
    if failure.touches() and token.kind in ("(", "NAME"):
        return failure.syntax("a product needs its `*`", "write `2 * (a + b)`", fix=insertion(before, " * "))
    if failure.bracket:
        return failure.syntax(f"expected `,` or an operator before {_describe(token)}", fix=insertion(before, ","))
    if failure[1].kind == "=" or token.text in FORMS:
        return failure.syntax("expected the end of the line", "write one statement on each line")
    return failure.syntax(f"expected an operator or the end of the line, not {_describe(token)}", _form(failure))


def _expected(failure: Failure) -> Diagnostic:
    token, before, expected = failure[0], failure[-1], failure.expected
    if "param" in expected:
        hint = "a line continues the one above only if it starts with `|>`, `+`, `-` or `&`"
        if token.kind in ("|>", "+", "-", "&"):
            hint = "there is no statement above for it to continue"
        return failure.syntax(f"expected a statement such as `name = value`, not {_describe(token)}", hint)
    if (
        token.kind in RESERVED
        and "NAME" in expected
        and (not failure.wants_value or failure[1].kind in (END, ",", ")"))
    ):
        return failure.syntax(f"`{token.text}` is a word of the language, and can't be a name", "choose another name")
    wanted = _wanted(failure)
    if token.kind == END:
        return failure.syntax(f"expected {wanted} after {_describe(before)}", _form(failure), before)
    return failure.syntax(f"expected {wanted}, not {_describe(token)}", _form(failure))


def _wanted(failure: Failure) -> str:
    expected = failure.expected
    if failure.wants_value:
        return "a value"
    if "<type>" in expected:
        return "a type, such as `Length`, `Int` or `[Point]`"
    if "<unit>" in expected:
        return "a unit: `mm`, `cm`, `m`, `in` or `ft`"
    if "<call>" in expected:
        return "a call, such as `move(z=5)`"
    if "NAME" in expected:
        return "a name"
    if expected - {"<text>"} == {"TEXT"}:
        return "text in double quotes"
    closer = CLOSERS.get(failure.bracket or "")
    few = sorted(kind for kind in expected if not kind.startswith("<") or kind in ("<", "<="))
    if len(few) <= 3:
        return " or ".join("the end of the line" if kind == END else f"`{kind}`" for kind in few)
    return f"an operator, `,` or `{closer}`" if closer else "an operator or the end of the line"


def _describe(token: Token) -> str:
    if token.kind == "TEXT":
        return "text"
    if len(token.text) == 1 and not (token.text.isascii() and token.text.isprintable()):
        return f"the character U+{ord(token.text):04X} {unicodedata.name(token.text, '')}".rstrip()
    return f"`{shortened(token.text, 40)}`" if token.text.isprintable() else "this"


def _form(failure: Failure) -> str | None:
    form = FORMS.get(failure.first.kind)
    return f"the form is `{form}`" if form and (failure.bracket is None or failure.first.kind == "fn") else None
