"""Diagnostics, fixes and formatting."""

import pytest
from lsprotocol import types as lsp

from tests.apps.lsp.editor import Editor

LIBRARY = "fn pin(d: Length) -> Solid {\n  return cylinder(d=d, z=5)\n}\n"
USER = 'use "lib.pac"\noutput a = pin(d=3)\n'


def actions(editor, marked, only=None):
    at = editor.type(marked)
    place, context = lsp.Range(at["position"], at["position"]), lsp.CodeActionContext([], only)
    return editor.ask(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionParams(at["text_document"], place, context))


def formatted(editor, text):
    params = lsp.DocumentFormattingParams(editor.type(text)["text_document"], lsp.FormattingOptions(2, True))
    return editor.edited(editor.ask(lsp.TEXT_DOCUMENT_FORMATTING, params))


def test_an_error_comes_with_its_hint_and_goes_when_mended(editor):
    editor.type("wall = 2mm\noutput a = sphere(d=wal)\n")
    [found] = editor.diagnostics(["unknown-name"])
    assert (editor.covered(found.range), found.severity) == ("wal", lsp.DiagnosticSeverity.Error)
    assert "did you mean `wall`?" in found.message
    editor.type("wall = 2mm\noutput a = sphere(d=wall)\n")
    editor.diagnostics([])


@pytest.mark.parametrize("start", ["", "\ufeff", "# \u2028 \x0c \x85 😀\r\n", "\ufeff# ü\n\n"])
def test_positions_count_utf16_units_and_only_real_line_ends(editor, start):
    editor.type(start + 'output größe = len(["😀𝒳", "é"]) + 未知\r\n')
    [found] = editor.diagnostics(["unknown-name"])
    assert editor.covered(found.range) == "未知"


def test_a_client_may_count_bytes_and_the_server_ends_cleanly(tmp_path):
    editor = Editor(tmp_path, ["utf-8"])
    try:
        editor.type('output größe = len(["😀"]) + 未知\n')
        [found] = editor.diagnostics(["unknown-name"])
        assert (found.range.start.character, found.range.end.character) == (33, 39)
        editor.type("output n = sum([i * j for i in range(400) for j in range(400)])\n")
        editor.diagnostics()
    finally:
        editor.quit()
    assert editor.process.returncode == 0


def test_values_and_ranges_are_checked_too(editor):
    editor.type("param w: Length = 1mm in 1mm..9mm\noutput a = sphere(d=w - 2)\n")
    editor.diagnostics(["not-positive"])
    plan = "param w: Length = 5mm in 1mm..9mm\noutput a = sphere(d=w - 2)\n"
    editor.type(plan)
    [found] = editor.diagnostics(["fails-in-range"])
    assert "with w=1mm" in found.message
    editor.type("# It moves down, and doesn't flicker.\n" + plan)
    [found] = editor.diagnostics()
    assert (found.range.start.line, editor.covered(found.range)) == (2, "w - 2")


def test_a_half_typed_line_hides_no_other_error(editor):
    editor.type("a = box(x=1, y=\noutput b = a + sphere(d=q)\n")
    editor.diagnostics(["syntax", "unknown-name"])


def test_an_unused_step_is_faded_and_closing_clears(editor):
    editor.type("spare = 1\noutput a = 2\n")
    [found] = editor.diagnostics(["unused"])
    assert list(found.tags) == [lsp.DiagnosticTag.Unnecessary]
    editor.close("plan.pac")
    editor.type("output a = 1\n", "other.pac")
    editor.diagnostics([], "other.pac")
    assert not editor.published[editor.uri("plan.pac")].diagnostics


def test_an_open_library_stands_in_for_its_file(editor):
    (editor.folder / "lib.pac").write_text(LIBRARY)
    editor.type(USER)
    editor.diagnostics([])
    editor.type(LIBRARY.replace("z=5", "z=tall"), "lib.pac")
    [found] = editor.diagnostics(["unknown-name"])
    [inside] = found.related_information
    assert (editor.covered(found.range), found.message[:19]) == ('"lib.pac"', "in lib.pac, line 2:")
    assert editor.covered(inside.location.range, inside.location.uri) == "tall"
    editor.close("lib.pac")
    editor.diagnostics([])


def test_a_library_need_never_have_been_saved(editor):
    editor.type(USER)
    editor.diagnostics(["unreadable"])
    editor.type(LIBRARY, "lib.pac")
    editor.diagnostics([])


def test_an_error_two_libraries_down_is_shown_at_the_use(editor):
    (editor.folder / "deep.pac").write_text("fn f( {\n")
    (editor.folder / "lib.pac").write_text('use "deep.pac"\n' + LIBRARY)
    editor.type('use "std/gears"\n' + USER)
    assert {editor.covered(found.range) for found in editor.diagnostics()} == {'"lib.pac"'}


@pytest.mark.parametrize(("call", "covered"), [('build("pin.pac")', '"pin.pac"'), ('("pin.pac" |> build())', "")])
def test_an_error_in_a_plan_that_is_built_is_shown_at_the_call(editor, call, covered):
    (editor.folder / "pin.pac").write_text("output pin = cylinder(d=3, z=tall)\n")
    editor.type(f"output a = {call}.pin\n")
    [found] = editor.diagnostics(["unknown-name"])
    assert (editor.covered(found.range), found.message[:19]) == (covered, "in pin.pac, line 1:")


def test_a_library_that_changes_on_disk_is_read_again(editor):
    editor.type(USER)
    editor.diagnostics(["unreadable"])
    assert editor.registered == [lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES]
    (editor.folder / "lib.pac").write_text(LIBRARY)
    event = lsp.FileEvent(editor.uri("lib.pac"), lsp.FileChangeType.Created)
    editor.tell(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, lsp.DidChangeWatchedFilesParams([event]))
    editor.diagnostics([])


def test_an_untitled_document_finds_libraries_from_the_folder(editor):
    (editor.folder / "lib.pac").write_text(LIBRARY)
    editor.type(USER + "output b = q\n", "untitled:Untitled-1")
    editor.diagnostics(["unknown-name"], "untitled:Untitled-1")


def test_a_quick_fix_mends_its_own_line(editor):
    [fix] = actions(editor, 't = "😀"\r\nwall = 2\r\na = len([t, "😀"]) + wa‸l\r\nb = True\r\n', ["quickfix"])
    [edits] = fix.edit.changes.values()
    assert editor.edited(edits) == 't = "😀"\r\nwall = 2\r\na = len([t, "😀"]) + wall\r\nb = True\r\n'


def test_fixing_all_applies_only_what_is_certain(editor):
    [fix] = actions(editor, "‸wall = 2\na = sphere(radius=wal)\nb = True\n", ["source"])
    [edits] = fix.edit.changes.values()
    assert editor.edited(edits) == "wall = 2\na = sphere(r=wal)\nb = true\n"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("a = 1\nb=2 # 😀\nc = 3\n", "a = 1\nb = 2  # 😀\nc = 3\n"),
        ("\ufeffa=1\r\n\r\n\r\nb = 2\r\n", "\ufeffa = 1\r\n\r\nb = 2\r\n"),
        ("a = 1\r\nb=2\r\nc = 3\r\n", "a = 1\r\nb = 2\r\nc = 3\r\n"),
        ("a = 1", "a = 1\n"),
        ("\n\na = 1\n\n\n", "a = 1\n"),
        ("a=(1\n", "a=(1\n"),
        ("", ""),
    ],
)
def test_formatting(editor, text, wanted):
    assert formatted(editor, text) == wanted
