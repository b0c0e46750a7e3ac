"""What could be written at the cursor, the likeliest first."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types as lsp
from lsprotocol.types import CompletionItemKind as Kind

from pacdsl.apps.lsp.analysis import Analysis
from pacdsl.apps.lsp.cursor import Call, Cursor, accepts, takes_first
from pacdsl.apps.lsp.describing import about, markdown
from pacdsl.compiler.builtins import CATALOGUE
from pacdsl.compiler.step_files import STEP_SUFFIXES
from pacdsl.compiler.tables.sheet import WORKBOOKS
from pacdsl.dsl import syntax, types
from pacdsl.dsl.expressions import fields
from pacdsl.dsl.host import SHIPPED
from pacdsl.dsl.parsing.lines import open_brackets
from pacdsl.dsl.parsing.tokens import OPERAND_ENDS, STATEMENT_WORDS, split_number
from pacdsl.dsl.reading import DATA_SUFFIXES
from pacdsl.dsl.scope import CONSTANTS
from pacdsl.dsl.signatures import Callee, Parameter
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import LENGTH_UNITS, PERCENT, SUFFIXES

TRIGGERS = [".", "(", ">", "=", '"', ":", "/"]
_IN_FUNCTIONS = ("require", "return")
_TABLES = (".csv", ".tsv", *WORKBOOKS)
# The files that a text names, by what stands before it.
_FILES = {
    "use": (".pac",),
    "build": (".pac",),
    "ref": (".3dm",),
    "refs": (".3dm",),
    "load": tuple(suffix for suffix in DATA_SUFFIXES if suffix not in (".3dm", *_TABLES)),
    "parts": STEP_SUFFIXES,
    "read": _TABLES,
}


class _Offer(NamedTuple):
    text: str
    kind: Kind
    detail: str | None = None
    callee: Callee | None = None


def complete(analysis: Analysis, offset: int, trigger: str | None = None) -> list[lsp.CompletionItem]:
    """`trigger` is the character that made the editor ask, if one did."""
    cursor = Cursor(analysis, offset)
    if not cursor.tokens or not _is_invited(cursor, trigger):
        return []
    start, end, kind = cursor.start, cursor.end, cursor.tokens[cursor.index].kind
    if kind in ("TEXT", "OPEN_TEXT"):
        start, end, offers = start + 1, end - 1 if kind == "TEXT" else offset, _in_text(cursor)
    elif kind == "BAD_NUMBER":
        offers = _with_units(cursor)
    else:
        offers = _words(cursor) if kind == "NAME" else ()
    place = analysis.positions.between(start, end)
    return [
        lsp.CompletionItem(
            offer.text,
            kind=offer.kind,
            detail=offer.detail,
            documentation=markdown(about(offer.callee)) if offer.callee else None,
            sort_text=f"{rank:05}",
            text_edit=lsp.TextEdit(place, _inserted(cursor, offer)),
        )
        for rank, offer in enumerate({(offered.text, offered.kind): offered for offered in offers}.values())
    ]


def _inserted(cursor: Cursor, offer: _Offer) -> str:
    has_equals = any(token.kind == "=" for token in cursor.tokens[cursor.index + 1 : cursor.index + 2])
    return offer.text.removesuffix("=") if has_equals else offer.text


def _is_invited(cursor: Cursor, trigger: str | None) -> bool:
    """A trigger also has everyday uses, as in `0..5` and `a > b`, where a list would be in the way."""
    last = cursor.before[-1].kind if cursor.index else ""
    match trigger:
        case "." | ">":
            return last in (".", "|>", "->")
        case "=":
            return any(
                parameter.choices or parameter.type in (types.BOOL, types.DIRECTION)
                for parameter in _parameters(cursor)
            )
        case '"' | "/":
            return cursor.tokens[cursor.index].kind != "NAME"
        case ":":
            return _wants_type(cursor)
        case "(":
            return cursor.call is not None
    return True


def _parameters(cursor: Cursor) -> list[Parameter]:
    """Those that the value at the cursor may be for."""
    call = cursor.call
    found = (call.parameter(form.signature) for form in cursor.likely_forms(call)) if call else ()
    return [parameter for parameter in found if parameter]


def _wanted(cursor: Cursor) -> list[Type]:
    """The types that a value starting at the cursor may have. Empty if that isn't known."""
    tokens, call = cursor.tokens, cursor.call
    if call:
        starts_here = call.arguments[call.current].value.start == cursor.index
        return [parameter.type for parameter in _parameters(cursor)] if starts_here else []
    named = tokens[3].text if tokens[0].kind == "param" and cursor.index > 4 else ""
    return [types.NAMED[named]] if named in types.NAMED and tokens[cursor.index - 1].kind in ("=", "in", "..") else []


