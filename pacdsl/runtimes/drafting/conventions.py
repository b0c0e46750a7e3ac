"""The lines that stand for what has no edge: axes, pitch circles, planes of symmetry and threads."""

from __future__ import annotations

from collections.abc import Sequence
from math import pi, tau

import numpy as np

from pacdsl.compiler.callouts import RememberedHole
from pacdsl.compiler.hole_memory import ends_of
from pacdsl.compiler.vectors import add
from pacdsl.runtimes.analysis.dimensions.model import CentreLine, HoleTable, Scheme
from pacdsl.runtimes.drafting.canvas import Canvas, arrow, boxes_at
from pacdsl.runtimes.drafting.leaders import draw_tag
from pacdsl.runtimes.drafting.sight import Sight
from pacdsl.runtimes.formats.drawing.sheet import Arc, Mark, Path, line
from pacdsl.runtimes.geometry.arrays import as_vec, unit
from pacdsl.runtimes.geometry.linework import as_pairs

_PAST = 2.5
# Tags on more holes than this, or centre marks on twice as many, would only blacken the view.
_MOST_TAGGED = 150


def draw_centre_lines(canvas: Canvas, scheme: Scheme, sight: Sight, hidden_lines: bool) -> None:
    view, runs, marks = canvas.view, [], list[Mark]()
    circles = [circle for circle in scheme.pitch_circles if view.along(circle.axis)]
    circles = [circle for circle in circles if view.cut is None or view.toward @ circle.centre < view.cut]
    pitches = [(complex(canvas.place(circle.centre)), circle.radius * canvas.scale) for circle in circles]
    marks += [Arc(centre, radius, 0.0, tau, "centre") for centre, radius in dict.fromkeys(pitches)]
    for axis in scheme.centre_lines if len(scheme.centre_lines) <= 2 * _MOST_TAGGED else ():
        if not (hidden_lines or _in_sight(axis, canvas, sight)):
            continue
        start, end = canvas.held_near(canvas.place([axis.start, axis.end]))
        direction, radius = as_vec(unit(np.subtract(axis.end, axis.start))), axis.radius * canvas.scale
        if view.along(direction):
            # The centre of an arc whose circle runs off the view gets a small cross.
            arm = radius + min(_PAST, 0.6 + radius / 2) if radius < max(_room(canvas, start), 0) + 6 else _PAST
            spokes = [(start - centre) / pitch for centre, pitch in pitches if abs(abs(start - centre) - pitch) < 0.01]
            runs += [start + way * np.array([-arm, arm]) for way in spokes[:1] or (1, 1j)]
        elif view.across(direction) and _room(canvas, (start + end) / 2) > -1:
            runs.append(np.array([start, end]) + (end - start) / abs(end - start) * np.array([-_PAST, _PAST]))
    for plane in scheme.symmetries:
        if view.across(plane.normal):
            heading = complex(view.flat(plane.normal)) * 1j
            reach = (boxes_at(canvas.low, canvas.high - canvas.low, 0.0) / heading).real
            level = 1j * (canvas.place(plane.point) / heading).imag
            past = _PAST if scheme.turned else _PAST + 2
            runs.append((np.array([reach.min() - past, reach.max() + past]) + level) * heading)
            # Two short strokes across each end mark a line of symmetry (ISO 128).
            strokes = (
                [] if scheme.turned else [reach.min() - 2.4, reach.min() - 3.3, reach.max() + 2.4, reach.max() + 3.3]
            )
            marks += [Path((at + level + np.array([-1.3j, 1.3j])) * heading, "dimensions") for at in strokes]
    canvas.add_thin([*marks, *(Path(run, "centre") for run in runs)])


def _room(canvas: Canvas, point: complex) -> float:
    """How far inside the part's box a point is."""
    return float(min(*as_pairs(point - canvas.low), *as_pairs(canvas.high - point)))


def _in_sight(axis: CentreLine, canvas: Canvas, sight: Sight) -> bool:
    view = canvas.view
    if view.cuts_through(axis.start) and view.cuts_through(axis.end):
        return True
    if abs(view.flat(np.subtract(axis.end, axis.start))) < 1e-3:
        rims = np.add([axis.start, axis.end], np.multiply(view.axes[0], axis.radius))
        through = (
            view.cut is not None and (view.toward @ axis.start - view.cut) * (view.toward @ axis.end - view.cut) < 0
        )
        return bool(through or sight.visible(view, rims).any())
    return bool(sight.visible(view, np.add(axis.start, axis.end) / 2 + view.toward * axis.radius)[0])


def draw_threads(canvas: Canvas, holes: Sequence[RememberedHole], sight: Sight, hidden_lines: bool) -> None:
    """As ISO 6410 has it: three quarters of a circle from the end, and two lines and a bar from the side."""
    view, marks = canvas.view, list[Mark]()
    for hole in holes:
        thread, depth, _ = hole.callout
        if not thread:
            continue
        start, end = ends_of(hole)
        stops = depth is not None and hole.start < depth < hole.end
        end = add(hole.entry, hole.toward, depth) if depth and stops else end
        (first, last), radius = canvas.place([start, end]), thread.d / 2 * canvas.scale
        if view.along(hole.toward):
            if sight.visible(view, [start] if stops else [start, end]).any() and not (
                stops and view.toward @ hole.toward > 0
            ):
                marks.append(Arc(complex(first), radius, 0.55 * pi, 1.5 * pi, "threads"))
        elif view.across(hole.toward) and (hidden_lines or view.cuts_through(start)):
            side, pen = (last - first) / abs(last - first) * 1j * radius, "hidden" if hidden_lines else "threads"
            marks += [line([first + way, last + way], pen) for way in (side, -side)]
            marks += [line([last + side, last - side], "hidden" if hidden_lines else "outline")] * stops
    canvas.add_edges(marks)


def draw_table_origin(canvas: Canvas, table: HoleTable) -> None:
    """The point that a hole table measures from, and its two axes."""
    origin = complex(canvas.place(table.origin))
    canvas.add([Arc(origin, 1.2, 0.0, tau, "notes")])
    for name, axis in zip("XY", table.axes, strict=True):
        way = complex(canvas.view.flat(axis))
        canvas.add([line([origin, origin + way * 12], "notes"), arrow(origin + way * 12, way, 3.6, "notes")])
        draw_tag(canvas, name, [origin + way * 12], 1.0)


def draw_tags(canvas: Canvas, table: HoleTable) -> None:
    for row in table.rows if len(table.rows) <= _MOST_TAGGED else ():
        draw_tag(canvas, row.tag, [complex(canvas.place(row.at))], row.radius * canvas.scale)
