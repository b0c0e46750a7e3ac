"""Static types, and which of them may stand in for which."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from pacdsl.dsl.units import Dimension


class Type(NamedTuple):
    """`tag` narrows a type without changing how it is written: see ZERO, EDGE_QUERY and `variable`.

    A point tagged `bare` is a tuple of bare numbers, which can be multiplied by a Length as a Direction is.
    """

    name: str
    length: int = 0
    angle: int = 0
    item: Type | None = None
    options: tuple[Type, ...] = ()
    tag: str = ""
    fields: tuple[tuple[str, Type], ...] = ()
    mass: int = 0

    def __str__(self) -> str:
        match self.name:
            case "Quantity":
                return _DIMENSIONS.get(self.dimension) or " * ".join(
                    base if power == 1 else f"{base}**{power}"
                    for base, power in (("Mass", self.mass), ("Length", self.length), ("Angle", self.angle))
                    if power
                )
            case "List":
                return "[]" if self.item == NOTHING else f"[{self.item}]"
            case "Range":
                return "Range" if self.item == LENGTH else f"Range of {self.item}"
            case "Record" if self.fields:
                return "{" + ", ".join(f"{name}: {of_type}" for name, of_type in self.fields) + "}"
            case "Union":
                return " | ".join(map(str, self.options))
            case "Variable":
                return self.tag
        return self.name

    @property
    def dimension(self) -> Dimension:
        return Dimension(self.length, self.angle, self.mass)

    @property
    def is_numeric(self) -> bool:
        return self.name in ("Int", "Quantity")

    @property
    def is_bare(self) -> bool:
        """A number with no dimension."""
        return self.is_numeric and not (self.length or self.angle or self.mass)

    @property
    def is_error(self) -> bool:
        if self.fields:
            return any(of_type.is_error for _, of_type in self.fields)
        return self.name == "Error" or (self.item is not None and self.item.is_error)

    @property
    def holds_geometry(self) -> bool:
        """Whether there are shapes anywhere in such a value."""
        inner = self.innermost
        return inner in GEOMETRY or any(of_type.holds_geometry for _, of_type in inner.fields)

    @property
    def parts(self) -> list[Type]:
        """The types of the values that lists and records of this type hold in the end: one for each column."""
        inner = self.innermost
        return [part for _, of_type in inner.fields for part in of_type.parts] or [inner]

    @property
    def is_table(self) -> bool:
        """Whether it is a list of records with no geometry or lists in them."""
        return self.depth == 1 and bool(self.element.fields) and not self.holds_geometry and _is_flat(self.element)

    @property
    def element(self) -> Type:
        assert self.item is not None
        return self.item

    @property
    def innermost(self) -> Type:
        return self.element.innermost if self.name == "List" else self

    @property
    def depth(self) -> int:
        return 1 + self.element.depth if self.name == "List" else 0


def _is_flat(record: Type) -> bool:
    return all(not of_type.depth and _is_flat(of_type) for _, of_type in record.fields)


_DIMENSIONS = {
    Dimension(): "Number",
    Dimension(length=1): "Length",
    Dimension(length=2): "Area",
    Dimension(length=3): "Volume",
    Dimension(angle=1): "Angle",
    Dimension(mass=1): "Mass",
    Dimension(length=-3, mass=1): "Density",
}


@lru_cache(maxsize=256)
def quantity(length: int = 0, angle: int = 0, mass: int = 0) -> Type:
    return Type("Quantity", length, angle, mass=mass)


def list_of(item: Type, depth: int = 1) -> Type:
    return item if depth == 0 else Type("List", item=list_of(item, depth - 1))


def range_of(item: Type) -> Type:
    return Type("Range", item=item)


def record_of(fields: Mapping[str, Type]) -> Type:
    """The fields keep their order for showing, but match those of another record by name."""
    return Type("Record", fields=tuple(fields.items()))


def _paired_fields(first: Type, second: Type) -> list[tuple[str, Type, Type]] | None:
    """Each field's name and its type in both records, or None if their names differ."""
    others = dict(second.fields)
    same_names = others.keys() == dict(first.fields).keys()
    return [(name, of_type, others[name]) for name, of_type in first.fields] if same_names else None


def one_of(*options: Type) -> Type:
    flat = tuple(
        dict.fromkeys(
            member for option in options for member in (option.options if option.name == "Union" else [option])
        )
    )
    return flat[0] if len(flat) == 1 else Type("Union", options=flat)


def variable(name: str, *bound: Type, in_lists: bool = False) -> Type:
    """Stands for one of `bound` (any type if there are none), or with `in_lists` also for lists of it."""
    return Type("Variable", options=bound, tag=name, item=ANY_QUANTITY if in_lists else None)


INT, BOOL, TEXT = Type("Int"), Type("Bool"), Type("Text")
NUMBER, LENGTH, AREA, VOLUME, ANGLE = quantity(), quantity(1), quantity(2), quantity(3), quantity(angle=1)
CURVATURE, MASS, DENSITY, INERTIA = quantity(-1), quantity(mass=1), quantity(-3, mass=1), quantity(2, mass=1)
POINT2, POINT, DIRECTION, PLANE = Type("Point2"), Type("Point"), Type("Direction"), Type("Plane")
SKETCH, CURVE, SURFACE, SOLID = Type("Sketch"), Type("Curve"), Type("Surface"), Type("Solid")
MESH = Type("Mesh")
SEGMENT, QUERY, BOUNDS, BOUNDS2 = Type("Segment"), Type("Query"), Type("Bounds"), Type("Bounds2")
DRAWING, DIMENSION = Type("Drawing"), Type("Dimension")
RANGE = range_of(LENGTH)
# The literal 0, the one bare number that is also an Angle.
ZERO = Type("Int", tag="zero")
FACE_QUERY, EDGE_QUERY = Type("Query", tag="faces"), Type("Query", tag="edges")
# Of an expression whose error has been reported. It fits everywhere, so that the error causes no others.
ERROR = Type("Error")
# The item type of `[]`.
NOTHING = Type("Nothing")
# In a variable's bound: an Int, or a quantity of any dimension.
ANY_QUANTITY = Type("AnyQuantity")

