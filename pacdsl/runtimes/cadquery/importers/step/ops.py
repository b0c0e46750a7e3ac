"""The operations that read a STEP file, and the description of its parts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from cadquery import Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.compiler.instructions import Matrix
from pacdsl.compiler.instructions.step_files import LOAD, LOAD_PARTS, Contents, Link
from pacdsl.compiler.vectors import IDENTITY, apply, compose
from pacdsl.dsl import limits, spelling
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.analysis.measures import MEASURES
from pacdsl.runtimes.cadquery.importers.files import readable
from pacdsl.runtimes.cadquery.importers.step.products import Body, Product, Use, read_product
from pacdsl.runtimes.cadquery.importers.step.solids import Solid
from pacdsl.runtimes.cadquery.registry import OpResult, operation
from pacdsl.runtimes.cadquery.transform import transform
from pacdsl.runtimes.occt.explore import compound
from pacdsl.runtimes.occt.making import together

_SOLIDS_ONLY = 'add `kind="solid"` to take only the solids'


class _Instance(NamedTuple):
    """A product in its place. Each in the `path` is an instance that it is in, the outermost first."""

    number: int
    use: Use
    matrix: Matrix
    path: tuple[_Instance, ...]

    @property
    def name(self) -> str:
        """A product with no name goes by what it is called where it is used, or by the name of its wrapper."""
        wrapper = self.path[-1] if self.path and len(self.path[-1].use.product.uses) == 1 else None
        return self.use.product.name or self.use.label or (wrapper.name if wrapper else "")

    @property
    def full_name(self) -> str:
        return "/".join(filter(None, (step.use.label or step.name for step in (*self.path[1:], self))))


_Part = tuple[_Instance, Body]


@operation(LOAD)
def load(path: str, digest: str, links: Sequence[Link], name: str | None, solids_only: bool) -> OpResult:
    parts, _ = _chosen(path, digest, links, name, solids_only)
    placed = [
        transform(Shape.cast(body.solid.shape), compose(instance.matrix, body.matrix), "solid").shape.wrapped
        for instance, body in parts
    ]
    return OpResult(together(placed), stages=() if all(body.solid.valid for _, body in parts) else None)


@operation(LOAD_PARTS)
def load_parts(path: str, digest: str, links: Sequence[Link], name: str | None, solids_only: bool) -> OpResult:
    solids, _ = _distinct(_chosen(path, digest, links, name, solids_only)[0])
    shapes = Shape.cast(compound([solid.shape for solid in solids]))
    return OpResult(shapes, stages=() if all(solid.valid for solid in solids) else None)


def contents(_: Any, path: str, digest: str, links: Sequence[Link], name: str | None, solids_only: bool) -> Contents:
    parts, warnings = _chosen(path, digest, links, name, solids_only)
    found: Contents = {"parts": [], "groups": [], "warnings": warnings}
    group_numbers: dict[int, int] = {}
    for (instance, body), solid in zip(parts, _distinct(parts)[1], strict=True):
        product, groups, label = instance.use.product, list(instance.path), instance.use.label
        alone = len(product.bodies) == 1 and not product.uses
        if not alone:
            groups, label = [*groups, instance], ""
        # One part that is taken by its name leaves its assembly behind.
        groups = [group for group in groups if group.name and (name is None or len(parts) > 1)]
        for group in groups:
            if group_numbers.setdefault(group.number, len(group_numbers)) == len(found["groups"]):
                found["groups"].append({"name": group.name, "label": group.use.label, "frame": group.matrix})
        colors = [step.use.color for step in (*instance.path, instance)]
        found["parts"].append(
            {
                "solid": solid,
                "matrix": compose(instance.matrix, body.matrix),
                "name": instance.name or body.name if alone else body.name or instance.name,
                "label": label,
                "color": next(filter(None, colors), body.color),
                "layer": body.layer,
                "groups": [group_numbers[group.number] for group in groups],
            }
        )
    return found


MEASURES["step_contents"] = contents


def _distinct(parts: Sequence[_Part]) -> tuple[list[Solid], list[int]]:
    """The different solids, and which of them each part is."""
    shapes = TopTools_IndexedMapOfShape()
    numbers = [shapes.Add(body.solid.shape) - 1 for _, body in parts]
    return list({number: body.solid for number, (_, body) in zip(numbers, parts, strict=True)}.values()), numbers


def _chosen(
    path: str, digest: str, links: Sequence[Link], name: str | None, solids_only: bool
) -> tuple[list[_Part], list[str]]:
    """The solids that are asked for, and a sentence about each thing that is amiss but can be lived with."""
    file = readable(path)
    instances = _read(file, (digest, file.stat().st_mtime_ns, file.stat().st_size), tuple(links))
    parts = [(instance, body) for instance in instances for body in instance.use.product.bodies]
    if name is not None:
        instances, parts = _named(file, name, instances, parts)
    warnings = [] if solids_only and parts else list(_left_out(file, instances, bool(parts)))
    if not parts:
        hint = "export it as solids, not as surfaces or a mesh"
        raise Fault("bad-geometry-file", f"`{file.name}` holds no solid" + f" in `{name}`" * bool(name), hint)
    if flawed := next((instance for instance, body in parts if not body.solid.valid), None):
        warnings.append(f"{_called(flawed, file)} has faces that don't meet or that cross, so changing it may fail")
    return parts, warnings


def _left_out(file: Path, instances: Sequence[_Instance], any_solid: bool) -> Iterator[str]:
    """Refuses what may be a part but is no solid. A loose surface in a part that has a solid only gets a sentence."""
    noted = set()
    for instance in instances:
        product, called = instance.use.product, _called(instance, file)
        hint = "export it as a solid" + f", or {_SOLIDS_ONLY}" * any_solid
        alone = not product.bodies and not product.uses
        if product.meshed:
            raise Fault("bad-geometry-file", f"{called} holds no solid, only a mesh", hint)
        for surface in product.surfaces:
            x, y, z = place = apply(instance.matrix, surface.point)
            where = f"an open surface, with a free edge at {show_point(place)}"
            if alone or surface.mostly_closed:
                holds = "holds no solid, only" if alone else "holds"
                raise Fault("bad-geometry-file", f"{called} {holds} {where}", hint, place=(x, y, z))
            if id(product) not in noted:
                noted.add(id(product))
                yield f"{called} also holds {where}, which is left out; {_SOLIDS_ONLY}"


def _called(instance: _Instance, file: Path) -> str:
    return f"`{instance.full_name}` in `{file.name}`" if instance.path and instance.full_name else f"`{file.name}`"


def _named(
    file: Path, name: str, instances: Sequence[_Instance], parts: Sequence[_Part]
) -> tuple[list[_Instance], list[_Part]]:
    """The part with this name or path; else the body; else the subassembly."""
    matches = [
        instance
        for instance in instances
        if name in (instance.name, instance.use.label) or f"/{instance.full_name}".endswith(f"/{name}")
    ]
    leaves = [instance for instance in matches if not instance.use.product.uses]
    bodies = [] if leaves else [part for part in parts if part[1].name == name]
    matches = leaves or [instance for instance, _ in bodies] or matches
    if not matches:
        names = dict.fromkeys([*(instance.name for instance in instances), *(body.name for _, body in parts)])
        known = [known for known in names if known]
        hint = f"it has {spelling.listed(known)}" if known else "its parts have no names: take one of `parts(...)`"
        raise Fault("no-such-part", f"`{file.name}` has no part called `{name}`", hint)
    if len(matches) > 1:
        paths = list(dict.fromkeys(instance.full_name for instance in matches))
        hint = f'`[p for p in parts("{file.name}") if attribute(p, "name") == "{name}"]` gives them all'
        hint += f"; or name one of {spelling.listed(paths)}" * (len(paths) == len(matches))
        raise Fault("no-such-part", f"`{file.name}` has {len(matches)} parts called `{name}`", hint)
    if bodies:
        return [], bodies
    within = [instance for instance in instances if any(step is matches[0] for step in (*instance.path, instance))]
    return within, [(instance, body) for instance in within for body in instance.use.product.bodies]


@lru_cache(maxsize=16)
def _read(file: Path, version: object, links: tuple[Link, ...]) -> list[_Instance]:
    """Every product of a file, in its places. It is kept, since a plan asks for a file's shapes and its tree apart."""
    targets = {(file.parent / holder, written): file.parent / target for holder, written, target in links}
    files: dict[Path, Product] = {}

    def follow(holder: Path, written: str, part: str) -> Product:
        target = targets.get((holder, written)) or targets.get((holder, PureWindowsPath(written).name))
        if target is None:
            message = f"`{holder.name}` keeps its part `{part}` in `{written}`, which can't be read as a STEP file"
            raise Fault("bad-geometry-file", message, "export the assembly as one file")
        if target not in files:
            files[target] = read_product(readable(str(target)), follow)
        return files[target]

    instances: list[_Instance] = []
    whole = Use("", read_product(file, follow), IDENTITY)
    waiting: list[tuple[Use, Matrix, tuple[_Instance, ...]]] = [(whole, IDENTITY, ())]
    while waiting:
        use, frame, path = waiting.pop()
        instances.append(instance := _Instance(len(instances), use, compose(frame, use.matrix), path))
        if len(instances) > limits.LIST_LENGTH:
            raise Fault("limit", f"`{file.name}` has more than {limits.LIST_LENGTH:,} parts")
        waiting += [(inner, instance.matrix, (*path, instance)) for inner in reversed(use.product.uses)]
    return instances
