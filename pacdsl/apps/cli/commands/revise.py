from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from pacdsl.apps.cli import building, designing


@click.command("revise")
@click.argument("plan", type=building.PLAN)
@click.argument("change", required=False)
@click.option(
    "-o",
    "--output",
    "files",
    multiple=True,
    metavar="FILE",
    help="A file to build. May repeat.  [default: out/<stem>.step]",
)
@designing.planner_options
@designing.critic_options
def command(plan: str, change: str | None, files: tuple[str, ...], **options: Any) -> None:
    """Change a plan as little as a request needs, and show the diff.

    Hand edits and comments are kept. The plan is replaced only once you approve, or with --yes.

    \b
    pacdsl revise stair.pac "make the spiral tighter"
    """
    building.checked_formats(files)
    if change is None and not options["resume"]:
        raise click.UsageError('say what to change, as in: pacdsl revise plan.pac "make the wall 3 mm"')
    from pacdsl.agents import runs
    from pacdsl.agents.settings import Settings

    with designing.surroundings(options) as around:
        if change is None or options["resume"]:
            outcome = designing.resumed(
                Path(plan),
                lambda run: run.command == "revise" and (change is None or change.strip() in run.objective.changes),
                files,
                around,
                options,
            )
        else:
            settings = Settings(**designing.settings_of(options))
            outcome = runs.revise(Path(plan), change, settings, around, pictures=options["pictures"], files=files)
    designing.finish(outcome, around, as_json=options["as_json"])
