"""Draws one view at a scale: the part's lines, its centre lines and cutting planes, and its dimensions."""

from __future__ import annotations

import cmath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import pi
from typing import Any

import numpy as np

from pacdsl.runtimes.drafting.canvas import Canvas, Figure, arrow, boxes_at
from pacdsl.runtimes.drafting.distances import Distance, draw_distances, readable
from pacdsl.runtimes.drafting.leaders import SLANTS, Tips, any_way, draw_angle, draw_balloon, draw_callout
from pacdsl.runtimes.drafting.notes import as_note, without_balloons
from pacdsl.runtimes.drafting.sight import HIDDEN, Shown
from pacdsl.runtimes.drafting.views import Projection, View
from pacdsl.runtimes.formats.drawing.lettering import text_width
from pacdsl.runtimes.formats.drawing.sheet import HATCH_SPACING, PENS, Arc, Hatch, Mark, Path, Text, line
from pacdsl.runtimes.geometry.development import Flat
from pacdsl.runtimes.geometry.linework import Linework, points_of

# More hidden lines than this only obscure a view.
_MOST_HIDDEN = 250
# A view is drawn with a fine pen if its outlines would otherwise blacken more than this share of its box.
_MOST_INK = 0.3
_LABEL_HEIGHT = 3.5
_PLACES_TRIED = 8
# These views are named, since a reader may take one for its opposite.
_UNUSUAL = {"bottom": "FROM BELOW", "left": "FROM THE LEFT", "back": "FROM BEHIND", "iso-below": "FROM BELOW"}


@dataclass(eq=False)
class Panel:
    """What a view is to show, at whatever scale.

    `others` are the sections and auxiliary views that it points to, by their letters. `before` draw more on its canvas,
    before the dimensions. `balloons` has the points of the view at which each item's leader could end.
    """

    projection: Projection
    number: Callable[[float], str]
    shown: Sequence[Shown] = ()
    hidden_lines: bool = False
    label: str = ""
    others: dict[str, View] = field(default_factory=dict)
    before: list[Callable[[Canvas], None]] = field(default_factory=list)
    balloons: dict[int, Flat] = field(default_factory=dict)

    @property
    def view(self) -> View:
        return self.projection.view

    @cached_property
    def _lines(self) -> Linework:
        lines = self.projection.lines(self.hidden_lines)
        needed = any(shown.quality < 2 * HIDDEN + 0.1 for shown in self.shown)
        return lines if needed or len(lines["hidden"]) <= _MOST_HIDDEN else lines | {"hidden": []}

    def figure(self, scale: float, note: str = "") -> tuple[Figure, list[str]]:
        """The view, and notes for whatever it has no room for. `note` goes after its label."""
        canvas = Canvas(self.projection, scale, crowded=self._is_crowded(scale))
        lines, pens = self._lines.items(), {"outline": "fine"} if canvas.crowded else {}
        canvas.add_edges([_scaled(curve, scale, pens.get(pen, pen)) for pen, curves in lines for curve in curves])
        canvas.marks += (_hatch(region, scale, order) for order, region in enumerate(self.projection.cut_faces))
        for draw in self.before:
            draw(canvas)
        distances = [(self._distance(canvas, shown), shown) for shown in self.shown if shown.ends]
        crowded_out = draw_distances(canvas, [distance for distance, _ in distances])
        left = [shown for distance, shown in distances if any(distance is other for other in crowded_out)]
        for letter, view in self.others.items():
            (_draw_arrow_to if view.cut is None else _draw_cutting_plane)(canvas, letter, view)
        pointing = sorted(
            (shown for shown in self.shown if not shown.ends), key=lambda shown: shown.dimension.kind != "angle"
        )
        left += [shown for shown in pointing if not self._point_at(canvas, shown)]
        notes = [as_note(shown.dimension, self.number) for shown in left]
        if items := [item for item, at in self.balloons.items() if not draw_balloon(canvas, str(item), at * scale)]:
            notes.append(without_balloons(items))
        figure = canvas.finished()
        if label := ", ".join(filter(None, (self.label, note))):
            middle = (canvas.low + canvas.high).real / 2 - text_width(label, _LABEL_HEIGHT) / 2
            text = Text(complex(middle, figure.low.imag - 3.5 - _LABEL_HEIGHT), label, _LABEL_HEIGHT, pen="notes")
            figure = Figure.of([*figure.marks, text])
        return figure, notes

    @cached_property
    def _outline_length(self) -> float:
        return sum(float(np.abs(np.diff(points_of(curve))).sum()) for curve in self._lines["outline"])

    def _is_crowded(self, scale: float) -> bool:
        """Whether outlines of the usual width would run together."""
        low, high = self.projection.bounds
        width = PENS["outline"].width
        # The margin keeps the edge view of a thin plate from counting as crowded.
        box = (high - low) * scale + 10 * width * (1 + 1j)
        return self._outline_length * scale * width > _MOST_INK * box.real * box.imag

    def _distance(self, canvas: Canvas, shown: Shown) -> Distance:
        heading, wording = readable(complex(self.view.flat(shown.direction))), shown.dimension.wording
        ends = tuple(canvas.held_near(canvas.place(end)) / heading for end in shown.ends)
        true = (canvas.place([end[0] for end in shown.ends]) / heading).real
        shortened = not np.allclose([end[0].real for end in ends], true)
        text, plain = " ".join(wording.text(self.number).splitlines()), wording.template == "{}" and not shortened
        return Distance(text, heading, ends, plain, shown.dimension.kind == "diameter", shortened)

    def _point_at(self, canvas: Canvas, shown: Shown) -> bool:
        dimension = shown.dimension
        text, places = dimension.wording.text(self.number), canvas.place(np.array(shown.places))
        if len(places) > _PLACES_TRIED:
            # Those nearest the edge of the view need the shortest leaders.
            from_middle = places[:, 0] - (canvas.low + canvas.high) / 2
            places = places[np.unique((from_middle[:, None] / SLANTS[::2]).real.argmax(axis=0))]
        if dimension.kind == "angle":
            return draw_angle(canvas, text, list(places)) or draw_callout(canvas, text, any_way(places[:, 1]))
        if dimension.kind in ("chamfer", "note") or not self.view.along(dimension.direction):
            tips, normal = any_way(places[:, 0]), complex(self.view.flat(dimension.direction))
            outward = (tips.ways * normal.conjugate()).real > 0.4 * abs(normal) - 1e-9
            if dimension.kind == "hole" or len(places) == 1:
                tips = Tips(tips.points[outward], tips.ways[outward])
            return draw_callout(canvas, text, tips)
        is_arc = dimension.kind == "radius"
        return draw_callout(canvas, text, _on_circles(canvas, places, is_arc), "radius" if is_arc else "diameter")


