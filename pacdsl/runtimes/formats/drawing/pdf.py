"""A drawing as PDF, with a page for each sheet, and as a PNG of those pages."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO
from math import degrees, sqrt

from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from pacdsl.runtimes.formats.drawing.lettering import CAPITAL, runs_of
from pacdsl.runtimes.formats.drawing.sheet import PENS, Arc, Path, Sheet, Text, by_pen, dashes_of

_PIXELS_PER_MM, _MOST_PIXELS = 7.0, 40e6


def encode(sheets: Sequence[Sheet]) -> bytes:
    stream = BytesIO()
    canvas = Canvas(stream, invariant=True, pageCompression=True)
    canvas.setTitle(sheets[0].title)
    canvas.setCreator("pacdsl")
    canvas.setAuthor("")
    canvas.setSubject("")
    for number, sheet in enumerate(sheets):
        canvas.setPageSize((sheet.size.real * mm, sheet.size.imag * mm))
        canvas.bookmarkPage(str(number))
        canvas.addOutlineEntry(sheet.title, str(number))
        canvas.scale(mm, mm)
        canvas.setLineJoin(1)
        for pen, marks in by_pen(sheet.marks).items():
            canvas.setLineWidth(PENS[pen].width)
            canvas.setLineCap(0 if PENS[pen].dashes else 1)
            canvas.setDash()
            for mark in marks:
                if isinstance(mark, Text):
                    _write(canvas, mark)
                else:
                    _draw(canvas, mark)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def _write(canvas: Canvas, mark: Text) -> None:
    text, heading = canvas.beginText(), complex(mark.heading)
    text.setTextTransform(heading.real, heading.imag, -heading.imag, heading.real, mark.at.real, mark.at.imag)
    for font, run in runs_of(mark.text.replace("⌀", "Ø")):
        text.setFont(font, mark.height / CAPITAL)
        text.textOut(run)
    canvas.drawText(text)


def _draw(canvas: Canvas, mark: Path | Arc) -> None:
    if PENS[mark.pen].dashes:
        canvas.setDash(list(dashes_of(mark)))
    if isinstance(mark, Arc):
        low, high = mark.centre - mark.radius * (1 + 1j), mark.centre + mark.radius * (1 + 1j)
        canvas.arc(low.real, low.imag, high.real, high.imag, degrees(mark.start), degrees(mark.sweep))
    else:
        # ReportLab's own path object takes ten times as long over each point.
        first, *rest = (f"{point.real:.3f} {point.imag:.3f}" for point in mark.points.tolist())
        canvas.addLiteral(f"{first} m {' l '.join(rest)} l {'f' if mark.filled else 'S'}")


def encode_png(sheets: Sequence[Sheet]) -> bytes:
    """The sheets, one below another."""
    from PIL import Image
    from pypdfium2 import PdfDocument

    area = max(sheet.size.real for sheet in sheets) * sum(sheet.size.imag for sheet in sheets)
    density = min(_PIXELS_PER_MM, sqrt(_MOST_PIXELS / area))
    with PdfDocument(encode(sheets)) as document:
        pages = [page.render(scale=density / mm, grayscale=True).to_pil().copy() for page in document]
    picture, top = Image.new("L", (max(page.width for page in pages), sum(page.height for page in pages)), 255), 0
    for page in pages:
        picture.paste(page, (0, top))
        top += page.height
    stream = BytesIO()
    picture.save(stream, "PNG", dpi=(density * 25.4,) * 2, compress_level=3)
    return stream.getvalue()
