"""The products of a STEP file, and of the files that it refers to."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from OCP.BRep import BRep_Tool
from OCP.StepBasic import StepBasic_ProductDefinition
from OCP.StepRepr import StepRepr_NextAssemblyUsageOccurrence
from OCP.StepShape import StepShape_ManifoldSolidBrep
from OCP.TopAbs import TopAbs_COMPOUND, TopAbs_COMPSOLID, TopAbs_FACE, TopAbs_ShapeEnum, TopAbs_SOLID
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Iterator, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.compiler.instructions import Matrix
from pacdsl.compiler.vectors import IDENTITY
from pacdsl.runtimes.cadquery.importers.step.records import Records, text_of
from pacdsl.runtimes.cadquery.importers.step.solids import OpenSurface, Solid, solids_of
from pacdsl.runtimes.cadquery.importers.step.styles import Color, Styles
from pacdsl.runtimes.occt.explore import matrix_of, uses


class Body(NamedTuple):
    """A solid of a product, which `matrix` places in it."""

    name: str
    solid: Solid
    matrix: Matrix
    color: Color | None
    layer: str | None


class Use(NamedTuple):
    label: str
    product: Product
    matrix: Matrix
    color: Color | None = None


class Product(NamedTuple):
    """A part or an assembly, in its own coordinates. It is `meshed` if some of it is only triangles."""

    name: str
    bodies: tuple[Body, ...] = ()
    uses: tuple[Use, ...] = ()
    surfaces: tuple[OpenSurface, ...] = ()
    meshed: bool = False


def read_product(file: Path, follow: Callable[[Path, str, str], Product]) -> Product:
    """All that a file holds. `follow` is given the file, the name of another, and the part that is said to be there."""
    return _Reader(Records(file), follow).whole()


class _Reader:
    def __init__(self, records: Records, follow: Callable[[Path, str, str], Product]) -> None:
        self._records, self._follow = records, follow
        self._styles = Styles(records)
        self._external = records.external_files()
        self._products: dict[Any, Product] = {}
        self._uses: dict[Any, list[Any]] = {}
        for use in records.all(StepRepr_NextAssemblyUsageOccurrence):
            self._uses.setdefault(use.RelatingProductDefinition(), []).append(use)

    def whole(self) -> Product:
        records = self._records
        for solid in records.all(StepShape_ManifoldSolidBrep):
            if records.shape_of_item(solid) is None:
                name = text_of(solid.Name())
                which = f"the solid `{name}`" if name else "one of its solids"
                raise records.refusal(f"is damaged: {which} can't be built, or belongs to no part")
        roots = [root for root in map(self._product, records.roots) if root != Product(root.name)]
        return roots[0] if len(roots) == 1 else Product("", uses=tuple(Use("", root, IDENTITY) for root in roots))

    def _product(self, definition: Any) -> Product:
        if definition not in self._products:
            self._products[definition] = self._read(definition)
        return self._products[definition]

    def _read(self, definition: Any) -> Product:
        name, whole = _name_of(definition), self._records.shape_of(definition)
        if whole is None:
            return Product(name)
        placed, used, unplaced = TopTools_IndexedMapOfShape(), [], []
        for use in self._uses.get(definition, ()):
            part, shape = use.RelatedProductDefinition(), self._records.shape_of(use)
            original = self._records.shape_of(part)
            if shape is None or original is None:
                unplaced.append(part)
            elif shape.IsPartner(original) and not _is_scrap(part, shape):
                placed.Add(shape)
                matrix = _matrix(shape.Location().Divided(original.Location()))
                used.append(Use(text_of(use.Name()), self._product(part), matrix, self._styles.use_colors.get(use)))
        own = list(_bodies_in(whole, placed))
        # An older kind of assembly maps its parts' shapes into its own.
        for part in () if own else unplaced:
            if self._product(part) != Product(_name_of(part)):
                raise self._records.refusal(f"is damaged: it doesn't say where the part `{_name_of(part)}` goes")
        if not own and not used and (written := self._external.get(definition)):
            outside = self._follow(self._records.file, written, name)
            return outside._replace(name=name or outside.name)
        exact = [body for body in own if _is_exact(body)]
        bodies, surfaces = self._solids(exact)
        return Product(name, bodies, tuple(used), surfaces, meshed=bool(own and not exact))

    def _solids(self, shapes: list[TopoDS_Shape]) -> tuple[tuple[Body, ...], tuple[OpenSurface, ...]]:
        solids, surfaces = solids_of(shapes)
        styles, bodies = self._styles, []
        for solid in solids:
            at_home = solid._replace(shape=solid.shape.Located(TopLoc_Location()))
            looks = styles.color(solid.source), styles.layer(solid.source)
            bodies.append(Body(styles.name(solid.source), at_home, _matrix(solid.shape.Location()), *looks))
        return tuple(bodies), tuple(surfaces)


def _bodies_in(shape: TopoDS_Shape, leaving: TopTools_IndexedMapOfShape) -> Iterator[TopoDS_Shape]:
    """The solids, shells and faces in a shape, but for those of `leaving`. Curves and points are no bodies."""
    if leaving.Contains(shape):
        return
    if shape.ShapeType() in (TopAbs_COMPOUND, TopAbs_COMPSOLID):
        members = TopoDS_Iterator(shape)
        while members.More():
            member = members.Value()
            # The iterator reuses the shape that it gives.
            yield from _bodies_in(member.Oriented(member.Orientation()), leaving)
            members.Next()
    elif _has(shape, TopAbs_FACE):
        yield shape


def _is_scrap(definition: Any, shape: TopoDS_Shape) -> bool:
    """Some programs give each loose face a nameless product of its own, though the faces belong together."""
    return not _name_of(definition) and _has(shape, TopAbs_FACE) and not _has(shape, TopAbs_SOLID)


def _has(shape: TopoDS_Shape, kind: TopAbs_ShapeEnum) -> bool:
    return next(uses(shape, kind), None) is not None


def _is_exact(body: TopoDS_Shape) -> bool:
    return bool(BRep_Tool.IsGeometric_s(TopoDS.Face(next(uses(body, TopAbs_FACE)))))


def _name_of(definition: Any) -> str:
    formation = definition.Formation() if isinstance(definition, StepBasic_ProductDefinition) else None
    product = formation and formation.OfProduct()
    return text_of(product.Name()) or text_of(product.Id()) if product else ""


def _matrix(location: TopLoc_Location) -> Matrix:
    return tuple(map(tuple, (matrix_of(location)[:3] + 0.0).tolist()))
