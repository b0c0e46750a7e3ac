from __future__ import annotations

from pathlib import Path

import click

from pacdsl.apps.cli.terminal import quoted, show_diagnostics
from pacdsl.dsl.diagnostics import Fault

_STARTER = """
# Inputs. Change one for a run with `-p width=80mm`.
param width: Length = 60mm in 40mm..120mm  "Overall width"
param thickness: Length = 5mm in 3mm..10mm

# Each line applies to everything above it.
part = box(x=width, y=40, z=thickness)
  |> fillet(edges(along=Z), r=5)
  |> drill(d=4.5, at=grid(2, 2, dx=width - 14, dy=26))

# Claims about the result, measured on every run.
expect size(part) ~= (width, 40, thickness)
expect count(part, holes(d=4.5, through=true)) == 4

output part
"""


@click.command("new")
@click.argument("name", required=False, type=click.Path(readable=False))
@click.option("--example", metavar="NAME", help="Start from one of the shipped examples. An unknown name lists them.")
@click.option(
    "--from",
    "files",
    multiple=True,
    type=click.Path(readable=False, path_type=Path),
    metavar="FILE",
    help="Start with the steps that read this STEP, Rhino, DXF, SVG, mesh or spreadsheet file. May repeat.",
)
def command(name: str | None, example: str | None, files: tuple[Path, ...]) -> None:
    """Start a plan, as NAME.pac: a simple part, an example, or one that shows what is in someone else's file.

    An example's other files are put beside it. An existing file is never replaced.
    """
    from pacdsl.agents.examples import shipped
    from pacdsl.apps.starting import plan_that_reads
    from pacdsl.compiler.display import show
    from pacdsl.dsl.atomic import is_taken, unwritable, write_files
    from pacdsl.dsl.types import TEXT

    if example is not None and files:
        raise click.UsageError("give --example or --from, but not both")
    if name is None:
        name = files[0].stem if files else "plan"
    path = Path(name if name.lower().endswith(".pac") else f"{name}.pac")
    if example is not None and example not in shipped():
        raise click.BadParameter(f"the examples are {', '.join(shipped())}", param_hint="--example")
    title = path.stem.replace("_", " ").encode(errors="replace").decode()
    heading = f"plan {show(title[:1].upper() + title[1:], TEXT)}\n"
    others = _files_read(example, path.parent) if example else {}
    try:
        if taken := next(filter(is_taken, [path, *others]), None):
            hint = "choose another name" if taken == path else "the example needs that name, so choose another folder"
            raise Fault("output-unwritable", f"{taken} already exists", hint)
        if files:
            text = plan_that_reads(files, path.parent, heading)
        else:
            text = shipped()[example] if example else heading + _STARTER
        try:
            write_files({path: text, **others})
        except OSError as problem:
            raise unwritable(problem) from None
    except Fault as fault:
        show_diagnostics([fault.at(None)])
        raise SystemExit(1) from None
    for other in others:
        click.echo(f"wrote {quoted(other)}")
    plan = quoted(path)
    click.echo(f"wrote {plan}; `pacdsl run {plan}` builds it, and `pacdsl view {plan}` shows it as you edit")


def _files_read(example: str, folder: Path) -> dict[Path, bytes]:
    """The contents of the other files that an example reads, by their places in the folder."""
    from pacdsl.agents.examples import FOLDER
    from pacdsl.compiler.checking import check
    from pacdsl.runtimes.host import LocalHost

    source = FOLDER.resolve()
    host = LocalHost(source)
    check(host.plan(f"{example}.pac"), host, None, to_build=True)
    files = sorted(host.reads - {source / f"{example}.pac"})
    return {folder / file.relative_to(source): file.read_bytes() for file in files}
