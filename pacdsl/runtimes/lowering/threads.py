"""Booleans with a helical `revolve`.

A kernel takes a sixth of a second over each turn, and fails where neighbouring turns touch. So turns that touch are
parted by a hair, and of a long thread only the ends and one turn are intersected: that turn is then repeated.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import accumulate, pairwise
from math import copysign, dist, floor, hypot, tau
from typing import NamedTuple

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import CUT, REGION, REVOLVE, UNION, Leg, NoArgs, Vec
from pacdsl.compiler.tolerances import THREAD_PARTING
from pacdsl.compiler.vectors import dot, scaled, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.vectors import perpendiculars, sine, unit
from pacdsl.runtimes.guards.registry import Job, shortcut
from pacdsl.runtimes.guards.transforms import Moves, moved, through, unmoved
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built, RepeatsSlices

_FEWEST_REPEATED = 5


class Screw(NamedTuple):
    """A helical revolution. `moves` place it, and are applied in order."""

    profile: Node
    angle: float
    pitch: float
    moves: Moves

    @property
    def node(self) -> Node:
        return moved(ops.revolve(self.profile, self.angle, self.pitch), self.moves)

    def on_axis(self, height: float) -> Vec:
        return through(self.moves, (0.0, 0.0, height))


@shortcut(UNION, CUT)
def _threaded(job: Job[NoArgs]) -> Built | None:
    inputs, cutting = job.node.inputs, job.call.op is CUT
    screws = [(index, screw) for index, node in enumerate(inputs) if index >= cutting and (screw := _screw(node))]
    if job.call.kind != "solid" or not screws or len(inputs) < 2:
        return None
    index, screw = screws[-1]
    stock, *others = inputs[:index] + inputs[index + 1 :]
    with suppress(Fault):
        if others:
            # The bore, the chamfer and the head come first, so that the thread meets the finished stock.
            stock = Node(job.call.op, "solid", stock, *others)
            built = job.again([stock, inputs[index]])
            missed = tuple(tool + (tool >= index - 1) for tool in job.build(stock).missed)
            return None if built.missed else built._replace(missed=missed, stages=())
        if parted := _parted(job, screw):
            rescue = f"parted the turns of a thread by {THREAD_PARTING} mm"
            return job.again([stock, parted.node])._replace(rescue=rescue, stages=())
        return _repeated(job, stock, screw)
    return None


def _screw(node: Node) -> Screw | None:
    node, moves = unmoved(node)
    if node.op is not REVOLVE or not node.args["pitch"]:
        return None
    return Screw(node.inputs[0], node.args["angle"], node.args["pitch"], moves)


def _parted(job: Job[NoArgs], screw: Screw) -> Screw | None:
    """The screw with its profile a little narrower, if that is exactly a pitch wide."""
    (left, low, _), (right, high, _) = job.build(screw.profile).body.bounds
    parting = THREAD_PARTING / dist(screw.on_axis(0.0), screw.on_axis(1.0))
    if abs(screw.angle) <= tau or abs(high - low - abs(screw.pitch)) > parting / 2:
        return None
    middle, half = (low + high) / 2, (abs(screw.pitch) - parting) / 2
    region, moves = unmoved(screw.profile)
    if region.op is not REGION or region.args["holes"] or region.args["outer"][0][0] in ("circle", "ellipse"):
        band = _rectangle(left - 1, right + 1, middle - half, middle + half)
        return screw._replace(profile=ops.intersect(screw.profile, band))

    def squeezed(leg: Leg) -> Leg:
        points = (through(moves, point) for point in leg[1:])
        return (leg[0], *((x, middle + (y - middle) * 2 * half / (high - low), 0.0) for x, y, _ in points))

    return screw._replace(profile=ops.region(tuple(map(squeezed, region.args["outer"]))))


def _repeated(job: Job[NoArgs], stock: Node, screw: Screw) -> Built | None:
    if not isinstance(job.kernel, RepeatsSlices):
        return None
    rise = screw.pitch * screw.angle / tau
    advance = subtract(screw.on_axis(copysign(screw.pitch, rise)), screw.on_axis(0.0))
    along, pitch = unit(advance), hypot(*advance)
    (_, low, _), (_, high, _) = job.build(screw.profile).body.bounds
    first, last = ([dot(screw.on_axis(edge + end), along) for edge in (low, high)] for end in (0.0, rise))
    body = job.build(stock).body
    start, end = _plain_stretch(body, along, max(first), min(last))
    turns = floor((end - start) / pitch - 1.4)
    if turns < _FEWEST_REPEATED:
        return None
    joint, (bottom, top) = start + 0.1 * pitch, body.reach(along)
    lower = ops.intersect(stock, _slab(body, along, bottom - 1, joint))
    upper = ops.intersect(stock, _slab(body, along, joint + turns * pitch, top + 1))
    x, y, z = scaled(advance, -turns)
    short_stock = ops.union([lower, ops.transform(upper, ((1.0, 0.0, 0.0, x), (0.0, 1.0, 0.0, y), (0.0, 0.0, 1.0, z)))])
    short = job.again([short_stock, screw._replace(angle=screw.angle - copysign(turns * tau, screw.angle)).node])
    if short.missed:
        return None
    # An odd share of a pitch keeps the slice's ends off the corners of the thread.
    long = job.kernel.repeat_slice(short.body, scaled(along, start + 0.2371 * pitch), advance, turns)
    return Built(long, rescue=short.rescue, stages=()) if long else None


def _plain_stretch(body: BrepBody, along: Vec, start: float, end: float) -> tuple[float, float]:
    """The longest range of levels, between these two, over which the body's cross-section doesn't change."""
    changes = []
    for brep_face in body.topology.brep_faces:
        kind, axis = brep_face.analytic.kind, brep_face.analytic.axis
        if not (abs(dot(axis, along)) < 1e-9 if kind == "plane" else kind == "cylinder" and sine(axis, along) < 1e-9):
            changes.append(brep_face.reach(along))
    changes.sort()
    reached = accumulate((high for _, high in changes), max)
    gaps = [(max(start, high), min(end, low)) for high, (low, _) in zip(reached, changes[1:], strict=False)]
    return max(gaps, key=lambda gap: gap[1] - gap[0], default=(start, start))


def _slab(body: BrepBody, along: Vec, start: float, end: float) -> Node:
    """A block between two levels that is wider than the body."""
    u, v = perpendiculars(along)
    (left, right), (front, back) = body.reach(u), body.reach(v)
    block = ops.extrude(_rectangle(left - 1, right + 1, front - 1, back + 1), end - start)
    return ops.transform(block, tuple(zip(u, v, along, scaled(along, start), strict=True)))


def _rectangle(left: float, right: float, low: float, high: float) -> Node:
    corners = [(left, low, 0.0), (right, low, 0.0), (right, high, 0.0), (left, high, 0.0)]
    return ops.region(tuple(("line", start, end) for start, end in pairwise([*corners, corners[0]])))
