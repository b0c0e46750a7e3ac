from __future__ import annotations

import json
from importlib.resources import files

import click

from pacdsl.apps.cli.serving import checked_url

_DEFAULT = "http://127.0.0.1:6600"


@click.command("grasshopper")
@click.option("--url", default=_DEFAULT, show_default=True, callback=checked_url, help="Where `pacdsl serve` is.")
def command(url: str) -> None:
    """Print a script for Rhino 8's Python 3 component.

    It sends a plan's text and the component's inputs to `pacdsl serve`, and needs neither Hops nor any package.
    """
    script = files("pacdsl.apps.grasshopper").joinpath("script.py").read_text(encoding="utf-8")
    click.echo(script.replace(json.dumps(_DEFAULT), json.dumps(url)), nl=False)
