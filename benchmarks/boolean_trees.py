"""Builds random trees of booleans, and compares each volume with manifold3d's.

    python benchmarks/boolean_trees.py 500 [--first 0]

A tree is agreed, rescued (and agreed), refused with a diagnostic, or wrong. One that crashes or hangs the kernel is
counted apart: the product's worker turns that into a diagnostic. The exit status is 1 if any tree was wrong.
"""

import sys
from random import Random

from seeds import tally


def make_judge(_if_lost):
    from tests.boolean_trees import judge, random_tree

    return lambda seed: judge(random_tree(Random(seed)))


if __name__ == "__main__":
    counts = tally(__doc__, make_judge, ("agreed", "rescued", "refused", "wrong", "crashed", "hung"), seconds=60)
    sys.exit(1 if counts["wrong"] else 0)
