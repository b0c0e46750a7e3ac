"""Places on curves and surfaces, by fractions of arc length."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from cadquery import Shape

from pacdsl.runtimes.cadquery.sheets import Sheet
from pacdsl.runtimes.cadquery.stretches import Ruler, is_closed, path_of, run_at


# A plan may ask for one place at a time. Shapes compare equal whichever way they face, hence `_orientation`.
@lru_cache(maxsize=32)
def _ruler(shape: Shape, _orientation: object) -> Ruler:
    return Ruler(path_of(shape.wrapped))


@lru_cache(maxsize=32)
def _sheet(shape: Shape, _orientation: object) -> Sheet:
    return Sheet(shape.wrapped)


def closed(shape: Shape) -> bool:
    return is_closed(path_of(shape.wrapped))


def curve_at(shape: Shape, fractions: Sequence[float]) -> list[dict[str, Any]]:
    """Curvature is in 1/mm."""
    ruler = _ruler(shape, shape.wrapped.Orientation())
    places = [ruler.place(fraction) for fraction in fractions]
    rows: dict[int, list[int]] = {}
    for row, (index, _) in enumerate(places):
        rows.setdefault(index, []).append(row)
    found = {}
    for index, members in rows.items():
        run = run_at(ruler.stretches[index], np.array([places[row][1] for row in members]))
        curvatures = np.linalg.norm(run.bends, axis=1).tolist()
        for row, point, tangent, bend in zip(
            members, run.points.tolist(), run.tangents.tolist(), curvatures, strict=True
        ):
            found[row] = {"point": point, "tangent": tangent, "curvature": bend}
    return [found[row] for row in range(len(places))]


def surface_at(shape: Shape, fractions: Sequence[tuple[float, float]]) -> list[dict[str, Any]]:
    if not fractions:
        return []
    sheet = _sheet(shape, shape.wrapped.Orientation())
    found = []
    for place in sheet.places(np.array(fractions, dtype=float)).tolist():
        patch, s, t = sheet.locate(*place)
        along, across = patch.slopes(s, t)
        # At a pole one slope vanishes, and the directions are those just beside it.
        if along.CrossMagnitude(across) < 1e-9 * (along.SquareMagnitude() + across.SquareMagnitude()):
            along, across = patch.slopes(s + 1e-7 * (0.5 - s), t + 1e-7 * (0.5 - t))
        normal, heading = (list(each.Normalized().Coord()) for each in (along.Crossed(across), along))
        found.append({"point": list(patch.point(s, t)), "normal": normal, "u_direction": heading})
    return found
