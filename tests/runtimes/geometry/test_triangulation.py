import numpy as np
import pytest

from pacdsl.runtimes.geometry import triangulation
from pacdsl.runtimes.geometry.triangulation import closed_loops, filled


def area(points):
    x, y = np.moveaxis(points, -1, 0)
    return (x * np.roll(y, -1, -1) - y * np.roll(x, -1, -1)).sum(-1) / 2


def crowded_region(seed):
    """A notched plate with long thin slots close to small holes: many of its sides aren't Delaunay."""
    random = np.random.default_rng(seed)
    rings = [np.array([(-1, -1), (21, -1), (21, 21), (10, 20.05), (-1, 21)], float)]
    for y in range(20):
        if y % 3 == 1:
            rings.append(np.array([(0, y), (0, y + 0.9), (20, y + 0.99), (20, y + 0.02)]))
            continue
        for x in range(20):
            turns = random.uniform(0, 6) * (seed > 0) - np.linspace(0, 2 * np.pi, random.integers(4, 13))[1:]
            rings.append(np.c_[np.cos(turns), np.sin(turns)] * 0.49 + (x + 0.5, y + 0.5))
    ends = np.cumsum([len(ring) for ring in rings])
    loops = [list(range(end - len(ring), end)) for ring, end in zip(rings, ends, strict=True)]
    return np.concatenate(rings), loops, sum(map(area, rings))


def sides(loops):
    return [(loop[at - 1], loop[at]) for loop in loops for at in range(len(loop))]


@pytest.mark.parametrize("budget", [0, 10**9], ids=["delaunay", "clipping"])
@pytest.mark.parametrize("seed", range(4))
def test_triangles_tile_the_region_exactly(monkeypatch, seed, budget):
    monkeypatch.setattr(triangulation, "_CLIPPING_BUDGET", budget)
    points, loops, expected = crowded_region(seed)
    triangles = filled(points, loops)
    areas = area(points[triangles])
    assert areas.min() > -1e-12
    assert areas.sum() == pytest.approx(expected)
    found = set(sides(triangles.tolist()))
    assert len(found) == 3 * len(triangles)
    assert {(a, b) for a, b in found if (b, a) not in found} == set(sides(loops))


def test_a_large_region_is_reused_only_for_its_twin(monkeypatch):
    monkeypatch.setattr(triangulation, "_CLIPPING_BUDGET", 0)
    for seed in (1, 2):
        points, loops, expected = crowded_region(seed)
        assert np.abs(area(points[filled(points, loops)])).sum() == pytest.approx(expected)
        turned_over = [[len(points) - 1 - at for at in loop[::-1]] for loop in loops]
        areas = area(points[::-1][filled(points[::-1], turned_over, clockwise=True)])
        assert (areas.max() < 1e-12, areas.sum()) == (True, pytest.approx(-expected))


def test_runs_are_joined_head_to_tail():
    assert closed_loops([[0, 1, 2], [5, 6, 7, 5], [3, 0], [2, 3]]) == [[0, 1, 2, 3], [5, 6, 7]]
