"""One declaration for each builtin: a typed function with a docstring and an example.

The annotations give the checker its signature and the evaluator its argument constraints. A parameter named like a
diameter gets its radius twin, one named `from_` is `from`, and a first one of type Context comes from the evaluator.
"""

from __future__ import annotations

import inspect
import re
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Protocol, TypeVar

from pacdsl.compiler import values, vectors
from pacdsl.compiler.display import show
from pacdsl.compiler.graph import Node
from pacdsl.dsl import limits, types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.host import Host
from pacdsl.dsl.signatures import Parameter, Signature
from pacdsl.dsl.terms import Apply
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import show_length


class Context(Protocol):
    """What a builtin may ask of the evaluator."""

    host: Host

    def measure(self, node: Node) -> Any:
        """With no kernel it doesn't return, and the call's result is unknown."""

    def measure_if_built(self, node: Node) -> Any:
        """With no kernel it gives None, and the statement is evaluated again when there is one."""

    def locate(self, name: str) -> Path:
        """A geometry file, from the folder of the file that the call is in."""

    @property
    def call(self) -> Apply:
        """The call that is being evaluated."""

    def type_of(self, label: str) -> Type: ...

    def name_of(self, node: Node) -> str | None:
        """The step whose value it is, with any subscripts. This is known only in a plan that is to be built."""

    def warn(self, fault: Fault) -> None: ...

    def spend(self, steps: int) -> None:
        """Counts work that grows faster than the arguments against the limit on evaluation."""


class Rule(NamedTuple):
    """A constraint on a number, or on each in a list. `wants` completes "`d` must be ..."."""

    holds: Callable[[float], bool]
    wants: str
    code: str = "not-positive"


POSITIVE = Rule(lambda value: value > 0, "positive")
NOT_NEGATIVE = Rule(lambda value: value >= -1e-12, "0 or more")
NOT_ZERO = Rule(lambda value: abs(value) > 1e-12, "other than 0")
FRACTION = Rule(lambda value: -1e-9 <= value <= 1 + 1e-9, "in 0..1", "out-of-range")
BUILDABLE = Rule(
    lambda value: abs(value) < 1e-12 or limits.SMALLEST_SIZE_MM <= abs(value) <= limits.SIZE_MM,
    f"between {show_length(limits.SMALLEST_SIZE_MM)} and {show_length(limits.SIZE_MM)}",
    "limit",
)

# The types that a builtin's parameters are annotated with. A Reach is a length along an axis, so it may be negative.
Length = Annotated[float, types.LENGTH]
Size = Annotated[float, types.LENGTH, Rule(lambda value: value > 1e-12, "positive"), BUILDABLE]
SizeOrZero = Annotated[float, types.LENGTH, NOT_NEGATIVE, BUILDABLE]
Reach = Annotated[float, types.LENGTH, NOT_ZERO, BUILDABLE]
Area = Annotated[float, types.AREA]
Volume = Annotated[float, types.VOLUME]
Angle = Annotated[float, types.ANGLE]
Mass = Annotated[float, types.MASS]
Density = Annotated[float, types.DENSITY, POSITIVE]
Fraction = Annotated[float, FRACTION]
Count = Annotated[int, Rule(lambda value: value >= 1, "1 or more")]
# Under `maps_over="at"` a plan may give a list, and the function sees one point at a time.
At = Annotated[
    vectors.Point2 | vectors.Point,
    types.one_of(types.POINT2, types.POINT, types.list_of(types.POINT2), types.list_of(types.POINT)),
]
At2 = Annotated[vectors.Point2, types.one_of(types.POINT2, types.list_of(types.POINT2))]
FaceQuery = Annotated[values.Query, types.FACE_QUERY]
EdgeQuery = Annotated[values.Query, types.EDGE_QUERY]

# The type variables. `_TYPES` says what each may stand for.
T = TypeVar("T")
Q = TypeVar("Q", bound=float)
R = TypeVar("R", bound=float)
G = TypeVar("G", bound=values.Shape)
Unitable = TypeVar("Unitable")
Ordered = TypeVar("Ordered", bound=Any)
Key = TypeVar("Key")
Shapes = TypeVar("Shapes")
Movable = TypeVar("Movable")

_TYPES: dict[Any, Type] = {
    int: types.INT,
    float: types.NUMBER,
    bool: types.BOOL,
    str: types.TEXT,
    values.Range: types.RANGE,
    **{
        python_type: Type(python_type.__name__)
        for python_type in (vectors.Point2, vectors.Point, vectors.Direction, vectors.Plane)
    },
    **{
        python_type: Type(python_type.__name__)
        for python_type in (values.Sketch, values.Curve, values.Surface, values.Solid, values.Mesh)
    },
    **{python_type: Type(python_type.__name__) for python_type in (values.Segment, values.Query, values.Bounds)},
    T: types.variable("T"),
    Q: types.variable("Q", types.ANY_QUANTITY),
    R: types.variable("R", types.ANY_QUANTITY),
    Ordered: types.variable("Ordered", types.ANY_QUANTITY, types.TEXT),
    Key: types.variable("Key", types.ANY_QUANTITY, types.TEXT, types.BOOL, types.POINT, types.POINT2, types.DIRECTION),
    G: types.variable("Shape", *types.EXACT),
    Unitable: types.variable("Unitable", types.SOLID, types.SKETCH, types.MESH, types.QUERY),
    Shapes: types.variable("Shapes", *types.GEOMETRY, in_lists=True),
    Movable: types.variable("Movable", *types.GEOMETRY, types.POINT, types.POINT2, types.PLANE, in_lists=True),
}


