import pytest

from pacdsl.dsl.diagnostics import Edit, Fix
from pacdsl.dsl.fixes import apply_fixes


@pytest.mark.parametrize(
    ("fixes", "expected"),
    [
        ([[(4, 5, "")], [(0, 1, "AA")], [(1, 2, "B")]], "AABcdf"),
        ([[(1, 4, "X")], [(3, 5, "Y")], [(2, 2, "Z")], [(0, 6, "")]], "aXef"),
        ([[(2, 2, "(")], [(2, 2, "[")], [(2, 3, "C")]], "ab(Cdef"),
        ([[(4, 6, "X")], [(0, 0, "("), (5, 5, ")")]], "abcdX"),
    ],
)
def test_fixes_that_overlap_an_earlier_one_are_skipped_whole(fixes, expected):
    assert apply_fixes("abcdef", [Fix("", tuple(Edit(*edit) for edit in edits)) for edits in fixes]) == expected
