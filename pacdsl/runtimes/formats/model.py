"""What a writer is given."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import SINGULAR, Vec
from pacdsl.runtimes.kernel.body import Body

# What an item with no colour of its own is shown in.
PLAIN_COLOR = (0.66, 0.74, 0.83, 1.0)


class Item(NamedTuple):
    """One output, or one member of a list output. `color` is red, green, blue and alpha in 0..1, in sRGB."""

    name: str
    guid: str
    body: Body
    layer: str | None = None
    color: tuple[float, float, float, float] | None = None

    @property
    def kind(self) -> Kind:
        return SINGULAR.get(self.body.kind, self.body.kind)

    @property
    def family(self) -> str:
        """The name without its index in a list."""
        return re.sub(r"(?<=.)(\[\d+\])+$", "", self.name)


class Model(NamedTuple):
    """Geometry is in mm; `unit` is the plan's, a key of `units.LENGTH_UNITS`."""

    title: str
    unit: str
    items: tuple[Item, ...]


def bounds_of(items: Iterable[Item]) -> tuple[Vec, Vec]:
    xs, ys, zs = zip(*(corner for item in items for corner in item.body.bounds), strict=True)
    return (min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs))
