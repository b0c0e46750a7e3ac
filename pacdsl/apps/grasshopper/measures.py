"""Numbers in Grasshopper are in the document's unit and in degrees. A plan's are in millimetres and radians."""

from __future__ import annotations

import math
from typing import NamedTuple

import rhino3dm

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.types import Type


class Document(NamedTuple):
    """`size` is the Rhino document's unit in mm, and `tolerance` is in that unit."""

    size: float
    tolerance: float


def unit_size(system: str | None, otherwise: float) -> float:
    """In mm, of one of Rhino's unit systems. A document with no unit gets the size `otherwise`."""
    if system in (None, "", "None", "Unset"):
        return otherwise
    unit = rhino3dm.UnitSystem.__members__.get(system)
    if unit is None or system == "CustomUnits":
        message = f"the size of the document's unit, {str(system)[:40]!r}, isn't known"
        raise Fault("document-unit", message, "in Rhino, set it to millimetres or another standard unit")
    return _tidy(rhino3dm.UnitSystem.UnitScale(unit, rhino3dm.UnitSystem.Millimeters))


def from_document(number: float, of_type: Type, size: float) -> float:
    if of_type.length and size != 1:
        number = _tidy(number * size**of_type.length)
    return number * (math.pi / 180) ** of_type.angle


def to_document(value: float, of_type: Type, size: float) -> float:
    """A default comes back as an input, and must then be the very same: `floor(h / 200mm)` would tell."""
    number = value / (size**of_type.length * (math.pi / 180) ** of_type.angle)
    return _tidy(number) if from_document(_tidy(number), of_type, size) == value else number + 0.0


def _tidy(number: float) -> float:
    """Without the noise of a conversion, so that 0.035 m is 35 mm exactly."""
    return float(f"{number:.15g}") + 0.0
