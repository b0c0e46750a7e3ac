"""Which recipes do each operation.

An operation that isn't here, or whose function gives None, is done by the local kernel: either Rhino.Compute has no
endpoint for it, or the endpoint's result isn't what the language means.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import tau
from typing import Any

import numpy as np
from cadquery import Face, Wire
from OCP.BRep import BRep_Tool
from OCP.TopAbs import TopAbs_FACE

from pacdsl.compiler.graph import Kind, Op
from pacdsl.compiler.instructions import (
    CAP,
    CHAMFER,
    CUT,
    DRAG,
    EXTEND,
    EXTRUDE,
    FILLET,
    HELIX,
    INTERSECT,
    LOFT,
    OFFSET,
    REVOLVE,
    SECTION,
    SHELL,
    SPLIT,
    SWEEP,
    THICKEN,
    TRANSFORM,
    UNION,
    BlendArgs,
    DragArgs,
    ExtendArgs,
    ExtrudeArgs,
    HelixArgs,
    LoftArgs,
    NoArgs,
    OffsetArgs,
    RevolveArgs,
    ShellArgs,
    SplitArgs,
    SweepArgs,
    ThickenArgs,
    TransformArgs,
)
from pacdsl.compiler.instructions.guided import CLOSED_LOFT
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.compiler.vectors import ORIGIN, Z, compose, rotation, translation
from pacdsl.runtimes.cadquery.boolean.bop import plane_sheet
from pacdsl.runtimes.cadquery.boolean.split import split
from pacdsl.runtimes.cadquery.selection import faces_at
from pacdsl.runtimes.cadquery.sweeps.loft_alignment import matched
from pacdsl.runtimes.compute import booleans, calls
from pacdsl.runtimes.compute.calls import TOLERANCE
from pacdsl.runtimes.compute.tasks import Lowering, Work, single, task
from pacdsl.runtimes.geometry.arrays import flattest
from pacdsl.runtimes.geometry.samples import area_vector, facing_alike
from pacdsl.runtimes.geometry.sweep_frames import frame_laws, is_round
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Call
from pacdsl.runtimes.occt.curves.segments import loops_of, path_of, polyline, reverse, sampled
from pacdsl.runtimes.occt.curves.wires import CurveSegment, chained
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.rhino.document import placed
from pacdsl.runtimes.rhino.write import to_brep, to_rhino

# From a sketch's (x, y) to (x, z).
_UPRIGHT = ((1.0, 0.0, 0.0, 0.0), (0.0, 0.0, -1.0, 0.0), (0.0, 1.0, 0.0, 0.0))


def work_for(call: Call[Any]) -> Work | None:
    lowering = LOWERINGS.get((call.op, call.kind))
    return lowering(call) if lowering else None


def _curve(segments: Sequence[CurveSegment]) -> Any:
    return to_rhino(chained(segments, CLEARANCE))[0]


def _regions(sketch: BrepBody) -> list[list[list[CurveSegment]]]:
    return [loops_of(face) for face in distinct(sketch.shape.wrapped, TopAbs_FACE)]


def _transform(call: Call[TransformArgs]) -> Work:
    return Work([task(placed, piece, call.args["matrix"]) for piece in call.inputs[0].members])


def _extrude(call: Call[ExtrudeArgs]) -> Work | None:
    height, angle = call.args["height"], call.args["taper"]
    regions = _regions(call.inputs[0])
    # Regions that share an edge, or that widen, have to be merged.
    if call.args["twist"] or (len(regions) > 1 and (angle < 0 or len(regions) > call.inputs[0].counts.pieces)):
        return None
    tasks = []
    for loops in regions:
        curves, areas = (
            [_curve(loop) for loop in loops],
            [Face.makeFromWires(Wire(chained(loop, CLEARANCE))).Area() for loop in loops if angle],
        )
        tasks.append(task(calls.taper, curves, areas, height, angle) if angle else task(calls.extrude, curves, height))
    return Work(tasks)


def _revolve(call: Call[RevolveArgs]) -> Work | None:
    """Rhino has no helical revolution, and joins no cavity, which a hole in a profile makes in a whole turn."""
    angle = max(-tau, min(call.args["angle"], tau))
    whole = abs(angle) > tau - 1e-9
    faces = distinct(call.inputs[0].shape.wrapped, TopAbs_FACE)
    if call.args["pitch"] or (whole and any(len(loops_of(face)) > 1 for face in faces)):
        return None
    tasks = []
    for face in faces:
        legs = [leg for loop in loops_of(face) for leg in loop if np.abs(sampled(leg)[1].points[:, 0]).max() > TOUCHING]
        stances = [] if whole else [_UPRIGHT, compose(rotation(Z, angle, ORIGIN), _UPRIGHT)]
        ends = [placed(to_brep(face), stance) for stance in stances]
        tasks.append(task(calls.revolve, [placed(_curve([leg]), _UPRIGHT) for leg in legs], angle, ends))
    return Work(tasks)


def _drag(call: Call[DragArgs]) -> Work | None:
    """Only of one flat face, whose walls can't run into it or into each other."""
    face, *others = call.inputs[0].shape.Faces()
    if others or face.geomType() != "PLANE":
        return None
    legs, end = [to_rhino(edge.wrapped)[0] for edge in face.Edges()], to_brep(face.wrapped)
    return single(calls.drag, legs, [end, placed(end, translation(call.args["by"]))], call.args["by"])


