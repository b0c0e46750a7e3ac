"""The steps with which a new plan reads someone else's files, and shows what is in them."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from unicodedata import normalize

from pacdsl.compiler.display import show
from pacdsl.compiler.step_files import STEP_SUFFIXES
from pacdsl.compiler.tables.cells import Reading, bare_number, number_in
from pacdsl.compiler.tables.footer import data_among
from pacdsl.compiler.tables.records import UNITLESS
from pacdsl.compiler.tables.sheet import WORKBOOKS, Sheet, folded, letters, name_and_unit, without_remark
from pacdsl.dsl import spelling, types
from pacdsl.dsl.atomic import destination
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.formatter import format_source
from pacdsl.dsl.parsing.tokens import RESERVED, STATEMENT_WORDS
from pacdsl.dsl.reading import DATA_SUFFIXES
from pacdsl.dsl.rendering import printable
from pacdsl.dsl.rhino_objects import RhinoObject
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.source import Source
from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.host import LocalHost

_QUANTITIES = (types.NUMBER, types.LENGTH, types.ANGLE, types.AREA, types.VOLUME, types.MASS)
_TAKEN = {*RESERVED, *STATEMENT_WORDS, "X", "Y", "Z", "pi"}


def plan_that_reads(files: Sequence[Path], folder: Path, heading: str) -> str:
    """The text of a plan in that folder. No kernel is loaded."""
    starter = _Starter()
    blocks = ["\n".join(starter.steps(file, folder)) for file in files]
    text = f"units {starter.unit}\n" * (starter.unit != "mm") + "".join(f"\n{block}\n" for block in blocks)
    return format_source(Source(heading + text))[0] or heading + text


class _Starter:
    def __init__(self) -> None:
        self.unit = "mm"
        self._names = set(_TAKEN)

    def steps(self, file: Path, folder: Path) -> Iterator[str]:
        suffix = file.suffix.lower()
        if suffix not in DATA_SUFFIXES:
            hint = f"save it as one of {', '.join(DATA_SUFFIXES)}"
            raise Fault("unreadable", f"`{file}` is not a kind of file that a plan reads", hint)
        try:
            path = LocalHost().locate(str(file), Source(""))
        except Fault as fault:
            raise Fault(fault.code, fault.message) from None
        relative = os.path.relpath(file, folder)
        # Out of a linked folder, `..` leads to the parent of the link's target.
        if destination(folder / relative) != path:
            relative = os.path.relpath(path, destination(folder))
        written = _text(Path(relative).as_posix())
        if suffix == ".3dm":
            yield from self._rhino(path, written)
        elif suffix in (".csv", ".tsv", *WORKBOOKS):
            first = Sheet(path, str(file), "utf-8", _is_heading)
            for sheet in [first, *(Sheet(path, str(file), "utf-8", _is_heading, title) for title in first.others)]:
                if sheet.others and len(sheet.header.filled) < 2:
                    yield _comment(f"The sheet `{sheet.title}` is not read, since it has no two headings in a row.")
                else:
                    yield from self._table(sheet, file.stem, written)
        else:
            name = self._name(file.stem)
            if suffix in (".dxf", ".svg"):
                yield '# `layer=` takes only some layers, and `kind="curve"` takes lines that enclose nothing.'
            yield f"output {name} = load({written})"
            if suffix in STEP_SUFFIXES:
                yield f"output {self._name(name + '_parts')} = bom(pieces({name}))"
                yield f"output {self._name(name + '_holes')} = hole_table({name})"

    def _rhino(self, path: Path, written: str) -> Iterator[str]:
        from pacdsl.runtimes.rhino.objects import rhino_file

        model = rhino_file(path)
        self.unit = next((unit for unit, size in LENGTH_UNITS.items() if abs(size / model.scale - 1) < 1e-9), self.unit)
        groups: defaultdict[tuple[str, str], list[RhinoObject]] = defaultdict(list)
        for found in model.objects:
            if found.kind:
                groups[found.layer, "point" if found.kind == "points" else found.kind].append(found)
        if not groups:
            raise Fault("unknown-object", f"`{path.name}` has no object that a plan can use")
        kinds = Counter(layer for layer, _ in groups)
        namesakes = Counter(found.name.casefold() for found in model.objects)
        for (layer, kind), members in groups.items():
            names = list(dict.fromkeys(member.name for member in members if member.name))
            # An output must be in one piece, and a block need not be.
            is_loose = kind == "solid" and any(member.what == "block instance" for member in members)
            if len(members) == 1 and names and namesakes[names[0].casefold()] == 1 and not is_loose:
                yield f"output {self._name(names[0])} = ref({written}, name={_text(names[0])})"
                continue
            if names:
                yield _comment(f"`ref` takes one by its name: {spelling.listed(names)}.")
            call = f"refs({written}, layer={_text(layer)}, kind={_text(kind)})"
            if is_loose:
                solid = self._name("solid")
                call = f"concat([pieces({solid}) for {solid} in {call}])"
            name = self._name(layer.rpartition("::")[2] + f"_{kind}s" * (kinds[layer] > 1))
            yield f"output {name} = {call}"
        if unread := Counter(found.what for found in model.objects if not found.kind):
            yield _comment("Not read: " + ", ".join(f"{number:,} × {what}" for what, number in unread.items()) + ".")

    def _table(self, sheet: Sheet, stem: str, written: str) -> Iterator[str]:
        # `read` refuses a note within the table by name, so that mustn't cost the table its other columns.
        data = data_among(sheet, list(sheet.rows())).rows
        rows = [row for row in data if len(row.filled) > 1 or len(sheet.header.filled) == 1]
        fields: dict[str, types.Type] = {}
        for index in sheet.header.filled if rows else ():
            *_, (heading, unit) = name_and_unit(sheet.header.cells[index])
            cells = [row.cell(index) for row in rows]
            of_type = _type_of(cells, Reading(sheet.decimal_mark(cells) or ".", unit)) if all(cells) else None
            heading = without_remark(heading) if of_type in UNITLESS else heading
            field = _identifier(heading)
            column = f"Column {letters(index)}, `{shortened(heading, 40)}`, is not read"
            if not field.isidentifier() or field in RESERVED or folded(field) != folded(heading) or field in fields:
                yield _comment(f"{column}, since no field can have its name.")
            elif not of_type:
                yield _comment(f"{column}, since it has blank cells.")
            else:
                fields[field] = of_type
                if (
                    unit
                    and of_type == types.TEXT
                    and (odd := [at for at in rows if bare_number(at.cell(index)) is None])
                ):
                    yield _comment(
                        f"`{field}` is read as text, since cell {letters(index)}{odd[0].number} is no number."
                    )
        if not fields:
            yield _comment(f"No table was found in `{sheet.title or sheet.shown}`.")
            return
        name = self._name(sheet.title if sheet.title and sheet.others else stem)
        chosen = f", sheet={_text(sheet.title or '')}" * bool(sheet.others)
        yield f"{name}: {types.list_of(types.record_of(fields))} = read({written}{chosen})"
        yield f"output {name}"

    def _name(self, words: str) -> str:
        wanted = _identifier(words)
        wanted = wanted if wanted.isidentifier() else f"part_{wanted}".rstrip("_")
        name = next(name for n in count(1) if (name := wanted + f"_{n}" * (n > 1)) not in self._names)
        self._names.add(name)
        return name


def _identifier(words: str) -> str:
    letters_kept = (letter if f"a{letter}".isidentifier() else "_" for letter in normalize("NFC", words).lower())
    return re.sub("_+", "_", "".join(letters_kept)).strip("_")


def _is_heading(cell: str) -> bool:
    return cell[:1].isalpha()


def _type_of(cells: Sequence[str], reading: Reading) -> types.Type:
    """A number with no unit stays a Number. One that starts with a zero, such as 007, is a mark."""
    for of_type in () if any(re.match(r"0[0-9]", cell) for cell in cells) else _QUANTITIES:
        with suppress(Fault):
            values = [number_in(cell, of_type, reading)[0] for cell in cells]
            is_whole = (
                of_type == types.NUMBER and not reading.unit and all(map(str.isdigit, cells)) and max(values) < 1e15
            )
            return types.INT if is_whole else of_type
    return types.TEXT


def _text(text: str) -> str:
    return show(text, types.TEXT)


def _comment(words: str) -> str:
    return f"# {printable(words)}"
