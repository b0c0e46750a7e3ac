"""The ways in: `make`, `revise`, `resume` and `critique`, and `solve` for a suite of requests."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pacdsl.agents import editing, images, limits
from pacdsl.agents import record as records
from pacdsl.agents.actor import Actor, Checker, Runner
from pacdsl.agents.critic import Critic
from pacdsl.agents.delivery import FINISHED, Delivery, digest_of, refuse_replacing_pictures
from pacdsl.agents.loop import Loop
from pacdsl.agents.models import Models, Server, credential
from pacdsl.agents.record import FOLDER, Attempt, Call, Objective, Record, Stage, Status, digest
from pacdsl.agents.review import Reviewer
from pacdsl.agents.settings import Mode, Settings
from pacdsl.agents.verdicts import Verdict
from pacdsl.dsl.atomic import destination
from pacdsl.dsl.diagnostics import Diagnostic, Fault, has_errors
from pacdsl.dsl.reading import read_source
from pacdsl.runtimes.worker.process import Worker

Files = Sequence[str | Path]


class Surroundings(NamedTuple):
    """What is not saved with a run. Without a `runner`, a worker is started for it. `root` is the folder that the plan
    may read, by default its own. `yes` is consent to replace a revised plan, which a `reviewer` otherwise gives.
    Setting `stop` ends the run at its next call of a model, or during one. `watch` gets the record each time that it
    is saved. With `propose_only`, nothing but the record is written, and the run is left open for `resume`."""

    server: Server = Server()
    runner: Runner | None = None
    reviewer: Reviewer | None = None
    tell: Callable[[str], None] = lambda news: None
    root: Path | None = None
    plan_only: bool = False
    yes: bool = False
    stop: threading.Event | None = None
    watch: Callable[[Record], None] = lambda record: None
    propose_only: bool = False


UNATTENDED = Surroundings()


class Outcome(NamedTuple):
    """`attempt` is the best one. `problems` are why the run stopped or a file wasn't written, not the plan's own."""

    record: Record
    saved: Path
    attempt: Attempt | None
    files: list[Path]
    problems: list[Diagnostic]
    interrupted: bool = False

    @property
    def status(self) -> Status:
        return self.record.status

    @property
    def ok(self) -> bool:
        return self.status in FINISHED and not has_errors(self.problems)

    @property
    def plan(self) -> str | None:
        return self.attempt.text if self.attempt else None

    @property
    def first_plan(self) -> str | None:
        return next((attempt.text for attempt in self.record.attempts if attempt.author == "planner"), None)

    @property
    def verdict(self) -> Verdict | None:
        return self.attempt.verdict if self.attempt else None

    @property
    def rounds(self) -> int:
        return self.record.rounds

    @property
    def tokens(self) -> int:
        return self.record.tokens


def solve(
    request: str, folder: Path, mode: Mode = "full", around: Surroundings = UNATTENDED, **settings: Any
) -> Outcome:
    """Makes `folder/plan.pac` with nobody to ask, replacing any that is there. Keywords are fields of `Settings`.

    A model's failure is among the outcome's `problems`; only a missing key, and Ctrl-C, are raised.
    """
    outcome = make(request, folder / "plan.pac", Settings(mode=mode, **settings), around, overwrite=True)
    if outcome.interrupted:
        raise KeyboardInterrupt
    return outcome


def make(
    request: str,
    plan: Path,
    settings: Settings,
    around: Surroundings = UNATTENDED,
    *,
    pictures: Files = (),
    files: Files = (),
    overwrite: bool = False,
) -> Outcome:
    if (there := digest_of(plan)) and not overwrite:
        raise Fault(
            "plan-exists", f"there is already a plan at {plan}", "choose another name with `-o`, or pass `--force`"
        )
    # Through a missing folder, earlier records beside the plan would not be seen, and one would be replaced.
    plan = plan if plan.parent.is_dir() or ".." not in plan.parts else destination(plan)
    objective = Objective(request=_words(request))
    given = _with_pictures(objective, plan, pictures)
    record = Record(
        command="make", plan=plan.name, objective=objective, settings=settings, replaces=there, forced=overwrite
    )
    return _start(record, plan, given, files, around, lambda loop: "write")


def revise(
    plan: Path,
    change: str,
    settings: Settings,
    around: Surroundings = UNATTENDED,
    *,
    pictures: Files = (),
    files: Files = (),
    text: str | None = None,
) -> Outcome:
    """`text` stands in for the plan's file, as an editor's does."""
    change, text = _words(change), read_source(plan).text if text is None else text
    objective = records.saved_objective(plan)
    given = _with_pictures(objective, plan, pictures)
    theirs = _persons_plan(Checker(plan, around.root), text)
    record = Record(
        command="revise",
        plan=plan.name,
        objective=objective,
        settings=settings,
        original=text,
        replaces=digest(text),
        attempts=[theirs],
        current=0,
    )
    return _start(record, plan, given, files, around, lambda loop: loop.instruct(change))


def resume(
    saved: Path,
    around: Surroundings = UNATTENDED,
    *,
    answer: str | None = None,
    pictures: Files = (),
    files: Files = (),
    **settings: Any,
) -> Outcome:
    """Keywords replace the run's own settings. If the plan that it left has been edited, it goes on from that."""
    record = records.load(saved)
    if record.next == "done":
        raise Fault("saved-run", f"the run in {saved} has ended", f"change its plan with `pacdsl revise {record.plan}`")
    record.settings = Settings(**{**record.settings.model_dump(), **settings})
    record.files = [str(Path(file).absolute()) for file in files] or record.files
    plan = saved.parent.parent / record.plan

    def begin(loop: Loop) -> Stage:
        for name, held in list(record.kept.items()):
            if digest_of(path := plan.with_name(name)) not in (None, held, record.replaces):
                text = read_source(path).text
                record.next = loop.adopt(text)
                if path == plan:
                    record.original, record.replaces, record.forced = text, digest(text), False
                else:
                    del record.kept[name]
        return record.next if answer is None else loop.instruct(_words(answer))

    return _carry_out(record, saved, _with_pictures(record.objective, plan, pictures), around, begin)


