"""The syntax of a STEP file (ISO 10303-21)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_BARE_EXPONENT = re.compile(r"(?<![\d.])(\d)e")
_BEYOND_ASCII = re.compile(r"[^ -~\U00010000-\U0010ffff]+|[\U00010000-\U0010ffff]+")
_MISREAD_QUOTE = re.compile(r"''(?=[' ]*[,)])")
_TEXT_LIMIT = 1000


class Block(NamedTuple):
    """Entities that have no numbers yet, so that they can be kept and put into any file. The last stands for them all.

    In `text`, `{0[i]}` is the number of the block's own entity i, `{1[i]}` refers to `shared[i]`, and `{2[i]}` to
    something that is given when the block is placed.
    """

    text: str
    entities: int
    shared: tuple[Block, ...] = ()


class Records:
    """The numbered entities of the data section. A reference to one is text such as `#12`."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.count = 0
        self._shared: dict[Block, str] = {}
        self._reserved: dict[str, int] = {}

    def add(self, entity: str) -> str:
        self.count += 1
        reference = f"#{self.count}"
        self.lines.append(f"{reference}={entity};\n")
        return reference

    def place(self, block: Block, given: Sequence[str] = ()) -> str:
        shared = [self._shared.get(other) or self.share(other) for other in block.shared]
        first, self.count = self.count + 1, self.count + block.entities
        self.lines.append(block.text.format(range(first, self.count + 1), shared, given))
        return f"#{self.count}"

    def share(self, block: Block) -> str:
        """As `place`, but equal blocks are written once."""
        return self._shared.get(block) or self._shared.setdefault(block, self.place(block))

    def shared(self, entity: str) -> str:
        return self.share(single(entity))

    def reserve(self) -> str:
        """A reference to an entity that `fill` will give later."""
        reference = self.add("")
        self._reserved[reference] = len(self.lines) - 1
        return reference

    def fill(self, reference: str, entity: str) -> None:
        self.lines[self._reserved.pop(reference)] = f"{reference}={entity};\n"


class Draft:
    """A block in the making. Its entities may hold no names, since a brace in one would be taken for a reference."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._shared: dict[Block, str] = {}

    def add(self, entity: str) -> str:
        reference = f"#{{0[{len(self.lines)}]}}"
        self.lines.append(f"{reference}={entity};\n")
        return reference

    def add_points(self, rows: list[list[float]]) -> str:
        """Adds points, and gives the list of their references. Splines have so many that it pays to write them so."""
        references = [f"#{{0[{at}]}}" for at in range(len(self.lines), len(self.lines) + len(rows))]
        # The text of a list of lists holds that of each number.
        places = _standard(repr(rows)[2:-2].replace(" ", "")).split("],[")
        self.lines += [f"{own}=CARTESIAN_POINT('',({at}));\n" for own, at in zip(references, places, strict=True)]
        return listed(references)

    def share(self, block: Block) -> str:
        return self._shared.setdefault(block, f"{{1[{len(self._shared)}]}}")

    @staticmethod
    def given(index: int) -> str:
        return f"{{2[{index}]}}"

    def block(self) -> Block:
        return Block("".join(self.lines), len(self.lines), tuple(self._shared))


def single(entity: str) -> Block:
    return Block(f"#{{0[0]}}={entity};\n", 1)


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
