"""The sheets of some drawings, numbered as one set."""

from __future__ import annotations

from typing import NamedTuple

from pacdsl.compiler.drawings import Drawing
from pacdsl.compiler.instructions import ITEM, TRANSFORM
from pacdsl.compiler.instructions.step_files import LOAD, LOAD_PARTS
from pacdsl.compiler.values import Solid
from pacdsl.compiler.vectors import is_rigid
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.drafting.assembly import assembly_pages, kinds_of
from pacdsl.runtimes.drafting.pages import Page
from pacdsl.runtimes.drafting.part import part_pages
from pacdsl.runtimes.drafting.source import Source

_MOST_FACES_OF_PART, _MOST_FACES = 10_000, 100_000
_MOST_PART_SHEETS = 40


class Drawn(NamedTuple):
    pages: list[Page]
    warnings: list[Fault]


def draw(source: Source, name: str, asked: Drawing, with_parts: bool) -> Drawn:
    """`with_parts` adds a sheet for each kind of part in an assembly."""
    faces = sum(source.body(part.node).counts.faces for part in asked.parts)
    if faces > (most := _MOST_FACES if asked.parts[1:] else _MOST_FACES_OF_PART):
        message = f"`{name}` has {faces:,} faces, and a drawing can show {most:,}"
        raise Fault("drawing-too-large", message, "draw a part of it, or write a picture with `-o view.png`")
    if not asked.parts[1:]:
        return Drawn(part_pages(source, name, asked), [])
    kinds = kinds_of(source, asked.parts)
    pages = assembly_pages(source, name, asked, kinds)
    # A standard part is bought, and not made.
    made = {
        item: kind for item, kind in enumerate(kinds, start=1) if with_parts and not _is_standard(source, kind.part)
    }
    # So is a part from someone else's file that the plan only places among its own.
    made = {item: kind for item, kind in made.items() if not _is_from_a_step_file(kind.part)} or made
    if len(made) > _MOST_PART_SHEETS:
        message = f"`{name}` has over {_MOST_PART_SHEETS} different parts, so they have no sheets of their own"
        hint = "output the parts that you want drawn"
        return Drawn(pages, [Fault("drawing-incomplete", message, hint, severity="warning")])
    for item, kind in made.items():
        part = Drawing((_as_made(kind.part),), notes=(f"ITEM {item} OF {name}. QUANTITY {len(kind.members)}",))
        pages += draw(source, kind.name or name, part, with_parts=False).pages
    return Drawn(pages, [])


def _is_standard(source: Source, part: Solid) -> bool:
    use = source.uses.of.get(_as_made(part).node)
    return bool(use and use.term.span.source.path.startswith("std/"))


def _is_from_a_step_file(part: Solid) -> bool:
    node = _as_made(part).node
    return (node.inputs[0] if node.op is ITEM else node).op in (LOAD, LOAD_PARTS)


def _as_made(part: Solid) -> Solid:
    """The part before it was moved into its place."""
    node = part.node
    while node.op is TRANSFORM and node.inputs[0].kind == "solid" and is_rigid(node.args["matrix"]):
        node = node.inputs[0]
    return part.changed(node)
