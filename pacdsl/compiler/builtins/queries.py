"""Queries"""

import math
from typing import Annotated, Any, Literal

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.declare import NOT_NEGATIVE, Angle, Context, EdgeQuery, FaceQuery, Length, Rule, Size, builtin
from pacdsl.compiler.graph import Node
from pacdsl.compiler.members import members
from pacdsl.compiler.selectors import Features, Select
from pacdsl.compiler.standard_sizes import thread_named
from pacdsl.compiler.values import Curve, Query, Range, Shape, Sketch, Solid, Surface, leaves
from pacdsl.compiler.vectors import Direction, Point
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type

_PART = "part = box(x=40, y=20, z=10) |> drill(d=5, at=[(-10, 0), (10, 0)])\n"
Where = Length | Range | None
Measure = Size | Range | None
On = Solid | Surface | list[Solid] | list[Surface] | list[list[Solid]] | list[list[Surface]] | None
Tilt = Annotated[Angle, Rule(lambda angle: 0 < angle <= math.pi + 1e-9, "above 0deg, up to 180deg", "out-of-range")]
Exactly = Annotated[int, NOT_NEGATIVE] | None


def _query(of: Features, given: dict[str, Any]) -> Query:
    filters = {label: value for label, value in given.items() if value is not None}
    others: list[Node] = []
    for label, value in filters.items():
        if label in ("x", "y", "z", "d", "length", "depth"):
            filters[label] = tuple(value) if isinstance(value, Range) else (value, value)
        elif isinstance(value, Direction | Point):
            filters[label] = vectors.vec(value)
        elif label == "on":
            groups = [
                [leaf.node for leaf in leaves(group)] for group in (value if isinstance(value, list) else [value])
            ]
            if not groups or not all(groups):
                raise Fault("empty-list", "`on` has an empty list, so nothing lies on it")
            filters[label] = ()
            for group in groups:
                filters[label] += (tuple(range(len(others), len(others) + len(group))),)
                others += group
    filters["exactly"] = filters.pop("count", None)
    return Query(Select(of, **filters), tuple(others))


@builtin(_PART + 'expect count(part, faces(kind="plane")) == 6')
def faces(
    *,
    side: Direction | None = None,
    facing: Direction | None = None,
    tilt: Tilt | None = None,
    along: Direction | None = None,
    x: Where = None,
    y: Where = None,
    z: Where = None,
    kind: Literal["plane", "cylinder", "cone", "sphere", "torus", "freeform"] | None = None,
    d: Measure = None,
    on: On = None,
    near: Point | None = None,
    count: Exactly = None,
) -> FaceQuery:
    """Faces for which every filter holds. With `tilt`, any with a normal under that angle from `facing`.

    With no filter, it matches every face. `side=Z` is the top face, and `facing=Z` is every flat face that faces up.
    `faces(facing=-Z, tilt=45deg)` finds overhangs. Queries combine with `+`, `-` and `&`. `pacdsl docs query filters`
    explains each filter."""
    if tilt is not None and facing is None:
        raise Fault("missing-argument", "`tilt` is measured from `facing`", "for overhangs, add `facing=-Z`")
    return _query("faces", locals())


@builtin(_PART + 'expect count(part, edges(side=Z, kind="circle")) == 2')
def edges(
    *,
    side: Direction | None = None,
    along: Direction | None = None,
    x: Where = None,
    y: Where = None,
    z: Where = None,
    kind: Literal["line", "circle", "freeform"] | None = None,
    d: Measure = None,
    length: Measure = None,
    convex: bool | None = None,
    on: On = None,
    near: Point | None = None,
    count: Exactly = None,
) -> EdgeQuery:
    """Edges for which every filter holds.

    With no filter, it matches every edge. `along=Z` is the upright edges, `side=Z` those of the top face, and
    `convex=false` those in inside corners. The seam where a round face closes on itself is no edge.
    `pacdsl docs query filters` explains each filter."""
    return _query("edges", locals())


@builtin(_PART + "expect count(part, holes(d=5, through=true)) == 2")
def holes(
    *,
    side: Direction | None = None,
    along: Direction | None = None,
    x: Where = None,
    y: Where = None,
    z: Where = None,
    d: Measure = None,
    depth: Measure = None,
    through: bool | None = None,
    thread: str | None = None,
    on: On = None,
    near: Point | None = None,
    count: Exactly = None,
) -> FaceQuery:
    """Holes for which every filter holds. A hole is one concave cylindrical wall that goes all the way round, so a
    counterbore is a second one, and a bore with a full-length keyway is none. `depth` is its whole extent.

    It counts as a query of faces, so `remove`, `push` and `fillet` take it. `thread` matches the holes that `drill`
    tapped with it. `pacdsl docs query filters` explains each filter."""
    if thread is not None:
        thread_named(thread)
    return _query("holes", locals())


@builtin(_PART + "expect count(part, holes(along=X)) == 0")
def count(context: Context, shape: Solid | Surface | Sketch, query: Query) -> int:
    """How many match. It may be 0."""
    return int(context.measure(instructions.measure("count", [shape.node, *query.others], query=query.selector)))


def _found_type(call: KnownArguments) -> Type:
    if not (of := call.types["query"].tag):
        raise Fault(
            "type-mismatch", "`find` must know whether this query is of faces or of edges", "write the query out here"
        )
    return types.list_of(types.CURVE if of == "edges" else types.SURFACE)


@builtin(_PART + "expect area(find(part, faces(side=X))) ~= 200", result_rule=_found_type)
def find(
    context: Context, shape: Solid | Surface | Sketch, query: Query
) -> Annotated[list[Shape], types.one_of(types.list_of(types.SURFACE), types.list_of(types.CURVE))]:
    """The matches: faces and holes as surfaces, edges as curves.

    They are in the order of `split`. Measure them, as in `centroid(find(part, holes())[0])`, or build on them with
    `sketch` or `thicken`."""
    of_edges = query.selector.of == "edges"
    found = instructions.find(shape.node, query.selector, query.others, "curves" if of_edges else "surfaces")
    return [(Curve if of_edges else Surface)(match) for match in members(context, found)]
