"""Checks on fillets and chamfers."""

from __future__ import annotations

from functools import lru_cache

from pacdsl.compiler.instructions import (
    BLENDS,
    FILLET,
    BlendArgs,
    Vec,
)
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis.blends.fillet import Blend, Misfit, box_gap
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease
from pacdsl.runtimes.guards.largest_size import TRYING, builds, found_by_trial, largest_below, remedies, rounded_down
from pacdsl.runtimes.guards.registry import Job, after, before, explain, order, prepare
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built, Call
from pacdsl.runtimes.kernel.topology import Topology

_MOST_EDGES_SOUGHT = 8
_SMALLER = "use a smaller size"


@prepare(*BLENDS)
def _sharp_edges(job: Job[BlendArgs]) -> Call[BlendArgs]:
    """Every kernel gets the same edges: the tangent ones added, the smooth ones left out."""
    points = job.call.args["edges"]
    creases = _surveyed(job.call.inputs[0].topology, job.call.op.name, points, job.call.args["size"]).creases
    if not creases:
        raise Fault(
            "nothing-to-blend",
            f"there is no corner to {job.call.op}: the faces join smoothly at every edge that the query matches",
            "choose sharp edges, as with `edges(convex=true)`",
            place=points[0] if points else None,
        )
    if {crease.brep_edge.point for crease in creases} == set(points):
        return job.call
    return job.call._replace(args={**job.call.args, "edges": tuple(crease.brep_edge.point for crease in creases)})


@before(*BLENDS)
def _has_room(job: Job[BlendArgs]) -> None:
    blend = _blend(job)
    worst, limit = None, blend.size
    for crease in blend.creases:
        if blend.misfit(crease, limit):
            if TRYING.get():
                raise Fault("doesnt-fit", f"{_asked(job)} doesn't fit")
            worst, limit = _limit(blend, crease, limit)
    if worst:
        for size in dict.fromkeys((rounded_down(limit, 4), rounded_down(limit * 0.999, 3))):
            if builds(job, "size", size):
                raise _misfit(job, worst, size, largest=True)
        raise _misfit(job, worst, largest_below(job, "size", limit))


@order(*BLENDS)
def _best_first(job: Job[BlendArgs], strategies: list[str | None]) -> list[str | None]:
    blend = _blend(job)
    if len(strategies) == 1:
        return strategies
    # The kernel's own algorithm fails where a face is used up exactly, and may crash.
    if blend.uses_up_a_face:
        return strategies[1:]
    # Where a blend runs off its face, the kernel would rather bend it to keep that edge. A boolean trims it.
    if blend.runs_off_a_face:
        return sorted(strategies, key=lambda name: name != "by_boolean")
    return strategies


