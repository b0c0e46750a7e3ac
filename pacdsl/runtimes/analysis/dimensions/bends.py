"""Bent sheet has one thickness, and a radius only on the inside of each bend."""

from __future__ import annotations

from collections.abc import Iterator

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import dot
from pacdsl.runtimes.analysis.dimensions.equations import difference
from pacdsl.runtimes.analysis.dimensions.layout import Layout
from pacdsl.runtimes.analysis.dimensions.model import Wording
from pacdsl.runtimes.analysis.features.blends import Blend
from pacdsl.runtimes.analysis.features.faces import MeasuredFace, grouped


def dimension_sheet(layout: Layout) -> set[MeasuredFace]:
    """Gives the outsides of the bends, which then need no radius. A part that isn't bent sheet has none."""
    bends = list(_bends(layout))
    thicknesses = {layout.freedoms.snap(outside.size[0] - inside.size[0]) for inside, outside in bends}
    # The inside corner of a tray stands on its floor, and a bend on nothing.
    if len(thicknesses) != 1 or any(join.sense < 0 for inside, _ in bends for join in inside.face.joins):
        return set()
    skins = [
        (one, other)
        for inside, outside in bends
        for one in outside.supports
        for other in inside.supports
        if dot(one.axis, other.axis) < 1e-9 - 1
    ]
    gaps = [
        difference(*(layout.freedoms.motion(face, one.centroid, one.axis) for face in (one, other)))
        for one, other in skins
    ]
    if not layout.is_news(*gaps):
        return set()
    one, other = max(skins, key=lambda pair: (pair[0].world_axis is not None, pair[0].area))
    faces = [face for pair in skins for face in pair] + [outside.face for _, outside in bends]
    wording = Wording("{} TYP", tuple(thicknesses))
    layout.add_linear(one.axis, (one.border, other.border), faces, best_view=bends[0][0].face.axis, wording=wording)
    return {outside.face for _, outside in bends}


def _bends(layout: Layout) -> Iterator[tuple[Blend, Blend]]:
    """Each is an inside and an outside fillet on one axis, between flat faces."""
    fillets = (
        blend
        for blend in layout.inventory.blends.values()
        if blend.face.kind == "cylinder" and all(face.kind == "plane" and layout.has(face) for face in blend.supports)
    )
    for coaxial in grouped(fillets, lambda blend: layout.freedoms.line(blend.face)).values():
        insides, outsides = ([blend for blend in coaxial if blend.concave == concave] for concave in (True, False))
        for outside in outsides:
            yield from ((inside, outside) for inside in insides if _is_behind(inside, outside))


def _is_behind(inside: Blend, outside: Blend) -> bool:
    """Whether the one is on the back of the other."""
    face = outside.face
    start, end = face.span(face.axis)
    is_beside = start < dot(inside.face.centroid, face.axis) < end
    same_way = dot(face.spoke(face.centroid), face.spoke(inside.face.centroid)) > 0
    return is_beside and same_way and inside.size[0] < outside.size[0] - CLEARANCE
