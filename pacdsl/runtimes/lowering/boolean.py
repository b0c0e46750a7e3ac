"""Booleans that need no kernel, and those that are better done one tool at a time."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, product
from math import dist

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.instructions import BOOLEANS, CUT, INTERSECT, UNION, NoArgs
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.analysis.queries import lying_on
from pacdsl.runtimes.guards.registry import Job, detour, shortcut
from pacdsl.runtimes.guards.transforms import through, unmoved
from pacdsl.runtimes.kernel.protocol import Built
from pacdsl.runtimes.lowering.polygons import clipped

# Past this many operands, going one at a time would take minutes.
_MOST_IN_TURN = 40
_SAME = CLEARANCE / 100


@shortcut(*BOOLEANS)
def _with_itself(job: Job[NoArgs]) -> Built | None:
    """Identical shapes are the hardest case for a kernel, and need none."""
    first, *others = job.node.inputs
    if job.call.op is CUT and others and all(other.key == first.key for other in others):
        return Built(job.kernel.empty(job.call.kind), stages=())
    different = list({node.key: node for node in job.node.inputs}.values())
    if len(different) == 1:
        return Built(job.call.inputs[0], stages=())
    if job.call.op is UNION and len(different) < len(job.node.inputs):
        return job.again(different)._replace(stages=())
    return None


@shortcut(UNION, INTERSECT)
def _with_a_near_copy(job: Job[NoArgs]) -> Built | None:
    """A kernel can spend minutes on a shape and a copy that has barely moved. The first stands for both."""
    if len(job.node.inputs) != 2:
        return None
    (one, these), (other, those) = map(unmoved, job.node.inputs)
    if one.key != other.key:
        return None
    corners = product(*zip(*job.build(one).body.bounds, strict=True))
    if any(dist(through(these, (x, y, z)), through(those, (x, y, z))) > CLEARANCE / 2 for x, y, z in corners):
        return None
    return Built(job.call.inputs[0], rescue="took a copy within 0.0005 mm for its original", stages=())


@shortcut(UNION, INTERSECT)
def _with_its_own_image(job: Job[NoArgs]) -> Built | None:
    """A symmetrical solid and its mirror image coincide all over, which a kernel often gets wrong."""
    if job.call.kind != "solid" or len(job.node.inputs) != 2:
        return None
    (one, other), (first, image) = (unmoved(node)[0] for node in job.node.inputs), job.call.inputs
    if one.key != other.key or max(map(dist, first.bounds, image.bounds)) > _SAME:
        return None
    entities = (*image.topology.brep_faces, *image.topology.brep_edges)
    quick, thorough = ([entity.point] for entity in entities), (entity.samples for entity in entities)
    for points in (quick, thorough):
        if not all(lying_on(first, list(chain.from_iterable(points)), _SAME)):
            return None
    return Built(first, stages=())


shortcut(UNION)(clipped)


@detour(UNION, CUT)
def _one_at_a_time(job: Job[NoArgs]) -> Iterator[Built]:
    """Applies the tools one at a time.

    Each step then has its own rescues, and tools that are hard on each other needn't meet.
    """
    first, *others = job.node.inputs
    if not 1 < len(others) <= _MOST_IN_TURN:
        return
    result, missed = first, []
    for index, other in enumerate(others):
        result = ops.union([result, other]) if job.call.op is UNION else ops.cut(result, [other])
        if job.build(result).missed and job.again([first, other]).missed:
            missed.append(index)
    yield Built(job.build(result).body, tuple(missed), "took the shapes one at a time")