def _choices(cursor: Cursor) -> Iterator[str]:
    """Of a builtin's argument, or of the parameter that is being compared."""
    before = cursor.before
    if len(before) > 1 and before[-1].kind in ("==", "!="):
        binding = cursor.scope.values.get(before[-2].text)
        for parameter in cursor.analysis.program.inputs:
            if parameter.binding is binding and isinstance(parameter.statement.allowed, syntax.List):
                yield from (item.span.text for item in parameter.statement.allowed.items)
    elif _wanted(cursor):
        yield from (f'"{choice}"' for parameter in _parameters(cursor) for choice in parameter.choices)


def _in_text(cursor: Cursor) -> Iterable[_Offer]:
    before = cursor.before
    user = before[-2].text if len(before) > 1 and before[-1].kind == "(" else before[-1].kind if before else ""
    if user not in _FILES:
        return [_Offer(choice[1:-1], Kind.EnumMember) for choice in _choices(cursor) if choice.startswith('"')]
    typed, own = cursor.analysis.source.text[cursor.start + 1 : cursor.offset], Path(cursor.analysis.source.path)
    folder = typed[: typed.rfind("/") + 1] if typed.isprintable() else ""
    root = cursor.analysis.host.root
    allowed = root is None or Path(os.path.realpath(own.parent / folder)).is_relative_to(root)
    _, folders, files = next(os.walk(own.parent / folder) if allowed else iter(()), ("", [], []))
    shipped = sorted(SHIPPED.glob("*.pac")) if user == "use" else []
    return [
        *(_Offer(f"std/{path.stem}", Kind.Module) for path in shipped),
        *(
            _Offer(folder + file, Kind.File)
            for file in sorted(files)
            if file.lower().endswith(_FILES[user]) and folder + file != own.name
        ),
        *(_Offer(f"{folder}{name}/", Kind.Folder) for name in sorted(folders) if not name.startswith(".")),
    ]


def _with_units(cursor: Cursor) -> list[_Offer]:
    digits, _ = split_number(cursor.word)
    if digits.endswith("."):
        return []
    units = {name: types.quantity(*suffix.dimension) for name, suffix in SUFFIXES.items()}
    wanted = _wanted(cursor)
    suited = [name for name, of_type in units.items() if any(accepts(wanted_type, of_type) for wanted_type in wanted)]
    names = sorted(suited or units, key=lambda name: (name[-1].isdigit(), name != cursor.analysis.program.unit))
    percent = [_Offer(digits + PERCENT, Kind.Unit)] * (cursor.tokens[cursor.index - 1].kind == "within")
    return percent + [_Offer(digits + name, Kind.Unit, str(units[name])) for name in names]


def _wants_type(cursor: Cursor) -> bool:
    kinds = [token.kind for token in cursor.before]
    while kinds[-1:] == ["["]:
        kinds.pop()
    in_header = kinds[:1] == ["fn"] and len(open_brackets(cursor.tokens[: len(kinds)])) == 1
    return kinds[-1:] == ["->"] or kinds in (["NAME", ":"], ["param", "NAME", ":"]) or (in_header and kinds[-1] == ":")


def _keywords(words: Iterable[str]) -> list[_Offer]:
    return [_Offer(word, Kind.Keyword) for word in words]


