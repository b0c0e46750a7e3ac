"""The short report that goes with a plan, in Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import quote

from pacdsl.agents import editing, evidence
from pacdsl.agents.record import Attempt, Record, Status
from pacdsl.dsl.units import reporting_in

STANDING: dict[Status, str] = {
    "accepted": "accepted by the Critic",
    "approved": "approved by you, but not accepted by the Critic",
    "planned": "checked, but not built or judged",
    "unjudged": "built, but not judged",
    "unaccepted": "not accepted: this is only the best attempt",
    "question": "not accepted: the Critic has a question",
    "stopped": "not accepted: the run stopped before its end",
}


def markdown(record: Record, attempt: Attempt, picture: str | None) -> str:
    wanted, verdict = record.objective, attempt.verdict
    assumed = [comment.lstrip("# ") for comment in editing.comments_of(attempt.text) if editing.is_assumption(comment)]
    with reporting_in(attempt.unit):
        parts = {
            "Request": _items([wanted.request, *wanted.changes]),
            "Result": _items(evidence.outputs(attempt.outputs).split("\n")),
            "Assumptions": _items(assumed),
            "Expectations": _items(evidence.expectations(attempt.expectations).split("\n")),
            "Expectations that were changed": _items(changed_expectations(attempt)),
            "Errors and warnings": _block(evidence.diagnostics(attempt.found)),
            "Critic": _items([*str(verdict or "").replace("\n- ", "\n").split("\n"), attempt.overruled]),
            "Changes": _block(editing.diff(record.before, attempt.text, record.plan) if record.before else "", "diff"),
            "Attempts": _items(evidence.history(record.attempts).split("\n")),
            "Cost": _items([cost(record)]),
        }
    head = [f"# {_text(record.plan)}", f"**This plan is {STANDING[record.status]}.**"]
    head += [f"![Views of the model]({quote(picture)})"] if picture else []
    return "\n\n".join([*head, *(f"## {title}\n\n{body}" for title, body in parts.items() if body)]) + "\n"


def changed_expectations(attempt: Attempt) -> list[str]:
    otherwise = "NOT allowed" if attempt.verdict else "not judged"
    return [f"{breach} ({'allowed' if breach.allowed else otherwise} by the Critic)" for breach in attempt.breaches]


def cost(record: Record) -> str:
    calls = {role: sum(call.role == role for call in record.calls) for role in ("planner", "critic")}
    cached = sum(call.cache_read_tokens for call in record.calls)
    return (
        f"rounds: {record.rounds}; calls: {calls['planner']} Planner, {calls['critic']} Critic;"
        f" tokens: {record.tokens:,} ({cached:,} from the cache);"
        f" time: {sum(call.seconds for call in record.calls):.1f} s in models,"
        f" {sum(attempt.seconds for attempt in record.attempts):.1f} s building"
    )


def _text(words: str) -> str:
    """A person's or a model's words stay words: no link, image or tag. Spans of code are inert as they are."""
    parts = re.split(r"(?<!`)(`[^`]+`)(?!`)", " ".join(words.split()))
    return "".join(part if at % 2 else re.sub(r"([\\`*\[\]<>&]|^#)", r"\\\1", part) for at, part in enumerate(parts))


def _items(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_text(line)}" for line in lines if line.strip())


def _block(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}" if text else ""
