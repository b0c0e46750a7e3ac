"""A cell's text, read as data, so that nothing in a table is ever evaluated."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from pacdsl.compiler.display import show
from pacdsl.dsl import limits, spelling, types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.types import Type, a
from pacdsl.dsl.units import ANGLE_UNITS, LENGTH_UNITS, SUFFIXES, Dimension, Suffix, as_suffix, shown_unit

MARKS = {"point": ".", "comma": ","}
_UNIT_WORDS = {
    **dict.fromkeys(('"', "″", "”", "inch", "inches"), "in"),
    **dict.fromkeys(("'", "′", "foot", "feet"), "ft"),
    **dict.fromkeys(("°", "º", "degree", "degrees"), "deg"),
    **dict.fromkeys(("radian", "radians"), "rad"),
    "turns": "turn",
    **dict.fromkeys(("lbs", "pound", "pounds"), "lb"),
    **dict.fromkeys(("metre", "metres", "meter", "meters"), "m"),
}
# A spreadsheet saves these in its own language.
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "wahr", "vrai", "verdadero", "vero", "waar"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "falsch", "faux", "falso", "onwaar"), False),
}
_QUANTITY = re.compile(r"([-+]?) ?([0-9.,](?:[0-9.,]|[ '’](?=[0-9]))*)([eE][-+]?[0-9]{1,3})?(?:/([0-9]+))? ?(.*)")
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
# A spreadsheet set to another language starts a new cell at a semicolon, a tab or a line's end, quoted or not.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[-=+@\uff0b\uff0d\uff1d\uff20])|^(?=[\t\r\n])""")
# The typographic minus, and the full-width forms that an East Asian keyboard types.
AS_ASCII = {0x2212: ord("-"), **{code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}}
_LONGEST_NUMBER = 60
_SIZES = {"Point2": (2,), "Point": (2, 3), "Direction": (2, 3)}


class StoredNumber(str):
    """A number that a workbook holds as one. Its decimal mark is a point, whatever the workbook's language."""


class SheetError(str):
    """What a workbook shows for a formula that failed, such as `#REF!`."""


class Reading(NamedTuple):
    """How a column is read. `decimal` settles numbers such as 1,234; `unit` is that of the column's heading.

    `title_unit` is one that the table's title names, if that isn't the plan's.
    """

    decimal: str | None = "."
    unit: str | None = None
    choices: Sequence[Any] = ()
    title_unit: str | None = None


def literal_of(text: str, of_type: Type, reading: Reading) -> str:
    """The cell in the language's own words. It raises a Fault whose message follows the cell's name and text."""
    if of_type == types.TEXT:
        same = [choice for choice in reading.choices if choice.casefold() == text.casefold()]
        return show(same[0] if len(same) == 1 else text.replace("\r\n", "\n").replace("\r", "\n"), of_type)
    if of_type.is_numeric:
        value, unit = number_in(text, of_type, reading)
        return str(value) if of_type == types.INT else f"{value:.15g}" + as_suffix(unit)
    if of_type == types.BOOL:
        return show(truth_in(text), of_type)
    # Commas separate the parts of all the rest.
    inner = Reading(".", reading.unit, title_unit=reading.title_unit)
    if of_type.name == "List":
        items = split_items(_inside(text, "[]"))
        if of_type.element == types.TEXT:
            items = [_inside(item, '""') for item in items]
        elif not text.startswith("[") and reading.decimal != "." and re.search(r"[0-9],[0-9]", text):
            raise _fault("could hold decimal commas", "write a list in brackets, with decimal points: [1.5, 2]")
        return "[" + ", ".join(literal_of(item, of_type.element, inner) for item in items) + "]"
    if of_type.fields:
        return _record_literal(text, of_type)
    if of_type.name == "Range" and len(ends := text.split("..")) == 2:
        return "..".join(literal_of(end.strip(), of_type.element, reading) for end in ends)
    if of_type == types.DIRECTION and re.fullmatch(r"[-+]?[XYZxyz]", text):
        return text.upper().removeprefix("+")
    if len(parts := split_items(_inside(text, "()"))) in _SIZES.get(of_type.name, ()):
        coordinate = types.NUMBER if of_type == types.DIRECTION else types.LENGTH
        return "(" + ", ".join(literal_of(part, coordinate, inner) for part in parts) + ")"
    examples = {"Point2": "(10, 2.5)", "Point": "(10, 2.5, 0)", "Direction": "-Z or (1, 1, 0)", "Range": "0..5"}
    if of_type.name in examples:
        raise _fault(f"is not {a(of_type)}", f"write it like {examples[of_type.name]}")
    raise _fault(f"can't be {a(of_type)}, since a cell holds only data", "choose among them in the plan, by a Text")


