"""The syntax tree. Nodes compare by identity, so later passes can key tables on them."""

from __future__ import annotations

from typing import NamedTuple

from pacdsl.dsl.record import record
from pacdsl.dsl.source import Source, Span


@record
class Expr:
    span: Span


@record
class Number(Expr):
    """Never negative. `value` is an int only for digits alone; `unit` is a key of `units.SUFFIXES`, or `pct`."""

    value: int | float
    unit: str | None


@record
class Text(Expr):
    value: str


@record
class Bool(Expr):
    value: bool


@record
class Name(Expr):
    """`text` is in Unicode form NFC."""

    text: str


@record
class Group(Expr):
    """Round brackets."""

    inner: Expr


@record
class Tuple(Expr):
    items: tuple[Expr, ...]


@record
class List(Expr):
    items: tuple[Expr, ...]


class For(NamedTuple):
    names: tuple[Name, ...]
    iterable: Expr


@record
class Comprehension(Expr):
    """Each clause is a `for` or the condition of an `if`; the first is a `for`."""

    element: Expr
    clauses: tuple[For | Expr, ...]


class Argument(NamedTuple):
    label: Name | None
    value: Expr


@record
class Call(Expr):
    function: Name
    arguments: tuple[Argument, ...]


@record
class Record(Expr):
    """Each field has a label."""

    fields: tuple[Argument, ...]


class Link(NamedTuple):
    """`operator` is `+`, `-`, `&` or `|>`. The operand of `|>` is a Call."""

    operator: str
    operator_span: Span
    operand: Expr


@record
class Chain(Expr):
    """Flat, so that a pipeline of a thousand lines isn't a thousand levels deep."""

    first: Expr
    links: tuple[Link, ...]


@record
class Binary(Expr):
    """`operator` is one of `or and .. * / // % **`."""

    operator: str
    left: Expr
    right: Expr


@record
class Unary(Expr):
    """`operator` is `-` or `not`."""

    operator: str
    operand: Expr


@record
class Comparison(Expr):
    """One operator fewer than operands. `within` belongs to a `~=`."""

    operands: tuple[Expr, ...]
    operators: tuple[str, ...]
    within: Expr | None


@record
class Conditional(Expr):
    then: Expr
    condition: Expr
    otherwise: Expr


@record
class Index(Expr):
    subject: Expr
    index: Expr


@record
class Slice(Expr):
    subject: Expr
    start: Expr | None
    stop: Expr | None
    step: Expr | None


@record
class Attribute(Expr):
    subject: Expr
    field: Name


class TypeName(NamedTuple):
    """`[[Point]]` has the name `Point` and depth 2. A record's type has `fields`, and an empty name that spans them."""

    name: Name
    depth: int
    fields: tuple[tuple[Name, TypeName], ...] = ()


@record
class Statement:
    span: Span


@record
class Title(Statement):
    text: str


@record
class Units(Statement):
    unit: Name


@record
class Use(Statement):
    path: Text


@record
class Param(Statement):
    """`allowed` is what follows `in`: a range or a list of choices."""

    name: Name
    type: TypeName
    default: Expr
    allowed: Expr | None
    label: str | None


@record
class Require(Statement):
    condition: Expr
    message: Expr | None


@record
class Expect(Statement):
    condition: Expr
    message: Expr | None


@record
class Step(Statement):
    name: Name
    type: TypeName | None
    value: Expr


@record
class Output(Statement):
    name: Name
    value: Expr | None


@record
class Broken(Statement):
    """A statement that didn't parse. What it seems to bind and to mention keeps one error from causing others."""

    keyword: str | None
    name: Name | None
    mentions: tuple[Name, ...]


class FunctionParameter(NamedTuple):
    name: Name
    type: TypeName
    default: Expr | None


@record
class Function(Statement):
    """`result` is None when the `return` is missing or didn't parse, which the parser has reported."""

    name: Name
    parameters: tuple[FunctionParameter, ...]
    returns: TypeName | None
    body: tuple[Step | Require | Broken, ...]
    result: Expr | None


class Module(NamedTuple):
    source: Source
    statements: tuple[Statement, ...]
    comments: tuple[Span, ...]
