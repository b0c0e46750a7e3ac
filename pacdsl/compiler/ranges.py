"""Tries the ends of the parameters' ranges, so that a warning always carries values that really fail."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product
from typing import Any, NamedTuple

from pacdsl.compiler.display import show
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.values import UNKNOWN, Query, Range, Shape
from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.terms import Binding, Define, Input, Instruction
from pacdsl.dsl.units import reporting_in

# Evaluation steps for all the trials together, and the fewest and most trials whatever they cost.
_BUDGET = 60_000
_FEWEST, _MOST = 2, 96
# For each parameter that is set, an index into its range's ends or its choices.
Trial = dict[Binding, int]


class _Done(NamedTuple):
    """A statement as one trial evaluated it. `inputs` are the earlier names that it read, each with its essence."""

    inputs: list[tuple[Binding, Any]]
    value: Any
    found: list[Diagnostic]


class _Trial(Evaluation):
    """The plan at other values. A statement whose inputs are as in an earlier trial isn't evaluated again."""

    def __init__(self, usual: Evaluation, trial: Trial, earlier: dict[int, list[_Done]]) -> None:
        self._earlier = earlier
        self._essences: dict[Binding, Any] = {}
        settings = {binding: partial(_pick, index) for binding, index in trial.items()}
        super().__init__(usual.program, usual.machine.host, settings, watch=usual.machine.watch)

    def _carry_out(self, index: int, instruction: Instruction) -> None:
        machine, essences = self.machine, self._essences
        binding = instruction.binding if isinstance(instruction, Define | Input) else None
        for done in self._earlier.setdefault(index, []):
            if all(essences.get(name) == essence for name, essence in done.inputs):
                machine.steps += 1
                machine.found, machine.reads = done.found, {name for name, _ in done.inputs}
                if binding:
                    self.values[binding] = done.value
                break
        else:
            super()._carry_out(index, instruction)
            if not isinstance(instruction, Input):
                inputs = [(name, essences[name]) for name in machine.reads if name in essences]
                self._earlier[index].append(_Done(inputs, binding and self.values[binding], machine.found))
        if binding:
            essences[binding] = _essence(self.values[binding])


def _pick(index: int, allowed: Any) -> Any:
    return allowed[min(index, len(allowed) - 1)] if allowed else UNKNOWN


def _essence(value: Any) -> Any:
    """What later steps can tell of a value. With no kernel, only its style tells one shape from another."""
    if type(value) is list:
        return list(map(_essence, value))
    if type(value) is dict:
        return {name: _essence(field) for name, field in value.items()}
    return value.selector if isinstance(value, Query) else (value.style,) if isinstance(value, Shape) else value


def range_warnings(usual: Evaluation) -> list[Diagnostic]:
    """`usual` is the plan at its defaults, and has no errors."""
    options = {
        parameter.binding: len(allowed)
        for parameter in usual.program.inputs
        if (allowed := usual.allowed.get(parameter.binding)) not in (None, UNKNOWN)
        and not (isinstance(allowed, Range) and parameter.binding.type.depth)
    }
    warnings: dict[Any, Diagnostic] = {}
    spent, run = 0, partial(_Trial, usual, earlier={})
    for number, trial in enumerate(islice(_trials(options), _MOST)):
        if spent > _BUDGET and number >= _FEWEST:
            break
        evaluation = run(trial)
        spent += evaluation.machine.steps
        for failure in _failures(evaluation):
            if (failure.code, failure.location) not in warnings:
                warnings[failure.code, failure.location] = _warning(run, trial, evaluation, failure)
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


def _failures(evaluation: Evaluation) -> list[Diagnostic]:
    """Empty if a `require`, or another parameter's range, rules these values out."""
    errors = [diagnostic for diagnostic in evaluation.diagnostics if diagnostic.severity == "error"]
    parameters = [parameter.statement.span.location().line for parameter in evaluation.program.inputs] if errors else []
    for error in errors:
        if error.code == "require-failed" or (
            error.code == "out-of-range" and error.location and error.location.line in parameters
        ):
            return []
    return [error for error in errors if error.code not in ("expect-failed", "limit")]


def _warning(
    run: Callable[[Trial], Evaluation], trial: Trial, evaluation: Evaluation, failure: Diagnostic
) -> Diagnostic:
    # Put back each parameter that has no part in the failure.
    for binding in list(trial) if len(trial) > 1 else ():
        fewer = {other: index for other, index in trial.items() if other is not binding}
        retried = run(fewer)
        if same := [
            diagnostic
            for diagnostic in _failures(retried)
            if (diagnostic.code, diagnostic.location) == (failure.code, failure.location)
        ]:
            trial, evaluation, failure = fewer, retried, same[0]
    with reporting_in(evaluation.program.unit):
        values = ", ".join(f"{binding.name}={show(evaluation.values[binding], binding.type)}" for binding in trial)
    hint = "narrow the range, or rule these values out with `require`"
    return failure._replace(
        severity="warning", code="fails-in-range", message=f"with {values}: {failure.message}", hint=hint
    )
