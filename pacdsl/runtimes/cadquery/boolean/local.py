"""Booleans with many tools on faces of any shape, in a time that is in proportion to their number.

A tool that is clear of the target's edges is intersected alone with the surfaces near it. If what it takes or adds is
clear of what the others do, its loops are then added to the faces. Tools that stand alike toward those surfaces share
one intersection, and get moved copies of it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID, TopAbs_VERTEX, TopAbs_WIRE
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.cadquery.boolean.alike import Round, facing, is_central, roundness
from pacdsl.runtimes.cadquery.boolean.dimples import Ball
from pacdsl.runtimes.cadquery.boolean.enclosing import hull_of_faces, hulls_along
from pacdsl.runtimes.cadquery.boolean.hosts import TURNED, Anchor, Host
from pacdsl.runtimes.cadquery.boolean.piercing import Prism, prism_of, stood_up
from pacdsl.runtimes.cadquery.boolean.seams import across_seams, notched, seams_of
from pacdsl.runtimes.cadquery.boolean.stances import sources_of
from pacdsl.runtimes.cadquery.boolean.traces import Feature, trace
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.arrays import Floats, as_vec
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.hulls import Hull, Hulls, box_corners, meeting_hulls, stacked
from pacdsl.runtimes.kernel.parallel import forked_map
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.bounds import boxes_meet, loose_boxes
from pacdsl.runtimes.occt.explore import compound, distinct, filled, indexed, matrix_of, point_of, real_edges, uses

_MOST_NEAR_FACES = 8


class Placed(NamedTuple):
    """A tool's features, which were traced for the tool in row `source`, in its own frame. Each loop has an anchor.

    The loops of a `central` tool are circles on spheres, and may have been turned any way. A tool whose loops have been
    divided at a seam is like no other, and has a negative source.
    """

    source: int
    features: list[Feature]
    motion: TopLoc_Location
    matrix: Floats
    anchors: list[Anchor]
    central: bool


def separable(
    op: str, target: TopoDS_Shape, tools: Sequence[TopoDS_Shape], least: int
) -> tuple[list[TopoDS_Shape], dict[int, Placed]]:
    """The tools, some turned about themselves; and by row those that can be imprinted after all the others are applied.

    If there can't be `least` of those, none is sought.
    """
    numbers: dict[Hashable, int] = {}
    forms = [numbers.setdefault(tool.TShape(), len(numbers)) for tool in tools]
    upright = [stood_up(tool.Located(TopLoc_Location())) for tool in dict(zip(forms, tools, strict=True)).values()]
    originals = [solid.Located(TopLoc_Location()) for solid in upright]
    tools = [upright[form].Moved(tool.Location()) for form, tool in zip(forms, tools, strict=True)]
    form_hulls = [hull_of_faces(distinct(original, TopAbs_FACE)) for original in originals]
    hulls = [form_hulls[form].moved(matrix_of(tool.Location())) for form, tool in zip(forms, tools, strict=True)]
    hosts = [Host(face) for face in distinct(target, TopAbs_FACE)]
    seams = [edge for host in hosts if host.seam is not None for edge in seams_of(host.face)]
    near = {row: own for row, own in near_faces(target, hosts, hulls, seams).items() if tools[row].NbChildren() == 1}
    if len(near) < least:
        return tools, {}
    rounds = [roundness(original) for original in originals]
    plain = [_plain_form(op, original, shape) for original, shape in zip(originals, rounds, strict=True)]
    central = set()
    for row, faces in near.items():
        if shape := rounds[forms[row]]:
            tools[row] = facing(tools[row], shape, hosts[faces[0]])
            if is_central(tools[row], shape, [hosts[face] for face in faces]):
                central.add(row)
    matrices = np.array([matrix_of(tool.Location()) for tool in tools])
    surfaces = {
        row: tuple((_identity(face, hosts[face].form), hosts[face].symmetry) for face in faces)
        for row, faces in near.items()
    }
    sources, placed = sources_of(forms, matrices, surfaces, central), {}
    firsts = {
        row: _Tracing(
            op, tools[row], plain[forms[row]], hulls[row], [hosts[face] for face in near[row]], row in central
        )
        for row in dict.fromkeys(sources.values())
    }
    followed = forked_map(_Tracing.followed, list(firsts.values()))
    traced = {row: first.features(found) for (row, first), found in zip(firsts.items(), followed, strict=True)}
    on_seams = _on_edges(stacked(hulls), seams) if seams else set()
    for row, source in sources.items():
        features = traced[source]
        found = placed_at(source, features, tools[row].Location(), row in central)
        homes = [[hosts[near[row][loop.blank]] for loop in feature.loops] for feature in features]
        if features and row in on_seams:
            with suppress(ArithmeticError):
                divided = [
                    across_seams(*pair, found.motion, found.central) for pair in zip(features, homes, strict=True)
                ]
                placed[row] = placed_at(-1 - row, divided, TopLoc_Location(), central=False)
        elif features and all(map(Host.shift_to, chain.from_iterable(homes), found.anchors)):
            placed[row] = found
    return tools, _uncrowded(placed, hulls)


def _identity(face: int, form: Analytic) -> Hashable:
    """A plane's or a cylinder's blank is endless, so one boss serves for another that has the same surfaces."""
    return (form.radius, form.concave) if form.kind in ("plane", "cylinder") else face


def near_faces(
    target: TopoDS_Shape, hosts: Sequence[Host], hulls: Sequence[Hull], seams: Sequence[TopoDS_Shape] = ()
) -> dict[int, list[int]]:
    """For each tool that is clear of every edge, the faces that it may meet. Of these seams, only the ends count."""
    around, passed = stacked(hulls), indexed(compound(list(seams)), TopAbs_EDGE)
    edges = [edge for edge in real_edges(target) if not passed.Contains(edge)]
    on_edges, near = _on_edges(around, edges, distinct(compound(list(seams)), TopAbs_VERTEX)), defaultdict(list)
    for row, face in faces_about(around, hosts):
        if row not in on_edges and not hosts[face].lies_beside(hulls[row]):
            near[row].append(face)
    return {row: faces for row, faces in near.items() if len(faces) <= _MOST_NEAR_FACES}


def _on_edges(hulls: Hulls, edges: Sequence[TopoDS_Edge], vertices: Sequence[TopoDS_Shape] = ()) -> set[int]:
    size = typical_size(hulls)
    steps = [hull for edge in edges for hull in hulls_along(edge, size)]
    steps += [Hull(np.array([point_of(vertex)]), 0.0) for vertex in vertices]
    return set(meeting_hulls(hulls, stacked(steps))[:, 0].tolist())


def typical_size(hulls: Hulls) -> float:
    return float(np.median(np.ptp(hulls.points @ hulls.axes[:, 0, :, None], axis=1)))


def faces_about(hulls: Hulls, hosts: Sequence[Host]) -> list[list[int]]:
    """The rows of each hull and each face whose box it meets."""
    boxes = [Hull(box_corners(box[:3], box[3:]), 0.0) for box in loose_boxes([host.face for host in hosts])]
    return list(meeting_hulls(hulls, stacked(boxes)).tolist())


def are_plain_on_freeform(op: str, target: TopoDS_Shape, tools: Sequence[TopoDS_Shape]) -> bool:
    """Whether each tool is of a form that can be followed over a surface, and comes near a freeform face."""
    faces = loose_boxes([face for face in uses(target, TopAbs_FACE) if stored_surface(face).kind == "freeform"])
    if not len(faces) or not all(boxes_meet(faces, box).any() for box in loose_boxes(tools)):
        return False
    originals = (stood_up(tool.Located(TopLoc_Location())).Located(TopLoc_Location()) for tool in tools)
    return all(_plain_form(op, original, roundness(original)) for original in originals)


def _plain_form(op: str, tool: TopoDS_Shape, shape: Round | None) -> Prism | Ball | None:
    if shape and shape.ball:
        form = stored_surface(next(uses(tool, TopAbs_FACE)))
        return Ball(form.origin, form.radius, added=op == "union")
    return prism_of(tool) if op == "cut" else None


class _Tracing(NamedTuple):
    """One tool among the faces near it. A `plain` one can be followed over them without the kernel."""

    op: str
    tool: TopoDS_Shape
    plain: Prism | Ball | None
    hull: Hull
    hosts: Sequence[Host]
    central: bool

    def followed(self) -> Any:
        """The numbers from which the plain form makes its features, or None."""
        if not self.plain or self.central:
            return None
        # Where the curves could be lines or conics, the kernel finds those exactly.
        exact = ("plane",) if isinstance(self.plain, Ball) or self.plain.round else ("plane", "extrusion", *TURNED)
        if any(host.kind in exact for host in self.hosts):
            return None
        blanks, matrix = [host.blank(self.hull) for host in self.hosts], matrix_of(self.tool.Location())
        surveys = [host.survey(blank).seen_from(matrix) for host, blank in zip(self.hosts, blanks, strict=True)]
        with suppress(ArithmeticError):
            return self.plain.followed([blank.Moved(self.tool.Location().Inverted()) for blank in blanks], surveys)
        return None

    def features(self, followed: Any) -> list[Feature]:
        if self.plain and followed:
            with suppress(ArithmeticError):
                return self.plain.features(followed)
        place = self.tool.Location()
        if self.central:
            blanks = [host.skew_ball(self.hull, matrix_of(place)) for host in self.hosts]
        else:
            blanks = [host.blank(self.hull).Moved(place.Inverted()) for host in self.hosts]
        return trace(self.op, self.tool.Located(TopLoc_Location()), blanks)


def placed_at(source: int, features: list[Feature], motion: TopLoc_Location, central: bool) -> Placed:
    matrix = matrix_of(motion)
    anchors = [loop.anchor.moved(matrix) for feature in features for loop in feature.loops]
    return Placed(source, features, motion, matrix, anchors, central)


def _uncrowded(placed: dict[int, Placed], hulls: Sequence[Hull]) -> dict[int, Placed]:
    """Those whose features are clear of all other features, and of the tools that have none."""
    if not placed:
        return placed
    owned = [(row, feature.hull.moved(found.matrix)) for row, found in placed.items() for feature in found.features]
    owned += [(row, hull) for row, hull in enumerate(hulls) if row not in placed]
    around = stacked([hull for _, hull in owned])
    owners = np.array([row for row, _ in owned])[meeting_hulls(around, around)]
    crowded = set(owners[owners[:, 0] != owners[:, 1]].ravel().tolist())
    return {row: found for row, found in placed.items() if row not in crowded}


def with_features(core: TopoDS_Shape, tools: Sequence[Placed]) -> TopoDS_Shape | None:
    """The solids with these tools' features, or None if a loop doesn't lie in just one face."""
    solids = distinct(core, TopAbs_SOLID)
    shells = [(number, shell) for number, solid in enumerate(solids) for shell in uses(solid, TopAbs_SHELL)]
    faces = [(number, face) for number, (_, shell) in enumerate(shells) for face in uses(shell, TopAbs_FACE)]
    anchors = [anchor for tool in tools for anchor in tool.anchors]
    boxes = [(as_vec(box[:3]), as_vec(box[3:])) for box in loose_boxes([face for _, face in faces])]
    hosts: dict[int, Host] = {}
    homes = defaultdict(list)
    for row, face in meeting([(anchor.point, anchor.point) for anchor in anchors], boxes, CLEARANCE):
        hosts[face] = hosts.get(face) or Host(faces[face][1])
        if shift := hosts[face].shift_to(anchors[row]):
            homes[row].append((face, shift))
    if any(len(homes[row]) != 1 for row in range(len(anchors))):
        return None
    in_order = (homes[row][0] for row in range(len(anchors)))
    new_faces: dict[int, list[TopoDS_Shape]] = defaultdict(list)
    new_wires, divided, joined = defaultdict(list), defaultdict(list), []
    for tool in tools:
        for feature in tool.features:
            touched = []
            for loop, (face, shift) in zip(feature.loops, in_order, strict=False):
                for edge, course in loop.courses:
                    moved = TopoDS.Edge(edge.Moved(tool.motion))
                    if not hosts[face].attach(moved, None if tool.central else course, shift) or (
                        not (tool.central or loop.cuts) and hosts[face].meets_seam(moved, course, shift)
                    ):
                        return None
                if loop.cuts:
                    divided[face].append(loop)
                else:
                    new_wires[face].append(loop.wire.Moved(tool.motion))
                touched.append(faces[face][0])
            new_faces[touched[0]] += [face.Moved(tool.motion) for face in feature.faces]
            joined += [(touched[0], other) for other in touched[1:]]
    try:
        for row, loops in divided.items():
            faces[row] = faces[row][0], notched(faces[row][1], loops)
    except ArithmeticError:
        return None
    old_faces = defaultdict(list)
    for row, (shell, old) in enumerate(faces):
        old_faces[shell].append(filled(old, [*uses(old, TopAbs_WIRE), *new_wires[row]]) if row in new_wires else old)
    new_shells = defaultdict(list)
    for group in linked(len(shells), joined):
        owner, like = shells[group[0]]
        new_shells[owner].append(filled(like, (face for row in group for face in old_faces[row] + new_faces[row])))
    pieces = linked(len(solids), [(shells[one][0], shells[other][0]) for one, other in joined])
    return compound([filled(solids[rows[0]], (shell for row in rows for shell in new_shells[row])) for rows in pieces])
