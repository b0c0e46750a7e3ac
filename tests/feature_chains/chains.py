"""Random chains of ordinary features, as plans.

To add an operation, write a function that takes a `Random` and the `Stock` and gives a `Step`, and list it here.
"""

from random import Random

from tests.feature_chains import blends, booleans, constructions, face_edits, sheets, starts, uneven, walls

# How often each is chosen. A chain has one start, and each feature at most once.
STARTS = {
    starts.extrude: 4,
    starts.taper: 2,
    starts.revolve: 2,
    starts.loft: 1,
    starts.sweep: 1,
    constructions.constructed: 1,
    sheets.flanged: 0.5,
    sheets.unfolded: 0.3,
}
FEATURES = {
    booleans.boss: 5,
    booleans.side_boss: 2,
    booleans.rib: 2,
    booleans.pocket: 5,
    booleans.text: 1.5,
    booleans.drill: 6,
    booleans.mirror: 2,
    blends.fillet: 6,
    blends.chamfer: 3,
    walls.shell: 4,
    walls.offset: 1.5,
    face_edits.draft: 1,
    face_edits.push: 1,
    face_edits.remove: 1,
    walls.outward_shell: 0.5,
    uneven.variable_fillet: 0.7,
    uneven.uneven_chamfer: 0.5,
    uneven.scale: 0.3,
    uneven.post: 0.7,
}


def _drawn(seed, weights):
    """The kinds in a weighted random order, each with the `Random` for its sizes.

    Each kind has a stream of its own, so a new kind changes only the chains that it is drawn for.
    """
    streams = {kind: Random(f"{seed} {kind.__name__}") for kind in weights}
    return sorted(streams.items(), key=lambda pair: pair[1].expovariate(weights[pair[0]]))


def random_chain(seed):
    start, random = _drawn(seed, STARTS)[0]
    first, stock = start(random)
    features = _drawn(seed, FEATURES)[: Random(seed).choice([2, 2, 3, 3, 4])]
    return [first, *(feature(random, stock) for feature, random in features)]


def plan_of(chain):
    lines = [f"s{index} = {step.text.format(f's{index - 1}')}" for index, step in enumerate(chain)]
    return "\n".join([*lines, f"output part = pieces(s{len(chain) - 1})"])
