"""The types of operators."""

from __future__ import annotations

from pacdsl.dsl import types
from pacdsl.dsl.conversions import converted, joined
from pacdsl.dsl.scope import Scope
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Constant, Convert, Invalid, Operate, Read, Term
from pacdsl.dsl.types import DIRECTION, ERROR, INT, LENGTH, NUMBER, POINT, Type, a
from pacdsl.dsl.units import LENGTH_UNITS

_POINTS = ("Point2", "Point")
_BOOLEANS = {"+": "union", "-": "difference", "&": "intersection"}
_HIGHEST_POWER = 12


def binary(scope: Scope, operator: str, left: Term, right: Term, span: Span) -> Term:
    if left.type.is_error or right.type.is_error:
        return Invalid(span, ERROR, (left, right))
    rule = {"*": _product, "/": _quotient, "**": _power, "..": _range}.get(operator, _sum)
    if result := rule(scope, operator, left, right, span):
        return result
    message = f"`{operator}` can't take {a(left.type)} and {a(right.type)}"
    scope.fail("type-mismatch", message, span, _hint(operator, left.type, right.type))
    return Invalid(span, ERROR, (left, right))


def negative(scope: Scope, operand: Term, span: Span) -> Term:
    if operand.type.is_numeric and isinstance(operand, Constant):
        return Constant(span, operand.type, -operand.value)
    if operand.type.is_numeric or operand.type.name in (*_POINTS, "Direction"):
        return Operate(span, operand.type, "negative" if operand.type.is_numeric else "opposite", (operand,))
    if not operand.type.is_error:
        hint = "to cut it away, put `-` between two shapes" if operand.type.innermost in types.GEOMETRY else None
        scope.fail("type-mismatch", f"{a(operand.type)} can't be negated", span, hint)
    return Invalid(span, ERROR, (operand,))


def literal(term: Term) -> object:
    """The value of a term that is written out, or of a step that is; else None."""
    if isinstance(term, Convert) and term.type == NUMBER:
        return literal(term.value)
    return term.value if isinstance(term, Constant) else term.binding.literal if isinstance(term, Read) else None


def _sum(scope: Scope, operator: str, left: Term, right: Term, span: Span) -> Term | None:
    """Also `//`, `%` and `&`: the operators whose sides are of one kind."""
    names = (left.type.name, right.type.name)
    if left.type.is_numeric and right.type.is_numeric and operator != "&":
        common, operands = joined(scope, [left, right], f"the two sides of `{operator}`")
        if common == ERROR:
            return Invalid(span, ERROR, (left, right))
        return Operate(span, INT if operator == "//" else types.settled(common), operator, tuple(operands))
    if operator not in _BOOLEANS:
        return None
    if result := _boolean_type(operator, left.type, right.type):
        return Operate(span, result, _BOOLEANS[operator], (left, right))
    both = types.join(left.type, right.type)
    if both is None or operator == "&":
        return None
    if set(names) == {"Direction"}:
        # A chain is one sum, since scaling each link to length 1 would favour the last.
        earlier = left.operands if isinstance(left, Operate) and left.operation == "direction sum" else (left,)
        last = right if operator == "+" else Operate(right.span, both, "opposite", (right,))
        return Operate(span, both, "direction sum", (*earlier, last))
    operands = [converted(scope, left, both), converted(scope, right, both)]
    if set(names) <= set(_POINTS):
        return Operate(span, both, "point" + operator, tuple(operands))
    if operator == "+" and both.name in ("List", "Text"):
        return Operate(span, both, "concatenate", tuple(operands))
    return None


def _boolean_type(operator: str, left: Type, right: Type) -> Type | None:
    first, second = left.innermost, right.innermost
    if operator != "+" and left.name == "Surface" and second.name == "Solid":
        return left
    if {first, second} == {types.MESH, types.SOLID}:
        return types.MESH
    if first.name == second.name == "Query" and first.tag != second.tag:
        return types.EDGE_QUERY if "edges" in (first.tag, second.tag) else types.QUERY
    common = types.join(first, second)
    return common if common and common.name in types.UNITABLE else None


def _product(scope: Scope, _: str, left: Term, right: Term, span: Span) -> Term | None:
    if left.type.is_numeric and right.type.is_numeric:
        whole = left.type.name == right.type.name == "Int"
        return _measured(scope, "*", left, right, span, INT if whole else _dimension(left.type, right.type, 1))
    vector, factor = (right, left) if left.type.is_numeric else (left, right)
    if vector.type.name in _POINTS and factor.type.is_bare:
        return Operate(span, vector.type, "point*", (vector, factor))
    points_a_way = vector.type == DIRECTION or vector.type.tag == "bare"
    if points_a_way and types.conversion_cost(factor.type, LENGTH) is not None:
        if vector.type != DIRECTION and _is_meant_as_a_unit(vector, factor):
            unit = factor.span.text[1:]
            message = f"this reads two ways: a point in {unit}, or one {unit} in that direction"
            hint = f"give each coordinate its unit, as in `(3{unit}, 4{unit})`, or write `way: Direction = (3, 4)`"
            return scope.fail("type-mismatch", message, span, hint)
        operands = (converted(scope, vector, DIRECTION), converted(scope, factor, LENGTH))
        along = Operate(span, POINT, "along", operands)
        return Operate(span, types.POINT2, "flatten", (along,)) if vector.type.name == "Point2" else along
    return None


