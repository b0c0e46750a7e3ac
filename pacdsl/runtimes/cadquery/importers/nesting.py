"""Which closed outlines are material, and which are holes."""

from __future__ import annotations

import numpy as np
from cadquery import Shape

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.cadquery.sketches import flat_face
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.boxes import overlapping
from pacdsl.runtimes.geometry.polygons import crossing, depths
from pacdsl.runtimes.occt.curves.segments import polyline, reverse, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.making import together
from pacdsl.runtimes.occt.validity import is_valid

_CHECKED_SEGMENTS = 200


def nested(
    loops: list[list[CurveSegment]],
    called: str,
    may_touch: bool = False,
    hint: str = "merge or trim them in the drawing",
) -> Shape:
    """The sketch of anticlockwise loops in z=0. One inside another is a hole, and one inside that an island."""
    rings = [polyline(loop)[:, :2] for loop in loops]
    lows, highs = np.array([ring.min(axis=0) for ring in rings]), np.array([ring.max(axis=0) for ring in rings])
    around: list[list[int]] = [[] for _ in loops]
    inner: dict[int, list[int]] = {}
    for one, other in overlapping(lows, highs):
        swap = (highs - lows).sum(axis=1)[one] < (highs - lows).sum(axis=1)[other]
        for large, small in zip(np.where(swap, other, one).tolist(), np.where(swap, one, other).tolist(), strict=True):
            inner.setdefault(large, []).append(small)
    for large, smalls in inner.items():
        probes = np.array([_probes(rings[at], 3 if may_touch else 1) for at in smalls])
        found = np.median(depths(probes.reshape(-1, 2), [rings[large]]).reshape(len(smalls), -1), axis=1)
        for small, depth in zip(smalls, found, strict=True):
            around[small] += [large] if depth > 0 else []
    faces = {index: [loops[index]] for index, outer in enumerate(around) if len(outer) % 2 == 0}
    for index, outer in enumerate(around):
        if index not in faces:
            faces.get(max(outer, key=lambda at: len(around[at])), []).append(reverse(loops[index]))
    built = [flat_face(face) for face in faces.values()]
    point, where = None if may_touch else crossing(rings), "at"
    # Samples miss a tangent. OpenCASCADE finds one, but its time grows with the square of the number of edges.
    for face, outlines in zip(built, faces.values(), strict=True):
        if point is None and sum(map(len, outlines)) <= _CHECKED_SEGMENTS and not is_valid(face):
            point, where = np.array(start_of(outlines[0][0])[:2]), "in the piece at"
    if point is not None:
        raise Fault(
            "self-crossing",
            f"{called} cross or touch {where} {show_point(point)}, so it isn't clear what is inside",
            hint,
            place=(point[0], point[1], 0.0),
        )
    return together(built)


def _probes(ring: Floats, count: int) -> Floats:
    """The middles of sides spread round the ring, since it may touch another at a point."""
    sides = np.arange(count) * len(ring) // count
    return np.asarray((ring[sides] + ring[sides - 1]) / 2)
