"""Running plans for a server: in worker processes, and confined to one folder."""

from __future__ import annotations

import os
import threading
from pathlib import Path

from anyio import CapacityLimiter, to_thread

from pacdsl.runtimes.messages import OnProgress, Report, Request
from pacdsl.runtimes.worker.pool import Pool

# A new worker takes seconds to load, so a short wait for a busy one is usually quicker.
_PATIENCE_SECONDS = 1.0
_MOST_WAITING = 200


class Runner:
    """`settings` are those of `base_request`. Plans are named relative to `root`, and read nothing outside it."""

    def __init__(self, root: Path, settings: Request, workers: int | None = None) -> None:
        self.root = root.resolve()
        self._settings = settings
        self._pool = Pool(workers or max(os.cpu_count() or 1, 2), patience=_PATIENCE_SECONDS)
        # Its own threads, so that runs waiting for a worker don't hold up the server's other work.
        self._threads = CapacityLimiter(_MOST_WAITING)

    def warm_up(self) -> None:
        self._pool.warm_up()

    def close(self) -> None:
        """Runs that are going on or waiting report `cancelled`."""
        self._pool.close()

    async def run(
        self, request: Request, on_progress: OnProgress | None = None, cancel: threading.Event | None = None
    ) -> Report:
        """`on_progress` is called on another thread."""
        settled: Request = {**self._settings, **request, "directory": str(self.root)}
        return await to_thread.run_sync(self.run_here, settled, on_progress, cancel, limiter=self._threads)

    def run_here(
        self, request: Request, on_progress: OnProgress | None = None, cancel: threading.Event | None = None
    ) -> Report:
        """On the caller's thread, and with the request's own settings."""
        report = self._pool.run({**request, "root": str(self.root)}, on_progress, cancel)
        self.warm_up()
        return report
