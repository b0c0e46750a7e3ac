"""A fillet or chamfer in two passes, each of which has every check and rescue of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import BLENDS, BlendArgs
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.blends.fillet import remnants
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease
from pacdsl.runtimes.guards.fillet import blend_of
from pacdsl.runtimes.guards.largest_size import unexplained
from pacdsl.runtimes.guards.registry import Job, detour
from pacdsl.runtimes.kernel.protocol import Built


@detour(*BLENDS)
def _in_two_passes(job: Job[BlendArgs]) -> Iterator[Built]:
    """Groups of edges that don't meet may each need another way. Within one, mixed corners are the usual trouble."""
    groups = blend_of(job).groups
    if len(groups) > 1:
        middle = len(groups) // 2
        halves = [[crease for group in half for crease in group] for half in (groups[:middle], groups[middle:])]
        yield from _one_after_another(job, halves, "blended separate groups of edges in turn")
        return
    inside, outside = ([crease for crease in groups[0] if crease.sense == sense] for sense in (-1, 1))
    if inside and outside:
        yield from _one_after_another(job, (inside, outside), "blended the inside edges first")
        yield from _one_after_another(job, (outside, inside), "blended the outside edges first")


def _one_after_another(job: Job[BlendArgs], passes: Sequence[Sequence[Crease]], done: str) -> Iterator[Built]:
    node, body = job.node.inputs[0], job.call.inputs[0]
    try:
        for creases in passes:
            left = [brep_edge for _, brep_edge in remnants(creases, body.topology)]
            lost = sum(crease.brep_edge.length for crease in creases) - sum(brep_edge.length for brep_edge in left)
            # If one group's blend has cut through an edge of another, the next pass would leave a ridge there.
            if lost > CLEARANCE and len(blend_of(job).groups) > 1:
                return
            points = tuple(brep_edge.point for brep_edge in left)
            node = Node(job.node.op, job.node.kind, node, edges=points, size=job.call.args["size"])
            with unexplained():
                body = job.build(node).body
    except Fault:
        return
    yield Built(body, rescue=done)
