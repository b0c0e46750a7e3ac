"""STEP files in a plan: the files that one refers to, and its parts as styled solids."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from os.path import relpath
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.declare import Context
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import TRANSFORM, Contents, Link, LoadArgs, Matrix
from pacdsl.compiler.placement import placed
from pacdsl.compiler.values import Group, Imported, Solid, Style
from pacdsl.dsl import limits, spelling
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.host import Host

STEP_SUFFIXES = (".step", ".stp")
_MOST_WARNINGS = 5
Locate = Callable[[str], Path]


def step_file(host: Host, locate: Locate, file: str, name: str | None = None, solids_only: bool = False) -> LoadArgs:
    """The arguments that read this file. Those that it refers to are located as the plan's own files are."""
    first = locate(file)
    paths, links = [first], list[Link]()

    def follow(holder: str, path: Path, within: tuple[Path, ...]) -> None:
        if len(within) > limits.NESTING:
            raise Fault("limit", f"the files of `{file}` refer to each other more than {limits.NESTING} deep")
        for written in host.step_index(path).files:
            if PureWindowsPath(written).name == path.name:
                continue
            target, found = _referred(locate, holder, path, written)
            if found in within:
                raise Fault("bad-geometry-file", f"`{path.name}` and `{found.name}` each hold the other")
            links.append((relpath(path, first.parent), written, relpath(found, first.parent)))
            if found not in paths:
                paths.append(found)
                follow(target, found, (*within, path))

    follow(file, first, ())
    names = [known for path in paths for known in host.step_index(path).names]
    # Other letters have several encodings, so only the kernel's reading can rule such a name out.
    if name is not None and name.isascii() and not {name, name.rpartition("/")[2]} & set(names):
        close = spelling.nearest(name, names)
        hint = f"did you mean `{close}`?" if close else f"it has {spelling.listed(dict.fromkeys(names))}"
        raise Fault("no-such-part", f"`{first.name}` has no part called `{name}`", hint)
    digest = sha256("".join(map(host.digest, paths)).encode()).hexdigest()
    return LoadArgs(path=str(first), digest=digest, links=tuple(links), name=name, solids_only=solids_only)


def _referred(locate: Locate, holder: str, path: Path, written: str) -> tuple[str, Path]:
    """A file that another names: as the plan would name it, and where it is.

    The name may be from another computer, so the file is also looked for beside its holder, in any letter case.
    """
    folder, reference = PurePosixPath(holder.replace("\\", "/")).parent, PureWindowsPath(written)
    beside = None
    with suppress(OSError):
        beside = {near.name.lower(): near.name for near in path.parent.iterdir()}.get(reference.name.lower())
    faults = []
    for name in filter(None, (reference.name if reference.anchor else reference.as_posix(), beside)):
        try:
            return str(folder / name), locate(str(folder / name))
        except Fault as fault:
            faults.append(fault)
    message = f"`{path.name}` keeps a part in another file, but {faults[0].message}"
    raise Fault(faults[0].code, message, f"copy it beside `{path.name}`, or export the assembly as one file")


def loaded(context: Context, file: str, name: str | None, solids_only: bool) -> Solid:
    """The file as one solid, which has the style of its only part, or remembers them all."""
    arguments = step_file(context.host, context.locate, file, name, solids_only)
    whole = instructions.load(arguments)
    if (contents := context.measure_if_built(contents_of(arguments))) is None:
        return Solid(whole)
    parts = parts_in(arguments, contents, context.warn)
    return Solid(whole, parts[0].style if len(parts) == 1 else Style(imported=Imported(whole, tuple(parts))))


def contents_of(file: LoadArgs) -> Node:
    return instructions.measure("step_contents", [], **file)


def parts_in(file: LoadArgs, contents: Contents, warn: Callable[[Fault], None]) -> list[Solid]:
    """The file's parts in their places. Instances of one solid are moved copies of one node."""
    for warning in contents["warnings"][:_MOST_WARNINGS]:
        warn(Fault("imported-flaw", warning, severity="warning"))
    plural = instructions.load_parts(file)
    solids = {part["solid"]: instructions.item(plural, part["solid"]) for part in contents["parts"]}
    groups = [
        Group(group["name"], f"{file['digest']} {number}", frame=_matrix(group["frame"]))
        for number, group in enumerate(contents["groups"])
    ]
    found = []
    for member, part in enumerate(contents["parts"]):
        labels = [*(contents["groups"][number]["label"] for number in part["groups"][1:]), part["label"]]
        within = zip(part["groups"], labels, strict=False)
        red, green, blue, alpha = part["color"] or (0.0,) * 4
        style = Style(
            layer=part["layer"],
            color=(red, green, blue, alpha) if part["color"] else None,
            name=part["name"] or None,
            groups=tuple(groups[number]._replace(member=member, label=label or None) for number, label in within),
        )
        found.append(Solid(placed(solids[part["solid"]], _matrix(part["matrix"])), style))
    return found


def _matrix(rows: Sequence[Sequence[float]]) -> Matrix:
    return tuple(map(tuple, rows))


def imported_pieces(solid: Solid, measure: Callable[[Node], Any]) -> list[tuple[Solid, int | None]]:
    """The pieces of a solid that began as a file's parts, each with the style and the number of its part.

    A piece that nothing has changed is that part itself, so its instances still share their geometry.
    """
    imported, node, moves = solid.style.imported, solid.node, vectors.IDENTITY
    assert imported
    while node.op is TRANSFORM:
        node, moves = node.inputs[0], vectors.compose(moves, node.args["matrix"])
    parts = [placed(part.node, moves if node is imported.whole else imported.frame) for part in imported.parts]
    if node is imported.whole:
        pieces = [(parts[number], number) for number in measure(instructions.measure("piece_order", parts))]
    else:
        plural = instructions.pieces(solid.node)
        ancestors = enumerate(measure(instructions.measure("ancestors", [plural, *parts])))
        pieces = [
            (parts[number] if same else instructions.item(plural, at), number) for at, (number, same) in ancestors
        ]
    whole = solid.style._replace(imported=None)
    chosen = {field: value for field, value in whole._asdict().items() if value}

    def style_of(number: int) -> Style:
        own = imported.parts[number].style
        own = own if imported.frame == vectors.IDENTITY else own.moved(imported.frame)
        return own._replace(**{**chosen, "groups": whole.groups + own.groups})

    return [(Solid(piece, whole if number is None else style_of(number)), number) for piece, number in pieces]
