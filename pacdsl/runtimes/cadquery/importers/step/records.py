"""The records of one STEP file, and whether those that matter are whole."""

from __future__ import annotations

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from io import BytesIO
from itertools import compress, count
from pathlib import Path
from typing import Any

from OCP.IFSelect import IFSelect_RetDone
from OCP.StepBasic import StepBasic_ConversionBasedUnitAndLengthUnit, StepBasic_SiUnitAndLengthUnit
from OCP.STEPConstruct import STEPConstruct, STEPConstruct_ExternRefs
from OCP.STEPControl import STEPControl_Reader
from OCP.StepGeom import StepGeom_GeometricRepresentationItem
from OCP.StepRepr import StepRepr_ItemDefinedTransformation, StepRepr_MappedItem, StepRepr_NextAssemblyUsageOccurrence
from OCP.StepShape import (
    StepShape_AdvancedBrepShapeRepresentation,
    StepShape_ContextDependentShapeRepresentation,
    StepShape_FacetedBrepShapeRepresentation,
    StepShape_ManifoldSolidBrep,
    StepShape_ManifoldSurfaceShapeRepresentation,
    StepShape_ShapeDefinitionRepresentation,
    StepShape_ShapeRepresentation,
    StepShape_ShellBasedSurfaceModel,
    StepShape_TopologicalRepresentationItem,
)
from OCP.TColStd import TColStd_ListOfInteger
from OCP.TopoDS import TopoDS_Shape

from pacdsl.dsl.diagnostics import Fault

_END = b"END-ISO-10303-21"
BODIES = (StepShape_ManifoldSolidBrep, StepShape_ShellBasedSurfaceModel)
_PLACING = StepShape_ContextDependentShapeRepresentation
_PLACEMENTS = (
    StepRepr_ItemDefinedTransformation,
    StepRepr_MappedItem,
    StepRepr_NextAssemblyUsageOccurrence,
    _PLACING,
)
_LISTS_OF_BODIES = (
    StepShape_AdvancedBrepShapeRepresentation,
    StepShape_FacetedBrepShapeRepresentation,
    StepShape_ManifoldSurfaceShapeRepresentation,
)
_GEOMETRY = (StepGeom_GeometricRepresentationItem, StepShape_TopologicalRepresentationItem)
# Many programs leave such fields unset, though the standard wants text.
_MERE_WORDS = re.compile(r"[(.](name|description|id)\)")
_UNRESOLVED = re.compile(r"Unresolved Reference.*\(Id\.#(\d+)\)")


