"""What `make`, `revise` and `critique` share: their options, and the telling of what came of a run."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pacdsl.agents import limits
from pacdsl.apps.cli import INTERRUPTED, building
from pacdsl.apps.cli.building import stacked
from pacdsl.apps.cli.terminal import show_diagnostics, show_json
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.rendering import printable
from pacdsl.runtimes.worker.settings import RUNTIMES

if TYPE_CHECKING:
    from pacdsl.agents.record import Record
    from pacdsl.agents.runs import Outcome, Surroundings

_SETTINGS = (
    *("planner_model", "critic_model", "mode", "rounds", "budget", "critic_every", "effort", "reply_timeout"),
    *("runtime", "timeout"),
)


def _reply_seconds(context: click.Context, option: click.Parameter, given: float | None) -> float | None:
    if given is not None and not 0 < given <= limits.MOST_REPLY_SECONDS:
        raise click.BadParameter(f"give a number of seconds above 0, and at most {limits.MOST_REPLY_SECONDS:,}")
    return given


reply_options = stacked(
    click.option(
        "--effort", type=click.Choice(limits.EFFORTS), help="How hard the models think.  [default: each model's own]"
    ),
    click.option(
        "--reply-timeout",
        type=float,
        callback=_reply_seconds,
        metavar="SECONDS",
        help=f"Give up on one reply of a model after this long.  [default: {limits.REPLY_SECONDS:g}]",
    ),
)
planner_model_option = click.option(
    "--planner-model", metavar="NAME", help="[default: PACDSL_PLANNER_MODEL, or claude-sonnet-5-6]"
)
model_options = stacked(
    click.option("--critic-model", metavar="NAME", help="[default: PACDSL_CRITIC_MODEL, or claude-opus-5-6]"),
    click.option(
        "--base-url", metavar="URL", help="A server that speaks the Messages API.  [default: ANTHROPIC_BASE_URL]"
    ),
    click.option(
        "--critic-every", type=click.IntRange(1), metavar="N", help="Also judge the model after every N steps."
    ),
    click.option(
        "--no-vision",
        "mode",
        flag_value="no-vision",
        default=None,
        help="Show the Critic figures, but no pictures of the model.",
    ),
    click.option(
        "--budget", type=click.IntRange(1), metavar="TOKENS", help="Stop before using more.  [default: 1000000]"
    ),
    reply_options,
)
critic_options = stacked(
    click.option("--image", "pictures", multiple=True, metavar="FILE", help="A sketch or a photograph. May repeat."),
    model_options,
    click.option(
        "--root",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="The folder that the plan may read.  [default: its own]",
    ),
    click.option(
        "--runtime", type=click.Choice(RUNTIMES, case_sensitive=False), help="The kernel.  [default: cadquery]"
    ),
    building.timeout_option,
    building.json_option,
    building.daemon_option,
)
planner_options = stacked(
    click.option("-y", "--yes", is_flag=True, help="Don't stop for review, before the build or after it."),
    click.option("--plan-only", is_flag=True, help="Stop at the checked plan."),
    click.option("--resume", is_flag=True, help="Go on with the last run that didn't end."),
    click.option("--answer", metavar="TEXT", help="With --resume: answer the Critic, or ask for a change."),
    click.option(
        "--rounds",
        type=click.IntRange(1, limits.ROUNDS),
        metavar="N",
        help=f"At most this many.  [default: {limits.ROUNDS}]",
    ),
    planner_model_option,
)


def settings_of(options: dict[str, Any]) -> dict[str, Any]:
    """Only those that were given, so that a resumed run keeps the rest of its own."""
    return {name: options[name] for name in _SETTINGS if options.get(name)}


def on_a_terminal(options: dict[str, Any]) -> bool:
    return bool(
        sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not options["as_json"] and not options.get("yes")
    )


@contextmanager
def surroundings(options: dict[str, Any]) -> Iterator[Surroundings]:
    """A Fault inside it is shown, and ends the command."""
    from pacdsl.agents.models import Server
    from pacdsl.agents.runs import Surroundings
    from pacdsl.apps.cli.reviewing import TerminalReviewer

    if options.get("answer") is not None and not options["resume"]:
        raise click.UsageError("--answer goes with --resume")
    if options.get("resume") and options["pictures"]:
        raise click.UsageError("a resumed run keeps its own images: give new ones to `pacdsl revise`")
    try:
        yield Surroundings(
            Server(options["base_url"]),
            None if options["no_daemon"] else building.send,
            TerminalReviewer() if on_a_terminal(options) else None,
            lambda news: click.echo(click.style(printable(news), dim=True), err=True),
            options["root"],
            options.get("plan_only", False),
            options.get("yes", False),
        )
    except Fault as fault:
        if options["as_json"]:
            show_json({"ok": False, "status": "stopped", "diagnostics": [fault.at(None).to_json()]})
        else:
            show_diagnostics([fault.at(None)])
        raise SystemExit(1) from None


def resumed(
    plan: Path | None,
    wanted: Callable[[Record], bool],
    files: Sequence[str],
    around: Surroundings,
    options: dict[str, Any],
) -> Outcome:
    """Goes on with the latest such run of that plan, or of any in this folder."""
    from pacdsl.agents import record, runs

    # A later run of the same plan supersedes one that was left unfinished.
    latest: dict[str, Path] = {}
    for path, run in record.saved_runs(plan.parent if plan else Path(), plan.stem if plan else None):
        if latest.setdefault(run.plan, path) == path and run.next != "done" and wanted(run):
            around.tell(f"resuming {path}")
            return runs.resume(path, around, answer=options["answer"], files=files, **settings_of(options))
    hint = "go to the plan's folder or name the plan, and repeat its request exactly or not at all"
    raise Fault("saved-run", f"there is no such unfinished run{f' of {plan}' if plan else ' in this folder'}", hint)


def finish(outcome: Outcome, around: Surroundings, *, as_json: bool) -> None:
    if as_json:
        show_json(_as_json(outcome))
    else:
        _show(outcome, around)
    raise SystemExit(INTERRUPTED if outcome.interrupted else 0 if outcome.ok else 1)


def _show(outcome: Outcome, around: Surroundings) -> None:
    from pacdsl.agents.report import STANDING, cost
    from pacdsl.apps.cli.reviewing import show_diff, show_result

    record, attempt = outcome.record, outcome.attempt
    seen = around.reviewer is not None and not outcome.problems
    if attempt and not seen and not outcome.interrupted:
        if record.before is not None:
            show_diff(record.before, attempt.text, record.plan)
        if attempt.note:
            click.echo(f"Planner: {printable(' '.join(attempt.note.split()))}\n")
        show_result(attempt)
    show_diagnostics(outcome.problems)
    click.echo("\ninterrupted\n" * outcome.interrupted, err=True, nl=False)
    for path in outcome.files:
        with suppress(ValueError):
            path = path.relative_to(Path.cwd())
        click.echo(f"wrote {printable(str(path))}")
    click.echo(cost(record))
    if attempt:
        click.secho(f"The plan is {STANDING[outcome.status]}.", fg="green" if outcome.ok else "red", bold=True)
    if record.next != "done":
        click.echo(f"The run is saved. To go on: {printable(_resuming(outcome, around))}")


def _resuming(outcome: Outcome, around: Surroundings) -> str:
    """With the options that aren't saved."""
    import shlex

    record = outcome.record
    words = ["pacdsl", record.command, *["-o"] * (record.command == "make")]
    words += [str(outcome.saved.parent.parent / record.plan), "--resume", *["--yes"] * around.yes]
    for option, value in (("--base-url", around.server.base_url), ("--root", around.root)):
        words += [option, str(value)] if value else []
    words += ["--answer", "..."] * (outcome.status == "question")
    # Windows' shells don't know single quotes.
    return shlex.join(words) if os.name == "posix" else " ".join(f'"{word}"' if " " in word else word for word in words)


def _as_json(outcome: Outcome) -> dict[str, Any]:
    from pacdsl.agents.editing import diff

    record, attempt = outcome.record, outcome.attempt
    own = attempt.diagnostics if attempt else []
    return {
        **(
            attempt.model_dump(include={"outputs", "expectations", "verdict", "overruled", "breaches"})
            if attempt
            else {}
        ),
        "ok": outcome.ok,
        "status": outcome.status,
        "diagnostics": [*own, *(problem.to_json() for problem in outcome.problems)],
        "plan": outcome.plan,
        "diff": diff(record.before, attempt.text, record.plan) if attempt and record.before is not None else None,
        "files": [str(file) for file in outcome.files],
        "run": str(outcome.saved),
        "rounds": outcome.rounds,
        "tokens": outcome.tokens,
    }
