"""The open documents, and the plans around them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from pygls.uris import to_fs_path

from pacdsl.apps.lsp.analysis import Analysis, Document
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.reading import read_source


class Workspace:
    """`folders` are the editor's. `encoding` is that of its positions."""

    def __init__(self) -> None:
        self.folders: Sequence[Path] = ()
        self.encoding = "utf-16"
        self.documents: dict[str, Document] = {}
        self._analyses: dict[str, Analysis] = {}

    def put(self, uri: str, text: str, version: int) -> list[str]:
        """This and the next two return the open documents that must be checked again."""
        # One that has no file yet finds its libraries from the first folder.
        path = to_fs_path(uri) or Path(*self.folders[:1], f"untitled-{abs(hash(uri)):x}")
        self.documents[uri] = Document.at(uri, path, text, version)
        return list(dict.fromkeys([uri, *self.changed(self.documents[uri].path)]))

    def close(self, uri: str) -> list[str]:
        document = self.documents.pop(uri, None)
        self._analyses.pop(uri, None)
        return self.changed(document.path) if document else []

    def changed(self, path: Path) -> list[str]:
        stale = [uri for uri, analysis in self._analyses.items() if path in analysis.host.reads]
        for uri in stale:
            del self._analyses[uri]
        return stale

    def analysis(self, uri: str) -> Analysis:
        if uri not in self._analyses:
            self._analyses[uri] = self._analysed(self.documents[uri])
        return self._analyses[uri]

    def _analysed(self, document: Document) -> Analysis:
        return Analysis(document, {document.path: document for document in self.documents.values()}, self.encoding)

    def mentioning(self, name: str, library: Path) -> Iterator[Analysis]:
        """Each plan that has the word: open, in the editor's folders, or beside the library."""
        for document in self.documents.values():
            if name in normalize("NFC", document.text):
                # Afresh, since a library may have changed on disk without a word from the editor.
                yield self._analysed(document)
        opened = {document.path for document in self.documents.values()}
        for path in sorted({path.resolve() for path in (library, *self._plans(library))} - opened):
            with suppress(Fault):
                if path.is_file() and name in normalize("NFC", text := read_source(path).text):
                    yield self._analysed(Document(path.as_uri(), path, text))

    def _plans(self, library: Path) -> Iterator[Path]:
        yield from library.parent.glob("*.pac")
        for top in self.folders:
            for folder, inner, files in os.walk(top):
                inner[:] = [name for name in inner if not name.startswith(".") and name != "node_modules"]
                yield from (Path(folder, file) for file in files if file.lower().endswith(".pac"))
