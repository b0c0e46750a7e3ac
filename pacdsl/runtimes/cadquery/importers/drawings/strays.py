"""Telling lines that enclose nothing, such as centre lines and bend lines, from the pieces of a broken outline."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from OCP.Geom import Geom_Line

from pacdsl.compiler.tolerances import DRAWING_GAP
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.boxes import meeting, overlapping
from pacdsl.runtimes.geometry.polygons import crossing_shares, side_distances, sides_of
from pacdsl.runtimes.occt.curves.segments import Ruler, end_of, polyline, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment

# The distance between a path's ends as a share of its length. A leader with one slight kink is still a line.
STRAIGHT, _NEARLY_STRAIGHT = 0.9999, 0.91
# Two lines make a corner if their ends are within this share of the shorter one's length.
_CORNER_REACH = 0.3
# The most, in mm, by which a sampled outline is taken to fall short of a curved one.
_SAGITTA = 0.5

Path = Sequence[CurveSegment]


def straightness(path: Path) -> float:
    return math.dist(start_of(path[0]), end_of(path[-1])) / Ruler(path).length


def check_strays(strays: Sequence[Path], loops: Sequence[Path], name: str) -> None:
    """Refuses open paths that bend, or that would enclose something if their gaps were closed."""
    if not strays:
        return
    ends = np.array([(start_of(path[0]), end_of(path[-1])) for path in strays])[..., :2]
    resting, crosses = _against_outlines(ends, loops)
    spans = (resting[:, 0] >= 0) & (resting[:, 1] >= 0)
    for index, path in enumerate(strays):
        may_be_leader = not spans[index] and len(path) == 2 and all(isinstance(part[0], Geom_Line) for part in path)
        if straightness(path) < (_NEARLY_STRAIGHT if may_be_leader else STRAIGHT):
            if spans[index]:
                place = start_of(path[0])
                message = f"a curve in `{name}` ends on an outline at {show_point(place[:2])} without being part of it"
                raise Fault("self-crossing", message, "trim them to one outline in the drawing", place=place)
            raise _gap(ends, index, name)
    # A line from outline to outline is a bend line, and one across an outline is a centre line.
    free = np.flatnonzero(~spans & ~crosses)
    links: set[tuple[int, object]] = {
        (index, ("loop", loop)) for index in free.tolist() for loop in resting[index].tolist() if loop >= 0
    }
    links |= {(int(free[index]), place) for index, place in _corners(ends[free])}
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(member for link in links for member in link)
    for index, joint in sorted(links, key=repr):
        if not groups.merge(index, joint):
            raise _gap(ends, index, name)
    if not loops:
        raise _gap(ends, 0, name)


def _against_outlines(ends: Floats, loops: Sequence[Path]) -> tuple[Ints, NDArray[np.bool_]]:
    """The loop that each end of each line rests on, or -1; and whether each line crosses a loop."""
    resting, crosses = np.full((len(ends), 2), -1), np.zeros(len(ends), bool)
    if not loops:
        return resting, crosses
    rings = [polyline(loop) for loop in loops]
    starts, stops = sides_of(rings)
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    boxes = np.sort(ends, axis=1).tolist(), np.sort(np.stack([starts, stops], axis=1), axis=1).tolist()
    line, side = np.array(meeting(*boxes, _SAGITTA + DRAWING_GAP), int).reshape(-1, 2).T
    slack = DRAWING_GAP + np.minimum(norms(stops - starts)[side] / 100, _SAGITTA)
    rests = side_distances(ends[line], starts[side, None], stops[side, None]) <= slack[:, None]
    pair, end = np.nonzero(rests)
    resting[line[pair], end] = owners[side[pair]]
    here, there = crossing_shares(ends[line, 0], ends[line, 1], starts[side], stops[side])
    across = (abs(here - 0.5) < 0.5) & (abs(there - 0.5) <= 0.5 + 1e-9)
    crosses[line[across & (resting[line] != owners[side, None]).all(axis=1)]] = True
    return resting, crosses


def _corners(ends: Floats) -> Iterator[tuple[int, tuple[float, ...]]]:
    """Each line with each place where it crosses another, or nearly meets one end to end."""
    if not len(ends):
        return
    reach = _CORNER_REACH * norms(ends[:, 1] - ends[:, 0])
    for one, other in overlapping(ends.min(axis=1) - reach[:, None], ends.max(axis=1) + reach[:, None]):
        here, there = crossing_shares(ends[one, 0], ends[one, 1], ends[other, 0], ends[other, 1])
        cross = (abs(here - 0.5) <= 0.5 + 1e-6) & (abs(there - 0.5) <= 0.5 + 1e-6)
        apart = np.linalg.norm(ends[one, :, None] - ends[other, None], axis=-1).reshape(-1, 4)
        # Lines that lie side by side are no corner, so only one pair of ends may be near.
        near = (apart <= np.minimum(reach[one], reach[other])[:, None]).sum(axis=1) == 1
        shares = np.where(cross, here, apart.argmin(axis=1) // 2)
        places = (ends[one, 0] + shares[:, None] * (ends[one, 1] - ends[one, 0])).round(2)
        for pair in np.flatnonzero(cross | near).tolist():
            yield int(one[pair]), tuple(places[pair].tolist())
            yield int(other[pair]), tuple(places[pair].tolist())


def _gap(ends: Floats, index: int, name: str) -> Fault:
    """The fault for the gap between an end of this path and the nearest other end."""
    distances = np.linalg.norm(ends[index, :, None] - ends.reshape(-1, 2), axis=-1)
    loose = (distances <= 1e-6).sum(axis=1) == 1
    gaps = np.where(distances > 1e-6, distances, np.inf).min(axis=1)
    end = int(np.lexsort((gaps, ~loose))[0])
    x, y = ends[index, end].tolist()
    return Fault(
        "not-closed",
        f"an outline in `{name}` isn't closed: "
        f"there is a gap of {show_length(float(gaps[end]))} at {show_point((x, y))}",
        "make its ends meet in the drawing, or delete it",
        place=(x, y, 0.0),
    )
