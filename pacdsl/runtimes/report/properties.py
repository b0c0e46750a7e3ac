"""A shape's measurements, as reports give them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pacdsl.runtimes.analysis.measures import measure
from pacdsl.runtimes.kernel.body import Body


def figures(bodies: Sequence[Body]) -> dict[str, Any]:
    """Totals over shapes of one kind. Lengths are in mm."""
    if not bodies:
        return {"volume": 0.0, "area": 0.0, "solids": 0, "faces": 0, "edges": 0}
    kind = bodies[0].kind
    pieces = sum(each.counts.pieces for each in bodies)
    found: dict[str, Any] = {
        "volume": sum(each.mass.volume for each in bodies),
        "area": sum(each.mass.area for each in bodies),
        "solids": pieces if kind == "solid" else 0,
        "faces": sum(each.counts.faces for each in bodies),
        "edges": sum(each.counts.edges for each in bodies),
    }
    if kind == "curve":
        found["length"] = sum(each.length for each in bodies)
    if pieces:
        low, high = measure("bounds", bodies, {})
        found |= {"min": _tidy(low), "max": _tidy(high), "centroid": _tidy(measure("centroid", bodies, {}))}
    return found


def _tidy(point: Sequence[float]) -> list[float]:
    return [round(each, 9) + 0.0 for each in point]
