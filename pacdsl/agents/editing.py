"""Changing a plan's text, and nothing in it that wasn't meant."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher, unified_diff

from pacdsl.compiler.display import show
from pacdsl.dsl import spelling, syntax
from pacdsl.dsl.diagnostics import replacement
from pacdsl.dsl.fixes import apply_fixes
from pacdsl.dsl.parser import parse, parse_expression
from pacdsl.dsl.parsing.lines import newline_of
from pacdsl.dsl.parsing.tokens import tokenize
from pacdsl.dsl.source import BOM, Source
from pacdsl.dsl.types import TEXT

_BANNER = "# NOT ACCEPTED: "


class Unusable(Exception):
    """What is wrong with a model's reply, in words for that model."""


def code_of(text: str) -> list[str]:
    """Without comments or layout."""
    return [token.text for token in tokenize(text) if token.kind not in ("COMMENT", "\n")]


def comments_of(text: str) -> list[str]:
    return [token.text.strip() for token in tokenize(text) if token.kind == "COMMENT"]


def is_assumption(comment: str) -> bool:
    return comment.lstrip("# ").lower().startswith("assum")


def with_plain_ends(text: str) -> str:
    """Without a byte order mark or Windows' line ends. Lines and columns stay as they are."""
    return re.sub(r"\r+\n", "\n", text.removeprefix(BOM))


def plain(text: str) -> str:
    """As the models see it."""
    return re.sub(rf"\A{_BANNER}.*\n", "", with_plain_ends(text))


def in_the_form_of(original: str, text: str) -> str:
    """With the original's byte order mark and line ends. Where it mixes them, unchanged lines keep their own."""
    old, new = (re.findall(r".*\n|.+", version) for version in (original.removeprefix(BOM), text))
    newline = newline_of(original)
    lines = [line.replace("\n", newline) for line in new]
    for was, now, count in SequenceMatcher(None, [*map(with_plain_ends, old)], new).get_matching_blocks():
        lines[now : now + count] = old[was : was + count]
    return BOM * original.startswith(BOM) + "".join(lines)


def with_banner(text: str, reason: str) -> str:
    return f"{_BANNER}{reason}\n{text}"


def diff(old: str, new: str, name: str) -> str:
    return "\n".join(unified_diff(old.splitlines(), new.splitlines(), name, name, lineterm=""))


def replaced(text: str, old: str, new: str) -> str:
    """`old` is whole lines, which are matched whatever their indentation, or else a part of one line."""
    lines, wanted = text.split("\n"), [line.strip() for line in old.strip("\n").split("\n")]
    if not old.strip():
        return text.rstrip("\n") + "\n" + new
    bare = [line.strip() for line in lines]
    starts = [at for at, line in enumerate(bare) if line == wanted[0] and bare[at : at + len(wanted)] == wanted]
    if len(starts) == 1:
        lines[starts[0] : starts[0] + len(wanted)] = new.split("\n")[:-1]
        return "\n".join(lines)
    if (count := len(starts) or text.count(old.strip())) != 1:
        raise Unusable(f"This text is in the plan {count} times, and an edit needs it exactly once:\n{old}")
    return text.replace(old.strip(), new.strip())


def keeping_hand_work(old: str, new: str, comments: Collection[str]) -> str:
    """A retyped plan, with unchanged lines laid out as they were, and those of `comments` that it lost put back."""
    lost = (set(comments) & set(comments_of(old))) - set(comments_of(new))
    before, after = _paragraphs(old), _paragraphs(new)
    old_subjects, subjects = ([_subject(line) for _, line in version] for version in (before, after))
    matcher = SequenceMatcher(None, old_subjects, subjects, autojunk=False)
    for block in matcher.get_matching_blocks():
        for step in range(block.size):
            (old_lead, old_line), (lead, line) = before[block.a + step], after[block.b + step]
            old_remarks, remarks = comments_of(old_line), comments_of(line)
            if code_of(line) == code_of(old_line) and (
                remarks == old_remarks or (not remarks and lost & {*old_remarks})
            ):
                line = old_line
            elif not remarks and lost & {*old_remarks}:
                line += f"  {old_remarks[0]}"
            if set(comments_of("\n".join(lead))) <= set(comments_of("\n".join(old_lead))):
                kept = lost.union(comments_of("\n".join(lead)), [""])
                lead = [line for line in old_lead if line.strip() in kept]
            after[block.b + step] = lead, line
    return "\n".join(written for lead, line in after for written in (*lead, line))


def _paragraphs(text: str) -> list[tuple[list[str], str]]:
    """Each line of code, with the comments and blank lines above it. The last is the end of the file."""
    found: list[tuple[list[str], str]] = []
    lead: list[str] = []
    for line in text.rstrip("\n").split("\n"):
        if code_of(line):
            found.append((lead, line))
            lead = []
        else:
            lead.append(line)
    return [*found, (lead, "")]


def _subject(line: str) -> tuple[str, ...]:
    """What stays the same when only a line's values change."""
    code = code_of(line)
    if code[:1] == ["param"] or code[1:2] == ["="] or (code[:1] == ["output"] and code[2:3] == ["="]):
        return tuple(code[:2])
    return tuple("0" if token[0].isdigit() else token for token in code)


def unused_name(wanted: str, text: str) -> str:
    """A word that the text doesn't hold, so no name in it starts with that either."""
    while wanted in text:
        wanted += "_"
    return wanted


def one_expression(text: str) -> str:
    """Fit to be put into a plan: it can't end its statement, or comment out what follows it."""
    expression, problems = parse_expression(Source(text))
    if expression is None:
        raise Unusable(f"`{text}` is not one expression: {problems[0].message}")
    if "\n" in (written := expression.span.text):
        raise Unusable(f"Write `{text}` on one line.")
    return written


def declared(source: Source) -> dict[str, syntax.Param]:
    statements = parse(source)[0].statements
    return {statement.name.text: statement for statement in statements if isinstance(statement, syntax.Param)}


def as_default(parameter: syntax.Param, value: str) -> str:
    """A value as the plan would write it. Text may be given without its quotes, as it may after `-p`."""
    is_text = (parameter.type.name.text, parameter.type.depth) == ("Text", 0)
    return show(value, TEXT) if is_text and not value.startswith('"') else value


def with_defaults(text: str, values: Mapping[str, str]) -> str:
    """The plan itself is changed, so that it builds what was judged."""
    parameters, fixes = declared(Source(text)), []
    for name, value in values.items():
        if name not in parameters:
            raise Unusable(f"`{name}` is not a parameter. The plan has {spelling.listed(parameters) or 'none'}.")
        fixes.append(replacement(parameters[name].default.span, one_expression(as_default(parameters[name], value))))
    return apply_fixes(text, fixes)
