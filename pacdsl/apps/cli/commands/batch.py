from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pacdsl.apps.cli import building
from pacdsl.apps.cli.terminal import show_diagnostics
from pacdsl.apps.viewer import WRITERS, WRITTEN
from pacdsl.dsl.diagnostics import Fault

if TYPE_CHECKING:
    from pacdsl.apps.batch.job import Builder, Redo
    from pacdsl.apps.batch.plan import Plan
    from pacdsl.apps.batch.variants import Family

_FORMATS = ", ".join(extension[1:] for extension in WRITTEN)
_PATH = click.Path(readable=False, path_type=Path)
_ONLY_WITH = {"ignore": "table", "decimal": "table", "encoding": "table", "seed": "samples"}


def _formats(context: click.Context, option: click.Parameter, given: Sequence[str]) -> list[str] | None:
    """Each is an extension, and then perhaps the outputs that its file is limited to, as in `.dxf:blank,bends`."""
    if [listed.strip().lower() for listed in given] == ["none"]:
        return []
    endings: dict[str, str] = {}
    for listed in given:
        formats, colon, outputs = listed.partition(":")
        words = [word.strip().lower().removeprefix(".") for word in formats.split(",")]
        for word, limit in zip(words, [""] * (len(words) - 1) + [colon + outputs], strict=True):
            if f".{word}" not in WRITTEN:
                raise click.BadParameter(f"{word!r} is not one of {_FORMATS}; `none` stands alone")
            if endings.setdefault(word, limit) != limit:
                raise click.BadParameter(f"a variant has one .{word} file, so give {word!r} once")
    return [f".{word}{limit}" for word, limit in endings.items()] or None


def _axes(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str] | None:
    axes: dict[str, str] = {}
    for setting in given:
        name, _, values = map(str.strip, setting.partition("="))
        if not name or not values:
            raise click.BadParameter(f"write NAME=A,B,C, as in wall=2,3,4, not {setting!r}")
        if name in axes:
            raise click.BadParameter(f"{name!r} is given twice; list all its values at once")
        axes[name] = values
    return axes or None


@click.command("batch")
@click.argument("plan", type=building.PLAN)
@click.option("--table", type=_PATH, metavar="CSV", help="A variant for each row, with a column for each parameter.")
@click.option("--grid", multiple=True, metavar="NAME=A,B,C", callback=_axes, help="Every combination. May repeat.")
@click.option("--samples", type=click.IntRange(1), metavar="N", help="N variants spread over the declared ranges.")
@click.option("--out", type=_PATH, metavar="DIR", help="Where everything goes.  [default: out/<stem>]")
@click.option(
    "--format",
    "extensions",
    multiple=True,
    metavar="FORMAT",
    callback=_formats,
    help=f"Write each variant as {_FORMATS}, or none. May repeat. `dxf:blank,bends` holds only those outputs."
    "  [default: step]",
)
@click.option("-j", "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Build N at once.  [default: the cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Build on this dask.distributed cluster.")
@click.option("--redo", type=click.Choice(["failed", "all"]), help="Build these again, although they are finished.")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Draw other samples.  [default: 0]")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Skip this column of the table. May repeat.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The table's decimal mark, for 1,234 or 1.234.")
@click.option("--encoding", metavar="NAME", help="The table's encoding.  [default: utf-8]")
@building.build_options
def command(
    plan: str,
    out: Path | None,
    extensions: list[str] | None,
    jobs: int | None,
    scheduler: str | None,
    redo: Redo,
    parameters: dict[str, str],
    runtime: str,
    no_cache: bool,
    timeout: float | None,
    **source: Any,
) -> None:
    """Build many variants of a plan, from a table, a grid or samples.

    DIR gets each variant's files, results.csv, a contact sheet and a plot. A variant that fails doesn't stop the
    others, and makes the exit status 1. The time limit is for each one. Run the same command again to resume.
    """
    if sum(source[option] is not None for option in ("table", "grid", "samples")) != 1:
        raise click.UsageError("Give exactly one of --table, --grid and --samples.")
    for option, needed in _ONLY_WITH.items():
        if source[option] not in (None, ()) and source[needed] is None:
            raise click.UsageError(f"--{option} goes with --{needed}.")
    if scheduler is not None and not scheduler.strip():
        raise click.UsageError("--scheduler needs an address, such as tcp://10.0.0.5:8786.")
    if jobs and scheduler is not None:
        raise click.UsageError("--jobs is for this computer; a cluster builds one variant for each thread.")

    from pacdsl.apps.batch.job import Job
    from pacdsl.apps.batch.plan import Plan
    from pacdsl.apps.cli import batching

    out = out or Path("out", Path(plan).stem)
    request = building.request_for(plan, parameters, runtime, no_cache, timeout)
    request["files_optional"], request["writers"] = extensions is None, WRITERS
    try:
        loaded = Plan(Path(plan), parameters)
        if loaded.errors:
            show_diagnostics(loaded.errors)
            raise SystemExit(1)
        family = _family(loaded, **source)
        for note in family.notes:
            batching.say(note)
        inputs = [source["table"]] if source["table"] else []
        job = Job(loaded, family, out, [".step"] if extensions is None else extensions, request, redo, inputs)
        with batching.progress() as on_progress:
            summary = job.run(_builder(loaded, jobs, scheduler), on_progress)
    except Fault as fault:
        show_diagnostics([fault.at(None)])
        raise SystemExit(1) from None
    batching.show_summary(summary, out)
    raise SystemExit(1 if summary.failures else 0)


def _family(
    plan: Plan,
    table: Path | None,
    grid: dict[str, str] | None,
    samples: int | None,
    seed: int | None,
    ignore: Sequence[str],
    decimal: str | None,
    encoding: str | None,
) -> Family:
    from pacdsl.apps.batch import sampling, variants
    from pacdsl.apps.batch.table import read_table
    from pacdsl.compiler.tables import cells

    if table:
        return read_table(
            plan, table, ignore=ignore, decimal=cells.MARKS.get(decimal or ""), encoding=encoding or "utf-8"
        )
    return sampling.sample(plan, samples, seed or 0) if samples else variants.grid(plan, grid or {})


def _builder(plan: Plan, jobs: int | None, scheduler: str | None) -> Builder:
    from pacdsl.apps.batch import cluster, local
    from pacdsl.apps.cli.batching import say

    if scheduler is None:
        return partial(local.build_here, jobs=jobs or local.usual_jobs())
    return partial(cluster.build_there, plan=plan, address=scheduler, say=say)
