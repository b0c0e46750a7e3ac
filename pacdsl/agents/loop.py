"""Planner, Actor, Critic and person in turn. Each stage names the next, and the record is saved between any two."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal

from pacdsl.agents import editing, evidence, limits, planner
from pacdsl.agents.actor import Actor
from pacdsl.agents.critic import Critic
from pacdsl.agents.models import Models
from pacdsl.agents.promises import breaches, inherited
from pacdsl.agents.record import Attempt, Record, Stage, Status
from pacdsl.agents.review import Proposal, Reviewer
from pacdsl.agents.verdicts import Verdict
from pacdsl.dsl.diagnostics import Fault


class Loop:
    """`save` writes the record, `preview` draws an attempt for the reviewer, and `tell` takes a line of progress."""

    def __init__(
        self,
        record: Record,
        models: Models,
        actor: Actor,
        pictures: Mapping[str, bytes],
        *,
        reviewer: Reviewer | None,
        save: Callable[[], None],
        preview: Callable[[Attempt], Path | None],
        tell: Callable[[str], None],
    ) -> None:
        self._record, self._models, self._actor, self._pictures = record, models, actor, pictures
        self._reviewer, self._save, self._preview, self._tell = reviewer, save, preview, tell

    def run(self, *, plan_only: bool = False) -> Status:
        """Until there is something to deliver, or it can't go on without the person."""
        record = self._record
        stages: dict[Stage, Callable[[], Stage | None]] = {
            "write": self._write,
            "check": self._check,
            "review": self._review,
            "build": self._build,
            "judge": self._judge,
            "offer": self._offer,
            "ask": self._ask,
        }
        while record.next != "deliver":
            if plan_only and record.next == "build":
                return "planned"
            if (following := stages[record.next]()) is None:
                return "question" if record.next == "ask" else "stopped"
            record.next = following
            self._save()
        if record.attempt.accepted:
            return "accepted"
        if record.approved:
            return "approved"
        return "unjudged" if record.settings.mode == "one-shot" and record.attempt.sound else "unaccepted"

    def instruct(self, words: str) -> Stage:
        """The person asks for a change, or answers the Critic."""
        record = self._record
        if record.next == "ask" and record.attempt.verdict:
            words = f'Asked "{record.attempt.verdict.question}", they answered: {words}'
        record.objective.changes.append(words)
        self._new_brief()
        record.asked, record.reviewed = words, False
        return "write"

    def adopt(self, text: str) -> Stage:
        """The person's own version. What they did to its expectations is their business."""
        self._new_brief()
        self._add(editing.plain(text), "person")
        self._record.asked, self._record.reviewed = "", True
        return "check"

    def _new_brief(self) -> None:
        record = self._record
        record.brief, record.round, record.repairs = record.brief + 1, 1, 0
        record.approved, record.passed_stages = False, []

    def _add(self, text: str, author: Literal["planner", "critic", "person"], note: str = "") -> None:
        record = self._record
        attempt = Attempt(text=text, author=author, brief=record.brief, round=record.round, note=note)
        self._actor.check(attempt)
        if record.current is not None:
            made = [] if author == "person" else record.attempt.promises
            attempt.breaches = breaches(made, record.attempt.breaches, attempt.promises, note)
            if not attempt.checked:
                attempt.promises = inherited(made, attempt.promises)
        record.attempts.append(attempt)
        record.current = len(record.attempts) - 1

    def _write(self) -> Stage:
        record = self._record
        doing = f"repair {record.repairs} of {limits.REPAIRS}" if record.repairs else "writing the plan"
        self._tell(f"round {record.round}: Planner, {doing}")
        text, note = planner.write(self._models, record, self._pictures)
        text = self._actor.mended(text)
        if (repeated := self._repeated(text)) is None:
            self._add(text, "planner", note)
            record.asked = ""
            return "check"
        self._tell(f"round {record.round}: that is the same plan as attempt {repeated + 1}")
        record.attempts.append(
            Attempt(text=text, author="planner", brief=record.brief, round=record.round, note=note, repeats=repeated)
        )
        if record.repairs < limits.REPAIRS:
            record.repairs += 1
            return "write"
        # A whole round of nothing new: more would only spend tokens.
        stuck = all(rival.round != record.round for rival in record.rivals.values())
        return self._conclude() if stuck else self._failed()

    def _repeated(self, text: str) -> int | None:
        """Other comments can answer the Critic, but can't mend an error."""
        record = self._record
        earlier = record.rivals | ({record.current: record.attempt} if record.current is not None else {})
        code, comments = editing.code_of(text), editing.comments_of(text)
        return next(
            (
                at
                for at, attempt in earlier.items()
                if editing.code_of(attempt.text) == code
                and (attempt.errors or editing.comments_of(attempt.text) == comments)
            ),
            None,
        )

    def _check(self) -> Stage:
        record = self._record
        if record.attempt.checked:
            return "build" if record.reviewed else "review"
        return "review" if record.attempt.author == "person" and self._reviewer else self._failed()

    def _review(self) -> Stage | None:
        return self._consult("plan", self._go_ahead) if self._reviewer else self._go_ahead()

    def _go_ahead(self) -> Stage:
        self._record.reviewed = True
        return "build" if self._record.attempt.checked else self._failed()

    def _build(self) -> Stage:
        record = self._record
        self._tell(f"round {record.round}: building")
        self._actor.build(record.attempt)
        if record.attempt.errors:
            return self._failed()
        return self._conclude() if record.settings.mode == "one-shot" else "judge"

    def _failed(self) -> Stage:
        record, attempt = self._record, self._record.attempt
        self._tell(f"round {record.round}: {evidence.fate(attempt)}")
        if record.settings.mode == "one-shot":
            return self._conclude()
        if record.repairs < limits.REPAIRS:
            record.repairs += 1
            return "write"
        # The Critic may see what the Planner can't, but only if there is something to look at.
        return "judge" if attempt.outputs and not attempt.verdict else self._next_round()

    def _judge(self) -> Stage:
        record, attempt = self._record, self._record.attempt
        verdict, attempt.overruled = self._verdict()
        attempt.verdict = verdict
        for number, breach in enumerate(attempt.breaches, start=1):
            breach.allowed |= number in verdict.allowed_changes
        self._tell(f"round {record.round}: Critic, {verdict.decision}: {attempt.overruled or verdict.summary}")
        if verdict.decision == "continue":
            return self._conclude()
        if verdict.decision == "abort":
            return "ask"
        following = self._next_round()
        if verdict.decision == "revise" or following != "write":
            return following
        self._add(
            editing.with_defaults(attempt.text, verdict.literals), "critic", f"The Critic's retry: {verdict.summary}"
        )
        return "check"

    def _verdict(self) -> tuple[Verdict, str]:
        record, attempt = self._record, self._record.attempt
        critic = Critic(
            self._models,
            self._actor,
            attempt,
            record.objective,
            self._pictures,
            vision=record.settings.mode == "full",
            tell=lambda news: self._tell(f"round {record.round}: {news}"),
            earlier=record.attempts[: record.current],
            original=record.before,
        )
        return critic.judge(record.settings.critic_every, record.passed_stages)

    def _next_round(self) -> Stage:
        record = self._record
        if record.round >= record.settings.rounds:
            return self._conclude()
        record.round, record.repairs = record.round + 1, 0
        return "write"

    def _conclude(self) -> Stage:
        record = self._record
        if (best := record.best) is None:
            message = f"the Planner left the plan as it was, {1 + limits.REPAIRS} times. {record.attempts[-1].note}"
            raise Fault("model-nonsense", message.strip(), "say more exactly what should change")
        record.current = best
        return "offer"

    def _offer(self) -> Stage | None:
        return self._consult("result", self._approve) if self._reviewer else "deliver"

    def _ask(self) -> Stage | None:
        return self._consult("question", self._approve) if self._reviewer else None

    def _approve(self) -> Stage:
        """The person may overrule the Critic, but not an error."""
        self._record.approved = self._record.attempt.sound
        return "deliver"

    def _consult(self, kind: Literal["plan", "result", "question"], accept: Callable[[], Stage]) -> Stage | None:
        """None if the person quits."""
        record = self._record
        assert self._reviewer
        picture = None if kind == "plan" else self._preview(record.attempt)
        choice = self._reviewer.review(Proposal(kind, record.attempt, record.before, picture))
        if choice.action == "edit":
            return self.adopt(choice.text)
        if choice.action == "change":
            return self.instruct(choice.text)
        return accept() if choice.action == "accept" else None
