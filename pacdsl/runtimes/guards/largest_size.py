"""Finding a size that really builds, to name in the error of one that doesn't."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from pacdsl.compiler.graph import Node
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import SMALLEST_SIZE_MM
from pacdsl.dsl.units import LENGTH_UNITS, REPORT_UNIT, show_length
from pacdsl.runtimes.guards.patience import TRIAL_SECONDS, patience
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.kernel.watch import WATCH, Allowance

_LEAST_SECONDS = 0.3
# Set while another size or a part of the work is tried, whose failure needs no explanation.
TRYING: ContextVar[bool] = ContextVar("trying", default=False)


class Trials:
    """The time for trying other sizes in one operation. It starts at the first, and ends with the operation's own."""

    def __init__(self, job: Job[Any], operation: Allowance | None = None) -> None:
        self._job, self._operation = job, operation

    @cached_property
    def allowance(self) -> Allowance:
        seconds = TRIAL_SECONDS * patience(self._job.kernel, self._job.call)
        return Allowance(WATCH.get(), min(seconds, self._operation.left if self._operation else seconds))


_TRIALS: ContextVar[Trials] = ContextVar("trials")


@contextmanager
def timing_trials(job: Job[Any], operation: Allowance | None = None) -> Iterator[None]:
    token = _TRIALS.set(Trials(job, operation))
    try:
        yield
    finally:
        _TRIALS.reset(token)


@contextmanager
def unexplained() -> Iterator[None]:
    token = TRYING.set(True)
    try:
        yield
    finally:
        TRYING.reset(token)


def builds(job: Job[Any], name: str, value: float) -> bool:
    """Whether the operation works with that value for one of its arguments."""
    node = Node(job.node.op, job.node.kind, *job.node.inputs, **{**job.node.args, name: value})
    if trials_are_over():
        return False
    try:
        with unexplained(), WATCH.get().attempt(f"{node.key} trial", "try it", _TRIALS.get().allowance.left):
            return abs(value) >= SMALLEST_SIZE_MM and job.build(node).body.counts.pieces > 0
    except Fault:
        return False


def rounded_down(size: float, digits: int) -> float:
    """To so many digits in the plan's unit, so that the number shown is the number tried."""
    unit = LENGTH_UNITS[REPORT_UNIT.get()]
    last = 10.0 ** (math.floor(math.log10(size / unit) + 1e-9) + 1 - digits)
    return float(f"{math.floor(size / unit / last + 1e-6) * last:.{digits}g}") * unit


def largest_below(job: Job[Any], name: str, failing: float) -> float | None:
    """The largest size that builds, found by trial to within a tenth or so. It has the sign of `failing`."""
    low, high = 0.0, abs(failing)
    for _ in range(7):
        size = rounded_down((low + high) / 2 if low else high / 2.5, 2)
        if size <= max(low, abs(failing) / 50) or high - low < 0.05 * high:
            break
        # A trial that is cut short may cost a process, so none starts with less time than the last one took.
        before = _TRIALS.get().allowance.left
        low, high = (size, high) if builds(job, name, math.copysign(size, failing)) else (low, size)
        if _TRIALS.get().allowance.left < before / 2:
            _TRIALS.get().allowance.seconds = 0.0
    return math.copysign(low, failing) or None


def trials_are_over() -> bool:
    return _TRIALS.get().allowance.left < _LEAST_SECONDS


def found_by_trial(size: float | None) -> str:
    if size:
        return f"{show_length(size)} does build"
    return "no smaller size was found that builds" + " in the time allowed" * trials_are_over()


def remedies(size: float | None, smaller: str, *others: str) -> str:
    """A hint. It offers `smaller`, such as "use a thinner wall", only if a smaller size was found to build."""
    *first, last = (smaller, *others) if size else others
    return f"{', '.join(first)}, or {last}" if first else last
