"""The type pass over expressions."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

from pacdsl.dsl import limits, operators, spelling, syntax, types
from pacdsl.dsl.calls import Given, call
from pacdsl.dsl.conversions import fitted, joined
from pacdsl.dsl.diagnostics import replacement
from pacdsl.dsl.scope import CONSTANTS, Scope
from pacdsl.dsl.terms import Binding, Choose, Compare, Constant, Invalid, Iterate, Loop, Operate, Pipeline, Read, Term
from pacdsl.dsl.types import BOOL, ERROR, INT, LENGTH, Type, a
from pacdsl.dsl.units import PERCENT, SUFFIXES

_FIELDS = {
    "Point": dict.fromkeys("xyz", LENGTH),
    "Point2": dict.fromkeys("xyzuv", LENGTH),
    "Direction": dict.fromkeys("xyz", types.NUMBER),
    "Bounds": dict.fromkeys(("min", "max", "center"), types.POINT),
    "Bounds2": dict.fromkeys(("min", "max", "center"), types.POINT2),
    "Plane": {"at": types.POINT, **dict.fromkeys(("normal", "u", "v"), types.DIRECTION)},
}
_COMPARABLE = ("Int", "Quantity", "Point", "Point2", "Direction", "Nothing")
_DEEPEST_LIST = 8


def check(scope: Scope, expr: syntax.Expr) -> Term:
    return _RULES[type(expr)](scope, expr)


def check_as(scope: Scope, expr: syntax.Expr, wanted: Type, what: str) -> Term:
    scope.declared[expr.span] = wanted
    return fitted(scope, check(scope, expr), wanted, what)


def fields(subject: Type) -> dict[str, Type]:
    if subject.name == "Range":
        return dict.fromkeys(("min", "max"), subject.element)
    return dict(subject.fields) or _FIELDS.get(subject.name, {})


def _number(scope: Scope, expr: syntax.Number) -> Term:
    if expr.unit == PERCENT:
        return scope.fail(
            "type-mismatch", "a percentage can only follow `within`", expr.span, "write a fraction: `0.02`"
        )
    if expr.unit:
        factor, dimension = SUFFIXES[expr.unit]
        return Constant(expr.span, types.quantity(*dimension), expr.value * factor)
    if isinstance(expr.value, int):
        return Constant(expr.span, INT if expr.value else types.ZERO, expr.value)
    return Constant(expr.span, types.NUMBER, expr.value)


def _name(scope: Scope, expr: syntax.Name) -> Term:
    if binding := scope.values.get(expr.text):
        scope.read(binding, expr.span)
        return Read(expr.span, binding.type, binding)
    if expr.text not in CONSTANTS:
        return scope.unknown_value(expr)
    of_type, value = CONSTANTS[expr.text]
    constant = Constant(expr.span, of_type, value)
    return Operate(expr.span, of_type, "direction", (constant,)) if of_type == types.DIRECTION else constant


def _tuple(scope: Scope, expr: syntax.Tuple) -> Term:
    items = [check(scope, item) for item in expr.items]
    if len(items) not in (2, 3) or not any(item.type.is_numeric or item.type.is_error for item in items):
        hint = "a point is `(u, v)` or `(x, y, z)`; a list has square brackets"
        scope.fail("type-mismatch", "round brackets with commas make a point, of two or three lengths", expr.span, hint)
        return Invalid(expr.span, ERROR, tuple(items))
    result = Type("Point2" if len(items) == 2 else "Point", tag="bare" * all(item.type.is_bare for item in items))
    return Operate(expr.span, result, "point", tuple(fitted(scope, item, LENGTH, "a coordinate") for item in items))


def _list(scope: Scope, expr: syntax.List, mixable: Collection[Type] = ()) -> Term:
    items = [check(scope, item) for item in expr.items]
    if len(kinds := dict.fromkeys(item.type.innermost for item in items)) > 1 and set(kinds) <= set(mixable):
        return Operate(expr.span, types.list_of(types.one_of(*kinds)), "flat list", tuple(items))
    if all(item.type.innermost in types.GEOMETRY for item in items) and {item.type.depth for item in items} == {0, 1}:
        # As in `on=[plate, bosses]`: beside a list of shapes, one shape is a list of one.
        items = [
            item if item.type.depth else Operate(item.span, types.list_of(item.type), "list", (item,)) for item in items
        ]
    common, items = joined(scope, items, "a list's items")
    return _not_too_deep(scope, Operate(expr.span, types.list_of(common), "list", tuple(items)), common, items)


def _record(scope: Scope, expr: syntax.Record) -> Term:
    labelled = [(label, check(scope, value)) for label, value in expr.fields if label]
    of_type = scope.record_type([(label, value.type) for label, value in labelled], expr.span)
    values = tuple(value for _, value in labelled)
    if of_type == ERROR:
        return Invalid(expr.span, ERROR, values)
    names = Constant(expr.span, types.TEXT, tuple(name for name, _ in of_type.fields))
    return Operate(expr.span, of_type, "record", (names, *values))


def _not_too_deep(scope: Scope, made: Term, item: Type, parts: list[Term]) -> Term:
    if item.depth >= _DEEPEST_LIST:
        return scope.fail("limit", f"lists nest at most {_DEEPEST_LIST} deep", made.span)
    return Invalid(made.span, ERROR, tuple(parts)) if item.is_error else made


def _comprehension(scope: Scope, expr: syntax.Comprehension) -> Term:
    if len(expr.clauses) > limits.NESTING:
        return scope.fail("limit", f"a loop has at most {limits.NESTING} clauses", expr.span)
    with scope.nested():
        clauses = tuple(
            _header(scope, clause) if isinstance(clause, syntax.For) else check_as(scope, clause, BOOL, "a condition")
            for clause in expr.clauses
        )
        element = check(scope, expr.element)
    sources = [source for clause in clauses if isinstance(clause, Iterate) for source in clause.lists]
    # A variable that goes through `[]` has no type, so nor has what is made from it. That is no error.
    is_empty = element.type.is_error and any(source.type.item == types.NOTHING for source in sources)
    item = types.NOTHING if is_empty else element.type
    return _not_too_deep(scope, Loop(expr.span, types.list_of(item), element, clauses), item, [])


def _header(scope: Scope, clause: syntax.For) -> Iterate:
    source, names = clause.iterable, list(clause.names)
    form = (
        source.function.text if isinstance(source, syntax.Call) and source.function.text not in scope.functions else ""
    )
    written = [source]
    if isinstance(source, syntax.Call) and form in ("zip", "enumerate"):
        written = [argument.value for argument in source.arguments]
    lists = [_iterable(scope, operand) for operand in written]
    counted = form == "enumerate"
    if len(names) != len(lists) + counted or (counted and len(lists) != 1):
        hint = "write `for x in xs`, `for a, b in zip(xs, ys)` or `for i, x in enumerate(xs)`"
        given = len(lists) + counted
        message = f"this gives {given} value{'s' * (given != 1)} a turn, to {len(names)} name{'s' * (len(names) != 1)}"
        if given == 1:
            hint = "use one name, and then `p.x` of a point or `row[0]` of a list; or pair lists with `zip(xs, ys)`"
        if counted and len(lists) != 1:
            message = "`enumerate` takes one list"
        failed = scope.fail("type-mismatch", message, names[0].span.to(source.span), hint)
        variables = tuple(scope.bind(name, "loop variable", ERROR) for name in names)
        return Iterate(None, variables, (failed,) * len(variables))
    counter = scope.bind(names.pop(0), "loop variable", INT) if counted else None
    items = [
        operand.type.item if operand.type.item and operand.type.item != types.NOTHING else ERROR for operand in lists
    ]
    variables = tuple(scope.bind(name, "loop variable", item) for name, item in zip(names, items, strict=True))
    return Iterate(counter, variables, tuple(lists))


def _iterable(scope: Scope, expr: syntax.Expr) -> Term:
    term = check(scope, expr)
    if term.type.name in ("List", "Error"):
        return term
    hint = {"Range": "count with `range(a, b)`, or space values with `linspace(a, b, n)`", "Int": "write `range(n)`"}
    return scope.fail(
        "type-mismatch", f"`for` goes through a list, not {a(term.type)}", expr.span, hint.get(term.type.name)
    )


def _call(scope: Scope, expr: syntax.Call, piped: Term | None = None) -> Term:
    given = [Given(argument.label, _argument(scope, expr.function.text, argument)) for argument in expr.arguments]
    return call(scope, expr.function, [Given(None, piped), *given] if piped else given, expr.span)


def _argument(scope: Scope, function: str, argument: syntax.Argument) -> Term:
    """A list written out may mix types where the builtin says so, as in `split(s, by=[plane, curve])`."""
    if not (argument.label and isinstance(argument.value, syntax.List)):
        return check(scope, argument.value)
    mixable = [
        kind
        for form in scope.builtins.forms(function)
        for parameter in form.signature.parameters
        if parameter.name == argument.label.text
        for option in parameter.type.options
        if option.item
        for kind in option.item.options
    ]
    return _list(scope, argument.value, mixable)


def _chain(scope: Scope, expr: syntax.Chain) -> Term:
    so_far = check(scope, expr.first)
    previous = Binding("", "step", None, ERROR)
    stages = []
    covered = expr.first.span
    for link in expr.links:
        # A sum of directions takes in the next one itself.
        is_open = isinstance(so_far, Operate) and so_far.operation == "direction sum" and link.operator != "|>"
        if len(expr.links) > 1 and not is_open:
            stages.append(so_far)
            so_far = Read(covered, so_far.type, previous)
        whole = covered.to(link.operand.span)
        if isinstance(link.operand, syntax.Call) and link.operator == "|>":
            so_far = _call(scope, link.operand, so_far)
        else:
            # In a step of many lines, an operation's place is its own line.
            own_line = expr.span.source.text.find("\n", covered.start, link.operator_span.start) >= 0
            span = link.operator_span.to(link.operand.span) if own_line else whole
            so_far = operators.binary(scope, link.operator, so_far, check(scope, link.operand), span)
        covered = whole
    return Pipeline(expr.span, so_far.type, previous, (*stages, so_far)) if stages else so_far


def _binary(scope: Scope, expr: syntax.Binary) -> Term:
    if expr.operator in ("and", "or"):
        left, right = (
            check_as(scope, side, BOOL, f"each side of `{expr.operator}`") for side in (expr.left, expr.right)
        )
        decided = Constant(expr.span, BOOL, expr.operator == "or")
        return Choose(expr.span, BOOL, left, *((decided, right) if decided.value else (right, decided)))
    divisor = expr.right
    known = (scope.values, scope.definitions, CONSTANTS)
    if expr.operator == "//" and isinstance(divisor, syntax.Name) and all(divisor.text not in names for names in known):
        message = f"`//` divides, and `{divisor.text}` is not defined"
        comment = expr.span._replace(start=expr.left.span.end)
        scope.fail(
            "habit", message, divisor.span, "a comment starts with `#`", replacement(comment, f"  # {divisor.text}")
        )
        return check(scope, expr.left)
    return operators.binary(scope, expr.operator, check(scope, expr.left), check(scope, divisor), expr.span)


def _unary(scope: Scope, expr: syntax.Unary) -> Term:
    if expr.operator == "not":
        return Operate(expr.span, BOOL, "not", (check_as(scope, expr.operand, BOOL, "what follows `not`"),))
    return operators.negative(scope, check(scope, expr.operand), expr.span)


def _comparison(scope: Scope, expr: syntax.Comparison) -> Term:
    operands, interest = [], []
    for operand in expr.operands:
        before = scope.measurements
        operands.append(check(scope, operand))
        interest.append((scope.measurements > before, not isinstance(operands[-1], Constant)))
    common, operands = joined(scope, operands, "the sides of a comparison")
    inner = common.innermost
    ordered = not set(expr.operators) <= {"==", "!=", "~="}
    # `~=` takes text only as a field beside others.
    exact = bool(inner.fields) or "~=" not in expr.operators
    comparable = all(part.name in _COMPARABLE or (part in (BOOL, types.TEXT) and exact) for part in inner.parts)
    if not common.is_error and not (common.is_numeric if ordered else comparable):
        hint = "compare a measurement, such as `volume(a)`" if inner in types.GEOMETRY else None
        hint = "compare one coordinate at a time: `size(part).x <= 100`" if "Point" in inner.name else hint
        scope.fail("type-mismatch", f"`{expr.operators[0]}` can't compare {a(common)} with another", expr.span, hint)
        common = ERROR
    within = expr.within
    tolerance: Term | None = None
    relative = False
    if isinstance(within, syntax.Number) and within.unit == PERCENT:
        tolerance, relative = Constant(within.span, types.NUMBER, within.value / 100), True
    elif within and inner.fields:
        hint = "give a percentage, or compare one field at a time"
        scope.fail("type-mismatch", "one tolerance can't serve all of a record's fields", within.span, hint)
        common = ERROR
    elif within:
        wanted = (
            LENGTH if "Point" in inner.name else types.NUMBER if inner.is_bare or inner == types.DIRECTION else inner
        )
        tolerance = check_as(scope, within, ERROR if common.is_error else wanted, "the tolerance")
    if common.is_error:
        return Invalid(expr.span, BOOL, tuple(operands))
    return Compare(expr.span, BOOL, tuple(operands), expr.operators, tolerance, relative, interest.index(max(interest)))


def _conditional(scope: Scope, expr: syntax.Conditional) -> Term:
    branches = [check(scope, expr.then)]
    condition = check_as(scope, expr.condition, BOOL, "a condition")
    common, (then, otherwise) = joined(scope, [*branches, check(scope, expr.otherwise)], "the two branches")
    return (
        Invalid(expr.span, ERROR, (condition,))
        if common.is_error
        else Choose(expr.span, common, condition, then, otherwise)
    )


def _subscript(scope: Scope, expr: syntax.Index | syntax.Slice) -> Term:
    subject = check(scope, expr.subject)
    written = (expr.index,) if isinstance(expr, syntax.Index) else (expr.start, expr.stop, expr.step)
    indices = [
        check_as(scope, index, INT, "an index") if index else Constant(expr.span, INT, None) for index in written
    ]
    if subject.type.name != "List":
        if subject.type != ERROR:
            parts = spelling.listed(f".{name}" for name in fields(subject.type))
            hint = f"its parts are {parts}" if parts else None
            hint = (
                "there are no indices into a shape: select with filters, or `pieces(shape)[0]`"
                if subject.type.name in types.UNITABLE
                else hint
            )
            scope.fail("type-mismatch", f"only a list has items, and this is {a(subject.type)}", expr.span, hint)
        return Invalid(expr.span, ERROR, (subject,))
    if isinstance(expr, syntax.Slice):
        return Operate(expr.span, subject.type, "slice", (subject, *indices))
    if subject.type.item == types.NOTHING:
        return scope.fail("index-out-of-range", "an empty list has no items", expr.span)
    return Operate(expr.span, types.settled(subject.type.element), "index", (subject, *indices))


def _attribute(scope: Scope, expr: syntax.Attribute) -> Term:
    name = expr.field.text
    if isinstance(expr.subject, syntax.Name) and expr.subject.text in ("math", "np") and name == "pi":
        return scope.fail(
            "habit", "there are no modules", expr.span, "write `pi`", replacement(expr.span, "pi", certain=True)
        )
    subject = check(scope, expr.subject)
    known = fields(subject.type)
    if name in known:
        return Operate(
            expr.span, types.settled(known[name]), "field", (subject, Constant(expr.field.span, types.TEXT, name))
        )
    if not subject.type.is_error:
        hint = f"it has {spelling.listed(f'.{field}' for field in known)}" if known else None
        if name in dict(subject.type.innermost.fields):
            hint = (
                f"take it from each item, `[row.{name} for row in {expr.subject.span.text}]`, or from one, by its index"
            )
        elif scope.builtins.forms(name) and not known:
            hint = f"write `{name}({expr.subject.span.text})`"
        scope.fail("unknown-field", f"{a(subject.type)} has no `.{name}`", expr.field.span, hint)
    return Invalid(expr.span, ERROR, (subject,))


_RULES: dict[type, Callable[[Scope, Any], Term]] = {
    syntax.Number: _number,
    syntax.Text: lambda _, expr: Constant(expr.span, types.TEXT, expr.value),
    syntax.Bool: lambda _, expr: Constant(expr.span, BOOL, expr.value),
    syntax.Name: _name,
    syntax.Group: lambda scope, expr: check(scope, expr.inner),
    syntax.Tuple: _tuple,
    syntax.List: _list,
    syntax.Comprehension: _comprehension,
    syntax.Record: _record,
    syntax.Call: _call,
    syntax.Chain: _chain,
    syntax.Binary: _binary,
    syntax.Unary: _unary,
    syntax.Comparison: _comparison,
    syntax.Conditional: _conditional,
    syntax.Index: _subscript,
    syntax.Slice: _subscript,
    syntax.Attribute: _attribute,
}
