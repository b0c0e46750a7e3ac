"""Text that is cut short, and names that are offered for a misspelt one."""

import re

import pytest

from pacdsl.dsl.shortening import abridged, shortened, window
from pacdsl.dsl.spelling import nearest
from tests.plans import check_plan

CLAIM = "distance(lid, box) >= 10.02mm and gap < 1.5e-3 mm or tilt == -45deg and volume(a) ~= 1,250.5 mm3 (at 3in)"
QUANTITIES = {"10.02mm", "1.5e-3 mm", "-45deg", "1,250.5 mm3", "3in"}


@pytest.mark.parametrize("most", range(14, len(CLAIM)))
def test_a_cut_is_marked_and_leaves_each_quantity_whole_or_out(most):
    for shown in shortened(CLAIM, most), abridged(CLAIM, most), window(CLAIM, len(CLAIM) - most, 30)[0]:
        assert "…" in shown
        assert len(shown) <= max(most, 30)
        for quantity in QUANTITIES:
            shown = shown.replace(quantity, "")
        assert not re.search(r"\d", shown)


def test_text_that_fits_is_left_alone_and_one_long_word_is_still_cut():
    assert shortened(CLAIM, len(CLAIM)) == abridged(CLAIM, len(CLAIM)) == CLAIM
    assert (shortened("1" * 50, 5), abridged("abcdefghijkl", 7)) == ("1111…", "abc…jkl")


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        *(("bxo", "box"), ("shel", "shell"), ("filet", "fillet"), ("champher", "chamfer"), ("Cylnder", "cylinder")),
        *(("cylin", "cylinder"), ("thickness", "wall_thickness"), ("d_bore", "bore_d"), ("extrudes", "extrude")),
        *(("hull", None), ("smell_it", None), ("intrude", None), ("collet", None), ("fox_den", None)),
    ],
)
def test_only_a_likely_slip_is_offered(word, meant):
    known = ["box", "shell", "fillet", "chamfer", "cylinder", "wall_thickness", "bore_d", "extrude"]
    assert nearest(word, known) == meant


def test_an_unknown_function_is_not_taken_for_another():
    (found,) = check_plan("output a = minkowski(box(x=1, y=1, z=1))")
    assert "did you mean" not in (found.hint or "")
