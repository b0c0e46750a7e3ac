"""What the commands that start a server share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import click

from pacdsl.apps.cli.building import F, stacked
from pacdsl.apps.cli.terminal import show_diagnostics
from pacdsl.dsl.diagnostics import Fault


def _key(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    if given and not all("!" <= character <= "~" for character in given):
        raise click.BadParameter("a key travels in a header, so it may have only ASCII letters, digits and punctuation")
    return given


def checked_url(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    """For an option that says where a script finds its server."""
    if given is None:
        return None
    match = re.fullmatch(r"https?://(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::([0-9]{1,5}))?(?:/[\w./~%-]*)?", given, re.ASCII)
    if not match or int(match[1] or 0) > 65535:
        raise click.BadParameter("give an address such as http://127.0.0.1:6600")
    return given


def address_options(default_port: int) -> Callable[[F], F]:
    """Adds `host`, `port`, `key` and `names`: the fields of an `Address`."""
    return stacked(
        click.option(
            "--port", type=click.IntRange(0, 65535), default=default_port, show_default=True, help="0 is any free one."
        ),
        click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a key."),
        click.option("--key", envvar="PACDSL_KEY", show_envvar=True, callback=_key, help="What clients must present."),
        click.option("--allow-host", "names", multiple=True, metavar="NAME", help="Another name that clients may use."),
    )


@contextmanager
def until_interrupted() -> Iterator[None]:
    """Ctrl-C is a server's ordinary end. A Fault is shown, and ends the command."""
    try:
        with suppress(KeyboardInterrupt):
            yield
    except Fault as fault:
        show_diagnostics([fault.at(None)])
        raise SystemExit(1) from None
