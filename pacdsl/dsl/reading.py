"""A plan file's text."""

import stat
from pathlib import Path

from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.source import Source
from pacdsl.dsl.spelling import nearest

# The files that a plan can read, which are often taken for something that can be run.
DATA_SUFFIXES = (
    *(".step", ".stp", ".3dm", ".dxf", ".svg"),
    *(".stl", ".obj", ".ply", ".3mf", ".glb"),
    *(".csv", ".tsv", ".xlsx", ".xlsm"),
)
_SAVE_AS_UTF8 = 'save it as UTF-8: most editors have that under "Save as" or "Save with encoding"'


def read_source(path: Path, shown: str | None = None) -> Source:
    """`shown` is the file's name in messages. The text is exactly as saved."""
    shown = shown or str(path)
    if path.suffix.lower() in DATA_SUFFIXES:
        hint = f'`pacdsl new --from "{shown}"` starts a plan that reads it'
        raise Fault("unreadable", f"`{shown}` is not a plan", hint)
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise Fault("unreadable", f"`{shown}` is a folder", "name a .pac file inside it")
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise Fault("unreadable", f"there is no file `{shown}`", _nearest(path)) from None
    except OSError as problem:
        raise Fault("unreadable", f"`{shown}` can't be read: {problem.strerror}") from None
    except ValueError:
        raise Fault("unreadable", f"{shown!r} can't be a file's name") from None
    if len(data) > limits.FILE_BYTES:
        message = f"`{shown}` is larger than the limit for a plan, {limits.FILE_BYTES:,} bytes"
        raise Fault("limit", message, "move functions into libraries, and geometry into files")
    if b"\0" in data:
        raise Fault("unreadable", f"`{shown}` is not UTF-8 text: it is binary, or saved as UTF-16", _SAVE_AS_UTF8)
    try:
        return Source(data.decode("utf-8"), shown)
    except UnicodeDecodeError as problem:
        line = data.count(b"\n", 0, problem.start) + 1
        raise Fault("unreadable", f"`{shown}` is not UTF-8 text, at line {line}", _SAVE_AS_UTF8) from None


def _nearest(path: Path) -> str | None:
    others = {other.stem: other.name for other in path.parent.glob("*.pac") if other != path}
    near = nearest(path.stem, others)
    return f"did you mean `{others[near]}`?" if near else None
