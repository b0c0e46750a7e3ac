"""Statements from other languages, and the language's own in the wrong shape."""

from difflib import get_close_matches

from pacdsl.dsl.diagnostics import Diagnostic, Edit, Fix, replacement
from pacdsl.dsl.parsing.blocks import FUNCTION_WORDS
from pacdsl.dsl.parsing.expected import FORMS
from pacdsl.dsl.parsing.failure import Failure, insertion
from pacdsl.dsl.parsing.tokens import RESERVED, split_number
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.source import Span
from pacdsl.dsl.units import ANGLE_UNITS, LENGTH_UNITS
from pacdsl.grammar.table import END

_LOOP = "a list is the only loop: `pins = [cylinder(d=3, z=5, at=(10 * i, 0)) for i in range(4)]`"
_CHOICE = "choose between values: `name = a if condition else b`"
_RESULT = "name each result with `output name`; `pacdsl run -o FILE` writes the files"
_INSTEAD = {
    **dict.fromkeys(("for", "while", "foreach"), _LOOP),
    **dict.fromkeys(("if", "elif", "else", "switch", "match"), _CHOICE),
    **dict.fromkeys(("print", "echo", "show", "show_object", "export", "render"), _RESULT),
    **dict.fromkeys(("class", "with", "try"), "a plan is a list of steps, `name = value`, and functions, `fn`"),
}
_BLOCK_FORMS = {
    "difference": "part = body - hole",
    "union": "part = a + b",
    "intersection": "part = a & b",
    "translate": "moved = shape |> move(x=10)",
    "rotate": "turned = shape |> rotate(90deg, axis=X)",
    "linear_extrude": "part = extrude(sketch, z=10)",
    "rotate_extrude": "part = revolve(sketch)",
    "hull": "outline = hull([a, b])",
}


def foreign_statement(failure: Failure) -> Diagnostic | None:
    first, second = failure.first, failure.token(1)
    word = first.text
    if not _at_start(failure):
        return None
    if word in RESERVED and second.kind in ("=", ":") and word != "else":
        return failure.syntax(f"`{word}` is a word of the language, and can't be a name", "choose another name", first)
    if word in _INSTEAD:
        return failure.habit(f"there is no `{word}` statement", _INSTEAD[word], first)
    if word in FUNCTION_WORDS and first.kind == "NAME" and second.kind == "NAME":
        hint = f"write `{FORMS['fn'].replace('name', second.text[:40])}`"
        return failure.habit(
            f"a function starts with `fn`, not `{word}`", hint, first, replacement(failure.span(first), "fn")
        )
    if word in ("import", "from", "include"):
        hint = 'builtins need no import; for the functions of another plan, write `use "lib/bolts.pac"`'
        fix = Fix("Remove the line", (Edit(first.start, failure.last.end, ""),))
        return failure.habit(f"there is no `{'include' if word == 'include' else 'import'}`", hint, first, fix)
    if word in ("let", "var", "const", "val") and second.kind == "NAME":
        span = Span(failure.source, first.start, second.start)
        hint = f"write `{second.text[:40]} = ...`"
        return failure.habit(f"a step needs no `{word}`", hint, first, replacement(span, "", certain=True))
    if word == "assert":
        hint = 'write `require condition, "message"` about parameters, or `expect condition, "message"` about geometry'
        return failure.habit("there is no `assert`", hint, first, replacement(failure.span(first), "require"))
    return None


def block(failure: Failure) -> Diagnostic | None:
    """OpenSCAD's operators, which act on the statement or block that follows them."""
    word = failure.first.text
    if _at_start(failure) and failure.matches(-1, "NAME", "("):
        closer = failure.partner(1)
        if closer is None or failure.token(closer + 1).kind not in ("{", "NAME"):
            return None
    elif failure[-1].kind == ")" and (failure[0].kind == "{" or failure.matches(0, "NAME", "(")):
        word = failure.token((failure.partner(failure.index - 1) or 0) - 1).text
        if word not in _BLOCK_FORMS:
            return None
    else:
        return None
    form = _BLOCK_FORMS.get(word, _BLOCK_FORMS["translate"])
    message = f"`{word}(...)` doesn't act on what follows it: shapes are values"
    return failure.habit(
        message, f"give each shape a name, and write `{form}`", failure.first if failure.index == 1 else None
    )


def special_variable(failure: Failure) -> Diagnostic | None:
    if not failure.matches(0, "$", "NAME"):
        return None
    span = failure.span(failure[0], failure[1])
    hint = "remove it: curves are exact, and `ngon(6, d=10)` makes a polygon"
    return failure.habit(f"there is no `{shortened(span.text, 40)}`", hint, span)


