"""What a name that is given to `-o` asks for: a file or a file for each output, and perhaps only some outputs."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.export import EXTENSIONS, suited_extensions

if TYPE_CHECKING:
    from pacdsl.runtimes.formats.model import Model

EACH_OUTPUT = "{output}"
# The colon must follow an extension, so that one in a folder's name or after a drive's letter is left alone.
_WITH_OUTPUTS = re.compile(r"(.*\.\w+):([^:/\\.]*)", re.DOTALL)


class Target(NamedTuple):
    """`outputs` is None for all of them."""

    file: str
    outputs: tuple[str, ...] | None

    @staticmethod
    def of(name: str) -> Target:
        if not (found := _WITH_OUTPUTS.fullmatch(name)):
            return Target(name, None)
        return Target(found[1], tuple(normalize("NFC", output.strip()) for output in found[2].split(",")))

    @property
    def extension(self) -> str:
        return PurePath(self.file).suffix.lower()


def files_for(names: Sequence[str], outputs: Mapping[str, Model]) -> dict[str, tuple[str, ...] | None]:
    """Each file to write, and the outputs that it is limited to. `outputs` has each one's own model."""
    files: dict[str, tuple[str, ...] | None] = {}
    spellings: dict[str, str] = {}
    for target in map(Target.of, names):
        _check_outputs(target, outputs)
        for file, chosen in _expanded(target, outputs):
            # Most people's disks don't tell names apart by case.
            first = spellings.setdefault(file.casefold(), file)
            if files.setdefault(file, chosen) != chosen or (first != file and files[first] != chosen):
                hint = "give each file a name of its own; names that differ only by case make one file"
                raise Fault("output-unwritable", f"{first} would be written twice, with different outputs", hint)
    return files


def _check_outputs(target: Target, outputs: Mapping[str, Model]) -> None:
    if (target.outputs or EACH_OUTPUT in target.file) and target.extension not in EXTENSIONS:
        raise Fault(
            "output-format-unsuited", f"{target.file} reports on the whole plan, so it can't be limited to outputs"
        )
    for name in target.outputs or ():
        if name not in outputs:
            meant = spelling.nearest(name, outputs)
            hint = f"did you mean `{meant}`? " * bool(meant) + f"The plan outputs {spelling.listed(outputs)}"
            raise Fault("unknown-name", f"there is no output `{name}` to write to {target.file}", hint)
        if not suited_extensions(outputs[name]):
            raise Fault("output-format-unsuited", f"{target.file} can't hold `{name}`, which is no shape and no table")


def _expanded(target: Target, outputs: Mapping[str, Model]) -> list[tuple[str, tuple[str, ...] | None]]:
    if EACH_OUTPUT not in target.file:
        return [target]
    suited = target.outputs or [name for name, model in outputs.items() if target.extension in suited_extensions(model)]
    if not suited:
        raise Fault(
            "output-format-unsuited", f"{target.file} can't hold any of the outputs, {spelling.listed(outputs)}"
        )
    return [(target.file.replace(EACH_OUTPUT, name), (name,)) for name in suited]
