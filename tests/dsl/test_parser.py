import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacdsl.dsl import limits, syntax
from pacdsl.dsl.fixes import apply_fixes
from pacdsl.dsl.formatter import format_source
from pacdsl.dsl.parser import parse, parse_expression
from pacdsl.dsl.parsing.tokens import tokenize
from pacdsl.dsl.source import Source
from tests.dsl.plan_text import PLAN, outline, outline_of


def expression(text):
    tree, diagnostics = parse_expression(Source(text))
    assert diagnostics == []
    return tree


def ungrouped(tree):
    if not isinstance(tree, tuple):
        return tree
    return ungrouped(tree[1]) if tree[:1] == ("Group",) else tuple(map(ungrouped, tree))


def errors(text):
    return [(found.code, found.location.line) for found in parse(Source(text))[1]]


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("-x**2", "-(x**2)"),
        ("2**-1", "2**(-1)"),
        ("a**b**c", "a**(b**c)"),
        ("a / b * c // d % e", "(((a / b) * c) // d) % e"),
        ("-h/2..h/2 + 1", "((-h)/2)..((h/2) + 1)"),
        ("1..5", "(1)..(5)"),
        ("1.5..2", "(1.5)..(2)"),
        ("-5..+2", "(-5)..(2)"),
        ("not a == b and c or d", "((not (a == b)) and c) or d"),
        ("a if b else c if d else e", "a if b else (c if d else e)"),
        ("a + 1 ~= b within 2 * c and d", "((a + 1) ~= b within (2 * c)) and d"),
        ("within ~= within within within", "(within) ~= (within) within (within)"),
        ("-a.x[0] * 2 |> f()", "((-((a.x)[0])) * 2) |> f()"),
        ("[a if b else c for i in x or y if d if e]", "[(a if b else c) for (i) in (x or y) if (d) if (e)]"),
    ],
)
def test_precedence(text, bracketed):
    assert ungrouped(outline(expression(text))) == ungrouped(outline(expression(bracketed)))


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("6", 6, None),
        ("6.", 6.0, None),
        (".5", 0.5, None),
        ("1e3", 1000.0, None),
        ("1e-3mm", 0.001, "mm"),
        ("3cm3", 3, "cm3"),
    ],
)
def test_numbers(text, value, unit):
    number = expression(text)
    assert (number.value, type(number.value), number.unit) == (value, type(value), unit)


def test_text_escapes():
    assert expression(r'"a\"b\\n\n# c"').value == 'a"b\\n\n# c'


def test_slices_and_labels():
    two = ("Number", 2, None)
    assert outline(expression("a[::2]")) == ("Slice", ("Name", "a"), None, None, two)
    assert outline(expression("a[:2]")) == ("Slice", ("Name", "a"), None, two, None)
    assert [argument.label.text for argument in expression("f(from=1, in=2, plan=3,)").arguments] == [
        "from",
        "in",
        "plan",
    ]


def test_statements_and_their_spans():
    module, diagnostics = parse(Source(PLAN))
    assert diagnostics == []
    kinds = "Title Units Use Param Param Require Function Step Step Expect Output Output"
    assert [type(statement).__name__ for statement in module.statements] == kinds.split()
    reach, function, bracket = (module.statements[index] for index in (3, 6, 8))
    assert (reach.default.span.text, reach.allowed.span.text, reach.label) == ("80mm", "40mm..120mm", "From the wall")
    assert (function.span.text[:6], function.span.text[-1], function.returns.depth, len(function.body)) == (
        "fn rib",
        "}",
        1,
        2,
    )
    assert [link.operator_span.text for link in bracket.value.links] == ["+", "|>", "-"]
    assert [comment.text for comment in module.comments] == [
        "# A shelf bracket.",
        "# a right triangle",
        "# for the screws",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAN,
        PLAN.rstrip(),
        *(PLAN.replace(*pair) for pair in [("\n", "\r\n"), ("  ", "\t"), (" =", "\xa0=")]),
    ],
)
def test_how_a_file_is_saved_changes_nothing(text):
    assert outline_of(text) == outline_of(PLAN)


@pytest.mark.parametrize(
    ("text", "one_line"),
    [
        ("a = b\n\n# c\n|> f()\n- c", "a = b |> f() - c"),
        ("a = b *\n\n c and\n d", "a = b * c and d"),
        ("a =\n  1", "a = 1"),
        ("a = f(\nx = 1,\ny = [\n2\n]\n)", "a = f(x=1, y=[2])"),
        ("a = (b\n // c)", "a = (b // c)"),
        ('require a,\n "why"', 'require a, "why"'),
        ("require a,\nexpect (b),\nc: [Int] = d", "require a\nexpect (b)\nc: [Int] = d"),
        ("expect a ~= b within\n 1", "expect a ~= b within 1"),
        ("fn f(\na: Int = 1,\nb: Int\n) -> Int\n{\nreturn a\n}", "fn f(a: Int = 1, b: Int) -> Int { return a }"),
        ("param a: Length = 5in in\n 1in..6in", "param a: Length = 5in in 1in..6in"),
    ],
)
def test_continuation(text, one_line):
    assert outline_of(text) == outline_of(one_line)


def test_inches_as_the_unit_end_their_line():
    assert [statement[0] for statement in outline_of("units in\nrequire (a)")] == ["Units", "Require"]


@pytest.mark.parametrize(
    "name", ["plan", "units", "use", "param", "output", "expect", "require", "within", "from", "größe", "चौड़ाई", "幅"]
)
def test_names(name):
    text = "{0} = 1\n{0}: Int = {0} + f({0}={0},\n{0})\nexpect {0} ~= 1\noutput {0}\nparam {0}: Int = 1"
    assert str(outline_of(text.format(name))) == str(outline_of(text.format("zz"))).replace("zz", name)


