"""Tries the ends of the parameters' ranges, so that a warning always carries values that really fail."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import Any

from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.showing import show
from pacdsl.compiler.values import UNKNOWN, Range
from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.terms import Binding
from pacdsl.dsl.units import reporting_in

# Evaluation steps for all the trials together, and the fewest and most trials whatever they cost.
_BUDGET = 60_000
_FEWEST, _MOST = 2, 96
# For each parameter that is set, an index into its range's ends or its choices.
Trial = dict[Binding, int]


def range_warnings(usual: Evaluation) -> list[Diagnostic]:
    """`usual` is the plan at its defaults, and has no errors."""
    options = {
        each.binding: len(allowed)
        for each in usual.program.inputs
        if (allowed := usual.allowed.get(each.binding)) not in (None, UNKNOWN)
        and not (isinstance(allowed, Range) and each.binding.type.depth)
    }
    warnings: dict[Any, Diagnostic] = {}
    spent = 0
    for number, trial in enumerate(islice(_trials(options), _MOST)):
        if spent > _BUDGET and number >= _FEWEST:
            break
        evaluation = _try(usual, trial)
        spent += evaluation.machine.steps
        for failure in _failures(evaluation):
            if (failure.code, failure.location) not in warnings:
                warnings[failure.code, failure.location] = _warning(usual, trial, evaluation, failure)
    return list(warnings.values())


def _trials(options: dict[Binding, int]) -> Iterator[Trial]:
    """The two far corners, each end alone, and then every corner or, if there are many, a sample of them."""
    if not options:
        return
    yield dict.fromkeys(options, 0)
    yield {binding: count - 1 for binding, count in options.items()}
    if len(options) > 1:
        yield from ({binding: index} for binding, count in options.items() for index in range(count))
    if len(options) <= 6:
        yield from (dict(zip(options, corner, strict=True)) for corner in product(*map(range, options.values())))
    else:
        from random import Random

        dice = Random(0)
        while True:
            yield {binding: dice.randrange(count) for binding, count in options.items()}


def _try(usual: Evaluation, trial: Trial) -> Evaluation:
    def pick(index: int) -> Callable[[Any], Any]:
        return lambda allowed: allowed[min(index, len(allowed) - 1)] if allowed else UNKNOWN

    settings = {binding: pick(index) for binding, index in trial.items()}
    return Evaluation(usual.program, usual.machine.host, settings, watch=usual.machine.watch)


def _failures(evaluation: Evaluation) -> list[Diagnostic]:
    """None if a `require`, or another parameter's range, rules these values out."""
    errors = [each for each in evaluation.diagnostics if each.severity == "error"]
    parameters = [each.statement.span.location().line for each in evaluation.program.inputs] if errors else []
    for each in errors:
        if each.code == "require-failed" or (
            each.code == "out-of-range" and each.location and each.location.line in parameters
        ):
            return []
    return [each for each in errors if each.code not in ("expect-failed", "limit")]


def _warning(usual: Evaluation, trial: Trial, evaluation: Evaluation, failure: Diagnostic) -> Diagnostic:
    # Put back each parameter that has no part in the failure.
    for binding in list(trial) if len(trial) > 1 else ():
        fewer = {other: index for other, index in trial.items() if other is not binding}
        retried = _try(usual, fewer)
        if same := [
            each for each in _failures(retried) if (each.code, each.location) == (failure.code, failure.location)
        ]:
            trial, evaluation, failure = fewer, retried, same[0]
    with reporting_in(usual.program.unit):
        values = ", ".join(f"{each.name}={show(evaluation.values[each], each.type)}" for each in trial)
    hint = "narrow the range, or rule these values out with `require`"
    return failure._replace(
        severity="warning", code="fails-in-range", message=f"with {values}: {failure.message}", hint=hint
    )
