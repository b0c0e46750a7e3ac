"""Chooses the fewest views and sections that show a part's dimensions well, and the view for each dimension."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH
from pacdsl.compiler.vectors import cross, dot, subtract
from pacdsl.runtimes.analysis.dimensions.model import CentreLine, Dimension, Scheme
from pacdsl.runtimes.analysis.frames import upward
from pacdsl.runtimes.drafting.sight import Shown, Sight
from pacdsl.runtimes.drafting.subject import Subject
from pacdsl.runtimes.drafting.views import PLACES, View, view_from
from pacdsl.runtimes.geometry.arrays import Floats, as_vec
from pacdsl.runtimes.geometry.vectors import perpendiculars, unit

# What a view must add to the sum of the dimensions' qualities to be worth its room.
_COSTS = {"front": 0.3, "top": 0.42, "right": 0.45, "left": 0.55, "bottom": 0.55, "back": 0.7, "": 1.5}
_SECTION_COST = 0.25
# The worth of showing a dimension at all, of cutting through a hole with steps or a floor, and of a profile.
_SHOWN, _CUT_OPEN, _PROFILE = 2.0, 0.7, 0.5
# Enough to choose a turned part's end view over a second side view, but not to add it.
_END_VIEW = 0.3
_POOR = 0.7
_MOST_VIEWS, _PLANES_TRIED, _AUXILIARIES_TRIED = 8, 4, 6


def frame_of(scheme: Scheme) -> Floats:
    """The axes to draw a part in. A turned one lies as in a lathe, and one that is tilted is set square."""
    if scheme.turned:
        axis = _axis_of(scheme.turned)
        up = next((way for way in ((0.0, 0.0, 1.0), (1.0, 0.0, 0.0)) if abs(dot(way, axis)) < SMOOTH), None)
        up = up or perpendiculars(axis)[0]
        return np.array([axis, cross(up, axis), up])
    return np.array(scheme.axes)


def _axis_of(line: CentreLine) -> Vec:
    return upward(unit(subtract(line.end, line.start)))


class Chooser:
    def __init__(self, subject: Subject, scheme: Scheme, frame: Floats) -> None:
        (self._body,), self._scheme, self._frame = subject.bodies, scheme, frame
        self._dimensions = [dimension for dimension in scheme.dimensions if dimension.points]
        self.sight = Sight(subject, scheme.centre_lines)
        self._shown: dict[View, list[Shown | None]] = {}
        self._worth: dict[View, Floats] = {}

    def shown_in(self, view: View) -> list[Shown | None]:
        if view not in self._shown:
            self._shown[view] = [self.sight.show(dimension, view) for dimension in self._dimensions]
        return self._shown[view]

    def choose(self, given: Sequence[View], may_cut: bool, can_draw: Callable[[View], bool]) -> list[View]:
        """The views to draw, besides the sections that are `given`."""
        plain = [view_from(name, self._frame) for name in PLACES]
        options = [*plain, *self._auxiliaries(plain), *(self._sections(plain) if may_cut else ())]
        while True:
            # A section that leaves little of the part can't stand for its main view.
            fronts = [view for view in options if view.name == "front" and (view.cut is None or self._shows_most(view))]
            if self._scheme.turned and not given:
                fronts = [
                    view for view in fronts if view.cuts_through(self._scheme.turned.start) and self._hollow
                ] or fronts
            choices = [self._grown([*given, front], options) for front in fronts]
            best = max(choices, key=self._value)[len(given) :]
            if not (failed := [view for view in best if view.cut is not None and not can_draw(view)]):
                return best
            options = [view for view in options if view not in failed]

    def assign(self, views: Sequence[View]) -> tuple[dict[View, list[Shown]], list[Dimension]]:
        """Each view's dimensions, and those that none can show."""
        assigned: dict[View, list[Shown]] = {view: [] for view in views}
        left = []
        for index, dimension in enumerate(self._dimensions):
            options = [(view, shown) for view in views if (shown := self.shown_in(view)[index])]
            if options:
                view, shown = max(options, key=lambda option: round(option[1].quality, 2))
                assigned[view].append(shown)
            else:
                left.append(dimension)
        return assigned, left

    def _shows_most(self, section: View) -> bool:
        mesh = self._body.mesh()
        depths = (mesh.vertices @ section.toward)[mesh.triangles]
        left = section.flat(mesh.vertices[mesh.triangles[depths.min(axis=1) < section.cut]])
        whole = section.flat(mesh.vertices)
        return bool(np.ptp(left.real) * np.ptp(left.imag) > 0.5 * np.ptp(whole.real) * np.ptp(whole.imag))

    @cached_property
    def _hollow(self) -> bool:
        axis = self._scheme.turned
        assert axis
        shares = np.linspace(0.01, 0.99, 15)[:, None]
        return not all(self._body.contains((axis.start + shares * np.subtract(axis.end, axis.start)).tolist()))

    def _grown(self, views: list[View], options: Sequence[View]) -> list[View]:
        while len(views) < _MOST_VIEWS:
            best = max((view for view in options if view not in views), key=lambda view: self._value([*views, view]))
            if self._value([*views, best]) <= self._value(views):
                break
            views = [*views, best]
        return views

    def _value(self, views: Sequence[View]) -> float:
        sections = [view for view in views if view.cut is not None]
        cost = sum(_COSTS[view.name] for view in views) + _SECTION_COST * len(sections) ** 1.6
        cost += 0.6 * (len(sections) == len(views))
        # A second view from one side has no place beside the others.
        cost += 0.3 * (len(views) - len({view.axes for view in views}))
        for section in sections:
            cost += 2.0 * (not any(view.across(section.axes[2]) for view in views))
        if not self._scheme.turned:
            cost += 2.0 * (not any(view.across(views[0].axes[2]) for view in views))
        return float(np.max([self._worth_of(view) for view in views], axis=0).sum() - cost)

    def _worth_of(self, view: View) -> Floats:
        """What the view gives to each thing that should be seen."""
        if view not in self._worth:
            worth = [
                (_SHOWN + shown.quality) * (0.5 if shown.dimension.auxiliary else 1) if shown else 0.0
                for shown in self.shown_in(view)
            ]
            for hole in self._deep_holes:
                through = any(view.cuts_through(place[0]) for place in (hole.points, *hole.others[:200]))
                worth.append(_CUT_OPEN * (through and view.across(hole.direction)))
            for table in self._scheme.tables:
                worth.append(
                    _SHOWN * view.along(table.view) * (2 if view.toward @ table.view > 0 else 1) * (view.cut is None)
                )
            # A shape that is left to the model must at least be seen from its broad side.
            worth.append(_SHOWN * (bool(self._scheme.unfixed) and view.along(self._broad_side)))
            turned = self._scheme.turned
            telling = view.along(_axis_of(turned)) if turned else self.sight.shows_profile(view)
            self._worth[view] = np.array([*worth, (_END_VIEW if turned else _PROFILE) * telling])
        return self._worth[view]

    @cached_property
    def _broad_side(self) -> Vec:
        """The axis along which the most of the part's surface is seen."""
        return as_vec(self._frame[np.abs(self._body.mesh().area_vectors @ self._frame.T).sum(axis=0).argmax()])

    @cached_property
    def _deep_holes(self) -> list[Dimension]:
        """Holes whose inside a section would explain: the stepped, the blind, and the bores."""
        middle = sorted(subtract(*self._body.bounds[::-1]))[1]
        holes = (dimension for dimension in self._dimensions if dimension.kind == "hole")
        return [hole for hole in holes if hole.wording.has_depth or hole.value > 0.35 * middle]

    def _best(self, views: Sequence[View]) -> Iterator[tuple[Dimension, float]]:
        for index, dimension in enumerate(self._dimensions):
            yield (
                dimension,
                max((shown.quality for view in views if (shown := self.shown_in(view)[index])), default=0.0),
            )

    def _auxiliaries(self, plain: Sequence[View]) -> list[View]:
        wanted: Counter[Vec] = Counter(table.view for table in self._scheme.tables)
        for dimension, quality in self._best(plain):
            if not quality or (dimension.kind == "hole" and quality < _POOR):
                ways = [dimension.direction] if dimension.kind != "linear" else perpendiculars(dimension.direction)
                wanted.update(as_vec(np.round(way, 9)) for way in ways)
        views = (view_from(way, self._frame) for way, _ in wanted.most_common(_AUXILIARIES_TRIED))
        return [view for view in views if not view.name]

    def _sections(self, plain: Sequence[View]) -> Iterator[View]:
        """Planes through the middle, and through the most things that are out of sight."""
        wanted = [*(dimension for dimension, quality in self._best(plain) if quality < _POOR), *self._deep_holes]
        for view in plain[:3]:
            low, high = self._body.reach(view.axes[2])
            turned = self._scheme.turned
            middle = dot(view.axes[2], turned.start) if turned and view.name != "right" else (low + high) / 2
            votes = Counter({round(middle, 6): 2} if wanted or turned else {})
            for dimension in wanted:
                votes.update({round(level, 6) for level in _levels(dimension, view)})
            flats = (face.analytic for face in self._body.topology.brep_faces if face.analytic.kind == "plane")
            taken = np.array([low, high, *(view.toward @ flat.origin for flat in flats if view.along(flat.axis))])
            clear = {level: np.abs(taken - level).min() > 10 * CLEARANCE for level in votes}
            levels = [level for level in votes if clear[level] or abs(level - middle) < CLEARANCE]
            levels.sort(key=lambda level: (-votes[level], abs(level - middle), level))
            yield from (view._replace(cut=level + 0.0) for level in levels[:_PLANES_TRIED] if low < level < high)


def _levels(dimension: Dimension, view: View) -> list[float]:
    """Where along the line of sight a section would pass through what a dimension measures."""
    if dimension.kind == "linear":
        ends = [np.array(end) @ view.toward for end in dimension.ends] if view.across(dimension.direction) else []
        return [float(end.min() + end.max()) / 2 for end in ends]
    true = view.along if dimension.kind in ("radius", "angle") else view.across
    places = (dimension.points, *dimension.others[:50]) if true(dimension.direction) else ()
    return [float(view.toward @ place[0]) for place in places]
