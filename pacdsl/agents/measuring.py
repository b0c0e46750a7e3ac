"""Answers to a model's questions about a plan. Each is an expression, which is built as one more output."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pacdsl.agents import editing, evidence
from pacdsl.agents.actor import Actor
from pacdsl.agents.editing import Unusable
from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.units import reporting_in
from pacdsl.runtimes.messages import diagnostics_of

_MOST_ERRORS = 3


def measure(actor: Actor, text: str, expressions: Sequence[str]) -> str:
    """A line for each expression, with its value or its error. They share a run, since that takes most of the time."""
    prefix = editing.unused_name("measured", text)
    asked = {f"{prefix}{number}": expression for number, expression in enumerate(expressions)}
    answers, waiting = {}, {}
    for name, expression in asked.items():
        try:
            waiting[name] = editing.one_expression(expression)
        except Unusable as problem:
            answers[name] = f"error: {problem}"
    program = actor.program(_with_steps(text, waiting))
    for step in program.own_steps:
        # Bounds can't be an output, but its corners can.
        if (name := step.binding.name) in waiting and step.binding.type.name == "Bounds":
            waiting[name] = f"[({waiting[name]}).min, ({waiting[name]}).max]"
    with reporting_in(program.unit):
        while waiting:
            answers |= _answers(actor, text, waiting)
            waiting = {name: expression for name, expression in waiting.items() if name not in answers}
    return "\n".join(f"{expression}: {answers[name]}" for name, expression in asked.items())


def _answers(actor: Actor, text: str, expressions: Mapping[str, str]) -> dict[str, str]:
    """At least one answer, by name. One expression's error may keep the others from being built in this run."""
    report = actor.run(_with_steps(text, expressions, "output "))
    errors = [found for found in diagnostics_of(report) if found.severity == "error"]
    built = {output["name"]: output for output in report["outputs"]}
    answers = {}
    for line, name in enumerate(expressions, start=text.count("\n") + 2):
        if name in built:
            answers[name] = evidence.figures(built[name])
        elif own := [error for error in errors if error.location and error.location[:2] == (actor.plan.name, line)]:
            answers[name] = _worded(own)
    if answers or len(expressions) == 1:
        return answers or dict.fromkeys(expressions, _worded(errors))
    # No error is on an expression's own line, so only a run for each can tell which of them it hinders.
    return {name: _answers(actor, text, {name: expression})[name] for name, expression in expressions.items()}


def _with_steps(text: str, expressions: Mapping[str, str], keyword: str = "") -> str:
    return text + "".join(f"\n{keyword}{name} = {expression}" for name, expression in expressions.items()) + "\n"


def _worded(errors: Sequence[Diagnostic]) -> str:
    return "; ".join(
        f"error: {error.message}" + f" ({error.hint})" * bool(error.hint) for error in errors[:_MOST_ERRORS]
    )
