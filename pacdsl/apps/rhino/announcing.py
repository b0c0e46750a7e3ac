"""Where the script in Rhino finds `pacdsl view`, whose port is a new one each time that it starts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from os import fsencode
from pathlib import Path

from pacdsl.dsl.atomic import write_file
from pacdsl.runtimes.storage.folders import cache_folder, private_folder


def addresses_folder() -> Path:
    """Holds `ID.url` for each plan that is open."""
    return cache_folder() / "views"


def plan_id(plan: Path) -> str:
    return sha256(fsencode(plan)).hexdigest()[:16]


@contextmanager
def announced(plan: Path, url: str) -> Iterator[None]:
    """The viewer works without this, so a cache folder that can't be written doesn't stop it."""
    file = addresses_folder() / f"{plan_id(plan)}.url"
    with suppress(OSError):
        private_folder(cache_folder())
        private_folder(file.parent)
        write_file(file, url, private=True)
    try:
        yield
    finally:
        with suppress(OSError):
            # A later viewer of the same plan may have taken the file over.
            if file.read_text("utf-8") == url:
                file.unlink()
