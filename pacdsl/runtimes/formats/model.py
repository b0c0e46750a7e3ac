"""What a writer is given."""

from typing import NamedTuple

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import SINGULAR
from pacdsl.runtimes.body import Body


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


class Model(NamedTuple):
    """Geometry is in mm; `unit` is the plan's, a key of `units.LENGTH_UNITS`."""

    title: str
    unit: str
    items: tuple[Item, ...]
