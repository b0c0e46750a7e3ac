"""A bounded folder of checksummed files. Any number of processes may use it, and be killed, at once."""

from __future__ import annotations

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from pacdsl.dsl.atomic import write_file
from pacdsl.runtimes.storage.folders import private_folder

MOST_BYTES = 2**30
MOST_FILES = 4000
SLACK = 0.02
_CHECKSUM_BYTES = 32


class Disk:
    """No trouble with the disk is an error: it only means a miss."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._names: set[str] | None = None
        self._growth = 1.0  # since the last trim, as a share of the bounds; unknown at first

    def look_again(self) -> None:
        """Until this is called, files that are new since the first `read` are not seen."""
        self._names = None

    def read(self, name: str) -> bytes | None:
        if self._names is None:
            # Listed once, so that a miss costs no system call.
            self._names = set()
            with suppress(OSError):
                self._names = set(os.listdir(private_folder(self._folder)))  # noqa: PTH208
        if name not in self._names:
            return None
        path = self._folder / name
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        data = stored[_CHECKSUM_BYTES:]
        intact = stored[:_CHECKSUM_BYTES] == _checksum(name, data)
        with suppress(OSError):
            if intact:
                os.utime(path)
            else:
                path.unlink()
        return data if intact else None

    def write(self, name: str, data: bytes) -> None:
        if len(data) <= MOST_BYTES / 4:
            with suppress(OSError):
                write_file(private_folder(self._folder) / name, _checksum(name, data) + data, private=True)
            self._growth += max(len(data) / MOST_BYTES, 1 / MOST_FILES)
            if self._growth > SLACK:
                self._trim()

    def size(self) -> int:
        return sum(size for _, size, _ in self._files())

    def clear(self) -> None:
        for _, _, name in self._files():
            self._remove(name)

    def _trim(self) -> None:
        """The least recently used go first."""
        self._growth = total = 0
        for count, (_, size, name) in enumerate(sorted(self._files(), reverse=True)):
            total += size
            if total > MOST_BYTES or count >= MOST_FILES:
                self._remove(name)

    def _files(self) -> list[tuple[float, int, str]]:
        """The time of last use, size and name of each. The folder is the user's choice, so only our own count."""
        files = []
        with suppress(OSError), os.scandir(self._folder) as entries:
            for entry in entries:
                if entry.name.endswith(".result"):
                    with suppress(OSError):
                        files.append((entry.stat().st_mtime, entry.stat().st_size, entry.name))
        return files

    def _remove(self, name: str) -> None:
        with suppress(OSError):
            (self._folder / name).unlink()


def _checksum(name: str, data: bytes) -> bytes:
    """Covers the name too, so that a good file in the wrong place is no hit."""
    digest = sha256(name.encode())
    digest.update(data)
    return digest.digest()
