"""Draws what points at a feature: callouts, balloons, tags and angles."""

from __future__ import annotations

import cmath
from collections.abc import Sequence
from math import pi, tau
from typing import Literal, NamedTuple

import numpy as np

from pacdsl.runtimes.drafting.canvas import Canvas, arrow, boxes_at
from pacdsl.runtimes.formats.drawing.lettering import text_width
from pacdsl.runtimes.formats.drawing.sheet import ARROW_LENGTH, TEXT_HEIGHT, Arc, Mark, Measure, Text, line
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.development import Flat

# The directions in which a leader may leave. None is level or upright, where it could pass for an edge.
SLANTS = np.exp(1j * np.radians([angle + quarter for quarter in (0, 90, 180, 270) for angle in (45, 30, 60, 15, 75)]))
_LENGTHS = 7.0 * 1.22 ** np.arange(21)
_LINE_PITCH = 1.6 * TEXT_HEIGHT
_BALLOON_RADIUS, _BALLOON_TEXT = 4.0, 3.2
TAG_HEIGHT = 2.0


class Tips(NamedTuple):
    """Where a leader could end, and the way that it would leave each place. A radial one has the `centres` too."""

    points: Flat
    ways: Flat
    centres: Flat | None = None


def any_way(points: Flat) -> Tips:
    return Tips(np.repeat(points, len(SLANTS)), np.tile(SLANTS, len(points)))


