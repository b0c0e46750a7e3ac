"""Changing a plan in place."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from pacdsl.dsl.atomic import write_file
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.reading import read_source
from pacdsl.dsl.source import Source


def rewrite(plan: str, change: Callable[[Source], str | None], *, write: bool = True) -> bool:
    """Whether `change` gave other text. A file that stays the same isn't touched."""
    source = read_source(Path(plan), plan)
    text = change(source)
    if text is None or text == source.text:
        return False
    try:
        if write:
            write_file(Path(plan), text)
    except OSError as problem:
        raise Fault("output-unwritable", f"can't write {plan}: {problem.strerror}") from None
    return True