def declared_type(annotation: Any) -> Type:
    """`Annotated` may carry the type outright, for what Python's own types can't say. A TypedDict is a record."""
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if typing.is_typeddict(annotation):
        return types.record_of({name: declared_type(field) for name, field in annotation.__annotations__.items()})
    if origin is None:
        return _TYPES[annotation]
    if origin is Annotated:
        return next((part for part in reversed(parts) if isinstance(part, Type)), None) or declared_type(parts[0])
    if origin is Literal:
        return types.TEXT
    if origin is list:
        return types.list_of(declared_type(parts[0]))
    assert origin in (typing.Union, UnionType), annotation
    return types.one_of(*(declared_type(part) for part in parts if part is not NoneType))


def _marks(annotation: Any) -> Iterable[Any]:
    """The rules and the literal choices anywhere in an annotation."""
    for part in typing.get_args(annotation):
        yield from [part] if isinstance(part, Rule | str) else _marks(part)


class Slot(NamedTuple):
    """Where the argument with some label goes."""

    keyword: str
    rules: tuple[Rule, ...]
    choices: tuple[str, ...]
    is_radius: bool
    wants_faces: bool

    @property
    def is_constrained(self) -> bool:
        return bool(self.rules or self.choices or self.wants_faces)


class Builtin:
    """One form of a builtin. Its signature is worked out on first use, since a plan calls few of them."""

    def __init__(self, name: str, function: Callable[..., Any], example: str, fields: Mapping[str, Any]) -> None:
        self.name = name
        self.function = function
        self._example = example
        self._fields = fields
        self.wants_context = "context" in function.__annotations__

    @property
    def example(self) -> str:
        return inspect.cleandoc(self._example)

    @property
    def doc(self) -> str:
        return inspect.cleandoc(self.function.__doc__ or "")

    @property
    def summary(self) -> str:
        """The first paragraph, which is all that a model's prompt has."""
        return self.doc.partition("\n\n")[0]

    @property
    def topic(self) -> str:
        return self.function.__module__.rpartition(".")[2]

    @cached_property
    def _declared(self) -> list[tuple[inspect.Parameter, Parameter]]:
        found = inspect.signature(self.function).parameters.values()
        return [(parameter, _parameter(parameter)) for parameter in found if parameter.name != "context"]

    @cached_property
    def signature(self) -> Signature:
        parameters = tuple(parameter for _, parameter in self._declared)
        return Signature(self.name, parameters, declared_type(self.function.__annotations__["return"]), **self._fields)

    @cached_property
    def slots(self) -> dict[str, Slot]:
        found = {}
        for python, parameter in self._declared:
            rules = tuple(mark for mark in _marks(python.annotation) if isinstance(mark, Rule))
            wants_faces = parameter.type == types.FACE_QUERY
            for label in filter(None, (parameter.name, parameter.twin)):
                found[label] = Slot(python.name, rules, parameter.choices, label == parameter.twin, wants_faces)
        return found


def _parameter(python: inspect.Parameter) -> Parameter:
    name, of_type = python.name.rstrip("_"), declared_type(python.annotation)
    variadic = python.kind == python.VAR_POSITIONAL
    has_default = python.default is not python.empty
    shown = (
        show(python.default, of_type)
        if has_default and python.default not in (None, vectors.ORIGIN, vectors.ORIGIN2)
        else None
    )
    twin = re.sub(r"d(\d?)$", r"r\1", name) if re.fullmatch(r"(\w+_)?d\d?", name) else None
    choices = tuple(mark for mark in _marks(python.annotation) if isinstance(mark, str))
    by_position = python.kind != python.KEYWORD_ONLY
    return Parameter(name, of_type, not has_default, by_position, variadic, twin, shown, choices)


class Catalogue:
    def __init__(self) -> None:
        self.by_name: dict[str, list[Builtin]] = {}

    def forms(self, name: str) -> Sequence[Builtin]:
        return self.by_name.get(name, ())

    def names(self) -> Iterable[str]:
        return self.by_name


CATALOGUE = Catalogue()
F = TypeVar("F", bound=Callable[..., Any])


def builtin(example: str, name: str | None = None, **fields: Any) -> Callable[[F], F]:
    """`example` is a whole plan, which the tests run. `fields` go to its Signature. Several functions with one
    `name` are its forms; it is the function's own, less any underscore at its end, unless given."""

    def declare(function: F) -> F:
        called = name or function.__name__.rstrip("_")
        CATALOGUE.by_name.setdefault(called, []).append(Builtin(called, function, example, fields))
        return function

    return declare
