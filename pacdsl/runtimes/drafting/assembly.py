"""The drawing of an assembly: its overall sizes, a balloon for each kind of part, and the parts list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.drawings import Drawing
from pacdsl.compiler.part_names import like_parts, part_name
from pacdsl.compiler.values import Solid
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.dimensions.overall import overall_size
from pacdsl.runtimes.drafting.blocks import Table
from pacdsl.runtimes.drafting.exposure import Exposure
from pacdsl.runtimes.drafting.figures import Panel, label_panels
from pacdsl.runtimes.drafting.notes import as_note, without_balloons
from pacdsl.runtimes.drafting.pages import Layout, Page
from pacdsl.runtimes.drafting.part import mass_of, sections_of, title_of
from pacdsl.runtimes.drafting.sight import Sight
from pacdsl.runtimes.drafting.source import Source
from pacdsl.runtimes.drafting.subject import Subject
from pacdsl.runtimes.drafting.tolerances import with_asked
from pacdsl.runtimes.drafting.views import Projection, View, view_from
from pacdsl.runtimes.geometry.vectors import AXES

_MOST_SECTIONS = 2
# A view with this many balloons takes another only if no emptier view shows the part plainly, and never over the most.
_MANY_BALLOONS, _MOST_BALLOONS = 20, 40
# Only this many parts of one kind have a say in where a section is cut.
_MOST_VOTERS = 20


class Kind(NamedTuple):
    """A row of the parts list. `members` are the numbers of its parts."""

    name: str
    part: Solid
    members: list[int]


def kinds_of(source: Source, parts: Sequence[Solid]) -> list[Kind]:
    return [Kind(part_name(parts[alike[0]], source), parts[alike[0]], alike) for alike in like_parts(source, parts)]


def assembly_pages(source: Source, name: str, asked: Drawing, kinds: Sequence[Kind]) -> list[Page]:
    subject = Subject(source, [part.node for part in asked.parts])
    exposures = _views(subject, asked, kinds)
    panels = [Panel(projection, source.number) for projection in exposures]
    label_panels(panels)
    notes = [*asked.notes, *_share_dimensions(subject, asked, panels)]
    if unseen := _share_balloons(kinds, panels, exposures):
        notes.append(without_balloons(unseen))
    rows = [
        (str(number), kind.name, str(len(kind.members)), kind.part.style.material or "", mass_of(source, [kind.part]))
        for number, kind in enumerate(kinds, start=1)
    ]
    table = Table("PARTS LIST", ("ITEM", "NAME", "QTY", "MATERIAL", "MASS EACH"), rows, (0, 2, 4))
    return Layout(asked, title_of(source, name, asked), panels, notes, [table]).pages()


def _views(subject: Subject, asked: Drawing, kinds: Sequence[Kind]) -> dict[Projection, Exposure]:
    """Those that are asked for, or else the usual three and the sections that show parts which they hide."""
    # By convention, a screw is drawn whole in a section.
    project = partial(Projection, subject, whole=["thread" in dict(part.style.data) for part in asked.parts])
    names = ("front", "top", "iso") if asked.views is None else asked.views
    found = {shown: Exposure(shown) for shown in map(project, (*map(view_from, names), *sections_of(asked)))}
    tried: list[View] = []
    for _ in range(_MOST_SECTIONS if asked.views is None and asked.sections is None else 0):
        hidden = [kind for kind in kinds if not any(view.shows_plainly(kind.members) for view in found.values())]
        if section := _section_through(subject, hidden, tried):
            tried.append(section)
            # If the kernel can't cut a part there, the parts that stay hidden are listed in a note.
            with suppress(Fault):
                shown = project(section)
                found[shown] = Exposure(shown)
    if asked.views is None:
        front, *others = found
        if any(other.view.name == "front" for other in others):
            # A section from the front takes the place of the front view.
            del found[front]
    return found


def _section_through(subject: Subject, hidden: Sequence[Kind], tried: Sequence[View]) -> View | None:
    """The plane through the middles of the most kinds of part that are out of sight."""
    votes: Counter[View] = Counter()
    for view in map(view_from, ("front", "right", "top")):
        for kind in hidden:
            middles = np.mean([subject.bodies[member].bounds for member in kind.members[:_MOST_VOTERS]], axis=1)
            levels = np.round(middles @ view.toward, 4) + 0.0
            votes.update({view._replace(cut=level): 1 for level in levels.tolist()})
    return next((view for view, _ in votes.most_common() if view not in tried), None)


def _share_dimensions(subject: Subject, asked: Drawing, panels: Sequence[Panel]) -> list[str]:
    """Gives each dimension to the view that shows it best, and returns notes for those that none shows."""
    sight, notes = Sight(subject), []
    overall = [overall_size(subject.bodies, axis).in_brackets() for axis in AXES]
    for dimension in with_asked(overall, asked.dimensions, subject.source.unit):
        if options := [(panel, shown) for panel in panels if (shown := sight.show(dimension, panel.view))]:
            panel, shown = max(options, key=lambda option: option[1].quality)
            panel.shown = [*panel.shown, shown]
        elif not dimension.auxiliary:
            notes.append(as_note(dimension, subject.source.number))
    return notes


def _share_balloons(
    kinds: Sequence[Kind], panels: Sequence[Panel], exposures: Mapping[Projection, Exposure]
) -> list[int]:
    """Gives each item's balloon to the view that shows it best, and returns the items that get none."""

    def merit(panel: Panel, members: list[int]) -> tuple[int, ...]:
        exposure, has_room = exposures[panel.projection], len(panel.balloons) < _MANY_BALLOONS
        return exposure.shows_plainly(members), has_room, exposure.room_on(members), panel.view.pictorial

    unseen = []
    for item, (_, _, members) in enumerate(kinds, start=1):
        roomy = (panel for panel in panels if len(panel.balloons) < _MOST_BALLOONS)
        if options := [panel for panel in roomy if exposures[panel.projection].shows(members)]:
            panel = max(options, key=partial(merit, members=members))
            panel.balloons[item] = exposures[panel.projection].points_on(members)
        else:
            unseen.append(item)
    return unseen
