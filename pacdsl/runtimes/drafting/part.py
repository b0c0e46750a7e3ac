"""The drawing of one part."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from pacdsl.compiler.drawings import Drawing
from pacdsl.compiler.hole_memory import remembered_holes
from pacdsl.compiler.values import Solid
from pacdsl.compiler.vectors import dot, vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import Dimension as Powers
from pacdsl.dsl.units import show_point, shown_unit
from pacdsl.runtimes.analysis.dimensions.model import HoleTable
from pacdsl.runtimes.analysis.dimensions.scheme import dimension_scheme
from pacdsl.runtimes.drafting import conventions
from pacdsl.runtimes.drafting.blank import blank_of
from pacdsl.runtimes.drafting.blocks import Table, Title
from pacdsl.runtimes.drafting.choosing import Chooser, frame_of
from pacdsl.runtimes.drafting.figures import Panel, label_panels
from pacdsl.runtimes.drafting.notes import as_note, not_dimensioned
from pacdsl.runtimes.drafting.pages import Layout, Page
from pacdsl.runtimes.drafting.source import Source
from pacdsl.runtimes.drafting.subject import Subject
from pacdsl.runtimes.drafting.tolerances import with_asked
from pacdsl.runtimes.drafting.views import WORLD, Projection, View, view_from
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.kernel.holes import holes_of, remembered_in

# A small pictorial view of more would be a blot.
_MOST_FACES_PICTURED = 800
# Another corner must show this many times the faces that the usual one does.
_USUAL_CORNER = 1.3
_MOST_RAYS = 4000


def part_pages(source: Source, name: str, asked: Drawing) -> list[Page]:
    (solid,) = asked.parts
    body = source.body(solid.node)
    remembered = remembered_holes([solid.node], source.measure)[0]
    in_world = asked.views is not None or bool(asked.sections)
    with kernel_trying(f"measure `{name}` for its drawing", "unmeasurable"):
        scheme = dimension_scheme(body, remembered, in_world=in_world)
    scheme = scheme._replace(dimensions=with_asked(scheme.dimensions, asked.dimensions, source.unit))
    frame = WORLD if in_world else frame_of(scheme)
    subject = Subject(source, [solid.node])
    chooser, projection = Chooser(subject, scheme, frame), cache(partial(Projection, subject))

    def can_draw(section: View) -> bool:
        try:
            return bool(projection(section).cut_faces)
        except Fault:
            return False

    sections = sections_of(asked)
    if asked.views is None:
        views = chooser.choose(sections, asked.sections is None, can_draw)
    else:
        views = [view_from(name) for name in asked.views]
    assigned, unseen = chooser.assign([*views, *sections])
    memories = remembered_in(holes_of(body.topology), remembered) if remembered else {}
    tapped = [hole for held in memories.values() for hole in held]
    panels = []
    for view, shown in assigned.items():
        panel = Panel(projection(view), source.number, shown, hidden_lines=view.cut is None and not view.pictorial)
        panels.append(panel)
        if not view.pictorial:
            panel.before += (
                partial(conventions.draw_threads, holes=tapped, sight=chooser.sight, hidden_lines=panel.hidden_lines),
                partial(
                    conventions.draw_centre_lines, scheme=scheme, sight=chooser.sight, hidden_lines=panel.hidden_lines
                ),
            )
    label_panels(panels)
    tables = [_hole_table(source, table, panels) for table in scheme.tables]
    general = [dimension for dimension in scheme.dimensions if not dimension.points]
    notes = [*asked.notes, *(as_note(dimension, source.number) for dimension in (*general, *unseen))]
    if scheme.unfixed:
        notes.append(not_dimensioned(scheme.unfixed))
    if blank := blank_of(source, solid):
        panels.append(blank.panel)
        tables.append(blank.table)
        notes.append(blank.note)
    pictured = asked.views is None and body.counts.faces <= _MOST_FACES_PICTURED
    picture = Panel(projection(_best_picture(subject, frame)), source.number) if pictured else None
    label_panels([picture] if picture else [])
    return Layout(asked, title_of(source, name, asked), panels, notes, tables, picture).pages()


def sections_of(asked: Drawing) -> list[View]:
    return [view_from(vec(plane.normal))._replace(cut=dot(plane.at, plane.normal)) for plane in asked.sections or ()]


def _best_picture(subject: Subject, frame: Floats) -> View:
    """The corner from which the most faces are seen, unless the usual one shows nearly as many."""
    mesh, scene = subject.mesh, subject.scene
    sampled = slice(None, None, len(mesh.triangles) // _MOST_RAYS + 1)
    middles, faces = mesh.vertices[mesh.triangles[sampled]].mean(axis=1), mesh.faces[sampled]

    def worth(view: View) -> float:
        toward = np.broadcast_to(view.toward, middles.shape)
        seen = scene.clear(middles + toward * scene.grain * 100, toward)
        return len(np.unique(faces[seen])) * (_USUAL_CORNER if view.name == "iso" else 1)

    return max((view_from(name, frame) for name in ("iso", "iso-back", "iso-below")), key=worth)


def title_of(source: Source, name: str, asked: Drawing) -> Title:
    materials = dict.fromkeys(part.style.material for part in asked.parts)
    material = "See the parts list" if len(materials) > 1 else next(iter(materials)) or ""
    return Title(name, source.title, material, mass_of(source, asked.parts), source.unit, asked.projection)


def mass_of(source: Source, parts: Sequence[Solid]) -> str:
    """Their total mass, or nothing if a density is unknown."""
    if not all(part.style.density for part in parts):
        return ""
    grams = sum((part.style.density or 0.0) * source.body(part.node).mass.volume for part in parts)
    size, unit = shown_unit(Powers(mass=1), source.unit)
    if unit in ("g", "kg") and grams >= 1e3:
        size, unit = (1e3, "kg") if grams < 1e6 else (1e6, "t")
    return f"{np.format_float_positional(grams / size, 4, fractional=False, trim='-')} {unit}"


def _hole_table(source: Source, table: HoleTable, panels: Sequence[Panel]) -> Table:
    along = (panel for panel in panels if panel.view.along(table.view))
    host = max(along, key=lambda panel: panel.view.toward @ table.view, default=None)
    if host:
        host.before += partial(conventions.draw_table_origin, table=table), partial(conventions.draw_tags, table=table)
        # A depth or a seat is on one side only, so a view from the other would mislead.
        one_sided = any(row.wording.has_depth for row in table.rows)
        caption = "HOLES, DRILLED FROM THE FAR SIDE" if one_sided and host.view.toward @ table.view < 0 else "HOLES"
    else:
        caption = f"HOLES, FROM {show_point(table.origin)}"
    rows = [(row.tag, *map(source.number, row.place), row.wording.text(source.number)) for row in table.rows]
    return Table(caption, ("TAG", "X", "Y", "SIZE"), rows, (1, 2))
