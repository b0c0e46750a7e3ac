"""The Planner: one call for each version of the plan. It is told all that it needs each time, so a run can resume."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from pacdsl.agents import editing, evidence, examples, images, limits, prompts
from pacdsl.agents.editing import Unusable
from pacdsl.agents.evidence import section
from pacdsl.agents.models import CACHED, Block, Models, Reply, text_block
from pacdsl.agents.record import Record
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.units import reporting_in

_FENCED = re.compile(r"^[ \t]*(`{3,})[ \t]*(\w*)[^\n`]*\n(.*?)^[ \t]*\1`*[ \t]*$", re.MULTILINE | re.DOTALL)
_EDIT = re.compile(r"^<{5,}[^\n]*\n(.*?)^={5,}[ \t]*\n(.*?)^>{5,}[^\n]*$", re.MULTILINE | re.DOTALL)
_OTHER_CONSTRUCTION_FROM_ROUND = 3
_NOTE_CHARACTERS = 1000


class Draft(NamedTuple):
    text: str
    note: str


def write(models: Models, record: Record, pictures: Mapping[str, bytes]) -> Draft:
    wanted = record.objective
    alike = examples.most_like(" ".join([wanted.request, *wanted.changes]))
    opening = "".join(section("example", example) for example in alike) + evidence.objective(wanted)
    content = [*images.blocks(pictures), text_block(opening) | CACHED, text_block(_task(record))]
    messages: list[Block] = [{"role": "user", "content": content}]
    for again in range(1 + limits.RETRIES):
        if again:
            models.tell("the Planner's reply had no usable plan; asking again")
        reply = models.ask("planner", prompts.system("planner"), messages)
        try:
            return _draft(reply, record)
        except Unusable as problem:
            complaint = str(problem)
        said = "(cut off)" if reply.truncated else reply.text.strip() or "(nothing)"
        messages += [{"role": "assistant", "content": said}, {"role": "user", "content": complaint}]
    if reply.truncated:
        message = f"the Planner's reply was cut off at the model's limit, {1 + limits.RETRIES} times"
        raise Fault("model-truncated", message, "ask for less at once, and add the rest with `pacdsl revise`")
    last = shortened(" ".join(said.split()), 300)
    message = f"the Planner gave no usable plan in {1 + limits.RETRIES} tries. It last said: {last}"
    raise Fault("model-nonsense", message, "word the request another way, or choose another `--planner-model`")


def _task(record: Record) -> str:
    if record.current is None:
        return "Write the plan."
    attempt, last = record.attempt, record.attempts[-1]
    with reporting_in(attempt.unit):
        parts = [
            section("earlier_attempts", evidence.history(record.attempts) if len(record.attempts) > 1 else ""),
            section("plan", evidence.numbered(attempt.text)),
            section("diagnostics", evidence.diagnostics(attempt.found)),
            section("what_the_codes_mean", evidence.documentation(attempt.found)),
            section("built", evidence.outputs(attempt.outputs)),
            section("inventory", evidence.inventory(attempt.inventory)),
            section("expectations", evidence.expectations(attempt.expectations)),
            section("changed_expectations", evidence.changed_expectations(attempt)),
            section("critic", f"{attempt.verdict}\n{attempt.overruled}" if attempt.verdict else ""),
        ]
    if record.asked:
        parts.append(f"The person says: {record.asked}\n\nChange the plan accordingly, and as little else as you can.")
    elif attempt.verdict:
        parts.append("The Critic didn't accept this plan. Revise it.")
    else:
        parts.append("This plan has errors. Repair it.")
    if last.repeats is not None and last.brief == record.brief:
        parts.append(f" Your last reply was the same plan as attempt {last.repeats + 1}, which won't do. Change it.")
    if record.round >= _OTHER_CONSTRUCTION_FROM_ROUND and not record.repairs:
        parts.append(
            f" This is round {record.round} of {record.settings.rounds}, and adjusting this approach hasn't worked."
            " Try another construction for the part that keeps going wrong, with different operations."
        )
    return "".join(parts)


def _draft(reply: Reply, record: Record) -> Draft:
    if reply.truncated:
        raise Unusable("Your reply was cut off. Be briefer: use loops and functions, or edits if there is a plan.")
    said = reply.text.replace("\r\n", "\n")
    note = shortened(_EDIT.sub("", _FENCED.sub("", said)).strip(), _NOTE_CHARACTERS)
    base = None if record.current is None else record.attempt.text
    if base is not None and (edits := _EDIT.findall(said)):
        for old, new in edits:
            base = editing.replaced(base, old, new)
        return Draft(_keeping_hand_work(base, record), note)
    blocks = [(label, body) for _, label, body in _FENCED.findall(said) if body.strip() and not _EDIT.search(body)]
    labelled = [body for label, body in blocks if label == "pac"]
    # Other blocks may quote a line or two. The last whole plan is the model's last word.
    whole = [
        body for body in labelled or [body for _, body in blocks] if re.search(r"^\s*output\b", body, re.MULTILINE)
    ]
    if not whole:
        otherwise = "" if base is None else ", or edits in the form that you were shown"
        raise Unusable(f"Reply with a whole plan, with its `output`, in one block that starts with ```pac{otherwise}.")
    return Draft(whole[-1] if base is None else _keeping_hand_work(whole[-1], record), note)


def _keeping_hand_work(text: str, record: Record) -> str:
    """The person's comments stay unless they speak of comments. Assumptions are the Planner's to keep up to date."""
    theirs = {
        comment
        for old in record.attempts
        if old.author == "person" and not any("comment" in change.lower() for change in record.objective.changes[-1:])
        for comment in editing.comments_of(old.text)
        if not editing.is_assumption(comment)
    }
    return editing.keeping_hand_work(record.attempt.text, text, theirs)
