"""Tells one state of the installation from another, since edits don't change the version number."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from pathlib import Path

PACKAGE = Path(__file__).absolute().parents[2]


@cache
def source_hash() -> str:
    """A hash of the contents of our own files, so that results outlive a reinstall."""
    digest = blake2b(digest_size=8)
    for path in sorted(file.path for file in _files(str(PACKAGE))):
        digest.update(Path(path).read_bytes())
    return digest.hexdigest()


def install_stamp() -> str:
    """A stamp that changes with the interpreter, our files and the installed libraries.

    Every run asks, so it reads no file.
    """
    libraries = [path for path in sys.path if path.endswith("-packages") and Path(path).is_dir()]
    facts = (
        sys.executable,
        sys.version,
        os.environ.get("PYTHONPATH"),
        sorted((file.path, file.stat().st_mtime_ns, file.stat().st_size) for file in _files(str(PACKAGE))),
        sorted(name for path in set(libraries) for name in os.listdir(path) if name.endswith("-info")),  # noqa: PTH208
    )
    return blake2b(repr(facts).encode(), digest_size=8).hexdigest()


def _files(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in list(os.scandir(folder)):
        if entry.is_dir():
            if entry.name != "__pycache__":
                yield from _files(entry.path)
        elif entry.name.endswith((".py", ".lark", ".pac")) and entry.is_file():
            yield entry
