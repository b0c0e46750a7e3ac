import pytest

from tests.plans import build, check_plan, codes, run_plan

CUBE = "units cm\nside = 2\nfn cube(grow: Length = 1) -> Solid {\n  return box(x=side + grow, y=side, z=side)\n}\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "cube.pac").write_text(CUBE)
    return tmp_path


@pytest.mark.parametrize("name", ["lib/cube.pac", "lib/cube", "lib\\\\cube.pac"])
def test_bare_numbers_take_the_unit_of_the_file_they_are_converted_in(folder, name):
    assert build(f'use "{name}"\noutput c = cube()', directory=str(folder))["volume"] == pytest.approx(12000)
    assert build(f'use "{name}"\noutput c = cube(1)', directory=str(folder))["volume"] == pytest.approx(8400)


def test_only_functions_are_imported(folder):
    assert [diagnostic.code for diagnostic in check_plan('use "lib/cube"\noutput s = side + 1', folder)] == [
        "unknown-name"
    ]


def test_an_error_inside_a_library_is_shown_at_the_plans_call(folder):
    (found,) = check_plan('use "lib/cube"\n\noutput c = cube(-50)', folder)
    assert (found.code, found.location.file, found.location.line) == ("not-positive", "plan.pac", 3)
    assert "cube.pac line 4" in found.message


def test_a_cycle_of_libraries_is_named(folder):
    (folder / "a.pac").write_text('use "b.pac"\n')
    (folder / "b.pac").write_text('use "a.pac"\n')
    (found,) = check_plan('use "a.pac"\noutput n = 1', folder)
    assert found.code == "cycle"
    assert "a.pac -> b.pac -> a.pac" in found.message


def test_a_missing_library_is_one_error(folder):
    assert [diagnostic.code for diagnostic in check_plan('use "gone.pac"\noutput c = cube()', folder)] == ["unreadable"]


def test_a_plans_own_function_hides_a_librarys(folder):
    plan = 'use "lib/cube"\nfn cube() -> Int {\n  return 7\n}\noutput c = cube()'
    assert build(plan, directory=str(folder))["value"] == 7


def test_two_libraries_may_not_define_one_name(folder):
    (folder / "other.pac").write_text(CUBE)
    found = check_plan('use "lib/cube"\nuse "other"\noutput c = cube()', folder)
    assert [diagnostic.code for diagnostic in found] == ["rebinding"]


def test_a_root_confines_a_plan_even_through_a_link(folder):
    (folder / "inner").mkdir()
    (folder / "inner" / "link.pac").symlink_to(folder / "lib" / "cube.pac")
    for name in ("../lib/cube.pac", "link.pac", folder / "lib" / "cube.pac"):
        report = run_plan(f'use "{name}"\noutput c = cube()', directory=str(folder / "inner"), root=".")
        assert codes(report) == ["outside-folder"]
