"""Scoring one task: a plan that is already written, or one that the Planner writes now."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

from pacdsl.agents import runs
from pacdsl.agents.actor import NOT_THE_PLANS_FAULT, Checker, Runner
from pacdsl.agents.models import Server
from pacdsl.agents.scoring.comparing import GEOMETRY_FILES, Bench, Built, open_mesh
from pacdsl.agents.scoring.length import operations
from pacdsl.agents.scoring.likeness import Figures, differences
from pacdsl.agents.scoring.tasks import Task
from pacdsl.agents.settings import Settings
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.reading import read_source
from pacdsl.runtimes.kernel.errors import own_fault

# These would fail every task alike, and say nothing about the Planner.
_STOPS_THE_SUITE = {"model-key", "model-unreachable", "model-rate-limit", "model-rejected", "output-unwritable"}
_NO_FAULT_OF_THE_TASK = _STOPS_THE_SUITE | NOT_THE_PLANS_FAULT


@dataclass
class Score:
    """`right` is None with no reference. `status`, `first_attempt`, `rounds` and `tokens` are a Planner's."""

    id: str
    tier: str
    plan: str | None = None
    operations: int | None = None
    built: bool = False
    right: bool | None = None
    differences: list[str] = field(default_factory=list)
    figures: Figures | None = None
    reference: str | None = None
    metrics: dict[str, float | None] | None = None
    status: str | None = None
    first_attempt: bool | None = None
    rounds: int | None = None
    tokens: int | None = None
    seconds: float = 0.0
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "diagnostics": [diagnostic.to_json() for diagnostic in self.diagnostics]}


class Suite:
    """`plans` has those that are written. With a `server`, the Planner writes them there instead. Thread-safe."""

    def __init__(
        self, plans: Path, references: Path, settings: Settings, runner: Runner, server: Server | None = None
    ) -> None:
        self._plans, self._settings, self._runner, self._server = plans, settings, runner, server
        self._bench = Bench(settings, runner)
        files = [path for path in references.glob("*") if path.suffix.lower() in GEOMETRY_FILES]
        # Of a task's files, the exact solid is kept rather than the mesh.
        files.sort(key=lambda path: -GEOMETRY_FILES.index(path.suffix.lower()))
        self._references = {file.stem: file for file in files}

    def score(self, task: Task) -> Score:
        """Raises only a Fault that no task could get past, such as a missing key."""
        started, reference = monotonic(), self._references.get(task.id)
        score = Score(task.id, task.group, reference=str(reference) if reference else None)
        if task.volume or task.min or reference:
            score.right, score.first_attempt = False, False if self._server else None
        try:
            if self._server:
                self._solve(task, score, self._server)
            else:
                self._read(task, score)
        except Fault as fault:
            if fault.code in _NO_FAULT_OF_THE_TASK:
                raise
            score.diagnostics.append(fault.at(None))
        except Exception as error:
            score.diagnostics.append(own_fault(error).at(None))
        score.seconds = round(monotonic() - started, 3)
        return score

    def _read(self, task: Task, score: Score) -> None:
        places = (self._plans / f"{task.id}.pac", self._plans / task.id / "plan.pac")
        if (plan := next((place for place in places if place.is_file()), None)) is None:
            raise Fault("no-plan", f"there is no plan `{places[0]}`")
        score.plan = str(plan)
        self._judge(task, score, plan, read_source(plan).text, Path(plan.absolute().anchor))

    def _solve(self, task: Task, score: Score, server: Server) -> None:
        folder, around = self._plans / task.id, runs.Surroundings(server, self._runner)
        outcome = runs.solve(task.prompt or "", folder, around=around, **self._settings.model_dump())
        for problem in outcome.problems:
            if problem.code in _NO_FAULT_OF_THE_TASK:
                raise Fault(problem.code, problem.message, problem.hint)
        score.status, score.rounds, score.tokens = outcome.status, outcome.rounds, outcome.tokens
        score.diagnostics += outcome.problems
        if outcome.plan is None:
            return
        score.plan = str(plan := folder / "plan.pac")
        wanted = self._judge(task, score, plan, outcome.plan, folder)
        if score.right is None or outcome.first_plan == outcome.plan:
            score.first_attempt = score.right
        elif first := self._bench.build(plan, outcome.first_plan or "", folder).figures:
            score.first_attempt = _judges(wanted) and not differences(first, wanted)

    def _judge(self, task: Task, score: Score, plan: Path, text: str, root: Path) -> Figures:
        """Gives the reference's figures, as far as they are known."""
        score.operations = operations(Checker(plan, root).program(text)) or None
        built = self._bench.build(plan, text, root)
        score.diagnostics += built.diagnostics
        score.built, score.figures = built.figures is not None, built.figures
        wanted = task.reference(self._compare(score, built))
        if built.figures:
            score.differences = differences(built.figures, wanted)
            score.right = not score.differences if _judges(wanted) else None
        return wanted

    def _compare(self, score: Score, built: Built) -> Figures | None:
        """A reference that can't be used is no error of the plan's."""
        if score.reference is None or built.side is None:
            return None
        reference = self._bench.open(Path(score.reference))
        found = self._bench.compare_sides(built.side, reference.side) if reference.side else None
        problems = found.diagnostics if found else reference.diagnostics
        score.diagnostics += [problem._replace(severity="warning") for problem in problems]
        if found is None or found.b is None:
            return None
        score.metrics = found.metrics
        score.diagnostics += [open_mesh(Path(score.reference))] * (found.b["volume"] is None)
        return found.b


def _judges(reference: Figures) -> bool:
    """A number of pieces alone says too little."""
    return bool(reference["volume"] or reference["min"])
