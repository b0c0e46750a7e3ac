"""Lists"""

import math
from typing import Annotated, cast

from pacdsl.compiler.builtins.numbers import fractional, lerp, lerp_flat, lerp_points
from pacdsl.compiler.comparisons import equality_keys
from pacdsl.compiler.declare import NOT_NEGATIVE, NOT_ZERO, Context, Count, Key, Ordered, Q, T, builtin
from pacdsl.compiler.operators import bounded, divided, snapped
from pacdsl.compiler.values import check_length, leaf_count
from pacdsl.compiler.vectors import Point, Point2
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.types import Type


@builtin("expect range(3) == [0, 1, 2]")
def range_(n: Annotated[int, NOT_NEGATIVE]) -> list[int]:
    """0 up to `n`, which is left out."""
    return range_between(0, n)


@builtin("expect range(2, 9) == range(2, 9, 1)", "range")
def range_between(a: int, b: int) -> list[int]:
    """`a` up to `b`, which is left out."""
    return range_by(a, b, 1)


@builtin("expect range(2, 9, 3) == [2, 5, 8] and range(0, 90deg, 45deg) == [0deg, 45deg]", "range")
def range_by(a: Q, b: Q, step: Annotated[Q, NOT_ZERO]) -> list[Q]:
    """In steps of any quantity.

    It goes from `a` toward `b`, which is left out. To include both ends, use `linspace`."""
    count = math.ceil(snapped(divided(b - a, step)))
    check_length(count)
    return [cast(Q, a + index * step) for index in range(count)]


def _fractions(n: int) -> list[float]:
    check_length(n)
    return [index / max(n - 1, 1) for index in range(n)]


@builtin(
    "expect linspace(0, 90deg, 3) == [0deg, 45deg, 90deg]",
    result_rule=lambda call: types.list_of(fractional("a")(call)),
)
def linspace(a: Q, b: Q, n: Count) -> list[Q]:
    """`n` evenly spaced values, both ends included."""
    return [lerp(a, b, t) for t in _fractions(n)]


@builtin("expect linspace((0, 0), (20, 10), 3)[1] ~= (10, 5)", "linspace")
def linspace_flat(a: Point2, b: Point2, n: Count) -> list[Point2]:
    """Points of a sketch in a row."""
    return [lerp_flat(a, b, t) for t in _fractions(n)]


@builtin("expect linspace((0, 0, 0), (0, 0, 10), 3)[1] ~= (0, 0, 5)", "linspace")
def linspace_points(a: Point, b: Point, n: Count) -> list[Point]:
    """Points in a row."""
    return [lerp_points(a, b, t) for t in _fractions(n)]


@builtin("expect len([4, 5, 6]) == 3")
def len_(list: list[T]) -> int:
    """How many items."""
    return len(list)


@builtin("expect concat([[1], [2, 3]]) == [1, 2, 3]", "concat")
def flatten(lists: list[list[T]]) -> list[T]:
    """The lists of a list, end to end."""
    return concat(*lists)


@builtin("expect concat([1], [2, 3]) == [1, 2, 3]")
def concat(*lists: list[T]) -> list[T]:
    """Lists end to end. Unlike `+`, it keeps shapes apart."""
    check_length(sum(map(leaf_count, lists)))
    return [item for items in lists for item in items]


@builtin("expect reverse([1, 2, 3]) == [3, 2, 1]")
def reverse(list: list[T]) -> list[T]:
    """The list, last first."""
    return list[::-1]


@builtin("expect sort([3mm, 1cm, 2mm]) == [2mm, 3mm, 10mm]")
def sort(list: list[Ordered]) -> list[Ordered]:
    """Numbers or text, least first."""
    return sorted(list)


@builtin('expect sort(["lid", "pin"], by=[9mm, 2mm]) == ["pin", "lid"]', "sort")
def sort_by(context: Context, list: list[T], *, by: list[Ordered]) -> list[T]:
    """By a key for each item, least first. Ties keep their order.

    `by` is a list of numbers or text that is as long as the first, such as `[area(part) for part in parts]`."""
    _check_keys(list, by)
    keys = equality_keys(by, context.type_of("by").element)
    return [list[index] for index in sorted(range(len(by)), key=keys.__getitem__)]


def _check_keys(items: list[T], keys: list[Key]) -> None:
    if len(items) != len(keys):
        message = f"the list has {len(items)} items, but `by` has {len(keys)}"
        raise Fault("length-mismatch", message, "give one key an item")


def _grouped(items: list[T], keys: list[Key], of_type: Type) -> list[list[T]]:
    groups: dict[object, list[T]] = {}
    for key, item in zip(equality_keys(keys, of_type.element), items, strict=True):
        groups.setdefault(key, []).append(item)
    return [*groups.values()]


@builtin("expect unique([0.3, 2, 0.1 + 0.2]) == [0.3, 2]")
def unique(context: Context, list: list[Key]) -> list[Key]:
    """Each number, text or point once, in the order first seen. It forgives rounding error, as `==` does."""
    return [same[0] for same in _grouped(list, list, context.type_of("list"))]


@builtin('expect group([1, 2, 3], by=["odd", "even", "odd"]) == [[1, 3], [2]]')
def group(context: Context, list: list[T], *, by: list[Key]) -> list[list[T]]:
    """The items with equal keys together, in the order first seen.

    `by` has a key for each item, as in `sort`. Keys that differ only by rounding error are equal."""
    _check_keys(list, by)
    return _grouped(list, by, context.type_of("by"))


@builtin("expect sum([1mm, 2mm]) == 3mm")
def sum_(list: list[Q]) -> Q:
    """The total."""
    return cast(Q, bounded(sum(list)))


@builtin("expect sum(1mm, 2cm) == 21mm", "sum")
def sum_of_arguments(*values: Q) -> Q:
    """The total of the arguments."""
    return sum_(list(values))


def _not_empty(values: list[Q]) -> list[Q]:
    if not values:
        raise Fault("empty-list", "there are no values to choose from")
    return values


@builtin("expect min(3mm, 1cm) == 3mm")
def min_(*values: Q) -> Q:
    """The least."""
    return min(values)


@builtin("expect min([4, 2, 9]) == 2", "min")
def min_of_list(list: list[Q]) -> Q:
    """The least in a list."""
    return min(_not_empty(list))


@builtin("expect max(3mm, 1cm) == 10mm")
def max_(*values: Q) -> Q:
    """The greatest."""
    return max(values)


@builtin("expect max([4, 2, 9]) == 9", "max")
def max_of_list(list: list[Q]) -> Q:
    """The greatest in a list."""
    return max(_not_empty(list))


@builtin("expect all([n > 0 for n in [1, 2]])")
def all_(list: list[bool]) -> bool:
    """Whether each is true."""
    return all(list)


@builtin("expect any([n > 1 for n in [1, 2]])")
def any_(list: list[bool]) -> bool:
    """Whether one or more is true."""
    return any(list)
