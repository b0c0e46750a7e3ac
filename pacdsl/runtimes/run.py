"""A whole run, in this process: check, evaluate, build, judge, export."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from pacdsl.compiler.checking import check
from pacdsl.compiler.parameters import describe_parameters
from pacdsl.dsl.diagnostics import Diagnostic, Fault, has_errors, in_order
from pacdsl.dsl.units import reporting_in
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.cache import open_store
from pacdsl.runtimes.drafting.outputs import Draughtsman
from pacdsl.runtimes.drafting.source import Source
from pacdsl.runtimes.formats.export import Writer, export
from pacdsl.runtimes.formats.marks import marks_of
from pacdsl.runtimes.formats.model import Drawings, Model
from pacdsl.runtimes.formats.picture.choices import check_picture
from pacdsl.runtimes.formats.targets import files_for
from pacdsl.runtimes.host import LocalHost, refuse_input
from pacdsl.runtimes.kernel.errors import Halt
from pacdsl.runtimes.kernel.protocol import Kernel
from pacdsl.runtimes.messages import OnProgress, Progress, Report, Request, bare_report
from pacdsl.runtimes.report.clashes import with_clash
from pacdsl.runtimes.report.outputs import Output, build_outputs, judge
from pacdsl.runtimes.report.sheets import sheet_rows
from pacdsl.runtimes.report.trace import Tracer


def warm_up() -> None:
    """Imports what nearly every run needs."""
    import_module("pacdsl.runtimes.cadquery.kernel")


def execute(request: Request, on_progress: OnProgress = lambda progress: None) -> Report:
    host = LocalHost(request.get("directory", "."), request.get("root"))
    try:
        check_picture(request)
        with ExitStack() as resources:
            run = Run(request, host, on_progress)
            with reporting_in(run.program.unit):
                report = run.carry_out(resources)
    except Fault as fault:
        report = bare_report([fault.at(None)])
    except Halt as halt:
        report = bare_report([halt.fault.at(None)])
    report["reads"] = sorted(map(str, host.reads))
    return report


class Run:
    """What a `Product` function is given. `plan_builder` is None if the plan failed its check."""

    def __init__(self, request: Request, host: LocalHost, on_progress: OnProgress) -> None:
        self.request = request
        self.host = host
        self.on_progress = on_progress
        source = host.plan(request.get("plan", "plan.pac"), request.get("source"))
        given = request.get("values")
        values = partial(_function(given["function"]), **given.get("arguments", {})) if given else None
        self.program, self.evaluation, self.diagnostics = check(
            source, host, request.get("parameters"), to_build=True, values=values
        )
        self.plan_builder: PlanBuilder | None = None
        self.outputs: list[Output] = []
        self._draughtsman: Draughtsman | None = None
        self.report = bare_report([])

    @property
    def model(self) -> Model:
        return self.model_of(self.outputs)

    def model_of(self, outputs: Sequence[Output]) -> Model:
        items = tuple(part.item for output in outputs for part in output.parts)
        tables = tuple(output.table for output in outputs if output.table)
        title = self.program.title
        marks = tuple(mark for output in outputs for mark in marks_of(title, output.binding.name, output.value))
        drawings = self._draughtsman.drawings_of(outputs) if self._draughtsman else Drawings()
        return Model(title, self.program.unit, items, marks, tables, self.request.get("picture"), drawings)

    def carry_out(self, resources: ExitStack) -> Report:
        report, request = self.report, self.request
        self.diagnostics = [
            diagnostic._replace(severity="error") if diagnostic.code == "no-output" else diagnostic
            for diagnostic in self.diagnostics
        ]
        # A claim that fails on plain numbers doesn't stop the others from being measured.
        sound = not has_errors(diagnostic for diagnostic in self.diagnostics if diagnostic.code != "expect-failed")
        if sound and request.get("build", True):
            self._build(_open_kernel(request, resources))
        report["expectations"] = self._expectations()
        report["title"], report["unit"] = self.program.title, self.program.unit
        report["parameters"] = describe_parameters(self.evaluation)
        self._note_diagnostics()
        products = {
            name: product
            for name, product in request.get("products", {}).items()
            if report["ok"] or product.get("despite_errors")
        }
        try:
            if products:
                report["products"] = {
                    name: self._product(product["function"], product.get("arguments", {}))
                    for name, product in products.items()
                }
            if report["ok"]:
                self._export()
        except Fault as fault:
            self.diagnostics.append(fault.at(None))
        self._note_diagnostics()
        return report

    def _note_diagnostics(self) -> None:
        self.diagnostics = in_order(self.diagnostics)
        self.report["ok"] = not has_errors(self.diagnostics)
        self.report["diagnostics"] = [diagnostic.to_json() for diagnostic in self.diagnostics]

    def _build(self, kernel: Kernel) -> None:
        request, evaluation = self.request, self.evaluation
        store = open_store(kernel, folder) if (folder := request.get("cache")) else None
        plan_builder = self.plan_builder = PlanBuilder(
            kernel, store, evaluation.uses, self.on_progress, optimise=request.get("optimise", True)
        )
        evaluation.resume(plan_builder)
        self.diagnostics = [
            with_clash(diagnostic, evaluation, plan_builder) if diagnostic.code == "expect-failed" else diagnostic
            for diagnostic in (*self.program.diagnostics, *evaluation.diagnostics)
        ]
        self.outputs = build_outputs(evaluation, plan_builder)
        self._draughtsman = Draughtsman(Source(plan_builder, self.program.title, self.program.unit))
        answerable = {"", *(binding.name for binding in evaluation.live)}
        self.diagnostics += _few_of_each([found for use, found in plan_builder.findings if use.step in answerable])
        failed = {use.step for use, found in plan_builder.findings if found.severity == "error"} & answerable
        for output in self.outputs:
            self.diagnostics += (faults := judge(output, plan_builder))
            if has_errors(faults):
                failed.add(output.binding.name)
        plan_builder.announce("the measuring of the results", None)
        self.report["outputs"] = [output.to_json() for output in self.outputs]
        tracer = Tracer(evaluation, plan_builder, full=request.get("trace", False))
        if sheets := sheet_rows(plan_builder):
            self.report["sheets"] = sheets
        self.report["trace"] = tracer.entries(failed, self.diagnostics)

    def _expectations(self) -> list[dict[str, Any]]:
        return [
            {
                "line": expectation.claim.span.location().line,
                "ok": bool(expectation.ok),
                "measured": expectation.measured if expectation.ok is not None else None,
                "shown": expectation.shown,
                "source": expectation.claim.condition.span.one_line,
            }
            for _, expectation in sorted(self.evaluation.expectations.items())
        ]

    def _product(self, name: str, arguments: dict[str, Any]) -> Any:
        return _function(name)(self, **arguments)

    def _report_text(self, function: str, model: Model) -> str:
        return str(self._product(function, {}))

    def _export(self) -> None:
        names, model = list(dict.fromkeys(self.request.get("files", []))), self.model
        if not names or (not model.items and self.request.get("files_optional")):
            return
        if self.request.get("files_optional") and all(item.kind == "mesh" for item in model.items):
            names = [str(Path(name).with_suffix(".stl")) for name in names]
        files = files_for(names, {output.binding.name: self.model_of([output]) for output in self.outputs})
        paths = [self.host.directory / name for name in files]
        limited = {
            path: self.model_of([output for output in self.outputs if output.binding.name in chosen])
            for path, chosen in zip(paths, files.values(), strict=True)
            if chosen
        }
        for path in paths:
            refuse_input(path, self.host.reads)
        writers = {
            extension: Writer(partial(self._report_text, name), kinds=())
            for extension, name in self.request.get("writers", {}).items()
        }

        def on_start(path: Path) -> None:
            self.on_progress(Progress(f"the export of {path.name}", None, 0, 0))

        warnings = export(model, paths, on_start, writers, limited)
        self.diagnostics += [warning.at(None) for warning in warnings]
        self.report["files"] = list(files)


def _function(name: str) -> Any:
    module, _, function = name.partition(":")
    return getattr(import_module(module), function)


def _open_kernel(request: Request, resources: ExitStack) -> Kernel:
    if request.get("runtime") == "rhino":
        from pacdsl.runtimes.compute.kernel import RhinoKernel

        kernel = RhinoKernel(request.get("runtime_settings", {}))
        resources.callback(kernel.close)
        return kernel
    from pacdsl.runtimes.cadquery.kernel import CadQueryKernel

    return CadQueryKernel()


def _few_of_each(found: list[Diagnostic], most: int = 3) -> list[Diagnostic]:
    """At most a few diagnostics for each place, since a loop can repeat one mistake thousands of times."""
    by_place: dict[Any, list[Diagnostic]] = {}
    for diagnostic in dict.fromkeys(found):
        by_place.setdefault((diagnostic.code, diagnostic.location), []).append(diagnostic)
    kept = []
    for same in by_place.values():
        kept += (
            same
            if len(same) <= most
            else [same[0]._replace(message=f"{same[0].message} (and {len(same) - 1} more like it)")]
        )
    return kept
