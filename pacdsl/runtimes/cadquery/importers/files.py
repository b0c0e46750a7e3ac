"""What is asked of every geometry file before it is read."""

from __future__ import annotations

from pathlib import Path

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import GEOMETRY_FILE_BYTES


def readable(path: str) -> Path:
    """The file, if it can be opened and is neither empty nor over the limit."""
    file = Path(path)
    try:
        with file.open("rb") as stream:
            size = stream.seek(0, 2)
    except OSError as failure:
        raise Fault(
            "bad-geometry-file", f"`{file.name}` can't be read: {failure.strerror}", "paths are relative to the plan"
        ) from None
    if not size:
        raise Fault("bad-geometry-file", f"`{file.name}` is empty", "export it again")
    if size > GEOMETRY_FILE_BYTES:
        raise Fault("limit", f"`{file.name}` is over the limit of {GEOMETRY_FILE_BYTES:,} bytes")
    return file
