"""What a run and its supervisor share, so that a kernel that crashes or spins costs one attempt and not the run.

The run announces each attempt. If the process dies in one, or passes its limit, the supervisor starts the run again in
a fresh process, and says which attempts were lost. Those then fail at once, like any other that goes wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter, process_time
from typing import NamedTuple

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.kernel.errors import HINT

# Each loss costs a new process, so a step gives up after this many.
MOST_LOSSES = 3
LONGER = "allow longer with `--timeout SECONDS`"


class Attempt(NamedTuple):
    """`key` is the same whenever the same thing is tried. `seconds` is its limit, if it has one."""

    key: str
    seconds: float | None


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


class Watch:
    """`lost` gives, by key, the seconds after which an attempt was stopped, or None if it crashed.

    `patience` multiplies every limit. `losses` are those that the present step has met so far.
    """

    def __init__(
        self,
        lost: Mapping[str, float | None] | None = None,
        patience: float = 1.0,
        announce: Callable[[Attempt | None], None] = lambda attempt: None,
    ) -> None:
        self.patience = patience
        self.losses: list[float | None] = []
        self._lost = lost or {}
        self._announce = announce
        self._current: Attempt | None = None

    def has_lost(self, key: str) -> bool:
        return key in self._lost

    @contextmanager
    def attempt(self, key: str, to: str, seconds: float | None = None) -> Iterator[None]:
        """Raises a Fault in place of an attempt that was lost. `to` completes "the kernel couldn't"."""
        if key in self._lost:
            self.losses.append(spent := self._lost[key])
            if spent is None:
                raise Fault("kernel-failed", f"the kernel crashed when it tried to {to}", HINT)
            raise Fault("kernel-failed", f"the kernel couldn't {to} within {spent:.2g} s", f"{HINT}, or {LONGER}")
        # A step that has spun once is likely to spin again, so its later attempts get less.
        spins = sum(spent is not None for spent in self.losses)
        outer, self._current = self._current, Attempt(key, seconds and seconds / 2**spins)
        self._announce(self._current)
        try:
            yield
        finally:
            self._current = outer
            self._announce(outer)


# With no supervisor, as in a test, nobody listens and nothing is lost.
WATCH: ContextVar[Watch] = ContextVar("watch", default=Watch())  # noqa: B039
