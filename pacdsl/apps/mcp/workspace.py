"""The root folder, and the building of plans in it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pacdsl.agents.actor import Actor, Runner
from pacdsl.agents.editing import unused_name
from pacdsl.agents.settings import Settings
from pacdsl.apps.mcp import statements
from pacdsl.compiler.checking import Checked
from pacdsl.dsl import types
from pacdsl.dsl.dependencies import reached
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.reading import read_source
from pacdsl.dsl.terms import Binding, Program
from pacdsl.runtimes.messages import Product, Report, Request, diagnostics_of


class Plan(NamedTuple):
    """A text, taken as if it were at this path."""

    path: Path
    text: str


class Workspace:
    """Thread-safe, if `runner` is."""

    def __init__(self, root: Path, settings: Settings, runner: Runner) -> None:
        self.root, self._settings, self._runner = root.resolve(), settings, runner

    def place(self, name: str, extensions: Sequence[str] = ()) -> Path:
        """With every link followed. What it names needn't exist. Without `extensions`, it may be a folder."""
        try:
            path = (self.root / name.replace("\\", "/")).resolve()
        except (OSError, ValueError, RuntimeError):
            raise Fault("unreadable", f"{name!r} is not a usable path") from None
        if not path.is_relative_to(self.root):
            hint = f"name a file in {self.root}, by its path from there"
            raise Fault("outside-folder", f"`{name}` is outside the folder that this server may use", hint)
        if extensions and (path == self.root or path.suffix.lower() not in extensions):
            raise Fault("unreadable", f"the name `{name}` must end in {', '.join(extensions)}")
        return path

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def read(self, name: str) -> Plan:
        path = self.place(name, [".pac"])
        return Plan(path, read_source(path, name).text)

    def refuse_existing(self, path: Path, what: str = "is already there") -> None:
        if os.path.lexists(path):
            hint = "choose another name, or pass `overwrite` if the person wants it replaced"
            raise Fault("file-exists", f"`{self.name(path)}` {what}", hint)

    def files(self, folder: str, extensions: Sequence[str]) -> list[str]:
        """Those with these extensions, and folders. What is hidden, or leads out of the root, is left out."""
        path = self.place(folder)
        try:
            inside = [child for child in path.iterdir() if Path(os.path.realpath(child)).is_relative_to(self.root)]
            return sorted(
                self.name(child) + "/" * child.is_dir()
                for child in inside
                if not child.name.startswith(".") and (child.is_dir() or child.suffix.lower() in extensions)
            )
        except OSError as problem:
            raise Fault("unreadable", f"the folder `{folder}` can't be read: {problem.strerror}") from None

    def actor(self, plan: Plan, more: Request | None = None) -> Actor:
        """`more` is added to each of its requests."""
        return Actor(plan.path, self.root, self._settings, lambda request: self._runner(request | (more or {})))

    def check(self, plan: Plan, parameters: Mapping[str, str] | None = None, *, ranges: bool = True) -> Checked:
        return self.actor(plan).checked(plan.text, parameters, ranges=ranges)

    def program(self, plan: Plan) -> Program:
        return self.actor(plan).program(plan.text)

    def keys(self, plan: Plan, steps: Sequence[str]) -> list[str]:
        """See `statements.key_for`. Only a GUID needs the plan's values, which may be slow to work out."""
        values = self.check(plan, ranges=False).evaluation.values if any("-" in step for step in steps) else {}
        program = self.program(plan)
        return [statements.key_for(step, program, values) for step in steps]

    def build_all(self, plan: Plan, more: Request, products: dict[str, Product] | None = None) -> Report:
        """Every step, though a run builds only what an output needs. A plan that is being written may have none yet."""
        name, last_line = unused_name("probe", plan.text), plan.text.count("\n") + 1
        probes = ["0", *(_probe(binding, name) for binding in loose_ends(self.program(plan)))]
        text = plan.text + "".join(f"\noutput {name}{at} = {probe}" for at, probe in enumerate(probes)) + "\n"
        report = self.actor(plan, more).run(text, products, trace=not products)
        report["outputs"] = [output for output in report["outputs"] if not output["name"].startswith(name)]
        report["trace"] = [entry for entry in report["trace"] if entry["line"] <= last_line]
        found = []
        for diagnostic in diagnostics_of(report):
            if (
                not diagnostic.location
                or diagnostic.location.file != plan.path.name
                or diagnostic.location.line <= last_line
            ):
                found.append(diagnostic)
            elif diagnostic.severity == "error":
                found.append(diagnostic._replace(location=None))
        report["diagnostics"] = [diagnostic.to_json() for diagnostic in found]
        return report


def loose_ends(program: Program) -> list[Binding]:
    """The steps that no other step reads, and that aren't outputs."""
    steps = [step.binding for step in program.own_steps]
    used = reached([*program.outputs, *(read for step in steps for read in step.reads)])
    return [step for step in steps if step not in used]


def _probe(step: Binding, free_name: str) -> str:
    """An expression that needs the step, and can be an output. A shape itself would have to be in one piece."""
    if step.type.innermost not in types.GEOMETRY:
        return f"len([{step.name}])"
    names = [step.name, *(f"{free_name}_{level}" for level in range(step.type.depth))]
    loops = "".join(f" for {inner} in {outer}" for outer, inner in pairwise(names))
    return f"[size({names[-1]}){loops}]"
