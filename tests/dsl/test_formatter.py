import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacdsl.dsl import limits
from pacdsl.dsl.formatter import format_source
from pacdsl.dsl.parser import parse
from pacdsl.dsl.source import Source
from tests.dsl.plan_text import PLAN, RandomPlan, outline_of

A, B = "a" * 60, "b" * 60


def formatted(text):
    return format_source(Source(text))[0]


def comments(text):
    return [span.text.rstrip() for span in parse(Source(text))[0].comments]


def test_the_language_pages_example_is_canonical(shared):
    example = (shared / "design/language.md").read_text("utf-8").split("```\n")[1]
    assert formatted(example) == example


@pytest.mark.parametrize("text", [PLAN, "\ufeff" + PLAN, PLAN.replace("\n", "\r\n"), "", "# only a comment\n"])
def test_canonical_text_is_unchanged(text):
    assert formatted(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "\n\na=f( 1.50mm ,b = - 2, )#c\n\n\n\nb : Int=xs [ 1 : : 2 ]\n\n",
            "a = f(1.50mm, b=-2)  #c\n\nb: Int = xs[1::2]",
        ),
        ("a = b + c |>\n f()", None),
        ("a = b +  # why\n      c", "a = b  # why\n  + c"),
        ("a = b -\n c |> f()", "a = b\n  - c\n  |> f()"),
        ("a = b - g(1,\n 2) |> f()", "a = b - g(1, 2)\n  |> f()"),
        ("a = 0..h+2", "a = 0 .. h + 2"),
        ("a = 0 .. .5", "a = 0 .. .5"),
        ("a = (1,)", "a = (1,)"),
        ("a = f(\nx=1,y=2)", "a = f(\n  x=1,\n  y=2,\n)"),
        ("a = f(x=1, # one\n y=2)", "a = f(\n  x=1,  # one\n  y=2,\n)"),
        ("a = polygon([\n(0,0),(1,0),\n(1,1)],round=2)", "a = polygon([\n  (0, 0), (1, 0),\n  (1, 1),\n], round=2)"),
        ("fn f(n:Int=1)->Int{return n}", "fn f(n: Int = 1) -> Int {\n  return n\n}"),
        ("fn f()->Int\n{\n\nreturn 1\n# end\n\n}", "fn f() -> Int {\n  return 1\n  # end\n}"),
        (f"a = f({A}, {B})", f"a = f(\n  {A},\n  {B},\n)"),
        (f"a = {A} |> f() |> {B}()", f"a = {A}\n  |> f()\n  |> {B}()"),
        (f"a = [{A} for i in {B} if i]", f"a = [\n  {A}\n  for i in {B}\n  if i\n]"),
        (f'require {A}, "{B}"', f'require {A},\n  "{B}"'),
        (f"a = {A} if c else {B}", f"a = {A} if c else\n  {B}"),
        (f'param a: Int = 1 + f(2) "{A}{B}"', f'param a: Int = 1 + f(2)  "{A}{B}"'),
        ("a = (", None),
    ],
)
def test_layout(text, expected):
    assert formatted(text) == (expected and expected + "\n")


def test_a_long_list_of_numbers_fills_its_lines():
    lines = formatted(f"a = {list(range(1000, 1100))}").splitlines()
    assert len(lines) == 8
    assert max(map(len, lines)) <= 120


@pytest.mark.parametrize("opener", ["f(", "[", "(\n"])
def test_the_deepest_nesting_is_formatted(opener):
    text = "a = " + opener * limits.NESTING + "1" + ("]" if opener == "[" else ")") * limits.NESTING
    assert outline_of(formatted(text)) == outline_of(text)


@settings(max_examples=100)
@given(st.integers(0, 10**9))
def test_formatting_is_idempotent_and_keeps_the_tree_and_comments(seed):
    text = RandomPlan(seed).text()
    once = formatted(text)
    assert outline_of(once) == outline_of(text)
    assert comments(once) == comments(text)
    assert formatted(once) == once
