"""Variants, their names, and grids of them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import PurePath
from typing import NamedTuple

from pacdsl.apps.batch.plan import Plan
from pacdsl.compiler.tables.cells import Reading, literal_of, split_items
from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault

MOST_VARIANTS = 100_000
_NAME_BYTES = 120
# Windows' devices, and the batch's own summaries.
_RESERVED = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?|results|plot|contact-sheet(-[0-9]+)?"
)


class Variant(NamedTuple):
    """`values` are literals, as for `-p`."""

    name: str
    values: dict[str, str]

    @property
    def stem(self) -> str:
        """Its files' name: one that is legal on every system, and has no folder in it."""
        kept = "".join(
            character if character.isprintable() else "_" for character in unicodedata.normalize("NFC", self.name)
        )
        stem = kept.encode()[:_NAME_BYTES].decode(errors="ignore")
        # In a file's name, `{output}` would ask for a file for each output.
        stem = re.sub(r'[<>:"/\\|?*]|^[-.=+@~ ]|[. ]$|{(?=output})', "_", stem)
        return "_" + stem if _RESERVED.fullmatch(stem.casefold()) else stem


class Family(NamedTuple):
    """`notes` tell the user what was assumed. `sampled` values are ours, so a `require` may refuse them."""

    variants: list[Variant]
    notes: Sequence[str] = ()
    sampled: bool = False


def numbered(plan: Plan, number: int) -> str:
    return f"{PurePath(plan.name).stem[:25]}-{number:04}"


def in_turn(plan: Plan, all_values: Iterable[dict[str, str]]) -> list[Variant]:
    return [Variant(numbered(plan, number), values) for number, values in enumerate(all_values, start=1)]


def check_count(count: int) -> None:
    if count > MOST_VARIANTS:
        raise Fault("limit", f"a batch has at most {MOST_VARIANTS:,} variants", "divide it into several")


def choices_of(plan: Plan) -> dict[str, list[object]]:
    allowed = plan.evaluate().allowed
    return {binding.name: choices for binding, choices in allowed.items() if isinstance(choices, list)}


def grid(plan: Plan, axes: Mapping[str, str]) -> Family:
    """Every combination; the last parameter changes fastest."""
    choices, columns = choices_of(plan), []
    for name, listed in axes.items():
        if name not in plan.inputs:
            raise Fault("bad-column", f"`--grid`: the plan has no parameter `{name}`", parameters_hint(plan, name))
        if name in plan.fixed:
            raise Fault("bad-column", f"`{name}` is set by both `--grid` and `-p`", "remove one of them")
        of_type, column = plan.inputs[name].binding.type, []
        for text in split_items(listed) or [""]:
            bare = text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text
            try:
                column.append(literal_of(bare, of_type, Reading(choices=choices.get(name, ()))))
            except Fault as fault:
                hint = f"write {text}deg" if fault.message.endswith("angle with no unit") else fault.hint
                raise Fault(fault.code, f"`--grid {name}`: `{text}` {fault.message}", hint) from None
        columns.append(dict.fromkeys(column))
    check_count(math.prod(map(len, columns)))
    return Family(in_turn(plan, (dict(zip(axes, values, strict=True)) for values in product(*columns))))


def parameters_hint(plan: Plan, word: str) -> str:
    if near := spelling.nearest(word, plan.inputs):
        return f"did you mean `{near}`?"
    return f"the plan has {spelling.listed(plan.inputs) or 'no parameters'}."
