"""A run's report as short tables."""

from __future__ import annotations

from typing import Any

import click

from pacdsl.apps.cli.terminal import show_table
from pacdsl.dsl.rendering import printable
from pacdsl.dsl.shortening import abridged, shortened
from pacdsl.dsl.units import reporting_in, show_length, show_number, show_point
from pacdsl.runtimes.messages import Report

_MOST_STEPS = 20
_WIDEST_VALUE = 60
_FIGURES = ("amount", "change", "solids", "faces", "edges", "time", "line")


def show_report(report: Report, *, full: bool) -> None:
    with reporting_in(report.get("unit", "mm")):
        _show_steps(report["trace"], full)
        results = [(output["name"], *_result(output)) for output in report["outputs"]]
        show_table(("output", "type", "size", "value", "from"), results)
    for output in report["outputs"]:
        if "table" in output:
            _show_rows(output)
    rows = [
        (row["step"], str(row["sheet"]), str(row["parts"]), f"{row['used']:.1%}") for row in report.get("sheets", ())
    ]
    show_table(("nest", "sheet", "parts", "used"), rows, ("sheet", "parts", "used"))
    rows = [
        (_verdict(expectation), str(expectation["line"]), shortened(expectation["source"], 90), expectation["shown"])
        for expectation in report["expectations"]
        if expectation["measured"] is not None
    ]
    show_table(("expect", "line", "claim", "measured"), rows, _FIGURES)
    for name in report.get("files", ()):
        click.echo(f"wrote {printable(name)}")


def _show_rows(output: dict[str, Any]) -> None:
    headings, rows = output["table"]["headings"], output["table"]["rows"]
    if not rows:
        return
    figures = [heading for heading, cell in zip(headings, rows[0], strict=True) if type(cell) in (int, float)]
    cells = [[show_cell(cell) for cell in row] for row in rows]
    if more := len(output["value"]) - len(rows):
        cells.append([f"... {more:,} more rows", *[""] * (len(headings) - 1)])
    click.echo(output["name"])
    show_table(headings, cells, figures)


def show_cell(cell: str | float) -> str:
    if isinstance(cell, float):
        return show_number(cell)
    return _clipped(cell, _WIDEST_VALUE) if isinstance(cell, str) else str(cell).lower()


def _verdict(expectation: dict[str, Any]) -> str:
    return "ok" if expectation["ok"] else "FAILED"


def _corner(entry: dict[str, Any], which: str) -> list[float]:
    corner: list[float] = entry[which]
    return corner[:2] if "Sketch" in entry.get("type", "") else corner


def _size(entry: dict[str, Any]) -> str:
    if "min" not in entry:
        return ""
    sides = [high - low for low, high in zip(_corner(entry, "min"), _corner(entry, "max"), strict=True)]
    return show_point(sides)[1:-1].replace(", ", " x ")


def _amount(entry: dict[str, Any]) -> str:
    for key, power in (("volume", 3), ("area", 2), ("length", 1)):
        if entry.get(key):
            return show_length(entry[key], power)
    return _clipped(str(entry.get("shown", "")), _WIDEST_VALUE)


def _clipped(text: str, most: int) -> str:
    """The end stays, since that is where a long list says how long it is."""
    return abridged(text, most, end=16)


def _operations(entry: dict[str, Any]) -> str:
    """A step's change of volume is that of all its lines, so all of them are named."""
    done = [op for op in dict.fromkeys(entry.get("ops", ())) if op not in ("style", "value", "list")]
    return ", ".join(done if len(done) <= 3 else [done[0], "...", done[-1]]) or str(entry["op"])


def _note(entry: dict[str, Any]) -> str:
    rescues = [f"rescued: {rescue}" for rescue in entry.get("rescues", ())]
    elsewhere = [f"on {entry['kernel']}"] if "rhino" in entry.get("kernel", "").lower() else []
    return "unused" if entry.get("unused") else "; ".join(["FAILED"] * entry.get("failed", False) + elsewhere + rescues)


def _result(output: dict[str, Any]) -> tuple[str, str, str, str]:
    """A table's type would be as wide as all its headings, which are printed with it."""
    if "table" in output:
        return "table", "", f"{len(output['value']):,} row" + "s" * (len(output["value"]) != 1), ""
    members = f"{len(output['items'])} items, " if "items" in output else ""
    mass = f", {_weight(output['mass'])}" if "mass" in output else ""
    lowest = show_point(_corner(output, "min")) if "min" in output else ""
    return output["type"], _size(output), members + (output.get("shown") or _amount(output)) + mass, lowest


def _show_steps(trace: list[dict[str, Any]], full: bool) -> None:
    steps = trace if full else [entry for entry in trace if "value" not in entry and not entry.get("unused")]
    hidden = 0 if full else max(len(steps) - _MOST_STEPS, 0)
    rows = []
    for step in steps[hidden:]:
        rows.append(_step_row(step, step["step"], full))
        rows += [_step_row(stage, "", full) for stage in step.get("stages", ())]
    if hidden:
        click.echo(f"({hidden} earlier steps; --trace shows them all)")
    header = (
        "step",
        "line",
        "op",
        "amount",
        "change",
        "size",
        "solids",
        "faces",
        "edges",
        "time",
        "arguments",
        "guid",
        "note",
    )
    show_table(header, rows, _FIGURES)


def _step_row(entry: dict[str, Any], name: str, full: bool) -> list[str]:
    change = entry.get("volume_change")
    changed = "+" * (change > 0) + show_length(change, 3) if change and change != entry["volume"] else ""
    counts = [str(entry.get(key) or "") * (full or key == "faces") for key in ("solids", "faces", "edges")]
    time = "cached" if entry.get("cached") else f"{entry['seconds'] * 1000:.0f} ms" if entry.get("seconds") else ""
    arguments = ", ".join(f"{label}={value}" for label, value in entry.get("arguments", {}).items())
    details = [_clipped(arguments, 70), entry.get("guid", "")] if full else ["", ""]
    return [
        name,
        str(entry["line"]),
        _operations(entry),
        _amount(entry),
        changed,
        _size(entry) * full,
        *counts,
        time,
        *details,
        _note(entry),
    ]


def _weight(grams: float) -> str:
    # These bring much of the compiler with them, which every `run` would wait for.
    from pacdsl.compiler.display import show
    from pacdsl.dsl.types import MASS

    return show(grams, MASS)
