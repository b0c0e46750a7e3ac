"""A plan's files, on this computer."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pacdsl.dsl import limits, spelling
from pacdsl.dsl.atomic import destination
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.host import SHIPPED, StepIndex
from pacdsl.dsl.reading import read_source
from pacdsl.dsl.rhino_objects import RhinoObject
from pacdsl.dsl.source import Source


class LocalHost:
    """Relative paths start from `directory`. With a `root`, nothing outside it is read, through links or otherwise.
    `unsaved` has the texts of libraries that an editor holds, by their resolved paths."""

    def __init__(
        self, directory: str | Path = ".", root: str | Path | None = None, unsaved: Mapping[Path, str] | None = None
    ) -> None:
        self.directory = Path(directory)
        self.root = None if root is None else (self.directory / root).resolve()
        # Every file that the plan names, found or not.
        self.reads: set[Path] = set()
        # The plan and its libraries.
        self.sources: dict[Path, Source] = {}
        self._unsaved = unsaved or {}
        self._digests: dict[Path, str] = {}

    def plan(self, name: str, text: str | None = None) -> Source:
        """The plan at that path, or `text` as if it were there."""
        path = self._resolved(name, name) if text is None else (self.directory / name).resolve()
        self.reads.add(path)
        source = self.sources[path] = read_source(path, name) if text is None else Source(text, name)
        return source

    def library(self, name: str, user: Source) -> Source:
        file = name if name.lower().endswith(".pac") else name + ".pac"
        if file.startswith("std/"):
            shipped = {f"std/{path.name}": path for path in sorted(SHIPPED.glob("*.pac"))}
            if file not in shipped:
                hint = f"those that ship are {spelling.listed(name.removesuffix('.pac') for name in shipped)}"
                raise Fault("unreadable", f"there is no library `{name}`", hint)
            shown, path = file, shipped[file]
        else:
            shown = _beside(user, file)
            path = self._resolved(shown, name)
        if path not in self.sources:
            self.sources[path] = (
                Source(self._unsaved[path], shown) if path in self._unsaved else read_source(path, shown)
            )
        return self.sources[path]

    def locate(self, name: str, user: Source) -> Path:
        if self.sources.get(SHIPPED / Path(user.origin.path).name) is user.origin:
            return SHIPPED / name
        path = self._resolved(_beside(user, name), name)
        if not os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, it doesn't raise for a name that is too long
            raise Fault("unreadable", f"there is no file `{name}`", "paths are relative to the plan")
        if (size := path.stat().st_size) > limits.GEOMETRY_FILE_BYTES:
            raise Fault("limit", f"`{name}` has {size:,} bytes; the limit is {limits.GEOMETRY_FILE_BYTES:,}")
        if not size:
            raise Fault("unreadable", f"`{name}` is empty", "export it again")
        return path

    def digest(self, path: Path) -> str:
        if path not in self._digests:
            try:
                with path.open("rb") as file:
                    self._digests[path] = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError as problem:
                raise Fault("unreadable", f"`{path.name}` can't be read: {problem.strerror}") from None
        return self._digests[path]

    def rhino_objects(self, path: Path) -> Sequence[RhinoObject]:
        from pacdsl.runtimes.rhino.objects import rhino_file

        return rhino_file(path).objects

    def step_index(self, path: Path) -> StepIndex:
        from pacdsl.runtimes.formats.step.index import step_index

        return step_index(path, self.digest(path))

    def _resolved(self, relative: str, name: str) -> Path:
        try:
            path = (self.directory / relative).resolve()
        except (OSError, ValueError, RuntimeError):
            raise Fault("unreadable", f"{name!r} is not a usable path") from None
        if self.root and not path.is_relative_to(self.root):
            raise Fault(
                "outside-folder", f"`{name}` is outside the folder that this plan may read", "copy it beside the plan"
            )
        self.reads.add(path)
        return path


def _beside(user: Source, name: str) -> str:
    """Either slash separates folders, so that a plan written on Windows works everywhere."""
    return str(Path(user.origin.path).parent / name.replace("\\", "/"))


def replaces(output: Path, files: Iterable[Path]) -> bool:
    """Whether writing there would replace one of these files, by whatever name."""
    target = destination(output)
    # Unlike Path.exists, os.path.exists doesn't raise for a name that is too long.
    return os.path.exists(target) and any(os.path.exists(file) and file.samefile(target) for file in files)  # noqa: PTH110


def refuse_input(output: Path, reads: Iterable[Path]) -> None:
    if replaces(output, (*reads, *SHIPPED.rglob("*.*"))):
        message = f"`{output.name}` is read by the plan, so it isn't replaced"
        raise Fault("output-is-input", message, "write to another name with `-o`")
