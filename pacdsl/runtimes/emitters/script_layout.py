"""Breaks a script's long statements into lines, as a code formatter would."""

from __future__ import annotations

import ast
from collections.abc import Sequence

WIDTH = 120
_INDENT = "    "
# Arguments that are all this short, as numbers and points are, share their lines.
_SHORT = 50
_BRACKETED = (ast.List, ast.ListComp, ast.Starred, ast.Call)


def wrapped(start: str, code: str) -> list[str]:
    """The lines of a statement in a function. `start`, such as `part = `, comes before the expression `code`."""
    if _fits(start + code):
        return [start + code]
    layout, tree = _Layout(code), ast.parse(code, mode="eval").body
    if len(layout.links(tree)) > 2:
        return [f"{start}(", *layout.lines(tree, _INDENT, ""), ")"]
    return layout.unchained(tree, start, "")


def _fits(line: str) -> bool:
    return len(_INDENT + line) <= WIDTH


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


class _Layout:
    """Each method gives an expression's lines. `before` starts the first of them, and `after` ends the last."""

    def __init__(self, code: str) -> None:
        # The tree's columns count bytes.
        self._code = code.encode()

    def links(self, node: ast.expr) -> list[ast.expr]:
        """A chain of method calls: what it starts from, and then each call."""
        calls: list[ast.expr] = []
        while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and not self._is_module(node.func):
            calls.append(node)
            node = node.func.value
        return [node, *reversed(calls)]

    def lines(self, node: ast.expr, before: str, after: str) -> list[str]:
        """For a place within brackets, where a chain may break before each call."""
        start, *calls = self.links(node)
        if _fits(before + self._text(node) + after) or len(calls) < 2:
            return self.unchained(node, before, after)
        lines = self._bracketed(start, before, "")
        for previous, call in zip([start, *calls], calls, strict=False):
            lines += self._bracketed(call, _margin(before), after * (call is node), previous.end_col_offset)
        return lines

    def unchained(self, node: ast.expr, before: str, after: str) -> list[str]:
        """Of a shape and one call on it, the longer is broken."""
        start = self.links(node)[0]
        call = self._between(start.end_col_offset, node.end_col_offset)
        if len(self._text(start)) > len(call):
            return self._bracketed(start, before, call + after)
        return self._bracketed(node, before, after)

    def _bracketed(self, node: ast.expr, before: str, after: str, column: int | None = None) -> list[str]:
        """Breaks within the last brackets. The text to the left of `column` is already written."""
        column = node.col_offset if column is None else column
        whole, margin = before + self._between(column, node.end_col_offset) + after, _margin(before)
        inner = node
        # A lone list or call keeps its brackets beside those around it.
        while len(members := _members(inner)) == 1 and isinstance(members[0], _BRACKETED):
            if self.links(members[0])[1:]:
                break
            inner = members[0]
        if _fits(whole) or not members:
            return [whole]
        if isinstance(inner, ast.ListComp):
            (loop,) = inner.generators
            lines = [
                *self.lines(inner.elt, margin + _INDENT, ""),
                *self._bracketed(loop.iter, f"{margin}{_INDENT}for {self._text(loop.target)} in ", ""),
            ]
        else:
            lines = self._listed(members, margin + _INDENT)
        opening = self._between(column, members[0].col_offset)
        closing = self._between(members[-1].end_col_offset, node.end_col_offset)
        return [before + opening, *lines, margin + closing + after]

    def _listed(self, members: Sequence[ast.expr | ast.keyword], margin: str) -> list[str]:
        texts = [self._text(member) for member in members]
        if max(map(len, texts)) > _SHORT and not _fits(margin + ", ".join(texts) + ","):
            return [line for member in members for line in self._member(member, margin)]
        lines = [margin + texts[0] + ","]
        for text in texts[1:]:
            if _fits(f"{lines[-1]} {text},"):
                lines[-1] += f" {text},"
            else:
                lines.append(f"{margin}{text},")
        return lines

    def _member(self, member: ast.expr | ast.keyword, margin: str) -> list[str]:
        if isinstance(member, ast.keyword):
            return self.lines(member.value, f"{margin}{member.arg}=", ",")
        return self.lines(member, margin, ",")

    def _is_module(self, method: ast.Attribute) -> bool:
        return self._text(method.value).partition(".")[0] in ("cf", "math") and not isinstance(method.value, ast.Call)

    def _text(self, node: ast.expr | ast.keyword) -> str:
        return self._between(node.col_offset, node.end_col_offset)

    def _between(self, start: int | None, end: int | None) -> str:
        return self._code[start:end].decode()


def _members(node: ast.expr) -> list[ast.expr | ast.keyword]:
    """What stands between the node's last brackets."""
    match node:
        case ast.Call():
            return [*node.args, *node.keywords]
        case ast.List() | ast.Tuple():
            return [*node.elts]
        case ast.ListComp():
            return [node.elt, node.generators[0].iter]
        case ast.Starred():
            return [node.value] if isinstance(node.value, _BRACKETED) else []
    return []
