"""Checks on fillets and chamfers."""

from __future__ import annotations

from functools import lru_cache

from pacdsl.compiler.instructions import BLENDS, FILLET, BlendArgs, Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis.blends.fillet import Blend, Misfit
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease
from pacdsl.runtimes.guards.fillet_result import flaw_in
from pacdsl.runtimes.guards.largest_size import TRYING, builds, found_by_trial, largest_below, remedies, rounded_down
from pacdsl.runtimes.guards.registry import Job, after, before, explain, order, prepare
from pacdsl.runtimes.kernel.protocol import Built, Call
from pacdsl.runtimes.kernel.topology import Topology
from pacdsl.runtimes.kernel.watch import WATCH, attempt_key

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
    blend = blend_of(job)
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
    blend = blend_of(job)
    if not all(crease.uniform for crease in blend.creases):
        strategies = [name for name in strategies if name not in ("by_boolean", "loosely")]
    # These make the blend's faces themselves. The others go through the kernel's own algorithm.
    direct: list[str | None] = [name for name in strategies if name in ("by_boolean", "by_outline")]
    # That algorithm folds a blend over itself round a tight corner, and the result may pass for valid.
    if direct and any(map(blend.folds, blend.creases)):
        return direct
    # It fails where a face is used up exactly, and may crash.
    if blend.uses_up_a_face:
        return [name for name in strategies if name not in (None, "loosely")] or strategies
    # Its variations would crash or spin where it does.
    if WATCH.get().has_lost(attempt_key(job.node.key, None)):
        strategies = [None, *direct]
    # Making it smaller is for a used-up face that went unnoticed. That is left to the one group of edges that needs
    # it, and a trial size is too unlikely to meet one.
    elif len(blend.groups) > 1 or TRYING.get():
        strategies = [name for name in strategies if name != "smaller"]
    # Where a blend runs off its face, it would rather bend the blend to keep that edge. A boolean trims it.
    if "by_boolean" in direct and blend.runs_off_a_face:
        return sorted(strategies, key=lambda name: name != "by_boolean")
    return strategies


@after(*BLENDS)
def _is_the_blend_asked_for(job: Job[BlendArgs], built: Built) -> None:
    if flaw := flaw_in(blend_of(job), job.call.inputs[0], built.body, rescued=bool(built.rescue)):
        raise Fault("blend-failed", f"the kernel got this {job.call.op} wrong: {flaw}")


@explain(*BLENDS)
def _why_not(job: Job[BlendArgs], fault: Fault) -> Fault | None:
    if TRYING.get():
        return None
    blend = blend_of(job)
    size = largest_below(job, "size", blend.size)
    # Edges that meet leave no room between them at any size, so that is no reason.
    pinches = (pinch for pinch in blend.pinches() if pinch.room > CLEARANCE or pinch.reason == "wedged")
    pinch = min(pinches, key=lambda pinch: round(pinch.room, 6), default=None)
    # If much smaller blends fail too, a face that is only a little too narrow isn't the reason.
    if pinch and (size or pinch.room < blend.size):
        return _misfit(job, pinch, size)
    place = min(blend.creases, key=lambda crease: crease.brep_edge.length).brep_edge.point
    edges = "the edge" if len(blend.creases) == 1 else f"these {len(blend.creases)} edges, of which the shortest is"
    others = ["blend the edges in separate steps (the largest first)", "round the sketch instead"]
    return Fault(
        "blend-failed",
        f"a {job.call.op} of {_asked(job)} can't be built on {edges} at {show_point(place)}; {found_by_trial(size)}",
        remedies(size, _SMALLER, *others),
        place=place,
    )


def blend_of(job: Job[BlendArgs]) -> Blend:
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


def _asked(job: Job[BlendArgs]) -> str:
    return f"{'r' if job.call.op is FILLET else 'size'}={show_length(job.call.args['size'])}"


def _misfit(job: Job[BlendArgs], misfit: Misfit, size: float | None, *, largest: bool = False) -> Fault:
    advice = f"the largest is {show_length(size)}" if size and largest else found_by_trial(size)
    op, room, where = job.call.op, show_length(round(misfit.room, 4)), show_point(misfit.place)
    problem, hint = {
        "narrow": (f"doesn't fit the {room} wide face at {where}", "widen that face"),
        "shared": (f"doesn't fit the {room} wide face at {where}, which two {op}s share", "widen that face"),
        "curved": (f"doesn't fit the {room} radius at {where}", "give that curve a larger radius"),
        "wedged": (f"finds no place between the curved faces at {where}", "make those faces cross more squarely"),
        "small": (f"would swallow the whole face at {where}", "make that face larger"),
        "breach": (f"would break through to another face at {where}", f"{op} before hollowing or cutting there"),
    }[misfit.reason]
    return Fault(
        "doesnt-fit",
        f"{_asked(job)} {problem}; {advice}",
        remedies(size, _SMALLER, hint, "leave that edge out of the query"),
        place=misfit.place,
    )
