"""Noticing that a plan, or a file that it reads, has changed."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from time import time_ns

_Signature = tuple[int, int, int, int] | None


class Watcher:
    """Looks when asked. That also works on network drives, and with editors that save by renaming."""

    def __init__(self, plan: Path) -> None:
        self._seen = self._settled = {plan: _signature(plan)}
        self._stamp = time_ns()

    def stamp(self) -> str | None:
        """None until the files have looked the same twice running, so that a half-written one is passed over."""
        before, self._seen = self._seen, {path: _signature(path) for path in self._seen}
        if before != self._seen:
            return None
        if self._seen != self._settled:
            self._settled = self._seen
            self._stamp += 1
        return str(self._stamp)

    def follow(self, reads: Iterable[str], since_ns: int) -> None:
        """Adds the files of a run that started at that time."""
        new = {path: _signature(path) for path in map(Path, reads) if path not in self._seen}
        self._seen, self._settled = self._seen | new, self._settled | new
        if any(stamp and stamp[0] >= since_ns for stamp in new.values()):
            self._stamp += 1


def _signature(path: Path) -> _Signature:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino
