"""A shape's measurements, as reports give them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pacdsl.runtimes.analysis.measures import measure
from pacdsl.runtimes.kernel.body import Body


def figures(bodies: Sequence[Body], densities: Sequence[float] | None = None) -> dict[str, Any]:
    """Totals over shapes of one kind. Lengths are in mm."""
    if not bodies:
        return {"volume": 0.0, "area": 0.0, "solids": 0, "faces": 0, "edges": 0}
    kind = bodies[0].kind
    pieces = sum(body.counts.pieces for body in bodies)
    found: dict[str, Any] = {
        "volume": sum(body.mass.volume for body in bodies),
        "area": sum(body.mass.area for body in bodies),
        "solids": pieces if kind == "solid" else 0,
        "faces": sum(body.counts.faces for body in bodies),
        "edges": sum(body.counts.edges for body in bodies),
    }
    if kind == "curve":
        found["length"] = sum(body.length for body in bodies)
    if pieces:
        low, high = measure("bounds", bodies, {})
        centroid = measure("centroid", bodies, {"densities": densities})
        found |= {"min": _tidy(low), "max": _tidy(high), "centroid": _tidy(centroid)}
    return found


def _tidy(point: Sequence[float]) -> list[float]:
    return [round(coordinate, 9) + 0.0 for coordinate in point]
