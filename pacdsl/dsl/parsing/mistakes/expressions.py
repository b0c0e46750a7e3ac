"""Expressions as other languages write them."""

from pacdsl.dsl.diagnostics import Diagnostic, Edit, Fix, replacement
from pacdsl.dsl.parsing.failure import Failure, insertion
from pacdsl.dsl.parsing.tokens import OPERAND_ENDS
from pacdsl.grammar.table import END

_CHOICE = "write `a if condition else b`"
_LOOP = "write `[value for i in range(n)]`"
_METHODS = {
    "cut": "write `a - b`",
    "union": "write `a + b`",
    "fuse": "write `a + b`",
    "intersect": "write `a & b`",
    "translate": "write `shape |> move(x=10)`",
    "hole": "write `shape |> drill(d=5)`",
    "fillet": "write `shape |> fillet(edges(along=Z), r=2)`",
    "chamfer": "write `shape |> chamfer(edges(side=Z), size=1)`",
    "edges": "pass a query to the operation: `shape |> fillet(edges(along=Z), r=2)`",
    "faces": "pass a query to the operation: `shape |> shell(wall=2, open=faces(side=Z))`",
    "append": "make the whole list at once: `[value for i in range(n)]`",
}


def misplaced_break(failure: Failure) -> Diagnostic | None:
    if failure[0].kind != "\n":
        return None
    token = failure[1]
    what = "text" if token.kind == "TEXT" else f"`{token.text}`"
    hint = "only `|>`, `+`, `-` and `&` continue the line above: move it to the end of that line"
    start, text = failure[0].start, failure.source.text
    fix = (
        Fix("Join the lines", (Edit(start, token.start, " "),), True) if not text[start : token.start].strip() else None
    )
    return failure.syntax(f"a line can't start with {what}", hint, token, fix)


def method_call(failure: Failure) -> Diagnostic | None:
    if not failure.matches(-2, ".", "NAME", "("):
        return None
    subject, dot, method = failure[-3], failure[-2], failure[-1]
    name = method.text[:40]
    if subject.text in ("math", "Math", "np", "numpy"):
        return failure.rewrite(
            "builtins take no prefix", failure.span(subject, method), method.text, certain=subject.text == "math"
        )
    if subject.text in ("cq", "cadquery"):
        hint = "make shapes in world coordinates, such as `box(x=60, y=40, z=0..5)`"
        return failure.habit("CadQuery's calls aren't part of a plan", hint, failure.span(subject, method))
    shown = subject.text[:40] if subject.kind == "NAME" and failure[-4].kind != "." else "shape"
    hint = _METHODS.get(name, f"write `shape |> {name}(...)`").replace("shape", shown, 1)
    pipe = " |> " if failure.touches(-2) else "|> "
    fix = replacement(failure.span(dot), pipe) if f"|> {name}(" in hint else None
    return failure.habit(f"there are no methods such as `.{name}(...)`", hint, failure.span(dot, method), fix)


def pipe(failure: Failure) -> Diagnostic | None:
    token, before = failure[0], failure[-1]
    if failure.matches(-2, "|>", "NAME") and token.kind != ".":
        certain = token.kind in (END, "|>", ")", "]", ",")
        hint = f"write `|> {before.text[:40]}()`"
        return failure.habit(
            "what follows `|>` is a call, with brackets", hint, before, insertion(before, "()", certain=certain)
        )
    if token.kind in ("*", "/", "//", "%", "**", ".", "[") and failure.follows_value and before.kind == ")":
        opener = failure.partner(failure.index - 1)
        if opener is not None and failure.token(opener - 2).kind == "|>":
            rest = {".": ".min", "[": "[0]"}.get(token.kind, f" {token.text} 2")
            hint = f"put the pipeline in brackets: `(a |> f(b)){rest}`"
            return failure.syntax(f"`{token.text}` can't follow a call in a pipeline", hint)
    if failure.matches(0, "|", ">"):
        return failure.rewrite("`|>` has no space in it", failure.span(token, failure[1]), "|>", certain=True)
    if token.kind == "|":
        hint = "write `+` for a union, `or` between conditions, or `|>` to pass a value on"
        return failure.habit("there is no `|`", hint, fix=replacement(failure.span(token), "+"))
    if token.kind == "->" and failure.matches(1, "NAME", "(") and failure.first.kind != "fn":
        return failure.rewrite("a value is passed on with `|>`", token, "|>")
    return None


def choice(failure: Failure) -> Diagnostic | None:
    token = failure[0]
    if token.kind == "?":
        return failure.habit("there is no `condition ? a : b`", _CHOICE)
    if token.kind == "if" and failure.wants_value:
        return failure.habit("a choice starts with its first value, not with `if`", _CHOICE)
    if token.kind in (END, ")", "]", ",", "for") and "else" in failure.expected:
        word = next(other for other in reversed(failure.tokens[: failure.index]) if other.kind == "if")
        hint = "to leave items out of a list, put the `if` after the `for`" if token.kind == "for" else _CHOICE
        return failure.syntax("this `if` has no `else`", hint, word)
    return None


