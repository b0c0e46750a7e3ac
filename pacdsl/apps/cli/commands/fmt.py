from __future__ import annotations

import click

from pacdsl.apps.cli import building
from pacdsl.apps.cli.terminal import show_diagnostics
from pacdsl.dsl.diagnostics import Diagnostic, Fault, has_errors
from pacdsl.dsl.rendering import printable
from pacdsl.dsl.source import Source


@click.command("fmt")
@click.argument("plans", nargs=-1, required=True, type=building.PLAN, metavar="PLAN...")
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a plan isn't laid out.")
def command(plans: tuple[str, ...], check: bool) -> None:
    """Lay plans out in the one standard way, keeping their comments."""
    from pacdsl.apps.cli.rewriting import rewrite
    from pacdsl.dsl.formatter import format_source

    found: list[Diagnostic] = []

    def laid_out(source: Source) -> str | None:
        text, problems = format_source(source)
        found.extend(problems if text is None else ())
        return text

    untidy = False
    for plan in plans:
        try:
            if rewrite(plan, laid_out, write=not check):
                untidy = True
                click.echo(f"{'would reformat' if check else 'reformatted'} {printable(plan)}")
        except Fault as fault:
            found.append(fault.at(None))
    show_diagnostics(found)
    raise SystemExit(1 if has_errors(found) or (check and untidy) else 0)
