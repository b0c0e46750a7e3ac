"""Writing a command's result, or a plan in place."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

from pacdsl.dsl.atomic import unwritable, write_file
from pacdsl.dsl.reading import read_source
from pacdsl.dsl.source import Source
from pacdsl.runtimes.host import refuse_input


def rewrite(plan: str, change: Callable[[Source], str | None], *, write: bool = True) -> bool:
    """Whether `change` gave other text. A file that stays the same isn't touched."""
    source = read_source(Path(plan), plan)
    text = change(source)
    if text is None or text == source.text:
        return False
    if write:
        _write(Path(plan), text)
    return True


def write_result(path: Path, content: str | bytes, reads: Iterable[Path] = ()) -> None:
    """Raises a Fault if it can't be written, or is one of `reads`."""
    refuse_input(path, reads)
    _write(path, content)


def _write(path: Path, content: str | bytes) -> None:
    try:
        write_file(path, content)
    except OSError as problem:
        raise unwritable(problem, path) from None
