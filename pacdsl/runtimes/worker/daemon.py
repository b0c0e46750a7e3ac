"""The resident worker: a pool of warm workers behind a loopback socket.

Whichever daemon wrote the address file last is the resident one. Any other, from a race to start or from before an
upgrade, finishes its runs and ends. So there is no lock to go stale.
"""

from __future__ import annotations

import json
import os
import secrets
import socket
import threading
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep, time
from typing import Any

from pacdsl.dsl.atomic import write_file
from pacdsl.runtimes.messages import Progress, Request
from pacdsl.runtimes.storage.version import install_stamp
from pacdsl.runtimes.worker.connection import (
    GREETING_BYTES,
    GREETING_SECONDS,
    LOOPBACK,
    Address,
    Connection,
    read_address,
)
from pacdsl.runtimes.worker.lines import encode, take_standard_streams
from pacdsl.runtimes.worker.pool import Pool

IDLE_SECONDS = 600.0
SPARE_WORKER_SECONDS = 60.0
CHECK_SECONDS = 2.0
ADDRESS_FILE_SECONDS = 7 * 24 * 3600
# Most runs end sooner than another worker could load the kernel.
PATIENCE_SECONDS = 1.0


def main(address_file: str) -> None:
    from_starter, to_starter = take_standard_streams()
    with Pool(max(8, os.cpu_count() or 1), patience=PATIENCE_SECONDS) as pool:
        pool.warm_up()
        daemon = Daemon(pool, Path(address_file))
        with from_starter, to_starter:
            to_starter.write(encode("address", daemon.address))
        daemon.serve()
    # Whoever asked for a stop is waiting for their socket to close.
    os._exit(0)


class Daemon:
    def __init__(self, pool: Pool, address_file: Path) -> None:
        self._pool = pool
        self._file = address_file
        self._stamp = install_stamp()
        self._changed = threading.Condition()
        self._clients = self._runs = self._active = 0
        self._awaiting_starter = True
        self._stopping = False
        self._started = self._last_run = monotonic()
        self._listener = socket.create_server((LOOPBACK, 0))
        port = self._listener.getsockname()[1]
        self.address = Address(port=port, token=secrets.token_hex(), countersign=secrets.token_hex())
        write_file(address_file, json.dumps(self.address), private=True)

    def serve(self) -> None:
        threading.Thread(target=self._accept, daemon=True).start()
        self._sweep()
        with self._changed:
            while not self._stopping:
                self._changed.wait(CHECK_SECONDS)
                idle = monotonic() - self._last_run
                if self._clients or (self._awaiting_starter and idle < GREETING_SECONDS):
                    continue
                if idle > IDLE_SECONDS or not self._is_resident() or self._is_outdated(idle):
                    self._stopping = True
                elif idle > SPARE_WORKER_SECONDS:
                    self._pool.shrink()
        if self._is_resident():
            self._file.unlink(missing_ok=True)

    def _is_resident(self) -> bool:
        return read_address(self._file) == self.address

    def _is_outdated(self, idle: float) -> bool:
        """A client that has just been here found the stamp unchanged."""
        try:
            return idle >= CHECK_SECONDS and install_stamp() != self._stamp
        except OSError:
            return True

    def _sweep(self) -> None:
        """A killed daemon leaves its address behind."""
        with suppress(OSError):
            for path in self._file.parent.iterdir():
                if time() - path.stat().st_mtime > ADDRESS_FILE_SECONDS:
                    path.unlink()

    def _accept(self) -> None:
        while True:
            try:
                connection = Connection(self._listener.accept()[0])
            except OSError:
                sleep(0.1)  # out of descriptors, most likely, until a client leaves
            else:
                threading.Thread(target=self._greet, args=[connection], daemon=True).start()

    def _greet(self, connection: Connection) -> None:
        with connection, suppress(OSError, EOFError):
            _, token = connection.receive(GREETING_SECONDS, GREETING_BYTES)
            if not secrets.compare_digest(encode("token", token), encode("token", self.address["token"])):
                return
            with self._changed:
                if self._stopping:
                    return
                self._clients += 1
                self._awaiting_starter = False
            try:
                connection.send("countersign", self.address["countersign"])
                self._answer(connection)
            finally:
                with self._changed:
                    self._clients -= 1
                    self._changed.notify()

    def _answer(self, connection: Connection) -> None:
        kind, content = connection.receive(GREETING_SECONDS)
        if kind == "run":
            self._run(connection, *content)
        elif kind == "status":
            connection.send("status", self._status())
        elif kind == "stop":
            with self._changed:
                self._stopping = True
                self._changed.notify()
            threading.Event().wait()

    def _run(self, connection: Connection, request: Request, umask: int) -> None:
        gone = threading.Event()

        def watch() -> None:
            with suppress(OSError, EOFError):
                connection.receive()
            gone.set()

        def on_progress(progress: Progress) -> None:
            connection.send("progress", progress)

        threading.Thread(target=watch, daemon=True).start()
        with self._changed:
            self._active += 1
        try:
            report = self._pool.run(request, on_progress, gone, umask=umask)
        finally:
            with self._changed:
                self._active -= 1
                self._runs += 1
                self._last_run = monotonic()
        # A run cut short by a stop gets no report, and its client does it again in a private worker.
        if not (self._stopping or gone.is_set()):
            connection.send("report", report)
            self._pool.warm_up()

    def _status(self) -> dict[str, Any]:
        workers = [worker for worker in self._pool.workers if worker.running]
        return {
            "pid": os.getpid(),
            "runs": self._runs,
            "active": self._active,
            "workers": len(workers),
            "memory": sum(worker.memory for worker in workers),
            "uptime": monotonic() - self._started,
            "idle": 0.0 if self._active else monotonic() - self._last_run,
        }
