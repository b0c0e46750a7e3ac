"""Tasks files, and suites through the command line. The kernel is in this process, except where a test says not."""

import json

import pytest
from click.testing import CliRunner

from pacdsl.agents.actor import Checker
from pacdsl.agents.scoring.length import operations
from pacdsl.agents.scoring.tasks import read_tasks
from pacdsl.apps.cli import main
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.messages import bare_report
from pacdsl.runtimes.run import execute
from pacdsl.runtimes.worker import endings
from pacdsl.runtimes.worker.pool import Pool
from tests.agents import scripted

CUBE = "output cube = box(x=10, y=10, z=10)\n"
FIGURES = {"volume": 1000, "min": [0, 0, 0], "max": [10, 10, 10], "solids": 1}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plans").mkdir()
    (tmp_path / "meshes").mkdir()
    return tmp_path


@pytest.fixture
def in_process(monkeypatch):
    def run(pool, request):
        if "# crashes" in request["source"]:
            return bare_report([endings.crash(-11, None)])
        assert "# raises" not in request["source"]
        return execute(request)

    monkeypatch.setattr(Pool, "run", run)


def write_tasks(folder, *tasks):
    (folder / "tasks.jsonl").write_text("".join(json.dumps({"prompt": "a cube", **task}) + "\n" for task in tasks))


