"""The syntax of a STEP file (ISO 10303-21)."""

from __future__ import annotations

import re
from collections.abc import Iterable

_BARE_EXPONENT = re.compile(r"(?<![\d.])(\d)e")
_BEYOND_ASCII = re.compile(r"[^ -~\U00010000-\U0010ffff]+|[\U00010000-\U0010ffff]+")
_MISREAD_QUOTE = re.compile(r"''(?=[' ]*[,)])")
_TEXT_LIMIT = 1000


class Records:
    """The numbered entities of the data section. A reference to one is text such as `#12`."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._shared: dict[str, str] = {}

    def add(self, entity: str) -> str:
        reference = f"#{len(self.lines) + 1}"
        self.lines.append(f"{reference}={entity};\n")
        return reference

    def add_points(self, rows: list[list[float]]) -> str:
        """Adds points, and gives the list of their references. Splines have so many that it pays to write them so."""
        numbers = range(len(self.lines) + 1, len(self.lines) + 1 + len(rows))
        # The text of a list of lists holds that of each number.
        places = _standard(repr(rows)[2:-2].replace(" ", "")).split("],[")
        self.lines += [f"#{number}=CARTESIAN_POINT('',({at}));\n" for number, at in zip(numbers, places, strict=True)]
        return listed([f"#{number}" for number in numbers])

    def shared(self, entity: str) -> str:
        """As `add`, but equal entities are written once."""
        return self._shared.get(entity) or self._shared.setdefault(entity, self.add(entity))

    def reserve(self) -> str:
        """A reference to an entity that `fill` will give later."""
        self.lines.append("")
        return f"#{len(self.lines)}"

    def fill(self, reference: str, entity: str) -> None:
        self.lines[int(reference[1:]) - 1] = f"{reference}={entity};\n"


def reals(values: Iterable[float]) -> str:
    """The numbers with commas between. Every digit is kept; a STEP real needs a point and a capital E."""
    return _standard(",".join(map(repr, values)))


def _standard(written: str) -> str:
    return _BARE_EXPONENT.sub(r"\1.e", written).upper() if "e" in written else written


def listed(parts: Iterable[str]) -> str:
    """Some readers limit the length of a line, so a long list gets a line for each member."""
    members = list(parts)
    return "(" + ("," if len(members) < 12 else ",\n").join(members) + ")"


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
