"""Blending a solid that has many holes, pockets or bosses by blending one of each kind, a few kinds at a time.

The kernel's own time grows with the square of their number. Whatever doesn't come apart plainly raises ArithmeticError.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import cast

import numpy as np
from cadquery import Shape
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.analysis.blends.sharp_edges import located
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.boolean.attachments import Attachment, Dismantled, holds_together
from pacdsl.runtimes.cadquery.boolean.copies import originals_of
from pacdsl.runtimes.cadquery.boolean.enclosing import hull_of_edges, hull_of_faces
from pacdsl.runtimes.cadquery.boolean.hosts import Host
from pacdsl.runtimes.cadquery.boolean.local import near_faces, placed_at, with_features
from pacdsl.runtimes.cadquery.boolean.stances import sources_of
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.arrays import norms
from pacdsl.runtimes.geometry.hulls import Hull, hull_of_points, meeting_hulls, stacked
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.bounds import loose_boxes
from pacdsl.runtimes.occt.explore import distinct, indexed, location_of, real_edges
from pacdsl.runtimes.occt.far import site_of
from pacdsl.runtimes.occt.topology import OcctEdge

_FEWEST = 6
# A sample takes this many faces of attachments, or more if the rest of the solid is large.
_FACES_AT_ONCE = 32


class Examples:
    """The solid's attachments that stand clear, each as a copy of an example. See `kernel.protocol.Sampled`."""

    def __init__(self, solid: BrepBody, edges: Sequence[Vec], size: float) -> None:
        self._whole, self._size = Dismantled(solid.shape.wrapped), size
        attachments = self._whole.attachments
        if len(attachments) < _FEWEST or not edges or site_of(edges[0]):
            raise ArithmeticError("it has few attachments, or lies too far away to move them exactly")
        self._shapes = [self._whole.shape_of(attachment) for attachment in attachments]
        brep_edges = cast(Sequence[OcctEdge], solid.topology.brep_edges)
        numbers = indexed(solid.shape.wrapped, TopAbs_EDGE)
        chosen = {numbers.FindIndex(brep_edges[row].shape): brep_edges[row].point for row in located(brep_edges, edges)}
        own_edges = [[numbers.FindIndex(edge) for edge in real_edges(shape)] for shape in self._shapes]
        originals = originals_of(self._shapes, [tuple(number in chosen for number in own) for own in own_edges])
        firsts = {first: hull_of_faces(distinct(self._shapes[first], TopAbs_FACE)) for first in dict(originals)}
        self._hulls = [firsts[first].moved(motion) for first, motion in originals]
        self._motions = np.array([motion for _, motion in originals])
        self._survey([first for first, _ in originals])
        points = {row: [chosen.pop(number) for number in own_edges[row] if number in chosen] for row in self._sources}
        self._batches = self._batched([row for row, source in self._sources.items() if row == source and points[row]])
        if len(self._batches) == 1 and len(self._batches[0]) > len(self._sources) - _FEWEST:
            raise ArithmeticError("a sample would be most of the solid")
        self.samples: list[tuple[BrepBody, tuple[Vec, ...]]] = []
        for batch in self._batches:
            shape = self._whole.keeping([*self._staying, *(attachments[row] for row in batch)])
            if not holds_together(shape):
                raise ArithmeticError("its attachments hold it together")
            # The edges that are on no attachment are blended with the first sample.
            own = (*(() if self.samples else chosen.values()), *(point for row in batch for point in points[row]))
            self.samples.append((OcctBody(Shape.cast(shape), "solid"), own))

    def _survey(self, forms: Sequence[int]) -> None:
        """Finds the attachments that can come off, the faces near each, and the example of each."""
        attachments = self._whole.attachments
        clear = sorted(set(range(len(attachments))) - _crowded(self._hulls))
        while len(clear) >= _FEWEST:
            self._staying = [attachments[row] for row in sorted(set(range(len(attachments))).difference(clear))]
            core = self._whole.keeping(self._staying)
            hosts = [Host(face) for face in distinct(core, TopAbs_FACE)]
            found = near_faces(core, hosts, [self._hulls[row] for row in clear])
            near = {clear[at]: faces for at, faces in sorted(found.items())}
            # Something must stay if only the attachments join the two skins of a wall.
            if len(near) == len(clear) and (self._staying or holds_together(core)):
                self._surfaces = {row: _surfaces(hosts, faces) for row, faces in near.items()}
                around = {
                    row: tuple((face, hosts[face].symmetry_near(self._hulls[row])) for face in faces)
                    for row, faces in near.items()
                }
                self._central = {row for row in near if all(form.kind == "sphere" for _, form in around[row])}
                self._sources = sources_of(forms, self._motions, around, self._central)
                self._core_size = len(hosts)
                return
            clear = list(near)[len(near) == len(clear) :]
        raise ArithmeticError("few of its attachments stand clear")

    def _batched(self, examples: Sequence[int]) -> list[list[int]]:
        batches, faces = [list[int]()], 0
        for row in examples:
            if faces > max(_FACES_AT_ONCE, 3 * self._core_size):
                batches, faces = [*batches, []], 0
            batches[-1].append(row)
            faces += len(self._whole.attachments[row].faces)
        return batches

    def assembled(self, results: Sequence[BrepBody]) -> BrepBody:
        surfaces = {_surface_key(stored_surface(self._whole.faces[row])) for row in self._whole.hosts}
        features, hulls, cores = {}, dict(enumerate(self._hulls)), []
        for batch, result in zip(self._batches, results, strict=True):
            blended = Dismantled(result.shape.wrapped, lambda face: _surface_key(stored_surface(face)) in surfaces)
            mates = self._mates(batch, blended)
            for row, mate in zip(batch, mates, strict=True):
                features[row] = blended.feature(mate)
                old, new = self._hulls[row], hull_of_edges(blended.shape_of(mate))
                # A blend lies between its own edges and the old one, but for the curve of the faces there.
                slack = max(old.slack, new.slack) + self._size / 20
                hulls[row] = hull_of_points(np.vstack([old.points, new.points]), slack)
            cores.append(blended.keeping([other for other in blended.attachments if other not in mates]))
        placed, reached = [], []
        for row, source in self._sources.items():
            if source in features:
                motion = self._motions[row] @ np.linalg.inv(self._motions[source])
                location = TopLoc_Location() if row == source else location_of(motion)
                placed.append(placed_at(source, [features[source]], location, row in self._central))
                reached.append(hulls[source].moved(motion))
            else:
                placed.append(self._whole.in_place(self._whole.attachments[row]))
                reached.append(hulls[row])
        self._check_clear(cores[0], reached)
        if (shape := with_features(cores[0], placed)) is None:
            raise ArithmeticError("an attachment has lost its host")
        return OcctBody(Shape.cast(shape), "solid", valid=True)

    def _mates(self, batch: Sequence[int], blended: Dismantled) -> list[Attachment]:
        """What has become of each example. A wrong mate would fail `_check_clear`."""
        if len(blended.attachments) < len(batch):
            raise ArithmeticError("a blend joins an attachment to an edge")
        after = loose_boxes([blended.shape_of(attachment) for attachment in blended.attachments])
        before = loose_boxes([self._shapes[row] for row in batch])
        return [blended.attachments[norms(after - box).argmin()] for box in before]

    def _check_clear(self, core: TopoDS_Shape, hulls: Sequence[Hull]) -> None:
        """With its blends, each attachment must be clear of the others and of all edges, and near no other face."""
        hosts = [Host(face) for face in distinct(core, TopAbs_FACE)]
        near = near_faces(core, hosts, hulls)
        expected = (self._surfaces[row] for row in self._sources)
        if _crowded(hulls) or any(_surfaces(hosts, near.get(at, [])) != own for at, own in enumerate(expected)):
            raise ArithmeticError("the blends reach something that their examples' don't")


def _crowded(hulls: Sequence[Hull]) -> set[int]:
    around = stacked(hulls)
    return set(meeting_hulls(around, around).ravel().tolist())


def _surfaces(hosts: Sequence[Host], faces: Sequence[int]) -> Counter[Hashable]:
    return Counter(_surface_key(stored_surface(hosts[face].face)) for face in faces)


def _surface_key(form: Analytic) -> Hashable:
    """The same for all faces on one stored surface, and for all freeform ones."""
    return form.kind, form.concave, *(round(value, 6) for value in (*form.origin, *form.axis, form.radius, form.minor))
