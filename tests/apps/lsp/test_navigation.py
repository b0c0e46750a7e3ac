"""Definitions, references, symbols and renaming."""

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

LIBRARY = "\ufefffn pin(d: Length) -> Solid {\r\n  return cylinder(d=d, z=5)\r\n}\r\n"


def definition(editor, marked):
    found = editor.ask(lsp.TEXT_DOCUMENT_DEFINITION, lsp.DefinitionParams(**editor.type(marked)))
    return found and (found.uri.rpartition("/")[2], found.range.start.line, editor.covered(found.range, found.uri))


def renamed(editor, marked, name):
    edit = editor.ask(lsp.TEXT_DOCUMENT_RENAME, lsp.RenameParams(**editor.type(marked), new_name=name))
    return {uri.rpartition("/")[2]: editor.edited(edits, uri) for uri, edits in edit.changes.items()}


@pytest.mark.parametrize(
    ("plan", "wanted"),
    [
        ("w = 1\nfn f(w: Int) {\n  return w‸\n}", ("plan.pac", 1, "w")),
        ("w = 1\nfn w() {\n  return 2\n}\na = ‸w() + w", ("plan.pac", 1, "w")),
        ("w = 1\na = box(x=w‸, y=", ("plan.pac", 0, "w")),
        ('use "lib.pac"\na = p‸in(d=2)', ("lib.pac", 0, "pin")),
        ('use "lib.pac"\na = pin(‸d=2)', ("lib.pac", 0, "d")),
        ('use "li‸b.pac"', ("lib.pac", 0, "")),
        ('use "miss‸ing.pac"', None),
        ("a = b‸ox(x=1, y=1, z=1)", None),
    ],
)
def test_definition(editor, plan, wanted):
    (editor.folder / "lib.pac").write_bytes(LIBRARY.encode())
    assert definition(editor, plan) == wanted


def test_definition_in_a_shipped_and_in_an_unsaved_library(editor):
    assert definition(editor, 'use "std/gears"\na = spur_‸gear(')[::2] == ("gears.pac", "spur_gear")
    editor.type("# 😀\n\n" + LIBRARY[1:], "lib.pac")
    assert definition(editor, 'use "lib"\na = p‸in(d=2)') == ("lib.pac", 2, "pin")


def test_references_and_highlights_follow_scopes(editor):
    at = editor.type("w = 1\nfn f(w: Int) {\n  return w\n}\na = f(w=w‸)\nb = [w for w in [w]]\n")
    for with_definition, wanted in ((True, [(0, 0), (4, 8), (5, 17)]), (False, [(4, 8), (5, 17)])):
        params = lsp.ReferenceParams(lsp.ReferenceContext(with_definition), **at)
        found = editor.ask(lsp.TEXT_DOCUMENT_REFERENCES, params)
        assert [(place.range.start.line, place.range.start.character) for place in found] == wanted
    found = editor.ask(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, lsp.DocumentHighlightParams(**at))
    assert [place.kind.name for place in found] == ["Write", "Read", "Read"]


def test_symbols(editor):
    at = editor.type("param w: Length = 1\nfn f() {\n  k = 2\n  return k\n}\nhalf = box(\noutput a = sphere(d=w)\n")
    found = editor.ask(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, lsp.DocumentSymbolParams(at["text_document"]))
    wanted = [("w", "Length"), ("f", "Int"), ("half", ""), ("a", "output Solid")]
    assert [(symbol.name, symbol.detail) for symbol in found] == wanted
    assert [symbol.name for symbol in found[1].children] == ["k"]


@pytest.mark.parametrize(
    "plan",
    [
        '§‸ = 1  # old\r\nt = len(["😀 old"]) + §\r\nfn old() {\r\n  return §\r\n}\r\noutput § = §\r\n',
        "fn f(a: Int, §‸: Int) {\n  return § + a\n}\nold = 1\nb = f(1, §=old)\nc = 1 |> f(§=2)\nd = f(§=1, wrong=2)\n",
        "fn f(§: Int) {\n  return §\n}\nb = f(‸§=2)\n",
        "old = 1\na = [§ * 2 for §‸ in range(old)]\n",
        "fn §() {\n  return 1\n}\nneu_größe = ‸§()\nunfinished = box(\n",
    ],
)
def test_renaming_changes_that_name_and_no_other(editor, plan):
    wanted = plan.replace("§", "neu_größe").replace("‸", "")
    assert renamed(editor, plan.replace("§", "old"), "neu_größe") == {"plan.pac": wanted}


