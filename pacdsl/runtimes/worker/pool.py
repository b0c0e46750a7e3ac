"""Several runs at once, for servers and batches."""

from __future__ import annotations

import threading
from time import monotonic
from typing import Self

from pacdsl.runtimes.messages import OnProgress, Report, Request, bare_report
from pacdsl.runtimes.worker.endings import CANCELLED
from pacdsl.runtimes.worker.process import TICK_SECONDS, Worker


class Pool:
    """Thread-safe. Up to `size` workers start as they are needed; further runs wait for one of them.

    With `patience`, a run first waits that many seconds for a busy worker, and workers start no more often than that.
    """

    def __init__(self, size: int, *, patience: float = 0.0) -> None:
        self._size = size
        self._patience = patience
        self._last_start = 0.0
        self._changed = threading.Condition()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(at_once=kind is not None)

    @property
    def workers(self) -> list[Worker]:
        with self._changed:
            return [*self._idle, *self._busy]

    def warm_up(self) -> None:
        """Sees that a worker is loading or loaded, so that the next run doesn't wait as long."""
        with self._changed:
            if not (self._closed or any(worker.running for worker in self.workers)):
                if self._idle:
                    self._idle[-1].warm_up()
                elif not self._busy:
                    self._idle.append(Worker())

    def shrink(self) -> None:
        """Ends every idle worker but the latest."""
        with self._changed:
            spare, self._idle = self._idle[:-1], self._idle[-1:]
        for worker in spare:
            worker.close()

    def run(
        self,
        request: Request,
        on_progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
        *,
        umask: int | None = None,
    ) -> Report:
        worker = self._take(cancel)
        if worker is None:
            return bare_report([CANCELLED])
        try:
            return worker.run(request, on_progress, cancel, umask=umask)
        finally:
            with self._changed:
                self._busy.remove(worker)
                # The last one used is the next one taken, since its memory holds the latest results.
                self._idle.insert(len(self._idle) if worker.running else 0, worker)
                self._changed.notify_all()

    def close(self, *, at_once: bool = False) -> None:
        """Cancels the runs that are going on or waiting."""
        with self._changed:
            self._closed = True
            for worker in self._busy:
                worker.abandon()
            self._changed.wait_for(lambda: not self._busy)
            while self._idle:
                self._idle.pop().close(at_once=at_once)

    def _take(self, cancel: threading.Event | None) -> Worker | None:
        arrived = monotonic()
        with self._changed:
            while not (self._closed or (cancel and cancel.is_set())):
                waited = monotonic() - max(arrived, self._last_start)
                if not self._idle and len(self._busy) < self._size and (waited >= self._patience or not self._busy):
                    self._idle.append(Worker())
                    self._last_start = monotonic()
                if self._idle:
                    self._busy.add(worker := self._idle.pop())
                    return worker
                self._changed.wait(TICK_SECONDS)
        return None
