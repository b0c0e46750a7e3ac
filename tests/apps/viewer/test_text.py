"""What the server does with the page's text: fields, merging, saving and completion."""

import random

import pytest

from pacdsl.apps.viewer import plan_file
from pacdsl.apps.viewer.assisting import completions, hover
from pacdsl.apps.viewer.fields import read_field, with_defaults
from pacdsl.apps.viewer.merging import merged
from pacdsl.apps.viewer.plan_file import PlanFile
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.source import Source
from pacdsl.runtimes.host import LocalHost

FIELDS = """param bore: Length = 22mm in 12mm..32mm
param pipe: Length = 1in
param plain: Length = 5
param tilt: Angle = 0
param count: Int = 2
param at: Point2 = (0, 0)
param load: Mass = 2 * 1kg
output bore
"""
SAVED = '\ufeff# 😀 4mm\r\nparam a:Length  =  4mm  in 1mm..9mm "4mm" # 4mm\r\nparam b: Text = "x"\noutput a\r\noutput b'


def read(name, typed):
    return read_field(Source(FIELDS), LocalHost(), {}, name, typed)


@pytest.mark.parametrize(
    ("name", "typed", "literal"),
    [
        ("bore", " 27.3 ", "27.3mm"),
        ("bore", "25.4/2", "12.7mm"),
        ("bore", "1in", "1in"),
        ("bore", "2 cm", "2cm"),
        ("bore", "3/4in", "0.75in"),
        ("bore", '1 1/8"', "1.125in"),
        ("pipe", "3/8", "0.375in"),
        ("pipe", "bore / 2", "bore / 2"),
        ("plain", "25.4/2", "25.4/2"),
        ("tilt", "-45", "-45deg"),
        ("at", "(1, 2)", "(1, 2)"),
        ("load", "5", "5g"),
    ],
)
def test_a_field_takes_the_languages_values_and_bare_numbers_in_its_own_unit(name, typed, literal):
    assert read(name, typed) == literal


@pytest.mark.parametrize(
    ("name", "typed"),
    [("bore", wrong) for wrong in ("abc", "2,5", "50", "5deg", "1/0", "1/0in", "20 # c", "(20, 2)", "1 < 2", "1e999")]
    + [("count", "2.5"), ("at", "3"), ("gone", "1")],
)
def test_a_field_refuses_what_its_parameter_cannot_take(name, typed):
    with pytest.raises(Fault):
        read(name, typed)


@pytest.mark.parametrize(
    ("ours", "theirs", "result"),
    [
        ("A b c", "a B c", "A B c"),
        ("a c", "a b c d", "a c d"),
        ("a x b c", "a B c", "a x B c"),
        ("a B c", "a B c", "a B c"),
        ("a 1 c", "a 2 c", "a < 1 = 2 > c"),
        ("a c", "a 2 c", "a < = 2 > c"),
        ("a b c 1", "a b c 2", "a b c < 1 = 2 >"),
    ],
)
def test_merging(ours, theirs, result):
    found = merged(*(text.replace(" ", "\n") for text in ("a b c", ours, theirs)), "plan.pac")
    assert (" ".join(line[0] for line in found.text.split("\n")), found.conflicts) == (result, result.count("<"))


def test_no_merge_loses_a_new_line_or_a_line_that_both_kept():
    chance, base = random.Random(1), [f"line {number}" for number in range(8)]

    def edited(mark):
        forms = [[[line]] * 4 + [[], [mark + line], [line, mark + line]] for line in base]
        return [line for choices in forms for line in chance.choice(choices)]

    for _ in range(500):
        ours, theirs = edited("our "), edited("their ")
        text, conflicts = merged(*map("\n".join, (base, ours, theirs)), "plan.pac")
        wanted = ({*ours, *theirs} - {*base}) | ({*ours} & {*theirs})
        assert wanted <= {*text.split("\n")} if conflicts else sorted(text.split("\n")) == sorted(wanted or [""])


@pytest.fixture
def file(tmp_path):
    (tmp_path / "plan.pac").write_bytes(SAVED.encode())
    return PlanFile(tmp_path / "plan.pac", "plan.pac")


def test_saving_changes_only_what_was_edited(file):
    seen = file.to_json()
    file.save(with_defaults(seen["text"], {"a": " 5.5mm "}) + "\n# new", seen["revision"])
    assert file.path.read_bytes() == (SAVED.replace("=  4mm", "=  5.5mm") + "\r\n# new").encode()


@pytest.mark.parametrize("values", [{"a": ""}, {"a": "5mm\noutput c = 1"}, {"a": "5 # c"}, {"c": "1"}])
def test_values_that_are_no_defaults_are_refused(values):
    with pytest.raises(Fault):
        with_defaults(SAVED, values)


@pytest.mark.parametrize("newer", [b"# newer", b"# caf\xe9", b""])
@pytest.mark.parametrize("seen", ["the file", "no file"])
def test_a_newer_edit_is_kept(file, newer, seen):
    revision = file.to_json()["revision"] if seen == "the file" else ""
    file.path.write_bytes(newer)
    with pytest.raises(Fault):
        file.save("# mine", revision)
    assert file.path.read_bytes() == newer


def test_an_edit_during_the_save_is_kept(file, monkeypatch):
    monkeypatch.setattr(plan_file, "in_the_form_of", lambda original, text: file.path.write_text("# newer") and text)
    with pytest.raises(Fault, match="edited elsewhere"):
        file.save("# mine", file.to_json()["revision"])
    assert file.path.read_text() == "# newer"


@pytest.mark.parametrize("text", ["\0", "#" * 10_000_000], ids=["null", "long"])
def test_text_that_could_not_be_read_back_is_not_saved(file, text):
    with pytest.raises(Fault, match="a plan may have"):
        file.save(text, file.to_json()["revision"])


def test_the_editors_help_tells_nothing_of_what_is_outside_the_root(tmp_path):
    (tmp_path / "secret.pac").write_text("# Hidden.\nfn f() -> Int { return 1 }\n")
    (inner := tmp_path / "inner").mkdir()

    def told(root):
        offers = completions(inner / "a.pac", root, 'use "../', 0, 8, "/")
        return str([offers, hover(inner / "a.pac", root, 'use "../secret.pac"\noutput a = f()', 1, 11)])

    assert "secret" in told(tmp_path) and "Hidden" in told(tmp_path)
    assert "secret" not in told(inner) and "Hidden" not in told(inner)