def not_a_step(failure: Failure) -> Diagnostic | None:
    """A line that starts with a name, which `=` doesn't follow."""
    first, token = failure.first, failure[0]
    if first.kind != "NAME" or failure.index != 1 or not _at_start(failure):
        return None
    name = first.text[:40]
    if token.kind in ("+=", "-=", "*=", "/="):
        hint = (
            f"give the result a new name: `{name}_2 = {name} {token.text[0]} {failure.quote(failure[1], failure.last)}`"
        )
        return failure.habit(f"a name is bound once, so there is no `{token.text}`", hint)
    if token.kind in (":=", "=="):
        return failure.rewrite("a step is written `name = value`", token, "=", certain=token.kind == ":=")
    if token.kind in ("NAME", "TEXT") and (near := get_close_matches(name.lower(), list(FORMS), n=1, cutoff=0.7)):
        fix = replacement(failure.span(first), near[0], certain=name.lower() == near[0])
        return failure.syntax(f"no statement starts with `{name}`", f"did you mean `{near[0]}`?", first, fix)
    equals = _top_level(failure, "=")
    if equals is None:
        if token.kind in ("NAME", "NUMBER", "TEXT"):
            return failure.syntax(f"expected `=` after `{name}`", "a step is `name = value`; a comment starts with `#`")
        hint = (
            f"write `output {name}` to make it a result"
            if token.kind == END
            else f"write `name = {failure.quote(first, failure.last)}`"
        )
        return failure.habit("this value has no name, so nothing can use it", hint, failure.span(first, failure.last))
    target = failure.span(first, failure.tokens[equals - 1])
    if token.kind == ",":
        hint = f"name the whole, then take each part on its own line: `{name} = whole[0]`, or `whole.x` of a point"
        return failure.habit("a step binds one name", hint, target)
    if token.kind in (".", "["):
        return failure.habit("a value can't be changed once it is made", "make a new one: `name = value`", target)
    if token.kind == "(":
        return failure.habit("a function starts with `fn`", f"write `{FORMS['fn'].replace('name', name)}`", target)
    if equals == 2 and token.kind == "NAME" and name[0].isupper():
        return failure.rewrite("a type comes after the name", target, f"{token.text}: {name}")
    words = [word.text for word in failure.tokens[:equals] if word.kind in ("NAME", "NUMBER")]
    return failure.rewrite("a name has only letters, digits and `_`", target, "_".join(words))


def keyword_with_colon(failure: Failure) -> Diagnostic | None:
    first = failure.first
    if first.kind != "NAME" or failure.token(1).kind != ":" or failure.index > 3:
        return None
    if first.text in FORMS:
        return failure.rewrite(
            f"`{first.text}` takes no `:`",
            failure.span(first, failure.tokens[1]),
            first.text + " " * (failure.tokens[1].end == failure.token(2).start),
        )
    if _top_level(failure, "=") is None:
        return failure.rewrite(
            "a step is written `name = value`", failure.span(first, failure.tokens[1]), f"{first.text} ="
        )
    return None


def unquoted(failure: Failure) -> Diagnostic | None:
    keyword, token = failure.first.kind, failure[0]
    if failure.index != 1 or token.kind == END:
        return None
    span = failure.span(token, failure.last)
    if keyword == "units" and token.kind == "TEXT":
        unit = token.text[1:-1]
        return failure.rewrite("a unit takes no quotes", token, unit, certain=unit in LENGTH_UNITS)
    if keyword in ("plan", "use") and '"' not in span.text and span.text.isprintable():
        what = "title" if keyword == "plan" else "path"
        return failure.rewrite(f"the {what} goes in double quotes", span, f'"{span.text.strip("<>")}"')
    return None


