"""Booleans with copies of a tool that cross the target's edges, as notches in a rim and ribs in a corner do.

Copies that stand alike toward all the faces and edges near them share one intersection.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from cadquery import Shape
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Line
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_VERTEX
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape

from pacdsl.runtimes.analysis.interference import manifold_of
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.boolean.alike import facing, roundness
from pacdsl.runtimes.cadquery.boolean.enclosing import hull_of_faces, hulls_along
from pacdsl.runtimes.cadquery.boolean.hosts import TURNED, Host
from pacdsl.runtimes.cadquery.boolean.local import faces_about, typical_size
from pacdsl.runtimes.cadquery.boolean.notches import Notch, notch_of, sides_of
from pacdsl.runtimes.cadquery.boolean.poles import has_spheres, with_skew_poles
from pacdsl.runtimes.cadquery.boolean.stances import Surroundings, sources_of
from pacdsl.runtimes.geometry.analytic import FREEFORM, Analytic
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.hulls import Hull, Hulls, meeting_hulls, stacked
from pacdsl.runtimes.kernel.body import rough_chord
from pacdsl.runtimes.occt.analytic import analytic_curve
from pacdsl.runtimes.occt.explore import distinct, indexed, matrix_of, point_of

# Fewer copies than this save too little to pay for an intersection of their own.
_FEWEST_COPIES = 4


class Crossing(NamedTuple):
    """The notch that was found for the tool in row `source`, and the motion from there."""

    source: int
    notch: Notch
    motion: TopLoc_Location


def crossing(op: str, solid: TopoDS_Shape, tools: dict[int, TopoDS_Shape]) -> dict[int, Crossing]:
    """By row, those of the tools whose notches can be added after all the others are applied."""
    numbers: dict[Hashable, int] = {}
    forms = [numbers.setdefault(tool.TShape(), len(numbers)) for tool in tools.values()]
    counts = Counter(forms)
    if 2 * sum(count for count in counts.values() if count >= _FEWEST_COPIES) <= len(tools):
        return {}
    pattern = _Pattern(solid, list(tools.values()), forms)
    found: dict[int, Crossing] = {}
    for source, copies in pattern.copies().items():
        with suppress(ArithmeticError):
            notch, back = _notch(op, solid, pattern.tools[source]), pattern.tools[source].Location().Inverted()
            found |= {row: Crossing(source, notch, pattern.tools[row].Location().Multiplied(back)) for row in copies}
    rows, crowded = list(tools), pattern.crowded(found) if found else set()
    return {rows[row]: own._replace(source=rows[own.source]) for row, own in found.items() if row not in crowded}


def _notch(op: str, solid: TopoDS_Shape, tool: TopoDS_Shape) -> Notch:
    try:
        return notch_of(op, solid, tool)
    except ArithmeticError:
        if not has_spheres(tool):
            raise
        return notch_of(op, solid, with_skew_poles(Shape.cast(tool)).wrapped)


class _Pattern:
    def __init__(self, solid: TopoDS_Shape, tools: list[TopoDS_Shape], forms: list[int]) -> None:
        self._solid, self.tools, self._forms = solid, tools, forms
        self._originals = {form: tool.Located(TopLoc_Location()) for form, tool in zip(forms, tools, strict=True)}
        hulls = {form: hull_of_faces(distinct(tool, TopAbs_FACE)) for form, tool in self._originals.items()}
        self._hulls = [hulls[form].moved(matrix_of(tool.Location())) for form, tool in zip(forms, tools, strict=True)]
        self._meshes: dict[int, tuple[Any, float]] = {}

    def copies(self) -> dict[int, list[int]]:
        """The sets of tools that stand alike, by their first. Round tools are turned if that makes larger sets."""
        hosts = [Host(face) for face in distinct(self._solid, TopAbs_FACE)]
        near = self._surroundings(hosts)
        rounds, turned = {form: roundness(tool) for form, tool in self._originals.items()}, list(self.tools)
        turned_hosts: dict[Hashable, Host] = {at: host for at, host in enumerate(hosts) if host.kind in TURNED}
        for row, own in near.items():
            curved = [turned_hosts[at] for at, _ in own if at in turned_hosts]
            if curved and (shape := rounds[self._forms[row]]):
                turned[row] = facing(turned[row], shape, curved[0])

        def sets(tools: Sequence[TopoDS_Shape]) -> dict[int, list[int]]:
            found, placements = defaultdict(list), np.array([matrix_of(tool.Location()) for tool in tools])
            for row, source in sources_of(self._forms, placements, near, set()).items():
                found[source].append(row)
            return {source: rows for source, rows in found.items() if len(rows) >= _FEWEST_COPIES}

        choices = ((sets(tools), tools) for tools in (self.tools, turned))
        best, self.tools = max(choices, key=lambda choice: sum(len(rows) - 1 for rows in choice[0].values()))
        return best

    def _surroundings(self, hosts: Sequence[Host]) -> dict[int, Surroundings]:
        """Those of each tool that is near no vertex. The edges are numbered after the faces."""
        around = stacked(self._hulls)
        sides = list(sides_of([host.face for host in hosts], indexed(self._solid, TopAbs_EDGE)).values())
        size = typical_size(around)
        steps = [(index, hull) for index, pair in enumerate(sides) for hull in hulls_along(pair[0][1], size)]
        near: dict[int, set[int]] = defaultdict(set)
        for row, step in meeting_hulls(around, stacked([hull for _, hull in steps])).tolist():
            near[row] |= {len(hosts) + steps[step][0], *(face for face, _ in sides[steps[step][0]])}
        for row, face in faces_about(around, hosts):
            if face not in near[row] and not hosts[face].lies_beside(self._hulls[row]):
                near[row].add(face)
        cornered = self._on_corners(around)
        edges = [_symmetry(pair[0][1]) for pair in sides]

        def symmetry(row: int, at: int) -> Analytic:
            return hosts[at].symmetry_near(self._hulls[row]) if at < len(hosts) else edges[at - len(hosts)]

        clear = sorted(row for row, own in near.items() if own and row not in cornered)
        return {row: tuple((at, symmetry(row, at)) for at in sorted(near[row])) for row in clear}

    def _on_corners(self, around: Hulls) -> set[int]:
        points = map(point_of, distinct(self._solid, TopAbs_VERTEX))
        return set(meeting_hulls(around, stacked([Hull(np.array([point]), 0.0) for point in points]))[:, 0].tolist())

    def crowded(self, found: dict[int, Crossing]) -> set[int]:
        """The tools whose notches may meet another, or a tool that has none."""
        around = stacked(
            [
                found[row].notch.hull.moved(matrix_of(found[row].motion)) if row in found else hull
                for row, hull in enumerate(self._hulls)
            ]
        )
        crowded, verdicts = set[int](), dict[Hashable, bool]()
        for pair in meeting_hulls(around, around).tolist():
            if not any(row in found and row not in crowded for row in pair):
                continue
            one, other = (self.tools[row].Location() for row in pair)
            between = matrix_of(one.Inverted().Multiplied(other))
            key = *(self._forms[row] for row in pair), *between.round(6).ravel().tolist()
            if key not in verdicts:
                verdicts[key] = self._are_apart(pair, between)
            if not verdicts[key]:
                crowded.update(pair)
        return crowded

    def _are_apart(self, pair: Sequence[int], between: Floats) -> bool:
        """By their meshes, since the hulls of twisted blades overlap where the blades don't."""
        (one, chord), (other, other_chord) = (self._mesh(self._forms[row]) for row in pair)
        margin = 2 * (chord + other_chord)
        if one.is_empty() or other.is_empty():
            return False
        return bool(one.min_gap(other.transform(between[:3]), 1.1 * margin) > margin)

    def _mesh(self, form: int) -> tuple[Any, float]:
        if form not in self._meshes:
            body = OcctBody(Shape.cast(self._originals[form]), "solid")
            chord = rough_chord(body)
            self._meshes[form] = manifold_of(body.mesh(chord)), chord
        return self._meshes[form]


def _symmetry(edge: TopoDS_Edge) -> Analytic:
    curve = BRepAdaptor_Curve(edge)
    return analytic_curve(curve) if curve.GetType() in (GeomAbs_Line, GeomAbs_Circle) else FREEFORM
