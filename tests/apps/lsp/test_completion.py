"""Completion, signature help and hover."""

from pathlib import Path

import pytest
from lsprotocol import types as lsp

from pacdsl.apps.lsp import completion, describing, navigation
from pacdsl.apps.lsp.analysis import Analysis, Document

HEAD = """param wall: Length = 3mm in 1mm..5mm  "Wall <b>thickness</b>"
param finish: Text = "matt" in ["matt", "gloss"]
# A round peg.
fn peg(size: Length, tall: Length = 5mm) -> Solid {
  inner = size / 2
  return cylinder(r=inner, z=tall)
}
plate = box(x=10, y=10, z=wall)
disc = circle(d=8)
spots = [(1, 2), (3, 4)]
"""


def completions(editor, marked, trigger=None):
    kind = lsp.CompletionTriggerKind
    context = lsp.CompletionContext(kind.TriggerCharacter if trigger else kind.Invoked, trigger)
    found = editor.ask(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionParams(**editor.type(marked), context=context))
    return sorted(found, key=lambda offer: offer.sort_text)


def offered(editor, marked, trigger=None):
    return [offer.label for offer in completions(editor, marked, trigger)]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("a = box(x=1, ‸", "y= z= at="),
        ("a = box(‸, z=2)", "x= y= at="),
        ("a = box(\n  x=1,  # (\n  ‸\n  at=(1, 2),\n)", "y= z="),
        ("a = sphere(‸", "d= r= at="),
        ("a = sphere(r=2, ‸", "at="),
        ("a = cone(d1=2, z=4, ‸", "d2= r2= at="),
        ("a = cylinder(d=2, from=(0, 0, 0), ‸", "to="),
        ("a = peg(3, tall=2) + peg(size=1, ‸", "tall="),
        ("a = plate |> fillet(edges(), ‸", "r= start="),
        ("a = size(plate).‸", "x y z"),
        ("a = [row.‸ for row in [{mark: 1, area: 2}]]", "mark area"),
        ("a = box(x={b: 1, c: 2}.b, ‸", "y= z= at="),
        ("a = 1 + bounds(plate).m‸ + 2", "min max center"),
        ("a = [p.‸ for p in spots]", "x y z u v"),
        ("a = [sphere(d=b.max.‸ for b in [bounds(plate)]]", "x y z"),
        ("a = plate.‸", ""),
        ('a = offset(disc, by=1, corners="‸")', "round sharp"),
        ('a = offset(disc, by=1, corners="s‸', "round sharp"),
        ('a = 1 if finish == "‸', "matt gloss"),
        ("a = rotate(plate, 45‸", "45deg 45rad 45turn"),
        ("param b: Angle = 1.5r‸", "1.5deg 1.5rad 1.5turn"),
        ("units ‸", "mm cm m in ft"),
        ("output ‸", "spots disc plate finish wall"),
        ("a = 1  # box(‸", ""),
        ('plan "bo‸x"', ""),
        ("param ‸", ""),
        ("fn f(a: Int, ‸", ""),
        ("‸", "expect fn output param plan require units use"),
        ("fn f() {\n  ‸\n}", "require return"),
    ],
)
def test_exactly_these_are_offered(editor, line, wanted):
    assert offered(editor, HEAD + line + "\nlater = 1\n") == wanted.split()


