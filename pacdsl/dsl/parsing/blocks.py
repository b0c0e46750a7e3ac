"""How far a block of lines reaches, and what is left of one that didn't parse."""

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
        if index > start and tokens[0].kind in _TOP_LEVEL and lines[index].indent <= indent:
            if not _is_before_closer(lines, index):
                break
        depth += (tokens[-1].kind == "{") - (tokens[0].kind == "}")
        if depth <= 0:
            return index + 1, True
        if index - start > 2 and depth > 100:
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
    inner = (broken(builder, [line]) for line in lines[1:])
    return [whole, *{step.name.text: step for step in inner if step.name}.values()]


def broken(builder: TreeBuilder, lines: list[Line]) -> Broken:
    tokens = lines[0].tokens
    first = tokens[0]
    keyword = first.kind if first.kind in STATEMENT_WORDS else None
    name = None
    if len(tokens) > 1 and tokens[1].kind == "NAME" and first.kind in ("NAME", "fn", "param", "output"):
        name = tokens[1]
        if first.text in FUNCTION_WORDS:
            keyword = "fn"
        elif first.text in ("import", "from", "include"):
            keyword, name = "use", None
        elif not keyword and not _is_binding(tokens[1:]):
            name = first if any(token.kind == "=" for token in tokens[:6]) else None
    elif first.kind == "NAME" and _is_binding(tokens):
        name = first
    mentions = [token for line in lines for token in line.tokens if token.kind == "NAME" and token is not name]
    span = Span(builder.source, first.start, lines[-1].tokens[-1].end)
    return Broken(span, keyword, name and builder.name(name), tuple(map(builder.name, mentions)))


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
