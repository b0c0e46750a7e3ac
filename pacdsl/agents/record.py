"""A run as it is saved: enough to go on from any point, and to say afterwards what happened."""

from __future__ import annotations

import json
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from pacdsl.agents import editing
from pacdsl.agents.promises import Breach, Promise
from pacdsl.agents.settings import Role, Settings
from pacdsl.agents.verdicts import Verdict
from pacdsl.dsl.atomic import unwritable, write_files
from pacdsl.dsl.diagnostics import Diagnostic, Fault

FORMAT = 1
FOLDER = ".pacdsl"
Stage = Literal["write", "check", "review", "build", "judge", "offer", "ask", "deliver", "done"]
Status = Literal["accepted", "approved", "planned", "unjudged", "unaccepted", "question", "stopped"]


def _in_the_folder(name: str) -> str:
    """A saved run may have come from anyone, and must not name a file in another folder."""
    if not name or Path(name).name != name:
        raise ValueError("not a file's name")
    return name


FileName = Annotated[str, AfterValidator(_in_the_folder)]


class Objective(BaseModel):
    """`changes` are what the person has asked for or answered since, oldest first.

    `images` are the copies that the models see, and `originals` the digests of the person's own files.
    """

    request: str = ""
    changes: list[str] = []
    images: list[FileName] = []
    originals: list[str] = []


class Call(BaseModel):
    role: Role
    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens


class Attempt(BaseModel):
    """One version of the plan. `brief` counts the person's instructions: only attempts at the same one compete."""

    text: str
    author: Literal["planner", "critic", "person"]
    brief: int
    round: int
    note: str = ""
    repeats: int | None = None
    promises: list[Promise] = []
    breaches: list[Breach] = []
    diagnostics: list[dict[str, Any]] = []
    checked: bool = False
    built: bool = False
    outputs: list[dict[str, Any]] = []
    expectations: list[dict[str, Any]] = []
    inventory: list[dict[str, Any]] = []
    unit: str = "mm"
    seconds: float = 0.0
    verdict: Verdict | None = None
    overruled: str = ""

    @property
    def found(self) -> list[Diagnostic]:
        return [Diagnostic.from_json(diagnostic) for diagnostic in self.diagnostics]

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.found if diagnostic.severity == "error"]

    @property
    def sound(self) -> bool:
        return self.built and not self.errors

    @property
    def accepted(self) -> bool:
        return self.sound and self.verdict is not None and self.verdict.decision == "continue"

    @property
    def merit(self) -> tuple[Any, ...]:
        # A plan that passes by dropping a promise is no better than one that fails it.
        failed = len(self.errors) + sum(not breach.allowed for breach in self.breaches)
        judged = self.verdict.merit if self.verdict else (0, 0)
        return self.accepted, self.sound and not failed, bool(self.outputs), self.checked, judged, -failed


class Record(BaseModel):
    """`current` indexes the attempt in hand, and `asked` is an instruction that the Planner hasn't yet answered.

    `original` is the person's plan, and `replaces` the digest of what the plan's file may hold when it is written:
    with their approval, or without if `forced`. `kept` has the digests of the plans that the run has written.
    """

    format: int = FORMAT
    command: Literal["make", "revise"]
    plan: FileName
    objective: Objective
    settings: Settings
    files: list[str] = []
    started: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    updated: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    next: Stage = "write"
    status: Status = "stopped"
    brief: int = 0
    round: int = 1
    repairs: int = 0
    current: int | None = None
    asked: str = ""
    reviewed: bool = False
    approved: bool = False
    passed_stages: list[str] = []
    original: str | None = None
    replaces: str | None = None
    forced: bool = False
    kept: dict[FileName, str] = {}
    attempts: list[Attempt] = []
    calls: list[Call] = []

    @property
    def attempt(self) -> Attempt:
        assert self.current is not None
        return self.attempts[self.current]

    @property
    def before(self) -> str | None:
        """The plan that is being revised, as the models see it."""
        return None if self.original is None else editing.plain(self.original)

    @property
    def rivals(self) -> dict[int, Attempt]:
        return {
            at: attempt
            for at, attempt in enumerate(self.attempts)
            if attempt.brief == self.brief and attempt.repeats is None
        }

    @property
    def best(self) -> int | None:
        rivals = self.rivals
        return max(rivals, key=lambda at: (rivals[at].merit, at), default=None)

    @property
    def rounds(self) -> int:
        return len({(attempt.brief, attempt.round) for attempt in self.attempts if attempt.round})

    @property
    def tokens(self) -> int:
        return sum(call.tokens for call in self.calls)


def digest(content: str | bytes) -> str:
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def write(contents: dict[Path, bytes | str]) -> None:
    try:
        write_files(contents)
    except OSError as problem:
        raise unwritable(problem) from None


def save(record: Record, path: Path) -> None:
    record.updated = datetime.now(UTC)
    write({path: record.model_dump_json(indent=1)})


def load(path: Path) -> Record:
    hint = "delete it to start afresh"
    try:
        data = json.loads(path.read_bytes())
        if isinstance(data, dict) and isinstance(found := data.get("format"), int) and found != FORMAT:
            message = f"{path} is a run saved in format {found}, and this pacdsl reads format {FORMAT}"
            raise Fault("saved-run", message, f"use the version of pacdsl that wrote it, or {hint}")
        record = Record.model_validate(data)
        if record.current is not None or record.next not in ("write", "done"):
            _ = record.attempt, [attempt.found for attempt in record.attempts]
    except OSError as problem:
        raise Fault("saved-run", f"{path} can't be read: {problem.strerror}") from None
    except (ValueError, LookupError, TypeError, AssertionError):
        raise Fault("saved-run", f"{path} is damaged, or is not a saved run", hint) from None
    return record


def free_path(plan: Path) -> Path:
    """For a new run of this plan."""
    taken = [int(path.stem.rpartition(".")[2]) for path in _paths(plan.parent, plan.stem)]
    return plan.parent / FOLDER / f"{plan.stem}.{max(taken, default=0) + 1}.json"


def saved_runs(folder: Path, stem: str | None = None) -> list[tuple[Path, Record]]:
    """The latest first."""
    runs = [(path, load(path)) for path in _paths(folder, stem)]
    return sorted(runs, key=lambda run: run[1].updated, reverse=True)


def saved_objective(plan: Path) -> Objective:
    """Of the last run that wrote this file. A revision that was never applied doesn't count."""
    runs = saved_runs(plan.parent, plan.stem) or saved_runs(plan.parent, plan.stem.rpartition(".draft")[0])
    return next((record.objective for _, record in runs if plan.name in record.kept), Objective())


def _paths(folder: Path, stem: str | None) -> list[Path]:
    parts = {path: path.stem.rpartition(".") for path in (folder / FOLDER).glob("*.json")}
    return [path for path, (name, _, number) in parts.items() if number.isdecimal() and stem in (None, name)]
