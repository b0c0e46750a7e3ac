"""Units. Inside pacdsl, lengths are millimetres and angles are radians."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

LENGTH_UNITS = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
ANGLE_UNITS = {"deg": math.pi / 180, "rad": 1.0, "turn": math.tau}
PERCENT = "pct"

# The unit of the plan being run, so that a message from deep in a kernel reads in its author's terms.
REPORT_UNIT: ContextVar[str] = ContextVar("report_unit", default="mm")


class Suffix(NamedTuple):
    factor: float
    length_power: int
    angle_power: int


SUFFIXES = {
    **{
        name + mark: Suffix(size**power, power, 0)
        for name, size in LENGTH_UNITS.items()
        for power, mark in enumerate(("", "2", "3"), start=1)
    },
    **{name: Suffix(size, 0, 1) for name, size in ANGLE_UNITS.items()},
}


@contextmanager
def reporting_in(unit: str) -> Iterator[None]:
    token = REPORT_UNIT.set(unit)
    try:
        yield
    finally:
        REPORT_UNIT.reset(token)


def show_number(value: float) -> str:
    """Six significant digits, all of a whole part, and no rounding noise around zero."""
    if abs(value) >= 1e5:
        return f"{value:.0f}" if abs(value) < 1e18 else f"{value:.6g}"
    return f"{round(value, 9) + 0.0:.6g}"


def show_length(millimetres: float, power: int = 1) -> str:
    """An area or a volume, with `power` 2 or 3."""
    unit = REPORT_UNIT.get()
    return show_number(millimetres / LENGTH_UNITS[unit] ** power) + unit + (str(power) if power != 1 else "")


def show_angle(radians: float) -> str:
    return show_number(math.degrees(radians)) + "deg"


def show_point(millimetres: Iterable[float]) -> str:
    size = LENGTH_UNITS[REPORT_UNIT.get()]
    return "(" + ", ".join(show_number(round(value, 4) / size) for value in millimetres) + ")"
