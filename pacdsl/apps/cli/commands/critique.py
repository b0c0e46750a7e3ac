from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from pacdsl.apps.cli import building, designing
from pacdsl.apps.cli.terminal import show_json
from pacdsl.dsl.rendering import printable


@click.command("critique")
@click.argument("plan", type=building.PLAN)
@click.argument("request", required=False)
@designing.critic_options
def command(plan: str, request: str | None, **options: Any) -> None:
    """Get the Critic's verdict on a plan. No file is written or changed.

    Without a REQUEST, it is judged against the one that it was made from, or else against its own comments. The exit
    status is 0 only if the verdict is `continue`.
    """
    from pacdsl.agents import runs
    from pacdsl.agents.settings import Settings
    from pacdsl.apps.cli.reviewing import show_result

    with designing.surroundings(options) as around:
        settings = Settings(**designing.settings_of(options))
        attempt, objective, calls = runs.critique(Path(plan), request, settings, around, pictures=options["pictures"])
    tokens = sum(call.tokens for call in calls)
    if options["as_json"]:
        shown = attempt.model_dump(include={"diagnostics", "outputs", "expectations", "verdict", "overruled"})
        show_json({"ok": attempt.accepted, **shown, "objective": objective.model_dump(), "tokens": tokens})
    else:
        if request is None:
            against = "; ".join(filter(None, [objective.request, *objective.changes])) or "its own title and comments"
            click.echo(f"judged against: {printable(against)}\n")
        show_result(attempt)
        click.echo(f"tokens: {tokens:,}" if attempt.verdict else "Nothing could be built, so the Critic wasn't asked.")
    raise SystemExit(0 if attempt.accepted else 1)
