"""Tidying the lines of a view."""

import numpy as np

from pacdsl.runtimes.geometry.linework import tidied


def wave(count):
    along = np.linspace(0, 1, count)
    return 10 * along + 2j * np.cos(np.pi * along)


def test_a_curve_and_its_mirror_image_in_one_box_are_both_drawn():
    curve = wave(101)
    assert len(tidied({"outline": [curve, curve.conj()]}, 20, 0.01)["outline"]) == 2


def test_a_curve_that_is_traced_twice_is_drawn_once():
    assert len(tidied({"outline": [wave(101), wave(81)[::-1]]}, 20, 0.01)["outline"]) == 1
