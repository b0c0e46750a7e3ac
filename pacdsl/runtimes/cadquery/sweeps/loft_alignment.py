"""Which part of each section of a loft goes with which part of the next."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from OCP.Geom import Geom_BSplineCurve

from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.samples import closed_up, points_along, travelled, turned
from pacdsl.runtimes.occt.curves.segments import Ruler, evenly_along, polyline, samples_at, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment

_SAMPLES = 360
# Corners of different sections that lie within this share of the way round are joined, to leave no sliver between.
_SNAP = 0.02


class _Section:
    """`marks` are places on a scale that all sections share, once round to the unit; `fractions` are its own there."""

    def __init__(self, loop: Sequence[CurveSegment], closed: bool) -> None:
        self.smooth = closed and len(loop) == 1 and _is_smooth_ring(loop[0])
        self.loop = [_periodic(loop[0])] if self.smooth else loop
        self.ruler = Ruler(self.loop)
        lengths = [Ruler([segment]).length for segment in loop[:-1]]
        self.marks = self.fractions = np.array([*accumulate(lengths, initial=0.0)]) / self.ruler.length

    def corners(self) -> Floats:
        points = np.array([start_of(segment) for segment in self.loop])
        return np.asarray(points - points.mean(axis=0))

    @cached_property
    def ring(self) -> Floats:
        if self.smooth:
            points = evenly_along(self.loop[0], _SAMPLES)
        else:
            points = closed_up(polyline(self.loop))
            points = points_along(points, np.arange(_SAMPLES) / _SAMPLES * travelled(points)[-1])
        return np.asarray(points - points.mean(axis=0))

    def piece(self, first: float, last: float) -> CurveSegment:
        start, end = _cyclic(np.array([first, last]), self.marks, self.fractions).tolist()
        if self.smooth:
            curve, low, high = self.loop[0]
            laps = math.floor(start)
            begin, finish = (
                self.ruler.place(at % 1)[1] + (math.floor(at) - laps) * (high - low) for at in (start, end)
            )
            return curve, begin, finish
        laps = math.floor((start + end) / 2)
        pieces = self.ruler.between(max(start - laps, 0.0), min(end - laps, 1.0))
        return pieces[0] if len(pieces) == 1 else max(pieces, key=lambda piece: Ruler([piece]).length)


def matched(loops: Sequence[Sequence[CurveSegment]], normals: Sequence[Floats] | None) -> list[list[CurveSegment]]:
    """Columns, each with one segment from every section. `normals` are those of closed sections, oriented alike.

    Sections with equally many corners join corner to corner, and others by arc length. Both take the least twist.
    """
    sections = [_Section(loop, normals is not None) for loop in loops]
    breaks = [] if sections[0].smooth else sections[0].marks.tolist()
    for index, (before, section) in enumerate(pairwise(sections)):
        own = section.fractions
        alike = len(before.loop) == len(section.loop) and not (before.smooth or section.smooth)
        shift = 0.0
        if normals is not None:
            one, other = (profile.corners() if alike else profile.ring for profile in (before, section))
            if normals[index] @ normals[index + 1] > 1e-9 - 1:
                one = turned(one, normals[index], normals[index + 1])
            else:
                one = one - 2 * np.outer(one @ (away := _apart(before, section, normals[index])), away)
            shift = _best_shift(one, other, exact=not alike)
        if alike:
            order = np.searchsorted(np.sort(before.fractions % 1 + 1e-12), before.fractions[0] % 1) + round(shift)
            steps = order + np.arange(len(own))
            section.marks, section.fractions = before.marks, own[steps % len(own)] + steps // len(own)
        elif section.smooth:
            section.marks, section.fractions = before.marks, before.fractions + shift / _SAMPLES
        else:
            marks = _cyclic(own - shift / _SAMPLES, before.fractions, before.marks)
            if breaks:
                offsets = (np.array(breaks) - marks[:, None] + 0.5) % 1 - 0.5
                nearest = offsets[np.arange(len(marks)), np.abs(offsets).argmin(axis=1)]
                gaps = np.diff(marks, append=marks[0] + 1)
                marks = marks + nearest * (np.abs(nearest) < np.minimum(_SNAP, np.minimum(gaps, np.roll(gaps, 1)) / 3))
            section.marks = marks
            breaks += (marks % 1).tolist()
    ordered = np.sort((np.array(breaks or [0.0]) + 1e-10) % 1 - 1e-10)
    ordered = ordered[np.diff(ordered, prepend=-1.0) > 1e-9]
    return [[section.piece(*ends) for section in sections] for ends in pairwise([*ordered, ordered[0] + 1])]


def _apart(one: _Section, other: _Section, normal: Floats) -> Floats:
    """The direction from one section to another that faces the opposite way, as at the ends of a U."""
    step = polyline(other.loop).mean(axis=0) - polyline(one.loop).mean(axis=0)
    step -= step @ normal * normal
    return np.asarray(step / max(np.linalg.norm(step), 1e-300))


def _best_shift(one: Floats, other: Floats, exact: bool) -> float:
    """How many places on in `other` the mate of each point of `one` lies; if `exact`, not just whole places."""
    spectrum = (np.fft.rfft(one, axis=0).conj() * np.fft.rfft(other, axis=0)).sum(axis=1)
    scores = np.fft.irfft(spectrum, len(one))
    best = int(np.argmax(scores >= scores.max() - 1e-9 * np.abs(scores).max()))
    before, here, after = scores[np.arange(best - 1, best + 2) % len(scores)]
    if not exact or 2 * here - before - after <= 0:
        return best
    # The peak of a cosine through the three, which for two circles is the true one.
    step = math.tau / len(one)
    return round(best + math.atan(math.tan(step / 2) * (after - before) / (2 * here - before - after)) / step, 9)


def _cyclic(at: Floats, knowns: Floats, values: Floats) -> Floats:
    """Interpolates a rising map that gains 1 with each 1."""
    laps = np.floor(at - knowns[0])
    return np.asarray(np.interp(at - laps, [*knowns, knowns[0] + 1], [*values, values[0] + 1]) + laps)


def _is_smooth_ring(segment: CurveSegment) -> bool:
    return math.dist(*samples_at(segment, np.array(segment[1:])).tangents) < 1e-6


def _periodic(segment: CurveSegment) -> CurveSegment:
    curve, first, last = segment
    if isinstance(curve, Geom_BSplineCurve) and not curve.IsPeriodic():
        curve = curve.Copy()
        curve.Segment(first, last)
        curve.SetPeriodic()
        curve.RemoveKnot(1, 1, 1e-7)
    return curve, first, last
