"""A drawing as DXF (AutoCAD 2010), in millimetres.

The main views are full size in model space, and the border and the lettering are scaled to suit, so that a CAD program
measures what the dimensions say. Further sheets stand to the right.
"""

from __future__ import annotations

import cmath
import re
from collections.abc import Sequence
from io import StringIO
from math import degrees, pi
from typing import Any

import shapely
from ezdxf.document import Drawing
from ezdxf.enums import TextEntityAlignment
from ezdxf.filemanagement import new
from ezdxf.lldxf import const
from ezdxf.units import MM

from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.formats.drawing.lettering import FONT_FILE, LOOKALIKES
from pacdsl.runtimes.formats.drawing.sheet import (
    ARROW_LENGTH,
    PENS,
    TEXT_HEIGHT,
    Arc,
    Hatch,
    Mark,
    Measure,
    Path,
    Sheet,
    Text,
)

_STYLE = "PACDSL"
_BETWEEN_SHEETS = 20.0
_TYPES = {
    "linear": const.DIM_LINEAR,
    "ordinate": const.DIM_ORDINATE,
    "radius": const.DIM_RADIUS,
    "diameter": const.DIM_DIAMETER,
    "angle": const.DIM_ANGULAR_3P,
}


def encode(sheets: Sequence[Sheet]) -> bytes:
    document = new("R2010", units=MM)
    document.header["$LWDISPLAY"] = 1
    document.styles.add(_STYLE, font=FONT_FILE)
    for name, pen in PENS.items():
        if pen.dashes:
            pattern = [dash * (-1) ** index for index, dash in enumerate(pen.dashes)]
            document.linetypes.add(name.upper(), [sum(pen.dashes), *pattern])
        linetype = name.upper() if pen.dashes else "Continuous"
        document.layers.add(name.upper(), linetype=linetype, lineweight=round(pen.width * 100))
    left = height = 0.0
    for number, sheet in enumerate(sheets, start=1):
        plotter = _Plotter(document, sheet, left, f"SHEET{number}")
        for mark in sheet.marks:
            plotter.draw(document.modelspace(), mark)
        left += (sheet.size.real + _BETWEEN_SHEETS) / sheet.scale
        height = max(height, sheet.size.imag / sheet.scale)
    document.modelspace().reset_extents((0, 0, 0), (left, height, 0))
    document.set_modelspace_vport(height * 1.1, (sheets[0].size.real / sheets[0].scale / 2, height / 2))
    stream = StringIO()
    document.write(stream)
    return document.encode(stream.getvalue())


def _literal(text: str) -> str:
    """The text, with nothing left in it that a CAD program would take for a code or a field."""
    text = re.sub(r"%{2,}|%(?=<)", lambda found: "%%%" * len(found[0]), text.translate(LOOKALIKES))
    return re.sub(r"\\(?=[UuMm]\+)", r"\\U+005C", text).replace("^", "^ ")


