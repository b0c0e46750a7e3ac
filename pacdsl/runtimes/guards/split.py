"""The checks on `split`."""

from __future__ import annotations

from pacdsl.compiler.instructions import SPLIT, SplitArgs
from pacdsl.compiler.vectors import dot
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.vectors import unit
from pacdsl.runtimes.guards.boolean import failure, size_of, slack
from pacdsl.runtimes.guards.registry import Job, after
from pacdsl.runtimes.kernel.protocol import Built

_ON = 2e-3
_POWERS = {"solid": 3, "curve": 1}


@after(SPLIT)
def _nothing_is_lost(job: Job[SplitArgs], built: Built) -> None:
    whole = job.call.inputs[0]
    if whole.kind != "solid" and not all(piece.valid for piece in built.body.members) and whole.valid:
        raise failure("split", f"has a piece that isn't a valid {whole.kind}")
    total = sum(map(size_of, built.body.members))
    if abs(total - size_of(whole)) > slack([whole]):
        sizes = (show_length(size, _POWERS.get(whole.kind, 2)) for size in (total, size_of(whole)))
        raise failure("split", "has pieces that add up to {}, not {}".format(*sizes))


@after(SPLIT)
def _planes_divide(job: Job[SplitArgs], built: Built) -> None:
    margin = _ON + job.call.inputs[0].tolerance
    levels: dict[tuple[float, float, float], list[float]] = {}
    for point, normal in job.call.args["planes"]:
        levels.setdefault(unit(normal), []).append(dot(point, unit(normal)))
    for normal, heights in levels.items():
        for piece in built.body.members:
            low, high = piece.reach(normal)
            if any(low + margin < height < high - margin for height in heights):
                place = piece.mass.centroid
                raise failure("split", f"leaves a piece across one of the planes, around {show_point(place)}", place)


@after(SPLIT)
def _only_planes_divide(job: Job[SplitArgs], built: Built) -> None:
    """Where pieces of a solid lie on the same side of every plane, no new face but those in the planes parts them."""
    whole, *cutters = job.call.inputs
    if whole.kind != "solid" or cutters:
        return
    pieces = built.body.members
    planes = [(unit(normal), dot(point, unit(normal))) for point, normal in job.call.args["planes"]]
    if len({tuple(dot(piece.mass.centroid, way) > at for way, at in planes) for piece in pieces}) == len(pieces):
        return
    faces = [face for piece in pieces for face in piece.topology.brep_faces if face.analytic.kind == "plane"]
    cuts = [face for face in faces if any(abs(dot(face.point, way) - at) < _ON for way, at in planes)]
    if sum(piece.mass.area for piece in pieces) - sum(face.area for face in cuts) > 1.001 * whole.mass.area:
        raise failure("split", "is divided where there is no plane")


@after(SPLIT)
def _surfaces_divide(job: Job[SplitArgs], built: Built) -> None:
    """A kernel that fails to intersect a surface with the shape reports just what it does when that stops short.

    So where a surface added no piece, meshes are asked whether it parts one.
    """
    whole, *cutters = job.call.inputs
    surfaces = [cutter for cutter in cutters if cutter.kind == "surface"]
    if whole.kind not in ("solid", "surface") or built.body.counts.pieces >= whole.counts.pieces + len(surfaces):
        return
    from pacdsl.runtimes.guards.parting import parted_at

    if place := parted_at(built.body.members, surfaces):
        raise failure("split", f"leaves a piece across one of the surfaces, around {show_point(place)}", place)


@after(SPLIT)
def _curves_lie_on_it(job: Job[SplitArgs], built: Built) -> None:
    whole, *cutters = job.call.inputs
    if whole.kind not in ("surface", "sketch") or built.body.counts.pieces > whole.counts.pieces:
        return
    for curve in (cutter for cutter in cutters if cutter.kind == "curve"):
        points = [point for samples in curve.samples.legs for point in samples.points.tolist()]
        gaps = [whole.gap((x, y, z)) for x, y, z in points[:: max(1, len(points) // 30)]]
        if sum(gap.distance <= _ON for gap in gaps) < len(gaps) / 2:
            furthest = max(gaps)
            raise Fault(
                "curve-off-surface",
                f"a curve of this `split` doesn't lie on the {whole.kind}, so it divides nothing: "
                f"it is {show_length(furthest.distance)} away at {show_point(furthest.there)}",
                "make the curve lie on it from edge to edge, or split by `extrude(curve, by=...)`",
                place=furthest.there,
            )
