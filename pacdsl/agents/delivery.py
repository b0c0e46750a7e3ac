"""What a run leaves behind. No plan is replaced unless it holds what the run was allowed to replace."""

from __future__ import annotations

import os
from base64 import b64decode
from itertools import count
from pathlib import Path

from pacdsl.agents import editing, report
from pacdsl.agents.actor import Actor, product
from pacdsl.agents.record import FOLDER, Attempt, Kept, Record, digest, write
from pacdsl.dsl.diagnostics import Diagnostic, Fault

FINISHED = ("accepted", "approved", "planned", "unjudged")


def digest_of(path: Path) -> str | None:
    """None if there is no such file."""
    try:
        return digest(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as problem:
        raise Fault("unreadable", f"{path} can't be read: {problem.strerror}") from None


class Delivery:
    def __init__(self, record: Record, actor: Actor) -> None:
        self._record, self._actor, self._plan = record, actor, actor.plan
        self.files: list[Path] = []
        self.problems: list[Diagnostic] = []

    def preview(self, attempt: Attempt) -> Path | None:
        return self._draw(attempt, self._plan.parent / FOLDER / f"{self._plan.stem}.png")

    def hand_over(self, attempt: Attempt, *, may_replace: bool, draw: bool) -> None:
        """Built files are written only for a finished plan that has taken its place."""
        record = self._record
        finished = record.status in FINISHED
        path = self._place(finished, may_replace)
        text = attempt.text if finished else editing.with_banner(attempt.text, _why(record))
        text = editing.in_the_form_of(record.original or "", text)
        superseded = self._own_file()
        write({path: text})
        if superseded and superseded not in (path, self._plan):
            superseded.unlink()
        record.kept = Kept(name=path.name, digest=digest(text))
        self.files.append(path)
        out = path.parent / "out"
        if finished and path == self._plan and attempt.built:
            self._export(attempt, out / f"{path.stem}.step")
        picture = self._draw(attempt, out / f"{path.stem}.png") if draw else None
        write({(summary := out / f"{path.stem}.report.md"): report.markdown(record, attempt, picture and picture.name)})
        self.files += [*([picture] if picture else []), summary]

    def _own_file(self) -> Path | None:
        """The one that this run last wrote, if nobody has touched it since."""
        kept = self._record.kept
        path = kept and self._plan.with_name(kept.name)
        return path if kept and path and digest_of(path) == kept.digest else None

    def _place(self, finished: bool, may_replace: bool) -> Path:
        plan, own = self._plan, self._own_file()
        there = digest_of(plan)
        theirs = there is not None and own != plan
        # An unfinished attempt takes the place of nothing better than another of this run's.
        if there is None or (not theirs and (finished or self._record.command == "make")):
            return plan
        if finished and there == self._record.replaces and may_replace:
            return plan
        names = (plan.with_name(f"{plan.stem}.draft{number if number > 1 else ''}.pac") for number in count(1))
        draft = next(each for each in names if each == own or not os.path.lexists(each))
        if finished:
            why = (
                "has changed since this run began"
                if there != self._record.replaces
                else "isn't replaced without your consent"
            )
            hint = (
                "compare the two"
                if there != self._record.replaces
                else "to replace it, run again with `--resume --yes`"
            )
            self.problems.append(Fault("plan-exists", f"{plan} {why}, so the new plan is in {draft}", hint).at(None))
        return draft

    def _export(self, attempt: Attempt, usual: Path) -> None:
        files = [Path(each) for each in self._record.files] or [usual]
        names = [str(each.absolute()) for each in files]
        built = self._actor.run(attempt.text, files=names, optional=not self._record.files)
        known = {(each["code"], each["message"]) for each in attempt.diagnostics}
        self.problems += [
            Diagnostic.from_json(each) for each in built["diagnostics"] if (each["code"], each["message"]) not in known
        ]
        self.files += files if built.get("files") else []

    def _draw(self, attempt: Attempt, path: Path) -> Path | None:
        if not attempt.outputs:
            return None
        drawn = self._actor.run(attempt.text, {"sheet": product("sheet")}).get("products", {}).get("sheet", {})
        if "png" not in drawn:
            return None
        write({path: b64decode(drawn["png"])})
        return path


def _why(record: Record) -> str:
    return report.STANDING[record.status].removeprefix("not accepted: ")