def test_renaming_reaches_the_library_and_plans_that_are_not_open(editor):
    (editor.folder / "lib.pac").write_bytes(LIBRARY.encode())
    (editor.folder / "more").mkdir()
    (editor.folder / "more" / "user.pac").write_text('use "../lib.pac"\noutput b = pin(d=1)\n')
    (editor.folder / "stranger.pac").write_text(LIBRARY[1:] + "output b = pin(d=1)\n")
    assert renamed(editor, 'use "lib.pac"\noutput a = pin(d‸=2)\n', "bore") == {
        "plan.pac": 'use "lib.pac"\noutput a = pin(bore=2)\n',
        "lib.pac": "fn pin(bore: Length) -> Solid {\r\n  return cylinder(d=bore, z=5)\r\n}\r\n",
        "user.pac": 'use "../lib.pac"\noutput b = pin(bore=1)\n',
    }


def test_a_library_s_function_may_not_hide_a_builtin_from_another_plan(editor):
    (editor.folder / "lib.pac").write_bytes(LIBRARY.encode())
    (editor.folder / "user.pac").write_text('use "lib.pac"\noutput b = sphere(d=1)\n')
    with pytest.raises(JsonRpcException, match=r"line 2 of user\.pac"):
        renamed(editor, 'use "lib.pac"\noutput a = pin‸(d=2)\n', "sphere")


def test_a_rename_may_not_break_a_plan_that_builds_this_one(editor):
    (editor.folder / "user.pac").write_text('output a = build("plan.pac", d=4).pin\nz = 1\n')
    plan = "param d: Length = 3\nparam z: Length = 9\noutput pin = cylinder(d=d, z=z)\n"
    for used in ("param d", "output pin"):
        with pytest.raises(JsonRpcException, match=r"user\.pac would have an error"):
            renamed(editor, plan.replace(used, used + "‸"), "other")
    assert "z=tall" in renamed(editor, plan.replace("param z", "param z‸"), "tall")["plan.pac"]


@pytest.mark.parametrize(
    ("plan", "name", "reason"),
    [
        ("a‸ = 1\nb = 2\n", "b", "already defined"),
        ("a‸ = 1\n", "pi", "built in"),
        ("a‸ = 1\n", "for", "keyword"),
        ("a‸ = 1\n", "2 b", "isn't a name"),
        ("a‸ = 1\n", "", "isn't a name"),
        ("a‸ = 1\nfn f(b: Int) {\n  return a + b\n}\n", "b", "line 3 of plan.pac would change"),
        ("w = 1\na = [i‸ + w for i in range(3)]\n", "w", "line 2"),
        ("a = [i‸ * pi for i in range(3)]\n", "pi", "line 1"),
        ("fn f‸(a: Int) {\n  return a\n}\nb = abs(1)\n", "abs", "line 4"),
        ("a‸ = 1\nb = box(x=a,\n", "c", "line 2 of plan.pac, which has a syntax error"),
        ("a = sph‸ere(d=1)\n", "ball", "Only a name that a plan defines"),
        ('use "std/gears"\na = spur‸_gear()\n', "cog", "ships with"),
    ],
)
def test_a_rename_that_would_change_the_meaning_is_refused(editor, plan, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        renamed(editor, plan, name)


def test_preparing_a_rename_selects_the_name(editor):
    at = editor.type('t = len(["😀"]) + 1\nb = len(["😀"]) + t‸\n')
    assert editor.covered(editor.ask(lsp.TEXT_DOCUMENT_PREPARE_RENAME, lsp.PrepareRenameParams(**at))) == "t"
