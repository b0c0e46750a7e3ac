"""Guards of `sweep`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pacdsl.compiler.instructions import SWEEP, SweepArgs
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import Floats, Ints, as_vec, norms, unit
from pacdsl.runtimes.geometry.boxes import overlapping
from pacdsl.runtimes.geometry.polygons import depths, spread
from pacdsl.runtimes.geometry.samples import closed_up, points_along, travelled
from pacdsl.runtimes.geometry.sweep_frames import FrameLaw, Joint, frame_laws, is_round, is_straight, overhangs
from pacdsl.runtimes.guards.common import about, all_loops, check_volume, points_off, wrong_result
from pacdsl.runtimes.guards.registry import Job, after, before
from pacdsl.runtimes.kernel.protocol import Built

Leg = tuple[FrameLaw, Joint | None, Joint | None]


def _legs(job: Job[SweepArgs]) -> list[Leg]:
    sketch, path = job.call.inputs
    laws, joints = frame_laws(path.samples.legs, job.call.args["up"], is_round(all_loops(sketch)))
    return list(zip(laws, joints, joints[1:] + joints[:1], strict=True))


def _local_bends(law: FrameLaw) -> Floats:
    return np.column_stack([(law.samples.bends * axis).sum(axis=1) for axis in law.frames(law.samples.tangents)])


@before(SWEEP)
def check_sweepable(job: Job[SweepArgs]) -> None:
    legs, loops = _legs(job), all_loops(job.call.inputs[0])
    outline = np.vstack([face[0] for face in job.call.inputs[0].samples.loops])[:, :2]
    for leg in legs:
        check_bend(leg[0], outline)
        _check_mitres(leg, outline)
    if len(legs) > 1 or not is_straight(legs[0][0].samples):
        _check_apart(legs, loops)


def check_bend(law: FrameLaw, outline: Floats) -> None:
    bends = _local_bends(law)
    folds = np.concatenate([(batch @ outline.T).max(axis=1) for batch in np.array_split(bends, 1 + len(bends) // 500)])
    if folds.max() > 1 + 1e-6:
        worst = int(folds.argmax())
        radius, place = 1 / math.hypot(*bends[worst]), as_vec(law.samples.points[worst])
        raise Fault(
            "bend-too-tight",
            f"the path bends with a radius of {about(radius)} at {show_point(place)}, but the profile reaches "
            f"{about(radius * folds[worst])} toward the inside of that bend, so the sweep passes through itself",
            f"make the bend's radius more than {about(radius * folds[worst])}, or the profile smaller",
            place=place,
        )


def _check_mitres(leg: Leg, outline: Floats) -> None:
    law, start, end = leg
    taken = overhangs(law, start, 0, outline) - overhangs(law, end, -1, outline)
    if taken.max() > (length := travelled(law.samples.points)[-1]) - TOUCHING:
        ends = (show_point(law.samples.points[at]) for at in (0, -1))
        raise Fault(
            "bend-too-tight",
            "the leg of the path from {} to {} ".format(*ends)
            + f"is {about(length)} long, but its mitred corners take up {about(taken.max())}, so the sweep passes "
            "through itself",
            "lengthen that leg, open its corners, or make the profile smaller",
            place=as_vec(law.samples.points.mean(axis=0)),
        )


def _check_apart(legs: Sequence[Leg], loops: Sequence[Floats]) -> None:
    """Where two parts of the path come near, looks for points of the profile on one inside the profile on the other."""
    flat = np.vstack(loops)[:, :2]
    middle = (flat.min(axis=0) + flat.max(axis=0)) / 2
    reach = float(norms(flat - middle).max())
    # Each station is a point on the path, and its u, v and tangent.
    tracks = [
        np.stack([law.samples.points, *law.frames(law.samples.tangents), law.samples.tangents], axis=1)
        for law, *_ in legs
    ]
    starts, ends = (np.vstack([track[part] for track in tracks]) for part in (slice(-1), slice(1, None)))
    lows, highs = (frames[:, 0] + middle @ frames[:, 1:3] for frames in (starts, ends))
    lengths = norms(highs - lows)
    marks = np.cumsum(lengths) - lengths
    lap = lengths.sum() if legs[0][1] else math.inf
    sharpest = min((joint.normal @ law.samples.tangents[0] for law, joint, _ in legs if joint), default=1.0)

    def suspects(one: Ints, other: Ints) -> Iterator[tuple[int, float, NDArray[np.bool_]]]:
        here, there = _nearest(lows[one], highs[one], lows[other], highs[other])
        gaps = norms(_between(lows[one], highs[one], here) - _between(lows[other], highs[other], there))
        along = np.abs(marks[one] + here * lengths[one] - marks[other] - there * lengths[other])
        # Parts that are near along the path too are kept apart by the checks of bends and mitres.
        near = (gaps < 1.995 * reach) & (np.minimum(along, lap - along) > math.pi * reach / sharpest)
        rows = np.flatnonzero(near)
        for row in [*rows[np.argsort(gaps[rows])[:8]], *rows[:: 1 + len(rows) // 60]]:
            for source, share in ((one[row], here[row]), (other[row], there[row])):
                for step in (0.0, -0.5, 0.5) if lengths[source] > reach / 2 else (0.0,):
                    share_on = min(max(share + step * reach / lengths[source], 0.0), 1.0)
                    distances = np.abs(marks + lengths / 2 - marks[source] - share_on * lengths[source])
                    distances = np.minimum(distances, lap - distances) - lengths / 2
                    target = other[row] if source == one[row] else one[row]
                    yield source, share_on, (distances > reach / sharpest) | (np.arange(len(marks)) == target)

    probes = None
    for one, other in overlapping(np.minimum(lows, highs) - reach, np.maximum(lows, highs) + reach):
        for source, share, others in suspects(one, other):
            probes = _probes(loops, reach) if probes is None else probes
            station = starts[source] + share * (ends[source] - starts[source])
            points = station[0] + probes @ station[1:3]
            others &= norms((lows + highs) / 2 - station[0] - middle @ station[1:3]) < 2 * reach + lengths / 2
            if (point := _first_inside(points, starts[others], ends[others], loops, reach)) is not None:
                raise Fault(
                    "self-crossing",
                    f"the path comes back on itself near {show_point(station[0].round(2))}, "
                    "so the sweep runs into itself",
                    "keep the parts of the path further apart or make the profile smaller; to merge them on purpose, "
                    "sweep each part and add them",
                    place=as_vec(point),
                )


def _between(starts: Floats, ends: Floats, shares: Floats) -> Floats:
    return starts + shares[:, None] * (ends - starts)


def _nearest(a: Floats, b: Floats, c: Floats, d: Floats) -> tuple[Floats, Floats]:
    """The fractions of segments ab and cd at which they come nearest."""
    one, other, apart = b - a, d - c, a - c
    aa, ab, bb, ar, br = (
        (x * y).sum(axis=1) for x, y in ((one, one), (one, other), (other, other), (one, apart), (other, apart))
    )
    here = np.clip((ab * br - ar * bb) / np.maximum(aa * bb - ab * ab, 1e-12 * aa * bb + 1e-300), 0.0, 1.0)
    there = np.clip((ab * here + br) / np.maximum(bb, 1e-300), 0.0, 1.0)
    return np.clip((ab * there - ar) / np.maximum(aa, 1e-300), 0.0, 1.0), there


def _probes(loops: Sequence[Floats], reach: float) -> Floats:
    """Points just inside the profile, all round it."""
    found = []
    for loop in loops[:8]:
        ring = closed_up(loop[:, :2])
        marks = np.union1d(travelled(ring)[:-1][:: 1 + len(loop) // 16], np.arange(48) / 48 * travelled(ring)[-1])
        behind, ahead = (points_along(ring, (marks + step * reach) % travelled(ring)[-1]) for step in (-0.01, 0.01))
        found.append((behind + ahead) / 2 + 0.004 * reach * unit(ahead - behind)[:, ::-1] * (-1, 1))
    points = np.vstack(found)
    return points[depths(points, loops) > 0]


def _first_inside(points: Floats, starts: Floats, ends: Floats, loops: Sequence[Floats], reach: float) -> Floats | None:
    near, far = (np.einsum("spk,sak->spa", points - frames[:, :1], frames[:, 1:]) for frames in (starts, ends))
    slab, which = np.nonzero((near[..., 2] > TOUCHING) & (far[..., 2] < -TOUCHING))
    if not len(which):
        return None
    near, far = near[slab, which], far[slab, which]
    # Between stations a curved path leaves its chord by up to this much.
    sags = (norms(ends[:, 0] - starts[:, 0]) * norms(ends[:, 3] - starts[:, 3]))[slab] / 8
    inside = depths(_between(near, far, near[:, 2] / (near[:, 2] - far[:, 2])), loops) > sags + reach / 1000
    return np.asarray(points[which[inside.argmax()]]) if inside.any() else None


@after(SWEEP)
def check_swept(job: Job[SweepArgs], built: Built) -> None:
    """The volume is the profile's area times the distance that its centroid goes forward."""
    sketch, path = job.call.inputs
    centroid, distance, doubt = np.array([sketch.mass.centroid[:2]]), path.length, 0.0
    reach = math.dist(*sketch.bounds) + math.hypot(*centroid[0])
    for law, start, end in _legs(job):
        shortening = _local_bends(law) @ centroid[0]
        distance -= (shortening[1:] + shortening[:-1]) @ np.diff(travelled(law.samples.points)) / 2
        distance += (overhangs(law, end, -1, centroid) - overhangs(law, start, 0, centroid))[0]
        doubt += 2e-3 * np.abs(shortening).max() * travelled(law.samples.points)[-1]
        for at, joint in ((0, start), (-1, end)):
            if joint and joint.sharp:
                doubt += norms(law.samples.bends[at]) * (reach / (joint.normal @ law.samples.tangents[at])) ** 2 / 4
    check_volume(job, built.body, sketch.mass.area * distance, sketch.mass.area * (2e-4 * distance + doubt))


@after(SWEEP)
def check_carried(job: Job[SweepArgs], built: Built) -> None:
    """The profile is found again along the path, held as it should be. Volume alone can't tell that."""
    outline = spread(np.vstack(all_loops(job.call.inputs[0]))[:, :2], 4)
    legs = _legs(job)
    for law, start, end in legs[:: 1 + len(legs) // 3]:
        points, tangents, _ = law.samples
        mitres = [overhangs(law, joint, at, outline) for at, joint in ((0, start), (-1, end))]
        # A mitre may have cut into the middle of a short leg.
        if np.abs(mitres).max() > travelled(points)[-1] / 5:
            continue
        middle = len(points) // 2
        origin = points.mean(axis=0) if is_straight(law.samples) else points[middle]
        missed = points_off(built.body, origin + outline @ np.array(law.frames(tangents[middle])))
        # Where a sweep touches itself, some of its wall is inside it.
        if len(missed) > len(outline) / 2:
            raise wrong_result(job, f"it has no face at {show_point(missed[0])}")
