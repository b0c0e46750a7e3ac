"""A sheet-metal part's blank, with its bend lines and the table of its bends."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import permutations
from math import dist
from typing import NamedTuple, cast

import numpy as np

from pacdsl.compiler import instructions
from pacdsl.compiler.builtins import sheet_metal
from pacdsl.compiler.declare import Context
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import MEASUREMENTS, Vec
from pacdsl.compiler.values import Solid
from pacdsl.compiler.vectors import cross, dot, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_angle
from pacdsl.runtimes.analysis.dimensions.model import Dimension, Wording
from pacdsl.runtimes.analysis.dimensions.overall import overall_size
from pacdsl.runtimes.analysis.frames import upward
from pacdsl.runtimes.analysis.sheet_metal import skins_of
from pacdsl.runtimes.drafting.blocks import Table
from pacdsl.runtimes.drafting.canvas import Canvas
from pacdsl.runtimes.drafting.figures import Panel
from pacdsl.runtimes.drafting.leaders import draw_tag
from pacdsl.runtimes.drafting.sight import Shown
from pacdsl.runtimes.drafting.source import Source
from pacdsl.runtimes.drafting.subject import Subject
from pacdsl.runtimes.drafting.views import Projection, view_from
from pacdsl.runtimes.formats.drawing.sheet import line
from pacdsl.runtimes.geometry.arrays import as_vec
from pacdsl.runtimes.geometry.vectors import AXES, across, unit
from pacdsl.runtimes.kernel.body import BrepBody

_USUAL_K = 0.44
# A bent bar that is stockier than this is taken to be machined or moulded.
_LEAST_WIDTH_IN_THICKNESSES = 4


class Blank(NamedTuple):
    panel: Panel
    table: Table
    note: str


def blank_of(source: Source, solid: Solid) -> Blank | None:
    """None if the solid isn't a bent sheet."""
    body = source.body(solid.node)
    if body.counts.pieces > 1 or not _may_be_bent(body):
        return None
    k = _k_factor(source, solid.node)
    try:
        skins = skins_of(body.topology, body.mass.volume)
        if not skins.plane or not any(face.analytic.concave for face in skins.front + skins.back):
            return None
        unfolded = sheet_metal.unfold(cast(Context, source), solid, k=k)
        node = instructions.extrude(unfolded["blank"].node, skins.thickness)
        flat = source.body(node)
        bends = source.measure(instructions.measure("flat_pattern", [solid.node], k=k))["bends"]
    except Fault:
        return None
    lines = [(as_vec(bend["legs"][0][1]), as_vec(bend["legs"][-1][-1])) for bend in bends]
    if max((dist(*ends) for ends in lines), default=0.0) < _LEAST_WIDTH_IN_THICKNESSES * skins.thickness:
        return None
    shown = [_shown(overall_size([flat], axis)) for axis in AXES[:2]]
    shown += {
        (place.direction, round(place.ends[1][0] @ place.direction, 3)): place
        for place in (_place(flat, ends) for ends in lines)
    }.values()
    panel = Panel(
        Projection(Subject(source, [node]), view_from("top")._replace(name="blank")),
        source.number,
        shown,
        label="BLANK",
    )
    panel.before.append(partial(_draw_bends, lines=lines))
    rows = [
        (
            f"B{number}",
            "UP" if bend["angle"] > 0 else "DOWN",
            show_angle(abs(bend["angle"])).replace("deg", "°"),
            source.number(bend["radius"]),
        )
        for number, bend in enumerate(bends, start=1)
    ]
    table = Table("BENDS", ("BEND", "DIRECTION", "ANGLE", "INSIDE R"), rows, (2, 3))
    return Blank(
        panel,
        table,
        f"SHEET {source.number(skins.thickness)} THICK. THE BLANK IS FOR A K-FACTOR OF {k:g}",
    )


def _may_be_bent(body: BrepBody) -> bool:
    """Whether two cylinders on one axis are as far apart as a sheet of this volume and area would be thick."""
    radii = defaultdict(set)
    for face in body.topology.brep_faces:
        if (surface := face.analytic).kind == "cylinder":
            radii[tuple(np.round(across(surface.origin, surface.axis), 2) + 0.0)].add((surface.concave, surface.radius))
    least = 2 * body.mass.volume / body.mass.area
    pairs = (pair for found in radii.values() for pair in permutations(found, 2))
    return any(
        inside and not outside and 0.99 < (outer - inner) / least < 2 for (inside, inner), (outside, outer) in pairs
    )


def _k_factor(source: Source, solid: Node) -> float:
    """That with which the plan itself unfolds the solid, so that the drawing agrees with the cut file."""
    unfoldings = (node for node in source.uses.of if node.op is MEASUREMENTS["flat_pattern"])
    return next((float(node.args["k"]) for node in unfoldings if node.inputs[0].key == solid.key), _USUAL_K)


def _place(blank: BrepBody, ends: tuple[Vec, Vec]) -> Shown:
    """The distance to a bend line from the nearer side of the blank, which is what a press brake's gauge touches."""
    normal = upward(unit(cross(subtract(*ends), (0.0, 0.0, 1.0))))
    sides = overall_size([blank], normal).ends
    side = min(sides, key=lambda points: round(abs(dot(subtract(points[0], ends[0]), normal)), 6))
    value = abs(dot(subtract(side[0], ends[0]), normal))
    return _shown(Dimension("linear", value, Wording("{}", (value,)), (side[0], ends[0]), normal, ends=(side, ends)))


def _shown(distance: Dimension) -> Shown:
    return Shown(distance, 1.0, tuple(map(np.array, distance.ends)), distance.direction)


def _draw_bends(canvas: Canvas, lines: Sequence[tuple[Vec, Vec]]) -> None:
    paths = [line(canvas.place(ends), "bends") for ends in lines]
    canvas.add_edges(paths)
    for number, path in enumerate(paths, start=1):
        draw_tag(
            canvas,
            f"B{number}",
            [complex(path.points @ (share, 1 - share)) for share in (0.5, 0.3, 0.7, 0.12, 0.88)],
            0.6,
        )
