"""The drawings that a plan's outputs stand for. This module is light: nothing is drawn until a file needs it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from pacdsl.compiler.drawings import Drawing
from pacdsl.compiler.part_names import part_name
from pacdsl.compiler.values import Solid, leaves
from pacdsl.dsl import types
from pacdsl.runtimes.drafting.source import Source
from pacdsl.runtimes.formats.model import Drawings
from pacdsl.runtimes.report.outputs import Output

if TYPE_CHECKING:
    from pacdsl.runtimes.drafting.sheets import Drawn
    from pacdsl.runtimes.formats.drawing.sheet import Sheet


class Draughtsman:
    """Draws each output once, however many files hold it."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._drawn: dict[tuple[str, int], Drawn] = {}

    def drawings_of(self, outputs: Sequence[Output]) -> Drawings:
        asked = [output for output in outputs if _holds(output, types.DRAWING) and leaves(output.value)]
        drawn = {part.node for output in asked for drawing in leaves(output.value) for part in drawing.parts}
        solids = [output for output in outputs if _holds(output, types.SOLID) and output.parts]
        # A solid that the plan's own drawings show gets no automatic one.
        shown = [output for output in solids if all(shape.node in drawn for shape in output.shapes.values())]
        wanted = {output.guid for output in asked + solids} - {output.guid for output in shown}
        in_order = [output for output in outputs if output.guid in wanted]
        return Drawings(
            partial(self._sheets, asked) if asked else None,
            partial(self._sheets, in_order) if in_order else None,
            frozenset(part.item.guid for output in shown for part in output.parts),
        )

    def _sheets(self, outputs: Sequence[Output]) -> list[Sheet]:
        from pacdsl.runtimes.drafting.pages import bound

        drawn = [one for output in outputs for one in self._draw(output)]
        return bound([page for one in drawn for page in one.pages], [fault for one in drawn for fault in one.warnings])

    def _draw(self, output: Output) -> Iterator[Drawn]:
        from pacdsl.runtimes.drafting.sheets import draw

        name, automatic = output.binding.name, _holds(output, types.SOLID)
        whole = Drawing(tuple(cast(Solid, part.shape) for part in output.parts))
        for number, asked in enumerate([whole] if automatic else leaves(output.value)):
            if (name, number) not in self._drawn:
                parts = tuple(piece for part in asked.parts for piece in self._source.parts_in(part))
                asked = asked._replace(parts=parts)
                self._drawn[name, number] = draw(self._source, self._title(name, asked, automatic), asked, automatic)
            yield self._drawn[name, number]

    def _title(self, output: str, asked: Drawing, automatic: bool) -> str:
        """A name that the plan gave to the parts comes first. An automatic drawing otherwise has its output's."""
        first, *others = asked.parts
        if not others:
            return first.style.name or (output if automatic else part_name(first, self._source) or output)
        group = _common(part.style.groups[0].name if part.style.groups else "" for part in asked.parts)
        step = _common((self._source.name_of(part.node) or "").partition("[")[0] for part in asked.parts)
        return group or (output if automatic else step) or self._source.title


def _holds(output: Output, of_type: types.Type) -> bool:
    return output.binding.type.innermost == of_type


def _common(names: Iterable[str]) -> str:
    """The name that they all have, or nothing."""
    distinct = set(names)
    return distinct.pop() if len(distinct) == 1 else ""