def _record_literal(text: str, of_type: Type) -> str:
    items = [item.partition(":") for item in split_items(_inside(text, "{}"))]
    given = {name.strip(): value.strip() for name, _, value in items}
    if sorted(name.strip() for name, _, _ in items) != sorted(dict(of_type.fields)):
        example = ", ".join(f"{name}: ..." for name, _ in of_type.fields)
        raise _fault(f"is not {a(of_type)}", f"write each field once, as in {{{example}}}")
    fields = (
        f"{name}: " + literal_of(_inside(given[name], '""') if field == types.TEXT else given[name], field, Reading())
        for name, field in of_type.fields
    )
    return "{" + ", ".join(fields) + "}"


@lru_cache(maxsize=256)
def unit_named(word: str) -> str | None:
    word = word.strip().casefold().replace("²", "2").replace("³", "3").replace("^", "")
    word = _UNIT_WORDS.get(word, word.replace(" ", "").replace("·", "*"))
    return word if word == "%" or all(part in SUFFIXES for part in re.split("[*/]", word)) else None


@lru_cache(maxsize=256)
def suffix_of(unit: str) -> Suffix:
    """The size and the dimension of a unit, which may be a product or a quotient such as `kg/m3`."""
    factor, powers = 1.0, [0, 0, 0]
    for operator, name in re.findall(r"(/?)([^*/]+)", unit):
        sign = -1 if operator else 1
        factor *= SUFFIXES[name].factor ** sign
        powers = [power + sign * own for power, own in zip(powers, SUFFIXES[name].dimension, strict=True)]
    return Suffix(factor, Dimension(*powers))


def never_a_formula(text: str) -> str:
    """The text for a CSV file, with the apostrophe that keeps a spreadsheet from running it."""
    return _FORMULA.sub(lambda found: found[0] + "'", text)


def truth_in(text: str) -> bool:
    if text.casefold() not in _TRUTHS:
        raise _fault("is neither true nor false", "write true or false")
    return _TRUTHS[text.casefold()]


def check_unit(unit: str, of_type: Type) -> None:
    of_type = measure_of(of_type)
    fits = of_type == types.NUMBER if unit == "%" else suffix_of(unit).dimension == of_type.dimension
    if not fits:
        raise _fault(f"is in {unit}, which is no unit for {a(of_type)}", _unit_hint(of_type))


