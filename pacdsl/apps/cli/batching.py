"""What `batch` shows: its progress, and how it ended."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

import click

from pacdsl.apps.batch.job import Standing, Summary
from pacdsl.apps.batch.plan import in_plan
from pacdsl.apps.cli.terminal import show_diagnostics
from pacdsl.dsl.rendering import printable

_LOG_SECONDS = 2.0
_MOST_EXAMPLES = 5


def say(note: str) -> None:
    click.echo(f"note: {printable(note)}", err=True)


@contextmanager
def progress() -> Iterator[Callable[[Standing], None]]:
    """On a terminal, a bar. Elsewhere, a line now and then."""
    if sys.stderr.isatty():
        from rich import progress as rich
        from rich.console import Console

        columns = rich.BarColumn(), rich.TextColumn("{task.description}"), rich.TimeRemainingColumn()
        with rich.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            task = bar.add_task("starting", total=None)
            yield lambda now: bar.update(task, description=_words(now), completed=now.done, total=now.total)
        return
    logged = -_LOG_SECONDS

    def log(now: Standing) -> None:
        nonlocal logged
        if monotonic() - logged >= _LOG_SECONDS or now.done == now.total:
            logged = monotonic()
            click.echo(_words(now), err=True)

    yield log


def _words(now: Standing) -> str:
    return f"{now.done:,} of {now.total:,}" + f", {now.failed:,} failed" * bool(now.failed)


def show_summary(summary: Summary, out: Path) -> None:
    for group, count in summary.failures.most_common(_MOST_EXAMPLES):
        variant, error = summary.examples[group]
        values = ", ".join(f"{name}={value}" for name, value in variant.values.items())
        others = f", and {count - 1:,} more like it" * (count > 1)
        click.echo(printable(f"{variant.name} ({values or 'the defaults'}){others}:"), err=True)
        show_diagnostics([error._replace(location=in_plan(error))])
    if len(summary.failures) > _MOST_EXAMPLES:
        say(f"{len(summary.failures) - _MOST_EXAMPLES} more kinds of error are in the results")
    for note in summary.notes:
        say(note)
    reused = f"; {summary.reused:,} kept from an earlier run" * bool(summary.reused)
    click.echo(f"{summary.passed:,} ok, {summary.failures.total():,} failed{reused}")
    results, sheet, *pages, plot = summary.files
    more = f" (page 1 of {len(pages) + 1})" * bool(pages)
    click.echo(printable(f"wrote {out / results}, {sheet}{more} and {plot}"))
