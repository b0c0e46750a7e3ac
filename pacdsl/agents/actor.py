"""The Actor: checks, builds, measures and exports. It asks no model, and the cache spares what is unchanged."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from pacdsl.agents.promises import promises_of
from pacdsl.agents.record import Attempt
from pacdsl.agents.settings import Settings
from pacdsl.compiler.builtins import CATALOGUE
from pacdsl.compiler.checking import Checked, check
from pacdsl.dsl import types
from pacdsl.dsl.checker import check_plan
from pacdsl.dsl.dependencies import reached
from pacdsl.dsl.diagnostics import Fault, has_errors
from pacdsl.dsl.fixes import with_certain_fixes
from pacdsl.dsl.terms import Define, Program
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.messages import Product, Report, Request, diagnostics_of
from pacdsl.runtimes.worker.settings import base_request

Runner = Callable[[Request], Report]
# No change to the plan can mend these.
NOT_THE_PLANS_FAULT = {
    "missing-library",
    "cancelled",
    "rhino-settings",
    "rhino-unreachable",
    "rhino-key",
    "rhino-protocol",
}


class Checkpoint(NamedTuple):
    """The model after `number` of `total` steps: those that no later one has yet used. It ends on `line`."""

    number: int
    total: int
    steps: tuple[str, ...]
    line: int


class Checker:
    """Texts are treated as if they were the file `plan`, and may read nothing outside `root`."""

    def __init__(self, plan: Path, root: Path | None) -> None:
        self.plan, self._root = plan, (root or plan.parent).absolute()

    def checked(self, text: str, parameters: Mapping[str, str] | None = None, *, ranges: bool = True) -> Checked:
        host = LocalHost(self.plan.parent, self._root)
        return check(host.plan(self.plan.name, text), host, parameters, to_build=not ranges)

    def program(self, text: str) -> Program:
        """Its names and types alone, which take a fraction of the time that its values may."""
        host = LocalHost(self.plan.parent, self._root)
        return check_plan(host.plan(self.plan.name, text), CATALOGUE, host, {})

    def mended(self, text: str) -> str:
        """With the fixes that are certain, which are not worth a model's call."""
        return with_certain_fixes(text, self.plan.name, lambda changed: self.checked(changed).diagnostics)

    def check(self, attempt: Attempt) -> None:
        checked = self.checked(attempt.text)
        found = [
            diagnostic._replace(severity="error") if diagnostic.code == "no-output" else diagnostic
            for diagnostic in checked.diagnostics
        ]
        attempt.diagnostics = [diagnostic.to_json() for diagnostic in found]
        attempt.checked, attempt.unit = not has_errors(found), checked.program.unit
        attempt.promises = promises_of(checked)


class Actor(Checker):
    def __init__(self, plan: Path, root: Path | None, settings: Settings, runner: Runner) -> None:
        super().__init__(plan, root)
        self._settings, self._runner = settings, runner

    def build(self, attempt: Attempt) -> None:
        started = monotonic()
        report = self.run(attempt.text, {"inventory": product("inventory")})
        # Only the check tries the ends of the parameters' ranges.
        found = [*diagnostics_of(report), *attempt.found]
        attempt.diagnostics = [diagnostic.to_json() for diagnostic in dict.fromkeys(found)]
        attempt.outputs = [
            {key: value for key, value in output.items() if key != "items"} | {"members": len(output.get("items", ()))}
            for output in report["outputs"]
        ]
        attempt.expectations = report["expectations"]
        attempt.inventory = report.get("products", {}).get("inventory", [])
        attempt.built, attempt.seconds = True, round(monotonic() - started, 3)

    def run(
        self,
        text: str,
        products: dict[str, Product] | None = None,
        *,
        trace: bool = False,
        files: Sequence[str] = (),
        optional: bool = False,
    ) -> Report:
        report = self._runner(
            {
                **base_request(self._settings.runtime, cache=self._settings.cache, timeout=self._settings.timeout),
                "plan": self.plan.name,
                "source": text,
                "directory": str(self.plan.parent.absolute()),
                "root": str(self._root),
                "products": products or {},
                "trace": trace,
                "files": list(files),
                "files_optional": optional,
            }
        )
        for diagnostic in report["diagnostics"]:
            if diagnostic["code"] in NOT_THE_PLANS_FAULT:
                raise Fault(diagnostic["code"], diagnostic["message"], diagnostic["hint"])
        return report

    def geometry_steps(self, text: str) -> list[str]:
        return [step.binding.name for step in _geometry_steps(self.program(text))]

    def checkpoints(self, text: str, every: int) -> list[Checkpoint]:
        """The finished model is not among them."""
        program = self.program(text)
        needed = reached(program.outputs)
        steps = [step for step in _geometry_steps(program) if step.binding in needed]
        found = []
        for number in range(every, len(steps), every):
            so_far = [step.binding for step in steps[:number]]
            used = reached(read for step in so_far for read in step.reads)
            standing = tuple(step.name for step in so_far if step not in used)
            found.append(Checkpoint(number, len(steps), standing, steps[number - 1].value.span.location().end_line))
        return found


def product(function: str, **arguments: Any) -> Product:
    return {"function": f"pacdsl.agents.inspection:{function}", "arguments": arguments, "despite_errors": True}


def _geometry_steps(program: Program) -> list[Define]:
    return [step for step in program.own_steps if step.binding.type.innermost in types.GEOMETRY]
