"""A worker process under supervision: whatever becomes of it, the caller gets a report."""

from __future__ import annotations

import threading
from time import monotonic
from typing import Self

from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.runtimes.kernel.watch import Attempt, Failures, Stopwatch
from pacdsl.runtimes.messages import OnProgress, Report, Request, bare_report
from pacdsl.runtimes.worker import endings
from pacdsl.runtimes.worker.lines import with_directory
from pacdsl.runtimes.worker.link import Link

TICK_SECONDS = 0.05
START_SECONDS = 120.0
LOAD_SECONDS = 2.0  # about what a process usually takes to load the kernel
SAVE_SECONDS = 10.0
RETIRE_BYTES = 2 * 2**30
REMEMBERED_LOSSES = 200


class Worker:
    """One run at a time. The process starts at once, and loads the kernel while the caller does other things."""

    def __init__(self) -> None:
        self._link: Link | None = Link()
        self._pid: int | None = None  # known from its first run; on Windows, not that of the launcher that we start
        self._retiring: threading.Thread | None = None
        self._abandoned = False
        self._spare: Link | None = None  # loads while an attempt that looks lost runs out its time
        # Attempts that cost a process, as `Watch` takes them. They are kept so that an edit doesn't pay for them again.
        self._lost: dict[str, float | None] = {}
        self._failed: Failures = {}  # in the present run, before it had to start again
        self._patience = 1.0
        self._deadline: float | None = None  # of the present run, however often it starts again

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(at_once=kind is not None)

    def close(self, *, at_once: bool = False) -> None:
        """Unless `at_once`, the process first finishes saving its results to the cache."""
        link, used = self._link, self._pid is not None
        self._link = self._pid = None
        if link:
            link.close(SAVE_SECONDS if used and not at_once else 0.0)
        if self._retiring and not at_once:
            self._retiring.join()

    def warm_up(self) -> Link:
        """Replaces the process if it has ended."""
        if not self.running:
            self.close(at_once=True)
        if not self._link:
            self._link, self._spare = self._spare or Link(), None
        return self._link

    def abandon(self) -> None:
        """From any thread: cancels the present run and all later ones."""
        self._abandoned = True

    @property
    def running(self) -> bool:
        return self._link is not None and self._link.alive

    @property
    def memory(self) -> int:
        """Resident bytes."""
        import psutil

        try:
            return psutil.Process(pid).memory_info().rss if (pid := self._pid) else 0
        except psutil.Error:
            return 0

    def run(
        self,
        request: Request,
        on_progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
        *,
        umask: int | None = None,
    ) -> Report:
        """`on_progress` gets the latest progress, up to twenty times a second, on the calling thread."""
        if cancel and cancel.is_set():
            return bare_report([endings.CANCELLED])
        seconds = request.get("timeout") or limits.KERNEL_SECONDS
        patience = max(seconds / limits.KERNEL_SECONDS, 1.0)
        if patience != self._patience or len(self._lost) > REMEMBERED_LOSSES:
            self._lost, self._patience = {}, patience
        self._deadline = outcome = None
        self._failed = {}
        try:
            while outcome is None:
                link = self.warm_up()
                outcome = self._supervise(link, with_directory(request), umask, seconds, on_progress, cancel)
                if outcome is None:
                    self.close(at_once=True)
        except BaseException:
            self.close(at_once=True)
            raise
        finally:
            if self._spare:
                self._spare.close()
                self._spare = None
        if isinstance(outcome, Diagnostic):
            self.close(at_once=True)
            return bare_report([outcome])
        if self.memory > RETIRE_BYTES:
            self._link = self._pid = None
            self._retiring = threading.Thread(target=link.close, args=[SAVE_SECONDS], daemon=True)
            self._retiring.start()
        return outcome

    def _supervise(
        self,
        link: Link,
        request: Request,
        umask: int | None,
        seconds: float,
        on_progress: OnProgress | None,
        cancel: threading.Event | None,
    ) -> Report | Diagnostic | None:
        """None if the run should start again in a fresh process: an attempt was lost, or a process that has served
        earlier runs ended before it began this one.
        """
        link.send("run", [request, umask, self._lost, self._patience, self._failed])
        deadline = monotonic() + START_SECONDS
        started, shown = False, None
        timed: tuple[Attempt, Stopwatch] | None = None
        while True:
            kind, content = link.receive(TICK_SECONDS)
            progress, attempt = link.progress, link.attempt
            if on_progress and progress and progress != shown:
                on_progress(shown := progress)
            if kind == "report":
                report: Report = content
                return report
            if kind == "started":
                started, self._pid = True, content
                deadline = self._deadline = self._deadline or monotonic() + seconds
            elif kind != "nothing" and self._pid and not started:
                return None
            elif kind == "failed":
                return Diagnostic.from_json(content)._replace(location=endings.location(progress))
            elif kind == "ended" and attempt and content != endings.KILLED:
                self._lose(attempt, None)
                return None
            elif kind == "ended":
                return endings.crash(content, progress) if started else endings.crash_while_loading(content)
            elif self._abandoned or (cancel and cancel.is_set()):
                return endings.CANCELLED
            elif monotonic() > deadline:
                return endings.timeout(seconds, progress) if started else endings.timeout_while_loading(START_SECONDS)
            elif self.memory > limits.KERNEL_MEMORY_BYTES:
                return endings.too_much_memory(limits.KERNEL_MEMORY_BYTES, progress)
            elif not (attempt and attempt.seconds):
                timed = None
            elif not timed or timed[0] != attempt:
                timed = attempt, Stopwatch(self._processor_time)
            elif (spent := timed[1].seconds) > attempt.seconds:
                self._lose(attempt, attempt.seconds)
                return None
            elif spent > max(attempt.seconds - LOAD_SECONDS, attempt.seconds / 2):
                self._spare = self._spare or Link()

    def _lose(self, attempt: Attempt, seconds: float | None) -> None:
        self._lost[attempt.key] = seconds
        self._failed.update(attempt.failed)

    def _processor_time(self) -> float:
        import psutil

        try:
            return sum(psutil.Process(self._pid).cpu_times()[:2])
        except psutil.Error:
            return 0.0