def test_names_are_normalised():
    assert expression("cafe\u0301").text == "caf\xe9"


@pytest.mark.parametrize(
    ("text", "severities"),
    [
        ("a - b |> f()", ["error"]),
        ("a\n  & b |> f()", ["error"]),
        ("a |> f() + b |> f() |> f()", ["error"]),
        ("g(a + b |> f())", ["error"]),
        ("a - g(\n1\n) |> f()", ["warning"]),
        ("a - g(\n1\n) |> f()\n  - b |> f()\n  - c |> f()", ["warning", "error", "error"]),
        ("a - b\n  |> f() |> f()", []),
        ("(a - b) |> f() + c", []),
        ("a - (b |> f())", []),
        ("-a |> f()", []),
    ],
)
def test_ambiguous_pipes(text, severities):
    found = parse(Source("x = " + text))[1]
    assert [(diagnostic.code, diagnostic.severity) for diagnostic in found] == [
        ("ambiguous-pipe", severity) for severity in severities
    ]


def test_an_ambiguous_pipe_shows_both_readings():
    (found,) = parse(Source("x = plate - pin |> move(x=10)"))[1]
    assert "`(plate - pin) |> move(x=10)` or `plate - (pin |> move(x=10))`" in found.message


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a = f(1,\nb = 2\nc = [3\nd = 4 +\noutput d\ne = 5)", [1, 3, 4, 6]),
        ("a = f(\n  x=1\n  y=2,\n)\nb = (", [3, 5]),
        ('a = f("x)\nb = 1\nc = ', [1, 3]),
        ("fn f() -> Int {\n  a = (1\n  b = 2 2\n  return *\n}\nc = )", [2, 3, 4, 6]),
        ("fn f() -> Int {\n  return 1\na = 1\nfn g() -> Int {\n  return 1\n}", [1]),
        ("fn f(a: Int -> Int {\n  b = *\n  return 1\n}\na = 1", [1, 2]),
        ("fn f() -> Int {\n  a = 1\n}", [3]),
        ("fn f() -> Int {\n  output a\n  fn g() -> Int { return 1 }\n  return 1\n  b = 2\n}", [2, 3, 5]),
        ("return 1\n}\na = 1", [1, 2]),
    ],
)
def test_each_mistake_is_reported_once(text, lines):
    assert errors(text) == [("syntax", line) for line in lines]


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        ("a = f(b c)", [(None, "a")]),
        ("param a = 5", [("param", "a")]),
        ("output a = )", [("output", "a")]),
        ("output a + b", [("output", None)]),
        ("a, b = c", [(None, "a"), (None, "b")]),
        ("def a():\n  b = 1\n  return b", [("fn", "a")]),
        ("if c:\n  a = 1\nelse:\n  a = 2", [(None, None), (None, "a")]),
    ],
)
def test_a_broken_statement_keeps_what_it_binds(text, bound):
    *broken, after = parse(Source(text + "\nz = 1"))[0].statements
    assert [(statement.keyword, statement.name and statement.name.text) for statement in broken] == bound
    assert isinstance(after, syntax.Step)


@pytest.mark.parametrize(
    "value",
    [
        "(" * 10_000 + "1" + ")" * 10_000,
        "[" * (limits.NESTING + 1) + "1" + "]" * (limits.NESTING + 1),
        "- " * 5000 + "x",
        "a" + "*a" * 5000,
        "9" + "**9" * 5000,
        "1 if a else " * 5000 + "1",
        "a" + ".x" * 5000,
        "9" * 5000,
        "1e999",
        '"' + "a" * (limits.TEXT_LENGTH + 1) + '"',
        "a" * limits.FILE_BYTES,
    ],
    ids=lambda value: value[:12],
)
def test_limits(value):
    assert errors("x = " + value) == [("limit", 1)]


def test_a_chain_is_flat():
    assert len(expression("a" + "\n|> f()" * 5000).links) == 5000


def test_a_file_of_errors_is_cut_short():
    assert errors("@\n" * 5000)[499:] == [("syntax", 500), ("limit", 501)]


@pytest.mark.parametrize("text", ["", "3 mm", "a = 1", "1 2", "(", "for", "a - b |> f()"])
def test_a_bad_expression_has_no_tree(text):
    tree, diagnostics = parse_expression(Source(text))
    assert tree is None
    assert diagnostics


FOREIGN = "; // /* */ ' \" “ ” \\ ° ^ ² ! ? $ | && += => 5x def lambda f let import is else math list ``` −"
WORDS = [
    *dict.fromkeys(token.text for token in tokenize(PLAN)),
    *FOREIGN.split(),
    *"\n\n\n\r",
]


def survives(text):
    source = Source(text)
    formatted, diagnostics = format_source(source)
    for found in [*diagnostics, *parse_expression(source)[1]]:
        assert found.location
        assert all(0 <= edit.start <= edit.end <= len(text) for edit in (found.fix.edits if found.fix else ()))
    parse(Source(apply_fixes(text, [found.fix for found in diagnostics if found.fix])))
    if formatted is not None:
        assert outline_of(formatted) == outline_of(text)
    module, _ = parse(source)
    assert diagnostics or not any(isinstance(statement, syntax.Broken) for statement in module.statements)


def mutated(seed):
    chance, text = random.Random(seed), PLAN
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(text))
        text = text[:start] + chance.choice(["", chance.choice(WORDS)]) + text[start + chance.choice([0, 1, 5]) :]
    return text


@settings(max_examples=400)
@given(st.integers(0, 10**9).map(mutated) | st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join) | st.text())
def test_no_text_raises(text):
    survives(text)
