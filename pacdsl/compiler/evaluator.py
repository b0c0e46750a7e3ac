"""Evaluates a plan's statements in order: first with no kernel, and then again where one was needed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pacdsl.compiler.comparisons import holds
from pacdsl.compiler.display import show
from pacdsl.compiler.interpreter import Compared, Machine, Oracle, Stopped, Watch
from pacdsl.compiler.uses import Use
from pacdsl.compiler.values import UNKNOWN, Range, leaves
from pacdsl.dsl import terms, types
from pacdsl.dsl.dependencies import reached
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.host import Host
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Binding, Claim, Define, Input, Instruction, Program, Result, Term
from pacdsl.dsl.units import reporting_in


class Expectation(NamedTuple):
    """`ok` is None when it couldn't be measured. `measured` is in mm; `shown` is in the plan's unit, and says so."""

    claim: Claim
    ok: bool | None
    measured: str
    shown: str
    # If it failed, the key of the measurement that decided it.
    blamed: str | None = None


class _Outcome(NamedTuple):
    found: list[Diagnostic]
    reads: set[Binding]
    incomplete: bool


class Evaluation:
    """`settings` pick parameters' values from what each allows. `keep_uses` lets the graph be built afterwards."""

    def __init__(
        self,
        program: Program,
        host: Host,
        settings: Mapping[Binding, Callable[[Any], Any]] | None = None,
        *,
        keep_uses: bool = False,
        watch: Watch | None = None,
        machine: Machine | None = None,
    ) -> None:
        self.program = program
        self.machine = machine or Machine(host, keep_uses=keep_uses, watch=watch)
        self.values = self.machine.values
        self.uses = self.machine.uses
        self.allowed: dict[Binding, Any] = {}
        self.expectations: dict[int, Expectation] = {}
        self._settings = settings or {}
        self._keep_uses = keep_uses
        self._outcomes: dict[int, _Outcome] = {}
        self.stopped: Diagnostic | None = None
        self._run()

    def resume(self, oracle: Oracle) -> None:
        """Evaluates what was waiting for a measurement."""
        self.machine.oracle = oracle
        self.machine.steps = 0
        self._run()

    @property
    def live(self) -> set[Binding]:
        """What the results were really made from. A step that only an untaken branch reads is not among them."""
        reads: dict[Binding, set[Binding]] = {}
        roots: set[Binding] = set()
        for index, outcome in self._outcomes.items():
            instruction = self.program.instructions[index]
            if isinstance(instruction, Define | Input):
                reads[instruction.binding] = outcome.reads
            else:
                roots |= outcome.reads
        return reached(roots, reads)

    @property
    def reads(self) -> set[Binding]:
        """All that any statement read."""
        return {binding for outcome in self._outcomes.values() for binding in outcome.reads}

    @property
    def incomplete(self) -> bool:
        """Whether some statement is waiting for a measurement."""
        return any(outcome.incomplete for outcome in self._outcomes.values())

    @property
    def diagnostics(self) -> list[Diagnostic]:
        found = [self.stopped] if self.stopped else []
        if any(outcome.found for outcome in self._outcomes.values()):
            answerable = self.live | self.program.unused
            # Where a value is unknown, so is what it would have read.
            doubtful = reached(
                binding for binding in answerable if self.values.get(binding) is UNKNOWN and binding.type.is_error
            )
            for index, outcome in self._outcomes.items():
                instruction = self.program.instructions[index]
                if not isinstance(instruction, Define) or any(
                    instruction.binding in bindings for bindings in (answerable, doubtful)
                ):
                    found += outcome.found
        return found

    def _run(self) -> None:
        machine = self.machine
        waiting: set[Binding] = set()
        with reporting_in(self.program.unit):
            for index, instruction in enumerate(self.program.instructions):
                if index in self._outcomes and not self._outcomes[index].incomplete:
                    continue
                binding = None if isinstance(instruction, Claim) else instruction.binding
                if machine.oracle and binding in self.program.unused and isinstance(instruction, Define):
                    continue
                expecting = isinstance(instruction, Claim) and instruction.keyword == "expect"
                machine.begin(binding.name if binding else "", lenient=expecting)
                try:
                    self._carry_out(index, instruction)
                except Stopped as stop:
                    self.stopped = stop.diagnostic
                    return
                except RecursionError:
                    self.stopped = Fault("limit", "the plan's calls and brackets nest too deeply").at(
                        _span(instruction)
                    )
                    return
                incomplete = machine.unmeasured or not waiting.isdisjoint(machine.reads)
                self._outcomes[index] = _Outcome(machine.found, machine.reads, incomplete)
                if incomplete and binding:
                    waiting.add(binding)

    def _carry_out(self, index: int, instruction: Instruction) -> None:
        machine = self.machine
        if isinstance(instruction, Result):
            machine.reads.add(instruction.binding)
        elif isinstance(instruction, Claim):
            if instruction.keyword == "require":
                machine.require(instruction)
            else:
                self.expectations[index] = self._expect(instruction)
        else:
            binding = instruction.binding
            if isinstance(instruction, Input):
                self._set(instruction)
            else:
                self.values[binding] = machine.evaluate(instruction.value)
                machine.definitions[binding] = instruction.value
            if self._keep_uses and binding.type.holds_geometry:
                self._name(binding)

    def _name(self, binding: Binding) -> None:
        self.uses.name(binding.name, self.values[binding])

    def _set(self, parameter: Input) -> None:
        machine, binding = self.machine, parameter.binding
        allowed = self.allowed[binding] = machine.evaluate(parameter.allowed) if parameter.allowed else None
        if binding not in self._settings:
            value = machine.evaluate(parameter.value)
        else:
            value = self._settings[binding](allowed) if allowed is not UNKNOWN else UNKNOWN
            if self._keep_uses and binding.type.holds_geometry:
                term = terms.Read(parameter.statement.name.span, binding.type, binding)
                self.uses.record(value, Use(term, "param", {}, (), binding.name, lenient=False))
        self.values[binding] = value
        if not parameter.allowed or allowed is None or allowed is UNKNOWN or value is UNKNOWN:
            return
        if isinstance(allowed, Range):
            of_type = binding.type.innermost
            fits = all(
                holds(">=", leaf, allowed.min, of_type, None) and holds("<=", leaf, allowed.max, of_type, None)
                for leaf in leaves(value)
            )
        else:
            fits = any(holds("==", value, choice, binding.type, None) for choice in allowed)
        if not fits:
            where = "outside" if isinstance(allowed, Range) else "not one of"
            shown = show(allowed, parameter.allowed.type, whole=True)
            message = f"`{binding.name}` is {show(value, binding.type)}, {where} {shown}"
            span = (
                parameter.value.span
                if parameter.value.span.source.origin is parameter.value.span.source
                else binding.span
            )
            assert span
            machine.fail(Fault("out-of-range", message, "choose a value that it allows, or allow more"), span)

    def _expect(self, claim: Claim) -> Expectation:
        machine = self.machine
        result = machine.evaluate(claim.condition)
        if result is UNKNOWN:
            return Expectation(claim, None, "?", "?")
        direct = _direct_comparisons(claim.condition)
        compared = [comparison for comparison in machine.compared if comparison.term in direct]
        with reporting_in("mm"):
            measured = _subjects(compared, result, bare=True)
        shown = _subjects(compared, result, bare=False)
        if result:
            return Expectation(claim, result, measured, shown)
        blame = machine.blame(claim.condition)
        hint = machine.failure(
            blame, already_told=[comparison.term.operands[comparison.term.subject] for comparison in compared]
        )
        message = machine.claim_message(claim) + f": measured {shown}" * bool(compared) + blame.words
        machine.fail(Fault("expect-failed", message, hint, place=blame.place), claim.condition.span)
        return Expectation(claim, result, measured, shown, blame.measurement)


def _direct_comparisons(condition: Term) -> list[Term]:
    """Those that are joined only by `and`, `or`, `not` and `if`."""
    if isinstance(condition, terms.Choose):
        parts = (condition.condition, condition.then, condition.otherwise)
        return [comparison for part in parts for comparison in _direct_comparisons(part)]
    if isinstance(condition, terms.Operate) and condition.operation == "not":
        return _direct_comparisons(condition.operands[0])
    return [condition]


def _subjects(compared: list[Compared], result: bool, *, bare: bool) -> str:
    shown = [show(values[term.subject], term.operands[term.subject].type, bare=bare) for term, values, *_ in compared]
    return ", ".join(shown) or show(result, types.BOOL)


def _span(instruction: Instruction) -> Span | None:
    return instruction.span if isinstance(instruction, Claim | Result) else instruction.binding.span