class _Plotter:
    def __init__(self, document: Drawing, sheet: Sheet, left: float, style: str) -> None:
        self._document, self._left, self._style = document, left, style
        self._factor = 1 / sheet.scale
        sizes = {"dimscale": self._factor, "dimtxt": TEXT_HEIGHT, "dimasz": ARROW_LENGTH, "dimexo": 1.0, "dimexe": 1.5}
        numbers = {"dimlfac": 1 / LENGTH_UNITS[sheet.unit], "dimdec": 3, "dimzin": 8, "dimdsep": ord(".")}
        document.dimstyles.add(style, dxfattribs={**sizes, **numbers, "dimtad": 1, "dimtxsty": _STYLE})

    def _at(self, point: complex) -> tuple[float, float]:
        return self._left + point.real * self._factor, point.imag * self._factor

    def draw(self, space: Any, mark: Mark) -> None:
        if isinstance(mark, Measure):
            self._dimension(space, mark)
            return
        style: dict[str, Any] = {"layer": mark.pen.upper()}
        if PENS[mark.pen].dashes:
            style["ltscale"] = self._factor
        if isinstance(mark, Text):
            text = space.add_text(_literal(mark.text), height=mark.height * self._factor, dxfattribs=style)
            text.dxf.style, text.dxf.rotation = _STYLE, degrees(cmath.phase(mark.heading))
            # Fitted between its ends, the text keeps its place in whatever font the reader has.
            end = mark.at + mark.heading * mark.width
            text.set_placement(self._at(mark.at), self._at(end), TextEntityAlignment.FIT)
        elif isinstance(mark, Hatch):
            self._hatch(space.add_hatch(dxfattribs=style), mark)
        elif isinstance(mark, Arc) and mark.whole:
            space.add_circle(self._at(mark.centre), mark.radius * self._factor, style)
        elif isinstance(mark, Arc):
            angles = degrees(mark.start), degrees(mark.start + mark.sweep) % 360
            space.add_arc(self._at(mark.centre), mark.radius * self._factor, *angles, dxfattribs=style)
        else:
            self._path(space, mark, style)

    def _path(self, space: Any, mark: Path, style: dict[str, Any]) -> None:
        points = [self._at(point) for point in mark.points.tolist()]
        if mark.filled:
            space.add_solid(points, style)
        elif len(points) == 2:
            space.add_line(*points, style)
        else:
            space.add_lwpolyline(points, dxfattribs={**style, "flags": const.LWPOLYLINE_PLINEGEN})

    def _hatch(self, hatch: Any, mark: Hatch) -> None:
        step = cmath.rect(mark.spacing * self._factor, mark.angle + pi / 2)
        hatch.set_pattern_fill("_USER", color=const.BYLAYER, pattern_type=0, definition=[])
        hatch.set_pattern_definition([[degrees(mark.angle), (0, 0), (step.real, step.imag), []]])
        hatch.dxf.pattern_angle, hatch.dxf.pattern_scale = degrees(mark.angle), abs(step)
        for polygon in shapely.get_parts(mark.region):
            for number, ring in enumerate(shapely.get_rings(polygon)):
                points = [self._at(complex(x, y)) for x, y in ring.coords[:-1]]
                hatch.paths.add_polyline_path(points, flags=0 if number else const.BOUNDARY_PATH_EXTERNAL)

    def _dimension(self, space: Any, measure: Measure) -> None:
        """A DIMENSION entity, whose block holds the marks just as the other formats draw them."""
        block = self._document.blocks.new_anonymous_block("D")
        for mark in measure.marks:
            self.draw(block, mark)
        texts = [mark for mark in measure.marks if isinstance(mark, Text)]
        first, second, *rest = map(self._at, measure.points.tolist())
        kind = _TYPES[measure.kind] | const.DIM_BLOCK_EXCLUSIVE
        if measure.kind == "linear":
            angle = degrees(cmath.phase(measure.heading))
            places = {"defpoint": rest[0], "defpoint2": first, "defpoint3": second, "angle": angle}
        elif measure.kind == "ordinate":
            kind |= const.DIM_ORDINATE_TYPE if abs(measure.heading.real) > 0.5 else 0
            places = {"defpoint": first, "defpoint2": second, "defpoint3": rest[0]}
        elif measure.kind == "angle":
            places = {"defpoint": rest[1], "defpoint2": second, "defpoint3": rest[0], "defpoint4": first}
        else:
            start = first if measure.kind == "radius" else self._at(2 * measure.points[0] - measure.points[1])
            places = {"defpoint": start, "defpoint4": second}
        words = "\\P".join(text.text.translate(LOOKALIKES) for text in texts)
        middle = self._at(complex(texts[0].points.mean()))
        about = {"layer": "DIMENSIONS", "dimstyle": self._style, "geometry": block.name, "dimtype": kind}
        entity = space.new_entity("DIMENSION", {**about, **places, "text": words, "text_midpoint": middle})
        entity.dxf.dimtype |= const.DIM_USER_LOCATION_OVERRIDE
