"""The syntax of a STEP file (ISO 10303-21)."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from pydantic_core import to_json

_BARE_EXPONENT = re.compile(r"e(?<![\d.]\de)")
_BEYOND_ASCII = re.compile(r"[^ -~\U00010000-\U0010ffff]+|[\U00010000-\U0010ffff]+")
_MISREAD_QUOTE = re.compile(r"''(?=[' ]*[,)])")
_TEXT_LIMIT = 1000
# Some readers limit the length of a line, so a list of this many gets a line for each member.
_LONG_LIST = 12


class Block(NamedTuple):
    """A spline's points and then its own entity, with no numbers yet, so that it can be kept and put into any file.

    `text` has a `%d` for each point's number, one for the spline's, and then one for each reference to a point.
    """

    text: str
    points: int


class Records:
    """The numbered entities of the data section. A reference to one is text such as `#12`."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._count = 0
        self._shared: dict[Hashable, str] = {}
        self._directions: dict[tuple[float, ...], str] = {}

    def add(self, entity: str) -> str:
        self._count += 1
        reference = f"#{self._count}"
        self.lines.append(f"{reference}={entity};\n")
        return reference

    def shared(self, entity: str) -> str:
        """As `add`, but equal entities are written once."""
        return self._shared.get(entity) or self._shared.setdefault(entity, self.add(entity))

    def point(self, at: tuple[float, ...]) -> str:
        return self.add(f"CARTESIAN_POINT('',({reals(at)}))")

    def direction(self, along: tuple[float, ...]) -> str:
        if not (known := self._directions.get(along)):
            known = self._directions[along] = self.add(f"DIRECTION('',({reals(along)}))")
        return known

    def place(self, block: Block) -> str:
        first, self._count = self._count + 1, self._count + block.points + 1
        numbers = list(range(first, self._count))
        self.lines.append(block.text % (*numbers, self._count, *numbers))
        return f"#{self._count}"

    def shared_block(self, block: Block) -> str:
        return self._shared.get(block) or self._shared.setdefault(block, self.place(block))

    def reserve(self) -> str:
        """A reference to an entity that `fill` will give later."""
        self._count += 1
        return f"#{self._count}"

    def fill(self, reference: str, entity: str) -> None:
        self.lines.append(f"{reference}={entity};\n")


def reals(values: Sequence[Any]) -> str:
    """The numbers with commas between, and any inner lists in square brackets.

    Every digit is kept, as by `repr`, which is ten times slower. A STEP real needs a point and a capital E.
    """
    written = to_json(values).decode()[1:-1]
    return _BARE_EXPONENT.sub(".e", written).upper() if "e" in written else written


def listed(members: Sequence[str]) -> str:
    return "(" + ("," if len(members) < _LONG_LIST else ",\n").join(members) + ")"


def listed_numbers(values: Sequence[float]) -> str:
    return f"({reals(values)})" if len(values) < _LONG_LIST else "(" + reals(values).replace(",", ",\n") + ")"


def logical(value: bool) -> str:
    return ".T." if value else ".F."


def string(text: str) -> str:
    """Any text, as printable ASCII."""
    plain = text[:_TEXT_LIMIT].replace("\\", "\\\\").replace("'", "''")
    # OpenCASCADE's reader takes even a doubled quote for the end of the text if a comma or a bracket follows.
    plain = _MISREAD_QUOTE.sub(r"\\X\\27", plain)
    return "'" + _BEYOND_ASCII.sub(_escaped, plain) + "'"


def _escaped(run: re.Match[str]) -> str:
    width = 4 if ord(run[0][0]) > 0xFFFF else 2
    return f"\\X{width}\\" + "".join(f"{ord(letter):0{width * 2}X}" for letter in run[0]) + "\\X0\\"
