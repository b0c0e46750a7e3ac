"""Materials and parts lists"""

import math
from collections import defaultdict
from typing import Annotated, TypedDict

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.builtins.measurements import Bulk
from pacdsl.compiler.declare import Context, Density, Mass, builtin
from pacdsl.compiler.materials import densities_of
from pacdsl.compiler.part_names import like_parts, part_name
from pacdsl.compiler.placement import on_axis
from pacdsl.compiler.values import Curve, Mesh, Shape, Sketch, Solid, Surface, leaves
from pacdsl.compiler.vectors import Direction, Point, Point2, Z
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault

_BAR = 'bar = box(x=100, y=10, z=10) |> style(material="steel", data={finish: "zinc"})\n'


def _densities(context: Context, solids: list[Solid], given: float | None) -> tuple[float, ...]:
    if (found := (given,) * len(solids) if given else densities_of(solids)) is not None:
        return found
    index, solid = next((index, solid) for index, solid in enumerate(solids) if not solid.style.density)
    name = part_name(solid, context)
    which = f"`{name}`" if name else "this solid" if len(solids) == 1 else f"item {index} of the list"
    if solid.style.material:
        hint = "weigh its parts as a list, or give the union one `style(material=...)`"
        raise Fault("no-density", f"{which} unites parts of different densities ({solid.style.material})", hint)
    raise Fault("no-density", f"{which} has no density", 'give it `style(material="steel")`, or add `density=` here')


@builtin(_BAR + "expect mass(bar) ~= 78.5g and mass(bar, density=1g / 1cm3) ~= 10g")
def mass(context: Context, shape: Bulk, *, density: Density | None = None) -> Mass:
    """The mass; of a list, the total. `density` beats that of the `style`, and one of them is needed.

    Give a solid its density with `style(material="steel")`. A union of parts that differ in density has none, so
    weigh those as a list."""
    solids, nodes = leaves(shape), defaultdict(list)
    for solid, known in zip(solids, _densities(context, solids, density), strict=True):
        nodes[known].append(solid.node)
    return math.fsum(known * context.measure(instructions.measure("volume", alike)) for known, alike in nodes.items())


@builtin(_BAR + "expect inertia(bar, axis=X) ~= 78.5g * 200mm2 / 12")
def inertia(
    context: Context,
    shape: Bulk,
    *,
    axis: Direction = Z,
    at: Point2 | Point | None = None,
    density: Density | None = None,
) -> Annotated[float, types.INERTIA]:
    """The moment of inertia about the axis through `at`, by default the centre of mass."""
    if not (solids := leaves(shape)):
        return 0.0
    nodes, densities = [solid.node for solid in solids], _densities(context, solids, density)
    point = None if at is None else vectors.vec(on_axis(axis, at))
    return float(
        context.measure(instructions.measure("inertia", nodes, densities=densities, axis=vectors.vec(axis), at=point))
    )


@builtin(_BAR + 'expect attribute(bar, "finish") == "zinc" and attribute(bar, "layer") == ""')
def attribute(context: Context, shape: Solid | Surface | Curve | Sketch | Mesh, key: str) -> str:
    """Its "name", "group", "layer", "color", "material", or a field of its `data`; else "".

    This reads what `style` or a file has set. The name is that of its `style`, or the one that `assembly` or `build`
    gave it. The group is the innermost one. A colour is given as "#4682b4". An imported object's user text is its
    `data`."""
    style = shape.style
    own = {
        "name": style.name,
        "group": style.groups[-1].name if style.groups else None,
        "layer": style.layer,
        "color": style.color and "#" + bytes(round(255 * part) for part in style.color).hex().removesuffix("ff"),
        "material": style.material,
    }
    return own.get(key) or dict(style.data).get(key) or (_name(shape, context) if key == "name" else "")


def _name(shape: Shape, context: Context) -> str:
    if shape.style.groups and not shape.style.part:
        # Steps are named only in a plan that is to be built, so `check` must not take the answer as known.
        context.measure(instructions.measure("volume", []))
    return shape.style.part or ""


class PartRow(TypedDict):
    name: str
    count: int
    material: str
    mass: Mass


@builtin(
    _BAR + "output parts = bom(around(move(bar, x=60), 3))\n"
    'expect parts[0].name == "bar" and parts[0].count == 3 and parts[0].mass ~= 78.5g'
)
def bom(context: Context, parts: list[Solid | Mesh]) -> list[PartRow]:
    """A parts list: a row for each distinct shape, name and material. `mass` is of one, and 0 with no density.

    Rows are in the order first seen. Parts are one shape if a rigid move makes one the other, however they were built.
    So a mirror image is another part, unless it is symmetric. A part's name is that of its `style`, else that of the
    output that it was in a `build`, else that of the step that made it."""
    firsts = [(parts[alike[0]], len(alike)) for alike in like_parts(context, parts)]
    return [
        PartRow(
            name=part_name(part, context),
            count=count,
            material=part.style.material or "",
            mass=mass(context, part) if part.style.density else 0.0,
        )
        for part, count in firsts
    ]
