"""Saving, watching, and the report as a file."""

import json
import re
from time import time_ns

import pytest
from click.testing import CliRunner

from pacdsl.apps.cli import main
from pacdsl.apps.viewer import WRITERS, report, saving
from pacdsl.apps.viewer.listing import revision
from pacdsl.apps.viewer.saving import save_defaults
from pacdsl.apps.viewer.watching import Watcher
from pacdsl.dsl.diagnostics import Fault
from tests.apps.viewer.samples import PLATE
from tests.plans import codes, run_plan

SAVED = (
    '\ufeff# 😀 4mm\r\nparam a:Length  =  4mm  in 1mm..9mm "4mm" # 4mm\r\nparam b: Text = "x"\r\noutput a\r\noutput b'
)


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "plan.pac").write_bytes(SAVED.encode())
    return tmp_path / "plan.pac"


def test_saving_changes_only_the_defaults(plan):
    save_defaults(plan, plan.parent, revision(SAVED), {"b": '"é # \\""', "a": " 5.5mm "})
    assert plan.read_bytes() == SAVED.replace("=  4mm", "=  5.5mm").replace('"x"', '"é # \\""').encode()


@pytest.mark.parametrize(
    "values",
    [{"a": "99mm"}, {"a": "5deg"}, {"a": ""}, {"a": "5mm\noutput c = 1"}, {"a": "5\n* 1"}, {"a": "5 # c"}, {"c": "1"}],
)
def test_values_that_would_break_the_plan_are_not_saved(plan, values):
    with pytest.raises(Fault):
        save_defaults(plan, plan.parent, revision(SAVED), values)
    assert plan.read_bytes() == SAVED.encode()


def test_a_newer_edit_is_kept(plan):
    plan.write_bytes(newer := SAVED.encode() + b" # newer")
    with pytest.raises(Fault, match="edited elsewhere"):
        save_defaults(plan, plan.parent, revision(SAVED), {"a": "5mm"})
    assert plan.read_bytes() == newer


def test_an_edit_during_the_save_is_kept(plan, monkeypatch):
    def edit_meanwhile(*arguments, **options):
        plan.write_text("# newer")
        return []

    monkeypatch.setattr(saving, "diagnose", edit_meanwhile)
    with pytest.raises(Fault, match="edited elsewhere"):
        save_defaults(plan, plan.parent, revision(SAVED), {"a": "5mm"})
    assert plan.read_text() == "# newer"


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
        (["missing.pac"], 1, "there is no file `missing.pac`"),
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
