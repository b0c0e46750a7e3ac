from __future__ import annotations

import click

from pacdsl.apps.cli.building import json_option
from pacdsl.apps.cli.terminal import show_json
from pacdsl.runtimes.storage.folders import cache_folder


@click.group("daemon")
def command() -> None:
    """Look at or stop the resident worker, which `run` starts."""


@command.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether it is running, and how large the cache is."""
    from pacdsl.runtimes import cache
    from pacdsl.runtimes.worker import client

    state, folder = client.status(), cache_folder()
    size = cache.size(folder)
    if as_json:
        show_json({"running": state is not None, **(state or {}), "cache": str(folder), "cache_bytes": size})
        return
    if state:
        memory = f"{state['memory'] / 2**20:.0f} MiB"
        click.echo(f"running: pid {state['pid']}, {state['runs']} runs, {memory}, idle {state['idle']:.0f} s")
    else:
        click.echo("not running")
    click.echo(f"cache: {size / 2**20:.1f} MiB in {folder}")


@command.command()
@click.option("--clear-cache", is_flag=True, help="Also empty the cache on disk.")
def stop(clear_cache: bool) -> None:
    """Stop it now. It stops by itself after ten idle minutes."""
    from pacdsl.runtimes.worker import client

    click.echo("stopped" if client.stop() else "not running")
    if clear_cache:
        from pacdsl.runtimes import cache

        cache.clear(cache_folder())
        click.echo("cleared the cache")
