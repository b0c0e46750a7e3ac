"""Depths in sampled outlines, against those in the true circles."""

import numpy as np
import pytest

from pacdsl.runtimes.geometry.polygons import depths


@pytest.mark.parametrize("across", [1, 3, 9])
@pytest.mark.parametrize("count", [1, 3000])
def test_depths_in_a_disc_with_holes(across, count):
    turns = np.linspace(0, 2 * np.pi, 203, endpoint=False)
    ring = np.column_stack([np.cos(turns), np.sin(turns)])
    centres = 10.0 * (np.argwhere(np.ones((across, across))) - across // 2)
    loops = [70 * ring, *(centre + 3 * ring[::-1] for centre in centres)]
    # Half of the points are level with a corner, where a ray could be counted twice.
    points = np.random.default_rng(0).uniform(-80, 80, (count, 2))
    points[::2, 1] = np.resize(np.vstack(loops)[::7, 1], len(points[::2]))
    from_holes = np.linalg.norm(points[:, None] - centres, axis=2).min(axis=1) - 3
    assert depths(points, loops) == pytest.approx(np.minimum(70 - np.linalg.norm(points, axis=1), from_holes), abs=0.01)
