"""Watching, starting, and the report as a file."""

import json
import re
from time import time_ns

import pytest
from click.testing import CliRunner

from pacdsl.apps.cli import main
from pacdsl.apps.server.listener import Server
from pacdsl.apps.viewer import WRITERS, report
from pacdsl.apps.viewer.watching import Watcher
from tests.apps.viewer.samples import PLATE
from tests.plans import codes, run_plan

SAVED = 'param a: Length = 4mm\nparam b: Text = "x"\noutput a\noutput b'


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "plan.pac").write_bytes(SAVED.encode())
    return tmp_path / "plan.pac"


def test_the_stamp_follows_each_file_once_it_is_still(plan):
    watcher, library, draft = Watcher(plan), plan.with_name("lib.pac"), plan.with_name("draft")
    watcher.follow([str(library)], time_ns())
    draft.write_text("renamed into place")
    for change in (lambda: plan.write_text(""), lambda: draft.replace(plan), library.touch, plan.unlink):
        before = watcher.stamp()
        change()
        assert watcher.stamp() is None
        assert before != watcher.stamp() == watcher.stamp()


def write_report(text, folder, *others):
    return run_plan(text, plan=str(folder / "p.pac"), directory=str(folder), files=["r.HTML", *others], writers=WRITERS)


def answers_in(path):
    return json.loads(re.search(r'id="answers">(.*?)</script>', path.read_text("utf-8"))[1])


@pytest.mark.parametrize(
    ("text", "others", "code"),
    [(PLATE + "expect volume(part) < 1", [], "expect-failed"), (PLATE, ["p.dxf"], "output-format-unsuited")],
)
def test_a_report_is_written_with_the_other_files_or_not_at_all(tmp_path, text, others, code):
    assert codes(write_report(text, tmp_path, *others)) == [code]
    assert not list(tmp_path.iterdir())


def test_a_report_is_the_same_each_time_and_names_no_folder(tmp_path):
    pages = []
    for _ in range(2):
        assert codes(write_report(PLATE + "spare = sphere(d=1)", tmp_path, "p.stl"))
        pages.append((tmp_path / "r.HTML").read_text("utf-8"))
    assert pages[0] == pages[1]
    assert tmp_path.name not in pages[0]
    assert list(answers_in(tmp_path / "r.HTML")["moments"]) == ["plate/0", "boss/0", "part/0", "part/1"]


def test_a_report_credits_a_shared_face_to_each_step_that_has_a_part_in_it(tmp_path):
    boxes = "left = box(x=-9..0, y=9, z=5)\nright = box(x=0..20, y=9, z=5)\nboss = box(x=2..4, y=2, z=1..8)\n"
    write_report(boxes + "output part = left + right + boss - box(x=8..9, y=1, z=4..5)\n|> mirror(x=0)", tmp_path)
    [faces] = answers_in(tmp_path / "r.HTML")["faces"]["part"]
    makers = {face["facts"][1]: [(maker["verb"], maker["step"]) for maker in face["trail"]] for face in faces}
    assert makers["256 mm²"] == makers["261 mm²"] == [("Partly made by", "left"), ("Partly made by", "right")]
    assert makers["4 mm²"] == [("Made by", "boss")]


def test_a_plan_with_no_geometry_has_a_report(tmp_path):
    assert write_report("output n = 6 * 7", tmp_path)["ok"]
    assert answers_in(tmp_path / "r.HTML")["build"]["values"] == [{"name": "n", "shown": "42"}]


def test_a_large_models_report_leaves_out_steps_and_faces(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_STEP_BYTES", 3000)
    monkeypatch.setattr(report, "MOST_FACES", 5)
    write_report(PLATE, tmp_path)
    answers = answers_in(tmp_path / "r.HTML")
    assert (list(answers["moments"]), answers["faces"]) == (["plate/0"], {})


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["missing/new.pac"], 1, "there is no file `missing/new.pac`"),
        (["plan"], 1, "there is no file `plan`"),
        (["plan.pac", "-p", "c=1"], 2, "no parameter 'c'; it has a, b"),
        (["plan.pac", "--root", "inner"], 1, "is outside"),
        (["plan.pac", "--host", "0.0.0.0"], 1, "needs a key"),
        (["plan.pac", "--key", "two words"], 2, "only ASCII"),
    ],
)
def test_view_refuses_to_start(plan, monkeypatch, arguments, status, words):
    monkeypatch.chdir(plan.parent)
    monkeypatch.delenv("PACDSL_KEY", raising=False)
    plan.with_name("inner").mkdir()
    result = CliRunner().invoke(main, ["view", "--no-browser", *arguments])
    assert result.exit_code == status
    assert words in result.output


def test_view_starts_a_new_plan_without_writing_it(tmp_path, monkeypatch):
    monkeypatch.setattr(Server, "serve_forever", lambda server: None)
    result = CliRunner().invoke(main, ["view", "--no-browser", str(tmp_path / "new.pac"), "--effort", "low"])
    assert (result.exit_code, list(tmp_path.iterdir())) == (0, [])
    assert "when you first save" in result.output