@pytest.mark.parametrize(
    ("line", "among", "not_among"),
    [
        ("a = ‸", "wall plate peg box pi true", "later inner a x= param"),
        ("a = plate + cyl‸", "cylinder", "later"),
        ("a = plate |> ‸", "drill fillet move shell volume", "box extrude sin wall"),
        ("a = plate\n  - peg(1)\n  |> dr‸", "drill", "extrude"),
        ("a = disc |> ‸", "extrude offset move", "drill shell"),
        ("a = disc |> extrude(z=2) |> ‸", "drill", "revolve"),
        ("a = extrude(disc, ‸", "z= taper= twist= by=", "wall sketch="),
        ("a = extrude(‸", "disc sketch= z=", ""),
        ("a = box(x=1, at=(1, ‸", "wall", "y="),
        ("a = [q + ‸ for i, q in enumerate(spots)]", "i q", ""),
        ("a = [q for q in ‸]", "spots", "q"),
        ("a = len([q for q in spots]) + ‸", "spots", "q"),
        (
            "fn f(side: Length) {\n  one = 1\n  two = ‸\n  three = 3\n  return two\n}",
            "side one wall peg",
            "three f inner",
        ),
        ("a = union(‸", "plate around", ""),
        ("param b: ‸", "Length Solid", "wall"),
        ("fn f(a: Int, b: [‸", "Point", "wall"),
        ("fn f() -> ‸", "Solid", "wall"),
        ("a = spots[1:‸", "wall", "Length"),
        ("a = box(x=5‸", "5mm 5in", "5deg 5mm2"),
        ("expect volume(plate) ~= 3 within 2‸", "2pct 2mm3", ""),
        ("expect volume(plate) ~= 3 ‸", "within", "wall"),
        ('use "std/gears"\na = ‸', "spur_gear", "_involute"),
    ],
)
def test_the_context_narrows_what_is_offered(editor, line, among, not_among):
    found = set(offered(editor, HEAD + line + "\nlater = 1\n"))
    assert (set(among.split()) - found, set(not_among.split()) & found) == (set(), set())


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("a = box(x=‸", "wall"),
        ("a = edges(convex=‸", "true"),
        ("a = edges(kind=‸", '"line"'),
        ("a = faces(on=‸", "plate"),
    ],
)
def test_what_fits_comes_first(editor, line, first):
    assert first in offered(editor, HEAD + line)[:2]


@pytest.mark.parametrize(
    ("line", "trigger"),
    [("a = 0..‸", "."), ("a = 1.‸", "."), ("a = 1 >‸", ">"), ("a =‸", "="), ("a = 1 /‸", "/"), ('plan "a"‸', '"')],
)
def test_everyday_uses_of_a_trigger_offer_nothing(editor, line, trigger):
    assert offered(editor, HEAD + line, trigger) == []


@pytest.mark.parametrize(
    ("line", "label", "wanted"),
    [
        ('größe = 1\r\na = len(["😀"]) + grö‸ß + 1', "größe", 'größe = 1\r\na = len(["😀"]) + größe + 1'),
        ("a = sphere(d‸=2)", "r=", "a = sphere(r=2)"),
        ('a = edges(kind="ci‸r")', "circle", 'a = edges(kind="circle")'),
        ('use "‸"', "std/gears", 'use "std/gears"'),
        ('use "parts/‸"', "parts/pins.pac", 'use "parts/pins.pac"'),
        ('a = load("parts/‸")', "parts/motor.step", 'a = load("parts/motor.step")'),
    ],
)
def test_a_choice_replaces_the_word(editor, line, label, wanted):
    (editor.folder / "parts").mkdir()
    for name in ("pins.pac", "motor.step"):
        (editor.folder / "parts" / name).touch()
    [item] = [offer for offer in completions(editor, line) if offer.label == label]
    assert editor.edited([item.text_edit]) == wanted


@pytest.mark.parametrize(
    ("line", "start", "active"),
    [
        ("a = peg(‸", "peg(", "size: Length"),
        ("a = peg(max(1, 2), ‸", "peg(", "tall: Length = 5mm"),
        ("a = peg(1, max(‸)) ", "max(", None),
        ("a = box(x=1, at=(1, ‸", "box(", "at?:"),
        ("a = box(x=1, ‸", "box(", "y: "),
        ("a = box(x=1, z‸", "box(", "z: "),
        ("a = plate |> drill(cbore_r=‸", "drill(", "cbore_d?: "),
        ("a = plate |> fillet(‸", "fillet(solid", "query: "),
        ("a = disc |> fillet(‸", "fillet(sketch", "r: "),
    ],
)
def test_signature_help(editor, line, start, active):
    found = editor.ask(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, lsp.SignatureHelpParams(**editor.type(HEAD + line)))
    signature = found.signatures[found.active_signature]
    assert signature.label.startswith(start)
    assert signature.label[slice(*signature.parameters[found.active_parameter].label)].startswith(active or "")


