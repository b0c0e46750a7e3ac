"""The strokes in the model space of a DXF file."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ezdxf.document import Drawing
from ezdxf.filemanagement import dxf_stream_info
from ezdxf.lldxf.encoding import decode_dxf_unicode
from ezdxf.lldxf.repair import tag_reorder_layer
from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader, tag_compiler
from ezdxf.math import Matrix44, Vec3
from ezdxf.xclip import XClip

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import NESTING, OPERATIONS
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.cadquery.importers.drawings.dxf_curves import AREAS, CURVES, boundaries_of, curve_of, width_of
from pacdsl.runtimes.cadquery.importers.drawings.strokes import WIDEST_PEN, Look, Stroke, closes, look_of
from pacdsl.runtimes.occt.curves.segments import Ruler, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment

_SURVEY_FOOT = 1_200_000 / 3937
# Millimetres in each unit of $INSUNITS. ezdxf's own table is rounded, and lacks six of them.
_UNITS = (
    *(1.0, 25.4, 304.8, 1_609_344.0, 1.0, 10.0, 1e3, 1e6, 25.4e-6, 25.4e-3, 914.4, 1e-7, 1e-6, 1e-3, 100.0, 1e4, 1e5),
    *(1e12, 1.495978707e14, 9.4607304725808e18, 3.0856775814914e19),
    *(_SURVEY_FOOT, _SURVEY_FOOT / 12, _SURVEY_FOOT * 3, _SURVEY_FOOT * 5280),
)
_ANNOTATION = re.compile(
    r"M?TEXT|RTEXT|ARCALIGNEDTEXT|ATTDEF|ATTRIB|\w*DIMENSION|(M|MULTI)?LEADER|TOLERANCE|ACAD_TABLE|POINT|RAY|XLINE"
    r"|VIEWPORT|IMAGE|WIPEOUT|\w+UNDERLAY|\w+REFERENCE|OLE2?FRAME|LIGHT|SUN|SEQEND|POSITIONMARKER"
)
# Standard linetypes, for files that use them without defining them.
_CHAIN_LINES = re.compile(r"cent(er|re)|phantom|dashdot|divide|border")
_DASHED_LINES = re.compile(r"dash|hidden|dot")


class _Within(NamedTuple):
    """What the entities of a block take from the reference that places it."""

    matrix: Matrix44
    layer: str = "0"
    linetype: str = "continuous"
    frozen: frozenset[str] = frozenset()
    depth: int = 0


def dxf_strokes(file: Path) -> list[Stroke]:
    try:
        drawing, unit = _read(file)
        strokes = list(_Reader(drawing, file.name).strokes(drawing.modelspace(), _Within(Matrix44.scale(unit))))
        on_paper = any(entity.dxftype() in CURVES for layout in drawing.layouts for entity in layout)
    except (Fault, MemoryError):
        raise
    # A damaged file makes ezdxf raise nearly anything.
    except Exception as failure:
        raise _unreadable(file.name, str(failure).strip()) from None
    if on_paper and not strokes:
        raise Fault("bad-geometry-file", f"`{file.name}` is drawn only in paper space", "move it to model space")
    return strokes


def _read(file: Path) -> tuple[Any, float]:
    """The drawing, and its unit in mm. ezdxf's `recover` isn't used, since it discards and guesses in silence."""
    data = file.read_bytes().removeprefix(codecs.BOM_UTF8)
    if re.match(rb"AC\d{4}\0", data):
        raise Fault("bad-geometry-file", f"`{file.name}` is a DWG file", "save it as DXF")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Fault("bad-geometry-file", f"`{file.name}` is saved as UTF-16, which DXF never is", "save it as UTF-8")
    if data.startswith(b"AutoCAD Binary DXF"):
        tags = list(tag_compiler(binary_tags_loader(data)))
    else:
        # ezdxf takes spaces after a name as part of it, and then passes over the entity.
        data = b"\n".join(map(bytes.rstrip, data.strip().splitlines())) + b"\n"
        encoding = dxf_stream_info(io.StringIO(data.decode(errors="ignore"))).encoding
        text = io.StringIO(data.decode(encoding, "replace"))
        tags = list(tag_compiler(tag_reorder_layer(ascii_tags_loader(text))))
    # ezdxf gives a file with no header one that says metres.
    units = next(
        (tags[index + 1].value for index, tag in enumerate(tags) if tag.code == 9 and tag.value == "$INSUNITS"), 0
    )
    if units not in range(len(_UNITS)):
        raise Fault("bad-geometry-file", f"`{file.name}` has an unknown unit: $INSUNITS is {units}", "set its units")
    return Drawing.from_tags(tags), _UNITS[int(units)]


def _unreadable(name: str, reason: str) -> Fault:
    if lacking := re.search(r"missing '(\w+)' subclass in (\w+)", reason):
        message = f"a {lacking[2]} in `{name}` lacks the subclass marker `100 {lacking[1]}`, which DXF requires"
        return Fault("bad-geometry-file", message, "add the marker, or write it as a POLYLINE or as LINEs")
    reason = "it is cut short" if not reason or "missing E" in reason else ascii(reason[:200])[1:-1]
    return Fault("bad-geometry-file", f"`{name}` isn't a whole DXF file: {reason}", "export it again")


class _Reader:
    def __init__(self, drawing: Any, name: str) -> None:
        self.name, self.count = name, 0
        self.layers = {layer.dxf.name.casefold(): layer for layer in drawing.layers}
        self.looks: dict[str, Look] = {}
        for linetype in drawing.linetypes:
            pattern = [tag.value for tag in linetype.pattern_tags.tags if tag.code == 49]
            dashes = [length for length in pattern if length >= 0] if min(pattern, default=0) < 0 else []
            if pattern:
                self.looks[linetype.dxf.name.casefold()] = look_of(dashes)

    def strokes(self, entities: Iterable[Any], within: _Within) -> Iterator[Stroke]:
        for entity in entities:
            self._spend(1, within.depth)
            kind = entity.dxftype()
            if _ANNOTATION.fullmatch(kind):
                continue
            if not entity.dxf.is_supported("layer"):
                layer = entity.graphic_properties().get("layer", "0") if hasattr(entity, "graphic_properties") else "0"
                yield Stroke([], (layer,), self._hiding(layer, within), fault=self._refusal(kind, layer))
            elif not entity.dxf.invisible:
                yield from self._strokes_of(entity, within)

    def _spend(self, count: int, depth: int) -> None:
        self.count += count
        if self.count > OPERATIONS or depth > NESTING:
            message = f"`{self.name}` has over {OPERATIONS:,} entities, or blocks nested over {NESTING} deep"
            raise Fault("limit", message, "export only the part")

    def _hiding(self, name: str, within: _Within) -> frozenset[str]:
        layer = self.layers.get(name.casefold())
        hidden = layer is not None and (layer.is_off() or layer.is_frozen() or not layer.dxf.plot)
        return within.frozen | {decode_dxf_unicode(name)} if hidden or name.casefold() == "defpoints" else within.frozen

    def _look(self, linetype: str) -> Look:
        by_name: Look = (
            "chain" if _CHAIN_LINES.match(linetype) else "dashed" if _DASHED_LINES.match(linetype) else "line"
        )
        return by_name if by_name != "line" else self.looks.get(linetype, "line")

    def _strokes_of(self, entity: Any, within: _Within) -> Iterator[Stroke]:
        kind, dxf = entity.dxftype(), entity.dxf
        name = within.layer if dxf.layer == "0" else dxf.layer
        layer, linetype = self.layers.get(name.casefold()), dxf.linetype.casefold()
        if linetype == "bylayer":
            linetype = "continuous" if layer is None else layer.dxf.linetype.casefold()
        elif linetype == "byblock":
            linetype = within.linetype
        shown = decode_dxf_unicode(name if layer is None else layer.dxf.name)
        stroke = Stroke([], (shown,), self._hiding(name, within), self._look(linetype))
        if kind == "INSERT":
            # A layer that is only off hides just the entities of the block that take its layer.
            frozen = stroke.hidden_by if layer is not None and layer.is_frozen() else within.frozen
            yield from self._placed(entity, stroke, _Within(within.matrix, name, linetype, frozen, within.depth + 1))
            return
        try:
            if kind == "POLYLINE" and (entity.is_poly_face_mesh or entity.is_polygon_mesh):
                yield from self.strokes(entity.virtual_entities(), within)
            elif kind in CURVES:
                segments = curve_of(entity, within.matrix)
                self._spend(max(len(segments) - 1, 0), 0)
                width = width_of(entity) * within.matrix.ux.magnitude
                if segments:
                    yield stroke._replace(segments=segments, fault=self._too_wide(segments, width, shown))
            elif kind not in AREAS:
                yield stroke._replace(fault=self._refusal(kind, shown, f" (handle {dxf.handle})"))
            elif not _is_arrowhead(entity):
                for boundary in filter(None, boundaries_of(entity, within.matrix)):
                    yield stroke._replace(segments=boundary, look="shading")
        except (Fault, MemoryError):
            raise
        # Both ezdxf and OpenCASCADE have many ways to refuse numbers that make no curve.
        except Exception:
            message = (
                f"a {kind} (handle {dxf.handle}) on layer `{shown}` of `{self.name}` has numbers that make no curve"
            )
            yield stroke._replace(fault=Fault("bad-geometry-file", message, "draw it again, or delete it"))

    def _placed(self, insert: Any, stroke: Stroke, within: _Within) -> Iterator[Stroke]:
        block, clip = insert.block(), XClip(insert)
        if block is None or (block.block.is_xref and not len(block)):
            trouble, hint = "isn't in the file", "bind external references before you export"
        elif clip.has_clipping_path and clip.is_clipping_enabled:
            trouble, hint = "is clipped", "explode it and trim it"
        else:
            self._spend(insert.mcount - 1, within.depth)
            for copy in insert.multi_insert() if insert.mcount > 1 else [insert]:
                yield from self.strokes(block, within._replace(matrix=copy.matrix44() @ within.matrix))
            return
        place = within.matrix.transform(insert.ocs().to_wcs(insert.dxf.insert)).xyz
        message = f"the block `{insert.dxf.name}` at {show_point(place[:2])} in `{self.name}` {trouble}"
        yield stroke._replace(fault=Fault("bad-geometry-file", message, hint, place=place))

    def _refusal(self, kind: str, layer: str, which: str = "") -> Fault:
        message = f"`{self.name}` has a {kind}{which} on layer `{layer}`, which can't be read as curves"
        return Fault(
            "bad-geometry-file", message, "explode it into lines and arcs, or leave its layer out with `layer=`"
        )

    def _too_wide(self, segments: list[CurveSegment], width: float, layer: str) -> Fault | None:
        if not width:
            return None
        length = Ruler(segments).length
        # A doughnut is a closed polyline that is wide for its length, however small it is.
        if width <= length / 400 or (width <= WIDEST_PEN and (width < length / 20 or not closes(segments))):
            return None
        place = start_of(segments[0])
        return Fault(
            "unclear-drawing",
            f"the polyline at {show_point(place[:2])} on layer `{layer}` of `{self.name}` is {show_length(width)} "
            "wide, so the outline could be its middle or its edges",
            "set its width to 0, or draw its edges",
            place=place,
        )


def _is_arrowhead(entity: Any) -> bool:
    """Whether it is the slender filled triangle that is left of an exploded dimension."""
    corners = [Vec3(corner).xyz for corner in entity.wcs_vertices()] if entity.dxftype() == "SOLID" else []
    if len(corners) != 3:
        return False
    base, side, longest = np.sort(np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1))
    return bool(base < 0.6 * side and longest < 1.01 * side)
