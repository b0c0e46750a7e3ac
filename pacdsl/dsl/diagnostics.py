"""Errors as data. Every interface shows these same objects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from pacdsl.dsl.source import Location, Span

Severity = Literal["error", "warning"]
Place = tuple[float, float, float]


class Edit(NamedTuple):
    """Replaces `source.text[start:end]`."""

    start: int
    end: int
    text: str


class Fix(NamedTuple):
    """Edits to the diagnostic's file. Only a `certain` fix is applied without asking."""

    title: str
    edits: tuple[Edit, ...]
    certain: bool = False


class Diagnostic(NamedTuple):
    """`code` is one of those in `codes/`. `place` is the fault's position in the model, in mm."""

    severity: Severity
    code: str
    message: str
    location: Location | None = None
    hint: str | None = None
    fix: Fix | None = None
    place: Place | None = None

    def to_json(self) -> dict[str, Any]:
        where = self.location._asdict() if self.location else dict.fromkeys(Location._fields)
        fix = self.fix and {**self.fix._asdict(), "edits": [edit._asdict() for edit in self.fix.edits]}
        return {
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            "hint": self.hint,
            **where,
            "fix": fix,
            "place": self.place and list(self.place),
        }

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> Diagnostic:
        location = Location(*(data[field] for field in Location._fields)) if data["line"] else None
        fix = data["fix"] and Fix(**{**data["fix"], "edits": tuple(Edit(**edit) for edit in data["fix"]["edits"])})
        place = data["place"] and tuple(data["place"])
        return Diagnostic(data["severity"], data["code"], data["message"], location, data["hint"], fix, place)


class Fault(Exception):
    """A problem found by code that doesn't know the plan's text. Whoever knows the span calls `at`."""

    def __init__(
        self,
        code: str,
        message: str,
        hint: str | None = None,
        *,
        place: Place | None = None,
        severity: Severity = "error",
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.place = place
        self.severity: Severity = severity

    def at(self, span: Span | None) -> Diagnostic:
        location = span.location() if span else None
        return Diagnostic(self.severity, self.code, self.message, location, self.hint, None, self.place)


def error(code: str, message: str, span: Span | None, hint: str | None = None, fix: Fix | None = None) -> Diagnostic:
    return Diagnostic("error", code, message, span.location() if span else None, hint, fix)


def warning(code: str, message: str, span: Span | None, hint: str | None = None, fix: Fix | None = None) -> Diagnostic:
    return Diagnostic("warning", code, message, span.location() if span else None, hint, fix)


def replacement(span: Span, text: str, *, certain: bool = False) -> Fix:
    title = f"Write `{text}`" if text else f"Remove `{span.text.strip()}`"
    return Fix(title, (Edit(span.start, span.end, text),), certain)


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Each once, by position."""
    return sorted(dict.fromkeys(diagnostics), key=lambda found: found.location[:3] if found.location else ("", 0, 0))
