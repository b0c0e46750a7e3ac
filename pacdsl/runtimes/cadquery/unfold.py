"""The measurement `flat_pattern`: the outline and the bend lines of a sheet or a surface that is laid flat."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Loop, Vec
from pacdsl.compiler.instructions.sheet_metal import Bend, FlatPattern
from pacdsl.compiler.tolerances import CLEAR_DEPTH
from pacdsl.compiler.vectors import scaled
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis.measures import MEASURES
from pacdsl.runtimes.analysis.sheet_metal import Skins, not_a_sheet, skins_of
from pacdsl.runtimes.cadquery.sketches import region
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.flat_outlines import Trace, as_point, legs_of, loop_of_traces, polygon_of
from pacdsl.runtimes.geometry.polygons import chord_error, crossing, depths, polygon_area
from pacdsl.runtimes.geometry.vectors import halfway, piece_rank
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.topology import Face
from pacdsl.runtimes.occt.mass import mass_of
from pacdsl.runtimes.occt.topology import OcctTopology
from pacdsl.runtimes.occt.unfolding.charts import chart_of, plane_chart
from pacdsl.runtimes.occt.unfolding.layout import Layout, Motion
from pacdsl.runtimes.occt.unfolding.start import start_of_surface

# Less stretch than this is the error of measuring it.
_LEAST_STRETCH = 1e-5


def flat_pattern(bodies: Sequence[BrepBody], k: float = 0.0, stretch: float = 0.0) -> FlatPattern:
    (body,) = bodies
    if body.counts.pieces != 1:
        problem = f"is in {body.counts.pieces} pieces" if body.counts.pieces else "is empty"
        raise Fault("not-one-piece", f"this {body.kind} {problem}, so it has no one blank", "unfold each of `pieces`")
    topology = OcctTopology(body.shape.wrapped)
    if body.kind == "solid":
        pattern = _of_sheet(topology, skins_of(topology, body.mass.volume), k)
    else:
        pattern = _of_surface(topology, body.shape.wrapped, body.mass.area, max(stretch, _LEAST_STRETCH))
    pattern["bends"].sort(key=lambda bend: piece_rank(halfway(bend["legs"][0][1], bend["legs"][-1][-1]), 0.0))
    return pattern


MEASURES["flat_pattern"] = flat_pattern


def _of_surface(topology: OcctTopology, shape: TopoDS_Shape, area: float, stretch: float) -> FlatPattern:
    charts = {index: chart_of(face) for index, face in enumerate(topology.brep_faces)}
    worst = max(charts.values(), key=lambda chart: chart.stretch)
    if worst.stretch > stretch:
        step = 10 ** (math.floor(math.log10(worst.stretch)) - 1)
        figure = math.ceil(worst.stretch / step) * step
        raise Fault(
            "not-developable",
            f"this surface curves two ways: laid flat, a length at {show_point(worst.worst)} would change by "
            f"{100 * figure:g}%, and `stretch` allows {100 * stretch:g}%",
            "divide it with `panels` or `split`"
            + (f", or accept that with `stretch={figure:g}`" if figure < 0.5 else ""),
            place=worst.worst,
        )
    root, motion, slits = start_of_surface(topology, shape, charts)
    layout = Layout(topology, charts, root, motion, stretch, slits)
    if len(layout.motions) < len(charts):
        edges = (topology.brep_edges[side.edge] for side in layout.opened)
        place = next(edge.point for edge in edges if not layout.motions.keys() >= set(edge.brep_faces))
        message = f"the faces that meet at {show_point(place)} can't lie flat together: their edge curves differently"
        hint = "unfold them one at a time, from `find(surface, faces())`"
        raise Fault("not-developable", f"{message} in each", hint, place=place)
    outline, *holes = _checked_loops(topology, layout, area, 2 * stretch)
    return FlatPattern(outlines=[outline], holes=holes, bends=list(_creases(topology, layout)))


def _creases(topology: OcctTopology, layout: Layout) -> Iterator[Bend]:
    traces = defaultdict(list)
    for side in layout.hinges:
        edge = topology.brep_edges[side.edge]
        if abs(edge.joint(0.5).angle) > topology.smooth(edge):
            traces[topology.edge_of[side.edge]].append(side.trace)
    for crease, parts in traces.items():
        angle = -crease.joints[0].angle
        if crease.analytic.kind == "line":
            ends = [complex(end) for part in parts for end in part.points[[0, -1]]]
            start = max(ends, key=lambda end: abs(end - ends[0]))
            yield _bend(start, max(ends, key=lambda end: abs(end - start)), angle)
        else:
            yield from (Bend(legs=tuple(legs_of(part)), angle=angle, radius=0.0) for part in parts)


def _bend(start: complex, end: complex, angle: float, radius: float = 0.0) -> Bend:
    ends = sorted(map(as_point, (start, end)), key=lambda point: piece_rank(point, 0.0))
    return Bend(legs=(("line", *ends),), angle=angle, radius=radius)


def _of_sheet(topology: OcctTopology, skins: Skins, k: float) -> FlatPattern:
    """Where the skins differ, the blank has the material of both: a chamfer or a countersink is made after cutting."""
    front = _skin_layout(topology, skins, skins.front, k)
    outline, *holes = _checked_loops(topology, front, skins.area(skins.front, k), _LEAST_STRETCH)
    outlines = [outline]
    if skins.plane:
        back = _skin_layout(topology, skins, skins.back, k)
        behind, *others = (
            loop_of_traces([trace.mapped(np.conj) for trace in loop]) for loop in _outline_first(back.loops())
        )
        outlines, chosen = _outer(outline, behind), _smaller_holes(holes, others)
        if outlines != [outline] or chosen != holes:
            for loop in outlines:
                _check_no_overlap(topology, front, [loop, *chosen])
        holes = chosen
    return FlatPattern(outlines=outlines, holes=holes, bends=list(_centre_lines(front, skins, k)))


def _skin_layout(topology: OcctTopology, skins: Skins, skin: Sequence[Face], k: float) -> Layout:
    """The back is laid out as the mirror image of the front, in the u axis."""
    charts = {
        index: chart_of(topology.brep_faces[index], skins.stretch_of(face.analytic, k))
        for face in skin
        for index in face.indices
    }
    root = skin[0].indices[0]
    if skins.plane:
        charts[root] = plane_chart(skins.plane.u, scaled(skins.plane.v, 1 if skin is skins.front else -1))
    layout = Layout(topology, charts, root, Motion())
    if layout.opened:
        place = topology.brep_edges[layout.opened[0].edge].point
        raise not_a_sheet("it closes on itself, as a tube does", place, "cut a slit where it is to open")
    return layout


def _outer(one: Loop, other: Loop) -> list[Loop]:
    """The one of two outlines that holds the other, or else both."""
    smaller, larger = (other, one) if _size(other) < 1.00001 * _size(one) else (one, other)
    inner, outer = polygon_of(smaller), polygon_of(larger)
    slack = 10 * CLEAR_DEPTH + chord_error([inner, outer])
    holds = depths(inner, [outer]).min() > -slack and depths(outer, [inner]).max() < slack
    return [larger] if holds else [larger, smaller]


def _smaller_holes(holes: list[Loop], others: list[Loop]) -> list[Loop]:
    # Either skin may bevel two holes into one, and then the other has the true ones.
    if len(holes) != len(others):
        return max(holes, others, key=len)
    own_boxes, other_boxes = ([_box(polygon_of(hole)) for hole in found] for found in (holes, others))
    partners: defaultdict[int, list[int]] = defaultdict(list)
    for index, other in boxes.meeting(own_boxes, other_boxes):
        partners[index].append(other)
    smaller = list(holes)
    for index, nearby in partners.items():
        other = min(nearby, key=lambda at: sum(map(math.dist, own_boxes[index], other_boxes[at])))
        if _size(others[other]) < 0.999 * _size(holes[index]):
            smaller[index] = others[other]
    return smaller


def _box(polygon: Floats) -> boxes.Box:
    (left, bottom), (right, top) = polygon.min(axis=0), polygon.max(axis=0)
    return (left, bottom, 0.0), (right, top, 0.0)


def _size(loop: Loop) -> float:
    return abs(polygon_area(polygon_of(loop)))


def _outline_first(loops: list[list[Trace]]) -> list[list[Trace]]:
    return sorted(loops, key=_signed_area, reverse=True)


def _signed_area(loop: Sequence[Trace]) -> float:
    points = np.concatenate([trace.points for trace in loop]) - loop[0].points[0]
    return float((points[:-1].conj() * points[1:]).imag.sum()) / 2


def _centre_lines(layout: Layout, skins: Skins, k: float) -> Iterator[Bend]:
    """A line for each bend, from end to end, though a cut may have divided it."""
    skin, sides = set(skins.front), defaultdict(list)
    for side in layout.sides:
        sides[side.face].append(side.trace.points)
    bends: defaultdict[frozenset[Face], list[Face]] = defaultdict(list)
    for face in skins.front:
        if face.analytic.kind == "cylinder":
            flats = skin.intersection(face.neighbours)
            bends[frozenset(flats if len(flats) == 2 else [face])].append(face)
    for faces in bends.values():
        surface, turn = faces[0].analytic, layout.motions[faces[0].indices[0]].turn
        # A cylinder's chart has its axis along y.
        rows = np.array([points for face in faces for index in face.indices for points in sides[index]]) / turn
        low, high = rows.real.min(), rows.real.max()
        x, y = rows.real - (low + high) / 2, rows.imag
        crosses = (x[:, :-1] < 0) != (x[:, 1:] < 0)
        heights = y[:, :-1][crosses] - x[:, :-1][crosses] * np.diff(y)[crosses] / np.diff(x)[crosses]
        angle = float(high - low) / (surface.radius * skins.stretch_of(surface, k))
        start, end = (turn * complex((low + high) / 2, height) for height in (heights.min(), heights.max()))
        inside = surface.radius if surface.concave else surface.radius - skins.thickness
        yield _bend(start, end, angle if surface.concave else -angle, inside)


def _checked_loops(topology: OcctTopology, layout: Layout, area: float, slack: float) -> list[Loop]:
    """The outline and then the holes. They must enclose the faces' own area, within the fraction `slack`."""
    loops = [loop_of_traces(loop) for loop in _outline_first(layout.loops())]
    _check_no_overlap(topology, layout, loops)
    found = mass_of(region(loops[0], tuple(loops[1:])).wrapped, 2).area
    if abs(found - area) > slack * area + CLEAR_DEPTH * math.sqrt(area):
        message = f"this `unfold` came out wrong: its area is {show_length(found, 2)}, not {show_length(area, 2)}"
        raise Fault("wrong-result", message, "unfold it in smaller pieces")
    return loops


def _check_no_overlap(topology: OcctTopology, layout: Layout, loops: Sequence[Loop]) -> None:
    if (point := crossing([polygon_of(loop) for loop in loops])) is not None:
        place = _source_of(topology, layout, complex(*point))
        raise Fault(
            "blank-overlaps",
            f"the blank runs into itself at {show_point(point)}, which comes from the edge through {show_point(place)}",
            "shorten or narrow the part that is there, or make it a piece of its own",
            place=place,
        )


def _source_of(topology: OcctTopology, layout: Layout, place: complex) -> Vec:
    fractions = np.linspace(0.0, 1.0, 200)
    side = min(layout.sides, key=lambda side: np.abs(side.trace.at(fractions) - place).min())
    return topology.brep_edges[side.edge].point
