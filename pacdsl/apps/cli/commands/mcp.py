from __future__ import annotations

from pathlib import Path

import click

from pacdsl.apps.cli import building
from pacdsl.dsl.limits import KERNEL_SECONDS


@click.command("mcp")
@click.argument("root", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@building.kernel_options(KERNEL_SECONDS)
def command(root: Path, runtime: str, no_cache: bool, timeout: float | None) -> None:
    """Serve the Model Context Protocol on standard input and output, so that any client can be the Planner.

    It needs no API key. No file outside ROOT, by default this folder, is read or written for the client.
    """
    from pacdsl.agents.settings import Settings
    from pacdsl.apps.mcp.server import serve

    serve(root, Settings.model_validate({"runtime": runtime, "cache": not no_cache, "timeout": timeout}))