def _loft(call: Call[LoftArgs]) -> Work | None:
    """Rhino lofts curves as it is given them, so they are first turned alike and cut at corresponding points."""
    sections = [_regions(body)[0] for body in call.inputs]
    if any(len(loops) > 1 for loops in sections):
        return None
    outlines = [polyline(loop) for (loop,) in sections]
    normals = facing_alike(outlines)
    alike = [
        loop if area_vector(outline) @ normal > 0 else reverse(loop)
        for (loop,), outline, normal in zip(sections, outlines, normals, strict=True)
    ]
    curves = [_curve(section) for section in zip(*matched(alike, normals), strict=True)]
    return single(calls.loft, curves, call.args["ruled"] or len(curves) == 2, call.op is CLOSED_LOFT)


def _sweep(call: Call[SweepArgs]) -> Work | None:
    """Rhino carries a section without twist and doesn't mitre. Only then is that what `sweep` means."""
    sketch, path = call.inputs
    regions = _regions(sketch)
    any_way = is_round([polyline(loop) for loops in regions for loop in loops])
    laws, joints = frame_laws(
        [sampled(segment)[1] for segment in path_of(path.shape.wrapped)], call.args["up"], any_way
    )
    sealed = path.closed and any(len(loops) > 1 for loops in regions)
    if sealed or any(joint and (joint.sharp or not joint.flush) for joint in joints):
        return None
    tangents = np.vstack([law.samples.tangents for law in laws])
    normal = flattest(tangents)
    leanings = np.vstack([np.column_stack(law.frames(law.samples.tangents)).reshape(-1, 2, 3) @ normal for law in laws])
    if not any_way and max(np.abs(tangents @ normal).max(), np.ptp(leanings, axis=0).max()) > 1e-6:
        return None
    start = laws[0].samples
    frame = np.column_stack([*laws[0].frames(start.tangents[0]), start.tangents[0], start.points[0]]).tolist()
    standing = [[placed(_curve(loop), frame) for loop in loops] for loops in regions]
    return Work([task(calls.sweep, loops, path) for loops in standing])


def _blend(call: Call[BlendArgs]) -> Work:
    pieces, points = call.inputs[0].members, defaultdict(list)
    for point in call.args["edges"]:
        gaps = [piece.gap(point).distance for piece in pieces] if len(pieces) > 1 else [0.0]
        points[gaps.index(min(gaps))].append(point)
    recipe = calls.fillet if call.op is FILLET else calls.chamfer
    return Work(
        [task(recipe, pieces[index], edges, call.args["size"]) for index, edges in points.items()],
        [piece for index, piece in enumerate(pieces) if index not in points],
    )


