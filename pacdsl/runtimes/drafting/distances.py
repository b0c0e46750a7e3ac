"""Draws distances: each between two extension lines, or as ordinates where many share a datum."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pacdsl.runtimes.drafting.canvas import Canvas, arrow, boxes_at
from pacdsl.runtimes.formats.drawing.lettering import text_width
from pacdsl.runtimes.formats.drawing.sheet import ARROW_LENGTH, TEXT_HEIGHT, Arc, Mark, Measure, Path, Text, line
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.development import Flat

# From the part to the first dimension line, and from one to the next.
_FIRST, _STEP = 9.0, 6.5
# An extension line starts this far from the part, and ends this far past the dimension line.
_GAP, _PAST = 1.0, 1.5
_LIFT = 1.1
_TAIL = ARROW_LENGTH + 1.7
_LEAST_ORDINATES, _ORDINATE_PITCH = 6, 4.2


class Distance(NamedTuple):
    """`ends` are in axes of its own: times `heading`, they are on the canvas. The datum is first.

    One that is `plain` is a bare number, and one that is `across` is a diameter, which may lie on the part. One that is
    `shortened` isn't to scale, which a zigzag in its line shows.
    """

    text: str
    heading: complex
    ends: tuple[Flat, ...]
    plain: bool
    across: bool
    shortened: bool

    @property
    def square(self) -> bool:
        return abs(self.heading.real * self.heading.imag) < 1e-6

    @property
    def span(self) -> list[float]:
        return sorted(float(end[0].real) for end in self.ends)


def readable(heading: complex) -> complex:
    """The way along a line in which text reads from the bottom or the right."""
    heading = complex(round(heading.real, 9), round(heading.imag, 9)) / abs(heading)
    return heading if heading.real > 0.02 or (heading.real > -0.02 and heading.imag > 0) else -heading


def draw_distances(canvas: Canvas, distances: Sequence[Distance]) -> list[Distance]:
    """Gives those for which there was no room."""
    by_datum = defaultdict(list)
    for distance in distances:
        square = distance.plain and distance.square
        by_datum[(distance.heading, round(distance.ends[0][0].real, 3)) if square else None].append(distance)
    waiting = []
    for datum, group in by_datum.items():
        if datum and len(group) >= _LEAST_ORDINATES:
            _draw_ordinates(canvas, group)
        else:
            waiting += group
    waiting.sort(key=lambda distance: round(distance.span[1] - distance.span[0], 3))
    left = []
    for number, distance in enumerate(waiting):
        later = [end for other in waiting[number + 1 :] if other.heading == distance.heading for end in other.span]
        if not _draw_distance(canvas, distance, np.array(later), len(waiting) + 6):
            left.append(distance)
    return left


def _extent(canvas: Canvas, heading: complex) -> Floats:
    """How far the part reaches on either side of a direction."""
    levels = (boxes_at(canvas.low, canvas.high - canvas.low, 0.0) / heading).imag
    return np.array([levels.min(), levels.max()])


def _nearest(end: Flat, levels: Floats) -> Flat:
    """Where the extension line starts, for a dimension line at each level."""
    return np.asarray(end[np.abs(end.imag - levels[:, None]).argmin(axis=1)])


def _levels(canvas: Canvas, distance: Distance, tiers: int) -> tuple[Floats, Floats]:
    """Where the dimension line could run, and what each place costs: in rows outside the view, or by the feature."""
    low, high = _extent(canvas, distance.heading)
    rows = np.arange(tiers) * _STEP + _FIRST
    outside = np.concatenate([high + rows - 1.5, low - rows - 0.5])
    # Of two sides that are alike, a draughtsman takes the bottom or the left.
    costs = np.concatenate([rows * 0.45 + (0.3 if distance.heading == 1 else -0.3), rows * 0.45])
    reach = np.concatenate(distance.ends).imag
    shared = max(end.imag.min() for end in distance.ends), min(end.imag.max() for end in distance.ends)
    within = shared[0] + (shared[1] - shared[0]) * np.array([0.5, 0.35, 0.65, 0.2, 0.8]) + 1.0
    square = distance.square
    if shared[1] - shared[0] < 5:
        within = np.array([sum(shared) / 2] if shared[1] > shared[0] - 0.1 and (distance.across or not square) else [])
    steps = rows[: 3 if square else 8] - 2
    beside = np.concatenate([reach.max() + steps, reach.min() - steps])
    near_costs = np.tile(steps * 0.45, 2) + (8 if square else 0)
    keep = ((beside > low + 2) & (beside < high - 2)) | (not square)
    within_costs = np.arange(len(within)) * 0.3 + (6 if distance.across else 11 if square else -6)
    return np.concatenate([outside, within, beside[keep]]), np.concatenate([costs, within_costs, near_costs[keep]])


def _draw_distance(canvas: Canvas, distance: Distance, later: Floats, tiers: int) -> bool:
    heading, (first, last), width = distance.heading, distance.span, text_width(distance.text, TEXT_HEIGHT)
    levels, costs = _levels(canvas, distance, tiers)
    ends = sorted(distance.ends, key=lambda end: end[0].real)
    starts = np.stack([_nearest(end, levels) for end in ends], axis=1)
    feet = np.array([first, last]) + 1j * levels[:, None]
    on_line = np.stack([(end.imag.min() < levels) & (levels < end.imag.max()) for end in ends], axis=1)
    on_line &= canvas.on_edge(feet.ravel() * heading).reshape(feet.shape)
    starts = np.where(on_line, feet + 1e-3j, starts)
    shares = np.linspace(0.06, 0.94, 8)
    over = canvas.over_part((starts[..., None] + (feet - starts)[..., None] * shares) * heading).mean(axis=2)
    lengths = np.abs(feet - starts) * (1 if distance.square and not distance.across else 2)
    costs = costs + (lengths * (0.05 + 0.16 * over)).sum(axis=1)
    costs += (2 if distance.across else 9) * canvas.over_part(
        (first + (last - first) * shares + 1j * levels[:, None]) * heading
    ).mean(axis=1)

    room, inward = last - first - width, last - first > 2 * ARROW_LENGTH + 1
    tail = 0.0 if inward else _TAIL
    lefts, text_costs = [last + max(tail, 2.0), first - max(tail, 2.0) - width], [4.0, 4.2]
    if room > 1.6:
        aside = (
            np.clip(np.array([0, 1, -1, 2, -2]) * (width / 2 + 2), 1.2 - room / 2, room / 2 - 1.2)
            if room > 6
            else np.zeros(1)
        )
        lefts += (first + room / 2 + aside).tolist()
        text_costs += [0.0, 1.0, 1.1, 2.0, 2.1][: len(aside)]
    left = np.array(lefts)
    in_the_way = ((later > left[:, None] - 0.6) & (later < left[:, None] + width + 0.6)).any(axis=1)
    line_from, line_to = np.minimum(first - tail, left), np.maximum(last + tail, left + width)
    corners = left + 1j * (levels[:, None] + _LIFT)
    bands = np.stack(
        [line_from + 0.4 - 0.9j, line_to - 0.4 - 0.9j, line_to - 0.4 + 0.9j, line_from + 0.4 + 0.9j], axis=1
    )
    best = canvas.cheapest(
        (costs[:, None] + text_costs + 5 * in_the_way).ravel(),
        boxes_at(corners.ravel(), complex(width, TEXT_HEIGHT)) * heading,
        (bands + 1j * levels[:, None, None]).reshape(-1, 4) * heading,
        np.repeat(np.stack([starts, feet], axis=2), len(left), axis=0) * heading,
    )
    if best is None:
        return False
    row, column = divmod(best, len(left))
    extensions = [
        path for start, foot in zip(starts[row], feet[row], strict=True) for path in _extension(start, foot, heading)
    ]
    way, level = heading if inward else -heading, 1j * levels[row]
    zigzag = [first + 0.15 * (last - first) + 3 + step for step in (0, 0.6 + 0.8j, 1.4 - 0.8j, 2)] * distance.shortened
    marks: list[Mark] = [
        *extensions,
        Path((np.array([line_from[column], *zigzag, line_to[column]]) + level) * heading, "dimensions"),
        arrow(feet[row, 0] * heading, -way),
        arrow(feet[row, 1] * heading, way),
        Text(complex(corners[row, column] * heading), distance.text, heading=heading),
    ]
    canvas.add([Measure("linear", np.append(starts[row], feet[row, 1]) * heading, tuple(marks), heading)], extensions)
    return True


def _extension(start: complex, foot: complex, heading: complex) -> list[Path]:
    if abs(foot.imag - start.imag) < _GAP:
        return []
    way = 1j if foot.imag > start.imag else -1j
    return [line([(complex(foot.real, start.imag) + way * _GAP) * heading, (foot + way * _PAST) * heading])]


def _spread(wanted: Floats, pitch: float) -> Floats:
    """The nearest places to those wanted, which are in order, that are at least a pitch apart."""
    steps = np.arange(len(wanted)) * pitch
    runs: list[list[float]] = []
    for place in wanted - steps:
        runs.append([place])
        while len(runs) > 1 and np.mean(runs[-2]) > np.mean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    return np.asarray(np.concatenate([np.full(len(run), np.mean(run)) for run in runs]) + steps)


def _draw_ordinates(canvas: Canvas, group: Sequence[Distance]) -> None:
    """Each goes to the nearer side of the view, and each side that is used has its own zero."""
    heading = group[0].heading
    extent, datum = _extent(canvas, heading), group[0].ends[0]
    gaps = np.array([np.abs(_nearest(distance.ends[1], extent).imag - extent) for distance in group])
    sides = (gaps[:, 1] + 0.15 * (extent[1] - extent[0]) < gaps[:, 0]).astype(int)
    if min(sides.sum(), (1 - sides).sum()) < 3:
        sides[:] = gaps.sum(axis=0).argmin()
    for side in set(sides.tolist()):
        entries = [
            ("0", datum),
            *((distance.text, distance.ends[1]) for distance, at in zip(group, sides, strict=True) if at == side),
        ]
        entries.sort(key=lambda entry: entry[1][0].real)
        starts = np.concatenate([_nearest(end, extent[side : side + 1]) for _, end in entries])
        places, out = _spread(starts.real, _ORDINATE_PITCH), 1j if side else -1j
        jog = 2 + 0.35 * float(np.abs(places - starts.real).max())
        for clear in np.arange(4.0, 400.0, 4.0):
            level = 1j * extent[side] + out * clear
            tips = places + level + out * (jog + 1.5)
            texts = [
                _ordinate_text(text, tip * heading, out * heading) for (text, _), tip in zip(entries, tips, strict=True)
            ]
            if canvas.is_free(np.array([text.points for text in texts])).all():
                break
        origin = complex(_nearest(datum, extent[side : side + 1])[0]) * heading
        for start, tip, text in zip(starts, tips, texts, strict=True):
            leader = line(np.array([start + out * _GAP, start.real + level, tip - out * 1.5, tip]) * heading)
            zero = [Arc((start.real + level) * heading, 0.8, 0.0, 2 * np.pi, "dimensions")] * (text.text == "0")
            points = np.array([origin, start * heading, tip * heading])
            canvas.add([Measure("ordinate", points, (leader, *zero, text), heading)], [leader])


def _ordinate_text(text: str, tip: complex, out: complex) -> Text:
    way = readable(out)
    start = tip + out * (0.8 if abs(way - out) < 1e-6 else 0.8 + text_width(text, TEXT_HEIGHT))
    return Text(start - way * 0.5j * TEXT_HEIGHT, text, heading=way)
