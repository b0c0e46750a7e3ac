"""A convex polygon's own measures, against the kernel's."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from pacdsl.compiler.outlines import corners
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.polygon_body import region_body
from pacdsl.runtimes.cadquery.sketches import region


@pytest.mark.parametrize("seed", range(6))
def test_the_measures_are_the_kernels(seed):
    points = np.random.default_rng(seed).uniform(-50, 900, (12, 2))
    loop = corners(points[ConvexHull(points).vertices][:: (-1) ** seed].tolist())
    ours, theirs = region_body(region(loop), loop), OcctBody(region(loop), "sketch")
    assert "mass" in vars(ours) and (ours.valid, ours.counts) == (theirs.valid, theirs.counts)
    assert np.hstack([*ours.mass, *ours.bounds]) == pytest.approx(np.hstack([*theirs.mass, *theirs.bounds]))


def test_a_star_that_always_turns_one_way_is_left_to_the_kernel():
    loop = corners([(np.cos(0.8 * np.pi * k), np.sin(0.8 * np.pi * k)) for k in range(5)])
    assert not region_body(region(loop), loop).valid
