"""The search for boxes that meet, against trying every pair."""

import numpy as np
import pytest

from pacdsl.runtimes.geometry.boxes import meeting, overlapping


def boxes(count, dimensions, seed):
    """On a grid of whole numbers, so that many only touch. A few are points, and a few are long."""
    rng = np.random.default_rng(seed)
    lows = rng.integers(-40, 40, (count, dimensions)).astype(float)
    return np.stack([lows, lows + rng.choice([0, 1, 3, 60], lows.shape, p=[0.3, 0.4, 0.27, 0.03])], axis=1)


def every_pair(these, those, margin=0):
    meet = (these[:, None, 0] - margin <= those[:, 1]) & (those[:, 0] <= these[:, None, 1] + margin)
    return [tuple(pair) for pair in np.argwhere(meet.all(axis=2)).tolist()]


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("counts", [(1, 1), (3, 30_001), (30_001, 2), (161, 163), (777, 1301)])
def test_the_boxes_that_meet_are_all_found_in_order(counts, dimensions):
    these, those = (boxes(count, dimensions, seed) for seed, count in enumerate(counts))
    assert meeting(these, those, 1.0) == every_pair(these, those, 1.0)


@pytest.mark.parametrize(
    "given",
    [boxes(1001, 2, 0), np.zeros((450, 2, 3)), np.vstack([boxes(300, 3, 0), [[[-np.inf] * 3, [np.inf] * 3]]])],
    ids=["scattered", "all at one place", "one endless"],
)
def test_each_overlapping_pair_comes_once(given):
    found = [pair for one, other in overlapping(given[:, 0], given[:, 1]) for pair in zip(one, other, strict=True)]
    assert sorted(found) == [(one, other) for one, other in every_pair(given, given) if one < other]
