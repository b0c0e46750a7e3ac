"""What is known about a plan, as text for a model. Each part has a bound, so that a long plan still fits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from pacdsl.agents.record import Attempt, Objective
from pacdsl.compiler.display import show
from pacdsl.dsl.codes import explain
from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.rendering import render
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.types import MASS
from pacdsl.dsl.units import show_length, show_number, show_point

Entry = Mapping[str, Any]
_MOST_DIAGNOSTICS = 12
_MOST_EXPECTATIONS = 60
_MOST_ROWS = 70
_MOST_LISTED = 24


def section(tag: str, text: str) -> str:
    return f"<{tag}>\n{text.strip(chr(10))}\n</{tag}>\n\n" if text else ""


def objective(wanted: Objective) -> str:
    changes = "\n".join(f"{number}. {change}" for number, change in enumerate(wanted.changes, start=1))
    heading = "The person has since said this. A later word overrides an earlier one.\n"
    request = wanted.request or "Not known: go by the plan's own title, comments and expectations, and any images."
    return section("request", request) + section("later_instructions", changes and heading + changes)


def numbered(plan: str) -> str:
    return "\n".join(f"{number:>3} | {line}" for number, line in enumerate(plan.rstrip("\n").split("\n"), start=1))


def at_most(lines: Sequence[str], most: int, between: str = "\n") -> str:
    return between.join([*lines[:most], *([f"(and {len(lines) - most} more)"] if len(lines) > most else [])])


def diagnostics(found: Sequence[Diagnostic]) -> str:
    ordered = sorted(found, key=lambda diagnostic: diagnostic.severity != "error")
    shown = [
        render(diagnostic) + (f"\n   = possible fix: {diagnostic.fix.title}" if diagnostic.fix else "")
        for diagnostic in ordered
    ]
    return at_most(shown, _MOST_DIAGNOSTICS, "\n\n")


def documentation(found: Iterable[Diagnostic]) -> str:
    return "\n\n".join(
        f"[{code}] {text}" for code in dict.fromkeys(diagnostic.code for diagnostic in found) if (text := explain(code))
    )


def expectations(found: Sequence[Entry]) -> str:
    lines = [
        f"line {expectation['line']}: `{shortened(expectation['source'], 200)}` "
        + (
            "couldn't be measured"
            if expectation["measured"] is None
            else f"{'holds' if expectation['ok'] else 'FAILS'}: {expectation['shown']}"
        )
        for expectation in sorted(found, key=lambda entry: entry["ok"])
    ]
    return at_most(lines, _MOST_EXPECTATIONS)


def figures(entry: Entry) -> str:
    if "table" in entry:
        headings, rows = entry["table"]["headings"], entry["table"]["rows"][:_MOST_LISTED]
        lines = [
            " | ".join(show_number(cell) if type(cell) is float else shortened(str(cell), 60) for cell in row)
            for row in rows
        ]
        lines += [f"(and {len(entry['value']) - len(rows)} more)"] * (len(entry["value"]) > len(rows))
        return "\n  ".join([f"{len(entry['value'])} rows", " | ".join(headings), *lines])
    if "shown" in entry:
        return shortened(str(entry["shown"]), 200)
    words = [f"{count} items"] if (count := entry.get("members") or len(entry.get("items", ()))) else []
    amount = next((measure for measure in (("volume", 3), ("area", 2), ("length", 1)) if entry.get(measure[0])), None)
    if amount:
        words.append(f"{amount[0]} {show_length(entry[amount[0]], amount[1])}")
    if "mass" in entry:
        words.append(f"mass {show(entry['mass'], MASS)}")
    if (change := entry.get("volume_change")) is not None and change != entry["volume"]:
        words.append(f"change {'+' * (change > 0)}{show_length(change, 3)}")
    if entry.get("solids", 0) > 1:
        words.append(f"{entry['solids']} solids")
    if "min" in entry:
        words.append(f"from {show_point(entry['min'])} to {show_point(entry['max'])}")
    words += ["not used by any output"] * bool(entry.get("unused"))
    words += [f"rescued: {rescue}" for rescue in entry.get("rescues", ())]
    return ", ".join(words) or "not built"


def outputs(found: Sequence[Entry]) -> str:
    return at_most([f"{output['name']}: {output['type']}, {figures(output)}" for output in found], _MOST_LISTED)


def trace(steps: Sequence[Entry], found: Sequence[Diagnostic] = ()) -> str:
    """If it is long: its ends, its troubled steps and its largest changes in full, and the rest summed up in runs."""
    rows = [
        row for step in steps for row in (step, *({**stage, "step": "  its stage"} for stage in step.get("stages", ())))
    ]
    if len(rows) <= _MOST_ROWS:
        return "\n".join(map(_row, rows))
    lines = {diagnostic.location.line for diagnostic in found if diagnostic.location}
    troubled = [
        at
        for at, row in enumerate(rows)
        if row.get("rescues") or row.get("unused") or any(row["line"] <= line <= row["end_line"] for line in lines)
    ]
    largest = sorted(range(len(rows)), key=lambda at: -abs(rows[at].get("volume_change", 0.0)))
    shown = {*range(8), *troubled[:15], *largest[:8], *range(len(rows) - 15, len(rows))}
    parts = ["This trace is summarised. `measure` gives any step's figures."]
    for in_full, run in groupby(enumerate(rows), key=lambda pair: pair[0] in shown):
        members = [row for _, row in run]
        if in_full or len(members) == 1:
            parts += map(_row, members)
        else:
            kinds = ", ".join(
                f"{count} {op}" for op, count in Counter(member["op"] for member in members).most_common(8)
            )
            parts.append(f"... lines {members[0]['line']} to {members[-1]['end_line']}: {kinds}")
    return "\n".join(parts)


def _row(entry: Entry) -> str:
    op = f"{len(entry['stages'])} stages" if "stages" in entry else entry["op"]
    return f"{entry['step']} (line {entry['line']}, {op}): {figures(entry)}"


def inventory(found: Sequence[Entry]) -> str:
    lines = []
    for solid in found:
        if "left_out" in solid:
            lines.append(f"(and {solid['left_out']} more solids)")
            continue
        count, pieces = solid["piece_count"], solid["pieces"]
        lines.append(f"{solid['name']}: {'one piece' if count == 1 else f'{count} pieces'}")
        if count > 1:
            lines += [f"  piece: {figures(piece)}" for piece in pieces]
            lines += [f"  (and {count - len(pieces)} more pieces)"] * (count > len(pieces))
        lines += [f"  {line}" for line in solid.get("features", ())]
    return "\n".join(lines)


def fate(attempt: Attempt) -> str:
    """In one line."""
    if attempt.repeats is not None:
        return f"repeated attempt {attempt.repeats + 1}"
    words = [f"error[{error.code}] {shortened(error.message, 200)}" for error in attempt.errors]
    told = at_most(words, 2, "; ") or ("built with no errors" if attempt.built else "not built")
    if verdict := attempt.verdict:
        problems = [shortened(finding.problem, 200) for finding in verdict.findings if finding.severity == "major"]
        told += f". Critic: {verdict.decision}. {at_most(problems, 3, ' ') or shortened(verdict.summary, 300)}"
    return " ".join(told.split())


def history(attempts: Sequence[Attempt], before: int | None = None) -> str:
    lines = [
        f"Attempt {number} (round {attempt.round}, by the {attempt.author})"
        + f', "{shortened(" ".join(attempt.note.split()), 200)}"' * bool(attempt.note)
        + f": {fate(attempt)}"
        for number, attempt in enumerate(attempts[:before], start=1)
        if attempt.round
    ]
    return "\n".join(lines[-_MOST_LISTED:])


def changed_expectations(attempt: Attempt) -> str:
    return "\n".join(
        f"{number}. {breach}" + " (already allowed)" * breach.allowed
        for number, breach in enumerate(attempt.breaches, start=1)
    )