@pytest.mark.parametrize("line", ["a = box(x=1)‸", "a = (1, ‸", "fn peg2(‸", "a = nothing(‸"])
def test_no_signature_outside_a_call(editor, line):
    assert editor.ask(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, lsp.SignatureHelpParams(**editor.type(HEAD + line))) is None


@pytest.mark.parametrize(
    ("line", "word", "wanted"),
    [
        ("a = wa‸ll", "wall", ["param wall: Length = 3mm in 1mm..5mm", r"Wall \<b\>thickness"]),
        ("# Twice.\na‸ = 2 * wall", "a", ["a: Length = 6mm", "Twice."]),
        ("units cm\n‸a = wall + 1", "a", ["a: Length = 1.3cm"]),
        ("a = spo‸ts", "spots", ["spots: [Point2] = [(1, 2), (3, 4)]"]),
        ("a‸ = volume(plate)", "a", ["a: Volume\n", "measured when"]),
        ("a‸ = around(plate, 6)", "a", ["a: [Solid] = [... 6 in all]"]),
        ("a = pe‸g(1)", "peg", ["fn peg(size: Length, tall: Length = 5mm) -> Solid", "A round peg."]),
        ("a = peg(1, ta‸ll=2)", "tall", ["tall: Length\n"]),
        ("a = [i‸ for i in range(3)]", "i", ["i: Int\n"]),
        ("a = sph‸ere(r=1)", "sphere", ["sphere(d: Length", "```pac"]),
        ("a = sphere(‸r=1)", "r", ["sphere(r: Length)", "in place of `d`"]),
        ("a = size(plate).‸z", "z", [".z: Length"]),
        ("a = 2i‸n", "2in", ["50.8mm"]),
        ("a = ‸Z", "Z", ["Direction = (0, 0, 1)"]),
        ("a = box(x=wa‸ll, y=", "wall", ["= 3mm"]),
        ("a = b‸ox(x=wall, y=", "box", ["box(x: "]),
    ],
)
def test_hover(editor, line, word, wanted):
    found = editor.ask(lsp.TEXT_DOCUMENT_HOVER, lsp.HoverParams(**editor.type(HEAD + line)))
    assert editor.covered(found.range) == word
    assert [words for words in wanted if words not in found.contents.value] == []


def test_every_keystroke_of_a_plan_gets_an_answer(tmp_path):
    typed = """use "lib.pac"
fn f(a: [Point], n: Int = 2) -> Solid {
  require n > 0, "n"
  return sphere(d=n, at=a[0:1][0]) |> move(x=-1.5mm)
}
output o = [f([p], n=2) for i, p in enumerate(ring(3, d=9)) if p.x ~= 1 within 2pct]
"""
    for end in range(len(typed)):
        text = typed[:end]
        analysis = Analysis(Document(tmp_path.as_uri() + "/a.pac", Path(tmp_path, "a.pac"), text, 1), {}, "utf-16")
        for item in completion.complete(analysis, end):
            assert item.text_edit.range.start <= analysis.positions.position(end) <= item.text_edit.range.end
        for answer in (describing.hover, describing.signature_help, navigation.definition):
            answer(analysis, end)
        for symbol in navigation.symbols(analysis):
            assert symbol.range.start <= symbol.selection_range.start <= symbol.selection_range.end <= symbol.range.end


def test_another_plans_parameters_and_outputs_are_offered(tmp_path):
    (tmp_path / "pin.pac").write_text("param d: Length = 2\nparam h: Length = 9\noutput pin = cylinder(d=d, z=h)")
    for line, wanted in (('a = build("pin.pac", d=3, ', ["h="]), ('a = build("pin.pac").', ["pin"])):
        analysis = Analysis(Document.at((tmp_path / "a.pac").as_uri(), tmp_path / "a.pac", line), {}, "utf-16")
        assert [item.label for item in completion.complete(analysis, len(line))] == wanted
