"""Lofts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from cadquery import Shape
from OCP.TopAbs import TopAbs_FACE

from pacdsl.compiler.instructions import LOFT
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.sweeps.loft_alignment import matched
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.bspline import Basis, through
from pacdsl.runtimes.geometry.samples import area_vector, centre_of, facing_alike, turned
from pacdsl.runtimes.occt.curves.segments import end_of, is_closed, loops_of, path_of, polyline, reverse, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.surfaces.bspline import BSplineSurface, splined
from pacdsl.runtimes.occt.surfaces.skinning import Rows, solid_through, surface_through

Column = tuple[Basis, Floats]


@operation(LOFT)
def loft(*sections: Shape, ruled: bool, kind: str) -> Shape:
    tubes = tubes_through(sections, kind)
    stations = None if ruled else stations_of(tubes[0])
    rows = [_rows(columns, stations) for columns in tubes]
    return surface_through(rows[0]) if kind == "surface" else Shape.cast(solid_through(rows))


def tubes_through(sections: Sequence[Shape], kind: str, normal: Floats | None = None) -> list[list[Column]]:
    """The matching parts of the sections' outlines, and then of each hole. Sketches all have one `normal`."""
    if kind == "surface":
        paths = [path_of(section.wrapped) for section in sections]
        if not is_closed(paths[0]):
            return [_columns(_running_alike(paths), None)]
        facing = facing_alike(outlines := list(map(polyline, paths)))
        return [_columns(_wound(paths, outlines, facing), facing)]
    loops = [loops_of(distinct(section.wrapped, TopAbs_FACE)[0]) for section in sections]
    outlines = [polyline(loop[0]) for loop in loops]
    normals = facing_alike(outlines) if normal is None else [normal] * len(loops)
    tubes = [_columns(_wound([loop[0] for loop in loops], outlines, normals), normals)]
    inward = [-outward for outward in normals]
    holes = _paired_holes(loops, normals)
    return tubes + [_columns(_wound(hole, list(map(polyline, hole)), inward), normals) for hole in holes]


def _wound(
    loops: Sequence[list[CurveSegment]], polylines: Sequence[Floats], normals: Sequence[Floats]
) -> list[list[CurveSegment]]:
    given = zip(loops, polylines, normals, strict=True)
    return [loop if area_vector(points) @ normal > 0 else reverse(loop) for loop, points, normal in given]


def _running_alike(paths: Sequence[list[CurveSegment]]) -> list[list[CurveSegment]]:
    alike = [paths[0]]
    for path in paths[1:]:
        spans = [np.subtract(end_of(segments[-1]), start_of(segments[0])) for segments in (alike[-1], path)]
        alike.append(reverse(path) if spans[0] @ spans[1] < -1e-9 * norms(spans[0]) * norms(spans[1]) else path)
    return alike


def _paired_holes(
    sections: Sequence[list[list[CurveSegment]]], normals: Sequence[Floats]
) -> list[list[list[CurveSegment]]]:
    """Each hole's loop in every section. Those that lie most alike in their outlines go together first."""
    if len(sections[0]) == 1:
        return []
    places = []
    for loops in sections:
        outline, *holes = (polyline(loop) for loop in loops)
        size = math.sqrt(norms(area_vector(outline)))
        places.append(np.array([centre_of(hole) - centre_of(outline) for hole in holes]) / size)
    tracks = [[hole] for hole in range(len(places[0]))]
    for index, (before, after) in enumerate(pairwise(places)):
        ends = turned(before[[track[-1] for track in tracks]], normals[index], normals[index + 1])
        taken = set()
        for pair in np.argsort(norms(ends[:, None] - after), axis=None).tolist():
            track, hole = divmod(pair, len(after))
            if len(tracks[track]) == index + 1 and hole not in taken:
                tracks[track].append(hole)
                taken.add(hole)
    return [[loops[1 + hole] for loops, hole in zip(sections, track, strict=True)] for track in tracks]


def _columns(loops: Sequence[Sequence[CurveSegment]], normals: Sequence[Floats] | None) -> list[Column]:
    return [splined(column) for column in matched(loops, normals)]


def stations_of(columns: Sequence[Column]) -> Floats:
    """Each section's place across the loft, by the mean distance between sections."""
    points = np.vstack([basis.values(poles, np.linspace(0.0, 1.0, 9)) for basis, poles in columns])
    marks = np.append(0.0, np.cumsum(norms(np.diff(points, axis=1)).mean(axis=0)))
    return np.asarray(marks / marks[-1])


def _rows(columns: Sequence[Column], stations: Floats | None) -> Rows:
    if stations is None:
        straight = Basis.over([0.0, 1.0], 1)
        steps = range(columns[0][1].shape[1] - 1)
        return [
            [BSplineSurface(along, straight, poles[:, step : step + 2]) for along, poles in columns] for step in steps
        ]
    fits = [(along, *through(poles.swapaxes(0, 1), stations)) for along, poles in columns]
    return [[BSplineSurface(along, across, poles.swapaxes(0, 1)) for along, across, poles in fits]]
