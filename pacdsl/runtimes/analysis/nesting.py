"""Laying sketches out on sheets, checking the layout, and finding room on a part for its label."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.compiler.vectors import cos_sin
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.packing import Pose, pack
from pacdsl.runtimes.geometry.polygons import chord_error
from pacdsl.runtimes.geometry.regions import Region, region_of, rotated, shifted
from pacdsl.runtimes.kernel.body import BrepBody

_LABEL_PRECISION = 0.05
_NEARLY = 0.95


class _Part(NamedTuple):
    """Each pose is the part at one of `turns`, moved back by one of `lows` so that its box begins at the origin."""

    outline: Region
    turns: list[float]
    lows: list[Floats]
    poses: list[Pose]


def nest(bodies: Sequence[BrepBody], sheet: tuple[float, float], gap: float, turns: Sequence[float]) -> dict[str, Any]:
    room = np.array(sheet) - 2 * gap
    known: dict[BrepBody, _Part] = {}
    for index, body in enumerate(bodies):
        if body not in known:
            known[body] = _part(index, body, room, turns)
    parts = [known[body] for body in bodies]
    places: list[list[Any]] = []
    on_sheets = defaultdict(list)
    for index, (part, place) in enumerate(zip(parts, pack([part.poses for part in parts], room, gap), strict=True)):
        turn, by = part.turns[place.pose], gap + place.corner - part.lows[place.pose]
        places.append([place.sheet, turn, *by.tolist()])
        on_sheets[place.sheet].append((index, shifted(rotated(part.outline, turn), by)))
    sheets = []
    for _, members in sorted(on_sheets.items()):
        _check_layout(dict(members), room, gap)
        area = sum(bodies[index].mass.area for index, _ in members)
        sheets.append({"parts": len(members), "used": area / (sheet[0] * sheet[1])})
    return {"places": places, "sheets": sheets}


def label_point(body: BrepBody) -> list[float]:
    """Of the points that have nearly the most room, as along a strip, the one that is nearest to the centroid."""
    region = region_of(body.samples.loops)
    # A strip's width is about twice its area over its outline. The search is slow in a strip if it is much finer.
    radius = shapely.maximum_inscribed_circle(region, _LABEL_PRECISION * region.area / region.length)
    roomy = region.buffer(-_NEARLY * radius.length) | shapely.get_point(radius, 0)
    u, v = shapely.shortest_line(roomy, shapely.Point(body.mass.centroid[:2])).coords[0]
    if not all(body.contains([(u, v, 0.0)])):
        raise Fault(
            "unmeasurable", "this sketch is too narrow to find a place inside it", "give the label's place yourself"
        )
    return [u, v]


def _part(index: int, body: BrepBody, room: Floats, turns: Sequence[float]) -> _Part:
    if not body.counts.pieces:
        raise Fault("nothing-to-measure", f"item {index} of the parts is empty", "check the step that makes it")
    outline = cover = region_of(body.samples.loops)
    # Chords cut inside the curves that they stand for.
    if (error := _chord_error(body)) > TOUCHING:
        cover = outline.buffer(error, join_style="mitre", mitre_limit=2)
    part, sizes = _Part(outline, [], [], []), []
    covers: list[Region] = []
    for turn in turns:
        cos, sin = cos_sin(turn)
        low, high = np.transpose([body.reach((cos, -sin, 0.0)), body.reach((sin, cos, 0.0))])
        sizes.append(size := high - low)
        if (size > room + TOUCHING).any():
            continue
        # A symmetric part looks the same at several turns, and is tried at only the first.
        turned = shifted(rotated(outline, turn), -low)
        alike = (held for held, pose in zip(covers, part.poses, strict=True) if abs(pose.size - size).max() < TOUCHING)
        if not any(held.covers(turned) for held in alike):
            covers.append(turned if cover is outline else shifted(rotated(cover, turn), -low))
            shapely.prepare(covers[-1])
            part.turns.append(turn)
            part.lows.append(low)
            region = turned if cover is outline else covers[-1] & shapely.box(0, 0, *size)
            part.poses.append(Pose(region, size))
    if not part.poses:
        nearest = min(sizes, key=lambda size: (size - room).max())
        needs, has = (" × ".join(map(show_length, sides.tolist())) for sides in (nearest, room))
        message = f"item {index} of the parts is {needs}, and a sheet has room for {has} inside its margin"
        raise Fault(
            "part-too-large", message, "use a larger sheet, a smaller gap or other `turns`, or `split` the part"
        )
    return part


def _chord_error(body: BrepBody) -> float:
    """A polygon has as many samples as edges, however gently it turns."""
    loops = [loop for face in body.samples.loops for loop in face]
    return 0.0 if sum(map(len, loops)) == body.counts.edges else chord_error(loops)


def _check_layout(outlines: dict[int, Region], room: Floats, gap: float) -> None:
    """The outlines of one sheet, moved as the plan will move them, keep their distance."""
    indices, slack = list(outlines), CLEARANCE / 10
    regions = np.array(list(outlines.values()))
    boxes = shapely.bounds(regions) - gap
    if (outside := ((boxes[:, :2] < -slack) | (boxes[:, 2:] > room + slack)).any(axis=1)).any():
        raise _wrong(f"item {indices[outside.argmax()]} is off its sheet")
    if gap <= slack:
        regions = shapely.buffer(regions, -slack, join_style="mitre")
    ones, others = shapely.STRtree(regions).query(regions, "dwithin", max(gap - slack, 0.0))
    if (clashes := ones < others).any():
        raise _wrong(f"items {indices[ones[clashes][0]]} and {indices[others[clashes][0]]} are too near each other")


def _wrong(problem: str) -> Fault:
    return Fault("wrong-result", f"the `nest` came out wrong: {problem}", "change the gap slightly")
