"""What other languages put between statements: their comments, `;` and Markdown fences."""

import re

from pacdsl.dsl.diagnostics import Diagnostic, Edit, Fix, error
from pacdsl.dsl.parsing.lines import line_end, newline_of
from pacdsl.dsl.parsing.tokens import Token
from pacdsl.dsl.source import Source, Span

SLASH_COMMENT = "a comment starts with `#`; `//` divides whole numbers"
_CONTINUATION = re.compile(r"(?:[\s;]|#.*)*+[-+&]")


def explain_stray(source: Source, stray: Token) -> Diagnostic:
    text, (_, written, start, end) = source.text, stray
    newline = newline_of(text)
    rest = text[end : line_end(text, end)].strip()
    fix: Fix | None
    if written == ";":
        message, hint = "a statement ends with its line, and takes no `;`", "write one statement on each line"
        alone = not rest or rest.startswith(("#", "//", "/*", "}", ";"))
        # Without the `;`, a line that starts with an operator would join this statement.
        certain = not _CONTINUATION.match(text, end)
        edit = Edit(start, end, "") if alone else Edit(start, text.index(rest[0], end), newline)
        fix = Fix("Remove `;`" if alone else "Start a new line", (edit,), certain)
    elif written.startswith("//"):
        message, hint = SLASH_COMMENT, f"write `#{written[2:42]}`"
        may_divide = written[2:].strip().isdigit()
        fix, end = Fix("Write `#`", (Edit(start, start + 2, "#"),), certain=not may_divide), start + 2
    elif written.startswith("```"):
        message, hint = "a Markdown fence is not part of a plan", "keep only the lines between the fences"
        after = text.find("\n", end) + 1 if text.endswith("\n", 0, start) or not start else 0
        fix = Fix("Remove the fence", (Edit(start, after or end, ""),), certain=True)
    else:
        opener, closer = ("/*", "*/") if written[0] == "/" else ('"""', '"""')
        message = f"a comment starts with `#` and runs to the end of its line; there is no `{opener} {closer}`"
        hint = "start each line of the comment with `#`"
        closed = written[len(opener) :].endswith(closer)
        rows = written[len(opener) :].removesuffix(closer).strip().splitlines()
        comment = newline.join(f"# {row.strip().lstrip('* ')}".rstrip() for row in rows)
        is_value = opener != "/*" and text[text.rfind("\n", 0, start) + 1 : start].strip("\ufeff \t")
        usable = closed and not rest and not is_value
        fix = Fix("Write it with `#`", (Edit(start, end, comment),), certain=True) if usable else None
        end = start + len(opener)
    return error("habit", message, Span(source, start, end), hint, fix)
