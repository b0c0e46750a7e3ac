"""Drawings"""

import math
from typing import Annotated

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.builtins.measurements import Solids
from pacdsl.compiler.declare import POSITIVE, Angle, Context, Length, builtin
from pacdsl.compiler.drawings import Dimension, Drawing, Measured, Paper, Projection, ViewName
from pacdsl.compiler.hole_memory import with_threads
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.values import Query, Range, Solid, leaves
from pacdsl.compiler.vectors import Plane
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault

_BLOCK = "block = box(x=40, y=20, z=10) |> drill(d=5, depth=6)\n"
_MOST_SECTIONS, _MOST_DIMENSIONS, _MOST_NOTE_CHARACTERS = 12, 200, 20_000
_SCALES = (1e-5, 1e4)


@builtin(_BLOCK + 'output sheet = drawing(block, views=["front", "top"], sections=[plane(y=0)], notes=["Deburr"])')
def drawing(
    context: Context,
    shape: Solids,
    *,
    views: list[ViewName] | None = None,
    sections: list[Plane] | None = None,
    paper: Paper | None = None,
    dims: Annotated[list[Dimension], types.list_of(types.DIMENSION)] | None = None,
    notes: list[str] | None = None,
    projection: Projection = "third",
    scale: Annotated[float, POSITIVE] | None = None,
) -> Annotated[Drawing, types.DRAWING]:
    """A dimensioned sheet to output. A list is an assembly, with balloons.

    PDF, SVG, DXF and PNG hold it, and other formats pass over it. What is left out is chosen to suit the part. A
    section is seen from the side that its normal points to, and `sections=[]` asks for none. `dims` add to the
    automatic dimensions, and replace those that they repeat. `scale=1 / 2` is half size."""
    parts = leaves(shape)
    if not parts:
        raise Fault("empty-list", "there are no parts to draw")
    if views == [] and not sections:
        raise Fault("empty-list", "this drawing has no view", 'name one, as in `views=["front"]`, or leave `views` out')
    if scale and not _SCALES[0] <= scale <= _SCALES[1]:
        raise Fault("out-of-range", "`scale` must be between 1 / 100000 and 10000")
    for count, most, what in (
        (len(sections or ()), _MOST_SECTIONS, "sections"),
        (len(dims or ()), _MOST_DIMENSIONS, "`dims`"),
        (sum(map(len, notes or ())), _MOST_NOTE_CHARACTERS, "characters of notes"),
    ):
        if count > most:
            raise Fault("limit", f"a drawing takes at most {most:,} {what}, and this has {count:,}")
    nodes = [part.node for part in parts]
    context.measure(instructions.measure("bounds", nodes))
    for index, plane in enumerate(sections or ()):
        _check_section(context, parts, plane, index)
    return Drawing(
        tuple(parts),
        None if views is None else tuple(dict.fromkeys(views)),
        None if sections is None else tuple(dict.fromkeys(sections)),
        paper,
        tuple(_measured(context, parts, wanted, index) for index, wanted in enumerate(dims or ())),
        tuple(notes or ()),
        projection,
        scale,
    )


def _check_section(context: Context, parts: list[Solid], plane: Plane, index: int) -> None:
    inward = vectors.inverse(plane.matrix)
    for part in parts:
        low, high = context.measure(instructions.measure("bounds", [instructions.transform(part.node, inward)]))
        if low[2] < -CLEARANCE and high[2] > CLEARANCE:
            return
    raise Fault("section-misses", f"`sections[{index}]` passes through no material", "move the plane into the part")


def _measured(context: Context, parts: list[Solid], wanted: Dimension, index: int) -> Measured:
    queries = [
        with_threads(query, parts[0].node, context.measure) if not parts[1:] else query for query in wanted.queries
    ]
    node = instructions.measure(
        "dimension",
        [*(part.node for part in parts), *(other for query in queries for other in query.others)],
        queries=tuple((query.selector, len(query.others)) for query in queries),
        name=f"`dims[{index}]`",
    )
    found = context.measure(node)
    if wanted.tolerance and wanted.angular != (found["kind"] == "angle"):
        what, example = ("a length", "0.05") if wanted.angular else ("an angle", "0.5deg")
        raise Fault(
            "type-mismatch", f"`dims[{index}]` is {what}, and its tolerance isn't", f"write `tolerance={example}`"
        )
    return Measured(found, wanted.tolerance)


@builtin(_BLOCK + "output sheet = drawing(block, dims=[dimension(faces(side=X), faces(side=-X), tolerance=0.05)])")
def dimension(
    context: Context, a: Query, b: Query | None = None, *, tolerance: Length | Range | Angle | None = None
) -> Annotated[Dimension, types.DIMENSION]:
    """The distance or angle between two matches, or the size of one.

    A size is a diameter, a radius, or the length of a straight edge; a query may match several of one size. A distance
    is measured from a flat face, a straight edge, or the axis of something round. `tolerance=0.05` is written ±0.05,
    and `tolerance=0..0.1` is written +0.1/0."""
    queries = (a, b) if b else (a,)
    if tolerance is None:
        return Dimension(queries)
    limits = tolerance if isinstance(tolerance, Range) else Range(-tolerance, tolerance)
    if limits.max <= limits.min or math.isinf(limits.max):
        raise Fault("not-positive", "a `tolerance` must allow some deviation", "write it as `0.05` or as `0..0.1`")
    return Dimension(queries, limits, context.type_of("tolerance") == types.ANGLE)
