"""What a run and its supervisor share, so that a kernel that crashes or spins costs one attempt and not the run.

The run announces each attempt. If the process dies in one, or passes its limit, the supervisor starts the run again in
a fresh process, and says which attempts were lost. Those then fail at once, and so do the slow ones that had failed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import perf_counter, process_time
from typing import Any, NamedTuple

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.kernel.errors import HINT

# Each loss costs a new process, so a step gives up after this many.
MOST_LOSSES = 3
LONGER = "allow longer with `--timeout SECONDS`"
# What a new process costs. An attempt that is only short of shared time isn't ended for less.
RESTART_SECONDS = 1.5
# An attempt that fails sooner than this is simply made again after a restart.
_SLOW_SECONDS = 0.2
# Work that can stop by itself does so at this share of its limit, before the supervisor would end its process.
_IN_GOOD_TIME = 0.9

# By an attempt's key: how long it took, and its fault's code, message, hint and place.
Failures = dict[str, Sequence[Any]]


class Attempt(NamedTuple):
    """`key` is the same whenever the same thing is tried. `seconds` is its limit, if it has one.

    `failed` has the slow attempts of its step that failed before it.
    """

    key: str
    seconds: float | None
    failed: Failures


def attempt_key(node_key: str, rescue: str | None) -> str:
    return f"{node_key} {rescue}"


class Stopwatch:
    """Seconds of work. A busy machine adds none, and several threads count as one."""

    def __init__(self, processor_time: Callable[[], float] = process_time) -> None:
        self._processor_time = processor_time
        self._started = processor_time(), perf_counter()

    @property
    def seconds(self) -> float:
        return min(self._processor_time() - self._started[0], perf_counter() - self._started[1])


class Allowance:
    """Seconds that run out. What was spent in earlier processes counts too, so a restart gains no time."""

    def __init__(self, watch: Watch, seconds: float) -> None:
        self.seconds = seconds
        self._watch, self._earlier, self._stopwatch = watch, watch.earlier_seconds, Stopwatch()

    @property
    def spent(self) -> float:
        return self._stopwatch.seconds + self._watch.earlier_seconds - self._earlier

    @property
    def left(self) -> float:
        return self.seconds - self.spent


class Watch:
    """`lost` gives, by key, the seconds after which an attempt was stopped, or None if it crashed.

    `patience` multiplies every limit. `losses` are those that the present step has met so far, and `delay` is the
    time that slow steps took to make its inputs.
    """

    def __init__(
        self,
        lost: Mapping[str, float | None] | None = None,
        patience: float = 1.0,
        failed: Failures | None = None,
        announce: Callable[[Attempt | None], None] = lambda attempt: None,
    ) -> None:
        self.patience = patience
        self.losses: list[float | None] = []
        self.earlier_seconds = self.delay = 0.0
        self._lost = lost or {}
        self._failed_earlier = failed or {}
        self._failed: Failures = {}
        # The time of attempts that went well. The check of each one's result has its key, and may still fail.
        self._passed: dict[str, float] = {}
        self._announce = announce
        self._run, self._before_step = Stopwatch(), 0.0
        # The attempts in progress, the innermost last: each one's key, what it is to do, and its time.
        self._open: list[tuple[str, str, Allowance]] = []

    def begin_step(self, delay: float) -> None:
        self.losses, self._failed, self._passed, self.delay = [], {}, {}, delay
        self._before_step = self._run.seconds

    def has_lost(self, key: str) -> bool:
        return key in self._lost

    def has_spun(self, key: str) -> bool:
        return self._lost.get(key) is not None

    @property
    def left(self) -> float:
        """The seconds that the attempt in progress still has."""
        return self._open[-1][2].left if self._open else inf

    def keep_time(self) -> None:
        """Ends an attempt that has had its time. Long loops call this, as it is cheaper than losing the process."""
        if self._open:
            _, to, allowance = self._open[-1]
            if allowance.spent > _IN_GOOD_TIME * allowance.seconds:
                raise _too_slow(to, allowance.seconds)

    @contextmanager
    def attempt(self, key: str, to: str, seconds: float = inf) -> Iterator[None]:
        """Raises a Fault in place of an attempt that is known to fail. `to` completes "the kernel couldn't".

        An attempt within another has no more time than that one has left.
        """
        allowance = Allowance(self, min(seconds, self.left))
        self._recall(key, to, allowance.seconds)
        self._open.append((key, to, allowance))
        self._announce_innermost()
        try:
            yield
        except Fault as fault:
            if (spent := self._passed.get(key, 0.0) + allowance.spent) > _SLOW_SECONDS:
                self._failed[key] = spent, fault.code, fault.message, fault.hint, fault.place
            raise
        else:
            self._passed[key] = allowance.spent
        finally:
            self._open.pop()
            self._announce_innermost()

    def _recall(self, key: str, to: str, seconds: float) -> None:
        if key in self._failed_earlier:
            taken, code, message, hint, place = self._failed_earlier[key]
            self.earlier_seconds += taken
            raise Fault(code, message, hint, place=place and tuple(place))
        # One that was stopped early, as a trial may be, gets another chance when there is much more time.
        if key in self._lost and ((spent := self._lost[key]) is None or seconds < 1.5 * spent + 0.5):
            self.losses.append(spent)
            # The earlier steps have been built again too, but in a large model that mustn't rule out every rescue.
            self.earlier_seconds += (spent or 0.0) + RESTART_SECONDS + min(self._before_step, RESTART_SECONDS)
            if spent is None:
                raise Fault("kernel-failed", f"the kernel crashed when it tried to {to}", HINT)
            raise _too_slow(to, spent)
        if seconds <= 0:
            raise Fault("kernel-failed", f"no time was left to {to}", f"{HINT}, or {LONGER}")

    def _announce_innermost(self) -> None:
        left = max(self.left, RESTART_SECONDS if self._open[1:] else 0.01)
        self._announce(Attempt(self._open[-1][0], None if left == inf else left, self._failed) if self._open else None)


def _too_slow(to: str, seconds: float) -> Fault:
    return Fault("kernel-failed", f"the kernel couldn't {to} within {seconds:.2g} s", f"{HINT}, or {LONGER}")


# With no supervisor, as in a test, nobody listens and nothing is lost.
WATCH: ContextVar[Watch] = ContextVar("watch", default=Watch())  # noqa: B039
