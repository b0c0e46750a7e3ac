from __future__ import annotations

import click

from pacdsl.apps.cli import building
from pacdsl.apps.cli.terminal import show_diagnostics, show_json, tally
from pacdsl.dsl.diagnostics import Diagnostic, Fault, has_errors
from pacdsl.dsl.rendering import printable


@click.command("check")
@click.argument("plans", nargs=-1, required=True, type=building.PLAN, metavar="PLAN...")
@building.parameter_option
@click.option("--fix", is_flag=True, help="First apply the fixes that are certain.")
@building.json_option
def command(plans: tuple[str, ...], parameters: dict[str, str], fix: bool, as_json: bool) -> None:
    """Find all that is wrong with plans, without building them.

    It checks syntax, names, types, units and constraints, and tries the ends of each parameter's range.
    """
    from pacdsl.apps.checking import diagnose, mended

    every: list[Diagnostic] = []
    fixed = []
    for plan in plans:
        try:
            if fix:
                from pacdsl.apps.cli.rewriting import rewrite

                fixed += [plan] * rewrite(plan, lambda source: mended(source.path, source.text))
            found = diagnose(plan, parameters=parameters)
        except Fault as fault:
            found = [fault.at(None)]
        every += found
        if not as_json:
            show_diagnostics(found)
            click.echo(f"{printable(plan)}: {'fixed; ' * (plan in fixed)}{tally(found) or 'ok'}")
    if as_json:
        from pacdsl.runtimes.messages import bare_report

        show_json({**bare_report(dict.fromkeys(every)), "fixed": fixed})
    raise SystemExit(1 if has_errors(every) else 0)
