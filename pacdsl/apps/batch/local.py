"""Building on this computer's cores."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path

import psutil

from pacdsl.apps.batch.variants import Variant
from pacdsl.runtimes.messages import Report, Request
from pacdsl.runtimes.worker.pool import Pool

_WORKER_BYTES = 600 * 2**20
_TICK_SECONDS = 0.25


def usual_jobs() -> int:
    """One for each core that we may use, if there is the memory."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // _WORKER_BYTES))


def build_here(
    work: Iterable[tuple[Variant, Request]], drafts: Path, jobs: int
) -> Generator[tuple[Variant, Report], None, None]:
    """In the order in which they finish. A request's files are written in `drafts`."""
    waiting = iter(work)
    running: dict[Future[Report], Variant] = {}
    pool, threads = Pool(jobs), ThreadPoolExecutor(jobs)
    try:
        while True:
            # Twice as many as there are workers, so that none waits while a result is filed.
            for variant, request in islice(waiting, 2 * jobs - len(running)):
                files = [str(drafts / name) for name in request["files"]]
                running[threads.submit(pool.run, {**request, "files": files})] = variant
            if not running:
                return
            # On Windows, Ctrl-C doesn't end a wait that has no time limit.
            for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        pool.close(at_once=True)
        threads.shutdown()
