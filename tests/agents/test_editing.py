import pytest

from pacdsl.agents import editing, runs
from pacdsl.agents.examples import most_like
from tests.agents.scripted import PLATE, Script, edit, plan, plate, reply, text_of

TEXT = "a = 1\nb = a\n  |> f(2)\nc = a + 1\n"


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("a = 1\n", "a = 2\n", TEXT.replace("a = 1", "a = 2")),
        ("b = a\n|> f(2)\n", "", "a = 1\nc = a + 1\n"),
        ("f(2)\n", "g(3)\n", TEXT.replace("f(2)", "g(3)")),
        ("", "d = 4\n", TEXT + "d = 4\n"),
    ],
)
def test_an_edit_changes_only_its_own_lines(old, new, result):
    assert editing.replaced(TEXT, old, new) == result


@pytest.mark.parametrize(("old", "count"), [("= a\n", 2), ("z = 9\n", 0)])
def test_an_edit_must_match_once(old, count):
    with pytest.raises(editing.Unusable, match=f"{count} times"):
        editing.replaced(TEXT, old, "")


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("# why\na = 1  # note\n", "a = 2\n", "# why\na = 2  # note\n"),
        ("# why\na = 1  # note\n", "# reworded\na = 1  # too\n", "# reworded\na = 1  # too\n"),
        ("a = 1\n# of b\nb = 2\nc = 3\n", "a = 1\nc = 3\n", "a = 1\nc = 3\n"),
        ('a = "#1"\n\nb  =  2\n# end\n', 'a = "#2"\nb = 2\n', 'a = "#2"\n\nb  =  2\n# end\n'),
        ("# moved\na = 1\nb = 2\n", "a = 1\n# moved\nb = 2\n", "a = 1\n# moved\nb = 2\n"),
    ],
)
def test_a_comment_stays_with_its_line(old, new, result):
    assert editing.keeping_hand_work(old, new, editing.comments_of(old)) == result


def test_defaults_are_replaced_in_place():
    text = 'param a: Length = 1mm in 0mm..9mm "A"  # keep\nparam kind: Text = "x"\n'
    assert editing.with_defaults(text, {"kind": "y", "a": " 2mm "}) == text.replace("1mm", "2mm").replace('"x"', '"y"')


@pytest.mark.parametrize(
    "said",
    [
        f"```\n{PLATE}```",
        f"```pac title\r\n{PLATE}```\r\nDone.",
        f"First:\n```pac\noutput a = 1\n```\nBetter:\n````pac\n{PLATE}````\nIt uses\n```pac\nbox(x=60)\n```",
    ],
)
def test_the_plan_is_found_in_a_reply(tmp_path, said):
    assert runs.solve("a plate", tmp_path, around=Script(reply(said)).around(plan_only=True)).plan == PLATE


def test_an_edit_that_doesnt_fit_is_sent_back(tmp_path):
    script = Script(plan(plate(a=("blank |>", "qqq |>"))), edit("zzz", "blank"), edit("qqq", "blank"))
    assert runs.solve("a plate", tmp_path, around=script.around(plan_only=True)).plan == PLATE
    assert "in the plan 0 times" in text_of(script.requests[2])


def test_examples_are_chosen_by_their_rarer_words():
    plans = {
        "flange": "# A pipe flange with bolt holes\noutput part",
        "stair": "# A spiral stair with treads\noutput part",
        "gear": "# A gear with teeth and holes\noutput part",
        "site": '# A spiral on a lot\noutput part = ref("site.3dm")',
    }
    assert most_like("a tighter spiral, with a tread every 20 cm", plans)[0] == plans["stair"]
    assert most_like("flanged pipes", plans)[0] == plans["flange"]
    assert plans["site"] not in most_like("a spiral on a lot", plans)
    assert most_like("a spiral on the lot in site.3dm", plans)[0] == plans["site"]


def test_a_text_default_is_quoted_as_the_language_would():
    assert editing.with_defaults('param a: Text = ""', {"a": '2" pipe'}) == r'param a: Text = "2\" pipe"'
