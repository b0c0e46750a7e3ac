"""Turns an operation's query into points, which any kernel can find again."""

from __future__ import annotations

from typing import Any

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.queries import select
from pacdsl.runtimes.kernel.holes import Hole
from pacdsl.runtimes.kernel.protocol import Call


def resolved(call: Call[Any]) -> Call[Any]:
    """The call as a kernel takes it: see `Op.selects`. A rescue's own node may have its points already."""
    wanted = call.op.selects
    if wanted is None or wanted in call.args:
        return call
    (shape, *others), args = call.inputs, dict(call.args)
    query = args.pop("query")
    matches = select(shape, query, others, None if wanted == "features" else wanted) if query else []
    points: tuple[Vec | tuple[Vec, ...], ...]
    if wanted != "features":
        points = tuple(point for match in matches for point in match.points)
    elif any(isinstance(match, Hole) and not match.faces for match in matches):
        raise Fault("no-match", "a hole in a flat shape has no wall to find", 'find its rim: `edges(kind="circle")`')
    else:
        points = tuple(match.points for match in matches)
    return call._replace(inputs=(shape,), args={**args, wanted: points})
