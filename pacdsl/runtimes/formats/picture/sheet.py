"""A page of views, with its title and its legend."""

from __future__ import annotations

import math
from collections.abc import Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.model import Model, bounds_of
from pacdsl.runtimes.formats.picture import choices, layout
from pacdsl.runtimes.formats.picture.annotations import GREY, RULE, Overlay, figure
from pacdsl.runtimes.formats.picture.camera import axes_of, direction, is_square
from pacdsl.runtimes.formats.picture.choices import USUAL_SIZE, VIEWS, Section, View
from pacdsl.runtimes.formats.picture.legend import draw_legend, scales_of
from pacdsl.runtimes.formats.picture.panel import CloseUp, Lettering, Panel, Shot, signed, triple
from pacdsl.runtimes.formats.picture.stage import Stage
from pacdsl.runtimes.geometry.arrays import as_vec
from pacdsl.runtimes.geometry.mesh import chord_for

_HEADER = 84


def encode(model: Model) -> bytes:
    picture = model.picture or {}
    section = choices.section_in(picture, model.unit, as_vec(np.mean(bounds_of(model.items), axis=0)))
    if section:
        check_cuts(section, model)
    views, size = choices.views_in(picture), choices.size_in(picture)
    bare, hidden_lines = picture.get("bare", False), picture.get("hidden_lines", False)
    return png_bytes(render(model, views, size, section=section, bare=bare, hidden_lines=hidden_lines, shadows=True))


def png_bytes(image: Image.Image) -> bytes:
    stream = BytesIO()
    image.save(stream, "PNG", compress_level=4)
    return stream.getvalue()


def thumbnail(model: Model, size: tuple[int, int]) -> Image.Image:
    return draw(model, [Shot(usual_views(model)[0])], size, bare=True, legend=False)


def render(
    model: Model,
    views: Sequence[View] | None = None,
    size: tuple[int, int] = USUAL_SIZE,
    *,
    section: Section | None = None,
    close_up: CloseUp | None = None,
    hidden_lines: bool = False,
    **options: bool,
) -> Image.Image:
    """A view is a name in `choices.VIEWS`, or the direction from the model to the eye. `options` are as for `draw`."""
    return draw(model, shots_of(views or usual_views(model, section), section, close_up, hidden_lines), size, **options)


def shots_of(
    views: Sequence[View], section: Section | None = None, close_up: CloseUp | None = None, hidden_lines: bool = False
) -> list[Shot]:
    """Hidden lines are drawn in the views that are along an axis, or in all if there is no such view."""
    square = [is_square(axes_of(view)) for view in views]
    dashed = [hidden_lines and (along_an_axis or not any(square)) for along_an_axis in square]
    return [Shot(view, section, close_up, None, dashes) for view, dashes in zip(views, dashed, strict=True)]


def draw(
    model: Model,
    shots: Sequence[Shot],
    size: tuple[int, int],
    *,
    bare: bool = False,
    shadows: bool = False,
    rulers: bool = False,
    legend: bool = True,
) -> Image.Image:
    """`bare` leaves out the title, dimensions and axes. With `rulers`, views along an axis show their coordinates and
    each fills its frame; without, they share a scale, as on a drawing."""
    _check(shots, size)
    bounds = _bounds(model)
    # A close-up needs finer facets, up to a point: the whole model is meshed that finely.
    usual = chord_for(*bounds)
    finer = max(min((shot.close_up.radius for shot in shots if shot.close_up), default=math.inf) / 400, usual / 8)
    stage = Stage(model.items, finer if finer < usual else None)
    zoom = max(0.75, min(max(size) / 1400, min(size) / 900))
    lettering = Lettering(model.unit, zoom, bare, rulers)
    panels = [Panel(shot, stage.cut(shot.section) if shot.section else stage, bounds, lettering) for shot in shots]

    page = Image.new("RGB", size, "white")
    top = 0 if bare or size[1] < 3 * _HEADER * zoom or size[0] < 200 else round(_HEADER * zoom)
    bottom = draw_legend(page, scales_of(model.items), zoom) if legend else size[1]
    room, footprints = (0, top, size[0], bottom), [panel.footprint for panel in panels]
    if len(panels) in (3, 4) and not panels[0].square and min(size) > 200:
        boxes = layout.with_first_large(footprints, room)
    else:
        boxes = layout.shared(footprints, room, one_scale=not rulers)
    scales = [panel.scale_in(box) for panel, box in zip(panels, boxes, strict=True)]
    common = min((scale for scale, panel in zip(scales, panels, strict=True) if panel.square), default=0.0)
    for shot, panel, box, scale in zip(shots, panels, boxes, scales, strict=True):
        named = len(shots) > 1 or bool(shot.name)
        page.paste(panel.draw(box, common if panel.square and not rulers else scale, named=named, sunny=shadows), box)
        if not bare:
            page.paste(RULE, (box[0], box[1], box[2], box[1] + bool(box[1])))
            page.paste(RULE, (box[0], box[1], box[0] + bool(box[0]), box[3]))
            page.paste(RULE, (0, bottom, size[0], bottom + 1))
    if top:
        overlay = Overlay(page, zoom)
        overlay.title((24 * zoom, 16 * zoom), model.title, 24)
        overlay.text((24 * zoom, 52 * zoom), _caption(model, shots), 16, GREY)
    return page


