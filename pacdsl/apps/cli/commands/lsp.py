from __future__ import annotations

import click


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, help="The only way there is. Some editors say so anyway.")
def command(stdio: bool) -> None:
    """Serve an editor over standard input and output: diagnostics, completion, hover, rename and formatting."""
    from pacdsl.apps.lsp.server import serve

    serve()
