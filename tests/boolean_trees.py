"""Random trees of booleans, built both by pacdsl and from manifold3d's own primitives."""

from typing import NamedTuple

from manifold3d import CrossSection, Manifold

from pacdsl.compiler import instructions as ops
from pacdsl.dsl.diagnostics import Fault
from tests import graphs

SEGMENTS = 128
# Sizes and places come from one coarse lattice, so faces often coincide or are tangent. These then spoil it slightly.
NUDGES = [1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2]


class Leaf(NamedTuple):
    shape: str
    sizes: tuple
    turns: tuple
    at: tuple


class Branch(NamedTuple):
    op: str
    parts: tuple


def random_leaf(random):
    def size():
        return random.choice([2, 4, 4, 6])

    shape = random.choice(["box", "cylinder", "cylinder", "sphere", "cone", "torus"])
    sizes = {
        "box": lambda: (size(), size(), size()),
        "cylinder": lambda: (size(), size()),
        "sphere": lambda: (size(),),
        "cone": lambda: (random.choice([4, 6]), random.choice([0, 2]), size()),
        "torus": lambda: random.choice([(4, 2), (6, 2), (3, 1), (6, 4), (5, 1)]),
    }[shape]()
    turns = [
        (random.choice("xyz"), random.choice([90, 90, 90, 180, 45, 30])) for _ in range(random.choice([0, 0, 1, 2]))
    ]
    at = [random.choice([0.0, 0.0, 0.0, 2.0, -2.0, 4.0]) for _ in range(3)]
    if random.random() < 0.2:
        at[random.randrange(3)] += random.choice(NUDGES) * random.choice([-1, 1])
    if random.random() < 0.1:
        turns.append((random.choice("xyz"), 10 * random.choice(NUDGES)))
    if random.random() < 0.1:
        at = [value + random.uniform(-1, 1) for value in at]
    return Leaf(shape, sizes, tuple(turns), tuple(at))


def random_tree(random, leaves=None):
    leaves = leaves or random.choice([2, 2, 3, 3, 4, 5])
    if leaves == 1:
        return random_leaf(random)
    op = random.choice(["union", "union", "cut", "cut", "intersect"])
    first = random.randint(1, leaves - 1)
    flat = op != "intersect" and random.random() < 0.4
    others = [1] * (leaves - first) if flat else [leaves - first]
    return Branch(op, tuple(random_tree(random, count) for count in (first, *others)))


def as_node(tree):
    if isinstance(tree, Branch):
        first, *others = map(as_node, tree.parts)
        if tree.op == "intersect":
            return ops.intersect(first, *others)
        return ops.union([first, *others]) if tree.op == "union" else ops.cut(first, others)
    node = {
        "box": lambda x, y, z: graphs.box(-x, x, -y, y, -z, z),
        "cylinder": lambda r, half: graphs.cylinder(r, 2 * half, (0, 0, -half)),
        "sphere": graphs.sphere,
        "cone": graphs.cone,
        "torus": graphs.torus,
    }[tree.shape](*tree.sizes)
    for axis, degrees in tree.turns:
        node = graphs.rotate(node, axis, degrees)
    return graphs.move(node, *tree.at)


def as_manifold(tree):
    if isinstance(tree, Branch):
        result, *others = map(as_manifold, tree.parts)
        for other in others:
            result = result + other if tree.op == "union" else result - other if tree.op == "cut" else result ^ other
        return result
    solid = {
        "box": lambda x, y, z: Manifold.cube((2 * x, 2 * y, 2 * z), True),
        "cylinder": lambda r, half: Manifold.cylinder(2 * half, r, r, SEGMENTS, True),
        "sphere": lambda r: Manifold.sphere(r, SEGMENTS),
        "cone": lambda r0, r1, height: Manifold.cylinder(height, r0, r1, SEGMENTS),
        "torus": lambda ring, tube: CrossSection.circle(tube, SEGMENTS).translate((ring, 0)).revolve(SEGMENTS),
    }[tree.shape](*tree.sizes)
    for axis, degrees in tree.turns:
        solid = solid.rotate([degrees * (axis == name) for name in "xyz"])
    return solid.translate(tree.at)


def judge(tree):
    """A verdict, and what to say of it."""
    builder = graphs.builder()
    try:
        entry = builder.entry(as_node(tree))
    except Fault as fault:
        return "refused", f"{fault.code}: {fault.message}"
    other = as_manifold(tree)
    volume = entry.body.mass.volume if entry.body.counts.pieces else 0.0
    # Facets lie up to 0.004 mm inside the curved faces.
    if abs(volume - other.volume()) > 0.004 * other.surface_area() + 1e-3:
        return "wrong", f"{volume:.4f}, not {other.volume():.4f}"
    rescues = sorted({note.rescue for note in entry.notes.values() if note.rescue})
    return ("rescued", "; ".join(rescues)) if rescues else ("agreed", "")
