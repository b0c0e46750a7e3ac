"""What a plan's values are while it is evaluated. Quantities are plain floats, in mm, radians and grams.

A list is a `list`, and a record a `dict`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import Matrix
from pacdsl.compiler.selectors import Combine, Select, Selector
from pacdsl.compiler.vectors import IDENTITY, Point, Point2, compose
from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.terms import Term


class _Unknown:
    def __repr__(self) -> str:
        return "UNKNOWN"


# A value that needs a kernel, or that has an error. Whatever is made from it, a list included, is unknown too.
UNKNOWN: Any = _Unknown()


class Range(NamedTuple):
    min: float
    max: float


class Bounds(NamedTuple):
    min: Point | Point2
    max: Point | Point2
    center: Point | Point2


class Segment(NamedTuple):
    """A leg that starts where the one before it ends."""

    end: Point
    kind: str = "line"
    via: tuple[Point, ...] = ()


class Group(NamedTuple):
    """A shape's place in a named group.

    `source` tells the group from others of that name, and `member` the shape from the others in it. `frame` is how the
    shape has moved since it joined, so the members of one copy of the group have the same. `label` is a name that the
    group has for the part or the inner group that the shape is in, such as `R12` on a circuit board.
    """

    name: str
    source: str = ""
    member: int = 0
    frame: Matrix = IDENTITY
    label: str | None = None


class Imported(NamedTuple):
    """The parts of the file that a solid began as, and how it has moved since. `whole` is the file as one solid."""

    whole: Node
    parts: tuple[Solid, ...]
    frame: Matrix = IDENTITY


class GradientColor(str):
    """The text that `gradient` gives. It remembers the call's argument, from which a picture's legend is worked out."""

    argument: Term
    label: str | None


class Style(NamedTuple):
    """`data` is pairs of a key and its text, which Rhino calls user text. `groups` has the outermost first.

    `part` is the name of the output that the shape was, in a plan that this one builds. `referenced` is the type
    and the style that `ref` gave it.
    """

    layer: str | None = None
    color: tuple[float, float, float, float] | None = None
    name: str | None = None
    data: tuple[tuple[str, str], ...] = ()
    groups: tuple[Group, ...] = ()
    imported: Imported | None = None
    part: str | None = None
    material: str | None = None
    # In g/mm3.
    density: float | None = None
    referenced: tuple[type[Shape], Style] | None = None
    gradient: GradientColor | None = None

    def on(self, kind: type[Shape]) -> Style:
        """What is made from a Rhino object, as a tower is from its lot, doesn't take its name, layer or colour."""
        if self.referenced is None or self.referenced[0] is kind:
            return self
        theirs = self.referenced[1]
        inherited = [field for field in ("layer", "color", "name") if getattr(self, field) == getattr(theirs, field)]
        cleared: dict[str, Any] = dict.fromkeys([*inherited, "referenced"])
        return self._replace(**cleared)

    def moved(self, matrix: Matrix) -> Style:
        if not self.groups and not self.imported:
            return self
        return self._replace(
            groups=tuple(group._replace(frame=compose(matrix, group.frame)) for group in self.groups),
            imported=self.imported and self.imported._replace(frame=compose(matrix, self.imported.frame)),
        )


class Shape:
    __slots__ = ("node", "style")

    def __init__(self, node: Node, style: Style = Style()) -> None:  # noqa: B008 - immutable
        self.node = node
        self.style = style.on(type(self))

    def changed(self, node: Node) -> Self:
        """A shape keeps its style through whatever is done to it."""
        return type(self)(node, self.style)


class Sketch(Shape):
    __slots__ = ()


class Curve(Shape):
    __slots__ = ()


class Surface(Shape):
    __slots__ = ()


class Solid(Shape):
    __slots__ = ()


class Mesh(Shape):
    __slots__ = ()


_MOST_FILTERS = 2000


class Query(NamedTuple):
    """`others` are the shapes that the selector's `on` counts through."""

    selector: Selector
    others: tuple[Node, ...] = ()
    size: int = 1


def combined(operator: Any, queries: list[Query]) -> Query:
    if len(queries) == 1:
        return queries[0]
    if (size := sum(query.size for query in queries)) > _MOST_FILTERS:
        raise Fault("limit", f"a query combines at most {_MOST_FILTERS} others")
    others: list[Node] = []
    parts = []
    for query in queries:
        parts.append(_shifted(query.selector, len(others)))
        others += query.others
    return Query(Combine(operator, tuple(parts)), tuple(others), size)


def _shifted(selector: Selector, by: int) -> Selector:
    if not by:
        return selector
    if isinstance(selector, Select):
        return selector._replace(on=tuple(tuple(index + by for index in group) for group in selector.on))
    return selector._replace(parts=tuple(_shifted(part, by) for part in selector.parts))


def leaves(value: Any) -> list[Any]:
    """The value itself, or all that is in its lists."""
    return [leaf for _, leaf in indexed(value)] if _is_nested(value) else value if type(value) is list else [value]


def _is_nested(value: Any) -> bool:
    return type(value) is list and bool(value) and type(value[0]) is list


def indexed(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each leaf with its subscripts, such as `[2][0]`."""
    if type(value) is list:
        for index, member in enumerate(value):
            yield from indexed(member, f"{path}[{index}]")
    else:
        yield path, value


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    return [mapped(function, member) for member in value] if type(value) is list else function(value)


def shapes_in(value: Any, path: str = "") -> Iterator[tuple[str, Shape]]:
    """Each shape in a value's lists and records, with the way to it, such as `[2].part`."""
    for subscripts, leaf in indexed(value, path):
        if isinstance(leaf, Shape):
            yield subscripts, leaf
        elif type(leaf) is dict:
            for name, field in leaf.items():
                yield from shapes_in(field, f"{subscripts}.{name}")


def leaf_count(value: Any) -> int:
    """A record counts as one, or as all that is in its lists."""
    if type(value) is dict:
        return max(1, sum(leaf_count(field) for field in value.values() if type(field) in (list, dict)))
    if type(value) is not list:
        return 1
    return sum(max(leaf_count(item), 1) for item in value) if value and type(value[0]) in (list, dict) else len(value)


def check_length(count: float) -> None:
    if count > limits.LIST_LENGTH:
        raise Fault("limit", f"this list would have {count:,.0f} items; the limit is {limits.LIST_LENGTH:,}")
