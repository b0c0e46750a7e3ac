"""Taking holes, pockets and bosses off a solid, so that an operation need only see those that it concerns.

An attachment is a set of faces that meets the rest of its solid only in whole inner loops of other faces, its hosts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from OCP.BRepTools import BRepTools
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID, TopAbs_WIRE
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.runtimes.cadquery.boolean.hosts import bulging
from pacdsl.runtimes.cadquery.boolean.local import Placed, placed_at
from pacdsl.runtimes.cadquery.boolean.traces import Feature, loop_in
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.hulls import Hull
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.bounds import loose_boxes
from pacdsl.runtimes.occt.explore import compound, connected, distinct, filled, indexed, uses
from pacdsl.runtimes.occt.mass import mass_of

_FEWEST_LOOPS = 4
_NO_HULL = Hull(np.empty((0, 3)), 0.0)


class Attachment(NamedTuple):
    """Faces are given by their rows in the solid. Each mouth is a host, and a wire as that host uses it."""

    faces: list[int]
    mouths: list[tuple[int, TopoDS_Shape]]


class Dismantled:
    """A shape's attachments. Unless `is_host` says otherwise, the hosts are the faces with the most inner loops."""

    def __init__(self, shape: TopoDS_Shape, is_host: Callable[[TopoDS_Shape], bool] | None = None) -> None:
        self._solids = distinct(shape, TopAbs_SOLID)
        self._shells = [(row, shell) for row, solid in enumerate(self._solids) for shell in uses(solid, TopAbs_SHELL)]
        owned = [(row, face) for row, (_, shell) in enumerate(self._shells) for face in uses(shell, TopAbs_FACE)]
        self.faces, self._shell_of = [face for _, face in owned], [row for row, _ in owned]
        loops = [face.NbChildren() - 1 for face in self.faces]
        # A pocket whose floor has a few holes is one attachment with them.
        least = 1 if is_host else max(_FEWEST_LOOPS, max(loops, default=0) / 8)
        self.hosts = [
            row for row, count in enumerate(loops) if count >= least and (not is_host or is_host(self.faces[row]))
        ]
        self.attachments = self._found(shape) if self.hosts else []
        mouths = indexed(compound([wire for found in self.attachments for _, wire in found.mouths]), TopAbs_WIRE)
        self._own_wires = {
            row: [wire for wire in uses(self.faces[row], TopAbs_WIRE) if not mouths.Contains(wire)]
            for row in self.hosts
        }
        self._core = sorted(set(range(len(self.faces))).difference(*(found.faces for found in self.attachments)))

    def _found(self, shape: TopoDS_Shape) -> list[Attachment]:
        parts: list[tuple[int, TopoDS_Shape]] = []
        rims, hosts = [], set(self.hosts)
        for row, face in enumerate(self.faces):
            if row not in hosts:
                parts.append((row, face))
                continue
            rims.append(outer := BRepTools.OuterWire_s(TopoDS.Face(face)))
            parts += [(row, wire) for wire in uses(face, TopAbs_WIRE) if not wire.IsSame(outer)]
        edges, first_user = indexed(shape, TopAbs_EDGE), dict[int, int]()
        links = [
            (first_user.setdefault(edges.FindIndex(edge), number), number)
            for number, part in enumerate([*(part for _, part in parts), compound(rims)])
            for edge in uses(part, TopAbs_EDGE)
        ]
        groups = ([parts[at] for at in group] for group in linked(len(parts) + 1, links) if len(parts) not in group)
        found = (
            Attachment([row for row, _ in group if row not in hosts], [part for part in group if part[0] in hosts])
            for group in groups
        )
        return [attachment for attachment in found if attachment.faces and attachment.mouths]

    def shape_of(self, attachment: Attachment) -> TopoDS_Shape:
        return compound([self.faces[row] for row in attachment.faces])

    def keeping(self, attachments: Sequence[Attachment]) -> TopoDS_Shape:
        """The shape with only these attachments. Its shells may have fallen apart: see `holds_together`."""
        wires = defaultdict(list)
        for host, wire in (mouth for attachment in attachments for mouth in attachment.mouths):
            wires[host].append(wire)
        faces, shells = defaultdict(list), defaultdict(list)
        for row in sorted([*self._core, *(row for attachment in attachments for row in attachment.faces)]):
            face, own = self.faces[row], self._own_wires.get(row)
            faces[self._shell_of[row]].append(face if own is None else filled(face, [*own, *wires[row]]))
        for row, (owner, shell) in enumerate(self._shells):
            shells[owner].append(filled(shell, faces[row]))
        solids = [filled(solid, shells[row]) for row, solid in enumerate(self._solids)]
        return solids[0] if len(solids) == 1 else compound(solids)

    def feature(self, attachment: Attachment) -> Feature:
        loops = [loop_in(host, self.faces[host], wire) for host, wire in attachment.mouths]
        return Feature([self.faces[row] for row in attachment.faces], loops, _NO_HULL)

    def in_place(self, attachment: Attachment) -> Placed:
        """What `with_features` needs to put the attachment back."""
        return placed_at(0, [self.feature(attachment)], TopLoc_Location(), central=False)

    def boxes(self) -> Floats:
        """A box round each attachment, and round what its hosts would have in place of it."""
        boxes = loose_boxes([self.shape_of(attachment) for attachment in self.attachments])
        curved = {row for row in self.hosts if stored_surface(self.faces[row]).kind != "plane"}
        rows = [row for row, found in enumerate(self.attachments) if any(host in curved for host, _ in found.mouths)]
        boxes[rows] = bulging(boxes[rows])
        return boxes


def holds_together(shape: TopoDS_Shape) -> bool:
    """Whether each shell is in one piece. The two skins of a hollow ball are joined only by its holes."""
    return all(len(connected(shell, 2)) == 1 for shell in uses(shape, TopAbs_SHELL))


def has_doubtful_voids(shape: TopoDS_Shape) -> bool:
    """Whether a boolean's result, made with attachments off, has both a void and several solids.

    The kernel gives a void to the solid around it, or else makes it a solid that is inside out. While a hollow boss is
    off, its void lies in the open, or in whatever fills a pocket there.
    """
    solids = distinct(shape, TopAbs_SOLID)
    return len(solids) > 1 and any(solid.NbChildren() > 1 or mass_of(solid, 3).volume < 0 for solid in solids)
