"""The overall size of a part or an assembly."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.analysis.dimensions.layout import thinned
from pacdsl.runtimes.analysis.dimensions.model import Dimension, Wording
from pacdsl.runtimes.geometry.arrays import as_vec
from pacdsl.runtimes.kernel.body import BrepBody, chords_together


def overall_size(bodies: Sequence[BrepBody], direction: Vec) -> Dimension:
    """The size is exact. Its extension lines start beside the points of the meshes that reach furthest."""
    reaches, chords = np.array([body.reach(direction) for body in bodies]), chords_together(bodies)
    ends = []
    for side, level in enumerate((reaches.min(), reaches.max())):
        reaching = np.flatnonzero(np.abs(reaches[:, side] - level) < CLEARANCE).tolist()
        points = np.concatenate([bodies[index].mesh(chords[index]).vertices for index in reaching])
        gaps = level - points @ direction
        furthest = np.abs(gaps) < np.abs(gaps).min() + CLEARANCE
        ends.append(thinned([as_vec(point) for point in points[furthest] + np.outer(gaps[furthest], direction)]))
    value = float(np.ptp(reaches))
    return Dimension("linear", value, Wording("{}", (value,)), (ends[0][0], ends[1][0]), direction, ends=tuple(ends))
