"""Sketches and curves from DXF and SVG files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cadquery import Shape
from OCP.Geom import Geom_Line
from OCP.gp import gp_Vec

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions.drawing_files import LOAD_DRAWING
from pacdsl.compiler.tolerances import CLEARANCE, DRAWING_GAP
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import COORDINATE_MM
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.cadquery.importers.drawings.fills import painted_outlines
from pacdsl.runtimes.cadquery.importers.drawings.frames import doubtful_frame, within_frames
from pacdsl.runtimes.cadquery.importers.drawings.outlines import outlines_of
from pacdsl.runtimes.cadquery.importers.drawings.selection import (
    check_roles,
    guides_among,
    layers_in,
    listed,
    of_the_part,
    on_layers,
)
from pacdsl.runtimes.cadquery.importers.drawings.strokes import Stroke, closes
from pacdsl.runtimes.cadquery.importers.files import readable
from pacdsl.runtimes.cadquery.importers.nesting import nested
from pacdsl.runtimes.cadquery.registry import OpResult, operation
from pacdsl.runtimes.cadquery.sketches import anticlockwise
from pacdsl.runtimes.occt.curves.network import Edge, joined, leaders
from pacdsl.runtimes.occt.curves.segments import end_of, reverse, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, chained


class _Outlined(NamedTuple):
    """`loops` are the sketch's outlines that were drawn as lines, and `strays` are the lines that are in none."""

    sketch: Shape
    loops: list[list[CurveSegment]]
    strays: list[Edge]


@operation(LOAD_DRAWING)
def load_drawing(
    path: str, digest: str, layers: tuple[str, ...], frames: int | None, kind: Kind
) -> OpResult | list[Shape]:
    file = readable(path)
    strokes = on_layers(_strokes_in(file), layers, file.name)
    try:
        if not strokes:
            raise Fault("bad-geometry-file", f"`{file.name}` holds no curves", "turn any text into outlines")
        if kind == "curves":
            return _curves(strokes)
        kept, dashed = of_the_part(strokes, layers, file.name)
        sketch, loops, strays = _sketch([_laid(stroke, file.name) for stroke in kept], layers, frames or 0, file.name)
        doubt = doubtful_frame(loops, sketch, file.name, may_refuse=not layers) if frames is None else None
        if doubt and doubt.severity == "error":
            raise doubt
    except Fault as fault:
        if len(names := layers_in(strokes)) < 2:
            raise
        hint = fault.hint if "layer=" in (fault.hint or "") else f"{fault.hint}, or choose layers with `layer=`"
        raise Fault(fault.code, f"{fault.message}; the layers are {listed(names)}", hint, place=fault.place) from None
    faults = (doubt, _left_out(guides_among(strokes, layers), dashed, strays, file.name))
    return OpResult(sketch, warnings=tuple((fault.code, fault.message, fault.hint) for fault in faults if fault))


def _left_out(guides: Sequence[Stroke], dashed: Sequence[Stroke], strays: Sequence[Edge], name: str) -> Fault | None:
    """Says which lines aren't in the sketch although they look like those that are."""
    said = []
    if by_name := layers_in(stroke for stroke in guides if stroke.look == "line"):
        said.append(f"all on layer {listed(by_name)}, which by its name holds guides")
    if dashed:
        which = f"{len(dashed)} dashed outlines, such as that" if dashed[1:] else "the dashed outline"
        said.append(f"{which} at {show_point(min(start_of(loop.segments[0]) for loop in dashed)[:2])}")
    if strays:
        start, end = min(sorted((start_of(edge.segments[0]), end_of(edge.segments[-1]))) for edge in strays)
        which = f"{len(strays)} lines, such as that" if strays[1:] else "the line"
        said.append(f"{which} from {show_point(start[:2])} to {show_point(end[:2])}, as no part of a closed outline")
    hint = "name the layers to read with `layer=`; a cut needs a closed, continuous outline, and a guide its own layer"
    return Fault("left-out", f"the sketch from `{name}` leaves out {'; and '.join(said)}", hint) if said else None


def _strokes_in(file: Path) -> list[Stroke]:
    # A plan that reads only DXF then loads no SVG library.
    if file.suffix.lower() == ".svg":
        from pacdsl.runtimes.cadquery.importers.drawings.svg import svg_strokes

        return svg_strokes(file)
    from pacdsl.runtimes.cadquery.importers.drawings.dxf import dxf_strokes

    return dxf_strokes(file)


