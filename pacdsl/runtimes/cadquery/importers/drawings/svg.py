"""The strokes in an SVG file. The point (0, 0) of its own coordinates is the origin, and y runs up."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cssselect2
import numpy as np
from lxml import etree
from svgelements import Matrix

from pacdsl.compiler.tolerances import DRAWING_GAP
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import NESTING, OPERATIONS
from pacdsl.dsl.units import show_length
from pacdsl.runtimes.cadquery.importers.drawings.fills import WHITE
from pacdsl.runtimes.cadquery.importers.drawings.strays import STRAIGHT, straightness
from pacdsl.runtimes.cadquery.importers.drawings.strokes import WIDEST_PEN, Paint, Stroke, closes, course_of, look_of
from pacdsl.runtimes.cadquery.importers.drawings.svg_shapes import (
    SHAPES,
    Viewport,
    lengths,
    subpaths_of,
    transform_of,
    view_of,
)
from pacdsl.runtimes.cadquery.importers.drawings.svg_styles import Style, color_of, is_clear, numbers, pixels, styles_in
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.polygons import depths
from pacdsl.runtimes.occt.curves.wires import CurveSegment

_MM_IN_PIXEL = 25.4 / 96
_SVG, _INKSCAPE = "http://www.w3.org/2000/svg", "{http://www.inkscape.org/namespaces/inkscape}"
_HREF = "{http://www.w3.org/1999/xlink}href"
_INHERITED = re.compile(r"(fill|stroke)(-.*)?|color|visibility")
_GROUPS = frozenset({"svg", "g", "a", "switch", "symbol"})
_NOT_CURVES = {
    "text": "turn it into paths",
    "flowRoot": "turn it into paths",
    "image": "trace it into paths",
    "foreignObject": "draw it as paths",
}
_DRAWN = frozenset({*_GROUPS, *SHAPES, *_NOT_CURVES, "use"})


class _Within(NamedTuple):
    """What an element takes from those around it. Each of `clips` is rings, outside which nothing shows.

    A shape that is `clipping` is part of a clip path, where it counts whatever its paint is.
    """

    matrix: Matrix
    viewport: Viewport
    style: Style
    layers: tuple[str, ...] = ()
    hidden_by: frozenset[str] = frozenset()
    clips: tuple[list[Floats], ...] = ()
    depth: int = 0
    clipping: bool = False


def svg_strokes(file: Path) -> list[Stroke]:
    # Illustrator declares entities of its own. Those that name other files are never fetched.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(file.read_bytes().lstrip(), parser)
        if _tag(root) != "svg":
            raise ValueError("it has no `<svg>` element at its top")
        reader = _Reader(root, file.name)
        page = _page(reader.styles[root])
    except (etree.XMLSyntaxError, ValueError, cssselect2.SelectorError) as failure:
        reason = getattr(failure, "msg", failure)
        raise Fault("bad-geometry-file", f"`{file.name}` isn't a whole SVG file: {reason}", "export it again") from None
    return list(reader.strokes(root, page))


def _tag(element: Any) -> str:
    name = etree.QName(element)
    return str(name.localname) if name.namespace in (_SVG, None) else ""


def _page(style: Style) -> _Within:
    box = numbers(style.get("viewBox", ""))[2:]
    given = [style.get(name, "auto") for name in ("width", "height")]
    size = [None if text == "auto" or text.endswith("%") else pixels(text, 0.0) for text in given]
    if len(box) == 2 and min(box) > 0:
        scale = next((side / extent for side, extent in zip(size, box, strict=True) if side), 1.0)
        size = [side or scale * extent for side, extent in zip(size, box, strict=True)]
    # A page with no size has the one that browsers give it.
    view, viewport = view_of(style, (size[0] or 300.0, size[1] or 150.0))
    return _Within(Matrix.scale(view.a * _MM_IN_PIXEL, -view.d * _MM_IN_PIXEL), viewport, {})


class _Reader:
    def __init__(self, root: Any, name: str) -> None:
        self.root, self.name, self.count = root, name, 0
        self.styles = styles_in(root)
        self.by_id = {element.get("id"): element for element in reversed(self.styles)}
        self.has_layers = any(element.get(_INKSCAPE + "groupmode") == "layer" for element in self.styles)

    def strokes(self, element: Any, within: _Within, use: Style | None = None) -> Iterator[Stroke]:
        """`use` is the style of the `<use>` that shows this element, if one does."""
        tag, own = _tag(element), self.styles[element]
        if tag not in _DRAWN or (tag == "symbol" and not use):
            return
        self._spend(1, within.depth)
        if layer := self._layer(element):
            within = within._replace(layers=(layer, *within.layers))
        try:
            if own.get("display") == "none" or is_clear(own.get("opacity", "1")):
                if not layer:
                    return
                within = within._replace(hidden_by=within.hidden_by | {layer})
            yield from self._shown(element, tag, own, self._entered(own, within), use or {})
        except ValueError as failure:
            yield self._refused(element, within, f"can't be read: {failure}", "change it in the drawing")

    def _spend(self, count: int, depth: int) -> None:
        self.count += count
        if self.count > OPERATIONS or depth > NESTING:
            message = f"`{self.name}` has over {OPERATIONS:,} elements and segments, or nests over {NESTING} deep"
            raise Fault("limit", message, "export only the part")

    def _layer(self, element: Any) -> str | None:
        """Inkscape marks its layers. Other programs write them as named groups at the top."""
        if self.has_layers:
            is_layer = element.get(_INKSCAPE + "groupmode") == "layer"
        else:
            is_layer = _tag(element) == "g" and element.getparent() is self.root
        names = (element.get(key) for key in (_INKSCAPE + "label", "data-name", "id"))
        return next(filter(None, names), None) if is_layer else None

    def _entered(self, own: Style, within: _Within) -> _Within:
        style = within.style | {name: value for name, value in own.items() if _INHERITED.fullmatch(name)}
        matrix = transform_of(own) * within.matrix if "transform" in own else within.matrix
        within = within._replace(matrix=matrix, style=style, depth=within.depth + 1)
        if own.get("mask", "none") != "none":
            raise ValueError("it has a mask")
        if own.get("clip-path", "none") == "none":
            return within
        clip = self._target(own["clip-path"].removeprefix("url(").strip(")'\" "))
        if clip.get("clipPathUnits") == "objectBoundingBox":
            raise ValueError("it is clipped")
        placing = transform_of(self.styles[clip]) * matrix
        inner = _Within(placing, within.viewport, {}, depth=within.depth + 1, clipping=True)
        parts = [part for child in clip for part in self.strokes(child, inner)]
        if not (rings := [course_of(part.segments) for part in parts if part.segments]):
            raise ValueError("its clip path has no outline")
        return within._replace(clips=(*within.clips, rings))

    def _target(self, reference: str) -> Any:
        if not reference.startswith("#") or reference[1:] not in self.by_id:
            raise ValueError(f"it refers to `{reference[:60]}`, which isn't in the file")
        return self.by_id[reference[1:]]

    def _shown(self, element: Any, tag: str, own: Style, within: _Within, use: Style) -> Iterator[Stroke]:
        if tag in ("use", "svg", "symbol") and element is not self.root:
            within = within._replace(matrix=Matrix.translate(*lengths(own, "x y", within.viewport)) * within.matrix)
            if tag != "use":
                sized = own | {name: use[name] for name in ("width", "height") if name in use}
                width, height = lengths(sized, "width height", within.viewport, "100%")
                view, viewport = view_of(own, (width, height))
                if own.get("overflow", "hidden") not in ("visible", "auto"):
                    border = subpaths_of("rect", {"width": "100%", "height": "100%"}, within.matrix, (width, height))
                    if not border:
                        return
                    within = within._replace(clips=(*within.clips, [course_of(border[0])]))
                within = within._replace(matrix=view * within.matrix, viewport=viewport)
        if tag == "use":
            yield from self.strokes(self._target(own.get("href") or own.get(_HREF, "")), within, own)
        elif tag == "switch":
            for child in [one for one in element if _tag(one) in _DRAWN and one.get("requiredExtensions") is None][:1]:
                yield from self.strokes(child, within)
        elif tag in _GROUPS:
            for child in element:
                yield from self.strokes(child, within)
        elif within.style.get("visibility", "visible") != "visible":
            return
        elif tag in SHAPES:
            yield from self._painted(element, subpaths_of(tag, own, within.matrix, within.viewport), within)
        elif tag in ("image", "foreignObject") or "".join(element.itertext()).strip():
            yield self._refused(element, within, "isn't made of curves", f"{_NOT_CURVES[tag]}, or hide it")

    def _painted(self, element: Any, subpaths: list[list[CurveSegment]], within: _Within) -> Iterator[Stroke]:
        self._spend(max(sum(map(len, subpaths)) - 1, 0), 0)
        style = {} if within.clipping else within.style
        fill, pen = color_of(style, "fill", "black"), color_of(style, "stroke", "none")
        if not (color := pen or fill):
            return
        if any(_is_cut_by(rings, subpath) for rings in within.clips for subpath in subpaths):
            trouble = "is partly hidden by a clip path, or by the border of the `<svg>` or `<symbol>` that it is in"
            yield self._refused(element, within, trouble, "release the clip, and trim it")
            return
        # Programs that write lines for a cutter often leave the fill at its default, or make it white.
        is_open = not all(map(closes, subpaths))
        if pen and (
            fill == WHITE or (is_open and ("fill" not in style or min(map(straightness, subpaths)) > STRAIGHT))
        ):
            fill = None
        stroke = Stroke([], (*within.layers, fill or color), within.hidden_by)
        if fill:
            stroke = stroke._replace(paint=Paint(self.count, style.get("fill-rule") == "evenodd", fill, bool(pen)))
        else:
            pattern = [
                pixels(part, 1.0)
                for part in re.findall(r"[^\s,]+", style.get("stroke-dasharray", "").replace("none", ""))
            ]
            pattern *= 1 + len(pattern) % 2
            stroke = stroke._replace(look=look_of(pattern[::2] if any(pattern[1::2]) else []))
            width = pixels(style.get("stroke-width", "1").replace("hairline", "0"), 1.0)
            width *= math.sqrt(abs(within.matrix.determinant))
            if is_open and width > WIDEST_PEN and "stroke-width" in style:
                trouble = f"is a line {show_length(width)} wide, so the outline could be its middle or its edges"
                refused = self._refused(element, within, trouble, "turn its stroke into a path, or make it thin")
                stroke = stroke._replace(fault=refused.fault)
        yield from (stroke._replace(segments=subpath) for subpath in subpaths)

    def _refused(self, element: Any, within: _Within, trouble: str, hint: str) -> Stroke:
        """A stroke that raises the fault if its layer or colour is read."""
        named = f' id="{element.get("id")}"' if element.get("id") else ""
        message = f"`<{_tag(element)}{named}>` on line {element.sourceline} of `{self.name}` {trouble}"
        style = within.style | self.styles[element]
        colors = filter(None, (color_of(style, "fill", "black"), color_of(style, "stroke", "none")))
        return Stroke(
            [],
            (*within.layers, *colors) or ("none",),
            within.hidden_by,
            fault=Fault("bad-geometry-file", message, hint),
        )


def _is_cut_by(rings: list[Floats], subpath: list[CurveSegment]) -> bool:
    """Whether any of the subpath is hidden by this clip. One round the whole page is common, and hides nothing."""
    points = course_of(subpath)
    along = np.linspace(points[:-1], points[1:], 9 if len(points) < 100 else 2).reshape(-1, 2)
    corners = np.vstack(rings)
    return bool(depths(along, rings).min() < -DRAWING_GAP or depths(corners, [points]).max() > DRAWING_GAP)
