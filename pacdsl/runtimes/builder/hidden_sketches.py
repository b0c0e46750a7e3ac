"""A list of sketches that is given for one sketch stands for its union. No member may be lost in that."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Node
from pacdsl.compiler.optimiser.bounds import box_of
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.uses import Use
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.terms import Operate
from pacdsl.runtimes.geometry.boxes import overlapping
from pacdsl.runtimes.geometry.polygons import chord_error, depths, spread
from pacdsl.runtimes.guards.common import all_loops
from pacdsl.runtimes.kernel.body import BrepBody

Bodies = Callable[[Node], BrepBody]


def hidden_sketch(node: Node, use: Use, body: Bodies) -> Fault | None:
    """The fault of such a list if one member lies within a larger one, as when they were meant as sections or holes."""
    implied = node.op is ops.UNION and isinstance(use.term, Operate) and "list" in use.arguments
    if not implied or node.kind != "sketch" or use.lenient:
        return None
    members = node.inputs
    # A member whose box meets no other needn't be built.
    lows, highs = np.array([box_of(member) or body(member).bounds for member in members]).swapaxes(0, 1)
    for ones, others in overlapping(lows, highs):
        for pair in zip(ones.tolist(), others.tolist(), strict=True):
            small, large = sorted(pair, key=lambda index: body(members[index]).mass.area)
            if _hides(members[large], members[small], body):
                return Fault(
                    "hidden-sketch",
                    f"a list of sketches stands for their union, and item {small} of this one lies wholly inside "
                    f"item {large}, so it has no effect",
                    "for a hole write `outer - inner`, for changing sections use `loft`, and for a shape from each "
                    "use a loop; if the union is meant, write `union(list)`",
                )
    return None


def _hides(large: Node, small: Node, body: Bodies) -> bool:
    outer, inner = body(large), body(small)
    # A sketch that is listed twice loses nothing.
    if not 0 < inner.mass.area < outer.mass.area * (1 - 1e-6):
        return False
    if (np.subtract(inner.bounds, outer.bounds) * [[-1], [1]]).max() > CLEARANCE:
        return False
    loops = all_loops(outer)
    if depths(spread(np.vstack(all_loops(inner)), 8), loops).min() < -CLEARANCE - chord_error(loops):
        return False
    with suppress(Fault):
        return not body(ops.cut(small, [large])).counts.pieces
    return False
