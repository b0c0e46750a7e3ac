import json
import math

import pytest

from pacdsl.agents import runs
from pacdsl.agents.review import Choice
from pacdsl.agents.settings import Settings
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.run import execute
from tests.agents.scripted import (
    KEY,
    PLATE,
    TOKENS_PER_CALL,
    Script,
    edit,
    failure,
    images_of,
    plan,
    plate,
    text_of,
    verdict,
)

pytestmark = pytest.mark.usefixtures("small_pictures")
REQUEST = "a 60 x 30 plate with two 5 mm holes"
ONE_HOLE = plate(a=("grid(bolts, 1, dx=40 / (bolts - 1), dy=1)", "(5 * bolts, 0)"))
MISSPELT = plate(a=("blank |>", "nothing_so_named |>"))


def thick(millimetres):
    return plate(a=("= 5mm", f"= {millimetres}mm"))


def titled(number, text=PLATE):
    return text.replace('"Plate"', f'"Plate {number}"')


def make(folder, script, around=None, **settings):
    outcome = runs.make(REQUEST, folder / "plate.pac", Settings(**settings), script.around(**around or {}))
    assert not script.replies
    return outcome


class Person:
    def __init__(self, *choices):
        self.choices, self.shown = [Choice(*choice.split(":", 1)) for choice in choices], []

    def review(self, proposal):
        self.shown.append(proposal._replace(attempt=proposal.attempt.model_copy()))
        return self.choices.pop(0)


