"""A plan's text and diagnostics, as the page lists them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from pacdsl.agents.editing import declared
from pacdsl.dsl.parsing.tokens import RESERVED, STATEMENT_WORDS, Token, tokenize
from pacdsl.dsl.source import Source
from pacdsl.dsl.types import NAMED

_STYLES = {"COMMENT": "comment", "TEXT": "text", "NUMBER": "number", "|>": "keyword"} | dict.fromkeys(
    RESERVED, "keyword"
)


def defaults(source: Source) -> dict[str, str]:
    return {name: parameter.default.span.text for name, parameter in declared(source).items()}


def listing(text: str) -> dict[str, Any]:
    """`colors` has a line, a first column, a length and a style for each token that has one."""
    source, edge = Source(text), Token("\n", "", 0, 0)
    tokens = [edge, *tokenize(text), edge]
    colors = [
        (*source.position(token.start), token.end - token.start, style)
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if (style := _style(before, token, after))
    ]
    return {"text": text, "colors": colors, "defaults": defaults(source)}


def _style(before: Token, token: Token, after: Token) -> str | None:
    if token.kind != "NAME":
        return _STYLES.get(token.kind)
    if token.text in STATEMENT_WORDS and before.kind in ("\n", "{") and after.kind not in ("=", ":"):
        return "keyword"
    if after.kind == "(":
        return "call"
    return "type" if token.text in NAMED else "label" if after.kind == "=" and before.kind in ("(", ",") else None


def diagnostics_for(found: Iterable[dict[str, Any]], plan: str) -> list[dict[str, Any]]:
    """`here` marks those in the plan's own text. A report is sent to others, so `file` names no folder."""
    return [
        diagnostic
        | {"here": diagnostic["file"] == plan, "file": diagnostic["file"] and PurePath(diagnostic["file"]).name}
        for diagnostic in found
    ]
