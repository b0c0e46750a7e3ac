"""How far a block of lines reaches, and what is left of one that didn't parse."""

from pacdsl.dsl import limits
from pacdsl.dsl.parsing.lines import Line
from pacdsl.dsl.parsing.tokens import STATEMENT_WORDS, Token
from pacdsl.dsl.parsing.tree import TreeBuilder
from pacdsl.dsl.source import Span
from pacdsl.dsl.syntax import Broken

FUNCTION_WORDS = frozenset({"fn", "def", "function", "module", "func", "fun"})
_TOP_LEVEL = STATEMENT_WORDS - {"require", "return"}


def braced_end(lines: list[Line], start: int) -> tuple[int, bool]:
    """The index after the block that `lines[start]` opens, and whether a `}` closes it."""
    depth, indent = 0, lines[start].indent
    for index in range(start, len(lines)):
        tokens = lines[index].tokens
        is_outside = index > start and tokens[0].kind in _TOP_LEVEL and lines[index].indent <= indent
        if is_outside and not _is_before_closer(lines, index):
            break
        depth += (tokens[-1].kind == "{") - (tokens[0].kind == "}")
        if depth <= 0:
            return index + 1, True
        if depth > limits.NESTING:
            break
    indented = _indented_end(lines, start)
    if indented > start + 1:
        return indented, False
    return next((end + 1 for end in range(start, index + 1) if lines[end].tokens[0].kind == "return"), indented), False


def failed_end(lines: list[Line], start: int) -> int:
    """The index after a line that failed and all that hangs on it, such as a Python loop's body or an `else`."""
    while True:
        tokens = lines[start].tokens
        if tokens[-1].kind == "{":
            end, _ = braced_end(lines, start)
        elif tokens[-1].kind == ":" or not _is_binding(tokens):
            end = _indented_end(lines, start)
            if tokens[0].text in FUNCTION_WORDS and end < len(lines) and lines[end].tokens[0].kind == "}":
                end += 1
        else:
            end = start + 1
        if end == len(lines) or lines[end].tokens[0].text not in ("else", "elif", "except"):
            return end
        start = end


def broken_block(builder: TreeBuilder, lines: list[Line]) -> list[Broken]:
    """A function is one statement. The steps inside any other block were meant to be seen outside it."""
    whole = broken(builder, lines)
    if whole.keyword == "fn":
        return [whole]
    bound = {name.text: name for line in lines for name in _names_bound(line.tokens)}
    others = (builder.name(name) for name in bound.values())
    own = whole.name and whole.name.text
    return [whole, *(Broken(name.span, None, name, ()) for name in others if name.text != own)]


def broken(builder: TreeBuilder, lines: list[Line]) -> Broken:
    tokens = lines[0].tokens
    keyword = _keyword(tokens)
    names = [token for token in tokens[1:2] if token.kind == "NAME"] if keyword == "fn" else _names_bound(tokens)
    name = names[0] if names else None
    mentions = [token for line in lines for token in line.tokens if token.kind == "NAME" and token is not name]
    span = Span(builder.source, tokens[0].start, lines[-1].tokens[-1].end)
    return Broken(span, keyword, name and builder.name(name), tuple(map(builder.name, mentions)))


def _keyword(tokens: list[Token]) -> str | None:
    word, following = tokens[0].text, [token.kind for token in tokens[1:2]]
    if word in FUNCTION_WORDS and following == ["NAME"]:
        return "fn"
    if word in STATEMENT_WORDS and following != ["="]:
        return word
    return "use" if word == "include" and following != ["="] else None


def _names_bound(tokens: list[Token]) -> list[Token]:
    """`a` in `a = `, `param a`, `let a = ` and `a: Int = `; both in `a, b = `."""
    if tokens[0].kind == "param":
        return [token for token in tokens[1:2] if token.kind == "NAME"]
    start = int(not _is_binding(tokens))
    if _keyword(tokens) not in (None, "output") or not _is_binding(tokens[start : start + 2]):
        return []
    if tokens[0].kind not in ("NAME", "output") or (tokens[0].text == "output" and _keyword(tokens) and not start):
        return []
    end = start + 1
    while end < len(tokens) and tokens[end].kind == ",":
        end += 2
    if end > start + 1 and not any(token.kind == "=" for token in tokens[end : end + 1]):
        return []
    return [token for token in tokens[start:end:2] if token.kind == "NAME"]


def _is_binding(tokens: list[Token]) -> bool:
    return len(tokens) > 1 and tokens[1].kind in ("=", ":", ":=", "==", ",")


def _is_before_closer(lines: list[Line], index: int) -> bool:
    """Whether a statement that belongs at the top level has strayed into a body that isn't indented."""
    following = lines[index + 1 : index + 2]
    return lines[index].tokens[0].kind != "fn" and any(line.tokens[0].kind in ("return", "}") for line in following)


def _indented_end(lines: list[Line], start: int) -> int:
    end = start + 1
    while end < len(lines) and lines[end].indent > lines[start].indent:
        end += 1
    return end
