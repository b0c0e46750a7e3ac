from __future__ import annotations

import os
import re
from itertools import count
from pathlib import Path
from typing import Any

import click

from pacdsl.apps.cli import building, designing
from pacdsl.dsl.atomic import is_taken

_FILLER = {"a", "an", "the", "make", "create", "design", "model", "me", "please", "mm", "cm", "by", "of", "and"}


@click.command("make")
@click.argument("request", required=False)
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    help="The plan's name (.pac), or a file to build. May repeat.  [default: named from the request; out/<stem>.step]",
)
@click.option("--force", is_flag=True, help="Replace the plan if it exists.")
@designing.planner_options
@designing.critic_options
def command(request: str | None, outputs: tuple[str, ...], force: bool, **options: Any) -> None:
    """Turn a request into a checked part: a plan, its built files, a picture and a report.

    A Planner model writes the plan, and a Critic model judges what it builds. They need ANTHROPIC_API_KEY.

    \b
    pacdsl make "a 90° elbow, 20 mm outside, 2 mm wall" -o elbow.pac
    """
    plans = [Path(output) for output in outputs if output.lower().endswith(".pac")]
    files = building.checked_formats([output for output in outputs if not output.lower().endswith(".pac")])
    if len(plans) > 1:
        raise click.BadParameter("name one .pac file", param_hint="-o")
    if request is None and not options["resume"]:
        raise click.UsageError('say what to make, as in: pacdsl make "a 40 mm cube with a 10 mm hole"')
    from pacdsl.agents import runs
    from pacdsl.agents.settings import Settings

    with designing.surroundings(options) as around:
        if request is None or options["resume"]:
            outcome = designing.resumed(
                plans[0] if plans else None,
                lambda run: run.command == "make" and (request is None or run.objective.request == request.strip()),
                files,
                around,
                options,
            )
        else:
            plan = plans[0] if plans else _free_name(request)
            force = force or (around.reviewer is not None and is_taken(plan) and click.confirm(f"Replace {plan}?"))
            settings = Settings(**designing.settings_of(options))
            outcome = runs.make(
                request, plan, settings, around, pictures=options["pictures"], files=files, overwrite=force
            )
    designing.finish(outcome, around, as_json=options["as_json"])


def _free_name(request: str) -> Path:
    subject = re.split(r"[,:;(\n]|\. |\b(?:with|for|that|which)\b", request.lower())[0]
    words = [word for word in re.findall(r"\b[^\W\d_]{2,}\b", subject) if word not in _FILLER]
    stem = "_".join(words[:4])[:40] or "part"
    names = (Path(f"{stem}{f'_{number}' * (number > 1)}.pac") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
