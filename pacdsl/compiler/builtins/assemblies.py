"""Assemblies"""

from hashlib import blake2b
from pathlib import PurePath
from typing import Literal

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.declare import Context, builtin
from pacdsl.compiler.part_names import step_of
from pacdsl.compiler.step_files import STEP_SUFFIXES, contents_of, parts_in, step_file
from pacdsl.compiler.values import Group, Mesh, Query, Sketch, Solid, Surface
from pacdsl.compiler.vectors import Plane, Point
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault


@builtin(
    'wheel = cylinder(d=30, y=-4..4)\naxle = assembly("axle", [move(wheel, y=-40), move(wheel, y=40)])\n'
    'output cart = assembly("cart", repeat(axle, 2, by=(60, 0)))\nexpect len(cart) == 4',
    result_rule=lambda call: types.list_of(types.MESH if call.types["parts"].innermost == types.MESH else types.SOLID),
)
def assembly(context: Context, name: str, parts: list[Solid | Mesh]) -> list[Solid | Mesh]:
    """Puts the parts in a named group, which files keep. Nest with `concat`. A moved copy is another instance.

    The parts aren't fused, and the result is a list of them. So `assembly("cart", concat([deck], axle))` has a part and
    an inner group."""
    if not name.strip():
        raise Fault("bad-assembly", "an assembly needs a name")
    source = blake2b(" ".join(part.node.key for part in parts).encode(), digest_size=8).hexdigest()
    members = []
    for number, part in enumerate(parts):
        groups = (Group(name, source, number), *part.style.groups)
        step = part.style.part or step_of(part.node, context)
        members.append(type(part)(part.node, part.style._replace(groups=groups, part=step)))
    return members


@builtin('output motor = parts("motor.step")\nexpect len(motor) == 1')
def parts(context: Context, file: str, *, kind: Literal["solid"] | None = None) -> list[Solid]:
    """A STEP file's parts in place, with their names, colours and groups.

    A part that is only an open surface or a mesh is an error, unless `kind` says to take only the solids."""
    if PurePath(file).suffix.lower() not in STEP_SUFFIXES:
        raise Fault("unreadable", f"`parts` reads .step files, not `{file}`", "`load` and `refs` read other kinds")
    arguments = step_file(context.host, context.locate, file, solids_only=bool(kind))
    return parts_in(arguments, context.measure(contents_of(arguments)), context.warn)


@builtin("top = frame(box(x=0..40, y=0..20, z=10), faces(side=Z))\nexpect top.at ~= (20, 10, 10) and top.normal ~= Z")
def frame(context: Context, shape: Solid | Surface | Sketch, query: Query) -> Plane:
    """The Plane of one match: a flat face's centroid, a circular edge's centre, or the middle of a hole or cylinder.

    The normal of a flat face points out of the solid, and that of a circular edge is the normal of the flat face beside
    it. On a hole or a cylinder it is along the axis, toward +Z, or else +Y, or else +X. u and v are those that `plane`
    gives for that normal."""
    found = context.measure(instructions.measure("frame", [shape.node, *query.others], query=query.selector))
    face = instructions.find(shape.node, query.selector, query.others, "surfaces")
    at = found["at"] or context.measure(instructions.measure("centroid", [face]))
    return vectors.plane_facing(vectors.direction(found["normal"]), Point(*at))
