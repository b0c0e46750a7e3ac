"""Units. Inside pacdsl, lengths are millimetres, angles are radians and masses are grams."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

LENGTH_UNITS = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
ANGLE_UNITS = {"deg": math.pi / 180, "rad": 1.0, "turn": math.tau}
MASS_UNITS = {"g": 1.0, "kg": 1000.0, "lb": 453.59237}
# The unit in which a plan of each length unit shows masses.
_MASS_UNIT_OF = {"mm": "g", "cm": "g", "m": "kg", "in": "lb", "ft": "lb"}
PERCENT = "pct"

# The unit of the plan being run, so that a message from deep in a kernel reads in its author's terms.
REPORT_UNIT: ContextVar[str] = ContextVar("report_unit", default="mm")


class Dimension(NamedTuple):
    """The power of each base quantity."""

    length: int = 0
    angle: int = 0
    mass: int = 0


class Suffix(NamedTuple):
    factor: float
    dimension: Dimension


SUFFIXES = {
    **{
        name + mark: Suffix(size**power, Dimension(length=power))
        for name, size in LENGTH_UNITS.items()
        for power, mark in enumerate(("", "2", "3"), start=1)
    },
    **{name: Suffix(size, Dimension(angle=1)) for name, size in ANGLE_UNITS.items()},
    **{name: Suffix(size, Dimension(mass=1)) for name, size in MASS_UNITS.items()},
}


@contextmanager
def reporting_in(unit: str) -> Iterator[None]:
    token = REPORT_UNIT.set(unit)
    try:
        yield
    finally:
        REPORT_UNIT.reset(token)


def shown_unit(dimension: Dimension, plan_unit: str | None = None) -> tuple[float, str]:
    """The size and the name of the unit in which such a quantity is shown, as in `mm2` or `kg/m3`."""
    length = plan_unit or REPORT_UNIT.get()
    powers = {_MASS_UNIT_OF[length]: dimension.mass, length: dimension.length, "deg": dimension.angle}
    size = math.prod(SUFFIXES[name].factor ** power for name, power in powers.items())
    name = ""
    for base, power in powers.items():
        if name and power:
            name, power = name + ("*" if power > 0 else "/"), abs(power)
        name += (base + str(power) * (power != 1)) * bool(power)
    return size, name


def as_suffix(unit: str) -> str:
    """The unit as it follows a number in a plan, where each of its factors needs a number: `7.85g/1cm3`."""
    return unit.replace("/", "/1").replace("*", "*1")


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
