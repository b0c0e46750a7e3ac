"""What `eval` and `compare` print."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import click

from pacdsl.agents.scoring.comparing import METRICS, Comparison
from pacdsl.agents.scoring.likeness import Figures, size_of
from pacdsl.agents.scoring.suite import Score
from pacdsl.apps.cli.terminal import show_table
from pacdsl.dsl.units import show_length, show_point

_SHARES = {"built": "built", "right": "right", "first_attempt": "first attempt"}


def show_comparison(found: Comparison, names: Sequence[str]) -> None:
    assert found.a and found.b and found.metrics
    rows = [[name, *_figures(specimen)] for name, specimen in zip(names, (found.a, found.b), strict=True)]
    show_table(["", "volume", "area", "size", "pieces"], rows, right=["volume", "area", "pieces"])
    labels = {**METRICS, "exact_iou_in_place": "exact IoU, in place"}
    show_table(["metric", "value"], [[label, _score(found.metrics[name])] for name, label in labels.items()], ["value"])
    agreeing = (
        "Their volume, size and pieces agree." if found.a["volume"] and found.b["volume"] else "Their sizes agree."
    )
    click.echo("\n".join(f"The first has {difference}." for difference in found.differences or ()) or agreeing)


def _figures(found: Figures) -> list[str]:
    volume = show_length(found["volume"], 3) if found["volume"] else "-"
    return [volume, show_length(found["area"], 2), show_point(size_of(found) or ()), str(found["solids"] or "-")]


def _score(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def fate(score: Score) -> str:
    """In one line."""
    notes = [f"{diagnostic.severity}[{diagnostic.code}] {diagnostic.message}" for diagnostic in score.diagnostics]
    errors = [note for note, diagnostic in zip(notes, score.diagnostics, strict=True) if diagnostic.severity == "error"]
    if not score.built:
        return "; ".join(["not built", *errors[:1]])
    words = {True: "right", False: "wrong", None: "built, with no reference to judge it by"}[score.right]
    if score.metrics and score.metrics["exact_iou"] is not None:
        words += f", exact IoU {_score(score.metrics['exact_iou'])}"
    return "; ".join([words + f" ({score.status})" * bool(score.status), *score.differences, *notes[-2:]])


def show_summary(summary: Mapping[str, Any]) -> None:
    header = ["tasks", "plans", *_SHARES.values(), "rounds", "tokens", "compared", *METRICS.values()]
    for title, groups in (
        ("tier", [*summary["by_tier"].items(), ("all", summary["all"])]),
        ("operations", summary["by_length"].items()),
    ):
        show_table([title, *header], [[name, *_cells(totals)] for name, totals in groups], right=header)
    notes = ["Rounds and tokens are means."] * bool(summary["all"]["rounds"])
    notes += ["The metrics are medians over the compared tasks: those that were built, and have a reference file."]
    click.echo(" ".join(notes))


def _cells(totals: Mapping[str, Any]) -> list[str]:
    def cell(name: str, form: str) -> str:
        return form.format(**totals[name]) if totals[name] else ""

    return [
        str(totals["tasks"]),
        str(totals["plans"]),
        *(cell(name, "{count} ({share:.0%})") for name in _SHARES),
        cell("rounds", "{mean:.1f}"),
        cell("tokens", "{mean:,.0f}"),
        str(totals["compared"]),
        *(cell(name, "{median:.4f}") for name in METRICS),
    ]
