"""What runs in a dask worker. The kernel is in a process of its own, so a crash or a hang is only a report."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pacdsl.dsl.atomic import write_files
from pacdsl.runtimes.messages import Report, Request
from pacdsl.runtimes.storage.folders import cache_folder
from pacdsl.runtimes.worker.pool import Pool

_IDLE_SECONDS = 30.0


class Bundle(NamedTuple):
    """A plan's files. Their paths and `folder`, the plan's own, start from one root."""

    key: str
    version: str
    folder: str
    files: dict[str, bytes]


class _Station:
    """The kernels and unpacked files of one dask worker. They go once it is idle, whatever became of the client."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._resources = ExitStack()
        self._pool: Pool | None = None
        self._roots: dict[str, Path] = {}
        self._users = 0
        self._timer: threading.Timer | None = None

    @contextmanager
    def use(self, bundle: Bundle, threads: int, scratch: str) -> Iterator[tuple[Pool, Path]]:
        try:
            with self._lock:
                self._users += 1
                if self._timer:
                    self._timer.cancel()
                if bundle.key not in self._roots:
                    root = Path(self._resources.enter_context(TemporaryDirectory(prefix="pacdsl-", dir=scratch)))
                    (root / bundle.folder).mkdir(parents=True, exist_ok=True)
                    write_files({root / name: content for name, content in bundle.files.items()})
                    self._roots[bundle.key] = root
                pool = self._pool = self._pool or self._resources.enter_context(Pool(threads))
            yield pool, self._roots[bundle.key]
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._timer = threading.Timer(_IDLE_SECONDS, self._clear)
                    self._timer.daemon = True
                    self._timer.start()

    def _clear(self) -> None:
        with self._lock:
            if not self._users:
                self._pool, self._roots = None, {}
                self._resources.close()


_station = _Station()


def build(bundle: Bundle, request: Request) -> tuple[Report, list[bytes]]:
    """The report, and the contents of its `files`."""
    from distributed import get_worker

    if (ours := version("pacdsl")) != bundle.version:
        raise RuntimeError(f"it has pacdsl {ours}, and this computer has {bundle.version}")
    worker = get_worker()
    with (
        _station.use(bundle, worker.state.nthreads, worker.local_directory) as (pool, root),
        TemporaryDirectory(prefix="pacdsl-", dir=worker.local_directory) as drafts,
    ):
        report = pool.run(
            {
                **request,
                "directory": str(root / bundle.folder),
                "root": str(root),
                "cache": str(cache_folder()) if request["cache"] else None,
                "files": [str(Path(drafts, name)) for name in request["files"]],
            }
        )
        contents = [Path(file).read_bytes() for file in report.get("files", [])]
    # The client may be on a system that writes paths another way.
    report["files"] = [Path(file).name for file in report.get("files", [])]
    return report, contents
