"""The closed outlines that lines make."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.cadquery.importers.drawings.strays import STRAIGHT, check_strays, straightness
from pacdsl.runtimes.cadquery.importers.drawings.strokes import Stroke, closes
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.occt.curves.network import Edge, directed, edges_of, head_of, joined, walks
from pacdsl.runtimes.occt.curves.segments import start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, signed_area


def outlines_of(strokes: Sequence[Stroke], tolerance: float, name: str) -> tuple[list[Edge], list[Edge]]:
    """Closed edges, and the rest, which is shown to enclose nothing. Their `passes` count through the strokes."""

    @cache
    def turning(index: int) -> int:
        """1 for an anticlockwise stroke, -1 for a clockwise one, and 0 if it is open or has no area."""
        segments = strokes[index].segments
        area = signed_area(segments) if closes(segments, tolerance) else 0.0
        return (area > tolerance**2) - (area < -(tolerance**2))

    def cancels(edge: Edge) -> bool:
        """Whether closed strokes have their insides on both sides of it, as at a spike or between two tiles."""
        if list(edge.passes.values()) == [1]:
            return False
        return any(map(turning, edge.passes)) and not sum(net * turning(path) for path, net in edge.passes.items())

    def layers_of(edges: Sequence[Edge]) -> set[str]:
        return {strokes[path].layers[0] for edge in edges for path in edge.passes}

    drawn = edges_of([stroke.segments for stroke in strokes], tolerance)
    inner = [edge for edge in drawn if cancels(edge)]
    loops, rest = _closed_and_open(joined([edge for edge in drawn if not cancels(edge)]))
    region = {half: index for index, walk in enumerate(walks(rest)) for half in walk}
    bounding = [region[2 * index] != region[2 * index + 1] for index in range(len(rest))]
    strays = [edge for edge, bounds in zip(rest, bounding, strict=True) if not bounds]
    freed, branching = _closed_and_open(joined([edge for edge, bounds in zip(rest, bounding, strict=True) if bounds]))
    loops += freed
    for edges in _connected(branching):
        walk = min(walks(edges), key=lambda halves: signed_area(_along(edges, halves)))
        on_rim, corners = {half // 2 for half in walk}, {head_of(edges, half) for half in walk}
        rim = [edges[index] for index in on_rim]
        rim_layers = layers_of(rim)
        for edge in (edge for index, edge in enumerate(edges) if index not in on_rim):
            is_bend = straightness(edge.segments) > STRAIGHT and {edge.start, edge.end} <= corners
            if (
                not is_bend
                or any(map(turning, edge.passes))
                or (len(rim_layers) > 1 and layers_of([edge]) & rim_layers)
            ):
                place = start_of(edge.segments[0])
                message = f"outlines in `{name}` branch at {show_point(place[:2])}, so it isn't clear what is inside"
                raise Fault("self-crossing", message, "trim them to one outline in the drawing", place=place)
            inner.append(edge)
        loops.append(Edge(_along(edges, walk), 0, 0, {path: 1 for edge in rim for path in edge.passes}))
    check_strays([edge.segments for edge in strays], [loop.segments for loop in loops], name)
    return loops, inner + strays


def _along(edges: Sequence[Edge], halves: Sequence[int]) -> list[CurveSegment]:
    return [segment for half in halves for segment in directed(edges, half).segments]


def _closed_and_open(edges: Sequence[Edge]) -> tuple[list[Edge], list[Edge]]:
    return [edge for edge in edges if edge.start == edge.end], [edge for edge in edges if edge.start != edge.end]


def _connected(edges: Sequence[Edge]) -> list[list[Edge]]:
    first_at: dict[int, int] = {}
    links = [
        (first_at.setdefault(end, index), index) for index, edge in enumerate(edges) for end in (edge.start, edge.end)
    ]
    return [[edges[index] for index in group] for group in linked(len(edges), links)]
