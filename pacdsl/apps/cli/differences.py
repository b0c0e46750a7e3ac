"""A comparison of two plans, for people."""

from __future__ import annotations

import math
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import click

from pacdsl.apps.cli.summary import show_cell
from pacdsl.apps.cli.terminal import show_table
from pacdsl.apps.diff.comparison import roughly
from pacdsl.compiler.display import show
from pacdsl.dsl.rendering import printable
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.types import MASS
from pacdsl.dsl.units import reporting_in, show_length, show_point

Json = dict[str, Any]
_COLOURS = {"+": "green", "-": "red"}
_SIGNS = {"added": "+", "removed": "-"}
_MOST_AFFECTED = 30
_MOST_ROWS = 10
_WIDEST_VALUES = 60


def show_differences(found: Json) -> None:
    for title in ("parameters", "steps"):
        entries = found[title]
        if edited := [entry for entry in entries if entry["status"] != "affected"]:
            click.secho(title, bold=True)
            for change in edited:
                _show_edit(change)
            click.echo()
    if found["statements"]:
        click.secho("other statements", bold=True)
        for statement in found["statements"]:
            _show_lines(_SIGNS[statement["status"]], statement["source"].split("\n"))
        click.echo()
    affected = [change for change in (*found["parameters"], *found["steps"]) if change["status"] == "affected"]
    rows = [
        (
            change["name"],
            str(change["new"]["line"]),
            ", ".join(change["because"]) or "units, or a file",
            _values(change),
        )
        for change in affected[:_MOST_AFFECTED]
    ]
    show_table(("affected", "line", "through", "value"), rows, ("line",))
    if affected[_MOST_AFFECTED:]:
        click.echo(f"(and {len(affected) - _MOST_AFFECTED} more; --json lists them all)\n")
    with reporting_in(found["unit"]):
        show_table(
            ("output", "", "before", "after", "change"), [row for output in found["outputs"] for row in _rows(output)]
        )
        claims = [
            (
                shortened(expectation["source"], 90),
                str(expectation["line"]),
                *(_verdict(expectation[side]) for side in ("old", "new")),
            )
            for expectation in found["expectations"]
        ]
        show_table(("expect", "line", "before", "after"), claims, ("line",))
        if material := found.get("material"):
            _show_material(material)
    if found["ok"] and not found["changed"]:
        click.echo("no differences")


def _show_edit(entry: Json) -> None:
    line = (entry["new"] or entry["old"])["line"]
    click.echo(
        printable(f"  {entry['status']} {entry['name']}, line {line}" + f": {_values(entry)}" * bool(_values(entry)))
    )
    texts: list[list[str]] = [entry[side]["source"].split("\n") if entry[side] else [] for side in ("old", "new")]
    old, new = texts
    bare = [["".join(line.split()) for line in lines] for lines in texts]
    matcher = SequenceMatcher(None, bare[0], bare[1])
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            same = new[new_start:new_end]
            _show_lines(" ", same if len(same) <= 3 else [same[0], "  ...", same[-1]])
        else:
            _show_lines("-", old[old_start:old_end])
            _show_lines("+", new[new_start:new_end])


def _show_lines(sign: str, lines: list[str]) -> None:
    for line in lines:
        click.secho(f"    {sign} {printable(line)}", fg=_COLOURS.get(sign))


def _values(entry: Json) -> str:
    old, new = (entry[side] and entry[side]["shown"] for side in ("old", "new"))
    return f"{old} -> {new}" if old and new and old != new and len(old + new) <= _WIDEST_VALUES else ""


def _verdict(expectation: Json) -> str:
    return f"{'ok' if expectation['ok'] else 'FAILED'}: {expectation['shown']}"


def _show_material(material: Json) -> None:
    if material["added"] or material["removed"]:
        added, removed = (roughly(material[key], 3) for key in ("added", "removed"))
        click.echo(f"material: about {added} added, {removed} removed")
    if count := material["undivided"]:
        click.echo(
            f"in yellow: {count} changed shape{'s' * (count > 1)} that couldn't be divided into added and removed"
        )


def _rows(output: Json) -> Iterator[tuple[str, ...]]:
    old, new, status = output["old"], output["new"], output["status"]
    absent = "error" if status == "unknown" else ""
    note = status if status != "changed" else "made differently, with the same figures" * output["same_figures"]
    facts = _facts(old or {}, new or {}) or [("", "", "", "")]
    if status == "changed" and "table" in new and len(facts) == 1:
        note = "changed; --json has every row and digit"
    for index, (what, before, after, change) in enumerate(facts):
        first = index == 0
        yield (
            output["name"] * first,
            what,
            before if old else absent * first,
            after if new else absent * first,
            change or note * (first and status != "unknown"),
        )


def _facts(old: Json, new: Json) -> list[tuple[str, str, str, str]]:
    """Its amount and size, and whatever else differs."""
    facts = []
    amounts = [
        (key, power) for key, power in (("volume", 3), ("area", 2), ("length", 1)) if old.get(key) or new.get(key)
    ]
    for key, power in amounts[:1]:
        before, after = old.get(key, 0), new.get(key, 0)
        change = ""
        if before and after and not math.isclose(before, after, rel_tol=1e-9):
            change = (
                f"{'+' * (after > before)}{show_length(after - before, power)} ({100 * (after / before - 1):+.3g}%)"
            )
        facts.append((key, show_length(before, power), show_length(after, power), change))
    if "mass" in old or "mass" in new:
        before, after = (show(side["mass"], MASS) if "mass" in side else "" for side in (old, new))
        facts.append(("mass", before, after, ""))
    if "table" in old and "table" in new:
        facts += _table_facts(old, new)
    elif "shown" in old or "shown" in new:
        facts.append(("value", old.get("shown", ""), new.get("shown", ""), ""))
    if "size" in old or "size" in new:
        facts.append(("size", _size(old), _size(new), ""))
    if old and new:
        facts += [
            (key, str(old.get(key, "")), str(new.get(key, "")), "")
            for key in ("type", "count", "material")
            if old.get(key) != new.get(key)
        ]
    if (
        "centroid" in old
        and "centroid" in new
        and not any(change or before != after for _, before, after, change in facts)
    ):
        # Something was moved: only its place can show that.
        places = show_point(old["centroid"]), show_point(new["centroid"])
        facts += [("centroid", *places, "")] * (places[0] != places[1])
    return facts


def _table_facts(old: Json, new: Json) -> list[tuple[str, str, str, str]]:
    """The number of rows, and the first rows that differ."""
    before, after = ([", ".join(map(show_cell, row)) for row in side["table"]["rows"]] for side in (old, new))
    changed = [
        ("row", one, other, "")
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes()
        if tag != "equal"
        for one, other in zip_longest(before[old_start:old_end], after[new_start:new_end], fillvalue="")
    ]
    more = [("", "", "", "--json has the rest")] * (len(changed) > _MOST_ROWS)
    return [("rows", str(len(old["value"])), str(len(new["value"])), ""), *changed[:_MOST_ROWS], *more]


def _size(figures: Json) -> str:
    sides = figures.get("size", ())[: 2 if "Sketch" in figures.get("type", "") else 3]
    return show_point(sides)[1:-1].replace(", ", " x ")
