"""What the colours of `gradient` stand for, read from the way in which a plan works out its argument."""

from __future__ import annotations

import re
from collections import defaultdict
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.interpreter import Stopped
from pacdsl.compiler.values import UNKNOWN, GradientColor
from pacdsl.dsl import terms
from pacdsl.dsl.record import descendants
from pacdsl.dsl.terms import Binding, Term
from pacdsl.dsl.units import shown_unit


class ColorScale(NamedTuple):
    """`start` and `end` are the values at 0 and at 1, in `unit`. If `clamped`, those beyond look the same."""

    label: str
    start: float
    end: float
    unit: str = ""
    clamped: bool = False


class _Reading(NamedTuple):
    """The gradient goes from 0 to 1 as `subject` goes from `start` to `end`."""

    subject: Term
    start: float
    end: float
    clamped: bool = False


class ColorScales:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._known: dict[tuple[Term, str | None], ColorScale] = {}

    def of(self, color: GradientColor) -> ColorScale:
        if (key := (color.argument, color.label)) not in self._known:
            subject, start, end, clamped = self._traced(_Reading(color.argument, 0.0, 1.0))
            size, unit = shown_unit(subject.type.dimension, self._evaluation.program.unit)
            self._known[key] = ColorScale(color.label or self._name(subject), start / size, end / size, unit, clamped)
        return self._known[key]

    @cached_property
    def _sources(self) -> dict[Binding, Term]:
        """The term that gives each name its value, where there is only one. A loop's variable has its list."""
        instructions = self._evaluation.program.instructions
        found: defaultdict[Binding, list[Term | None]] = defaultdict(list)
        for step in descendants(instructions, (Term, terms.Define, terms.Iterate)):
            if isinstance(step, terms.Define):
                found[step.binding].append(step.value)
            elif isinstance(step, terms.Iterate):
                for variable, items in zip(step.variables, step.lists, strict=True):
                    found[variable].append(items)
            elif isinstance(step, terms.Apply) and isinstance(step.callee, terms.Function):
                for binding, default in step.callee.parameters:
                    found[binding].append(step.arguments.get(binding.name, default))
        return {binding: given[0] for binding, given in found.items() if len(given) == 1 and given[0]}

    def _name(self, term: Term) -> str:
        """A member of a list is called by the list's name. A plain number has none."""
        if not any(isinstance(part, terms.Read | terms.Apply) for part in descendants(term, Term)):
            return ""
        source = self._sources.get(term.binding) if isinstance(term, terms.Read) else None
        if isinstance(source, terms.Read) and source.type.depth > term.type.depth:
            term = source
        return re.sub(r"(?<=[\w\]])\[\w+\]", "", term.span.one_line)

    def _traced(self, reading: _Reading) -> _Reading:
        """Undoes each step that only shifts, scales or clamps, by amounts that are the same throughout the plan."""
        term, start, end, clamped = reading
        # A name is looked behind only while it holds the fraction itself.
        if {start, end} == {0, 1} and not any(term.type.dimension) and (behind := self._behind(term)):
            # What is written in place says more than what it stands for, unless that has other values.
            traced = self._traced(reading._replace(subject=behind))
            return reading if traced[1:] == reading[1:] else traced
        inner: _Reading | None = None
        match term:
            case terms.Convert(value=value) if value.type.dimension == term.type.dimension:
                inner = reading._replace(subject=value)
            case terms.Apply(callee=callee, arguments={"x": x, "lo": lo, "hi": hi}) if callee.signature.name == "clamp":
                if {self._fixed(lo), self._fixed(hi)} == {start, end}:
                    inner = _Reading(x, start, end, True)
            case terms.Apply(callee=callee, arguments={"x": x, "from": source, "to": target}) if (
                callee.signature.name == "remap"
            ):
                if (old := self._fixed(source)) and (new := self._fixed(target)) and new.min != new.max:
                    ratio = (old.max - old.min) / (new.max - new.min)
                    inner = _Reading(x, old.min + (start - new.min) * ratio, old.min + (end - new.min) * ratio, clamped)
            case terms.Operate(operation="+" | "-" | "*" | "/" as operation, operands=(left, right)):
                inner = self._undone(reading, operation, left, right)
        return self._traced(inner) if inner and inner.start != inner.end else reading

    def _behind(self, term: Term) -> Term | None:
        """The term that a name, a call, a list or a member of one takes its numbers from."""
        match term:
            case terms.Read(binding=binding):
                return self._sources.get(binding)
            case terms.Apply(callee=terms.Function(plan=None, result=result)) | terms.Loop(element=result):
                return result
            case terms.Operate(operation="index", operands=(items, _)):
                return items
        return None

    def _undone(self, reading: _Reading, operation: str, left: Term, right: Term) -> _Reading | None:
        if (amount := self._fixed(right)) is not None:
            subject, sign = left, 1
        elif operation != "/" and (amount := self._fixed(left)) is not None:
            subject, sign = right, -1 if operation == "-" else 1
        else:
            return None
        loses_its_unit = any(reading.subject.type.dimension) and not any(subject.type.dimension)
        if loses_its_unit or (operation == "*" and not amount):
            return None
        factor = amount if operation == "/" else 1 / amount if operation == "*" else sign
        shift = {"+": -amount, "-": amount}.get(operation, 0)
        return _Reading(subject, reading.start * factor + shift, reading.end * factor + shift, reading.clamped)

    def _fixed(self, term: Term) -> Any:
        """Its value, if it reads only the plan's own steps and parameters; else None."""
        evaluation = self._evaluation
        machine = copy(evaluation.machine)
        machine.values, machine.steps = dict(machine.values), 0
        machine.begin("", lenient=True)
        try:
            value = machine.evaluate(term)
        except Stopped:
            return None
        own = {step.binding for step in evaluation.program.instructions if not isinstance(step, terms.Claim)}
        return value if value is not UNKNOWN and machine.reads <= own else None
