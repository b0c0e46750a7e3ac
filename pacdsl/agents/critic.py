"""The Critic: a model that is shown the evidence, may ask for more, and gives a verdict that code then vets."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence

from pydantic import BaseModel

from pacdsl.agents import editing, evidence, images, limits, prompts
from pacdsl.agents.actor import Actor, Checkpoint, product
from pacdsl.agents.critic_tools import Look, Measure, Zoom, parsed, tool_of
from pacdsl.agents.editing import Unusable
from pacdsl.agents.evidence import section
from pacdsl.agents.measuring import measure
from pacdsl.agents.models import CACHED, Block, Models, text_block
from pacdsl.agents.record import Attempt, Objective, digest
from pacdsl.agents.verdicts import Verdict
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.units import reporting_in

_MOST_CALLS_A_TURN = 6


class Critic:
    """Judges one attempt. `earlier` are those before it, and `original` the plan that is being revised."""

    def __init__(
        self,
        models: Models,
        actor: Actor,
        attempt: Attempt,
        objective: Objective,
        pictures: Mapping[str, bytes],
        *,
        vision: bool,
        tell: Callable[[str], None],
        earlier: Sequence[Attempt] = (),
        original: str | None = None,
    ) -> None:
        self._models, self._actor, self._attempt, self._objective = models, actor, attempt, objective
        self._pictures, self._vision, self._earlier, self._original = pictures, vision, earlier, original
        self._tell = tell

    def judge(self, every: int, passed: list[str]) -> tuple[Verdict, str]:
        """The verdict, and the reason if it had to be overruled. With `every`, the model is first judged after each so
        many steps. `passed` remembers the starts that were sound, which later lines can't change."""
        text = self._attempt.text
        with reporting_in(self._attempt.unit):
            for checkpoint in self._actor.checkpoints(text, every) if every and not self._attempt.errors else ():
                start = digest(" ".join(editing.code_of("\n".join(text.split("\n")[: checkpoint.line]))))
                if start not in passed:
                    self._tell(f"Critic, judging after step {checkpoint.number} of {checkpoint.total}")
                    verdict, overruled = self._converse(checkpoint)
                    if verdict.decision != "continue":
                        return verdict.model_copy(update={"allowed_changes": []}), overruled
                    passed.append(start)
            self._tell("Critic, judging")
            return self._converse(None)

    def _case(self, checkpoint: Checkpoint | None) -> list[Block]:
        attempt, steps = self._attempt, checkpoint.steps if checkpoint else ()
        wanted = {name: product(name, steps=steps) for name in ["inventory", *["pictures"] * self._vision]}
        report = self._actor.run(attempt.text, wanted, trace=True)
        products = report.get("products", {})
        trace = [step for step in report["trace"] if not checkpoint or step["line"] <= checkpoint.line]
        text = evidence.objective(self._objective) + section("earlier_attempts", evidence.history(self._earlier))
        text += section("plan", evidence.numbered(attempt.text))
        text += section("planners_note", attempt.note)
        if self._original is not None:
            text += section(
                "changes_to_the_persons_plan", shortened(editing.diff(self._original, attempt.text, "plan"), 20_000)
            )
        text += f"Coordinates are in {attempt.unit}.\n\n" + section("trace", evidence.trace(trace, attempt.found))
        text += section("inventory", evidence.inventory(products.get("inventory", attempt.inventory)))
        if checkpoint:
            task = (
                f"This is the model after step {checkpoint.number} of {checkpoint.total}, which ends on line"
                f" {checkpoint.line}. Judge only the steps so far. Decide `continue` if they are a sound start on the"
                " request: what later lines add or remove is no fault yet."
            )
        else:
            text += section("outputs", evidence.outputs(attempt.outputs))
            text += section("expectations", evidence.expectations(attempt.expectations) or "The plan has none.")
            text += section("changed_expectations", evidence.changed_expectations(attempt))
            text += section("diagnostics", evidence.diagnostics(attempt.found))
            task = "Judge the model."
            task += " It has errors, so it can't be accepted: say how to mend it." * bool(attempt.errors)
        if not products:
            text += "The trace and the pictures couldn't be made in the time and memory allowed.\n"
        drawn = [block for picture in products.get("pictures", ()) for block in _shown(picture)]
        return [*images.blocks(self._pictures), text_block(text), *drawn, text_block(task) | CACHED]

    def _converse(self, checkpoint: Checkpoint | None) -> tuple[Verdict, str]:
        messages: list[Block] = [{"role": "user", "content": self._case(checkpoint)}]
        kinds: list[type[BaseModel]] = [Verdict, Measure, *[Look] * self._vision, *[Zoom] * bool(self._pictures)]
        tools = [tool_of(kind) for kind in kinds]
        wasted, objected, complaint = 0, False, ""
        for turn in range(1, limits.CRITIC_TURNS + 1):
            reply = self._models.ask("critic", prompts.system("critic"), messages, tools)
            calls = [] if reply.truncated else reply.tool_calls
            results: list[Block] = []
            for number, call in enumerate(calls):
                try:
                    if number >= _MOST_CALLS_A_TURN:
                        raise Unusable(f"At most {_MOST_CALLS_A_TURN} calls are answered in a turn.")
                    asked = parsed(call, kinds)
                    if not isinstance(asked, Verdict):
                        answer = self._answer(asked)
                        if len(json.dumps([messages, results, answer])) > limits.MESSAGE_BYTES:
                            raise Unusable("There is no room for more pictures. Call `verdict` with what you have.")
                        results.append(_result(call, answer))
                        continue
                    if any(other.get("name") != "verdict" for other in calls):
                        raise Unusable("Give the verdict on its own, once you have seen what you asked for.")
                    if not (objection := self._objection(asked, final=checkpoint is None)):
                        return asked, ""
                    if objected or (self._attempt.errors and asked.decision == "continue"):
                        overruled = f"`{asked.decision}` was overruled. {objection}"
                        return asked.model_copy(update={"decision": "revise"}), overruled
                    objected = True
                    raise Unusable(f"{objection} Call `verdict` again.")
                except Unusable as problem:
                    complaint = str(problem)
                    results.append(_result(call, [text_block(complaint)]) | {"is_error": True})
            if not calls:
                complaint = f"It said: {shortened(reply.text, 300)}"
                results = [text_block("Be briefer. " * reply.truncated + "Answer by calling the `verdict` tool.")]
            if all(result.get("is_error") or result["type"] == "text" for result in results):
                if (wasted := wasted + 1) > limits.RETRIES:
                    break
                self._tell("the Critic's reply had no usable verdict; asking again")
            if turn >= limits.CRITIC_TURNS - 2:
                results.append(text_block("There is no time for more evidence. Call `verdict` now."))
            said = reply.content if calls else "(cut off)" if reply.truncated else reply.text.strip() or "(nothing)"
            messages += [{"role": "assistant", "content": said}, {"role": "user", "content": results}]
        hint = "try again, or choose a `--critic-model` that can call tools"
        if reply.truncated:
            raise Fault("model-truncated", "the Critic's reply was cut off at the model's limit", hint)
        raise Fault("model-nonsense", f"the Critic gave no usable verdict in {turn} turns. {complaint}".strip(), hint)

    def _objection(self, verdict: Verdict, *, final: bool) -> str | None:
        attempt = self._attempt
        if verdict.decision == "retry":
            return self._objection_to_values(verdict)
        if verdict.decision == "abort":
            return None if verdict.question.strip() else "`abort` needs a `question` for the person."
        if verdict.decision == "revise":
            return None
        if attempt.errors:
            return "A plan with an error can't be accepted."
        if any(finding.severity == "major" for finding in verdict.findings):
            return "A plan with a major finding can't be accepted."
        unallowed = [
            str(number)
            for number, breach in enumerate(attempt.breaches, start=1)
            if final and not breach.allowed and number not in verdict.allowed_changes
        ]
        if unallowed:
            return (
                f"A plan can't be accepted while changes to its expectations are not allowed: {', '.join(unallowed)}."
            )
        return None

    def _objection_to_values(self, verdict: Verdict) -> str | None:
        try:
            text = editing.with_defaults(self._attempt.text, verdict.literals)
        except Unusable as problem:
            return str(problem)
        if editing.code_of(text) in [editing.code_of(tried.text) for tried in (*self._earlier, self._attempt)]:
            return "`retry` needs `parameters` with values that haven't been tried."
        errors = [found.message for found in self._actor.checked(text).diagnostics if found.severity == "error"]
        return f"With those values the plan fails its check: {errors[0]}." if errors else None

    def _answer(self, asked: BaseModel) -> list[Block]:
        text = self._attempt.text
        if isinstance(asked, Measure):
            return [text_block(measure(self._actor, text, asked.expressions))]
        if isinstance(asked, Zoom):
            return images.jpeg_blocks(f"That part of image {asked.image}:", asked.enlarged([*self._pictures.values()]))
        assert isinstance(asked, Look)
        wanted = asked.product(self._actor, text, self._attempt.unit)
        drawn = self._actor.run(text, {"look": wanted}).get("products", {}).get("look")
        return _shown(drawn or {"caption": "That picture couldn't be drawn."})


def _shown(picture: Mapping[str, str]) -> list[Block]:
    return (
        images.captioned(picture["caption"], picture["png"]) if "png" in picture else [text_block(picture["caption"])]
    )


def _result(call: Block, content: list[Block]) -> Block:
    return {"type": "tool_result", "tool_use_id": call.get("id"), "content": content}
