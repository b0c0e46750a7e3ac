"""How long the attempts at an operation may take. The figures are seconds of work, for a small part."""

from __future__ import annotations

from math import inf
from typing import Any

from pacdsl.compiler.instructions import BLENDS, OFFSET, SHELL
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Call, Kernel, RunsInProcess
from pacdsl.runtimes.kernel.watch import WATCH

# For all that is tried for one operation: the usual way, the rescues, and the trials of other sizes.
_OPERATION_SECONDS = 8.0
TRIAL_SECONDS = 2.5
# For an operation and the slow steps before it. Those count twice, since a restart may have to build them again.
_PART_SECONDS = 12.0
_SLOW_STEP_SECONDS = 1.0
# A result that came late may still be checked for this long.
CHECK_SECONDS = 2.0
# The kernel's own blends and offsets take tenths of a second. A boolean of tangent faces can honestly take seconds.
_QUICK_SECONDS = 2.0
_KERNELS_OWN = (None, "all_pairs", "loosely", "smaller")
_ATTEMPT_SECONDS = 6.0
# A part of up to this weight is small. Past it the limits grow with the square, as the kernel's slowest algorithms do.
_SMALL = 300
# A ball has one face, but it takes as long to cut with as a box does.
_LIGHTEST = 18
# Splines are intersected by marching along them, which can take seconds for a single pair of large surfaces.
_FOR_SPLINE_SURFACES = 6


def patience(kernel: Kernel, call: Call[Any], *results: BrepBody) -> float:
    """What the limits are multiplied by, for work on the call's inputs and on these results."""
    weight = points = 0
    for body in (*call.inputs, *results):
        weight += max(body.counts.faces + body.counts.edges, _LIGHTEST)
        # Weighing stops where the limits are far past the run's own.
        if weight > 30 * _SMALL:
            return inf
        points += kernel.control_points(body) if isinstance(kernel, RunsInProcess) else 0
    # A fitted blend has many control points, but only a boolean has to march along all of them.
    weight += points // (10 if call.op.boolean else 20)
    growth = 1 + (2 * max(weight / _SMALL - 1, 0)) ** 2
    on_splines = points and call.op.boolean and call.inputs[0].kind != "solid"
    return WATCH.get().patience * growth * (_FOR_SPLINE_SURFACES if on_splines else 1)


def limited(kernel: Kernel, call: Call[Any], seconds: float, *results: BrepBody) -> float:
    """A limit for this call. There is none unless it has rescues, and inputs that tell how much work there is."""
    return seconds * patience(kernel, call, *results) if call.inputs and kernel.rescues(call) else inf


def operation_seconds(kernel: Kernel, call: Call[Any]) -> float:
    """The limit for all attempts. It is less after slow steps, so that the part as a whole is answered in time."""
    left = _PART_SECONDS - 2 * WATCH.get().delay / WATCH.get().patience
    return limited(kernel, call, max(_QUICK_SECONDS, min(_OPERATION_SECONDS, left)))


def delay_of(kernel: Kernel, call: Call[Any], result: BrepBody, seconds: float) -> float:
    """What a step that took so long costs the steps after it. Work on a large shape counts for less."""
    return seconds * WATCH.get().patience / patience(kernel, call, result) if seconds > _SLOW_STEP_SECONDS else 0.0


def attempt_seconds(kernel: Kernel, call: Call[Any]) -> float:
    quick = call.op in (*BLENDS, SHELL, OFFSET) and call.kind == "solid" and call.rescue in _KERNELS_OWN
    return limited(kernel, call, _QUICK_SECONDS if quick else _ATTEMPT_SECONDS)
