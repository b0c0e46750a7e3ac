"""The one layout of a plan. It keeps comments, single blank lines, spellings and the lines of a pipeline."""

from pacdsl.dsl.diagnostics import Diagnostic, has_errors
from pacdsl.dsl.formatting.layout import INDENT, Page
from pacdsl.dsl.formatting.pieces import Gap, statement_pieces
from pacdsl.dsl.parser import parse
from pacdsl.dsl.parsing.lines import Lines, newline_of
from pacdsl.dsl.source import BOM, Source


def format_source(source: Source) -> tuple[str | None, list[Diagnostic]]:
    """None if the plan has a syntax error. A BOM stays, and lines end as the first one does."""
    _, diagnostics = parse(source)
    if has_errors(diagnostics):
        return None, diagnostics
    # With a line break at each end, the file's first and last comments are like any others.
    text = f"\n{source.text}\n"
    page = Page()
    indent, done, first, left_over = 0, 0, True, Gap()
    for tokens, _ in Lines(text).lines:
        closing = tokens[0].kind == "}"
        indent -= INDENT * closing
        page.new_line(left_over.then(Gap.of(text[done : tokens[0].start])), indent, first=first, closing=closing)
        pieces, left_over = statement_pieces(text, tokens)
        page.statement(pieces, indent)
        done, first = tokens[-1].end, tokens[-1].kind == "{"
        indent += INDENT * first
    page.new_line(left_over.then(Gap.of(text[done:])), 0, first=first)
    formatted = "\n".join(page.lines).strip("\n")
    newline = newline_of(source.text)
    return BOM * source.text.startswith(BOM) + (formatted and formatted + "\n").replace("\n", newline), diagnostics
