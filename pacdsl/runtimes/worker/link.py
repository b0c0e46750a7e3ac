"""The parent's end of one worker process."""

from __future__ import annotations

import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from pacdsl.runtimes.kernel.watch import Attempt
from pacdsl.runtimes.messages import Progress
from pacdsl.runtimes.worker.launch import start_module, start_watchdog
from pacdsl.runtimes.worker.lines import decode, encode


class Link:
    """No call but `close` waits on the process, so a caller can always keep time and be interrupted."""

    def __init__(self) -> None:
        self._process = start_module("pacdsl.runtimes.worker.child")
        self._watchdog = start_watchdog(self._process.pid)
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._incoming: SimpleQueue[bytes] = SimpleQueue()
        self._progress = b""
        self._attempt = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        threading.Thread(target=self._write, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def progress(self) -> Progress | None:
        """The latest since `send`. A large plan reports thousands, and only those asked for are parsed."""
        return Progress(*decode(self._progress)[1]) if self._progress else None

    @property
    def attempt(self) -> Attempt | None:
        """The one in progress."""
        return Attempt(*fields) if self._attempt and (fields := decode(self._attempt)[1]) else None

    def send(self, kind: str, content: Any) -> None:
        self._progress = self._attempt = b""
        self._outgoing.put(encode(kind, content))

    def receive(self, seconds: float) -> tuple[str, Any]:
        """The kind is "nothing" if the time runs out, and "ended", with the exit status, if the process is gone."""
        try:
            return decode(self._incoming.get(timeout=seconds))
        except Empty:
            return "nothing", None
        except EOFError:
            return "ended", self._process.wait()

    def close(self, grace: float = 0.0) -> None:
        """The process has `grace` seconds to end by itself."""
        self._outgoing.put(b"")
        try:
            self._reader.join(grace)
        finally:
            self._process.kill()
            self._watchdog.kill()
            self._watchdog.communicate()
            self._process.wait()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies:
            for line in replies:
                if not line.endswith(b"\n"):
                    break
                if line.startswith(b"progress "):
                    self._progress = line
                elif line.startswith(b"attempt "):
                    self._attempt = line
                elif line.startswith((b"started ", b"report ", b"failed ")):
                    self._incoming.put(line)
        self._incoming.put(b"")

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as requests:
            for line in iter(self._outgoing.get, b""):
                requests.write(line)
                requests.flush()