def _is_meant_as_a_unit(point: Term, factor: Term) -> bool:
    """Whether it is like `(3, 4) * 1in`, which would be 1in long. A direction is written with ones: `(1, -1) * 1in`."""
    is_unit = factor.span.text in (f"1{unit}" for unit in LENGTH_UNITS)
    return is_unit and not {part.strip("()- ") for part in point.span.text.split(",")} <= {"0", "1"}


def _quotient(scope: Scope, _: str, left: Term, right: Term, span: Span) -> Term | None:
    if left.type.is_numeric and right.type.is_numeric:
        return _measured(scope, "/", left, right, span, _dimension(left.type, right.type, -1))
    if left.type.name in _POINTS and right.type.is_bare:
        return Operate(span, left.type, "point/", (left, right))
    return None


def _power(scope: Scope, _: str, base: Term, exponent: Term, span: Span) -> Term | None:
    if not (base.type.is_numeric and exponent.type.is_bare):
        return None
    written = _written_power(exponent)
    if base.type.is_bare:
        negated = isinstance(exponent, Operate) and exponent.operation == "negative"
        negated = negated or (isinstance(written, int) and written < 0)
        if base.type.name == exponent.type.name == "Int" and not negated:
            return Operate(span, INT, "whole**", (base, exponent))
        return Operate(span, NUMBER, "**", (base, exponent))
    if isinstance(written, int | float):
        powers = [power * written for power in base.type.dimension]
        if all(power == int(power) for power in powers):
            return _measured(scope, "**", base, exponent, span, types.quantity(*map(int, powers)))
    hint = "write the power out, as in `r ** 2`, or raise a bare number: `(r / 1mm) ** n`"
    return scope.fail("dimension-mismatch", f"{a(base.type)} to this power has no dimension", span, hint)


def _written_power(exponent: Term) -> object:
    """A fraction counts too, so that `volume ** (1 / 3)` is a Length."""
    if isinstance(exponent, Operate) and exponent.operation == "/":
        above, below = map(literal, exponent.operands)
        return above / below if isinstance(above, int) and isinstance(below, int) and below else None
    return literal(exponent)


def _range(scope: Scope, _: str, low: Term, high: Term, span: Span) -> Term | None:
    if not (low.type.is_numeric and high.type.is_numeric):
        return None
    common, ends = joined(scope, [low, high], "the ends of a range")
    return (
        Invalid(span, ERROR, (low, high))
        if common == ERROR
        else Operate(span, types.range_of(common), "..", tuple(ends))
    )


def _dimension(left: Type, right: Type, sign: int) -> Type:
    return types.quantity(*(mine + sign * theirs for mine, theirs in zip(left.dimension, right.dimension, strict=True)))


def _measured(scope: Scope, operation: str, left: Term, right: Term, span: Span, result: Type) -> Term:
    if max(map(abs, result.dimension)) > _HIGHEST_POWER:
        return scope.fail("limit", f"a dimension's power is at most {_HIGHEST_POWER}", span)
    return Operate(span, result, operation, (left, right))


def _hint(operator: str, left: Type, right: Type) -> str | None:
    names = {left.innermost.name, right.innermost.name}
    shapes = names & {str(of_type) for of_type in types.GEOMETRY}
    if names == {"Solid", "Sketch"}:
        return "give the sketch a thickness first: `extrude(sketch, z=0..10)`"
    if names == {"Curve"}:
        return "join curves with `join([a, b])`"
    if names == {"Surface"}:
        return "keep surfaces in a list, `[a, b]`, or make solids of them with `thicken`"
    if shapes and names & set(_POINTS):
        return "to move a shape, write `move(shape, by=point)`"
    if shapes and operator == "*":
        return "write `scale(shape, factor)`, or `a & b` for what two shapes share"
    if names == {"Bool"}:
        return "write `and` or `or`"
    if "Record" in names:
        return "take a field with `r.name`, or make a new record: `{name: r.name, size: r.size + 1mm}`"
    if "Text" in names:
        return "turn a number into text with `str(x)`"
    if "List" in (left.name, right.name):
        return "to do this to each item, write `[... for item in list]`; to add one, `list + [item]`"
    if "Direction" in names and names & set(_POINTS):
        return "say how far along the direction: `p + Z * 10mm`"
    if "Range" in names:
        return "`..` binds more loosely than arithmetic: write both ends out, as in `a + 1..b + 1`"
    if names & set(_POINTS) and "Quantity" in names:
        return "to use a point as a direction, name it as one: `d: Direction = b - a`"
    return None
