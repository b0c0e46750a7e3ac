from __future__ import annotations

from pathlib import Path

import click

from pacdsl.apps.cli import building
from pacdsl.apps.cli.terminal import show_diagnostics
from pacdsl.dsl.diagnostics import Diagnostic, Fault, has_errors
from pacdsl.runtimes.messages import diagnostics_of

_PRODUCTS = {
    "cadquery": "pacdsl.runtimes.emitters.cadquery_script:script",
    "rhino": "pacdsl.runtimes.emitters.rhino_script:script",
    "json": "pacdsl.runtimes.emitters.graph:graph",
}


@click.command("compile")
@click.argument("plan", type=building.PLAN)
@click.option(
    "--to",
    "target",
    type=click.Choice([*_PRODUCTS, "mermaid"], case_sensitive=False),
    default="cadquery",
    show_default=True,
    help="What to make.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(readable=False, path_type=Path),
    metavar="FILE",
    help="Write it here, not to standard output.",
)
@building.parameter_option
@building.timeout_option
@building.daemon_option
def command(
    plan: str, target: str, output: Path | None, parameters: dict[str, str], timeout: float | None, no_daemon: bool
) -> None:
    """Turn a plan into a script, a JSON graph or a diagram.

    \b
    cadquery  a Python script that needs only CadQuery
    rhino     a Python script of Rhino.Compute calls
    json      the graph of operations
    mermaid   a flowchart of the steps' dependencies
    """
    from pacdsl.apps.cli.rewriting import write_result

    try:
        if target == "mermaid":
            text, found, reads = _diagram(plan, parameters)
        else:
            request = building.request_for(plan, parameters, "cadquery", no_cache=False, timeout=timeout)
            report = building.send(
                {**request, "products": {"text": {"function": _PRODUCTS[target]}}}, no_daemon=no_daemon
            )
            text, found = report.get("products", {}).get("text", ""), diagnostics_of(report)
            reads = set(map(Path, report.get("reads", ())))
        if output and not has_errors(found):
            write_result(output, text, reads)
            click.echo(f"wrote {output}")
        elif not has_errors(found):
            click.echo(text.encode(), nl=False)
    except Fault as fault:
        found = [fault.at(None)]
    show_diagnostics(found)
    raise SystemExit(1 if has_errors(found) else 0)


def _diagram(plan: str, parameters: dict[str, str]) -> tuple[str, list[Diagnostic], set[Path]]:
    from pacdsl.compiler.checking import check
    from pacdsl.runtimes.emitters.mermaid import flowchart
    from pacdsl.runtimes.host import LocalHost

    host = LocalHost()
    checked = check(host.plan(plan), host, parameters)
    return flowchart(checked.program), checked.diagnostics, host.reads
