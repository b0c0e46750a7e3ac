"""Finding a size that really builds, to name in the error of one that doesn't."""

from __future__ import annotations

import math
from contextvars import ContextVar
from time import perf_counter
from typing import Any

from pacdsl.compiler.graph import Node
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import SMALLEST_SIZE_MM
from pacdsl.dsl.units import LENGTH_UNITS, REPORT_UNIT, show_length
from pacdsl.runtimes.guards.registry import Job

# Set while another size is tried, whose failure needs no explanation.
TRYING: ContextVar[bool] = ContextVar("trying", default=False)
_PATIENCE_SECONDS = 8.0


def builds(job: Job[Any], name: str, value: float) -> bool:
    """Whether the operation works with that value for one of its arguments."""
    token = TRYING.set(True)
    try:
        node = Node(job.node.op, job.node.kind, *job.node.inputs, **{**job.node.args, name: value})
        return abs(value) >= SMALLEST_SIZE_MM and job.build(node).body.counts.pieces > 0
    except Fault:
        return False
    finally:
        TRYING.reset(token)


def rounded_down(size: float, digits: int) -> float:
    """To so many digits in the plan's unit, so that the number shown is the number tried."""
    unit = LENGTH_UNITS[REPORT_UNIT.get()]
    last = 10.0 ** (math.floor(math.log10(size / unit) + 1e-9) + 1 - digits)
    return float(f"{math.floor(size / unit / last + 1e-6) * last:.{digits}g}") * unit


def largest_below(job: Job[Any], name: str, failing: float) -> float | None:
    """The largest size that builds, found by trial to within a tenth or so. It has the sign of `failing`."""
    deadline = perf_counter() + _PATIENCE_SECONDS
    low, high = 0.0, abs(failing)
    for _ in range(7):
        size = rounded_down((low + high) / 2 if low else high / 2.5, 2)
        if size <= max(low, abs(failing) / 50) or high - low < 0.05 * high or perf_counter() > deadline:
            break
        low, high = (size, high) if builds(job, name, math.copysign(size, failing)) else (low, size)
    return math.copysign(low, failing) or None


def found_by_trial(size: float | None) -> str:
    return f"{show_length(size)} does build" if size else "smaller sizes failed too"