class Critique(NamedTuple):
    """The attempt has no verdict if nothing could be built."""

    attempt: Attempt
    objective: Objective
    calls: list[Call]


def critique(
    plan: Path, request: str | None, settings: Settings, around: Surroundings = UNATTENDED, *, pictures: Files = ()
) -> Critique:
    """Writes nothing. Without a request, the plan's saved objective is used if there is one."""
    text = read_source(plan).text
    objective = records.saved_objective(plan) if request is None else Objective(request=_words(request))
    given = _with_pictures(objective, plan, pictures)
    credential()
    calls: list[Call] = []
    with _runner(around) as runner, _models(settings, around, calls) as models:
        actor = Actor(plan, around.root, settings, runner)
        attempt = _persons_plan(actor, text)
        if attempt.checked:
            around.tell("building")
            actor.build(attempt)
        if attempt.outputs:
            critic = Critic(models, actor, attempt, objective, given, vision=settings.mode == "full", tell=around.tell)
            attempt.verdict, attempt.overruled = critic.judge(settings.critic_every, [])
    return Critique(attempt, objective, calls)


def _words(text: str) -> str:
    if not text.strip():
        raise Fault("request-empty", "the request is empty", 'say what to make, as in "a 40 mm cube with a 10 mm hole"')
    if len(text) > limits.REQUEST_CHARACTERS:
        raise Fault(
            "limit", f"the request has {len(text):,} characters, and the limit is {limits.REQUEST_CHARACTERS:,}"
        )
    # An argument's undecodable bytes arrive as lone surrogates, which JSON can't hold.
    return text.strip().encode(errors="replace").decode()


def _with_pictures(objective: Objective, plan: Path, pictures: Files) -> dict[str, bytes]:
    """Adds them to the objective's own, and gives the latest of them all."""
    fresh = images.within_limit(images.prepare(pictures))
    given = dict([*(images.saved(plan.parent / FOLDER, objective.images) | fresh).items()][-limits.IMAGES :])
    objective.images = list(given)
    objective.originals = sorted({*objective.originals, *filter(None, map(digest_of, map(Path, pictures)))})
    return given


def _persons_plan(checker: Checker, text: str) -> Attempt:
    attempt = Attempt(text=editing.plain(text), author="person", brief=0, round=0)
    checker.check(attempt)
    for error in attempt.errors:
        if error.code == "outside-folder":
            raise Fault(error.code, error.message, "allow a folder that holds both with `--root FOLDER`")
    return attempt


@contextmanager
def _runner(around: Surroundings) -> Iterator[Runner]:
    with ExitStack() as resources:
        yield around.runner or resources.enter_context(Worker()).run


def _models(
    settings: Settings, around: Surroundings, calls: list[Call], on_call: Callable[[], None] = lambda: None
) -> closing[Models]:
    return closing(Models(settings, around.server, calls, on_call, tell=around.tell, stop=around.stop))


def _start(
    record: Record,
    plan: Path,
    given: dict[str, bytes],
    files: Files,
    around: Surroundings,
    begin: Callable[[Loop], Stage],
) -> Outcome:
    credential()
    record.files = [str(Path(file).absolute()) for file in files]
    return _carry_out(record, records.free_path(plan), given, around, begin)


def _carry_out(
    record: Record, saved: Path, given: dict[str, bytes], around: Surroundings, begin: Callable[[Loop], Stage]
) -> Outcome:
    def save() -> None:
        records.save(record, saved)
        around.watch(record)

    refuse_replacing_pictures(record)
    records.write({saved.parent / name: content for name, content in given.items()})
    with _runner(around) as runner, _models(record.settings, around, record.calls, save) as models:
        actor = Actor(saved.parent.parent / record.plan, around.root, record.settings, runner)
        preview = Delivery(record, actor).preview
        loop = Loop(
            record, models, actor, given, reviewer=around.reviewer, save=save, preview=preview, tell=around.tell
        )
        record.next, record.status = begin(loop), "stopped"
        save()
        problems, interrupted = [], False
        try:
            record.status = loop.run(plan_only=around.plan_only)
        except Fault as fault:
            problems.append(fault.at(None))
        except KeyboardInterrupt:
            # It may have come in the middle of a stage.
            record, interrupted = records.load(saved), True
        attempt = _work_so_far(record)
        if around.propose_only:
            save()
            return Outcome(record, saved, attempt, [], problems, interrupted)
        delivery = Delivery(record, actor)
        try:
            if attempt:
                consent = around.yes or record.approved or (around.plan_only and around.reviewer is not None)
                delivery.hand_over(attempt, may_replace=consent, draw=not interrupted)
            if record.next == "deliver" and not interrupted and not has_errors(delivery.problems):
                record.next = "done"
        except Fault as fault:
            problems.append(fault.at(None))
        finally:
            save()
    return Outcome(
        record, saved, attempt, delivery.files, list(dict.fromkeys(problems + delivery.problems)), interrupted
    )


def _work_so_far(record: Record) -> Attempt | None:
    """None while there is only the plan that was to be revised."""
    if record.status == "stopped" and (best := record.best) is not None:
        return record.attempts[best]
    return record.attempt if record.current is not None and record.attempt.round else None