def parameter(failure: Failure) -> Diagnostic | None:
    token, before = failure[0], failure[-1]
    if failure.bracket:
        return None
    if failure.first.kind == "NAME" and token.kind in ("in", "TEXT") and failure.token(1).kind == ":":
        fix = Fix("Add `param`", (Edit(failure.first.start, failure.first.start, "param "),))
        return failure.syntax("only a `param` has a range or a label", f"the form is `{FORMS['param']}`", fix=fix)
    if failure.first.kind != "param" or failure.index < 2:
        return None
    name = failure.tokens[1].text[:40]
    if failure.index == 2 and token.kind == "=":
        guess = _type_of_default(failure)
        hint = f"write `param {name}: {guess} = {failure.quote(failure[1], failure.last)}`"
        return failure.habit(f"the parameter `{name}` needs a type", hint, before, insertion(before, f": {guess}"))
    if (
        failure.index > 3
        and token.kind in (END, "in", "TEXT")
        and not any(t.kind == "=" for t in failure.tokens[: failure.index])
    ):
        message = f"the parameter `{name}` needs a default, straight after its type"
        return failure.syntax(message, f"the form is `{FORMS['param']}`", before)
    if token.kind == "," and failure[1].kind in ("TEXT", "in"):
        return failure.rewrite(
            "the parts of a `param` have no commas between them", token, " " * failure.touches(1), certain=True
        )
    if token.kind == "in" and before.kind == "TEXT":
        return failure.syntax("the label comes last, after the range", f"the form is `{FORMS['param']}`", before)
    return None


def claim(failure: Failure) -> Diagnostic | None:
    if failure.first.kind not in ("require", "expect") or failure.bracket or failure.wants_value:
        return None
    if failure.matches(0, "TEXT", END):
        fix = insertion(failure[-1], ",", certain=failure[-1].kind != "TEXT")
        return failure.syntax("expected `,` before the message", f"the form is `{FORMS[failure.first.kind]}`", fix=fix)
    return None


def output(failure: Failure) -> Diagnostic | None:
    if failure.first.kind == "output" and failure.index == 2 and failure[0].kind == ":":
        name = failure[-1].text
        return failure.habit("an `output` has no type", f"write the step first, and then `output {name}` below it")
    if failure.first.kind != "output" or failure.index > 2 or len(failure.tokens) == 1 or failure[0].kind == ":":
        return None
    value = failure.quote(failure.tokens[1], failure.last)
    if failure[0].kind == ",":
        return failure.habit("an `output` has one name", f"write one on each line, or `output parts = [{value}]`")
    if failure[0].kind in ("NAME", "TEXT") and failure.index == 2:
        return None
    span = failure.span(failure.tokens[1], failure.last)
    return failure.habit(
        "an output needs a name", f"write `output result = {value}`", span, insertion(failure.first, " result =")
    )


def header(failure: Failure) -> Diagnostic | None:
    token, before = failure[0], failure[-1]
    if token.kind in ("[", "<") and before.text.lower() in ("list", "array") and failure[-2].kind in (":", "->"):
        span = failure.span(before, failure[2])
        return failure.rewrite("a list's type is its items' type in brackets", span, f"[{failure[1].text}]")
    if failure.first.kind != "fn":
        return None
    if token.kind in (",", ")", "=") and before.kind == "NAME" and failure[-2].kind in ("(", ","):
        name = before.text[:40]
        return failure.habit(
            f"the parameter `{name}` needs a type", f"write `{name}: Length`, or whichever it is", before
        )
    if failure.bracket or failure.index < 4:
        return None
    if token.kind in (":", "=>") and before.kind == ")" and failure.last.kind == "{":
        return failure.rewrite("a function's type follows `->`", token, " " * failure.touches() + "->", certain=True)
    if token.kind in (":", "=", "=>", END) and before.kind != "->":
        return failure.habit(
            "a function's body goes in braces", f"the form is `{FORMS['fn']}`", before if token.kind == END else token
        )
    return None


def _at_start(failure: Failure) -> bool:
    """Whether a statement failed at its first word, or straight after a first word that is a name."""
    return "param" in failure.expected or (failure.index == 1 and failure.first.kind == "NAME" and failure.is_statement)


def _top_level(failure: Failure, kind: str) -> int | None:
    depth = 0
    for index, token in enumerate(failure.tokens):
        depth += (token.kind in ("(", "[")) - (token.kind in (")", "]"))
        if token.kind == kind and depth == 0:
            return index
    return None


def _type_of_default(failure: Failure) -> str:
    value = failure[2] if failure[1].kind == "-" else failure[1]
    if value.kind != "NUMBER":
        return {"TEXT": "Text", "true": "Bool", "false": "Bool"}.get(value.kind, "Length")
    unit = split_number(value.text)[1]
    name = failure.tokens[1].text.lower()
    counts = (
        name == "n"
        or name.startswith(("n_", "num"))
        or (name.endswith(("count", "teeth", "s")) and not name.endswith(("ss", "us")))
    )
    return "Angle" if unit in ANGLE_UNITS else "Int" if counts and value.text.isdigit() else "Length"


FOREIGN = (foreign_statement, block, special_variable)
MISSHAPEN = (not_a_step, keyword_with_colon, unquoted, parameter, claim, output, header)
