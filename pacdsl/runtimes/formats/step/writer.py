"""STEP (AP214), in millimetres: a part, or an assembly of named, coloured parts.

The text is written directly. OpenCASCADE's writer takes time quadratic in a face's holes, keeps its unit in a global
setting, and prints to standard output.
"""

from __future__ import annotations

from datetime import UTC, datetime

import numpy as np
from OCP.TopLoc import TopLoc_Location

from pacdsl.runtimes.formats.model import Item, Model
from pacdsl.runtimes.formats.products import Use, products_of
from pacdsl.runtimes.formats.step.geometry import placement
from pacdsl.runtimes.formats.step.readback import EXACT, Form, faithful
from pacdsl.runtimes.formats.step.syntax import Records, listed, reals, string
from pacdsl.runtimes.formats.step.topology import representation_items
from pacdsl.runtimes.geometry.arrays import Floats

# A product's definition, and its shape representation.
_Product = tuple[str, str]


def encode(model: Model) -> bytes:
    writer = _Writer()
    if len(model.items) == 1 and not model.items[0].groups:
        writer.part(model.items[0].name, model.items[0], in_place=True)
    else:
        writer.assembly(model)
    return _text(writer, model.title)


def _alone(form: Form) -> bytes:
    """A file of one bare shape."""
    writer = _Writer()
    writer.shape("", form)
    return _text(writer, "")


def _text(writer: _Writer, title: str) -> bytes:
    writer.finish()
    header = (
        "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\n"
        f"FILE_NAME({string(title[:256])},'{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}',(''),(''),'pacdsl','pacdsl','');\n"
        "FILE_SCHEMA(('AUTOMOTIVE_DESIGN { 1 0 10303 214 1 1 1 1 }'));\nENDSEC;\nDATA;\n"
    )
    return "".join([header, *writer.records.lines, "ENDSEC;\nEND-ISO-10303-21;\n"]).encode("ascii")


class _Writer:
    def __init__(self) -> None:
        self.records = Records()
        self._add = add = self.records.add
        self._styled: list[str] = []
        self._layers: dict[str, list[str]] = {}
        application = add("APPLICATION_CONTEXT('core data for automotive mechanical design processes')")
        add(f"APPLICATION_PROTOCOL_DEFINITION('international standard','automotive_design',2000,{application})")
        self._product_context = add(f"PRODUCT_CONTEXT('',{application},'mechanical')")
        self._definition_context = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{application},'design')")
        length = add("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))")
        angle = add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
        solid_angle = add("(NAMED_UNIT(*)SI_UNIT($,.STERADIAN.)SOLID_ANGLE_UNIT())")
        self._units = length, angle, solid_angle
        self._origin = self._placement(np.eye(4))

    def part(self, name: str, item: Item, *, in_place: bool) -> _Product:
        shape = item.body.as_brep().shape.wrapped
        form = faithful(shape if in_place else shape.Located(TopLoc_Location()), name, _alone)
        product, pieces = self.shape(name, form)
        if item.color:
            style = self._style(item.color, curve=item.kind == "curve")
            self._styled += [self._add(f"STYLED_ITEM('color',({style}),{piece})") for piece in pieces]
        if item.layer:
            self._layers.setdefault(item.layer, []).extend(pieces)
        return product

    def shape(self, name: str, form: Form) -> tuple[_Product, list[str]]:
        """The product, and its solids, sheets or curves."""
        kind, pieces = representation_items(form.shape, self.records)
        return self._product(name, f"{kind}_SHAPE_REPRESENTATION", pieces, form.uncertainty), pieces

    def assembly(self, model: Model) -> None:
        written: list[_Product] = []
        for name, item, uses in products_of(model, lone_group_is_root=True):
            if item:
                written.append(self.part(name, item, in_place=False))
                continue
            places = [self._placement(use.matrix) for use in uses]
            written.append(whole := self._product(name, "SHAPE_REPRESENTATION", places))
            for use, place in zip(uses, places, strict=True):
                self._use(whole, use, written[use.product], place)

    def _use(self, whole: _Product, member: Use, part: _Product, place: str) -> None:
        identity, name = string(member.item.guid if member.item else place[1:]), string(member.name)
        use = self._add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE({identity},{name},'',{whole[0]},{part[0]},$)")
        motion = self._add(f"ITEM_DEFINED_TRANSFORMATION('','',{self._origin},{place})")
        relation = self._add(
            f"(REPRESENTATION_RELATIONSHIP('','',{part[1]},{whole[1]})"
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({motion})SHAPE_REPRESENTATION_RELATIONSHIP())"
        )
        placed = self._add(f"PRODUCT_DEFINITION_SHAPE('','',{use})")
        self._add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{placed})")

    def finish(self) -> None:
        if self._styled:
            styled, space = listed(self._styled), self._space(EXACT)
            self._add(f"MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',{styled},{space})")
        for name, pieces in self._layers.items():
            self._add(f"PRESENTATION_LAYER_ASSIGNMENT({string(name)},'visible',{listed(pieces)})")

    def _space(self, uncertainty: float) -> str:
        measure = f"LENGTH_MEASURE({reals([uncertainty])}),{self._units[0]}"
        accuracy = self.records.shared(f"UNCERTAINTY_MEASURE_WITH_UNIT({measure},'distance_accuracy_value','')")
        return self._add(
            f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNCERTAINTY_ASSIGNED_CONTEXT(({accuracy}))"
            f"GLOBAL_UNIT_ASSIGNED_CONTEXT({listed(self._units)})REPRESENTATION_CONTEXT('','3D'))"
        )

    def _placement(self, matrix: Floats) -> str:
        x, _, z, origin = map(tuple, matrix[:3].T.tolist())
        return placement(self.records, origin, z, x)

    def _product(self, name: str, representation: str, items: list[str], uncertainty: float = EXACT) -> _Product:
        add, text = self._add, string(name)
        product = add(f"PRODUCT({text},{text},'',({self._product_context}))")
        add(f"PRODUCT_RELATED_PRODUCT_CATEGORY('part',$,({product}))")
        version = add(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
        definition = add(f"PRODUCT_DEFINITION('design','',{version},{self._definition_context})")
        shape = add(f"{representation}({text},{listed([self._origin, *items])},{self._space(uncertainty)})")
        aspect = add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
        add(f"SHAPE_DEFINITION_REPRESENTATION({aspect},{shape})")
        return definition, shape

    def _style(self, color: tuple[float, float, float, float], *, curve: bool) -> str:
        add = self.records.shared
        rgb = add(f"COLOUR_RGB('',{reals([float(part) for part in color[:3]])})")
        if curve:
            font = add("DRAUGHTING_PRE_DEFINED_CURVE_FONT('continuous')")
            style = add(f"CURVE_STYLE('',{font},POSITIVE_LENGTH_MEASURE(0.1),{rgb})")
        else:
            fill = add(f"FILL_AREA_STYLE_COLOUR('',{rgb})")
            area = add(f"FILL_AREA_STYLE('',({fill}))")
            looks = [add(f"SURFACE_STYLE_FILL_AREA({area})")]
            if color[3] < 1:
                clear = add(f"SURFACE_STYLE_TRANSPARENT({reals([1.0 - color[3]])})")
                looks.append(add(f"SURFACE_STYLE_RENDERING_WITH_PROPERTIES(.NORMAL_SHADING.,{rgb},({clear}))"))
            side = add(f"SURFACE_SIDE_STYLE('',{listed(looks)})")
            style = add(f"SURFACE_STYLE_USAGE(.BOTH.,{side})")
        return add(f"PRESENTATION_STYLE_ASSIGNMENT(({style}))")
