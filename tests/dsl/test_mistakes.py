import pytest

from pacdsl.dsl.fixes import apply_fixes
from pacdsl.dsl.parser import parse
from pacdsl.dsl.source import Source
from tests.dsl.plan_text import outline, outline_of


def certain_fixes(diagnostics):
    return [found.fix for found in diagnostics if found.fix and found.fix.certain]


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("a = 1; b = 2;", "a = 1\nb = 2"),
        ("a = 1; b = 2\r\n", "a = 1\r\nb = 2\r\n"),
        (
            "a = f(5 mm, 3 in, 45°, 5inch, 5MM, 2 degrees, 4mm², 1_000)",
            "a = f(5mm, 3in, 45deg, 5in, 5mm, 2deg, 4mm2, 1000)",
        ),
        ('param w: Length = 5 in in 1 in..6 in, "W"', 'param w: Length = 5in in 1in..6in "W"'),
        ("// it's a (note\na = 1", "# it's a (note\na = 1"),
        ("w = 5 // the width", "w = 5 # the width"),
        ("w = f(a, // first\n  b)", "w = f(a, # first\n  b)"),
        ("w = a\n  // then\n  |> f()", "w = a\n  # then\n  |> f()"),
        ("w = 5 // 2 mm", "w = 5 // 2mm"),
        ("/* a\n * b */\nw = 1", "# a\n# b\nw = 1"),
        ('"""Notes."""\nw = 1', "# Notes.\nw = 1"),
        ("plan “Lid”\na = 'a \"b\"'", 'plan "Lid"\na = "a \\"b\\""'),
        ("a = −5 × 2 ≤ 3", "a = -5 * 2 <= 3"),
        ("let a = math.sin(b)", "a = sin(b)"),
        ("require a&&b || !c", "require a and b or not c"),
        ('expect a = 1 "why"', 'expect a == 1, "why"'),
        ("a = 1 if b = 2 else 3", "a = 1 if b == 2 else 3"),
        ("a = box(x: 1, y: 2)", "a = box(x=1, y=2)"),
        ("expect a ~= b within 10%\noutput a", "expect a ~= b within 10pct\noutput a"),
        ("```pac\na = 1\n```\n", "a = 1\n"),
        ("a = b |> flip", "a = b |> flip()"),
        ("a = sum(x for x in xs)", "a = sum([x for x in xs])"),
        ("a = b\n  if c\n  else d", "a = b if c else d"),
        ("a = 1 \\\n  + 2", "a = 1\n  + 2"),
        ("fn f(a: Int): Int { return a }", "fn f(a: Int) -> Int { return a }"),
        ('units "mm"\nOutput a', "units mm\noutput a"),
    ],
)
def test_a_certain_fix_mends_the_text_and_the_tree_is_already_the_mended_one(text, mended):
    module, diagnostics = parse(Source(text))
    assert apply_fixes(text, certain_fixes(diagnostics)) == mended
    assert outline(module.statements) == outline_of(mended)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("def f(a):\n    b = a\n    return b", "fn f("),
        ("module f(a) {\n  cube(a)\n}", "fn f("),
        ("import cadquery as cq", "use "),
        ("from math import pi", "use "),
        ("include <gears.scad>", "use "),
        ("use <gears.scad>", '"gears.scad"'),
        ("a = x.fillet(2)", "x |> fillet("),
        ("a = b\n  .cut(c)\n  .clean()", "a - b"),
        ('a = cq.Workplane("XY").box(1, 2, 3)', "box(x="),
        ("for i in range(3):\n    a = i", "for i in range(4)]"),
        ("if (a) {\n  b = 1\n} else {\n  b = 2\n}", "a if condition else b"),
        ("a += 1", "a_2 = a + 1"),
        ("a = b ^ 2", "**"),
        ("a = b | c", "`+` for a union"),
        ("require !a == b", "not"),
        ("a = b ? 1 : 2", "a if condition else b"),
        ("a = lambda x: x", "fn name("),
        ('a = f"w {w}"', '"w " + str(w)'),
        ("assert a > 1", "require condition"),
        ("a = cylinder(d=1, $fn=6)", "ngon("),
        ("translate([1, 2, 3]) cube(2)", "|> move("),
        ("difference() {\n  cube(1)\n  sphere(2)\n}", "body - hole"),
        ("param w = 5", "param w: Length = 5"),
        ("param tilt = 5deg", "param tilt: Angle = 5deg"),
        ("param bolts = 4", "param bolts: Int = 4"),
        ("a = 2x", "2 * x"),
        ("m = 2\na = 3 m", "3m"),
        ("a = 7850kN", "/ 1kg * 9.81"),
        ("a = {1, 2}", "[a, b]"),
        ("a = {b, c}", "[a, b]"),
        ("a = {}", "{name: value}"),
        ('a = {"b c": 2}', "floor_area"),
        ("a = 5um", "mm, cm"),
        ('a = 2"', "2in"),
        ("a = 0...5", ".."),
        ("a = 1,5", "1.5"),
        ("a = 7\n  // 2", "#"),
        ("a = b;\n- c = 1", "one statement"),
        ("w = 5 // width, height", "# width, height"),
        ("a = [0:3]", "range(a, b)"),
        ("require a in [1]", "any(["),
        ("a, b = p", "its own line"),
        ("wall-thickness = 3", "wall_thickness"),
        ("cylinder(d=3)", "name = cylinder(d=3)"),
        ("output a, b", "[a, b]"),
        ("output a: Length = 3", "`output a` below"),
        ("output a + b", "output result = a + b"),
        ("fn f(a) -> Int { return a }", "a: Length"),
        ("fn f(a: list[Int]) -> Int { return a }", "[Int]"),
    ],
)
def test_a_habit_is_shown_the_form_to_write_and_a_guess_is_never_certain(text, shown):
    diagnostics = parse(Source(text))[1]
    (found,) = [diagnostic for diagnostic in diagnostics if diagnostic.code == "habit"]
    assert shown in found.hint
    assert not certain_fixes(diagnostics)
    assert len(diagnostics) == 1 + (";" in text)


@pytest.mark.parametrize(
    ("text", "column", "said"),
    [
        ("a = f(1", 6, "`(` is never closed"),
        ("a = (1]", 7, "expected `)`"),
        ("a = f(1 2)", 9, "expected `,`"),
        ("a = 1 +", 7, "expected a value after `+`"),
        ("a = b if c", 7, "has no `else`"),
        ("a = 2(b)", 6, "needs its `*`"),
        ("a = b |> f(x).min", 14, "can't follow a call in a pipeline"),
        ("a = b |> f() // 2", 14, "can't follow a call in a pipeline"),
        ("a = b |> 2", 10, "expected a call"),
        ("a = [b for c d]", 14, "expected `,` or `in`"),
        ('a = "C:\\parts"', 8, "`\\p` is not an escape"),
        ('a = "parts\\"', 5, "no closing"),
        ("a = 1 \x07", 7, "U+0007"),
        ("# note\ra = 1", 7, "carriage return"),
        ("a: = 1", 4, "expected a type"),
        ("in = 3", 1, "can't be a name"),
        ("ouput a", 1, "no statement starts with `ouput`"),
        ("param w: Length", 10, "needs a default"),
        ("expect a == b within 1", 15, "belongs to a `~=`"),
    ],
)
def test_a_plain_error_says_what_was_expected_and_where(text, column, said):
    (found,) = parse(Source(text))[1]
    assert (found.code, found.location.column) == ("syntax", column)
    assert said in found.message
