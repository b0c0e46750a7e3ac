"""A plan as a batch needs it: its parameters, and every file that any variant could read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pacdsl.compiler.builtins import CATALOGUE
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.parameters import describe_parameters
from pacdsl.compiler.step_files import STEP_SUFFIXES, step_file
from pacdsl.dsl.checker import check_plan
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.operators import literal
from pacdsl.dsl.record import descendants
from pacdsl.dsl.source import Location
from pacdsl.dsl.terms import Apply, Binding, Claim, Function, Input, Program, Term
from pacdsl.runtimes.host import LocalHost


class _NotingHost(LocalHost):
    """Keeps each path as it was written, since a copy on another machine must be found under that name."""

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self.named: dict[str, Path] = {}

    def _resolved(self, relative: str, name: str) -> Path:
        path = self.named[relative] = super()._resolved(relative, name)
        return path


class Plan:
    """`fixed` are the `-p` values, which every variant shares. If there are `errors`, no variant could be built."""

    def __init__(self, path: Path, fixed: Mapping[str, str]) -> None:
        self.folder, self.name, self.fixed = path.absolute().parent, path.name, dict(fixed)
        self.host = _NotingHost(self.folder)
        self.source = self.host.plan(self.name)
        self.program = check_plan(self.source, CATALOGUE, self.host, fixed)
        self.unit = self.program.unit
        self.errors = [
            diagnostic._replace(severity="error")
            for diagnostic in self.program.diagnostics
            if diagnostic.severity == "error" or diagnostic.code == "no-output"
        ]
        self.inputs = {parameter.binding.name: parameter for parameter in self.program.inputs}
        self.outputs = {output.name: output.type for output in self.program.outputs}
        self._requires_in_functions = False
        for call in _calls(self.program):
            if isinstance(call.callee, Function):
                self._requires_in_functions |= any(isinstance(statement, Claim) for statement in call.callee.body)
            elif "file" in call.arguments:
                # A missing file is an error only for the variants that read it.
                with suppress(Fault):
                    file = str(literal(call.arguments["file"]))
                    locate = partial(self.host.locate, user=call.span.source)
                    if locate(file).suffix.lower() in STEP_SUFFIXES:
                        step_file(self.host, locate, file)
        self.digests = self.read_digests()

    def read_digests(self) -> dict[str, str | None]:
        """Of the files as they are now, by their paths from the plan's folder. None for one that can't be read."""
        host = LocalHost()
        digests: dict[str, str | None] = dict.fromkeys(self.host.named)
        for name, path in self.host.named.items():
            if os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, it doesn't raise for a name that is too long
                with suppress(Fault):
                    digests[name] = host.digest(path)
        return digests

    def evaluate(self, settings: Mapping[Binding, Callable[[Any], Any]] | None = None) -> Evaluation:
        """As far as is needed to know the parameters, and whether a `require` refuses them."""
        program = self.program if self._requires_in_functions else _up_to_last_constraint(self.program)
        return Evaluation(program, self.host, settings)

    def describe(self, values: Mapping[str, str]) -> list[dict[str, Any]]:
        """The parameters as a report gives them, for a variant whose worker sent none."""
        program = check_plan(self.source, CATALOGUE, self.host, {**self.fixed, **values})
        return describe_parameters(Evaluation(_up_to_last_constraint(program), self.host))

    def rules_out(self, found: Diagnostic) -> bool:
        """Whether this error says that the plan makes no claim about such values."""
        if found.code == "out-of-range" and found.location:
            where = in_plan(found)
            lines = (parameter.statement.span.location().line for parameter in self.inputs.values())
            return not where or (where.file == self.name and where.line in lines)
        return found.code == "require-failed"


def in_plan(found: Diagnostic) -> Location | None:
    """Its place, unless that is in the value given for a parameter."""
    return None if found.location is None or found.location.file.startswith("-p ") else found.location


def _up_to_last_constraint(program: Program) -> Program:
    ends = [
        index + 1
        for index, instruction in enumerate(program.instructions)
        if isinstance(instruction, Input) or (isinstance(instruction, Claim) and instruction.keyword == "require")
    ]
    return program._replace(instructions=program.instructions[: max(ends, default=0)])


def _calls(program: Program) -> Iterator[Apply]:
    """In every branch, and in every function that is called."""
    return (term for term in descendants(program.instructions, Term) if isinstance(term, Apply))
