"""Plan text for the parser's and the formatter's tests, and trees in a form that can be compared."""

import random

from pacdsl.dsl import syntax
from pacdsl.dsl.parser import parse
from pacdsl.dsl.source import Source, Span

PLAN = """\
# A shelf bracket.
plan "Bracket"
units mm
use "std/threads"

param reach: Length = 80mm in 40mm..120mm  "From the wall"
param finish: Text = "raw" in ["raw", "painted"]

require 1 <= reach / 10mm <= 12, "too long"

fn rib(depth: Length, at: [Point2], n: Int = 3) -> [Solid] {
  require n > 0
  side = polygon([(0, 0), (depth, 0), (0, depth)])  # a right triangle
  return [extrude(side, x=2, at=p) for i, p in enumerate(at[1::2]) if i < n]
}

back = box(x=-20..20, y=0..4, z=0 .. reach / 2)
bracket = back + rib(30, grid(2, 1, dx=30, dy=1))
  # for the screws
  |> drill(d=4.5, from=(0, 0, 20), toward=-Y)
  - cylinder(d=2**3, y=-1..5)

expect volume(bracket) ~= 9cm3 within 2pct, "light enough"
output bracket
output height = size(bracket).z if not false else 0
"""


def outline(node):
    """The tree without its spans."""
    if isinstance(node, syntax.Expr | syntax.Statement):
        return (type(node).__name__, *(outline(value) for key, value in vars(node).items() if key != "span"))
    if isinstance(node, tuple):
        return tuple(outline(item) for item in node if not isinstance(item, Span))
    return node


def outline_of(text):
    module, diagnostics = parse(Source(text))
    assert not [found for found in diagnostics if found.severity == "error"]
    return outline(module.statements)


class RandomPlan:
    """Writes plans that parse, with comments, blank lines and breaks wherever they are allowed."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.untidiness = self.random.choice([0, 0.03, 0.3])
        self.comments = 0

    def text(self):
        return self.gap() + "".join(self.statement() + self.newline() for _ in range(self.random.randint(1, 4)))

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def comment(self):
        self.comments += 1
        return f"# note ({self.comments}"

    def newline(self):
        rows = (self.pick("", "", self.comment) + "\n" + self.pick("", " ", "\t") for _ in range(self.pick(1, 1, 2, 4)))
        return " " + "".join(rows)

    def gap(self, may_break=True):
        return self.newline() if may_break and self.random.random() < self.untidiness else self.pick(" ", "  ")

    def statement(self):
        value = self.expression(3, inside=False)
        parameters = self.items(lambda: self.pick("a:Int", "b : [Point]=[]"), 0)
        return self.pick(
            f"x ={self.gap()}{value}",
            f"x:[Solid]={value}",
            f"output x = {value}",
            f'param p: Int = {value} in{self.gap()}1..2 "Label"',
            f'expect {value},{self.gap()}"why"',
            f"require {value} ,",
            f"fn f({parameters})->Int{self.gap()}{{{self.gap()}y = 1{self.newline()}return {value}{self.gap()}}}",
        )

    def items(self, item, least):
        items = [item() for _ in range(self.random.randint(least, 4))]
        comma = self.pick("", ",") if len(items) > 1 else ""
        return (
            self.gap()
            + "".join(f"{self.gap()},{self.gap()}" * bool(i) + x for i, x in enumerate(items))
            + comma
            + self.gap()
        )

    def call(self, depth):
        return f"shape({self.items(lambda: self.pick('', 'd = ', 'from=') + self.expression(depth - 1), 0)})"

    def atom(self, depth):
        if depth <= 0 or self.random.random() < 0.4:
            return self.pick(
                "a", "1", "2.", ".5mm", "-b", "+Z", '"#("', "p.x", "2 ** -1", "a_name_that_is_really_quite_long"
            )

        def inner():
            return self.expression(depth - 1)

        return self.pick(
            lambda: self.call(depth),
            lambda: f"({self.gap()}{inner()}{self.gap()})",
            lambda: f"({self.items(inner, 2)})",
            lambda: f"[{self.items(inner, 0)}]",
            lambda: f"polygon([{self.items(inner, 2)}], round=2)",
            lambda: f"xs[{inner()}{self.pick('', ':', ': :2')}]",
            lambda: f"[{inner()}{self.gap()}for i ,j in{self.gap()}{self.chain(depth - 1, True)}{self.gap()}if i]",
        )

    def chain(self, depth, inside):
        text, summed = self.atom(depth), False
        for _ in range(self.pick(0, 0, 0, 1, 3)):
            operator = self.pick("+", "-", "&", "|>")
            before = self.newline() if summed and operator == "|>" else self.gap()
            operand = self.call(depth) if operator == "|>" else self.atom(depth - 1)
            if operator != "|>" and self.random.random() < 0.2:
                operand += f"{self.gap(inside)}{self.pick('*', '//')}{self.gap()}2"
            text += before + operator + self.gap() + operand
            summed = operator != "|>"
        return text

    def expression(self, depth, inside=True):
        parts = self.pick(*[[]] * 8, [".."], ["<", "=="], ["~=", "within"], ["if", "else"], ["and", "or"])
        rest = (self.gap(inside) + word + self.gap() + self.chain(depth - 1, inside) for word in parts)
        return self.chain(depth, inside) + "".join(rest)
