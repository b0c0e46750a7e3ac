from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pacdsl.agents import limits
from pacdsl.apps.cli import INTERRUPTED, building, designing
from pacdsl.apps.cli.terminal import show_diagnostics, show_json
from pacdsl.dsl.atomic import is_taken
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import KERNEL_SECONDS
from pacdsl.dsl.rendering import printable

if TYPE_CHECKING:
    from pacdsl.agents.scoring.suite import Score
    from pacdsl.agents.scoring.tasks import Task

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FOR_THE_PLANNER = (
    "mode",
    "out",
    "planner_model",
    "critic_model",
    "base_url",
    "rounds",
    "budget",
    "effort",
    "reply_timeout",
)
_USUAL_JOBS = 4


@click.command("eval")
@click.argument("tasks", type=click.Path(readable=False, path_type=Path))
@click.option("--plans", type=_FOLDER, help="Score the plans ID.pac in this folder, and ask no model.")
@click.option("--meshes", type=_FOLDER, help="The reference files, such as ID.stl.  [default: meshes beside TASKS]")
@click.option("--only", multiple=True, metavar="PATTERN", help="Only these ids or tiers: T3, 'T2_01*'. May repeat.")
@click.option(
    "--mode",
    type=click.Choice(["one-shot", "no-vision", "full"]),
    help="The Planner's first plan alone; the loop without pictures; or all of it.  [default: full]",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new folder for the Planner's plans.  [default: out/eval-MODE-TIME]",
)
@click.option("--planner-model", metavar="NAME", help="As for `make`.")
@click.option("--critic-model", metavar="NAME", help="As for `make`.")
@click.option("--base-url", metavar="URL", help="As for `make`.")
@click.option("--rounds", type=click.IntRange(1, limits.ROUNDS), metavar="N", help="At most this many for each task.")
@click.option("--budget", type=click.IntRange(1), metavar="TOKENS", help="For each task.")
@designing.reply_options
@click.option(
    "-j", "--jobs", type=click.IntRange(1, 64), metavar="N", help="Tasks at once.  [default: 1; up to 4 with --plans]"
)
@building.kernel_options(KERNEL_SECONDS)
@building.json_option
@click.option("--no-daemon", is_flag=True, hidden=True, expose_value=False)  # It always has workers of its own.
def command(tasks: Path, as_json: bool, **options: Any) -> None:
    """Score a suite of requests against their references, by tier and by length of plan.

    TASKS has a JSON object a line: `id`, `prompt`, and the reference's `volume`, `min`, `max` and `solids`. The Planner
    writes each plan, unless you give --plans. The exit status is 0 if every task was tried, whatever it scored.
    """
    from pacdsl.agents.scoring.summary import summary
    from pacdsl.apps.cli.scores import fate, show_summary

    if options["plans"] and (given := [name for name in _FOR_THE_PLANNER if options[name]]):
        raise click.UsageError(f"--{given[0].replace('_', '-')} is for the Planner, which --plans doesn't use")
    scores: list[Score] = []
    problems, status = [], 0
    try:
        chosen = _chosen(tasks, options["only"], prompts=not options["plans"])
        for score in _scored(chosen, options["meshes"] or tasks.parent / "meshes", options):
            scores.append(score)
            click.echo(printable(f"{len(scores)}/{len(chosen)} {score.id}: {fate(score)}"), err=True)
    except Fault as fault:
        problems, status = [fault.at(None)], 1
    except KeyboardInterrupt:
        status = INTERRUPTED
    if as_json:
        diagnostics, mode = [problem.to_json() for problem in problems], options["mode"] or "full"
        head = {"ok": not status, "diagnostics": diagnostics, "mode": "plans" if options["plans"] else mode}
        show_json({**head, **summary(scores), "tasks": [score.to_json() for score in scores]})
    elif scores:
        click.echo(err=True)
        show_summary(summary(scores))
    if status and not as_json:
        show_diagnostics(problems)
        click.echo(f"stopped; tasks scored: {len(scores)}", err=True)
    raise SystemExit(status)


def _chosen(path: Path, patterns: Sequence[str], *, prompts: bool) -> list[Task]:
    from pacdsl.agents.scoring.tasks import read_tasks

    tasks = read_tasks(path)
    matches = {
        pattern: {task.id for task in tasks if fnmatchcase(task.id, pattern) or pattern in (task.id, task.group)}
        for pattern in patterns
    }
    if unmatched := [pattern for pattern, ids in matches.items() if not ids]:
        raise click.BadParameter(f"no id or tier matches {unmatched[0]!r}", param_hint="--only")
    tasks = [task for task in tasks if not patterns or any(task.id in ids for ids in matches.values())]
    if prompts and (silent := [task.id for task in tasks if not (task.prompt or "").strip()]):
        raise Fault("tasks-file", f"the task `{silent[0]}` has no `prompt`", "add one, or score plans with `--plans`")
    return tasks


def _scored(tasks: Sequence[Task], references: Path, options: dict[str, Any]) -> Iterator[Score]:
    from multiprocessing.pool import ThreadPool

    from pacdsl.agents.models import Server, credential
    from pacdsl.agents.scoring.suite import Suite
    from pacdsl.agents.settings import Settings
    from pacdsl.runtimes.worker.pool import Pool

    settings = Settings(cache=not options["no_cache"], **designing.settings_of(options))
    folder, server = options["plans"], None
    jobs = options["jobs"] or (min(os.cpu_count() or 1, _USUAL_JOBS) if folder else 1)
    if folder is None:
        credential()
        folder = options["out"] or Path("out", f"eval-{settings.mode}-{time.strftime('%Y%m%d-%H%M%S')}")
        server = Server(options["base_url"])
        if taken := [task.id for task in tasks if is_taken(folder / task.id)]:
            hint = "choose another `--out`, or score what is there with `--plans`"
            raise Fault("file-exists", f"`{folder / taken[0]}` is already there", hint)
        click.echo(printable(f"The plans go to {folder}"), err=True)
    # Unlike an executor's, these threads don't hold up Ctrl-C while they wait for a model.
    with Pool(jobs) as workers, ThreadPool(jobs) as threads:
        suite = Suite(folder, references, settings, workers.run, server)
        yield from threads.imap(suite.score, tasks) if jobs > 1 else map(suite.score, tasks)
