"""Makes a node for each rule of pac.lark, by its alias."""

from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

from pacdsl.dsl import syntax
from pacdsl.dsl.parsing.tokens import Token, split_number, text_value
from pacdsl.dsl.source import Source, Span
from pacdsl.dsl.syntax import Argument, Expr, FunctionParameter, Name, Text, TypeName

T = TypeVar("T")
# Operands with an operator token between each two.
Run = list[Any]
# Makes a named tuple in half the time that its own constructor takes.
_new = tuple.__new__


class Header(NamedTuple):
    name: Name
    parameters: tuple[FunctionParameter, ...]
    returns: TypeName | None


class Result(NamedTuple):
    value: Expr


class TreeBuilder:
    """The caller sets `line`, the span of the statement being parsed, and reads and empties `pipelines`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.line = Span(source, 0, 0)
        self.pipelines: list[syntax.Chain] = []

    def _span(self, start: int, end: int) -> Span:
        return _new(Span, (self.source, start, end))

    def nothing(self, *_: Token) -> None:
        return None

    def first(self, value: T, *_: Token) -> T:
        return value

    def second(self, _before: Token, value: T, *_: Token) -> T:
        return value

    def no_items(self) -> list[Any]:
        return []

    def one_item(self, item: T) -> list[T]:
        return [item]

    def more_items(self, items: list[Any], *rest: Any) -> list[Any]:
        items.append(rest[-1])
        return items

    def begin_run(self, left: Expr, operator: Token, right: Expr) -> Run:
        return [left, operator, right]

    def extend_run(self, run: Run, operator: Token, right: Expr) -> Run:
        run += (operator, right)
        return run

    def title(self, _: Token, text: Token) -> syntax.Title:
        return syntax.Title(self.line, text_value(text.text))

    def units(self, _: Token, unit: Name) -> syntax.Units:
        return syntax.Units(self.line, unit)

    def use(self, _: Token, path: Text) -> syntax.Use:
        return syntax.Use(self.line, path)

    def param(self, *parts: Any) -> syntax.Param:
        _, name, _, type_name, _, default, allowed, label = parts
        return syntax.Param(self.line, name, type_name, default, allowed, label and label.value)

    def require(self, _: Token, condition: Expr, message: Expr | None) -> syntax.Require:
        return syntax.Require(self.line, condition, message)

    def expect(self, _: Token, condition: Expr, message: Expr | None) -> syntax.Expect:
        return syntax.Expect(self.line, condition, message)

    def step(self, name: Name, _: Token, value: Expr) -> syntax.Step:
        return syntax.Step(self.line, name, None, value)

    def typed_step(self, name: Name, _colon: Token, type_name: TypeName, _: Token, value: Expr) -> syntax.Step:
        return syntax.Step(self.line, name, type_name, value)

    def output(self, _: Token, name: Name, value: Expr | None) -> syntax.Output:
        return syntax.Output(self.line, name, value)

    def header(self, *parts: Any) -> Header:
        _, name, _, parameters, _, returns, _ = parts
        return Header(name, tuple(parameters), returns)

    def result(self, _: Token, value: Expr) -> Result:
        return Result(value)

    def plain_type(self, name: Name) -> TypeName:
        return TypeName(name, 0)

    def list_type(self, _opener: Token, item: TypeName, _closer: Token) -> TypeName:
        return item._replace(depth=item.depth + 1)

    def record_type(self, opener: Token, fields: list[tuple[Name, TypeName]], *rest: Token) -> TypeName:
        return TypeName(Name(self._span(opener.start, rest[-1].end), ""), 0, tuple(fields))

    def field_type(self, name: Name, _: Token, type_name: TypeName) -> tuple[Name, TypeName]:
        return name, type_name

    def parameter(self, name: Name, _: Token, type_name: TypeName, default: Expr | None) -> FunctionParameter:
        return FunctionParameter(name, type_name, default)

    def conditional(self, then: Expr, _if: Token, condition: Expr, _else: Token, otherwise: Expr) -> Expr:
        return syntax.Conditional(then.span.to(otherwise.span), then, condition, otherwise)

    def binary(self, left: Expr, operator: Token, right: Expr) -> Expr:
        return syntax.Binary(self._span(left.span.start, right.span.end), operator.kind, left, right)

    def unary(self, operator: Token, operand: Expr) -> Expr:
        return syntax.Unary(self._span(operator.start, operand.span.end), operator.kind, operand)

    def comparison(self, run: Run, within: Expr | None = None) -> Expr:
        span = run[0].span.to((within or run[-1]).span)
        return syntax.Comparison(span, tuple(run[::2]), tuple(token.kind for token in run[1::2]), within)

    def tolerance(self, run: Run, _: Token, within: Expr) -> Expr:
        return self.comparison(run, within)

    def chain(self, run: Run) -> Expr:
        links = [
            _new(syntax.Link, (token.kind, self._span(token.start, token.end), operand))
            for token, operand in zip(run[1::2], run[2::2], strict=True)
        ]
        chain = syntax.Chain(self._span(run[0].span.start, run[-1].span.end), run[0], tuple(links))
        if len(links) > 1:
            self.pipelines.append(chain)
        return chain

    def attribute(self, subject: Expr, _: Token, field: Name) -> Expr:
        return syntax.Attribute(subject.span.to(field.span), subject, field)

    def index(self, subject: Expr, _: Token, index: Expr, closer: Token) -> Expr:
        return syntax.Index(self._span(subject.span.start, closer.end), subject, index)

    def slice(self, *parts: Any) -> Expr:
        subject, _, start, _, stop, step, closer = parts
        return syntax.Slice(self._span(subject.span.start, closer.end), subject, start, stop, step)

    def number(self, token: Token) -> Expr:
        _, text, start, end = token
        span = _new(Span, (self.source, start, end))
        if text.isdigit():
            return syntax.Number(span, int(text), None)
        digits, unit = split_number(text)
        return syntax.Number(span, int(digits) if digits.isdigit() else float(digits), unit or None)

    def truth(self, token: Token) -> Expr:
        return syntax.Bool(self._span(token.start, token.end), token.kind == "true")

    def name(self, token: Token) -> Name:
        _, text, start, end = token
        return Name(_new(Span, (self.source, start, end)), text if text.isascii() else normalize("NFC", text))

    def text(self, token: Token) -> Text:
        return Text(self._span(token.start, token.end), text_value(token.text))

    def group(self, opener: Token, inner: Expr, closer: Token) -> Expr:
        return syntax.Group(self._span(opener.start, closer.end), inner)

    def point(self, opener: Token, first: Expr, _: Token, rest: list[Expr], closer: Token) -> Expr:
        return syntax.Tuple(self._span(opener.start, closer.end), (first, *rest))

    def listing(self, opener: Token, items: list[Expr], closer: Token) -> Expr:
        return syntax.List(self._span(opener.start, closer.end), tuple(items))

    def comprehension(self, opener: Token, element: Expr, clauses: list[syntax.For | Expr], closer: Token) -> Expr:
        return syntax.Comprehension(self._span(opener.start, closer.end), element, tuple(clauses))

    def record(self, opener: Token, fields: list[Argument], *rest: Token) -> Expr:
        return syntax.Record(self._span(opener.start, rest[-1].end), tuple(fields))

    def field(self, name: Name, _: Token, value: Expr) -> Argument:
        return Argument(name, value)

    def loop(self, _for: Token, names: list[Name], _in: Token, iterable: Expr) -> syntax.For:
        return syntax.For(tuple(names), iterable)

    def call(self, function: Name, _: Token, arguments: list[Argument], closer: Token) -> Expr:
        return syntax.Call(self._span(function.span.start, closer.end), function, tuple(arguments))

    def positional(self, value: Expr) -> Argument:
        return _new(Argument, (None, value))

    def labelled(self, label: Token, _: Token, value: Expr) -> Argument:
        return _new(Argument, (self.name(label), value))