def function_value(failure: Failure) -> Diagnostic | None:
    token = failure[0] if failure[0].kind == "=>" else failure[-1]
    if token.text == "=>" and failure.first.kind in ("require", "expect"):
        return failure.rewrite("`=>` is written `>=`", token, ">=")
    if token.text not in ("lambda", "=>") or (token.text == "lambda" and failure[0].kind not in ("NAME", ":")):
        return None
    hint = "define it with `fn name(x: Length) -> Length { return ... }`, or map with `[... for x in xs]`"
    return failure.habit("a function is not a value, so there is no `lambda`", hint, token)


def loop(failure: Failure) -> Diagnostic | None:
    token, opener = failure[0], failure.opener
    if token.kind == "for" and failure.wants_value:
        return failure.habit("in a list, the value comes before `for`", _LOOP)
    if token.kind == "for":
        closer = None if opener is None else failure.partner(opener)
        fix = None
        if opener is not None and closer is not None and failure.in_call:
            start, end = failure.tokens[opener].end, failure.tokens[closer].start
            alone = all(other.kind not in (",", "=") for other in failure.tokens[opener : failure.index])
            fix = Fix("Add `[` and `]`", (Edit(start, start, "["), Edit(end, end, "]")), certain=alone)
        return failure.habit("a `for` needs square brackets of its own", _LOOP, fix=fix)
    if token.kind == ":" and failure.bracket == "[" and failure.token((opener or 0) - 1).kind not in OPERAND_ENDS:
        return failure.habit("there is no `[from:to]`", "write `range(a, b)` to count, or `lo..hi` for an extent")
    if token.kind in ("*", "**") and failure[-1].kind in ("(", "[", ","):
        return failure.habit(
            f"there is no unpacking with `{token.text}`", "pass the list itself, or join lists with `concat(a, b)`"
        )
    return None


def label(failure: Failure) -> Diagnostic | None:
    token = failure[0]
    if token.kind == ":" and failure[-1].kind == "NAME" and failure[-2].kind in ("(", ",") and failure.in_call:
        span = failure.span(failure[-1], token)._replace(end=failure[1].start if failure.is_same_line(1) else token.end)
        return failure.rewrite("an argument is named with `=`", span, f"{failure[-1].text}=", certain=True)
    if failure.bracket == "{" and token.kind == "=" and failure[-2].kind in ("{", ","):
        return failure.rewrite("a field is named with `:`", token, ":", certain=True)
    if failure.bracket == "{" and failure[-1].kind in ("{", ",") and token.kind == "TEXT" and failure[1].kind == ":":
        if (name := token.text[1:-1]).isidentifier():
            return failure.rewrite("a field's name has no quotes", token, name, certain=True)
        return failure.habit("a field's name is one word, with no quotes", "write `_` for a space: `{floor_area: a}`")
    if (failure[-1].kind == "{" and token.kind != END) or (failure[-2].kind == "{" and token.kind in (",", "}")):
        hint = "write a record, `{name: value}`; a list, `[a, b]`; or a point, `(x, y)`"
        return failure.habit("there are no sets or dictionaries, and a record names each of its fields", hint)
    return None


def comparison(failure: Failure) -> Diagnostic | None:
    token, following = failure[0], failure[1]
    if not failure.follows_value:
        return None
    in_claim = failure.first.kind in ("require", "expect")
    if token.kind == "=" and following.kind in ("<", "~") and failure.touches(1):
        return failure.rewrite(
            f"`={following.text}` is written `{following.text}=`",
            failure.span(token, following),
            f"{following.text}=",
            certain=in_claim,
        )
    if token.kind == "=":
        words = [t.kind for t in failure.tokens[failure.opener or 0 : failure.index] if t.kind in ("if", "else", "for")]
        if words[-1:] == ["if"] or (in_claim and not failure.bracket):
            return failure.rewrite("`=` names a value, and `==` compares", token, "==", certain=True)
        if failure[-1].kind == "NAME" and failure[-2].kind in ("(", "[", ",") and failure.bracket:
            return failure.syntax("only a call's arguments have names", "a point is `(x, y, z)`, and a list `[a, b]`")
    if token.text == "is":
        negated = following.kind == "not"
        return failure.rewrite(
            "there is no `is`", failure.span(token, following if negated else token), "!=" if negated else "=="
        )
    if (token.kind == "in" or failure.matches(0, "not", "in")) and failure.first.kind not in (
        "param",
        "fn",
        "use",
        "plan",
    ):
        hint = "write `lo <= x <= hi` for a range, or `any([x == item for item in items])` for a list"
        return failure.habit("`in` is not a test", hint)
    if token.kind == "within":
        return failure.syntax("`within` belongs to a `~=`", "write `a ~= b within 0.1mm`")
    if token.kind == "..":
        return failure.syntax("a range has two ends and no step", "write `lo..hi`, or `range(a, b, step)` to count")
    if token.kind == "," and not failure.bracket and not in_claim:
        if failure[-1].kind == following.kind == "NUMBER" and failure.touches(1) and failure[2].kind != ",":
            return failure.habit("a number has no `,` in it", "write `1.5`, or `1500`; a point is `(1, 5)`")
        hint = "remove the comma" if following.kind == END else "write `(a, b)` for a point, or `[a, b]` for a list"
        return failure.syntax("a `,` belongs inside brackets", hint)
    return None


ALL = (misplaced_break, method_call, pipe, choice, function_value, loop, label, comparison)
