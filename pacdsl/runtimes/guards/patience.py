"""How long the attempts at an operation may take. The figures are seconds of work, for a small part."""

from __future__ import annotations

from math import inf
from typing import Any

from pacdsl.compiler.instructions import BLENDS
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Call, Kernel, RunsInProcess
from pacdsl.runtimes.kernel.watch import WATCH

# A blend of a small part takes hundredths of a second. A boolean of tangent faces can honestly take seconds.
_BLEND_SECONDS = 2.0
_ATTEMPT_SECONDS = 6.0
# No further rescue starts after the first of these, and no further trial size after the second.
RESCUE_SECONDS = 8.0
TRIAL_SECONDS = 3.0
# At this weight the limits have doubled. They grow with its square, as the kernel's slowest algorithms do.
_SMALL = 200
# Splines are intersected by marching along them, which can take seconds for a single pair of faces.
_FOR_SPLINES = 6


def patience(kernel: Kernel, call: Call[Any], *results: BrepBody) -> float:
    """What the limits are multiplied by, for work on the call's inputs and on these results."""
    weight = points = 0
    for body in (*call.inputs, *results):
        weight += body.counts.faces + body.counts.edges
        # Weighing stops where the limits are far past the run's own.
        if weight > 50 * _SMALL:
            return inf
        points += kernel.control_points(body) if isinstance(kernel, RunsInProcess) else 0
    growth = 1 + ((weight + points / 5) / _SMALL) ** 2
    return WATCH.get().patience * growth * (_FOR_SPLINES if points and call.op.boolean else 1)


def attempt_seconds(kernel: Kernel, call: Call[Any], *results: BrepBody) -> float | None:
    """The limit on one attempt, or on checking its result.

    There is none unless there is another way to try, and inputs that tell how much work there is.
    """
    if not (call.inputs and kernel.rescues(call)):
        return None
    seconds = (_BLEND_SECONDS if call.op in BLENDS else _ATTEMPT_SECONDS) * patience(kernel, call, *results)
    return None if seconds == inf else seconds