def _best_leader(canvas: Canvas, tips: Tips, size: complex, shelf: bool) -> tuple[int, complex, complex] | None:
    """The number of the tip, the leader's elbow, and the lower left corner of what it carries."""
    elbows = tips.points[:, None] + tips.ways[:, None] * _LENGTHS
    rightward = np.broadcast_to(tips.ways.real[:, None] >= -1e-9, elbows.shape)
    if shelf:
        corners = elbows + np.where(rightward, 1.2, -1.2 - size.real) + 1.1j
        far = elbows + np.where(rightward, 1, -1) * (size.real + 1.7)
    else:
        corners, far = elbows + tips.ways[:, None] * size.real / 2 - size / 2, elbows
    # The shelf keeps clear of other lines too.
    boxes = boxes_at(corners - 1.8j * shelf, size + 1.8j * shelf, 1.1)
    beyond = [
        np.maximum(np.maximum(part(canvas.low) - part(boxes), part(boxes) - part(canvas.high)).max(axis=-1) - 8, 0)
        for part in (np.real, np.imag)
    ]
    slant = np.abs(np.sin(2 * np.angle(tips.ways)))[:, None]
    costs = (
        0.22 * _LENGTHS
        + 0.12 * (beyond[0] + beyond[1])
        + 3 * (1 - slant)
        + 8 * (slant < 0.1)
        + 11 * canvas.over_part(boxes).max(axis=-1)
    )
    along_edge = canvas.on_edge(tips.points + tips.ways * 1.2) & canvas.on_edge(tips.points + tips.ways * 2.2)
    costs += 15 * along_edge[:, None] + 1.5 * canvas.over_part(tips.points + tips.ways * 3)[:, None]
    starts = np.broadcast_to((tips.points + tips.ways * 0.6)[:, None], elbows.shape)
    best = canvas.cheapest(costs.ravel(), boxes.reshape(-1, 4), np.stack([starts, elbows, far], axis=-1).reshape(-1, 3))
    return None if best is None else (best // len(_LENGTHS), complex(elbows.flat[best]), complex(corners.flat[best]))


def draw_callout(canvas: Canvas, text: str, tips: Tips, kind: Literal["radius", "diameter"] | None = None) -> bool:
    """Text on a shelf, at the end of a leader with an arrow. With a `kind`, it is a dimension in a DXF file."""
    lines = text.splitlines()
    size = complex(max(text_width(words, TEXT_HEIGHT) for words in lines), _LINE_PITCH * (len(lines) - 1) + TEXT_HEIGHT)
    if not (found := _best_leader(canvas, tips, size, shelf=True)):
        return False
    number, elbow, corner = found
    tip, way = complex(tips.points[number]), complex(tips.ways[number])
    far = elbow + (size.real + 1.7) * (1 if corner.real > elbow.real else -1)
    marks: list[Mark] = [line([tip, elbow, far]), arrow(tip, -way)]
    marks += [Text(corner + 1j * _LINE_PITCH * (len(lines) - 1 - row), words) for row, words in enumerate(lines)]
    if kind and tips.centres is not None:
        marks = [Measure(kind, np.array([tips.centres[number], tip]), tuple(marks))]
    canvas.add(marks)
    return True


def draw_balloon(canvas: Canvas, text: str, points: Flat) -> bool:
    """A number in a circle, whose leader ends in a dot on the part."""
    tips = any_way(points)
    radius = max(_BALLOON_RADIUS, text_width(text, _BALLOON_TEXT) / 2 + 1.2)
    if not (found := _best_leader(canvas, tips, 2 * radius * (1 + 1j), shelf=False)):
        return False
    number, elbow, corner = found
    tip, centre = complex(tips.points[number]), corner + radius * (1 + 1j)
    start = centre - complex(text_width(text, _BALLOON_TEXT), _BALLOON_TEXT) / 2
    circles = [Arc(centre, radius, 0.0, tau, "notes"), Arc(tip, 0.25, 0.0, tau, "outline")]
    canvas.add([line([tip, elbow], "notes"), *circles, Text(start, text, _BALLOON_TEXT, pen="notes")])
    canvas.reserve(circles[0])
    return True


def draw_tag(canvas: Canvas, text: str, points: Sequence[complex], radius: float) -> bool:
    """Small text beside one of the points, outside a circle round it; or on a leader, if there is no room there."""
    size = complex(text_width(text, TAG_HEIGHT), TAG_HEIGHT)
    ways = SLANTS[[0, 5, 15, 10, 1, 9, 19, 11]]
    middles = np.add.outer(
        points, ways * (radius + 0.5) + (np.sign(ways.real) * size.real + 1j * np.sign(ways.imag) * size.imag) / 2
    )
    corners = middles.ravel() - size / 2
    best = canvas.cheapest(np.linspace(0.0, 2.0, len(corners)), boxes_at(corners, size, 0.3))
    if best is None:
        return draw_callout(canvas, text, Tips(np.asarray(points[0] + SLANTS * radius), SLANTS))
    canvas.add([Text(complex(corners[best]), text, TAG_HEIGHT, pen="notes")])
    return True


def draw_angle(canvas: Canvas, text: str, places: Sequence[Flat]) -> bool:
    """Each place is a vertex and a point on each arm."""
    size = complex(text_width(text, TEXT_HEIGHT), TEXT_HEIGHT)
    ways: list[tuple[Flat, float, Flat, complex]] = []
    costs: list[float] = []
    for place in places[:4]:
        vertex, one, other = place if ((place[2] - place[0]) / (place[1] - place[0])).imag > 0 else place[[0, 2, 1]]
        start, sweep = cmath.phase(one - vertex), cmath.phase((other - vertex) / (one - vertex)) % tau
        shorter, longer = sorted((abs(one - vertex), abs(other - vertex)))
        radii = [*(radius for radius in (0.6 * shorter, 0.85 * shorter) if radius > 8), *(shorter + _LENGTHS[:14] - 1)]
        for radius in radii:
            tail = 0.0 if radius * sweep > 2 * ARROW_LENGTH + 1 else (ARROW_LENGTH + 1.7) / radius
            arc = vertex + radius * np.exp(1j * np.linspace(start - tail, start + sweep + tail, 9))
            for extra, (point, way) in enumerate(
                [
                    (arc[4], cmath.rect(1, start + sweep / 2)),
                    (arc[-1], cmath.rect(1, start + sweep + tail + pi / 2)),
                    (arc[0], cmath.rect(1, start - tail - pi / 2)),
                ]
            ):
                clear = (abs(way.real) * size.real + abs(way.imag) * size.imag) / 2 + 1.2
                cramped = not extra and radius * sweep < abs(way.imag) * size.real + abs(way.real) * size.imag
                ways.append((np.array([vertex, one, other]), radius, arc, point + way * clear - size / 2))
                costs.append(
                    0.25 * max(radius - shorter, 0)
                    + 0.2 * max(radius - longer, 0)
                    + 2 * extra
                    + 6 * cramped
                    + 3 * bool(tail)
                )
    boxes, arcs = boxes_at([way[3] for way in ways], size), np.array([way[2] for way in ways])
    total: Floats = costs + 8 * canvas.over_part(boxes).max(axis=1) + 5 * canvas.over_part(arcs).mean(axis=1)
    if (best := canvas.cheapest(total, boxes, arcs)) is None:
        return False
    (vertex, one, other), radius, arc, corner = ways[best]
    arms = [(point - vertex) / abs(point - vertex) for point in (one, other)]
    extensions = []
    for point, arm in zip((one, other), arms, strict=True):
        foot, ends_on_edge = vertex + arm * radius, canvas.on_edge(np.array([point, vertex + arm * radius]))
        if not ends_on_edge[1]:
            extensions.append(line([point if ends_on_edge[0] else vertex, foot + arm * 1.5]))
    turn = 1j if abs(arc[0] - vertex - arms[0] * radius) > 1e-6 else -1j
    marks: list[Mark] = [
        *extensions,
        Arc(
            vertex,
            radius,
            cmath.phase(arc[0] - vertex),
            cmath.phase((arc[-1] - vertex) / (arc[0] - vertex)) % tau,
            "dimensions",
        ),
        arrow(vertex + arms[0] * radius, arms[0] * turn),
        arrow(vertex + arms[1] * radius, -arms[1] * turn),
        Text(complex(corner), text),
    ]
    canvas.add([Measure("angle", np.array([vertex, one, other, arc[4]]), tuple(marks))], extensions)
    return True