def invoke(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def evaluate(*arguments, status=0):
    result = invoke("eval", "tasks.jsonl", "--json", "-j1", *arguments)
    assert result.exit_code == status, result.output
    report = json.loads(result.stdout)
    return report, {task["id"]: task for task in report["tasks"]}


def codes(entry):
    return [found["code"] for found in entry["diagnostics"]]


@pytest.mark.parametrize(
    "text",
    [
        '{"id": "a"}\n{"id": 7, "note": "more"}',
        '\ufeff{"id": "a"}\r\n\r\n  {"id": "7", "prompt": "90°\u2028", "volume": null}\r\n\r\n',
        json.dumps([{"id": "a"}, {"id": "7"}], indent=2),
        '{\n "id": "a"\n}\n{\n "id": "7"\n}\n',
    ],
)
def test_tasks_as_people_save_them(tmp_path, text):
    (tmp_path / "t").write_bytes(text.encode())
    assert [task.id for task in read_tasks(tmp_path / "t")] == ["a", "7"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"id": "b", "volume": 1', "isn't JSON"),
        ("[" * 100_000, "isn't JSON"),
        ("5", "isn't an object"),
        ('{"prompt": "x"}', "`id`"),
        ('{"id": "A"}', "repeats the id"),
        ('{"id": "../b"}', "can't be a file's name"),
        ('{"id": "b", "volume": NaN}', "`volume`"),
        ('{"id": "b", "min": [0, 0], "max": [1, 1, 1]}', "`min`"),
        ('{"id": "b", "min": [0, 0, 0]}', "go together"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_task_is_named_by_its_line(tmp_path, line, words):
    (tmp_path / "t").write_text(f'{{"id": "a"}}\n\n{line}\n')
    with pytest.raises(Fault, match=f"line 3 .*{words}"):
        read_tasks(tmp_path / "t")


@pytest.mark.parametrize("content", [None, b" \n", '{"id": "a"}'.encode("utf-16")])
def test_an_unusable_tasks_file_is_an_error_in_json_too(folder, content):
    if content:
        (folder / "tasks.jsonl").write_bytes(content)
    report, tasks = evaluate("--plans", "plans", status=1)
    assert (report["ok"], tasks, "tasks.jsonl" in report["diagnostics"][0]["message"]) == (False, {}, True)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (CUBE + "expect volume(cube & sphere(d=1 + 2)) > 0", 1),
        ("output a = box(x=9, y=9, z=1)\n  - cylinder(d=2, z=1, at=ring(4, d=5))\n  |> move(x=1)", 4),
        (
            "fn peg(x: Length) -> Solid {\n  return sphere(d=1) |> move(x=x)\n}\noutput a = [peg(i) for i in range(9)]",
            3,
        ),
    ],
)
def test_a_plans_length(tmp_path, text, count):
    assert operations(Checker(tmp_path / "plan.pac", None).checked(text).program) == count


def test_every_kind_of_task_in_one_suite(folder, in_process):
    plans = {
        "A_right": CUBE,
        "A_long": "output cube = box(x=10, y=10, z=10)" + " |> move(x=1)" * 15,
        "A_small": "output cube = box(x=10, y=10, z=8)",
        "A_halves": "output a = box(x=10, y=10, z=0..5)\noutput b = box(x=10, y=10, z=5..10)",
        "A_bad-mesh": CUBE,
        "B_broken": "output cube = box(x=10",
        "B_crash": CUBE + "# crashes",
        "B_raise": CUBE + "# raises",
        "only-mesh": CUBE,
        "unjudged": CUBE,
    }
    for name, text in plans.items():
        (folder / "plans" / f"{name}.pac").write_text(text)
    execute({"source": CUBE, "files": ["meshes/A_small.stl", "meshes/only-mesh.step"]})
    (folder / "meshes" / "A_bad-mesh.stl").write_text("words")
    judged = [{"id": name, **FIGURES} for name in (*list(plans)[:-2], "B_missing")]
    write_tasks(folder, *judged, {"id": "only-mesh", "tier": "C"}, {"id": "unjudged", "tier": "C"})

    report, tasks = evaluate("--plans", "plans")
    assert {name for name, task in tasks.items() if task["right"]} == {"A_right", "A_long", "A_bad-mesh", "only-mesh"}
    assert (tasks["unjudged"]["built"], tasks["unjudged"]["right"]) == (True, None)
    assert tasks["A_halves"]["differences"] == ["2 pieces, not 1"]
    assert tasks["A_small"]["metrics"]["exact_iou"] == pytest.approx(0.8)
    assert [codes(tasks[name]) for name in ("A_bad-mesh", "B_broken", "B_crash", "B_raise", "B_missing")] == [
        [code] for code in ("bad-geometry-file", "syntax", "kernel-crash", "internal-error", "no-plan")
    ]
    assert report["all"]["right"] == {"count": 4, "of": 10, "share": 0.4}
    assert {name: totals["built"]["count"] for name, totals in report["by_tier"].items()} == {"A": 5, "B": 0, "C": 2}
    assert {name: totals["tasks"] for name, totals in report["by_length"].items()} == {"1-5": 8, "16+": 1, "unknown": 2}
    assert (report["all"]["compared"], report["all"]["exact_iou"]["mean"]) == (2, pytest.approx(0.9))
    assert (report["all"]["first_attempt"], report["all"]["tokens"]) == (None, None)

    shown = invoke("eval", "tasks.jsonl", "--plans", "plans", "-j1", "--only", "A_[rs]*", "--only", "B")
    assert "A_small: wrong, exact IoU 0.8000; volume 800mm3, not 1000mm3 (-20.00%)" in shown.stderr
    assert "all 6 5 2 (33%) 1 (17%) 1 " in " ".join(shown.stdout.split())


@pytest.mark.parametrize(
    ("mode", "right", "calls", "pictures"),
    [("one-shot", False, 1, False), ("no-vision", True, 3, False), ("full", True, 3, True)],
)
def test_the_ablations(folder, in_process, small_pictures, mode, right, calls, pictures):
    write_tasks(folder, {"id": "T1_1", **FIGURES})
    script = scripted.Script(scripted.plan("output cube = boxx(10)\n"), scripted.plan(CUBE), scripted.verdict())
    with script.serving() as address:
        report, tasks = evaluate("--mode", mode, "--base-url", address, "--out", "made")
    task = tasks["T1_1"]
    assert (report["mode"], task["right"], task["first_attempt"], task["rounds"]) == (mode, right, False, 1)
    assert report["all"]["tokens"]["mean"] == calls * scripted.TOKENS_PER_CALL
    assert bool(scripted.images_of(script.requests[-1])) == pictures
    assert evaluate("--plans", "made")[1]["T1_1"]["right"] == right
    assert codes(evaluate("--out", "made", status=1)[0]) == ["file-exists"]


def test_a_refusal_fails_its_task_and_an_outage_stops_the_suite(folder, in_process, small_pictures):
    write_tasks(folder, *({"id": name, **FIGURES} for name in "abcd"))
    script = scripted.Script(scripted.plan(CUBE), scripted.reply("No.", stop="refusal"), scripted.failure(401))
    with script.serving() as address:
        report, tasks = evaluate("--mode", "one-shot", "--base-url", address, status=1)
    assert {name: (task["first_attempt"], codes(task)) for name, task in tasks.items()} == {
        "a": (True, []),
        "b": (False, ["model-refused"]),
    }
    assert codes(report) == ["model-key"]


def test_wrong_usage(folder, monkeypatch):
    write_tasks(folder, {"id": "a"})
    assert invoke("eval", "tasks.jsonl", "--plans", "plans", "--mode", "full").exit_code == 2
    assert invoke("eval", "tasks.jsonl", "--plans", "plans", "--only", "b").exit_code == 2
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert codes(evaluate(status=1)[0]) == ["model-key"]
    assert not (folder / "out").exists()


def test_both_commands_with_real_workers(folder):
    write_tasks(folder, {"id": "a", **FIGURES}, {"id": "b", **FIGURES})
    (folder / "plans" / "a.pac").write_text(CUBE)
    assert evaluate("--plans", "plans", "-j2")[0]["all"]["right"]["share"] == 0.5
    execute({"source": CUBE.replace("z=10", "z=20"), "files": ["tall.3mf"]})
    shown = invoke("compare", "plans/a.pac", "tall.3mf", "--no-daemon")
    assert (shown.exit_code, "exact IoU 0.5000" in " ".join(shown.stdout.split())) == (0, True)
    assert "The first has size (10, 10, 10), not (10, 10, 20)." in shown.stdout
    failed = invoke("compare", "gone.stl", "tall.3mf", "--no-daemon", "--json")
    assert (failed.exit_code, codes(json.loads(failed.stdout))) == (1, ["unreadable"])