def test_an_accepted_plan_leaves_its_files_and_its_record(tmp_path):
    script = Script(plan(PLATE), verdict())
    outcome = make(tmp_path, script)
    assert (outcome.status, outcome.ok, outcome.rounds, outcome.tokens) == ("accepted", True, 1, 2 * TOKENS_PER_CALL)
    assert (tmp_path / "plate.pac").read_text() == PLATE
    assert outcome.attempt.outputs[0]["volume"] == pytest.approx(5 * (1800 - 2 * math.pi * 2.5**2))
    assert (tmp_path / "out/plate.step").read_text().startswith("ISO-10303-21")
    assert (tmp_path / "out/plate.png").read_bytes().startswith(b"\x89PNG")
    report = (tmp_path / "out/plate.report.md").read_text()
    assert all(words in report for words in ("is accepted by", REQUEST, "40 mm apart", "holds: 2", "2,220"))
    saved = json.loads(outcome.saved.read_text())
    assert (saved["format"], saved["objective"]["request"], saved["next"]) == (1, REQUEST, "done")
    assert [made["role"] for made in saved["calls"]] == ["planner", "critic"]
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_the_planner_gets_the_cached_reference_and_the_critic_a_stronger_model(tmp_path):
    from pacdsl.compiler.manual.pages import prompt

    script = Script(plan(PLATE), verdict())
    make(tmp_path, script)
    assert ["sonnet" in script.requests[0]["model"], "opus" in script.requests[1]["model"]] == [True, True]
    for request in script.requests:
        assert prompt() in request["system"][0]["text"]
        assert request["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert "<example>" in text_of(script.requests[0])


def test_errors_are_repaired_without_the_critic(tmp_path):
    script = Script(plan(MISSPELT), plan(ONE_HOLE), plan(PLATE), verdict())
    outcome = make(tmp_path, script)
    assert (script.roles, outcome.status, outcome.rounds, outcome.first_plan) == ("PPPC", "accepted", 1, MISSPELT)
    assert "error[unknown-name]" in text_of(script.requests[1])
    assert "measured 1" in text_of(script.requests[2])
    assert "[expect-failed] An `expect` is false" in text_of(script.requests[2])
    assert not outcome.attempt.breaches


def test_a_certain_fix_costs_no_call(tmp_path):
    script = Script(plan(plate(a=("= 5mm", "= 5 mm"))), verdict())
    assert make(tmp_path, script).plan == PLATE


def test_the_critic_cant_accept_an_error(tmp_path):
    script = Script(*(plan(titled(number, ONE_HOLE)) for number in range(4)), verdict("continue"))
    outcome = make(tmp_path, script, rounds=1)
    assert (script.roles, outcome.status, outcome.ok, outcome.verdict.decision) == (
        "PPPPC",
        "unaccepted",
        False,
        "revise",
    )
    assert "overruled" in (tmp_path / "out/plate.report.md").read_text()
    assert (tmp_path / "plate.pac").read_text().startswith("# NOT ACCEPTED")
    assert not (tmp_path / "out/plate.step").exists()


def test_a_round_that_builds_nothing_costs_no_critic_call(tmp_path):
    script = Script(*(plan(titled(number, MISSPELT)) for number in range(4)), plan(PLATE), verdict())
    assert (make(tmp_path, script).rounds, script.roles) == (2, "PPPPPC")


def test_five_rounds_keep_the_best_and_ask_for_another_construction(tmp_path):
    scores = [2, 4, 1, 3, 2]
    script = Script(
        *(
            answer
            for at, score in enumerate(scores)
            for answer in (plan(titled(at)), verdict("revise", score, f"fault {at}"))
        )
    )
    outcome = make(tmp_path, script)
    assert (outcome.status, outcome.rounds, outcome.plan) == ("unaccepted", 5, titled(1))
    asked = [text_of(request) for request in script.requests[::2]]
    assert ["another construction" in text for text in asked] == [False, False, True, True, True]
    assert all(f"fault {at}" in asked[4] for at in range(4))
    assert "fault 3" in text_of(script.requests[-1])
    assert "not accepted" in (tmp_path / "out/plate.report.md").read_text()


def test_retry_sets_the_plans_own_defaults_without_the_planner(tmp_path):
    script = Script(plan(PLATE), verdict("retry", parameters={"thickness": "8mm"}), verdict(allowed_changes=[1]))
    outcome = make(tmp_path, script)
    assert (script.roles, outcome.status, outcome.rounds) == ("PCC", "accepted", 2)
    assert (tmp_path / "plate.pac").read_text() == thick(8)
    assert outcome.attempt.outputs[0]["max"][2] == 8


def test_a_repeated_plan_is_not_built_or_judged_again(tmp_path):
    again = plan(PLATE.replace(", ", ","))
    script = Script(plan(PLATE), verdict("revise", 3, "wrong"), again, again, again, again)
    outcome = make(tmp_path, script)
    assert (script.roles, outcome.status, outcome.rounds, outcome.plan) == ("PCPPPP", "unaccepted", 2, PLATE)
    assert "same plan as attempt 1" in text_of(script.requests[3])


def test_a_repair_cant_quietly_drop_an_expectation(tmp_path):
    cheat = edit("expect count(plate, holes(d=5)) == 2", "", "It was in the way.")
    script = Script(plan(ONE_HOLE), cheat, verdict(), verdict(), plan(PLATE), verdict())
    outcome = make(tmp_path, script)
    assert "`expect count(plate, holes(d=5)) == 2` was removed. Reason given: It was in the way." in text_of(
        script.requests[2]
    )
    assert "not allowed: 1" in text_of(script.requests[3])
    assert not outcome.record.attempts[1].accepted
    assert (outcome.status, outcome.plan, outcome.attempt.breaches) == ("accepted", PLATE, [])


def test_an_allowed_change_is_in_the_report(tmp_path):
    script = Script(plan(plate(a=("== 2", "== 3"))), plan(PLATE, "The request says two."), verdict(allowed_changes=[1]))
    assert make(tmp_path, script).ok
    report = (tmp_path / "out/plate.report.md").read_text()
    assert "== 3` became `expect count(plate, holes(d=5)) == 2`. Reason given: The request says two. (allowed" in report


def test_a_value_cant_be_changed_by_way_of_a_broken_plan(tmp_path):
    broken = plate(a=("= 5mm in", "= oops(1) in"))
    script = Script(plan(ONE_HOLE), plan(broken), plan(thick(3)), verdict(allowed_changes=[1]))
    assert "`thickness` was 5mm, and is now 3mm" in str(make(tmp_path, script).attempt.breaches[0])


def test_abort_waits_for_an_answer(tmp_path):
    script = Script(plan(PLATE), verdict("abort", question="How thick?"))
    first = make(tmp_path, script)
    assert (first.status, first.ok) == ("question", False)
    assert runs.resume(first.saved, Script().around()).status == "question"
    script = Script(plan(thick(4)), verdict(allowed_changes=[1]))
    assert runs.resume(first.saved, script.around(), answer="4 mm").ok
    assert all('Asked "How thick?", they answered: 4 mm' in text_of(request) for request in script.requests)
    assert (tmp_path / "plate.pac").read_text() == thick(4)
    with pytest.raises(Fault, match="has ended"):
        runs.resume(first.saved, script.around())


@pytest.mark.parametrize(
    ("mode", "replies", "roles", "status", "pictures"),
    [
        ("one-shot", [plan(PLATE)], "P", "unjudged", 0),
        ("one-shot", [plan(ONE_HOLE)], "P", "unaccepted", 0),
        ("no-vision", [plan(PLATE), verdict()], "PC", "accepted", 0),
        ("full", [plan(PLATE), verdict()], "PC", "accepted", 2),
    ],
)
def test_solve_in_each_mode(tmp_path, mode, replies, roles, status, pictures):
    (tmp_path / "plan.pac").write_text("from an earlier suite")
    script = Script(*replies)
    outcome = runs.solve(REQUEST, tmp_path, mode, script.around())
    assert (script.roles, outcome.status, len(images_of(script.requests[-1]))) == (roles, status, pictures)
    assert ("look" in [tool["name"] for tool in script.requests[-1].get("tools", ())]) == (mode == "full")
    assert outcome.plan == outcome.first_plan


def test_the_person_reviews_before_the_build_and_after_it(tmp_path):
    by_hand = thick(6) + "# mine\n"
    person = Person("change:thicker", f"edit:{by_hand}", "change:rename it", "accept", "accept")
    script = Script(
        plan(PLATE),
        plan(thick(7)),
        verdict(allowed_changes=[1]),
        plan(titled(2, thick(6))),
        verdict(allowed_changes=[1]),
    )
    outcome = make(tmp_path, script, {"reviewer": person})
    shown = [(proposal.kind, proposal.attempt.built, bool(proposal.picture)) for proposal in person.shown]
    assert shown == [("plan", False, False)] * 2 + [
        ("result", True, True),
        ("plan", False, False),
        ("result", True, True),
    ]
    assert "The person says: thicker" in text_of(script.requests[1])
    assert (outcome.status, outcome.plan) == ("accepted", titled(2, by_hand))


def test_quitting_keeps_the_plan_and_resuming_asks_again(tmp_path):
    first = make(tmp_path, Script(plan(PLATE)), {"reviewer": Person("quit")})
    assert (first.status, first.ok, first.plan) == ("stopped", False, PLATE)
    person = Person("accept", "accept")
    assert runs.resume(first.saved, Script(verdict()).around(reviewer=person)).ok
    assert [proposal.kind for proposal in person.shown] == ["plan", "result"]


def test_a_hand_edit_doesnt_hide_a_dropped_expectation(tmp_path):
    fewer = plate(a=("expect count(plate, holes(d=5)) == 2\n", ""))
    script = Script(plan(MISSPELT), plan(fewer), verdict(allowed_changes=[1]))
    make(tmp_path, script, {"reviewer": Person(f"edit:{titled(1, fewer)}", "accept")})
    assert "was removed" in text_of(script.requests[2])


def test_a_persons_mistake_is_shown_to_them_first(tmp_path):
    person = Person(f"edit:{MISSPELT}", "accept", "accept")
    assert make(tmp_path, Script(plan(PLATE), plan(titled(1)), verdict()), {"reviewer": person}).ok
    assert person.shown[1].attempt.errors[0].code == "unknown-name"


@pytest.mark.parametrize(("text", "repairs", "status"), [(PLATE, 0, "approved"), (ONE_HOLE, 3, "unaccepted")])
def test_the_person_may_overrule_the_critic_but_not_an_error(tmp_path, text, repairs, status):
    script = Script(*(plan(titled(at, text)) for at in range(1 + repairs)), verdict("revise", 2, "ugly"))
    assert make(tmp_path, script, {"reviewer": Person("accept", "accept")}, rounds=1).status == status


def test_plan_only_builds_nothing_and_resumes_from_the_persons_edit(tmp_path):
    first = make(tmp_path, Script(plan(PLATE)), {"plan_only": True, "runner": lambda request: pytest.fail("built")})
    assert (first.status, first.ok, (tmp_path / "plate.pac").read_text()) == ("planned", True, PLATE)
    (tmp_path / "plate.pac").write_text(thick(9))
    outcome = runs.resume(first.saved, Script(verdict()).around())
    assert (outcome.ok, outcome.attempt.outputs[0]["max"][2], (tmp_path / "plate.pac").read_text()) == (
        True,
        9,
        thick(9),
    )


@pytest.mark.parametrize("stop", [[KeyboardInterrupt()], [failure(529)] * 3])
@pytest.mark.parametrize("calls_before", range(5))
def test_a_run_resumes_from_any_call_without_repeating_one(tmp_path, stop, calls_before):
    replies = [plan(MISSPELT), plan(PLATE), verdict("revise", 3, "name it"), plan(titled(2)), verdict()]
    first = make(tmp_path, Script(*replies[:calls_before], *stop))
    assert (first.status, first.ok, first.interrupted) == ("stopped", False, len(stop) == 1)
    assert calls_before == 0 or (tmp_path / "plate.pac").read_text().startswith("# NOT ACCEPTED")
    outcome = runs.resume(first.saved, Script(*replies[calls_before:]).around())
    assert (outcome.status, outcome.rounds, outcome.tokens) == ("accepted", 2, 5 * TOKENS_PER_CALL)
    assert [(file.name, file.read_text()) for file in tmp_path.glob("*.pac")] == [("plate.pac", titled(2))]


def test_only_what_changed_is_rebuilt(tmp_path):
    cached = []

    def runner(request):
        report = execute(request | {"trace": True})
        cached.append({step["step"]: step["cached"] for step in report["trace"]})
        return report

    odd = plate(a=("x=60", "x=60.001"))
    script = Script(plan(odd.replace("drill(d=5", "drill(d=4")), plan(odd), verdict())
    make(tmp_path, script, {"runner": runner})
    assert cached[:3] == [
        {"blank": False, "plate": False},
        {"blank": True, "plate": False},
        {"blank": True, "plate": True},
    ]


def test_a_generated_plan_reads_nothing_outside_its_folder(tmp_path):
    (tmp_path / "lib.pac").write_text("fn secret() -> Int {\n  return 1\n}\n")
    script = Script(plan('use "../lib.pac"\n' + PLATE), plan(PLATE), verdict())
    make(tmp_path / "inner", script)
    assert "error[outside-folder]" in text_of(script.requests[1])


def test_a_runtime_that_is_down_is_not_the_planners_problem(tmp_path, monkeypatch):
    monkeypatch.setenv("RHINO_COMPUTE_URL", "not an address")
    outcome = make(tmp_path, Script(plan(PLATE)), runtime="rhino")
    assert [problem.code for problem in outcome.problems] == ["rhino-settings"]
    assert runs.resume(outcome.saved, Script(verdict()).around(), runtime="cadquery").ok


def test_a_file_that_cant_be_written_fails_the_run_and_keeps_the_plan(tmp_path):
    around = Script(plan(PLATE), verdict()).around()
    outcome = runs.make(REQUEST, tmp_path / "plate.pac", Settings(), around, files=[tmp_path / "plate.dxf"])
    assert (outcome.ok, [problem.code for problem in outcome.problems]) == (False, ["output-format-unsuited"])
    assert runs.resume(outcome.saved, around, files=[tmp_path / "plate.stl"]).ok
    assert (tmp_path / "plate.stl").exists()
