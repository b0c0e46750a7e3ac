from __future__ import annotations

import click

from pacdsl.dsl.rendering import printable
from pacdsl.runtimes.worker.settings import RUNTIMES

_COLOURS = {"ok": "green", "absent": "yellow", "failed": "red"}


@click.command("doctor")
@click.option(
    "--runtime",
    type=click.Choice(RUNTIMES, case_sensitive=False),
    default=RUNTIMES[0],
    help="With rhino, also test your Compute server.",
)
def command(runtime: str) -> None:
    """Check the installation, and say how to get what is missing."""
    from pacdsl.apps.doctor import examine

    failed = False
    for subject, state, detail in examine(runtime):
        failed |= state == "failed"
        click.echo(f"{click.style(f'{state:<7}', fg=_COLOURS[state])} {subject:<20} {printable(detail)}")
    raise SystemExit(1 if failed else 0)
