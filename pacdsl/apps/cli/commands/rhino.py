from __future__ import annotations

from importlib.resources import files

import click

from pacdsl.apps.cli.serving import checked_url


@click.command("rhino")
@click.option("--url", callback=checked_url, help="Where `pacdsl view` is.  [default: the one that was started last]")
def command(url: str | None) -> None:
    """Print a script that shows a plan in Rhino 8's open document.

    It follows the plan that `pacdsl view` has open, and can send Rhino's selection back to it. It needs no plug-in.
    """
    from pacdsl.apps.rhino.announcing import addresses_folder

    script = files("pacdsl.apps.rhino").joinpath("script.py").read_text(encoding="utf-8")
    name, value = ("URL", url) if url else ("ADDRESSES", str(addresses_folder()))
    click.echo(script.replace(f'\n{name} = ""', f"\n{name} = {value!a}"), nl=False)
