"""Whether two solids have the same volume, size and number of pieces."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from pacdsl.dsl.units import show_length, show_point

# Those of the language's `~=`.
_VOLUME, _SIZE_MM = 1e-3, 0.01
# Facets lie inside a curved face. The size's is a share of the diagonal.
_MESH_VOLUME, _MESH_SIZE = 1e-2, 2.5e-3


class Figures(TypedDict):
    """In mm. A mesh that isn't closed has no volume and no solids."""

    volume: float | None
    solids: int | None
    min: Sequence[float] | None
    max: Sequence[float] | None
    area: NotRequired[float]
    mesh: NotRequired[bool]


def size_of(figures: Figures) -> list[float] | None:
    low, high = figures["min"], figures["max"]
    return [end - start for start, end in zip(low, high, strict=True)] if low and high else None


def differences(found: Figures, wanted: Figures) -> list[str]:
    """In words. Position doesn't count, and nor does a figure that either lacks."""
    faceted, words = found.get("mesh") or wanted.get("mesh"), []
    volume, expected = found["volume"], wanted["volume"]
    if volume and expected and abs(volume / expected - 1) > (_MESH_VOLUME if faceted else _VOLUME):
        words.append(f"volume {show_length(volume, 3)}, not {show_length(expected, 3)} ({volume / expected - 1:+.2%})")
    if (size := size_of(found)) and (expected_size := size_of(wanted)):
        slack = max(_SIZE_MM, _MESH_SIZE * math.hypot(*expected_size) if faceted else 0.0)
        if not _within(size, expected_size, slack):
            turned = _within(sorted(size), sorted(expected_size), slack)
            words.append(f"size {show_point(size)}, not {show_point(expected_size)}" + ": it is turned" * turned)
    if (solids := found["solids"]) and wanted["solids"] not in (None, solids):
        words.append(f"{solids} piece{'s' * (solids > 1)}, not {wanted['solids']}")
    return words


def _within(these: Sequence[float], those: Sequence[float], slack: float) -> bool:
    return all(abs(one - other) <= slack for one, other in zip(these, those, strict=True))