def usual_views(model: Model, section: Section | None = None) -> list[View]:
    low, high = _bounds(model)
    if high[2] - low[2] < 1e-6:
        return ["top"]
    if not section:
        return ["iso", "front", "top", "right"]
    normal = direction(section.normal, "a section")
    corner = max(("iso", "iso-back", "iso-below"), key=lambda name: round(float(normal @ VIEWS[name]), 6))
    return [corner, facing(section)]


def facing(section: Section) -> View:
    """The view that looks straight at the cut."""
    normal = direction(section.normal, "a section")
    return next((name for name, eye in VIEWS.items() if np.allclose(eye, normal)), section.normal)


def check_cuts(section: Section, model: Model) -> None:
    """A plane that misses the model would show all of it, or nothing, under the name of a section."""
    normal = as_vec(direction(section.normal, "a section"))
    low, high = np.sort(np.multiply(_bounds(model), normal), axis=0).sum(axis=1)
    if not low < np.dot(section.point, normal) < high:
        first, last = (triple(corner, model.unit) for corner in _bounds(model))
        message = f"the section {plane_name(section, model.unit)} doesn't pass through the model"
        raise Fault("picture-invalid", message, f"the model reaches from {first} to {last}, in {model.unit}")


def plane_name(section: Section, unit: str) -> str:
    if len(axes := np.flatnonzero(np.abs(direction(section.normal, "a section")) > 1e-9)) == 1:
        return f"at {'xyz'[axes[0]]} = {signed(section.point[axes[0]], unit)} {unit}"
    return f"through {triple(section.point, unit)}, facing {triple(section.normal)}"


def _bounds(model: Model) -> tuple[Vec, Vec]:
    if not model.items:
        raise Fault("output-no-geometry", "there is nothing to draw", "`output` a shape")
    return bounds_of(model.items)


def _check(shots: Sequence[Shot], size: tuple[int, int]) -> None:
    choices.check_limits(len(shots), size)
    for close_up in (shot.close_up for shot in shots if shot.close_up):
        if not (close_up.radius > 1e-6 and all(map(math.isfinite, (*close_up.centre, close_up.radius)))):
            raise Fault("picture-invalid", "a close-up needs a place, and a radius above 0")


def _caption(model: Model, shots: Sequence[Shot]) -> str:
    sizes = [high - low for low, high in zip(*bounds_of(model.items), strict=True)]
    parts = [
        " x ".join(figure(size, model.unit) for size in (sizes if sizes[2] > 1e-6 else sizes[:2])) + f" {model.unit}"
    ]
    if len(model.items) > 1:
        parts.append(f"{len(model.items):,} objects")
    # Shots that have names say for themselves what they show.
    if not shots[0].name and (section := shots[0].section):
        parts.append(f"section {plane_name(section, model.unit)}")
    if not shots[0].name and (close_up := shots[0].close_up):
        across = f"{figure(2 * close_up.radius, model.unit)} {model.unit}"
        parts.append(f"close-up of {across} around {triple(close_up.centre, model.unit)}")
    return "   |   ".join(parts)
