"""The corners of curves."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest

import numpy as np

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.samples import SAMPLE_TURN
from pacdsl.runtimes.kernel.body import BrepBody

# How far apart two unit tangents are when the turn between them is 1deg.
_CORNER = 2 * math.sin(math.radians(1) / 2) + 1e-9


def corner_points(bodies: Sequence[BrepBody]) -> list[list[float]]:
    """The corners of each curve. The curves may be followed by the surfaces that they are the outlines of."""
    curves, surfaces = ([body for body in bodies if body.kind == kind] for kind in ("curve", "surface"))
    found = []
    for curve, surface in zip_longest(curves, surfaces):
        points, start = _corners(curve), 0
        # The corners of a panel begin at its (0, 0), so that all panels list theirs alike.
        if surface and len(points) == 4:
            with suppress(Fault):
                start = int(norms(np.subtract(points, surface.surface_at([(0.0, 0.0)])[0]["point"])).argmin())
        found += [point.tolist() for point in points[start:] + points[:start]]
    return found


def _corners(curve: BrepBody) -> list[Floats]:
    legs, closed, found = curve.samples.legs, curve.closed, []
    for index, leg in enumerate(legs):
        if (index == 0 and not closed) or math.dist(legs[index - 1].tangents[-1], leg.tangents[0]) > _CORNER:
            found.append(leg.points[0])
        # Only a kink inside a spline keeps its samples turning by more than they should.
        found += list(leg.points[1:][norms(np.diff(leg.tangents, axis=0)) > 1.01 * SAMPLE_TURN])
    return found if closed else [*found, legs[-1].points[-1]]
