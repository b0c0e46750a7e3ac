"""Sweeps whose section changes on the way, and lofts that close on themselves."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np
from cadquery import Shape
from OCP.Geom import Geom_Line
from OCP.TopAbs import TopAbs_FACE

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.instructions.guided import CLOSED_LOFT, RAIL_SWEEP, SECTION_SWEEP
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.sweeps.loft import Column, stations_of, tubes_through
from pacdsl.runtimes.geometry.arrays import Floats, norms, unit
from pacdsl.runtimes.geometry.bspline import Basis, fitted, through
from pacdsl.runtimes.geometry.samples import CurveSamples
from pacdsl.runtimes.geometry.sweep_frames import FrameLaw, frame_laws
from pacdsl.runtimes.occt.curves.segments import (
    Ruler,
    end_of,
    is_closed,
    path_of,
    reverse,
    sampled,
    samples_at,
    start_of,
)
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.sewing import sewn, sewn_solid
from pacdsl.runtimes.occt.surfaces.bspline import BSplineSurface, splined
from pacdsl.runtimes.occt.surfaces.skinning import solid_through, surface_through

# How far a fitted wall may lie from the true one, in mm.
_FIT = CLEARANCE / 20


@operation(CLOSED_LOFT)
def closed_loft(*sections: Shape, ruled: bool, kind: str) -> Shape:
    tubes = tubes_through(sections, kind)
    steps = np.diff(stations_of([(basis, np.hstack([poles, poles[:, :1]])) for basis, poles in tubes[0]]))
    # Each face costs time in every later step, so a smooth loft has two to a column, the fewest that need no seam.
    cuts = range(len(steps) + 1) if ruled else (0, len(steps) // 2, len(steps))
    faces = []
    for columns in tubes:
        spans = [(along, _round_spans(poles, steps, ruled)) for along, poles in columns]
        rows = [
            [BSplineSurface(along, *_as_spline(poles[:, first:last], steps[first:last])) for along, poles in spans]
            for first, last in pairwise(cuts)
        ]
        faces += distinct(surface_through(rows).wrapped, TopAbs_FACE)
    return Shape.cast(sewn_solid(faces) if kind == "solid" else sewn(faces).SewedShape())


def _as_spline(spans: Floats, steps: Floats) -> tuple[Basis, Floats]:
    """The basis and the poles of one Bézier span, or of cubic ones that join with no change of curvature."""
    if len(steps) == 1:
        return Basis.over([0.0, 1.0], spans.shape[2] - 1), spans[:, 0]
    leaving, arriving = spans[:, 1:, 1], spans[:, 1:, 2]
    inner = leaving + (leaving - arriving) * (steps[:-1] / steps[1:])[:, None]
    marks = np.append(0.0, np.cumsum(steps))
    return Basis.over(marks / marks[-1], 3), np.hstack([spans[:, 0, :2], inner, spans[:, -1, 2:]])


def _round_spans(points: Floats, steps: Floats, ruled: bool) -> Floats:
    """For each row of points, the Bézier poles of each span of the closed polygon or periodic cubic through it."""
    ahead = np.roll(points, -1, axis=1)
    if ruled:
        return np.stack([points, ahead], axis=2)
    after, before, same = steps[:, None], np.roll(steps, 1)[:, None], np.eye(len(steps))
    chords = (ahead - points) / after
    matrix = after * np.roll(same, -1, axis=1) + 2 * (before + after) * same + before * np.roll(same, 1, axis=1)
    slopes = np.linalg.inv(matrix) @ (3 * (after * np.roll(chords, 1, axis=1) + before * chords))
    return np.stack(
        [points, points + slopes * after / 3, ahead - np.roll(slopes, -1, axis=1) * after / 3, ahead], axis=2
    )


@operation(SECTION_SWEEP)
def section_sweep(*shapes: Shape, up: Vec | None) -> Shape:
    *sketches, path = shapes
    legs = path_of(path.wrapped)
    laws, _ = frame_laws([sampled(leg)[1] for leg in legs], up, False)
    tubes = tubes_through(sketches, "solid", np.array([0.0, 0.0, 1.0]))
    columns = [column for tube in tubes for column in tube]
    blend, keys = through(np.vstack([poles for _, poles in columns]).swapaxes(0, 1), np.linspace(0, 1, len(sketches)))

    def row(leg: CurveSegment, law: FrameLaw, low: float, high: float) -> list[BSplineSurface]:
        def rings(shares: Floats) -> Floats:
            samples, flat = _at_lengths(leg, shares), blend.values(keys, low + shares * (high - low))
            u, v = law.frames(samples.tangents)
            return np.asarray(samples.points[:, None] + flat[..., :1] * u[:, None] + flat[..., 1:2] * v[:, None])

        return _walls(columns, rings, blend.degree if isinstance(leg[0], Geom_Line) else 5)

    rows = [row(leg, law, *span) for leg, law, span in zip(legs, laws, pairwise(_marks(legs)), strict=True)]
    ends = pairwise(accumulate(map(len, tubes), initial=0))
    return Shape.cast(solid_through([[walls[first:last] for walls in rows] for first, last in ends]))


@operation(RAIL_SWEEP)
def rail_sweep(curve: Shape, *rails: Shape) -> Shape:
    profile = path_of(curve.wrapped)
    one, other = _rails_from(start_of(profile[0]), end_of(profile[-1]), [path_of(rail.wrapped) for rail in rails])
    marks = [_marks(rail) for rail in (one, other)]
    columns = [splined([leg]) for leg in profile]

    def frames(fractions: Floats) -> tuple[Floats, Floats]:
        """The start of the curve, and three square axes that are as long as the rails are apart."""
        pair = []
        for rail, ends in zip((one, other), marks, strict=True):
            at = int(np.searchsorted(ends, fractions.mean())) - 1 if fractions.any() else 0
            pair.append(_at_lengths(rail[at], (fractions - ends[at]) / (ends[at + 1] - ends[at])))
        span = pair[1].points - pair[0].points
        normal = unit(np.cross(span, pair[0].tangents + pair[1].tangents))
        return pair[0].points, np.stack([span, np.cross(normal, span), normal * norms(span)[:, None]], axis=1)

    (origin,), (axes,) = frames(np.zeros(1))
    local = (np.vstack([poles[:, 0] for _, poles in columns]) - origin) @ np.linalg.inv(axes)

    def row(low: float, high: float) -> list[BSplineSurface]:
        def rings(shares: Floats) -> Floats:
            starts, turned = frames(low + shares * (high - low))
            return np.asarray(starts[:, None] + local @ turned)

        return _walls(columns, rings, 5)

    return surface_through([row(*span) for span in pairwise(np.unique(np.concatenate(marks).round(9)))])


def _rails_from(start: Vec, end: Vec, rails: Sequence[list[CurveSegment]]) -> list[list[CurveSegment]]:
    """The rail that leaves each of the two points. Closed ones set out the same way."""
    ways = [way for rail in rails for way in (rail, reverse(rail))]
    one, other = (min(ways, key=lambda way: round(math.dist(start_of(way[0]), point), 6)) for point in (start, end))
    headings = [_at_lengths(rail[0], np.zeros(1)).tangents[0] for rail in (one, other)]
    return [one, reverse(other) if is_closed(other) and headings[0] @ headings[1] < 0 else other]


def _marks(legs: Sequence[CurveSegment]) -> Floats:
    """The fraction of the whole length at the start of each leg, and 1."""
    lengths = np.cumsum([0.0, *(Ruler([leg]).length for leg in legs)])
    return np.asarray(lengths / lengths[-1])


def _at_lengths(leg: CurveSegment, shares: Floats) -> CurveSamples:
    ruler = Ruler([leg])
    return samples_at(leg, np.array([ruler.place(share)[1] for share in shares.clip(0, 1).tolist()]))


def _walls(columns: Sequence[Column], rings: Callable[[Floats], Floats], degree: int) -> list[BSplineSurface]:
    """`rings` gives the poles of all the columns, one after another, at each share of the way across."""
    across, poles = fitted(rings, Basis.over([0.0, 1.0], degree), _FIT, most=2000)
    parts = np.split(poles.swapaxes(0, 1), np.cumsum([len(own) for _, own in columns])[:-1])
    return [BSplineSurface(along, across, part) for (along, _), part in zip(columns, parts, strict=True)]
