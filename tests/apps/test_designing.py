"""`make`, `revise` and `critique` as a user runs them, against a scripted server on loopback."""

import json
import os
import select
import shlex
import signal
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner
from PIL import Image

from pacdsl.apps.cli import building, main
from pacdsl.runtimes.run import execute
from tests.agents.scripted import (
    PLATE,
    Script,
    edit,
    failure,
    images_of,
    made_up_environment,
    plan,
    plate,
    text_of,
    verdict,
)

REQUEST = "A mounting plate, 60 x 30, with two holes"
PACDSL = [sys.executable, "-m", "pacdsl"]
WAIT_SECONDS = 120
THICKER = edit("= 5mm", "= 8mm")
posix = pytest.mark.skipif(os.name != "posix", reason="needs a pty and SIGINT")


@pytest.fixture
def script(tmp_path, monkeypatch):
    made_up_environment(monkeypatch)
    monkeypatch.chdir(tmp_path)
    script = Script()
    with script.serving() as address:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", address)
        yield script
    assert not script.replies


@pytest.fixture
def pacdsl(script, monkeypatch):
    """In this process, which spares each command the loading of the SDK and the kernel."""
    monkeypatch.setattr(building, "send", execute)

    def run(*arguments, replies=(), status=0):
        script.replies += replies
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def test_make_revise_and_critique(pacdsl, script, tmp_path):
    made = pacdsl("make", REQUEST, "--no-vision", replies=[plan(PLATE), verdict()])
    for name in (
        "mounting_plate.pac",
        "out/mounting_plate.step",
        "out/mounting_plate.png",
        "out/mounting_plate.report.md",
    ):
        assert f"wrote {name.replace('/', os.sep)}" in made.stdout
        assert (tmp_path / name).stat().st_size
    Image.new("RGB", (9, 9)).save("sketch.png")
    options = ["--no-vision", "--image", "sketch.png", "--critic-model", "judge"]
    revised = pacdsl(
        "revise",
        "mounting_plate.pac",
        "8 mm",
        "-y",
        "-o",
        "a.stl",
        *options,
        replies=[THICKER, verdict(allowed_changes=[1])],
    )
    assert "\n-param thickness: Length = 5mm in 2mm..10mm\n+param thickness: Length = 8mm" in revised.stdout
    assert (tmp_path / "a.stl").exists()
    assert (script.requests[-1]["model"], len(images_of(script.requests[-1]))) == ("judge", 1)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    judged = pacdsl(
        "critique", "mounting_plate.pac", "--no-vision", replies=[verdict("revise", 2, "too \x1b[2Jthick")], status=1
    )
    assert f"judged against: {REQUEST}; 8 mm" in judged.stdout
    assert "major (correctness) in `plate`: too \ufffd[2Jthick" in judged.stdout
    assert before == {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    as_json = pacdsl("critique", "mounting_plate.pac", "a lid", "--no-vision", "--json", replies=[verdict()])
    assert json.loads(as_json.stdout)["verdict"]["decision"] == "continue"
    assert REQUEST not in text_of(script.requests[-1])


def test_a_plan_is_not_overwritten(pacdsl, tmp_path):
    (tmp_path / "mounting_plate.pac").write_text("mine")
    assert "plan-exists" in pacdsl("make", REQUEST, "-o", "mounting_plate.pac", "--yes", status=1).stderr
    assert "wrote mounting_plate_2.pac" in pacdsl("make", REQUEST, "--plan-only", replies=[plan(PLATE)]).stdout
    assert (tmp_path / "mounting_plate.pac").read_text() == "mine"
    pacdsl("make", REQUEST, "-o", "mounting_plate.pac", "--force", "--plan-only", replies=[plan(PLATE)])
    assert (tmp_path / "mounting_plate.pac").read_text() == PLATE


def test_an_outage_and_a_question_each_say_how_to_go_on(pacdsl, script):
    def advice(result):
        return shlex.split(result.stdout.partition("To go on: pacdsl ")[2])

    options = ["-o", "my parts/a.pac", "--no-vision", "--planner-model", "writer"]
    stopped = pacdsl("make", REQUEST, *options, replies=[plan(PLATE), *[failure(429)] * 3], status=1)
    assert "error[model-rate-limit]" in stopped.stderr
    asked = pacdsl(*advice(stopped), replies=[verdict("abort", question="How thick?")], status=1)
    assert "question: How thick?" in asked.stdout
    done = pacdsl(*advice(asked)[:-1], "8 mm", "--json", replies=[THICKER, verdict(allowed_changes=[1])])
    assert {key: json.loads(done.stdout)[key] for key in ("ok", "status", "rounds")} == {
        "ok": True,
        "status": "accepted",
        "rounds": 2,
    }
    assert (script.requests[-2]["model"], images_of(script.requests[-1])) == ("writer", [])
    assert "no such unfinished run" in pacdsl(*advice(stopped), status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["make"], 2, "say what to make"),
        (["make", " "], 1, "request-empty"),
        (["make", "x" * 50_001], 1, "the limit is 50,000"),
        (["make", "x", "-o", "x.doc"], 2, "must end in"),
        (["make", "x", "--rounds", "6"], 2, "1<=x<=5"),
        (["make", "x", "--answer", "y"], 2, "goes with --resume"),
        (["make", "x", "--image", "none.png"], 1, "image-unreadable"),
        (["make", "x", "--base-url", "nowhere"], 1, "not an http"),
        (["make", "--resume"], 1, "no such unfinished run"),
        (["revise", "none.pac"], 2, "say what to change"),
        (["revise", "none.pac", "x"], 1, "there is no file"),
        (["critique", "none.pac", "--json"], 1, '"code": "unreadable"'),
    ],
)
def test_bad_input_is_named(pacdsl, arguments, status, words):
    assert words in pacdsl(*arguments, status=status).output