# The shapes that have exact faces and edges.
EXACT = (SKETCH, CURVE, SURFACE, SOLID)
GEOMETRY = (*EXACT, MESH)
NAMED = {
    str(of_type): of_type
    for of_type in (
        *(INT, NUMBER, BOOL, TEXT, LENGTH, AREA, VOLUME, ANGLE, MASS, DENSITY, POINT2, POINT, DIRECTION, RANGE, PLANE),
        *(*GEOMETRY, SEGMENT, QUERY, BOUNDS, DRAWING, DIMENSION),
    )
}
# A list of these stands for its union.
UNITABLE = ("Solid", "Sketch", "Mesh", "Query")

_WIDENINGS = {
    ("Point2", "Point"): 2,
    ("Point", "Direction"): 2,
    ("Point2", "Direction"): 3,
    ("Point", "Segment"): 2,
    ("Point2", "Segment"): 3,
    ("Bounds2", "Bounds"): 2,
}
_MERGE_COST = 5


def conversion_cost(actual: Type, wanted: Type, *, merging: bool = False) -> int | None:
    """0 if `actual` is a `wanted`, more the further it must be converted, None if it can't be.

    With `merging`, a list of lists may be flattened and a list of shapes united.
    """
    if actual == wanted or actual.name in ("Error", "Nothing") or wanted.name == "Error":
        return 0
    if actual.name == "Union":
        return 0 if set(actual.options) <= set(wanted.options) else None
    if wanted.name == "Union":
        return conversion_cost(actual, best_option(actual, wanted, merging=merging), merging=merging)
    if actual.is_numeric and wanted.is_numeric:
        return _numeric_cost(actual, wanted)
    if actual.name != wanted.name:
        if merging and actual.name == "List" and wanted.name in UNITABLE and actual.innermost != NOTHING:
            return None if conversion_cost(actual.innermost, wanted) is None else 2 * _MERGE_COST
        return _WIDENINGS.get((actual.name, wanted.name))
    if actual.name == "Record":
        pairs = _paired_fields(actual, wanted)
        costs = [conversion_cost(mine, theirs) for _, mine, theirs in pairs or ()]
        return None if pairs is None or None in costs else max(filter(None, costs), default=0)
    if actual.item is None:
        return None if actual.name == "Query" and wanted.tag and actual.tag not in ("", wanted.tag) else 0
    if merging and actual.depth > wanted.depth:
        inner = conversion_cost(actual.innermost, wanted.innermost)
        return None if inner is None else inner + _MERGE_COST + wanted.depth
    return conversion_cost(actual.item, wanted.element)


def _numeric_cost(actual: Type, wanted: Type) -> int | None:
    if wanted.name == "Int":
        return 0 if actual.name == "Int" else None
    if actual.dimension == wanted.dimension:
        return int(actual.name == "Int")
    if actual.is_bare and wanted in (LENGTH, AREA, VOLUME, CURVATURE):
        return 2
    return 3 if actual == ZERO else None


def best_option(actual: Type, wanted: Type, *, merging: bool = False) -> Type:
    """The member of a union that `actual` fits best, or the first if it fits none."""
    if wanted.name != "Union":
        return wanted
    costs = [conversion_cost(actual, option, merging=merging) for option in wanted.options]
    fitting = [(cost, index) for index, cost in enumerate(costs) if cost is not None]
    return wanted.options[min(fitting)[1] if fitting else 0]


@lru_cache(maxsize=4096)
def join(first: Type, second: Type) -> Type | None:
    """The narrowest type that holds both."""
    if first == second or second == NOTHING:
        return first
    if first == NOTHING:
        return second
    if ERROR in (first, second):
        return ERROR
    if first.name == second.name == "Record":
        pairs = _paired_fields(first, second)
        joined = {name: both for name, mine, theirs in pairs or () if (both := join(mine, theirs))}
        return record_of(joined) if pairs is not None and len(joined) == len(pairs) else None
    if first.name == second.name and first.name != "Quantity":
        if first.item is None:
            return Type(first.name)
        item = join(first.item, second.element)
        return item and first._replace(item=item)
    if conversion_cost(first, second) is not None:
        return Type(second.name) if second.tag else second
    if conversion_cost(second, first) is not None:
        return Type(first.name) if first.tag else first
    return None


def join_all(types: Iterable[Type]) -> Type | None:
    """Zeros come last, so that `[0, 5, 90deg]` is refused and `[0, 0, 90deg]` is not."""
    joined: Type | None = NOTHING
    for of_type in sorted(dict.fromkeys(types), key=lambda member: member == ZERO):
        joined = joined and join(joined, of_type)
    return joined


def settled(found: Type) -> Type:
    """The type of a name bound to such a value: a named 0 is an Int like any other."""
    if found == ZERO:
        return INT
    if found.fields:
        return record_of({name: settled(of_type) for name, of_type in found.fields})
    return found._replace(item=settled(found.item)) if found.item else found


def a(found: Type) -> str:
    """With its article, for messages."""
    text = " or ".join(map(str, found.options)) if found.name == "Union" else str(found)
    if text.startswith("["):
        return "a list" if text == "[]" else f"a list {text}"
    if text.startswith("{"):
        return f"a record {text}"
    if found.name == "Query" and found.tag:
        return f"a Query of {found.tag}"
    return ("an " if text[0] in "AEIOU" else "a ") + text
