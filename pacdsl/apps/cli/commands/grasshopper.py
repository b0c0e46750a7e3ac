from __future__ import annotations

import json
import re
from importlib.resources import files

import click

_DEFAULT = "http://127.0.0.1:6600"


def _address(context: click.Context, option: click.Parameter, given: str) -> str:
    match = re.fullmatch(r"https?://(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::([0-9]{1,5}))?(?:/[\w./~%-]*)?", given, re.ASCII)
    if not match or int(match[1] or 0) > 65535:
        raise click.BadParameter(f"give an address such as {_DEFAULT}")
    return given


@click.command("grasshopper")
@click.option("--url", default=_DEFAULT, show_default=True, callback=_address, help="Where `pacdsl serve` is.")
def command(url: str) -> None:
    """Print a script for Rhino 8's Python 3 component.

    It sends a plan's text and the component's inputs to `pacdsl serve`, and needs neither Hops nor any package.
    """
    script = files("pacdsl.apps.grasshopper").joinpath("script.py").read_text(encoding="utf-8")
    click.echo(script.replace(json.dumps(_DEFAULT), json.dumps(url)), nl=False)
