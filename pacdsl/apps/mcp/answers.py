"""What the tools say about a plan, as text for a model."""

from __future__ import annotations

from collections.abc import Sequence

from pacdsl.agents import editing, evidence
from pacdsl.agents.evidence import section
from pacdsl.apps.mcp import statements
from pacdsl.apps.mcp.document import Change
from pacdsl.compiler.guids import guid
from pacdsl.dsl import syntax
from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.terms import Program
from pacdsl.dsl.units import reporting_in
from pacdsl.runtimes.messages import Report, diagnostics_of

_MOST_LINES = 40


def findings(found: Sequence[Diagnostic]) -> str:
    errors = [diagnostic for diagnostic in found if diagnostic.severity == "error"]
    head = f"{len(errors)} error{'s' * (len(errors) > 1)}.\n\n" if errors else "No errors.\n\n"
    return head + section("diagnostics", evidence.diagnostics(found)) + section("codes", evidence.documentation(errors))


def result(report: Report, *, trace: bool = False) -> str:
    found = diagnostics_of(report)
    with reporting_in(report.get("unit", "mm")):
        return (
            findings(found)
            + section("outputs", evidence.outputs(report["outputs"]))
            + section("expectations", evidence.expectations(report["expectations"]))
            + section("inventory", evidence.inventory(report.get("products", {}).get("inventory", [])))
            + section("trace", evidence.trace(report["trace"], found) if trace else "")
        )


def edited(change: Change) -> str:
    """The lines that changed, the figures of the steps on them, and how the whole plan stands."""
    before, after, report = change
    lines = editing.diff(before.text, after.text, after.path.name).split("\n")[2:]
    written = {statement.span.location().line for statement in statements.changed(before.text, after.text)}
    with reporting_in(report.get("unit", "mm")):
        steps = [
            f"{entry['step']} ({entry['guid']}, line {entry['line']}): {entry['type']}, {evidence.figures(entry)}"
            for entry in report["trace"]
            if entry["line"] in written
        ]
    text = section("change", evidence.at_most(lines, _MOST_LINES)) or "The text is as it was.\n\n"
    return text + section("steps", evidence.at_most(steps, _MOST_LINES)) + result(report)


def listing(name: str, program: Program) -> str:
    text = program.module.source.text
    if not text.strip():
        return f"`{name}` is empty."
    guids = [
        f"{key}: {guid(program.title, key)}"
        for key, statement in statements.statements(text).items()
        if isinstance(statement, syntax.Step | syntax.Output) and statement.value
    ]
    return f"`{name}`\n\n" + section("plan", evidence.numbered(text)) + section("guids", "\n".join(guids))
