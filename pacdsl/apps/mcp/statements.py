"""Finding and changing one statement of a plan, and leaving the rest of its text as it is."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

from pacdsl.agents.editing import code_of
from pacdsl.compiler.guids import guid
from pacdsl.compiler.values import indexed
from pacdsl.dsl import spelling, syntax
from pacdsl.dsl.dependencies import CALLED, definitions
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.parser import parse, parse_expression
from pacdsl.dsl.parsing.tokens import tokenize
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.source import Source, Span
from pacdsl.dsl.terms import Binding, Program

_KEYWORDS = {syntax.Title: "plan", syntax.Units: "units"}


def statements(text: str) -> dict[str, syntax.Statement]:
    """In order, by keys that other edits don't change: the name that one defines, or else its own words."""
    found = parse(Source(text))[0].statements
    names: dict[syntax.Statement, str] = {statement: name for name, statement in definitions(found).items()}
    keyed, seen = {}, Counter[str]()
    for statement in found:
        key = names.get(statement) or _KEYWORDS.get(type(statement)) or _words(statement.span.text)
        keyed[key + "'" * seen[key]] = statement
        seen[key] += 1
    return keyed


def _words(code: str) -> str:
    return " ".join(code_of(code))


def key_for(step: str, program: Program, values: Mapping[Binding, Any]) -> str:
    """`step` is a name, a GUID, `line N`, or a statement as it is written. A member's GUID stands for its list."""
    wanted = unicodedata.normalize("NFC", step.strip())
    known = statements(program.module.source.text)
    if key := next((key for key in (wanted, wanted + CALLED, _words(wanted)) if key in known), None):
        return key
    line = re.fullmatch(r"(?:line *)?([0-9]{1,9})", wanted)
    members = {binding.name: value for binding, value in values.items()}
    for key, statement in known.items():
        place = statement.span.location()
        if (line and place.line <= int(line[1]) <= place.end_line) or _words(statement.span.text) == _words(wanted):
            return key
        names = (key, *(key + at for at, _ in indexed(members.get(key)))) if "-" in wanted else ()
        if any(guid(program.title, name) == wanted.strip("{}").lower() for name in names):
            return key
    near = spelling.nearest(wanted, known)
    hint = f"did you mean `{near}`?" if near else "give a name, a GUID or `line N`, as `show_plan` lists them"
    raise Fault("unknown-step", f"the plan has no step `{shortened(step, 200)}`", hint)


def inserted(text: str, code: str, key: str | None = None, *, before: bool = False) -> str:
    """After that statement, or before it and the comments on it, or else at the end."""
    at = len(text)
    if key is not None:
        start, at = _lines(text, statements(text)[key].span)
        if before:
            at = start
            while at and text[(above := text.rfind("\n", 0, at - 1) + 1) : at].lstrip().startswith("#"):
                at = above
    head = text[:at]
    return head + "\n" * bool(head and not head.endswith("\n")) + code.strip() + "\n" + text[at:]


def replaced(text: str, key: str, code: str) -> str:
    """`code` is statements, or an expression for this one's value, default or condition."""
    statement = statements(text)[key]
    parts = (getattr(statement, name, None) for name in ("value", "default", "condition"))
    value = next((part for part in parts if isinstance(part, syntax.Expr)), None)
    span, code = statement.span, code.strip()
    blanked = code
    for token in tokenize(code):
        if token.kind == "COMMENT":
            blanked = blanked[: token.start] + " " * len(token.text) + blanked[token.end :]
    if value and (expression := parse_expression(Source(blanked))[0]):
        # Without any comment after it, which would swallow the rest of the statement.
        span, code = value.span, code[expression.span.start : expression.span.end]
    return text[: span.start] + code + text[span.end :]


def removed(text: str, key: str) -> str:
    """With the `output` that names it."""
    known = statements(text)
    found = [known[name] for name in (key, f"output {key}") if name in known]
    for statement in sorted(found, key=lambda statement: -statement.span.start):
        start, end = _lines(text, statement.span)
        text = text[:start] + text[end:]
    return text


def changed(before: str, after: str) -> list[syntax.Statement]:
    """Those that are new or different."""
    old = {key: statement.span.text for key, statement in statements(before).items()}
    return [statement for key, statement in statements(after).items() if old.get(key) != statement.span.text]


def differs(one: str, other: str, key: str) -> bool:
    these, those = statements(one).get(key), statements(other).get(key)
    return (these and these.span.text) != (those and those.span.text)


def across(key: str, earlier: str, later: str) -> tuple[str, str]:
    """A statement's keys before and after one edit. They differ if it was renamed, or has no name."""
    old, new = list(statements(earlier)), list(statements(later))
    for kind, old_start, old_end, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for pair in zip(old[old_start:old_end], new[start:end], strict=False):
            if kind == "replace" and key in pair and pair[0] not in new and pair[1] not in old:
                return pair
    return key, key


def restored(text: str, key: str, earlier: str, later_key: str) -> str:
    """With that one statement as it was in the earlier text: changed back, taken out, or put back in its place."""
    then = statements(earlier)
    if key not in then:
        return removed(text, key)
    if later_key in statements(text):
        return replaced(text, later_key, then[key].span.text)
    order = list(then)
    for name in (key, f"output {key}"):
        if name in then and name not in (now := statements(text)):
            start, end = _lines(earlier, then[name].span)
            above = next((earlier for earlier in reversed(order[: order.index(name)]) if earlier in now), None)
            text = inserted(text, earlier[start:end], above or next(iter(now), None), before=above is None)
    return text


def _lines(text: str, span: Span) -> tuple[int, int]:
    return text.rfind("\n", 0, span.start) + 1, text.find("\n", span.end) + 1 or len(text)
