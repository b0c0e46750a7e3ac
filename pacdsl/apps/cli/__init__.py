"""The command line. Each module of `commands` is one command, and is imported only when it is wanted."""

from __future__ import annotations

import errno
import gc
import io
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import click

INTERRUPTED = 130
_SECTIONS = {
    "Write and build": ("new", "check", "run", "view", "docs", "fmt", "diff", "compile", "batch"),
    "Work with a model": ("make", "revise", "critique", "mcp", "eval", "compare"),
    "Connect other programs": ("rhino", "serve", "grasshopper", "lsp"),
    "Look after the installation": ("doctor", "daemon"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from pkgutil import iter_modules

        return sorted(module.name for module in iter_modules(import_module(f"{__name__}.commands").__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = f"{__name__}.commands.{cmd_name}"
        try:
            command: click.Command | None = import_module(module).command if cmd_name.isalpha() else None
        except ModuleNotFoundError as missing:
            if missing.name != module:
                raise
            return None
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """By task, each with its whole first sentence, which click would cut short."""
        widest = max(map(len, self.list_commands(ctx)))
        for title, names in _SECTIONS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(widest), command.get_short_help_str(200)) for name, command in commands.items()]
                )

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not ctx.resilient_parsing and not args[0].startswith("-") and self.get_command(ctx, args[0]) is None:
            from pacdsl.dsl.spelling import nearest

            meant = f"run {args[0]}" if args[0].endswith(".pac") else nearest(args[0], self.list_commands(ctx))
            ctx.fail(f"No such command {args[0]!r}." + f" Did you mean `pacdsl {meant}`?" * bool(meant))
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **options: Any) -> Any:
        """Commands report the files that they can't write, so a full disk that gets this far is standard output's."""
        # What imports make is no garbage, and they are most of a short command.
        gc.set_threshold(50_000, 2, 2)
        try:
            return super().main(*args, **options)
        except OSError as problem:
            if problem.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            from pacdsl.apps.cli.terminal import show_diagnostics
            from pacdsl.dsl.atomic import unwritable

            with suppress(OSError):
                show_diagnostics([unwritable(problem, problem.filename or "to standard output").at(None)])
            # Otherwise Python tries again at exit to write what is left, and prints a traceback.
            for stream in (sys.stdout, sys.stderr):
                with suppress(OSError):
                    stream.close()
            raise SystemExit(1) from None

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            Path.cwd()
        except FileNotFoundError:
            raise click.ClickException("the current folder has been deleted; change to one that exists") from None
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\ninterrupted", err=True)
            ctx.exit(INTERRUPTED)
        finally:
            # Spares the interpreter a last collection of everything, which is a tenth of a short command's time.
            gc.freeze()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="pacdsl", message="pacdsl %(version)s")
def main() -> None:
    """Check and build plans: the right solid, or an error that says what to change.

    Start with `pacdsl new`. Exit status is 0 with no errors, 1 with any, and 2 for wrong usage.
    """
