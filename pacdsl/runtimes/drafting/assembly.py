"""The drawing of an assembly: its overall sizes, a balloon for each kind of part, and the parts list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.drawings import Drawing
from pacdsl.compiler.part_names import like_parts, part_name
from pacdsl.compiler.values import Solid
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.drafting.blocks import Table
from pacdsl.runtimes.drafting.canvas import Canvas
from pacdsl.runtimes.drafting.figures import Panel, label_panels
from pacdsl.runtimes.drafting.leaders import draw_balloon
from pacdsl.runtimes.drafting.pages import Layout, Page, as_note
from pacdsl.runtimes.drafting.part import mass_of, sections_of, title_of
from pacdsl.runtimes.drafting.sight import Shown, Sight, overall_size
from pacdsl.runtimes.drafting.source import Source
from pacdsl.runtimes.drafting.tolerances import with_asked
from pacdsl.runtimes.drafting.views import Projection, View, view_from
from pacdsl.runtimes.geometry.development import Flat
from pacdsl.runtimes.geometry.vectors import AXES

_MOST_SECTIONS, _MOST_BALLOONS = 2, 120
# A part that has less of an `exposure` in a view is too little seen there, if another view can do better.
_PLAINLY_SEEN = 4


class Kind(NamedTuple):
    """A row of the parts list. `members` are the numbers of its parts."""

    name: str
    part: Solid
    members: list[int]


def kinds_of(source: Source, parts: Sequence[Solid]) -> list[Kind]:
    return [Kind(part_name(parts[alike[0]], source), parts[alike[0]], alike) for alike in like_parts(source, parts)]


def assembly_pages(source: Source, name: str, asked: Drawing) -> list[Page]:
    kinds, nodes = kinds_of(source, asked.parts), [part.node for part in asked.parts]
    bodies = [source.body(node) for node in nodes]
    # By convention, a screw is drawn whole in a section.
    project = partial(Projection, source, nodes, whole=["thread" in dict(part.style.data) for part in asked.parts])
    names = ("front", "top", "iso") if asked.views is None else asked.views
    projections = [project(view) for view in (*map(view_from, names), *sections_of(asked))]
    for _ in range(_MOST_SECTIONS if asked.views is None and asked.sections is None else 0):
        hidden = [
            kind for kind in kinds if max(_exposure(projection, kind) for projection in projections) < _PLAINLY_SEEN
        ]
        if section := _section_through(source, hidden, asked.parts, [projection.view for projection in projections]):
            with suppress(Fault):
                projections.append(project(section))
    if asked.views is None and any(other.view.name == "front" for other in projections[1:]):
        # A section from the front shows all that the front view does.
        del projections[0]
    panels = [Panel(projection, source.number) for projection in projections]
    label_panels(panels)

    sight, notes = Sight(bodies), list(asked.notes)
    overall = [overall_size(bodies, axis, "({})").dimension._replace(auxiliary=True) for axis in AXES]
    for dimension in with_asked(overall, asked.dimensions, source.unit):
        options: list[tuple[Panel, Shown]] = [
            (panel, shown) for panel in panels if (shown := sight.show(dimension, panel.view))
        ]
        if options:
            panel, shown = max(options, key=lambda option: option[1].quality)
            panel.shown = [*panel.shown, shown]
        elif not dimension.auxiliary:
            notes.append(as_note(dimension, source.number))

    unseen = []
    for number, kind in enumerate(kinds, start=1):
        panel = max(
            panels, key=lambda panel: (min(_exposure(panel.projection, kind), _PLAINLY_SEEN), panel.view.pictorial)
        )
        if number <= _MOST_BALLOONS and _exposure(panel.projection, kind):
            panel.after.append(partial(_draw_balloon, text=str(number), points=_inner_points(panel.projection, kind)))
        else:
            unseen.append(str(number))
    notes += [f"ITEMS WITHOUT A BALLOON: {', '.join(unseen)}"] * bool(unseen)
    rows = [
        (str(number), kind.name, str(len(kind.members)), kind.part.style.material or "", mass_of(source, [kind.part]))
        for number, kind in enumerate(kinds, start=1)
    ]
    table = Table("PARTS LIST", ("ITEM", "NAME", "QTY", "MATERIAL", "MASS EACH"), rows, (0, 2, 4))
    return Layout(asked, title_of(source, name, asked), panels, notes, [table]).pages()


def _exposure(projection: Projection, kind: Kind) -> int:
    return int(projection.exposures[kind.members].max())


def _section_through(
    source: Source, hidden: Sequence[Kind], parts: Sequence[Solid], drawn: Sequence[View]
) -> View | None:
    """The plane through the middles of the most kinds of part that are out of sight."""
    votes: Counter[View] = Counter()
    for view in map(view_from, ("front", "right", "top")):
        for kind in hidden:
            middles = (
                view.toward @ np.mean(source.body(parts[member].node).bounds, axis=0) for member in kind.members[:20]
            )
            votes.update(dict.fromkeys((view._replace(cut=round(float(level), 4) + 0.0) for level in middles), 1))
    return next((view for view, _ in votes.most_common() if view not in drawn), None)


def _inner_points(projection: Projection, kind: Kind) -> Flat:
    """A few points that are well inside what is seen of the parts, toward each side of the view."""
    points, owners = projection.raster
    options = points[np.isin(owners, kind.members) & (projection.depths == _exposure(projection, kind))]
    return np.asarray(
        options[np.unique((options[:, None] * np.exp(1j * np.arange(0.4, 6.3, np.pi / 3))).real.argmax(axis=0))]
    )


def _draw_balloon(canvas: Canvas, text: str, points: Flat) -> None:
    draw_balloon(canvas, text, points * canvas.scale)
