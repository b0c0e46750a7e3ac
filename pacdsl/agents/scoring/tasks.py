"""A suite's tasks file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, FiniteFloat, ValidationError, field_validator, model_validator

from pacdsl.agents.scoring.likeness import Figures
from pacdsl.dsl.diagnostics import Fault

_MOST_BYTES = 200_000_000
_SPACE = re.compile(r"\s*")
_EXAMPLE = 'write one task a line, as in {"id": "T1_001", "prompt": "A 10 mm cube.", "volume": 1000}'
_Point = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class Task(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """The figures are the reference solid's, in mm. Other keys are ignored."""

    id: str = Field(max_length=200)
    prompt: str | None = None
    tier: str | None = None
    volume: Annotated[FiniteFloat, Field(gt=0)] | None = None
    min: _Point | None = None
    max: _Point | None = None
    solids: Annotated[int, Field(ge=1)] | None = None

    @field_validator("id")
    @classmethod
    def _names_a_file(cls, name: str) -> str:
        if not name.strip(". ") or not name.isprintable() or re.search(r'[\\/:*?"<>|]', name):
            raise ValueError(f"{name!r} can't be a file's name")
        return name

    @model_validator(mode="after")
    def _has_a_box(self) -> Self:
        if (self.min is None) != (self.max is None):
            raise ValueError("`min` and `max` go together")
        if self.min and self.max and any(low > high for low, high in zip(self.min, self.max, strict=True)):
            raise ValueError("`min` is above `max`")
        return self

    @property
    def group(self) -> str:
        """Its tier: T2 for `T2_014`."""
        prefix = re.match(r"(.+?)[_-]", self.id)
        return self.tier or (prefix[1] if prefix else "other")

    def reference(self, measured: Figures | None) -> Figures:
        """Its own figures, and those of its reference file in place of any that it lacks."""
        found = Figures(volume=self.volume, solids=self.solids, min=self.min, max=self.max)
        if measured is None:
            return found
        return Figures(
            volume=self.volume or measured["volume"],
            solids=self.solids or measured["solids"],
            min=self.min or measured["min"],
            max=self.max or measured["max"],
            mesh=bool(measured.get("mesh") and not (self.volume and self.min)),
        )


def read_tasks(path: Path) -> list[Task]:
    tasks: dict[str, Task] = {}
    for where, value in _values(path):
        try:
            task = Task.model_validate(value)
        except ValidationError as problem:
            first = problem.errors()[0]
            key = f"`{first['loc'][0]}`: " if first["loc"] else ""
            what = first["msg"].removeprefix("Value error, ") if isinstance(value, dict) else "it isn't an object"
            raise Fault("tasks-file", f"{where} is not a task: {key}{what}", _EXAMPLE) from None
        # Ids name files, and some file systems ignore case.
        if tasks.setdefault(task.id.casefold(), task) is not task:
            raise Fault("tasks-file", f"{where} repeats the id `{task.id}`", "give each task its own")
    if not tasks:
        raise Fault("tasks-file", f"`{path}` has no tasks", _EXAMPLE)
    return list(tasks.values())


def _values(path: Path) -> Iterator[tuple[str, Any]]:
    """Each with words for where it is. They may take several lines, or be in a list."""
    text, decoder, line, last = _text(path), json.JSONDecoder(), 1, 0
    start = 0
    while (space := _SPACE.match(text, start)) and (start := space.end()) < len(text):
        line, last = line + text.count("\n", last, start), start
        where = f"line {line} of `{path}`"
        try:
            value, start = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as problem:
            reason = problem if isinstance(problem, ValueError) else "it is nested too deeply"
            raise Fault("tasks-file", f"what starts on {where} isn't JSON: {reason}", _EXAMPLE) from None
        if isinstance(value, list):
            yield from ((f"item {number} of the list on {where}", item) for number, item in enumerate(value, 1))
        else:
            yield where, value


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise Fault("limit", f"`{path}` is larger than the limit for a tasks file, {_MOST_BYTES:,} bytes")
        return data.decode("utf-8-sig")
    except OSError as problem:
        raise Fault("unreadable", f"`{path}` can't be read: {problem.strerror}") from None
    except UnicodeDecodeError:
        raise Fault("unreadable", f"`{path}` is not UTF-8 text", "save it as UTF-8") from None
