from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from pacdsl.apps.cli import building, serving
from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.worker.settings import base_request

_MOST_LISTED = 20
# Hops gives up after 100 s, and then shows no reason.
_SECONDS = 90.0


@click.command("serve")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)
@serving.address_options(default_port=6600)
@click.option(
    "--units",
    "unit",
    type=click.Choice(list(LENGTH_UNITS)),
    help="The unit of your Rhino documents, so that inputs show defaults and ranges in it.",
)
@building.kernel_options(_SECONDS)
def command(
    folder: Path,
    unit: str | None,
    host: str,
    port: int,
    key: str | None,
    names: Sequence[str],
    runtime: str,
    no_cache: bool,
    timeout: float | None,
) -> None:
    """Serve the plans in DIR as Grasshopper components.

    In Grasshopper, set a Hops component's path to one of the addresses printed. Ctrl-C stops the server.
    """
    from pacdsl.apps.grasshopper.routes import SOURCE, components_in, hops_server
    from pacdsl.apps.server.listener import Address

    with serving.until_interrupted():
        settings = base_request(runtime, cache=not no_cache, timeout=timeout or _SECONDS)
        server = hops_server(folder, settings, Address(host, port, key, names), unit)
        click.echo(f"{click.format_filename(folder)} is at {server.url}  (Ctrl-C stops it)")
        components = components_in(folder)
        for component in components[:_MOST_LISTED]:
            click.echo(f"  {server.url}/{component}")
        if len(components) > _MOST_LISTED:
            click.echo(f"  and {len(components) - _MOST_LISTED} more")
        click.echo(f"  {server.url}/{SOURCE}  takes a plan as text")
        server.serve_forever()
