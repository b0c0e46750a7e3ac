"""What the commands that build a plan share: their options, the request, and the wait."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import Any, TypeVar

import click

from pacdsl.dsl import limits
from pacdsl.dsl.rendering import printable
from pacdsl.runtimes.formats.export import EXTENSIONS
from pacdsl.runtimes.formats.targets import Target
from pacdsl.runtimes.messages import OnProgress, Progress, Report, Request
from pacdsl.runtimes.worker.settings import RUNTIMES, base_request

F = TypeVar("F", bound=Callable[..., Any])
# Not checked by click: a missing plan is a diagnostic, so that `--json` still prints its object.
PLAN = click.Path(readable=False)
_QUIET_SECONDS = 1.0
_LOG_SECONDS = 10.0


def stacked(*options: Callable[[F], F]) -> Callable[[F], F]:
    """Several options as one decorator."""

    def add(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def _parameters(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    pairs = [setting.partition("=") for setting in given]
    for name, equals, _ in pairs:
        if not equals or not name.strip():
            raise click.BadParameter(f"write NAME=VALUE, as in wall=3mm, not {name + equals!r}")
    return {name.strip(): value for name, _, value in pairs}


parameter_option = click.option(
    "-p",
    "--param",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parameters,
    help="Set a parameter: -p wall=3mm.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else.")


def _seconds(context: click.Context, option: click.Parameter, given: float | None) -> float | None:
    if given is not None and not 0 < given < float("inf"):
        raise click.BadParameter("give a number of seconds above 0")
    return given


def _timeout_option(default_seconds: float) -> Callable[[F], F]:
    words = f"Give up after this long.  [default: {default_seconds:g}]"
    return click.option("--timeout", type=float, callback=_seconds, metavar="SECONDS", help=words)


timeout_option = _timeout_option(limits.KERNEL_SECONDS)


def kernel_options(default_seconds: float) -> Callable[[F], F]:
    """Adds the options that `base_request` takes."""
    runtimes = click.Choice(RUNTIMES, case_sensitive=False)
    runtime = click.option("--runtime", type=runtimes, default=RUNTIMES[0], show_default=True, help="The kernel.")
    no_cache = click.option("--no-cache", is_flag=True, help="Build everything afresh, and keep nothing.")
    return stacked(runtime, no_cache, _timeout_option(default_seconds))


def build_options(command: F) -> F:
    """Adds the options that `request_for` takes."""
    add: Callable[[F], F] = kernel_options(limits.KERNEL_SECONDS)
    return parameter_option(add(command))


daemon_option = click.option("--no-daemon", is_flag=True, help="Use a worker of this run's own, not the resident one.")


def checked_formats(names: Sequence[str], extensions: Sequence[str] = EXTENSIONS) -> list[str]:
    for name in names:
        if Target.of(name).extension not in extensions:
            raise click.BadParameter(f"{name!r} must end in one of {', '.join(extensions)}", param_hint="-o")
    return list(names)


def request_for(plan: str, parameters: dict[str, str], runtime: str, no_cache: bool, timeout: float | None) -> Request:
    return {**base_request(runtime, cache=not no_cache, timeout=timeout), "plan": plan, "parameters": parameters}


def send(request: Request, *, no_daemon: bool = False) -> Report:
    """Runs it in a worker, showing progress if it takes long."""
    with sending(no_daemon=no_daemon) as run:
        return run(request)


@contextmanager
def sending(*, no_daemon: bool) -> Iterator[Callable[[Request], Report]]:
    """As `send`, for several requests that share a worker."""
    with _progress() as on_progress:
        if no_daemon:
            from pacdsl.runtimes.worker.process import Worker

            with Worker() as worker:
                yield lambda request: worker.run(request, on_progress)
        else:
            from pacdsl.runtimes.worker.client import run_resident

            yield lambda request: run_resident(request, on_progress)


@contextmanager
def _progress() -> Iterator[OnProgress]:
    """On a terminal, a live line once the wait is long enough to notice. Elsewhere, a line now and then."""
    latest: list[Progress] = []
    started = logged = monotonic()

    def words() -> str:
        step = latest[0] if latest else Progress("the start of the kernel", None, 0, 0)
        return f"at {printable(step.doing)}" + f", {step.done} of {step.total}" * bool(step.total)

    def note(progress: Progress) -> None:
        nonlocal logged
        latest[:] = [progress]
        if not sys.stderr.isatty() and monotonic() - logged > _LOG_SECONDS:
            logged = monotonic()
            click.echo(f"{logged - started:.0f} s: {words()}", err=True)

    if not sys.stderr.isatty():
        yield note
        return
    import threading

    with ExitStack() as display:

        def show() -> None:
            from rich.console import Console
            from rich.live import Live
            from rich.text import Text

            line = Live(
                console=Console(stderr=True),
                transient=True,
                get_renderable=lambda: Text(f"{monotonic() - started:.0f} s: {words()}"),
            )
            display.enter_context(line)

        timer = threading.Timer(_QUIET_SECONDS, show)
        timer.start()
        try:
            yield note
        finally:
            timer.cancel()
            timer.join()
