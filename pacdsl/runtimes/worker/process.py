"""A worker process under supervision: whatever becomes of it, the caller gets a report."""

from __future__ import annotations

import signal
import threading
from pathlib import Path
from time import monotonic
from typing import Self

from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.source import Location
from pacdsl.runtimes.messages import OnProgress, Progress, Report, Request, bare_report
from pacdsl.runtimes.worker.link import Link

TICK_SECONDS = 0.05
START_SECONDS = 120.0
SAVE_SECONDS = 10.0
RETIRE_BYTES = 2 * 2**30

CANCELLED = Diagnostic("error", "cancelled", "the run was cancelled")


class Worker:
    """One run at a time. The process starts at once, and loads the kernel while the caller does other things."""

    def __init__(self) -> None:
        self._link: Link | None = Link()
        self._pid: int | None = None  # known once it is ready; on Windows, not that of the launcher that we start
        self._abandoned = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(at_once=kind is not None)

    def close(self, *, at_once: bool = False) -> None:
        """Unless `at_once`, the process first finishes saving its results to the cache."""
        link, ready = self._link, self._pid is not None
        self._link = self._pid = None
        if link:
            link.close(SAVE_SECONDS if ready and not at_once else 0.0)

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
            return psutil.Process(self._pid).memory_info().rss if self._pid else 0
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
        if not self.running:
            self.close(at_once=True)
        link = self._link = self._link or Link()
        try:
            link.send("run", [with_directory(request), umask])
            seconds = request.get("timeout") or limits.KERNEL_SECONDS
            outcome = self._supervise(link, seconds, on_progress, cancel)
        except BaseException:
            self.close(at_once=True)
            raise
        if isinstance(outcome, Diagnostic):
            self.close(at_once=True)
            return bare_report([outcome])
        if self.memory > RETIRE_BYTES:
            self.close()
        return outcome

    def _supervise(
        self, link: Link, seconds: float, on_progress: OnProgress | None, cancel: threading.Event | None
    ) -> Report | Diagnostic:
        started = monotonic()
        shown = None
        while True:
            kind, content = link.receive(TICK_SECONDS)
            progress = link.progress
            if on_progress and progress and progress != shown:
                on_progress(shown := progress)
            location = Location(*progress.location) if progress and progress.location else None
            if kind == "report":
                report: Report = content
                return report
            if kind == "failed":
                return Diagnostic.from_json(content)._replace(location=location)
            if kind == "ready":
                self._pid, started = content, monotonic()
            if kind == "ended":
                return self._crash(content, progress)._replace(location=location)
            if self._abandoned or (cancel and cancel.is_set()):
                return CANCELLED
            if excess := self._excess(monotonic() - started, seconds, progress):
                return excess._replace(location=location)

    def _crash(self, status: int, progress: Progress | None) -> Diagnostic:
        cause = (-status in signal.valid_signals() and signal.strsignal(-status)) or f"exit status {status}"
        if self._pid is None:
            message = f"the geometry kernel stopped while it was loading ({cause})"
            return Diagnostic("error", "kernel-crash", message, hint="`pacdsl doctor` checks the installation")
        hint = "shapes that just touch or nearly coincide are the usual cause; change a size or a position slightly"
        if status == -9:
            hint = "it was killed from outside, most often because the machine ran out of memory"
        return Diagnostic(
            "error", "kernel-crash", f"the geometry kernel crashed{_during(progress)} ({cause})", None, hint
        )

    def _excess(self, elapsed: float, seconds: float, progress: Progress | None) -> Diagnostic | None:
        if self._pid is None:
            if elapsed > START_SECONDS:
                message = f"the geometry kernel didn't load within {START_SECONDS:g} s"
                return Diagnostic("error", "timeout", message, hint="`pacdsl doctor` checks the installation")
        elif elapsed > seconds:
            message = f"the run reached its time limit of {seconds:g} s{_during(progress)}"
            return Diagnostic("error", "timeout", message, hint="simplify this step, or allow longer with `--timeout`")
        elif self.memory > limits.KERNEL_MEMORY_BYTES:
            message = (
                f"the run passed the memory limit of {limits.KERNEL_MEMORY_BYTES / 2**30:g} GiB{_during(progress)}"
            )
            return Diagnostic("error", "limit", message, hint="use fewer or simpler shapes in this step")
        return None


def _during(progress: Progress | None) -> str:
    return f" at {progress.doing}" if progress else ""


def with_directory(request: Request) -> Request:
    return {**request, "directory": str(Path(request.get("directory", "")).absolute())}
