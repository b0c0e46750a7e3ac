"""One view on paper, and the search for a free place on it for each piece of text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np
import shapely

from pacdsl.runtimes.drafting.views import Projection
from pacdsl.runtimes.formats.drawing.sheet import (
    ARROW_LENGTH,
    Arc,
    Hatch,
    Mark,
    Measure,
    Path,
    Text,
    members,
    moved,
    paths_in,
)
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.development import Flat
from pacdsl.runtimes.geometry.linework import as_pairs, points_of, tidied

# The clear space round text.
PADDING = 0.5
_BATCH, _BATCHES_COMPARED = 60, 4
_BESIDE = 16.0
# Lines of these pens are broken where text must lie over them.
_BREAKABLE = ("centre", "dimensions", "bends")


class Figure(NamedTuple):
    """Marks that move as one, and the corners of their box."""

    marks: tuple[Mark, ...]
    low: complex
    high: complex

    @staticmethod
    def of(marks: Iterable[Mark]) -> Figure:
        marks = tuple(marks)
        points = np.concatenate([mark.points for mark in members(marks)])
        return Figure(
            marks, complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
        )

    @property
    def size(self) -> complex:
        return self.high - self.low

    def moved(self, by: complex) -> Figure:
        return Figure(moved(self.marks, by), self.low + by, self.high + by)


class _Obstacles:
    def __init__(self) -> None:
        self.shapes: list[Any] = []
        self._tree: Any = None

    def add(self, shapes: Iterable[Any]) -> None:
        self.shapes.extend(shapes)
        self._tree = None

    @property
    def tree(self) -> Any:
        if self._tree is None:
            self._tree = shapely.STRtree(self.shapes)
        return self._tree

    def hits(self, shapes: Any) -> Floats:
        """How many of the obstacles each shape meets."""
        return np.bincount(self.tree.query(shapes, "intersects")[0], minlength=len(shapes)).astype(float)


class Canvas:
    """Its origin is where the world's origin falls. `low` and `high` are the corners of the part itself.

    A `crowded` view has so many edges that any leader crosses some.
    """

    def __init__(self, projection: Projection, scale: float, *, crowded: bool) -> None:
        self.view, self.scale, self.crowded = projection.view, scale, crowded
        self.low, self.high = (corner * scale for corner in projection.bounds)
        self.marks: list[Mark] = []
        self._projection = projection
        self._edges, self._texts, self._strokes, self._thin = (_Obstacles() for _ in range(4))

    def place(self, points: Any) -> Any:
        return self.view.flat(points) * self.scale

    def held_near(self, points: Flat) -> Flat:
        """The points, but that one far from the part, such as the centre of a gentle arc, is brought in beside it."""
        pairs, low, high = as_pairs(points), as_pairs(self.low), as_pairs(self.high)
        reach = _BESIDE + 0.25 * (high - low).max()
        far = (pairs < low - reach) | (pairs > high + reach)
        return np.asarray(np.where(far, np.clip(pairs, low - _BESIDE, high + _BESIDE), pairs) @ (1, 1j))

    def over_part(self, points: Flat) -> Any:
        return self._projection.covers(points / self.scale)

    def on_edge(self, points: Flat) -> Any:
        near = self._edges.tree.query(
            shapely.points(as_pairs(points)), "dwithin", 0.15 + abs(self.high - self.low) / 2000
        )
        return np.isin(np.arange(len(points)), near[0])

    def add_edges(self, marks: Sequence[Mark]) -> None:
        """The part's own lines, which no text may touch."""
        self.marks += marks
        self._edges.add(_sides(mark.points for mark in marks))

    def add_thin(self, marks: Sequence[Mark]) -> None:
        """Lines that text should keep off, but may break."""
        self.marks += marks
        self._thin.add(_sides(mark.points for mark in marks))

    def add(self, marks: Sequence[Mark], thin: Sequence[Path] = ()) -> None:
        """An annotation. Those of its lines that aren't `thin` may not be crossed by text."""
        self.marks += marks
        parts = [mark for mark in members(marks) if not any(mark is other for other in thin)]
        self._texts.add(shapely.Polygon(as_pairs(mark.points)) for mark in parts if isinstance(mark, Text))
        self._strokes.add(shapely.LineString(as_pairs(mark.points)) for mark in parts if not isinstance(mark, Text))
        self._thin.add(_sides(mark.points for mark in thin))

    def reserve(self, circle: Arc) -> None:
        """Keeps every later line and text out of a balloon."""
        self._texts.add([shapely.Polygon(as_pairs(circle.points))])

    def is_free(self, boxes: Flat) -> Any:
        """Whether text could lie in each box, which is given by its four corners."""
        shapes = shapely.polygons(as_pairs(boxes))
        free = np.ones(len(shapes), bool)
        # A large model has far more edges than annotations, so they are asked last.
        for obstacles in self._texts, self._strokes, self._edges:
            free[free] = obstacles.hits(shapes[free]) == 0
        return free

    def cheapest(
        self, costs: Floats, boxes: Flat, strokes: Flat | None = None, extensions: Flat | None = None
    ) -> int | None:
        """The best of some ways to draw an annotation: its own cost, and that of all that it would cross.

        Each way has a box for its text and a line through `strokes`. With `extensions`, which are pairs of lines, it is
        a dimension, and its stroke is the outline of a band that no other may cross.
        """
        order, best, least, searched = np.argsort(costs, kind="stable"), None, inf, 0
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            # On a full view nothing is cheap, so the search ends soon after it finds any way at all.
            if costs[batch[0]] >= least or searched == _BATCHES_COMPARED:
                break
            searched += best is not None
            batch = batch[self.is_free(boxes[batch])]
            if not len(batch):
                continue
            total = costs[batch] + 7 * self._thin.hits(shapely.polygons(as_pairs(boxes[batch])))
            if strokes is not None and extensions is not None:
                total += self._band_costs(strokes[batch], extensions[batch])
            elif strokes is not None:
                total += self._leader_costs(strokes[batch])
            if total.min() < least:
                best, least = int(batch[total.argmin()]), float(total.min())
        return best

    def _band_costs(self, bands: Flat, extensions: Flat) -> Floats:
        shapes, lines = shapely.polygons(as_pairs(bands)), shapely.linestrings(as_pairs(extensions.reshape(-1, 2)))
        costs = 2 * self._thin.hits(shapes) + 4 * self._edges.hits(shapes)
        costs += (12 * self._texts.hits(lines) + 0.5 * self._strokes.hits(lines)).reshape(-1, 2).sum(axis=1)
        return np.where(self._texts.hits(shapes) + self._strokes.hits(shapes), inf, costs)

    def _leader_costs(self, leaders: Flat) -> Floats:
        shapes = shapely.linestrings(as_pairs(leaders))
        costs = np.full(len(shapes), inf)
        clear = self._texts.hits(shapes) == 0
        costs[clear] = 2 * self._thin.hits(shapes[clear]) + 5 * self._strokes.hits(shapes[clear])
        if not self.crowded:
            costs[clear] += 0.7 * np.minimum(self._edges.hits(shapes[clear]), 12)
        return costs

    def finished(self) -> Figure:
        """The view, with its thin lines and its hatching cleared from under the text."""
        axes = [mark for mark in self.marks if isinstance(mark, Path) and mark.pen == "centre"]
        # Chain lines that lie over each other would look solid.
        joined = tidied({"outline": [axis.points for axis in axes]}, abs(self.high - self.low), 0.0)["outline"]
        others = [mark for mark in self.marks if not (isinstance(mark, Path) and mark.pen == "centre")]
        return Figure.of(self._cleared([*others, *(Path(points_of(curve), "centre") for curve in joined)]))

    def _cleared(self, marks: Iterable[Mark]) -> list[Mark]:
        found: list[Mark] = []
        for mark in marks:
            if isinstance(mark, Measure):
                found.append(mark._replace(marks=tuple(self._cleared(mark.marks))))
            elif isinstance(mark, Hatch):
                found.append(mark._replace(region=mark.region - self._text_over(mark.region, PADDING)))
            elif isinstance(mark, Text) or mark.pen not in _BREAKABLE:
                found.append(mark)
            else:
                shape = shapely.LineString(as_pairs(mark.points))
                text = self._text_over(shape, PADDING)
                found += [mark] if text.is_empty else paths_in(shape - text, mark.pen)
        return found

    def _text_over(self, shape: Any, margin: float) -> Any:
        boxes = self._texts.tree.geometries[self._texts.tree.query(shape, "intersects")]
        return shapely.union_all(shapely.buffer(boxes, margin, join_style="mitre")) if len(boxes) else _NOTHING


_NOTHING = shapely.Polygon()


def _sides(paths: Iterable[Flat]) -> Any:
    pairs = [np.stack([points[:-1], points[1:]], axis=1) for points in paths]
    return shapely.linestrings(as_pairs(np.concatenate(pairs))) if pairs else []


def boxes_at(corners: Any, size: complex, padding: float = PADDING) -> Flat:
    """The four corners of a padded box of this size at each lower left corner."""
    low, high = -padding * (1 + 1j), size + padding * (1 + 1j)
    return np.asarray(
        np.asarray(corners)[..., None]
        + np.array([low, complex(high.real, low.imag), high, complex(low.real, high.imag)])
    )


def arrow(tip: complex, heading: complex, length: float = ARROW_LENGTH, pen: str = "dimensions") -> Path:
    return Path(tip - heading * length * np.array([0, 1 + 0.16j, 1 - 0.16j]), pen, filled=True)
