"""Drawing a plan in this process, and reading its sheets as a checker would."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import shapely

from pacdsl.dsl.units import reporting_in
from pacdsl.runtimes.formats.drawing.sheet import Measure, Text, by_pen, members
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.run import Run


def built(plan):
    """`plan` is a plan's text or its path."""
    request = {"plan": str(plan)} if isinstance(plan, Path) else {"source": plan}
    run = Run(request, LocalHost(plan.parent if isinstance(plan, Path) else "."), lambda progress: None)
    report = run.carry_out(ExitStack())
    assert report["ok"], report["diagnostics"]
    return run


def sheets_of(plan):
    run = plan if isinstance(plan, Run) else built(plan)
    with reporting_in(run.program.unit):
        return run.model.drawings.every()


def texts(sheet):
    return [mark.text for mark in members(sheet.marks) if isinstance(mark, Text)]


def distances(sheet):
    """The text of each linear or ordinate dimension, and the length in the model that its lines span."""
    return [
        (mark.marks[-1].text, abs(((mark.points[1] - mark.points[0]) / mark.heading).real) / sheet.scale)
        for mark in sheet.marks
        if isinstance(mark, Measure) and mark.kind in ("linear", "ordinate")
    ]


def overlaps(sheet):
    """Each text that lies over other text, over any line at all, or off the paper."""
    marks = [mark for drawn in by_pen(sheet.marks).values() for mark in drawn]
    words = [mark for mark in marks if isinstance(mark, Text)]
    boxes = [shapely.Polygon(_pairs(mark.points)) for mark in words]
    lines = [shapely.LineString(_pairs(mark.points)) for mark in marks if not isinstance(mark, Text)]
    text, other = shapely.STRtree(boxes + lines).query(shapely.buffer(boxes, -0.05), "intersects")
    outside = ~shapely.contains(shapely.box(0, 0, sheet.size.real, sheet.size.imag), boxes)
    return [words[index].text for index in sorted({*text[text != other], *np.flatnonzero(outside)})]


def _pairs(points):
    return np.column_stack([points.real, points.imag])