def _sketch(strokes: Sequence[Stroke], layers: Sequence[str], frames: int, name: str) -> _Outlined:
    lines = [stroke for stroke in strokes if not stroke.paint]
    filled = [stroke for stroke in strokes if stroke.paint]
    painted = painted_outlines(filled, name) if filled else []
    if not lines:
        loops = [painted[index].segments for index in within_frames([one.segments for one in painted], frames, name)]
        # The paint shows what is material, so no outline is in doubt.
        return _Outlined(_enclosed(loops, name, may_touch=True), [], [])
    # Closing the wider gaps also blurs detail of that size, so it is done only for a drawing that needs it.
    try:
        return _outlined(lines + painted, CLEARANCE, layers, frames, name)
    except Fault:
        return _outlined(lines + painted, DRAWING_GAP, layers, frames, name)


def _outlined(strokes: Sequence[Stroke], tolerance: float, layers: Sequence[str], frames: int, name: str) -> _Outlined:
    outlines, strays = outlines_of(strokes, tolerance, name)
    outlines = [outlines[index] for index in within_frames([one.segments for one in outlines], frames, name)]
    loops = [outline.segments for outline in outlines]
    sketch = _enclosed(loops, name)
    if not layers:
        check_roles(outlines, strokes, name)
    return _Outlined(sketch, loops, strays)


def _enclosed(loops: Sequence[list[CurveSegment]], name: str, may_touch: bool = False) -> Shape:
    if not loops:
        raise Fault("bad-geometry-file", f"`{name}` holds no closed outline", "check the drawing and its units")
    return nested([anticlockwise(loop) for loop in loops], f"outlines in `{name}`", may_touch)


def _laid(stroke: Stroke, name: str) -> Stroke:
    """The stroke in z=0."""
    laid = []
    for curve, first, last in stroke.segments:
        shares = (0.0, 1.0) if isinstance(curve, Geom_Line) else (0.0, 0.3, 0.6, 1.0)
        points = [curve.Value(first + share * (last - first)).Coord() for share in shares]
        if not all(abs(value) <= COORDINATE_MM for point in points for value in point):
            message = f"a curve in `{name}` lies over {show_length(COORDINATE_MM)} from the origin"
            raise Fault("limit", message, "check the drawing's units, or move it")
        height = points[0][2]
        if any(abs(z - height) > 1e-6 for _, _, z in points):
            message = f"`{name}` isn't flat: a curve leaves the XY plane at {show_point(points[0])}"
            raise Fault("not-flat", message, 'flatten the drawing, or read it with `kind="curve"`', place=points[0])
        laid.append((curve.Translated(gp_Vec(0.0, 0.0, -height)) if height else curve, first, last))
    return stroke._replace(segments=laid)


def _curves(strokes: Sequence[Stroke]) -> list[Shape]:
    """Open strokes of one layer are joined wherever just two ends meet."""
    if faults := [stroke.fault for stroke in strokes if stroke.fault and not stroke.segments]:
        raise min(faults, key=lambda fault: fault.message)
    drawn = sorted([stroke for stroke in strokes if stroke.look != "shading"] or strokes, key=_place)
    paths = [stroke.segments for stroke in drawn if closes(stroke.segments)]
    if loose := [stroke for stroke in drawn if not closes(stroke.segments)]:
        # A fourth coordinate keeps the layers apart.
        levels = {layer: level for level, layer in enumerate(sorted(layers_in(loose)))}
        ends = [
            (*point, levels[stroke.layers[0]])
            for stroke in loose
            for point in (start_of(stroke.segments[0]), end_of(stroke.segments[-1]))
        ]
        vertices = leaders(np.array(ends), DRAWING_GAP)
        edges = [
            Edge(stroke.segments, vertices[2 * at], vertices[2 * at + 1], {at: 1}) for at, stroke in enumerate(loose)
        ]
        # A curve runs the way that most of its strokes were drawn.
        paths += [edge.segments if sum(edge.passes.values()) >= 0 else reverse(edge.segments) for edge in joined(edges)]
    paths.sort(key=lambda path: start_of(path[0])[::-1])
    return [Shape.cast(chained(path, DRAWING_GAP)) for path in paths]


def _place(stroke: Stroke) -> list[tuple[float, ...]]:
    return [
        curve.Value(at).Coord() for curve, first, last in stroke.segments for at in (first, (first + last) / 2, last)
    ]
