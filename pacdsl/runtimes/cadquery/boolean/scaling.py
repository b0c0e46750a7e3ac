"""Trimming a large freeform shape at a smaller scale.

The kernel fits each curve of intersection to a fixed 0.0000001 mm. Over many metres it can't, and it tries for seconds.
"""

from __future__ import annotations

import math

from cadquery import Shape
from OCP.TopAbs import TopAbs_FACE, TopAbs_SOLID

from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.bounds import loose_bounds
from pacdsl.runtimes.occt.explore import indexed, uses

_LARGE_MM = 2000
# At this the kernel's usual tolerances, scaled back, are still well within the clearance.
_MOST_HALVINGS = 5


def reduction(target: Shape) -> float:
    """What to divide the operands by: a power of two, which rounds nothing."""
    size = math.dist(*loose_bounds(target.wrapped))
    if size < _LARGE_MM or indexed(target.wrapped, TopAbs_SOLID).Extent() > 1:
        return 1.0
    if all(stored_surface(face).kind != "freeform" for face in uses(target.wrapped, TopAbs_FACE)):
        return 1.0
    return 2.0 ** min(_MOST_HALVINGS, 2 + math.floor(math.log2(size / _LARGE_MM)))
