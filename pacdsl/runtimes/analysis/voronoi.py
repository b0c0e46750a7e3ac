"""The Voronoi cells of points, as polygons round a sketch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree, Voronoi

from pacdsl.compiler.tolerances import CLEARANCE, FUZZY
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.polygons import chord_error
from pacdsl.runtimes.geometry.regions import region_of
from pacdsl.runtimes.kernel.body import BrepBody


def voronoi(bodies: Sequence[BrepBody], points: Sequence[tuple[float, float]]) -> list[dict[str, Any]]:
    """Each cell's corners, and its area within the sketch: None if the kernel must clip it."""
    (sketch,) = bodies
    if not sketch.counts.pieces:
        raise Fault("nothing-to-measure", "`inside` is empty, so it has no cells", "check the step that makes it")
    low, high = np.array(sketch.bounds)[:, :2]
    margin = (high - low).max() / 10
    cells = np.array([shapely.Polygon(ring) for ring in _rings(np.array(points), low, high)])
    frame = shapely.box(*(low - margin), *(high + margin))
    # The outermost cells reach far beyond what the kernel should be given.
    reaching = ~shapely.contains(frame, cells) & shapely.intersects(frame, cells)
    cells[reaching] = shapely.intersection(cells[reaching], frame)
    region = region_of(sketch.samples.loops)
    border, slack = region.boundary, CLEARANCE + chord_error([loop for face in sketch.samples.loops for loop in face])
    shapely.prepare([region, border])
    clipped, areas = shapely.dwithin(border, cells, slack), shapely.area(cells) * shapely.intersects(region, cells)
    # A cell that only touches the sketch has nothing to clip.
    empty = np.flatnonzero(clipped)[shapely.area(shapely.intersection(cells[clipped], region)) < CLEARANCE**2]
    clipped[empty], areas[empty] = False, 0.0
    # Where the outline is straight, its samples are exact, and the kernel isn't needed.
    curved = [edge.box for edge in sketch.topology.brep_edges if edge.analytic.kind != "line"]
    bends = shapely.box(*(np.reshape(curved, (-1, 2, 3))[..., :2] + [[-slack], [slack]]).reshape(-1, 4).T)
    for index in np.setdiff1d(np.flatnonzero(clipped), shapely.STRtree(cells).query(bends)[1]):
        if _is_plain(part := cells[index] & region):
            cells[index], areas[index], clipped[index] = part, part.area, False
    return [
        {"corners": _corners(cell), "area": None if is_clipped else area}
        for cell, is_clipped, area in zip(cells, clipped.tolist(), areas.tolist(), strict=True)
    ]


def _is_plain(part: Any) -> bool:
    """Whether it is one piece, with no hole, and no side or neck so slight that it may be an error of rounding."""
    return bool(part.geom_type == "Polygon" and not part.interiors and part.minimum_clearance > CLEARANCE)


def _corners(cell: Any) -> list[list[float]]:
    ring: list[list[float]] = shapely.get_coordinates(shapely.orient_polygons(cell))[:-1].tolist()
    return ring


def _rings(points: Floats, low: Floats, high: Floats) -> list[Floats]:
    """The corners of each cell, in order. Four more points, too far off to own any of the box, close every cell."""
    middle = (low + high) / 2
    sites = points - middle
    reach = 4 * max(norms(sites).max(), float(norms(high - low)))
    diagram = Voronoi(np.vstack([sites, reach * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])]))
    vertices, merged = diagram.vertices, np.arange(len(diagram.vertices))
    # Points that are nearly on one circle make sides too short to build.
    for group in linked(len(vertices), KDTree(vertices).query_pairs(FUZZY)):
        merged[group] = group[0]
    nearest, rings = KDTree(diagram.points).query(vertices)[0], []
    for site, region in zip(sites, diagram.point_region, strict=False):
        indices = np.unique(merged[diagram.regions[region]])
        spokes = vertices[indices] - site
        if len(indices) < 3 or np.abs(norms(spokes) - nearest[indices]).max() > CLEARANCE:
            message = f"the cell of {show_point(site + middle)} came out wrong: another point is nearer to its corner"
            raise Fault("wrong-result", message, "move apart points that nearly coincide")
        rings.append(vertices[indices[np.argsort(np.arctan2(spokes[:, 1], spokes[:, 0]))]] + middle)
    return rings
