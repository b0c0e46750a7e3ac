"""The lines of a view: true lines and arcs where they are so, and none drawn over another.

A point of the view is a complex number.
"""

from __future__ import annotations

import cmath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import pi, tau
from typing import Any

import numpy as np
import shapely

from pacdsl.runtimes.geometry.development import Flat

# Where lines coincide, the earliest of these is drawn.
KINDS = ("outline", "tangent", "hidden")
# By kind, ["path", x0, y0, x1, y1, ...] or ["arc", x, y, radius, start, sweep], which runs counter-clockwise.
Linework = dict[str, list[list[Any]]]
_Span = tuple[float, float]
# Lines that are nearer each other than this share of the view's size look like one.
_ALIKE = 4e-5


def tidied(traced: Mapping[str, Sequence[Flat]], size: float, chord: float) -> Linework:
    """`traced` has the points of each curve, by kind. Those at its ends may be off it by `chord`."""
    alike = size * _ALIKE
    straight: defaultdict[tuple[int, int], list[tuple[str, _Span, complex, complex]]] = defaultdict(list)
    round_: defaultdict[tuple[int, ...], list[tuple[str, _Span, complex, float]]] = defaultdict(list)
    free: dict[str, list[Flat]] = {kind: [] for kind in KINDS}
    for kind in KINDS:
        for points in traced.get(kind, ()):
            first, last = complex(points[0]), complex(points[-1])
            run = last - first if len(points) == 2 else complex(points[np.abs(points - first).argmax()]) - first
            if abs(run) < alike:
                continue
            steps = round(cmath.phase(run) / pi * 7200) % 7200
            heading = run / abs(run) * (1 if (run * cmath.rect(1, -steps * pi / 7200)).real > 0 else -1)
            local = [first / heading, last / heading] if len(points) == 2 else (points / heading).tolist()
            level = local[0].imag
            if all(abs(point.imag - level) < alike for point in local):
                span = (min(point.real for point in local), max(point.real for point in local))
                straight[steps, round(level / alike + 0.137)].append((kind, span, level * 1j * heading, heading))
            elif arc := _arc_through(points, alike / 4, chord):
                centre, radius, (start, end) = arc
                key = tuple(round(part / alike + 0.137) for part in (centre.real, centre.imag, radius))
                spans = [(start, min(end, tau)), (0.0, end - tau)]
                round_[key] += [(kind, span, centre, radius) for span in spans if span[1] > span[0]]
            else:
                free[kind].append(points)
    found: Linework = {kind: [] for kind in KINDS}
    for pieces in straight.values():
        foot, heading = pieces[0][2:]
        for kind, spans in _uncovered((piece[:2] for piece in pieces), alike):
            found[kind] += [_path(foot + heading * np.array(span)) for span in spans]
    for arcs in round_.values():
        centre, radius = arcs[0][2:]
        for kind, spans in _uncovered((piece[:2] for piece in arcs), alike / radius):
            if len(spans) > 1 and spans[0][0] + tau - spans[-1][1] < alike / radius:
                spans = [*spans[1:-1], (spans[-1][0], spans[0][1] + tau)]
            found[kind] += [["arc", centre.real, centre.imag, radius, start, end - start] for start, end in spans]
    _add_free(found, free, max(2 * chord, 10 * alike))
    return found


def _path(points: Flat) -> list[Any]:
    return ["path", *np.round(np.asarray(points, complex).view(float), 6).tolist()]


def _arc_through(points: Flat, tolerance: float, chord: float) -> tuple[complex, float, _Span] | None:
    if len(points) < 5:
        return None
    inner = points[1:-1] if len(points) > 5 else points
    arms = inner - inner[0]
    terms = np.column_stack([2 * arms.real, 2 * arms.imag, np.ones(len(arms))])
    x, y, _ = np.linalg.lstsq(terms, np.abs(arms) ** 2)[0]
    centre = complex(inner[0] + complex(x, y))
    radii = np.abs(points - centre)
    radius = float(radii[len(radii) // 2])
    if np.ptp(radii[1:-1]) > tolerance or np.ptp(radii) > tolerance + 2 * chord:
        return None
    turns = np.angle((points[1:] - centre) / (points[:-1] - centre))
    if np.abs(turns).max() > 0.6:
        return None
    angles = [0.0, *np.cumsum(turns).tolist()]
    start = (cmath.phase(points[0] - centre) + min(angles)) % tau
    return centre, radius, (start, start + min(max(angles) - min(angles), tau))


def _uncovered(pieces: Iterable[tuple[str, _Span]], gap: float) -> Iterator[tuple[str, list[_Span]]]:
    """For each kind, its spans along one line or circle, joined, and less those of the kinds before it."""
    by_kind: dict[str, list[_Span]] = {kind: [] for kind in KINDS}
    for kind, span in pieces:
        by_kind[kind].append(span)
    taken: list[_Span] = []
    for kind, spans in by_kind.items():
        left = _joined(spans, gap)
        for low, high in taken if left else ():
            left = [part for a, b in left for part in ((a, min(b, low)), (max(a, high), b)) if part[1] - part[0] > gap]
        taken = _joined(taken + spans, gap)
        yield kind, left


def _joined(spans: list[_Span], gap: float) -> list[_Span]:
    found: list[_Span] = []
    for low, high in sorted(spans):
        if found and low <= found[-1][1] + gap:
            found[-1] = (found[-1][0], max(high, found[-1][1]))
        else:
            found.append((low, high))
    return found


def points_of(curve: Sequence[Any]) -> Flat:
    if curve[0] == "path":
        return np.array(curve[1:], float).view(complex)
    x, y, radius, start, sweep = curve[1:]
    return np.asarray(complex(x, y) + radius * np.exp(1j * np.linspace(start, start + sweep, 2 + int(sweep * 12))))


def as_pairs(points: Any) -> Any:
    """Points as Shapely takes them."""
    return np.stack([np.real(points), np.imag(points)], axis=-1)


def _add_free(found: Linework, free: Mapping[str, list[Flat]], near: float) -> None:
    """Adds each freeform curve, unless it repeats another or runs all along lines of an earlier kind."""
    # Mirror images may share a key, so the curves under one are compared.
    seen: defaultdict[tuple[float, ...], list[Any]] = defaultdict(list)
    earlier: list[Flat] = []
    for kind in KINDS:
        tree = None
        if earlier and free[kind]:
            sides = np.concatenate([np.stack([points[:-1], points[1:]], axis=1) for points in earlier])
            tree = shapely.STRtree(shapely.linestrings(as_pairs(sides)))
        for points in free[kind]:
            key = tuple(np.round(np.concatenate([as_pairs(points).min(axis=0), as_pairs(points).max(axis=0)]) / near))
            key += (
                round(float(np.abs(np.diff(points)).sum()) / near),
                *np.round(as_pairs(points[0] + points[-1]) / near),
            )
            if any(shapely.dwithin(other, shapely.points(as_pairs(points)), 2 * near).all() for other in seen[key]):
                continue
            seen[key].append(shapely.linestrings(as_pairs(points)))
            shapely.prepare(seen[key][-1])
            probes = points[:: max(len(points) // 6, 1)]
            covered = tree and tree.query(shapely.points(as_pairs(probes)), "dwithin", near)[0]
            if covered is None or len(set(covered.tolist())) < len(probes):
                found[kind].append(_path(points))
        if any(free.values()):
            earlier += map(points_of, found[kind])
