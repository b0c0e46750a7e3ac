"""Diagnostics and tables, for people."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import click

from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.rendering import printable, render, width

_COLOURS = {"error": "red", "warning": "yellow"}


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        click.echo(
            render(diagnostic, partial(click.style, fg=_COLOURS[diagnostic.severity], bold=True)) + "\n", err=True
        )


def tally(diagnostics: Sequence[Diagnostic]) -> str:
    counts = {severity: sum(diagnostic.severity == severity for diagnostic in diagnostics) for severity in _COLOURS}
    return ", ".join(f"{count} {severity}{'s' * (count > 1)}" for severity, count in counts.items() if count)


def quoted(path: object) -> str:
    """For a command that the user may copy. Double quotes suit the shells of every system."""
    text = printable(str(path))
    return f'"{text}"' if " " in text else text


def show_json(data: Any) -> None:
    click.echo(json.dumps(data))


def show_table(header: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[str] = ()) -> None:
    """Columns that are empty in every row are left out. Those named in `right` are aligned to the right."""
    if not any(map(any, rows)):
        return
    columns = [[printable(cell) for cell in column] for column in zip(header, *rows, strict=True) if any(column[1:])]
    for column in columns:
        widest, to_right = max(map(width, column)), column[0] in right
        for index, cell in enumerate(column):
            padding = " " * (widest - width(cell))
            column[index] = padding + cell if to_right else cell + padding
    head, *lines = ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
    click.echo("\n".join([click.style(head, bold=True), *lines, ""]))
