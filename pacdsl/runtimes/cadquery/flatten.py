"""Sketches from level surfaces and curves."""

from __future__ import annotations

import math

from cadquery import Shape

from pacdsl.compiler.instructions.sketches import FILL_CURVES, FLATTEN
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.cadquery.curves import rims
from pacdsl.runtimes.cadquery.importers.nesting import nested
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.sketches import anticlockwise
from pacdsl.runtimes.occt.curves.level import levelled
from pacdsl.runtimes.occt.curves.segments import chains, end_of, is_closed, polyline, segments_in, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment


@operation(FLATTEN)
def flatten(surface: Shape) -> Shape:
    loops = [anticlockwise([levelled(segment) for segment in rim]) for rim in rims(surface.wrapped)]
    return nested(loops, "the surface's borders", may_touch=True)


@operation(FILL_CURVES)
def fill_curves(*curves: Shape) -> Shape:
    paths = [path for curve in curves for path in chains([levelled(part) for part in segments_in(curve.wrapped)])]
    joined = chains([segment for path in paths if not is_closed(path) for segment in path])
    for path in joined:
        if not is_closed(path):
            start, end = start_of(path[0]), end_of(path[-1])
            raise Fault(
                "not-closed",
                f"one of these curves isn't closed: there is a gap of {show_length(math.dist(start, end))} between "
                f"its ends, at {show_point(start[:2])} and {show_point(end[:2])}",
                "close it, or leave it out of the list",
                place=end,
            )
    loops = [anticlockwise(loop) for loop in (*filter(is_closed, paths), *joined)]
    _check_distinct(loops)
    return nested(loops, "these curves", hint="make a `sketch` of each, and combine those with `+` and `-`")


def _check_distinct(loops: list[list[CurveSegment]]) -> None:
    """Curves that coincide all round never cross, so the search for a crossing misses them."""
    seen = set()
    for loop in loops:
        if (points := frozenset((polyline(loop).round(5) @ (1, 1j, 0)).tolist())) in seen:
            place = start_of(loop[0])
            message = f"two of these curves lie on each other at {show_point(place[:2])}"
            raise Fault("self-crossing", message, "leave one of them out", place=place)
        seen.add(points)
