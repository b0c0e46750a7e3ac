"""Cutting paths in z=0 where they cross."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from OCP.gp import gp_Pnt, gp_Vec

from pacdsl.runtimes.geometry.arrays import norms
from pacdsl.runtimes.geometry.boxes import overlapping
from pacdsl.runtimes.geometry.polygons import crossing_shares
from pacdsl.runtimes.occt.curves.segments import sampled_points
from pacdsl.runtimes.occt.curves.wires import CurveSegment


def cut_at_crossings(paths: Sequence[list[CurveSegment]]) -> list[list[CurveSegment]]:
    segments = [segment for path in paths for segment in path]
    samples = [sampled_points(segment) for segment in segments]
    owners = np.repeat(np.arange(len(segments)), [len(parameters) - 1 for parameters, _ in samples])
    rows = [np.column_stack([points[:, :2], parameters]) for parameters, points in samples]
    starts, ends = np.vstack([row[:-1] for row in rows]), np.vstack([row[1:] for row in rows])
    cuts = defaultdict(list)
    for one, other in overlapping(np.minimum(starts, ends)[:, :2], np.maximum(starts, ends)[:, :2]):
        here, there = crossing_shares(starts[one], ends[one], starts[other], ends[other])
        cross = (abs(here - 0.5) <= 0.5 + 1e-9) & (abs(there - 0.5) <= 0.5 + 1e-9)
        for side, other_side in ((starts, ends), (ends, starts)):
            joined_on = norms(side[one, :2] - other_side[other, :2]) < 1e-9
            cross &= ~(joined_on & ((other - one == 1) | (owners[one] == owners[other])))
        for pair in np.flatnonzero(cross).tolist():
            sides = [(one[pair], here[pair]), (other[pair], there[pair])]
            guesses = [starts[side, 2] + share * (ends[side, 2] - starts[side, 2]) for side, share in sides]
            indices = [int(owners[side]) for side, _ in sides]
            for index, parameter in zip(
                indices, _meeting(segments[indices[0]], segments[indices[1]], *guesses), strict=False
            ):
                cuts[index].append(parameter)
    pieces = (
        [(curve, *span) for span in pairwise([first, *sorted({at for at in cuts[index] if first < at < last}), last])]
        for index, (curve, first, last) in enumerate(segments)
    )
    return [[piece for _ in path for piece in next(pieces)] for path in paths]


def _meeting(one: CurveSegment, other: CurveSegment, here: float, there: float) -> tuple[float, ...]:
    """The parameters at which two curves cross, by Newton's method; or none if they only run together."""
    point, other_point, speed, other_speed = gp_Pnt(), gp_Pnt(), gp_Vec(), gp_Vec()
    for _ in range(12):
        one[0].D1(here, point, speed)
        other[0].D1(there, other_point, other_speed)
        apart, turn = gp_Vec(point, other_point), speed.Crossed(other_speed).Z()
        if abs(turn) <= 1e-4 * speed.Magnitude() * other_speed.Magnitude():
            break
        if apart.Magnitude() < 1e-9:
            return here, there
        here += apart.Crossed(other_speed).Z() / turn
        there += apart.Crossed(speed).Z() / turn
    return ()
