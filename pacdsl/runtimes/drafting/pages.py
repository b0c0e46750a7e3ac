"""Lays views, notes and tables out on pages: chooses the paper, and the largest standard scale that fits it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pacdsl.compiler.drawings import Drawing
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.drafting import blocks
from pacdsl.runtimes.drafting.blocks import MARGIN, TITLE_SIZE, Table, Title, scale_name
from pacdsl.runtimes.drafting.canvas import Figure
from pacdsl.runtimes.drafting.figures import Panel
from pacdsl.runtimes.drafting.packing import Box, Group, Room, aligned
from pacdsl.runtimes.drafting.views import PLACES
from pacdsl.runtimes.formats.drawing.sheet import Mark, Sheet, moved

PAPERS = {
    "A4": 297 + 210j,
    "A3": 420 + 297j,
    "A2": 594 + 420j,
    "A1": 841 + 594j,
    "A0": 1189 + 841j,
    "Letter": 279.4 + 215.9j,
    "Tabloid": 431.8 + 279.4j,
}
# Those of ISO 5455, the largest first.
_SCALES = [step * 10.0**power for power in range(3, -7, -1) for step in (5, 2, 1)]
_GAPS = (28.0, 21.0, 15.0, 11.0, 7.0)
_SMALLEST_VIEW, _SMALLEST_PICTURE = 8.0, 32.0
_LONGEST_WANTED = 300.0
# The share of the first page that notes and tables may take.
_BLOCK_SHARE = 0.25


class Page(NamedTuple):
    """A sheet without its border and title block, which wait until the sheets can be counted."""

    title: Title
    paper: str
    scale: float | None
    marks: tuple[Mark, ...]


class Layout:
    """`picture` is a pictorial view that is added, at any scale, only if there is room for it."""

    def __init__(
        self,
        asked: Drawing,
        title: Title,
        panels: Sequence[Panel],
        notes: Sequence[str],
        tables: Sequence[Table] = (),
        picture: Panel | None = None,
    ) -> None:
        self._asked, self._title, self._panels, self._notes, self._tables = asked, title, panels, notes, tables
        self._picture = picture
        self._figures: dict[float, list[tuple[Figure, list[str]]]] = {}
        self._places: dict[int, tuple[int, int]] = {}
        side = 1 if asked.projection == "third" else -1
        for number, panel in sorted(enumerate(panels), key=lambda entry: entry[1].view.cut is not None):
            column, row = PLACES.get(panel.view.name, (0, 0))
            if panel.view.name in PLACES and (side * column, side * row) not in self._places.values():
                self._places[number] = (side * column, side * row)
        sizes = [panel.projection.bounds[1] - panel.projection.bounds[0] for panel in panels]
        self._longest = max(max(size.real, size.imag) for size in sizes)
        self._area = sum(size.real * size.imag for size in sizes)

    def pages(self) -> list[Page]:
        paper, scale = self._paper_and_scale()
        figures = [figure for figure, _ in self._figures[scale]]
        room, marks, overflow = self._room(paper, scale)
        figures += self._picture_in(room, figures, scale)
        boxes = _boxes(figures)
        # The views are set well apart only if there is more room than that to spare.
        roomy = (gap for gap in _GAPS if all(room.arrange(self._groups(boxes, gap * more)) for more in (1.3, 1.0)))
        gap = next(roomy, _GAPS[-1])
        shifts = room.arrange(self._groups(boxes, gap), spaced=True)
        assert shifts
        in_line = aligned({place: boxes[number] for number, place in self._places.items()}, gap)
        loose = iter(shifts[bool(self._places) :])
        for number, figure in enumerate(figures):
            marks += moved(
                figure.marks, shifts[0] + in_line[self._places[number]] if number in self._places else next(loose)
            )
        return [Page(self._title, paper, scale, tuple(marks)), *self._further_pages(paper, overflow)]

    def _paper_and_scale(self) -> tuple[str, float]:
        """The smallest paper on which the part is large enough for its dimensions; or A3, if it fills that better."""
        asked = self._asked
        usual = ["Letter", "Tabloid"] if self._title.unit in ("in", "ft") else ["A4", "A3"]
        wanted = self._wanted_length()
        best: tuple[str, float] | None = None
        for paper in [asked.paper] if asked.paper else [*usual, "A2", "A1", "A0"]:
            # Paper that an office can't print is used only for a part that would be far too small on any other.
            if best and paper not in usual and best[1] * self._longest >= wanted * (0.6 if paper == "A2" else 0.4):
                break
            scales = [asked.scale] if asked.scale else [scale for scale in _SCALES if not best or scale > best[1]]
            if scale := next((scale for scale in scales if self._fits(paper, scale)), None):
                best = paper, scale
                filled = self._area * scale**2 / (PAPERS[paper].real * PAPERS[paper].imag)
                if asked.scale or (filled > 0.16 and scale * self._longest >= wanted):
                    break
        if not best:
            at = f" at {scale_name(asked.scale)}" if asked.scale else ""
            hint = "use a smaller `scale`, or leave it out" if asked.scale else "use a larger `paper`, or fewer views"
            raise Fault(
                "drawing-too-large", f"the views of `{self._title.name}` don't fit on {asked.paper or 'A0'}{at}", hint
            )
        return best

    def _wanted_length(self) -> float:
        """How long the largest view should be on paper: it needs room for its numbers, and small sizes should show."""
        dimensions = [shown.dimension for panel in self._panels for shown in panel.shown]
        rows = sum(len(table.rows) for table in self._tables)
        for_numbers = 40 + 2.5 * len(dimensions) + min(rows, 100)
        # All but the smallest eighth of the sizes are then at least 1 mm long.
        sizes = sorted(dimension.value for dimension in dimensions if dimension.kind in ("linear", "hole"))
        for_sizes = self._longest / sizes[len(sizes) // 8] if sizes else 0.0
        return min(max(for_numbers, for_sizes), _LONGEST_WANTED)

    def _fits(self, paper: str, scale: float) -> bool:
        length = self._longest * scale
        if length >= PAPERS[paper].real or (length <= _SMALLEST_VIEW and not self._asked.scale):
            return False
        if scale not in self._figures:
            # Dimensions take long to place, so the bare views are tried first.
            margins = [(1 + 1j) * min(1.2 * (len(panel.shown) + len(panel.balloons)), 10.0) for panel in self._panels]
            bounds = (panel.projection.bounds for panel in self._panels)
            bare = [
                (low * scale - margin, high * scale + margin)
                for (low, high), margin in zip(bounds, margins, strict=True)
            ]
            if not Room(PAPERS[paper]).arrange(self._groups(bare, _GAPS[-1])):
                return False
            self._figures[scale] = [panel.figure(scale) for panel in self._panels]
        boxes = _boxes([figure for figure, _ in self._figures[scale]])
        return bool(self._room(paper, scale)[0].arrange(self._groups(boxes, _GAPS[-1])))

    def _groups(self, boxes: Sequence[Box], gap: float) -> list[Group]:
        """The views that are in line, and then each of the others."""
        shifts = aligned({place: boxes[number] for number, place in self._places.items()}, gap)
        in_line = [
            (boxes[number][0] + shifts[place], boxes[number][1] + shifts[place])
            for number, place in self._places.items()
        ]
        margin = gap / 4 * (1 + 1j)
        loose = [
            [(low - margin, high + margin)] for number, (low, high) in enumerate(boxes) if number not in self._places
        ]
        return [in_line, *loose] if in_line else [*loose]

    def _picture_in(self, room: Room, figures: Sequence[Figure], scale: float) -> list[Figure]:
        """The pictorial view at the largest scale that the other views leave room for, if there is any."""
        if not self._picture:
            return []
        low, high = self._picture.projection.bounds
        for smaller in [option for option in sorted({scale, *_SCALES}, reverse=True) if option <= scale][:4]:
            if abs(high - low) * smaller <= _SMALLEST_PICTURE:
                break
            # The bare view is tried first, with room for a label below it.
            if room.arrange(self._groups([*_boxes(figures), (low * smaller - 8j, high * smaller)], _GAPS[-2])):
                picture = self._picture.figure(smaller, f"SCALE {scale_name(smaller)}" * (smaller != scale))[0]
                if room.arrange(self._groups(_boxes([*figures, picture]), _GAPS[-1])):
                    return [picture]
        return []

    def _room(self, paper: str, scale: float) -> tuple[Room, list[Mark], list[Figure]]:
        """The first page with its notes and tables, and those that must go on further pages."""
        size = PAPERS[paper]
        notes = [*self._notes, *(note for _, left_out in self._figures[scale] for note in left_out)]
        height = size.imag - 2 * MARGIN - TITLE_SIZE.imag - 10
        # A table is kept together, and long notes are parted.
        groups = [[block] for block in blocks.note_blocks(notes, height)]
        groups += (blocks.table_blocks(table, height) for table in self._tables)
        room, marks, spare = Room(size), list[Mark](), _BLOCK_SHARE * size.real * size.imag
        waiting = deque(block for group in groups for block in group)
        for group in groups:
            spare -= sum(block.size.real * block.size.imag for block in group)
            for block in group:
                if spare < 0 or (shift := room.dock((block.low, block.high))) is None:
                    return room, marks, list(waiting)
                marks += moved(waiting.popleft().marks, shift)
        return room, marks, []

    def _further_pages(self, paper: str, figures: Sequence[Figure]) -> Iterator[Page]:
        room, marks = Room(PAPERS[paper]), list[Mark]()
        for figure in figures:
            while (shift := room.dock((figure.low, figure.high), -1 + 3j)) is None:
                assert marks
                yield Page(self._title, paper, None, tuple(marks))
                room, marks = Room(PAPERS[paper]), []
            marks += moved(figure.marks, shift)
        if marks:
            yield Page(self._title, paper, None, tuple(marks))


def _boxes(figures: Sequence[Figure]) -> list[Box]:
    return [(figure.low, figure.high) for figure in figures]


def bound(pages: Sequence[Page], warnings: Sequence[Fault] = ()) -> list[Sheet]:
    """The pages as numbered sheets."""
    sheets = []
    for number, page in enumerate(pages, start=1):
        size = PAPERS[page.paper]
        block = blocks.title_block(page.title, page.scale, page.paper, number, len(pages))
        marks = (*page.marks, *blocks.border(size), *moved(block.marks, Room(size).title_corner))
        found = tuple(warnings if number == 1 else ())
        sheets.append(Sheet(page.title.name, size, page.scale or 1.0, page.title.unit, marks, found))
    return sheets
