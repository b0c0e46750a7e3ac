"""Numbers, moves and comments, as a person would write them in a Python script."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import atan2, degrees, hypot

from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.dsl.parsing.tokens import tokenize
from pacdsl.dsl.terms import Program

# The shifts and turns of a move that aren't zero, as text.
Placement = Mapping[str, str]
PLACEMENT_KEYS = ("x", "y", "z", "rx", "ry", "rz")
_NOISE = 5e-8


def number(value: float, places: int = 9) -> str:
    """Nine places are a hundred times finer than the kernel's tolerance. Noise within that tolerance is dropped."""
    short = round(float(value), min(places, 3))
    is_noise = places <= 9 and abs(value - short) < _NOISE
    return repr((short if is_noise else round(float(value), places)) + 0.0).removesuffix(".0")


def point(at: Iterable[float], places: int = 9) -> str:
    return f"({', '.join(number(value, places) for value in at)})"


def placement_of(matrix: Matrix) -> Placement:
    """Of a rigid motion. It turns about X, then Y, then Z, in degrees, and then shifts."""
    (xx, _, _, x), (yx, yy, yz, y), (zx, zy, zz, z) = matrix
    level = hypot(xx, yx)
    about_x, about_z = (atan2(zy, zz), atan2(yx, xx)) if level > 1e-9 else (atan2(-yz, yy), 0.0)
    return _placement((x, y, z), (about_x, atan2(-zx, level), about_z))


def placement_of_axis(matrix: Matrix) -> Placement:
    """For a shape that is round about Z, which needs only to be tilted."""
    (_, _, xz, x), (_, _, yz, y), (_, _, zz, z) = matrix
    level = hypot(xz, zz)
    return _placement((x, y, z), (atan2(-yz, level), atan2(round(xz, 14) + 0.0, zz) if level > 1e-9 else 0.0, 0.0))


def _placement(shift: Vec, angles: Vec) -> Placement:
    values = (*map(number, shift), *(number(degrees(angle), 11) for angle in angles))
    return {key: value for key, value in zip(PLACEMENT_KEYS, values, strict=True) if value != "0"}


def as_arguments(placement: Placement) -> str:
    return ", ".join(f"{key}={placement[key]}" for key in PLACEMENT_KEYS if key in placement)


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text).rstrip()


def comments_of(program: Program) -> defaultdict[str, list[str]]:
    """By step, the comments above it and on its lines. Those above the plan's first statement are under no name."""
    source, statements = program.module.source, program.module.statements
    last_lines = [source.position(statement.span.end)[0] for statement in statements]
    found: defaultdict[str, list[str]] = defaultdict(list)
    for token in tokenize(source.text):
        at = bisect_left(last_lines, source.position(token.start)[0])
        if token.kind == "COMMENT" and at < len(statements):
            name = getattr(statements[at], "name", None)
            if name or not at:
                found[name.text if name else ""].append(printable(token.text))
    return found
