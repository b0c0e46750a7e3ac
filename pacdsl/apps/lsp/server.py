"""The protocol's requests, each handed to the module that answers it."""

from __future__ import annotations

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from os.path import realpath
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from pacdsl.apps.lsp import completion, describing, navigation, problems, renaming
from pacdsl.apps.lsp.analysis import Analysis
from pacdsl.apps.lsp.reporting import Reporter
from pacdsl.apps.lsp.workspace import Workspace
from pacdsl.dsl.formatter import format_source
from pacdsl.dsl.reading import DATA_SUFFIXES

T = TypeVar("T")
_WATCHED = "**/*.{" + ",".join(suffix[1:] for suffix in (".pac", *DATA_SUFFIXES)) + "}"

# Whole texts are sent, for pygls would put a partial change in the wrong place after a form feed or U+2028.
server = LanguageServer("pacdsl", version("pacdsl"), lsp.TextDocumentSyncKind.Full)
workspace = Workspace()
reporter = Reporter(workspace, server.text_document_publish_diagnostics)


def serve() -> None:
    """On standard input and output, until the editor ends it."""
    # pygls logs a traceback for each refusal, which the editor has been told of already.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))
    )
    # A keystroke makes tens of thousands of objects at once, and collecting among them would add a third to its time.
    gc.freeze()
    gc.set_threshold(200_000, 2, 2)
    server.start_io()


@server.feature(lsp.INITIALIZE)
@server.feature(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _note_folders(params: Any) -> None:
    uris = [*server.workspace.folders] or [server.workspace.root_uri or ""]
    workspace.folders = [Path(path) for path in map(to_fs_path, uris) if path]
    workspace.encoding = server.workspace.position_encoding or workspace.encoding


@server.feature(lsp.INITIALIZED)
def _watch_files(params: lsp.InitializedParams) -> None:
    able = server.client_capabilities.workspace
    if able and able.did_change_watched_files and able.did_change_watched_files.dynamic_registration:
        options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(_WATCHED)])
        registration = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(lsp.RegistrationParams([registration]))


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(params: lsp.DidChangeWatchedFilesParams) -> None:
    for path in filter(None, (to_fs_path(change.uri) for change in params.changes)):
        reporter.refresh(workspace.changed(Path(realpath(path))))


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _text_changed(params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    text = server.workspace.get_text_document(uri).source
    reporter.refresh(workspace.put(uri, text, params.text_document.version))


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: lsp.DidCloseTextDocumentParams) -> None:
    reporter.forget(params.text_document.uri)
    reporter.refresh(workspace.close(params.text_document.uri))


def _in_document(params: Any, answer: Callable[[Analysis], T]) -> T | None:
    uri = params.text_document.uri
    return answer(workspace.analysis(uri)) if uri in workspace.documents else None


def _at_cursor(params: Any, answer: Callable[[Analysis, int], T]) -> T | None:
    return _in_document(params, lambda analysis: answer(analysis, analysis.positions.offset(params.position)))


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=completion.TRIGGERS))
def _complete(params: lsp.CompletionParams) -> list[lsp.CompletionItem] | None:
    trigger = params.context.trigger_character if params.context else None
    return _at_cursor(params, lambda analysis, offset: completion.complete(analysis, offset, trigger))


@server.feature(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, lsp.SignatureHelpOptions(["(", ","], ["=", ")"]))
def _signature_help(params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
    return _at_cursor(params, describing.signature_help)


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
async def _hover(params: lsp.HoverParams) -> lsp.Hover | None:
    await reporter.values_known(params.text_document.uri)
    return _at_cursor(params, describing.hover)


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(params: lsp.DefinitionParams) -> lsp.Location | None:
    return _at_cursor(params, navigation.definition)


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def _references(params: lsp.ReferenceParams) -> list[lsp.Location] | None:
    with_definition = params.context.include_declaration
    return _at_cursor(params, lambda analysis, at: navigation.references(workspace, analysis, at, with_definition))


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight] | None:
    return _at_cursor(params, navigation.highlights)


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _symbols(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol] | None:
    return _in_document(params, navigation.symbols)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except renaming.Refused as refused:
        raise JsonRpcException(str(refused), lsp.LSPErrorCodes.RequestFailed) from None


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(params: lsp.PrepareRenameParams) -> lsp.Range | None:
    with _refusals():
        return _at_cursor(params, lambda analysis, at: analysis.positions.range(renaming.renamable(analysis, at).span))


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def _rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
    with _refusals():
        return _at_cursor(params, lambda analysis, at: renaming.rename(workspace, analysis, at, params.new_name))


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix, problems.FIX_ALL]))
def _actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction] | None:
    def actions(analysis: Analysis) -> list[lsp.CodeAction]:
        start, end = map(analysis.positions.offset, (params.range.start, params.range.end))
        return problems.actions(analysis, start, end, params.context.only)

    return _in_document(params, actions)


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def _format(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    def edits(analysis: Analysis) -> list[lsp.TextEdit]:
        text, _ = format_source(analysis.source)
        return [] if text is None else problems.rewritten(analysis, text)

    return _in_document(params, edits)
