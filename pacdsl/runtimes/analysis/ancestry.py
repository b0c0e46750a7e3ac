"""Which of a file's parts each piece of a changed solid came from. Geometry decides, as history isn't kept."""

from __future__ import annotations

from collections.abc import Sequence
from math import dist, isclose

from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.runtimes.analysis.queries import lying_on
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import piece_rank
from pacdsl.runtimes.kernel.body import BrepBody

_MOST_PROBES = 60


def piece_order(bodies: Sequence[BrepBody]) -> list[int]:
    return sorted(range(len(bodies)), key=lambda at: piece_rank(bodies[at].mass.centroid, bodies[at].mass.volume))


def ancestors(bodies: Sequence[BrepBody]) -> list[tuple[int | None, bool]]:
    pieces, parts = bodies[0].members, bodies[1:]
    nearby: list[list[int]] = [[] for _ in pieces]
    centres = [(piece.mass.centroid, piece.mass.centroid) for piece in pieces]
    for at, number in meeting(centres, [(part.mass.centroid, part.mass.centroid) for part in parts], TOUCHING):
        nearby[at].append(number)
    found: dict[int, tuple[int | None, bool]] = {}
    left = dict(enumerate(parts))
    for at, piece in enumerate(pieces):
        if (same := next((n for n in nearby[at] if n in left and _is_same(piece, parts[n])), None)) is not None:
            found[at] = same, True
            del left[same]
    changed, numbers = [at for at in range(len(pieces)) if at not in found], list(left)
    candidates: dict[int, list[int]] = {at: [] for at in changed}
    for row, column in meeting([pieces[at].bounds for at in changed], [part.bounds for part in left.values()]):
        candidates[changed[row]].append(numbers[column])
    for at, numbers in candidates.items():
        scores = {number: _likeness(pieces[at], parts[number]) for number in numbers}
        best = max(scores, key=scores.__getitem__, default=None)
        found[at] = None if best is None or not scores[best][0] else best, False
    return [found[at] for at in range(len(pieces))]


def _is_same(piece: BrepBody, part: BrepBody) -> bool:
    sizes = zip(piece.mass[:2], part.mass[:2], strict=True)
    return piece.counts == part.counts and all(isclose(one, other, rel_tol=1e-9) for one, other in sizes)


def _likeness(piece: BrepBody, part: BrepBody) -> tuple[int, float]:
    """How many of the piece's faces lie on the part or, failing that, in it; and then how alike their boxes are."""
    faces = piece.topology.brep_faces
    points = [face.point for face in faces[:: 1 + len(faces) // _MOST_PROBES]]
    shared = 2 * sum(lying_on(part, points, CLEARANCE)) or all(part.contains(points))
    return shared, -sum(map(dist, piece.bounds, part.bounds))