def _words(cursor: Cursor) -> Iterable[_Offer]:
    before = cursor.before
    if not before:
        return _keywords(_IN_FUNCTIONS if cursor.in_function else sorted(STATEMENT_WORDS - {"return"}))
    first, last, brackets = before[0].kind, before[-1].kind, open_brackets(before)
    if last == "units":
        return [_Offer(length_unit, Kind.Unit) for length_unit in LENGTH_UNITS]
    if _wants_type(cursor):
        return [_Offer(name, Kind.Class) for name in types.NAMED]
    if last in ("param", "fn", "for", "plan", "use") or (first == "fn" and len(brackets) == 1 and last in ("(", ",")):
        return []
    if last == ".":
        known = fields(cursor.type_of(cursor.subject(cursor.index - 1)))
        return [_Offer(name, Kind.Field, str(of_type)) for name, of_type in known.items()]
    if last == "|>":
        subject = cursor.type_of(cursor.subject(cursor.index - 1))
        fitting = [callee for callee in _callees(cursor) if takes_first(callee.signature, subject)]
        return _functions(sorted(fitting, key=lambda callee: not accepts(callee.signature.result, subject)))
    if last == "output":
        return _values(cursor)
    if last in OPERAND_ENDS:
        in_list = bool(brackets) and before[brackets[-1]].kind == "["
        nearly = any(token.kind == "~=" for token in before)
        return _keywords(
            ["within"] * nearly
            + ["for"] * in_list
            + ["in"] * (in_list or first == "param")
            + ["if", "else", "and", "or"]
        )
    call = cursor.call
    if call and last in ("(", ",") and call.arguments[call.current].value.start in (cursor.index, cursor.index + 2):
        labelled = any(argument.label for argument in call.arguments[: call.current + 1])
        by_position = not call.forms or (not labelled and _parameters(cursor))
        return [*_labels(cursor, call), *(_operands(cursor) if by_position else ())]
    return _operands(cursor)


def _labels(cursor: Cursor, call: Call) -> Iterator[_Offer]:
    free = [parameter for form in cursor.likely_forms(call) for parameter in call.free(form.signature)]
    for parameter in sorted(free, key=lambda parameter: parameter.by_position):
        yield _Offer(f"{parameter.name}=", Kind.Property, str(parameter))
        if parameter.twin:
            yield _Offer(
                f"{parameter.twin}=",
                Kind.Property,
                f"{parameter._replace(name=parameter.twin)}, the radius for {parameter.name}",
            )


def _operands(cursor: Cursor) -> list[_Offer]:
    wanted = _wanted(cursor)

    def misfits(of_type: Type) -> bool:
        return bool(wanted) and not any(accepts(wanted_type, of_type) for wanted_type in wanted)

    typed = [
        *zip(_values(cursor), (binding.type for binding in reversed(list(cursor.scope.values.values()))), strict=True),
        *((_Offer(name, Kind.Constant, str(of_type)), of_type) for name, (of_type, _) in CONSTANTS.items()),
        *((offer, types.BOOL) for offer in _keywords(("true", "false", "not"))),
        *((offer, offer.callee.signature.result) for offer in _functions(_callees(cursor)) if offer.callee),
    ]
    choices = [_Offer(choice, Kind.EnumMember) for choice in _choices(cursor)]
    return choices + [offer for offer, _ in sorted(typed, key=lambda pair: misfits(pair[1]))]


def _values(cursor: Cursor) -> list[_Offer]:
    """The latest first."""
    return [
        _Offer(binding.name, Kind.Variable, None if binding.type.is_error else str(binding.type))
        for binding in reversed(list(cursor.scope.values.values()))
    ]


def _callees(cursor: Cursor) -> list[Callee]:
    own = cursor.scope.functions
    # By custom, a library's functions that start with an underscore are its own business.
    shown = [
        function
        for name, function in own.items()
        if function and (not name.startswith("_") or cursor.word.startswith("_"))
    ]
    return [*shown, *(form for name in sorted(CATALOGUE.names()) if name not in own for form in CATALOGUE.forms(name))]


def _functions(forms: Iterable[Callee]) -> list[_Offer]:
    """Each by its first form."""
    found: dict[str, _Offer] = {}
    for form in forms:
        found.setdefault(form.signature.name, _Offer(form.signature.name, Kind.Function, str(form.signature), form))
    return list(found.values())