class Records:
    """A file that has been read and turned into shapes. Records are numbered from 1, in the file's order.

    OCP loses an entity that is passed as a plain `Standard_Transient`, so OpenCASCADE is asked about them by number.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        data = file.read_bytes()
        # Editors and download tools add bytes before and after, such as a byte order mark.
        start, end = data.find(b"ISO-10303-21"), data.rfind(_END)
        self._reader = reader = self._read(data := data[start:end] if 0 <= start < end else b"")
        if missing := _missing_records(reader):
            # OpenCASCADE may take some other record for a missing one. With a stand-in, what refers to it fails.
            records, last, rest = data.rpartition(b"ENDSEC")
            stand_ins = "".join(f"#{number}=MISSING_RECORD('');\n" for number in missing).encode()
            self._reader = reader = self._read(records + stand_ins + last + rest)
        reader.SetSystemLengthUnit(1.0)
        model = reader.StepModel()
        self._entities = [None, *map(model.Value, range(1, model.NbEntities() + 1))]
        self._numbers = dict(zip(self._entities, count()))
        self._types = list(map(type, self._entities))
        self._known_types = set(self._types)
        self._sharings = reader.WS().HGraph().Graph().SharingTable()
        self._check()
        self._check_nesting()
        self.roots = [reader.RootForTransfer(number + 1) for number in range(reader.NbRootsForTransfer())]
        reader.TransferRoots()
        self._process = reader.WS().TransferReader().TransientProcess()

    def _read(self, data: bytes) -> STEPControl_Reader:
        reader = STEPControl_Reader()
        if not data or reader.ReadStream(str(self.file), BytesIO(data + _END + b";\n")) != IFSelect_RetDone:
            raise self.refusal("isn't a whole STEP file: it is cut short or of another kind")
        return reader

    def refusal(self, problem: str, hint: str = "export it again") -> Fault:
        return Fault("bad-geometry-file", f"`{self.file.name}` {problem}", hint)

    def all(self, kinds: type | tuple[type, ...]) -> list[Any]:
        wanted = {kind for kind in self._known_types if issubclass(kind, kinds)}
        return list(compress(self._entities, map(wanted.__contains__, self._types)))

    def users(self, entity: Any) -> Iterator[Any]:
        """The records that refer to this one."""
        numbers = TColStd_ListOfInteger(self._sharings.Value(self._numbers[entity]))
        while not numbers.IsEmpty():
            yield self._entities[numbers.First()]
            numbers.RemoveFirst()

    def above(self, entity: Any, wanted: type | tuple[type, ...], through: tuple[type, ...]) -> Iterator[Any]:
        """The `wanted` records that refer to this one, directly or through records of those kinds."""
        waiting, seen = [entity], {entity}
        while waiting:
            for user in self.users(waiting.pop()):
                if user not in seen:
                    seen.add(user)
                    if isinstance(user, wanted):
                        yield user
                    elif isinstance(user, through):
                        waiting.append(user)

    def shape_of(self, entity: Any) -> TopoDS_Shape | None:
        """The shape of a product, or of one use of it in an assembly."""
        self._reader.ClearShapes()
        return self._reader.Shape(1) if self._reader.TransferOne(self._numbers[entity]) else None

    def shape_of_item(self, item: Any) -> TopoDS_Shape | None:
        """What a solid, a shell or a face became, in its product's own coordinates."""
        shape = STEPConstruct.FindShape_s(self._process, item)
        return None if shape.IsNull() else shape

    def external_files(self) -> dict[Any, str]:
        """For each product that is described in another file, that file's name as it is written."""
        references = STEPConstruct_ExternRefs(self._reader.WS())
        references.LoadExternRefs()
        numbers = range(1, references.NbExternRefs() + 1)
        return {references.ProdDef(number): _decoded(references.FileName, number) for number in numbers}

    def _check(self) -> None:
        """Refuses a malformed record of a solid or of its placement. Styles and annotations may be as they like."""
        checks, flawed = self._reader.WS().ModelCheckList(), set()
        checks.Start()
        while checks.More():
            check, entity = checks.Value(), self._entities[max(checks.Number(), 0)]
            failures = [_decoded(check.CFail, number + 1) for number in range(check.NbFails())]
            grave = [failure for failure in failures if not _MERE_WORDS.search(failure)]
            if grave and (place := self._place_of(entity)):
                raise self.refusal(
                    f"is damaged: in {place}, one {_keyword(entity)} is malformed or lacks a record ({grave[0]})"
                )
            flawed.update([entity] * bool(grave))
            checks.Next()
        if flawed:
            self._check_units(flawed)

    def _place_of(self, entity: Any) -> str | None:
        """What part of the shape a record belongs to, if any."""
        if isinstance(entity, _LISTS_OF_BODIES):
            return "the list of a part's bodies"
        # This would crash the kernel.
        if isinstance(entity, StepShape_ShapeDefinitionRepresentation) and not entity.Definition().CaseNumber():
            return "the link from a part to its shape"
        holders = BODIES + _PLACEMENTS
        if entity and not isinstance(entity, holders):
            through = _GEOMETRY if isinstance(entity, _GEOMETRY) else ()
            entity = next(self.above(entity, holders if through else _PLACING, through), None)
        if isinstance(entity, BODIES):
            return f"the body `{name}`" if (name := text_of(entity.Name())) else "a body"
        if isinstance(entity, StepRepr_MappedItem) and not any(self.above(entity, StepShape_ShapeRepresentation, ())):
            return None
        return entity and "the placing of a part"

    def _check_nesting(self) -> None:
        """An assembly that holds itself would crash the kernel."""
        parts: TopologicalSorter[Any] = TopologicalSorter()
        for use in self.all(StepRepr_NextAssemblyUsageOccurrence):
            parts.add(use.RelatingProductDefinition(), use.RelatedProductDefinition())
        try:
            parts.prepare()
        except CycleError:
            raise self.refusal("is damaged: one of its assemblies holds itself") from None

    def _check_units(self, flawed: set[Any]) -> None:
        """OpenCASCADE takes a unit that it can't read for the millimetre."""
        shapes = (shape for body in self.all(BODIES) for shape in self.above(body, StepShape_ShapeRepresentation, ()))
        for context in {shape.ContextOfItems() for shape in shapes}:
            if not _has_length_unit(context, flawed):
                raise self.refusal("is damaged: its unit of length can't be read")


def _missing_records(reader: STEPControl_Reader) -> set[str]:
    check = reader.StepModel().GlobalCheck(True)
    failures = (_decoded(check.CFail, number + 1) for number in range(check.NbFails()))
    return {found[1] for failure in failures if (found := _UNRESOLVED.match(failure))}


def _has_length_unit(context: Any, flawed: set[Any]) -> bool:
    assigned = context.GlobalUnitAssignedContext() if hasattr(context, "GlobalUnitAssignedContext") else None
    if assigned is None:
        return context is not None
    for number in range(0 if assigned.Units() is None else assigned.NbUnits()):
        unit = assigned.UnitsValue(number + 1)
        if isinstance(unit, StepBasic_SiUnitAndLengthUnit):
            return unit not in flawed
        if isinstance(unit, StepBasic_ConversionBasedUnitAndLengthUnit):
            # Its other fields are often left out, and say nothing of its size.
            return bool((factor := unit.ConversionFactor()) and factor not in flawed)
    return False


def text_of(field: Any) -> str:
    """A record's text, which is empty if it is unset or a placeholder."""
    text = _decoded(field.ToCString).strip() if field else ""
    return "" if text.upper() == "NONE" or text.startswith(("Open CASCADE STEP translator", "=>[")) else text


def _decoded(getter: Any, *arguments: int) -> str:
    try:
        return str(getter(*arguments) or "")
    except UnicodeDecodeError as failure:
        return failure.object.decode("latin-1")


def _keyword(entity: Any) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type(entity).__name__.partition("_")[2]).upper()
