"""Python expressions, broken over lines where they are long."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

WIDTH = 120


class Bracketed(NamedTuple):
    opening: str
    parts: list[Bracketed | str]
    closing: str


Code = Bracketed | str


def literal(value: Any, prefix: str = "") -> Code:
    if not isinstance(value, tuple | list):
        return prefix + ascii(value)
    return Bracketed(prefix + "(", [literal(each) for each in value], ",)" if len(value) == 1 else ")")


def call(function: str, arguments: Iterable[Code], keywords: dict[str, Any]) -> Bracketed:
    return Bracketed(
        function + "(", [*arguments, *(literal(value, f"{name}=") for name, value in keywords.items())], ")"
    )


def flat(code: Code) -> str:
    return code if isinstance(code, str) else code.opening + ", ".join(map(flat, code.parts)) + code.closing


def lines(code: Code, indent: str, before: str = "", after: str = "") -> list[str]:
    whole = indent + before + flat(code) + after
    if isinstance(code, str) or len(whole) <= WIDTH:
        return [whole]
    inner = [line for part in code.parts for line in lines(part, indent + "    ", after=",")]
    return [indent + before + code.opening, *inner, indent + code.closing.lstrip(",") + after]