def _scaled(curve: Sequence[Any], scale: float, pen: str) -> Mark:
    if curve[0] == "arc":
        return Arc(complex(curve[1], curve[2]) * scale, curve[3] * scale, curve[4], curve[5], pen)
    return Path(points_of(curve) * scale, pen)


def _hatch(region: Any, scale: float, order: int) -> Hatch:
    """Thin walls are hatched more closely, and neighbours in an assembly differently."""
    scaled = Hatch(region).scaled(scale)
    thickness = 2 * scaled.region.area / scaled.region.length
    spacing = float(np.clip(thickness / 2.2, 0.8, HATCH_SPACING)) * (1.0, 1.0, 0.7, 0.7, 1.35, 1.35)[order % 6]
    return scaled._replace(angle=pi / 4 if order % 2 == 0 else 3 * pi / 4, spacing=spacing)


def _on_circles(canvas: Canvas, places: Flat, is_arc: bool) -> Tips:
    """Radial leaders to where each circle is drawn. An arc's may also come from inside."""
    centres, spokes = places[:, :1], places[:, 1:2] - places[:, :1]
    ways = (
        spokes / np.abs(spokes) * np.exp(1j * np.radians([0, 15, -15, 30, -30, 45, -45]))
        if is_arc
        else SLANTS + 0 * spokes
    )
    points, ways = (centres + ways * np.abs(spokes)).ravel(), ways.ravel()
    centres = np.repeat(centres, len(points) // len(centres))
    drawn = canvas.on_edge(points)
    if drawn.mean() > (0 if is_arc else 0.15):
        points, ways, centres = points[drawn], ways[drawn], centres[drawn]
    else:
        # It is a circle of construction, such as the centre line of a bend, so it is drawn for the leader to end on.
        count, centre, spoke = len(points) // len(places), complex(centres[0]), complex(spokes[0, 0])
        points, ways, centres = points[:count], ways[:count], centres[:count]
        circles = (mark for mark in canvas.marks if isinstance(mark, Arc))
        if not any(abs(circle.centre - centre) + abs(circle.radius - abs(spoke)) < 0.05 for circle in circles):
            sweep = 1.7 if is_arc else 2 * pi
            canvas.add_thin([Arc(centre, abs(spoke), cmath.phase(spoke) - sweep / 2, sweep, "centre")])
    if is_arc:
        return Tips(np.tile(points, 2), np.concatenate([ways, -ways]), np.tile(centres, 2))
    return Tips(points, ways, centres)


def _draw_cutting_plane(canvas: Canvas, letter: str, section: View) -> None:
    """A chain line with thick ends, and arrows that point the way that the section is seen."""
    normal = complex(canvas.view.flat(section.axes[2]))
    heading, level = normal * 1j, (section.cut or 0.0) * canvas.scale
    reach = (boxes_at(canvas.low, canvas.high - canvas.low, 0.0) / heading).real
    size, ends = complex(text_width(letter, _LABEL_HEIGHT), _LABEL_HEIGHT), []
    for along, out in (reach.min(), -heading), (reach.max(), heading):
        tips = normal * level + heading * along + out * np.arange(5.0, 200.0, 3.0)
        corners = tips - normal * 9.5 - size / 2
        free = canvas.is_free(boxes_at(corners, size, 1.5)) & canvas.is_free(
            boxes_at(tips / heading - 3.5 * (out == heading), 3.5 + 7j, 1.6) * heading
        )
        tip, corner = complex(tips[free.argmax()]), complex(corners[free.argmax()])
        head = [line([tip, tip - normal * 4], "notes"), arrow(tip - normal * 6.5, -normal, 3.6, "notes")]
        canvas.add([line([tip - out * 3.5, tip], "cutting"), *head, Text(corner, letter, _LABEL_HEIGHT, pen="notes")])
        ends.append(complex(tips[0] - out * 2.5))
    canvas.add_thin([line(ends, "centre")])


def _draw_arrow_to(canvas: Canvas, letter: str, view: View) -> None:
    """An arrow that points the way that an auxiliary view is seen."""
    toward = complex(canvas.view.flat(view.axes[2]))
    toward, size = toward / abs(toward), complex(text_width(letter, _LABEL_HEIGHT), _LABEL_HEIGHT)
    tips = (canvas.low + canvas.high) / 2 + toward * np.arange(0.0, abs(canvas.high - canvas.low) + 100, 2.0)
    free = canvas.is_free(boxes_at(tips + toward * 7 - 10 - 10j, 20 + 20j, 0.0)) & ~canvas.over_part(tips)
    tip = complex(tips[free.argmax()])
    text = Text(tip + toward * 12.5 - size / 2, letter, _LABEL_HEIGHT, pen="notes")
    canvas.add([line([tip, tip + toward * 9], "notes"), arrow(tip, -toward, 3.6, "notes"), text])


def label_panels(panels: Sequence[Panel]) -> None:
    """Gives each section and auxiliary view a letter, and marks it in a view that sees its direction true."""
    letters = iter("ABCDEFGHJKLMNPRSTUVW")
    for panel in panels:
        view = panel.view
        if view.cut is None and view.name:
            panel.label = _UNUSUAL.get(view.name, "")
            continue
        letter = next(letters)
        panel.label = f"VIEW {letter}" if view.cut is None else f"SECTION {letter}-{letter}"
        hosts = [host for host in panels if host.view.across(view.axes[2]) and not host.view.pictorial]
        if view.cut is None:
            hosts = hosts or [host for host in panels if host.view.name and not host.view.along(view.axes[2])]
        if hosts:
            host = min(hosts, key=lambda host: (host.view.cut is not None, -_area(host) / (1 + len(host.others))))
            host.others[letter] = view
        elif view.cut is not None and max(map(abs, view.axes[2])) > 1 - 1e-9:
            axis = int(np.abs(view.toward).argmax())
            panel.label += f" AT {'XYZ'[axis]} = {panel.number(view.cut * view.axes[2][axis])}"


def _area(panel: Panel) -> float:
    size = panel.projection.bounds[1] - panel.projection.bounds[0]
    return size.real * size.imag
