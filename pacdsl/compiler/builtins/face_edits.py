"""Draft and direct edits"""

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.builtins.sweeps import Taper
from pacdsl.compiler.declare import Angle, Context, FaceQuery, Length, builtin
from pacdsl.compiler.paths import within_reach
from pacdsl.compiler.values import Solid
from pacdsl.compiler.vectors import Direction, Point, Z

_PART = "part = box(x=40, y=20, z=10) |> drill(d=6, at=(0, 0))\n"


@builtin(
    "cup = cylinder(d=20, z=10) |> draft(angle=atan2(1, 10), at=(0, 0, 0))\n"
    "expect volume(cup) ~= pi * 10 / 3 * (100 + 90 + 81)"
)
def draft(solid: Solid, query: FaceQuery | None = None, *, angle: Taper, pull: Direction = Z, at: Point) -> Solid:
    """Tilts faces (by default all parallel to `pull`) to narrow the part along it, keeping their outline level with
    `at`.

    This lets a part leave a mould that is drawn along `pull`. `at` is any point at the level where the part is to keep
    its size, such as its base. Holes widen, and fillets follow. The faces must be flat, parallel to `pull`, or cones
    along it."""
    if abs(angle) < 1e-9 and query is None:
        return solid
    selector, others = (query.selector, query.others) if query else (None, ())
    return solid.changed(
        instructions.draft(solid.node, selector, others, angle, vectors.vec(pull), within_reach([at])[0])
    )


@builtin(_PART + "expect volume(remove(part, holes())) ~= 8000")
def remove(solid: Solid, query: FaceQuery) -> Solid:
    """Takes away holes, fillets or bosses, and heals the gap.

    The wall of a round hole or boss takes its floor or top with it, and its own chamfers and fillets."""
    return solid.changed(instructions.remove(solid.node, query.selector, query.others))


@builtin(_PART + "expect volume(push(part, holes(), by=1)) ~= 8000 - pi * 2**2 * 10")
def push(solid: Solid, query: FaceQuery, *, by: Length) -> Solid:
    """Moves faces outward, so a hole narrows. Fillets follow.

    The faces beside them stretch, and keep their slopes."""
    within_reach([(by, 0, 0)])
    return solid.changed(instructions.push(solid.node, query.selector, query.others, by)) if abs(by) > 1e-9 else solid


@builtin("expect min_draft(extrude(rect(u=20, v=20), z=10, taper=2deg)) ~= 2deg")
def min_draft(context: Context, solid: Solid, *, pull: Direction = Z) -> Angle:
    """The least draft in a two-part mould; -90deg for an undercut.

    The halves are pulled along `pull` and against it. A claim that fails says where."""
    return float(context.measure(instructions.measure("min_draft", [solid.node], pull=vectors.vec(pull))))
