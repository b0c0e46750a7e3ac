import json

import pytest

from pacdsl.agents import record, runs
from pacdsl.agents.settings import Settings
from pacdsl.dsl.diagnostics import Fault
from tests.agents.scripted import PLATE, Script, edit, failure, plan, plate, text_of, verdict

pytestmark = pytest.mark.usefixtures("small_pictures")
BY_HAND = plate(
    a=("blank = box(x=60, y=30, z=thickness)", "\n# Cut from stock.\nblank = box(x=60,  y=30, z=thickness)  # flat bar")
)
THICKER = [plan(plate(a=("= 5mm", "= 8mm"))), verdict(allowed_changes=[1])]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "plate.pac").write_text(BY_HAND)
    return tmp_path / "plate.pac"


def revise(path, script, change="make it 8 mm", rounds=5, **around):
    return runs.revise(path, change, Settings(rounds=rounds), script.around(**around))


def test_a_retyped_plan_keeps_comments_layout_and_line_ends(path):
    path.write_bytes(b"\xef\xbb\xbf" + BY_HAND.replace("\n", "\r\n").encode())
    before, script = path.read_bytes(), Script(*THICKER)
    assert revise(path, script, yes=True).ok
    assert path.read_bytes() == before.replace(b"= 5mm", b"= 8mm")
    assert "+param thickness: Length = 8mm" in text_of(script.requests[1])


def test_comments_go_if_the_person_asks(path):
    assert revise(path, Script(edit("# Cut from stock.", ""), verdict()), "drop the comment on stock", yes=True).ok
    assert "stock" not in path.read_text()


def test_the_objective_is_remembered_but_not_a_revision_that_failed(tmp_path):
    path = tmp_path / "plate.pac"
    runs.make("a plate for a gate", path, Settings(), Script(plan(PLATE), verdict()).around())
    revise(path, Script(*THICKER), yes=True)
    revise(path, Script(plan(PLATE), verdict("revise", 1, "no")), "make it golden", rounds=1, yes=True)
    script = Script(verdict())
    assert runs.critique(path, None, Settings(), script.around()).attempt.accepted
    asked = text_of(script.requests[0])
    assert ["a plate for a gate" in asked, "make it 8 mm" in asked, "golden" in asked] == [True, True, False]
    assert record.saved_objective(tmp_path / "plate.draft.pac").changes == ["make it 8 mm", "make it golden"]


def test_without_consent_the_revision_waits_beside_the_plan(path):
    outcome = revise(path, Script(*THICKER))
    assert (outcome.ok, outcome.problems[0].code, path.read_text()) == (False, "plan-exists", BY_HAND)
    assert "8mm" in path.with_name("plate.draft.pac").read_text()
    assert not (path.parent / "out/plate.step").exists()
    assert runs.resume(outcome.saved, Script().around(yes=True)).ok
    assert ("8mm" in path.read_text(), list(path.parent.glob("*.pac"))) == (True, [path])


def test_an_unaccepted_revision_replaces_neither_the_plan_nor_someones_draft(path):
    path.with_name("plate.draft.pac").write_text("mine")
    revise(path, Script(THICKER[0], verdict("revise", 2, "no")), rounds=1, yes=True)
    assert (path.read_text(), path.with_name("plate.draft.pac").read_text()) == (BY_HAND, "mine")
    assert path.with_name("plate.draft2.pac").read_text().startswith("# NOT ACCEPTED")


def test_an_edit_made_during_the_run_is_not_lost(path):
    def meanwhile():
        path.write_text(BY_HAND + "# newer\n")
        return THICKER[1]

    outcome = revise(path, Script(THICKER[0], meanwhile), yes=True)
    assert (outcome.ok, path.read_text()) == (False, BY_HAND + "# newer\n")
    assert "has changed since" in outcome.problems[0].message


def test_a_hand_edit_before_resuming_is_replaced_only_with_consent(tmp_path):
    path = tmp_path / "plate.pac"
    first = runs.make("a plate", path, Settings(), Script(plan(PLATE)).around(plan_only=True), overwrite=True)
    path.write_text(BY_HAND)
    outcome = runs.resume(first.saved, Script(verdict("revise", 2, "thin"), *THICKER).around())
    assert (outcome.ok, path.read_text()) == (False, BY_HAND)
    assert runs.resume(first.saved, Script().around(yes=True)).ok
    assert path.read_text() == BY_HAND.replace("= 5mm", "= 8mm")


def test_a_planner_that_changes_nothing_is_not_a_success(path):
    outcome = revise(path, Script(*[plan(BY_HAND, "It is fine.")] * 4), yes=True)
    assert (outcome.ok, outcome.files) == (False, [])
    assert "left the plan as it was, 4 times. It is fine." in outcome.problems[0].message


def test_the_banner_goes_once_a_draft_is_accepted(path):
    path.write_text("# NOT ACCEPTED: this is only the best attempt\n" + PLATE)
    revise(path, Script(*THICKER), yes=True)
    assert path.read_text().startswith('plan "Plate"')


def test_make_replaces_a_plan_only_if_forced_and_only_with_a_finished_one(path):
    with pytest.raises(Fault, match="already a plan"):
        runs.make("a plate", path, Settings(), Script().around())
    first = runs.make("a plate", path, Settings(), Script(plan(PLATE), failure(401)).around(), overwrite=True)
    assert path.read_text() == BY_HAND
    assert runs.resume(first.saved, Script(verdict()).around()).ok
    assert path.read_text() == PLATE


def test_a_library_outside_the_folder_must_be_allowed(tmp_path):
    (tmp_path / "lib.pac").write_text("fn two() -> Int {\n  return 2\n}\n")
    path = tmp_path / "parts/plate.pac"
    path.parent.mkdir()
    path.write_text(plate(a=("param thickness", 'use "../lib.pac"\nparam thickness'), b=("== 2", "== two()")))
    with pytest.raises(Fault, match="outside") as raised:
        revise(path, Script())
    assert "--root" in raised.value.hint
    assert revise(path, Script(edit("= 5mm", "= 8mm"), THICKER[1]), root=tmp_path, yes=True).ok


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: "{", "damaged"),
        (lambda data: "[]", "damaged"),
        (lambda data: json.dumps(data | {"format": 2}), "format 2"),
        (lambda data: json.dumps(data | {"current": 7}), "damaged"),
        (lambda data: json.dumps(data | {"plan": "../other.pac"}), "damaged"),
    ],
)
def test_a_saved_run_that_cant_be_used_is_named(path, damage, words):
    saved = revise(path, Script(failure(401))).saved
    saved.write_text(damage(json.loads(saved.read_text())))
    with pytest.raises(Fault, match=f"plate.1.json.*{words}"):
        runs.resume(saved, Script().around())


def test_words_in_the_report_stay_words(path):
    revise(path, Script(*THICKER), "<img src=x> ![a](b)\n# 8 mm `thick`", yes=True)
    assert r"- \<img src=x\> !\[a\](b) # 8 mm `thick`" in (path.parent / "out/plate.report.md").read_text()