def test_a_missing_key_is_named(pacdsl, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "set ANTHROPIC_API_KEY" in pacdsl("make", REQUEST, status=1).stderr


@posix
def test_ctrl_c_keeps_the_work_and_resume_goes_on(script, pacdsl, tmp_path):
    waiting, released = threading.Event(), threading.Event()

    def slow():
        waiting.set()
        released.wait(WAIT_SECONDS)
        return failure(500)

    broken = plate(a=("blank |>", "qqq |>"))
    script.replies += [plan(broken), slow]
    # A shell's background job inherits an ignored SIGINT; a user's command doesn't.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [*PACDSL, "make", REQUEST, "--no-daemon", "--no-vision"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        signal.signal(signal.SIGINT, before)
        waiting.wait(WAIT_SECONDS)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=WAIT_SECONDS)[0]
    released.set()
    assert (process.returncode, "--resume" in said, "Traceback" in said) == (130, True, False)
    assert (tmp_path / "mounting_plate.pac").read_text().endswith(broken)
    pacdsl("make", REQUEST, "--resume", replies=[plan(PLATE), verdict()])
    assert (tmp_path / "mounting_plate.pac").read_text() == PLATE


@posix
def test_review_on_a_terminal(script, tmp_path, monkeypatch):
    import pty

    (tmp_path / "plate.pac").write_text("old")
    (tmp_path / "editor.py").write_text("import sys\nopen(sys.argv[1], 'a').write('# by hand\\n')\n")
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "editor.py"]))
    script.replies += [plan(PLATE), THICKER, verdict("abort", question="Which metal?")]
    script.replies += [plan(plate(a=("= 5mm", "= 9mm"))), verdict(allowed_changes=[1, 2])]
    dialogue = [
        (["Replace plate.pac?"], "y"),
        (["  5 | blank = box", "ccept and build"], "x"),
        (["is not one of", "ccept and build"], "c"),
        (["What should change"], "thicker"),
        (["= 8mm", "ccept and build"], "e"),
        (["question: Which metal?", "picture: ", "answer or"], ""),
        (["Your answer"], "tin"),
        (["ccept and build"], ""),
        (["to (30, 15, 9)", "Critic: continue", "[a]ccept,"], "a"),
        (["wrote plate.pac", "accepted by the Critic."], None),
    ]
    ours, theirs = pty.openpty()
    command = [*PACDSL, "make", REQUEST, "-o", "plate.pac", "--no-daemon", "--no-vision"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            for expected, answer in dialogue:
                seen = b""
                while not all(words.encode() in seen for words in expected):
                    assert select.select([ours], [], [], WAIT_SECONDS)[0], seen.decode()
                    seen += os.read(ours, 65536)
                if answer is not None:
                    os.write(ours, answer.encode() + b"\n")
            assert process.wait(WAIT_SECONDS) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert (tmp_path / "plate.pac").read_text() == plate(a=("= 5mm", "= 9mm")) + "# by hand\n"
