"""One view in its frame, with its name, its dimensions, and its axes or rulers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.formats.picture.annotations import RULER_HEIGHT, Overlay, figure, measured_edges, ruler_width
from pacdsl.runtimes.formats.picture.camera import axes_of, is_square
from pacdsl.runtimes.formats.picture.choices import Section, View
from pacdsl.runtimes.formats.picture.layout import Box, Footprint, size_of
from pacdsl.runtimes.formats.picture.painter import paint
from pacdsl.runtimes.formats.picture.stage import Stage
from pacdsl.runtimes.formats.picture.strokes import image_of
from pacdsl.runtimes.geometry.arrays import Floats, as_vec

# A frame with a side shorter than this has no room for labels.
_LEAST_LABELLED = 130
_BARE_MARGIN = 0.05


class CloseUp(NamedTuple):
    """Fills each view with the ball of this radius, in mm."""

    centre: Vec
    radius: float


class Shot(NamedTuple):
    """What one frame shows. `name` is in ASCII, and is by default that of the view."""

    view: View
    section: Section | None = None
    close_up: CloseUp | None = None
    name: str | None = None
    hidden_lines: bool = False


class Lettering(NamedTuple):
    """`zoom` is the size of text and lines, as a multiple of the usual."""

    unit: str
    zoom: float
    bare: bool
    rulers: bool


class Panel:
    """`stage` is already cut by the shot's section. `bounds` are those of the whole model."""

    def __init__(self, shot: Shot, stage: Stage, bounds: tuple[Vec, Vec], lettering: Lettering) -> None:
        self._shot, self._stage, self._lettering = shot, stage, lettering
        self._axes = axes_of(shot.view)
        self.square = is_square(self._axes)
        self._ruled = lettering.rulers and self.square
        low, high = (as_vec(stage.points.min(axis=0)), as_vec(stage.points.max(axis=0))) if shot.section else bounds
        # A size that the section has shortened is not the model's.
        whole = np.isclose(np.subtract(high, low), np.subtract(bounds[1], bounds[0]), rtol=5e-3)
        low, high = (as_vec(np.where(whole, exact, left)) for exact, left in zip(bounds, (low, high), strict=True))
        edges = [] if shot.close_up else measured_edges(self._axes, low, high)
        self._edges = [edge for edge in edges if whole[np.ptp(edge.ends, axis=0).argmax()]]
        if shot.close_up:
            self._middle, reach = np.array(shot.close_up.centre, float), np.full(2, shot.close_up.radius)
        else:
            seen = stage.points @ self._axes.T
            near, far = seen.min(axis=0), seen.max(axis=0)
            # A line seen end on has no width or height of its own.
            reach = np.maximum((far - near)[:2], 0.05 * max(float((far - near).max()), 1e-6)) / 2
            self._middle = (near + far) / 2 @ self._axes
        self._corners = np.array([-reach, reach])
        self.footprint = self._plain(0) if lettering.bare else self._labelled()

    def _plain(self, margin: float) -> Footprint:
        return Footprint(self._corners, np.full((2, 2), -margin), np.full((2, 2), margin))

    def _labelled(self) -> Footprint:
        unit, zoom = self._lettering[:2]
        marks: list[tuple[Floats, Floats, Floats]] = [(corner, np.zeros(2), np.zeros(2)) for corner in self._corners]
        for edge in self._edges:
            ends = (edge.ends - self._middle) @ self._axes[:2].T
            marks += [(end, edge.witness * 25 * zoom, np.zeros(2)) for end in ends]
            marks.append((ends.mean(axis=0), *edge.label_box(unit, zoom)))
        places, offsets, halves = map(np.array, zip(*marks, strict=True))
        if self._ruled:
            left, bottom = ruler_width(self._axes, self._middle, unit) + 12, RULER_HEIGHT + 10
        else:
            left, bottom = (46, 16) if self.square else (30, 30)
        before, after = np.array([(left, 34), (16 if self.square else 30, bottom)]) * zoom
        return Footprint(places, offsets - halves - before, offsets + halves + after)

    def _fitted(self, box: Box) -> Footprint:
        """The labels are given up where they would leave little room for the model."""
        side, plain = min(size_of(box)), self._plain(0 if self._shot.close_up else _BARE_MARGIN * min(size_of(box)))
        roomy = (
            side >= _LEAST_LABELLED * self._lettering.zoom and self.footprint.scale_in(box) > plain.scale_in(box) / 8
        )
        return self.footprint if roomy and not self._lettering.bare else plain

    def scale_in(self, box: Box) -> float:
        return self._fitted(box).scale_in(box)

    def draw(self, box: Box, scale: float, *, named: bool, sunny: bool) -> Image.Image:
        (unit, zoom, *_), shot, footprint = self._lettering, self._shot, self._fitted(box)
        camera = footprint.camera(self._axes, self._middle, box, scale)
        large = math.prod(camera.size) > (520 * zoom) ** 2
        pen = max(0.9, zoom * (1.3 if large else 1.0))
        sunny = sunny and not (self.square or shot.close_up or shot.hidden_lines)
        image = image_of(paint(self._stage, camera, pen, hidden_lines=shot.hidden_lines, sunny=sunny))
        if footprint is self.footprint:
            overlay = Overlay(image, zoom)
            if self._ruled:
                overlay.rulers(camera, unit)
            overlay.dimensions(camera, self._edges, unit)
            if not self._ruled:
                overlay.axes(camera, 38 if large and not self.square else 20)
            if named:
                overlay.name(shot.name or _name(shot.view))
        return image


def _name(view: View) -> str:
    if isinstance(view, str):
        return view.upper().replace("ISO", "ISOMETRIC").replace("-", ", ")
    return "FROM " + triple(view)


def triple(values: Sequence[float], unit: str = "mm") -> str:
    return "(" + ", ".join(signed(value, unit) for value in values) + ")"


def signed(value: float, unit: str) -> str:
    return ("-" if value < -1e-6 else "") + figure(abs(value), unit)
