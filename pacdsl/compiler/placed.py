"""How a measurement says where its value was found.

Any measurement may answer `placed(value, place)`. Its builtin sees only the value, and a claim that fails on it
gives the place in its message and its diagnostic.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pacdsl.dsl.diagnostics import Place


def placed(value: Any, place: Sequence[float]) -> dict[str, Any]:
    """It is JSON, as every answer is."""
    return {"value": value, "place": [float(part) for part in place]}


def value_of(answer: Any) -> Any:
    return answer["value"] if _is_placed(answer) else answer


def place_of(answer: Any) -> Place | None:
    if not _is_placed(answer):
        return None
    x, y, z = answer["place"]
    return x, y, z


def _is_placed(answer: Any) -> bool:
    return type(answer) is dict and answer.keys() == {"value", "place"}
