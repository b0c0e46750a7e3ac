"""Threads and screw seats, from their designations and the tables that the shipped libraries read too."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.host import SHIPPED
from pacdsl.dsl.units import LENGTH_UNITS

_NUMBER = r"[0-9]{1,3}(?:\.[0-9]{1,3})?"
_METRIC = rf"M({_NUMBER})(?: ?[X×-] ?({_NUMBER}))?"
_UNIFIED = (
    rf'(?:#(1[0-2]|[0-9])|(?:([1-9])[ -])?([1-9][0-9]?)/(2|4|8|16|32)"?|([1-9])"?)-({_NUMBER})(?: ?UN(?:C|F|EF)?)?'
)
# No thread of a whole inch or more is finer, so "8-32" and "4-40" lack their #.
_FINEST_ON_WHOLE_INCHES = 28
_HOW = 'write it as "M6", "M8x1", "1/4-20" or "#10-32"'


class Thread(NamedTuple):
    """`name` is as the plan wrote it. "M6" and "M6x1" have one `size`."""

    name: str
    d: float
    pitch: float

    @property
    def size(self) -> tuple[float, float]:
        return round(self.d, 6), round(self.pitch, 6)


def thread_named(name: str) -> Thread:
    written = name.strip().upper()
    if metric := re.fullmatch(_METRIC, written):
        d = float(metric[1])
        hint = f'give its pitch too, as in "M{d:g}x1"'
        pitch = float(metric[2]) if metric[2] else _row("metric_threads", d, "coarse pitch", hint)["pitch"]
    elif (unified := re.fullmatch(_UNIFIED, written)) and (count := float(unified[6])):
        gauge, mixed, above, below, whole = (int(part or 0) for part in unified.groups()[:5])
        if whole and count > _FINEST_ON_WHOLE_INCHES:
            raise Fault("unknown-size", f'"{name}" is not a thread', f'a numbered size is written "#{name}"')
        inches = 0.06 + 0.013 * gauge if unified[1] else whole or mixed + above / below
        d, pitch = inches * LENGTH_UNITS["in"], LENGTH_UNITS["in"] / count
    else:
        raise Fault("unknown-size", f'"{name}" is not a thread', _HOW)
    if not 0 < pitch <= d / 3:
        message = f'"{name}" is not a thread, since a pitch is positive and at most a third of the diameter'
        raise Fault("unknown-size", message, f"{_HOW}, without the screw's length")
    return Thread(name.strip(), d, pitch)


def screw_diameter(name: str) -> float:
    if not name.strip().upper().startswith("M"):
        hint = 'write a size such as "M6", or give the hole\'s `d=`'
        raise Fault("unknown-size", f'`screw` takes a metric size, not "{name}"', hint)
    return thread_named(name).d


def clearance_diameter(d: float) -> float:
    return _row("metric_threads", d, "clearance hole", "give the hole's `d=`")["clearance_d"]


def counterbore_diameter(d: float) -> float:
    return _row("cap_screws", d, "counterbore", "give `cbore_d=` and `cbore_depth=` in place of `head=`")["cbore_d"]


def countersink_diameter(d: float) -> float:
    return _row("countersunk_screws", d, "countersink", "give `csink_d=` in place of `head=`")["head_d"]


def _row(table: str, d: float, wanted: str, hint: str) -> dict[str, float]:
    rows = _table(table)
    if d not in rows:
        sizes = ", ".join(f"M{known:g}" for known in rows)
        raise Fault("unknown-size", f"M{d:g} has no standard {wanted} here", f"{hint}; the sizes are {sizes}")
    return rows[d]


@cache
def _table(name: str) -> dict[float, dict[str, float]]:
    """Each row's lengths, by its diameter."""
    import csv

    lines = (SHIPPED / "tables" / f"{name}.csv").read_text(encoding="utf-8").splitlines()
    rows = (
        {heading.removesuffix(" (mm)"): float(cell) for heading, cell in row.items() if heading.endswith(" (mm)")}
        for row in csv.DictReader(line for line in lines if not line.startswith("#"))
    )
    return {row["d"]: row for row in rows}