def measure_of(of_type: Type) -> Type:
    """The type of each number in such a value."""
    while of_type.item:
        of_type = of_type.item
    return types.LENGTH if of_type.name in ("Point", "Point2") else of_type


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks of the numbers that can be read in one way only."""
    marks: set[str] = set()
    for text in texts:
        if (found := _QUANTITY.fullmatch(_tidy(text))) and not _EITHER_WAY.fullmatch(found[2]):
            possible = [mark for mark in MARKS.values() if _digits(found[2], mark)]
            marks.update(possible if len(possible) == 1 else ())
    return marks


def split_items(text: str) -> list[str]:
    """At the commas that are outside brackets and quotes."""
    items, depth, start = [], 0, 0
    for found in re.finditer(r'(?<![0-9])"[^"]*"|[][(){},]', text):
        depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
        if found[0] == "," and not depth:
            items.append(text[start : found.start()].strip())
            start = found.end()
    return [*items, last] if (last := text[start:].strip()) else items


def number_in(text: str, of_type: Type, reading: Reading) -> tuple[float, str]:
    """The number, and its unit: the cell's own, or the heading's, or none if it is to take the plan's."""
    found = _QUANTITY.fullmatch(_tidy(text))
    unit = unit_named(found[5]) if found else None
    if not found or (found[5] and not unit):
        raise _fault(f"is not {a(of_type)}", _unit_hint(of_type))
    sign, body, exponent, denominator, _ = found.groups("")
    if unit := unit or reading.unit:
        check_unit(unit, of_type)
    if not denominator:
        value = float(sign + _unmarked(body, "." if isinstance(text, StoredNumber) else reading.decimal) + exponent)
    # Without the unit, 1/4 may be a date.
    elif unit == "in" and int(denominator) and re.fullmatch(r"([0-9]+ )?[0-9]+", body + exponent):
        *whole, numerator = map(int, body.split())
        value = (sum(whole) + numerator / int(denominator)) * (-1 if sign == "-" else 1)
    else:
        raise _fault(f"is not {a(of_type)}", "only inches may be a fraction, as in 1 1/2in")
    if abs(value) > limits.NUMBER_SIZE:
        raise _fault(f"is larger than the limit for a number, {limits.NUMBER_SIZE:g}")
    if of_type == types.INT:
        if not value.is_integer():
            raise _fault("is not a whole number")
        return int(value), ""
    if of_type.angle and value and not unit:
        raise _fault("is an angle with no unit", f"write {text}deg, or put (deg) after the column's name")
    if of_type.length and not of_type.mass and value and not unit and reading.title_unit:
        message = f"has no unit, and the table's title speaks of {reading.title_unit}, which isn't the plan's unit"
        raise _fault(message, "put the unit in brackets after the column's name")
    if of_type.mass and value and not unit:
        example = shown_unit(of_type.dimension, "m")[1]
        raise _fault(
            f"is {a(of_type)} with no unit", f"write {text} {example}, or put ({example}) after the column's name"
        )
    return (value / 100, "") if unit == "%" else (value, unit or "deg" * of_type.angle)


def bare_number(text: str, decimal: str = ".") -> float | None:
    """The cell's number without its unit, or None if the cell holds something else."""
    found = _QUANTITY.fullmatch(_tidy(text))
    if not found or (found[5] and not unit_named(found[5])):
        return None
    digits = _digits(found[2], "." if isinstance(text, StoredNumber) else decimal)
    digits = digits or _digits(found[2], ".") or _digits(found[2], ",")
    return float(found[1] + digits + (found[3] or "")) if digits else None


def _unmarked(body: str, decimal: str | None) -> str:
    if _EITHER_WAY.fullmatch(body):
        if decimal is None:
            readings = f"{float(body.replace(',', '.')):g} or {body[:-4]}{body[-3:]}"
            hint = 'say which mark is decimal: `decimal="point"` or `"comma"` in `read`, or `--decimal` in a batch'
            raise _fault(f"could be {readings}", hint)
        return _digits(body, decimal) or body
    if digits := _digits(body, ".") or _digits(body, ","):
        return digits
    raise _fault("is not a number")


def _digits(body: str, decimal: str) -> str | None:
    """As Python writes it, if it is well formed with this decimal mark."""
    whole, _, fraction = body.partition(decimal)
    groups = r"[0-9]*|[1-9][0-9]{0,2}([., '’])[0-9]{3}(\1[0-9]{3})*"
    if (whole or fraction) and re.fullmatch(groups, whole) and re.fullmatch(r"[0-9]*", fraction):
        return re.sub(r"\D", "", whole) + "." + fraction
    return None


def _tidy(text: str) -> str:
    return " ".join(text.translate(AS_ASCII).split()) if len(text) <= _LONGEST_NUMBER else ""


def _inside(text: str, brackets: str) -> str:
    """Without the brackets, if they are around all of it."""
    whole = len(text) > 1 and text[0] + text[-1] == brackets and len(split_items(text)) == 1
    return text[1:-1] if whole else text


def _unit_hint(of_type: Type) -> str:
    if not any(of_type.dimension):
        return "write a plain value"
    if of_type.mass:
        return f"write a number with a unit, such as {shown_unit(of_type.dimension, 'm')[1]}"
    power = str(of_type.length) * (of_type.length > 1)
    units = ANGLE_UNITS if of_type.angle else [length_unit + power for length_unit in LENGTH_UNITS]
    return f"write a number; its unit may be {spelling.listed(units, 'or')}"


def _fault(message: str, hint: str | None = None) -> Fault:
    return Fault("bad-cell", message, hint)
