"""What a run leaves behind. No plan is replaced unless it holds what the run was allowed to replace."""

from __future__ import annotations

import os
from base64 import b64decode
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from pacdsl.agents import editing, report
from pacdsl.agents.actor import Actor, product
from pacdsl.agents.record import FOLDER, Attempt, Record, digest, write
from pacdsl.dsl.atomic import destination, is_taken
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.runtimes.formats.targets import EACH_OUTPUT, Target

FINISHED = ("accepted", "approved", "planned", "unjudged")


def digest_of(path: Path) -> str | None:
    """None if there is no such file."""
    try:
        return digest(destination(path).read_bytes())
    except FileNotFoundError:
        return None
    except OSError as problem:
        raise Fault("unreadable", f"{path} can't be read: {problem.strerror}") from None


def refuse_replacing_pictures(record: Record, outputs: Sequence[str] = ()) -> None:
    """The pictures that a person has given must outlast the run's files. `outputs` are the plan's, once it has any."""
    originals = record.objective.originals
    for target in map(Target.of, record.files if originals else ()):
        for name in {target.file, *(target.file.replace(EACH_OUTPUT, output) for output in target.outputs or outputs)}:
            if os.path.isfile(name) and digest_of(Path(name)) in originals:  # noqa: PTH113 - no error for a long name
                message = f"`{Path(name).name}` is an image that you gave, so it isn't replaced"
                raise Fault("output-is-input", message, "write to another name with `-o`")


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
        own = [path for name, held in record.kept.items() if digest_of(path := self._plan.with_name(name)) == held]
        # Writing back the person's own words needs no consent.
        path = self._place(own, finished, may_replace or record.forced or attempt.text == record.before)
        text = attempt.text if finished else editing.with_banner(attempt.text, _why(record))
        text = editing.in_the_form_of(record.original or "", text)
        write({path: text})
        record.kept[path.name] = digest(text)
        for superseded in set(own) - {path, self._plan}:
            superseded.unlink()
        self.files.append(path)
        out = path.parent / "out"
        if finished and path == self._plan and attempt.built:
            self._export(attempt, out / f"{path.stem}.step")
        picture = self._draw(attempt, out / f"{path.stem}.png") if draw else None
        summary = out / f"{path.stem}.report.md"
        write({summary: report.markdown(record, attempt, picture.name if picture else None)})
        self.files += [*([picture] if picture else []), summary]

    def _place(self, own: list[Path], finished: bool, consent: bool) -> Path:
        """`own` are the plans that this run has written, and that nobody has touched since."""
        plan, record = self._plan, self._record
        there = digest_of(plan)
        # An unfinished attempt never takes the place of a plan that the person has worked on.
        if there is None or (plan in own and (finished or record.original is None)):
            return plan
        if finished and consent and there == record.replaces:
            return plan
        names = (plan.with_name(f"{plan.stem}.draft{number if number > 1 else ''}.pac") for number in count(1))
        draft = next(name for name in names if name in own or not is_taken(name))
        if finished:
            why, hint = (
                ("isn't replaced without your consent", "to replace it, go on with `--resume --yes`")
                if there == record.replaces
                else ("has changed since this run began", "compare the two")
            )
            self.problems.append(Fault("plan-exists", f"{plan} {why}, so the new plan is in {draft}", hint).at(None))
        return draft

    def _export(self, attempt: Attempt, usual: Path) -> None:
        refuse_replacing_pictures(self._record, [output["name"] for output in attempt.outputs])
        files = [Path(file) for file in self._record.files] or [usual]
        names = [str(file.absolute()) for file in files]
        built = self._actor.run(attempt.text, files=names, optional=not self._record.files)
        known = {(diagnostic["code"], diagnostic["message"]) for diagnostic in attempt.diagnostics}
        self.problems += [
            Diagnostic.from_json(diagnostic)
            for diagnostic in built["diagnostics"]
            if (diagnostic["code"], diagnostic["message"]) not in known
        ]
        if self._record.files:
            self.files += map(Path, built.get("files", ()))
        else:
            self.files += [usual.with_name(Path(name).name) for name in built.get("files", ())]

    def _draw(self, attempt: Attempt, path: Path) -> Path | None:
        if not attempt.outputs:
            return None
        drawn = self._actor.run(attempt.text, {"sheet": product("sheet")}).get("products", {}).get("sheet", {})
        if "png" not in drawn:
            return None
        # A person may draw on the last picture, and give it back as theirs.
        names = (path.with_stem(path.stem + f".{number}" * (number > 1)) for number in count(1))
        path = next(name for name in names if digest_of(name) not in self._record.objective.originals)
        write({path: b64decode(drawn["png"])})
        return path


def _why(record: Record) -> str:
    return report.STANDING[record.status].removeprefix("not accepted: ")
