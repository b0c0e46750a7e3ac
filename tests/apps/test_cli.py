"""The command line's contract, as a user meets it."""

import json
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pacdsl.apps.cli import main

PLAN = """param d: Length = 4mm in 1mm..60mm
plate = box(x=40, y=20, z=5) |> drill(d=d)
expect size(plate).z ~= 5
output plate
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plate.pac").write_text(PLAN)
    return tmp_path


def pacdsl(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_the_language_pages_example(shared, folder):
    page = (shared / "design" / "language.md").read_text(encoding="utf-8")
    (folder / "mount.pac").write_text(re.search(r"```\n(.*?)```", page, re.DOTALL)[1])
    done = subprocess.run(
        [sys.executable, "-m", "pacdsl", "run", "mount.pac", "--json", "--no-daemon"], capture_output=True
    )
    report = json.loads(done.stdout)
    assert (done.returncode, report["diagnostics"]) == (0, [])
    assert round(report["outputs"][0]["volume"], 1) == 13135.8
    assert [(claim["line"], claim["ok"], claim["measured"]) for claim in report["expectations"]] == [
        (19, True, "(54, 54, 14)"),
        (20, True, "4"),
    ]
    assert (folder / "out" / "mount.step").read_bytes().startswith(b"ISO-10303-21")


def test_run_shows_steps_and_results_and_says_what_it_wrote():
    result = pacdsl("run", "plate.pac")
    assert result.exit_code == 0
    assert re.search(r"plate +Solid +40 x 20 x 5 +3937.17mm3", result.stdout)
    assert re.search(r"ok +3 +size\(plate\).z ~= 5 +5mm", result.stdout)
    assert f"wrote out{os.sep}plate.step" in result.stdout


@pytest.mark.parametrize(
    ("step", "marked"),
    [
        ("part = plate\n  |> drill(d=30)", ["part"]),
        ("part = plate\n  |> drill(d=2, at=(50, 0))", ["part"]),
        ("part = bored(30)", ["part"]),
        ("halves = drill(plate, d=30)\npart = move(halves, z=1)", ["halves", "part"]),
        ("part = bored(3)\nexpect volume(part) < 1", []),
    ],
)
def test_the_step_table_marks_what_failed(folder, step, marked):
    head = "plate = box(x=40, y=20, z=5)\nfn bored(d: Length) -> Solid { return drill(plate, d=d) }\n"
    (folder / "a.pac").write_text(f"{head}{step}\noutput part")
    result = pacdsl("run", "a.pac")
    assert re.findall(r"(?m)^(\w+) .* FAILED$", result.stdout) == marked
    assert "`pacdsl view a.pac` shows" in result.stderr


def test_a_chain_is_shown_by_what_it_did(folder):
    (folder / "a.pac").write_text('output a = box(x=9, y=9, z=9) + sphere(d=5)\n|> drill(d=2)\n|> style(color="red")')
    assert re.search(r"\na +1 +box, union, drill  ", pacdsl("run", "a.pac").stdout)


def test_outputs_repeat_and_replace_the_default(folder):
    assert pacdsl("run", "plate.pac", "-o", "a.STL", "-o", "deep/é 漢.3mf", "-p", "d=5mm").exit_code == 0
    assert sorted(file.name for file in folder.rglob("*.*")) == ["a.STL", "plate.pac", "é 漢.3mf"]


def test_on_an_error_no_file_is_written_or_replaced(folder):
    (folder / "a.step").write_text("mine")
    result = pacdsl("run", "plate.pac", "-p", "d=30", "-o", "a.step", "-o", "b.stl")
    assert result.exit_code == 1
    assert "error[disconnected]" in result.stderr
    assert "--> plate.pac:2:" in result.stderr
    assert sorted(file.name for file in folder.iterdir()) == ["a.step", "plate.pac"]
    assert (folder / "a.step").read_text() == "mine"


def test_a_plan_of_numbers_writes_nothing_unless_asked(folder):
    (folder / "sum.pac").write_text("output n = 1 + 1")
    assert pacdsl("run", "sum.pac").exit_code == 0
    assert pacdsl("run", "sum.pac", "-o", "a.step").exit_code == 1
    assert not (folder / "out").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["run"],
        ["check"],
        ["rnu", "plate.pac"],
        ["plate.pac"],
        ["run", "plate.pac", "-o", "a.xyz"],
        ["run", "plate.pac", "-p", "d"],
        ["run", "plate.pac", "--runtime", "other"],
        ["run", "plate.pac", "--timeout", "0"],
        ["run", "plate.pac", "--timeout", "nan"],
    ],
)
def test_wrong_usage_exits_with_2(arguments):
    assert pacdsl(*arguments).exit_code == 2


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize("plan", ["missing.pac", ".", "x" * 300])
def test_an_unreadable_plan_is_a_diagnostic(command, plan):
    result = pacdsl(command, plan, "--json")
    assert (result.exit_code, json.loads(result.stdout)["diagnostics"][0]["code"]) == (1, "unreadable")


def test_a_time_out_is_a_diagnostic_at_its_step(folder):
    slow = "ball = sphere(d=100)\noutput part = ball - sphere(d=9, at=[polar(50, i * 1deg) for i in range(360)])"
    (folder / "slow.pac").write_text(slow)
    report = json.loads(pacdsl("run", "slow.pac", "--timeout", "2", "--json").stdout)
    assert [(found["code"], found["line"]) for found in report["diagnostics"]] == [("timeout", 2)]
    assert not (folder / "out").exists()


def test_check_reports_on_every_plan_in_one_object(folder):
    (folder / "bad.pac").write_text("a = sphere(d=-1)\noutput b = a + c\n")
    result = pacdsl("check", "plate.pac", "bad.pac", "--json")
    found = [
        (found["file"], found["line"], found["column"], found["code"])
        for found in json.loads(result.stdout)["diagnostics"]
    ]
    assert (result.exit_code, found) == (1, [("bad.pac", 1, 14, "not-positive"), ("bad.pac", 2, 16, "unknown-name")])


def test_check_loads_no_kernel():
    probe = (
        "import sys; from pacdsl.apps.cli import main\n"
        "try: main(['check', 'plate.pac'])\n"
        "finally: print(sorted({'OCP', 'cadquery', 'numpy', 'rhino3dm', 'rich'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout == "plate.pac: ok\n[]\n"


def test_fix_applies_only_what_is_certain_and_keeps_the_rest_of_the_file(folder):
    (folder / "a.pac").write_bytes(
        "\ufeffon = True;\r\noutput b = sphere(radius=5 mm)  # é\r\noutput c = rotate(b, 45) if on else b\r\n".encode()
    )
    assert pacdsl("check", "--fix", "a.pac").exit_code == 1
    wanted = "\ufeffon = true\r\noutput b = sphere(r=5mm)  # é\r\noutput c = rotate(b, 45) if on else b\r\n"
    assert (folder / "a.pac").read_bytes() == wanted.encode()


def test_fmt(folder):
    (folder / "a.pac").write_text("output   a=1+2 # sum")
    (folder / "broken.pac").write_text("a = (")
    assert [pacdsl("fmt", *options, "a.pac").exit_code for options in (["--check"], [], ["--check"])] == [1, 0, 0]
    assert (folder / "a.pac").read_text() == "output a = 1 + 2  # sum\n"
    assert pacdsl("fmt", "broken.pac").exit_code == 1
    assert (folder / "broken.pac").read_text() == "a = ("


def test_a_plans_text_cannot_steer_the_terminal(folder):
    (folder / "a.pac").write_text('require false, "\x1b]0;title\x07"\noutput n = 1')
    result = CliRunner().invoke(main, ["check", "a.pac"], color=True)
    assert "require-failed" in result.stderr
    assert "\x1b]" not in result.output


def test_docs():
    assert "size` is the setback" in pacdsl("docs", "chamfer").stdout
    assert "Touching is not enough" in " ".join(pacdsl("docs", "cut-misses").stdout.split())
    assert pacdsl("docs", "cylnder").stdout.startswith("Nothing is named")
    assert "write `concat(lists)`" in pacdsl("docs", "flatten").stdout
    assert pacdsl("docs", "qqqq").exit_code == 1


def test_every_command_has_help_that_imports_nothing_slow():
    probe = (
        "import sys; from pacdsl.apps.cli import main\n"
        "try: main(['--help'])\n"
        "finally: print(sorted({'OCP', 'numpy', 'anthropic', 'starlette', 'mcp', 'pygls', 'rich'} & set(sys.modules)))"
    )
    shown = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout
    assert shown.endswith("\n[]\n")
    assert re.search(r"\n  run +Build a plan", shown)
    assert sorted(re.findall(r"(?m)^  ([a-z]+)  ", shown)) == main.list_commands(None)


def test_new_starts_a_plan_that_builds_and_replaces_nothing(folder):
    assert pacdsl("new", 'my "first" part').exit_code == 0
    assert pacdsl("fmt", "--check", 'my "first" part.pac').exit_code == 0
    assert json.loads(pacdsl("run", 'my "first" part.pac', "--json").stdout)["title"] == 'My "first" part'
    assert pacdsl("new", "plate").exit_code == 1
    assert (folder / "plate.pac").read_text() == PLAN
    assert "bracket" in pacdsl("new", "--example", "unknown").stderr


@pytest.mark.parametrize("example", ["gearbox", "lot_massing"])
def test_an_example_comes_with_the_files_that_it_reads(example, folder):
    assert pacdsl("new", "job/mine", "--example", example).exit_code == 0
    assert pacdsl("check", "job/mine.pac").exit_code == 0
    assert "already exists" in pacdsl("new", "job/again", "--example", example).stderr
    assert not (folder / "job/again.pac").exists()


def test_the_outputs_table_says_where_a_shape_is_and_stays_narrow(folder):
    (folder / "a.pac").write_text(
        "output a = box(x=3..5, y=4, z=1..2) |> drill(d=1, at=(4, 0))\noutput b = hole_table(a)"
    )
    shown = pacdsl("run", "a.pac").stdout
    assert re.search(r"\na +Solid +2 x 4 x 1 .* \(3, -2, 1\)\nb +table +1 row\n", shown)


def test_doctor_says_how_to_get_what_is_absent(monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "RHINO_COMPUTE_URL"):
        monkeypatch.delenv(name, raising=False)
    result = pacdsl("doctor", "--runtime", "rhino")
    assert re.search(r"ok +kernel", result.stdout)
    assert re.search(r"absent +model key .*set ANTHROPIC_API_KEY", result.stdout)
    assert re.search(r"failed +Rhino.*RHINO_COMPUTE_URL", result.stdout)
    assert result.exit_code == 1


def test_the_shell_completes_commands_and_options():
    def completions(line):
        words = {"_PACDSL_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return CliRunner().invoke(main, prog_name="pacdsl", env=words).stdout.split()

    assert completions("pacdsl che") == ["plain,check"]
    assert completions("pacdsl run --tr") == ["plain,--trace"]


def test_a_table_of_empty_cells_is_still_reported(folder):
    (folder / "blank.pac").write_text('output rows = [{name: ""}]')
    result = pacdsl("run", "blank.pac")
    assert (result.exit_code, "1 row" in result.output) == (0, True)
