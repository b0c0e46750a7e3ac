"""The curve at one fraction of a surface."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from cadquery import Shape
from OCP.Geom import Geom_TrimmedCurve

from pacdsl.compiler.instructions.surfaces import ISOCURVE
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.curves import as_curve
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.bspline import Basis, fitted
from pacdsl.runtimes.occt.curves.segments import backward, chains, segments_in
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.making import together
from pacdsl.runtimes.occt.surfaces.bspline import simplest_curve
from pacdsl.runtimes.occt.surfaces.lengths import MeasuredGrid, places_along


@operation(ISOCURVE)
def isocurve(surface: Shape, axis: int, fraction: float) -> Shape:
    sheet, label = MeasuredGrid(surface.wrapped), f"{'uv'[axis]}={fraction:g}"
    path = [segment for index in range(sheet.size[1 - axis]) for segment in _crossing(sheet, axis, fraction, index)]
    if not path:
        raise Fault("off-surface", f"at {label} the surface narrows to a point", "use a fraction further in")
    if sheet.is_whole:
        return as_curve(path)
    if not (kept := segments_in(as_curve(path).intersect(surface, tol=CLEARANCE).wrapped)):
        raise Fault("off-surface", f"at {label} the surface has been cut away", "use another fraction")
    return together([as_curve(chain).wrapped for chain in chains(kept)])


def _crossing(sheet: MeasuredGrid, axis: int, fraction: float, index: int) -> Iterator[CurveSegment]:
    """The part of the curve that crosses one row or column of patches, unless it is only a point."""

    def points(shares: Floats) -> Floats:
        across = index + np.clip(shares, 1e-8, 1 - 1e-8)
        places = places_along(axis, sheet.at_fraction(axis, fraction, across), across)
        return np.array([patch.point(s, t) for patch, s, t in (sheet.locate(*place) for place in places.tolist())])

    probes = np.linspace(0.01, 0.99, 9)
    if (size := float(np.ptp(points(probes), axis=0).max())) < 10 * TOUCHING:
        return
    along = sheet.at_fraction(axis, fraction, index + probes)
    patch, share = sheet.patch_at(1 - axis, index, float(along[0]))
    if np.ptp(along) < 1e-9 and patch.is_box:
        start, end = (patch.native(*((at, share) if axis else (share, at))) for at in (0.0, 1.0))
        curve = patch.surface.VIso(start[1]) if axis else patch.surface.UIso(start[0])
        first, last = start[1 - axis], end[1 - axis]
        curve = curve.BasisCurve() if isinstance(curve, Geom_TrimmedCurve) else curve
        yield (curve, first, last) if first < last else backward((curve, last, first))
        return
    basis = Basis.over([0.0, *sorted(patch.knots(1 - axis)), 1.0], 5, 3)
    if simplest := simplest_curve(*fitted(points, basis, CLEARANCE / 10 * math.sqrt(max(1.0, size / 1000)), 2000)):
        yield simplest
