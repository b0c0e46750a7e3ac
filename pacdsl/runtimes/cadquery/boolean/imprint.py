"""Booleans with many small tools, by adding each one's outline to the flat faces that it passes through.

Intersecting takes time that grows faster than the number of holes in a face, and so does checking the result. A tool
that is clear of the others and of every edge needs neither: what it leaves depends only on the levels of those faces.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakePrism
from OCP.BRepTools import BRepTools
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TopAbs import TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID, TopAbs_WIRE
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import Z
from pacdsl.runtimes.cadquery.boolean.footprints import Footprints, over_face
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.vectors import sine
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.bounds import boxes_meet, loose_boxes, meeting_pairs
from pacdsl.runtimes.occt.explore import compound, distinct, filled, uses
from pacdsl.runtimes.occt.motions import onto_z, shift_by

# A real boolean of some solids with one tool.
Combine = Callable[[list[TopoDS_Shape], TopoDS_Shape], TopoDS_Shape]


class Level(NamedTuple):
    """A flat face that a tool passes through or stands on. `up` is whether its material lies below."""

    z: float
    up: bool


class Imprint(NamedTuple):
    """What one tool adds: faces, and for each level the wires that join them to it."""

    faces: list[TopoDS_Shape]
    wires: list[list[TopoDS_Shape]]


def with_holes(sketch: TopoDS_Shape, tools: Sequence[TopoDS_Shape], prints: Footprints) -> TopoDS_Shape | list[int]:
    """The sketch minus the tools, which are clear of each other; or else the tools that could be cut this way."""
    faces = distinct(sketch, TopAbs_FACE)
    inside = [over_face(face, box, prints)[0].tolist() for face, box in zip(faces, loose_boxes(faces), strict=True)]
    able = sorted(row for rows in inside for row in rows if tools[row].NbChildren() == 1)
    if len(able) < len(tools):
        return able
    holes = ([next(uses(tools[row], TopAbs_WIRE)).Reversed() for row in sorted(rows)] for rows in inside)
    return compound([_with_wires(face, wires) for face, wires in zip(faces, holes, strict=True)])


def levelling(solids: Sequence[TopoDS_Shape], tool_boxes: Floats) -> TopLoc_Location:
    """The rotation that makes horizontal the flat face which the most tools come near."""
    faces = [face for solid in solids for face in distinct(solid, TopAbs_FACE)]
    sample = tool_boxes[:: max(1, len(tool_boxes) // 200)]
    visits = [int(boxes_meet(sample, box).sum()) for box in loose_boxes(faces)]
    for index in np.argsort(visits, kind="stable")[::-1]:
        analytic = stored_surface(faces[index])
        if analytic.kind == "plane":
            if _is_upright(analytic):
                break
            return onto_z(analytic.axis)
    return TopLoc_Location()


def with_imprints(
    op: str, solid: TopoDS_Shape, tools: Sequence[TopoDS_Shape], prints: Footprints, combine: Combine
) -> TopoDS_Shape | list[int]:
    """As `with_holes`, for a union or a cut of solids whose flat faces are level."""
    shells = [(piece, shell) for piece in distinct(solid, TopAbs_SOLID) for shell in uses(piece, TopAbs_SHELL)]
    faces = [(index, face) for index, (_, shell) in enumerate(shells) for face in uses(shell, TopAbs_FACE)]
    known: dict[Hashable, tuple[Imprint | None, Floats]] = {}
    new_faces: dict[int, list[TopoDS_Shape]] = defaultdict(list)
    new_wires: dict[int, list[TopoDS_Shape]] = defaultdict(list)
    able = []
    for row, crossed in sorted(_crossings([face for _, face in faces], prints).items()):
        levels = [level for level, _ in crossed]
        # Joining two shells, or meeting faces that coincide, changes more than the faces.
        if len({faces[face][0] for _, face in crossed}) > 1 or any(a.up == b.up for a, b in pairwise(levels)):
            continue
        shift = prints.shifts[row]
        key = (prints.forms[row], *((round(level.z - shift[2], 9), level.up) for level in levels))
        if key not in known:
            imprint = _prism_imprint(op, tools[row], levels) or _tried_imprint(
                tools[row], prints.boxes[row], levels, combine
            )
            known[key] = imprint, shift
        imprint, made_at = known[key]
        if imprint:
            able.append(row)
            move = shift_by((shift - made_at).tolist())
            new_faces[faces[crossed[0][1]][0]] += [face.Moved(move) for face in imprint.faces]
            for (_, face), wires in zip(crossed, imprint.wires, strict=True):
                new_wires[face] += [wire.Moved(move) for wire in wires]
    if len(able) < len(tools):
        return able
    for index, (shell, face) in enumerate(faces):
        new_faces[shell].append(_with_wires(face, new_wires[index]))
    by_piece: dict[int, list[int]] = defaultdict(list)
    for index, (piece, _) in enumerate(shells):
        by_piece[id(piece)].append(index)
    return compound(
        [
            filled(shells[indices[0]][0], (filled(shells[index][1], new_faces[index]) for index in indices))
            for indices in by_piece.values()
        ]
    )


def meet_a_level(shape: TopoDS_Shape, boxes: Floats) -> bool:
    """Whether any of the boxes meets a level face of the shape."""
    forms = ((face, stored_surface(face)) for face in uses(shape, TopAbs_FACE))
    levels = (face for face, form in forms if form.kind == "plane" and _is_upright(form))
    return any(boxes_meet(boxes, loose_boxes([face])[0]).any() for face in levels)


def near_edges(solid: TopoDS_Shape, prints: Footprints) -> Ints:
    faces = distinct(solid, TopAbs_FACE)
    near = (over_face(face, box, prints)[1] for face, box in zip(faces, loose_boxes(faces), strict=True))
    return np.concatenate([np.empty(0, np.int64), *near])


def away_from_folds(solid: TopoDS_Shape, prints: Footprints) -> Ints:
    """The tools that come near no face which is known beforehand to rule out an imprint."""
    folding = [face for face in distinct(solid, TopAbs_FACE) if not _lies_within_its_edges(face, stored_surface(face))]
    boxes = np.concatenate([loose_boxes(folding), prints.boxes])
    first, second = meeting_pairs(boxes, start=len(folding)) if folding else np.empty((2, 0), np.int64)
    return np.setdiff1d(np.arange(len(prints.boxes)), second[first < len(folding)] - len(folding))


def _crossings(faces: Sequence[TopoDS_Shape], prints: Footprints) -> dict[int, list[tuple[Level, int]]]:
    """For each tool that meets only level faces, well inside their edges: those faces from the bottom up."""
    crossed = defaultdict(list)
    unclear = np.zeros(len(prints.boxes), bool)
    for index, (face, box) in enumerate(zip(faces, loose_boxes(faces), strict=True)):
        analytic = stored_surface(face)
        if not _lies_within_its_edges(face, analytic):
            unclear |= boxes_meet(prints.boxes, box)
            continue
        inside, near = over_face(face, box, prints)
        unclear[near] = True
        if analytic.kind == "plane" and _is_upright(analytic):
            level = Level(analytic.origin[2], analytic.axis[2] > 0)
            for row in inside.tolist():
                crossed[row].append((level, index))
        else:
            unclear[inside] = True
    return {row: sorted(levels) for row, levels in crossed.items() if not unclear[row]}


def _lies_within_its_edges(face: TopoDS_Shape, analytic: Analytic) -> bool:
    """Whether the face, seen from above, lies within its edges: that is, it doesn't fold back over itself."""
    if analytic.kind == "plane":
        return True
    if analytic.kind == "torus" and _is_upright(analytic):
        surface = BRepAdaptor_Surface(TopoDS.Face(face))
        return bool((surface.FirstVParameter() + 1e-6) // np.pi == (surface.LastVParameter() - 1e-6) // np.pi)
    return analytic.kind not in ("sphere", "freeform") and _is_upright(analytic)


def _is_upright(analytic: Analytic) -> bool:
    return sine(analytic.axis, Z) < 1e-12


def _layers(levels: Sequence[Level], low: float, high: float, material: bool) -> list[tuple[float, float]]:
    """Where there is material, or where there is none, between two heights."""
    layers = list(pairwise([low, *(min(max(level.z, low), high) for level in levels), high]))
    return [(start, end) for start, end in layers[levels[0].up != material :: 2] if end - start > 1e-9]


def _prism_imprint(op: str, tool: TopoDS_Shape, levels: Sequence[Level]) -> Imprint | None:
    """An upright prism leaves its own walls: where there was material if it cuts, and else where there was none."""
    caps = []
    for face in uses(tool, TopAbs_FACE):
        analytic = stored_surface(face)
        if analytic.kind == "plane" and _is_upright(analytic):
            caps.append((analytic.origin[2], face))
        elif not (
            abs(analytic.axis[2]) < 1e-12
            if analytic.kind == "plane"
            else analytic.kind in ("cylinder", "extrusion") and _is_upright(analytic)
        ):
            return None
    if len(caps) != 2 or caps[0][1].NbChildren() != 1:
        return None
    (low, bottom), (high, _) = sorted(caps, key=lambda cap: cap[0])
    if any(1e-9 < abs(level.z - end) < CLEARANCE for level in levels for end in (low, high)):
        return None
    imprint = Imprint([], [[] for _ in levels])
    for start, end in _layers(levels, low, high, material=op == "cut"):
        prism = BRepPrimAPI_MakePrism(bottom.Moved(shift_by((0, 0, start - low))), gp_Vec(0, 0, end - start))
        ends = ((prism.FirstShape(), start), (prism.LastShape(), end))
        for face in uses(prism.Shape().Reversed() if op == "cut" else prism.Shape(), TopAbs_FACE):
            at = [index for cap, z in ends if face.IsSame(cap) for index in _levels_at(levels, z)]
            if at:
                imprint.wires[at[0]].append(next(uses(face, TopAbs_WIRE)))
            else:
                imprint.faces.append(face)
    return imprint if any(imprint.wires) else None


def _tried_imprint(tool: TopoDS_Shape, box: Floats, levels: Sequence[Level], combine: Combine) -> Imprint | None:
    """What the tool leaves on scraps of material that have the same levels."""
    margin = float(np.ptp(box.reshape(2, 3), axis=0).max())
    (x0, y0, z0), (x1, y1, z1) = box[:3] - margin, box[3:] + margin
    scraps = [
        BRepPrimAPI_MakeBox(gp_Pnt(x0, y0, start), gp_Pnt(x1, y1, end)).Solid()
        for start, end in _layers(levels, z0 - 1, z1 + 1, material=True)
    ]
    imprint = Imprint([], [[] for _ in levels])
    for shell in uses(combine(scraps, tool), TopAbs_SHELL):
        faces = list(uses(shell, TopAbs_FACE))
        boxes = loose_boxes(faces)
        of_scrap = (boxes[:, 0] < x0 + margin / 2) | (boxes[:, 3] > x1 - margin / 2)
        if not of_scrap.any():
            return None
        for face, face_box, old in zip(faces, boxes, of_scrap, strict=True):
            if not old:
                imprint.faces.append(face)
            elif face.NbChildren() > 1:
                outer = BRepTools.OuterWire_s(TopoDS.Face(face))
                at = int(np.argmin([abs(level.z - face_box[2]) for level in levels]))
                imprint.wires[at] += [wire for wire in uses(face, TopAbs_WIRE) if not wire.IsSame(outer)]
    return imprint if imprint.faces and any(imprint.wires) else None


def _levels_at(levels: Sequence[Level], z: float) -> list[int]:
    return [index for index, level in enumerate(levels) if abs(level.z - z) <= 1e-9]


def _with_wires(face: TopoDS_Shape, wires: list[TopoDS_Shape]) -> TopoDS_Shape:
    return filled(face, [*uses(face, TopAbs_WIRE), *wires]) if wires else face
