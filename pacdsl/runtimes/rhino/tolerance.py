"""What a Rhino document's tolerance lets pass as level or closed."""

from __future__ import annotations

from typing import Any

import rhino3dm

from pacdsl.runtimes.rhino.document import placed

# In a curve that is no larger than this many tolerances, a slope or a gap may be meant.
_SMALL = 100


def as_meant(geometry: Any, tolerance: float) -> Any:
    """A curve made exactly level, and closed, if it is so within the tolerance. Anything else is left as it is."""
    if not isinstance(geometry, rhino3dm.Curve):
        return geometry
    box = geometry.GetBoundingBox()
    if box.Min.DistanceTo(box.Max) < _SMALL * tolerance:
        return geometry
    low, high = box.Min.Z, box.Max.Z
    if 1e-6 * tolerance < high - low <= tolerance:
        level = 0.0 if max(abs(low), abs(high)) <= tolerance else (low + high) / 2
        # rhino3dm spoils arcs when it flattens them.
        geometry = placed(geometry.ToNurbsCurve(), ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 0, level)))
    if not geometry.IsClosed and geometry.PointAtStart.DistanceTo(geometry.PointAtEnd) <= tolerance:
        geometry = geometry.ToNurbsCurve()
        geometry.SetEndPoint(geometry.PointAtStart)
    return geometry
