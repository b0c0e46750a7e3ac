"""A drawing as SVG, at the size of its paper. Its sheets are one below another, with a group for each pen."""

from __future__ import annotations

import cmath
from collections.abc import Sequence
from math import degrees, pi

from pacdsl.runtimes.formats import markup
from pacdsl.runtimes.formats.drawing.lettering import CAPITAL, FAMILY, LOOKALIKES
from pacdsl.runtimes.formats.drawing.sheet import PENS, Arc, Path, Sheet, Text, by_pen, dashes_of


def encode(sheets: Sequence[Sheet]) -> bytes:
    width, height = max(sheet.size.real for sheet in sheets), sum(sheet.size.imag for sheet in sheets)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}mm" height="{height:g}mm" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="\'{FAMILY}\', Verdana, sans-serif" stroke-linejoin="round">',
        f"<title>{markup.text(sheets[0].title)}</title>",
        f'<rect width="{width:g}" height="{height:g}" fill="#fff"/>',
    ]
    bottom = 0.0
    for sheet in sheets:
        bottom += sheet.size.imag
        lines.append(f'<g class="sheet" transform="translate(0 {bottom:g})">')
        for pen, marks in by_pen(sheet.marks).items():
            cap = "butt" if PENS[pen].dashes else "round"
            style = f'fill="none" stroke="#000" stroke-width="{PENS[pen].width}" stroke-linecap="{cap}"'
            lines += [f'<g class="{pen}" {style}>', *map(_element, marks), "</g>"]
        lines.append("</g>")
    return "\n".join([*lines, "</svg>\n"]).encode()


def _place(point: complex) -> str:
    return f"{point.real:.3f} {-point.imag:.3f}"


def _element(mark: Path | Arc | Text) -> str:
    if isinstance(mark, Text):
        angle = degrees(cmath.phase(mark.heading))
        turn = f' transform="rotate({-angle:.3f} {_place(mark.at)})"' if abs(angle) > 1e-6 else ""
        # With its length given, the text keeps its place in whatever font the reader has.
        return (
            f'<text x="{mark.at.real:.3f}" y="{-mark.at.imag:.3f}" font-size="{mark.height / CAPITAL:.3f}" '
            f'textLength="{mark.width:.3f}" lengthAdjust="spacingAndGlyphs" fill="#000" stroke="none"{turn}>'
            f"{markup.text(mark.text.translate(LOOKALIKES))}</text>"
        )
    dashes = dashes_of(mark)
    style = f' stroke-dasharray="{" ".join(map(str, dashes))}"' if dashes else ""
    if isinstance(mark, Path):
        style += ' fill="#000" stroke="none"' * mark.filled
        return f'<path d="M{"L".join(map(_place, mark.points.tolist()))}"{style}/>'
    if mark.whole:
        return f'<circle cx="{mark.centre.real:.3f}" cy="{-mark.centre.imag:.3f}" r="{mark.radius:.3f}"{style}/>'
    start, end = (mark.centre + cmath.rect(mark.radius, angle) for angle in (mark.start, mark.start + mark.sweep))
    radius = f"{mark.radius:.3f}"
    return f'<path d="M{_place(start)}A{radius} {radius} 0 {int(mark.sweep > pi)} 0 {_place(end)}"{style}/>'
