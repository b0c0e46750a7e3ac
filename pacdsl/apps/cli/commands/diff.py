from __future__ import annotations

from pathlib import Path, PurePath
from typing import Any

import click

from pacdsl.apps.cli import building
from pacdsl.apps.cli.terminal import show_diagnostics, show_json, tally
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.rendering import printable


def _picture(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    if name is not None and PurePath(name).suffix.lower() != ".png":
        raise click.BadParameter(f"{name!r} must end in .png")
    return name


@click.command("diff")
@click.argument("old", type=building.PLAN)
@click.argument("new", type=building.PLAN)
@click.option(
    "-o",
    "--output",
    "picture",
    type=click.Path(readable=False),
    metavar="FILE.png",
    callback=_picture,
    help="Draw the material that was added and removed.",
)
@building.build_options
@building.json_option
@building.daemon_option
def command(old: str, new: str, picture: str | None, as_json: bool, no_daemon: bool, **settings: Any) -> None:
    """Say which parameters and steps changed, and what that did to each output.

    Layout and comments are no change. Exit status is 1 only if a plan has an error.
    """
    from pacdsl.apps.cli.differences import show_differences
    from pacdsl.apps.cli.rewriting import write_result
    from pacdsl.apps.diff.comparison import Comparison

    with building.sending(no_daemon=no_daemon) as run:
        comparison = Comparison(old, new, building.request_for(new, **settings), run, draw=bool(picture))
    files = []
    if picture and comparison.picture:
        try:
            write_result(Path(picture), comparison.picture, comparison.reads)
            files.append(picture)
        except Fault as fault:
            comparison.diagnostics.append(fault.at(None))
    found = {**comparison.to_json(), "files": files}
    if as_json:
        show_json(found)
    else:
        show_differences(found)
        show_diagnostics(comparison.diagnostics)
        for name in files:
            click.echo(f"wrote {printable(name)}")
        if not found["ok"]:
            click.echo(tally(comparison.diagnostics) + "; no file was written" * bool(picture), err=True)
    raise SystemExit(0 if found["ok"] else 1)
