from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from pacdsl.apps.cli import building, designing, serving
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.source import Source

_FOR_BUILDING = ("parameters", "runtime", "no_cache", "timeout")


@click.command("view")
@click.argument("plan", type=building.PLAN)
@building.build_options
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The plan may read files anywhere in this folder.  [default: its own]",
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@serving.address_options(default_port=0)
@designing.planner_model_option
@designing.model_options
def command(
    plan: str,
    root: Path | None,
    no_browser: bool,
    host: str,
    port: int,
    key: str | None,
    names: Sequence[str],
    **options: Any,
) -> None:
    """Work on a plan in the browser: see it, edit it, and ask for changes.

    The page also follows the file as you edit it elsewhere. If there is no such file, it starts empty. Asking needs
    ANTHROPIC_API_KEY. Ctrl-C stops the server.
    """
    from urllib.parse import urlencode

    from pacdsl.agents.models import Server
    from pacdsl.agents.settings import Settings
    from pacdsl.apps.rhino.announcing import announced
    from pacdsl.apps.server.listener import Address
    from pacdsl.apps.viewer.conversation import Design
    from pacdsl.apps.viewer.routes import viewer_server
    from pacdsl.dsl.reading import read_source

    with serving.until_interrupted():
        new = plan.lower().endswith(".pac") and Path(plan).parent.is_dir() and not os.path.lexists(plan)
        source = Source("") if new else read_source(Path(plan), plan)
        path = Path(plan).parent.resolve() / Path(plan).name
        if not path.is_relative_to(root := root or path.parent):
            raise Fault("outside-folder", f"`{plan}` is outside `{root}`", "`--root` is a folder that holds the plan")
        request = building.request_for(plan, **{name: options[name] for name in _FOR_BUILDING})
        values = _starting_values(source, request["parameters"])
        settings = Settings(cache=not options["no_cache"], **designing.settings_of(options))
        design = Design(settings, Server(options["base_url"]))
        server = viewer_server(path, root, request, Address(host, port, key, names), design)
        # After `#`, so that the browser sends the key to no one but the page's own script.
        start = values | ({"key": key} if key else {})
        url = f"{server.url}/" + f"#{urlencode(start)}" * bool(start)
        with announced(path, server.url), nullcontext() if no_browser else _in_a_browser(url, secret=bool(key)):
            click.echo(f"{click.format_filename(plan)} is at {url}  (Ctrl-C stops it)")
            if new:
                click.echo("There is no such file yet. It is written when you first save.")
            server.serve_forever()


@contextmanager
def _in_a_browser(url: str, *, secret: bool) -> Iterator[None]:
    """Any account can read a browser's command line, so a secret address reaches it through a private file."""
    import threading
    import webbrowser
    from html import escape
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="pacdsl-") as folder:
        if secret:
            page = Path(folder, "open.html")
            page.write_text(f'<meta http-equiv="refresh" content="0; url={escape(url)}">', "utf-8")
            url = page.as_uri()
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        yield


def _starting_values(source: Source, given: dict[str, str]) -> dict[str, str]:
    """As the page's address holds them. Text gets back the quotes that a shell took, since it may be saved."""
    from pacdsl.agents.editing import as_default, declared

    parameters, values = declared(source), {}
    for name, value in given.items():
        if name not in parameters:
            has = ", ".join(parameters) or "none"
            raise click.BadParameter(f"the plan has no parameter {name!r}; it has {has}", param_hint="-p")
        values[f"p.{name}"] = as_default(parameters[name], value)
    return values
