"""The names, colours and layers of a STEP file's bodies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from cadquery import Face
from OCP import StepVisual
from OCP.StepRepr import StepRepr_NextAssemblyUsageOccurrence, StepRepr_Representation
from OCP.StepShape import StepShape_ContextDependentShapeRepresentation, StepShape_ShapeDefinitionRepresentation
from OCP.TopAbs import TopAbs_FACE
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.runtimes.cadquery.importers.step.records import BODIES, Records, text_of
from pacdsl.runtimes.occt.explore import distinct, uses

Color = tuple[float, float, float, float]

_PREDEFINED = {
    "red": (1.0, 0.0, 0.0),
    "green": (0.0, 1.0, 0.0),
    "blue": (0.0, 0.0, 1.0),
    "yellow": (1.0, 1.0, 0.0),
    "magenta": (1.0, 0.0, 1.0),
    "cyan": (0.0, 1.0, 1.0),
    "black": (0.0, 0.0, 0.0),
    "white": (1.0, 1.0, 1.0),
}
_SURFACE_STYLES = (
    StepVisual.StepVisual_FillAreaStyleColour,
    StepVisual.StepVisual_FillAreaStyle,
    StepVisual.StepVisual_SurfaceStyleFillArea,
    StepVisual.StepVisual_SurfaceStyleRendering,
    StepVisual.StepVisual_SurfaceSideStyle,
    StepVisual.StepVisual_SurfaceStyleUsage,
    StepVisual.StepVisual_PresentationStyleAssignment,
)


class Styles:
    """All is noted face by face, since a body's faces outlast its being sewn or split into several solids."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._faces = TopTools_IndexedMapOfShape()
        self._names: dict[int, str] = {}
        self._layers: dict[int, str] = {}
        self._colors: dict[int, Color] = {}
        # The colours that an assembly gives to single uses of its parts.
        self.use_colors: dict[StepRepr_NextAssemblyUsageOccurrence, Color] = {}
        for body in records.all(BODIES):
            if name := text_of(body.Name()):
                self._names.update(dict.fromkeys(self._faces_of(body), name))
            for layer in records.above(body, StepVisual.StepVisual_PresentationLayerAssignment, ()):
                self._layers.update(dict.fromkeys(self._faces_of(body), text_of(layer.Name())))
        self._note_colors()

    def name(self, body: TopoDS_Shape) -> str:
        return self._names.get(self._number(next(uses(body, TopAbs_FACE))), "")

    def layer(self, body: TopoDS_Shape) -> str | None:
        return self._layers.get(self._number(next(uses(body, TopAbs_FACE)))) or None

    def color(self, body: TopoDS_Shape) -> Color | None:
        """The colour that covers most of the body."""
        faces = distinct(body, TopAbs_FACE) if self._colors else []
        colors = [self._colors.get(self._number(face)) for face in faces]
        if len(set(colors) - {None}) < 2:
            return next(filter(None, colors), None)
        areas: Counter[Color] = Counter()
        for face, color in zip(faces, colors, strict=True):
            if color:
                areas.update({color: Face(face).Area()})
        return areas.most_common(1)[0][0]

    def _number(self, face: TopoDS_Shape) -> int:
        return int(self._faces.Add(face.Located(TopLoc_Location())))

    def _faces_of(self, target: Any) -> list[int]:
        if isinstance(target, StepRepr_Representation):
            items = [target.ItemsValue(number + 1) for number in range(target.NbItems())]
            return [face for item in items if isinstance(item, BODIES) for face in self._faces_of(item)]
        shape = self._records.shape_of_item(target) if hasattr(target, "Name") else None
        return [] if shape is None else [self._number(face) for face in uses(shape, TopAbs_FACE)]

    def _note_colors(self) -> None:
        records = self._records
        opacities = {
            styled: min(max(1.0 - transparent.Transparency(), 0.0), 1.0)
            for transparent in records.all(StepVisual.StepVisual_SurfaceStyleTransparent)
            for styled in self._styled_with(transparent)
        }
        painted = []
        for colour in records.all(StepVisual.StepVisual_Colour):
            if not (rgb := _rgb(colour)):
                continue
            for styled in self._styled_with(colour):
                color = (*rgb, opacities.get(styled, 1.0))
                if path := {use for context in _contexts(styled) if context for use in self._uses_of(context)}:
                    # A style for one path through several assemblies would wrongly reach the other paths.
                    self.use_colors.update(dict.fromkeys(path if len(path) == 1 else (), color))
                    continue
                overrides = isinstance(styled, StepVisual.StepVisual_OverRidingStyledItem)
                painted.append((self._faces_of(styled.Item() or styled.ItemAP242().Value()), overrides, color))
        # A face's own colour hides its body's.
        for faces, _, color in sorted(painted, key=lambda paint: (-len(paint[0]), paint[1])):
            self._colors.update(dict.fromkeys(faces, color))

    def _styled_with(self, style: Any) -> Iterator[Any]:
        return self._records.above(style, StepVisual.StepVisual_StyledItem, _SURFACE_STYLES)

    def _uses_of(self, context: Any) -> Iterator[StepRepr_NextAssemblyUsageOccurrence]:
        for user in self._records.users(context):
            aspect = None
            if isinstance(user, StepShape_ContextDependentShapeRepresentation):
                aspect = user.RepresentedProductRelation()
            elif isinstance(user, StepShape_ShapeDefinitionRepresentation):
                aspect = user.Definition().PropertyDefinition()
            if aspect and isinstance(use := aspect.Definition().Value(), StepRepr_NextAssemblyUsageOccurrence):
                yield use


def _contexts(styled: Any) -> Iterator[Any]:
    """The records that say where alone a style applies."""
    by_path = isinstance(styled, StepVisual.StepVisual_ContextDependentOverRidingStyledItem)
    if by_path and styled.StyleContext() is not None:
        yield from (styled.StyleContextValue(number + 1).Value() for number in range(styled.NbStyleContext()))
    for number in range(styled.NbStyles()):
        if isinstance(style := styled.StylesValue(number + 1), StepVisual.StepVisual_PresentationStyleByContext):
            yield style.StyleContext().Value()


def _rgb(colour: Any) -> tuple[float, float, float] | None:
    if isinstance(colour, StepVisual.StepVisual_ColourRgb):
        # Some programs count up to 255.
        red, green, blue = (max(channel, 0.0) for channel in (colour.Red(), colour.Green(), colour.Blue()))
        full = max(255.0, red, green, blue) if max(red, green, blue) > 1.001 else max(1.0, red, green, blue)
        return red / full, green / full, blue / full
    if isinstance(colour, StepVisual.StepVisual_PreDefinedColour):
        return _PREDEFINED.get(text_of(colour.GetPreDefinedItem().Name()).lower())
    return None
