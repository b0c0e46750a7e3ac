"""The output folder, and the journal that says what in it is ours and what is finished."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Collection, Iterable
from itertools import count
from pathlib import Path
from typing import Any, Self

from pacdsl.dsl import spelling
from pacdsl.dsl.atomic import unwritable
from pacdsl.dsl.diagnostics import Fault

OWN_FOLDER = ".pacdsl-batch"
# The lock lasts until the process ends, however it ends. A file's `owner` is a variant's stem, or "" for a summary.
_OPENING = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = 200;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS variants (owner TEXT PRIMARY KEY, key TEXT, outcome TEXT, picture BLOB);
    CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, owner TEXT, digest TEXT);
    CREATE INDEX IF NOT EXISTS files_by_owner ON files (owner);
    COMMIT;
"""


class Folder:
    """A file is written to `drafts`, entered in the journal, and only then moved into place. So wherever a batch is
    killed, each file that it left is known to be its own, and a variant counts only if all its files are whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.drafts = path.absolute() / OWN_FOLDER / "drafts"
        self.set_aside: list[str] = []
        self.drafts.parent.mkdir(parents=True, exist_ok=True)
        journal = path / OWN_FOLDER / "journal.sqlite"
        self._journal = sqlite3.connect(journal, timeout=0.5)
        try:
            self._journal.executescript(_OPENING)
        except sqlite3.Error as problem:
            self._journal.close()
            if problem.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise Fault("folder-in-use", f"another batch is writing to `{path}`", "wait for it to end") from None
            raise
        self.drafts.mkdir(exist_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.drafts, ignore_errors=True)
        self._journal.close()

    def refuse_others(self, names: Iterable[str]) -> None:
        """Raises if any of these is there already, and wasn't written by a batch."""
        ours = {name.casefold() for (name,) in self._journal.execute("SELECT name FROM files")}
        if taken := [name for name in names if name.casefold() not in ours and os.path.lexists(self.path / name)]:
            raise self._in_the_way(taken)

    def finished(self, stem: str, key: str) -> bool:
        """Whether it was built from the same inputs, and its files are still as they were written."""
        if not self._journal.execute(
            "SELECT 1 FROM variants WHERE owner = ? AND key = ?", (_fold(stem), key)
        ).fetchone():
            return False
        return all(_digest(self.path / name) == digest for name, digest in self._files(stem))

    def outcome(self, stem: str) -> dict[str, Any]:
        try:
            found: dict[str, Any] = json.loads(self._field("outcome", stem))
        except (ValueError, TypeError):
            raise _damaged(self.path) from None
        return found

    def picture(self, stem: str) -> bytes | None:
        found: bytes | None = self._field("picture", stem)
        return found

    def names_of(self, stem: str) -> list[str]:
        return [name for name, _ in self._files(stem)]

    def forget(self, stem: str) -> None:
        """Removes its files. One that somebody has changed since is theirs, and is only renamed."""
        for name, digest in self._files(stem):
            path = self.path / name
            if _digest(path) == digest:
                path.unlink()
            elif os.path.lexists(path):
                spares = (path.with_stem(f"{path.stem} (changed {number})") for number in count(1))
                self.set_aside.append(path.rename(next(spare for spare in spares if not os.path.lexists(spare))).name)
        with self._journal:
            self._journal.execute("DELETE FROM variants WHERE owner = ?", (_fold(stem),))
            self._journal.execute("DELETE FROM files WHERE owner = ?", (_fold(stem),))

    def keep(self, stem: str, key: str, outcome: dict[str, Any], picture: bytes | None, names: Collection[str]) -> None:
        """`names` are its drafts."""
        entry = (_fold(stem), key, json.dumps(outcome), picture)
        self._journal.execute("INSERT OR REPLACE INTO variants VALUES (?, ?, ?, ?)", entry)
        self.publish(names, stem)

    def publish(self, names: Collection[str], stem: str = "") -> None:
        with self._journal:
            if taken := [name for name in names if os.path.lexists(self.path / name)]:
                raise self._in_the_way(taken)
            entries = [(name, _fold(stem), _digest(self.drafts / name)) for name in names]
            self._journal.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", entries)
        for name in names:
            (self.drafts / name).replace(self.path / name)

    def left_from_others(self, stems: Iterable[str]) -> int:
        """How many files there are of variants that aren't among these."""
        present = {"", *map(_fold, stems)}
        files = self._journal.execute("SELECT name, owner FROM files")
        return sum(owner not in present and os.path.lexists(self.path / name) for name, owner in files)

    def _field(self, column: str, stem: str) -> Any:
        return self._journal.execute(f"SELECT {column} FROM variants WHERE owner = ?", (_fold(stem),)).fetchone()[0]

    def _files(self, stem: str) -> list[tuple[str, str]]:
        found = self._journal.execute("SELECT name, digest FROM files WHERE owner = ?", (_fold(stem),))
        # The folder may have come from someone else, journal and all.
        return [(name, digest) for name, digest in found if Path(name).name == name and name not in ("", "..")]

    def _in_the_way(self, names: list[str]) -> Fault:
        message = f"`{self.path}` already has {spelling.listed(names, most=5)}, which no batch wrote"
        return Fault("folder-in-use", message, "move what is in the way, or choose another `--out`")


def journal_fault(folder: Path, problem: sqlite3.Error) -> Fault:
    # An error that Python raises itself, as for text that isn't UTF-8, has no name.
    name = getattr(problem, "sqlite_errorname", "SQLITE_CORRUPT")
    if name == "SQLITE_FULL":
        return unwritable(OSError(errno.ENOSPC, ""), f"`{folder}`")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
        return _damaged(folder)
    message = f"can't use the journal in `{folder / OWN_FOLDER}`: {problem}"
    return Fault("output-unwritable", message, "see that it may be written and that the disk has room")


def _damaged(folder: Path) -> Fault:
    message = f"the journal in `{folder / OWN_FOLDER}` is damaged, so it isn't known which files a batch wrote"
    return Fault("journal-damaged", message, f"choose another `--out`, or move `{folder}` away to start afresh")


def _fold(stem: str) -> str:
    """Names that differ by case are one file on Windows and macOS."""
    return stem.casefold()


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
