"""Where in Grasshopper's trees an output goes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import zip_longest

from pacdsl.apps.grasshopper import wire
from pacdsl.apps.grasshopper.outgoing import Branches
from pacdsl.apps.grasshopper.ports import levels
from pacdsl.apps.grasshopper.wire import Tree
from pacdsl.dsl.dependencies import reached
from pacdsl.dsl.terms import Binding, Program

Path = tuple[int, ...]


def variant_path(trees: Iterable[Tree]) -> Path:
    """The path of this one of the solves of a grafted input. The trees are the inputs that aren't taken whole.

    Hops sends each of those under its own path, and puts a reply under the paths that it names. Which input is grafted
    can't be told, but the sum of their paths grows with any of them.
    """
    paths = {wire.indices(path) for tree in trees for path in tree}
    return tuple(map(sum, zip_longest(*paths, fillvalue=0))) or (0,)


def output_tree(output: Binding, depth: int, branches: Branches, program: Program, trees: Mapping[str, Tree]) -> Tree:
    """An output that is made from a tree input, and has a branch for each of its, takes that input's paths."""
    whole = {
        parameter.binding.name: parameter.binding for parameter in program.inputs if levels(parameter.binding.type) > 1
    }
    variant = variant_path(tree for name, tree in trees.items() if name not in whole)
    paths = [(*variant, *path) for path in branches]
    sources = reached([output])
    for name, binding in whole.items():
        theirs = list(dict.fromkeys(wire.indices(path) or (0,) for path in trees.get(name, {})))
        if binding in sources and levels(binding.type) == depth and len(theirs) == len(paths):
            paths = [(*variant, *path) for path in theirs] if any(variant) else theirs
            break
    return dict(zip(map(wire.path_of, paths), branches.values(), strict=True))
