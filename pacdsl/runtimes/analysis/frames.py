"""The frame of a flat face, a circular edge, a hole or a cylinder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.selectors import Selector
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, dot, scaled
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.queries import select
from pacdsl.runtimes.analysis.query_messages import located, show_query
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.topology import Feature

# Less than this of a unit vector is noise, as in another program's file.
_NOISE = 1e-7


def frame(bodies: Sequence[BrepBody], query: Selector) -> dict[str, Any]:
    feature, *others = select(bodies[0], query, bodies[1:])
    if others:
        message = f"`frame` needs one match, but `{show_query(query)}` has {1 + len(others)}"
        hint = "add a filter, such as `side=` or `near=`"
        raise Fault("wrong-count", f"{message}: {located([feature, *others])}", hint)
    at, normal = _placed(feature, query)
    return {"at": at, "normal": list(without_noise(normal))}


def flat_normal(surface: BrepBody) -> list[float]:
    first = surface.topology.brep_faces[0].analytic
    low, high = surface.reach(first.axis)
    if first.kind != "plane" or high - low > CLEARANCE + 2 * surface.tolerance:
        hint = "choose one flat face, such as `find(part, faces(side=Z))[0]`"
        raise Fault("not-flat", "this surface isn't flat, so it is no sketch", hint)
    return list(without_noise(first.axis))


def without_noise(direction: Vec) -> Vec:
    x, y, z = (0.0 if abs(part) < _NOISE else part for part in direction)
    return x, y, z


def _placed(feature: Feature, query: Selector) -> tuple[Vec | None, Vec]:
    analytic = feature.analytic
    if analytic.kind == "plane":
        return None, analytic.axis
    axis = upward(analytic.axis)
    if analytic.kind == "cylinder":
        return add(analytic.origin, axis, sum(feature.reach(axis)) / 2 - dot(analytic.origin, axis)), axis
    if analytic.kind == "circle":
        topology = feature.topology
        beside = (topology.brep_faces[index].analytic for index in _faces_beside(feature))
        return analytic.origin, next((face.axis for face in beside if face.kind == "plane"), axis)
    hint = "choose a flat face, a circular edge, a hole or a cylinder"
    raise Fault("no-frame", f"`{show_query(query)}` matches a {located([feature])}, which has no frame", hint)


def _faces_beside(rim: Feature) -> list[int]:
    return [index for edge in rim.entities for index in getattr(edge, "brep_faces", ())]


def upward(axis: Vec) -> Vec:
    """The axis, pointing toward +Z, else +Y, else +X."""
    return scaled(axis, 1 if next(part for part in reversed(axis) if abs(part) > _NOISE) > 0 else -1)
