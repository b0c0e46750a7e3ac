from __future__ import annotations

from pathlib import PurePath
from typing import Any

import click

from pacdsl.apps.cli import building
from pacdsl.apps.cli.summary import show_report
from pacdsl.apps.cli.terminal import quoted, show_diagnostics, show_json, tally
from pacdsl.apps.viewer import WRITERS, WRITTEN
from pacdsl.runtimes.formats.picture.choices import picture_of
from pacdsl.runtimes.messages import Picture, diagnostics_of


@click.command("run")
@click.argument("plan", type=building.PLAN)
@click.option(
    "-o",
    "--output",
    "files",
    multiple=True,
    type=click.Path(readable=False),
    metavar="FILE",
    callback=lambda context, option, names: building.checked_formats(names, WRITTEN),
    help=f"Write this file: {', '.join(WRITTEN)}. May repeat. `cut.dxf:blank,bends` holds only those outputs, "
    "and `{output}.stl` is a file for each output.  [default: out/<stem>.step]",
)
@click.option(
    "--view",
    "views",
    multiple=True,
    metavar="VIEW",
    help="A view in a .png: iso, iso-back, iso-below, front, back, left, right, top, bottom, or the direction to the "
    "eye, as in 1,-2,0.5. May repeat.",
)
@click.option("--section", metavar="PLANE", help="Cut the picture open: y=0, z=1.2m, or x for the middle.")
@click.option("--size", metavar="WxH", help="The picture's size in pixels.  [default: 1400x900]")
@click.option("--hidden-lines", is_flag=True, help="Draw hidden edges dashed in the picture.")
@click.option("--bare", is_flag=True, help="Leave the title, dimensions and axes out of the picture.")
@building.build_options
@click.option("--trace", is_flag=True, help="Measure every step, and show it.")
@building.json_option
@building.daemon_option
def command(plan: str, files: list[str], trace: bool, as_json: bool, no_daemon: bool, **settings: Any) -> None:
    """Build a plan, test its expectations and write its outputs.

    If there is any error, no file is written or replaced.
    """
    picture = picture_of(**{name: settings.pop(name) for name in Picture.__annotations__})
    request = building.request_for(plan, **settings)
    request["picture"] = picture
    request["files"] = files or [str(PurePath("out", PurePath(plan).stem + ".step"))]
    request["files_optional"], request["trace"], request["writers"] = not files, trace, WRITERS
    report = building.send(request, no_daemon=no_daemon)
    if as_json:
        show_json(report)
    else:
        show_report(report, full=trace)
        show_diagnostics(found := diagnostics_of(report))
        if not report["ok"]:
            look = f". `pacdsl view {quoted(plan)}` shows what was built" * bool(report["trace"])
            click.echo(f"{tally(found)}; no file was written{look}", err=True)
    raise SystemExit(0 if report["ok"] else 1)
