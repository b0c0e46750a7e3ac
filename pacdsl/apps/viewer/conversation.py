"""Asking for a part or a change from the page. The run is that of `make` or `revise`, but it writes no plan."""

from __future__ import annotations

import threading
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import time_ns
from typing import Any, NamedTuple

from pacdsl.agents import editing, runs
from pacdsl.agents.delivery import FINISHED
from pacdsl.agents.models import Server, credential
from pacdsl.agents.record import Attempt, Record, digest, save
from pacdsl.agents.report import STANDING, changed_expectations
from pacdsl.agents.settings import Settings
from pacdsl.apps.server.runner import Runner
from pacdsl.dsl.diagnostics import Fault


class Design(NamedTuple):
    """How the models are asked."""

    settings: Settings
    server: Server = Server()


class Conversation:
    """One at a time, and kept by the server so that it outlasts a reload. `stamp` changes whenever it does.

    A request made while a proposal is waiting goes on from that proposal.
    """

    def __init__(self, plan: Path, runner: Runner, design: Design) -> None:
        self._plan, self._runner, self._design = plan, runner, design
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._outcome: runs.Outcome | None = None
        self._mentioned = ""
        self._begin_afresh()

    def to_json(self) -> dict[str, Any]:
        try:
            credential()
        except Fault as fault:
            return self._state | {"unavailable": _told(fault.message, f"{fault.hint}, and start `pacdsl view` again")}
        return self._state

    def proposes(self, text: str) -> bool:
        return bool((proposal := self._state["proposal"]) and proposal["text"] == text)

    def mention(self, words: str) -> None:
        """The words are added to the next request."""
        self._mentioned = words

    def ask(self, words: str, text: str, pictures: Sequence[Mapping[str, str]]) -> None:
        """`text` is the plan as the page has it. Each picture has a `name`, and its `data` in base64."""
        credential()
        with self._lock:
            self._refuse_while_running()
            self._stop = threading.Event()
            if not self._state["proposal"] and text != self._state["base"]:
                # A run that gave nothing is taken up again only for the plan that it was about.
                self._outcome = None
            base = self._state["base"] if self._outcome else text
            self._show(running=True, base=base, proposal=None, problems=[])
            words, self._mentioned = "\n\n".join(filter(None, (words, self._mentioned))), ""
            self._log("person", words)
            threading.Thread(target=self._run, args=(words, base, pictures), daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def end(self, *, accepted: bool) -> None:
        """The page itself puts an accepted proposal into the plan. The run's record then holds the plan's request."""
        with self._lock:
            self._refuse_while_running()
            if outcome := self._outcome:
                record = outcome.record
                if accepted and outcome.attempt:
                    record.kept[record.plan] = digest(outcome.attempt.text)
                    record.status = record.status if record.status in FINISHED else "approved"
                record.next = "done"
                save(record, outcome.saved)
            self._begin_afresh()

    def _begin_afresh(self) -> None:
        self._outcome = None
        self._state: dict[str, Any] = {}
        self._show(running=False, base="", log=[], attempt=None, proposal=None, problems=[], tokens=0)

    def _refuse_while_running(self) -> None:
        if self._state["running"]:
            raise Fault("cancelled", "the last request is still being worked on", "stop it first")

    def _show(self, **changes: Any) -> None:
        self._state = self._state | changes
        self.stamp = str(time_ns())

    def _log(self, speaker: str, words: str) -> None:
        self._show(log=[*self._state["log"], {"speaker": speaker, "text": words}])

    def _run(self, words: str, base: str, pictures: Sequence[Mapping[str, str]]) -> None:
        problems = [_told("the run ended unexpectedly", "the terminal that started `pacdsl view` says why")]
        try:
            self._outcome = self._proposed(words, base, pictures)
            problems = [_told(found.message, found.hint) for found in self._outcome.problems]
        except Fault as fault:
            problems = [_told(fault.message, fault.hint)]
        finally:
            outcome, ending = self._outcome, {}
            if outcome and (attempt := outcome.attempt):
                proposal = {"text": attempt.text, "sound": attempt.sound, "standing": STANDING[outcome.status]}
                ending = {"proposal": proposal, "attempt": self._shown(attempt)}
            self._show(running=False, problems=problems, **ending)

    def _proposed(self, words: str, base: str, pictures: Sequence[Mapping[str, str]]) -> runs.Outcome:
        around = runs.Surroundings(
            self._design.server,
            partial(self._runner.run_here, cancel=self._stop),
            tell=partial(self._log, "run"),
            root=self._runner.root,
            stop=self._stop,
            watch=self._follow,
            propose_only=True,
        )
        with _as_files(pictures) as files:
            if self._outcome:
                return runs.resume(self._outcome.saved, around, answer=words, pictures=files)
            if base.strip():
                return runs.revise(self._plan, words, self._design.settings, around, pictures=files, text=base)
            return runs.make(words, self._plan, self._design.settings, around, pictures=files, overwrite=True)

    def _follow(self, record: Record) -> None:
        attempt = record.attempt if record.current is not None else None
        self._show(tokens=record.tokens, attempt=self._shown(attempt) if attempt and attempt.round else None)

    def _shown(self, attempt: Attempt) -> dict[str, Any]:
        verdict = attempt.verdict
        return {
            "note": attempt.note,
            "diff": editing.diff(self._state["base"], attempt.text, "plan").split("\n")[2:],
            "problems": [_told(found.message, found.hint) for found in attempt.errors],
            "changed": changed_expectations(attempt),
            "verdict": verdict and verdict.model_dump() | {"overruled": attempt.overruled},
        }


@contextmanager
def _as_files(pictures: Sequence[Mapping[str, str]]) -> Iterator[list[Path]]:
    """A Fault about one of the files calls it by the person's own name for it."""
    with TemporaryDirectory(prefix="pacdsl-") as folder:
        files = {Path(folder, f"{number}.image"): picture for number, picture in enumerate(pictures)}
        for file, picture in files.items():
            file.write_bytes(b64decode(picture["data"]))
        try:
            yield list(files)
        except Fault as fault:
            message = fault.message
            for file, picture in files.items():
                message = message.replace(str(file), picture["name"])
            raise Fault(fault.code, message, fault.hint) from None


def _told(message: str, hint: str | None) -> dict[str, Any]:
    return {"severity": "error", "message": message, "hint": hint}
