"""Whether a solid is the fillet or chamfer that was asked for: in its volume, and in its shape at some of the edges."""

from __future__ import annotations

import math

from pacdsl.compiler.vectors import add
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis.blends.cross_section import Section
from pacdsl.runtimes.analysis.blends.fillet import FRACTIONS, Blend, remnants
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease, Station
from pacdsl.runtimes.geometry.boxes import box_gap
from pacdsl.runtimes.guards.common import on_any
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.topology import BrepFace, Topology

_MOST_PLACES = 12
# Where a blend whose section varies is looked at. A kernel goes wrong most often near the ends of an edge.
_ALONG = (0.03, 0.97, *FRACTIONS[1:])


def flaw_in(blend: Blend, source: BrepBody, result: BrepBody, *, rescued: bool) -> str | None:
    """What is wrong with the result, if anything."""
    if result.counts.pieces != source.counts.pieces:
        return "it changed the number of pieces"
    volumes = {crease: blend.volume(crease) for crease in blend.creases}
    doubt = 1e-7 * source.mass.volume + sum(
        abs(volume) * (0.01 if crease.uniform else 0.25)
        # A fitted surface is good to about this many millimetres.
        + 2e-4 * blend.reach(crease) * crease.brep_edge.length
        + blend.fold_doubt(crease)
        + sum(blend.end_doubt(crease, end) for end in (0, 1))
        for crease, volume in volumes.items()
    )
    change, expected = result.mass.volume - source.mass.volume, sum(volumes.values())
    if abs(change - expected) > doubt:
        doubt += sum(abs(volume) * blend.overrun_share(crease) for crease, volume in volumes.items())
    if abs(change - expected) > doubt:
        return f"the volume changed by {show_length(change, 3)}, not about {show_length(expected, 3)}"
    if (rescued or not all(crease.uniform for crease in blend.creases)) and _reaches_out(blend, source, result):
        return "it reached outside the solid"
    for crease, left in remnants(blend.creases, result.topology) if rescued else ():
        station = crease.station(crease.fraction_near(left.point))
        if left.length > blend.reach(crease) and not _is_slight(blend, blend.section(station, blend.size)):
            return f"the edge at {show_point(left.point)} stayed sharp"
    # The total can hide a small edge, and what inside edges add can hide what outside ones take.
    mixed = len({crease.sense for crease in blend.creases}) > 1
    hidden = [crease for crease, volume in volumes.items() if mixed or abs(volume) < 5 * doubt]
    places = [(crease, 0.5) for crease in hidden[:: 1 + len(hidden) // _MOST_PLACES]]
    varied = [(crease, at) for at in _ALONG for crease in blend.creases if not crease.uniform]
    places += varied[: 2 * _MOST_PLACES]
    return next(filter(None, (_flaw_at(blend, crease, at, result) for crease, at in places)), None)


def _reaches_out(blend: Blend, source: BrepBody, result: BrepBody) -> bool:
    allowed = 2e-3 + 3 * max((blend.reach(crease) for crease in blend.creases if crease.sense < 0), default=0.0)
    return max(box_gap(source.bounds, corner) for corner in result.bounds) > allowed + 1e-3 * blend.size


def _flaw_at(blend: Blend, crease: Crease, fraction: float, result: BrepBody) -> str | None:
    """The edge must have gone, and the result must pass through the middle of its blend, no deeper and no shallower.

    A chamfer must also have an edge at each of its setbacks.
    """
    station, topology = crease.station(fraction), result.topology
    section = blend.section(station, blend.size)
    if _is_slight(blend, section):
        return None
    if fraction == 0.5 and on_any(topology.brep_edges, station.point, 1e-6):
        return f"the edge at {show_point(station.point)} stayed sharp"
    share = 0.02 if crease.uniform else 0.2
    whole = on_any(topology.brep_faces, station.placed(section.crown), 1e-3 + share * abs(section.crown)) and (
        section.centre is not None
        or all(on_any(topology.brep_edges, station.placed(at), 1e-3 + share * abs(at)) for at in section.contacts)
    )
    if whole or not blend.stands_alone(crease, fraction):
        return None
    if not crease.uniform and section.centre is not None and _fits_a_ball(blend, crease, station, topology):
        return None
    return f"it has another size at {show_point(station.point)}"


def _is_slight(blend: Blend, section: Section) -> bool:
    """A kernel takes faces that turn by very little as tangent, and leaves their edge."""
    return abs(section.crown) < max(1e-3, 5e-3 * blend.size)


def _fits_a_ball(blend: Blend, crease: Crease, station: Station, result: Topology) -> bool:
    """Whether a ball that touches the result nearest to the edge also touches the source on both sides.

    The cross-section misplaces a ball that leaves its plane, or that has rolled on to a tangent face.
    """
    point, depth = station.point, crease.sense * blend.size
    near = [face for face in result.brep_faces if box_gap(face.box, point) <= blend.reach(crease)]
    face = min(near, key=lambda face: math.dist(face.nearest(point), point), default=None)
    if face is None:
        return False
    crown, normal = face.foot(face.nearest(point))
    centre = add(crown, normal, -depth)

    def miss(support: BrepFace) -> float:
        smooth = (other for other in map(blend.all.__getitem__, support.brep_edges) if not other.sense)
        faces = {support, *(face for other in smooth for face in other.brep_faces)}
        return abs(min(math.dist(face.nearest(centre), centre) for face in faces) - blend.size)

    return max(map(miss, crease.brep_faces)) < 0.05 * math.dist(crown, point)