@after(*BLENDS)
def _is_the_blend_asked_for(job: Job[BlendArgs], built: Built) -> None:
    blend, source, result = _blend(job), job.call.inputs[0], built.body
    if result.counts.pieces != source.counts.pieces:
        raise _failed(job, "it changed the number of pieces")
    volumes = {crease: blend.volume(crease) for crease in blend.creases}
    doubt = 1e-7 * source.mass.volume + sum(
        abs(volume) * (0.01 if crease.uniform else 0.25)
        # A fitted surface is good to about this many millimetres.
        + 2e-4 * blend.reach(crease) * crease.brep_edge.length
        + sum(blend.end_doubt(crease, end) for end in (0, 1))
        for crease, volume in volumes.items()
    )
    change, expected = result.mass.volume - source.mass.volume, sum(volumes.values())
    excess = abs(change - expected) - doubt
    if excess > 0 and excess > sum(abs(volume) * blend.overrun_share(each) for each, volume in volumes.items()):
        raise _failed(job, f"the volume changed by {show_length(change, 3)}, not about {show_length(expected, 3)}")
    if built.rescue or not all(crease.uniform for crease in blend.creases):
        _check_bounds(job, blend, source, result)
    # An edge too small to be missed in the volume must be seen to have gone.
    slight = [crease for crease, volume in volumes.items() if abs(volume) < 2 * doubt]
    for crease in slight[:: 1 + len(slight) // _MOST_EDGES_SOUGHT]:
        if _remains(blend, crease, result):
            raise _failed(job, f"the edge at {show_point(crease.brep_edge.point)} stayed sharp")


@explain(*BLENDS)
def _why_not(job: Job[BlendArgs], fault: Fault) -> Fault | None:
    if TRYING.get():
        return None
    blend = _blend(job)
    size = largest_below(job, "size", blend.size)
    pinch = min(blend.pinches(), key=lambda each: round(each.room, 6), default=None)
    # If much smaller blends fail too, a face that is only a little too narrow isn't the reason.
    if pinch and (size or pinch.room < blend.size):
        return _misfit(job, pinch, size)
    place = min(blend.creases, key=lambda crease: crease.brep_edge.length).brep_edge.point
    edges = "the edge" if len(blend.creases) == 1 else f"these {len(blend.creases)} edges, of which the shortest is"
    return Fault(
        "blend-failed",
        f"a {job.call.op} of {_asked(job)} can't be built on {edges} at {show_point(place)}; {found_by_trial(size)}",
        remedies(size, _SMALLER, "blend the edges in separate steps (the largest first)", "round the sketch instead"),
        place=place,
    )


def _blend(job: Job[BlendArgs]) -> Blend:
    return _surveyed(job.call.inputs[0].topology, job.call.op.name, job.call.args["edges"], job.call.args["size"])


@lru_cache(maxsize=2)
def _surveyed(topology: Topology, op: str, points: tuple[Vec, ...], size: float) -> Blend:
    return Blend(topology, op, points, size)


def _limit(blend: Blend, crease: Crease, failing: float) -> tuple[Misfit | None, float]:
    """The largest size that stays on this edge's faces all along it, and what stops a larger one."""
    low, high = 0.0, failing
    while high - low > 1e-9 * high and high > 1e-9:
        middle = (low + high) / 2
        low, high = (low, middle) if blend.misfit(crease, middle, overruns=0) else (middle, high)
    return blend.misfit(crease, high, overruns=0), max(low, 1e-9)


def _check_bounds(job: Job[BlendArgs], blend: Blend, source: BrepBody, result: BrepBody) -> None:
    allowed = 2e-3 + 3 * max((blend.reach(crease) for crease in blend.creases if crease.sense < 0), default=0.0)
    if max(box_gap(source.bounds, corner) for corner in result.bounds) > allowed + 1e-3 * blend.size:
        raise _failed(job, "it reached outside the solid")


def _remains(blend: Blend, crease: Crease, result: BrepBody) -> bool:
    station = crease.station()
    if abs(blend.section(station, blend.size).crown) < 1e-3:
        return False
    near = (brep_edge for brep_edge in result.topology.brep_edges if not box_gap(brep_edge.box, station.point))
    return any(brep_edge.touches(station.point, 1e-6) for brep_edge in near)


def _asked(job: Job[BlendArgs]) -> str:
    return f"{'r' if job.call.op is FILLET else 'size'}={show_length(job.call.args['size'])}"


def _misfit(job: Job[BlendArgs], misfit: Misfit, size: float | None, *, largest: bool = False) -> Fault:
    advice = f"the largest is {show_length(size)}" if size and largest else found_by_trial(size)
    op, room, where = job.call.op, show_length(round(misfit.room, 4)), show_point(misfit.place)
    problem, hint = {
        "narrow": (f"doesn't fit the {room} wide face at {where}", "widen that face"),
        "shared": (f"doesn't fit the {room} wide face at {where}, which two {op}s share", "widen that face"),
        "curved": (f"doesn't fit the {room} radius at {where}", "give that curve a larger radius"),
        "small": (f"would swallow the whole face at {where}", "make that face larger"),
        "breach": (f"would break through to another face at {where}", f"{op} before hollowing or cutting there"),
    }[misfit.reason]
    return Fault(
        "doesnt-fit",
        f"{_asked(job)} {problem}; {advice}",
        remedies(size, _SMALLER, hint, "leave that edge out of the query"),
        place=misfit.place,
    )


def _failed(job: Job[BlendArgs], problem: str) -> Fault:
    return Fault("blend-failed", f"the kernel got this {job.call.op} wrong: {problem}")
