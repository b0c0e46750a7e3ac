"""One version of one document, as the checker sees it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from os.path import realpath
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from pacdsl.apps.lsp.names import Names
from pacdsl.apps.lsp.positions import Positions
from pacdsl.compiler.builtins import CATALOGUE
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.dsl.checker import check_plan
from pacdsl.dsl.source import Source, Span
from pacdsl.runtimes.host import LocalHost


class Document(NamedTuple):
    """`path` has no links in it. A file that isn't open has no `version`."""

    uri: str
    path: Path
    text: str
    version: int | None = None

    @staticmethod
    def at(uri: str, path: str | Path, text: str, version: int | None = None) -> Document:
        return Document(uri, Path(realpath(path)), text, version)


class _EditorHost(LocalHost):
    def digest(self, path: Path) -> str:
        """Nothing is built, so no key depends on it, and a large file isn't read at each keystroke."""
        return ""


class Analysis:
    """`others` are the open documents, which stand in for their files. `evaluation` is set once it is done.

    With a `root`, nothing outside it is read or listed.
    """

    def __init__(
        self, document: Document, others: Mapping[Path, Document], encoding: str, root: Path | None = None
    ) -> None:
        self.document = document
        self.others = others
        self.encoding = encoding
        self.host = _EditorHost(root=root, unsaved={path: document.text for path, document in others.items()})
        self.source = self.host.plan(to_fs_path(document.uri) or str(document.path), document.text)
        self.program = check_plan(self.source, CATALOGUE, self.host, {})
        self.evaluation: Evaluation | None = None
        self.positions = Positions(document.text, encoding, on_disk=document.version is None)
        self._positions = {self.source: self.positions}

    @cached_property
    def names(self) -> Names:
        return Names(self.program)

    @cached_property
    def _paths(self) -> dict[Source, Path]:
        return {source: path for path, source in self.host.sources.items()}

    def document_of(self, source: Source) -> Document:
        """This one, or one of its libraries."""
        if source is self.source:
            return self.document
        path = self._paths[source]
        return self.others.get(path) or Document(path.as_uri(), path, source.text)

    def source_named(self, file: str) -> Source:
        """The one that a diagnostic's location means."""
        return next(source for source in self.host.sources.values() if source.path == file)

    def location(self, span: Span) -> lsp.Location:
        document = self.document_of(span.source)
        if span.source not in self._positions:
            self._positions[span.source] = Positions(document.text, self.encoding, on_disk=document.version is None)
        return lsp.Location(document.uri, self._positions[span.source].range(span))
