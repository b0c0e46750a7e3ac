"""The corners of curves."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pacdsl.runtimes.geometry.arrays import norms
from pacdsl.runtimes.geometry.samples import SAMPLE_TURN
from pacdsl.runtimes.kernel.body import BrepBody

# How far apart two unit tangents are when the turn between them is 1deg.
_CORNER = 2 * math.sin(math.radians(1) / 2) + 1e-9


def corner_points(curves: Sequence[BrepBody]) -> list[list[float]]:
    found = []
    for curve in curves:
        legs, closed = curve.samples.legs, curve.closed
        for index, leg in enumerate(legs):
            if (index == 0 and not closed) or math.dist(legs[index - 1].tangents[-1], leg.tangents[0]) > _CORNER:
                found.append(leg.points[0])
            # Only a kink inside a spline keeps its samples turning by more than they should.
            found += list(leg.points[1:][norms(np.diff(leg.tangents, axis=0)) > 1.01 * SAMPLE_TURN])
        if not closed:
            found.append(legs[-1].points[-1])
    return [point.tolist() for point in found]
