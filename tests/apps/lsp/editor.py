"""An editor: pygls's client, talking to a `pacdsl lsp` process over its standard input and output."""

import asyncio
import itertools
import re
import sys
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

CURSOR = "‸"
_SECONDS = 60


def units(text, codec="utf-16-le"):
    return len(text.encode(codec)) // len("a".encode(codec))


class Editor:
    def __init__(self, folder, encodings=None):
        self.folder = folder
        self.texts, self.versions, self.published, self.registered = {}, {}, {}, []
        self._codec = "utf-8" if encodings == ["utf-8"] else "utf-16-le"
        self._numbers = itertools.count(1)
        self._runner = asyncio.Runner()
        self._news = asyncio.Event()
        self.client = LanguageClient("editor", "1")

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def note(params):
            self.published[params.uri] = params
            self._news.set()

        @self.client.feature(lsp.CLIENT_REGISTER_CAPABILITY)
        def register(params):
            self.registered += [wanted.method for wanted in params.registrations]

        self._runner.run(self.client.start_io(sys.executable, "-m", "pacdsl", "lsp", "--stdio"))
        capabilities = lsp.ClientCapabilities(
            workspace=lsp.WorkspaceClientCapabilities(
                did_change_watched_files=lsp.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
            ),
            text_document=lsp.TextDocumentClientCapabilities(rename=lsp.RenameClientCapabilities(prepare_support=True)),
            general=lsp.GeneralClientCapabilities(position_encodings=encodings),
        )
        self.ask(lsp.INITIALIZE, lsp.InitializeParams(capabilities, root_uri=folder.as_uri()))
        self.tell(lsp.INITIALIZED, lsp.InitializedParams())

    @property
    def process(self):
        return self.client._server

    def quit(self):
        self.ask(lsp.SHUTDOWN, None)
        self.tell(lsp.EXIT, None)
        self._wait(self.client.stop)
        self._runner.close()

    def _wait(self, start):
        async def waited():
            return await asyncio.wait_for(start(), _SECONDS)

        return self._runner.run(waited())

    def ask(self, method, params):
        return self._wait(lambda: self.client.protocol.send_request_async(method, params))

    def tell(self, method, params):
        async def told():
            self.client.protocol.notify(method, params)
            await asyncio.sleep(0)

        self._wait(told)

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def type(self, marked, name="plan.pac"):
        """Opens or changes a document. It gives the document and the position of the mark, as parameters."""
        uri, text, version = self.uri(name), marked.replace(CURSOR, ""), next(self._numbers)
        if uri in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(version, uri)
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.tell(lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            item = lsp.TextDocumentItem(uri, "pac", version, text)
            self.tell(lsp.TEXT_DOCUMENT_DID_OPEN, lsp.DidOpenTextDocumentParams(item))
        self.texts[uri], self.versions[uri] = text, version
        before = marked.partition(CURSOR)[0].split("\n")
        position = lsp.Position(len(before) - 1, units(before[-1], self._codec))
        return {"text_document": lsp.TextDocumentIdentifier(uri), "position": position}

    def close(self, name):
        del self.texts[uri := self.uri(name)]
        self.tell(lsp.TEXT_DOCUMENT_DID_CLOSE, lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri)))

    def diagnostics(self, codes=None, name="plan.pac"):
        """Waits for those of the latest version, and for them to have these codes."""
        uri = self.uri(name)

        def arrived():
            latest = self.published.get(uri)
            is_current = latest and latest.version == self.versions[uri]
            return is_current and codes in (None, [found.code for found in latest.diagnostics])

        async def waited():
            while not arrived():
                self._news.clear()
                await self._news.wait()

        try:
            self._wait(waited)
        except TimeoutError:
            raise AssertionError(f"wanted {codes}, but the last word was {self.published.get(uri)}") from None
        return self.published[uri].diagnostics

    def text(self, uri):
        """A file that isn't open is read as an editor would, without its BOM."""
        if uri in self.texts:
            return self.texts[uri]
        return Path(to_fs_path(uri)).read_bytes().decode("utf-8-sig")

    def _offset(self, text, position):
        start = [0, *(end.end() for end in re.finditer("\n", text))][position.line]
        size = position.character * len("a".encode(self._codec))
        return start + len(text[start:].encode(self._codec)[:size].decode(self._codec))

    def covered(self, place, name="plan.pac"):
        text = self.text(self.uri(name))
        return text[self._offset(text, place.start) : self._offset(text, place.end)]

    def edited(self, edits, name="plan.pac"):
        text = self.text(self.uri(name))
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = (self._offset(text, at) for at in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        return text