def _shell(call: Call[ShellArgs]) -> Work | None:
    """Rhino needs a face to open, and leaves the wall sharp behind an inside edge, where ours is even."""
    solid = call.inputs[0]
    if call.args["wall"] < 0:
        return None
    if not call.args["faces"] or solid.counts.pieces > 1 or any(edge.convex is False for edge in solid.topology.edges):
        return None
    faces = [
        [edge.positionAt(0.5).toTuple() for edge in face.Edges() if not BRep_Tool.Degenerated_s(edge.wrapped)]
        for face in faces_at(solid.shape, call.args["faces"])
    ]
    return single(calls.shell, solid, faces, call.args["wall"])


def _offset(call: Call[OffsetArgs]) -> Work | None:
    """Pieces may grow into each other, and shrinking may part or use up a solid, which Rhino calls a failure."""
    if call.inputs[0].counts.pieces > 1 or call.args["by"] <= 0:
        return None
    return single(calls.offset, call.inputs[0], call.args["by"], False, call.args["corners"] == "sharp")


def _thicken(call: Call[ThickenArgs]) -> Work:
    return Work([task(calls.offset, piece, call.args["by"], True, True) for piece in call.inputs[0].members])


def _cap(call: Call[NoArgs]) -> Work | None:
    return single(calls.cap, call.inputs[0]) if call.inputs[0].counts.pieces == 1 else None


def _split(call: Call[SplitArgs]) -> Work | None:
    """Surfaces that divide a solid only together can't be applied one at a time."""
    solid, *cutters = call.inputs
    surfaces = [piece for cutter in cutters for piece in cutter.members]
    if len(surfaces) > 1 or (surfaces and (surfaces[0].kind != "surface" or call.args["planes"])):
        return None
    if surfaces:
        # Rhino gives nothing both where the surface divides nothing and where it fails.
        divided = [
            piece for piece in solid.members if len(split(piece.shape, surfaces[0].shape, planes=(), kind="solids")) > 1
        ]
        kept = [piece for piece in solid.members if piece not in divided]
        return Work([task(calls.split_by, piece, surfaces[0]) for piece in divided], kept)
    sheets = [to_brep(plane_sheet(solid.shape.wrapped, *plane)) for plane in call.args["planes"]]
    return Work([task(calls.split, piece, sheets) for piece in solid.members])


def _section(call: Call[NoArgs]) -> Work | None:
    """Where the plane only grazes a solid, or holds a face of it, Rhino's curves don't bound the section."""
    crossing = [piece for piece in call.inputs[0].members if max(piece.bounds[0][2], -piece.bounds[1][2]) < TOLERANCE]
    for piece in crossing:
        if any(
            min(abs(low[2]), abs(high[2])) < TOLERANCE
            for low, high in (brep_face.box for brep_face in piece.topology.brep_faces)
        ):
            return None
    return Work([task(calls.section, piece) for piece in crossing])


def _helix(call: Call[HelixArgs]) -> Work | None:
    sizes = [call.args[name] for name in ("radius", "pitch", "turns")]
    return single(calls.helix, *sizes, call.args["left"]) if min(sizes) > 0 else None


def _extend(call: Call[ExtendArgs]) -> Work | None:
    (curve,) = call.inputs
    return single(calls.extend, curve, call.args["by"]) if call.args["by"] > 0 and not curve.closed else None


LOWERINGS: dict[tuple[Op[Any], Kind], Lowering] = {
    (TRANSFORM, "solid"): _transform,
    (EXTRUDE, "solid"): _extrude,
    (DRAG, "solid"): _drag,
    (REVOLVE, "solid"): _revolve,
    (UNION, "solid"): booleans.union,
    (CUT, "solid"): booleans.cut,
    (INTERSECT, "solid"): booleans.intersect,
    (LOFT, "solid"): _loft,
    (CLOSED_LOFT, "solid"): _loft,
    (SWEEP, "solid"): _sweep,
    (FILLET, "solid"): _blend,
    (CHAMFER, "solid"): _blend,
    (SHELL, "solid"): _shell,
    (OFFSET, "solid"): _offset,
    (THICKEN, "solid"): _thicken,
    (CAP, "solid"): _cap,
    (SPLIT, "solids"): _split,
    (SECTION, "sketch"): _section,
    (HELIX, "curve"): _helix,
    (EXTEND, "curve"): _extend,
}
