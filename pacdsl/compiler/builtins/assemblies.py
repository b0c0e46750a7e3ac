"""Assemblies"""

from pathlib import PurePath
from typing import Literal

from pacdsl.compiler.declare import Context, builtin
from pacdsl.compiler.step_files import STEP_SUFFIXES, contents_of, parts_in, step_file
from pacdsl.compiler.values import Solid
from pacdsl.dsl.diagnostics import Fault


@builtin('output motor = parts("motor.step")\nexpect len(motor) == 1')
def parts(context: Context, file: str, *, kind: Literal["solid"] | None = None) -> list[Solid]:
    """A STEP file's parts in place, with their names, colours and groups.

    A part that is only an open surface or a mesh is an error, unless `kind` says to take only the solids."""
    if PurePath(file).suffix.lower() not in STEP_SUFFIXES:
        raise Fault("unreadable", f"`parts` reads .step files, not `{file}`", "`load` and `refs` read other kinds")
    arguments = step_file(context.host, context.locate, file, solids_only=bool(kind))
    return parts_in(arguments, context.measure(contents_of(arguments)), context.warn)
